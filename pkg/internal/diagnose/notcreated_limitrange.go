package diagnose

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (n NotCreated) followLimitRange(ctx context.Context, w *Workload, limits *corev1.LimitRange) refusalAdvice {
	ref := cluster.RefOf(limits)
	advice := refusalAdvice{
		remedy:  "Bring the pod template's resources within " + phrase.Short(ref) + ", or raise its limits.",
		objects: []report.Ref{ref}, look: w.exam.Shell.On("describe", ref),
	}
	containers := slices.Concat(n.Refusal.Pod.Spec.InitContainers, n.Refusal.Pod.Spec.Containers)
	if slices.ContainsFunc(containers, func(c corev1.Container) bool { return cutsDeeply(c.Resources, limits) }) {
		advice.remedy = "Raise the maximum in " + phrase.Short(ref) + ", which applies to the whole namespace. " +
			"To stay within it, a container would lose more than a third of what it asks for."
		if fix, works := n.try(ctx, w, n.andRetry(w, raiseMaximum(limits, containers))); works {
			advice.fix = fix
		}
		return advice
	}
	patch := containersPatch(n.Refusal.Pod, func(c corev1.Container) containerPatch {
		return containerPatch{Resources: withinRange(c.Resources, limits)}
	})
	if fix, works := n.try(ctx, w, strategicPatchOfPodSpec(w.exam.State, w.rootOwner(), patch)); works {
		advice.remedy += " Lower a limit only if the container can run with less."
		advice.fix = fix
	}
	return advice
}

// withinRange returns the amounts to change so that a container is between a LimitRange's bounds, or nil.
func withinRange(has corev1.ResourceRequirements, limits *corev1.LimitRange) *corev1.ResourceRequirements {
	changed := &corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, item := range limits.Spec.Limits {
		if item.Type == corev1.LimitTypeContainer {
			maps.Copy(changed.Requests, nearestBounds(has.Requests, item))
			maps.Copy(changed.Limits, nearestBounds(has.Limits, item))
		}
	}
	if len(changed.Requests)+len(changed.Limits) == 0 {
		return nil
	}
	return changed
}

// nearestBounds returns, for each amount that is out of bounds, the bound that it has passed.
func nearestBounds(amounts corev1.ResourceList, item corev1.LimitRangeItem) corev1.ResourceList {
	bounds := corev1.ResourceList{}
	for name, amount := range amounts {
		if most, bounded := item.Max[name]; bounded && amount.Cmp(most) > 0 {
			bounds[name] = most
		}
		if least, bounded := item.Min[name]; bounded && amount.Cmp(least) < 0 {
			bounds[name] = least
		}
	}
	return bounds
}

// cutsDeeply reports whether a LimitRange's maximum is more than a third below one of a container's amounts.
func cutsDeeply(has corev1.ResourceRequirements, limits *corev1.LimitRange) bool {
	changed := withinRange(has, limits)
	if changed == nil {
		return false
	}
	return lowersByOverAThird(has.Requests, changed.Requests) || lowersByOverAThird(has.Limits, changed.Limits)
}

func lowersByOverAThird(from, to corev1.ResourceList) bool {
	for name, amount := range to {
		was := from[name]
		if 3*amount.AsApproximateFloat64() < 2*was.AsApproximateFloat64() {
			return true
		}
	}
	return false
}

// raiseMaximum is the patch after which none of the containers is above a LimitRange's maximum.
func raiseMaximum(limits *corev1.LimitRange, containers []corev1.Container) action.Action {
	spec := limits.Spec.DeepCopy()
	for _, item := range spec.Limits {
		if item.Type != corev1.LimitTypeContainer {
			continue
		}
		for _, container := range containers {
			raiseTo(item.Max, container.Resources.Requests)
			raiseTo(item.Max, container.Resources.Limits)
		}
	}
	return action.Patch{Object: cluster.RefOf(limits), Type: types.MergePatchType, Patch: `{"spec":` + kubectl.JSON(spec) + `}`}
}

func raiseTo(bounds, amounts corev1.ResourceList) {
	for name, most := range bounds {
		if amount := amounts[name]; amount.Cmp(most) > 0 {
			bounds[name] = amount
		}
	}
}
