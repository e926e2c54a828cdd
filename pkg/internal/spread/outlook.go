package spread

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// notePredictions marks a Subject whose layout comes from the simulation, and what could overturn that.
func (a *analyser) notePredictions(s *Subject) {
	for _, g := range s.groups {
		if i := slices.IndexFunc(g.pods, a.World.Predicted); i >= 0 {
			s.Predicted = true
			if doubts := a.World.Scheduler().Doubts(g.pods[i]); len(doubts) > 0 {
				s.Doubt = describeDoubts(doubts)
			}
		}
	}
}

func describeDoubts(resources []string) string {
	return "not all " + phrase.And(resources) + " were read"
}

// noteWaiting says in a line why pods have no node. Without the nodes, the scheduler's own message stands.
func (a *analyser) noteWaiting(ctx context.Context, s *Subject) error {
	waiting := slices.DeleteFunc(s.replicas(), func(pod *corev1.Pod) bool { return !cluster.Waiting(pod) })
	if len(waiting) == 0 {
		return nil
	}
	var reason string
	if refusal := cluster.PodCondition(waiting[0], corev1.PodScheduled); !a.atlas.known() && refusal != nil && refusal.Message != "" {
		reason = "the scheduler said: " + refusal.Message
	} else if a.atlas.known() {
		decision, err := a.World.Scheduler().Explain(ctx, waiting[0])
		if err != nil {
			return err
		}
		if decision.Node == "" && decision.Preemption == nil {
			reason = describeCauses(causesOf(a.World.Scheduler(), waiting[0], decision.Nodes)) + "."
		}
	}
	if reason != "" {
		s.Notes = append(s.Notes, fmt.Sprintf("No node for %s: %s", phrase.Count(len(waiting), "pod"), reason))
	}
	return nil
}

// checkChange reports what --without or --drain did to the Subject's pods.
func (a *analyser) checkChange(ctx context.Context, s *Subject, after *aftermath) error {
	t := &trial{subject: s}
	if err := a.judge(ctx, t, after); err != nil {
		return err
	}
	s.Change = &t.Loss
	if len(a.Drained) > 0 {
		a.checkDrain(s)
	}
	if t.Fit == report.FitNotAll {
		s.flag(report.ReplacementsDoNotFit, a.Change+", "+t.shortfall(), t.causes[0].remedy).Severity = report.Error
	}
	return nil
}

// noteAbandoned counts a Service's pods that the change took and nothing replaces among those that it wants.
func (a *analyser) noteAbandoned(s *Subject) {
	gone := slices.DeleteFunc(a.earlier.index.Pods(s.service), func(pod *corev1.Pod) bool {
		return !cluster.Active(pod) || a.Before.ControllerRef(pod) != report.Ref{} || a.state.Get(cluster.RefOf(pod)) != nil
	})
	if len(gone) > 0 {
		s.Wanted += len(gone)
		s.Notes = append(s.Notes, fmt.Sprintf("No controller replaces %s.", phrase.Few(cluster.Names(gone))))
	}
}

// totalChange sums up what --without or --drain did to all displaced pods that were read.
func (a *analyser) totalChange() report.Loss {
	total := report.Loss{Fit: report.FitAll, Displaced: len(a.World.Unreplaced())}
	for _, pod := range a.World.Displaced() {
		if total.Displaced++; a.state.Serving(pod) {
			total.Replaced++
		}
	}
	if total.Replaced < total.Displaced {
		total.Fit = report.FitNotAll
	} else if !a.state.Knows(cluster.Pod, "") || slices.ContainsFunc(a.World.Displaced(), func(pod *corev1.Pod) bool {
		return len(a.World.Scheduler().Doubts(pod)) > 0
	}) {
		total.Fit = report.FitUnknown
	}
	if len(a.Drained) == 0 {
		return total
	}
	total.Drain = report.DrainAllowed
	if !a.state.Knows(cluster.PodDisruptionBudget, "") || !a.state.Knows(cluster.Pod, "") {
		total.Drain = report.DrainUnknown
	}
	for _, finding := range a.World.Findings() {
		if budget := finding.Objects[0]; cluster.PodDisruptionBudget.Is(budget) {
			total.Drain, total.Budgets = report.DrainBlocked, append(total.Budgets, budget)
		}
	}
	return total
}
