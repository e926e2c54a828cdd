package whatif

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// admitQueued is Kueue, for the Jobs and bare pods that manifests create: it stops each or lets it go.
func admitQueued(ctx context.Context, s *store, kueue *queues.Index) {
	arrivals := kueue.Arrivals(ctx)
	for _, ref := range sortedRefs(arrivals) {
		old := s.state.Get(ref)
		arrival := arrivals[ref]
		obj := old
		switch old := old.(type) {
		case *batchv1.Job:
			job := *old
			obj = &job
			job.Spec.Suspend = new(arrival.Held())
			if !arrival.Held() && arrival.Pods < arrival.Asked {
				job.Spec.Parallelism = new(int32(arrival.Pods))
				s.gap(report.GapKueue, "it would admit only %s of %s, because the quota has no room for more",
					phrase.Share(arrival.Pods, arrival.Asked, "pod"), phrase.Short(ref))
			}
		case *corev1.Pod:
			if cluster.Waiting(old) {
				obj = gated(ctx, kueue, old, arrival.Held())
			}
		}
		if simulated(old) && !equality.Semantic.DeepEqual(old, obj) {
			s.put(obj)
			if cluster.Job.Is(ref) {
				s.enqueue(ref)
			}
		}
	}
}

// gated returns the pod behind Kueue's gate, or else as Kueue lets it go.
func gated(ctx context.Context, kueue *queues.Index, old *corev1.Pod, held bool) *corev1.Pod {
	pod := *old
	pod.Spec.SchedulingGates = lists.Except(old.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool {
		return provider.GateKeeper(gate.Name) == provider.GateKeeper(provider.KueueGate)
	})
	if !held {
		return kueue.Flavored(ctx, old, &pod)
	}
	pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: provider.KueueGate})
	return &pod
}
