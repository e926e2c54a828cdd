package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// diffPage draws a diff for a review. Unlike the screen, it has each cause in full, and with its date.
func diffPage(r *report.Report, options Options) []block {
	const maxEffects, maxFindings = 12, 4
	v := diffView{&Page{Options: options}, r.Diff, r.Question.Namespace}
	v.headline(r.Headline)
	datedChanges(v)
	v.effects("WORSE", worseIn(r.Diff), maxEffects)
	v.effects("BETTER", betterIn(r.Diff), maxEffects)
	v.fates(r.Fates, maxFindings)
	v.newFindings(r.Findings, maxFindings)
	v.resolved(r.Diff.Resolved)
	v.gaps(r.Gaps)
	v.blank()
	v.next(r.Next)
	v.accepted(r.Accepted)
	return v.blocks
}

// datedChanges writes every change that is a cause, and the first few of the others.
func datedChanges(v diffView) {
	othersLeft := 8
	causes := causesIn(v.diff)
	var rows []row
	for i, change := range v.diff.Changes {
		if !slices.Contains(causes, i) {
			if othersLeft == 0 {
				continue
			}
			othersLeft--
		}
		when := "not recorded"
		if !change.Time.IsZero() {
			when = change.Time.UTC().Format("2006-01-02 15:04")
		}
		name := cell{text: changeNumber(i) + " " + phrase.Changed(v.namespace, change), tone: strong}
		rows = append(rows, append(row{name}, cells(when, wholeChange(change))...))
	}
	if len(rows) > 0 {
		v.blank()
		v.table([]string{"WHAT CHANGED", "WHEN (UTC)", "HOW"}, rows)
		v.more(len(v.diff.Changes)-len(rows), "change")
	}
}

func wholeChange(change report.Change) string {
	text := cmp.Or(phrase.Clauses(lists.Map(change.Fields, fieldChange)...), strings.ToLower(string(change.Type)))
	if len(change.Objects) > 1 {
		text += ": " + phrase.Few(lists.Map(change.Objects, func(node report.Ref) string { return node.Name }))
	}
	return text
}

// briefChange counts the fields if there are several, since which of them did the harm is not known.
func briefChange(change report.Change) string {
	switch len(change.Fields) {
	case 0:
		return strings.ToLower(string(change.Type))
	case 1:
		return fieldChange(change.Fields[0])
	}
	return phrase.Count(len(change.Fields), "field") + " changed"
}

func fieldChange(field report.FieldChange) string {
	return strings.TrimSpace(field.Field + " " + cmp.Or(field.From, none) + " -> " + cmp.Or(field.To, none))
}
