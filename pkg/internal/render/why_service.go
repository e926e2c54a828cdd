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
	ways := remedyOfError(r)
	if !ownFault && r.Plan != nil && len(r.Plan.Steps) == 1 {
		step := adviceOfStep(r.Plan) // It says in fewer words what the remedy does.
		step.label = "the remedy"
		ways = step.todo(r)
	}
	given := p.opening(r, ways)
	if ownFault {
		// The headline is its message.
		own := findings[0]
		findings = findings[1:]
		if given == own.Remedy {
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
