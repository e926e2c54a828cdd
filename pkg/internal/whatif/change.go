package whatif

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Put stores a copy of obj, unchecked, and lets the controllers know. An object that is not there yet is
// created: it gets a UID of its own, and a pod or Job starts afresh. A CronJob starts one run, unless
// its template is the same and it has one going.
func (w *World) Put(obj cluster.Object) {
	obj = obj.DeepCopyObject().(cluster.Object)
	old := w.state.Get(cluster.RefOf(obj))
	if old == nil {
		w.identify(obj, w.now)
	}
	w.update(old, obj)
}

// update stores obj, which is not shared yet, in the place of old, which may be nil.
func (w *World) update(old, obj cluster.Object) {
	if template, _ := cluster.Template(obj); template != nil {
		w.updateWorkload(old, obj)
		return
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		previous, _ := old.(*corev1.Pod)
		w.updatePod(previous, obj)
		return
	case *corev1.Node:
		previous, _ := old.(*corev1.Node)
		w.updateNode(previous, obj)
		return
	case *corev1.ResourceQuota:
		workload.Recount(w.state, obj)
	case *corev1.PersistentVolumeClaim:
		w.touch(cluster.RefOf(obj))
	}
	w.store(obj)
	w.surroundingsChanged(obj)
}

// surroundingsChanged follows up on the change or removal of what is neither a workload, a pod nor a node.
func (w *World) surroundingsChanged(obj cluster.Object) {
	w.journal = append(w.journal, anything)
	switch obj.(type) {
	case *corev1.Service, *policyv1.PodDisruptionBudget:
		w.holders = selectors.New(w.state.Clone())
		w.stale.Insert(cluster.RefOf(obj))
	case *corev1.PersistentVolume, *storagev1.StorageClass:
		for claim := range w.state.PersistentVolumeClaims.All() {
			if claim.Spec.VolumeName == "" {
				w.touch(cluster.RefOf(claim))
			}
		}
	case *corev1.ResourceQuota, *corev1.LimitRange, *corev1.ServiceAccount:
		w.retryAdmission(obj.GetNamespace())
	case *corev1.Namespace:
		w.retryAdmission(obj.GetName())
	case *schedulingv1.PriorityClass, *nodev1.RuntimeClass:
		w.retryAdmission("")
	}
}

// retryAdmission has the controllers that are short of pods try again.
func (w *World) retryAdmission(namespace string) {
	for _, kind := range workload.Kinds() {
		for _, owner := range w.state.List(kind.GroupKind(), namespace) {
			if kind == cluster.Deployment || kind == cluster.CronJob {
				continue
			}
			if wanted, _ := workload.Wanted(w.state, cluster.RefOf(owner)); len(w.activePods(owner)) < wanted {
				w.touchWorkload(owner)
			}
		}
	}
}

func (w *World) touchWorkload(owner cluster.Object) {
	if deployment, found := w.state.Controller(owner).(*appsv1.Deployment); found {
		owner = deployment
	}
	w.touch(cluster.RefOf(owner))
}

func (w *World) updateWorkload(old, obj cluster.Object) {
	ref := cluster.RefOf(obj)
	wanted := 0
	if old != nil {
		wanted, _ = workload.Wanted(w.state, ref)
	}
	revised := old == nil || !sameTemplate(old, obj)
	switch obj := obj.(type) {
	case *appsv1.StatefulSet:
		if revised {
			w.reviseStatefulSet(obj)
		}
	case *appsv1.DaemonSet:
		if revised {
			reviseDaemonSet(obj)
		}
	case *batchv1.Job:
		if old == nil {
			obj.Status = batchv1.JobStatus{}
		}
	}
	w.store(obj)
	w.touchWorkload(obj)
	if old == nil {
		w.adoptOrphans(obj)
	}
	if cronJob, scheduled := obj.(*batchv1.CronJob); scheduled {
		w.startRun(cronJob, old == nil || !equality.Semantic.DeepEqual(old.(*batchv1.CronJob).Spec.JobTemplate, cronJob.Spec.JobTemplate))
	}
	if now, _ := workload.Wanted(w.state, ref); now != wanted {
		if deployment, scaled := obj.(*appsv1.Deployment); scaled {
			w.rescale(deployment)
		}
		template, _ := cluster.Template(obj)
		w.stale.Insert(cluster.RefsOf(w.holders.Selecting(ref.Namespace, template.Labels, cluster.PodDisruptionBudget))...)
	}
}

func sameTemplate(a, b cluster.Object) bool {
	templateA, _ := cluster.Template(a)
	templateB, _ := cluster.Template(b)
	return equality.Semantic.DeepEqual(templateA, templateB)
}

// adoptOrphans gives a new controller what its predecessor was deleted without.
func (w *World) adoptOrphans(owner cluster.Object) {
	selector, orphans := selectors.Of(owner), orphansKey(owner.GetNamespace())
	adopt := func(orphan cluster.Object) {
		if selector.Matches(labels.Set(orphan.GetLabels())) && orphan.GetDeletionTimestamp() == nil {
			orphan = orphan.DeepCopyObject().(cluster.Object)
			orphan.SetOwnerReferences(slices.Concat(orphan.GetOwnerReferences(), workload.ControlledBy(owner)))
			w.store(orphan)
		}
	}
	if cluster.KindOf(owner) == cluster.Deployment {
		for _, set := range w.sets.of(orphans) {
			adopt(set)
		}
		return
	}
	for _, pod := range w.pods.of(orphans) {
		if cluster.KindOf(owner) != cluster.StatefulSet || pod.Name == fmt.Sprintf("%s-%d", owner.GetName(), workload.Ordinal(pod)) {
			adopt(pod)
		}
	}
}

func (w *World) updatePod(old, pod *corev1.Pod) {
	if old == nil {
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending}
		// Put takes the pod as admitted, so a quota that would refuse it only goes uncharged.
		quotas, _ := workload.Charge(w.state, pod)
		storeAll(w, quotas)
		w.launch(pod)
		return
	}
	owner := w.state.Controller(pod)
	if owner != nil && !maps.Equal(old.Labels, pod.Labels) {
		if selector := selectors.Of(owner); !selectors.None(selector) && !selector.Matches(labels.Set(pod.Labels)) {
			pod.OwnerReferences = slices.DeleteFunc(pod.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() })
			w.touchWorkload(owner)
		}
	}
	w.store(pod)
}

// Delete removes an object at once, as a forced delete does, with all that it controls. A pod's controller
// replaces it. A node takes its pods with it.
func (w *World) Delete(ref report.Ref) {
	switch obj := w.state.Get(ref).(type) {
	case nil:
	case *corev1.Pod:
		w.displace(obj)
		w.remove(obj)
	case *corev1.Node:
		w.deleteNode(obj)
	default:
		w.scheduler.Delete(ref)
		if template, _ := cluster.Template(obj); template == nil {
			storeAll(w, workload.Refund(w.state, obj))
			w.surroundingsChanged(obj)
		}
		w.collectGarbage(obj)
	}
}

func (w *World) collectGarbage(owner cluster.Object) {
	delete(w.owed, cluster.RefOf(owner))
	if set, isSet := owner.(*appsv1.ReplicaSet); isSet {
		w.sets.remove(set)
	}
	if deployment, found := w.state.Controller(owner).(*appsv1.Deployment); found {
		w.touch(cluster.RefOf(deployment))
	}
	for _, pod := range w.pods.of(owner.GetUID()) {
		w.remove(pod)
	}
	for _, child := range slices.Concat(cluster.RefsOf(w.sets.of(owner.GetUID())), cluster.RefsOf(w.jobsOf(owner))) {
		w.Delete(child)
	}
}
