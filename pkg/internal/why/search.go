package why

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// The bounds of the search for one group's candidates.
const (
	mostNodeGroups   = 6
	mostShapes       = 6
	mostNodesChanged = 10
	mostRemedies     = 8
	mostStepsPerNode = 24
)

// candidate is remedies that together clear one node of obstacles for one pod.
type candidate struct {
	remedies []remedy
	// nodes counts the nodes that it is aimed at.
	nodes int
	// opens lists the nodes that the pod then fits.
	opens func(context.Context) []string
}

func (c candidate) invasiveness() (total invasiveness) {
	for _, r := range c.remedies {
		total += r.invasiveness
	}
	return total
}

func (c candidate) addsNodes() bool { return slices.ContainsFunc(c.remedies, remedy.addsNodes) }

// search clears a node of one obstacle after another. The scheduler is asked again after each, since
// a remedy may remove other obstacles or bring new ones.
type search struct {
	*asker
	// nodes are changed together; the first stands for them.
	nodes []string
	// podEditable is false when the pod comes from a template that cannot be patched.
	podEditable bool
	wanted      func(remedy) bool
	steps       int
	found       []candidate
}

// candidatesFor returns what might place the group's pods, least invasive first.
func (p *prover) candidatesFor(ctx context.Context, g *group) []candidate {
	if !g.searched {
		g.searched, g.candidates = true, p.seek(ctx, g, func(remedy) bool { return true })
	}
	return g.candidates
}

// seek returns the candidates that hold only wanted remedies.
func (p *prover) seek(ctx context.Context, g *group, wanted func(remedy) bool) []candidate {
	// No controller runs during a search, so it need not copy what a simulation remembers.
	if p.sketchPad == nil {
		p.sketchPad = whatif.New(p.base.Scheduler().Fork())
	}
	a, base := p.asker, p.sketchPad
	pod, top := g.pods[0], a.state.Top(g.pods[0])
	var found []candidate
	defer p.charge(base.Scheduler().Work())
	explore := func(w *whatif.World, nodes []string, chosen ...remedy) {
		s := &search{asker: a, nodes: nodes, podEditable: a.editable(top), wanted: wanted}
		s.extend(ctx, w, pod, chosen)
		found = append(found, s.found...)
	}
	if g.blocksRollout {
		rollout, _ := workload.RolloutOf(a.state, top)
		found = append(found, candidate{remedies: []remedy{a.allowUnavailable(top, rollout.MaxUnavailable+1)}})
	}
	for _, nodes := range lists.First(lists.Filter(g.rejected, func(nodes []rejectedNode) bool { return !nodes[0].has(downObstacle) }), mostNodeGroups) {
		names := lists.Map(nodes, func(node rejectedNode) string { return node.Node.Name })
		explore(base, names[:1])
		if len(g.pods) > 1 && len(names) > 1 && nodes[0].has(labelObstacle, taintObstacle, cordonObstacle) {
			explore(base, lists.First(names, min(len(g.pods), mostNodesChanged)))
		} else if len(names) > 1 && len(names) <= mostNodesChanged {
			explore(base, names[1:2])
		}
	}
	for _, shape := range g.shapes() {
		w := base.Fork()
		if names, err := w.AddNodes(shape.Like, 1, shape.Zone); err == nil {
			explore(w, names, a.addNodes(shape))
		}
	}
	// A corrected node that is too small for all the pods is worth having more of.
	if shapes := g.shapes(); len(g.pods) > 1 && len(shapes) > 0 {
		for _, c := range lists.Filter(found, func(c candidate) bool { return c.invasiveness() <= correctPod && !g.blocksRollout }) {
			found = append(found, candidate{remedies: append([]remedy{a.addNodes(shapes[0])}, c.remedies...)})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.invasiveness(), b.invasiveness()) })
	return lists.DistinctBy(found, func(c candidate) string { return summaries(c.remedies) })
}

func (s *search) extend(ctx context.Context, w *whatif.World, pod *corev1.Pod, chosen []remedy) {
	if s.steps++; s.steps > mostStepsPerNode || len(chosen) > mostRemedies || w.State().Nodes.Get("", s.nodes[0]) == nil {
		return
	}
	result := w.Scheduler().Check(ctx, pod, s.nodes[0])
	if result.Feasible() {
		if len(chosen) > 0 {
			sched := w.Scheduler()
			s.found = append(s.found, candidate{chosen, len(s.nodes), func(ctx context.Context) []string { return sched.Feasible(ctx, pod) }})
		}
		return
	}
	obstacles := s.inspect(w.Scheduler(), pod).obstacles(result)
	if slices.ContainsFunc(obstacles, func(o obstacle) bool { return o.remedies == nil }) {
		return
	}
	remedies := lists.Filter(obstacles[0].remedies(s.nodes), func(r remedy) bool { return s.allows(r, chosen) })
	slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(a.invasiveness, b.invasiveness) })
	for _, r := range remedies {
		next, edited := w, pod
		if r.editPod != nil {
			edited = pod.DeepCopy()
			r.editPod(&edited.Spec)
		} else if next = w.Fork(); r.rehearse(ctx, next) != nil {
			continue
		}
		s.extend(ctx, next, edited, append(slices.Clip(chosen), r))
	}
}

func (s *search) allows(r remedy, chosen []remedy) bool {
	if !s.wanted(r) || slices.ContainsFunc(chosen, func(earlier remedy) bool { return earlier.summary == r.summary }) {
		return false
	}
	if r.editPod != nil {
		return s.podEditable
	}
	// No command can name a node that does not exist yet.
	onNewNode := len(chosen) > 0 && chosen[0].newNodes != nil
	return !onNewNode || r.invasiveness == deleteDeadNodes || r.invasiveness == relaxOthersRule
}

func (r remedy) rehearse(ctx context.Context, w *whatif.World) error {
	if r.sketch != nil {
		return r.sketch(ctx, w)
	}
	return r.play(ctx, w)
}
