package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// fates come worst first.
var fates = []report.Fate{report.FateStays, report.FateWaits, report.FateGone, report.FateMoves}

// relocations writes where pods would go, with a row for the alike pods of a workload. Those that are held or get
// no node come first. heldBy may be nil.
func relocations(p *Page, moves []report.Relocation, namespace string, heldBy map[report.Ref][]string, most int) {
	if len(moves) == 0 {
		return
	}
	moves = slices.Clone(moves)
	slices.SortStableFunc(moves, func(a, b report.Relocation) int {
		return cmp.Or(lists.TrueFirst(heldBy[a.Pod] != nil, heldBy[b.Pod] != nil),
			slices.Index(fates, a.Fate)-slices.Index(fates, b.Fate))
	})
	groups := lists.Group(moves, func(m report.Relocation) string {
		if p.Wide {
			return m.Pod.String()
		}
		return fmt.Sprint(m.Workload, m.Fate, heldBy[m.Pod])
	})
	header := []string{"POD", "WOULD GO TO", "HELD BY"}
	if len(heldBy) == 0 {
		header = header[:2]
	}
	var rows []row
	shown := p.limit(len(groups), most)
	for _, alike := range groups[:shown] {
		first := alike[0]
		name := first.Pod.Name
		if first.Pod.Namespace != namespace {
			name = first.Pod.Namespace + "/" + name
		}
		name = p.clip(p.short(name), p.width()/2)
		if len(alike) > 1 {
			name += fmt.Sprintf(" +%d", len(alike)-1)
		}
		rows = append(rows, row{{text: name}, destinations(p, alike), {text: phrase.Clauses(heldBy[first.Pod]...)}})
	}
	if rest := slices.Concat(groups[shown:]...); len(rest) > 0 {
		rows = append(rows, row{{text: phrase.Count(len(rest), "other") + " (" + p.fuller() + ")"}, destinations(p, rest), {}})
	}
	p.blank()
	p.table(header, lists.Map(rows, func(r row) row { return r[:len(header)] }))
}

var fateWords = map[report.Fate]string{
	report.FateStays: "stays", report.FateWaits: "nowhere", report.FateGone: "nowhere: not replaced",
}

func destinations(p *Page, moves []report.Relocation) cell {
	var nodes []string
	for _, m := range moves {
		if m.To != "" {
			nodes = append(nodes, p.short(m.To))
		}
	}
	unplaced := len(moves) - len(nodes)
	nodes = lists.Distinct(nodes)
	if len(nodes) > 2 || len(strings.Join(nodes, "")) > 32 && len(nodes) > 1 {
		nodes = []string{phrase.Count(len(nodes), "node")}
	}
	switch {
	case unplaced == 0:
		return cell{text: strings.Join(nodes, ", ")}
	case len(nodes) == 0 && moves[0].Fate == moves[len(moves)-1].Fate:
		return cell{text: fateWords[moves[0].Fate], tone: bad}
	}
	return cell{text: strings.Join(append(nodes, fmt.Sprint(unplaced, " nowhere")), ", "), tone: bad}
}
