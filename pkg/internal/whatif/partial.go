package whatif

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// CutOff is the first half of LoseNodes: the nodes become unreachable, and their pods stay. A question
// about a few of a large zone's pods then deletes only those.
func (w *World) CutOff(nodes []*corev1.Node) {
	for _, node := range nodes {
		if !cluster.Down(node) {
			w.store(unreachable(node, metav1.NewTime(w.state.Now)))
		}
	}
}

// BudgetsOf returns the budgets that an eviction of the pod must pass, and whether it would. Nothing is evicted.
func (w *World) BudgetsOf(pod *corev1.Pod) (budgets []*policyv1.PodDisruptionBudget, allowed bool) {
	if !cluster.Active(pod) || pod.Status.Phase == corev1.PodPending {
		return nil, true
	}
	budgets = w.holders.Budgets(pod)
	if len(budgets) != 1 {
		return budgets, len(budgets) == 0
	}
	allowed = w.allows(cluster.RefOf(budgets[0]), pod)
	return []*policyv1.PodDisruptionBudget{w.state.PodDisruptionBudgets.Get(pod.Namespace, budgets[0].Name)}, allowed
}
