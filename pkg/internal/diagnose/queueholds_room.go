package diagnose

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// holdOverhead is what one hold costs beyond its pods, counted in pods.
const holdOverhead = 50

// roomFor places a hold's pods as if they were let in. It returns nil if there are none to try.
func (e *Examiner) roomFor(ctx context.Context, hold *queues.Hold) (*report.Trial, error) {
	count := 0
	for _, set := range hold.Sets {
		count += max(set.Count, 0)
	}
	switch {
	case count == 0:
		return nil, nil
	case !e.State.Knows(cluster.Node, ""):
		return &report.Trial{Fit: report.FitUnknown, Pods: count, Reason: "nodes are not known"}, nil
	case e.heldPods+count > limits.HeldPods:
		return &report.Trial{Fit: report.FitUnknown, Pods: count, Reason: "too many pods are held to try them all"}, nil
	}
	e.heldPods += count + holdOverhead
	room, err := placeTogether(ctx, e.World.Fork(), hold.Sets)
	if err != nil || room.Fit != report.FitNotAll || len(hold.Holders) == 0 {
		return room, err
	}
	freed := e.World.Fork()
	for _, holder := range lists.Distinct(hold.Holders) {
		for _, pod := range e.Index.Active(holder) {
			freed.Delete(cluster.RefOf(pod))
		}
	}
	later, err := placeTogether(ctx, freed, hold.Sets)
	if err != nil || later.Fit != report.FitAll {
		return later, err
	}
	later.Reason = phrase.Clauses("after the workloads that hold the quota have ended", later.Reason)
	return later, nil
}

// placeTogether has the default scheduler place copies of the pods, which no gate, group or controller holds back.
func placeTogether(ctx context.Context, world *whatif.World, sets []queues.PodSet) (*report.Trial, error) {
	var refs []report.Ref
	for _, set := range sets {
		for range set.Count {
			pod := workload.CopyOf(set.Pod)
			pod.Name = fmt.Sprintf("admitted-new%d", len(refs)+1)
			pod.OwnerReferences = nil
			pod.Spec.SchedulingGates = nil
			pod.Spec.SchedulingGroup = nil
			if !world.Scheduler().HasProfile(schedulerOf(pod)) {
				pod.Spec.SchedulerName = corev1.DefaultSchedulerName
			}
			world.Put(pod)
			refs = append(refs, cluster.RefOf(pod))
		}
	}
	if err := world.Settle(ctx, refs...); err != nil {
		return nil, err
	}
	room := &report.Trial{Fit: report.FitAll, Pods: len(refs)}
	victims := 0
	var unplaced *corev1.Pod
	var doubts []string
	for _, ref := range refs {
		pod := world.State().Pods.Get(ref.Namespace, ref.Name)
		switch {
		case pod == nil:
			room.Fit = report.FitNotAll // another of them preempted it
		case cluster.Waiting(pod):
			room.Fit = report.FitNotAll
			unplaced = pod
		default:
			room.Placed++
			doubts = lists.Distinct(doubts, world.Scheduler().UnreadInputs(pod))
			if preemption := world.PreemptionBy(pod); preemption != nil {
				victims += len(preemption.Victims)
			}
		}
	}
	switch {
	case unplaced != nil:
		d, err := NewExaminer(world, nil, kubectl.Shell{}).diagnose(ctx, world, []*corev1.Pod{unplaced})
		if err != nil {
			return nil, err
		}
		room.Reason = d.Cause()
	case len(doubts) > 0:
		room.Fit = report.FitUnknown
		room.Reason = phrase.Few(doubts) + " are not all known"
	case victims > 0:
		room.Reason = "by preempting " + phrase.Count(victims, "pod")
	}
	return room, nil
}

func roomWords(hold *queues.Hold) string {
	room := hold.Room
	when := "Once admitted"
	pods := phrase.Agree(room.Pods, "its pod", fmt.Sprintf("its %d pods", room.Pods))
	if hold.IsGang() {
		when = "Under the default filters"
		pods = "the " + phrase.Agree(room.Pods, "member", fmt.Sprintf("%d members", room.Pods)) +
			" that it has yet to place"
	}
	switch {
	case room.Fit == report.FitUnknown:
		return fmt.Sprintf("Whether %s would fit is not known: %s.", pods, room.Reason)
	case room.Fit == report.FitAll:
		return fmt.Sprintf("%s, %s would fit%s%s.", when, pods, phrase.Agree(room.Pods, "", " together"),
			phrase.Prefixed(", ", room.Reason))
	case room.Placed == 0:
		return fmt.Sprintf("%s, %s would not fit on the present nodes%s.", when, pods,
			phrase.Prefixed(": ", room.Reason))
	}
	return fmt.Sprintf("%s, only %d of %s would fit on the present nodes%s.", when, room.Placed, pods,
		phrase.Prefixed(": ", room.Reason))
}
