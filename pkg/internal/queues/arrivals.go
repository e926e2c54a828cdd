package queues

import (
	"cmp"
	"context"
	"slices"
	"sort"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Arrival is what Kueue would make of a Job or a bare pod that the manifests bring.
type Arrival struct {
	// Pods is how many it would be admitted with, of the Asked.
	Pods, Asked int

	hold *Hold
}

// Held reports whether something is known to keep it out.
func (a Arrival) Held() bool { return a.hold.Reason != report.Queued }

// Arrivals admits the manifests' work in the order of its creation, each within the quota that the earlier leave.
func (x *Index) Arrivals(ctx context.Context) map[report.Ref]Arrival {
	if x.arrivals != nil {
		return x.arrivals
	}
	x.arrivals = map[report.Ref]Arrival{}
	for _, obj := range x.arriving() {
		arrival := x.admit(ctx, obj)
		x.arrivals[cluster.RefOf(obj)] = arrival
		if !arrival.Held() {
			x.tree().reserve(x, arrival.hold)
		}
	}
	return x.arrivals
}

// arriving lists what Kueue's webhook would stop, the oldest first.
func (x *Index) arriving() (objects []cluster.Object) {
	for ref := range x.state.Sources {
		switch obj := x.state.Get(ref).(type) {
		case *corev1.Pod:
			if metav1.GetControllerOfNoCopy(obj) == nil {
				objects = append(objects, obj)
			}
		case *batchv1.Job:
			objects = append(objects, obj)
		case *batchv1.CronJob:
			objects = append(objects, lists.Filter(x.state.List(cluster.Job.GroupKind(), ref.Namespace),
				func(job cluster.Object) bool { return metav1.IsControlledBy(job, obj) })...)
		}
	}
	var arriving []cluster.Object
	for _, obj := range lists.Distinct(objects) {
		job, isJob := obj.(*batchv1.Job)
		started := isJob && job.Status.StartTime != nil
		if started || x.marked(obj) == nil || !x.supposed(obj) {
			continue
		}
		x.readOwners()
		if len(x.workloadsOf(obj)) == 0 {
			arriving = append(arriving, obj)
		}
	}
	slices.SortFunc(arriving, func(a, b cluster.Object) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
			cluster.CompareRefs(cluster.RefOf(a), cluster.RefOf(b)))
	})
	return arriving
}

// admit finds the most pods that the quota has room for. If even the minimum does not fit, it returns that hold.
func (x *Index) admit(ctx context.Context, obj cluster.Object) Arrival {
	set := podSetOf(obj)
	without := func(pods int) Arrival {
		part := set
		part.Count = set.Count - pods
		part.MinCount = nil
		return Arrival{Pods: part.Count, Asked: set.Count, hold: x.weigh(ctx, x.marked(obj), part)}
	}
	spare := set.Count - *cmp.Or(set.MinCount, &set.Count)
	return without(sort.Search(spare, func(pods int) bool { return !without(pods).Held() }))
}

// Flavored gives a new pod of a manifest the node labels and tolerations of the flavors that Kueue would choose.
// The owner is its controller, or the pod itself.
func (x *Index) Flavored(ctx context.Context, owner cluster.Object, pod *corev1.Pod) *corev1.Pod {
	if arrival, arrives := x.Arrivals(ctx)[cluster.RefOf(owner)]; arrives {
		return flavored(pod, arrival.hold.flavors)
	}
	// Any controller but a Job has its pods admitted one by one.
	marked := cmp.Or(x.marked(owner), x.marked(pod))
	if marked == nil || cluster.KindOf(owner) == cluster.Job || !x.supposed(owner) {
		return pod
	}
	return flavored(pod, x.weigh(ctx, marked, podSetOf(pod)).flavors)
}
