package whatif

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// rolloutController is Argo Rollouts. A pause with a duration passes at once.
type rolloutController struct {
	store    *store
	control  *podControl
	replicas replicaController
}

func (c rolloutController) sync(ctx context.Context, stored *crd.Rollout) {
	ref := cluster.RefOf(stored)
	rollout := new(*stored)
	if !simulated(rollout) && !c.store.state.Knows(cluster.ReplicaSet, rollout.Namespace) {
		c.store.gap(cluster.ReplicaSet.Resource, "not read, so no rollout of %s is simulated", phrase.Short(ref))
		return
	}
	c.startRevision(rollout)
	revisions := revisionsOf(c.store, rollout)
	if !workload.Promoted(rollout) && workload.Analysed(rollout) {
		c.store.gap(cluster.Rollout.Resource, "the analysis of %s is assumed to succeed", phrase.Short(ref))
	}
	for more := !rollout.Spec.Paused; more; {
		more = advance(rollout, revisions)
	}
	resize(c.store, revisions)
	c.store.put(rollout)
	c.pointServices(rollout, revisions)
	sets := c.store.sets.of(rollout.UID)
	for _, v := range revisions {
		c.replicas.sync(ctx, v.set, sets)
	}
	c.control.satisfied(ref)
}

// followWorkloadRefs brings the Rollouts that take their template from another object up to date with a change.
func (a apiServer) followWorkloadRefs(changed cluster.Object) {
	if _, isRollout := changed.(*crd.Rollout); isRollout || cluster.SpecOf(changed).Template != nil {
		for _, rollout := range a.store.state.ResolveWorkloadRefs(changed.GetNamespace()) {
			a.updateWorkload(a.store.state.Get(cluster.RefOf(rollout)), rollout)
		}
	}
}

func hashOf(set *appsv1.ReplicaSet) string { return set.Labels[crd.RolloutHashLabel] }

// withHash returns the revision of that hash, or one without a ReplicaSet.
func withHash(revisions []*revision, hash string) *revision {
	if i := slices.IndexFunc(revisions, func(v *revision) bool { return hashOf(v.set) == hash }); i >= 0 {
		return revisions[i]
	}
	return &revision{}
}

// startRevision finds or makes the ReplicaSet of the Rollout's template. If that is another than before, the
// steps start again.
func (c rolloutController) startRevision(rollout *crd.Rollout) {
	sets := c.store.sets.of(rollout.UID)
	status := &rollout.Status
	if !slices.ContainsFunc(sets, func(set *appsv1.ReplicaSet) bool { return hashOf(set) == status.StableRS }) {
		// With no status, as from an older snapshot, what serves most is taken to be stable.
		status.StableRS = ""
		if revisions := revisionsOf(c.store, rollout); len(revisions) > 0 {
			status.StableRS = hashOf(slices.MaxFunc(revisions, func(a, b *revision) int {
				return a.available - b.available
			}).set)
		}
	}
	current := workload.CurrentReplicaSet(rollout, sets)
	if current == nil {
		current = createReplicaSet(c.control, rollout, revisionTemplate(rollout))
	}
	if hash := hashOf(current); hash != status.CurrentPodHash {
		*status = crd.RolloutStatus{CurrentPodHash: hash, StableRS: status.StableRS, BlueGreen: status.BlueGreen}
	}
	status.StableRS = cmp.Or(status.StableRS, status.CurrentPodHash)
}

// revisionTemplate adds what the strategy does to a template. The pods get the labels that they have once promoted.
func revisionTemplate(rollout *crd.Rollout) corev1.PodTemplateSpec {
	template := *rollout.Spec.Template.DeepCopy()
	canary := ptr.Deref(rollout.Spec.Strategy.Canary, crd.Canary{})
	blueGreen := ptr.Deref(rollout.Spec.Strategy.BlueGreen, crd.BlueGreen{})
	template.Labels = labels.Merge(template.Labels,
		labels.Merge(canary.StableMetadata.Labels, blueGreen.ActiveMetadata.Labels))
	apart := cmp.Or(canary.AntiAffinity, blueGreen.AntiAffinity)
	if apart == nil || apart.Required == nil || rollout.Status.StableRS == "" {
		return template
	}
	template.Spec.Affinity = cmp.Or(template.Spec.Affinity, &corev1.Affinity{})
	rules := cmp.Or(template.Spec.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	rules.RequiredDuringSchedulingIgnoredDuringExecution = append(rules.RequiredDuringSchedulingIgnoredDuringExecution,
		corev1.PodAffinityTerm{
			TopologyKey:   corev1.LabelHostname,
			LabelSelector: metav1.SetAsLabelSelector(labels.Set{crd.RolloutHashLabel: rollout.Status.StableRS}),
		})
	template.Spec.Affinity.PodAntiAffinity = rules
	return template
}

// advance resizes the revisions, or else completes a step, or else promotes. It reports whether it did any of them.
func advance(rollout *crd.Rollout, revisions []*revision) bool {
	status := &rollout.Status
	current := withHash(revisions, status.CurrentPodHash)
	stable := &revision{}
	if !workload.Promoted(rollout) {
		stable = withHash(revisions, status.StableRS)
	}
	if resizeTowardsStep(rollout, revisions, current, stable) {
		return true
	}
	wantCurrent, wantStable := workload.RevisionSizes(rollout)
	reached := current.available == wantCurrent && stable.size == wantStable
	switch step := workload.CurrentStep(rollout); {
	case workload.Promoted(rollout) || status.Abort || workload.PauseOf(rollout) != nil:
		return false
	case step == nil && current.available == wantCurrent:
		status.StableRS = status.CurrentPodHash
	case step != nil && (reached || step.SetWeight == nil && step.SetCanaryScale == nil):
		status.CurrentStepIndex++
	default:
		return false
	}
	return true
}

// resizeTowardsStep makes one move within maxSurge and maxUnavailable, and reports whether any size changed.
func resizeTowardsStep(rollout *crd.Rollout, revisions []*revision, current, stable *revision) bool {
	replicas := cluster.SpecOf(rollout).Replicas
	wantCurrent, wantStable := workload.RevisionSizes(rollout)
	surge, unavailable := workload.DeploymentLimits(rollout)
	size, available := total(revisions)
	room := replicas + surge - size
	needed := replicas - unavailable
	moved := 0
	if !workload.SurgesByPods(rollout) {
		room = wantCurrent + wantStable // weights are not made of replicas, so no surge binds
	}
	grow := func(v *revision, want int) {
		by := max(min(want-v.size, room), 0)
		v.size += by
		room -= by
		moved += by
	}
	grow(stable, wantStable)
	grow(current, wantCurrent)
	older := lists.Filter(revisions, func(v *revision) bool { return v != current && v != stable && v.size > 0 })
	spare := available - needed
	for _, v := range slices.Backward(older) {
		moved += v.shrink(v.size - v.available)
		gone := v.shrink(spare)
		spare -= gone
		moved += gone
	}
	switch {
	case len(older) > 0:
	case current.size > wantCurrent:
		moved += current.shrink(min(current.size-wantCurrent, current.size+stable.available-needed))
	default:
		moved += stable.shrink(min(stable.size-wantStable, current.available+stable.size-needed))
	}
	return moved > 0
}

// pointServices has the Rollout's Services select the revisions of their roles, once those are available.
func (c rolloutController) pointServices(rollout *crd.Rollout, revisions []*revision) {
	canary := ptr.Deref(rollout.Spec.Strategy.Canary, crd.Canary{})
	blueGreen := ptr.Deref(rollout.Spec.Strategy.BlueGreen, crd.BlueGreen{})
	point := func(name, hash string) {
		service := c.store.state.Services.Get(rollout.Namespace, name)
		if service == nil || service.Spec.Selector[crd.RolloutHashLabel] == hash ||
			withHash(revisions, hash).available == 0 {
			return
		}
		pointed := *service
		pointed.Spec.Selector = labels.Merge(service.Spec.Selector, labels.Set{crd.RolloutHashLabel: hash})
		apiServer{store: c.store}.update(service, &pointed)
	}
	point(cmp.Or(canary.StableService, blueGreen.ActiveService), rollout.Status.StableRS)
	point(cmp.Or(canary.CanaryService, blueGreen.PreviewService), rollout.Status.CurrentPodHash)
}
