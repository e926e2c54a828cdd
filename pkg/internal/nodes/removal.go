package nodes

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// removal is a simulated drain of some nodes, and then their deletion.
type removal struct {
	nodes []string
	// assessment goes on past a budget that stops the drain.
	assessment *drain.Assessment
	// drained still has the nodes, and world is without them.
	drained, world *whatif.World
	harm           []report.Harm
	// crowdedOut holds the pods that wait or are about to lose their node, and will get one only while these stay.
	crowdedOut []drain.Blocker
	// doubted is set if what was not read might overturn a success.
	doubted bool

	// The rest is set by prove. byChance is set if it succeeds only where the scheduler happens to choose well.
	command  drain.Command
	proof    prove.Result
	byChance bool
}

// remove plays a removal on a fork of base.
func (in *inquiry) remove(ctx context.Context, base *whatif.World, course drain.Course, nodes ...string) (*removal, error) {
	drained := base.Fork()
	a, err := course.Assess(ctx, drained, nodes)
	if err != nil {
		return nil, err
	}
	world, err := a.DeleteNodes(ctx)
	if err != nil {
		return nil, err
	}
	r := &removal{nodes: nodes, assessment: a, drained: drained, world: world, harm: drained.Harm()}
	// A cordoned node still counts as a domain to spread over, so the drain alone may do the worse harm.
	if harm := world.HarmSince(base); !a.Refused() && whatif.CompareHarm(harm, r.harm) >= 0 {
		r.harm = harm
	}
	r.doubted = in.doubts(r)
	r.crowdedOut, err = in.demand.CrowdedOut(ctx, a, world)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (in *inquiry) doubts(r *removal) bool {
	if r.assessment.Outcome == report.DrainUnknown || !in.state.Knows(cluster.Pod, "") {
		return true
	}
	return slices.ContainsFunc(r.assessment.Destinations, func(d whatif.Destination) bool {
		return !in.state.Knows(cluster.Service, d.Pod.Namespace) || !r.world.Scheduler().Certain(d.Pod)
	})
}

// free reports whether the removal is known to cost no more than restarts.
func (r *removal) free() bool {
	held := slices.ContainsFunc(r.assessment.Blockers, func(b drain.Blocker) bool {
		return b.Stops() || b.Reason == report.BlockerNoRoom
	})
	harmful := len(r.crowdedOut) > 0 || len(whatif.BeyondRestarts(r.harm)) > 0
	unsure := r.doubted || r.byChance || len(r.assessment.FaultyDestinations()) > 0
	return !held && !harmful && !unsure
}

// prove has the prover judge a free removal from the question's own World, and adds the harm that may come when the
// scheduler's ties fall otherwise.
func (in *inquiry) prove(ctx context.Context, r *removal) error {
	if !r.free() {
		return nil
	}
	maxUnplaced, err := in.demand.CountUnplacedLater(ctx, r.world)
	if err != nil {
		return err
	}
	earlier := len(in.q.World.Evictions())
	endsWell := func(drained *whatif.World) bool {
		if drained == r.drained {
			return true // That one has been judged in full.
		}
		if outcome, _ := drained.Evictions()[earlier:].Outcome(); outcome == report.DrainBlocked {
			return false
		}
		if len(drain.FaultyDestinations(in.state, r.nodes, drained.Destinations(in.q.World, r.nodes))) > 0 {
			return false
		}
		unplaced, err := in.demand.CountUnplacedLater(ctx, drained, r.nodes...)
		return err == nil && unplaced <= maxUnplaced
	}
	r.command = drain.CommandFor(in.q.World, r.nodes...)
	r.proof = in.prover.Judge(r.command, r.drained, endsWell)
	moved := lists.Map(r.assessment.Destinations, func(d whatif.Destination) *corev1.Pod { return d.Pod })
	if len(moved) > 0 && in.q.World.Costs().Replacing(moved...) <= limits.ReplayedRemovalEffort {
		r.proof = in.prover.Replay(ctx, r.proof)
	}
	r.harm = r.proof.Harm
	r.byChance = !r.proof.Certain()
	return ctx.Err()
}

// commands returns the drain of a proven removal. What is safe only in a supposed cluster is not for pasting.
func (in *inquiry) commands(r *removal) []string {
	if in.q.WhatIf != nil {
		return nil
	}
	return r.proof.Script(in.q.Shell)
}

// likeliest finds the course on which the drain of one node ends as it most often does.
func (in *inquiry) likeliest(ctx context.Context, s *subject) (drain.Course, error) {
	return in.courses.Likeliest(ctx, in.q.World, []string{s.node.Name})
}

// try simulates the removal of one node, and notes what that runs into.
func (in *inquiry) try(ctx context.Context, s *subject, course drain.Course) (*removal, error) {
	r, err := in.remove(ctx, in.q.World, course, s.node.Name)
	if err != nil {
		return nil, err
	}
	if err := in.prove(ctx, r); err != nil {
		return nil, err
	}
	s.tried = true
	s.doubted = r.doubted || r.byChance
	s.moves = r.assessment.Moves()
	s.harm = r.harm
	s.ofDrain = r.assessment.Blockers
	s.crowdedOut = r.crowdedOut
	s.faulty = r.assessment.FaultyDestinations()
	in.gatherBlockers(s)
	return r, nil
}

// advise gives the blockers of a node that was tried their proven remedies.
func (in *inquiry) advise(ctx context.Context, s *subject, r *removal) error {
	if err := in.adviser.Advise(ctx, r.assessment); err != nil {
		return err
	}
	s.ofDrain = r.assessment.Blockers
	in.gatherBlockers(s)
	return nil
}
