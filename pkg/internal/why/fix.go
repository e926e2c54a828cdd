package why

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	fixesShown = 3
	mostProofs = 12
	// mostAddedNodes is the most that one fix or step asks for.
	mostAddedNodes = 1000
)

// prover tries candidates on one group's workload.
type prover struct {
	*asker
	group  *group
	top    report.Ref
	base   *whatif.World
	before tally
}

// proof is a candidate that has been played to its end.
type proof struct {
	candidate
	steps  []remedy
	world  *whatif.World
	after  tally
	places int
}

// findFixes gives an unschedulable group its fixes, or the reason that it has none.
func (a *asker) findFixes(ctx context.Context, g *group) error {
	if g.verdict != report.VerdictUnschedulable {
		return nil
	}
	if !g.proven() || len(g.doubts) > 0 || a.foreign(g.pods[0]) {
		g.noFix = "none can be proven while " + g.doubtWords()
		return nil
	}
	base, err := a.settled(ctx)
	if err != nil {
		return err
	}
	top := a.state.Top(g.pods[0])
	p := &prover{asker: a, group: g, top: top, base: base, before: talliesOf(base.State(), top)[top]}
	g.fixes = mapped(p.best(ctx, a.candidatesFor(ctx, base, g)), func(pr proof) report.Fix { return p.fix(ctx, pr) })
	if len(g.fixes) == 0 {
		g.noFix = a.whyNoFix(g)
	}
	return ctx.Err()
}

// best proves candidates in order. It keeps one of each sort, and goes on until one places every pod.
func (p *prover) best(ctx context.Context, candidates []candidate) []proof {
	var kept []proof
	complete := func(pr proof) bool { return pr.places >= p.before.waiting }
	proofs, proofsOfNewNodes := 0, 0
	for _, c := range candidates {
		if len(kept) >= fixesShown && slices.ContainsFunc(kept, complete) {
			break
		}
		outdone := func(places int) bool {
			return slices.ContainsFunc(kept, func(pr proof) bool { return pr.places >= places && c.includesSortsOf(pr.candidate) })
		}
		spent := &proofs
		if c.newNodes() != nil {
			spent = &proofsOfNewNodes
		}
		if *spent == mostProofs || outdone(p.before.waiting) {
			continue
		}
		*spent++
		if pr := p.prove(ctx, c); pr.places > 0 && !outdone(pr.places) {
			kept = append(slices.DeleteFunc(kept, func(weaker proof) bool { return weaker.includesSortsOf(c) && weaker.places < pr.places }), pr)
		}
	}
	if i := slices.IndexFunc(kept, complete); i >= fixesShown {
		kept[fixesShown-1] = kept[i]
	}
	return firstFew(kept, fixesShown)
}

// includesSortsOf reports whether c does every sort of thing that other does.
func (c candidate) includesSortsOf(other candidate) bool {
	sortOf := func(r remedy) invasiveness { return r.invasiveness / invasivenessStep }
	return every(mapped(other.remedies, sortOf), func(sort invasiveness) bool { return slices.Contains(mapped(c.remedies, sortOf), sort) })
}

// prove plays a candidate, and makes up for a shortfall with more nodes or a looser rollout.
func (p *prover) prove(ctx context.Context, c candidate) proof {
	steps, err := p.playable(p.group, c)
	if err != nil {
		return proof{}
	}
	best := p.play(ctx, c, steps)
	if edited := steps[len(steps)-1].edited; best.after.waiting > 0 && cluster.Deployment.Is(edited) && best.world != nil {
		if rollout, jammed := workload.RolloutOf(best.world.State(), edited); jammed && !rollout.Recreate {
			looser := p.play(ctx, c, append([]remedy{p.allowUnavailable(edited, max(rollout.MaxUnavailable, p.before.waiting)+1)}, steps...))
			if looser.places > best.places && c.newNodes() == nil {
				best = looser
			}
		}
	}
	for range 3 {
		nodes := best.steps[0].newNodes
		if nodes == nil || best.places == 0 || best.places >= p.before.waiting {
			break
		}
		count := min((nodes.Count*p.before.waiting+best.places-1)/best.places, mostAddedNodes)
		more := p.play(ctx, c, append([]remedy{p.addNodes(report.AddNodes{Like: nodes.Like, Zone: nodes.Zone, Count: count})}, steps[1:]...))
		if more.places <= best.places {
			break
		}
		best = more
	}
	return best
}

func (p *prover) play(ctx context.Context, c candidate, steps []remedy) proof {
	pr := proof{candidate: c, steps: steps}
	w := p.base.Fork()
	if playAll(ctx, w, steps) != nil || w.Settle(ctx) != nil {
		return pr
	}
	pr.world, pr.after = w, talliesOf(w.State(), p.top)[p.top]
	stillWaits := func(pod *corev1.Pod) bool {
		after := w.State().Pods.Get(pod.Namespace, pod.Name)
		return after != nil && cluster.Waiting(after)
	}
	if !every(p.group.pods, stillWaits) {
		wanted, _ := workload.Wanted(p.state, p.top)
		pr.places = gained(p.before, pr.after, wanted)
	}
	return pr
}

// gained counts the waiting pods that have landed. A rollout replaces pods, so only counts can tell,
// and its surplus pods count only when it has finished.
func gained(before, after tally, wanted int) int {
	if after.waiting == 0 && after.placed >= min(wanted, before.placed+before.waiting) {
		return before.waiting
	}
	return min(max(min(after.placed, wanted)-min(before.placed, wanted), 0), before.waiting)
}

func (p *prover) fix(ctx context.Context, pr proof) report.Fix {
	fix := report.Fix{Summary: summaries(pr.steps), Places: pr.places, AddNodes: pr.steps[0].newNodes}
	for _, step := range pr.steps {
		fix.Commands, fix.Costs = append(fix.Commands, step.commands...), append(fix.Costs, step.costs...)
	}
	if fix.AddNodes != nil {
		fix.Commands, fix.Afterwards = nil, fix.Commands
	}
	fix.Costs = distinct(append(p.sideEffects(pr), fix.Costs...))
	if pr.opens != nil {
		fix.Nodes = pr.opens(ctx)
	} else {
		fix.Nodes = slices.Sorted(slices.Values(distinct(mapped(filtered(pr.after.pods, pr.world.Predicted), nodeOf))))
	}
	fix.Nodes = filtered(fix.Nodes, func(name string) bool { return name != "" })
	return fix
}

func nodeOf(pod *corev1.Pod) string { return pod.Spec.NodeName }

// sideEffects are the costs that only the simulation shows.
func (p *prover) sideEffects(pr proof) []string {
	var costs []string
	restarted := filtered(p.before.pods, func(pod *corev1.Pod) bool {
		after := pr.world.State().Pods.Get(pod.Namespace, pod.Name)
		return pod.Spec.NodeName != "" && !p.World.Predicted(pod) && (after == nil || after.UID != pod.UID)
	})
	if len(restarted) > 0 {
		costs = append(costs, "restarts "+phrase.Count(len(restarted), "running pod"))
	}
	if _, jammed := workload.RolloutOf(pr.world.State(), p.top); jammed && pr.after.waiting > 0 {
		costs = append(costs, "the rollout does not finish")
	}
	var victims []report.Ref
	for _, pod := range pr.after.pods {
		if preemption := pr.world.PreemptionBy(pod); preemption != nil && p.base.PreemptionBy(pod) == nil {
			victims = append(victims, preemption.Victims...)
		}
	}
	if len(victims) > 0 {
		costs = append(costs, "preempts "+phrase.Few(mapped(victims, func(ref report.Ref) string { return cluster.ShortFrom(p.top.Namespace, ref) })))
	}
	return costs
}

func (a *asker) whyNoFix(g *group) string {
	top := a.state.Top(g.pods[0])
	switch problem := g.volumeProblem(); {
	case a.state.Nodes.Len() == 0:
		return "the cluster needs a first node"
	case problem != "" && len(g.downNodes()) > 0:
		return problem + "; bring the node back, or restore the data to a new volume"
	case problem != "":
		return problem + "; which data the pod should get is your decision"
	case len(g.rejected) == 0:
		return "ask about " + cluster.Short(top) + " alone to search for one"
	case every(g.allRejected(), func(node rejectedNode) bool { return node.has(downObstacle) }):
		return "every node that could take it is down or unwell, and its taints only report that"
	case !a.editable(top):
		return fmt.Sprintf("no change to nodes places it, and its pods are defined by %s, which has to be changed in its own way", cluster.Short(top))
	}
	return fmt.Sprintf("no change that was simulated gets it past %s", phrase.And(labelsOf(g.rejected[0][0].obstacles)))
}

// wouldNotHelp simulates the remedies that people try first, and names those that place nothing.
func (a *asker) wouldNotHelp(ctx context.Context, g *group) []string {
	if !g.proven() || len(g.doubts) > 0 || a.settledWorld == nil {
		return nil
	}
	top := a.state.Top(g.pods[0])
	p := &prover{asker: a, group: g, top: top, base: a.settledWorld, before: talliesOf(a.settledWorld.State(), top)[top]}
	useless := func(steps ...remedy) bool {
		pr := p.play(ctx, candidate{}, steps)
		return pr.world != nil && pr.places == 0
	}
	var tried []string
	nodesAlone := slices.ContainsFunc(g.candidates, func(c candidate) bool { return c.newNodes() != nil && len(c.remedies) == 1 })
	if shapes := g.shapes(); len(shapes) > 0 && !nodesAlone && useless(mapped(shapes, a.addNodes)...) {
		tried = append(tried, "more nodes alone")
	}
	if down := g.downNodes(); len(down) > 0 && useless(cordoning(down)) {
		tried = append(tried, cordoningDownNodes)
	}
	if len(g.suitable()) > 0 {
		tried = append(tried, "preemption ("+g.decision.NoPreemption+")")
	}
	return tried
}

const cordoningDownNodes = "cordoning the nodes that are down"

func cordoning(nodes []*corev1.Node) remedy {
	return remedy{play: func(_ context.Context, w *whatif.World) error {
		return errors.Join(mapped(nodes, func(node *corev1.Node) error { return setCordon(w, node.Name, true) })...)
	}}
}
