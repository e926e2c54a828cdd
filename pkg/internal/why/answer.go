package why

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/fate"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// answer is the report as far as it has got, and the sources of its entries.
type answer struct {
	q       *question.Question
	exam    *diagnose.Examiner
	adviser *advise.Adviser
	history *fate.History
	r       *report.Report
	// aside holds the sentences that end the headline, and that a screen may put after what to do.
	aside string
}

func (a *answer) supposed() bool { return a.q.WhatIf != nil }

func (a *answer) find(findings ...report.Finding) { a.r.Findings = append(a.r.Findings, findings...) }

// since is when a pod began to wait, or nil for one that does not exist yet.
func (a *answer) since(pod *corev1.Pod) *metav1.Time {
	if pod.CreationTimestamp.IsZero() || a.q.World.Predicted(pod) {
		return nil
	}
	return &pod.CreationTimestamp
}

// waited writes " for 5m", or nothing.
func (a *answer) waited(pod *corev1.Pod) string {
	if since := a.since(pod); since != nil {
		return " for " + phrase.Age(a.q.State.Now, since.Time)
	}
	return ""
}

// entry sums up an examined workload.
func (a *answer) entry(w *diagnose.Workload) report.Workload {
	entry := report.Workload{
		Object: w.Ref, Wanted: w.Wanted, Ready: w.Ready, NodesDown: len(w.DownNodes()) > 0,
		Doubted: slices.ContainsFunc(w.Pods, a.exam.Doubted), Holds: w.Holds(), HeldBack: w.HeldBack(),
	}
	if w.Stuck != nil {
		entry.StuckRollout = &w.Stuck.StuckRollout
	}
	if pause := workload.PauseOf(a.q.State.Get(w.Ref)); pause != nil {
		entry.Pause = pause.String()
	}
	if failsWhilePaused(a.q.State, w) {
		entry.Pause = "is paused: no change to its template reaches a pod until it is resumed"
	}
	for _, alike := range w.Causes() {
		d := alike[0]
		pods := alike.Pods()
		entry.Waiting = append(entry.Waiting, report.Waiting{
			Pods: cluster.RefsOf(pods), Verdict: d.Verdict, Cause: alike.Cause(), Causes: d.Causes(), Since: a.since(pods[0]),
			BlocksRollout: d.BlocksRollout, NodesDown: len(d.Outage) > 0,
			Scheduler: a.exam.Events.FromScheduler(pods[0]), Autoscaler: a.exam.Events.FromAutoscaler(pods),
		})
	}
	for _, problem := range w.Problems {
		if summary := problem.Summary(w); summary != "" {
			entry.Problems = append(entry.Problems, summary)
			entry.Causes = lists.Distinct(entry.Causes, []report.Cause{problem.Cause()})
		}
	}
	if len(entry.Waiting)+len(entry.Problems) > 0 {
		entry.Besides = w.Besides()
	}
	return entry
}

// addPods lists a workload's waiting pods, those of the others that are wanted, and those that a problem affects.
func (a *answer) addPods(ctx context.Context, w *diagnose.Workload, wanted func(*corev1.Pod) bool) error {
	for _, d := range w.Waiting {
		if err := a.addWaiting(ctx, d); err != nil {
			return err
		}
	}
	chosen := lists.Filter(w.Pods, wanted)
	affected := lists.FlatMap(w.Problems, diagnose.Problem.Affects)
	for _, pod := range lists.Distinct(chosen, affected) {
		if !cluster.Waiting(pod) {
			a.r.Pods = append(a.r.Pods, a.placed(pod))
		}
	}
	return nil
}

func (a *answer) addWaiting(ctx context.Context, d *diagnose.Diagnosis) error {
	advice := a.adviser.For(d)
	pools := d.Scaling.Entries()
	for i, pod := range d.Pods {
		entry := report.Pod{
			Namespace: pod.Namespace, Name: pod.Name, Verdict: d.Verdict, WaitingSince: a.since(pod),
			Fixes: advice.Fixes, NoFix: advice.NoFix, Pools: pools,
		}
		if i == 0 {
			entry.Nodes = a.nodes(d.Inspector, d.Decision, d.Rejected)
		}
		if d.Fits() {
			entry.Node = d.Decision.Node
			if p := d.Decision.Preemption; p != nil {
				entry.Node = p.Node
				entry.Preemption = &report.Preemption{Node: p.Node, Victims: cluster.RefsOf(p.Victims)}
			}
		}
		// Each of several alike pods takes its own place.
		if d.Fits() && len(d.Pods) > 1 {
			settled, err := a.exam.Settled(ctx)
			if err != nil {
				return err
			}
			if after := settled.State().Pods.Get(pod.Namespace, pod.Name); after != nil && after.Spec.NodeName != "" {
				entry.Node = after.Spec.NodeName
				entry.Verdict = report.VerdictSchedulable
				entry.Preemption = settled.PreemptionBy(after)
				if entry.Preemption != nil {
					entry.Verdict = report.VerdictPreempting
				}
			}
		}
		a.r.Pods = append(a.r.Pods, entry)
	}
	return nil
}

func (a *answer) placed(pod *corev1.Pod) report.Pod {
	entry := report.Pod{Namespace: pod.Namespace, Name: pod.Name, Verdict: report.VerdictScheduled, Node: pod.Spec.NodeName}
	switch world := a.q.World; {
	case pod.Spec.NodeName == "":
		entry.Verdict = report.VerdictUnknown
	case !world.Predicted(pod) || cluster.CreatedWithNodeName(pod):
	case a.exam.Doubted(pod):
		entry.Verdict = report.VerdictUnknown
		entry.Node = ""
	case world.PreemptionBy(pod) != nil:
		entry.Verdict = report.VerdictPreempting
		entry.Preemption = world.PreemptionBy(pod)
	default:
		entry.Verdict = report.VerdictSchedulable
	}
	return entry
}

// nodes says how each node of a decision fares, unless the default screen is all that is wanted.
func (a *answer) nodes(in *obstacle.Inspector, decision *scheduling.Decision, rejected [][]obstacle.RejectedNode) []report.Node {
	if a.q.Brief || decision.Nodes == nil && !a.exam.EveryNode {
		return nil
	}
	ranks := map[string]int{}
	for i, node := range slices.Concat(rejected...) {
		ranks[node.Name()] = i + 1
	}
	return lists.Map(decision.Nodes, func(result scheduling.NodeResult) report.Node {
		entry := report.Node{
			Name: result.Node.Name, Feasible: result.Feasible(), Scores: result.Scores,
			Rejections: in.Rejections(result), Rank: ranks[result.Node.Name],
		}
		if result.Scores != nil {
			entry.Score = &result.Score
		}
		return entry
	})
}

// replicas counts the workload's pods that have a node or will get one.
func (a *answer) replicas(w *diagnose.Workload) *report.Replicas {
	placed := lists.Count(w.Active(), func(pod *corev1.Pod) bool {
		lost := a.supposed() && a.exam.Outages.Stay(pod) != 0
		return !cluster.Waiting(pod) && !a.exam.Doubted(pod) && !lost
	})
	for _, d := range lists.Filter(w.Waiting, (*diagnose.Diagnosis).Fits) {
		// A pod that tolerates an outage may be sent to a node on which it cannot run.
		if !a.q.State.NodeDown(d.Decision.Node) {
			placed += len(d.Pods)
		}
	}
	return &report.Replicas{Wanted: w.Wanted, Placed: min(placed, w.Wanted)}
}

// findForPlaced reports how a workload's placed pods came to their nodes, where that is remarkable.
func (a *answer) findForPlaced(ctx context.Context, w *diagnose.Workload) error {
	// maxScored bounds the pods that are scheduled again to check their preferences.
	const maxScored = 10
	var bypassed, preferring []*corev1.Pod
	for _, pod := range w.Active() {
		switch {
		case a.q.State.Nodes.Get("", pod.Spec.NodeName) == nil:
		case cluster.CreatedWithNodeName(pod):
			bypassed = append(bypassed, pod)
		case len(obstacle.PreferencePlugins(pod)) > 0 && a.exam.OtherScheduler(pod) == "":
			preferring = append(preferring, pod)
		}
	}
	if len(bypassed) > 0 {
		a.find(w.Bypassed(ctx, bypassed))
	}
	preferring = lists.DistinctBy(preferring, func(pod *corev1.Pod) string { return pod.Spec.NodeName })
	for _, pod := range lists.First(preferring, maxScored) {
		in, decision, err := a.explain(ctx, pod)
		if err != nil {
			return err
		}
		if outweighed := in.Outweighed(decision, pod.Spec.NodeName, w.Ref); outweighed != nil {
			a.find(outweighed...)
			break
		}
	}
	return nil
}

// explain schedules a pod again, on every node.
func (a *answer) explain(ctx context.Context, pod *corev1.Pod) (*obstacle.Inspector, *scheduling.Decision, error) {
	in := a.exam.Inspect(a.q.World.Scheduler(), pod)
	decision, err := in.Scheduler.Explain(ctx, in.Pod)
	if err != nil {
		return nil, nil, err
	}
	decision.Nodes = a.q.World.Cloud().WithoutMadeUp(decision.Nodes)
	return in, decision, nil
}

// explained is entry with the evidence on each cause, and the findings.
func (a *answer) explained(ctx context.Context, w *diagnose.Workload) (entry report.Workload, err error) {
	a.adviser.SearchNamed(w)
	if err := a.adviser.FindFixes(ctx, w); err != nil {
		return entry, err
	}
	a.find(slices.Concat(w.Findings, a.exam.NodesDown(w), a.exam.NodesNotReady(w), a.exam.NodesUnhealthy(w))...)
	a.find(a.exam.NodesFailing(ctx, w)...)
	entry = a.entry(w)
	for i, alike := range w.Causes() {
		evidence := evidenceOn(a.q.State, alike, entry.Waiting[i], a.adviser.For(alike[0]))
		evidence.WouldNotHelp, err = a.adviser.WouldNotHelp(ctx, alike[0])
		if err != nil {
			return entry, err
		}
		if added := alike[0].AddedRules(); added != "" {
			evidence.Notes = append(evidence.Notes, added)
		}
		entry.Waiting[i].Evidence = evidence
	}
	return entry, nil
}

// setAside keeps a sentence for the end of the headline.
func (a *answer) setAside(sentence string) { a.aside = phrase.Sentences(a.aside, sentence) }
