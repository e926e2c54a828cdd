package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// replacements pairs the pods that went against their controllers' will with those that are made for them.
type replacements struct {
	// awaited holds each workload's displaced pods that have no replacement yet.
	awaited map[report.Ref][]*corev1.Pod
	// originals maps each replacement to the real pod that it stands for.
	originals map[types.NamespacedName]*corev1.Pod
}

// await notes that a workload is losing a pod, or the replacement of one.
func (r replacements) await(owner report.Ref, pod *corev1.Pod) {
	r.awaited[owner] = append(slices.Clip(r.awaited[owner]), cmp.Or(r.originals[nameOf(pod)], pod))
}

// backsOff reports whether ref is a Job that has lost a pod. It waits 10 seconds or more before it makes another.
func (r replacements) backsOff(ref report.Ref) bool {
	return cluster.Job.Is(ref) && len(r.awaited[ref]) > 0
}

// match takes a new pod for the replacement of one that its workload awaits, if there is one that it can be.
func (r replacements) match(owner report.Ref, pod *corev1.Pod) {
	awaited := r.awaited[owner]
	i := slices.IndexFunc(awaited, func(displaced *corev1.Pod) bool {
		if cluster.DaemonSet.Is(owner) {
			return targetNode(displaced) == targetNode(pod)
		}
		return displaced.Name == pod.Name || !cluster.StatefulSet.Is(owner)
	})
	if i < 0 {
		return
	}
	r.originals[nameOf(pod)] = awaited[i]
	r.awaited[owner] = awaited[i+1:]
	if i > 0 {
		r.awaited[owner] = slices.Concat(awaited[:i], awaited[i+1:])
	}
	if len(r.awaited[owner]) == 0 {
		delete(r.awaited, owner)
	}
}

// Replacements tells what became of the pods that a World has displaced.
type Replacements struct{ store *store }

// Replacements returns a view that follows the World as it changes.
func (w *World) Replacements() Replacements { return Replacements{w.store} }

// Displaced returns the replacements, as they stand now, of pods that were lost, drained, evicted or preempted.
func (r Replacements) Displaced() []*corev1.Pod {
	var pods []*corev1.Pod
	for name := range r.store.replacements.originals {
		pods = append(pods, r.store.state.Pods.Get(name.Namespace, name.Name))
	}
	slices.SortFunc(pods, compareNames)
	return pods
}

// Unreplaced returns the displaced pods whose controller still wants a replacement but has made none:
// admission refuses it, a StatefulSet waits for an earlier pod, or the pod stays on a lost node (see eviction.Stay).
func (r Replacements) Unreplaced() []*corev1.Pod {
	awaited := r.store.replacements.awaited
	pods := lists.FlatMap(sortedRefs(awaited), func(owner report.Ref) []*corev1.Pod { return awaited[owner] })
	return lists.DistinctBy(append(pods, r.store.stayingPods()...), nameOf)
}

// Of returns the pod that stands for a displaced one, or nil.
func (r Replacements) Of(pod report.Ref) *corev1.Pod {
	if name := r.store.replacements.of(pod); name != nil {
		return r.store.state.Pods.Get(name.Namespace, name.Name)
	}
	return nil
}

func (r replacements) of(pod report.Ref) *types.NamespacedName {
	for replacement, original := range r.originals {
		if original.Name == pod.Name && cluster.RefOf(original) == pod {
			return &replacement
		}
	}
	return nil
}

func nameOf(pod *corev1.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
}

func compareNames(a, b *corev1.Pod) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// Unplaced returns, by name, the pods that wait for the scheduler in a World that has settled.
func (w *World) Unplaced() []*corev1.Pod {
	var pods []*corev1.Pod
	for _, entry := range w.store.queue.pods {
		pods = append(pods, entry.pod)
	}
	slices.SortFunc(pods, compareNames)
	return pods
}

// UIDs returns those of the pods that are Displaced or Unreplaced so far, to tell them from what a later loss adds.
func (r Replacements) UIDs() sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, pod := range slices.Concat(r.Displaced(), r.Unreplaced()) {
		uids.Insert(pod.UID)
	}
	return uids
}
