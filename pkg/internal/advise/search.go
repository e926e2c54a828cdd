package advise

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// candidates returns what might place the group's pods, least invasive first.
func (a *Adviser) candidates(ctx context.Context, eval *evaluator, g *group) []candidate {
	if !g.searched {
		g.searched = true
		g.candidates = a.seek(ctx, eval, g, func(obstacle.RemedyKind) bool { return true })
	}
	return g.candidates
}

// seek returns the candidates that hold only wanted kinds of remedy.
func (a *Adviser) seek(ctx context.Context, eval *evaluator, g *group, wanted func(obstacle.RemedyKind) bool) []candidate {
	if g.Outdated {
		return []candidate{{remedies: []obstacle.Remedy{g.Replacement()}}}
	}
	if a.scratch == nil {
		a.scratch = whatif.New(eval.base.Scheduler().Fork())
	}
	defer eval.effort.Meter(a.scratch)()
	s := &search{exam: a.exam, podEditable: editable(a.exam.State, g.rootOwner) || operated(a.exam.State, g.rootOwner), wanted: wanted}
	s.found = promotions(a.exam.State, g)
	if g.BlocksRollout {
		rollout, _ := workload.RolloutOf(a.exam.State, g.rootOwner)
		looser := allowUnavailable(a.exam.State, g.rootOwner, rollout.MaxUnavailable+1)
		s.found = append(s.found, candidate{remedies: []obstacle.Remedy{looser}})
	}
	if remedies := g.Priority(); remedies != nil && s.podEditable && wanted(obstacle.RaisePriority) {
		s.found = append(s.found, candidate{remedies: remedies})
	}
	if remedies := g.Preference(); remedies != nil && s.podEditable && wanted(obstacle.RelaxRule) {
		s.found = append(s.found, candidate{remedies: remedies})
	}
	if remedies := g.ClaimCorrection(); remedies != nil && wanted(obstacle.OtherClaim) {
		s.found = append(s.found, candidate{remedies: remedies})
	}
	for _, nodes := range targetsOf(g) {
		s.clear(ctx, a.scratch, g.Pods[0], nodes)
	}
	s.found = append(s.found, poolCandidates(ctx, eval, g, *s)...)
	shapes := g.models.shapes(ctx, eval.probes, g.Pods[0])
	for _, shape := range shapes {
		w := a.scratch.Fork()
		if names, err := w.Cloud().AddNodes(shape.Like, 1, shape.Zone); err == nil {
			s.clear(ctx, w, g.Pods[0], names, newNode(shape))
		}
	}
	// A corrected node that is too small for all the pods is worth having more of.
	for _, c := range s.found {
		if len(g.Pods) > 1 && len(shapes) > 0 && !g.BlocksRollout && c.rank() <= rankOf(obstacle.CorrectPod, 0) {
			s.found = append(s.found, candidate{remedies: append([]obstacle.Remedy{newNode(shapes[0])}, c.remedies...)})
		}
	}
	return ranked(s.found)
}

func newNode(shape action.AddNodes) obstacle.Remedy {
	return obstacle.Remedy{Kind: obstacle.AddNodes, Action: shape, Summary: adding(shape).summary}
}

// targetsOf picks the sets of nodes that are worth clearing, the nearest to fitting first.
func targetsOf(g *group) (targets [][]string) {
	up := lists.Except(g.Rejected, func(alike []obstacle.RejectedNode) bool { return alike[0].Has(obstacle.NodeState) })
	for _, alike := range lists.First(up, limits.NodeGroups) {
		names := lists.Map(lists.First(alike, limits.NodesChanged), obstacle.RejectedNode.Name)
		targets = append(targets, names[:1])
		switch {
		case len(names) == 1:
		case len(g.Pods) > 1 && alike[0].Has(obstacle.Labels, obstacle.Taint, obstacle.Cordon):
			targets = append(targets, lists.First(names, len(g.Pods)))
		case len(alike) <= limits.NodesChanged:
			targets = append(targets, names[1:2])
		}
	}
	return targets
}

// search clears a node of one obstacle after another. The scheduler is asked again after each, since
// a remedy may remove other obstacles or bring new ones.
type search struct {
	exam        *diagnose.Examiner
	podEditable bool
	// onlyPods is set for a node that no command could name.
	onlyPods bool
	wanted   func(obstacle.RemedyKind) bool
	found    []candidate
	// nodes are changed together; the first stands for them.
	nodes []string
	steps int
}

func (s *search) clear(ctx context.Context, w *whatif.World, pod *corev1.Pod, nodes []string, chosen ...obstacle.Remedy) {
	s.nodes = nodes
	s.steps = 0
	s.extend(ctx, w, pod, chosen)
}

func (s *search) extend(ctx context.Context, w *whatif.World, pod *corev1.Pod, chosen []obstacle.Remedy) {
	s.steps++
	if s.steps > limits.StepsPerNode || len(chosen) > limits.Remedies || w.State().Nodes.Get("", s.nodes[0]) == nil {
		return
	}
	result := w.Scheduler().Check(ctx, pod, s.nodes[0])
	if result.Feasible() {
		if len(chosen) > 0 {
			s.found = append(s.found, candidate{chosen, len(s.nodes), pod, w.Scheduler()})
		}
		return
	}
	obstacles := s.exam.Inspect(w.Scheduler(), pod).Reject(result).Obstacles
	if !lists.Every(obstacles, obstacle.Obstacle.Remediable) {
		return
	}
	remedies := lists.Filter(obstacles[0].Remedies(s.nodes), func(r obstacle.Remedy) bool { return s.allows(r, chosen) })
	slices.SortStableFunc(remedies, func(a, b obstacle.Remedy) int {
		return cmp.Compare(rankOf(a.Kind, a.Degree), rankOf(b.Kind, b.Degree))
	})
	for _, r := range remedies {
		if next, edited, changed := sketch(ctx, w, pod, r); changed {
			s.extend(ctx, next, edited, append(slices.Clip(chosen), r))
		}
	}
}

// sketch gives a remedy its direct effect, and runs no controller.
func sketch(ctx context.Context, w *whatif.World, pod *corev1.Pod, r obstacle.Remedy) (*whatif.World, *corev1.Pod, bool) {
	change := r.Action
	switch {
	case r.Others != nil:
		change = action.DeletePods(cluster.RefsOf(r.Others))
	case r.Edit != nil:
		edited := withEdit(pod, r).(*corev1.Pod)
		return w, edited, !equality.Semantic.DeepEqual(&edited.Spec, &pod.Spec)
	}
	w = w.Fork()
	return w, pod, change.Play(ctx, w) == nil
}

func (s *search) allows(r obstacle.Remedy, chosen []obstacle.Remedy) bool {
	if !s.wanted(r.Kind) {
		return false
	}
	if r.Edit != nil && r.Others == nil {
		return s.podEditable
	}
	if s.onlyPods {
		return false
	}
	// No command can name a node that does not exist yet.
	onNewNode := len(chosen) > 0 && chosen[0].Kind == obstacle.AddNodes
	return !slices.ContainsFunc(chosen, func(earlier obstacle.Remedy) bool { return sameRemedy(earlier, r) }) &&
		(!onNewNode || r.Kind == obstacle.DeleteDeadNodes || r.Kind == obstacle.RelaxOthersRule)
}
