package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// failingNode is a node that says that it is ready, and on which the pods of unrelated workloads fail alike.
type failingNode struct {
	node *corev1.Node
	// failures has one entry for each pod.
	failures []NotStarted
}

// NodesFailing reports the nodes on which pods of these workloads fail as those of unrelated ones do.
func (e *Examiner) NodesFailing(ctx context.Context, workloads ...*Workload) []report.Finding {
	var pods []*corev1.Pod
	for _, w := range workloads {
		for _, problem := range w.Problems {
			if failure, is := problem.(NotStarted); is {
				pods = append(pods, failure.Pods...)
			}
		}
	}
	inQuestion := sets.New(cluster.RefsOf(pods)...)
	return lists.Filter(e.FailuresOn(ctx, NodesOf(pods)...), func(f report.Finding) bool {
		return slices.ContainsFunc(f.Objects, inQuestion.Has)
	})
}

// FailuresOn reports those of the nodes on which unrelated pods fail alike. Nodes with the same failure share a finding.
func (e *Examiner) FailuresOn(ctx context.Context, nodes ...string) []report.Finding {
	if e.WhatIf != nil {
		return nil
	}
	var failing []failingNode
	for _, name := range nodes {
		node := e.State.Nodes.Get("", name)
		// A node that reports a problem has a finding for that.
		if node == nil || cluster.Down(node) || Unfit(node) || e.Observer.Node(node).Troubled() {
			continue
		}
		alike := lists.Group(e.suspectFailures(name), NotStarted.likeness)
		if i := slices.IndexFunc(alike, e.pointToNode); i >= 0 {
			failing = append(failing, failingNode{node, alike[i]})
		}
	}
	groups := lists.Group(failing, func(f failingNode) report.Reason { return f.failures[0].likeness() })
	return lists.Map(groups, func(group []failingNode) report.Finding { return e.failingFinding(ctx, group) })
}

// suspectFailures returns the failures of a node's pods, but for those that are known to have another cause.
func (e *Examiner) suspectFailures(node string) []NotStarted {
	var failures []NotStarted
	for _, pod := range e.World.Scheduler().On(node).Pods() {
		if e.State.Serving(pod) {
			continue
		}
		failure := startFailure(e, pod, e.Observer.Pod(pod).Symptom)
		failure.Pods = []*corev1.Pod{pod}
		ownFault := failure.Blame == BlamePod || failure.Blame == BlameClaim || failure.cause.Reason == report.ReasonOOMKilled
		if failure.cause.Reason != "" && !ownFault && (settingUp(pod) || e.servesOnlyElsewhere(pod)) {
			failures = append(failures, failure)
		}
	}
	slices.SortFunc(failures, func(a, b NotStarted) int {
		// One whose events were read speaks for the others.
		return cmp.Or(lists.TrueFirst(a.said != "", b.said != ""), cluster.CompareRefs(cluster.RefOf(a.Pods[0]), cluster.RefOf(b.Pods[0])))
	})
	return failures
}

// servesOnlyElsewhere reports whether the pod has twins, and none on its own node. Programs crash and fail their
// probes for many reasons, so without that the node is no suspect.
func (e *Examiner) servesOnlyElsewhere(pod *corev1.Pod) bool {
	nodes := NodesOf(twinsOf(e, pod))
	return len(nodes) > 0 && !slices.Contains(nodes, pod.Spec.NodeName)
}

const sandboxFailed = "FailedCreatePodSandBox"

// likeness takes a sandbox that fails for a pod that is not set up, which is all that shows where events were not read.
func (n NotStarted) likeness() report.Reason {
	if n.cause.Reason == sandboxFailed {
		return report.ReasonNotSetUp
	}
	return n.cause.Reason
}

// pointToNode reports whether so many workloads fail that it is no coincidence. A sandbox is the node's own work, so
// there two are enough.
func (e *Examiner) pointToNode(alike []NotStarted) bool {
	needed := 3
	if lists.Every(alike, func(n NotStarted) bool { return n.cause.Reason == sandboxFailed || n.Blame == BlameNode }) {
		needed = 2
	}
	return len(e.workloadsOf(alike)) >= needed
}

func (e *Examiner) workloadsOf(failures []NotStarted) []report.Ref {
	owners := lists.Map(failures, func(n NotStarted) report.Ref { return e.Index.RootOwner(n.Pods[0]) })
	return lists.Distinct(owners)
}

func (e *Examiner) failingFinding(ctx context.Context, group []failingNode) report.Finding {
	nodes := lists.Map(group, func(f failingNode) *corev1.Node { return f.node })
	failures := lists.FlatMap(group, func(f failingNode) []NotStarted { return f.failures })
	workloads := e.workloadsOf(failures)
	summary := fmt.Sprintf("%s %s Ready, but the pods of %d unrelated workloads fail there in the same way.",
		phrase.Few(cluster.Names(nodes)), phrase.Agree(len(nodes), "says that it is", "say that they are"), len(workloads))
	explanation := fmt.Sprintf("They are %s: %s.", phrase.Few(phrase.ShortsFrom(workloads[0].Namespace, workloads)), failures[0].Brief())
	objects := slices.Concat(cluster.RefsOf(nodes), cluster.RefsOf(lists.FlatMap(failures, NotStarted.Affects)))
	finding := report.PodsFailOnNode.Explained(summary, explanation,
		"Check the container runtime, the network plugin and the kubelet there.", objects...)
	finding.Causes = []report.Cause{{Reason: failures[0].likeness()}}
	finding.Commands = []string{e.Shell.On("describe", objects[0])}
	if len(nodes) == 1 && !nodes[0].Spec.Unschedulable && othersWork(e.State, e.World, nodes[0]) {
		e.adviseCordon(ctx, &finding, nodes[0])
	}
	return finding
}

// othersWork reports whether new pods have another node to go to, on which some serve.
func othersWork(state *cluster.State, world *whatif.World, failing *corev1.Node) bool {
	serves := func(pod *corev1.Pod) bool { return state.Serving(pod) && !pod.Spec.HostNetwork }
	return slices.ContainsFunc(state.Nodes.In(""), func(node *corev1.Node) bool {
		return node != failing && !node.Spec.Unschedulable && !ControlPlaneOnly(node) &&
			slices.ContainsFunc(world.Scheduler().On(node.Name).Pods(), serves)
	})
}

func (e *Examiner) adviseCordon(ctx context.Context, finding *report.Finding, node *corev1.Node) {
	// Both errors are the context's, which ends the whole answer.
	prover, err := e.prover(ctx)
	if err != nil {
		return
	}
	result, err := prover.Run(ctx, action.Cordon{node.Name}, prove.Played)
	if err == nil && result.Suits(prove.Routine) {
		finding.Remedy += " Meanwhile, cordon it so that it gets no more pods."
		result.Attach(finding, e.Shell)
	}
}
