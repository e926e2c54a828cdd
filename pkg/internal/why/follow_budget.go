package why

import (
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (f follower) followBudget(budget *policyv1.PodDisruptionBudget) lead {
	var l lead
	ref := cluster.RefOf(budget)
	name := phrase.Short(ref)
	pods := f.exam.Services.Endpoints().Selectors().Pods(budget)
	unfinished := lists.Except(pods, cluster.Finished)
	l.LeadsTo = lists.Distinct(f.exam.Index.RootOwners(unfinished), f.shortOfPodsUnder(budget))
	if eviction.Uncounted(budget) || f.supposed {
		if !f.state.Knows(cluster.Pod, budget.Namespace) {
			l.Summary = name + " has no status, and its pods are not known."
			return l
		}
		budget = eviction.CountBudget(f.state, budget, pods)
	}
	healthy := int(budget.Status.CurrentHealthy)
	count := fmt.Sprintf("it needs %s, and has %d", phrase.Count(int(budget.Status.DesiredHealthy), "healthy pod"), healthy)
	switch failure, failed := eviction.SyncFailure(budget); {
	case failed:
		l.Summary = fmt.Sprintf("%s allows no eviction, because its controller cannot count it: %s.", name, failure)
	case healthy < int(budget.Status.DesiredHealthy):
		l.Summary = fmt.Sprintf("%s is breached: %s.", name, count)
		l.findings = []report.Finding{f.budgetBreached(budget, l.LeadsTo)}
	case len(l.LeadsTo) == 0:
		l.Summary = name + " selects no pod."
	case budget.Status.DisruptionsAllowed == 0:
		l.Summary = fmt.Sprintf("%s is met, but allows no eviction: %s.", name, count)
	default:
		l.Summary = fmt.Sprintf("%s is met, and allows %s: %s.", name, phrase.Count(int(budget.Status.DisruptionsAllowed), "eviction"), count)
	}
	return l
}

// shortOfPodsUnder names the workloads that want pods which the budget would select, and have none.
func (f follower) shortOfPodsUnder(budget *policyv1.PodDisruptionBudget) (rootOwners []report.Ref) {
	selector := selectors.Of(budget)
	for _, kind := range workload.Kinds() {
		for _, obj := range f.state.List(kind.GroupKind(), budget.Namespace) {
			template := cluster.SpecOf(obj).Template
			if template == nil || !selector.Matches(labels.Set(template.Labels)) {
				continue
			}
			if replicas := f.exam.Index.Replicas(cluster.RefOf(obj)); replicas.Wanted > 0 && replicas.Active == 0 {
				rootOwners = append(rootOwners, f.state.RootOwner(obj))
			}
		}
	}
	return rootOwners
}

func (f follower) budgetBreached(budget *policyv1.PodDisruptionBudget, workloads []report.Ref) report.Finding {
	ref := cluster.RefOf(budget)
	wanted := 0
	for _, rootOwner := range workloads {
		wanted += f.exam.Index.Replicas(rootOwner).Wanted
	}
	remedy := "It recovers as its pods become ready. Until then, a drain of their nodes may hang."
	if len(workloads) == 0 {
		remedy = "It selects no pod. Correct its selector, or delete it if its workload is gone."
	} else if wanted < int(budget.Status.DesiredHealthy) {
		remedy = fmt.Sprintf("Its workloads want only %s. Add replicas, or lower the budget.", phrase.Count(wanted, "pod"))
	}
	lacking := phrase.Count(int(budget.Status.DesiredHealthy-budget.Status.CurrentHealthy), "healthy pod")
	finding := report.BudgetBreached.Finding(fmt.Sprintf("%s is short of %s.", phrase.Short(ref), lacking), remedy, ref)
	return because(report.Cause{Reason: report.ReasonBudgetBreached}, finding)
}
