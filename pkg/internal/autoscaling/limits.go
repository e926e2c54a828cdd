package autoscaling

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// used is what counts against the limits: the pool's nodes, the claims that have none yet, and whatever else its
// status counts. It is nil for a pool without limits.
func (p nodePool) used(s Situation) amounts {
	if len(p.NodePool.Spec.Limits) == 0 {
		return nil
	}
	used := p.held(s)
	before := p.held(Situation{State: p.all.origin})
	for name, reported := range amountsOf(p.NodePool.Status.Resources) {
		used[name] += max(reported-before[name], 0)
	}
	return used
}

func (p nodePool) held(s Situation) amounts {
	held := amounts{}
	state := s.State
	for _, node := range state.Nodes.In("") {
		if node.Labels[provider.KarpenterPoolLabel] != p.Name || node.DeletionTimestamp != nil {
			continue
		}
		proposal, undecided := s.Undecided[node.Name]
		for name := range p.NodePool.Spec.Limits {
			if undecided {
				held[name] += proposal.largest[name]
			} else {
				held[name] += capacityIn(node, name)
			}
		}
	}
	for _, starting := range p.all.survey().starting {
		if starting.Pool == p.Name && state.Nodes.Get("", starting.Node.Name) == nil {
			held.add(capacityOf(starting.Node))
		}
	}
	return held
}

// passed lists the limits that used plus more would exceed.
func (p nodePool) passed(used, more amounts) (limits []AtLimit) {
	set := amountsOf(p.NodePool.Spec.Limits)
	for _, name := range set.names() {
		if used[name]+more[name] > set[name] {
			limits = append(limits, AtLimit{name, more[name], used[name], set[name]})
		}
	}
	return limits
}

// LimitsFor returns each limit that the pool's nodes in state exceed, raised to the amount that they use.
func (p *Pool) LimitsFor(state *cluster.State) corev1.ResourceList {
	pool := newNodePool(p)
	raised := corev1.ResourceList{}
	for _, limit := range pool.passed(pool.used(Situation{State: state}), nil) {
		raised[limit.Resource] = *phrase.Quantity(limit.Resource, limit.Used)
	}
	return raised
}
