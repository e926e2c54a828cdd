package ownership

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// overlappingControllers reports each group of controllers that select the same pod or template.
func (a *audit) overlappingControllers(ctx context.Context) []report.Finding {
	var overlaps []overlap
	for _, set := range a.matches.sets {
		if rivals := independent(a.matches, set.selectedBy(controllerKinds...)); len(rivals) > 1 && set.lasts() {
			overlaps = append(overlaps, overlapOf(rivals, set, set.staying(cluster.Active)))
		}
	}
	var findings []report.Finding
	for _, o := range merged(overlaps) {
		remedy := "Give each a label of its own, in both selector and template. A selector cannot be edited, " +
			"so create the replacement under a new name before you delete the old one."
		job := slices.IndexFunc(refsOf(o.selectors), cluster.Job.Is)
		if job >= 0 {
			remedy = "Before the next run of " + phrase.Short(o.selectors[job].ref) +
				", give its template labels that no other controller selects."
		}
		finding := report.SelectorOverlap.Explained(few(refsOf(o.selectors))+" select the same pods.",
			fmt.Sprintf("%s match pods with %s: %s. Each controller manages only its own pods, "+
				"but autoscalers and kubectl logs use the selector and mix them up.",
				phrase.Capital(phrase.BothOrAll(len(o.selectors))), o.witness(), workload.DescribeShares(o.shares)),
			remedy, o.objects()...)
		if job < 0 {
			finding = a.separate(ctx, finding, o.selectors)
		}
		findings = append(findings, finding)
	}
	return findings
}

// independent keeps the controllers that are at work and do not own each other. An owner stands for
// what it owns, and one ReplicaSet for the other revisions of its workload.
func independent(m *matches, controllers []*podSelector) []*podSelector {
	controllers = slices.DeleteFunc(controllers, func(s *podSelector) bool { return workload.Idle(s.object) != "" })
	if len(controllers) < 2 {
		return nil
	}
	var kept []*podSelector
	present := sets.New(refsOf(controllers)...)
	revised := sets.New[report.Ref]()
	for _, s := range controllers {
		// A re-created owner counts here, since what its predecessor left is reported as dangling.
		chain := m.state.Chain(s.object)
		if present.HasAny(slices.Concat(chain, otherOwners(m.state, s.object), m.adopters[s.ref])...) {
			continue
		}
		// A Rollout's workloadRef has the same selector by design.
		if slices.ContainsFunc(controllers, func(other *podSelector) bool { return cluster.SpecOf(other.object).TemplateFrom == s.ref }) {
			continue
		}
		if len(chain) > 0 && s.is(cluster.ReplicaSet) {
			if revised.Has(chain[0]) {
				continue
			}
			revised.Insert(chain[0])
		}
		kept = append(kept, s)
	}
	return kept
}

// witness writes a label set that all of the selectors match. It leaves out a Job's generated label,
// which nobody wrote or can change.
func (o overlap) witness() string {
	all := lists.Map(o.selectors, func(s *podSelector) labels.Selector { return s.selector })
	witness, _ := selectors.Witness(o.labels, all...)
	delete(witness, batchv1.ControllerUidLabel)
	if len(witness) == 0 {
		return "no labels"
	}
	return selectors.Written(witness.AsSelectorPreValidated())
}

// multipleBudgets reports each group of budgets that cover the same running pod.
func (a *audit) multipleBudgets(ctx context.Context) []report.Finding {
	var overlaps []overlap
	for _, set := range a.matches.sets {
		if budgets := set.selectedBy(cluster.PodDisruptionBudget); len(budgets) > 1 {
			if pods := set.staying(a.matches.running); len(pods) > 0 || set.coming {
				overlaps = append(overlaps, overlapOf(budgets, set, pods))
			}
		}
	}
	var findings []report.Finding
	costs := map[report.Ref]string{}
	for _, o := range merged(overlaps) {
		budgets := lists.Map(o.selectors, budgetOf)
		widest := a.matches.selectorOf[drain.ToNarrow(a.state, budgets, a.countPods)]
		if costs[widest.ref] == "" {
			costs[widest.ref] = costOfDeleting(widest)
		}
		overlap := drain.Overlap{State: a.state, Budgets: budgets, Narrow: widest.ref, Shares: o.shares}
		finding := a.narrowBudget(ctx, overlap, costs[widest.ref])
		findings = append(findings, finding)
	}
	return findings
}

func (a *audit) countPods(budget *policyv1.PodDisruptionBudget) int {
	return a.matches.index.Count(budget)
}

func budgetOf(s *podSelector) *policyv1.PodDisruptionBudget {
	return s.object.(*policyv1.PodDisruptionBudget)
}

func costOfDeleting(budget *podSelector) string {
	var bare []report.Ref
	for _, set := range budget.sets {
		if set.lasts() && len(set.selectedBy(cluster.PodDisruptionBudget)) == 1 {
			bare = append(bare, set.workload)
		}
	}
	if len(bare) == 0 {
		return "Or delete it: every pod that it covers has another budget."
	}
	return "Deleting it would leave " + few(lists.Distinct(bare)) + " without a budget."
}
