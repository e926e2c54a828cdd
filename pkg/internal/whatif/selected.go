package whatif

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// selectedPods finds the pods that a Service or budget selects now. It looks them up in an index of an earlier State,
// which forks share, and only tries the pods that have changed since.
type selectedPods struct {
	// index is nil once too many have.
	index *selectors.Index
	// changed holds the pods that were created or got other labels since.
	changed []*corev1.Pod
}

func (x *selectedPods) podChanged(old, pod *corev1.Pod) {
	const maxChanged = 2048
	if pod == nil || old != nil && maps.Equal(old.Labels, pod.Labels) {
		return
	}
	x.changed = append(x.changed, pod)
	if x.index == nil || len(x.changed) > maxChanged {
		*x = selectedPods{}
	}
}

// selectedBy returns the pods that holder selects, by name.
func (s *store) selectedBy(holder cluster.Object) (pods []*corev1.Pod) {
	if s.selected.index == nil {
		s.selected.index = selectors.New(s.state.Clone())
	}
	names := cluster.Names(s.selected.index.Pods(holder))
	selector := selectors.Of(holder)
	for _, pod := range s.selected.changed {
		if pod.Namespace == holder.GetNamespace() && selector.Matches(labels.Set(pod.Labels)) {
			names = append(names, pod.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if pod := s.state.Pods.Get(holder.GetNamespace(), name); pod != nil && selector.Matches(labels.Set(pod.Labels)) {
			pods = append(pods, pod)
		}
	}
	return pods
}
