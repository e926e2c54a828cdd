package question

import (
	"context"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// replayer plays one scenario again and again.
type replayer struct {
	// unplayed is the question before the scenario, with a World that no longer changes.
	unplayed Question
	supposed report.WhatIf
	scenario Scenario
}

func newReplayer(q *Question, s Scenario) replayer {
	r := replayer{unplayed: *q, supposed: *q.WhatIf, scenario: s}
	r.unplayed.World = q.World.Fork()
	r.unplayed.Scope.Targets = slices.Clone(q.Scope.Targets)
	return r
}

// playAndReplay plays the scenario, and then finds out whether the scheduler's ties could have it end otherwise. The
// first play breaks ties by name, which may be a rare course. The answer follows the likeliest.
func (q *Question) playAndReplay(ctx context.Context, r replayer) error {
	change := r.whatIf(ctx)
	effort := limits.WhatIfReplayEffort - change.Unmetered()
	stop := effort.Meter(q.World)
	if err := q.play(ctx, r.scenario); err != nil {
		return err
	}
	stop()
	q.harm = q.World.Harm()
	if effort <= 0 {
		return nil
	}
	seed, found := q.replay(change, effort).Likelier()
	if !found {
		return ctx.Err()
	}
	w := r.unplayed.World.Fork()
	w.Chance().RandomizeTies(seed)
	likeliest, err := r.playOn(ctx, w)
	if err != nil {
		return err
	}
	w.Chance().BreakTiesByName()
	*q = *likeliest
	q.replay(change, effort)
	return ctx.Err()
}

func (r replayer) playOn(ctx context.Context, w *whatif.World) (*Question, error) {
	q := r.unplayed
	q.World = w
	q.State = w.State()
	q.WhatIf = new(r.supposed)
	q.Scope.Targets = slices.Clone(q.Scope.Targets)
	return &q, q.play(ctx, r.scenario)
}

// whatIf is the scenario in the form in which the prover replays it.
func (r replayer) whatIf(ctx context.Context) prove.WhatIf {
	play := func(w *whatif.World) (prove.Ending, error) {
		played, err := r.playOn(ctx, w)
		if err != nil {
			return prove.Ending{}, err
		}
		return played.ending(), nil
	}
	return prove.WhatIf{Start: r.unplayed.World, Manifests: len(r.scenario.Manifests), Play: play}
}

// replay gives a question that has been played its ties and its possible harm.
func (q *Question) replay(change prove.WhatIf, effort whatif.Effort) prove.Replays {
	replays := change.Replay(&effort, q.ending(), q.World.Harm())
	q.harm = replays.Harm
	q.WhatIf.Ties = replays.Ties
	return replays
}

func (q *Question) ending() prove.Ending {
	end := prove.EndingOf(q.World)
	end.MostReplicas = ptr.Deref(q.WhatIf.MaxReplicas, 0)
	return end
}
