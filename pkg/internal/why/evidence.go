package why

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// evidenceOn lays out how the nodes fare for pods that wait for one cause.
func evidenceOn(state *cluster.State, alike diagnose.Alike, waiting report.Waiting, advice advise.Advice) *report.Evidence {
	d := alike[0]
	evidence := &report.Evidence{}
	switch {
	case d.Verdict == report.VerdictSchedulable && d.NoScheduler == "":
		evidence.Scores = d.Inspector.Scores(d.Decision, d.Decision.Node)
	case d.Verdict == report.VerdictSchedulable:
	case len(alike) > 1 && len(d.Decision.Nodes) < state.Nodes.Len():
		// Each pod has nodes of its own.
		var nodes []obstacle.RejectedNode
		for _, each := range alike {
			nodes = slices.AppendSeq(nodes, each.Nodes())
		}
		evidence.Rejected = nodeGroups(obstacle.NearestFirst(nodes))
	default:
		evidence.Rejected = nodeGroups(d.Rejected)
	}
	// Without fixes, the repair is the advice itself.
	if repair := d.Scaling.Repair(); repair != "" && !advice.OnlyRepair() {
		evidence.Notes = append(evidence.Notes, phrase.Capital(repair)+".")
	}
	for _, note := range []string{fitNote(d), schedulerNote(state.Now, d, waiting.Scheduler)} {
		if note != "" {
			evidence.Notes = append(evidence.Notes, note)
		}
	}
	return evidence
}

// fitNote says what the verdict alone does not.
func fitNote(d *diagnose.Diagnosis) string {
	var fitting []string
	for _, result := range lists.Filter(d.Decision.Nodes, scheduling.NodeResult.Feasible) {
		fitting = append(fitting, result.Node.Name)
	}
	switch p := d.Decision.Preemption; {
	case d.Held != nil || d.Unprovisioned != nil:
		return ""
	case len(fitting) > 0 && d.Verdict == report.VerdictGated:
		return fmt.Sprintf("Once the gates are gone it fits on %s.", phrase.Few(fitting))
	case len(fitting) > 0 && d.Verdict == report.VerdictSchedulable && d.NoScheduler != "":
		return fmt.Sprintf("It fits on %s.", phrase.Few(fitting))
	case len(fitting) > 0 && d.Verdict != report.VerdictSchedulable:
		return fmt.Sprintf("%s %s every check that could be run, but %s.",
			phrase.Few(fitting), phrase.Agree(len(fitting), "passes", "pass"), d.Doubt())
	case d.Verdict != report.VerdictPreempting || p == nil || p.UnderWay:
		return ""
	case p.BrokenBudgets > 0:
		return "That breaks a PodDisruptionBudget. Preemption does so only if it has no other choice."
	case p.Tied:
		return "Another node is as good a choice, so the scheduler may preempt there instead."
	}
	return ""
}

// schedulerNote quotes the cluster's scheduler, unless a finding, the headline or the evidence says the same.
func schedulerNote(now time.Time, d *diagnose.Diagnosis, said *report.Event) string {
	if said == nil {
		return ""
	}
	var when string
	if !said.Time.IsZero() {
		when = " " + phrase.Age(now, said.Time.Time) + " ago"
	}
	switch {
	case d.Unschedulable() && len(d.UnreadInputs) == 0 && when != "":
		return "The cluster's scheduler last refused it" + when + "."
	case d.Disputed != "" || (!d.Unschedulable() || d.UnknownScheduler) && d.Verdict == report.VerdictUnschedulable:
		return ""
	}
	return fmt.Sprintf("The scheduler said%s: %s.", when, said.Message)
}

// nodeGroups gives the nodes that were meant for the pod every reason, and the others one line.
func nodeGroups(rejected [][]obstacle.RejectedNode) (groups []report.NodeGroup) {
	meant := func(alike []obstacle.RejectedNode) bool {
		label := alike[0].First(obstacle.Labels)
		return label == nil || len(label.NearMisses) > 0
	}
	var down, others []obstacle.RejectedNode
	someMeant := slices.ContainsFunc(rejected, meant)
	rejected = obstacle.MeantFirst(rejected)
	for _, alike := range rejected {
		switch {
		case someMeant && !meant(alike):
			others = append(others, alike...)
		case alike[0].Has(obstacle.NodeState):
			down = append(down, alike...)
		default:
			groups = append(groups, inFull(alike, groupOptions{nearest: len(groups) == 0}))
		}
	}
	if len(down) > 0 && rejected[0][0].Has(obstacle.NodeState) {
		groups = append(byState(down), groups...)
	} else {
		groups = append(groups, byState(down)...)
	}
	if len(others) > 0 {
		groups = append(groups, inOneLine(others, obstacle.Labels))
	}
	return groups
}

// byState gives one line to the nodes that are down, unhealthy or about to go in the same way.
func byState(nodes []obstacle.RejectedNode) (groups []report.NodeGroup) {
	for len(nodes) > 0 {
		state := nodes[0].First(obstacle.NodeState)
		same := func(node obstacle.RejectedNode) bool { return node.First(obstacle.NodeState).Like(*state) }
		groups = append(groups, inOneLine(lists.Filter(nodes, same), obstacle.NodeState))
		nodes = lists.Except(nodes, same)
	}
	return groups
}

type groupOptions struct {
	// nearest is set for the nodes on which the pod comes closest to fitting.
	nearest bool
}

// inFull words the obstacles that nodes share, with the values of the first few.
func inFull(nodes []obstacle.RejectedNode, options groupOptions) report.NodeGroup {
	group := report.NodeGroup{Nodes: lists.Map(nodes, obstacle.RejectedNode.Name)}
	for i, first := range nodes[0].Obstacles {
		each := lists.Map(nodes, func(node obstacle.RejectedNode) obstacle.Obstacle { return node.Obstacles[i] })
		text := phrase.Clauses(first.Evidence().Need, offers(each))
		// Who holds the room matters most where the pod nearly fits, or where it looks free but is promised.
		shown := lists.First(each, 3)
		if options.nearest || first.Class != obstacle.Resources || slices.ContainsFunc(shown, obstacle.Obstacle.Promised) {
			text = phrase.Clauses(text, detail(shown))
		}
		group.Obstacles = append(group.Obstacles, first.Entry(text))
	}
	return group
}

// inOneLine gives the nodes' obstacles of one class, and only names the others.
func inOneLine(nodes []obstacle.RejectedNode, class obstacle.Class) report.NodeGroup {
	main := lists.Map(nodes, func(node obstacle.RejectedNode) obstacle.Obstacle { return *node.First(class) })
	distinct := lists.DistinctBy(main, func(o obstacle.Obstacle) report.Cause { return o.Cause })
	var needs []string
	for _, o := range lists.First(distinct, 2) {
		needs = append(needs, o.Evidence().Need)
	}
	// Values would crowd the line of a large pool.
	if len(nodes) <= 3 || len(byOffer(main)) == 1 {
		needs = append(needs, offers(main))
	}
	text := phrase.Clauses(append(needs, besides(nodes, class))...)
	return report.NodeGroup{
		Nodes: lists.Map(nodes, obstacle.RejectedNode.Name), Obstacles: []report.Obstacle{main[0].Entry(text)},
	}
}

// besides names the nodes' obstacles of other classes than this, and says if only some of the nodes have them.
func besides(nodes []obstacle.RejectedNode, class obstacle.Class) string {
	var taints, others []string
	nodesWith := map[string]int{}
	for _, node := range nodes {
		var ownTaints, own []string
		for _, o := range node.Obstacles {
			if taint, tainted := o.Values.(obstacle.Untolerated); tainted {
				ownTaints = append(ownTaints, "taint "+taint.String())
			} else if o.Class != class {
				own = append(own, o.Name)
			}
		}
		for _, name := range lists.Distinct(ownTaints, own) {
			nodesWith[name]++
		}
		taints = append(taints, ownTaints...)
		others = append(others, own...)
	}
	names := lists.Distinct(taints, others)
	if lists.Every(names, func(name string) bool { return nodesWith[name] == len(nodes) }) {
		return phrase.Prefixed("also ", phrase.Few(names))
	}
	return "on some also " + phrase.Few(names)
}

func byOffer(obstacles []obstacle.Obstacle) [][]obstacle.Obstacle {
	return lists.Group(obstacles, func(o obstacle.Obstacle) string { return o.Evidence().Offer })
}

// offers gives what the nodes of some obstacles have: once if they agree, or else for the first few that differ.
func offers(obstacles []obstacle.Obstacle) string {
	groups := byOffer(obstacles)
	if len(groups) == 1 {
		return obstacles[0].Evidence().Has()
	}
	var parts []string
	for _, same := range lists.First(groups, 3) {
		name := same[0].Node.Name
		if len(same) > 1 {
			name += fmt.Sprintf(" (+%d)", len(same)-1)
		}
		parts = append(parts, same[0].Evidence().On(name))
	}
	if len(groups) > 3 {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// detail is that of the first obstacle, or of one whose room is promised.
func detail(obstacles []obstacle.Obstacle) string {
	if len(lists.DistinctBy(obstacles, obstacle.Obstacle.Involved)) == 1 {
		return obstacles[0].Detail()
	}
	i := max(slices.IndexFunc(obstacles, obstacle.Obstacle.Promised), 0)
	return phrase.Prefixed("on "+obstacles[i].Node.Name+" ", obstacles[i].Detail())
}
