package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// triageTables writes the Services that are down, then the other workloads, and names those that find no room.
func triageTables(p *Page, r *report.Report, rows []triageRow, most int) {
	// Where room is short, the rows that would only repeat the outage share a line.
	var stranded []triageRow
	if p.brevity >= cramped && lists.Count(rows, triageRow.isStranded) > 2 {
		stranded = lists.Filter(rows, triageRow.isStranded)
		rows = lists.Except(rows, triageRow.isStranded)
	}
	shown := p.limit(len(rows), most+2)
	downTable(p, r, lists.Filter(rows[:shown], triageRow.isDown))
	workloadTable(p, r, lists.Except(rows[:shown], triageRow.isDown))
	if shown == 0 {
		p.blank()
	}
	if hidden := rows[shown:]; len(hidden) > 0 {
		names := rowNames(r, hidden)
		named := max(most, 5)
		rest := "(" + p.fuller() + ")"
		if p.limit(len(names), named) < len(names) {
			rest = fmt.Sprintf("(%d in all; %s)", len(names), p.fuller())
		}
		// Further lines are indented, or one that starts with a namespace would look like a row.
		p.labelled(cell{text: "… also"}, p.listUpTo(names, named)+" "+rest+".")
	}
	if slices.ContainsFunc(rows[:shown], func(r triageRow) bool { return r.outage }) {
		p.paragraph(0, "* Affected by the nodes that are down.")
	}
	if len(stranded) > 0 {
		p.labelled(cell{text: "With pods stuck on nodes that are down:", tone: bad}, p.listUpTo(rowNames(r, stranded), 4)+".")
	}
}

// isStranded reports whether all that is wrong is that pods are on nodes that are down.
func (r triageRow) isStranded() bool {
	return r.outage && !r.waits() && len(r.workload.Causes) > 0 && lists.Every(r.workload.Causes, func(cause report.Cause) bool {
		return slices.Contains([]report.Reason{report.ReasonStuckTerminating, report.ReasonNotReplaced, report.ReasonNodeDown}, cause.Reason)
	})
}

// rowNames names the Services that are down, or else the workloads. It adds namespaces where names repeat.
func rowNames(r *report.Report, rows []triageRow) []string {
	var objects []report.Ref
	for _, row := range rows {
		objects = append(objects, lists.OrElse(row.down, []report.Ref{row.workload.Object})...)
	}
	objects = lists.Distinct(objects)
	names := phrase.Shorts(objects)
	if len(lists.Distinct(names)) < len(names) {
		return phrase.ShortsFrom(r.Question.Namespace, objects)
	}
	return names
}

func downTable(p *Page, r *report.Report, rows []triageRow) {
	title := "DOWN"
	if r.WhatIf != nil {
		title = "WOULD BE DOWN"
	}
	tableByNamespace(p, r, []string{title, "CAUSE"}, rows, func(t triageRow) row {
		cause := t.cause
		if object := t.workload.Object; p.Wide || object.Name != t.down[0].Name {
			cause = phrase.Short(object) + ": " + cause
		}
		if others := t.down[1:]; len(others) > 0 {
			cause += "; also down: " + p.list(phrase.Shorts(others))
		}
		return row{{text: t.marked(phrase.Short(t.down[0])), tone: bad}, {text: cause}}
	})
}

// workloadTable has the column WAITING only where it says something, and there is room.
func workloadTable(p *Page, r *report.Report, rows []triageRow) {
	waiting := slices.ContainsFunc(rows, triageRow.waits) && p.brevity == roomy
	line := func(name, ready, waits, status string) []string {
		if waiting {
			return []string{name, ready, waits, status}
		}
		return []string{name, ready, status}
	}
	tableByNamespace(p, r, line("WORKLOAD", "READY", "WAITING", "STATUS"), rows, func(t triageRow) row {
		w := t.workload
		return cells(line(t.marked(phrase.Short(w.Object)), fmt.Sprintf("%d/%d", w.Ready, w.Wanted), cmp.Or(t.waiting, "0"), t.cause)...)
	})
}

func (r triageRow) marked(name string) string {
	if r.outage {
		return name + " *"
	}
	return name
}

// tableByNamespace puts the column NAMESPACE first, where it says something.
func tableByNamespace(p *Page, r *report.Report, header []string, rows []triageRow, rowOf func(triageRow) row) {
	if len(rows) == 0 {
		return
	}
	lines := lists.Map(rows, rowOf)
	if slices.ContainsFunc(rows, func(t triageRow) bool { return t.workload.Object.Namespace != r.Question.Namespace }) {
		header = slices.Insert(header, 0, "NAMESPACE")
		for i, t := range rows {
			lines[i] = slices.Insert(lines[i], 0, cell{text: t.workload.Object.Namespace})
		}
	}
	p.blank()
	p.table(header, lines)
}
