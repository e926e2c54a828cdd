package drain

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// OfBudgets returns the blocker that the budgets of some pods are now, if the eviction API would refuse the pods.
// They must all have the same budgets.
func OfBudgets(w *whatif.World, pods []*corev1.Pod) (b Blocker, refuses bool) {
	for _, pod := range pods {
		budgets, allowed := w.BudgetsOf(pod)
		switch {
		case allowed:
		case len(budgets) > 1:
			count := func(budget *eviction.Budget) int { return len(w.PodsUnder(budget)) }
			return OfSeveralBudgets(w.State(), budgets, ToNarrow(w.State(), budgets, count), pods), true
		default:
			return OfBudget(w.State(), budgets[0], w.PodsUnder(budgets[0]), pods), true
		}
	}
	return Blocker{}, false
}

// OfSeveralBudgets is the blocker of pods that have more than one budget. narrow is the one to change.
func OfSeveralBudgets(state *cluster.State, budgets []*eviction.Budget, narrow report.Ref, pods []*corev1.Pod) Blocker {
	return Blocker{Reason: report.BlockerMultipleBudgets, Object: narrow, Pods: pods, state: state, budgets: budgets}
}

// ToNarrow picks, of budgets that cover the same pods, the one to change: that with the most pods, or else with the
// shortest selector. It passes over one that an operator would put back.
func ToNarrow(state *cluster.State, budgets []*eviction.Budget, countPods func(*eviction.Budget) int) report.Ref {
	requirements := func(budget *eviction.Budget) int {
		all, _ := selectors.Of(budget).Requirements()
		return len(all)
	}
	editable := lists.Filter(budgets, func(budget *eviction.Budget) bool { return len(operatorsOf(state, budget)) == 0 })
	widest := slices.MaxFunc(lists.OrElse(editable, budgets), func(a, b *eviction.Budget) int {
		return cmp.Or(countPods(a)-countPods(b), requirements(b)-requirements(a))
	})
	return cluster.RefOf(widest)
}

// Overlap is pods, now or to come, that several budgets select.
type Overlap struct {
	State   *cluster.State
	Budgets []*eviction.Budget
	// Narrow is the budget to change.
	Narrow report.Ref
	Shares []workload.Share
}

func (b Blocker) overlap() Overlap {
	return Overlap{State: b.state, Budgets: b.budgets, Narrow: b.Object, Shares: b.shares()}
}

// Finding reports the overlap to a reader who is looking at namespace.
func (o Overlap) Finding(namespace string) report.Finding {
	var covers []string
	var atOwner string
	for _, budget := range o.Budgets {
		ref := cluster.RefOf(budget)
		covers = append(covers, fmt.Sprintf("%s (%s)", phrase.Short(ref), selectors.Written(selectors.Of(budget))))
		if ref == o.Narrow {
			atOwner = changeAtOwner(o.State, budget)
		}
	}
	remedy := "Narrow " + phrase.Short(o.Narrow) + ", so that each pod has one budget." + atOwner
	return report.MultipleBudgets.Explained(
		workload.DescribeShares(o.Shares)+within(namespace, o.Narrow)+" cannot be evicted.",
		fmt.Sprintf("%s %s match, and eviction refuses a pod that has more than one budget, so a drain stops here.",
			phrase.Few(covers), phrase.BothOrAll(len(covers))),
		remedy, append(cluster.RefsOf(o.Budgets), workload.RefsOfShares(o.Shares)...)...)
}
