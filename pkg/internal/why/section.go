package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// waitingSection lays out the evidence and fixes for groups that wait for the same cause.
func (a *asker) waitingSection(ctx context.Context, s *subject, cause []*group) Section {
	g := cause[0]
	rejected := g.rejected
	if len(cause) > 1 && len(g.decision.Nodes) < a.state.Nodes.Len() {
		// Each pod has nodes of its own.
		rejected = nearestFirst(lists.FlatMap(cause, (*group).allRejected))
	}
	section := Section{
		Waiting: talliesOf(a.state, a.state.Top(g.pods[0]))[a.state.Top(g.pods[0])].waiting,
		Fixes:   g.fixes, NoFix: g.noFix, WouldNotHelp: a.wouldNotHelp(ctx, g),
	}
	section.Nodes, section.EachNode = nodeGroups(rejected), func() []NodeGroup { return eachNode(rejected) }
	if g.verdict == report.VerdictSchedulable {
		section.Nodes = nil
		if g.unserved == "" {
			section.Scores = g.in.scores(g.decision, g.decision.Node)
		}
	}
	said := a.saidNote(g)
	if at := a.refusedAt(g.pods[0]); g.proven() && len(g.doubts) == 0 && !at.IsZero() {
		said = fmt.Sprintf("The cluster's scheduler last refused it %s ago.", phrase.Age(a.state.Now, at))
	} else if g.disputed != "" || !g.proven() && g.verdict == report.VerdictUnschedulable {
		said = "" // a finding or the headline quotes it
	}
	section.Notes = lists.Filter([]string{g.fitNote(), said, a.autoscalerNote(podsOf(cause))}, func(note string) bool { return note != "" })
	if len(s.causes()) > 1 {
		section.Title = fmt.Sprintf("%s: %s.", s.who(podsOf(cause)), g.cause())
	}
	return section
}

// fitNote says what the verdict alone does not.
func (g *group) fitNote() string {
	fitting := lists.Map(lists.Filter(g.decision.Nodes, scheduling.NodeResult.Feasible), func(r scheduling.NodeResult) string { return r.Node.Name })
	switch p := g.decision.Preemption; {
	case len(fitting) > 0 && g.verdict == report.VerdictGated:
		return fmt.Sprintf("Once the gates are gone it fits on %s.", phrase.Few(fitting))
	case len(fitting) > 0 && g.verdict == report.VerdictSchedulable && g.unserved != "":
		return fmt.Sprintf("It fits on %s.", phrase.Few(fitting))
	case len(fitting) > 0 && g.verdict != report.VerdictSchedulable:
		return fmt.Sprintf("%s %s every check that could be run, but %s.", phrase.Few(fitting), phrase.Agree(len(fitting), "passes", "pass"), g.doubtWords())
	case g.verdict != report.VerdictPreempting || p == nil || p.UnderWay:
		return ""
	case p.BrokenBudgets > 0:
		return "That breaks a PodDisruptionBudget, which preemption does when every choice would."
	case p.Tied:
		return "Another node is as good a choice, so the scheduler may preempt there instead."
	}
	return ""
}

func namesOf(nodes []rejectedNode) []string {
	return lists.Map(nodes, func(node rejectedNode) string { return node.Node.Name })
}

func eachNode(groups [][]rejectedNode) []NodeGroup {
	return lists.Map(slices.Concat(groups...), func(node rejectedNode) NodeGroup {
		return NodeGroup{Names: []string{node.Node.Name}, Reasons: func() []Reason {
			return lists.Map(node.obstacles, func(o obstacle) Reason { return Reason{o.label, o.evidence()} })
		}}
	})
}

// nodeGroups gives the nodes that were meant for the pod every reason, and the others one line.
func nodeGroups(groups [][]rejectedNode) []NodeGroup {
	notMeant := func(node rejectedNode) bool {
		return slices.ContainsFunc(node.obstacles, func(o obstacle) bool { return o.kind == labelObstacle && len(o.misses) == 0 })
	}
	var shown []NodeGroup
	var down, others []rejectedNode
	someMeant := slices.ContainsFunc(groups, func(nodes []rejectedNode) bool { return !notMeant(nodes[0]) })
	for _, nodes := range groups {
		switch {
		case someMeant && notMeant(nodes[0]):
			others = append(others, nodes...)
		case nodes[0].has(downObstacle):
			down = append(down, nodes...)
		default:
			nearest := len(shown) == 0
			shown = append(shown, NodeGroup{Names: namesOf(nodes), Reasons: func() []Reason { return reasonsOf(nodes, nearest) }})
		}
	}
	for _, nodes := range lists.Group(down, func(node rejectedNode) string { return node.first(downObstacle).need }) {
		shown = append(shown, inOneLine(nodes, nodes[0].first(downObstacle).label, downObstacle))
	}
	if len(others) > 0 {
		shown = append(shown, inOneLine(others, "label", labelObstacle))
	}
	return shown
}

func (n rejectedNode) first(kind obstacleKind) obstacle {
	return n.obstacles[slices.IndexFunc(n.obstacles, func(o obstacle) bool { return o.kind == kind })]
}

func inOneLine(nodes []rejectedNode, label string, kind obstacleKind) NodeGroup {
	return NodeGroup{Names: namesOf(nodes), Reasons: func() []Reason {
		var needs, taints, also []string
		for _, node := range nodes {
			needs = append(needs, node.first(kind).need)
			for _, o := range node.obstacles {
				switch o.kind {
				case kind:
				case taintObstacle:
					taints = append(taints, "taint "+strings.TrimPrefix(o.need, untolerated))
				default:
					also = append(also, o.label)
				}
			}
		}
		text := phrase.Clauses(lists.First(lists.Distinct(needs), 2)...)
		// Values would crowd the line of a large pool.
		if has := func(node rejectedNode) string { return node.first(kind).has }; len(nodes) <= 3 || len(lists.Group(nodes, has)) == 1 {
			text = phrase.Clauses(text, valuesOf(nodes, has))
		}
		if also = lists.Distinct(append(taints, also...)); len(also) > 0 {
			text += "; also " + phrase.Few(also)
		}
		return []Reason{{label, text}}
	}}
}

// reasonsOf words the obstacles that nodes share, with the values of the first few.
func reasonsOf(nodes []rejectedNode, nearest bool) []Reason {
	reasons := make([]Reason, len(nodes[0].obstacles))
	for i, o := range nodes[0].obstacles {
		text := phrase.Clauses(o.need, valuesOf(nodes, func(node rejectedNode) string { return node.obstacles[i].has }))
		// Who holds the room matters most where the pod nearly fits.
		if detail := detailOf(nodes, i); nearest || o.kind != resourceObstacle || strings.Contains(detail, keptForNominated) {
			text = phrase.Clauses(text, detail)
		}
		reasons[i] = Reason{o.label, text}
	}
	return reasons
}

// valuesOf gives what nodes have: once if they agree, or else for the first few that differ.
func valuesOf(nodes []rejectedNode, has func(rejectedNode) string) string {
	values := lists.Group(nodes, has)
	if len(values) == 1 {
		return has(nodes[0])
	}
	text := strings.Join(lists.Map(lists.First(values, 3), func(same []rejectedNode) string {
		return onNode(phrase.Agree(len(same), same[0].Node.Name, fmt.Sprintf("%s (+%d)", same[0].Node.Name, len(same)-1)), has(same[0]))
	}), ", ")
	if len(values) > 3 {
		text += ", …"
	}
	return text
}

func detailOf(nodes []rejectedNode, i int) string {
	shown := lists.Filter(lists.First(nodes, 3), func(node rejectedNode) bool { return node.obstacles[i].detail != nil })
	details := lists.Map(shown, func(node rejectedNode) string { return node.obstacles[i].detail() })
	switch {
	case len(details) == 0:
		return ""
	case len(lists.Distinct(details)) == 1 || details[0] == "":
		return details[0]
	}
	// Room that looks free but is promised needs saying wherever it is.
	for j, detail := range details {
		if strings.HasPrefix(detail, keptForNominated) {
			return fmt.Sprintf("on %s %s", shown[j].Node.Name, detail)
		}
	}
	return fmt.Sprintf("on %s %s", shown[0].Node.Name, details[0])
}
