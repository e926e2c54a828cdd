package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// evidence starts no further group of nodes after maxReasons reasons. Wide has each node of pods on its own.
func evidence(p *Page, e *report.Evidence, pods []report.Pod, maxReasons int) {
	checks(p, e.Checks)
	scores(p, e.Scores)
	if p.Wide {
		nodeGroups(p, eachNode(pods), maxReasons)
	} else {
		nodeGroups(p, e.Rejected, maxReasons)
	}
	if len(e.Rejected)+len(e.Checks) == 0 && (e.Scores == nil || e.Scores.Rival == "") {
		p.blank()
	}
	for _, note := range e.Notes {
		p.paragraph(0, note)
	}
}

// nearestObstacles stands in for the evidence on a screen that has no room for it.
func nearestObstacles(p *Page, e *report.Evidence) {
	if len(e.Rejected) == 0 {
		return
	}
	names := lists.Map(e.Rejected[0].Obstacles, func(o report.Obstacle) string { return o.Name })
	p.blank()
	p.paragraph(0, "The best nodes fail on "+phrase.And(lists.Distinct(names))+". "+p.fullerHas("the evidence"))
}

// eachNode lists the nodes that reject any of pods, nearest to fitting first.
func eachNode(pods []report.Pod) (groups []report.NodeGroup) {
	nodes := lists.FlatMap(pods, func(pod report.Pod) []report.Node { return pod.Nodes })
	nodes = lists.DistinctBy(nodes, func(node report.Node) string { return node.Name })
	slices.SortStableFunc(nodes, func(a, b report.Node) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, node := range nodes {
		obstacles := lists.FlatMap(node.Rejections, func(r report.Rejection) []report.Obstacle { return r.Obstacles })
		groups = append(groups, report.NodeGroup{Nodes: []string{node.Name}, Obstacles: obstacles})
	}
	return groups
}

func nodeGroups(p *Page, groups []report.NodeGroup, maxReasons int) {
	const maxGroups = 3
	var rows []row
	hidden := 0
	told := map[report.Obstacle]bool{}
	for i, group := range groups {
		if !p.Wide && (len(rows) >= maxReasons || i >= maxGroups) && (hidden > 0 || i < len(groups)-1) {
			hidden += len(group.Nodes)
			continue
		}
		names := fewNames(lists.Map(group.Nodes, p.short), p.width()*28/100)
		for _, o := range group.Obstacles {
			if told[o] && !p.Wide && columns(o.Evidence) > p.width()/2 {
				o.Evidence = "as above"
			}
			told[o] = true
			rows = append(rows, row{{text: names}, {text: o.Name, tone: bad}, {text: o.Evidence}})
			names = ""
		}
	}
	if len(rows) > 0 {
		p.blank()
		p.table([]string{"NODES", "REJECTED BY", "EVIDENCE"}, rows)
		p.more(hidden, "node")
	}
}

// fewNames names as many nodes as fit a narrow column, and counts the rest.
func fewNames(names []string, room int) string {
	shown := min(len(names), 3)
	for shown > 1 && columns(strings.Join(names[:shown], ", ")) > room {
		shown--
	}
	if shown == len(names) {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, +%d", strings.Join(names[:shown], ", "), len(names)-shown)
}

func checks(p *Page, checks []report.Check) {
	var rows []row
	for _, check := range checks {
		result := cell{text: "fails", tone: bad}
		if check.Passes {
			result = cell{text: "passes", tone: good}
		}
		rows = append(rows, row{{text: check.Plugin}, result, {text: check.Evidence}})
	}
	if len(rows) > 0 {
		p.blank()
		p.table([]string{"CHECK", "RESULT", "EVIDENCE"}, rows)
	}
}

func scores(p *Page, s *report.Scores) {
	if s == nil || s.Rival == "" {
		return
	}
	line := func(r report.Score) row {
		lead := "0"
		if r.Lead() != 0 {
			lead = fmt.Sprintf("%+d", r.Lead())
		}
		return cells(cmp.Or(r.Plugin, "TOTAL"), fmt.Sprint(r.Node), fmt.Sprint(r.Rival), lead, r.Evidence)
	}
	var rows []row
	var equal report.Score
	equals := 0
	for _, r := range s.Plugins {
		// A preference that both nodes meet still answers "which terms counted".
		if p.Wide || r.Lead() != 0 || r.Node > 0 && r.Preferred {
			rows = append(rows, line(r))
		} else {
			equal.Node += r.Node
			equal.Rival += r.Rival
			equals++
		}
	}
	equal.Plugin = phrase.Count(equals, "equal score")
	if equals > 0 {
		rows = append(rows, line(equal))
	}
	// Node names can be long, and the evidence needs the room.
	first := p.short(s.Node)
	second := p.short(s.Rival)
	if columns(first+second) > p.width()/4 {
		first = "THIS"
		second = "RIVAL"
	}
	p.blank()
	p.table([]string{"SCORE", first, second, "LEAD", "EVIDENCE"}, append(rows, line(s.Total)))
}
