package drain

import (
	"context"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Course is one way in which the scheduler's ties fall during a drain. In the zero Course, names break them.
type Course struct {
	byLot bool
	seed  int
}

// Assess is the package's Assess, on this course.
func (c Course) Assess(ctx context.Context, w *whatif.World, nodes []string) (*Assessment, error) {
	if c.byLot {
		w.Chance().RandomizeTies(c.seed)
		defer w.Chance().BreakTiesByName()
	}
	return Assess(ctx, w, nodes)
}

// CourseFinder finds the course that --drain would follow, within the limits for one answer. The zero CourseFinder
// replays nothing.
type CourseFinder struct{ effort whatif.Effort }

// NewCourseFinder returns one for drains that were asked about.
func NewCourseFinder() *CourseFinder { return &CourseFinder{effort: limits.CoursesEffort} }

// NewSurveyCourseFinder returns one for an answer that plays many drains unasked. A large cluster has too many.
func NewSurveyCourseFinder(w *whatif.World) *CourseFinder {
	if w.State().Nodes.Len() > limits.LargeCluster {
		return &CourseFinder{}
	}
	return NewCourseFinder()
}

// Likeliest returns the course on which the drain of some nodes ends as it most often does. It leaves w as it is.
func (f *CourseFinder) Likeliest(ctx context.Context, w *whatif.World, nodes []string) (Course, error) {
	change := prove.WhatIf{Start: w, Play: func(fork *whatif.World) (prove.Ending, error) {
		if err := fork.Drain(ctx, nodes); err != nil {
			return prove.Ending{}, err
		}
		return prove.EndingOf(fork), nil
	}}
	granted := min(f.effort, limits.WhatIfReplayEffort)
	effort := granted - change.Unmetered()
	if effort <= 0 {
		return Course{}, nil
	}
	defer func() { f.effort -= granted - effort }()

	first := w.Fork()
	stop := effort.Meter(first)
	foreseen, err := change.Play(first)
	stop()
	if err != nil || !first.PodsChangedSince(w) {
		return Course{}, err
	}
	seed, found := change.Replay(&effort, foreseen, first.Harm()).Likelier()
	return Course{byLot: found, seed: seed}, ctx.Err()
}

// Evictions returns what the drain of some nodes makes of each pod on its likeliest course. It leaves w as it is.
func (f *CourseFinder) Evictions(ctx context.Context, w *whatif.World, nodes []string) (whatif.Evictions, error) {
	evictions, err := w.TryDrain(ctx, nodes)
	if err != nil {
		return nil, err
	}
	// Ties matter only to a pod that waits for the replacements of others, which then have gone before it.
	waits := func(e whatif.Eviction) bool { return len(e.Budgets) == 1 }
	goes := func(e whatif.Eviction) bool { return e.Outcome != report.DrainBlocked }
	if !slices.ContainsFunc(evictions, waits) || !slices.ContainsFunc(evictions, goes) {
		return evictions, nil
	}
	course, err := f.Likeliest(ctx, w, nodes)
	if err != nil || !course.byLot {
		return evictions, err
	}
	a, err := course.Assess(ctx, w.Fork(), nodes)
	if err != nil {
		return nil, err
	}
	return a.Evictions, nil
}
