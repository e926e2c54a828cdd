package scheduling

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// Without returns a scheduler in which pod has no node yet, and the pod as it is there.
func (s *Scheduler) Without(pod *corev1.Pod) (*Scheduler, *corev1.Pod) {
	if pod.Spec.NodeName == "" {
		return s, pod
	}
	fork := s.Fork()
	unplaced := *pod
	fork.Delete(cluster.RefOf(pod))
	unplaced.Spec.NodeName = ""
	unplaced.Status.NominatedNodeName = ""
	return fork, &unplaced
}

// Explain runs every filter on every node, scores all that fit, and otherwise tries preemption.
// A placed pod is taken off its node first.
func (s *Scheduler) Explain(ctx context.Context, pod *corev1.Pod) (*Decision, error) {
	s, pod = s.Without(pod)
	return beginCycle(ctx, s, pod).explain(ctx, s.nodes.list)
}

// ExplainPinned is Explain without the nodes that the pod rules out by name, as a DaemonSet's pod does.
func (s *Scheduler) ExplainPinned(ctx context.Context, pod *corev1.Pod) (*Decision, error) {
	s, pod = s.Without(pod)
	c := beginCycle(ctx, s, pod)
	if pinned := c.candidates(); len(pinned) > 0 {
		return c.explain(ctx, pinned)
	}
	return c.explain(ctx, s.nodes.list)
}

func (c *cycle) explain(ctx context.Context, nodes []fwk.NodeInfo) (*Decision, error) {
	for _, filter := range c.profile.filters {
		if _, refused := c.refusals[filter.Name()]; refused || !c.skipped.Has(filter.Name()) {
			c.Checked = append(c.Checked, filter.Name())
		}
	}
	c.Nodes = make([]NodeResult, len(nodes))
	feasible := c.engine.ranking.reset()
	for i, node := range c.search(nodes) {
		c.Nodes[i] = NodeResult{Node: node.Node(), Rejections: c.everyRejection(ctx, inSlot(i, node))}
		if c.Nodes[i].Feasible() {
			c.Nodes[i].Scores = map[string]int64{}
			feasible.add(inSlot(i, node))
		} else {
			c.count(c.Nodes[i].Rejections[0].Reasons, 1)
		}
	}
	c.choose(ctx, feasible)
	if nominated := c.Result(c.pod.Status.NominatedNodeName); c.Node != "" && nominated != nil && nominated.Feasible() {
		c.settleOn(nominated.Node.Name)
	}
	c.preempt(ctx)
	return c.Decision, ctx.Err()
}

// Decide finds a node for the pod as quickly as it can, or else tries preemption. A caller who knows that
// all other nodes refuse the pod may name those to look among.
func (s *Scheduler) Decide(ctx context.Context, pod *corev1.Pod, among ...string) (*Decision, error) {
	s, pod = s.Without(pod)
	s.nodes.reindex() // worth it only here, since many pods are decided in a row
	c := beginCycle(ctx, s, pod)
	c.among = among
	nominated := s.nodes.get(pod.Status.NominatedNodeName)
	if nominated != nil && c.refusal == nil && c.firstRejection(ctx, alone(nominated)) == nil {
		c.settleOn(nominated.Node().Name)
		return c.Decision, ctx.Err()
	}
	if feasible := c.findFeasible(ctx); len(feasible.nodes) == 1 && c.Failure == "" {
		c.settleOn(feasible.totals[0].Name)
	} else {
		c.choose(ctx, feasible)
	}
	c.preempt(ctx)
	return c.Decision, ctx.Err()
}

// RefusedIn reports whether an ancestor finds neither a node nor victims for the pod. Forks keep the answer for one
// another, so it is not counted as the Work of the one that happens to ask first.
func (s *Scheduler) RefusedIn(ctx context.Context, ancestor *Scheduler, pod *corev1.Pod) (bool, error) {
	fork := ancestor.Fork()
	e := engineOf(s)
	defer func(work int) { e.work = work }(e.work)
	fork.owner = s.owner
	decision, err := fork.Decide(ctx, pod)
	return decision.Node == "" && decision.Preemption == nil, err
}

// Feasible lists the nodes that the pod fits as they are.
func (s *Scheduler) Feasible(ctx context.Context, pod *corev1.Pod) []string {
	s, pod = s.Without(pod)
	c := beginCycle(ctx, s, pod)
	var feasible []string
	for i, node := range c.search(c.candidates()) {
		if c.firstRejection(ctx, inSlot(i, node)) == nil {
			feasible = append(feasible, node.Node().Name)
		}
	}
	return feasible
}

// Check runs every filter on one node, which must exist.
func (s *Scheduler) Check(ctx context.Context, pod *corev1.Pod, node string) NodeResult {
	s, pod = s.Without(pod)
	info := s.nodes.get(node)
	return NodeResult{Node: info.Node(), Rejections: beginCycle(ctx, s, pod).everyRejection(ctx, alone(info))}
}

// findFeasible returns the nodes to score. If there are none, it counts the reasons.
func (c *cycle) findFeasible(ctx context.Context) *ranking {
	nodes := c.search(c.candidates())
	feasible := c.engine.ranking.reset()
	work := c.engine.work
	wanted := c.sampleSize(len(nodes))
	stride := strideThrough(len(nodes))
	for i := 0; i < len(nodes) && len(feasible.nodes) < wanted; i++ {
		slot := i
		if wanted < len(nodes) {
			c.sampling.cursor = (c.sampling.cursor + stride) % len(nodes)
			slot = c.sampling.cursor
		}
		node := inSlot(slot, nodes[slot])
		if status := c.firstRejection(ctx, node); status != nil {
			feasible.rejected = append(feasible.rejected, status)
		} else {
			feasible.add(node)
		}
	}
	c.sampling.note(len(nodes), wanted, len(feasible.nodes))
	if len(feasible.nodes) > 0 {
		if len(nodes) > SearchedWhole {
			c.engine.work = work // nearly all of its results were kept, so cycleWork covers it
		}
		return feasible
	}
	if c.refusal != nil {
		c.count(c.refusal.Reasons(), len(c.nodes.list))
	} else if len(nodes) < len(c.nodes.list) {
		c.count([]string{"node(s) didn't match Pod's node affinity/selector"}, len(c.nodes.list)-len(nodes))
	}
	for _, status := range feasible.rejected {
		c.count(status.Reasons(), 1)
	}
	return feasible
}
