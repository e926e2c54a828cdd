package queues

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	kueue         = "Kueue"
	quotaReserved = "QuotaReserved"
)

// Queued returns what Kueue holds of a workload, given its pods and the controllers below it. Of several holds
// with one reason in one queue, as a Deployment's pods have, the first stands for all.
func (x *Index) Queued(ctx context.Context, ref report.Ref, pods []*corev1.Pod, children []cluster.Object) []*Hold {
	x.Arrivals(ctx) // they take their quota first
	x.readOwners()
	parts := slices.Clone(children)
	if obj := x.state.Get(ref); obj != nil && !cluster.Pod.Is(ref) {
		parts = append(parts, obj)
	}
	for _, pod := range pods {
		parts = append(parts, pod)
	}
	var holds []*Hold
	byWorkload := map[cluster.Object]*Hold{}
	add := func(obj cluster.Object) *Hold {
		if w, is := obj.(*crd.Workload); is && byWorkload[w] == nil && pending(w) {
			byWorkload[w] = x.holdOf(ctx, w, append(x.ownersOf(w), ref)[0])
			holds = append(holds, byWorkload[w])
		}
		return byWorkload[obj]
	}
	for _, obj := range slices.Concat(x.owned[ref], x.below[ref]) {
		add(obj)
	}
	for _, part := range parts {
		if !stopped(part) {
			continue
		}
		var hold *Hold
		workloads := x.workloadsOf(part)
		for _, w := range workloads {
			hold = cmp.Or(hold, add(w))
		}
		if len(workloads) == 0 {
			hold = x.holdWithoutWorkload(ctx, part)
			if hold != nil {
				holds = append(holds, hold)
			}
		}
		if pod, isPod := part.(*corev1.Pod); isPod && hold != nil {
			hold.Waiting = append(hold.Waiting, pod)
		}
	}
	return merged(holds)
}

func merged(holds []*Hold) (firsts []*Hold) {
	for _, alike := range lists.Group(holds, func(h *Hold) string { return string(h.Reason) + "/" + h.Queue }) {
		for _, other := range alike[1:] {
			alike[0].Waiting = append(alike[0].Waiting, other.Waiting...)
		}
		firsts = append(firsts, alike[0])
	}
	return firsts
}

// workloadsOf returns the readable Workloads, in any state, of a Job or a pod, or of the controllers above it.
func (x *Index) workloadsOf(obj cluster.Object) []cluster.Object {
	shared := cluster.KueueWorkload.Ref(obj.GetNamespace(), obj.GetLabels()[provider.KueueGroupLabel])
	found := []cluster.Object{x.state.Get(shared)}
	for _, ref := range append(x.state.Workloads(obj), cluster.RefOf(obj)) {
		found = append(found, x.owned[ref]...)
	}
	return lists.Filter(found, func(obj cluster.Object) bool { return cluster.KindOf(obj) == cluster.KueueWorkload })
}

// holdWithoutWorkload judges a Job or a pod by the Workload that Kueue would make for it.
func (x *Index) holdWithoutWorkload(ctx context.Context, obj cluster.Object) *Hold {
	marked := x.marked(obj)
	if _, isPod := obj.(*corev1.Pod); isPod && marked == nil {
		marked = obj
	}
	arrival, arrives := x.arrivals[cluster.RefOf(obj)]
	if marked == nil || arrives && !arrival.Held() {
		return nil
	}
	var hold Hold
	if arrives {
		hold = *arrival.hold
	} else {
		hold = *x.weigh(ctx, marked, podSetOf(obj))
	}
	switch {
	case !x.state.Knows(cluster.KueueWorkload, obj.GetNamespace()):
		hold.Unread = append(slices.Clip(hold.Unread), cluster.KueueWorkload)
	case !x.supposed(obj):
		// Kueue makes a Workload even for a queue that does not exist.
		hold.Hold = report.Hold{Reason: report.NoWorkload, Queue: hold.Queue}
		hold.Holders = nil
		hold.Estimated = false
	}
	return &hold
}

// podSetOf is what Kueue writes into the Workload of a Job or a pod.
func podSetOf(obj cluster.Object) crd.PodSet {
	set := crd.PodSet{Count: 1}
	switch obj := obj.(type) {
	case *batchv1.Job:
		parallelism := ptr.Deref(obj.Spec.Parallelism, 1)
		set.Template = obj.Spec.Template
		set.Count = int(min(parallelism, ptr.Deref(obj.Spec.Completions, parallelism)))
		if least, _ := strconv.Atoi(obj.Annotations[provider.KueueMinParallelism]); least > 0 && least < set.Count {
			set.MinCount = &least
		}
	case *corev1.Pod:
		set.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: obj.Labels}, Spec: obj.Spec}
	}
	return set
}

// weigh checks a pod set against the quota of the queue in the label of marked.
func (x *Index) weigh(ctx context.Context, marked cluster.Object, set crd.PodSet) *Hold {
	w := &crd.Workload{Spec: crd.WorkloadSpec{QueueName: marked.GetLabels()[provider.QueueLabel],
		PodSets: []crd.PodSet{set}}}
	w.Namespace = marked.GetNamespace()
	hold := x.holdOf(ctx, w, cluster.RefOf(marked))
	hold.Object = report.Ref{}
	return hold
}

// holdOf follows a pending Workload to its queues, and stops at the first thing that Kueue would.
func (x *Index) holdOf(ctx context.Context, w *crd.Workload, subject report.Ref) *Hold {
	h := &Hold{Subject: subject,
		Hold: report.Hold{Reason: report.Queued, Object: cluster.RefOf(w), Queue: w.Spec.QueueName}}
	for _, c := range w.Status.Conditions {
		if c.Type == quotaReserved && c.Status != metav1.ConditionTrue ||
			c.Type == "Evicted" && c.Status == metav1.ConditionTrue {
			h.note(c)
		}
	}
	sets := podSetsOf(ctx, x.state, w)
	queue := x.clusterQueueOf(h, w.Namespace)
	switch {
	case !ptr.Deref(w.Spec.Active, true):
		h.Reason = report.Deactivated
	case w.Status.Admission != nil:
		h.addChecks(w)
	case queue != nil:
		x.checkQuota(h, queue, sets)
	default:
		x.chooseFlavors(h.ClusterQueue, sets)
	}
	for _, set := range sets {
		flavors := x.flavors(set.flavors)
		h.Sets = append(h.Sets, PodSet{flavored(set.pod, flavors), set.count})
		h.flavors = append(h.flavors, flavors...)
	}
	h.Topology = slices.ContainsFunc(h.flavors, func(f *crd.ResourceFlavor) bool { return f.Spec.TopologyName != "" })
	return h
}

func (h *Hold) note(c metav1.Condition) {
	if c.Message != "" && !slices.ContainsFunc(h.Said, func(e report.Event) bool { return e.Message == c.Message }) {
		h.Said = append(h.Said,
			report.Event{Reporter: kueue, Reason: c.Reason, Message: c.Message, Time: c.LastTransitionTime})
	}
}

func (h *Hold) addChecks(w *crd.Workload) {
	for _, check := range w.Status.AdmissionChecks {
		if check.State != "Ready" {
			h.Reason = report.AdmissionCheck
			h.Checks = append(h.Checks, check.Name)
			if check.Message != "" {
				h.Said = append(h.Said, report.Event{Reporter: check.Name, Reason: check.State, Message: check.Message})
			}
		}
	}
}

// clusterQueueOf returns the queue that would weigh the hold's quota. If none would, it sets the reason.
func (x *Index) clusterQueueOf(h *Hold, namespace string) *crd.ClusterQueue {
	local, found := x.state.Get(cluster.LocalQueue.Ref(namespace, h.Queue)).(*crd.LocalQueue)
	if !found {
		x.missing(h, cluster.LocalQueue.Ref(namespace, h.Queue), report.LocalQueueMissing)
		return nil
	}
	h.ClusterQueue = local.Spec.ClusterQueue
	queue, found := x.state.Get(cluster.ClusterQueue.Ref("", h.ClusterQueue)).(*crd.ClusterQueue)
	switch {
	case local.Spec.StopPolicy.Stops():
		h.Reason = report.LocalQueueStopped
	case !found:
		x.missing(h, cluster.ClusterQueue.Ref("", h.ClusterQueue), report.ClusterQueueMissing)
	case queue.Spec.StopPolicy.Stops():
		h.Reason = report.ClusterQueueStopped
	case meta.IsStatusConditionFalse(queue.Status.Conditions, "Active"):
		h.Reason = report.ClusterQueueInactive
		h.Said = nil // the Workload's condition says only that it is inactive
		h.note(*meta.FindStatusCondition(queue.Status.Conditions, "Active"))
	case x.refuses(queue, namespace):
		h.Reason = report.NamespaceNotSelected
	default:
		return queue
	}
	return nil
}

// missing is for a queue that the State lacks, which means something only if all such queues were read.
func (x *Index) missing(h *Hold, queue report.Ref, reason report.HoldReason) {
	kind := cluster.CustomKindNamed(cluster.GroupKind(queue))
	if !x.state.Knows(kind, queue.Namespace) {
		h.Unread = append(h.Unread, kind)
		return
	}
	h.Reason = reason
	h.Nearest, _ = phrase.Nearest(queue.Name, cluster.Names(x.state.List(kind.GroupKind(), queue.Namespace)))
}

func (x *Index) refuses(queue *crd.ClusterQueue, name string) bool {
	selector, err := metav1.LabelSelectorAsSelector(queue.Spec.NamespaceSelector)
	namespace := x.state.Namespaces.Get("", name)
	return err == nil && namespace != nil && !selector.Matches(labels.Set(namespace.Labels))
}
