package whatif

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// customController stands in for an operator of which only a template and a number of replicas are known.
type customController struct {
	store    *store
	control  *podControl
	replicas replicaController
}

// GuessedController is the gap in any simulation that changes such an operator's object.
func GuessedController(ref report.Ref) report.Gap {
	return report.Gap{Subject: report.GapControllers, Message: "how " + phrase.Short(ref) +
		" makes and replaces pods is not known; it is assumed to follow its template, one pod at a time"}
}

func (c customController) sync(ctx context.Context, owner *crd.Controller) {
	ref := cluster.RefOf(owner)
	before, existed := c.store.origin.state.Get(ref).(*crd.Controller)
	revised := existed && !sameTemplate(before, owner)
	if existed && !revised && *before.Spec.Replicas == *owner.Spec.Replicas {
		// Its real pods show what it makes of its template.
		c.control.replaceByCopies(ref)
		return
	}
	gap := GuessedController(ref)
	c.store.gap(gap.Subject, "%s", gap.Message)
	if delegateOf(c.store.state, owner) != nil {
		return
	}
	if revised {
		c.replaceOutdated(owner)
	}
	c.replicas.sync(ctx, owner, nil)
	c.control.satisfied(ref)
}

// replaceOutdated deletes the real pods that do not serve, and one that does if all the new ones do.
func (c customController) replaceOutdated(owner *crd.Controller) {
	pods := c.store.activePods(owner)
	serving := c.store.state.Serving
	mayTakeOne := len(pods) >= int(*owner.Spec.Replicas) && lists.Every(pods, serving)
	for _, pod := range slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return simulated(pod) }) {
		if !serving(pod) || mayTakeOne {
			c.control.delete(pod)
			mayTakeOne = false
		}
	}
}

// delegateOf returns the largest of the workloads through which an operator makes its pods, or nil.
func delegateOf(state *cluster.State, owner *crd.Controller) (delegate cluster.Object) {
	for _, kind := range workload.Kinds() {
		for _, child := range state.List(kind.GroupKind(), owner.Namespace) {
			spec := cluster.SpecOf(child)
			if metav1.IsControlledBy(child, owner) && spec.Scalable() &&
				(delegate == nil || spec.Replicas > cluster.SpecOf(delegate).Replicas) {
				delegate = child
			}
		}
	}
	return delegate
}

// passOn gives a changed operator's pod spec and replicas to its delegate, if it has one.
func (a apiServer) passOn(owner *crd.Controller, revised bool) {
	old := delegateOf(a.store.state, owner)
	if old == nil {
		return
	}
	obj, err := Patched(old, types.MergePatchType, fmt.Appendf(nil, replicasPatch, *owner.Spec.Replicas))
	if err != nil {
		return
	}
	if revised {
		cluster.SpecOf(obj).Template.Spec = *owner.Spec.Template.Spec.DeepCopy()
	}
	a.update(old, obj)
	if revised && cluster.ReplicaSet.Is(cluster.RefOf(obj)) {
		// A ReplicaSet replaces no pod by itself.
		for _, pod := range a.store.activePods(obj) {
			a.pods.terminate(pod)
		}
	}
}
