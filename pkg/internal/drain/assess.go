package drain

import (
	"context"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Assessment is what a drain did.
type Assessment struct {
	Outcome  report.Drain
	Blockers []Blocker
	// Destinations follow the pods that had to leave.
	Destinations []whatif.Destination
	// Evictions are those of this drain, without any that came before it.
	Evictions whatif.Evictions

	// before is the cluster ahead of the drain, on which remedies are tried. after is the one that was drained.
	before, after *whatif.World
	nodes         []string
	// repeat plays the same drain on another world.
	repeat func(context.Context, *whatif.World) error
	// unplaced counts the pods that have no node after the drain.
	unplaced int
}

// Assess drains the nodes of w, and says what that ran into. To keep w as it is, pass a fork.
func Assess(ctx context.Context, w *whatif.World, nodes []string) (*Assessment, error) {
	before := forkForRemedies(w)
	command := Command{Nodes: nodes}
	if err := command.Play(ctx, w); err != nil {
		return nil, err
	}
	a := read(before, w, nodes)
	a.repeat = command.Play
	return a, nil
}

// AssessUpgrade plays an upgrade on w, and says what its drains ran into.
func AssessUpgrade(ctx context.Context, w *whatif.World, upgrade whatif.Upgrade) (*Assessment, whatif.Progress, error) {
	before := forkForRemedies(w)
	progress, err := upgrade.Run(ctx, w, new(whatif.Effort(math.MaxInt)))
	if err != nil {
		return nil, progress, err
	}
	a := read(before, w, upgrade.Nodes)
	a.repeat = func(ctx context.Context, other *whatif.World) error {
		_, err := upgrade.Run(ctx, other, new(whatif.Effort(math.MaxInt)))
		return err
	}
	// Every upgrade clears scratch space without asking.
	a.Blockers = slices.DeleteFunc(a.Blockers, func(b Blocker) bool { return b.Scratch })
	return a, progress, nil
}

// forkForRemedies keeps the cluster as it is before a drain. Remedies start from it alike, whatever course the drain takes.
func forkForRemedies(w *whatif.World) *whatif.World {
	before := w.Fork()
	before.Chance().BreakTiesByName()
	return before
}

// read compares a drained world with the one that it was.
func read(before, after *whatif.World, nodes []string) *Assessment {
	a := &Assessment{
		Evictions:    after.Evictions()[len(before.Evictions()):],
		Destinations: after.Destinations(before, nodes),
		before:       before,
		after:        after,
		nodes:        nodes,
		unplaced:     len(after.Unplaced()),
	}
	a.Outcome, _ = a.Evictions.Outcome()
	var stuck, active []*corev1.Pod
	for _, e := range a.Evictions {
		if e.Stuck {
			stuck = append(stuck, e.Pod)
		}
		if cluster.Active(e.Pod) && !a.hasNamesake(e.Pod) {
			active = append(active, e.Pod)
		}
	}
	state := before.State()
	a.Blockers = slices.Concat(stuckPods(state, stuck), losses(state, active), a.budgetBlockers(), a.noRoom())
	return a
}

// hasNamesake reports whether a pod that seems to have no controller is replaced all the same. A StatefulSet that
// was created again makes its own pod once the name is free.
func (a *Assessment) hasNamesake(pod *corev1.Pod) bool {
	namesake := a.after.State().Pods.Get(pod.Namespace, pod.Name)
	return namesake != nil && namesake.UID != pod.UID && a.before.State().RootOwner(pod) == cluster.RefOf(pod)
}

// DeleteNodes goes on to delete the drained nodes, in a fork that it returns. That also moves the pods which a budget
// holds, so that the assessment has every pod that finds no room, and not only those that go before the drain stops.
func (a *Assessment) DeleteNodes(ctx context.Context) (*whatif.World, error) {
	without := a.after.Fork()
	if err := action.DeleteNodes(a.nodes).Play(ctx, without); err != nil {
		return nil, err
	}
	if err := without.Settle(ctx); err != nil {
		return nil, err
	}
	for i, d := range without.Destinations(a.before, a.nodes) {
		// The drain itself does not get such a pod any further.
		if d.Fate != report.FateMoves || !a.returns(a.Destinations[i]) {
			a.Destinations[i] = d
		}
	}
	a.Blockers = slices.DeleteFunc(a.Blockers, func(b Blocker) bool { return b.Reason == report.BlockerNoRoom })
	a.Blockers = append(a.Blockers, a.noRoom()...)
	return without, nil
}

// Moves says where the pods would go.
func (a *Assessment) Moves() []report.Relocation {
	return whatif.Relocations(a.before.State(), a.Destinations)
}

// Refused reports whether a budget stops the drain.
func (a *Assessment) Refused() bool { return len(refused(a.Evictions)) > 0 }

// refused returns the evictions that a budget never lets through.
func refused(evictions whatif.Evictions) whatif.Evictions {
	return lists.Filter(evictions, func(e whatif.Eviction) bool {
		return e.Outcome == report.DrainBlocked && len(e.Budgets) > 0
	})
}

func (a *Assessment) budgetBlockers() (found []Blocker) {
	byBudgets := func(e whatif.Eviction) string { return fmt.Sprint(e.Budgets) }
	for _, alike := range lists.Group(refused(a.Evictions), byBudgets) {
		pods := whatif.Evictions(alike).Pods()
		b, refusedBefore := OfBudgets(a.before, pods)
		if !refusedBefore {
			b = a.usedUp(alike[0].Budgets[0], pods)
		}
		found = append(found, b)
	}
	return found
}

// usedUp is the blocker of a budget that let the first pods go, and then no more.
func (a *Assessment) usedUp(ref report.Ref, pods []*corev1.Pod) Blocker {
	budget := a.after.State().PodDisruptionBudgets.Get(ref.Namespace, ref.Name)
	refusal := &Refusal{Budget: budget, Cause: report.ReasonUsedUp, state: a.before.State()}
	if slices.ContainsFunc(a.after.PodsUnder(budget), cluster.Waiting) {
		refusal.Cause = report.ReasonUsedUpForRoom
	}
	return refusal.blocker(a.before.State(), pods)
}

func (a *Assessment) noRoom() (found []Blocker) {
	for _, d := range a.Destinations {
		if d.Fate == report.FateWaits {
			b := ofPods(a.before.State(), report.BlockerNoRoom, []*corev1.Pod{d.Pod})
			b.replacement = d.Replacement
			found = append(found, b)
		}
	}
	return found
}
