package advise

import (
	"context"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// trim removes the steps and nodes that turn out not to be needed: as many pods land without them, with no more harm.
func trim(ctx context.Context, eval *evaluator, best attempt) attempt {
	long := len(best.steps) >= limits.ManyGroups
	// A node too many costs little, and each count that is tried plays a large incident again.
	keptBack := max(eval.effort-limits.TrimEffort, 0)
	for i, s := range slices.Backward(best.steps) {
		switch {
		case s.addsNodes():
			best = withFewerNodes(ctx, eval, best, i, keptBack)
		case long && s.forOneWorkload() && eval.gain(best, s.onlyFor) > 0:
			// To play a long plan again for each workload's own step would take the square of their number.
		case eval.effort > 0:
			if shorter, asGood := eval.tryInstead(ctx, slices.Delete(slices.Clone(best.steps), i, i+1), best); asGood {
				best = shorter
			}
		}
	}
	return best
}

// withFewerNodes lowers the count of one step, without spending the effort that is kept back. grow seldom adds many too
// many, so it starts with one fewer, and takes twice as many each time that works.
func withFewerNodes(ctx context.Context, eval *evaluator, best attempt, at int, keptBack whatif.Effort) attempt {
	nodes, _ := best.steps[at].newNodes()
	tooFew := -1
	for cut := 1; nodes.Count > tooFew+1 && eval.effort-keptBack > limits.PlacingEffort(best.places); {
		fewer := nodes
		fewer.Count = max(nodes.Count-cut, tooFew+1)
		steps := slices.Delete(slices.Clone(best.steps), at, at+1)
		if fewer.Count > 0 {
			steps = slices.Insert(steps, at, adding(fewer))
		}
		smaller, asGood := eval.tryInstead(ctx, steps, best)
		if !asGood {
			tooFew = fewer.Count
			cut = 1
			continue
		}
		best = smaller
		nodes = fewer
		cut *= 2
	}
	return best
}
