package advise

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
)

// gentle holds for the corrections that restore what was evidently meant.
func gentle(kind obstacle.RemedyKind) bool {
	return kind <= obstacle.ChangeStrategy || kind == obstacle.DeleteDeadNodes || kind == obstacle.AddNodes
}

func (plan planner) addGentleSteps(ctx context.Context, steps []step) []step {
	correctable := func(node obstacle.RejectedNode) bool {
		return node.Has(obstacle.Cordon, obstacle.Spread) ||
			slices.ContainsFunc(node.Obstacles, func(o obstacle.Obstacle) bool { return len(o.NearMisses) > 0 })
	}
	// Pods that only lack room need no search: new nodes are tried for them anyway.
	groups := lists.Filter(plan.eval.groups, func(g *group) bool {
		return g.BlocksRollout || len(g.NodesWhere(correctable)) > 0
	})
	for _, members := range plan.byCause(groups) {
		fruitless := 0
		for _, g := range members {
			if fruitless == limits.Sampled {
				break
			}
			found := lists.Filter(plan.adviser.seek(ctx, plan.eval, g, gentle), plan.allows)
			known := len(steps)
			if len(found) > 0 {
				steps = plan.with(steps, g, widest(found))
			}
			fruitless++
			if len(steps) > known {
				fruitless = 0
			}
		}
	}
	return steps
}

// withoutHarm plays steps, less any that would do harm after those before it.
func (plan planner) withoutHarm(ctx context.Context, steps []step) attempt {
	return plan.addHarmless(ctx, plan.eval.start, steps)
}

// addHarmless adds steps to an attempt: all at once if that does no harm, and else in smaller batches.
func (plan planner) addHarmless(ctx context.Context, kept attempt, steps []step) attempt {
	eval := plan.eval
	all := eval.try(ctx, slices.Concat(kept.steps, steps))
	if len(all.steps) == len(kept.steps)+len(steps) && eval.judge(ctx, all).Suits(prove.Routine) {
		return all
	}
	if len(steps) < 2 {
		return kept
	}
	size := 1
	if len(steps) >= limits.ManyGroups {
		size = (len(steps) + 1) / 2
	}
	for batch := range slices.Chunk(steps, size) {
		if eval.effort > 0 || len(eval.rootOwners) < limits.ManyGroups {
			kept = plan.addHarmless(ctx, kept, batch)
		}
	}
	return kept
}

// widest returns the least invasive candidate, in the variant that changes the most nodes.
func widest(candidates []candidate) candidate {
	equal := lists.Filter(candidates, func(c candidate) bool { return c.rank() == candidates[0].rank() })
	return slices.MaxFunc(equal, func(a, b candidate) int { return cmp.Compare(a.nodes, b.nodes) })
}

// with returns steps and those commands of a candidate that they lack.
func (plan planner) with(steps []step, g *group, c candidate) []step {
	more, err := stepsFor(plan.eval.base, g.target(), c.remedies)
	if err != nil || slices.ContainsFunc(more, step.lacksCommand) {
		return steps
	}
	for i := range more {
		if more[i].edited == g.rootOwner {
			more[i].onlyFor = g.rootOwner
		}
	}
	known := func(s step) bool { return s.addsNodes() || slices.ContainsFunc(steps, s.same) }
	return slices.Concat(steps, lists.Except(more, known))
}

// takeFirmerSteps changes a workload's own rules, where that places pods that nothing gentler did. For a Service
// that would stay down, it also moves pods and relaxes rules.
func (plan planner) takeFirmerSteps(ctx context.Context, best attempt) attempt {
	for _, members := range plan.byCause(plan.eval.groups) {
		fruitless := 0
		for i, g := range members {
			if best.replicas[g.rootOwner].Waiting == 0 || plan.eval.effort <= 0 {
				continue
			}
			g.passedOver = fruitless == limits.Sampled
			if g.passedOver {
				continue
			}
			next, taken := plan.withFirmerStep(ctx, best, g)
			if taken == nil {
				fruitless++
				continue
			}
			fruitless = 0
			best = plan.withLikeSteps(ctx, next, members[i+1:], *taken)
		}
	}
	return best
}

// mayTake reports whether a candidate is gentle enough for what is at stake for the group.
func (plan planner) mayTake(best attempt, g *group, c candidate) bool {
	firmest := obstacle.AddLabel
	downForWantOfPods := !lists.Every(plan.down[g.rootOwner], (*diagnose.DeadEnd).OwnFault)
	if downForWantOfPods && best.replicas[g.rootOwner].Ready == 0 {
		firmest = obstacle.RelaxRule
	}
	allowed := func(r obstacle.Remedy) bool { return r.Kind <= firmest || r.Kind == obstacle.AddNodes }
	return lists.Every(c.remedies, allowed) && plan.allows(c)
}

// withFirmerStep adds the first of a group's candidates that places more pods, with no more harm. It returns that
// candidate too, or nil.
func (plan planner) withFirmerStep(ctx context.Context, best attempt, g *group) (attempt, *candidate) {
	eval := plan.eval
	type trial struct {
		commands  []action.Action
		addsNodes bool
	}
	var tried []trial
	for _, c := range plan.adviser.candidates(ctx, eval, g) {
		if len(tried) == limits.FirmerSteps {
			break
		}
		if !plan.mayTake(best, g, c) {
			continue
		}
		steps := plan.with(best.steps, g, c)
		// Many candidates differ only in their nodes, which grow chooses anyway.
		again := slices.ContainsFunc(tried, func(t trial) bool {
			return t.addsNodes == c.has(obstacle.AddNodes) && reflect.DeepEqual(t.commands, actionsOf(steps))
		})
		if again || len(steps) == len(best.steps) {
			continue
		}
		tried = append(tried, trial{actionsOf(steps), c.has(obstacle.AddNodes)})
		next := grow(ctx, eval, eval.try(ctx, steps))
		if next.places > best.places && !eval.noWorse(next, best) {
			next = withRoomForOthers(ctx, eval, next, c)
		}
		if next.places > best.places && eval.noWorse(next, best) {
			return next, &c
		}
	}
	return best, nil
}

// withRoomForOthers adds a candidate's own nodes to an attempt that does harm, until it does none. grow would not: the
// pods land without them, but only by preempting others that then have nowhere to go.
func withRoomForOthers(ctx context.Context, eval *evaluator, harmful attempt, c candidate) attempt {
	var shapes []action.AddNodes
	for _, r := range c.remedies {
		if shape, adds := r.Action.(action.AddNodes); adds {
			shapes = append(shapes, shape)
		}
	}
	for each := 1; len(shapes) > 0 && each <= limits.FewNodes && eval.effort > 0; each *= 2 {
		roomier := eval.try(ctx, withNodes(harmful.steps, shapes, each))
		if roomier.places >= harmful.places && prove.Routine.Accepts(eval.harm(roomier)) {
			return roomier
		}
	}
	return harmful
}
