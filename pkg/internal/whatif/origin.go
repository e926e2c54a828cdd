package whatif

import (
	"context"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// injectionsKept is enough for the workloads that a search tries again and again. Each holds two pods.
const injectionsKept = 128

// origin is the cluster before any change, and what is worked out from it once for all forks.
type origin struct {
	scheduler *scheduling.Scheduler
	state     *cluster.State
	index     func() *index
	// refused says of each kind of waiting pod that was tried whether the scheduler refuses it.
	refused lists.Cache[Likeness, bool]
	// refusedPods says of each controller whether the server refuses its pods.
	refusedPods lists.Cache[report.Ref, bool]
	injections  lists.Cache[types.UID, admission.Injection]
	// nextPods and newReplicaSets hold what admission and the Deployment controller make of unchanged templates.
	nextPods       lists.Cache[types.UID, admitted]
	newReplicaSets lists.Cache[types.UID, *appsv1.ReplicaSet]

	autoscalers *autoscaling.Autoscalers
	promised    promises
	// controlPlane is that of the origin, since a copy of one of its nodes is no member of it.
	controlPlane func() eviction.ControlPlane
	// attaching holds the pods that wait for a volume which another node has.
	attaching func() sets.Set[report.Ref]
}

// index is what one pass over the origin finds.
type index struct {
	pods        map[types.UID][]*corev1.Pod
	sets        map[types.UID][]*appsv1.ReplicaSet
	waiting     map[types.UID]*queuedPod
	terminating sets.Set[report.Ref]
	// slices names each Service's EndpointSlices.
	slices map[report.Ref][]string
	// attachments names the VolumeAttachments.
	attachments map[attachment]string
	// mounts names each claim's pods, and starting holds those of them that have a node and do not run yet.
	mounts   map[report.Ref][]string
	starting []*corev1.Pod
	// schedulers holds the scheduler names that something has been seen to serve.
	schedulers sets.Set[string]
}

type attachment struct{ volume, node string }

func newOrigin(scheduler *scheduling.Scheduler) *origin {
	o := &origin{
		scheduler: scheduler, state: scheduler.State(), autoscalers: autoscaling.New(scheduler.State()),
		index: sync.OnceValue(func() *index { return newIndex(scheduler.State()) }),
	}
	o.injections.Limit = injectionsKept
	o.attaching = sync.OnceValue(o.findAttaching)
	o.controlPlane = sync.OnceValue(func() eviction.ControlPlane { return eviction.ControlPlaneOf(o.state) })
	return o
}

func newIndex(state *cluster.State) *index {
	x := &index{
		pods: map[types.UID][]*corev1.Pod{}, sets: map[types.UID][]*appsv1.ReplicaSet{}, waiting: map[types.UID]*queuedPod{},
		terminating: sets.New[report.Ref](), slices: map[report.Ref][]string{}, attachments: map[attachment]string{},
		schedulers: sets.New("", corev1.DefaultSchedulerName), mounts: map[report.Ref][]string{},
	}
	for pod := range state.Pods.All() {
		x.pods[controllerKey(pod)] = append(x.pods[controllerKey(pod)], pod)
		if cluster.Waiting(pod) {
			x.waiting[pod.UID] = &queuedPod{pod: pod, likeness: lazyLikeness(pod), original: true}
		} else if pod.DeletionTimestamp != nil && !state.Overdue(pod) {
			x.terminating.Insert(cluster.RefOf(pod))
		}
		x.addMounts(pod)
		if !x.schedulers.Has(pod.Spec.SchedulerName) && wasScheduled(pod) {
			x.schedulers.Insert(pod.Spec.SchedulerName)
		}
	}
	for set := range state.ReplicaSets.All() {
		x.sets[controllerKey(set)] = append(x.sets[controllerKey(set)], set)
	}
	for slice := range state.EndpointSlices.All() {
		service := cluster.Service.Ref(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
		x.slices[service] = append(x.slices[service], slice.Name)
	}
	for attached := range state.VolumeAttachments.All() {
		if volume := attached.Spec.Source.PersistentVolumeName; volume != nil {
			x.attachments[attachment{*volume, attached.Spec.NodeName}] = attached.Name
		}
	}
	return x
}

func (x *index) addMounts(pod *corev1.Pod) {
	claims := scheduling.ClaimNames(pod)
	for _, name := range claims {
		claim := cluster.PersistentVolumeClaim.Ref(pod.Namespace, name)
		x.mounts[claim] = append(x.mounts[claim], pod.Name)
	}
	if len(claims) > 0 && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending {
		x.starting = append(x.starting, pod)
	}
}

// wasScheduled reports whether some scheduler has placed or refused the pod.
func wasScheduled(pod *corev1.Pod) bool {
	if pod.Spec.NodeName != "" {
		return !cluster.CreatedWithNodeName(pod)
	}
	return cluster.ReportedOn(pod)
}

// refuses is asked by the scheduler of one of its forks.
func (o *origin) refuses(ctx context.Context, fork *scheduling.Scheduler, entry *queuedPod) (bool, error) {
	return o.refused.Get(entry.likeness(), func() bool {
		refused, _ := fork.RefusedIn(ctx, o.scheduler, entry.pod) // it fails only with ctx
		return refused
	}), ctx.Err()
}

func (o *origin) serves(schedulerName string) bool {
	return o.scheduler.HasProfile(schedulerName) || o.index().schedulers.Has(schedulerName)
}

// refusesPodsOf reports whether something that is not modelled, such as a webhook, refuses a controller's
// pods now, and no change has been made that could move it.
func (o *origin) refusesPodsOf(now *cluster.State, owner cluster.Object) bool {
	before := o.state.Get(cluster.RefOf(owner))
	if before == nil || !sameTemplate(before, owner) {
		return false
	}
	refused := o.refusedPods.Get(cluster.RefOf(before), func() bool {
		if admission.ReportedRefusal(o.state, before) == "" {
			return false
		}
		wanted, _ := workload.Wanted(o.state, cluster.RefOf(before))
		return len(active(o.index().pods[before.GetUID()])) < wanted
	})
	return refused && admission.ReportedRefusal(now, before) != ""
}

// injection returns what webhooks added to the real pods of a controller. For one that has none, such as
// a new ReplicaSet, it looks at the newest of the others under the same parent.
func (o *origin) injection(ctx context.Context, owner, parent cluster.Object) admission.Injection {
	pods := o.index().pods
	model := o.state.Get(cluster.RefOf(owner))
	if (model == nil || len(pods[model.GetUID()]) == 0) && parent != nil {
		model = nil
		for _, sibling := range o.state.List(cluster.GroupKind(cluster.RefOf(owner)), owner.GetNamespace()) {
			if metav1.IsControlledBy(sibling, parent) && len(pods[sibling.GetUID()]) > 0 &&
				(model == nil || sibling.GetCreationTimestamp().After(model.GetCreationTimestamp().Time)) {
				model = sibling
			}
		}
	}
	if model == nil {
		return admission.Injection{}
	}
	return o.injections.Get(model.GetUID(), func() admission.Injection {
		return admission.InjectionIn(ctx, o.state, model, pods[model.GetUID()])
	})
}

// withSameTemplate returns a controller as the origin has it, or nil if its template may have changed since. Objects
// never change in place, so a template that shares its memory is the same.
func (o *origin) withSameTemplate(owner cluster.Object) cluster.Object {
	read := o.state.Get(cluster.RefOf(owner))
	if read == nil || read.GetUID() != owner.GetUID() {
		return nil
	}
	before := cluster.SpecOf(read).Template
	now := cluster.SpecOf(owner).Template
	if before == nil || now == nil || len(before.Spec.Containers) == 0 || len(now.Spec.Containers) == 0 {
		return nil
	}
	if &before.Spec.Containers[0] != &now.Spec.Containers[0] {
		return nil
	}
	return read
}

// admitted is a controller's next pod, and why the server would refuse it.
type admitted struct {
	pod     *corev1.Pod
	refusal error
}

// nextPodOf admits the next pod of one of the origin's own controllers.
func (o *origin) nextPodOf(ctx context.Context, owner cluster.Object) (*corev1.Pod, error) {
	next := o.nextPods.Get(owner.GetUID(), func() admitted {
		pod, err := admission.AdmitNext(ctx, o.state, owner, o.injection(ctx, owner, o.state.Controller(owner)))
		return admitted{pod, err}
	})
	return next.pod, next.refusal
}

// findNewReplicaSet is upstream's FindNewReplicaSet, which copies and compares whole templates. That is done once for
// a Deployment whose template and ReplicaSets are still those of the origin.
func (o *origin) findNewReplicaSet(deployment *appsv1.Deployment, sets []*appsv1.ReplicaSet) *appsv1.ReplicaSet {
	readSets := o.index().sets[deployment.UID]
	isAsRead := func(read, set *appsv1.ReplicaSet) bool { return o.withSameTemplate(set) == cluster.Object(read) }
	if o.withSameTemplate(deployment) == nil || !slices.EqualFunc(readSets, sets, isAsRead) {
		return deploymentutil.FindNewReplicaSet(deployment, slices.Clone(sets))
	}
	newest := o.newReplicaSets.Get(deployment.UID, func() *appsv1.ReplicaSet {
		return deploymentutil.FindNewReplicaSet(deployment, slices.Clone(readSets))
	})
	if newest == nil {
		return nil
	}
	return sets[slices.Index(readSets, newest)]
}
