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

// summary is the answer for one node. caveat is what is amiss with where its pods would go, or "".
func summary(q *question.Question, s *subject, n *report.NodeStatus, caveat string) string {
	states := slices.Clone(n.States)
	if room := fullest(n.Room); !room.Unknown {
		states = append(states, fmt.Sprintf("%d%% requested", room.Percent))
	}
	start := n.Name + " (" + strings.Join(states, ", ") + ")"
	if q.WhatIf != nil {
		start = phrase.Capital(phrase.Supposing(q.WhatIf)) + ", " + start
	}
	holdsDrain := slices.ContainsFunc(n.Blockers, func(b report.Blocker) bool { return b.Drain })
	harm := whatif.BeyondRestarts(n.Harm)
	switch {
	case holdsDrain:
		return fmt.Sprintf("%s cannot be removed: %s.", start, holders(n))
	case len(n.Blockers) > 0:
		return fmt.Sprintf("%s stays, as %s does not remove it: %s.", start, n.Autoscaler, holders(n))
	case len(harm) > 0:
		return fmt.Sprintf("%s can be drained, but then %s.", start, phrase.Harm("", harm[0]))
	case caveat != "" && !s.doubted:
		return fmt.Sprintf("%s can be drained, but %s.", start, caveat)
	case !n.Removable:
		return start + " has no known blocker, but some things could not be checked."
	case s.mark != nil:
		return fmt.Sprintf("%s can be drained, but %s is marked not to be disrupted.", start, phrase.ShortFrom("", s.mark.on))
	case len(n.Moves) == 0:
		return start + " is free to go: no pod has to move."
	}
	cost := phrase.Count(len(n.Moves), "pod") + phrase.Agree(len(n.Moves), " restarts", " restart") + " elsewhere"
	if slices.ContainsFunc(s.ofDrain, func(b drain.Blocker) bool { return b.Scratch }) {
		return fmt.Sprintf("%s is free to go if its emptyDir data may be lost: %s.", start, cost)
	}
	return fmt.Sprintf("%s is free to go: %s.", start, cost)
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
		return r.Nodes[0].Summary
	}
	free := lists.Count(r.Nodes, func(n report.NodeStatus) bool { return n.Removable })
	return fmt.Sprintf("%s could be removed, if only one is. Ask `nodes` which could be removed together.",
		phrase.Share(free, len(r.Nodes), "node"))
}

func listHeadline(q *question.Question, r *report.Report) string {
	if len(r.Nodes) == 0 {
		return "The cluster has no nodes."
	}
	start := phrase.Count(len(r.Nodes), "node")
	if len(r.Pools) > 1 || r.Pools[0].Name != "" {
		start += " in " + phrase.Count(len(r.Pools), "pool")
	}
	if q.WhatIf != nil {
		start = phrase.Capital(phrase.Supposing(q.WhatIf)) + ", the cluster has " + start
	}
	counts := map[string]int{}
	verdicts := map[report.NodeVerdict]int{}
	for _, n := range r.Nodes {
		verdicts[n.Verdict]++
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
	end := "None could go."
	switch count := len(r.Removable); {
	case count > 1:
		end = fmt.Sprintf("%d could go together.", count)
	case count == 1:
		end = "1 could go."
	case verdicts[report.NodeBlocked]+verdicts[report.NodeHarmful] < len(r.Nodes):
		end = "None was found that could go."
	}
	return phrase.Clauses(start, phrase.And(states)) + ". " + end
}

// next suggests a look at a node that is unhealthy, or else at the emptiest that has to stay.
func next(q *question.Question, r *report.Report) []string {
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
