package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// queueingHints says, as the scheduler's do, which events may have made a pod schedulable.
type queueingHints struct{ scheduler *scheduling.Scheduler }

// mayHelpAnywhere reports whether any of these events may have opened to pod another node than its own.
func (h queueingHints) mayHelpAnywhere(events []clusterEvent, pod *corev1.Pod) bool {
	if len(events) == 0 {
		return false
	}
	if h.scheduler.Configured() {
		// Its default constraints and disabled filters are not known here.
		return true
	}
	watched := h.watchedBy(pod)
	sharesClaims := claimsInCommonWith(pod)
	return slices.ContainsFunc(events, func(e clusterEvent) bool {
		if e.pod == nil {
			return e == wildcardEvent || len(watched) > 0
		}
		return slices.ContainsFunc(watched, func(matches func(*corev1.Pod) bool) bool { return matches(e.pod) }) ||
			e.repels && h.repels(e.pod, pod) || e.freed && sharesClaims(e.pod)
	})
}

// openAfter updates a sorted list of the nodes that may take pod: events open some, and fill others.
func (h queueingHints) openAfter(events []clusterEvent, open []string, pod *corev1.Pod) []string {
	var changed []string
	for _, e := range events {
		if _, wasOpen := slices.BinarySearch(open, e.node); wasOpen || e.pod == nil || e.freed {
			changed = append(changed, e.node)
		}
	}
	if len(changed) == 0 {
		return open
	}
	slices.Sort(changed)
	wasChanged := func(node string) bool { _, found := slices.BinarySearch(changed, node); return found }
	open = slices.Concat(lists.Except(open, wasChanged), lists.Filter(slices.Compact(changed), h.mayTake(pod)))
	slices.Sort(open)
	return open
}

// watchedBy returns a test for the pods that each of pod's required rules counts.
func (h queueingHints) watchedBy(pod *corev1.Pod) []func(*corev1.Pod) bool {
	var watched []func(*corev1.Pod) bool
	terms := slices.Concat(cluster.RequiredPodAffinity(&pod.Spec), cluster.RequiredPodAntiAffinity(&pod.Spec))
	for _, term := range terms {
		watched = append(watched, scheduling.TermMatcher(h.scheduler.State(), pod, term))
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if selector := selectors.Parse(constraint.LabelSelector); constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			watched = append(watched, func(other *corev1.Pod) bool {
				return other.Namespace == pod.Namespace && selector.Matches(labels.Set(other.Labels))
			})
		}
	}
	return watched
}

func (h queueingHints) repels(placed, pod *corev1.Pod) bool {
	return slices.ContainsFunc(cluster.RequiredPodAntiAffinity(&placed.Spec), func(term corev1.PodAffinityTerm) bool {
		elsewhere := placed.Namespace != pod.Namespace && len(term.Namespaces) == 0 && term.NamespaceSelector == nil
		return !elsewhere && mayMatch(term.LabelSelector, pod) && scheduling.TermMatcher(h.scheduler.State(), placed, term)(pod)
	})
}

// mayMatch rules out most pods without parsing the selector.
func mayMatch(selector *metav1.LabelSelector, pod *corev1.Pod) bool {
	if selector == nil {
		return false
	}
	for key, value := range selector.MatchLabels {
		if pod.Labels[key] != value {
			return false
		}
	}
	return true
}

// claimsInCommonWith returns a test for the pods that may hold a volume or a device that pod needs.
func claimsInCommonWith(pod *corev1.Pod) func(other *corev1.Pod) bool {
	claims := sets.New(scheduling.ClaimNames(pod)...)
	return func(other *corev1.Pod) bool {
		if len(pod.Spec.ResourceClaims) > 0 && len(other.Spec.ResourceClaims) > 0 {
			return true
		}
		return len(claims) > 0 && other.Namespace == pod.Namespace && claims.HasAny(scheduling.ClaimNames(other)...)
	}
}

// mayTake returns a test that is false if a node's labels, taints or room rule the pod out, whatever it may preempt.
func (h queueingHints) mayTake(pod *corev1.Pod) func(node string) bool {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	needs := scheduling.Requests(pod)
	return func(name string) bool {
		node := h.scheduler.State().Nodes.Get("", name)
		if node == nil || len(scheduling.BarringTaints(pod, node)) > 0 {
			return false
		}
		matches, _ := affinity.Match(node)
		checked := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
		return matches && lists.Every(checked, func(resource corev1.ResourceName) bool {
			free, _ := h.scheduler.On(name).Room(pod, resource)
			need := needs.Of(resource)
			return need == 0 || need <= free || need <= free+h.scheduler.On(name).Preemptible(pod, resource)
		})
	}
}
