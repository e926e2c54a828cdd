package diagnose

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ControlPlaneAdvice is for pods whose nodes would take the control plane with them.
const ControlPlaneAdvice = "Keep enough replicas elsewhere, or run the control plane on three nodes that are not lost together."

// NotReplaced is pods on nodes that are down, for which Kubernetes makes no replacement.
type NotReplaced struct {
	Pods []*corev1.Pod
	Stay eviction.Stay
	// fix is the zero Result unless it was played, and brought the replacements.
	fix prove.Result
}

func notReplaced(ctx context.Context, w *Workload) (problems []Problem, _ error) {
	e := w.exam
	staying := lists.Filter(w.Pods, func(pod *corev1.Pod) bool {
		if e.Outages.Stay(pod) == 0 || len(e.Index.Workloads(pod)) == 0 {
			return false
		}
		wanted, _ := e.Index.Wanted(e.Index.RootOwner(pod))
		return wanted > 0
	})
	for _, pods := range lists.Group(staying, e.Outages.Stay) {
		problem := NotReplaced{Pods: pods, Stay: e.Outages.Stay(pods[0])}
		if e.WhatIf == nil && problem.Stay != eviction.AwaitsFailure {
			problem.fix = w.proven(ctx, action.TerminatePods(cluster.RefsOf(pods)), allServe)
		}
		problems = append(problems, problem)
	}
	return problems, nil
}

// reason says why the pods stay, and what to do about it.
func (n NotReplaced) reason(e *Examiner) Reason {
	node := e.State.Nodes.Get("", n.Pods[0].Spec.NodeName)
	switch zone := e.Outages.ZoneHealth(node); {
	case n.Stay == eviction.ControlPlaneLost:
		return because("the control plane is lost too", ControlPlaneAdvice)
	case n.Stay == eviction.ToleratesOutage:
		return because("a toleration of the outage has no time limit, so nothing is evicted",
			"Give the NoExecute toleration tolerationSeconds, or name the taints that it is meant for.")
	case n.Stay == eviction.AwaitsFailure:
		return because("the Job replaces only a pod that has ended (podReplacementPolicy: Failed), and no kubelet reports that",
			"Bring the node back, or delete the Node once you know that the machine is off: that ends its pods, which the Job may count as failures.")
	case zone.Everywhere:
		return because("Kubernetes stops evicting while no node is ready", "Bring a node back, or add one.")
	default:
		where := cmp.Or(phrase.Prefixed("of zone ", cluster.Zone(node)), "without a zone")
		return because(
			fmt.Sprintf("Kubernetes stops evicting with %d of the %d nodes %s down", zone.Down, zone.Nodes, where),
			"Eviction starts again when fewer than 55% of a zone's nodes are down. Bring some back, or delete the Nodes whose machines are off.",
		)
	}
}

func (NotReplaced) Cause() report.Cause { return report.Cause{Reason: report.ReasonNotReplaced} }

func (n NotReplaced) Affects() []*corev1.Pod { return n.Pods }

func (n NotReplaced) Summary(w *Workload) string {
	return fmt.Sprintf("%s on %s, which %s down, %s not replaced: %s", phrase.Count(len(n.Pods), "pod"),
		phrase.Few(NodesOf(n.Pods)), phrase.Agree(len(NodesOf(n.Pods)), "is", "are"),
		phrase.Agree(len(n.Pods), "is", "are"), n.reason(w.exam).Cause)
}

func (n NotReplaced) findings(w *Workload) []report.Finding {
	finding := w.exam.NotReplaced(w.Ref, n.Pods)
	if n.fix.Status == prove.Reached {
		finding.Remedy += " Until then, delete the pod to get a replacement. The old pod may still be running."
	}
	return []report.Finding{withFix(w.exam.Shell, finding, n.fix)}
}

// NotReplaced reports pods of a workload or a Service that have a eviction.Stay.
func (e *Examiner) NotReplaced(of report.Ref, pods []*corev1.Pod) report.Finding {
	reason := NotReplaced{Pods: pods, Stay: e.Outages.Stay(pods[0])}.reason(e)
	refs := cluster.RefsOf(pods)
	message := fmt.Sprintf("%s: on %s, and never replaced: %s.", phrase.Who(of, refs), phrase.Few(NodesOf(pods)),
		reason.Cause)
	return report.NotReplaced.Finding(message, reason.Advice, lists.Distinct(refs, []report.Ref{of})...)
}

// untilEviction writes " (evicted in 3m)" for a pod whose toleration of its node's outage runs, or nothing.
func untilEviction(state *cluster.State, pod *corev1.Pod) string {
	node := state.Nodes.Get("", pod.Spec.NodeName)
	outage, _ := cluster.OutageOf(node)
	wait, evicted := eviction.EvictedAfter(pod, node)
	if at := outage.Since.Add(wait); evicted && at.After(state.Now) && !cluster.TiedToNode(pod) {
		return " (evicted in about " + phrase.Age(at, state.Now) + ")"
	}
	return ""
}
