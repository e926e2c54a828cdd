package advise

import (
	"context"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// maxChangedInstead is how many workloads a plan changes to do without deleting Nodes. More is far more work than the
// one command, and the plan only names them.
const maxChangedInstead = 5

func (s step) deletesNodes() bool {
	_, deletes := s.Action.(action.DeleteNodes)
	return deletes
}

// keepingNodes looks for a plan that does as much as best without deleting Nodes, which is safe only if their machines
// are off. Where the deletion is still needed it comes last, and names the workloads that could do without it.
func (plan planner) keepingNodes(ctx context.Context, released []step, best attempt) attempt {
	eval := plan.eval
	deletions := lists.Filter(best.steps, step.deletesNodes)
	if len(deletions) == 0 {
		return best
	}
	var changeable []report.Ref
	for _, g := range eval.groups {
		// The scheduler's default constraints are in no template.
		if g.countsDeadNodes() && eval.gain(best, g.rootOwner) > 0 && len(g.Pods[0].Spec.TopologySpreadConstraints) > 0 {
			changeable = append(changeable, g.rootOwner)
		}
	}
	changeable = lists.Distinct(changeable)
	if len(changeable) > maxChangedInstead {
		return withOtherWay(best, changeable)
	}
	plan.keepsNodes = true
	eval.effort = max(eval.effort, limits.SearchEffort/2)
	kept := plan.search(ctx, released)
	if kept.places >= best.places {
		return kept
	}
	unchanged := lists.Except(changeable, func(rootOwner report.Ref) bool {
		return slices.ContainsFunc(kept.steps, func(s step) bool { return s.edited == rootOwner })
	})
	if len(unchanged) < len(changeable) {
		both := grow(ctx, eval, eval.try(ctx, slices.Concat(kept.steps, deletions)))
		deletes := slices.ContainsFunc(both.steps, step.deletesNodes)
		if deletes && both.places >= best.places && eval.noWorse(both, best) {
			return withOtherWay(both, unchanged)
		}
	}
	return withOtherWay(best, changeable)
}

// countsDeadNodes reports whether dead Nodes keep the group's pods off some node, through a spread rule.
func (g *group) countsDeadNodes() bool {
	return slices.ContainsFunc(g.Rejected, func(alike []obstacle.RejectedNode) bool {
		return slices.ContainsFunc(alike[0].Obstacles, obstacle.Obstacle.CountsDeadNodes)
	})
}

func withOtherWay(result attempt, changeable []report.Ref) attempt {
	if len(changeable) == 0 {
		return result
	}
	result.steps = slices.Clone(result.steps)
	deletion := &result.steps[slices.IndexFunc(result.steps, step.deletesNodes)]
	deletion.costs = append(slices.Clip(deletion.costs), "if you cannot be sure of that, set nodeTaintsPolicy: Honor in "+
		phrase.Few(phrase.Shorts(changeable))+" instead (ask about "+phrase.Agree(len(changeable), "it", "each")+" to see how)")
	return result
}

// deletionsLast puts the commands that are safe only if machines are off after all others, if that loses nothing. The
// deletions by force become one step, since they share their caution.
func (plan planner) deletionsLast(ctx context.Context, best attempt) attempt {
	var safe, risky []step
	var forced []report.Ref
	for _, s := range best.steps {
		switch deletion := s.Action.(type) {
		case action.ForceDelete:
			forced = append(forced, deletion...)
		case action.DeleteNodes:
			risky = append(risky, s)
		default:
			safe = append(safe, s)
		}
	}
	if len(forced) > 0 {
		r := diagnose.ForceDeletion(plan.eval.base.State(), lists.Distinct(forced))
		risky = append(risky, step{Action: r.Action, summary: r.Summary, costs: r.Costs})
	}
	steps := slices.Concat(safe, risky)
	if len(risky) == 0 || lists.Every(safe, step.addsNodes) && len(steps) == len(best.steps) {
		return best
	}
	if reordered, asGood := plan.eval.tryInstead(ctx, steps, best); asGood {
		return reordered
	}
	return best
}
