package whatif

import (
	"context"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Upgrade replaces nodes in turn, as a managed pool does.
type Upgrade struct {
	Nodes []string
	// Surge is how many new nodes have joined before each drain. With none, a new node follows its old one.
	Surge int
}

// Progress is how far an Upgrade came. If it neither hangs nor has replaced all nodes, the effort ran out.
type Progress struct {
	Replaced int
	// HangsAt is the node whose drain does not end. It stays, cordoned.
	HangsAt string
}

// Run plays the upgrade until it is done or hangs. Each new node is like the one that it replaces.
func (u Upgrade) Run(ctx context.Context, w *World, effort *Effort) (Progress, error) {
	u.noteKarpenter(w.store)
	joined := 0
	joinUpTo := func(count int) error {
		for ; joined < min(count, len(u.Nodes)); joined++ {
			if _, err := w.Cloud().AddNodes(u.Nodes[joined], 1, ""); err != nil {
				return err
			}
		}
		return nil
	}
	for i, node := range u.Nodes {
		if costs := w.Costs(); !effort.Spend(costs.Step() + costs.Replacing(w.store.podsOn(node)...)) {
			return Progress{Replaced: i}, nil
		}
		if err := joinUpTo(i + u.Surge); err != nil {
			return Progress{}, err
		}
		if err := w.Settle(ctx); err != nil {
			return Progress{}, err
		}
		if done, err := w.Drained(ctx, node); err != nil || !done {
			return Progress{Replaced: i, HangsAt: node}, err
		}
		// Nothing settles in between, so this node does not meet the old one that it is copied from.
		if err := joinUpTo(i + 1); err != nil {
			return Progress{}, err
		}
		w.Delete(cluster.Node.Ref("", node))
	}
	return Progress{Replaced: len(u.Nodes)}, w.Settle(ctx)
}

// Cost is about the Effort of one Run. A pod may be moved to a node that is yet to be replaced, and so move again.
func (u Upgrade) Cost(w *World) Effort {
	costs := w.Costs()
	return 3 * (costs.Step()*Effort(len(u.Nodes)) + costs.Replacing(w.store.podsOn(u.Nodes...)...))
}

// noteKarpenter says where Karpenter, which replaces its own nodes, may do otherwise.
func (u Upgrade) noteKarpenter(s *store) {
	var marked []report.Ref
	for _, name := range u.Nodes {
		if node := s.state.Nodes.Get("", name); node == nil || s.state.AutoscalerOf(node) != provider.Karpenter {
			continue
		}
		s.gap(report.GapUpgrade, "each new node is a copy of the old one; Karpenter would make it from the current NodePool, "+
			"within its limits. --drain simulates that")
		for _, pod := range active(s.podsOn(name)) {
			if holds, _ := provider.Undisruptable(pod, s.state.Now); holds {
				marked = append(marked, cluster.RefOf(pod))
			}
		}
	}
	if len(marked) > 0 {
		s.gap(report.GapUpgrade, "%s on %s is ignored here; Karpenter would wait at that node forever, unless the pool "+
			"has a terminationGracePeriod", provider.DoNotDisrupt, phrase.Few(phrase.ShortsFrom("", marked)))
	}
}

// Drained is Drain, and reports whether that came to its end.
func (w *World) Drained(ctx context.Context, nodes ...string) (bool, error) {
	earlier := len(w.evictions)
	if err := w.Drain(ctx, nodes); err != nil {
		return false, err
	}
	outcome, _ := w.evictions[earlier:].Outcome()
	return outcome != report.DrainBlocked, nil
}
