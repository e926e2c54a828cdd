package whatif

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/controller"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

type statefulSetController struct {
	store   *store
	control *podControl
}

// reviseStatefulSet names, in place, the revision of a new template.
func reviseStatefulSet(set *appsv1.StatefulSet, origin *cluster.State) {
	set.Status.UpdateRevision = set.Name + "-" + controller.ComputeHash(&set.Spec.Template, nil)
	if before := origin.StatefulSets.Get(set.Namespace, set.Name); before != nil && sameTemplate(before, set) {
		set.Status.UpdateRevision = before.Status.UpdateRevision
	}
	if simulated(set) && set.Status.CurrentRevision == "" {
		set.Status.CurrentRevision = set.Status.UpdateRevision
	}
}

// ordinals is a StatefulSet's pods by number.
type ordinals struct {
	*appsv1.StatefulSet
	pods map[int]*corev1.Pod
	// The wanted pods are those from first up to end. Those below partition keep the current revision.
	first, end, partition int
	ordered               bool
}

func (c statefulSetController) ordinalsOf(set *appsv1.StatefulSet) ordinals {
	o := ordinals{StatefulSet: set, pods: map[int]*corev1.Pod{}, first: workload.FirstOrdinal(set),
		ordered: set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement}
	o.end = o.first + int(ptr.Deref(set.Spec.Replicas, 1))
	o.partition = o.first
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil {
		o.partition += int(ptr.Deref(update.Partition, 0))
	}
	for _, pod := range c.store.pods.of(set.UID) {
		if cluster.Finished(pod) {
			c.control.pods.forceDelete(pod)
		} else if ordinal := workload.Ordinal(pod); ordinal >= 0 {
			o.pods[ordinal] = pod
		}
	}
	return o
}

func (o ordinals) surplus(ordinal int) bool { return ordinal < o.first || ordinal >= o.end }

func (o ordinals) descending() []int {
	numbers := slices.Sorted(maps.Keys(o.pods))
	slices.Reverse(numbers)
	return numbers
}

func (c statefulSetController) sync(ctx context.Context, set *appsv1.StatefulSet) {
	if c.createNext(ctx, set) {
		return
	}
	ref := cluster.RefOf(set)
	o := c.ordinalsOf(set)
	if c.clearedForRecreate(o) && c.createOrdinals(ctx, o) && c.removeSurplus(o) {
		c.updateOrdinals(o)
	}
	wanted := func(pod *corev1.Pod) bool { return workload.Ordinal(pod) < o.end }
	if awaited := lists.Filter(c.store.replacements.awaited[ref], wanted); len(awaited) > 0 {
		c.store.replacements.awaited[ref] = awaited
	} else {
		delete(c.store.replacements.awaited, ref)
	}

	pods := c.store.activePods(set)
	changed := *set
	status := &changed.Status
	status.Replicas = int32(len(pods))
	status.ReadyReplicas = count(pods, c.store.state.Serving)
	status.AvailableReplicas = status.ReadyReplicas
	status.UpdatedReplicas = countUpdated(set, pods)
	if status.UpdatedReplicas == status.Replicas && int(status.ReadyReplicas) == o.end-o.first {
		status.CurrentRevision = status.UpdateRevision
	}
	status.CurrentReplicas = count(pods, func(pod *corev1.Pod) bool { return ofCurrentRevision(&changed, pod) })
	c.store.put(&changed)
}

// createNext is all that sync would do for an ordered StatefulSet whose pods are all ready and that only has to grow.
// Looking at every pod for each new one would take the square of their number.
func (c statefulSetController) createNext(ctx context.Context, set *appsv1.StatefulSet) (created bool) {
	ref := cluster.RefOf(set)
	last := c.control.growing[set.UID]
	delete(c.control.growing, set.UID)
	if last == nil {
		return false
	}
	first := workload.FirstOrdinal(set)
	next := workload.Ordinal(last) + 1
	last = c.store.state.Pods.Get(last.Namespace, last.Name)
	undisturbed := len(c.store.terminating)+len(c.store.replacements.awaited[ref]) == 0 && len(c.store.pods.changed[set.UID]) == next-first
	if !undisturbed || last == nil || !c.store.state.Serving(last) || next >= first+cluster.SpecOf(set).Replicas ||
		set.Status.CurrentRevision != set.Status.UpdateRevision {
		return false
	}
	pod := c.control.create(ref, c.ordinalPod(ctx, ordinals{StatefulSet: set, first: first}, next))
	if pod == nil {
		return false
	}
	changed := *set
	status := &changed.Status
	status.ReadyReplicas = status.Replicas
	status.AvailableReplicas = status.Replicas
	status.Replicas++
	status.UpdatedReplicas++
	status.CurrentReplicas++
	c.store.put(&changed)
	// One that names its node is ready at once, and no scheduler will tell of that.
	c.control.growing[set.UID] = pod
	if pod.Spec.NodeName != "" {
		c.control.requeue(ref)
	}
	return true
}

func ofCurrentRevision(set *appsv1.StatefulSet, pod *corev1.Pod) bool {
	return pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.CurrentRevision
}

// clearedForRecreate deletes the old pods under the Recreate strategy, and reports whether none is left.
func (c statefulSetController) clearedForRecreate(o ordinals) bool {
	cleared := true
	recreates := o.Spec.UpdateStrategy.Type == appsv1.RecreateStatefulSetStrategyType
	for _, ordinal := range o.descending() {
		if pod := o.pods[ordinal]; recreates && workload.Outdated(o.StatefulSet, pod) {
			c.control.delete(pod)
			cleared = false
		}
	}
	return cleared
}

// createOrdinals makes the missing pods, and reports whether the controller goes on. An ordered one
// stops at the first pod that is not ready, even one of an old revision that never will be.
func (c statefulSetController) createOrdinals(ctx context.Context, o ordinals) bool {
	ref := cluster.RefOf(o.StatefulSet)
	allowed := c.control.burst(ref, c.store.pods.of(o.UID))
	for ordinal := o.first; ordinal < o.end; ordinal++ {
		if o.pods[ordinal] == nil {
			allowed--
			if allowed < 0 {
				c.control.short[ref] = true
				return false
			}
			pod := c.control.create(ref, c.ordinalPod(ctx, o, ordinal))
			if pod == nil {
				return false
			}
			o.pods[ordinal] = pod
			if o.ordered && len(o.pods) == ordinal-o.first+1 {
				c.control.growing[o.UID] = pod
			}
		} else if cluster.Waiting(o.pods[ordinal]) {
			c.createClaims(o, ordinal)
		}
		if o.ordered && !c.store.state.Serving(o.pods[ordinal]) {
			return false
		}
	}
	return true
}

// ordinalPod returns the pod to make for an ordinal, once its claims exist, or nil if either is refused.
func (c statefulSetController) ordinalPod(ctx context.Context, o ordinals, ordinal int) *corev1.Pod {
	like := c.control.admittedPod(ctx, o.StatefulSet)
	current := o.partition
	strategy := o.Spec.UpdateStrategy
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate == nil {
		// With no partition the controller goes by its last count, which still includes a pod that went at once.
		current = o.first + int(o.Status.CurrentReplicas)
	}
	if ordinal < current && o.Status.CurrentRevision != o.Status.UpdateRevision {
		// The current revision's template is in a ControllerRevision, which is not read. Its pods show it.
		pods := c.store.origin.index().pods[o.UID]
		if i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return ofCurrentRevision(o.StatefulSet, pod) }); i >= 0 {
			like = workload.CopyOf(pods[i])
		}
	}
	if like == nil || !c.createClaims(o, ordinal) {
		return nil
	}
	pod := workload.ForOrdinal(like, o.StatefulSet, ordinal)
	if c.store.state.Pods.Get(pod.Namespace, pod.Name) != nil {
		return nil
	}
	return pod
}

func (c statefulSetController) createClaims(o ordinals, ordinal int) bool {
	claims := admission.ClaimsOf(c.store.state, o.StatefulSet, ordinal)
	return lists.Every(claims, func(claim *corev1.PersistentVolumeClaim) bool {
		return c.control.pods.claims.createVolumeClaim(claim, c.control.at)
	})
}

// removeSurplus deletes the pods beyond the wanted ones, highest first, and reports whether there were none.
func (c statefulSetController) removeSurplus(o ordinals) bool {
	none := true
	for _, ordinal := range o.descending() {
		if o.surplus(ordinal) && (none || !o.ordered) && (o.ordered || cluster.Active(o.pods[ordinal])) {
			c.condemnClaims(o, ordinal)
			c.control.delete(o.pods[ordinal])
			none = false
		}
	}
	return none
}

// condemnClaims makes a surplus pod the owner of its claims under whenScaled: Delete, so that they go with it.
// Like upstream's updateClaimOwnerRefForSetAndPod, it leaves alone a claim that something else controls.
func (c statefulSetController) condemnClaims(o ordinals, ordinal int) {
	policy := o.Spec.PersistentVolumeClaimRetentionPolicy
	if policy == nil || policy.WhenScaled != appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return
	}
	if len(o.Spec.VolumeClaimTemplates) > 0 && !c.store.state.Knows(cluster.PersistentVolumeClaim, o.Namespace) {
		c.store.gap(cluster.PersistentVolumeClaim.Resource,
			"%s deletes the claims of the pods that a scale-down removes", phrase.Short(cluster.RefOf(o.StatefulSet)))
	}
	for _, wanted := range admission.ClaimsOf(c.store.state, o.StatefulSet, ordinal) {
		claim := c.store.state.PersistentVolumeClaims.Get(wanted.Namespace, wanted.Name)
		if claim == nil || metav1.GetControllerOfNoCopy(claim) != nil && !metav1.IsControlledBy(claim, o.StatefulSet) {
			continue
		}
		// Any other owner keeps the claim from the garbage collector.
		isOther := func(owner metav1.OwnerReference) bool { return owner.UID != o.UID }
		if slices.ContainsFunc(claim.OwnerReferences, isOther) {
			continue
		}
		condemned := *claim
		condemned.OwnerReferences = workload.ControlledBy(o.pods[ordinal])
		c.store.put(&condemned)
	}
}

// updateOrdinals deletes the old pods that a rolling update may replace now, highest first.
func (c statefulSetController) updateOrdinals(o ordinals) {
	if o.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType && o.Spec.UpdateStrategy.Type != "" {
		return
	}
	budgeted := utilfeature.DefaultFeatureGate.Enabled(features.MaxUnavailableStatefulSet)
	spare := 1
	if update := o.Spec.UpdateStrategy.RollingUpdate; budgeted && update != nil && update.MaxUnavailable != nil {
		spare, _ = intstr.GetScaledValueFromIntOrPercent(update.MaxUnavailable, o.end-o.first, false)
	}
	spare = max(spare, 1)
	numbers := slices.DeleteFunc(o.descending(), o.surplus)
	for _, ordinal := range numbers {
		if !c.store.state.Serving(o.pods[ordinal]) {
			spare--
		}
	}
	for _, ordinal := range numbers {
		pod := o.pods[ordinal]
		outdated := ordinal >= o.partition && workload.Outdated(o.StatefulSet, pod)
		ready := c.store.state.Serving(pod)
		if outdated && (!budgeted || !ready || spare > 0) {
			c.control.delete(pod)
			if ready {
				spare--
			}
		}
		// Without a budget the controller goes down the ordinals one by one, and waits at each.
		if !budgeted && (outdated || !ready) {
			return
		}
	}
}
