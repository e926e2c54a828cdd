package cmd_test

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// accountOf lists what a report says of the things that stop a drain or make it unsafe, word for word. It leaves out
// the findings in which spread repeats a budget for each workload.
func accountOf(r *report.Report) (said []string) {
	for _, f := range r.Findings {
		ofBudget := f.Objects[0].Kind == "PodDisruptionBudget"
		if ofBudget || slices.Contains([]report.Code{report.StuckTerminating, report.Unowned, report.LocalDataLost}, f.Code) {
			said = append(said, fmt.Sprintln(f.Code, f.Causes, f.Message, f.Remedy, f.Commands, f.Harm))
		}
	}
	slices.Sort(said)
	return said
}

// blockersOf lists what holds a node's drain. Only `why node/` works out why a pod finds no room.
func blockersOf(n report.NodeStatus) (said []string) {
	for _, b := range n.Blockers {
		if b.Reason == report.BlockerNoRoom {
			b.Message = ""
			b.Remedy = ""
			b.Commands = nil
		}
		said = append(said, fmt.Sprintln(b.Reason, b.Object, b.Message, b.Remedy, b.Commands, b.Harm))
	}
	return said
}

func (s *survey) compareAccountsOfDrain(node string) {
	drain := "--drain node/" + node
	named := s.ask("why node/" + node)
	played := s.ask("why -A", drain)
	account := accountOf(named)
	s.t.Logf("the drain of %s has %d blockers", node, len(account))
	agree(s, "the account of "+drain, map[string][]string{
		"why node/": account,
		"spread":    accountOf(s.ask("spread -A", drain)),
		"nodes":     accountOf(s.ask("nodes", drain)),
	})
	// why also reports stuck pods that the drain does not meet.
	for _, said := range account {
		if !slices.Contains(accountOf(played), said) {
			s.t.Errorf("why -A %s does not say what why node/ does: %s", drain, said)
		}
	}

	status := named.Nodes[0]
	list := s.ask("nodes")
	if !slices.Contains(list.Removable, node) {
		listed := list.Nodes[slices.IndexFunc(list.Nodes, func(n report.NodeStatus) bool { return n.Name == node })]
		agree(s, "what holds "+node, map[string][]string{"why node/": blockersOf(status), "nodes": blockersOf(listed)})
		agree(s, "the verdict on "+node, map[string]report.NodeVerdict{"why node/": status.Verdict, "nodes": listed.Verdict})
	}
	if status.Removable {
		s.wantHarmless(played, status.Harm)
	}

	// What spread says of a budget before any drain is what a drain then finds.
	for _, f := range named.Findings {
		for _, foreseen := range s.ask("spread -A").Findings {
			if f.Code == report.BudgetBlocksDrain && len(foreseen.Causes) > 0 && slices.Equal(f.Causes, foreseen.Causes) {
				agree(s, "why "+f.Objects[0].Name+" refuses", map[string]string{"why node/": f.Message, "spread": foreseen.Message})
			}
		}
	}
}

// compareRemoval drains the nodes that could go together.
func (s *survey) compareRemoval() {
	list := s.ask("nodes")
	if list.Removal == nil {
		return
	}
	command := "why -A"
	for _, node := range list.Removable {
		command += " --drain node/" + node
	}
	s.wantHarmless(decodedReport(s.t, command), list.Removal.Harm)
}

// wantHarmless checks the what-if of a drain that was offered with some harm.
func (s *survey) wantHarmless(played *report.Report, stated []report.Harm) {
	if outcome := played.WhatIf.Outcome; outcome.Drain == report.DrainBlocked {
		s.t.Errorf("the drain of %v is offered, and does not end: %+v", played.WhatIf.DrainedNodes, outcome)
	}
	agree(s, fmt.Sprint("the harm of draining ", played.WhatIf.DrainedNodes), map[string][]string{
		"stated": sureHarm(stated), "played": sureHarm(played.Harm),
	})
}

// sureHarm lists the harm that does not depend on ties.
func sureHarm(harm []report.Harm) (named []string) {
	for _, h := range harm {
		if !h.Possible {
			named = append(named, harmName(h))
		}
	}
	slices.Sort(named)
	return named
}

func harmName(h report.Harm) string {
	return fmt.Sprint(h.Kind, " ", h.Object.Kind, "/", h.Object.Name)
}
