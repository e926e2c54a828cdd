package render

import (
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// isOneServiceDown reports whether the one Service that was asked about is really down, though no pod of it waits.
func isOneServiceDown(r *report.Report) bool {
	targets := r.Question.Targets
	return r.WhatIf == nil && len(targets) == 1 && len(r.Workloads) == 1 &&
		slices.Equal(r.Workloads[0].DownServices, targets) && len(r.Workloads[0].Waiting) == 0
}

// oneServiceDown needs no table, since the headline has the cause, and no plan where a finding has the commands.
func oneServiceDown(p *Page, r *report.Report, most int) {
	findings := withoutConsequences(p, r, r.Findings)
	changesCluster := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Harm != nil })
	ownFault := len(findings) > 0 && isOwnFault(findings[0])
	todo := remedyOfError(r)
	if !ownFault && r.Plan != nil && len(r.Plan.Steps) == 1 {
		step := r.Plan.Steps[0] // It says in fewer words what the remedy does.
		todo = todoOf(step.Summary, step.Costs, r.Plan.Harm, r.Plan.Ties)
	}
	todoGiven := p.opening(r.Headline, todo)
	if ownFault {
		// The headline is its message.
		own := findings[0]
		findings = findings[1:]
		if todoGiven {
			own.Remedy = ""
		}
		p.blank()
		p.remedy(own)
	}
	p.fates(r.Fates, min(most, 2))
	p.findings(findings, min(most, 4))
	if r.Plan != nil && (len(r.Plan.Steps) > 1 || !changesCluster) {
		planThatFits(p, r, most)
	}
	p.gaps(r.Gaps)
	p.blank()
	p.next(r.Next)
}

// isOwnFault reports whether a finding is about a Service that misses pods which are there.
func isOwnFault(f report.Finding) bool {
	return f.Code == report.NoReadyEndpoints && slices.ContainsFunc(f.Causes, func(cause report.Cause) bool {
		return cause.Reason == report.ReasonSelectorMismatch || cause.Reason == report.ReasonUnknownTargetPort
	})
}
