package spread

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// maxEmptyListed keeps an audit's report from holding every node for every workload.
const maxEmptyListed = 20

// topologyKeys lists the topologies of a subject: those asked for, zone, node, and those of its own constraints.
func topologyKeys(nodes *nodeIndex, s *subject, by []string) []string {
	wanted := slices.Concat(by, []string{nodes.zoneKey, hostKey})
	for _, r := range s.revisions {
		for _, constraint := range r.sample().Spec.TopologySpreadConstraints {
			if nodes.keys.Has(constraint.TopologyKey) {
				wanted = append(wanted, constraint.TopologyKey)
			}
		}
	}
	var keys []string
	for _, key := range wanted {
		if key != "" && !slices.ContainsFunc(keys, func(k string) bool { return cluster.SameTopology(key, k) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// eligibleDomains returns the nodes of each domain that counts towards the skew: as the scheduler has them for a
// required constraint, and else those that are allowed for the pods.
func eligibleDomains(nodes *nodeIndex, s *subject, key string, constraints []constraint) map[string][]*corev1.Node {
	var counted map[string][]*corev1.Node
	all := nodes.all.by(key).nodes
	for _, c := range constraints {
		if !c.Hard() || c.Constraint.TopologyKey != key {
			continue
		}
		if counted == nil {
			counted = make(map[string][]*corev1.Node, len(c.Counts))
		}
		for value := range c.Counts {
			name := nodes.domainNamed(key, value)
			counted[name] = all[name]
		}
	}
	if counted == nil {
		return s.allowed.by(key).nodes
	}
	return counted
}

// countTopology counts a subject's pods in each domain of key. It lists the empty domains unless they are more
// than maxEmpty.
func countTopology(nodes *nodeIndex, s *subject, key string, constraints []constraint, maxEmpty int) report.Topology {
	eligible := eligibleDomains(nodes, s, key, constraints)
	held := nodes.byDomain(s.members, key)
	topology := report.Topology{Key: key, Unlabelled: countDomain("", held[""]).Pods, Partial: !nodes.known}
	delete(held, "")
	own := scheduling.SpreadRule{Counts: map[string]int{}}
	for name, members := range held {
		domain := countDomain(name, members)
		if _, isEligible := eligible[name]; isEligible || !nodes.known {
			own.Counts[name] = domain.Pods
		} else {
			domain.Ineligible = true
		}
		topology.Domains = append(topology.Domains, domain)
	}
	if empty := len(eligible) - len(own.Counts); empty > 0 {
		own.Counts[""] = 0 // One stands for all the empty domains.
		if empty > maxEmpty {
			topology.EmptyOmitted = empty
			eligible = nil
		}
		for name := range eligible {
			if held[name] == nil {
				topology.Domains = append(topology.Domains, report.Domain{Name: name})
			}
		}
	}
	slices.SortFunc(topology.Domains, func(x, y report.Domain) int { return cmp.Compare(x.Name, y.Name) })
	topology.Skew = own.Skew()
	if worst := worstConstraints(constraints, key); len(worst) > 0 && nodes.known {
		if worst[0].Skew() != topology.Skew || len(worst) > 1 {
			topology.Skew = worst[0].Skew()
			topology.SkewOf = new(worst[0].revision.owner)
		}
	}
	return topology
}

func countDomain(name string, members []member) report.Domain {
	domain := report.Domain{Name: name}
	for _, m := range members {
		if !isReplica(m) {
			continue
		}
		domain.Pods++
		if m.Ready {
			domain.Ready++
		}
		if m.Pod != nil {
			domain.Members = append(domain.Members, cluster.RefOf(m.Pod))
		}
	}
	return domain
}
