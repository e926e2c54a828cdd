package ownership

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// proverFor returns the prover of a finding's remedy. It is nil if the finding will not be shown, or if the remedy is
// to change objects of -f.
func (a *audit) proverFor(ctx context.Context, f report.Finding, changed ...report.Ref) *prove.Prover {
	if !a.focus.has(f.Objects...) || slices.ContainsFunc(changed, a.manifests.applies) {
		return nil
	}
	return a.stage.prover(ctx)
}

// stage is where remedies are played before they are printed. None of them needs a node.
type stage struct {
	state *cluster.State
	// world and made are set once a prover has been asked for.
	world *whatif.World
	made  *prove.Prover
}

// prover makes the simulator only once a remedy needs it. It returns nil if that fails.
func (s *stage) prover(ctx context.Context) *prove.Prover {
	if s.made == nil {
		scheduler, err := scheduling.New(ctx, s.state, nil)
		if err != nil {
			return nil
		}
		s.world = whatif.New(scheduler)
		s.made = prove.New(s.world)
	}
	return s.made
}

// narrowService adds to a finding the patch that adds labels to a Service's selector, unless that takes it down.
func (a *audit) narrowService(
	ctx context.Context, f report.Finding, service *podSelector, added labels.Set,
) report.Finding {
	prover := a.proverFor(ctx, f, service.ref)
	if prover == nil || !prover.Reserve() {
		return f
	}
	result := prover.PatchService(selectorPatch(service.ref, added), prove.Played)
	if result.Status == prove.Reached && !result.Suits(prove.Routine) {
		f.Remedy += " Wait until it has a ready pod, or the Service is left with none."
		return f
	}
	result.Attach(&f, a.shell)
	return f
}

// separate gives a finding the commands that end an overlap of controllers, if there are any that touch no pod.
func (a *audit) separate(ctx context.Context, f report.Finding, controllers []*podSelector) report.Finding {
	prover := a.proverFor(ctx, f, refsOf(controllers)...)
	if prover == nil || !prover.Reserve() {
		return f
	}
	rivals := rivalsOf(a.matches, controllers)
	changed := lists.Filter(rivals, func(r *rival) bool { return r.narrowed != nil })
	// An owner would put its own back.
	fixed := func(r *rival) bool { return a.state.RootOwner(r.object) != r.ref }
	if slices.ContainsFunc(changed, fixed) {
		return f
	}
	result := separation(ctx, prover, rivals)
	if !result.Suits(prove.Routine) {
		return f
	}
	names := lists.Map(changed, func(r *rival) string { return phrase.Short(r.ref) })
	f.Remedy = fmt.Sprintf("These commands give %s a narrower selector, and restart no pod. "+
		"Stop if one fails. Then make the same change in %s.",
		phrase.And(names), phrase.Agree(len(names), "its manifest", "their manifests"))
	if len(obsoleteOf(a.state, changed)) > 0 {
		f.Remedy += " Earlier revisions that lack the label are deleted, so you cannot roll back to them."
	}
	result.Attach(&f, a.shell)
	return f
}

// alsoAtSource names what would undo a live change to obj.
func (a *audit) alsoAtSource(obj cluster.Object) string {
	managers := cluster.ManagedBy(a.state, obj)
	if len(managers) == 0 {
		return ""
	}
	return " Change it in " + phrase.And(managers) + " as well."
}
