package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// headline also sets the report's Lead.
func headline(r *report.Report) string {
	d := r.Diff
	count := func(worse, service bool) int {
		return lists.Count(d.Effects, func(e report.Impact) bool {
			return e.Worse == worse && cluster.Service.Is(e.Object) == service
		})
	}
	var worse, better []string
	add := func(to *[]string, n int, noun, one, many string) {
		if n > 0 {
			*to = append(*to, phrase.Count(n, noun)+" "+phrase.Agree(n, one, many))
		}
	}
	add(&worse, count(true, true), "Service", "went down", "went down")
	add(&worse, count(true, false), "workload", "got worse", "got worse")
	add(&better, count(false, true), "Service", "came back", "came back")
	add(&better, count(false, false), "workload", "got better", "got better")
	for _, severity := range []report.Severity{report.Error, report.Warning} {
		if len(worse) == 0 {
			n := lists.Count(r.Findings, func(f report.Finding) bool { return f.Severity == severity })
			add(&worse, n, string(severity), "is new", "are new")
		}
	}
	switch {
	case len(worse) == 0 && len(better)+len(d.Changes) == 0:
		worse = []string{"nothing changed that affects where pods run"}
	case len(worse) == 0:
		worse = []string{"nothing got worse"}
	}
	text := phrase.Clauses(phrase.And(worse), phrase.And(better)) + "."
	if !d.From.IsZero() && d.To.After(d.From.Time) {
		text = "within " + phrase.Age(d.To.Time, d.From.Time) + ", " + text
	}
	main, others := causeSentences(d)
	r.Lead = phrase.Sentences(phrase.Capital(text), main)
	return phrase.Sentences(r.Lead, others)
}

// causeSentences name the change behind the worst effect or behind most of them, and then the other causes.
func causeSentences(d *report.Diff) (main, rest string) {
	worse := lists.Filter(d.Effects, func(e report.Impact) bool { return e.Worse })
	var causes []int
	for _, effect := range worse {
		causes = lists.Distinct(causes, effect.Causes)
	}
	if len(causes) == 0 {
		return "", ""
	}
	lead, sentence := mainCause(d, worse)
	if sentence == "" {
		lead = causes[0]
		victim := worse[slices.IndexFunc(worse, func(e report.Impact) bool { return len(e.Causes) > 0 })]
		effect := "got worse"
		if cluster.Service.Is(victim.Object) {
			effect = "went down"
		}
		sentence = fmt.Sprintf("%s %s after a change to %s.", phrase.Short(victim.Object), effect, changeWords(victim.Object.Namespace, d.Changes[lead]))
	}
	var others []string
	for _, cause := range causes {
		if change := d.Changes[cause]; cause != lead {
			others = append(others, phrase.Changed(change.Objects[0].Namespace, change))
		}
	}
	if len(others) == 0 {
		return sentence, ""
	}
	return sentence, "Other causes: changes to " + phrase.Few(lists.Distinct(others)) + "."
}

// mainCause finds the first change that is behind half of what got worse. The sentence is "" if there is none.
func mainCause(d *report.Diff, worse []report.Impact) (index int, sentence string) {
	for i, change := range d.Changes {
		caused := lists.Count(worse, func(e report.Impact) bool { return slices.Contains(e.Causes, i) })
		sooner := func(e report.Impact) bool { return !e.Time.IsZero() && e.Time.Before(&change.Time) }
		switch {
		case caused == 0 || 2*caused < len(worse):
		case change.Time.IsZero() || slices.ContainsFunc(worse, sooner):
			return i, "The main cause is the change to " + changeWords("", change) + "."
		default:
			return i, "It began at " + change.Time.UTC().Format("15:04 UTC") + ", with " + changeWords("", change) + "."
		}
	}
	return 0, ""
}

// differingParts are a field's old and new value, and of two tags of one image only ":1.4" and ":1.5".
func differingParts(field report.FieldChange) (from, to string) {
	colon := strings.LastIndex(field.From, ":")
	if colon < 0 || !strings.HasPrefix(field.Field, "image") || !strings.HasPrefix(field.To, field.From[:colon+1]) {
		return field.From, field.To
	}
	return field.From[colon:], field.To[colon:]
}

// changeWords names what was changed, and says briefly how: "deploy/web (replicas 2 -> 8)".
func changeWords(namespace string, change report.Change) string {
	const longestValues = 40
	how := strings.ToLower(string(change.Type))
	if len(change.Fields) > 1 {
		how = phrase.Count(len(change.Fields), "field")
	} else if len(change.Fields) == 1 {
		field := change.Fields[0]
		how = cmp.Or(field.Field, how)
		from, to := differingParts(field)
		if len(from+to) <= longestValues {
			how = strings.TrimSpace(field.Field + " " + cmp.Or(from, "<none>") + " -> " + cmp.Or(to, "<none>"))
		}
	}
	return phrase.Changed(namespace, change) + " (" + how + ")"
}
