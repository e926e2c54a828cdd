package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/why"
)

// evidence starts no further group of nodes after mostReasons reasons.
func (p *Page) evidence(s why.Section, mostReasons int) {
	if s.Title != "" {
		p.blank()
		p.paragraph(0, s.Title)
	}
	p.checks(s.Checks)
	p.scores(s.Scores)
	if p.Wide && s.EachNode != nil {
		p.nodeGroups(s.EachNode(), mostReasons)
	} else {
		p.nodeGroups(s.Nodes, mostReasons)
	}
	if len(s.Notes) > 0 && len(s.Nodes)+len(s.Checks) == 0 && (s.Scores == nil || s.Scores.Rival == "") {
		p.blank()
	}
	for _, note := range s.Notes {
		p.paragraph(0, note)
	}
}

func (p *Page) nodeGroups(groups []why.NodeGroup, mostReasons int) {
	var rows []row
	hidden, told := 0, map[why.Reason]bool{}
	for i, group := range groups {
		if !p.Wide && len(rows) >= mostReasons && (hidden > 0 || i < len(groups)-1) {
			hidden += len(group.Names)
			continue
		}
		names := fewNames(group.Names)
		for _, reason := range group.Reasons() {
			if told[reason] && !p.Wide && columns(reason.Evidence) > width/2 {
				reason.Evidence = "as above"
			}
			told[reason] = true
			rows, names = append(rows, row{{text: names}, {text: reason.Label, tone: bad}, {text: reason.Evidence}}), ""
		}
	}
	if len(rows) > 0 {
		p.blank()
		p.table(0, []string{"NODES", "REJECTED BY", "EVIDENCE"}, rows)
		p.more(hidden, "node")
	}
}

// fewNames names as many nodes as fit a narrow column, and counts the rest.
func fewNames(names []string) string {
	const room = 28
	shown := min(len(names), 3)
	for shown > 1 && columns(strings.Join(names[:shown], ", ")) > room {
		shown--
	}
	if shown == len(names) {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, +%d", strings.Join(names[:shown], ", "), len(names)-shown)
}

func (p *Page) checks(checks []why.Check) {
	var rows []row
	for _, check := range checks {
		result := cell{"fails", bad}
		if check.Passes {
			result = cell{"passes", good}
		}
		rows = append(rows, row{{text: check.Plugin}, result, {text: check.Evidence}})
	}
	if len(rows) > 0 {
		p.blank()
		p.table(0, []string{"CHECK", "RESULT", "EVIDENCE"}, rows)
	}
}

func (p *Page) scores(s *why.Scores) {
	if s == nil || s.Rival == "" {
		return
	}
	line := func(r why.ScoreRow) row {
		lead := cell{text: "0"}
		if r.Lead() != 0 {
			lead.text = fmt.Sprintf("%+d", r.Lead())
		}
		return row{{text: r.Plugin}, {text: strconv.FormatInt(r.Node, 10)}, {text: strconv.FormatInt(r.Rival, 10)}, lead, {text: r.Evidence}}
	}
	var rows []row
	var equal why.ScoreRow
	equals := 0
	for _, r := range s.Rows {
		// A preference that both nodes meet still answers "which terms counted".
		if p.Wide || r.Lead() != 0 || r.Node > 0 && strings.Contains(r.Evidence, "(weight ") {
			rows = append(rows, line(r))
		} else {
			equal.Node, equal.Rival, equals = equal.Node+r.Node, equal.Rival+r.Rival, equals+1
		}
	}
	if equal.Plugin = phrase.Count(equals, "equal score"); equals > 0 {
		rows = append(rows, line(equal))
	}
	// Node names can be long, and the evidence needs the room.
	first, second := s.Node, s.Rival
	if columns(first+second) > 24 {
		first, second = "THIS", "RIVAL"
	}
	p.blank()
	p.table(0, []string{"SCORE", first, second, "LEAD", "EVIDENCE"}, append(rows, line(s.Total)))
}
