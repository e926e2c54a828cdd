package scheduling

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

const (
	// SearchedWhole is the size up to which the scheduler scores every node that fits.
	SearchedWhole = 100
	// sampleSize is how many nodes Decide scores in a larger cluster, where the scheduler too scores
	// only a sample.
	sampleSize = 8
)

// Without returns a scheduler in which pod has no node yet, and the pod as it is there.
func (s *Scheduler) Without(pod *corev1.Pod) (*Scheduler, *corev1.Pod) {
	if pod.Spec.NodeName == "" {
		return s, pod
	}
	fork, unplaced := s.Fork(), *pod
	fork.Delete(cluster.RefOf(pod))
	unplaced.Spec.NodeName, unplaced.Status.NominatedNodeName = "", ""
	return fork, &unplaced
}

// Explain runs every filter on every node, scores all that fit, and otherwise tries preemption.
// A placed pod is taken off its node first.
func (s *Scheduler) Explain(ctx context.Context, pod *corev1.Pod) (*Decision, error) {
	s, pod = s.Without(pod)
	return s.begin(ctx, pod).explain(ctx, s.nodes.list)
}

// ExplainPinned is Explain without the nodes that the pod rules out by name, as a DaemonSet's pod does.
func (s *Scheduler) ExplainPinned(ctx context.Context, pod *corev1.Pod) (*Decision, error) {
	s, pod = s.Without(pod)
	c := s.begin(ctx, pod)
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
	var feasible []fwk.NodeInfo
	for i, node := range nodes {
		c.Nodes[i] = NodeResult{Node: node.Node(), Rejections: c.everyRejection(ctx, node)}
		if c.Nodes[i].Feasible() {
			feasible = append(feasible, node)
		} else {
			c.count(c.Nodes[i].Rejections[0].Reasons, 1)
		}
	}
	for _, scored := range c.choose(ctx, feasible) {
		result := c.Result(scored.Name)
		result.Score, result.Scores = scored.TotalScore, make(map[string]int64, len(scored.Scores))
		for _, part := range scored.Scores {
			result.Scores[part.Name] = part.Score
		}
	}
	if nominated := c.pod.Status.NominatedNodeName; c.Node != "" && slices.Contains(feasible, fwk.NodeInfo(c.nodes.get(nominated))) {
		c.Node, c.Tied = nominated, []string{nominated}
	}
	c.preempt(ctx)
	return c.Decision, ctx.Err()
}

// Decide finds a node for the pod as quickly as it can, or else tries preemption. A caller who knows that
// all other nodes refuse the pod may name those to look among.
func (s *Scheduler) Decide(ctx context.Context, pod *corev1.Pod, among ...string) (*Decision, error) {
	s, pod = s.Without(pod)
	s.nodes.reindex() // worth it only here, since many pods are decided in a row
	c := s.begin(ctx, pod)
	c.among = among
	if nominated := s.nodes.get(pod.Status.NominatedNodeName); nominated != nil && c.refusal == nil && c.firstRejection(ctx, nominated) == nil {
		c.Node, c.Tied = nominated.Node().Name, []string{nominated.Node().Name}
		return c.Decision, ctx.Err()
	}
	switch feasible := c.sample(ctx); {
	case len(feasible) == 1 && c.Failure == "":
		c.Node, c.Tied = feasible[0].Node().Name, []string{feasible[0].Node().Name}
	default:
		c.choose(ctx, feasible)
	}
	c.preempt(ctx)
	return c.Decision, ctx.Err()
}

// Feasible lists the nodes that the pod fits as they are.
func (s *Scheduler) Feasible(ctx context.Context, pod *corev1.Pod) []string {
	s, pod = s.Without(pod)
	c := s.begin(ctx, pod)
	var feasible []string
	for _, node := range c.candidates() {
		if c.firstRejection(ctx, node) == nil {
			feasible = append(feasible, node.Node().Name)
		}
	}
	return feasible
}

// Check runs every filter on one node, which must exist.
func (s *Scheduler) Check(ctx context.Context, pod *corev1.Pod, node string) NodeResult {
	s, pod = s.Without(pod)
	info := s.nodes.get(node)
	return NodeResult{Node: info.Node(), Rejections: s.begin(ctx, pod).everyRejection(ctx, info)}
}

// sample returns the nodes that fit: all of them in a small cluster, a few in a large one.
func (c *cycle) sample(ctx context.Context) []fwk.NodeInfo {
	nodes := c.candidates()
	if c.refusal != nil {
		c.count(c.refusal.Reasons(), len(c.nodes.list))
	} else if len(nodes) < len(c.nodes.list) {
		c.count([]string{"node(s) didn't match Pod's node affinity/selector"}, len(c.nodes.list)-len(nodes))
	}
	large := len(nodes) > SearchedWhole
	var feasible []fwk.NodeInfo
	for i := range nodes {
		node := nodes[i]
		if large {
			// Neighbours by name tend to share a zone; a prime stride visits every node and mixes them.
			const stride = 1_000_003
			c.cursor = (c.cursor + stride) % len(nodes)
			node = nodes[c.cursor]
		}
		if status := c.firstRejection(ctx, node); status != nil {
			c.count(status.Reasons(), 1)
		} else {
			feasible = append(feasible, node)
		}
		if large && (len(feasible) == sampleSize || len(feasible) > 0 && i >= SearchedWhole) {
			break
		}
	}
	return feasible
}
