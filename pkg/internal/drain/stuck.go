package drain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// forceDelete is for stuck pods whose deletion by force is safe even if they still run.
func (b Blocker) forceDelete() []candidate {
	if !lists.Every(b.Pods, b.mayRunOn) {
		return nil
	}
	count := len(b.Pods)
	remedy := fmt.Sprintf("Delete %s by force. That is safe even if %s: no other pod is waiting for %s name or data.",
		phrase.Agree(count, "it", "them"), phrase.Agree(count, "it still runs", "they still run"), phrase.Agree(count, "its", "their"))
	pods := cluster.RefsOf(b.Pods)
	return []candidate{{
		change:  action.ForceDelete(pods),
		settles: lists.Map(b.shares(), func(share workload.Share) report.Ref { return share.Workload }),
		remedy:  remedy,
		clears: func(after *whatif.World) bool {
			return lists.Every(pods, func(pod report.Ref) bool { return after.State().Get(pod) == nil })
		},
	}}
}

// mayRunOn reports whether a pod is being deleted already, and does no harm if it runs on after the API has forgotten
// it. A Deployment or a ReplicaSet has replaced such a pod without waiting for it. No delete removes a finalizer.
func (b Blocker) mayRunOn(pod *corev1.Pod) bool {
	stored := b.state.Pods.Get(pod.Namespace, pod.Name)
	if stored == nil || stored.DeletionTimestamp == nil || len(stored.Finalizers) > 0 {
		return false
	}
	controller := b.state.Controller(stored)
	if controller == nil || len(scheduling.ClaimNames(stored)) > 0 {
		return false
	}
	// Anti-affinity is a common way to say that two must never run side by side.
	keepsApart := len(cluster.RequiredPodAntiAffinity(&stored.Spec)) > 0
	return !keepsApart && interchangeable(b.state, workload.ScaleOwner(b.state, controller), stored)
}

// lookAtStuck returns the command that shows why a pod does not end on a node that is up.
func (b Blocker) lookAtStuck(shell kubectl.Shell) string {
	pod := cluster.RefOf(b.Pods[0])
	if len(b.Pods[0].Finalizers) > 0 {
		return shell.AskOwners(pod)
	}
	return shell.On("describe", pod)
}
