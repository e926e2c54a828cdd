package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// whoOwns draws the answer of `who-owns`, as fully as fits one screen.
func whoOwns(p *Page, r *report.Report) {
	onOneScreen(p, rowLimits, func(draft *Page, most int) { ownershipView{draft, r, most}.write() })
}

// ownershipView is one attempt at a screen, with at most so many rows in each of its parts.
type ownershipView struct {
	*Page
	report *report.Report
	most   int
}

func (v ownershipView) write() {
	r := v.report
	if len(r.Question.Targets) == 1 {
		v.target(r.Ownership[0])
	} else {
		isNote := func(f report.Finding) bool { return f.Severity == report.Info }
		conflicts := lists.Except(r.Findings, isNote)
		var ways todo
		if len(conflicts) > 0 {
			ways = todo{conflicts[0].Remedy}
		}
		v.opening(r, ways)
		v.conflicts(conflicts)
		v.entries()
		isUnowned := func(f report.Finding) bool { return f.Code == report.Unowned }
		notes := lists.Filter(r.Findings, isNote)
		v.findings(lists.Except(notes, isUnowned), max(v.most/3, 1))
		v.unowned(lists.Filter(r.Findings, isUnowned))
	}
	v.gaps(r.Gaps)
}

func isPodRef(ref report.Ref) bool { return ref.Kind == "Pod" && ref.Group == "" }

// conflicts writes a row for each finding, and under the first few what it means.
func (v ownershipView) conflicts(findings []report.Finding) {
	if len(findings) == 0 {
		return
	}
	shown := v.limit(len(findings), 2*v.most)
	explained := v.limit(len(findings), v.most/2+1)
	if v.brevity == bare {
		explained = 1
	}
	conflicts := v.conflictTable(findings[:shown])
	for i, f := range findings[:min(shown, explained)] {
		under := ownershipView{Page: &Page{Options: v.Options}}
		under.explain(f)
		conflicts.under[i] = under.blocks
	}
	v.add(blank{}, conflicts)
	v.moreFindings(findings[shown:])
	if explained < len(findings) && shown == len(findings) {
		v.paragraph(0, v.fullerHas("an explanation of each"))
	}
}

func (v ownershipView) conflictTable(findings []report.Finding) table {
	const namespaceRoom = 20
	first := 1
	nameRoom := v.width() - len("SEVERITY   SelectorMissesTemplate   150000   ")
	elsewhere := func(f report.Finding) bool { return f.Objects[0].Namespace != v.report.Question.Namespace }
	if slices.ContainsFunc(findings, elsewhere) {
		first = 0
		nameRoom = max(nameRoom-namespaceRoom-len("   "), namespaceRoom)
	}
	rows := make([]row, len(findings))
	for i, f := range findings {
		rows[i] = row{
			{text: v.clip(f.Objects[0].Namespace, namespaceRoom)},
			{text: string(f.Severity), tone: severityTones[f.Severity]},
			{text: string(f.Code)},
			{text: strconv.Itoa(lists.Count(f.Objects, isPodRef))},
			{text: v.clip(phrase.Short(f.Objects[0]), nameRoom)},
		}[first:]
	}
	header := []string{"NAMESPACE", "SEVERITY", "CODE", "PODS", "OBJECT"}
	return table{header: header[first:], rows: rows, under: map[int][]block{}}
}

func (v ownershipView) explain(f report.Finding) {
	if f.Source != "" {
		f.Message += " (" + f.Source + ")"
	}
	v.paragraph(2, f.Message)
	v.remedy(f)
}

// entries writes a row for each object in question. By default, pods with the same answer share one.
func (v ownershipView) entries() {
	type alike struct {
		own                         report.Ref
		namespace, owner, selection string
	}
	keyOf := func(entry report.Ownership) alike {
		key := alike{namespace: entry.Object.Namespace, owner: none, selection: v.selection(entry)}
		if len(entry.Owners) > 0 {
			key.owner = phrase.Short(entry.Owners[len(entry.Owners)-1])
		}
		if v.Wide || !isPodRef(entry.Object) {
			key.own = entry.Object
		}
		return key
	}
	groups := lists.Group(v.report.Ownership, keyOf)
	rowsOf(v, []string{"OBJECT", "OWNED BY", "SELECTION"}, groups, 2*v.most, "row", func(same []report.Ownership) row {
		name := phrase.ShortFrom(v.report.Question.Namespace, same[0].Object)
		key := keyOf(same[0])
		if len(same) > 1 {
			name += fmt.Sprintf(", +%d", len(same)-1)
		}
		return cells(name, key.owner, key.selection)
	})
}

// selection says how many pods an object selects, and who else selects it or them.
func (v ownershipView) selection(entry report.Ownership) string {
	var parts []string
	if len(entry.Selects) > 0 {
		parts = append(parts, "selects "+phrase.Count(len(entry.Selects), "pod"))
	}
	if len(entry.SelectedBy) > 0 {
		parts = append(parts, "selected by "+v.list(phrase.Shorts(entry.SelectedBy)))
	}
	return cmp.Or(strings.Join(parts, "; "), none)
}

// unowned writes the pods without a controller as one note.
func (v ownershipView) unowned(notes []report.Finding) {
	if len(notes) == 0 {
		return
	}
	pods := lists.Map(notes, func(f report.Finding) report.Ref { return f.Objects[0] })
	message := fmt.Sprintf("%s %s no controller, so nothing replaces %s.",
		v.list(phrase.ShortsFrom(v.report.Question.Namespace, pods)),
		phrase.Agree(len(pods), "has", "have"), phrase.Agree(len(pods), "it", "them"))
	v.findings([]report.Finding{{Code: notes[0].Code, Severity: report.Info, Message: message}}, 1)
}
