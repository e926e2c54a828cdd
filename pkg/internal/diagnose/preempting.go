package diagnose

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Preempts is pods that the simulation could place only by evicting others.
type Preempts struct {
	Pods    []*corev1.Pod
	Victims []report.Ref
}

func predictedPreemption(_ context.Context, w *Workload) ([]Problem, error) {
	var p Preempts
	for _, pod := range w.Pods {
		if preemption := w.exam.World.PreemptionBy(pod); preemption != nil && !w.exam.Doubted(pod) {
			p.Pods = append(p.Pods, pod)
			p.Victims = append(p.Victims, preemption.Victims...)
		}
	}
	return problemIf(len(p.Pods) > 0, p), nil
}

func (p Preempts) Cause() report.Cause { return report.ReasonPreempting.Of(p.Pods[0].Spec.NodeName) }

func (Preempts) Affects() []*corev1.Pod { return nil }

func (p Preempts) Summary(w *Workload) string {
	return fmt.Sprintf("would fit on %s only by evicting %s", phrase.Few(NodesOf(p.Pods)), phrase.Few(phrase.ShortsFrom(w.Ref.Namespace, p.Victims)))
}

func (p Preempts) findings(w *Workload) []report.Finding {
	return []report.Finding{w.finding(report.Preempting, p.Pods, p.Summary(w), "Add room first, so that no pod is preempted.", p.Victims...)}
}

// preemptingFinding reports pods that wait, and for which the scheduler would evict others.
func (a Alike) preemptingFinding(w *Workload) report.Finding {
	preemption := ptr.Deref(a[0].Decision.Preemption, scheduling.Preemption{})
	return w.finding(report.Preempting, a.Pods(), a[0].Cause()+a.Example(),
		"Wait for the preempted pods to end, or add room so that no pod is preempted.", cluster.RefsOf(preemption.Victims)...)
}
