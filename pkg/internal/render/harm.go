package render

import (
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// harm writes what a change hurts, worst first, for a reader who is looking at namespace. Mere restarts are a cost.
func (p *Page) harm(indent int, namespace string, harm []report.Harm) {
	if len(harm) == 0 {
		return
	}
	label := cell{text: "Harm: ", tone: bad}
	if harm[0].Kind == report.HarmRestarted {
		label = cell{text: "Cost: "}
	}
	label.text = strings.Repeat(" ", indent) + label.text
	shown := p.limit(len(harm), 3)
	clauses := phrase.Harms(namespace, harm[:shown])
	if hidden := len(harm) - shown; hidden > 0 {
		clauses = append(clauses, phrase.Count(hidden, "more object")+" ("+p.fuller()+")")
	}
	p.item(label, phrase.Clauses(clauses...)+".")
}

// ties says that an outcome is no promise, if it is not.
func (p *Page) ties(indent int, ties *report.Ties) {
	if ties != nil {
		p.item(cell{text: strings.Repeat(" ", indent) + "Not certain: ", tone: caution}, phrase.Ties(*ties)+".")
	}
}

// wayBack writes the commands for someone who stops those above midway.
func (p *Page) wayBack(indent int, commands []string) {
	if len(commands) > 0 {
		p.paragraph(indent, "If you stop halfway, undo it like this:")
	}
	for _, command := range commands {
		p.command(indent+2, command)
	}
}

// allHarm lists the harm that the findings have only counted.
func (p *Page) allHarm(r *report.Report) {
	// named is how much of its harm a finding puts into words, at least.
	const named = 3
	list := func(title string, harm []report.Harm) {
		if len(harm) > named {
			p.blank()
			p.paragraph(0, title)
			p.table(nil, lists.Map(harm, func(h report.Harm) row { return cells(phrase.Harm("", h)) }))
		}
	}
	list("All that the change would harm:", r.Harm)
	for _, f := range r.Findings {
		if len(f.Objects) > 0 {
			list("All that the remedy for "+phrase.ShortFrom("", f.Objects[0])+" would harm:", f.Harm)
		}
	}
}
