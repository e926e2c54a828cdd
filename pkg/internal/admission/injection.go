package admission

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// Injection is what webhooks add to a controller's pods, as far as one of its pods shows it.
// The zero value adds nothing.
type Injection struct {
	// Refused is set if a dry run showed that the server does not let the pod in.
	Refused bool

	// seen is a pod that the server let in. It was made from template, and would be like expected without webhooks.
	seen, template, expected *corev1.Pod
	labels                   labels.Set
	// owner and state are those that expected was made of, and refusal is what mutate said against it.
	owner   cluster.Object
	state   *cluster.State
	refusal error
	// sameTemplate is set when seen is known to come from this very template. Otherwise a difference may be
	// an old template's, and only whole containers are taken for injected.
	sameTemplate bool
	// limited is set when a LimitRange may have supplied seen's resources.
	limited bool
}

// InjectionIn compares the newest of a controller's own pods with what its template would give.
func InjectionIn(ctx context.Context, state *cluster.State, owner cluster.Object, pods []*corev1.Pod) Injection {
	current := lists.Except(pods, func(pod *corev1.Pod) bool { return workload.Outdated(owner, pod) })
	in := Injection{sameTemplate: len(current) > 0 && revisionsAreKnown(owner), limited: len(state.LimitRanges.In(owner.GetNamespace())) > 0}
	if len(current) > 0 {
		pods = current
	}
	if len(pods) == 0 {
		return Injection{}
	}
	in.seen = slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	if untouched := lists.Except(pods, mayBeResized); len(untouched) > 0 && mayBeResized(in.seen) {
		in.seen = untouched[0]
	}
	in.template = workload.PodOf(owner)
	in.limited = in.limited || in.seen.Annotations[cluster.LimitRangerAnnotation] != ""
	in.owner = owner
	in.state = state
	in.expected, in.refusal = mutate(ctx, state, in.template)

	// A label that only some pods have was put there later, as an operator marks its leader.
	in.labels = workload.SharedLabels(in.seen)
	maps.DeleteFunc(in.labels, func(key, value string) bool {
		_, own := in.expected.Labels[key]
		return own || key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion ||
			slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Labels[key] != value })
	})
	return in
}

// withoutWebhooks returns owner's next pod as the built-in plugins leave it.
func (in Injection) withoutWebhooks(ctx context.Context, state *cluster.State, owner cluster.Object) (*corev1.Pod, error) {
	if in.owner == owner && in.state == state {
		return in.expected, in.refusal
	}
	return mutate(ctx, state, workload.PodOf(owner))
}

// mayBeResized reports whether the pod's spec has changed since it was admitted, as a resize in place changes it.
func mayBeResized(pod *corev1.Pod) bool { return pod.Generation > 1 }

// InjectionShownBy compares what the API server made of owner's SamplePod with what the template would give.
func InjectionShownBy(ctx context.Context, state *cluster.State, owner cluster.Object, admitted *corev1.Pod) Injection {
	in := InjectionIn(ctx, state, owner, []*corev1.Pod{admitted})
	in.sameTemplate = true
	return in
}

// revisionsAreKnown is false for a controller whose template may have changed without a trace on its pods.
func revisionsAreKnown(owner cluster.Object) bool {
	if spec := cluster.SpecOf(owner); spec.Makes == cluster.Pod && spec.Type == cluster.TypeReplicas {
		return len(owner.GetOwnerReferences()) > 0 || owner.GetGeneration() <= 1
	}
	return true
}

// into returns a pod that owner made with the same additions. Owner's template may have
// changed since: what the change touched stays as the template has it.
func (in Injection) into(owner cluster.Object, pod *corev1.Pod) *corev1.Pod {
	if in.seen == nil {
		return pod
	}
	injected := *pod
	spec := &injected.Spec
	seen := &in.seen.Spec
	expected := &in.expected.Spec
	spec.Containers = withAdded(spec.Containers, seen.Containers, expected.Containers, sameContainer)
	spec.InitContainers = in.withAddedInitContainers(spec.InitContainers)
	if !in.sameTemplate {
		return &injected
	}
	injected.Labels = labels.Merge(in.labels, pod.Labels)
	spec.Tolerations = withAdded(spec.Tolerations, seen.Tolerations, expected.Tolerations, func(a, b corev1.Toleration) bool { return a.MatchToleration(&b) })
	spec.Volumes = withAdded(spec.Volumes, seen.Volumes, expected.Volumes, func(a, b corev1.Volume) bool { return a.Name == b.Name })
	if cluster.SpecOf(owner).Type == cluster.TypeOrdinals {
		spec.Volumes = pod.Spec.Volumes
	}
	for key, value := range seen.NodeSelector {
		if _, own := expected.NodeSelector[key]; !own {
			spec.NodeSelector = labels.Merge(labels.Set{key: value}, spec.NodeSelector)
		}
	}
	in.carryRules(owner, spec)
	if !mayBeResized(in.seen) {
		in.carryResources(workload.PodOf(owner), spec)
	}
	share(&spec.Containers, seen.Containers)
	share(&spec.Volumes, seen.Volumes)
	share(&spec.Tolerations, seen.Tolerations)
	return &injected
}

// share lets a field use the memory of the one that was seen, if they are equal.
func share[T any](field *T, seen T) { carry(field, seen, seen) }

func sameContainer(a, b corev1.Container) bool { return a.Name == b.Name }

// withAdded returns own, followed by what seen has beyond both own and expected.
func withAdded[T any](own, seen, expected []T, same func(a, b T) bool) []T {
	result := slices.Clip(own)
	for _, item := range seen {
		is := func(other T) bool { return same(item, other) }
		if !slices.ContainsFunc(expected, is) && !slices.ContainsFunc(own, is) {
			result = append(result, item)
		}
	}
	return result
}

// withAddedInitContainers keeps the order that was seen: a sidecar adds to the init containers that follow it.
func (in Injection) withAddedInitContainers(own []corev1.Container) []corev1.Container {
	seen := in.seen.Spec.InitContainers
	all := slices.Clone(withAdded(own, seen, in.expected.Spec.InitContainers, sameContainer))
	if len(all) > len(own) {
		position := func(c corev1.Container) uint {
			return uint(slices.IndexFunc(seen, func(other corev1.Container) bool { return sameContainer(c, other) }))
		}
		slices.SortStableFunc(all, func(a, b corev1.Container) int { return cmp.Compare(position(a), position(b)) })
	}
	return all
}

// carry puts seen in the place of a field that the template's change left as it was.
func carry[T any](field *T, seen, expected T) {
	if equality.Semantic.DeepEqual(*field, expected) {
		*field = seen
	}
}

func (in Injection) carryRules(owner cluster.Object, spec *corev1.PodSpec) {
	seen := &in.seen.Spec
	expected := &in.expected.Spec
	carry(&spec.SchedulerName, cmp.Or(seen.SchedulerName, expected.SchedulerName), expected.SchedulerName)
	if in.template.Spec.PriorityClassName == "" && seen.PriorityClassName != "" || expected.Priority == nil {
		if spec.PriorityClassName == expected.PriorityClassName {
			spec.PriorityClassName = seen.PriorityClassName
			spec.Priority = seen.Priority
			spec.PreemptionPolicy = seen.PreemptionPolicy
		}
	}
	// Rules that the template has are not taken from the pod, whose selectors name its own revision.
	if len(expected.TopologySpreadConstraints) == 0 {
		carry(&spec.TopologySpreadConstraints, seen.TopologySpreadConstraints, nil)
	}
	if seen.Affinity == nil {
		return
	}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	before := ptr.Deref(expected.Affinity, corev1.Affinity{})
	if cluster.SpecOf(owner).Type != cluster.TypeOnePerNode {
		carry(&affinity.NodeAffinity, seen.Affinity.NodeAffinity, before.NodeAffinity)
	}
	if before.PodAffinity == nil {
		carry(&affinity.PodAffinity, seen.Affinity.PodAffinity, nil)
	}
	if before.PodAntiAffinity == nil {
		carry(&affinity.PodAntiAffinity, seen.Affinity.PodAntiAffinity, nil)
	}
	spec.Affinity = &affinity
}

// carryResources keeps the requests that a webhook sets, unless the template's change set them anew. Those of a
// vertical autoscaler stay even then.
func (in Injection) carryResources(template *corev1.Pod, spec *corev1.PodSpec) {
	resources := func(pod *corev1.Pod, name string) (corev1.ResourceRequirements, bool) {
		if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
			return pod.Spec.Containers[i].Resources, true
		}
		return corev1.ResourceRequirements{}, false
	}
	spec.Containers = slices.Clone(spec.Containers)
	for i := range spec.Containers {
		container := &spec.Containers[i]
		seen, found := resources(in.seen, container.Name)
		before, _ := resources(in.template, container.Name)
		now, own := resources(template, container.Name)
		if !found || !own {
			continue
		}
		unchanged := equality.Semantic.DeepEqual(before, now)
		index := slices.IndexFunc(in.seen.Spec.Containers, func(c corev1.Container) bool { return c.Name == container.Name })
		for name, amount := range seen.Requests {
			_, stated := before.Requests[name]
			autoscaled := provider.VerticalAutoscalerOf(in.seen, index, name) != ""
			if autoscaled || unchanged && (stated || !in.limited) {
				container.Resources.Requests = quota.Add(container.Resources.Requests, nil)
				container.Resources.Requests[name] = amount
			}
		}
	}
}
