package render

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// accepted counts the findings that annotations accept. Wide lists them.
func (p *Page) accepted(findings []report.Finding) {
	if len(findings) == 0 {
		return
	}
	p.blank()
	p.paragraph(0, acceptedCount(findings))
	if !p.Wide {
		return
	}
	for _, f := range findings {
		p.bullet(fmt.Sprintf("%s: %s", f.Code, f.Message))
	}
}

func acceptedCount(findings []report.Finding) string {
	codes := lists.Map(findings, func(f report.Finding) string { return string(f.Code) })
	return fmt.Sprintf("%s %s accepted by the annotation %s: %s.", phrase.Count(len(findings), "finding"),
		phrase.Agree(len(findings), "is", "are"), report.IgnoreAnnotation, phrase.Few(lists.Distinct(codes)))
}
