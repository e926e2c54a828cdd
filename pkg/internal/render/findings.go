package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var severityTones = map[report.Severity]tone{report.Error: bad, report.Warning: caution}

// findings writes up to most findings. Where room is short, only some keep their remedies.
func (p *Page) findings(findings []report.Finding, most int) {
	if len(findings) == 0 {
		return
	}
	p.blank()
	shown := p.limit(len(findings), most)
	// The first remedy that can be pasted is the one that stays longest.
	lead := max(slices.IndexFunc(findings[:shown], func(f report.Finding) bool { return len(f.Commands) > 0 }), 0)
	remediesLeftOut := false
	for i, f := range findings[:shown] {
		message := f.Message
		if p.brevity == bare && (i != lead || f.Code == report.CausesHarm) {
			message = cmp.Or(f.Summary, message)
		}
		if f.Source != "" {
			message += " (" + f.Source + ")"
		}
		p.labelled(cell{text: fmt.Sprintf("%s %s:", f.Severity, f.Code), tone: severityTones[f.Severity]}, message)
		if i != lead && (p.brevity >= cramped || p.brevity == snug && len(f.Commands) == 0) {
			remediesLeftOut = remediesLeftOut || len(f.Commands) > 0
			continue
		}
		p.remedy(f)
	}
	if remediesLeftOut && shown == len(findings) {
		p.paragraph(0, p.fullerHas("a remedy for each"))
	}
	p.moreFindings(findings[shown:])
}

// remedy writes what to do about a finding. Its words hold the harm, so the commands never come without them.
func (p *Page) remedy(f report.Finding) {
	const maxCommands = 5
	label := cell{text: "  "}
	if p.web && (doesHarm(f.Harm) || deletes(f.Commands)) {
		label.tone = caution // The page puts it in a box.
	}
	if f.Remedy != "" {
		p.item(label, f.Remedy)
	}
	if len(f.Commands) > maxCommands && !p.Wide {
		p.paragraph(2, p.fullerHas(fmt.Sprintf("the %d commands", len(f.Commands))))
		return
	}
	for _, command := range f.Commands {
		p.command(4, command)
	}
	p.wayBack(2, f.WayBack)
}

// maxNamed is how many objects in trouble a line names, where they have no room for more.
const maxNamed = 10

// moreFindings counts those that find no room. It names what the worst are about, since they may set the exit code.
func (p *Page) moreFindings(hidden []report.Finding) {
	var names []string
	most := 3
	for _, f := range hidden {
		if f.Severity == report.Error {
			most = maxNamed
		}
		if f.Severity != report.Info {
			names = append(names, phrase.Shorts(lists.First(f.Objects, 1))...)
		}
	}
	if len(names) == 0 {
		p.more(len(hidden), "finding")
		return
	}
	p.paragraph(0, fmt.Sprintf("… and %s, about %s (%s).",
		phrase.Count(len(hidden), "more finding"), p.listUpTo(lists.Distinct(names), most), p.fuller()))
}

// more counts what the default screen leaves out.
func (p *Page) more(hidden int, noun string) {
	if hidden > 0 {
		p.paragraph(0, fmt.Sprintf("… and %s; %s shows all.", phrase.Count(hidden, "more "+noun), p.fuller()))
	}
}

// next suggests commands to run after reading the answer.
func (p *Page) next(commands []string) {
	commands = lists.Except(commands, p.simulated.areIn)
	if len(commands) == 0 || p.brevity >= cramped {
		return
	}
	if p.brevity == snug {
		commands = commands[:1]
	}
	p.paragraph(0, "Next:")
	for _, command := range commands {
		p.command(2, command)
	}
}
