package advise

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// try evicts pod in a fork, and keeps the fork if every node that the scheduler might choose for the replacement is
// an improvement.
func (r *rebalancing) try(ctx context.Context, by *Rebalancer, pod *corev1.Pod, aim int) (*NoMove, error) {
	if claim := obstacle.SharedDisk(r.world.State(), pod); claim != "" {
		return &NoMove{Outcome: "it shares the ReadWriteOnce claim " + claim + ", so it can run only on " + pod.Spec.NodeName}, nil
	}
	from := pod.Spec.NodeName
	world := r.world.Fork()
	eviction := action.Eviction(r.world, pod)
	err := eviction.Play(ctx, world)
	if refusal, refused := errors.AsType[*whatif.EvictionRefusedError](err); refused {
		return &NoMove{Outcome: "the eviction would be refused, because " + refusal.Error()}, nil
	}
	if err != nil && !errors.Is(err, action.ErrNotReplaced) {
		return nil, err
	}
	replacement := world.Replacements().Of(cluster.RefOf(pod))
	if errors.Is(err, action.ErrNotReplaced) || replacement == nil || replacement.Spec.NodeName == "" ||
		world.PreemptionBy(replacement) != nil {
		return &NoMove{Outcome: "its replacement would find no room"}, nil
	}
	decision, err := world.Scheduler().Explain(ctx, replacement)
	if err != nil {
		return nil, err
	}
	to := replacement.Spec.NodeName
	for _, node := range append([]string{to}, r.placed.distinct(decision.Tied, r.goals)...) {
		if !r.placed.improvedBy(from, node, r.goals, aim) {
			return r.noBetter(r.goals[aim], pod, node, decision), nil
		}
	}
	// Each node that the replacement could go to has been looked at, so there is nothing to replay.
	result := by.Prover.From(r.world).Judge(eviction, world, prove.Played)
	if !result.Suits(prove.Routine) {
		return &NoMove{Outcome: phrase.Harm(pod.Namespace, result.Harm[0])}, nil
	}
	r.world = world
	r.placed = r.placed.moved(from, to)
	r.movable = slices.DeleteFunc(r.movable, func(other *corev1.Pod) bool { return other == pod })
	r.evictions = append(r.evictions, eviction)
	commands := append(result.Script(by.Shell), "")
	r.moves = append(r.moves, report.Move{
		Pod: cluster.RefOf(pod), From: from, To: to, Command: commands[0], Wait: commands[1], Harm: result.Harm,
		Or: lists.First(lists.Except(decision.Tied, func(node string) bool { return node == to }), tiesNamed),
	})
	return nil, nil
}

// noBetter explains a replacement of pod that goes, or may go, to a node that is no improvement.
func (r *rebalancing) noBetter(goal SpreadGoal, pod *corev1.Pod, node string, decision *scheduling.Decision) *NoMove {
	counts, _ := r.placed.counts(goal)
	fullest := counts[r.placed.domainOf(goal, pod.Spec.NodeName)]
	var better []scheduling.NodeResult
	verb := "would"
	for _, result := range decision.Nodes {
		if domain := cluster.DomainOf(goal.Key, result.Node); domain != "" && counts[domain] <= fullest-2 {
			better = append(better, result)
			if slices.Contains(decision.Tied, result.Node.Name) {
				verb = "might"
			}
		}
	}
	failure := &NoMove{Outscored: slices.ContainsFunc(better, scheduling.NodeResult.Feasible)}
	failure.Outcome = fmt.Sprintf("its replacement %s land on %s, which is no better", verb, node)
	if node == pod.Spec.NodeName {
		failure.Outcome = fmt.Sprintf("its replacement %s land back on %s", verb, node)
	}
	if !failure.Outscored {
		inspector := diagnose.NewExaminer(r.world, nil, kubectl.Shell{}).Inspect(r.world.Scheduler(), pod)
		cause := diagnose.Among(inspector, better).Cause
		failure.Outcome += fmt.Sprintf(", because it fits no emptier %s (%s)", phrase.DomainNoun(goal.Key), cause)
	}
	return failure
}
