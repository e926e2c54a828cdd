package drain

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Proof is a blocker's remedy, and what the prover has to say of its commands.
type Proof struct {
	remedy string
	result prove.Result
}

// Attach replaces the remedy of a finding.
func (p *Proof) Attach(f *report.Finding, shell kubectl.Shell) {
	f.Remedy = p.remedy
	p.result.Attach(f, shell)
}

// Adviser gives blockers a proven remedy, within the limits for one answer.
type Adviser struct {
	prover *prove.Prover
	effort whatif.Effort
}

// NewAdviser returns one that plays changes with prover.
func NewAdviser(prover *prove.Prover) *Adviser {
	return &Adviser{prover: prover, effort: limits.DrainAdviceEffort}
}

// Advise looks for the remedies of all blockers of a drain.
func (adv *Adviser) Advise(ctx context.Context, a *Assessment) error {
	cost := a.before.Costs().Replacing(a.Evictions.Pods()...)
	if len(a.nodes) == 1 && slices.ContainsFunc(a.Blockers, Blocker.lacksRoom) && adv.effort.Spend(cost) {
		if err := a.tryNewNode(ctx); err != nil {
			return err
		}
	}
	// What stops the drain has the first claim on the effort.
	var stopping, unowned []*Blocker
	for i := range a.Blockers {
		switch b := &a.Blockers[i]; {
		case b.Stops():
			stopping = append(stopping, b)
		case b.Reason == report.BlockerNoController:
			unowned = append(unowned, b)
		}
	}
	for _, b := range append(stopping, lists.First(unowned, limits.RecreatedPods)...) {
		b.Proof = b.failOver(a.nodes)
		err := adv.try(ctx, a.before, b, drainTrial{
			nodes:    a.nodes,
			cost:     cost,
			getsPast: func(after *whatif.World) bool { return a.getsPast(ctx, after, b) },
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Advisable reports whether an Adviser might find a command for some blocker.
func (a *Assessment) Advisable() bool {
	return slices.ContainsFunc(a.Blockers, func(b Blocker) bool {
		return b.Stops() || b.Reason == report.BlockerNoController
	})
}

// AdviseAhead looks for the remedy of a blocker from OfBudgets, which no drain has met yet. It supposes a drain of the
// first pod's node that takes only the pods of the same budget.
func (adv *Adviser) AdviseAhead(ctx context.Context, w *whatif.World, b *Blocker) error {
	pod := b.Pods[0]
	nodes := []string{pod.Spec.NodeName}
	return adv.try(ctx, w, b, drainTrial{
		nodes: nodes,
		cost:  w.Costs().Replacing(b.Pods...),
		getsPast: func(after *whatif.World) bool {
			evictions, err := after.TryDrain(ctx, nodes, pod)
			return err == nil && b.passedIn(evictions)
		},
	})
}

// drainTrial is the drain by which a change is judged, where asking the budget does not tell.
type drainTrial struct {
	nodes    []string
	cost     whatif.Effort
	getsPast prove.Goal
}

// goalOf is what a candidate must bring about.
func (trial drainTrial) goalOf(c candidate) prove.Goal {
	return func(after *whatif.World) bool {
		if c.clears != nil && !c.clears(after) {
			return false
		}
		return !c.drainsAgain || trial.getsPast(after)
	}
}

// try keeps the first candidate that clears the blocker however ties fall, with no more harm than it may do.
func (adv *Adviser) try(ctx context.Context, w *whatif.World, b *Blocker, trial drainTrial) error {
	for _, c := range b.candidates(w, trial.nodes) {
		if c.drainsAgain && !adv.effort.Spend(trial.cost) {
			// The next candidate gives up more, and is right only once this one has failed.
			return nil
		}
		result, err := adv.prover.From(w).Only(c.settles...).Run(ctx, c.change, trial.goalOf(c))
		if err != nil {
			return err
		}
		if result.Certain() && result.Suits(c.purpose) {
			b.Proof = &Proof{remedy: c.remedy, result: result}
			return nil
		}
	}
	return nil
}

// getsPast plays the drain again after a change. The budget must no longer stop it, and the new pods must not
// take the room that other workloads had.
func (a *Assessment) getsPast(ctx context.Context, changed *whatif.World, b *Blocker) bool {
	w := changed.Fork()
	if a.repeat(ctx, w) != nil || !b.passedIn(w.Evictions()[len(changed.Evictions()):]) {
		return false
	}
	own := b.state.RootOwner(b.Pods[0])
	others := lists.Count(w.Unplaced(), func(pod *corev1.Pod) bool { return w.State().RootOwner(pod) != own })
	return others <= a.unplaced
}

// passedIn reports whether the blocker's budget is known to let all of these pods through.
func (b Blocker) passedIn(evictions whatif.Evictions) bool {
	return !slices.ContainsFunc(evictions, func(e whatif.Eviction) bool {
		held := e.Outcome == report.DrainBlocked || e.Outcome == report.DrainUnknown
		return held && slices.Contains(e.Budgets, b.Object)
	})
}
