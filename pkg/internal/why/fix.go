package why

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	fixesShown = 3
	mostProofs = 12
	// A search for one group's fixes costs about as much as nodes times waiting groups. fixEffort
	// bounds the sum, but a workload that was asked about always gets fewestFixSearches.
	fixEffort                          = 40_000
	fewestFixSearches, mostFixSearches = 3, 25
	// restartsPods and jamsRollout add to the invasiveness of a fix that has those effects.
	restartsPods invasiveness = 3 * invasivenessStep
	jamsRollout               = 2 * addNodes
)

// proof is a candidate that has been played to its end.
type proof struct {
	candidate
	attempt
	rank invasiveness
}

// findFixes gives an unschedulable group its fixes, or the reason that it has none.
func (a *asker) findFixes(ctx context.Context, g *group) error {
	if g.verdict != report.VerdictUnschedulable {
		return nil
	}
	if !a.canProveFixes(g) {
		g.noFix = "no fix can be proven while " + g.doubtWords()
		a.remedyWith(g)
		return nil
	}
	p, err := a.newProver(ctx, g)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(g.pods, waitsIn(p.base)) {
		g.noFix = "no fix should be needed: it gets a node once the pods that are terminating have gone"
		a.remedyWith(g)
		return nil
	}
	g.fixes = lists.Map(p.bestProofs(ctx, p.candidatesFor(ctx, g)), func(pr proof) report.Fix { return p.fix(ctx, pr) })
	if len(g.fixes) == 0 {
		g.noFix = noSafeFix + a.whyNoFix(g)
	}
	a.remedyWith(g)
	return ctx.Err()
}

// canProveFixes reports whether enough is known of an unschedulable group to promise that it would land.
func (a *asker) canProveFixes(g *group) bool {
	return g.proven() && len(g.doubts) == 0 && !a.foreign(g.pods[0])
}

// remedyWith puts the outcome of the search into the group's Unschedulable finding.
func (a *asker) remedyWith(g *group) {
	findings := a.answer.Report.Findings
	i := slices.IndexFunc(findings, func(f report.Finding) bool {
		return f.Code == report.Unschedulable && f.Objects[0] == cluster.RefOf(g.pods[0])
	})
	switch {
	case i < 0:
	case len(g.fixes) > 0:
		findings[i].Remedy, findings[i].Commands = g.fixes[0].Summary+".", g.fixes[0].Commands
	default:
		findings[i].Remedy = phrase.Capital(g.noFix) + "."
	}
}

// bestProofs proves candidates in order. It keeps one of each sort, and goes on until one places every pod.
func (p *prover) bestProofs(ctx context.Context, candidates []candidate) []proof {
	var kept []proof
	waiting := p.before[p.tops[0]].waiting
	complete := func(pr proof) bool { return pr.places >= waiting }
	// New nodes come last in the order, so they have proofs of their own to spend.
	proofs := map[bool]int{}
	for _, c := range candidates {
		if len(kept) >= fixesShown && kept[fixesShown-1].rank <= c.invasiveness() && slices.ContainsFunc(kept, complete) {
			break
		}
		outdone := func(places int) bool {
			return slices.ContainsFunc(kept, func(pr proof) bool {
				return pr.places >= places && pr.rank < jamsRollout && c.includesSortsOf(pr.candidate)
			})
		}
		if proofs[c.addsNodes()] == mostProofs || outdone(waiting) {
			continue
		}
		proofs[c.addsNodes()]++
		if pr := p.prove(ctx, c); pr.places > 0 && !outdone(pr.places) {
			kept = append(slices.DeleteFunc(kept, func(weaker proof) bool { return weaker.includesSortsOf(c) && weaker.places <= pr.places }), pr)
			slices.SortStableFunc(kept, func(a, b proof) int { return cmp.Compare(a.rank, b.rank) })
		}
	}
	// A fix that is more invasive than a whole one, and does less, is of no use.
	if i := slices.IndexFunc(kept, complete); i >= 0 {
		kept = slices.Concat(lists.First(kept[:i], fixesShown-1), lists.Filter(kept[i:], complete))
	}
	return lists.First(kept, fixesShown)
}

// includesSortsOf reports whether c does every sort of thing that other does.
func (c candidate) includesSortsOf(other candidate) bool {
	sortOf := func(r remedy) invasiveness { return r.invasiveness / invasivenessStep }
	return lists.Every(lists.Map(other.remedies, sortOf), func(sort invasiveness) bool { return slices.Contains(lists.Map(c.remedies, sortOf), sort) })
}

// prove plays a candidate, and makes up for a shortfall with more nodes or a looser rollout.
func (p *prover) prove(ctx context.Context, c candidate) proof {
	top := p.tops[0]
	steps, err := p.playable(p.groups[0], c)
	if err != nil {
		return proof{}
	}
	pr := proof{candidate: c, attempt: p.try(ctx, steps), rank: c.invasiveness()}
	if c.addsNodes() && pr.places < p.before[top].waiting {
		pr.attempt = p.trim(ctx, p.grow(ctx, pr.attempt))
		if !slices.ContainsFunc(pr.steps, remedy.addsNodes) {
			return proof{}
		}
	}
	if steps[len(steps)-1].edited == top {
		if looser, helps := p.loosened(ctx, pr.attempt); helps {
			pr.attempt, pr.rank = looser, pr.rank+changeStrategy
		}
		if p.restarts(pr.attempt, top) > 0 {
			pr.rank += restartsPods
		}
	}
	// A rollout that stops half way harms only a workload that was running.
	if p.before[top].placed > 0 && pr.jams(top) {
		pr.rank += jamsRollout
	}
	return pr
}

// loosened tries again with a maxUnavailable that lets a jammed Deployment take down one running pod.
func (p *prover) loosened(ctx context.Context, jammed attempt) (looser attempt, helps bool) {
	top := p.tops[0]
	if !cluster.Deployment.Is(top) || p.before[top].placed == 0 || !jammed.jams(top) {
		return jammed, false
	}
	rollout, _ := workload.RolloutOf(jammed.world.State(), top)
	if rollout.Recreate {
		return jammed, false
	}
	unavailable := max(rollout.MaxUnavailable, p.before[top].waiting) + 1
	looser = p.try(ctx, append([]remedy{p.allowUnavailable(top, unavailable)}, jammed.steps...))
	return looser, looser.places > jammed.places || looser.places == jammed.places && looser.after[top].waiting == 0
}

func (p *prover) fix(ctx context.Context, pr proof) report.Fix {
	top := p.tops[0]
	fix := report.Fix{Summary: summaries(pr.steps), Places: pr.places, Costs: p.sideEffects(pr.attempt, top)}
	for _, step := range pr.steps {
		fix.Commands, fix.Costs = append(fix.Commands, step.commands...), lists.Distinct(append(fix.Costs, step.costs...))
		if step.addsNodes() {
			fix.AddNodes = append(fix.AddNodes, *step.newNodes)
		}
	}
	if fix.AddNodes != nil {
		fix.Commands, fix.First = nil, fix.Commands
	}
	if pr.opens != nil && fix.AddNodes == nil {
		fix.Nodes = pr.opens(ctx)
	} else {
		landed := lists.Filter(pr.after[top].pods, func(pod *corev1.Pod) bool { return !cluster.Waiting(pod) && pr.world.Predicted(pod) })
		fix.Nodes = slices.Sorted(slices.Values(lists.Distinct(lists.Map(landed, nodeOf))))
	}
	return fix
}

func nodeOf(pod *corev1.Pod) string { return pod.Spec.NodeName }

// findAllFixes searches fixes for the first few groups. The first of each cause goes before any second.
func (a *asker) findAllFixes(ctx context.Context, subjects []*subject) error {
	var leading, following []*group
	for _, s := range subjects {
		for _, cause := range s.causes() {
			if cause[0].verdict == report.VerdictUnschedulable {
				leading, following = append(leading, cause[0]), append(following, cause[1:]...)
			}
		}
	}
	searches := min(fixEffort/max(a.state.Nodes.Len()*(len(leading)+len(following)), 1), mostFixSearches)
	if len(a.Scope.Targets) > 0 {
		searches = max(searches, fewestFixSearches)
	}
	for i, g := range slices.Concat(leading, following) {
		if i >= searches {
			g.noFix = "no fix was searched for; ask about this pod"
			if i < len(leading) {
				a.gap("fixes", "too many pods wait to search fixes for each; ask about a workload for its own")
			}
		} else if err := a.findFixes(ctx, g); err != nil {
			return err
		}
	}
	return nil
}
