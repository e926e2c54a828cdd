package why

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// stuckHeadline is for a workload whose rollout is stuck. Otherwise it is "".
func (o oneWorkload) stuckHeadline(entry report.Workload) string {
	stuck := o.w.Stuck
	if stuck == nil {
		return ""
	}
	start := stuck.Statement(o.a.q.State.Now)
	waiting := len(diagnose.Alike(o.w.Waiting).Pods())
	switch causes := o.w.Causes(); {
	case slices.ContainsFunc(o.w.Waiting, func(d *diagnose.Diagnosis) bool { return d.BlocksRollout }):
		return o.headline(entry)
	case len(causes) > 0:
		return fmt.Sprintf("%s: %s %s no node. %s.", start, phrase.Count(waiting, "pod"), phrase.Agree(waiting, "has", "have"),
			causeSentence(causes[0][0]))
	case len(entry.Problems) > 0:
		return fmt.Sprintf("%s; %s.", start, entry.Problems[0])
	}
	return start + "."
}

// failsWhilePaused reports whether a workload in trouble is a paused Deployment.
func failsWhilePaused(state *cluster.State, w *diagnose.Workload) bool {
	deployment, isDeployment := state.Get(w.Ref).(*appsv1.Deployment)
	return isDeployment && deployment.Spec.Paused && len(w.Problems)+len(w.Waiting) > 0
}
