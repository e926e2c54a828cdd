package drain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// addReplicas is for a minAvailable that takes all the pods of a workload whose pods are interchangeable.
func (b Blocker) addReplicas() []candidate {
	r := b.Refusal
	if r.Cause != report.ReasonTooFewReplicas || !r.allHealthy() {
		return nil
	}
	scaled := r.scaled()
	if scaled == nil || !interchangeable(b.state, scaled, r.active()[0]) || len(operatorsOf(b.state, scaled)) > 0 {
		return nil
	}
	more := replicasToAdd(r.Budget.Spec.MinAvailable, int(r.Budget.Status.ExpectedPods))
	if more == 0 {
		return nil
	}
	ref := cluster.RefOf(scaled)
	replicas := cluster.SpecOf(scaled).Replicas + more
	patch, _ := action.AtLeast(b.state, ref, replicas)
	c := candidate{
		change:      patch,
		settles:     []report.Ref{ref},
		drainsAgain: true,
		remedy: fmt.Sprintf("Add %s first. With %d replicas of %s, the budget allows a drain.",
			phrase.Agree(more, "a replica", phrase.Count(more, "replica")), replicas, phrase.Short(ref)),
	}
	if patch.Object != ref {
		c.remedy = fmt.Sprintf("Raise the minimum of %s first, which sets the replicas of %s. With %d, the budget allows a drain.",
			phrase.Short(patch.Object), phrase.Short(ref), replicas)
	}
	return []candidate{c}
}

// interchangeable reports whether a second pod can run beside this one and do the same. A workload that stops its old
// pods before it starts new ones is taken to say that it cannot.
func interchangeable(state *cluster.State, owner cluster.Object, pod *corev1.Pod) bool {
	spec := cluster.SpecOf(owner)
	return spec.Type == cluster.TypeReplicas && !spec.Update.Recreate &&
		len(whatif.ExclusiveClaims(state, pod)) == 0 && len(eviction.DataOnNode(state, pod)) == 0
}
