package diagnose

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	quotautil "k8s.io/apiserver/pkg/quota/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (n NotCreated) followQuota(ctx context.Context, w *Workload, quota *corev1.ResourceQuota) refusalAdvice {
	state := w.exam.State
	ref := cluster.RefOf(quota)
	advice := refusalAdvice{objects: []report.Ref{ref}, look: w.exam.Shell.On("describe", ref)}
	if unstated := n.unstated(state, quota); len(unstated) > 0 {
		return n.stateResources(ctx, w, quota, unstated)
	}
	needed := n.Refusal.QuotaShortfall(state, quota, n.Pods)
	if len(needed) == 0 {
		advice.remedy = "Check that the status of " + phrase.Short(ref) + " is up to date. kube-controller-manager writes it."
		return advice
	}
	first := slices.Min(slices.Collect(maps.Keys(needed)))
	advice.reason = exceededWords(quota, needed)
	holders := lists.Map(admission.QuotaHolders(state, quota, first), func(h admission.QuotaHolder) string {
		return fmt.Sprintf("%s (%s)", phrase.Short(h.Object), &h.Amount)
	})
	if len(holders) > 0 {
		advice.source = fmt.Sprintf("In %s, %s is taken by %s.", phrase.Short(ref), first, phrase.Few(holders))
	}
	raised, fix := n.raiseQuotas(ctx, w)
	if !worthShowing(fix) {
		advice.step = "Check whether you can raise " + raiseWords(quota, needed) + "."
		advice.remedy = advice.step + " Or free that much. "
		if fix.Status == prove.Missed && admission.RefusalOf(ctx, fix.After.State(), w.Ref) != nil {
			advice.remedy += "In a simulation, that alone was not enough."
		} else {
			advice.remedy += "The simulation could not confirm this fix."
		}
		return advice
	}
	var raises []string
	for _, name := range slices.Sorted(maps.Keys(raised)) {
		raises = append(raises, raiseWords(state.ResourceQuotas.Get(quota.Namespace, name), raised[name]))
	}
	advice.remedy = "Raise " + phrase.And(raises) + ", or free that much."
	advice.fix = fix
	return advice
}

// exceededWords starts as the API server's message does, which people search for.
func exceededWords(quota *corev1.ResourceQuota, needed corev1.ResourceList) string {
	var caps []string
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		caps = append(caps, fmt.Sprintf("%s at %s", name, new(quota.Status.Hard[name])))
	}
	return "exceeded quota: " + quota.Name + ", which caps " + phrase.And(caps)
}

func raiseWords(quota *corev1.ResourceQuota, needed corev1.ResourceList) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		parts = append(parts, fmt.Sprintf("%s from %s to %s", name, new(quota.Status.Hard[name]), new(needed[name])))
	}
	return phrase.And(parts) + " in " + phrase.Short(cluster.RefOf(quota))
}

// raiseQuotas looks for the amounts with which all pods are created. It returns them by the name of their quota.
func (n NotCreated) raiseQuotas(ctx context.Context, w *Workload) (map[string]corev1.ResourceList, prove.Result) {
	raised := map[string]corev1.ResourceList{}
	state := w.exam.State
	left := n
	var result prove.Result
	for range limits.QuotaRaises {
		var patches action.Sequence
		for _, quota := range state.ResourceQuotas.In(w.Ref.Namespace) {
			needed := quotautil.Max(raised[quota.Name], left.Refusal.QuotaShortfall(state, quota, left.Pods))
			if len(needed) > 0 {
				raised[quota.Name] = needed
				patch := `{"spec":{"hard":` + kubectl.JSON(needed) + `}}`
				patches = append(patches, action.Patch{Object: cluster.RefOf(quota), Type: types.MergePatchType, Patch: patch})
			}
		}
		result = w.play(ctx, n.andRetry(w, patches), allCreated)
		if result.Status != prove.Missed {
			break
		}
		state = result.After.State()
		left = NotCreated{Pods: uncreated(state, w.rootOwner()), Refusal: admission.RefusalOf(ctx, state, w.Ref)}
		if left.Refusal == nil || !cluster.ResourceQuota.Is(left.Refusal.Source) {
			break
		}
	}
	return raised, result
}

// unstated returns what a quota demands of the pod's containers, and some lack.
func (n NotCreated) unstated(state *cluster.State, quota *corev1.ResourceQuota) []admission.Demand {
	var all []admission.Demand
	for _, container := range slices.Concat(n.Refusal.Pod.Spec.InitContainers, n.Refusal.Pod.Spec.Containers) {
		all = lists.Distinct(all, n.Refusal.Unstated(state, quota, container))
	}
	return all
}

// The amounts that are proposed for a container which states none. What it really uses cannot be read.
var (
	firstRequests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
	firstLimits   = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("512Mi")}
)

func (n NotCreated) stateResources(
	ctx context.Context, w *Workload, quota *corev1.ResourceQuota, unstated []admission.Demand,
) refusalAdvice {
	ref := cluster.RefOf(quota)
	fields := phrase.And(lists.Map(unstated, admission.Demand.String))
	advice := refusalAdvice{
		source:  fmt.Sprintf("Under %s, every container must state %s.", phrase.Short(ref), fields),
		remedy:  "Set that in the pod template, or give the namespace a LimitRange with defaults.",
		objects: []report.Ref{ref}, look: w.exam.Shell.On("describe", ref),
	}
	patch := containersPatch(n.Refusal.Pod, func(c corev1.Container) containerPatch {
		return containerPatch{Resources: proposedResources(c.Resources, n.Refusal.Unstated(w.exam.State, quota, c))}
	})
	if fix, works := n.try(ctx, w, strategicPatchOfPodSpec(w.exam.State, w.rootOwner(), patch)); works {
		advice.remedy += " The amounts are a guess: replace them with what it really uses."
		if slices.Contains(unstated, admission.Demand{Resource: corev1.ResourceMemory, Limit: true}) {
			advice.remedy += " A container is killed above its memory limit."
		}
		advice.fix = fix
	}
	return advice
}

// proposedResources returns what to add to a container's resources, or nil.
func proposedResources(has corev1.ResourceRequirements, unstated []admission.Demand) *corev1.ResourceRequirements {
	if len(unstated) == 0 {
		return nil
	}
	added := &corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, demand := range unstated {
		name := demand.Resource
		// A limit alone would be the request too.
		if _, requested := has.Requests[name]; !requested {
			added.Requests[name] = firstRequests[name]
		}
		if demand.Limit {
			added.Limits[name] = quotautil.Max(firstLimits, quotautil.Add(has.Requests, has.Requests))[name]
		}
	}
	return added
}
