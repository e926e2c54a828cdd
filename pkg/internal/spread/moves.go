package spread

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// findMoves fills in the evictions that would even out the subject's spread, or why none does.
func findMoves(ctx context.Context, r *advise.Rebalancer, reserve *whatif.Effort, audit bool, s *subject) error {
	// During a rollout the layout is about to change.
	deployed := lists.Filter(s.revisions, func(r *revision) bool {
		return cluster.Deployment.Is(r.owner) || cluster.Rollout.Is(r.owner)
	})
	if len(lists.DistinctBy(deployed, func(r *revision) report.Ref { return r.owner })) < len(deployed) {
		return nil
	}
	// The pods of one application are no cover for those of another.
	if s.service != nil && len(s.owners) > 1 && !endpoints.OneProgram(r.Prover.Start().State(), s.service, s.replicas) {
		return nil
	}
	rebalanced, err := r.Moves(ctx, s.replicas, s.goals())
	if err != nil {
		return err
	}
	s.Moves = rebalanced.Moves
	s.moved = rebalanced.Together
	// Nodes differ in size, so an uneven spread over them is worth a word only where it is all on one, or breaks the
	// pods' own rule.
	i := slices.IndexFunc(rebalanced.Unmet, func(no advise.NoMove) bool {
		return no.Goal.Key != hostKey || s.has(report.SkewExceeded) || s.has(report.SingleNode) && len(s.Moves) == 0
	})
	if i < 0 {
		return nil
	}
	no := rebalanced.Unmet[i]
	if no.Mark != "" {
		s.NoMove = fmt.Sprintf("%s is not moved, because it is marked as not to be disrupted (%s).", no.Pod.Name, no.Mark)
		return nil
	}
	s.NoMove = fmt.Sprintf("Evicting %s would not help: %s.", no.Pod.Name, no.Outcome)
	if !no.Outscored || audit {
		return nil
	}
	cost := r.Costs.Replacing(s.replicas...)
	affordable := r.Effort.Spend(cost) || reserve.Spend(cost)
	if !affordable || !offerConstraint(ctx, r, s, no) {
		s.NoMove += " The pods need a topology spread constraint on " + no.Goal.Key + ", with maxSkew 1 and DoNotSchedule."
	}
	return nil
}

// offerConstraint gives the subject the constraint that does what no eviction would, and reports whether that works.
func offerConstraint(ctx context.Context, r *advise.Rebalancer, s *subject, no advise.NoMove) bool {
	owner := r.Prover.Start().State().RootOwner(no.Pod)
	trial := r.Constraint(ctx, owner, no.Goal)
	if trial == nil || trial.Status != prove.Reached {
		return false
	}
	works := trial.Confirm(ctx)
	s.ConstraintHarm = trial.Harm
	if !works {
		return false
	}
	price := append(phrase.Harms(owner.Namespace, whatif.BeyondRestarts(trial.Harm)), "its pods are replaced")
	if len(trial.UndoneBy) > 0 {
		price = append(price, "add it in "+phrase.And(trial.UndoneBy)+" too")
	}
	s.NoMove += fmt.Sprintf(" This constraint evens out %s by %s (simulated; %s):",
		phrase.Short(owner), phrase.DomainNoun(no.Goal.Key), phrase.Clauses(price...))
	s.Constraint = trial.Script(r.Shell)[0]
	return true
}

// goals lists what moves aim for, the most important first. The pods' own maxSkew is even enough.
func (s *subject) goals() (goals []advise.SpreadGoal) {
	for _, topology := range s.Topologies {
		goal := advise.SpreadGoal{Key: topology.Key, MaxSkew: 1, Domains: s.allowed.by(topology.Key).schedulable}
		for _, r := range s.revisions {
			for _, constraint := range r.sample().Spec.TopologySpreadConstraints {
				if cluster.SameTopology(constraint.TopologyKey, goal.Key) {
					goal.MaxSkew = max(goal.MaxSkew, int(constraint.MaxSkew))
				}
			}
		}
		goals = append(goals, goal)
	}
	return goals
}
