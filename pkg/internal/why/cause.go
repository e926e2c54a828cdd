package why

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func labelsOf(obstacles []obstacle) []string {
	return lists.Distinct(lists.Map(obstacles, func(o obstacle) string { return o.label }))
}

func (g *group) causeKey() string {
	if g.unserved != "" || len(g.rejected) == 0 || !g.proven() {
		return g.unserved
	}
	return strings.Join(labelsOf(g.rejected[0][0].obstacles), " ")
}

// blockers labels the obstacles that cause names.
func (g *group) blockers() []string {
	if g.volumeProblem() != "" {
		return []string{"volume"}
	}
	return labelsOf(g.rejected[0][0].obstacles)
}

// cause says in a line why the pods wait.
func (g *group) cause() string {
	pod := g.pods[0]
	switch {
	case g.verdict == report.VerdictGated:
		return "held back by scheduling gate " + phrase.And(gatesOf(pod))
	case g.unserved != "":
		return "no scheduler: " + g.unserved
	case g.verdict == report.VerdictSchedulable:
		return "fits on " + g.decision.Node + " now"
	case g.verdict == report.VerdictPreempting:
		return g.preemptionWords()
	case g.verdict == report.VerdictUnknown:
		return "cannot tell: " + g.doubtWords()
	case !g.proven():
		return "the scheduler said: " + firstSentence(g.said)
	case g.in.state.Nodes.Len() == 0:
		return "the cluster has no nodes"
	case len(g.rejected) == 0:
		return g.decision.Summary()
	case g.in.contradiction() != "":
		return "contradictory rules: " + g.in.contradiction()
	}
	if problem := g.volumeProblem(); problem != "" {
		return "volume: " + problem
	}
	nearest := g.rejected[0][0]
	if refusal := g.refusal(); refusal != "" {
		return refusal
	}
	if labels := labelsOf(nearest.obstacles); len(labels) > 1 {
		return fmt.Sprintf("%s, even on %s, the closest node", phrase.And(labels), nearest.Node.Name)
	}
	o := nearest.obstacles[0]
	if o.brief != "" {
		return o.label + ": " + o.brief
	}
	return o.label + ": " + phrase.Clauses(o.need, onNode(nearest.Node.Name, o.has))
}

// refusal says what a plugin has against the pod as such, whatever the node, or returns "".
func (g *group) refusal() string {
	if len(g.rejected) == 0 {
		return ""
	}
	nearest := g.rejected[0][0]
	for _, o := range nearest.obstacles {
		if nearest.RejectedBy(o.plugin).Everywhere {
			return o.label + ": " + phrase.Clauses(o.need, o.has)
		}
	}
	return ""
}

// onNode puts a node's name to what it has.
func onNode(node, has string) string {
	switch {
	case has == "":
		return "on " + node
	case strings.HasPrefix(has, "has "), strings.HasPrefix(has, "for "), strings.HasPrefix(has, "down for "):
		return node + " " + has
	}
	return has + " on " + node
}

func (g *group) doubtWords() string {
	switch {
	case g.decision.Failure != "":
		return g.decision.Failure
	case len(g.doubts) > 0:
		return phrase.Few(g.doubts) + " are not all known"
	}
	return "the rules of " + g.pods[0].Spec.SchedulerName + " are not known"
}

func (g *group) preemptionWords() string {
	p := g.decision.Preemption
	switch {
	case p == nil:
		return "waits for room on " + g.pods[0].Status.NominatedNodeName + ", its nominated node"
	case p.UnderWay:
		return fmt.Sprintf("waits on %s, its nominated node, for %s to go", p.Node, phrase.Few(g.in.podNames(p.Victims)))
	}
	return fmt.Sprintf("fits on %s only by evicting %s", p.Node, phrase.Few(g.in.podNames(p.Victims)))
}

func gatesOf(pod *corev1.Pod) []string {
	return lists.Map(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) string { return gate.Name })
}
