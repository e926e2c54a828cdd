package source

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// An access proxy may filter a list and answer as if it were whole. Other objects give that away.

// UnlistedNodes names, sorted, the nodes that pods have and that a list of all nodes lacks. Such a node may also
// have just been deleted, or have been mistyped in a pod's nodeName.
func UnlistedNodes(state *cluster.State, counts func(*corev1.Pod) bool) []string {
	if !state.Knows(cluster.Node, "") {
		return nil
	}
	unlisted := sets.New[string]()
	for pod := range state.Pods.All() {
		if name := pod.Spec.NodeName; name != "" && state.Nodes.Get("", name) == nil && counts(pod) {
			unlisted.Insert(name)
		}
	}
	return sets.List(unlisted)
}

// PodCount is how many pods a controller's status counts, how many of them as ready, and how many of them were listed.
type PodCount struct {
	Owner                  cluster.Object
	Counted, Ready, Listed int
}

// CountOf reads the status of a controller that makes pods itself. Listed is left at 0.
func CountOf(owner cluster.Object) PodCount {
	var counted, ready int32
	switch owner := owner.(type) {
	case *appsv1.ReplicaSet:
		counted = owner.Status.Replicas
		ready = owner.Status.ReadyReplicas
	case *corev1.ReplicationController:
		counted = owner.Status.Replicas
		ready = owner.Status.ReadyReplicas
	case *appsv1.StatefulSet:
		counted = owner.Status.Replicas
		ready = owner.Status.ReadyReplicas
	case *appsv1.DaemonSet:
		counted = owner.Status.CurrentNumberScheduled
		ready = owner.Status.NumberReady
	case *batchv1.Job:
		if cluster.SpecOf(owner).RunBy == "" {
			counted = owner.Status.Active
			ready = ptr.Deref(owner.Status.Ready, 0)
		}
	}
	return PodCount{Owner: owner, Counted: int(counted), Ready: int(ready)}
}

// UnlistedPods returns the controllers that count more pods than a list of their whole namespace has. They may also
// have made some between the two lists.
func UnlistedPods(state *cluster.State) (short []PodCount) {
	listed := map[types.UID]int{}
	for pod := range state.Pods.All() {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
			listed[owner.UID]++
		}
	}
	for _, kind := range cluster.ControllerKinds() {
		for _, owner := range state.List(kind.GroupKind(), "") {
			count := CountOf(owner)
			count.Listed = listed[owner.GetUID()]
			if count.Listed < count.Counted && owner.GetDeletionTimestamp() == nil &&
				state.Knows(cluster.Pod, owner.GetNamespace()) {
				short = append(short, count)
			}
		}
	}
	return short
}

const filtered = "the list is partial, perhaps filtered by a proxy: "

// MarkNodesPartial records that the list of nodes lacks these, if there are any.
func MarkNodesPartial(state *cluster.State, unlisted []string) {
	if len(unlisted) > 0 {
		state.Coverage[cluster.Node] = cluster.Coverage{
			Problem: filtered + "it lacks " + phrase.Few(unlisted) + ", which some pods run on",
		}
	}
}

// MarkPodsPartial records that the list of pods lacks some in the namespaces of these controllers, if there are any.
func MarkPodsPartial(state *cluster.State, short []PodCount, asked string) {
	if len(short) == 0 {
		return
	}
	coverage := state.Coverage[cluster.Pod]
	whole := sets.New(coverage.Namespaces...)
	if coverage.Whole {
		whole.Insert(state.Pods.Namespaces()...).Insert(cluster.Names(state.Namespaces.In(""))...).Insert(asked)
	}
	for _, count := range short {
		whole.Delete(count.Owner.GetNamespace())
	}
	first := short[0]
	state.Coverage[cluster.Pod] = cluster.Coverage{
		Namespaces: sets.List(whole.Delete("")),
		Problem: filtered + fmt.Sprintf("%s counts %s, but the list has %d",
			phrase.ShortFrom("", cluster.RefOf(first.Owner)), phrase.Count(first.Counted, "pod"), first.Listed),
	}
}

// hasRun tells a pod whose kubelet was there from one whose nodeName may be mistyped. Kubernetes deletes it within a
// minute or so if its Node goes, unless a finalizer holds it.
func hasRun(pod *corev1.Pod) bool {
	return cluster.Active(pod) && (pod.Status.Phase == corev1.PodRunning || len(cluster.ContainerStatuses(pod)) > 0)
}

// MarkPartialFiles does both for files, where nothing can be asked again. It goes only by what seldom comes or goes
// between two lists: the nodes of pods that have run, and pods that are ready.
func MarkPartialFiles(state *cluster.State, asked string) {
	MarkNodesPartial(state, UnlistedNodes(state, hasRun))
	short := lists.Filter(UnlistedPods(state), func(count PodCount) bool { return count.Listed < count.Ready })
	MarkPodsPartial(state, short, asked)
}
