package prove

import (
	"context"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Goal reports whether a change has done what it is for. Replays call it side by side, each with a World of its own,
// so it must not write to anything else without a lock.
type Goal func(after *whatif.World) bool

// Played is the Goal of a change that only has to succeed.
func Played(*whatif.World) bool { return true }

// Prover plays changes on forks of one World, within the limits for one answer. It is for one goroutine.
type Prover struct {
	start *whatif.World
	// only holds the workloads that settle. If it is empty, all do.
	only []report.Ref
	left *allowance
}

// allowance is the work that a Prover, and those made from it, may still do.
type allowance struct {
	runs    int
	replays whatif.Effort
}

// New returns a Prover of changes to start. Whatever happens as a fork settles counts as the change's doing, so give
// it a World that has settled, or use Only.
func New(start *whatif.World) *Prover {
	p := NewThorough(start)
	if start.State().Nodes.Len() > limits.LargeCluster {
		p.left.replays = limits.ReplayEffortEach
	}
	return p
}

// NewThorough is New for changes that are the main answer, such as fixes. They get all replays in a large cluster too.
func NewThorough(start *whatif.World) *Prover {
	return &Prover{start: start, left: &allowance{runs: limits.Runs, replays: limits.ReplayEffort}}
}

// Start returns the World that changes are played on. Do not change it.
func (p *Prover) Start() *whatif.World { return p.start }

// From returns a Prover of changes to another World, which shares the limits of p.
func (p *Prover) From(start *whatif.World) *Prover {
	return &Prover{start: start, only: p.only, left: p.left}
}

// Only returns a Prover that lets only these workloads settle after a change, and shares the limits of p.
func (p *Prover) Only(workloads ...report.Ref) *Prover {
	return &Prover{start: p.start, only: workloads, left: p.left}
}

// Run plays a change on a fork, lets it settle, and replays the scheduler's ties. The only error is the context's.
func (p *Prover) Run(ctx context.Context, change action.Action, goal Goal) (Result, error) {
	if !p.Reserve() {
		result := NotSimulated(change)
		result.Status = OutOfBudget
		return result, ctx.Err()
	}
	result := p.Replay(ctx, p.Try(ctx, change, goal))
	return result, ctx.Err()
}

// Reserve takes one of the runs that the Prover has left, for a caller that plays a change by itself, and reports
// whether there was one.
func (p *Prover) Reserve() bool {
	p.left.runs--
	return p.left.runs >= 0
}

// Try is Run without the replays, for a search that counts its own effort. Replay completes the one that it keeps.
func (p *Prover) Try(ctx context.Context, change action.Action, goal Goal) Result {
	after := p.start.Fork()
	if err := p.play(ctx, after, change); err != nil {
		return Result{Status: Refused, Refusal: err}
	}
	return p.Judge(change, after, goal)
}

// PatchService is Run for the patch of a Service. No controller makes or ends a pod for that, so nothing has to settle
// and there are no ties.
func (p *Prover) PatchService(patch action.Patch, goal Goal) Result {
	after := p.start.Fork()
	if err := after.Patch(patch.Object, patch.Type, []byte(patch.Patch)); err != nil {
		return Result{Status: Refused, Refusal: err}
	}
	return p.Judge(patch, after, goal)
}

// Judge is Try for a search that has played the change itself. after must descend from the Prover's World.
func (p *Prover) Judge(change action.Action, after *whatif.World, goal Goal) Result {
	before := p.start.State()
	result := Result{
		Status: Reached, After: after, Harm: after.HarmSince(p.start), UndoneBy: UndoneBy(before, change),
		SetBy: setBy(before, after.State(), change), sources: sourcesOf(before, change),
		change: change, goal: goal,
	}
	switch {
	case len(result.SetBy) > 0:
		result.Status = SetElsewhere
	case !goal(after):
		result.Status = Missed
	}
	return result
}

// Replay adds to a Result that reached its goal what else may come of it when the scheduler's ties fall otherwise.
// The Result must come from this Prover.
func (p *Prover) Replay(ctx context.Context, r Result) Result {
	start := p.start
	if r.Status != Reached || !r.After.PodsChangedSince(start) {
		return r
	}
	granted := min(p.left.replays, limits.ReplayEffortEach)
	if granted <= 0 || limits.PlacingEffort(r.After.PlacedSince(start)) > limits.ReplayEffort {
		r.Ties = &report.Ties{}
		return r
	}
	effort := granted
	r.Harm, r.Ties = start.Replay(&effort, limits.EffortOfNewNodes(start, r.After), r.Harm, func(w *whatif.World, _ int) bool {
		return p.play(ctx, w, r.change) == nil && r.goal(w)
	})
	p.left.replays -= granted - effort
	return r
}

func (p *Prover) play(ctx context.Context, w *whatif.World, change action.Action) error {
	if err := change.Play(ctx, w); err != nil {
		return err
	}
	return w.Settle(ctx, p.only...)
}
