package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// trial takes changes from the other state into the World of the state in which some effects are at their worst.
type trial struct {
	world *whatif.World
	other *cluster.State
	// worse says whether it is about the effects that are for the worse.
	worse bool
}

// findCauses gives an effect each change that relieves it. Where none does alone but all do together, it gives
// those that cannot be left out.
func (t trial) findCauses(ctx context.Context, c *comparison) (gaps []report.Gap, err error) {
	effects := lists.Filter(c.effects, func(e *effect) bool { return e.Worse == t.worse })
	if len(effects) == 0 {
		return nil, nil
	}
	suspects := suspects(c.changes, effects)
	t.addEvident(effects, suspects)
	t.addTemplates(effects, suspects)
	if len(suspects) > limits.ChangesPlayed {
		gaps = []report.Gap{{Subject: report.GapCauses,
			Message: fmt.Sprintf("only the likeliest %d of %d changes were simulated", limits.ChangesPlayed, len(suspects))}}
		suspects = suspects[:limits.ChangesPlayed]
	}
	passing, err := t.simulate(ctx, effects, suspects)
	if err == nil && len(t.world.Cloud().Pools()) > 0 {
		// Pods that an autoscaler will give a node wait for some reason until it has.
		t.world = t.world.Fork()
		t.world.Cloud().DisableAutoscaling()
		_, err = t.simulate(ctx, passing, suspects)
	}
	return gaps, err
}

// simulate returns the effects that pass by themselves, and gives the others their causes.
func (t trial) simulate(ctx context.Context, effects []*effect, suspects []*change) (passing []*effect, err error) {
	unchanged, err := t.shortfalls(ctx, effects, nil)
	if err != nil {
		return nil, err
	}
	passes := func(e *effect) bool { return unchanged[e] == 0 }
	passing = lists.Filter(effects, passes)
	effects = lists.Except(effects, passes)
	for _, suspect := range suspects {
		left, err := t.shortfalls(ctx, effects, []*change{suspect})
		if err != nil {
			return nil, err
		}
		for _, e := range effects {
			if left[e] < unchanged[e] {
				e.causes = lists.Distinct(e.causes, []*change{suspect})
			}
		}
	}
	unexplained := lists.Filter(effects, func(e *effect) bool { return len(e.causes) == 0 })
	return passing, t.findJointCauses(ctx, unexplained, suspects, unchanged)
}

func (t trial) findJointCauses(
	ctx context.Context, effects []*effect, suspects []*change, unchanged map[*effect]int,
) error {
	together, err := t.shortfalls(ctx, effects, suspects)
	if err != nil {
		return err
	}
	effects = lists.Filter(effects, func(e *effect) bool { return together[e] < unchanged[e] })
	for i, suspect := range suspects {
		left, err := t.shortfalls(ctx, effects, slices.Concat(suspects[:i], suspects[i+1:]))
		if err != nil {
			return err
		}
		for _, e := range effects {
			if left[e] > together[e] {
				e.causes = append(e.causes, suspect)
			}
		}
	}
	return nil
}

// suspects orders changes by how likely they are to matter: those to what is affected, then to nodes, then the rest.
func suspects(changes []*change, effects []*effect) []*change {
	affected := map[report.Ref]bool{}
	namespaces := map[string]bool{"": true}
	for _, e := range effects {
		affected[e.Object] = true
		namespaces[e.Object.Namespace] = true
	}
	return slices.SortedStableFunc(slices.Values(changes), func(a, b *change) int {
		x := a.Objects[0]
		y := b.Objects[0]
		return cmp.Or(lists.TrueFirst(affected[x], affected[y]),
			lists.TrueFirst(cluster.Node.Is(x), cluster.Node.Is(y)),
			lists.TrueFirst(namespaces[x.Namespace], namespaces[y.Namespace]))
	})
}

// addEvident adds the causes that need no simulation: a pod is on a node that is down here, and only here.
func (t trial) addEvident(effects []*effect, changes []*change) {
	here := newCensus(t.world.State())
	outages := map[string]*change{}
	for _, ch := range lists.Filter(changes, (*change).movesNodes) {
		for _, node := range ch.Objects {
			if here.state.NodeDown(node.Name) && !t.other.NodeDown(node.Name) {
				outages[node.Name] = ch
			}
		}
	}
	for _, e := range effects {
		for _, pod := range here.troubled(e.Object) {
			if outage := outages[pod.Spec.NodeName]; outage != nil && !slices.Contains(e.causes, outage) {
				e.causes = append(e.causes, outage)
			}
		}
	}
}

// shortfalls plays changes, and measures what is then left of each effect.
func (t trial) shortfalls(ctx context.Context, effects []*effect, changes []*change) (map[*effect]int, error) {
	if len(effects) == 0 {
		return nil, nil
	}
	world := t.world.Fork()
	for _, ch := range changes {
		for _, ref := range ch.Objects {
			t.take(ctx, world, ref, ch)
		}
	}
	if err := world.Settle(ctx); err != nil {
		return nil, err
	}
	settled := newCensus(world.State())
	left := map[*effect]int{}
	for _, e := range effects {
		left[e] = settled.shortfall(e.Object)
	}
	return left, nil
}

// take gives one object the form that it has in the other state, as far as ch is about it.
func (t trial) take(ctx context.Context, world *whatif.World, ref report.Ref, ch *change) {
	own := world.State().Get(ref)
	other := t.other.Get(ref)
	switch {
	case other == nil:
		world.Delete(ref)
	case own == nil:
		world.Put(other)
	case ch.aspect != nil:
		node := *own.(*corev1.Node)
		ch.aspect.copy(&node, other.(*corev1.Node))
		world.Put(&node)
		// A kubelet that is back ends the pods that were deleted while it was away.
		for _, pod := range world.Scheduler().On(ref.Name).Pods() {
			if pod.DeletionTimestamp != nil && cluster.Down(own.(*corev1.Node)) && !cluster.Down(&node) {
				world.Delete(cluster.RefOf(pod))
			}
		}
	case cluster.AutoscalerStatus.Is(ref):
		for _, group := range t.other.NodeGroups() {
			_ = action.SetMaximum{Group: group.Name, Maximum: group.Health.MaxSize}.Play(ctx, world) // it cannot fail
		}
	default:
		taken := other.DeepCopyObject().(cluster.Object)
		taken.SetUID(own.GetUID())
		if pod, isPod := taken.(*corev1.Pod); isPod {
			pod.Spec.NodeName = own.(*corev1.Pod).Spec.NodeName
			pod.Status = own.(*corev1.Pod).Status
		}
		world.Put(taken)
	}
}

// shortfall counts the pods that a workload lacks on live nodes, and is 1 for a Service with none there. It does not
// ask whether they are ready: the simulator takes any new pod to work, which would prove nothing.
func (c census) shortfall(ref report.Ref) int {
	pods := c.pods(ref)
	placed := lists.Count(pods, func(pod *corev1.Pod) bool {
		return cluster.Active(pod) && pod.Spec.NodeName != "" && !c.state.NodeDown(pod.Spec.NodeName)
	})
	if cluster.Service.Is(ref) {
		return max(1-placed, 0)
	}
	wanted, _ := c.workloads.Wanted(ref)
	return max(wanted-placed, lists.Count(pods, cluster.Waiting))
}
