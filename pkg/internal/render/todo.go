package render

import (
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// whyTodo is what to do about the answer of `why`.
func whyTodo(r *report.Report) todo {
	switch {
	case r.Plan != nil && len(r.Plan.Steps) > 0:
		return planTodo(r)
	case len(r.Workloads) > 1:
		return askAboutWorst(r)
	case len(r.Workloads) == 0 || len(r.Workloads[0].Waiting) == 0:
		return remedyOfError(r)
	}
	// Only the answer about one workload has evidence, and is sure to have its fixes.
	waiting := r.Workloads[0].Waiting
	if len(waiting) > 1 || waiting[0].Evidence == nil {
		return nil
	}
	fixes := inOrderShown(r, entriesOf(r, waiting[0].Pods)[0].Fixes)
	if len(fixes) == 0 || onlyForRealLoss(r, commandsOf(fixes[0])) {
		return nil
	}
	first := adviceOfFix(fixes[0], "fix 1")
	ways := first.todo(r)
	bySpread := slices.ContainsFunc(waiting[0].Causes, func(c report.Cause) bool { return c.Reason == report.ReasonTopologySpread })
	if len(fixes) > 1 && len(fixes[0].AddNodes) > 0 && waiting[0].NodesDown && bySpread {
		// The rule wants them in a place whose nodes are down, and that may not start new ones either.
		return append(todo{ways[0] + " If no node starts there, see the other fixes."}, ways...)
	}
	return ways
}

// askAboutWorst is for several workloads without a plan. Their rows have the causes, and no remedies.
func askAboutWorst(r *report.Report) todo {
	worst := r.Workloads[0]
	if r.WhatIf != nil || len(worst.Problems)+len(worst.Waiting)+len(worst.DownServices) == 0 {
		return nil
	}
	name := lists.OrElse(worst.DownServices, []report.Ref{worst.Object})[0]
	return todo{"Run `why` on " + phrase.Short(name) + " first."}
}

func planTodo(r *report.Report) todo {
	plan := r.Plan
	switch {
	case r.WhatIf != nil && len(r.WhatIf.Without) > 0:
		return nil // Its steps are for after the loss, not for now.
	case r.WhatIf == nil && len(r.Question.Targets) != 1 && len(plan.StaysDown) > 0 && len(plan.Restores) == 0:
		// A Service that is down matters more than the pods that the plan places.
		ask := "Run `why` on " + phrase.Short(plan.StaysDown[0].Service) + " first"
		return todo{ask + ". The plan below fixes only other things.", ask + "."}
	}
	first := adviceOfStep(plan)
	first.partial = len(plan.Steps) > 1 || len(plan.StaysDown)+len(plan.Unplaced) > 0 || len(r.Workloads) > 1 && plan.Waiting == 0
	return first.todo(r)
}

// remedyOfError is that of the first error that does not only follow from another. A headline tells of that
// error, and may not tell of a warning. The remedy for a supposed loss is for after that loss, not for now.
func remedyOfError(r *report.Report) todo {
	i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Severity == report.Error && !followsFromPods(f) })
	if i < 0 || r.WhatIf != nil && len(r.WhatIf.Without) > 0 {
		return nil
	}
	return findingTodo(r.Findings[i])
}

// remedyOf is that of the first finding of a code.
func remedyOf(findings []report.Finding, code report.Code) todo {
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Code == code })
	if i < 0 {
		return nil
	}
	return findingTodo(findings[i])
}

// findingTodo leaves how a remedy was checked to the finding below, and sends the reader on to any harm.
func findingTodo(f report.Finding) todo {
	switch {
	case f.Step == "" || !strings.Contains(f.Remedy, f.Step):
		return todo{f.Remedy}
	case doesHarm(f.Harm):
		return todo{f.Step + " It does harm, so read on first."}
	}
	return todo{f.Step}
}

// drainTodo is for a drain that would stop at a budget.
func drainTodo(r *report.Report) todo {
	i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Code == report.BudgetBlocksDrain })
	if i < 0 || r.WhatIf == nil || r.WhatIf.Outcome == nil || r.WhatIf.Outcome.Drain != report.DrainBlocked {
		return nil
	}
	lacksRoom := func(cause report.Cause) bool { return cause.Reason == report.ReasonUsedUpForRoom }
	if slices.ContainsFunc(r.Findings[i].Causes, lacksRoom) {
		return todo{"Do not start yet. For the cause, run `why -A` with the same flags."}
	}
	// A crowded screen may leave its remedy out, so only the whole one, with its harm, will do.
	return todo{r.Findings[i].Remedy}
}

// checkTodo sends the reader to the line of the worst mistake.
func checkTodo(r *report.Report) todo {
	if len(r.Findings) == 0 || r.Findings[0].Severity == report.Info {
		return nil
	}
	switch worst := r.Findings[0]; {
	case worst.Source == "":
		return findingTodo(worst)
	case quoteOf(worst) == "":
		return todo{"Look at " + worst.Source + "."}
	default:
		return todo{"Look at `" + quoteOf(worst) + "` in " + worst.Source + ".", "Look at " + worst.Source + "."}
	}
}

// diffTodo sends the reader to the change behind the worst effect that has one.
func diffTodo(d *report.Diff) todo {
	for _, effect := range worseIn(d) {
		if len(effect.Causes) == 0 {
			continue
		}
		change := d.Changes[effect.Causes[0]]
		look := "Look at the change to " + phrase.Changed(change.Objects[0].Namespace, change)
		return todo{look + " first, and ask `why` about " + phrase.Short(effect.Object) + ".", look + " first."}
	}
	return nil
}
