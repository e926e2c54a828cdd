package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Running counts the pods of a workload that run in a World that has settled.
func Running(w *whatif.World, index *workload.Index, ref report.Ref) int {
	return lists.Count(index.Active(ref), func(pod *corev1.Pod) bool {
		node := pod.Spec.NodeName
		if node == "" || w.State().NodeDown(node) || w.Cloud().DoubtOn(node) != "" {
			return false
		}
		// A real pod holds its place whether or not it is ready. A new one is unready only if it cannot start there.
		return !w.Predicted(pod) || w.State().Serving(pod)
	})
}

// Most returns the most replicas of a workload that would all run. Where there is no limit, it returns those that
// need no new node. It leaves the World as it is, and the Cause of the Headroom to ExplainNext.
func Most(ctx context.Context, w *whatif.World, ref report.Ref) (int, *report.Headroom, error) {
	if err := checkCountable(w.State(), ref); err != nil {
		return 0, nil, err
	}
	now, _ := workload.Wanted(w.State(), ref)
	room := &report.Headroom{Workload: ref, Now: now}
	for _, autoscaler := range w.State().PodAutoscalersOf(ref) {
		if autoscaler.ActiveAt(now) {
			room.Autoscaler = new(autoscaler.Ref())
			room.AutoscalerMax = autoscaler.Max
		}
	}
	launches := false
	evicts := false
	most, err := highest(now, func(replicas int) (int, bool, error) {
		after, err := Scaled(ctx, w, ref, replicas)
		if err != nil {
			return 0, false, err
		}
		running := Running(after, workload.NewIndex(after.State()), ref)
		evicts = evicts || running >= replicas && preemptors(w, after, ref) > 0
		if running >= replicas && len(after.Cloud().Launches()) > len(w.Cloud().Launches()) {
			launches = true
			room.UnlimitedPool = unlimitedPool(after, ref)
		}
		return running, room.UnlimitedPool != "", nil
	})
	if err == nil && evicts {
		room.WithoutEvicting, err = maxWithoutEvicting(ctx, w, ref, most)
	}
	if err != nil || !launches {
		return most, room, err
	}
	present, err := maxOnPresentNodes(ctx, w, ref, now)
	room.OnPresentNodes = &present
	if room.UnlimitedPool != "" {
		return present, room, err
	}
	return most, room, err
}

// preemptors counts the pods of a workload that got their nodes by evicting others, since after was forked from w.
func preemptors(w, after *whatif.World, ref report.Ref) int {
	return lists.Count(workload.NewIndex(after.State()).Active(ref), func(pod *corev1.Pod) bool {
		return after.PreemptionBy(pod) != nil && w.PreemptionBy(pod) == nil
	})
}

func maxWithoutEvicting(ctx context.Context, w *whatif.World, ref report.Ref, start int) (*int, error) {
	most, err := highest(start, func(replicas int) (int, bool, error) {
		after, err := Scaled(ctx, w, ref, replicas)
		if err != nil {
			return 0, false, err
		}
		// It starts from the most that run at all, so there is no need to go higher.
		return Running(after, workload.NewIndex(after.State()), ref) - preemptors(w, after, ref), true, nil
	})
	return &most, err
}

func maxOnPresentNodes(ctx context.Context, w *whatif.World, ref report.Ref, start int) (int, error) {
	fixed := w.Fork()
	fixed.Cloud().DisableAutoscaling()
	return highest(start, func(replicas int) (int, bool, error) {
		after, err := Scaled(ctx, fixed, ref, replicas)
		if err != nil {
			return 0, false, err
		}
		return Running(after, workload.NewIndex(after.State()), ref), false, nil
	})
}

func checkCountable(state *cluster.State, ref report.Ref) error {
	if err := whatif.NodesMissing(state); err != nil {
		return fmt.Errorf("it %w", err)
	}
	switch spec := cluster.SpecOf(state.Get(ref)); {
	case !spec.Scalable() && spec.Type != cluster.TypeCompletions || spec.Template == nil:
		return fmt.Errorf("%s has no number of replicas to set", phrase.Short(ref))
	case spec.Template.Spec.NodeName != "":
		return fmt.Errorf("the pods of %s set nodeName, so the scheduler does not limit their number", phrase.Short(ref))
	case !state.Knows(cluster.Pod, ref.Namespace):
		return fmt.Errorf("the pods of namespace %s were not read", ref.Namespace)
	}
	return nil
}

// Scaled returns a settled fork in which the workload has so many replicas. Given some workloads, only those settle.
func Scaled(ctx context.Context, w *whatif.World, ref report.Ref, replicas int, only ...report.Ref) (*whatif.World, error) {
	fork := w.Fork()
	if err := fork.Scale(ref, replicas); err != nil {
		return nil, err
	}
	return fork, fork.Settle(ctx, only...)
}

// ExplainNext fills in what stops the replica after the most that a what-if has found.
func ExplainNext(ctx context.Context, w *whatif.World, whatIf *report.WhatIf) error {
	room := whatIf.Headroom
	beyond, err := Scaled(ctx, w, room.Workload, *whatIf.MaxReplicas+1)
	if err != nil {
		return err
	}
	exam := diagnose.NewExaminer(beyond, whatIf, kubectl.Shell{})
	examined := exam.Workload(room.Workload, exam.Index.Pods(room.Workload))
	if err := examined.Examine(ctx); err != nil {
		return err
	}
	if len(examined.Waiting) > 0 {
		d := examined.Waiting[0]
		room.Cause = d.Cause()
		room.Causes = d.Causes()
		room.MayBeMore = d.Scaling.Helps() || slices.ContainsFunc(d.Scaling.Pools, diagnose.PoolResult.Doubtful)
		return nil
	}
	for _, problem := range examined.Problems {
		// Trouble that its real pods have today stops no new one.
		_, preempts := problem.(diagnose.Preempts)
		if summary := problem.Summary(examined); summary != "" && !preempts && lists.Every(problem.Affects(), beyond.Predicted) {
			room.Cause = summary
			room.Causes = []report.Cause{problem.Cause()}
			return nil
		}
	}
	room.Cause = cmp.Or(examined.Shortfall(), "its controller would make no more pods")
	return nil
}
