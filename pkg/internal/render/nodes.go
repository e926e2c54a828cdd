package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// nodesScreen writes the pools, the nodes that are unhealthy, and those that could go.
func nodesScreen(p *Page, r *report.Report) {
	onOneScreen(p, rowLimits, func(p *Page, most int) {
		p.opening(r, drainTodo(r))
		whatIfNodes(p, r, most)
		switch {
		case len(r.Nodes) == 0:
			findingsBesideNodes(p, r, most)
		case asksIfItHolds(r.WhatIf) && !p.Wide:
			// Which more nodes could be lost or removed after that is not what was asked.
			findingsBesideNodes(p, r, most)
			poolSummaries(p, r.Pools, max(most, 3))
		default:
			everyPool(p, r, most)
			findingsBesideNodes(p, r, most)
		}
		p.gaps(r.Gaps)
		p.blank()
		p.next(r.Next)
	})
}

// asksIfItHolds reports whether a what-if, which may be nil, supposes a peak or takes nodes away.
func asksIfItHolds(w *report.WhatIf) bool {
	return w != nil && (w.Peak != nil || len(phrase.Disruptions(w)) > 0)
}

func everyPool(p *Page, r *report.Report, most int) {
	poolSummaries(p, r.Pools, max(most, 5))
	if p.Wide {
		everyNode(p, r)
	} else {
		unhealthyNodes(p, r, max(most, 3))
	}
	poolLosses(p, r.Pools, most)
	removable(p, r)
	stayingNodes(p, r)
}

func poolSummaries(p *Page, pools []report.PoolSummary, most int) {
	shown := pools[:p.limit(len(pools), most)]
	// A room has cpu and memory, then any GPUs, and last pods.
	header := []string{"POOL", "NODES", "CPU", "MEMORY"}
	bars := 2
	parts := 10
	if slices.ContainsFunc(shown, func(pool report.PoolSummary) bool { return len(pool.Room) > 3 }) {
		header = append(header, "GPU")
		bars = 3
		parts = 6
	}
	if p.width() < pipeWidth {
		parts = parts * 2 / 3
	}
	rows := lists.Map(shown, func(pool report.PoolSummary) row {
		line := cells(p.clip(cmp.Or(pool.Name, none), 24), strconv.Itoa(pool.Nodes))
		for _, room := range pool.Room[:bars] {
			if room.Allocatable.IsZero() || room.Resource == "pods" {
				line = append(line, cell{text: none})
			} else {
				line = append(line, p.bar(room, parts))
			}
		}
		free := none
		if pool.Room[0].Unknown {
			free = notKnown
		}
		if f := pool.LargestFree; f != nil {
			free = amountOf("cpu", f.CPU) + ", " + amountOf("memory", f.Memory)
		}
		return append(line, cells(free, strconv.Itoa(pool.Removable))...)
	})
	p.blank()
	p.table(append(header, "LARGEST FREE", "COULD GO"), rows)
	p.more(len(pools)-len(shown), "pool")
}

// stateOf says all that is amiss with a node, or returns "". With a zero now it leaves out the times.
func stateOf(n report.NodeStatus, now time.Time) string {
	var parts []string
	for _, state := range n.States {
		if state == report.StateCordoned && n.Cordon != nil {
			state += cordonWords(n.Cordon, now)
		}
		parts = append(parts, state)
	}
	for _, c := range n.Conditions {
		if c.Type == "Ready" {
			parts[0] += phrase.Prefixed(" for ", ageOf(c.Since, now))
		} else {
			parts = append(parts, conditionWords(c, now))
		}
	}
	return strings.Join(lists.Except(parts, func(part string) bool { return part == report.StateReady }), ", ")
}

// unhealthyNodes writes a row for the nodes of a pool that are in the same state, with the times of the first.
func unhealthyNodes(p *Page, r *report.Report, most int) {
	unhealthy := lists.Filter(r.Nodes, func(n report.NodeStatus) bool { return stateOf(n, time.Time{}) != "" })
	slices.SortStableFunc(unhealthy, func(a, b report.NodeStatus) int {
		return lists.TrueFirst(len(a.Conditions) > 0, len(b.Conditions) > 0)
	})
	groups := lists.Group(unhealthy, func(n report.NodeStatus) string { return n.Pool + "/" + stateOf(n, time.Time{}) })
	if len(groups) == 0 {
		return
	}
	var rows []row
	shown := p.limit(len(groups), most)
	for _, alike := range groups[:shown] {
		name := alike[0].Name
		if len(alike) > 1 {
			name += fmt.Sprintf(" and %d more", len(alike)-1)
		}
		rows = append(rows, append(cells(name, cmp.Or(alike[0].Pool, none)),
			cell{text: stateOf(alike[0], r.Question.Time.Time), tone: caution}))
	}
	p.blank()
	p.table([]string{"NODE", "POOL", "STATE"}, rows)
	p.more(len(groups)-shown, "row")
}

func everyNode(p *Page, r *report.Report) {
	rows := lists.Map(r.Nodes, func(n report.NodeStatus) row {
		verdict := phrase.Prefixed("no: ", strings.Join(whyStaying(n), ", "))
		switch {
		case slices.Contains(r.Removable, n.Name):
			verdict = "yes"
		case n.Removable && len(n.Causes) == 0:
			verdict = "on its own"
		case n.Verdict == report.NodeUnknown || n.Verdict == report.NodeNotTried:
			verdict = whyStaying(n)[0]
		}
		return cells(n.Name, cmp.Or(n.Pool, none), cmp.Or(stateOf(n, r.Question.Time.Time), "ready"),
			ifKnown(n.Room[0], fmt.Sprint(n.Room[0].Percent, "%")), ifKnown(n.Room[1], fmt.Sprint(n.Room[1].Percent, "%")),
			ifKnown(n.Room[0], strconv.Itoa(n.Pods)), verdict)
	})
	p.blank()
	p.table([]string{"NODE", "POOL", "STATE", "CPU", "MEMORY", "PODS", "COULD GO"}, rows)
}

var blockerWords = map[report.BlockerReason]string{
	report.BlockerBudget:          "a budget that allows no eviction",
	report.BlockerMultipleBudgets: "two budgets on a pod",
	report.BlockerNoRoom:          "no room elsewhere",
	report.BlockerNoController:    "a pod that may not be replaced",
	report.BlockerLocalData:       "local data",
	report.BlockerNodeDown:        "unreachable",
	report.BlockerTerminating:     "a pod that does not end",
	report.BlockerControlPlane:    "the control plane",
	report.BlockerAnnotation:      "an annotation",
	report.BlockerSystemPod:       "a kube-system pod",
	report.BlockerUtilization:     "the utilization threshold",
	report.BlockerMinimumSize:     "the group's minimum",
	report.BlockerPoolPolicy:      "the pool's policy",
	report.BlockerPoolBudget:      "the pool's budget",
	report.BlockerUnmanaged:       "not set up for Karpenter",
}

var passedOverWords = map[report.Reason]string{
	report.ReasonNodeDown:          "down",
	report.ReasonMarked:            "marked not to be disrupted",
	report.ReasonFaultyDestination: "pods would go to a node with a problem",
}

// whyStaying says in a few words each why a node is not among those that go together.
func whyStaying(n report.NodeStatus) []string {
	if len(n.Causes) > 0 && n.Verdict != report.NodeHarmful {
		return []string{passedOverWords[n.Causes[0].Reason]}
	}
	switch n.Verdict {
	case report.NodeFree:
		return []string{"could go only if others stay"}
	case report.NodeUnknown:
		return []string{"not known"}
	case report.NodeNotTried:
		return []string{"not tried"}
	case report.NodeHarmful:
		switch n.Harm[0].Kind {
		case report.HarmServiceDown:
			return []string{"a Service would go down"}
		case report.HarmGathered:
			return []string{"replicas would end up together"}
		}
		return []string{"harm to pods"}
	}
	reasons := lists.Map(n.Blockers, func(b report.Blocker) string { return blockerWords[b.Reason] })
	return lists.Distinct(reasons)
}

// removable writes the nodes that could go together, and the command that drains them.
func removable(p *Page, r *report.Report) {
	// maxInCommand is how many nodes a command may name and still leave room on the screen.
	const maxInCommand = 10
	p.blank()
	if r.Removal == nil {
		return
	}
	p.paragraph(0, fmt.Sprintf("Could be removed, emptiest first: %s. %s", p.list(r.Removable), costOfRemoval(r.Removal)))
	overrides(p, r.Removal.Overrides)
	if !p.Wide && len(r.Removable) > maxInCommand && len(r.Removal.Commands) > 0 {
		p.paragraph(2, p.fullerHas("the command"))
		return
	}
	for _, command := range r.Removal.Commands {
		p.command(2, command)
	}
}

func costOfRemoval(removal *report.Removal) string {
	cost := "No pod has to move."
	if n := removal.Restarts; n > 0 {
		cost = fmt.Sprintf("%s would restart elsewhere, with no other harm (simulated).", phrase.Count(n, "pod"))
	}
	if n := removal.Departing; n > 0 {
		cost += fmt.Sprintf(" The %s on nodes that are down or leaving would lose no room.", phrase.Count(n, "pod"))
	}
	if n := removal.Waiting; n > 0 {
		cost += fmt.Sprintf(" But %s %s Pending already; ask `why -A` first.", phrase.Count(n, "pod"), phrase.Agree(n, "is", "are"))
	}
	return cost
}

// stayingNodes counts what keeps the nodes that are not among those that go.
func stayingNodes(p *Page, r *report.Report) {
	counts := map[string]int{}
	going := sets.New(r.Removable...)
	for _, n := range r.Nodes {
		if !going.Has(n.Name) {
			for _, reason := range whyStaying(n) {
				counts[reason]++
			}
		}
	}
	reasons := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(reasons, func(a, b string) int { return counts[b] - counts[a] })
	if staying := len(r.Nodes) - len(going); staying > 0 && !p.Wide && p.brevity < bare {
		p.blank()
		p.paragraph(0, fmt.Sprintf("Why %s %s: %s.", phrase.Count(staying, "node"), phrase.Agree(staying, "stays", "stay"),
			strings.Join(lists.Map(reasons, func(r string) string { return fmt.Sprintf("%s (%d)", r, counts[r]) }), ", ")))
	}
}
