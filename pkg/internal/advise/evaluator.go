package advise

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// evaluator plays steps on the settled cluster, and counts what they do for some groups of waiting pods.
type evaluator struct {
	exam   *diagnose.Examiner
	groups []*group
	// rootOwners are the workloads that are to get their pods placed.
	rootOwners []report.Ref
	// held counts each one's pods that have a node, but are held up in a way that a step could end.
	held  map[report.Ref]int
	base  *whatif.World
	start attempt
	// probes are those of base.
	probes *probes
	// effort is what may still be spent on improving an attempt.
	effort whatif.Effort
	prover *prove.Prover
}

// attempt is steps that have been played in order, and what came of them.
type attempt struct {
	steps    []step
	world    *whatif.World
	index    *workload.Index
	replicas map[report.Ref]workload.Replicas
	places   int
}

func (a *Adviser) newEvaluator(ctx context.Context, groups ...*group) (*evaluator, error) {
	base, err := a.exam.Autoscaled(ctx)
	if err != nil {
		return nil, err
	}
	if a.probes == nil {
		a.probes = &probes{world: base}
	}
	eval := &evaluator{
		exam: a.exam, groups: groups, held: map[report.Ref]int{}, base: base, effort: limits.SearchEffort,
		prover: prove.NewThorough(base), probes: a.probes,
	}
	eval.rootOwners = lists.Distinct(lists.Map(groups, func(g *group) report.Ref { return g.rootOwner }))
	eval.start = eval.outcome(base)
	// However many pods are missing, a search may find nodes for them, and play that once more from the start.
	eval.effort = max(eval.effort, 2*limits.PlacingEffort(eval.allMissing()))
	return eval, nil
}

func (eval *evaluator) allMissing() (pods int) {
	for _, rootOwner := range eval.rootOwners {
		pods += eval.missing(rootOwner)
	}
	return pods
}

func (eval *evaluator) outcome(w *whatif.World) attempt {
	result := attempt{world: w, index: workload.NewIndex(w.State()), replicas: map[report.Ref]workload.Replicas{}}
	for _, rootOwner := range eval.rootOwners {
		result.replicas[rootOwner] = result.index.Replicas(rootOwner)
	}
	return result
}

// try plays steps from the start.
func (eval *evaluator) try(ctx context.Context, steps []step) attempt {
	result := eval.resume(ctx, eval.start, action.Steps(actionsOf(steps)))
	if result.world != eval.base {
		result.steps = slices.Concat(lists.Except(steps, step.addsNodes), lists.Filter(steps, step.addsNodes))
	}
	return result
}

// tryInstead plays steps from the start, and reports whether all succeed and do as well as another attempt.
func (eval *evaluator) tryInstead(ctx context.Context, steps []step, other attempt) (result attempt, asGood bool) {
	result = eval.try(ctx, steps)
	return result, len(result.steps) == len(steps) && result.places >= other.places && eval.noWorse(result, other)
}

// resume plays a change after an attempt. If it fails, the attempt stays as it was.
func (eval *evaluator) resume(ctx context.Context, from attempt, change action.Action) attempt {
	w := from.world.Fork()
	defer eval.effort.Meter(w)()
	if !plays(ctx, w, change) {
		return from
	}
	return eval.score(from, w)
}

// resumeEach is resume for several kinds of new node, each after the same attempt.
func (eval *evaluator) resumeEach(ctx context.Context, from attempt, shapes []action.AddNodes) []attempt {
	results := slices.Repeat([]attempt{from}, len(shapes))
	var trials whatif.Trials
	for i, shape := range shapes {
		var played bool
		play := func(w *whatif.World) { played = plays(ctx, w, shape) }
		trials.Go(from.world, play, func(w *whatif.World, cost whatif.Effort) {
			eval.effort -= cost
			if played {
				results[i] = eval.score(from, w)
			}
		})
	}
	trials.Wait()
	return results
}

// plays reports whether every command of a change succeeds, and lets w settle.
func plays(ctx context.Context, w *whatif.World, change action.Action) bool {
	return change.Play(ctx, w) == nil && w.Settle(ctx) == nil
}

// score counts the pods that have landed in w, which went on from an attempt.
func (eval *evaluator) score(from attempt, w *whatif.World) attempt {
	eval.effort -= limits.EffortOfNewNodes(from.world, w)
	result := eval.outcome(w)
	// Room that only the workload's other pods take is no fix for these.
	if len(eval.held) > 0 || !lists.Every(eval.pods(), diagnose.WaitsIn(w)) {
		for _, rootOwner := range eval.rootOwners {
			result.places += eval.gain(result, rootOwner)
		}
	}
	return result
}

func (eval *evaluator) pods() []*corev1.Pod {
	return lists.FlatMap(eval.groups, func(g *group) []*corev1.Pod { return g.Pods })
}

// missing counts the pods that a workload lacks: those that wait or are held up, or those that an ordered
// StatefulSet or a Recreate rollout has yet to create.
func (eval *evaluator) missing(rootOwner report.Ref) int {
	before := eval.start.replicas[rootOwner]
	missing := before.Waiting + min(eval.held[rootOwner], before.Wanted)
	owner := eval.exam.State.Get(rootOwner)
	holdsBack := holdsPodsBack(owner)
	if cluster.SpecOf(owner).Makes == nil {
		// An operator's object has its pods made by the controllers under it.
		holdsBack = slices.ContainsFunc(eval.start.index.Children(rootOwner), holdsPodsBack)
	}
	if holdsBack {
		return max(missing, before.Wanted-before.Placed)
	}
	return missing
}

// holdsPodsBack reports whether a controller waits for some of its pods before it creates others.
func holdsPodsBack(controller cluster.Object) bool {
	spec := cluster.SpecOf(controller)
	return spec.Type == cluster.TypeOrdinals || spec.Update.Recreate
}

// gain counts those of a workload's missing pods that have landed. A rollout replaces pods, so only counts
// can tell, and its surplus pods count only when it has finished.
func (eval *evaluator) gain(result attempt, rootOwner report.Ref) int {
	before := eval.start.replicas[rootOwner]
	after := result.replicas[rootOwner]
	missing := eval.missing(rootOwner)
	switch {
	case eval.held[rootOwner] > 0:
		return min(max(after.Ready-before.Ready, 0), missing)
	case after.Waiting == 0 && after.Placed >= min(before.Wanted, after.Wanted, before.Placed+missing):
		return missing
	case cluster.DaemonSet.Is(rootOwner):
		// A new node brings a pod of its own, which is not one of those that wait.
		return max(before.Waiting-after.Waiting, 0)
	}
	return min(max(min(after.Placed, before.Wanted)-min(before.Placed, before.Wanted), 0), missing)
}

// jams reports whether the attempt leaves a workload in a rollout that cannot finish.
func (result attempt) jams(rootOwner report.Ref) bool {
	_, rolling := workload.RolloutOf(result.world.State(), rootOwner)
	return rolling && result.replicas[rootOwner].Waiting > 0
}

const rolloutJams = "the rollout does not finish"

func (eval *evaluator) harm(result attempt) []report.Harm { return result.world.HarmSince(eval.base) }

// noWorse reports whether an attempt is harmless, or does no more harm than another.
func (eval *evaluator) noWorse(result, other attempt) bool {
	harm := eval.harm(result)
	return prove.Routine.Accepts(harm) || whatif.CompareHarm(harm, eval.harm(other)) <= 0
}
