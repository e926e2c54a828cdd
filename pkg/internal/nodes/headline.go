package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// summary answers "can this node be removed?" for one node. caveat is what is amiss with where its pods would go, or "".
func summary(q *question.Question, s *subject, n *report.NodeStatus, caveat string) string {
	states := slices.Clone(n.States)
	if room := fullest(n.Room); !room.Unknown {
		states = append(states, fmt.Sprintf("%d%% of %s requested", room.Percent, room.Resource))
	}
	node := "node " + n.Name + " (" + strings.Join(states, ", ") + ")"
	can := "can"
	cannot := "cannot"
	when := ""
	if q.WhatIf != nil {
		can = "could"
		cannot = "could not"
		when = phrase.AllCircumstances(q.WhatIf) + " (simulated)"
	}
	holdsDrain := slices.ContainsFunc(n.Blockers, func(b report.Blocker) bool { return b.Drain })
	harm := whatif.BeyondRestarts(n.Harm)
	switch {
	case holdsDrain:
		return fmt.Sprintf("No, %s %s be removed%s: %s.", node, cannot, when, holders(n))
	case len(n.Blockers) > 0:
		return fmt.Sprintf("No, %s will not remove %s%s: %s.", n.Autoscaler, node, when, holders(n))
	case len(harm) > 0:
		return fmt.Sprintf("No, %s %s be removed without harm%s: %s%s.", node, cannot, when, phrase.Harm("", harm[0]), whyDown(harm[0]))
	case caveat != "" && !s.doubted && !n.Removable:
		return fmt.Sprintf("No, %s %s be removed safely%s: %s.", node, cannot, when, caveat)
	case caveat != "" && !s.doubted:
		return fmt.Sprintf("Yes, %s %s be drained%s, but %s.", node, can, when, caveat)
	case !n.Removable:
		return fmt.Sprintf("It is not known whether %s %s be removed%s. No blocker was found, but not all could be checked.", node, can, when)
	case s.mark != nil:
		return fmt.Sprintf("Yes, %s %s be drained%s, but %s is marked not to be disrupted.", node, can, when, phrase.ShortFrom("", s.mark.on))
	case len(n.Moves) == 0:
		return fmt.Sprintf("Yes, %s %s be removed%s: no pod has to move.", node, can, when)
	}
	cost := phrase.Count(len(n.Moves), "pod") + " would restart elsewhere"
	if slices.ContainsFunc(s.ofDrain, func(b drain.Blocker) bool { return b.Scratch }) {
		cost += ", and emptyDir data would be lost"
	}
	return fmt.Sprintf("Yes, %s %s be removed%s: %s.", node, can, when, cost)
}

// whyDown ends the words on a Service that a drain interrupts for want of a second pod. Otherwise it is "".
func whyDown(h report.Harm) string {
	if h.Kind != report.HarmServiceDown || h.Pods != 1 || h.Lasting || h.MayFailOver {
		return ""
	}
	return ", since it has only one pod"
}

// holders counts the pods that hold a node, and names what else does.
func holders(n *report.NodeStatus) string {
	var pods []report.Ref
	var others, reasons []string
	for _, b := range n.Blockers {
		pods = append(pods, b.Pods...)
		if len(b.Pods) == 0 {
			others = append(others, b.Summary)
		} else {
			reasons = append(reasons, b.Summary)
		}
	}
	reasons = lists.Distinct(reasons)
	if len(reasons) > 2 {
		reasons = []string{reasons[0], reasons[1], "and more"}
	}
	because := " (" + phrase.Clauses(reasons...) + ")"
	if count := len(lists.Distinct(pods)); count == 1 && n.Pods == 1 {
		others = slices.Insert(others, 0, "its one pod holds it"+because)
	} else if count > 0 {
		others = slices.Insert(others, 0,
			fmt.Sprintf("%d of its %d pods %s it", count, n.Pods, phrase.Agree(count, "holds", "hold"))+because)
	}
	return phrase.Clauses(lists.Distinct(others)...)
}

func whyHeadline(r *report.Report) string {
	if len(r.Nodes) == 1 {
		return phrase.Sentences(r.Nodes[0].Summary, outageIn(r))
	}
	free := lists.Count(r.Nodes, func(n report.NodeStatus) bool { return n.Removable })
	const together = " Ask `nodes` which can be removed together."
	when := ""
	if r.WhatIf != nil {
		when = phrase.AllCircumstances(r.WhatIf) + " (simulated)"
	}
	headline := fmt.Sprintf("No, not all: only %s could be removed%s.", phrase.Share(free, len(r.Nodes), "node"), when) + together
	switch free {
	case 0:
		headline = fmt.Sprintf("No, none of these %d nodes was found safe to remove%s.", len(r.Nodes), when)
	case len(r.Nodes):
		headline = fmt.Sprintf("Yes, any one of these %d nodes could be removed%s.", free, when) + together
	}
	return phrase.Sentences(headline, outageIn(r))
}

// outageIn is the sentence on the nodes that are down, or "". In a what-if they may only be supposed to be.
func outageIn(r *report.Report) string {
	i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Code == report.NodesDown })
	if i < 0 || r.WhatIf != nil {
		return ""
	}
	return r.Findings[i].Message
}

func listHeadline(q *question.Question, r *report.Report) string {
	if len(r.Nodes) == 0 {
		return "The cluster has no nodes."
	}
	if q.WhatIf != nil {
		outlook, short := outlookOf(q, r)
		if outlook != question.NotAsked {
			return supposedHeadline(q, r, outlook, short)
		}
	}
	return phrase.Sentences(q.Verdict(r, question.NotAsked), outageIn(r), census(r), removalVerdict(r), lossVerdict(r.Pools))
}

// supposedHeadline also sets the report's Lead: beside a drain that stops, the pods that are short can wait.
func supposedHeadline(q *question.Question, r *report.Report, outlook question.Outlook, short string) string {
	verdict := q.Verdict(r, outlook)
	if outcome := q.WhatIf.Outcome; outcome == nil || outcome.Drain != report.DrainBlocked {
		return phrase.Sentences(verdict, short) + question.OutageCaveat(r)
	}
	r.Lead = verdict + question.OutageCaveat(r)
	return phrase.Sentences(r.Lead, short)
}

// census counts the nodes, and those in each state but ready.
func census(r *report.Report) string {
	nodes := phrase.Count(len(r.Nodes), "node")
	if len(r.Pools) > 1 || r.Pools[0].Name != "" {
		nodes += " in " + phrase.Count(len(r.Pools), "pool")
	}
	counts := map[string]int{}
	for _, n := range r.Nodes {
		for _, state := range n.States {
			counts[state]++
		}
		if n.States[0] == report.StateReady && len(n.Conditions) > 0 {
			counts["unhealthy"]++
		}
	}
	delete(counts, report.StateReady)
	var states []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		states = append(states, fmt.Sprint(counts[state], phrase.Agree(counts[state], " is ", " are "), state))
	}
	start := phrase.Agree(len(r.Nodes), "There is ", "There are ")
	if r.WhatIf != nil {
		start = "There would be "
	}
	return phrase.Clauses(start+nodes, phrase.And(states)) + "."
}

func removalVerdict(r *report.Report) string {
	held := func(n report.NodeStatus) bool {
		return n.Verdict == report.NodeBlocked || n.Verdict == report.NodeHarmful
	}
	switch count := len(r.Removable); {
	case count > 1:
		return fmt.Sprintf("%d could be removed together.", count)
	case count == 1:
		return "Node " + r.Removable[0] + " could be removed."
	case lists.Every(r.Nodes, held):
		return "None could be removed safely."
	}
	return "None was found that could be removed."
}

// lossVerdict names the pools that cannot lose a node, or is "".
func lossVerdict(pools []report.PoolSummary) string {
	var names []string
	for _, pool := range pools {
		if pool.NodeLoss != nil && pool.NodeLoss.Fit == report.FitNotAll {
			names = append(names, pool.Name)
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case slices.Contains(names, ""):
		return "If one node fails, some pods may find no other."
	}
	where := "pool " + phrase.Or(names)
	if len(names) > 3 {
		where = fmt.Sprintf("any of %d pools", len(names))
	}
	return "If a node of " + where + " fails, some pods may find no other."
}

// next suggests a look at a node that is unhealthy, or else at the emptiest that has to stay. If some pods would not
// run, it suggests asking why.
func next(q *question.Question, r *report.Report) []string {
	if q.WhatIf != nil && len(q.State.Sources) == 0 {
		if outlook, _ := outlookOf(q, r); outlook == question.NotAllRun {
			return []string{q.Shell.Command("", slices.Concat([]string{"placement", "why", "-A"}, q.Shell.Source)...)}
		}
	}
	staying := lists.Filter(r.Nodes, func(n report.NodeStatus) bool { return !n.Removable || len(n.Conditions) > 0 })
	if len(staying) == 0 || len(q.State.Sources) > 0 {
		return nil
	}
	first := slices.MinFunc(staying, func(a, b report.NodeStatus) int {
		return cmp.Or(lists.TrueFirst(len(a.Conditions) > 0, len(b.Conditions) > 0),
			fullest(a.Room).Percent-fullest(b.Room).Percent)
	})
	return []string{q.Shell.Ask("why", cluster.Node.Ref("", first.Name))}
}
