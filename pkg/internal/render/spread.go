package render

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// spreadsInFull is how many targets get a layout each. More are listed as an audit lists them.
const spreadsInFull = 2

// spreadRoom is how many of each thing a screen shows.
type spreadRoom struct{ domains, nodes, losses, moves, subjects, findings int }

// spreadRooms go from ample to bare. What is wrong gives way last.
var spreadRooms = []spreadRoom{
	{domains: 12, nodes: 5, losses: 5, moves: 5, subjects: 30, findings: 8},
	{domains: 8, nodes: 2, losses: 3, moves: 3, subjects: 20, findings: 6},
	{domains: 6, nodes: 1, losses: 3, moves: 2, subjects: 14, findings: 5},
	{domains: 5, losses: 3, moves: 2, subjects: 12, findings: 4},
	{domains: 4, losses: 2, moves: 1, subjects: 12, findings: 3},
	{domains: 3, losses: 1, moves: 1, subjects: 10, findings: 2},
	{domains: 2, losses: 1, moves: 1, subjects: 6, findings: 1},
	{domains: 2, losses: 1, subjects: 4},
}

// spreadScreen draws the answer of `spread`, in as much detail as fits a screen.
func spreadScreen(p *Page, r *report.Report) {
	onOneScreen(p, spreadRooms, func(draft *Page, room spreadRoom) { spreadView{draft, room}.write(r) })
}

type spreadView struct {
	*Page
	room spreadRoom
}

func (v spreadView) write(r *report.Report) {
	targets := lists.Filter(r.Spreads, func(s report.Spread) bool { return s.Summary != "" })
	if len(targets) == 0 || len(targets) > spreadsInFull && !v.Wide || len(targets) > 1 && v.brevity >= cramped {
		v.audit(r)
	} else {
		if len(targets) == 1 || r.WhatIf != nil {
			v.opening(r, spreadTodo(r))
		}
		for i := range targets {
			if len(targets) > 1 {
				v.blank()
				v.headline(targets[i].Summary)
			}
			v.target(&targets[i])
		}
	}
	whatIfNodes(v.Page, r, v.room.domains)
	if len(targets) == 0 {
		v.auditFindings(r.Findings, v.room.findings)
	} else {
		v.findings(r.Findings, v.room.findings)
	}
	v.gaps(r.Gaps)
	v.blank()
	v.next(r.Next)
}

// spreadTodo is the change that would save the most exposed entry, or else the general remedy for that.
func spreadTodo(r *report.Report) todo {
	if len(r.Spreads) == 0 || r.Spreads[0].Down {
		return nil
	}
	if fix := r.Spreads[0].Safeguard; fix != nil {
		return adviceOfFix(*fix, "the fix").todo(r)
	}
	return remedyOf(r.Findings, report.ReplacementsDoNotFit)
}

func (v spreadView) target(s *report.Spread) {
	for _, layout := range s.Layouts {
		v.layout(layout)
	}
	if s.Pods > 0 && len(s.Layouts) > 0 {
		if !s.Topologies[0].Partial {
			v.paragraph(0, skews(s))
		}
		if !s.EndpointsOnly && v.brevity < bare {
			v.item(cell{text: "Spread by: "}, spreadBy(s, v.limit(len(s.SpreadBy), v.room.domains))+".")
		}
	}
	for _, note := range s.Notes {
		v.paragraph(0, note)
	}
	for _, traffic := range s.Traffic {
		if v.brevity < cramped || v.brevity == cramped && traffic.Busiest.Times > 1 {
			v.traffic(traffic)
		}
	}
	if s.ClientIPAffinity {
		v.paragraph(0, "sessionAffinity: ClientIP keeps each client address on one pod. So a pod's traffic depends on its clients, "+
			"not on the spread. All traffic through one proxy goes to one pod.")
	}
	v.losses(s)
	v.moves(s)
}

func spreadBy(s *report.Spread, shown int) string {
	ways := slices.Clone(s.SpreadBy[:shown])
	switch {
	case len(s.SpreadBy) == 0:
		return "nothing. It has no spread constraint or anti-affinity, and no default one is known to apply"
	case shown < len(s.SpreadBy):
		ways = append(ways, phrase.Count(len(s.SpreadBy)-shown, "more rule"))
	}
	return strings.Join(ways, "; ")
}

func skews(s *report.Spread) string {
	var parts []string
	for _, topology := range s.Topologies {
		part := fmt.Sprintf("%d by %s", topology.Skew, phrase.DomainNoun(topology.Key))
		if topology.SkewOf != nil {
			part += " (as the constraint of " + phrase.Short(*topology.SkewOf) + " counts)"
		}
		parts = append(parts, part)
	}
	return "Skew: " + strings.Join(parts, ", ") + "."
}

func (v spreadView) losses(s *report.Spread) {
	counts := map[string]int{}
	shown := lists.Filter(s.Losses, func(loss report.Loss) bool {
		counts[loss.Key]++
		// Beside another topology, the worst node stands for them all.
		return counts[loss.Key] == 1 ||
			counts[loss.Key] <= v.room.losses && (loss.Key != corev1.LabelHostname || len(s.Topologies) == 1)
	})
	if len(shown) == 0 {
		return
	}
	if v.limit(len(s.Losses), len(shown)) > len(shown) && v.brevity < cramped {
		shown = s.Losses
	}
	rows := lists.Map(shown, func(loss report.Loss) row { return lossRow(s, loss) })
	v.blank()
	header := []string{"IF LOST", "STILL READY", "REPLACED", "DRAIN", "BECAUSE"}
	if !slices.ContainsFunc(rows, func(r row) bool { return r[len(r)-1].text != "" }) {
		header[len(header)-1] = ""
	}
	v.table(header, rows)
	if hidden := len(s.Losses) - len(rows); hidden > 0 {
		v.paragraph(0, fmt.Sprintf("… and %d more, none of them worse; %s shows all.", hidden, v.fuller()))
	}
}

var drainTones = map[report.Drain]tone{report.DrainBlocked: bad}

func lossRow(s *report.Spread, loss report.Loss) row {
	left := cell{text: fmt.Sprintf("%d of %d", s.Ready-loss.ReadyLost, max(s.Wanted, s.Pods))}
	replaced := cell{text: none}
	if loss.ReadyLost == s.Ready {
		left.tone = bad
	}
	switch {
	case loss.Fit == report.FitUnknown:
		replaced = cell{text: "unknown", tone: caution}
	case loss.Fit == report.FitNotAll:
		replaced = cell{text: fmt.Sprintf("%d of %d", loss.Replaced, loss.Displaced), tone: bad}
	case loss.Displaced > 0:
		replaced = cell{text: fmt.Sprintf("%d of %d", loss.Replaced, loss.Displaced), tone: good}
	}
	because := phrase.Clauses(append([]string{loss.Reason}, phrase.Shorts(loss.Budgets)...)...)
	drain := cell{text: strings.ToLower(string(loss.Drain)), tone: drainTones[loss.Drain]}
	return row{{text: phrase.Domain(loss.Key, loss.Domain)}, left, replaced, drain, {text: because}}
}

func (v spreadView) moves(s *report.Spread) {
	if len(s.Moves) == 0 && s.NoMove == "" {
		return
	}
	v.blank()
	if len(s.Moves) > 0 {
		advice := ""
		if len(s.Moves) > 1 && s.Moves[0].Wait == "" {
			advice = "; wait for each replacement to be ready"
		}
		v.paragraph(0, "To even it out, evict "+phrase.Count(len(s.Moves), "pod")+" (simulated"+advice+"):")
	}
	shown := v.limit(len(s.Moves), v.room.moves)
	for i, move := range s.Moves[:shown] {
		v.numbered(i+1, fmt.Sprintf("From %s to %s:", move.From, destination(move)), nil)
		v.command(7, move.Command)
		if move.Wait != "" && i+1 < len(s.Moves) {
			v.command(7, move.Wait)
		}
	}
	v.more(len(s.Moves)-shown, "eviction")
	if s.NoMove != "" {
		v.paragraph(0, s.NoMove)
	}
	switch {
	case s.Constraint == "":
		v.harm(2, s.Object.Namespace, s.ConstraintHarm)
	case v.brevity == bare:
		v.paragraph(2, v.fullerHas("the command"))
	default:
		v.command(2, s.Constraint)
	}
}

func destination(move report.Move) string {
	if len(move.Or) == 0 {
		return move.To
	}
	return move.To + ", or to a node with the same score, such as " + phrase.Or(move.Or)
}
