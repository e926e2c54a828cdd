package advise

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// grow adds nodes while that places more pods: each time the kind that places most. Nodes are added to
// the cluster as it then stands, and the sum is played once more from the start.
func grow(ctx context.Context, eval *evaluator, start attempt) attempt {
	best := start
	for round := range limits.GrowthRounds {
		if ctx.Err() != nil || eval.effort <= 0 && round >= limits.MinGrowthRounds {
			break
		}
		next := growOnce(ctx, eval, best)
		if next.places == best.places {
			break
		}
		best = next
	}
	if best.places == start.places {
		return start
	}
	return restart(ctx, eval, best)
}

// growth is one round of grow.
type growth struct {
	best attempt
	// added counts the nodes of the try that gave best.
	added int
}

// keep takes the result of adding so many nodes of each shape to an attempt, if it places the most pods so far.
func (g *growth) keep(result, from attempt, shapes []action.AddNodes, each int) {
	if result.places <= g.best.places {
		return
	}
	g.best = result
	g.best.steps = withNodes(from.steps, shapes, each)
	g.added = each * len(shapes)
}

func growOnce(ctx context.Context, eval *evaluator, from attempt) attempt {
	shapes, missing := usefulShapes(ctx, eval, from)
	if len(shapes) == 0 {
		return from
	}
	g := growth{best: from}
	onePerZone := lists.DistinctBy(shapes, func(shape action.AddNodes) string { return shape.Zone })
	addInEachZone := func(to attempt, each int) {
		nodes := action.Sequence(actionsOf(withNodes(nil, onePerZone, each)))
		g.keep(eval.resume(ctx, to, nodes), to, onePerZone, each)
	}
	costOfComparing := 10 * len(shapes) * eval.exam.State.Nodes.Len() * len(eval.groups)
	if int(eval.effort) < costOfComparing {
		addInEachZone(from, 1)
	} else {
		for i, result := range eval.resumeEach(ctx, from, shapes) {
			g.keep(result, from, shapes[i:i+1], 1)
		}
	}
	// Older pods of other workloads may be taking the new room first.
	for each := 4; g.added == 0 && each <= limits.CompetedFor && eval.effort > 0; each *= 4 {
		addInEachZone(from, each)
	}
	gain := g.best.places - from.places
	if gain <= 0 {
		return g.best
	}
	// Far from the goal, nine tenths of the estimate are added at once, evenly over the zones.
	if estimate := (missing - gain) * g.added / gain; estimate > limits.FewNodes {
		each := max(estimate*9/10/len(onePerZone), 1)
		addInEachZone(g.best, min(each, limits.AddedNodes))
	}
	return g.best
}

// restart plays the steps of a grown attempt from the start, without the nodes that stayed empty if that loses nothing.
func restart(ctx context.Context, eval *evaluator, grown attempt) attempt {
	steps := scarceNodesFirst(ctx, eval, grown)
	if fewer, found := withoutIdleNodes(eval, grown, steps); found {
		result := eval.try(ctx, fewer)
		if result.places >= grown.places && eval.noWorse(result, grown) {
			return result
		}
	}
	return eval.try(ctx, steps)
}

// scarceNodesFirst orders steps so that the nodes which the fewest workloads can use come first. Otherwise the pods of
// those workloads would take the nodes that others need.
func scarceNodesFirst(ctx context.Context, eval *evaluator, grown attempt) []step {
	if len(eval.rootOwners) < 2 || lists.Count(grown.steps, step.addsNodes) < 2 {
		return grown.steps
	}
	inGrown := &probes{world: grown.world}
	takers := map[action.AddNodes]int{}
	for _, s := range lists.Filter(grown.steps, step.addsNodes) {
		nodes, _ := s.newNodes()
		takers[nodes] = lists.Count(eval.rootOwners, func(rootOwner report.Ref) bool {
			pods := grown.index.Active(rootOwner)
			return len(pods) > 0 && inGrown.fits(ctx, nodes, newest(pods))
		})
	}
	return slices.SortedStableFunc(slices.Values(grown.steps), func(a, b step) int {
		first, _ := a.newNodes()
		second, _ := b.newNodes()
		return takers[first] - takers[second]
	})
}

// withoutIdleNodes takes from steps the nodes that got no pod in the grown attempt, and reports whether there were any.
func withoutIdleNodes(eval *evaluator, grown attempt, steps []step) (fewer []step, found bool) {
	for _, s := range steps {
		nodes, adds := s.newNodes()
		if !adds {
			fewer = append(fewer, s)
			continue
		}
		idle := grown.world.Cloud().IdleNodes(nodes.Like, nodes.Zone) - eval.base.Cloud().IdleNodes(nodes.Like, nodes.Zone)
		if idle > 0 {
			found = true
			nodes.Count -= idle
		}
		if nodes.Count > 0 {
			fewer = append(fewer, adding(nodes))
		}
	}
	return fewer, found
}

// newest returns the pod that has the template as the steps so far have left it.
func newest(pods []*corev1.Pod) *corev1.Pod {
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}

// withNodes returns steps that add so many more nodes of each shape.
func withNodes(steps []step, shapes []action.AddNodes, each int) []step {
	steps = slices.Clone(steps)
	for _, shape := range shapes {
		shape.Count = each
		i := slices.IndexFunc(steps, func(s step) bool {
			nodes, adds := s.newNodes()
			return adds && sameShape(nodes, shape)
		})
		if i < 0 {
			steps = append(steps, adding(shape))
			continue
		}
		nodes, _ := steps[i].newNodes()
		shape.Count += nodes.Count
		steps[i] = adding(shape)
	}
	return steps
}

func sameShape(a, b action.AddNodes) bool {
	a.Count = b.Count
	return a == b
}

// usefulShapes lists the kinds of node that a pod which still waits would fit, and counts the pods that such lack.
func usefulShapes(ctx context.Context, eval *evaluator, current attempt) (useful []action.AddNodes, missing int) {
	inCurrent := &probes{world: current.world}
	for _, g := range lists.DistinctBy(eval.groups, func(g *group) report.Ref { return g.rootOwner }) {
		if current.replicas[g.rootOwner].Waiting == 0 {
			continue
		}
		pod := newest(lists.Filter(current.index.Pods(g.rootOwner), cluster.Waiting))
		known := len(useful)
		for _, shape := range g.models.shapes(ctx, eval.probes, g.Pods[0]) {
			if inCurrent.fits(ctx, shape, pod) {
				useful = append(useful, shape)
			}
		}
		if len(useful) > known {
			missing += max(current.replicas[g.rootOwner].Waiting, eval.missing(g.rootOwner)-eval.gain(current, g.rootOwner))
		}
	}
	return lists.Distinct(useful), missing
}
