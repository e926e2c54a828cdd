package render

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var skipReasons = map[report.SkipReason]string{
	report.SkipIrrelevant:    "that cannot affect where pods run",
	report.SkipHook:          "that this deploy does not run",
	report.SkipNotRendered:   "not rendered",
	report.SkipNotReconciled: "that Flux leaves alone",
}

func checkScreen(p *Page, r *report.Report) {
	onOneScreen(p, rowLimits, func(draft *Page, most int) { checkAnswer(draft, r, most) })
}

func checkAnswer(p *Page, r *report.Report, most int) {
	p.opening(r, checkTodo(r))
	findings := lists.Filter(r.Findings, func(f report.Finding) bool {
		// What would be an error in other circumstances is worth a word.
		return p.Wide || f.Severity != report.Info || f.Code.Severity() == report.Error
	})
	shown := p.limit(len(findings), most)
	for i, f := range findings[:shown] {
		p.blank()
		if i > 0 && p.brevity >= snug {
			f.Related = nil
		}
		if i > 0 && p.brevity >= cramped {
			f.Remedy = ""
		}
		checkFinding(p, r, f)
	}
	p.moreFindings(findings[shown:])
	p.blank()
	p.paragraph(0, checked(r))
	if p.Wide && len(r.Question.Skipped) > 0 {
		p.blank()
		p.table([]string{"SKIPPED", "SOURCE", "REASON"}, lists.Map(r.Question.Skipped, func(s report.Skipped) row {
			return cells(s.Object.Kind+"/"+s.Object.Name, s.Source, string(s.Reason))
		}))
	}
	p.gaps(r.Gaps)
	p.blank()
	p.next(r.Next)
}

// checkFinding writes a mistake: what it does, where it is, what else comes of it, and what to do.
func checkFinding(p *Page, r *report.Report, f report.Finding) {
	const maxRelated = 3
	label := cell{text: fmt.Sprintf("%s %s:", f.Severity, f.Code), tone: severityTones[f.Severity]}
	p.labelled(label, located(r, f))
	if f.Source != "" {
		p.paragraph(2, f.Source)
	}
	if quote := quoteOf(f); quote != "" {
		p.command(4, quote)
	}
	related := relatedMessages(r, f)
	shown := p.limit(len(related), maxRelated)
	for _, message := range related[:shown] {
		p.bullet(message)
	}
	if shown < len(related) {
		p.bullet(fmt.Sprintf("%d more; %s shows all.", len(related)-shown, p.fuller()))
	}
	if f.Remedy != "" {
		p.paragraph(2, f.Remedy)
	}
}

func quoteOf(f report.Finding) string {
	if f.Place == nil {
		return ""
	}
	return f.Place.Quote
}

// relatedMessages says what else comes of a mistake. That a Service without endpoints is down goes without saying.
func relatedMessages(r *report.Report, f report.Finding) (messages []string) {
	for _, related := range f.Related {
		sameSubject := slices.Equal(lists.First(related.Objects, 1), lists.First(f.Objects, 1))
		restates := f.Code == report.NoReadyEndpoints && sameSubject && (len(related.Objects) == 1 || related.Code == report.SelectsNothing)
		if !restates {
			messages = append(messages, located(r, related))
		}
	}
	return messages
}

// inFull is all that is said of a finding, for a format that has one message for each.
func inFull(r *report.Report, f report.Finding) []string {
	lines := slices.Concat([]string{located(r, f), quoteOf(f)}, relatedMessages(r, f), []string{f.Remedy})
	return lists.Except(lines, func(line string) bool { return line == "" })
}

// located is a finding's message for a reader who has the question's namespace in mind.
func located(r *report.Report, f report.Finding) string {
	if len(f.Objects) == 0 || f.Code == report.CausesHarm {
		return f.Message
	}
	if namespace := f.Objects[0].Namespace; namespace != "" && namespace != r.Question.Namespace {
		return "In " + namespace + ": " + f.Message
	}
	return f.Message
}

// checked accounts for every manifest, and for the findings that are not the change's.
func checked(r *report.Report) string {
	text := fmt.Sprintf("%s checked, %d changed", phrase.Count(r.Check.Objects, "object"), len(r.Check.Changed))
	var skipped []string
	for _, alike := range lists.Group(r.Question.Skipped, func(s report.Skipped) report.SkipReason { return s.Reason }) {
		kinds := lists.Map(alike, func(s report.Skipped) string { return s.Object.Kind })
		skipped = append(skipped, fmt.Sprintf("%d %s (%s)", len(alike), skipReasons[alike[0].Reason], phrase.Few(lists.Distinct(kinds))))
	}
	text += phrase.Prefixed("; skipped ", phrase.And(skipped)) + "."
	if n := r.Check.Existing; n > 0 {
		count := phrase.Count(n, "other problem")
		if len(r.Check.Audited) > 0 {
			count = "at least " + count
		}
		text += fmt.Sprintf(" The cluster had %s before this change; %s not shown.", count, phrase.Agree(n, "it is", "they are"))
	}
	return text
}

// placeOf splits a finding's source into its file and line. A template has no line, and gets the first.
func placeOf(source string) (file string, line int) {
	file, line = phrase.SplitPosition(source)
	if file == "" {
		return "", 1
	}
	return filepath.ToSlash(filepath.Clean(file)), max(line, 1)
}
