package drain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// failOver is for a budget that keeps a pod for its role. Only its operator can move that, and many take a cordon as
// the sign to. It returns nil if no pod off the drained nodes could take the role.
func (b Blocker) failOver(drained []string) *Proof {
	r := b.Refusal
	if r == nil || !r.MayFailOver() {
		return nil
	}
	holder := r.active()[0]
	standbys := workload.NewIndex(b.state).Standbys(selectors.Of(r.Budget), r.selected)
	i := slices.IndexFunc(standbys, func(pod *corev1.Pod) bool {
		return b.state.Serving(pod) && !slices.Contains(drained, pod.Spec.NodeName)
	})
	node := b.state.Nodes.Get("", holder.Spec.NodeName)
	if i < 0 || node == nil {
		return nil
	}
	remedy := fmt.Sprintf("Move the role to another pod of %s first, such as %s. ",
		phrase.Short(b.state.RootOwner(holder)), standbys[i].Name)
	if node.Spec.Unschedulable {
		// The zero Result has no command.
		return &Proof{remedy: remedy + "The cordon on " + node.Name + " has not made its operator do that."}
	}
	return &Proof{
		remedy: remedy + "Some operators do that once the node is cordoned. Clients then have to connect again.",
		result: prove.NotSimulated(action.Cordon{node.Name}),
	}
}
