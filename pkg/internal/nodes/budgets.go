package nodes

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// budgets finds the disruption budgets of pods, with the status that their controller gives them.
type budgets struct {
	state   *cluster.State
	index   *selectors.Index
	shell   kubectl.Shell
	counted map[*eviction.Budget]*eviction.Budget
	// spent holds the blocker of each budget, which is alike for all its pods.
	spent lists.Cache[*eviction.Budget, report.Blocker]
}

func newBudgets(state *cluster.State, shell kubectl.Shell) *budgets {
	return &budgets{state: state, index: selectors.New(state), shell: shell, counted: map[*eviction.Budget]*eviction.Budget{}}
}

func (b *budgets) of(pod *corev1.Pod) []*eviction.Budget {
	stored := b.index.Budgets(pod)
	current := make([]*eviction.Budget, len(stored))
	for i, budget := range stored {
		if !eviction.Uncounted(budget) {
			current[i] = budget
			continue
		}
		if b.counted[budget] == nil {
			b.counted[budget] = eviction.CountBudget(b.state, budget, b.index.Pods(budget))
		}
		current[i] = b.counted[budget]
	}
	return current
}

func spent(budget *eviction.Budget) bool { return budget.Status.DisruptionsAllowed < 1 }

// spentBudget is the blocker of a budget that allows no eviction.
func (b *budgets) spentBudget(budget *eviction.Budget, pod *corev1.Pod) report.Blocker {
	entry := b.spent.Get(budget, func() report.Blocker {
		return drain.OfBudget(b.state, budget, b.index.Pods(budget), []*corev1.Pod{pod}).Entries(b.shell)[0]
	})
	entry.Pods = []report.Ref{cluster.RefOf(pod)}
	return entry
}

// multipleBudgets is the blocker of a pod that has more than one budget.
func (b *budgets) multipleBudgets(all []*eviction.Budget, pod *corev1.Pod) report.Blocker {
	narrow := drain.ToNarrow(b.state, all, func(budget *eviction.Budget) int { return b.index.Count(budget) })
	return drain.OfSeveralBudgets(b.state, all, narrow, []*corev1.Pod{pod}).Entries(b.shell)[0]
}
