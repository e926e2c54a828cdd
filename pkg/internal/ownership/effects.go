package ownership

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kubectlutil "k8s.io/kubectl/pkg/util"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// selectionOf says what other does to target, or to those of its pods that are in other's sets.
func selectionOf(m *matches, other *podSelector, target cluster.Object) report.Selection {
	s := report.Selection{Object: other.ref, Selector: other.written(), Pods: len(podsOf(other.sets))}
	budget, isBudget := other.object.(*policyv1.PodDisruptionBudget)
	if isBudget && !eviction.Uncounted(budget) && !m.manifests.applies(other.ref) {
		s.Budget = &report.BudgetStatus{
			DisruptionsAllowed: int(budget.Status.DisruptionsAllowed),
			CurrentHealthy:     int(budget.Status.CurrentHealthy), DesiredHealthy: int(budget.Status.DesiredHealthy),
		}
	}
	if pod, isPod := target.(*corev1.Pod); isPod {
		s.Pods = 1
		s.Effect, s.Message = effectOnPod(m, other, pod)
		if s.Effect == "" {
			s.Effect, s.Message = effectOnPods(m, other, s.Budget)
		}
		return s
	}
	s.Effect, s.Message = effectOnPods(m, other, s.Budget)
	if s.Pods == 0 {
		s.Message = "matches no pod now; " + s.Message
	} else {
		s.Message = "matches " + phrase.Count(s.Pods, "pod") + "; " + s.Message
	}
	return s
}

// effectOnPod says what s does to this pod in particular, or "" if that is as for any other.
func effectOnPod(m *matches, s *podSelector, pod *corev1.Pod) (report.Effect, string) {
	set := s.sets[0]
	switch typed := s.object.(type) {
	case *corev1.Service:
		return traffic(m.state, typed, pod)
	case *policyv1.PodDisruptionBudget:
		switch budgets := len(set.selectedBy(cluster.PodDisruptionBudget)); {
		case pod.DeletionTimestamp != nil:
			return report.EffectNone, "does not protect a pod that is Terminating"
		case !m.running(pod):
			return report.EffectNone, "does not protect a pod that is " + string(pod.Status.Phase)
		case budgets > 1:
			return report.EffectBlocksEviction,
				fmt.Sprintf("eviction is refused, because the pod has %d budgets", budgets)
		}
	case *autoscalingv2.HorizontalPodAutoscaler:
		if target := m.state.ScaleTarget(typed); !slices.Contains(set.owners, target) {
			return report.EffectReadsMetrics, "counts this pod's metrics, though it scales " + phrase.Short(target)
		}
	}
	if s.is(consumerKinds...) {
		return "", ""
	}
	switch reason := workload.Declines(s.object, pod); {
	case reason != "":
		return report.EffectNone, "leaves it alone: " + reason
	case metav1.GetControllerOfNoCopy(pod) == nil:
		return report.EffectCanAdopt, "can adopt it, since the pod has no controller"
	}
	controller := phrase.Short(m.state.ControllerRef(pod))
	if m.state.ControllerRef(pod) == s.ref {
		controller = "an earlier " + controller
	}
	return report.EffectNone, "leaves it alone, since its controller is " + controller +
		"; would adopt it only if released"
}

func traffic(state *cluster.State, service *corev1.Service, pod *corev1.Pod) (report.Effect, string) {
	hasPort := func(port corev1.ServicePort) bool {
		_, err := kubectlutil.LookupContainerPortNumberByName(*pod, port.TargetPort.StrVal)
		return port.TargetPort.Type == intstr.Int || err == nil
	}
	switch endpoint, _ := endpoints.EndpointOf(state, service, pod); {
	case cluster.Finished(pod):
		return report.EffectNone, "no traffic: the pod has finished"
	case len(service.Spec.Ports) > 0 && !slices.ContainsFunc(service.Spec.Ports, hasPort):
		return report.EffectNone, "no traffic: the pod has no port named " + service.Spec.Ports[0].TargetPort.String()
	case *endpoint.Conditions.Ready && service.Spec.PublishNotReadyAddresses:
		return report.EffectSendsTraffic, "sends it traffic, ready or not"
	case *endpoint.Conditions.Ready:
		return report.EffectSendsTraffic, "sends it traffic"
	case service.Spec.PublishNotReadyAddresses:
		return report.EffectNone, "no traffic until the pod has an address"
	case pod.DeletionTimestamp != nil:
		return report.EffectNone, "no new traffic while another pod is ready: this one is terminating"
	}
	return report.EffectNone, "no traffic until the pod is ready"
}

// effectOnPods says what s does to the pods of its sets.
func effectOnPods(m *matches, s *podSelector, budget *report.BudgetStatus) (report.Effect, string) {
	switch typed := s.object.(type) {
	case *corev1.Service:
		return report.EffectSendsTraffic, "sends traffic to the ready pods"
	case *policyv1.PodDisruptionBudget:
		for _, set := range s.sets {
			if len(set.selectedBy(cluster.PodDisruptionBudget)) > 1 && len(set.staying(m.running)) > 0 {
				return report.EffectBlocksEviction, "eviction is refused for pods that have a second budget"
			}
		}
		if budget == nil {
			return report.EffectLimitsEviction, "limits evictions"
		}
		return report.EffectLimitsEviction, fmt.Sprintf("allows %s: %d healthy, %d needed",
			phrase.Count(budget.DisruptionsAllowed, "eviction"), budget.CurrentHealthy, budget.DesiredHealthy)
	case *networkingv1.NetworkPolicy:
		return report.EffectLimitsTraffic, "limits " + directions(typed) + " to what this or another policy allows; it " + admits(typed)
	case *autoscalingv2.HorizontalPodAutoscaler:
		return report.EffectScales, fmt.Sprintf("scales %s between %d and %d",
			phrase.Short(m.state.ScaleTarget(typed)), ptr.Deref(typed.Spec.MinReplicas, 1), typed.Spec.MaxReplicas)
	}
	if idle := workload.Idle(s.object); idle != "" {
		return report.EffectNone, "no conflict, since " + idle
	}
	return report.EffectNone, "ignores pods that have another controller"
}

func directions(policy *networkingv1.NetworkPolicy) string {
	switch types := policy.Spec.PolicyTypes; {
	case !slices.Contains(types, networkingv1.PolicyTypeEgress):
		return "ingress"
	case slices.Contains(types, networkingv1.PolicyTypeIngress):
		return "ingress and egress"
	}
	return "egress"
}
