package deletion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Patience is how long a deletion may take before it counts as stuck.
const Patience = 2 * time.Minute

// Stuck is the end of a chain of holds.
type Stuck struct {
	Finding report.Finding
	// Removal takes the last finalizer off. It is nil where there is a better way, which the Remedy then has.
	Removal action.Action
	// LookAt is an object whose own diagnosis is the next step, or the zero Ref.
	LookAt report.Ref
}

// Stuck explains target's holds: one entry for each finalizer that some chain of them ends in.
func (g *Graph) Stuck(target cluster.Object, holds []report.DeletionHold) []Stuck {
	isLast := func(hold report.DeletionHold) bool {
		awaitsKnown := slices.ContainsFunc(hold.WaitsFor, func(ref report.Ref) bool { return g.state.Get(ref) != nil })
		return !awaitsKnown && !waitsItsTurn(hold, holds)
	}
	last := lists.Filter(holds, isLast)
	if len(last) == 0 {
		// Owners that wait for each other have no last hold.
		last = lists.First(holds, 1)
	}
	// A finalizer outlasts a pod that is only stopping.
	slices.SortStableFunc(last, func(a, b report.DeletionHold) int { return lists.TrueFirst(a.Finalizer != "", b.Finalizer != "") })
	var all []Stuck
	for _, alike := range lists.Group(last, func(hold report.DeletionHold) string { return hold.Finalizer }) {
		all = append(all, g.stuckAt(target, chainTo(alike[0], holds), len(alike)-1))
	}
	return all
}

// waitsItsTurn reports whether a finalizer is on something that is still in use: a pod that has not stopped, a claim
// that a pod has, or a bound volume. Its controller is right to wait, and removing it would not make the object go.
func waitsItsTurn(hold report.DeletionHold, holds []report.DeletionHold) bool {
	if hold.Finalizer == "" || len(hold.WaitsFor) > 0 {
		return false
	}
	return slices.ContainsFunc(holds, func(other report.DeletionHold) bool {
		protectsData := other.Finalizer == provider.ClaimProtection || other.Finalizer == provider.VolumeProtection
		inUse := other.Finalizer == "" || protectsData && len(other.WaitsFor) > 0
		return other.Object == hold.Object && inUse
	})
}

// chainTo returns the holds from the target's down to last. holds come nearest first, so the first that waits for
// an object is on a shortest chain.
func chainTo(last report.DeletionHold, holds []report.DeletionHold) []report.DeletionHold {
	chain := []report.DeletionHold{last}
	for chain[0].Object != holds[0].Object {
		i := slices.IndexFunc(holds, func(hold report.DeletionHold) bool { return slices.Contains(hold.WaitsFor, chain[0].Object) })
		chain = slices.Insert(chain, 0, holds[i])
	}
	return chain
}

// stuckAt is the one constructor of DeletionStuck. alike counts the other objects that the same thing holds.
func (g *Graph) stuckAt(target cluster.Object, chain []report.DeletionHold, alike int) Stuck {
	stuck := g.wayOut(chain)
	explanation := explain(chain)
	if alike > 0 {
		explanation += fmt.Sprintf(" The same goes for %s.", phrase.Count(alike, "more object"))
	}
	objects := lists.Map(chain, func(hold report.DeletionHold) report.Ref { return hold.Object })
	stuck.Finding = report.DeletionStuck.Explained(g.chainWords(chain), explanation, stuck.Finding.Remedy, objects...)
	if !Overdue(g.state, target) {
		stuck.Finding.Severity = report.Info
	}
	return stuck
}

// Overdue reports whether obj is being deleted, and should have gone by now.
func Overdue(state *cluster.State, obj cluster.Object) bool {
	deadline := obj.GetDeletionTimestamp()
	return deadline != nil && state.Now.Sub(deadline.Time) > Patience
}

func (g *Graph) chainWords(chain []report.DeletionHold) string {
	first := chain[0]
	last := chain[len(chain)-1]
	opening := fmt.Sprintf("%s has been terminating for %s", phrase.Short(first.Object), phrase.Age(g.state.Now, first.Since.Time))
	if len(chain) == 1 {
		if last.Finalizer == "" {
			return opening + ", and " + last.Message + "."
		}
		return opening + ", held by the finalizer " + last.Finalizer + "."
	}
	awaited := lists.Map(chain[1:], func(hold report.DeletionHold) string { return phrase.Short(hold.Object) })
	ending := last.Message
	if last.Finalizer != "" {
		ending = fmt.Sprintf("the finalizer %s has held for %s", last.Finalizer, phrase.Age(g.state.Now, last.Since.Time))
	}
	return fmt.Sprintf("%s. It waits for %s, which %s.", opening, strings.Join(awaited, ", which waits for "), ending)
}

// explain says what the last finalizer in a chain protects.
func explain(chain []report.DeletionHold) string {
	last := chain[len(chain)-1]
	if last.Since.IsZero() {
		last = chain[len(chain)-2]
	}
	_, known := provider.FinalizerNamed(last.Finalizer)
	switch {
	case last.Finalizer == "":
		return "A pod is removed when its kubelet reports that it has stopped."
	case !known:
		return "The purpose of " + last.Finalizer + " is not known. Its controller uses it to clean up first, often outside the cluster."
	}
	return "The finalizer " + last.Finalizer + " " + strings.TrimSuffix(last.Message, ".") + "."
}

// wayOut returns a Stuck whose Finding has only its Remedy.
func (g *Graph) wayOut(chain []report.DeletionHold) Stuck {
	var stuck Stuck
	last := chain[len(chain)-1]
	name := phrase.Short(last.Object)
	finalizer, known := provider.FinalizerNamed(last.Finalizer)
	held := g.state.Get(last.Object)
	switch {
	case last.Since.IsZero() && chain[len(chain)-2].Finalizer == provider.ClaimProtection:
		stuck.Finding.Remedy = "The claim is deleted as soon as " + name + " is deleted, even for a restart. Copy the data first if it is needed."
	case last.Since.IsZero() && chain[len(chain)-2].Finalizer == provider.VolumeProtection:
		stuck.Finding.Remedy = "The volume works for as long as " + name + " exists, and is deleted together with it. " +
			"Copy the data first if it is needed."
	case last.Since.IsZero():
		stuck.Finding.Remedy = "If " + name + " does not start terminating, check whether a webhook refuses its deletion."
	case last.Finalizer == "":
		stuck.Finding.Remedy = "If it is still there after its grace period, look at its node."
		stuck.LookAt = last.Object
	case len(last.WaitsFor) > 0:
		stuck.Finding.Remedy = "It waits for " + phrase.Few(phrase.ShortsFrom(last.Object.Namespace, last.WaitsFor)) + ". Look there."
	case known && finalizer.Skipping == "" || !slices.Contains(held.GetFinalizers(), last.Finalizer):
		stuck.Finding.Remedy = g.nothingAwaited(last)
	case cluster.Node.Is(last.Object) && !g.state.NodeDown(last.Object.Name):
		stuck.Finding.Remedy = "The node is still up, so first find out what blocks its drain. Without the finalizer, its pods " +
			"would be deleted at once, whatever their budgets say."
		stuck.LookAt = last.Object
	default:
		stuck.Finding.Remedy = fmt.Sprintf("Check that its controller runs, and read its log. Remove the finalizer only if "+
			"that controller will never come back. If you do, %s.", cmp.Or(finalizer.Skipping, "what it would have cleaned up stays"))
		if !Overdue(g.state, held) {
			stuck.Finding.Remedy = "Wait first: it may only need more time. " + stuck.Finding.Remedy
		}
		if follows := g.Of(held); len(follows.Data) > 0 {
			stuck.Finding.Remedy += " " + follows.Summary
		}
		stuck.Removal = removal(held, last.Finalizer)
	}
	return stuck
}

func (g *Graph) nothingAwaited(last report.DeletionHold) string {
	if last.Finalizer == metav1.FinalizerDeleteDependents || cluster.Namespace.Is(last.Object) {
		return "No object that was read blocks it. Look at its Secrets and at the kinds that were not read, and " +
			"check that every APIService is available."
	}
	return "Leave the finalizer. Kubernetes removes it when it is no longer needed."
}

// removal tests the name first, since the list may have changed by the time that the command is pasted.
func removal(obj cluster.Object, finalizer string) action.Action {
	path := fmt.Sprintf("/metadata/finalizers/%d", slices.Index(obj.GetFinalizers(), finalizer))
	patch := fmt.Sprintf(`[{"op":"test","path":%q,"value":%s},{"op":"remove","path":%q}]`, path, kubectl.JSON(finalizer), path)
	return action.Patch{Object: cluster.RefOf(obj), Type: types.JSONPatchType, Patch: patch}
}
