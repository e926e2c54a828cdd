package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
)

// A large incident has few causes. So its plan looks for a remedy on a few members of each, and proves it once on all.

// byCause gathers the groups that the same things keep off their nearest nodes. A few groups are each searched alone.
func (plan planner) byCause(groups []*group) [][]*group {
	if len(plan.eval.groups) < limits.ManyGroups {
		return slices.Collect(slices.Chunk(groups, 1))
	}
	return lists.Group(groups, func(g *group) string {
		servesNoOne := len(plan.down[g.rootOwner]) == 0
		cause := fmt.Sprintln(g.Outdated, g.BlocksRollout, servesNoOne, g.Pods[0].Spec.NodeSelector)
		if len(g.Rejected) == 0 {
			return cause
		}
		for _, o := range g.Rejected[0][0].Obstacles {
			cause += fmt.Sprintln(o.Kind(), len(o.NearMisses) > 0)
			if o.Class == obstacle.Taint || o.Class == obstacle.Labels {
				cause += fmt.Sprintln(o.Cause)
			}
		}
		return cause
	})
}

// withLikeSteps gives the members of a cause that still wait the sort of remedy that helped one of them, all at once.
func (plan planner) withLikeSteps(ctx context.Context, best attempt, members []*group, helped candidate) attempt {
	eval := plan.eval
	steps := best.steps
	for _, g := range members {
		if best.replicas[g.rootOwner].Waiting == 0 || eval.effort <= 0 {
			continue
		}
		for _, c := range plan.adviser.seek(ctx, eval, g, helped.has) {
			if c.includes(helped) && helped.includes(c) && plan.mayTake(best, g, c) {
				steps = plan.with(steps, g, c)
				break
			}
		}
	}
	if len(steps) == len(best.steps) {
		return best
	}
	next := grow(ctx, eval, eval.try(ctx, steps))
	if next.places > best.places && eval.noWorse(next, best) {
		return next
	}
	return best
}

// withoutIdleSteps drops from a long plan, all at once, the steps for workloads that gain nothing.
func withoutIdleSteps(ctx context.Context, eval *evaluator, best attempt) attempt {
	if len(best.steps) < limits.ManyGroups {
		return best
	}
	needed := lists.Except(best.steps, func(s step) bool { return s.forOneWorkload() && eval.gain(best, s.onlyFor) == 0 })
	if len(needed) == len(best.steps) {
		return best
	}
	if shorter, asGood := eval.tryInstead(ctx, needed, best); asGood {
		return shorter
	}
	return best
}

func (s step) forOneWorkload() bool { return s.onlyFor.Name != "" }

// lendModels gives the groups whose nodes were not looked at the kinds of new node that suit the others. Each kind is
// still tried for a pod before it is added.
func lendModels(groups []*group) {
	meant := lists.Distinct(lists.FlatMap(groups, func(g *group) []action.AddNodes { return g.models.meant }))
	for _, g := range groups {
		if len(g.Rejected) == 0 && len(meant) > 0 {
			g.models = nodeModels{meant: lists.First(meant, limits.Shapes), cutShort: true}
		}
	}
}
