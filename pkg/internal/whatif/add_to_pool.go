package whatif

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

func (c Cloud) addCandidate(pool *autoscaling.Pool, candidate autoscaling.Candidate) string {
	name := c.store.generateName(cluster.Node, "", path.Base(pool.Name)+"-")
	c.nodes.join(named(c.resized(candidate.Node), name, candidate.Model), candidate.Model)
	return name
}

// AddToPool adds nodes to the pool of that name, whatever its limits, and returns their names.
func (c Cloud) AddToPool(name string, count int, zone string) ([]string, error) {
	var known []string
	for _, pool := range c.Pools() {
		known = append(known, pool.Name)
		switch {
		case pool.Name != name:
		case len(pool.Nodes) > 0:
			return c.addAcrossZones(pool.Nodes, count, zone)
		case pool.NodePool != nil:
			return c.addToEmptyPool(pool, count, zone)
		default:
			return nil, fmt.Errorf("needs a node to copy, and none is known to be in %s", pool)
		}
	}
	var members []*corev1.Node
	for _, node := range c.store.origin.state.Nodes.In("") {
		if pool := provider.PoolOf(node.Labels).Name; pool == name && name != "" {
			members = append(members, node)
		} else if pool != "" && !slices.Contains(known, pool) {
			known = append(known, pool)
		}
	}
	if len(members) > 0 {
		return c.addAcrossZones(members, count, zone)
	}
	if nearest, found := phrase.Nearest(name, known); found {
		return nil, fmt.Errorf("matches no pool; did you mean pool/%s?", nearest)
	}
	return nil, fmt.Errorf("matches no pool; the cluster has %s", cmp.Or(phrase.Few(known), "none"))
}

// addAcrossZones copies the first member of each zone in turn, as a pool grows, unless a zone is given.
func (c Cloud) addAcrossZones(members []*corev1.Node, count int, zone string) (names []string, _ error) {
	if count < 0 || count > MaxAddedNodes {
		return nil, errNodeCount
	}
	models := lists.DistinctBy(lists.OrElse(lists.Except(members, cluster.Down), members), cluster.Zone)
	if zone != "" {
		models = models[:1]
	}
	for i := range count {
		names = append(names, c.addLike(models[i%len(models)], 1, zone)...)
	}
	return names, nil
}

func (c Cloud) addToEmptyPool(pool *autoscaling.Pool, count int, zone string) (names []string, _ error) {
	if count < 0 || count > MaxAddedNodes {
		return nil, errNodeCount
	}
	pod := &corev1.Pod{}
	if zone != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelTopologyZone: zone}
	}
	proposal := pool.Propose(c.situation(), pod, autoscaling.Attempts(pod)[0])
	for _, reason := range proposal.Reasons {
		switch reason.Cause.(type) {
		case autoscaling.Mismatch, autoscaling.NoMachine:
			return nil, fmt.Errorf("asks for a node that %s cannot have: %s", pool, reason.Cause)
		}
	}
	for i := range count {
		names = append(names, c.addCandidate(pool, proposal.Candidates[i%len(proposal.Candidates)]))
	}
	if len(c.size) > 0 {
		c.store.gap(cluster.NodePool.Resource,
			"%s has no node to copy; for resources that you did not specify, its smallest machine is assumed", pool)
		return names, nil
	}
	for _, name := range names {
		c.noteLaunch(Launch{Node: name, Pool: pool, Asked: true, Proposal: proposal})
	}
	c.store.gap(cluster.NodePool.Resource,
		"%s has no node to copy; its new nodes are assumed to be as large as their pods need, within what the pool allows", pool)
	return names, nil
}
