package render

import (
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// firstAdvice is the proven fix or step that a screen gives first.
type firstAdvice struct {
	summary string
	// label is what the screen calls it further down: "fix 1".
	label    string
	commands []string
	edits    []report.Edit
	// risky is set if it comes with a caution, and partial if it is only the start of what has to be done.
	risky, partial bool
}

func adviceOfFix(fix report.Fix, label string) firstAdvice {
	return firstAdvice{
		summary: fix.Summary, label: label, commands: commandsOf(fix), edits: fix.Edits,
		risky: len(fix.Costs) > 0 || fix.Ties != nil || doesHarm(fix.Harm),
	}
}

// adviceOfStep is for the first step of a plan. Which step does the plan's harm is not known.
func adviceOfStep(plan *report.Plan) firstAdvice {
	step := plan.Steps[0]
	return firstAdvice{
		summary: step.Summary, label: "step 1", commands: step.Commands, edits: step.Edits,
		risky: len(step.Costs) > 0 || plan.Ties != nil || doesHarm(plan.Harm),
	}
}

// todo words the advice in full, and then ever shorter. Each way sends the reader on to anything that it risks.
func (a firstAdvice) todo(r *report.Report) todo {
	var note string
	switch {
	case a.partial && a.risky:
		note = " (step 1 of the plan below; read its cautions first)"
	case a.partial:
		note = " (step 1 of the plan below)"
	case a.risky:
		note = " (read the caution below first)"
	}
	ways := todo{a.summary + note + "."}
	if a.forcesDeletion() {
		// The half that is safe either way can stand alone.
		nodes := phrase.Agree(countDownNodes(r), "the node", "the nodes")
		return append(ways, "Bring "+nodes+" back. If you cannot, see below.")
	}
	pointer := a.label + " below"
	if a.risky {
		pointer += "; read the caution first"
	}
	if edited := editWords(a.edits); edited != "" {
		ways = append(ways, "Change "+edited+" of "+phrase.Short(a.edits[0].Object)+" (see "+pointer+").")
		if a.risky && !a.partial && len(r.Workloads) == 1 && r.Workloads[0].Object == a.edits[0].Object {
			ways = append(ways, "Change "+edited+" (caution below).")
		}
	}
	return append(ways, "Follow "+pointer+".")
}

func (a firstAdvice) forcesDeletion() bool {
	forces := func(command string) bool { return strings.Contains(command, " --force ") }
	return len(a.edits) == 0 && deletes(a.commands) && slices.ContainsFunc(a.commands, forces)
}

func countDownNodes(r *report.Report) (count int) {
	for _, f := range r.Findings {
		if f.Code == report.NodesDown {
			count += lists.Count(f.Objects, func(ref report.Ref) bool { return ref.Kind == "Node" })
		}
	}
	return count
}

// editedParts name the parts of a workload by a piece of their fields' paths.
var editedParts = []struct{ field, words string }{
	{"topologySpreadConstraints", "the spread rule"},
	{"podAntiAffinity", "the anti-affinity rule"},
	{"podAffinity", "the pod affinity rule"},
	{"nodeAffinity", "the node affinity"},
	{"nodeSelector", "the nodeSelector"},
	{"tolerations", "the tolerations"},
	{"requests.cpu", "the cpu request"},
	{"requests.memory", "the memory request"},
	{"maxUnavailable", "maxUnavailable"},
}

// editWords writes "the spread rule". It is "" unless one object is edited, in parts that it can name.
func editWords(edits []report.Edit) string {
	if len(edits) != 1 || len(edits[0].Changes) == 0 {
		return ""
	}
	var parts []string
	for _, change := range edits[0].Changes {
		part := editedPart(change.Field)
		if part == "" {
			return ""
		}
		parts = append(parts, part)
	}
	return phrase.And(lists.Distinct(parts))
}

func editedPart(field string) string {
	for _, part := range editedParts {
		if strings.Contains(field, part.field) {
			return part.words
		}
	}
	return ""
}
