package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/emulation"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// onePod is the question about a single pod.
type onePod struct {
	a   *answer
	pod *corev1.Pod
}

func (p onePod) ask(ctx context.Context, node string) error {
	a := p.a
	ref := cluster.RefOf(p.pod)
	a.exam.EveryNode = true
	a.exam.ShowsNodes = true
	w := a.exam.Workload(ref, []*corev1.Pod{p.pod})
	if err := w.ExamineAlone(ctx); err != nil {
		return err
	}
	entry, err := a.explained(ctx, w)
	if err != nil {
		return err
	}
	if err := a.addPods(ctx, w, func(*corev1.Pod) bool { return true }); err != nil {
		return err
	}
	var in *obstacle.Inspector
	var decision *scheduling.Decision
	if cluster.Waiting(p.pod) {
		d := w.Waiting[0]
		in = d.Inspector
		decision = d.Decision
		a.r.Headline = p.waitingHeadline(d)
		if d.Verdict == report.VerdictSchedulable && d.NoScheduler == "" {
			a.find(in.Outweighed(decision, decision.Node, ref)...)
		}
	} else {
		in, decision, err = a.explain(ctx, p.pod)
		if err != nil {
			return err
		}
		a.r.Headline = p.placedHeadline(w, in, decision)
		switch {
		case a.exam.OtherScheduler(p.pod) != "":
		case !cluster.Finished(p.pod):
			entry.Placement = p.placement(ctx, w, in, decision)
		case cluster.CreatedWithNodeName(p.pod) && p.pod.Status.Phase == corev1.PodFailed:
			// The kubelet may have turned it away for what a scheduler would have checked.
			a.find(w.Bypassed(ctx, w.Pods))
		}
	}
	a.addOutage()
	if node != "" {
		entry.Placement, a.r.Headline = a.oneNode(in, decision, node, p.pod.Spec.NodeName)
	}
	if a.q.State.Sources[ref] != "" {
		a.r.Replicas = a.replicas(w)
	}
	p.followReplacement(w)
	entry.DownServices = p.servicesWaiting(w)
	a.observe(w)
	a.r.Workloads = []report.Workload{entry}
	return nil
}

// followReplacement says of a pod that has been replaced that its workload is short all the same, if it is.
func (p onePod) followReplacement(w *diagnose.Workload) {
	a := p.a
	if reason := w.Seen(p.pod).Passing.Reason; a.supposed() || reason != report.ReasonReplaced && reason != report.ReasonLeftOnNode {
		return
	}
	owner := a.exam.Index.RootOwner(p.pod)
	if replicas := a.exam.Index.Replicas(owner); replicas.Ready < replicas.Wanted {
		a.r.Headline += fmt.Sprintf(" But %s has only %s ready.", phrase.Short(owner), phrase.Share(replicas.Ready, replicas.Wanted, "pod"))
		a.r.Next = []string{a.q.Shell.Ask("why", owner)}
	}
}

// servicesWaiting reports the Services that are down for want of a pod that is only starting or ending. Any other trouble has a
// finding of the pod's own.
func (p onePod) servicesWaiting(w *diagnose.Workload) (down []report.Ref) {
	comesOrGoes := func(passing report.Passing) bool {
		return passing.UnderWay() || passing.Reason == report.ReasonTerminating
	}
	if p.a.supposed() || !slices.ContainsFunc(w.Passing, comesOrGoes) {
		return nil
	}
	for _, d := range p.a.deadEnds(w)[w.Ref] {
		if d.Cause == "" {
			p.a.find(p.a.withoutLoop(d))
			down = append(down, cluster.RefOf(d.Service))
		}
	}
	return down
}

func (p onePod) waitingHeadline(d *diagnose.Diagnosis) string {
	name := phrase.Short(cluster.RefOf(p.pod))
	is := name + " is Pending"
	if waited := p.a.waited(p.pod); waited != "" {
		is = name + " has been Pending" + waited
	} else if p.a.supposed() && d.Verdict == report.VerdictUnknown {
		return fmt.Sprintf("%s may fit, but %s.", name, d.Doubt())
	} else if p.a.supposed() {
		is = name + " would be Pending"
	}
	switch nodes := len(d.Decision.Nodes); {
	case d.NoScheduler != "":
		return fmt.Sprintf("%s, with %s.", is, d.Cause())
	case d.Verdict == report.VerdictPreempting, d.GoesToDownNode():
		return fmt.Sprintf("%s, and %s.", is, d.Cause())
	case d.Verdict == report.VerdictSchedulable:
		return fmt.Sprintf("%s, but now fits on %s, %s.", is, d.Decision.Node, standing(d.Inspector, d.Decision, d.Decision.Node))
	case d.Unschedulable() && !d.UnknownScheduler:
		none := phrase.Agree(nodes, "the only node does not fit", fmt.Sprintf("none of the %d nodes fits", nodes))
		return fmt.Sprintf("%s: %s. %s.", is, none, causeSentence(d))
	}
	return fmt.Sprintf("%s: %s.", is, d.Cause())
}

// causeSentence makes a sentence of a cause, which may start with the name of a resource.
func causeSentence(d *diagnose.Diagnosis) string {
	if isBlocked(d) {
		return "Blocked by " + d.Cause()
	}
	return phrase.Capital(d.Cause())
}

// isBlocked reports whether a cause names the obstacles on the nodes.
func isBlocked(d *diagnose.Diagnosis) bool {
	return d.Unschedulable() && len(d.Rejected) > 0 && !d.ByPools() && !d.UnknownScheduler
}

// placement is the evidence on the node that the pod has.
func (p onePod) placement(
	ctx context.Context, w *diagnose.Workload, in *obstacle.Inspector, decision *scheduling.Decision,
) *report.Evidence {
	a := p.a
	node := p.pod.Spec.NodeName
	evidence := &report.Evidence{Scores: in.Scores(decision, node)}
	rejected := in.Rejected(decision.Nodes)
	a.r.Pods[0].Nodes = a.nodes(in, decision, rejected)
	if own := decision.Result(node); own != nil && !own.Feasible() {
		evidence.Rejected = []report.NodeGroup{inFull([]obstacle.RejectedNode{in.Reject(*own)}, groupOptions{nearest: true})}
	} else if evidence.Scores != nil && evidence.Scores.Rival == "" {
		evidence.Rejected = nodeGroups(rejected)
	}
	switch {
	case cluster.CreatedWithNodeName(p.pod):
		a.find(w.Bypassed(ctx, w.Pods))
		evidence.Scores = nil
	case w.Seen(p.pod).Troubled():
		evidence.Scores = nil
	case evidence.Scores != nil && !a.exam.Doubted(p.pod):
		a.find(in.Outweighed(decision, node, w.Ref)...)
		evidence.Notes = p.scoreNotes(len(obstacle.Ranking(decision)))
		if note := diagnose.WithoutNodeRule(a.q.State, p.pod); note != "" && len(decision.Nodes) > 1 && !a.q.World.Predicted(p.pod) {
			evidence.Notes = append(evidence.Notes, note)
		}
	}
	return evidence
}

func (p onePod) placedHeadline(w *diagnose.Workload, in *obstacle.Inspector, decision *scheduling.Decision) string {
	name := phrase.Short(w.Ref)
	node := p.pod.Spec.NodeName
	is := name + " is on " + node
	if p.a.q.World.Predicted(p.pod) {
		is = name + " would go to " + node
	}
	if p.a.q.World.Cloud().DoubtOn(node) != "" {
		return name + " needs a new node, and it is not known whether one would come."
	}
	if p.a.exam.Doubted(p.pod) && node != "" {
		return fmt.Sprintf("%s may fit on %s, but that cannot be promised.", name, node)
	}
	if headline := p.problemHeadline(w, is); headline != "" {
		return headline
	}
	passing := w.Seen(p.pod).Passing
	predicate := passingPredicate(passing.Reason, 1, passing.Subject)
	switch {
	case node == "":
		return name + " never got a node, and no longer waits for one."
	case passing.Reason == report.ReasonLeftOnNode:
		return name + " " + predicate + "."
	case p.pod.DeletionTimestamp != nil:
		return is + ", and is Terminating: it has been deleted."
	case passing.Reason == report.ReasonFinished:
		return fmt.Sprintf("%s ran on %s, and has finished.", name, node)
	case cluster.Finished(p.pod):
		_, message := status.StopOf(p.pod)
		return fmt.Sprintf("%s ran on %s, but %s.%s", name, node, predicate, phrase.Prefixed(" The cluster says: ", message))
	case passing.Reason != "":
		return p.whyThere(is, in, decision) + " It " + predicate + "."
	}
	return p.whyThere(is, in, decision)
}

// problemHeadline goes on from "pod/x is on n1" with what keeps the pod from serving, or returns "".
func (p onePod) problemHeadline(w *diagnose.Workload, is string) string {
	for _, problem := range w.Problems {
		switch problem := problem.(type) {
		case diagnose.NotStarted:
			return strings.TrimSpace(fmt.Sprintf("%s, but does not serve: %s. %s", is, problem.Brief(), problem.Verdict()))
		case diagnose.NotReplaced, diagnose.MultiAttach:
			return is + "; " + problem.Summary(w) + "."
		case diagnose.StuckTerminating:
			return phrase.Short(w.Ref) + " is stuck Terminating" + phrase.Prefixed(" on ", p.pod.Spec.NodeName) + "."
		case diagnose.OnDownNode:
			node := p.a.q.State.Nodes.Get("", p.pod.Spec.NodeName)
			return fmt.Sprintf("%s, and does not serve: that node %s.", is, status.IsDown(p.a.q.State, node))
		case diagnose.Reported:
			return phrase.Short(w.Ref) + " " + problem.Predicate(w) + "."
		}
	}
	return ""
}

// whyThere goes on from "pod/x is on n1" with how the pod came to that node.
func (p onePod) whyThere(is string, in *obstacle.Inspector, decision *scheduling.Decision) string {
	node := p.pod.Spec.NodeName
	switch own := decision.Result(node); {
	case cluster.CreatedWithNodeName(p.pod):
		return is + " because it was created with that nodeName; no scheduler chose it."
	case p.a.q.State.NodeGone(p.pod):
		return is + ", a node that no longer exists."
	case own == nil && p.a.q.State.Knows(cluster.Node, ""):
		return is + ", which is not in the list of nodes. That node may have just joined, or just been deleted."
	case own == nil:
		return is + "; the reason is not known, since the nodes could not be read."
	case p.a.exam.OtherScheduler(p.pod) != "":
		return fmt.Sprintf("%s, where %s put it. Why is not known, since that scheduler has rules of its own.", is, p.pod.Spec.SchedulerName)
	case !own.Feasible():
		return fmt.Sprintf("%s, but could not go there today: %s.", is, obstacle.InBrief(in.Reject(*own).Obstacles))
	}
	return is + ", " + standing(in, decision, node) + "."
}

// scoreNotes say how far the scores of so many fitting nodes can be trusted.
func (p onePod) scoreNotes(fitting int) (notes []string) {
	if fitting < 2 {
		return nil
	}
	if emulation.VersionOf(p.a.q.State) == nil {
		p.a.exam.Gap(report.GapVersion, "not in the saved files, so the scores are those of 1.%d", emulation.Newest)
	}
	if !p.a.q.World.Predicted(p.pod) {
		notes = append(notes, "Scored on the cluster as it is now; the scheduler keeps no record of its choice.")
	}
	if fitting > scheduling.SearchedWhole {
		notes = append(notes, fmt.Sprintf("Of the %d nodes that fit, the scheduler scores only a sample.", fitting))
	}
	return notes
}

// oneNode shows every check of one node, and its scores beside those of the pod's own node. If the pod has none,
// or no longer fits there, the winner's stand in.
func (a *answer) oneNode(
	in *obstacle.Inspector, decision *scheduling.Decision, name, ownNode string,
) (_ *report.Evidence, headline string) {
	result := *decision.Result(name)
	pod := phrase.Short(cluster.RefOf(in.Pod))
	evidence := &report.Evidence{Node: name, Checks: in.Checks(decision, result), Scores: in.Scores(decision, name)}
	if other := a.exam.OtherScheduler(in.Pod); other != "" {
		evidence.Scores = nil
		evidence.Notes = []string{"These are the default scheduler's checks, which " + other + " need not make."}
		return evidence, fmt.Sprintf("It is not known whether %s fits %s: %s decides that, by rules of its own.", pod, name, other)
	}
	if scores := in.ScoresAgainst(decision, name, ownNode); scores != nil {
		evidence.Scores = scores
		return evidence, fmt.Sprintf("Yes, %s fits %s too. %s", pod, name, besideOwnNode(scores))
	}
	if result.Feasible() {
		return evidence, fmt.Sprintf("Yes, %s fits %s, %s.", pod, name, standing(in, decision, name))
	}
	evidence.Notes = []string{"The other filters do not apply to this pod. A node that does not fit gets no scores."}
	return evidence, fmt.Sprintf("No, %s does not fit %s. It is blocked by %s.", pod, name, obstacleNeeds(in.Reject(result).Obstacles))
}

// obstacleNeeds names the obstacles on one node, each with what it asks for if they are few.
func obstacleNeeds(obstacles []obstacle.Obstacle) string {
	const most = 3
	if len(obstacles) == 1 || len(obstacles) > most {
		return obstacle.InBrief(obstacles)
	}
	return phrase.And(lists.Map(obstacles, func(o obstacle.Obstacle) string { return o.Name + " (" + o.Evidence().Need + ")" }))
}

// besideOwnNode says how a node compares with the rival, on which the pod is.
func besideOwnNode(s *report.Scores) string {
	switch lead := s.Total.Lead(); {
	case lead > 0:
		return fmt.Sprintf("It is on %s, which now scores lower (%d to %d), mostly because of %s.",
			s.Rival, s.Total.Rival, s.Total.Node, slices.MaxFunc(s.Plugins, byLead).Plugin)
	case lead < 0:
		return fmt.Sprintf("It is on %s, which scores higher (%d to %d), mostly because of %s.",
			s.Rival, s.Total.Rival, s.Total.Node, slices.MinFunc(s.Plugins, byLead).Plugin)
	}
	return fmt.Sprintf("It is on %s, which has the same score (%d); the scheduler breaks ties at random.", s.Rival, s.Total.Node)
}

func byLead(a, b report.Score) int { return cmp.Compare(a.Lead(), b.Lead()) }

// standing says how a node that fits compares with the others.
func standing(in *obstacle.Inspector, decision *scheduling.Decision, node string) string {
	s := in.Scores(decision, node)
	switch {
	case s == nil:
		return "which could not be scored: " + decision.Failure
	case len(decision.Nodes) == 1:
		return "the only node there is"
	case s.Rival == "":
		return fmt.Sprintf("the only node of %d that fits", len(decision.Nodes))
	case s.Total.Lead() == 0:
		others := lists.Except(decision.Tied, func(name string) bool { return name == node })
		return fmt.Sprintf("which has the same score as %s (%d); the scheduler breaks ties at random", phrase.Few(others), s.Total.Node)
	case s.Total.Lead() > 0:
		return fmt.Sprintf("which scores higher than %s (%d to %d), mostly because of %s",
			s.Rival, s.Total.Node, s.Total.Rival, slices.MaxFunc(s.Plugins, byLead).Plugin)
	}
	return fmt.Sprintf("though %s now scores higher (%d to %d), mostly because of %s",
		s.Rival, s.Total.Rival, s.Total.Node, slices.MinFunc(s.Plugins, byLead).Plugin)
}
