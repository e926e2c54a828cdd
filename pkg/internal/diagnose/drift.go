package diagnose

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// RuleDrift is placed pods that break their own required rules today, with what the first of them breaks.
type RuleDrift struct {
	Pods   []*corev1.Pod
	Broken obstacle.Obstacle
}

func ruleDrift(ctx context.Context, w *Workload) ([]Problem, error) {
	var drift RuleDrift
	for i, pod := range obstacle.DriftSuspects(w.exam.World.Scheduler(), w.Pods) {
		if i == limits.DriftChecks {
			w.exam.Gap(report.GapDrift, "only %d pods of each workload were checked against their rules", limits.DriftChecks)
			break
		}
		if w.exam.OtherScheduler(pod) != "" {
			continue
		}
		in := w.exam.Inspect(w.exam.World.Scheduler(), pod)
		if broken := in.Reject(in.Scheduler.Check(ctx, in.Pod, pod.Spec.NodeName)).First(obstacle.Labels, obstacle.PodAffinity); broken != nil {
			drift.Pods = append(drift.Pods, pod)
			if len(drift.Pods) == 1 {
				drift.Broken = *broken
			}
		}
	}
	return problemIf(len(drift.Pods) > 0, drift), nil
}

func (d RuleDrift) Cause() report.Cause { return report.ReasonRuleDrift.Of(d.Broken.Cause.Subject) }

func (d RuleDrift) Affects() []*corev1.Pod { return d.Pods }

func (d RuleDrift) evidence() string {
	e := d.Broken.Evidence()
	return phrase.Clauses(e.Need, e.On(d.Broken.Node.Name))
}

func (d RuleDrift) Summary(*Workload) string {
	return phrase.Few(cluster.Names(d.Pods)) + " would not return: " + d.evidence()
}

func (d RuleDrift) findings(w *Workload) []report.Finding {
	return []report.Finding{w.finding(report.RuleDrift, d.Pods, "would not return after a restart: "+d.evidence(),
		"Rules are checked only when a pod is placed. Restore what the rule needs, or change the rule, before the pod restarts.",
		cluster.RefOf(d.Broken.Node))}
}
