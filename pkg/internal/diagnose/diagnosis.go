package diagnose

import (
	"context"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Diagnosis is why some waiting pods, which the scheduler cannot tell apart, have no node. It is made for the first.
type Diagnosis struct {
	Pods      []*corev1.Pod
	Verdict   report.Verdict
	Inspector *obstacle.Inspector
	Decision  *scheduling.Decision
	// Rejected holds the nodes that do not fit, by their obstacles, nearest to fitting first.
	Rejected [][]obstacle.RejectedNode
	// UnreadInputs names what is missing to promise a fit.
	UnreadInputs []string
	// UnknownScheduler is set if the rules of the pods' scheduler are not known.
	UnknownScheduler bool
	// Disputed is the part of the cluster scheduler's own message that Decision does not bear out.
	Disputed string
	// NoScheduler says why no scheduler will look at the pods.
	NoScheduler string
	// Held is set if a queue or a gang is why they wait.
	Held *queues.Hold
	// BlocksRollout is set when they would fit if an old pod of their workload went.
	BlocksRollout bool
	// DownNodes are those that the pods could use if they were up.
	DownNodes []*corev1.Node
	// Outage holds the nodes that are down and are why the pods wait.
	Outage []*corev1.Node
	// UnfitNodes names those that they could use but for a fault that leaves them alive.
	UnfitNodes []string
	// Unprovisioned is set when they fit, and a claim gets no volume there.
	Unprovisioned *whatif.Unprovisioned
	// Outdated is set when they have an earlier template, and their replacements would get a node.
	Outdated bool
	Scaling  Scaling

	// summary is of all rejected nodes, also once KeepSample has freed some.
	summary summary
	// leaving holds the pods that are in their way, and are terminating within their grace periods.
	leaving []*corev1.Pod
}

// diagnoseAlike splits alike pods into those that will get a node and those that will not: that one
// of them fits does not mean that all do. A pod that is asked about alone competes with no other.
func (e *Examiner) diagnoseAlike(ctx context.Context, pods []*corev1.Pod, mode competition) ([]*Diagnosis, error) {
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	d, err := e.diagnose(ctx, e.World, pods)
	if err != nil || mode == withoutCompetition || !d.Fits() {
		return []*Diagnosis{d}, err
	}
	settled, err := e.Settled(ctx)
	if err != nil {
		return nil, err
	}
	left := lists.Filter(pods, WaitsIn(settled))
	if len(left) == 0 || d.Decision.Preemption != nil && d.Decision.Preemption.UnderWay {
		return []*Diagnosis{d}, nil
	}
	rest, err := e.diagnose(ctx, settled, left)
	d.Pods = slices.DeleteFunc(pods, WaitsIn(settled))
	if len(d.Pods) == 0 {
		return []*Diagnosis{rest}, err
	}
	return []*Diagnosis{rest, d}, err
}

func (e *Examiner) diagnose(ctx context.Context, w *whatif.World, pods []*corev1.Pod) (d *Diagnosis, err error) {
	pod := pods[0]
	sched := w.Scheduler()
	d = &Diagnosis{
		Pods: pods, Inspector: e.Inspect(sched, pod), UnreadInputs: sched.UnreadInputs(pod),
		UnknownScheduler: e.unknownScheduler(pod), NoScheduler: e.noScheduler(pod),
	}
	switch {
	case e.EveryNode:
		d.Decision, err = sched.Explain(ctx, pod)
	case e.explained < limits.EvidenceChecks:
		d.Decision, err = sched.ExplainPinned(ctx, pod)
	default:
		e.Gap(report.GapEvidence, "too many different pods are waiting to explain them all; ask about one workload to see its reasons")
		d.Decision, err = sched.Decide(ctx, pod)
	}
	if err != nil {
		return nil, err
	}
	if d.Decision.Failure != "" {
		e.Gap(report.GapScheduler, "%s", d.Decision.Failure)
	}
	e.explained += len(d.Decision.Nodes)
	d.Decision.Nodes = w.Cloud().WithoutMadeUp(d.Decision.Nodes)
	d.Verdict = d.verdict(e.WhatIf != nil)
	d.Rejected = e.rejected(d)
	d.summary = summarise(d.Rejected)
	if w == e.World && e.WhatIf == nil && len(d.UnreadInputs) == 0 && len(d.Decision.Nodes) > 0 {
		d.Disputed = disputed(schedulerMessage(pod), d.Decision, e.State.Nodes.Len())
	}
	d.Unprovisioned = unprovisioned(w, d)
	if d.Unprovisioned != nil {
		d.Verdict = report.VerdictUnschedulable
		d.Disputed = ""
		d.NoScheduler = ""
	} else if d.Verdict == report.VerdictUnschedulable && d.Refusal() == nil {
		d.findUnusableNodes()
	}
	d.Outage = e.outageBehind(d)
	return d, nil
}

func (e *Examiner) rejected(d *Diagnosis) [][]obstacle.RejectedNode {
	if e.ShowsNodes {
		return d.Inspector.Rejected(d.Decision.Nodes)
	}
	return d.Inspector.RejectedSample(d.Decision.Nodes, &e.nodeKinds)
}

// findUnusableNodes fills in DownNodes and UnfitNodes.
func (d *Diagnosis) findUnusableNodes() {
	for rejected := range d.Nodes() {
		if rejected.Has(obstacle.Labels, obstacle.Taint, obstacle.Volume) {
			continue
		}
		// Those that a node stands for are as large as it is, and down if it is.
		if cluster.Down(rejected.Node) && d.couldUse(rejected.Node) {
			d.DownNodes = append(d.DownNodes, rejected.All()...)
		}
		if !rejected.Has(obstacle.Resources) {
			d.UnfitNodes = append(d.UnfitNodes, cluster.Names(lists.Filter(rejected.All(), Unfit))...)
		}
	}
}

func (d *Diagnosis) verdict(supposed bool) report.Verdict {
	pod := d.Pods[0]
	decision := d.Decision
	fits := decision.Node != "" || decision.Preemption != nil
	// Without nodes nothing was checked, and with only some pods a preemption is a guess.
	unsure := decision.Failure != "" || d.UnknownScheduler || !d.Inspector.State().Knows(cluster.Node, "") || fits && len(d.UnreadInputs) > 0
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		return report.VerdictGated
	case decision.Preemption != nil && decision.Preemption.UnderWay, unsure && pod.Status.NominatedNodeName != "":
		return report.VerdictPreempting
	case unsure && (supposed || schedulerMessage(pod) == ""):
		return report.VerdictUnknown
	case unsure || !fits:
		return report.VerdictUnschedulable
	case decision.Node != "":
		return report.VerdictSchedulable
	}
	return report.VerdictPreempting
}

// Fits reports whether the pods will get a node.
func (d *Diagnosis) Fits() bool {
	return d.Held == nil && (d.Verdict == report.VerdictSchedulable || d.Verdict == report.VerdictPreempting)
}

// GoesToDownNode reports whether the pods will get a node on which they cannot start. A node's agents have no other.
func (d *Diagnosis) GoesToDownNode() bool {
	return d.Verdict == report.VerdictSchedulable && d.Inspector.State().Unreachable(d.Decision.Node) && !cluster.TiedToNode(d.Pods[0])
}

// Unschedulable reports whether that is this answer's own verdict, rather than the cluster's word.
func (d *Diagnosis) Unschedulable() bool {
	return d.Verdict == report.VerdictUnschedulable && d.Decision.Node == "" && d.Decision.Preemption == nil &&
		d.Decision.Failure == "" && d.Inspector.State().Knows(cluster.Node, "")
}

// Nodes yields the rejected nodes, in the order of Rejected.
func (d *Diagnosis) Nodes() iter.Seq[obstacle.RejectedNode] {
	return func(yield func(obstacle.RejectedNode) bool) {
		for _, alike := range d.Rejected {
			if !lists.Every(alike, yield) {
				return
			}
		}
	}
}

// NodesWhere returns those of Nodes that pass test.
func (d *Diagnosis) NodesWhere(test func(obstacle.RejectedNode) bool) []obstacle.RejectedNode {
	var nodes []obstacle.RejectedNode
	for _, alike := range d.Rejected {
		for _, node := range alike {
			if test(node) {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

// KeepSample frees all but so many nodes of each sort.
func (d *Diagnosis) KeepSample(nodes int) {
	d.Decision.Nodes = nil
	for i, alike := range d.Rejected {
		d.Rejected[i] = slices.Clone(lists.First(alike, nodes))
	}
}

// Refusal is what a plugin has against the pod as such, whatever the node, or nil.
func (d *Diagnosis) Refusal() *obstacle.Obstacle {
	for _, alike := range lists.First(d.Rejected, 1) {
		for i, o := range alike[0].Obstacles {
			if alike[0].RejectedBy(o.Plugin).Everywhere {
				return &alike[0].Obstacles[i]
			}
		}
	}
	return nil
}

// Blockers names the obstacles that Cause does, for pods that are Unschedulable.
func (d *Diagnosis) Blockers() []string {
	switch {
	case len(d.Rejected) == 0:
		return nil
	case d.Outdated:
		return []string{"an earlier template"}
	case d.VolumeProblem() != "":
		return []string{"volume"}
	}
	return obstacle.Names(d.summary.obstacles())
}

// causeOnNodes says in a line why none of the nodes that there are takes the pods.
func (d *Diagnosis) causeOnNodes() string {
	pod := d.Pods[0]
	switch {
	case d.Held != nil && d.NoScheduler == "":
		return d.Held.Cause
	case d.Verdict == report.VerdictGated:
		gates := lists.Map(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) string { return gate.Name })
		return "held back by scheduling gate " + phrase.And(gates)
	case d.Unprovisioned != nil:
		return "volume: " + unprovisionedWords(d.Unprovisioned)
	case d.Outdated:
		return "an earlier template: its controller has a new one, but does not replace this pod"
	case d.NoScheduler != "":
		return "no scheduler: " + d.NoScheduler
	case d.GoesToDownNode():
		return "the scheduler would choose " + d.Decision.Node + ", which is down; the pod tolerates that node's taints"
	case d.Verdict == report.VerdictSchedulable:
		return "fits on " + d.Decision.Node + " now"
	case d.Verdict == report.VerdictPreempting:
		return d.preemptionWords()
	case d.Verdict == report.VerdictUnknown:
		return "cannot tell: " + d.Doubt()
	case !d.Unschedulable():
		return "the scheduler said: " + firstSentence(schedulerMessage(pod))
	case d.UnknownScheduler:
		return fmt.Sprintf("%s said: %s; the default filters would say: %s", schedulerOf(pod), firstSentence(schedulerMessage(pod)), d.byFilters())
	}
	return d.byFilters()
}

// byFilters says in a line what the scheduler's filters have against the pods.
func (d *Diagnosis) byFilters() string {
	switch {
	case d.Inspector.State().Nodes.Len() == 0:
		return "the cluster has no nodes"
	case len(d.Rejected) == 0:
		return d.Decision.Summary()
	case d.Inspector.Contradiction() != "":
		return "contradictory rules: " + d.Inspector.Contradiction()
	}
	if problem := d.VolumeProblem(); problem != "" {
		return "volume: " + problem
	}
	if o := d.Refusal(); o != nil {
		return o.Name + ": " + o.Evidence().String()
	}
	return phrase.Clauses(d.summary.String(), d.Unadvertised())
}

// Doubt says why a fit cannot be promised.
func (d *Diagnosis) Doubt() string {
	switch {
	case d.Decision.Failure != "":
		return d.Decision.Failure
	case len(d.UnreadInputs) > 0:
		return phrase.Few(d.UnreadInputs) + " are not all known"
	}
	return "the rules of " + schedulerOf(d.Pods[0]) + " are not known"
}

func (d *Diagnosis) preemptionWords() string {
	p := d.Decision.Preemption
	switch {
	case p == nil:
		return "waits for room on " + d.Pods[0].Status.NominatedNodeName + ", its nominated node"
	case p.UnderWay:
		return fmt.Sprintf("waits on its nominated node, %s, for %s to end", p.Node, phrase.Few(d.Inspector.PodNames(p.Victims)))
	}
	return fmt.Sprintf("fits on %s only by evicting %s", p.Node, phrase.Few(d.Inspector.PodNames(p.Victims)))
}

// Alike is diagnoses with the same cause, such as those of a DaemonSet's pods on two full nodes. The first speaks for all.
type Alike []*Diagnosis

func (a Alike) Pods() []*corev1.Pod {
	return lists.FlatMap(a, func(d *Diagnosis) []*corev1.Pod { return d.Pods })
}
