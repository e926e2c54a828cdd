package render

import (
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// openingLines is how many lines the answer may take, with what to do about it.
const openingLines = 3

// opening writes the headline, and after it what to do, if that at least begins in the first lines of a terminal. It
// reports whether it did. A to-do is never cut short, since its end may be a caution.
func (p *Page) opening(headline, todo string) (given bool) {
	// gist is how many letters of a to-do tell what it is.
	const gist = 40
	linesWith := func(todo string) int { return len(wrap(p.short(headline+" To do: "+todo), max(p.width(), pipeWidth))) }
	start := string(lists.First([]rune(todo), gist))
	if todo == "" || p.scrolls || linesWith(start) > openingLines || linesWith(todo) > openingLines+1 {
		p.headline(headline)
		return false
	}
	p.headline(headline + " To do: " + todo)
	return true
}

// todoOf words a fix or a step for the opening, and sends the reader on to anything that it risks.
func todoOf(summary string, costs []string, harm []report.Harm, ties *report.Ties) string {
	if len(costs) > 0 || ties != nil || doesHarm(harm) {
		return summary + " (but read the caution below)."
	}
	return summary + "."
}

// doesHarm reports whether there is more to some harm, which comes worst first, than restarts.
func doesHarm(harm []report.Harm) bool { return len(harm) > 0 && harm[0].Kind != report.HarmRestarted }

// whyTodo is what to do about the answer of `why`, or "".
func whyTodo(r *report.Report) string {
	switch {
	case r.Plan != nil && len(r.Plan.Steps) > 0:
		return planTodo(r)
	case len(r.Workloads) > 1:
		return ""
	case len(r.Workloads) == 0 || len(r.Workloads[0].Waiting) == 0:
		return remedyOfError(r)
	}
	// Only the answer about one workload has evidence, and is sure to have its fixes.
	waiting := r.Workloads[0].Waiting
	if len(waiting) > 1 || waiting[0].Evidence == nil {
		return ""
	}
	fixes := inOrderShown(r, entriesOf(r, waiting[0].Pods)[0].Fixes)
	if len(fixes) == 0 || onlyForRealLoss(r, commandsOf(fixes[0])) {
		return ""
	}
	return todoOf(fixes[0].Summary, fixes[0].Costs, fixes[0].Harm, fixes[0].Ties)
}

func planTodo(r *report.Report) string {
	plan := r.Plan
	switch {
	case r.WhatIf != nil && len(r.WhatIf.Without) > 0:
		return "" // Its steps are for after the loss, not for now.
	case len(plan.Steps) > 1 || len(plan.StaysDown)+len(plan.Unplaced) > 0 || len(r.Workloads) > 1 && plan.Waiting == 0:
		return "Follow the plan below."
	}
	return todoOf(plan.Steps[0].Summary, plan.Steps[0].Costs, plan.Harm, plan.Ties)
}

// remedyOfError is that of the first error that does not only follow from another, or "". A headline tells of that
// error, and may not tell of a warning. The remedy for a supposed loss is for after that loss, not for now.
func remedyOfError(r *report.Report) string {
	i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Severity == report.Error && !followsFromPods(f) })
	if i < 0 || r.WhatIf != nil && len(r.WhatIf.Without) > 0 {
		return ""
	}
	return r.Findings[i].Remedy
}

// remedyOf is that of the first finding of a code, or "".
func remedyOf(findings []report.Finding, code report.Code) string {
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Code == code })
	if i < 0 {
		return ""
	}
	return findings[i].Remedy
}

// followsFromPods reports whether a finding is about a Service that is down only because its pods are.
func followsFromPods(f report.Finding) bool {
	return f.Code == report.NoReadyEndpoints && slices.Equal(f.Causes, []report.Cause{{Reason: report.ReasonNoReadyPod}})
}

// checkTodo sends the reader to the line of the worst mistake.
func checkTodo(r *report.Report) string {
	if len(r.Findings) == 0 || r.Findings[0].Severity == report.Info {
		return ""
	}
	switch worst := r.Findings[0]; {
	case worst.Source == "":
		return worst.Remedy
	case quoteOf(worst) == "":
		return "Look at " + worst.Source + "."
	default:
		return "Look at `" + quoteOf(worst) + "` in " + worst.Source + "."
	}
}
