package scheduling

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

const (
	// SearchedWhole is the size up to which the scheduler scores every node that fits.
	SearchedWhole = 100
	// wholeSearches is for how many pods in a row Decide scores every node that fits, and so agrees with Explain.
	wholeSearches = 100
	// sampledSearches is for how many pods in a row it scores as large a share as the scheduler would, and smallSample
	// how many nodes it scores after that. Which nodes are in a sample is chance in a real cluster too, and the best of
	// so many fills nodes and zones about as evenly. Whether a pod fits anywhere does not depend on it.
	sampledSearches = 1000
	smallSample     = 16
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

// nodesToFind is how many feasible nodes end a search of so many, as in upstream's numFeasibleNodesToFind.
func (p *profile) nodesToFind(nodes int) int {
	percentage := cmp.Or(p.percentage, max(50-nodes/125, 5))
	return max(nodes*percentage/100, SearchedWhole)
}

// sampleSize is how many feasible nodes end this search of so many.
func (c *cycle) sampleSize(nodes int) int {
	if c.searches <= wholeSearches || nodes <= SearchedWhole {
		return nodes
	}
	// A small sample would often miss the few nodes that a pod prefers.
	affinity := ptr.Deref(c.pod.Spec.Affinity, corev1.Affinity{})
	prefers := affinity.NodeAffinity != nil && len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 ||
		len(cluster.PreferredPodAffinity(&c.pod.Spec)) > 0
	if c.searches > sampledSearches && !prefers && !c.Configured() {
		return smallSample
	}
	return c.profile.nodesToFind(nodes)
}

// findFeasible returns the nodes to score. If there are none, it counts the reasons.
func (c *cycle) findFeasible(ctx context.Context) *ranking {
	nodes := c.search(c.candidates())
	feasible := c.engine.ranking.reset()
	work := c.engine.work
	c.searches++
	wanted := c.sampleSize(len(nodes))
	for i := 0; i < len(nodes) && len(feasible.nodes) < wanted; i++ {
		slot := i
		if wanted < len(nodes) {
			// Neighbours by name tend to share a zone; a prime stride visits every node and mixes them.
			const stride = 1_000_003
			c.cursor = (c.cursor + stride) % len(nodes)
			slot = c.cursor
		}
		node := inSlot(slot, nodes[slot])
		if status := c.firstRejection(ctx, node); status != nil {
			feasible.rejected = append(feasible.rejected, status)
		} else {
			feasible.add(node)
		}
	}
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

// SampleNodes has this scheduler and its later forks score only a small sample of a large cluster's nodes. It is for one of
// many runs that only ask whether pods fit.
func (s *Scheduler) SampleNodes() { s.searches = max(s.searches, sampledSearches) }
