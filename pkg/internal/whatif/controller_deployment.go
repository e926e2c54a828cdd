package whatif

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubernetes/pkg/controller"
	labelsutil "k8s.io/kubernetes/pkg/util/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

type deploymentController struct {
	store    *store
	control  *podControl
	replicas replicaController
}

// revision is a Deployment's ReplicaSet while its size is being decided.
type revision struct {
	set *appsv1.ReplicaSet
	// available is at most size: a ReplicaSet that shrinks deletes its unready pods first.
	size, available int
}

func (v *revision) shrink(by int) int {
	by = max(min(by, v.size), 0)
	v.size -= by
	v.available = min(v.available, v.size)
	return by
}

// revisionsOf returns a controller's ReplicaSets, oldest first.
func revisionsOf(s *store, owner cluster.Object) []*revision {
	sets := slices.Clone(s.sets.of(owner.GetUID()))
	sort.Sort(controller.ReplicaSetsByCreationTimestamp(sets))
	revisions := make([]*revision, len(sets))
	for i, set := range sets {
		size := int(ptr.Deref(set.Spec.Replicas, 1))
		serving := lists.Count(s.pods.of(set.UID), s.state.Serving)
		revisions[i] = &revision{set: set, size: size, available: min(size, serving)}
	}
	return revisions
}

func resize(s *store, revisions []*revision) {
	for _, v := range revisions {
		if v.size != int(ptr.Deref(v.set.Spec.Replicas, 1)) {
			set := *v.set
			set.Spec.Replicas = new(int32(min(v.size, math.MaxInt32)))
			v.set = &set
			s.put(v.set)
		}
	}
}

func total(revisions []*revision) (size, available int) {
	for _, v := range revisions {
		size += v.size
		available += v.available
	}
	return size, available
}

// rescale shares a change of replicas among the ReplicaSets that have some, in proportion.
func rescale(s *store, deployment *appsv1.Deployment) {
	revisions := slices.DeleteFunc(revisionsOf(s, deployment), func(v *revision) bool { return v.size == 0 })
	if len(revisions) == 0 {
		return
	}
	allowed := int(ptr.Deref(deployment.Spec.Replicas, 1))
	if surge, _ := workload.DeploymentLimits(deployment); len(revisions) > 1 && allowed > 0 {
		allowed += surge
	}
	before, _ := total(revisions)
	largest := slices.MaxFunc(revisions, func(a, b *revision) int { return a.size - b.size })
	for _, v := range revisions {
		v.size = int(math.Round(float64(v.size) * float64(allowed) / float64(before)))
	}
	after, _ := total(revisions)
	largest.size = max(largest.size+allowed-after, 0)
	resize(s, revisions)
}

func (c deploymentController) sync(ctx context.Context, deployment *appsv1.Deployment) {
	ref := cluster.RefOf(deployment)
	if !simulated(deployment) && !c.store.state.Knows(cluster.ReplicaSet, deployment.Namespace) {
		c.store.gap(cluster.ReplicaSet.Resource, "not read, so no rollout of %s is simulated", phrase.Short(ref))
		return
	}
	newest := c.newReplicaSet(deployment)
	revisions := revisionsOf(c.store, deployment)
	i := slices.IndexFunc(revisions, func(v *revision) bool { return newest != nil && v.set.UID == newest.UID })
	replicas := int(ptr.Deref(deployment.Spec.Replicas, 1))
	waits := false
	switch size, _ := total(revisions); {
	case deployment.Spec.Paused:
		if size == 0 && len(revisions) > 0 {
			revisions[len(revisions)-1].size = replicas
		}
	case deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		waits = !c.recreate(revisions[i], revisions, replicas)
	default:
		surge, unavailable := workload.DeploymentLimits(deployment)
		roll(revisions[i], revisions, replicas, surge, unavailable)
	}
	resize(c.store, revisions)
	sets := c.store.sets.of(deployment.UID)
	for _, v := range revisions {
		c.replicas.sync(ctx, v.set, sets)
	}
	if !waits {
		c.control.satisfied(ref)
	}
	c.updateStatus(deployment, newest)
}

// recreate removes every old pod before it makes a new one. It reports whether they are gone.
func (c deploymentController) recreate(newest *revision, revisions []*revision, replicas int) bool {
	gone := true
	for _, v := range revisions {
		if v != newest {
			v.shrink(v.size)
			gone = gone && lists.Every(c.store.pods.of(v.set.UID), cluster.Finished)
		}
	}
	if gone {
		newest.size = replicas
	} else if len(c.store.activePods(newest.set)) == 0 {
		// Old pods that have no node go at once, and nothing else would tell of it.
		c.control.requeue(c.store.syncKey(newest.set))
	}
	return gone
}

// roll takes every step of a rolling update that needs no further pod to become ready.
func roll(newest *revision, revisions []*revision, replicas, surge, unavailable int) {
	newest.shrink(newest.size - replicas)
	for removed := true; removed; {
		size, _ := total(revisions)
		newest.size += max(min(replicas+surge-size, replicas-newest.size), 0)

		size, available := total(revisions)
		spare := size - (replicas - unavailable) - (newest.size - newest.available)
		if spare <= 0 {
			return
		}
		old := lists.Filter(revisions, func(v *revision) bool { return v != newest })
		for _, v := range old {
			spare -= v.shrink(min(spare, v.size-v.available))
		}
		spare = available - (replicas - unavailable)
		for _, v := range old {
			spare -= v.shrink(spare)
		}
		after, _ := total(revisions)
		removed = after < size
	}
}

// newReplicaSet returns the ReplicaSet of the Deployment's template. Unless it is paused, it makes one if need be.
func (c deploymentController) newReplicaSet(deployment *appsv1.Deployment) *appsv1.ReplicaSet {
	sets := c.store.sets.of(deployment.UID)
	if set := c.store.origin.findNewReplicaSet(deployment, sets); set != nil || deployment.Spec.Paused {
		return set
	}
	return createReplicaSet(c.control, deployment, *deployment.Spec.Template.DeepCopy())
}

// createReplicaSet makes the next revision of a Deployment or a Rollout, with no replicas yet.
func createReplicaSet(c *podControl, owner cluster.Object, template corev1.PodTemplateSpec) *appsv1.ReplicaSet {
	var last int64
	for _, set := range c.store.sets.of(owner.GetUID()) {
		last = max(last, workload.RevisionNumber(set))
	}
	spec := cluster.SpecOf(owner)
	hash := ""
	hashLabel := spec.GeneratedLabels[0]
	taken := func() bool {
		return c.store.state.ReplicaSets.Get(owner.GetNamespace(), owner.GetName()+"-"+hash) != nil
	}
	for collisions := int32(0); hash == "" || taken(); collisions++ {
		hash = controller.ComputeHash(&template, &collisions)
	}
	template.Labels = labels.Merge(template.Labels, labels.Set{hashLabel: hash})
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: owner.GetNamespace(), Name: owner.GetName() + "-" + hash, Labels: template.Labels,
			OwnerReferences: workload.ControlledBy(owner),
			Annotations:     map[string]string{spec.Update.RevisionKey: strconv.FormatInt(last+1, 10)},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: new(int32), Template: template, Selector: labelsutil.CloneSelectorAndAddLabel(
			cmp.Or(spec.Selector, &metav1.LabelSelector{}), hashLabel, hash)},
	}
	c.store.identify(set, c.at)
	c.store.put(set)
	claimFor(c.store, set)
	return set
}

func (c deploymentController) updateStatus(deployment *appsv1.Deployment, newest *appsv1.ReplicaSet) {
	changed := *deployment
	status := &changed.Status
	status.Replicas = 0
	status.ReadyReplicas = 0
	status.UpdatedReplicas = 0
	for _, set := range c.store.sets.of(deployment.UID) {
		status.Replicas += set.Status.Replicas
		status.ReadyReplicas += set.Status.ReadyReplicas
		if newest != nil && set.UID == newest.UID {
			status.UpdatedReplicas = set.Status.Replicas
		}
	}
	status.AvailableReplicas = status.ReadyReplicas
	status.UnavailableReplicas = status.Replicas - status.ReadyReplicas
	if newest != nil && simulated(newest) {
		// They tell of an earlier rollout.
		status.Conditions = nil
	}
	c.store.put(&changed)
}
