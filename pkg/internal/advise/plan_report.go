package advise

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (plan planner) report(ctx context.Context, best attempt, workloads []*diagnose.Workload) *report.Plan {
	eval := plan.eval
	// The search may have used up the replays.
	eval.prover = prove.NewThorough(eval.base)
	verdict := eval.judge(ctx, best)
	r := &report.Plan{Places: best.places, Harm: verdict.Harm, Ties: verdict.Ties}
	for i, proven := range verdict.Steps() {
		s := best.steps[i]
		entry := report.Step{
			Summary: phrase.Capital(s.summary), Commands: proven.Script(eval.exam.Shell), Costs: s.costs,
			WayBack: proven.WayBack(eval.exam.Shell), Edits: forGit(s), UndoneBy: prove.UndoneBy(eval.exam.State, s.Action),
		}
		if nodes, adds := s.newNodes(); adds {
			entry.AddNodes = new(report.AddNodes(nodes))
		} else if best.jams(s.edited) {
			entry.Costs = append([]string{rolloutJams}, s.costs...)
		}
		r.Steps = append(r.Steps, entry)
	}
	for _, rootOwner := range eval.rootOwners {
		r.Waiting += eval.missing(rootOwner)
		left := eval.missing(rootOwner) - eval.gain(best, rootOwner)
		if cluster.DaemonSet.Is(rootOwner) {
			// Its pods for the new nodes may wait as well.
			left = max(left, best.replicas[rootOwner].Waiting)
		}
		if left > 0 {
			r.Unplaced = append(r.Unplaced, report.Unplaced{Object: rootOwner, Pods: left, Reason: plan.whyLeft(ctx, rootOwner)})
		}
	}
	r.Restores, r.StaysDown = plan.services(ctx, best, workloads)
	if last := len(r.Steps) - 1; last >= 0 {
		r.Steps[last].Costs = slices.Concat(r.Steps[last].Costs, eval.launched(best))
	}
	r.Placements = eval.placements(best)
	r.WouldNotHelp = plan.uselessSteps(ctx, best)
	return r
}

// services says of each Service that is down whether an attempt restores it.
func (plan planner) services(
	ctx context.Context, best attempt, workloads []*diagnose.Workload,
) (restored []report.Ref, down []report.StaysDown) {
	before := endpoints.New(plan.eval.base.State())
	after := endpoints.New(best.world.State())
	told := sets.New[*diagnose.DeadEnd]()
	for _, w := range workloads {
		for _, d := range lists.Except(plan.down[w.Ref], told.Has) {
			told.Insert(d)
			ref := cluster.RefOf(d.Service)
			service := best.world.State().Services.Get(ref.Namespace, ref.Name)
			corrected := d.Fix != nil && slices.ContainsFunc(best.steps, step{Action: d.Fix.Action}.same)
			switch {
			case d.OwnFault() && !corrected:
				down = append(down, report.StaysDown{Service: ref, Workload: w.Ref, Reason: d.Cause})
			case !serves(after, service):
				down = append(down, report.StaysDown{Service: ref, Workload: w.Ref, Reason: plan.whyDown(ctx, w)})
			case !serves(before, d.Service):
				restored = append(restored, ref)
			}
		}
	}
	return restored, down
}

func serves(serving *endpoints.Endpoints, service *corev1.Service) bool {
	return slices.ContainsFunc(serving.Backends(service), func(b endpoints.Backend) bool { return b.Serves(service) })
}

func (plan planner) whyDown(ctx context.Context, w *diagnose.Workload) string {
	if slices.Contains(plan.eval.rootOwners, w.Ref) {
		return plan.whyLeft(ctx, w.Ref)
	}
	if slices.ContainsFunc(w.Findings, func(f report.Finding) bool { return f.Code == report.PodsNotCreated }) {
		return "the plan does not cover pods that the API server refuses; ask about the workload to see what to change"
	}
	causes := lists.Map(w.Problems, func(problem diagnose.Problem) string { return problem.Summary(w) })
	causes = append(causes, lists.Map(w.Waiting, (*diagnose.Diagnosis).Cause)...)
	return "no fix is known" + phrase.Prefixed(": ", cmp.Or(append(causes, w.Shortfall())...))
}

func (plan planner) whyLeft(ctx context.Context, rootOwner report.Ref) string {
	eval := plan.eval
	i := slices.IndexFunc(eval.groups, func(g *group) bool { return g.rootOwner == rootOwner })
	if i < 0 {
		return "the fix in its finding was simulated, and would do harm or bring no pod into service"
	}
	switch g := eval.groups[i]; {
	case plan.adviser.search(ctx, g) != nil:
		return "" // Plan returns the context's error
	case len(g.advice.Fixes) > 0:
		return "this fix is not in the plan, and is your decision. " + g.advice.Fixes[0].Summary
	case eval.effort <= 0:
		return "the search ended before it reached these pods"
	case g.passedOver && !g.searched && g.VolumeProblem() == "":
		return "no step helped other pods with the same cause; ask about one of these pods to search for its fix"
	case len(g.candidates) > 0 && !g.proven:
		return "its fixes are not in the plan; ask about the workload to see them"
	default:
		return whyNoFix(eval.exam.State, g)
	}
}

// uselessSteps names the obvious remedies that place nothing, or nothing of some workloads.
func (plan planner) uselessSteps(ctx context.Context, best attempt) (useless []string) {
	eval := plan.eval
	if eval.effort <= 0 || len(eval.groups) == 0 {
		return nil
	}
	var beyondNodes []report.Ref
	for _, g := range eval.groups {
		fits := func(shape action.AddNodes) bool {
			return eval.probes.fits(ctx, shape, g.Pods[0])
		}
		shapes := g.models.shapes(ctx, eval.probes, g.Pods[0])
		if eval.gain(best, g.rootOwner) > 0 && len(shapes) > 0 && !g.models.cutShort && !slices.ContainsFunc(shapes, fits) {
			beyondNodes = append(beyondNodes, g.rootOwner)
		}
	}
	beyondNodes = lists.Distinct(beyondNodes)
	if len(beyondNodes) == len(eval.rootOwners) {
		useless = []string{moreNodes}
	} else if len(beyondNodes) > 0 {
		useless = []string{moreNodes + " (" + phrase.Few(phrase.Shorts(beyondNodes)) + ")"}
	}
	if len(best.steps) == 0 && moreNodesFail(ctx, eval) {
		useless = append(useless, moreNodes)
	}
	if cordonFails(ctx, eval) {
		useless = append(useless, cordoningDownNodes)
	}
	return useless
}
