package drain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Unowned reports a pod that has no controller, before anyone drains.
func Unowned(pod report.Ref) report.Finding {
	return report.Unowned.Finding(phrase.Short(pod)+" has no controller, so nothing replaces it.",
		"If it must survive a drain or the loss of its node, run it from a Deployment, StatefulSet or Job.", pod)
}

func (b Blocker) unownedFinding(namespace string) report.Finding {
	message := b.who(namespace) + " has no controller, so nothing would replace it. kubectl drain refuses it without --force."
	if owner := b.state.ControllerRef(b.Pods[0]); owner != (report.Ref{}) {
		message = fmt.Sprintf("%s belongs to an earlier %s, which no longer exists, so nothing would replace it.",
			b.who(namespace), phrase.Short(owner))
	}
	return report.Unowned.Finding(message,
		"Let it finish, or create it again on another node, or give it a controller.", b.Objects()...)
}

// recreateElsewhere moves a pod that has no controller off the drained nodes, by way of a saved copy.
func (b Blocker) recreateElsewhere(w *whatif.World, drained []string) []candidate {
	pod := b.Pods[0]
	if !b.mayRecreate(w, pod) {
		return nil
	}
	ref := cluster.RefOf(pod)
	move := action.Sequence{
		action.Recreate{Object: ref, Patch: `[{"op":"remove","path":"/spec/nodeName"}]`},
		action.AwaitReady(ref),
	}
	var change action.Action = move
	if !b.state.Nodes.Get("", pod.Spec.NodeName).Spec.Unschedulable {
		change = action.WhileCordoned{Node: pod.Spec.NodeName, Do: move}
	}
	remedy := "If it is still needed, create it again on another node."
	if scratch := eviction.EmptyDirsOnDisk(pod); len(scratch) > 0 {
		remedy += " It loses what is in emptyDir " + phrase.Few(scratch) + "."
	}
	return []candidate{{
		change: change, settles: []report.Ref{ref}, remedy: remedy,
		// The drain would end the pod for good, so a pause of its Service is the lesser harm.
		purpose: prove.Repair,
		clears: func(after *whatif.World) bool {
			node := after.State().Pods.Get(pod.Namespace, pod.Name).Spec.NodeName
			return !slices.Contains(drained, node) && b.isSound(node)
		},
		drainsAgain: true,
	}}
}

// isSound reports whether a node is there before the drain, and reports no problem.
func (b Blocker) isSound(name string) bool {
	node := b.state.Nodes.Get("", name)
	return node != nil && len(status.Problems(node)) == 0
}

// mayRecreate reports whether a copy of the pod on another node would be the same pod, restarted.
func (b Blocker) mayRecreate(w *whatif.World, pod *corev1.Pod) bool {
	budgets, _ := w.BudgetsOf(pod)
	hasOwnClaim := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Ephemeral != nil })
	switch {
	case pod.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		return false // It is meant to run once, and a copy would do its work again.
	case len(pod.OwnerReferences) > 0 || cluster.CreatedWithNodeName(pod):
		return false // Someone has chosen where and when it runs.
	case len(budgets) > 0 || provider.DisruptionMark(pod, b.state.Now) != "":
		return false
	case hasOwnClaim || len(keptData(b.state, pod)) > 0:
		return false
	}
	exists := !w.Predicted(pod) && b.state.Nodes.Get("", pod.Spec.NodeName) != nil
	return exists && b.state.Serving(pod) && !b.state.NodeDown(pod.Spec.NodeName)
}
