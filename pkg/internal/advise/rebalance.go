package advise

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// tiesNamed bounds the equally good nodes of a move, of which a large cluster has hundreds.
const tiesNamed = 3

// Rebalancer finds what would even out the spread of pods.
type Rebalancer struct {
	Prover *prove.Prover
	Shell  kubectl.Shell
	Costs  whatif.Costs
	// Effort is shared by all of its searches. CutShort is set once one has run out of it.
	Effort   whatif.Effort
	CutShort bool
}

// NoMove is why a goal stays unmet.
type NoMove struct {
	Goal SpreadGoal
	// Pod was the likeliest to evict, and Outcome completes "Evicting it is no use: ".
	Pod     *corev1.Pod
	Outcome string
	// Outscored is set where a better node would take the replacement, but another scores as well or better.
	Outscored bool
	// Mark is set in the place of Outcome if the pod was not tried, since this annotation asks that it be left to run.
	Mark string
}

// Rebalanced is the moves that even out some pods, and why any goal stays unmet.
type Rebalanced struct {
	Moves []report.Move
	// Together is the proof of all the moves, one after the other.
	Together prove.Result
	Unmet    []NoMove
}

// rebalancing is a sequence of moves as far as it has got.
type rebalancing struct {
	world  *whatif.World
	goals  []SpreadGoal
	placed distribution
	// movable holds the pods that have not been moved yet.
	movable   []*corev1.Pod
	moves     []report.Move
	evictions []action.Evict
}

// Moves evicts active pods, one at a time and from the fullest domain, for as long as that helps. The most
// important goal comes first.
func (r *Rebalancer) Moves(
	ctx context.Context, pods []*corev1.Pod, goals []SpreadGoal,
) (Rebalanced, error) {
	start := r.Prover.Start()
	state := start.State()
	current := &rebalancing{world: start, goals: goals, placed: distributionOf(state, pods)}
	for _, pod := range pods {
		replaced := metav1.GetControllerOfNoCopy(pod) != nil && !cluster.TiedToNode(pod)
		if replaced && state.Serving(pod) && !cluster.Job.Is(state.ControllerRef(pod)) && !start.Predicted(pod) {
			current.movable = append(current.movable, pod)
		}
	}
	// A Service may be over several workloads, each with a scheduler of its own.
	samples := lists.DistinctBy(current.movable, func(pod *corev1.Pod) report.Ref { return state.ControllerRef(pod) })
	// Where pods wait, there is no room to move into. Where something is not known, nothing can be proven.
	if len(current.movable) == 0 || slices.ContainsFunc(pods, cluster.Waiting) ||
		!lists.Every(samples, start.Scheduler().Certain) ||
		!state.Knows(cluster.PodDisruptionBudget, pods[0].Namespace) {
		return Rebalanced{}, nil
	}
	var unmet []NoMove
	for aim, goal := range goals {
		for moved := true; moved && !current.placed.meets(goal); {
			before := len(current.moves)
			failed, err := r.move(ctx, current, aim)
			if err != nil {
				return Rebalanced{}, err
			}
			unmet = append(unmet, lists.First(failed, 1)...)
			moved = len(current.moves) > before
		}
	}
	result := Rebalanced{Moves: current.moves, Unmet: unmet}
	if len(current.moves) > 0 {
		result.Together = r.Prover.Judge(action.InTurn(current.evictions), current.world, prove.Played)
	}
	return result, nil
}

// move makes one move, or says why each pod that was tried is none.
func (r *Rebalancer) move(ctx context.Context, current *rebalancing, aim int) (failed []NoMove, err error) {
	goal := current.goals[aim]
	free, marked := current.candidates(goal)
	if len(free) == 0 && len(marked) > 0 {
		mark := provider.DisruptionMark(marked[0], current.world.State().Now)
		return []NoMove{{Goal: goal, Pod: marked[0], Mark: mark}}, nil
	}
	for _, pod := range free {
		if !r.Effort.Spend(r.Costs.Replacing(pod) + r.Costs.Explaining(pod)) {
			r.CutShort = true
			break
		}
		failure, err := current.try(ctx, r, pod, aim)
		if failure == nil || err != nil {
			return nil, err
		}
		failure.Goal = goal
		failure.Pod = pod
		failed = append(failed, *failure)
	}
	return failed, nil
}

// candidates returns pods of overfull domains, fullest domain and node first, unlike each other. Those that are marked
// not to be disrupted come apart.
func (r *rebalancing) candidates(goal SpreadGoal) (free, marked []*corev1.Pod) {
	counts, fewest := r.placed.counts(goal)
	inDomain := func(pod *corev1.Pod) int { return counts[r.placed.domainOf(goal, pod.Spec.NodeName)] }
	pods := lists.Filter(r.movable, func(pod *corev1.Pod) bool { return inDomain(pod) >= fewest+2 })
	slices.SortStableFunc(pods, func(x, y *corev1.Pod) int {
		a := x.Spec.NodeName
		b := y.Spec.NodeName
		return cmp.Or(inDomain(y)-inDomain(x), r.placed.byNode[b]-r.placed.byNode[a], cmp.Compare(a, b))
	})
	state := r.world.State()
	isMarked := func(pod *corev1.Pod) bool { return provider.DisruptionMark(pod, state.Now) != "" }
	free = slices.CompactFunc(lists.Except(pods, isMarked), func(x, y *corev1.Pod) bool {
		owner := state.ControllerRef(x)
		return x.Spec.NodeName == y.Spec.NodeName && owner == state.ControllerRef(y) && !cluster.StatefulSet.Is(owner)
	})
	return lists.First(free, limits.EvictionsTried), lists.Filter(pods, isMarked)
}
