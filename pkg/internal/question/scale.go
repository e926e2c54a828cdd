package question

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/capacity"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// scaledWorkload returns the one workload in question. A Service stands for the workload of its pods.
func (q *Question) scaledWorkload() (report.Ref, error) {
	if n := len(q.Scope.Targets); n != 1 {
		return report.Ref{}, fmt.Errorf("--replicas needs one workload as its target, such as deploy/NAME; there are %d", n)
	}
	if err := q.findTargets(); err != nil {
		return report.Ref{}, err
	}
	if workloads := q.workloadsOfPods(); cluster.Service.Is(q.Scope.Targets[0]) && len(workloads) == 1 {
		return workloads[0], nil
	}
	return q.Scope.Targets[0], nil
}

func (q *Question) workloadsOfPods() []report.Ref {
	rootOwners := lists.Map(q.PodsIn(q.State), func(pod *corev1.Pod) report.Ref { return q.State.RootOwner(pod) })
	return lists.Distinct(rootOwners)
}

// scale gives the one workload in question so many replicas.
func (q *Question) scale(replicas int) error {
	ref, err := q.scaledWorkload()
	if err != nil {
		return err
	}
	if err := q.World.Scale(ref, replicas); err != nil {
		return fmt.Errorf("--replicas: %w", err)
	}
	return nil
}

// scaleToMost gives the one workload in question as many replicas as would run.
func (q *Question) scaleToMost(ctx context.Context) error {
	ref, err := q.scaledWorkload()
	if err != nil {
		return err
	}
	most, room, err := capacity.Most(ctx, q.World, ref)
	if err != nil {
		return fmt.Errorf("--replicas max: %w", err)
	}
	q.WhatIf.Headroom = room
	if room.UnlimitedPool == "" {
		q.WhatIf.MaxReplicas = &most
	}
	// Where none would run, its waiting pods are the answer.
	if most == 0 {
		return nil
	}
	q.WhatIf.Replicas = &most
	if err := q.scale(most); err != nil {
		return err
	}
	return q.World.Settle(ctx)
}

// scaleToPeak puts every active autoscaler at its maximum, but for that of a workload whose replicas are given.
// Nobody knows which would scale first, so the workloads in question get the room that the others leave.
func (q *Question) scaleToPeak(ctx context.Context, s Scenario) error {
	peak := capacity.PeakOf(q.State)
	if s.scalesTarget() {
		ref, err := q.scaledWorkload()
		if err != nil {
			return err
		}
		peak.Workloads = lists.Except(peak.Workloads, func(w report.PeakWorkload) bool { return w.Workload == ref })
	}
	q.WhatIf.Peak = peak
	asked := sets.New(slices.Concat(q.Scope.Targets, q.workloadsOfPods())...)
	inQuestion := func(w report.PeakWorkload) bool { return asked.HasAny(w.Workload, w.Autoscaler) }
	for _, turn := range [][]report.PeakWorkload{lists.Except(peak.Workloads, inQuestion), lists.Filter(peak.Workloads, inQuestion)} {
		for _, w := range turn {
			if err := q.World.Scale(w.Workload, w.Max); err != nil {
				return fmt.Errorf("--peak: %w", err)
			}
		}
		if err := q.World.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sumUpScaling adds to the WhatIf what its replays have no need of.
func (q *Question) sumUpScaling(ctx context.Context) error {
	if peak := q.WhatIf.Peak; peak != nil {
		index := workload.NewIndex(q.State)
		for i, w := range peak.Workloads {
			peak.Workloads[i].Running = min(capacity.Running(q.World, index, w.Workload), w.Max)
		}
	}
	if q.WhatIf.MaxReplicas == nil {
		return nil
	}
	return capacity.ExplainNext(ctx, q.World, q.WhatIf)
}

func peakGaps(whatIf *report.WhatIf, scope cluster.Scope) []report.Gap {
	if whatIf == nil || whatIf.Peak == nil || len(whatIf.Peak.NotScaled) == 0 {
		return nil
	}
	names := phrase.Few(phrase.ShortsFrom(scope.Namespace, whatIf.Peak.NotScaled))
	return []report.Gap{{Subject: report.GapSimulation, Message: "the peak leaves out " + names + ", whose target cannot be simulated"}}
}
