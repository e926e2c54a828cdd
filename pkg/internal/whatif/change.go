package whatif

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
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
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	kjson "sigs.k8s.io/json"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Patch changes an object as `kubectl patch` does. It fails if the API server would refuse the change.
func (w *World) Patch(ref report.Ref, patchType types.PatchType, patch []byte) error {
	old := w.state.Get(ref)
	if old == nil || cluster.KindOf(old) == nil {
		return fmt.Errorf("%s was not read, or is of a kind that is not modelled", cluster.Short(ref))
	}
	obj, err := patched(old, patchType, patch)
	if err != nil {
		return fmt.Errorf("patching %s: %w", cluster.Short(ref), err)
	}
	if errs := workload.ValidateUpdate(obj, old); len(errs) > 0 {
		return fmt.Errorf("%s would be invalid: %w", cluster.Short(ref), errs.ToAggregate())
	}
	cluster.Prune(obj)
	w.Put(obj)
	return nil
}

// patched returns a patched and defaulted copy of old.
func patched(old cluster.Object, patchType types.PatchType, patch []byte) (cluster.Object, error) {
	document, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	switch patchType {
	case types.StrategicMergePatchType:
		document, err = strategicpatch.StrategicMergePatch(document, patch, old)
	case types.MergePatchType:
		document, err = jsonpatch.MergePatch(document, patch)
	case types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(patch); err == nil {
			document, err = operations.Apply(document)
		}
	default:
		err = fmt.Errorf("%s is not a type of patch that kubectl sends", patchType)
	}
	if err != nil {
		return nil, err
	}
	obj := cluster.KindOf(old).New()
	if unknown, err := kjson.UnmarshalStrict(document, obj); err != nil || len(unknown) > 0 {
		return nil, errors.Join(append(unknown, err)...)
	}
	workload.Default(obj)
	return obj, nil
}

// scalable holds the kinds that have replicas.
var scalable = []*cluster.Kind{cluster.Deployment, cluster.StatefulSet, cluster.ReplicaSet, cluster.ReplicationController}

// Scale sets a workload's replicas, or a Job's parallelism.
func (w *World) Scale(ref report.Ref, replicas int) error {
	var patch string
	switch kind := cluster.KindNamed(cluster.GroupKind(ref)); {
	case slices.Contains(scalable, kind):
		patch = `{"spec":{"replicas":%d}}`
	case kind == cluster.Job:
		patch = `{"spec":{"parallelism":%d}}`
	case kind == cluster.CronJob:
		patch = `{"spec":{"jobTemplate":{"spec":{"parallelism":%d}}}}`
	default:
		return fmt.Errorf("%s has no number of replicas to set", cluster.Short(ref))
	}
	return w.Patch(ref, types.MergePatchType, fmt.Appendf(nil, patch, replicas))
}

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
	if template, _ := workload.Template(obj); template != nil {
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
		template, _ := workload.Template(obj)
		w.stale.Insert(cluster.RefsOf(w.holders.Selecting(ref.Namespace, template.Labels, cluster.PodDisruptionBudget))...)
	}
}

func sameTemplate(a, b cluster.Object) bool {
	templateA, _ := workload.Template(a)
	templateB, _ := workload.Template(b)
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
		if template, _ := workload.Template(obj); template == nil {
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
