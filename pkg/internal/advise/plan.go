package advise

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// planner finds one set of steps for many workloads, whose pods compete for the same room.
// It takes no step that does harm: that is a decision for a person.
type planner struct {
	adviser *Adviser
	eval    *evaluator
	// down holds the Services that are down, by the workloads that they are for.
	down map[report.Ref][]*diagnose.DeadEnd
	// keepsNodes rules out the deletion of dead Nodes.
	keepsNodes bool
}

// Plan returns the steps that get most of the workloads' pods to serve, or nil if there is nothing to prove.
// down holds the Services that have no ready endpoint, by the workloads that they are for.
func (a *Adviser) Plan(
	ctx context.Context, workloads []*diagnose.Workload, down map[report.Ref][]*diagnose.DeadEnd,
) (*report.Plan, error) {
	var groups []*group
	for _, w := range workloads {
		if heldBack := w.HeldBack(); heldBack > limits.HeldBack {
			a.exam.Gap(report.GapPlan, "%s is left out: %s", phrase.Short(w.Ref), tooManyHeldBack(heldBack))
			continue
		}
		for _, d := range lists.Filter(w.Waiting, provable) {
			groups = append(groups, a.group(d))
		}
	}
	held := lists.Filter(workloads, func(w *diagnose.Workload) bool { return len(w.Remedies()) > 0 })
	corrections := serviceFixes(workloads, down)
	if len(groups)+len(held)+len(corrections) == 0 {
		return nil, nil
	}
	lendModels(groups)
	eval, err := a.newEvaluator(ctx, groups...)
	if err != nil {
		return nil, err
	}
	eval.effort = max(eval.effort, limits.PlanEffort(len(groups)+len(held)))
	plan := planner{adviser: a, eval: eval, down: down}
	steps, err := plan.release(ctx, held)
	if err != nil {
		return nil, err
	}
	if len(steps)+len(corrections) == 0 && !slices.ContainsFunc(eval.pods(), diagnose.WaitsIn(eval.base)) {
		return nil, nil
	}
	best := plan.search(ctx, steps)
	best = plan.keepingNodes(ctx, steps, best)
	best = plan.withServiceFixes(ctx, best, corrections)
	best = plan.deletionsLast(ctx, best)
	if eval.effort <= 0 {
		a.exam.Gap(report.GapPlan, "the search was cut short; the plan is proven, but another may need fewer steps or place more pods")
	}
	return plan.report(ctx, best, workloads), ctx.Err()
}

// search adds to some steps the gentle ones, then nodes, then firmer ones, and removes what turns out not to be needed.
func (plan planner) search(ctx context.Context, steps []step) attempt {
	best := plan.withoutHarm(ctx, plan.addGentleSteps(ctx, steps))
	best = grow(ctx, plan.eval, best)
	best = plan.takeFirmerSteps(ctx, best)
	return trim(ctx, plan.eval, withoutIdleSteps(ctx, plan.eval, best))
}

func (plan planner) allows(c candidate) bool {
	return !plan.keepsNodes || !c.has(obstacle.DeleteDeadNodes)
}

func serviceFixes(workloads []*diagnose.Workload, down map[report.Ref][]*diagnose.DeadEnd) (fixes []obstacle.Remedy) {
	var deadEnds []*diagnose.DeadEnd
	for _, w := range workloads {
		deadEnds = append(deadEnds, down[w.Ref]...)
	}
	for _, d := range lists.Distinct(deadEnds) {
		if d.Fix != nil {
			fixes = append(fixes, *d.Fix)
		}
	}
	return fixes
}

// withServiceFixes adds the steps that place no pod, but lead a Service to its pods.
func (plan planner) withServiceFixes(ctx context.Context, best attempt, fixes []obstacle.Remedy) attempt {
	steps, err := stepsFor(plan.eval.base, target{}, fixes)
	if err != nil || len(steps) == 0 {
		return best
	}
	if next, asGood := plan.eval.tryInstead(ctx, slices.Concat(best.steps, steps), best); asGood {
		return next
	}
	return best
}

// release returns the steps for pods that are held up elsewhere than at the scheduler, and takes on the pods that
// would then wait.
func (plan planner) release(ctx context.Context, held []*diagnose.Workload) (steps []step, _ error) {
	eval := plan.eval
	for _, w := range held {
		pods := lists.Distinct(lists.FlatMap(w.Problems, diagnose.Problem.Affects))
		more, err := stepsFor(eval.base, target{w.Ref, w.Pods}, w.Remedies())
		if err != nil || slices.ContainsFunc(more, step.lacksCommand) {
			continue
		}
		sample := &corev1.Pod{}
		if len(pods) > 0 {
			sample = pods[0]
		}
		if len(eval.base.Scheduler().UnreadInputs(sample)) > 0 {
			continue
		}
		for _, s := range more {
			s.onlyFor = w.Ref
			steps = append(steps, s)
		}
		eval.held[w.Ref] = len(pods)
		eval.rootOwners = append(eval.rootOwners, w.Ref)
	}
	eval.rootOwners = lists.Distinct(eval.rootOwners)
	if len(steps) == 0 {
		return nil, nil
	}
	eval.start = eval.outcome(eval.base)
	released := eval.try(ctx, steps)
	exam := diagnose.NewExaminer(released.world, cmp.Or(eval.exam.WhatIf, &report.WhatIf{}), eval.exam.Shell)
	for _, rootOwner := range eval.rootOwners {
		if eval.start.replicas[rootOwner].Waiting > 0 || released.replicas[rootOwner].Waiting == 0 {
			continue
		}
		w := exam.Workload(rootOwner, exam.Index.Pods(rootOwner))
		if err := w.Examine(ctx); err != nil {
			return nil, err
		}
		for _, d := range lists.Filter(w.Waiting, provable) {
			eval.groups = append(eval.groups, &group{Diagnosis: d, rootOwner: rootOwner, models: modelsFor(d)})
		}
	}
	return steps, nil
}
