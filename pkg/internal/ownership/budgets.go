package ownership

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// uncountableBudgets reports the budgets that allow no eviction because of what they select.
func (a *audit) uncountableBudgets(ctx context.Context) (findings []report.Finding) {
	for _, s := range a.matches.selectors {
		if !s.is(cluster.PodDisruptionBudget) {
			continue
		}
		b, uncountable := drain.OfUncountable(a.state, budgetOf(s), a.matches.index)
		if !uncountable || !a.focus.has(b.Objects()...) {
			continue
		}
		if prover := a.stage.prover(ctx); prover != nil {
			// Its only error is the context's, which the caller reports.
			_ = drain.NewAdviser(prover).AdviseAhead(ctx, a.stage.world, &b)
		}
		findings = append(findings, b.Finding(a.matches.namespace, a.shell))
	}
	return findings
}

// narrowBudget reports an overlap of budgets with the patch that ends it, or else with a way to edit one.
// orDelete says what deleting that one would do instead.
func (a *audit) narrowBudget(ctx context.Context, overlap drain.Overlap, orDelete string) report.Finding {
	finding := overlap.Finding(a.matches.namespace)
	if proof := a.proveNarrowing(ctx, overlap, finding); proof != nil {
		proof.Attach(&finding, a.shell)
		finding.Remedy += " " + orDelete
		return finding
	}
	finding.Remedy += " " + orDelete
	// The remedy already sends the reader to the operator of a budget that has one.
	if prove.ByHand(a.state, overlap.Narrow).Status == prove.SetElsewhere {
		return finding
	}
	return a.mendBy(finding, a.state.Get(overlap.Narrow))
}

// proveNarrowing returns nil if no patch was proven.
func (a *audit) proveNarrowing(ctx context.Context, overlap drain.Overlap, finding report.Finding) *drain.Proof {
	pods := lists.FlatMap(overlap.Shares, func(share workload.Share) []*corev1.Pod { return share.Pods })
	if len(pods) == 0 {
		return nil
	}
	prover := a.proverFor(ctx, finding, overlap.Narrow)
	if prover == nil {
		return nil
	}
	b := drain.OfSeveralBudgets(a.state, overlap.Budgets, overlap.Narrow, pods)
	// Its only error is the context's, which the caller reports.
	_ = drain.NewAdviser(prover).AdviseAhead(ctx, a.stage.world, &b)
	return b.Proof
}
