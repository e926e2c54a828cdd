package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
)

// narrowAudit has both audits leave out the same namespaces: those whose spread the change cannot make worse.
func (c *change) narrowAudit(before, after *outcome) {
	was := before.played.State
	is := after.played.State
	if was.Pods.Len() <= limits.PodsAuditedWhole {
		return
	}
	// A remedy for any other workload would be for a weakness that this change has at most uncovered.
	before.played.Advised = sets.New(c.changed...)
	after.played.Advised = before.played.Advised
	// What takes room may take it from the replacements of any pod.
	if len(c.respecified) > 0 || is.Pods.Len() > was.Pods.Len() {
		return
	}
	touched := sets.New[string]()
	for _, ref := range c.changed {
		if ref.Namespace == "" || cluster.Pod.Is(ref) || cluster.DaemonSet.Is(ref) {
			return
		}
		touched.Insert(ref.Namespace)
		if cluster.SpecOf(is.Get(ref)).Replicas > cluster.SpecOf(was.Get(ref)).Replicas {
			return
		}
	}
	for pod := range is.Pods.All() {
		old := was.Pods.Get(pod.Namespace, pod.Name)
		if old == nil || old.Spec.NodeName != pod.Spec.NodeName || looksAtOtherNamespaces(pod) {
			touched.Insert(pod.Namespace)
		}
	}
	if touched.HasAll(is.Pods.Namespaces()...) {
		return
	}
	c.audited = sets.List(touched)
	before.played.Audited = c.audited
	after.played.Audited = c.audited
}

func looksAtOtherNamespaces(pod *corev1.Pod) bool {
	terms := slices.Concat(cluster.RequiredPodAffinity(&pod.Spec), cluster.RequiredPodAntiAffinity(&pod.Spec))
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}
