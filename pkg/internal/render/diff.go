package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// diffScreen draws the answer of `diff`, as fully as fits one screen.
func diffScreen(p *Page, r *report.Report) {
	onOneScreen(p, rowLimits, func(draft *Page, most int) {
		v := diffView{draft, r.Diff, r.Question.Namespace}
		v.opening(r, diffTodo(r.Diff))
		v.effects("WORSE", worseIn(r.Diff), most+4)
		v.effects("BETTER", betterIn(r.Diff), most)
		v.changes(most)
		v.fates(r.Fates, min(most, 2))
		v.newFindings(r.Findings, most/6)
		v.resolved(r.Diff.Resolved)
		v.gaps(r.Gaps)
		v.blank()
		v.next(r.Next)
	})
}

type diffView struct {
	*Page
	diff      *report.Diff
	namespace string
}

// nameRoom leaves a table's last column some room beside long names.
func (v diffView) nameRoom() int { return v.width() * 44 / 100 }

// when writes a time in UTC, with its day if the two states are of different days.
func (v diffView) when(t metav1.Time) string {
	switch {
	case t.IsZero():
		return "?"
	case v.diff.From.UTC().YearDay() != v.diff.To.UTC().YearDay():
		return t.UTC().Format("Jan 2 15:04")
	}
	return t.UTC().Format("15:04")
}

func isWorse(e report.Impact) bool { return e.Worse }

func worseIn(d *report.Diff) []report.Impact { return lists.Filter(d.Effects, isWorse) }

func betterIn(d *report.Diff) []report.Impact { return lists.Except(d.Effects, isWorse) }

// causesIn returns the indexes of the changes that caused an effect.
func causesIn(d *report.Diff) []int {
	causes := lists.FlatMap(d.Effects, func(e report.Impact) []int { return e.Causes })
	return lists.Distinct(causes)
}

// effects writes those of one direction. DaemonSets with the same causes share a row, since a node takes them all.
func (v diffView) effects(title string, effects []report.Impact, most int) {
	groups := lists.Group(effects, func(e report.Impact) string {
		if e.Object.Kind == "DaemonSet" && !v.Wide {
			return fmt.Sprint(e.Causes, readyChange(e))
		}
		return e.Object.String()
	})
	if len(groups) == 0 {
		return
	}
	shown := v.limit(len(groups), most)
	v.blank()
	v.table([]string{"WHEN", title, "CAUSE", "READY"}, lists.Map(groups[:shown], func(alike []report.Impact) row {
		e := alike[0]
		name := v.clip(phrase.ShortFrom(v.namespace, e.Object), v.nameRoom())
		if len(alike) > 1 {
			name = phrase.Count(len(alike), "DaemonSet")
		}
		return append(cells(v.when(e.Time), name, cmp.Or(causesOf(e), "not known")), outcome(e))
	}))
	if hidden := slices.Concat(groups[shown:]...); len(hidden) > 0 {
		causes := lists.Map(hidden, func(e report.Impact) string {
			return cmp.Or(phrase.Prefixed("from ", causesOf(e)), "not known")
		})
		v.paragraph(0, fmt.Sprintf("… and %d more: %s; %s shows all.", len(hidden), phrase.Tally(causes), v.fuller()))
	}
}

func causesOf(e report.Impact) string { return strings.Join(lists.Map(e.Causes, changeNumber), " ") }

func changeNumber(index int) string { return "(" + strconv.Itoa(index+1) + ")" }

func readyChange(e report.Impact) string {
	if e.Object.Kind == "Service" {
		return fmt.Sprintf("%d -> %d", e.Before.Ready, e.After.Ready)
	}
	share := func(h report.Health) string {
		if h.Ready+h.Wanted == 0 {
			return "0"
		}
		return fmt.Sprintf("%d/%d", h.Ready, h.Wanted)
	}
	return share(e.Before) + " -> " + share(e.After)
}

func outcome(e report.Impact) cell {
	switch text := readyChange(e); {
	case e.After.Down:
		return cell{text: text + "; DOWN", tone: bad}
	case e.Worse:
		return cell{text: phrase.Clauses(text, phrase.Counts(e.After.States)), tone: caution}
	default:
		return cell{text: phrase.Clauses(text, phrase.Counts(e.After.States)), tone: good}
	}
}

// changes writes the causes, and as many others as there is room for, in order of time.
func (v diffView) changes(most int) {
	causes := causesIn(v.diff)
	others := v.limit(len(v.diff.Changes), most) - len(causes)
	var rows []row
	for i, change := range v.diff.Changes {
		if !slices.Contains(causes, i) {
			others--
			if others < 0 {
				continue
			}
		}
		name := v.clip(phrase.Changed(v.namespace, change), v.nameRoom())
		rows = append(rows, cells(v.when(change.Time), changeNumber(i)+" "+name, v.describe(change)))
	}
	if len(rows) > 0 {
		v.blank()
		v.table([]string{"WHEN", "WHAT", "CHANGE"}, rows)
		v.more(len(v.diff.Changes)-len(rows), "change")
	}
}

func (v diffView) describe(change report.Change) string {
	valueRoom := v.width() / 3
	shown := v.limit(len(change.Fields), 1)
	parts := lists.Map(change.Fields[:shown], func(field report.FieldChange) string {
		from := cmp.Or(v.clip(field.From, valueRoom), none)
		to := cmp.Or(v.clip(field.To, valueRoom), none)
		return strings.TrimSpace(v.clip(field.Field, v.nameRoom()) + " " + from + " -> " + to)
	})
	if hidden := len(change.Fields) - shown; hidden > 0 {
		parts = append(parts, phrase.Count(hidden, "more field"))
	}
	text := cmp.Or(phrase.Clauses(parts...), strings.ToLower(string(change.Type)))
	if v.Wide && len(change.Objects) > 1 {
		text += ": " + phrase.And(lists.Map(change.Objects, func(node report.Ref) string { return node.Name }))
	}
	return text
}

// newFindings spells out the errors and warnings that no row stands for.
func (v diffView) newFindings(findings []report.Finding, most int) {
	// Beside workloads that got worse, a warning would only distract.
	least := report.Warning
	if v.diff.Worse() {
		least = report.Error
	}
	told := func(f report.Finding) bool {
		hasRow := func(e report.Impact) bool { return e.Worse && slices.Contains(f.Objects, e.Object) }
		return !v.Wide && (f.Severity.Compare(least) < 0 || slices.ContainsFunc(v.diff.Effects, hasRow))
	}
	v.findings(lists.Except(findings, told), max(most, 1))
}

// resolved says which findings are gone, except on the default screen, which has the rows of what got better.
func (v diffView) resolved(findings []report.Finding) {
	if (v.Wide || v.scrolls) && len(findings) > 0 {
		v.blank()
		v.item(cell{text: "Findings that are gone: "}, phrase.Tally(lists.Map(findings, func(f report.Finding) string { return string(f.Code) }))+".")
	}
}

// latestRows words what a watch saw at one moment.
func (v diffView) latestRows() (rows []row) {
	at := v.diff.To.UTC().Format("15:04:05")
	for _, change := range v.diff.Changes {
		rows = append(rows, cells(at, v.clip(phrase.Changed(v.namespace, change), v.nameRoom()), v.describe(change)))
	}
	for _, e := range slices.Backward(v.diff.Effects) {
		rows = append(rows, append(cells(at, v.clip(phrase.ShortFrom(v.namespace, e.Object), v.nameRoom())), outcome(e)))
	}
	return rows
}
