package queues

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Needs lists what holds in a namespace depend on. Quota is shared, so its holders may be in any.
func Needs(namespace string) []cluster.Need {
	kueue := cluster.Needs("", cluster.KueueWorkload, cluster.ClusterQueue, cluster.Cohort, cluster.ResourceFlavor)
	return slices.Concat(kueue, cluster.Needs(namespace, cluster.LocalQueue),
		cluster.Needs(namespace, cluster.PodGroups...))
}

// Hold is a report.Hold, with what it takes to word it and to try its pods.
type Hold struct {
	report.Hold
	// Subject is what waits, or the first of several pods that do.
	Subject report.Ref
	// Waiting are the pods that exist and are held.
	Waiting []*corev1.Pod
	// Sets are the pods that have to find nodes together.
	Sets []PodSet
	// Holders are all the workloads that use any of the Quotas.
	Holders []report.Ref
	// Unread are the kinds without which Reason may be only a part of the truth.
	Unread []*cluster.Kind
	// Estimated is set if requests were added up here, because Kueue has not shown its own sums.
	Estimated bool
	// Topology is set if Kueue would also choose the pods' nodes.
	Topology bool

	// flavors are those of all its sets, and taken is the quota that they would use.
	flavors []*crd.ResourceFlavor
	taken   map[flavorResource]int64
}

// PodSet is so many pods like Pod.
type PodSet struct {
	Pod   *corev1.Pod
	Count int
}

// Index finds the holds of one State, which must not change.
type Index struct {
	state *cluster.State
	// owned holds the Workloads and PodGroups of each owner, and below those of all that it controls.
	owned, below map[report.Ref][]cluster.Object
	// members holds the pods of each PodGroup.
	members map[report.Ref][]*corev1.Pod
	// events holds each PodGroup's events.
	events map[report.Ref][]*corev1.Event
	quotas *quotaTree
	// arrivals holds the work of the manifests. Once it is set, quotas counts what they take.
	arrivals map[report.Ref]Arrival
}

// NewIndex returns an index of state, in constant time.
func NewIndex(state *cluster.State) *Index { return &Index{state: state} }

func (x *Index) readOwners() {
	if x.owned != nil {
		return
	}
	x.owned = map[report.Ref][]cluster.Object{}
	x.below = map[report.Ref][]cluster.Object{}
	for _, kind := range append([]*cluster.Kind{cluster.KueueWorkload}, cluster.PodGroups...) {
		for _, obj := range x.state.List(kind.GroupKind(), "") {
			for _, ref := range x.ownersOf(obj) {
				x.owned[ref] = append(x.owned[ref], obj)
				if owner := x.state.Get(ref); owner != nil {
					for _, above := range x.state.Workloads(owner) {
						x.below[above] = append(x.below[above], obj)
					}
				}
			}
		}
	}
}

// ownersOf names the owners that are not known to be gone. A group of pods owns its Workload with no controller
// among them, and a Workload with no owner stands for itself.
func (x *Index) ownersOf(obj cluster.Object) (owners []report.Ref) {
	if len(obj.GetOwnerReferences()) == 0 {
		return []report.Ref{cluster.RefOf(obj)}
	}
	for _, owner := range obj.GetOwnerReferences() {
		ref := x.state.OwnerRef(obj.GetNamespace(), owner)
		if found := x.state.Get(ref); !x.state.Gone[ref] && (found == nil || found.GetUID() == owner.UID) {
			owners = append(owners, ref)
		}
	}
	return owners
}

func (x *Index) rootOwner(ref report.Ref) report.Ref {
	if obj := x.state.Get(ref); obj != nil {
		return x.state.RootOwner(obj)
	}
	return ref
}

// Held names the workloads of a namespace, or with "" of all, that may be held although they have no pod to show it.
func (x *Index) Held(namespace string) []report.Ref {
	var refs []report.Ref
	for _, w := range cluster.Customs[*crd.Workload](x.state, cluster.KueueWorkload, namespace) {
		if pending(w) {
			refs = append(refs, x.ownersOf(w)...)
		}
	}
	for _, group := range cluster.Customs[*crd.PodGroup](x.state, cluster.VolcanoPodGroup, namespace) {
		if x.withholdsPods(group) {
			refs = append(refs, x.ownersOf(group)...)
		}
	}
	for _, job := range x.state.Jobs.In(namespace) {
		if x.marked(job) != nil && stopped(job) {
			refs = append(refs, cluster.RefOf(job))
		}
	}
	owners := lists.Map(refs, x.rootOwner)
	return lists.Distinct(owners)
}

// pending reports whether a Workload waits. One that is OnHold has given its quota up, as for a StatefulSet of no pods.
func pending(w *crd.Workload) bool {
	conditions := w.Status.Conditions
	reserved := meta.FindStatusCondition(conditions, quotaReserved)
	return w.DeletionTimestamp == nil && !meta.IsStatusConditionTrue(conditions, "Admitted") &&
		!meta.IsStatusConditionTrue(conditions, "Finished") && (reserved == nil || reserved.Reason != "OnHold")
}

// stopped reports whether obj is in the state in which Kueue keeps what it has not admitted.
func stopped(obj cluster.Object) bool {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		gate := corev1.PodSchedulingGate{Name: provider.KueueGate}
		return cluster.Waiting(pod) && slices.Contains(pod.Spec.SchedulingGates, gate)
	}
	spec := cluster.SpecOf(obj)
	return spec.Suspended && !spec.Finished && obj.GetDeletionTimestamp() == nil
}

// marked returns the one of obj and its controllers that names a queue, or nil.
func (x *Index) marked(obj cluster.Object) cluster.Object {
	for _, link := range append([]cluster.Object{obj}, x.state.Controllers(obj)...) {
		if link.GetLabels()[provider.QueueLabel] != "" {
			return link
		}
	}
	return nil
}

// supposed reports whether obj comes from a manifest, which Kueue would see if it were applied.
func (x *Index) supposed(obj cluster.Object) bool {
	return x.state.Sources[x.state.RootOwner(obj)] != "" && len(x.state.List(cluster.ClusterQueue.GroupKind(), "")) > 0
}

// IsGang reports whether a PodGroup holds the pods, and not Kueue.
func (h *Hold) IsGang() bool { return h.Object.Kind == cluster.NativePodGroup.Kind }
