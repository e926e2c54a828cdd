package why

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	// fewNodes is up to how many missing nodes grow adds one at a time.
	fewNodes = 8
	// mostAddedNodes is the most of one kind that it adds at once.
	mostAddedNodes = 1000
	// mostCompetedFor is the most that it adds in a zone before any of its own pods lands.
	mostCompetedFor = 16
	// fewestRounds are played whatever they cost.
	fewestRounds, mostRounds = 3, 40
)

// grow adds nodes while that places more pods: each time the kind that places most. Nodes are added to
// the cluster as it then stands, and the sum is played once more from the start.
func (p *prover) grow(ctx context.Context, start attempt) attempt {
	best := start
	add := func(to attempt, shapes []report.AddNodes, each int) attempt {
		result := p.resume(ctx, to, [][]remedy{p.withNodes(nil, shapes, each)})
		result.steps = p.withNodes(to.steps, shapes, each)
		return result
	}
	for round := 0; round < mostRounds && (p.effort > 0 || round < fewestRounds) && ctx.Err() == nil; round++ {
		shapes, waiting := p.usefulShapes(ctx, best)
		onePerZone := lists.DistinctBy(shapes, func(shape report.AddNodes) string { return shape.Zone })
		// Where comparing kinds is too dear, each zone gets the first that helps.
		trials := slices.Collect(slices.Chunk(shapes, 1))
		if len(shapes) > 0 && p.effort < 10*len(shapes)*p.state.Nodes.Len()*len(p.groups) {
			trials = [][]report.AddNodes{onePerZone}
		}
		next, added := best, 0
		for _, trial := range trials {
			if result := add(best, trial, 1); result.places > next.places {
				next, added = result, len(trial)
			}
		}
		// Older pods of other workloads may be taking the new room first.
		for each := 4; added == 0 && len(shapes) > 0 && each <= mostCompetedFor && p.effort > 0; each *= 4 {
			if result := add(best, onePerZone, each); result.places > next.places {
				next, added = result, each*len(onePerZone)
			}
		}
		if added == 0 {
			break
		}
		// Far from the goal, most of the estimate is added at once, evenly over the zones.
		gain := next.places - best.places
		if missing := (waiting - gain) * added / gain; missing > fewNodes {
			if leap := add(next, onePerZone, min(max(missing*9/10/len(onePerZone), 1), mostAddedNodes)); leap.places > next.places {
				next = leap
			}
		}
		best = next
	}
	if best.places == start.places {
		return start
	}
	return p.replay(ctx, best)
}

// replay plays the steps of a grown attempt from the start, without the nodes that stayed empty if that
// loses nothing. The nodes that the fewest workloads can use come first, or their pods would take the
// nodes that others need.
func (p *prover) replay(ctx context.Context, grown attempt) attempt {
	takers := map[*report.AddNodes]int{}
	if nodes := lists.Filter(grown.steps, remedy.addsNodes); len(nodes) > 1 && len(p.tops) > 1 {
		for _, step := range nodes {
			fits := probe(ctx, grown.world, *step.newNodes)
			takers[step.newNodes] = lists.Count(p.tops, func(top report.Ref) bool {
				return len(grown.after[top].pods) > 0 && fits(newest(grown.after[top].pods))
			})
		}
	}
	steps := slices.SortedStableFunc(slices.Values(grown.steps), func(a, b remedy) int { return takers[a.newNodes] - takers[b.newNodes] })
	var fewer []remedy
	idle := 0
	for _, step := range steps {
		if step.addsNodes() {
			nodes := *step.newNodes
			spare := grown.world.IdleNodes(nodes.Like, nodes.Zone) - p.base.IdleNodes(nodes.Like, nodes.Zone)
			nodes.Count = min(nodes.Count-spare, nodes.Count)
			if idle += spare; nodes.Count <= 0 {
				continue
			}
			step = p.addNodes(nodes)
		}
		fewer = append(fewer, step)
	}
	if idle > 0 {
		if result := p.try(ctx, fewer); result.places >= grown.places {
			return result
		}
	}
	return p.try(ctx, steps)
}

// probe returns a test of whether a pod would fit a new node of that shape.
func probe(ctx context.Context, world *whatif.World, shape report.AddNodes) func(*corev1.Pod) bool {
	w := world.Fork()
	names, err := w.AddNodes(shape.Like, 1, shape.Zone)
	return func(pod *corev1.Pod) bool { return err == nil && w.Scheduler().Check(ctx, pod, names[0]).Feasible() }
}

// newest returns the pod that has the template as the steps so far have left it.
func newest(pods []*corev1.Pod) *corev1.Pod {
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}

func (p *prover) withNodes(steps []remedy, shapes []report.AddNodes, each int) []remedy {
	steps = slices.Clone(steps)
	for _, shape := range shapes {
		shape.Count = each
		i := slices.IndexFunc(steps, func(r remedy) bool {
			return r.newNodes != nil && r.newNodes.Like == shape.Like && r.newNodes.Zone == shape.Zone
		})
		if i < 0 {
			steps = append(steps, p.addNodes(shape))
			continue
		}
		shape.Count += steps[i].newNodes.Count
		steps[i] = p.addNodes(shape)
	}
	return steps
}

// usefulShapes lists the kinds of node that a pod which still waits would fit, and counts such pods.
func (p *prover) usefulShapes(ctx context.Context, current attempt) (useful []report.AddNodes, waiting int) {
	probes := map[report.AddNodes]func(*corev1.Pod) bool{}
	fits := func(shape report.AddNodes, pod *corev1.Pod) bool {
		if _, known := probes[shape]; !known {
			probes[shape] = probe(ctx, current.world, shape)
		}
		return probes[shape](pod)
	}
	for _, same := range lists.Group(p.groups, p.topOf) {
		left := lists.Filter(current.after[p.topOf(same[0])].pods, cluster.Waiting)
		if len(left) == 0 {
			continue
		}
		pod := newest(left)
		if helping := lists.Filter(same[0].shapes(), func(shape report.AddNodes) bool { return fits(shape, pod) }); len(helping) > 0 {
			useful, waiting = append(useful, helping...), waiting+len(left)
		}
	}
	return lists.Distinct(useful), waiting
}

// trim takes out every step and node without which as many pods land.
func (p *prover) trim(ctx context.Context, best attempt) attempt {
	for i, step := range slices.Backward(best.steps) {
		// The count of nodes is halved in on; any other step is there or not.
		low, high := 0, 1
		if step.newNodes != nil {
			high = step.newNodes.Count
		}
		for low < high && p.effort > 0 {
			count := (low + high) / 2
			steps := slices.Delete(slices.Clone(best.steps), i, i+1)
			if count > 0 {
				steps = slices.Insert(steps, i, p.addNodes(report.AddNodes{Like: step.newNodes.Like, Zone: step.newNodes.Zone, Count: count}))
			}
			if smaller := p.try(ctx, steps); smaller.places >= best.places && len(smaller.steps) == len(steps) {
				best, high = smaller, count
			} else {
				low = count + 1
			}
		}
	}
	return best
}
