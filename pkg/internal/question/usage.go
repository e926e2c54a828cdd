package question

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// The bounds on what is sampled.
const (
	// nearestSampled is how many of the nodes that lack room have their holders sampled, and holdersSampled how many of
	// the largest holders of each.
	nearestSampled = 3
	holdersSampled = 10
	// replicasSampled is how many running pods stand for a workload that has waiting ones.
	replicasSampled = 10
)

// SampleUsage asks the metrics API, where there is one, about the pods that bear on those in question that wait: the
// other replicas of their workloads, and for a single target the holders of what it lacks.
func (q *Question) SampleUsage(ctx context.Context) error {
	clear(q.Before.Usage)
	if !q.Before.ServesMetrics {
		return nil
	}
	waiting := lists.Filter(q.PodsIn(q.State), cluster.Waiting)
	waiting = lists.DistinctBy(waiting, func(pod *corev1.Pod) report.Ref { return q.State.RootOwner(pod) })
	if len(waiting) == 0 {
		return nil
	}
	var pods []*corev1.Pod
	index := workload.NewIndex(q.Before)
	for _, pod := range waiting {
		running := lists.Except(index.Active(q.State.RootOwner(pod)), cluster.Waiting)
		pods = append(pods, lists.First(running, replicasSampled)...)
	}
	if len(q.Scope.Targets) == 1 {
		holders, err := holdersAgainst(ctx, q.World, waiting[0])
		if err != nil {
			return err
		}
		pods = append(pods, holders...)
	}
	pods = lists.Distinct(pods)
	pods = lists.Except(pods, q.World.Predicted)
	for _, sample := range q.reader.Sample(ctx, q.Before, pods) {
		q.Before.Usage[sample.Pod.UID] = sample
	}
	return nil
}

// holdersAgainst returns the pods that hold most of what the nearest nodes lack for a pod.
func holdersAgainst(ctx context.Context, world *whatif.World, pod *corev1.Pod) ([]*corev1.Pod, error) {
	in := obstacle.Inspect(world.Scheduler(), pod, nil)
	decision, err := in.Scheduler.ExplainPinned(ctx, in.Pod)
	if err != nil {
		return nil, err
	}
	var holders []*corev1.Pod
	for _, node := range lists.First(slices.Concat(in.Rejected(decision.Nodes)...), nearestSampled) {
		for _, o := range node.Obstacles {
			if short, is := o.Values.(obstacle.Shortage); is {
				for _, holding := range lists.First(in.Scheduler.On(node.Name()).Holders(short.Resource), holdersSampled) {
					holders = append(holders, holding.Pod)
				}
			}
		}
	}
	return holders, nil
}
