package autoscaling

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// Situation is the cluster as a simulation has changed it.
type Situation struct {
	State *cluster.State
	// LostZones can have no new node.
	LostZones sets.Set[string]
	// Copies counts the nodes that were added like each of the real ones.
	Copies map[string]int
	// Undecided holds, by node, the proposals of this turn. Until Karpenter has chosen their machines, it counts the
	// largest that each could be against the limits.
	Undecided map[string]Proposal

	// census is worked out once for all node groups.
	census func() census
}

// Situation returns one with no lost zones and no copies. It holds until state next changes.
func (a *Autoscalers) Situation(state *cluster.State) Situation {
	return Situation{
		State: state, Copies: map[string]int{}, Undecided: map[string]Proposal{},
		census: sync.OnceValue(func() census { return a.count(state, state.Nodes.In("")) }),
	}
}

// census is Cluster Autoscaler's count of some nodes.
type census struct {
	nodes, unready int
	// lost counts those of the unready that only the simulation has made so.
	lost int
	// milliCPU and memory are their capacity.
	milliCPU, memory int64
}

// count follows updateReadinessStats of upstream's clusterstate. It counts nodes as they are in state.
func (a *Autoscalers) count(state *cluster.State, nodes []*corev1.Node) census {
	var c census
	for _, listed := range nodes {
		node := state.Nodes.Get("", listed.Name)
		if node == nil {
			continue
		}
		read := a.origin.Nodes.Get("", node.Name)
		c.nodes++
		c.milliCPU += capacityIn(node, corev1.ResourceCPU)
		c.memory += capacityIn(node, corev1.ResourceMemory)
		switch {
		case !unready(node):
		case read == nil || !unready(read):
			c.unready++
			c.lost++
		case state.Now.Sub(node.CreationTimestamp.Time) > startLimit: // a younger one has only not started yet
			c.unready++
		}
	}
	return c
}

// unready follows upstream's GetNodeReadiness, which also counts a node with a full disk or no network as unready.
func unready(node *corev1.Node) bool {
	return cluster.Down(node) || slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeDiskPressure || taint.Key == corev1.TaintNodeNetworkUnavailable
	})
}

// lost reports whether the zone can have no new node.
func (p *Pool) lost(s Situation, zone string) bool {
	return s.LostZones.Has(zone) || p.all.survey().deadZones.Has(zone)
}
