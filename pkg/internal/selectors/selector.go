// Package selectors answers what a label selector matches and who selects a set of labels, without
// comparing every selector with every pod.
package selectors

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// Of returns holder's pod selector, by its kind's own rule for an empty or missing one. Where that
// rule is "no pods", or the kind has no selector, it is labels.Nothing.
func Of(holder cluster.Object) labels.Selector {
	switch h := holder.(type) {
	case *corev1.Service:
		if h.Spec.Type == corev1.ServiceTypeExternalName {
			return labels.Nothing()
		}
		return unlessEmpty(labels.SelectorFromValidatedSet(h.Spec.Selector))
	case *corev1.ReplicationController:
		if len(h.Spec.Selector) == 0 && h.Spec.Template != nil {
			return unlessEmpty(labels.SelectorFromValidatedSet(h.Spec.Template.Labels))
		}
		return unlessEmpty(labels.SelectorFromValidatedSet(h.Spec.Selector))
	case *appsv1.ReplicaSet:
		return unlessEmpty(Parse(h.Spec.Selector))
	case *appsv1.Deployment:
		return unlessEmpty(Parse(h.Spec.Selector))
	case *appsv1.StatefulSet:
		return unlessEmpty(Parse(h.Spec.Selector))
	case *appsv1.DaemonSet:
		return unlessEmpty(Parse(h.Spec.Selector))
	case *batchv1.Job:
		return Parse(h.Spec.Selector)
	case *policyv1.PodDisruptionBudget:
		return Parse(h.Spec.Selector)
	case *networkingv1.NetworkPolicy:
		return Parse(&h.Spec.PodSelector)
	}
	return labels.Nothing()
}

// None reports whether selector stands for "no selector", as that of a Service with manual endpoints does.
func None(selector labels.Selector) bool {
	_, selectable := selector.Requirements()
	return !selectable
}

// Parse makes an invalid selector match nothing, as every controller does.
func Parse(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func unlessEmpty(selector labels.Selector) labels.Selector {
	if selector.Empty() {
		return labels.Nothing()
	}
	return selector
}
