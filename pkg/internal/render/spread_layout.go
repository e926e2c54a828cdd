package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const longestBar = 24

// spreadLayout draws a topology's domains as bars.
func (v spreadView) layout(layout report.Layout) {
	if len(layout.Rows) == 0 {
		return
	}
	noun := phrase.DomainNoun(layout.Key)
	domains := v.condense(layout.Key, layout.Rows, v.room.domains)
	title := strings.ToUpper(noun)
	fullest := 0
	idle := false
	for _, domain := range domains {
		fullest = max(fullest, podsIn(domain.LayoutRow))
		idle = idle || domain.NotReady > 0
	}
	podsPerMark := max((fullest+longestBar-1)/longestBar, 1)
	var rows []row
	for _, domain := range domains {
		rows = append(rows, v.barRow("", domain, podsPerMark))
		if len(domain.Nodes) == 0 || v.room.nodes == 0 {
			continue
		}
		title = strings.ToUpper(noun) + " / NODE"
		for _, node := range v.condense(corev1.LabelHostname, domain.Nodes, nodesWorthARow(domain.Nodes, v.room.nodes)) {
			rows = append(rows, v.barRow("  ", node, podsPerMark))
		}
	}
	var legend []string
	if idle && v.web {
		legend = append(legend, "filled: ready; hollow: not ready")
	} else if idle {
		legend = append(legend, "# ready, x not")
	}
	if podsPerMark > 1 {
		legend = append(legend, fmt.Sprintf("one mark is %d pods", podsPerMark))
	}
	last := ""
	if len(legend) > 0 {
		last = "(" + strings.Join(legend, "; ") + ")"
	}
	v.blank()
	v.table([]string{title, "READY", "PODS", last}, rows)
}

// nodesWorthARow lowers most where not all nodes can be shown anyway: a few of many empty ones say nothing.
func nodesWorthARow(nodes []report.LayoutRow, most int) int {
	if len(nodes) <= most+1 {
		return most
	}
	return min(most, lists.Count(nodes, func(node report.LayoutRow) bool { return podsIn(node) > 0 }))
}

func (v spreadView) barRow(indent string, r notedRow, podsPerMark int) row {
	marksFor := func(pods int) int { return (pods + podsPerMark - 1) / podsPerMark }
	marks := podMarks{ready: marksFor(r.Ready), notReady: marksFor(r.NotReady)}
	bar := cell{text: strings.Repeat("#", marks.ready) + strings.Repeat("x", marks.notReady), tone: good}
	if v.web {
		bar = cell{pods: &marks, tone: good}
	}
	if r.NotReady > 0 {
		bar.tone = caution
	}
	return row{{text: indent + r.Name}, {text: strconv.Itoa(r.Ready)}, bar, {text: r.note}}
}

func podsIn(r report.LayoutRow) int { return r.Ready + r.NotReady }

// notedRow is a row, or the sum of several, and what is written beside its bar.
type notedRow struct {
	report.LayoutRow
	note string
}

func noted(key string, r report.LayoutRow) notedRow {
	conditions := slices.Sorted(maps.Keys(r.Conditions))
	for i, condition := range conditions {
		if key != corev1.LabelHostname {
			conditions[i] = phrase.Count(r.Conditions[condition], "node") + " " + condition
		}
	}
	notes := []string{strings.Join(conditions, ", "), phrase.Counts(r.States)}
	if r.Ineligible {
		notes = append(notes, "their rules do not allow it today")
	} else if r.Unusable {
		notes = append(notes, "counted, though the pods cannot go there")
	}
	return notedRow{r, phrase.Clauses(notes...)}
}

// condense keeps the fullest rows in their order, and sums the others up in one.
func (v spreadView) condense(key string, rows []report.LayoutRow, most int) []notedRow {
	shown := v.limit(len(rows), most)
	ranked := slices.Clone(rows)
	slices.SortStableFunc(ranked, func(a, b report.LayoutRow) int { return podsIn(b) - podsIn(a) })
	hidden := map[string]bool{}
	rest := notedRow{}
	empty := 0
	for _, r := range ranked[shown:] {
		hidden[r.Name] = true
		rest.Ready += r.Ready
		rest.NotReady += r.NotReady
		if podsIn(r) == 0 {
			empty++
		}
	}
	var kept []notedRow
	for _, r := range rows {
		if !hidden[r.Name] {
			kept = append(kept, noted(key, r))
		}
	}
	if len(hidden) == 0 {
		return kept
	}
	noun := phrase.DomainNoun(key)
	if shown > 0 {
		noun = "more " + noun
	}
	rest.Name = phrase.Count(len(hidden), noun)
	if empty > 0 && empty < len(hidden) {
		rest.note = fmt.Sprintf("%d of them empty", empty)
	}
	return append(kept, rest)
}
