package drain

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// candidate is a change that may clear a blocker.
type candidate struct {
	change action.Action
	// settles holds the workloads whose pods it changes, or else the budget.
	settles []report.Ref
	// remedy says what to do.
	remedy string
	// purpose says how much harm it may do.
	purpose prove.Purpose
	// clears reports whether it has worked. It is nil for a change that only a drain can judge.
	clears func(after *whatif.World) bool
	// drainsAgain is set if the drain must also be played after it.
	drainsAgain bool
}

// candidates lists the changes to try ahead of a drain of these nodes. For a budget, it begins with the one that keeps
// most of what the budget was meant to protect.
func (b Blocker) candidates(w *whatif.World, drained []string) []candidate {
	var all []candidate
	switch b.Reason {
	case report.BlockerBudget:
		all = slices.Concat(b.leaveOutUnscaled(), b.evictUnready(), b.addReplicas(), b.allowOne())
	case report.BlockerMultipleBudgets:
		all = b.leaveOutShared(w)
	case report.BlockerNodeDown, report.BlockerTerminating:
		all = b.forceDelete()
	case report.BlockerNoController:
		all = b.recreateElsewhere(w, drained)
	}
	return lists.Filter(all, func(c candidate) bool { return len(prove.Operators(b.state, c.change)) == 0 })
}

// operatorsOf names the owners that would undo any change to obj.
func operatorsOf(state *cluster.State, obj cluster.Object) []report.Ref {
	return prove.Operators(state, action.Edit(cluster.RefOf(obj)))
}

func patchSpec(obj cluster.Object, spec string) action.Action {
	return action.Patch{Object: cluster.RefOf(obj), Type: types.MergePatchType, Patch: `{"spec":` + spec + `}`}
}

// evictable reports whether the eviction API would now let each of the blocker's pods go, if it were asked first.
func (b Blocker) evictable(after *whatif.World) bool {
	return lists.Every(b.Pods, func(pod *corev1.Pod) bool {
		_, allowed := after.BudgetsOf(pod)
		return allowed
	})
}

// evictUnready is for a drain that stops only at pods which serve nobody.
func (b Blocker) evictUnready() []candidate {
	budget := b.Refusal.Budget
	if slices.ContainsFunc(b.Pods, cluster.Ready) || b.Refusal.Cause == report.ReasonPicksByRole {
		return nil
	}
	return []candidate{{
		change:  patchSpec(budget, `{"unhealthyPodEvictionPolicy":"AlwaysAllow"}`),
		settles: []report.Ref{b.Object},
		remedy:  fmt.Sprintf("Let %s allow the eviction of pods that are not ready.", phrase.Short(b.Object)),
		clears:  b.evictable,
	}}
}

// allowOne is for a budget that asks for every one of several pods. Relaxed, one with a single pod protects nothing.
func (b Blocker) allowOne() []candidate {
	r := b.Refusal
	asksForAll := r.Cause == report.ReasonNoneAtAnyScale || r.Cause == report.ReasonTooFewReplicas
	if !asksForAll || r.Budget.Status.ExpectedPods < 2 || !r.allHealthy() || !lists.Every(r.active(), r.hasScale) {
		return nil
	}
	return []candidate{{
		change:  patchSpec(r.Budget, `{"minAvailable":null,"maxUnavailable":1}`),
		settles: []report.Ref{b.Object},
		remedy: fmt.Sprintf("Let %s allow one eviction at a time, if the application can run with one pod less.",
			phrase.Short(b.Object)),
		clears: b.evictable,
	}}
}

// leaveOutUnscaled narrows a budget to the pods that it can count.
func (b Blocker) leaveOutUnscaled() []candidate {
	r := b.Refusal
	kept := lists.Except(r.active(), func(pod *corev1.Pod) bool { return slices.Contains(r.unscaled, pod) })
	if r.Cause != report.ReasonUncountable || len(r.unscaled) == 0 || len(kept) == 0 {
		return nil
	}
	requirement, separates := separate(kept, r.unscaled)
	if !separates {
		return nil
	}
	return []candidate{{
		change:  narrow(r.Budget, requirement),
		settles: []report.Ref{b.Object},
		remedy: fmt.Sprintf("Narrow %s, so that it leaves out the pods of %s and can be counted again.",
			phrase.Short(b.Object), r.unscaledWorkloads()),
		clears: func(after *whatif.World) bool {
			budget := after.State().PodDisruptionBudgets.Get(b.Object.Namespace, b.Object.Name)
			_, failed := eviction.SyncFailure(budget)
			return !failed && budget.Status.ExpectedPods > 0
		},
	}}
}

// leaveOutShared takes the pods that have another budget out of the widest, unless that leaves any pod with none.
func (b Blocker) leaveOutShared(w *whatif.World) []candidate {
	if len(b.budgets) != 2 {
		return nil
	}
	wide := b.budgets[0]
	other := b.budgets[1]
	if cluster.RefOf(wide) != b.Object {
		wide, other = other, wide
	}
	var kept, shared []*corev1.Pod
	for _, pod := range lists.Filter(w.PodsUnder(wide), cluster.Active) {
		if selectors.Of(other).Matches(labels.Set(pod.Labels)) {
			shared = append(shared, pod)
		} else {
			kept = append(kept, pod)
		}
	}
	if len(kept) == 0 || other.Spec.Selector == nil {
		return nil
	}
	// A label of the other budget's own selector also holds for its future pods.
	requirement, separates := excluding(other.Spec.Selector.MatchLabels, kept, shared)
	if !separates {
		return nil
	}
	return []candidate{{
		change:  narrow(wide, requirement),
		settles: []report.Ref{b.Object},
		remedy:  fmt.Sprintf("Narrow %s, so that each pod has one budget.", phrase.Short(b.Object)),
		clears: func(after *whatif.World) bool {
			return lists.Every(b.Pods, func(pod *corev1.Pod) bool {
				budgets, _ := after.BudgetsOf(pod)
				return len(budgets) <= 1
			})
		},
	}}
}

// narrow adds a requirement to a budget's selector. A patch replaces the whole list of them.
func narrow(budget *eviction.Budget, requirement metav1.LabelSelectorRequirement) action.Action {
	all := append(slices.Clip(budget.Spec.Selector.MatchExpressions), requirement)
	return patchSpec(budget, `{"selector":{"matchExpressions":`+kubectl.JSON(all)+`}}`)
}

// separate finds a requirement that all kept pods meet, and none of the dropped ones.
func separate(kept, dropped []*corev1.Pod) (metav1.LabelSelectorRequirement, bool) {
	// A Job's own label also keeps out the Jobs that are yet to come.
	for _, key := range []string{batchv1.JobNameLabel, "job-name"} {
		has := func(pod *corev1.Pod) bool { return metav1.HasLabel(pod.ObjectMeta, key) }
		if lists.Every(dropped, has) && !slices.ContainsFunc(kept, has) {
			return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpDoesNotExist}, true
		}
	}
	return excluding(lastingLabels(dropped[0]), kept, dropped)
}

// lastingLabels leaves out those that differ between a workload's pods or revisions.
func lastingLabels(pod *corev1.Pod) map[string]string {
	lasting := workload.SharedLabels(pod)
	maps.DeleteFunc(lasting, func(key, _ string) bool {
		return key == appsv1.DefaultDeploymentUniqueLabelKey || key == appsv1.ControllerRevisionHashLabelKey ||
			key == "pod-template-generation"
	})
	return lasting
}

// excluding picks one of some labels that all dropped pods have and no kept one, and returns its opposite.
func excluding(choices map[string]string, kept, dropped []*corev1.Pod) (metav1.LabelSelectorRequirement, bool) {
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		has := func(pod *corev1.Pod) bool {
			value, found := pod.Labels[key]
			return found && value == choices[key]
		}
		if lists.Every(dropped, has) && !slices.ContainsFunc(kept, has) {
			return metav1.LabelSelectorRequirement{
				Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: []string{choices[key]},
			}, true
		}
	}
	return metav1.LabelSelectorRequirement{}, false
}
