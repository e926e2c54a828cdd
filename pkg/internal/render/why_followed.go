package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// aboutSubjects returns a copy of the report as if what its targets lead to had been asked about.
func aboutSubjects(p *Page, r *report.Report) *report.Report {
	shown := *r
	shown.Question.Targets = r.Subjects()
	// The headline has the fate of a target that has gone, and those of its siblings would only distract.
	hasGone := func(followed report.Followed) bool { return followed.Object.Kind == "Pod" }
	if slices.ContainsFunc(r.Followed, hasGone) && !p.Wide {
		shown.Fates = nil
	}
	// That of one workload says that its rollout is stuck, and leaves to the finding what the revision changed.
	targets := shown.Question.Targets
	if len(targets) == 1 && targets[0].Kind != "Pod" && targets[0].Kind != "Service" && !p.Wide {
		shown.Findings = lists.Map(r.Findings, func(f report.Finding) report.Finding {
			if f.Code == report.RolloutStuck {
				f.Message = cmp.Or(f.Explanation(), f.Message)
				f.Summary = ""
			}
			return f
		})
	}
	return &shown
}

// fates tells of the newest pod of each of so many fates, and counts the others.
func (p *Page) fates(fates []report.PodFate, most int) {
	if len(fates) == 0 {
		return
	}
	p.blank()
	groups := lists.Group(fates, func(f report.PodFate) report.Reason { return f.Reason })
	if p.Wide {
		groups = slices.Collect(slices.Chunk(fates, 1))
	}
	shown := p.limit(len(groups), most)
	for _, alike := range groups[:shown] {
		text := alike[0].Summary
		if others := len(alike) - 1; others > 0 {
			text += fmt.Sprintf(" The same happened to %s.", phrase.Count(others, "more pod"))
		}
		p.paragraph(0, text)
	}
	p.more(len(slices.Concat(groups[shown:]...)), "ended pod")
}
