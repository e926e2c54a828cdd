package nodes

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// search simulates removals, as many as its effort allows.
type search struct {
	*inquiry
	costs  whatif.Costs
	effort whatif.Effort
	// share is the effort for each of its three parts: choosing nodes, confirming them, and trying the others.
	share whatif.Effort
}

func newSearch(in *inquiry, listed int) *search {
	return &search{inquiry: in, costs: in.q.World.Costs(), share: limits.RemovalEffort(in.q.World, listed)}
}

// play charges for a removal, and has it done.
func (s *search) play(ctx context.Context, base *whatif.World, subjects ...*subject) (*removal, error) {
	defer s.charge(base, subjects...)()
	return s.remove(ctx, base, drain.Course{}, namesOf(subjects)...)
}

// charge takes what placing the nodes' pods is foreseen to cost, or what it turns out to if that is more.
func (s *search) charge(base *whatif.World, subjects ...*subject) (done func()) {
	left := s.effort - s.costs.Step()
	for _, subject := range subjects {
		left -= s.costs.Replacing(lists.Except(base.Scheduler().On(subject.node.Name).Pods(), cluster.TiedToNode)...)
	}
	stop := s.effort.Meter(base)
	return func() {
		stop()
		s.effort = min(s.effort, left)
	}
}

// together finds nodes that can all go, emptiest first. It takes them one by one, and then proves the whole by
// draining them at once, since kubectl drain does not wait for replacements before it turns to the next node.
// It returns nil if none can go.
func (s *search) together(ctx context.Context, subjects []*subject) (*removal, error) {
	candidates := lists.Filter(subjects, func(c *subject) bool {
		return len(c.blockers) == 0 && !cluster.Down(c.node) && c.mark == nil
	})
	slices.SortStableFunc(candidates, emptiestFirst)
	var set []*subject
	var proven *removal
	world := s.q.World
	for s.effort = s.share; len(candidates) > 0; {
		added, err := s.extend(ctx, world, set, candidates)
		if err != nil {
			return nil, err
		}
		kept, proof, err := s.confirm(ctx, set, added)
		if err != nil {
			return nil, err
		}
		if len(kept) > 0 {
			set = append(set, kept...)
			proven = proof
			world = proof.world
			s.record(set, proof)
		}
		// The room that was meant for the dropped nodes' pods may let others go.
		if len(kept) == len(added) {
			break
		}
		candidates = lists.Except(candidates, func(c *subject) bool { return slices.Contains(added, c) })
	}
	return proven, nil
}

// emptiestFirst starts with the nodes that are cordoned, whose room is of no use to others, and then those that
// report a problem, so that they are not the ones that stay.
func emptiestFirst(a, b *subject) int {
	return cmp.Or(lists.TrueFirst(a.node.Spec.Unschedulable, b.node.Spec.Unschedulable),
		lists.TrueFirst(len(status.Problems(a.node)) > 0, len(status.Problems(b.node)) > 0),
		lists.TrueFirst(len(a.leaving) == 0, len(b.leaving) == 0),
		fullest(a.room).Percent-fullest(b.room).Percent, len(a.leaving)-len(b.leaving))
}

// extend returns the candidates that can go in turn, from a world that set has left.
func (s *search) extend(ctx context.Context, world *whatif.World, set, candidates []*subject) ([]*subject, error) {
	var added []*subject
	taken := map[*crd.NodeGroup]int{}
	for _, member := range set {
		taken[s.state.NodeGroupOf(member.node)]++
	}
	for _, c := range candidates {
		if s.effort <= 0 {
			s.noteCutShort()
			break
		}
		group := s.state.NodeGroupOf(c.node)
		if group != nil && taken[group] >= spareNodes(group) {
			continue
		}
		r, err := s.play(ctx, world, c)
		if err != nil {
			return nil, err
		}
		if r.free() {
			world = r.world
			added = append(added, c)
			taken[group]++
		}
	}
	return added, nil
}

func (s *search) noteCutShort() {
	s.gap(report.GapRemovable, "the search was cut short, so more nodes may be able to go; -l narrows it")
}

// confirm drops some of added, until the rest can be drained at once with set.
func (s *search) confirm(ctx context.Context, set, added []*subject) ([]*subject, *removal, error) {
	left := s.effort
	defer func() { s.effort = min(left, s.effort) }()
	for s.effort += 2 * s.share; len(added) > 0; {
		r, err := s.play(ctx, s.q.World, slices.Concat(set, added)...)
		if err != nil {
			return nil, nil, err
		}
		if err := s.prove(ctx, r); err != nil {
			return nil, nil, err
		}
		if r.free() {
			return added, r, nil
		}
		added = s.withoutCulprits(added, r)
		if s.effort <= 0 {
			s.noteCutShort()
			added = added[:len(added)/2]
		}
	}
	return nil, nil, nil
}

// withoutCulprits keeps a node for each Service or workload that was harmed, or else the last node.
func (s *search) withoutCulprits(added []*subject, r *removal) []*subject {
	stay := sets.New[*subject]()
	for _, harm := range r.harm {
		var pods []*corev1.Pod
		if service, isService := s.state.Get(harm.Object).(*corev1.Service); isService {
			pods = s.budgets.index.Pods(service)
		} else if harm.Kind == report.HarmGathered {
			pods = s.exam.Index.Pods(harm.Object)
		}
		hosts := sets.New[string]()
		for _, pod := range lists.Filter(pods, s.state.Serving) {
			hosts.Insert(pod.Spec.NodeName)
		}
		hosting := lists.Filter(added, func(c *subject) bool { return hosts.Has(c.node.Name) })
		if len(hosting) > 0 && !stay.HasAny(hosting...) {
			stay.Insert(hosting[len(hosting)-1])
		}
	}
	if len(stay) == 0 {
		return added[:len(added)-1]
	}
	return lists.Except(added, stay.Has)
}

// record gives each node of the set its part of their removal.
func (s *search) record(set []*subject, proof *removal) {
	from := map[string][]report.Relocation{}
	for _, move := range proof.assessment.Moves() {
		from[move.From] = append(from[move.From], move)
	}
	for _, member := range set {
		member.tried = true
		member.moves = from[member.node.Name]
	}
	s.gaps = lists.Distinct(s.gaps, proof.world.Gaps())
}

// eachAlone tries the nodes that have not been, first those that nothing is known to hold.
func (s *search) eachAlone(ctx context.Context, subjects []*subject) error {
	rest := lists.Except(subjects, func(c *subject) bool { return c.tried })
	slices.SortStableFunc(rest, func(a, b *subject) int {
		return cmp.Or(lists.TrueFirst(len(a.blockers) == 0, len(b.blockers) == 0), emptiestFirst(a, b))
	})
	type triedNode struct {
		subject *subject
		removal *removal
	}
	var held []triedNode
	s.effort = s.share
	for i, c := range rest {
		if s.effort <= 0 {
			s.gap(report.GapBlockers, "the drains of %s were not simulated; ask `why node/NAME`", phrase.Count(len(rest)-i, "node"))
			break
		}
		course, err := s.likeliest(ctx, c)
		if err != nil {
			return err
		}
		done := s.charge(s.q.World, c)
		r, err := s.try(ctx, c, course)
		if err != nil {
			return err
		}
		done()
		// No screen of the list shows remedies.
		if !s.q.Brief && r.assessment.Advisable() && len(held) < limits.NodesAdvised {
			held = append(held, triedNode{c, r})
		}
	}
	for _, node := range held {
		if err := s.advise(ctx, node.subject, node.removal); err != nil {
			return err
		}
	}
	return nil
}
