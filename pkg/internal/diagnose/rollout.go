package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// RolloutBlocked is new pods that need an old one to go, which MaxUnavailable does not allow.
type RolloutBlocked struct {
	Owner          report.Ref
	Pods           []*corev1.Pod
	MaxUnavailable int
}

func blockedRollout(ctx context.Context, w *Workload) (problems []Problem, err error) {
	for _, d := range lists.Filter(w.Waiting, (*Diagnosis).Unschedulable) {
		rootOwner := w.exam.Index.RootOwner(d.Pods[0])
		rollout, rolling := workload.RolloutOf(w.exam.State, rootOwner)
		if cluster.Rollout.Is(rootOwner) && !workload.SurgesByPods(w.exam.State.Get(rootOwner)) {
			continue
		}
		if !rolling || rollout.Recreate || rollout.Paused || d.Scaling.Helps() || d.Scaling.Awaited() != nil ||
			!slices.Contains(rollout.New.Pods, d.Pods[0]) {
			continue
		}
		d.BlocksRollout, err = needsOldPodGone(ctx, w.exam, d, rootOwner, rollout)
		if d.BlocksRollout && problems == nil {
			problems = []Problem{RolloutBlocked{rootOwner, d.Pods, rollout.MaxUnavailable}}
		} else if err != nil {
			return nil, err
		}
	}
	return problems, nil
}

func needsOldPodGone(ctx context.Context, e *Examiner, d *Diagnosis, rootOwner report.Ref, rollout workload.Rollout) (bool, error) {
	old := lists.FlatMap(rollout.Old, func(r workload.Revision) []*corev1.Pod { return r.Pods })
	replicas := e.Index.Replicas(rootOwner)
	leaving := func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && e.State.Nodes.Get("", pod.Spec.NodeName) != nil && !e.State.NodeDown(pod.Spec.NodeName)
	}
	// The rollout moves on by itself if it may remove a pod, or one is already leaving.
	if replicas.Ready > replicas.Wanted-rollout.MaxUnavailable || slices.ContainsFunc(old, leaving) {
		return false, nil
	}
	distance := map[string]float64{}
	for rejected := range d.Nodes() {
		for _, node := range rejected.All() {
			distance[node.Name] = rejected.Distance
		}
	}
	old = lists.Filter(old, func(pod *corev1.Pod) bool { return distance[pod.Spec.NodeName] > 0 && cluster.Active(pod) })
	slices.SortStableFunc(old, func(a, b *corev1.Pod) int { return cmp.Compare(distance[a.Spec.NodeName], distance[b.Spec.NodeName]) })
	for _, pod := range lists.First(old, limits.OldPodsTried) {
		without, _ := d.Inspector.Scheduler.Without(pod)
		if decision, err := without.Decide(ctx, d.Pods[0]); err != nil || decision.Node != "" {
			return err == nil, err
		}
	}
	return false, nil
}

func (RolloutBlocked) Cause() report.Cause { return report.Cause{Reason: report.ReasonRolloutBlocked} }

func (RolloutBlocked) Affects() []*corev1.Pod { return nil }

func (RolloutBlocked) Summary(*Workload) string { return "" }

func (r RolloutBlocked) findings(w *Workload) []report.Finding {
	spec := cluster.SpecOf(w.exam.State.Get(r.Owner))
	limit := "maxUnavailable is 0"
	if written := spec.Update.MaxUnavailable; r.MaxUnavailable > 0 {
		limit = fmt.Sprintf("maxUnavailable (%d) is used up", r.MaxUnavailable)
	} else if written != nil && written.Type == intstr.String {
		limit = fmt.Sprintf("maxUnavailable is 0: %s of %d rounds down to 0", written.StrVal, spec.Replicas)
	}
	return []report.Finding{rolloutBlockedFinding(r.Owner,
		fmt.Sprintf("%s cannot place its new pod until an old one goes, and %s.", phrase.Short(r.Owner), limit),
		"Allow one more unavailable pod, or add room for one more.", cluster.RefsOf(r.Pods))}
}

func rolloutBlockedFinding(owner report.Ref, message, remedy string, others []report.Ref) report.Finding {
	return report.RolloutBlocked.Finding(message, remedy, lists.Distinct([]report.Ref{owner}, others)...)
}
