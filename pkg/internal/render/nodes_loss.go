package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// poolLosses says for each pool whether it can lose a node. Those that cannot get a line each.
func poolLosses(p *Page, pools []report.PoolSummary, most int) {
	pools = lists.Filter(pools, func(pool report.PoolSummary) bool { return pool.NodeLoss != nil })
	fails := func(pool report.PoolSummary) bool { return pool.NodeLoss.Fit == report.FitNotAll }
	var lines []string
	for _, pool := range lists.Filter(pools, fails) {
		lines = append(lines, fmt.Sprintf("%s cannot lose a node: %s.", poolNames(p, pool), strandedWords(p, pool.NodeLoss.Stranded)))
	}
	shown := p.limit(len(lines), most)
	hidden := len(lines) - shown
	lines = lines[:shown]
	var others []string
	surviving := lists.Except(pools, fails)
	for _, alike := range lists.Group(surviving, lossWords) {
		others = append(others, poolNames(p, alike...)+" "+lossWords(alike[0])+".")
	}
	p.blank()
	for _, line := range lines {
		p.paragraph(0, line)
	}
	p.more(hidden, "such pool")
	if len(others) > 0 {
		p.paragraph(0, strings.Join(others, " "))
	}
}

func poolNames(p *Page, pools ...report.PoolSummary) string {
	if len(pools) == 1 && pools[0].Name == "" {
		return "The group of nodes without a pool"
	}
	names := lists.Map(pools, func(pool report.PoolSummary) string { return cmp.Or(pool.Name, none) })
	return phrase.Agree(len(pools), "Pool ", "Pools ") + p.list(names)
}

func lossWords(pool report.PoolSummary) string {
	switch loss := pool.NodeLoss; {
	case loss.Tried == 0:
		return "may not survive the loss of a node: none was tried. --without node/NAME tries one"
	case loss.Fit == report.FitUnknown && loss.NotTried > 0:
		return "may be able to lose a node, but only the fullest were tried"
	case loss.Fit == report.FitUnknown:
		return "may be able to lose a node, but that cannot be promised"
	case loss.NeedsNewNode:
		return "can lose any one node, once an autoscaler has added another"
	}
	return "can lose any one node"
}

// strandedWords gives the worst loss in full, and names who else another would hit.
func strandedWords(p *Page, stranded []report.StrandedWorkload) string {
	first := stranded[0]
	words := fmt.Sprintf("without %s, %s of %s would be Pending", first.Node, phrase.Count(first.Pods, "pod"),
		phrase.ShortFrom("", first.Workload))
	if len(first.BlockedBy) > 0 {
		words += " (blocked by " + phrase.And(first.BlockedBy) + ")"
	}
	others := lists.Map(stranded[1:], func(s report.StrandedWorkload) string { return phrase.ShortFrom("", s.Workload) })
	named := phrase.Couple(others)
	if p.Wide {
		named = phrase.And(others)
	}
	return words + phrase.Prefixed(". Also at risk: ", named)
}
