package whatif

import (
	"cmp"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// apiServer takes a user's writes, and tells the controllers that watch such objects.
type apiServer struct {
	store *store
	pods  podLifecycle
	nodes nodeLifecycle
}

// Put stores a copy of obj, unchecked, and lets the controllers know. An object that is not there yet is
// created: it gets a UID of its own, and a pod or Job starts afresh. A CronJob starts one run, unless
// its template is the same and it has one going.
func (w *World) Put(obj cluster.Object) {
	obj = obj.DeepCopyObject().(cluster.Object)
	old := w.State().Get(cluster.RefOf(obj))
	if old == nil {
		// A manifest that is mended keeps its place among the others.
		w.store.identify(obj, cmp.Or(w.store.applied[cluster.RefOf(obj)].at, w.store.now))
	}
	w.api.update(old, obj)
}

// update stores obj, which is not shared yet, in the place of old, which may be nil.
func (a apiServer) update(old, obj cluster.Object) {
	defer a.followWorkloadRefs(obj)
	if old == nil {
		useDefaultQueue(a.store.state, obj)
	}
	if cluster.SpecOf(obj).Template != nil {
		a.updateWorkload(old, obj)
		return
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		if old == nil {
			a.createPod(obj)
			return
		}
		a.store.put(obj)
		claim(a.store, obj)
		return
	case *corev1.Node:
		previous, _ := old.(*corev1.Node)
		a.nodes.update(previous, obj)
		return
	case *corev1.ResourceQuota:
		admission.Recount(a.store.state, obj)
	case *corev1.PersistentVolumeClaim:
		a.store.enqueue(cluster.RefOf(obj))
	}
	a.store.put(obj)
	a.surroundingsChanged(obj)
}

// surroundingsChanged follows up on the change or removal of what is neither a workload, a pod nor a node.
func (a apiServer) surroundingsChanged(obj cluster.Object) {
	a.store.queue.record(wildcardEvent)
	switch obj.(type) {
	case *corev1.Service, *policyv1.PodDisruptionBudget:
		a.store.holders = selectors.New(a.store.state.Clone())
		a.store.resync.Insert(cluster.RefOf(obj))
	case *corev1.PersistentVolume, *storagev1.StorageClass:
		for claim := range a.store.state.PersistentVolumeClaims.All() {
			if claim.Spec.VolumeName == "" {
				a.store.enqueue(cluster.RefOf(claim))
			}
		}
	case *corev1.ResourceQuota, *corev1.LimitRange, *corev1.ServiceAccount:
		a.retryAdmission(obj.GetNamespace())
	case *corev1.Namespace:
		a.retryAdmission(obj.GetName())
	case *schedulingv1.PriorityClass, *nodev1.RuntimeClass,
		*admissionregistrationv1.MutatingWebhookConfiguration, *admissionregistrationv1.ValidatingWebhookConfiguration:
		a.retryAdmission("")
	}
}

// retryAdmission has the controllers that are short of pods try again.
func (a apiServer) retryAdmission(namespace string) {
	a.store.admissionChanged = true
	index := workload.NewIndex(a.store.state)
	for _, kind := range workload.Kinds() {
		if kind.Spec().Makes != cluster.Pod {
			continue
		}
		for _, owner := range a.store.state.List(kind.GroupKind(), namespace) {
			if wanted, _ := index.Wanted(cluster.RefOf(owner)); len(a.store.activePods(owner)) < wanted {
				a.store.enqueue(a.store.syncKey(owner))
			}
		}
	}
}

func (a apiServer) updateWorkload(old, obj cluster.Object) {
	ref := cluster.RefOf(obj)
	wanted := 0
	if old != nil {
		wanted, _ = workload.Wanted(a.store.state, ref)
	}
	revised := old == nil || !sameTemplate(old, obj)
	switch obj := obj.(type) {
	case *crd.Rollout:
		if revised {
			obj.Status.CurrentPodHash = ""
		}
	case *crd.Controller:
		a.passOn(obj, revised)
	case *appsv1.StatefulSet:
		if revised {
			reviseStatefulSet(obj, a.store.origin.state)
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
	a.store.put(obj)
	a.store.enqueue(a.store.syncKey(obj))
	claimFor(a.store, obj)
	if set, isSet := obj.(*appsv1.ReplicaSet); isSet {
		claim(a.store, set)
	}
	if cronJob, scheduled := obj.(*batchv1.CronJob); scheduled {
		before, existed := old.(*batchv1.CronJob)
		a.startRun(cronJob, !existed || !equality.Semantic.DeepEqual(before.Spec.JobTemplate, cronJob.Spec.JobTemplate))
	}
	if now, _ := workload.Wanted(a.store.state, ref); now != wanted {
		if deployment, scaled := obj.(*appsv1.Deployment); scaled {
			rescale(a.store, deployment)
		}
		budgets := a.store.holders.Selecting(ref.Namespace, cluster.SpecOf(obj).Template.Labels, cluster.PodDisruptionBudget)
		a.store.resync.Insert(cluster.RefsOf(budgets)...)
	}
}

func sameTemplate(a, b cluster.Object) bool {
	return equality.Semantic.DeepEqual(cluster.SpecOf(a).Template, cluster.SpecOf(b).Template)
}

func (a apiServer) createPod(pod *corev1.Pod) {
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending}
	// Put takes the pod as admitted, so a quota that would refuse it only goes uncharged.
	quotas, _ := admission.Charge(a.store.state, pod)
	putAll(a.store, quotas)
	claim(a.store, a.pods.create(pod))
}

// Delete removes an object at once, as a forced delete does, with all that it controls. A pod's controller
// replaces it. A node takes its pods with it.
func (w *World) Delete(ref report.Ref) { w.api.delete(ref) }

func (a apiServer) delete(ref report.Ref) {
	switch obj := a.store.state.Get(ref).(type) {
	case nil:
	case *corev1.Pod:
		a.pods.kill(obj, byDeletion)
	case *corev1.Node:
		a.nodes.delete(obj)
	default:
		a.store.delete(obj)
		if cluster.SpecOf(obj).Template == nil {
			putAll(a.store, admission.Refund(a.store.state, obj))
			a.surroundingsChanged(obj)
		}
		a.collectGarbage(obj)
	}
}

func (a apiServer) collectGarbage(owner cluster.Object) {
	delete(a.store.replacements.awaited, cluster.RefOf(owner))
	if parent := workload.ScaleOwner(a.store.state, owner); parent != owner {
		a.store.enqueue(cluster.RefOf(parent))
	}
	for _, pod := range a.store.pods.of(owner.GetUID()) {
		a.pods.forceDelete(pod)
	}
	for _, child := range append(cluster.RefsOf(a.store.sets.of(owner.GetUID())), cluster.RefsOf(a.jobsOf(owner))...) {
		a.delete(child)
	}
}

// startRun makes a CronJob's next Job, as its concurrencyPolicy allows.
func (a apiServer) startRun(cronJob *batchv1.CronJob, revised bool) {
	for _, job := range a.jobsOf(cronJob) {
		stuck := !simulated(job) && slices.ContainsFunc(a.store.activePods(job), cluster.Waiting)
		switch policy := cronJob.Spec.ConcurrencyPolicy; {
		case cluster.SpecOf(job).Finished:
		case !revised:
			return
		case policy == batchv1.ForbidConcurrent && stuck:
			// That run never ends, so the next never starts.
			return
		case policy == batchv1.ForbidConcurrent || policy == batchv1.ReplaceConcurrent || simulated(job):
			a.delete(cluster.RefOf(job))
		}
	}
	template := cronJob.Spec.JobTemplate.DeepCopy()
	job := &batchv1.Job{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	job.Namespace = cronJob.Namespace
	job.Name = a.store.generateName(cluster.Job, cronJob.Namespace, cronJob.Name+"-")
	job.OwnerReferences = workload.ControlledBy(cronJob)
	a.store.identify(job, a.store.now)
	admission.Default(job)
	admission.SelectOwnPods(job)
	a.update(nil, job)
}

func (a apiServer) jobsOf(owner cluster.Object) []*batchv1.Job {
	return cluster.ControlledBy[*batchv1.Job](a.store.state, owner)
}
