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

// fixes writes the first fix in full, and a line for each of the others.
func fixes(p *Page, r *report.Report, pod report.Pod) {
	p.blank()
	all := inOrderShown(r, pod.Fixes)
	if len(all) > 0 {
		p.paragraph(0, phrase.Agree(len(all), "Fix (simulated):", "Fixes (each simulated; one is enough):"))
	}
	shown := len(all)
	if p.brevity >= cramped {
		shown = min(shown, 1)
	}
	leftOut := shown < len(all)
	for i, fix := range all[:shown] {
		commands := commandsOf(fix)
		// One harmless command is as short as the words that would send the reader to it.
		simple := len(commands) <= 1 && len(fix.Harm)+len(fix.Edits) == 0 && fix.Ties == nil && !onlyForRealLoss(r, commands)
		if i > 0 && !p.Wide && !simple {
			fixInALine(p, i+1, pod.Namespace, fix)
			leftOut = true
			continue
		}
		p.numbered(i+1, fix.Summary+"."+gainOf(fix), fix.Costs)
		p.harm(5, pod.Namespace, fix.Harm)
		p.ties(5, fix.Ties)
		stepCommands(p, r, report.Step{Commands: commands, Edits: fix.Edits, UndoneBy: fix.UndoneBy, WayBack: fix.WayBack})
	}
	if leftOut {
		p.paragraph(2, p.fullerHas(fmt.Sprintf("each of the %d fixes in full", len(all))))
	}
	if pod.NoFix != "" {
		p.paragraph(0, phrase.Capital(pod.NoFix)+".")
	}
}

func commandsOf(fix report.Fix) []string { return slices.Concat(fix.Commands, fix.First) }

// inOrderShown puts the fixes that prepare for a supposed loss before those that could only follow a real one.
func inOrderShown(r *report.Report, fixes []report.Fix) []report.Fix {
	return slices.SortedStableFunc(slices.Values(fixes), func(a, b report.Fix) int {
		return lists.TrueFirst(!onlyForRealLoss(r, commandsOf(a)), !onlyForRealLoss(r, commandsOf(b)))
	})
}

// onlyForRealLoss reports whether commands would delete what is healthy, and only supposed to be lost.
func onlyForRealLoss(r *report.Report, commands []string) bool {
	return r.WhatIf != nil && len(r.WhatIf.Without) > 0 && deletes(commands)
}

func deletes(commands []string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return strings.Contains(command, "kubectl delete ") })
}

// fixInALine gives a fix without its commands. Where its cautions would take another line, it only says that there are
// some. A summary that is longer than a line is never cut, and is left out where room is short.
func fixInALine(p *Page, number int, namespace string, fix report.Fix) {
	room := max(p.width(), pipeWidth) - len("  2. ")
	cautions := slices.Concat(fix.Costs, worstHarm(namespace, fix.Harm))
	whole := item{text: fix.Summary + "." + shortfallOf(fix), caution: phrase.Clauses(cautions...)}
	if columns(p.short(whole.words())) < room {
		p.numbered(number, whole.text, cautions)
		return
	}
	text := phrase.Sentences(fix.Summary+".", drawbackOf(namespace, fix))
	if columns(p.short(text)) <= room || p.brevity == roomy {
		p.numbered(number, text, nil)
	}
}

// drawbackOf is a short sentence, or "".
func drawbackOf(namespace string, fix report.Fix) string {
	switch {
	case doesHarm(fix.Harm) && fix.Harm[0].Kind == report.HarmServiceDown:
		return "It takes " + phrase.ShortFrom(namespace, fix.Harm[0].Object) + " down."
	case doesHarm(fix.Harm):
		return "It does harm."
	case shortfallOf(fix) != "":
		return "It helps only some pods."
	case len(fix.Costs)+len(fix.Harm) > 0:
		return "It has a cost."
	}
	return ""
}

// gainOf is a sentence on what a fix buys, with a space before it, or "".
func gainOf(fix report.Fix) string {
	switch places := rangeOfPlaces(fix.Ties); {
	case places != "":
		return fmt.Sprintf(" Then %s of %d pods get a node.", places, fix.Waiting)
	case fix.Waiting > 1:
		return fmt.Sprintf(" Then %d of %d pods %s a node.", fix.Places, fix.Waiting, phrase.Agree(fix.Places, "gets", "get"))
	case fix.AddNodes == nil && (len(fix.Nodes) > 1 || len(fix.Nodes) > 0 && len(fix.Edits) > 0):
		return " Then it fits on " + phrase.Few(fix.Nodes) + "."
	}
	return ""
}

// shortfallOf is gainOf for a fix that may leave some pods waiting, and "" for any other.
func shortfallOf(fix report.Fix) string {
	if fix.Places < fix.Waiting || rangeOfPlaces(fix.Ties) != "" {
		return gainOf(fix)
	}
	return ""
}

func worstHarm(namespace string, harm []report.Harm) []string {
	clauses := phrase.Harms(namespace, lists.First(harm, 1))
	if len(harm) > 1 {
		clauses[0] += ", and more"
	}
	return clauses
}

// rangeOfPlaces is "" unless the scheduler's ties decide how many pods land.
func rangeOfPlaces(ties *report.Ties) string {
	if ties == nil || ties.Places == nil {
		return ""
	}
	return fmt.Sprintf("%d to %d", ties.Places.Min, ties.Places.Max)
}

// stepCommands leads with the change for Git where a deploy tool would undo the commands.
func stepCommands(p *Page, r *report.Report, step report.Step) {
	if len(step.UndoneBy) > 0 {
		changeForGit(p, step.Edits, step.UndoneBy)
	}
	if onlyForRealLoss(r, step.Commands) && !p.Wide {
		p.paragraph(5, "No command is given for this simulation, because it would delete real objects.")
		return
	}
	for _, command := range step.Commands {
		p.command(7, command)
	}
	p.wayBack(5, step.WayBack)
}

// changeForGit gives each field with its old and new value. Wide has the patch too.
func changeForGit(p *Page, edits []report.Edit, undoneBy []string) {
	const fieldIndent, shortestField = 7, 50
	text := phrase.And(undoneBy) + " would undo a live patch, so change the source"
	var fields []string
	for _, edit := range edits {
		for _, change := range edit.Changes {
			object := ""
			if slices.ContainsFunc(edits, func(other report.Edit) bool { return other.Object != edit.Object }) {
				object = phrase.Short(edit.Object) + " "
			}
			values := fmt.Sprintf(": %s -> %s", cmp.Or(change.From, none), cmp.Or(change.To, none))
			room := max(p.width()-fieldIndent-columns(object+values), shortestField)
			fields = append(fields, object+p.clip(change.Field, room)+values)
		}
	}
	if len(fields) == 0 && !p.Wide {
		p.paragraph(5, text+" too.")
		return
	}
	p.paragraph(5, text+":")
	shown := p.limit(len(fields), 4)
	if p.brevity == bare {
		shown = p.limit(len(fields), 2)
	}
	for _, field := range fields[:shown] {
		p.paragraph(fieldIndent, field)
	}
	if hidden := len(fields) - shown; hidden > 0 {
		p.paragraph(fieldIndent, fmt.Sprintf("… and %d more fields (%s).", hidden, p.fuller()))
	}
	if p.Wide {
		for _, edit := range edits {
			p.command(7, edit.Patch)
		}
	}
	if p.brevity < bare {
		p.paragraph(5, "Until then:")
	}
}

func wouldNotHelp(p *Page, remedies []string) {
	if len(remedies) > 0 && p.brevity < cramped {
		p.item(cell{text: "Would not help: "}, phrase.Clauses(remedies...)+".")
	}
}
