package drain

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Demand is the pods that will need room soon, whichever nodes are drained: those that wait, and those of departing nodes.
type Demand struct {
	// Waiting holds the pods that have no node yet.
	Waiting []*corev1.Pod

	start *whatif.World
	index *workload.Index
	// departing names the nodes that are down or going anyway.
	departing []string
	// settled is the cluster once the scheduler has had its turn.
	settled func() (*whatif.World, error)
	// unplacedAnyway holds the pods that have no node once the departing ones are gone.
	unplacedAnyway func() ([]workload.Share, error)
}

// NewDemand returns the Demand ahead of any drain of start. It simulates only once it is asked something.
func NewDemand(ctx context.Context, start *whatif.World) *Demand {
	state := start.State()
	d := &Demand{start: start, index: workload.NewIndex(state)}
	d.departing = cluster.Names(lists.Filter(state.Nodes.In(""), departing))
	for pod := range state.Pods.All() {
		if cluster.Waiting(pod) && !cluster.TiedToNode(pod) {
			d.Waiting = append(d.Waiting, pod)
		}
	}
	d.settled = sync.OnceValues(func() (*whatif.World, error) {
		settled := start.Fork()
		settled.Cloud().DisableAutoscaling()
		return settled, settled.Settle(ctx)
	})
	d.unplacedAnyway = sync.OnceValues(func() ([]workload.Share, error) { return d.unplacedLater(ctx, start) })
	return d
}

// departing reports whether the node's pods will need room elsewhere soon, whatever else is removed.
func departing(node *corev1.Node) bool {
	departs := func(taint corev1.Taint) bool { return provider.Departs(taint.Key) }
	return cluster.Down(node) || provider.BeingRemoved(node) || slices.ContainsFunc(node.Spec.Taints, departs)
}

// DepartingPods returns the pods on departing nodes that will be replaced, beside those of the drained nodes.
func (d *Demand) DepartingPods(drained []string) (pods []*corev1.Pod) {
	for _, name := range d.departing {
		if slices.Contains(drained, name) {
			continue
		}
		for _, pod := range d.start.Scheduler().On(name).Pods() {
			// Only a StatefulSet waits for a terminating pod. Other controllers have replaced theirs.
			replaced := !cluster.Active(pod) && !eviction.HasIdentity(pod)
			if !replaced && !cluster.TiedToNode(pod) && metav1.GetControllerOfNoCopy(pod) != nil {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// CountUnplacedLater counts the pods that have no node in w, once the departing nodes and these others are deleted.
func (d *Demand) CountUnplacedLater(ctx context.Context, w *whatif.World, others ...string) (int, error) {
	shares, err := d.unplacedLater(ctx, w, others...)
	return countPods(shares), err
}

// unplacedLater deletes the departing nodes, and any others, in a fork of w. Deleting a node that is down also frees
// the pods that Kubernetes would not replace by itself, as whoever mends the outage will do.
func (d *Demand) unplacedLater(ctx context.Context, w *whatif.World, others ...string) ([]workload.Share, error) {
	later := w.Fork()
	if err := action.DeleteNodes(lists.Distinct(d.departing, others)).Play(ctx, later); err != nil {
		return nil, err
	}
	if err := later.Settle(ctx); err != nil {
		return nil, err
	}
	unplaced := append(later.Unplaced(), later.Replacements().Unreplaced()...)
	unplaced = lists.Except(unplaced, cluster.TiedToNode)
	return workload.NewIndex(later.State()).Shares(unplaced), nil
}

func countPods(shares []workload.Share) (count int) {
	for _, share := range shares {
		count += len(share.Pods)
	}
	return count
}

// CrowdedOut returns the blockers of the pods of other nodes, or of none, that a drain takes the room from. after is
// the drained cluster, with or without its nodes.
func (d *Demand) CrowdedOut(ctx context.Context, a *Assessment, after *whatif.World) ([]Blocker, error) {
	pods, err := d.waitingCrowdedOut(after)
	if err != nil {
		return nil, err
	}
	if len(d.departing) > 0 {
		leaving, err := d.departingCrowdedOut(ctx, a, after, pods)
		if err != nil {
			return nil, err
		}
		pods = append(pods, leaving...)
	}
	var found []Blocker
	for _, alike := range lists.Group(pods, d.needOf) {
		b := ofPods(d.start.State(), report.BlockerNoRoom, alike)
		b.Need = d.needOf(alike[0])
		found = append(found, b)
	}
	return found, nil
}

// CrowdedOut is that of a Demand, for a drain whose nodes stay.
func (a *Assessment) CrowdedOut(ctx context.Context) ([]Blocker, error) {
	return NewDemand(ctx, a.before).CrowdedOut(ctx, a, a.after)
}

// Need is why a pod that is not drained needs room.
type Need int

// The needs. Pods that are drained themselves have NoNeed.
const (
	NoNeed Need = iota
	NeedsFirstNode
	NodeIsDown
	LosesItsPlace
)

func (d *Demand) needOf(pod *corev1.Pod) Need {
	switch {
	case pod.Spec.NodeName == "":
		return NeedsFirstNode
	case d.start.State().NodeDown(pod.Spec.NodeName):
		return NodeIsDown
	}
	return LosesItsPlace
}

// waitingCrowdedOut returns the pods that are about to get a node, and after the drain get none.
func (d *Demand) waitingCrowdedOut(after *whatif.World) ([]*corev1.Pod, error) {
	waiting := lists.Filter(d.Waiting, diagnose.WaitsIn(after))
	if len(waiting) == 0 {
		return nil, nil
	}
	settled, err := d.settled()
	if err != nil {
		return nil, err
	}
	return lists.Filter(waiting, func(pod *corev1.Pod) bool {
		there := settled.State().Pods.Get(pod.Namespace, pod.Name)
		return there != nil && d.start.State().Nodes.Get("", there.Spec.NodeName) != nil
	}), nil
}

// departingCrowdedOut returns the pods that find room once the departing nodes are gone, but not after the drain.
// It leaves out those that are known to wait already.
func (d *Demand) departingCrowdedOut(
	ctx context.Context, a *Assessment, after *whatif.World, known []*corev1.Pod,
) ([]*corev1.Pod, error) {
	anyway, err := d.unplacedAnyway()
	if err != nil {
		return nil, err
	}
	unplaced, err := d.unplacedLater(ctx, after)
	if err != nil {
		return nil, err
	}
	excused := map[report.Ref]int{}
	for _, share := range anyway {
		excused[share.Workload] = len(share.Pods)
	}
	for _, pod := range known {
		excused[d.index.RootOwner(pod)]++
	}
	for _, destination := range a.Destinations {
		if destination.Fate == report.FateWaits {
			excused[d.index.RootOwner(destination.Pod)]++
		}
	}
	// Which of several workloads is left over is up to the scheduler, so the total decides.
	surplus := countPods(unplaced)
	for _, count := range excused {
		surplus -= count
	}
	var crowded []*corev1.Pod
	for _, share := range unplaced {
		if more := min(len(share.Pods)-excused[share.Workload], surplus-len(crowded)); more > 0 {
			pods := lists.OrElse(d.realPodsOf(share.Workload), share.Pods)
			crowded = append(crowded, lists.First(pods, more)...)
		}
	}
	return crowded, nil
}

// realPodsOf returns pods that can stand for a workload's simulated ones. They are those on departing nodes, or else
// any: its pods may be waiting, or be the ones that others preempt.
func (d *Demand) realPodsOf(rootOwner report.Ref) []*corev1.Pod {
	pods := d.index.Pods(rootOwner)
	leaving := lists.Filter(pods, func(pod *corev1.Pod) bool { return slices.Contains(d.departing, pod.Spec.NodeName) })
	if len(leaving) > 0 {
		return leaving
	}
	waiting := lists.Filter(pods, cluster.Waiting)
	return lists.OrElse(waiting, pods)
}
