package ownership

import (
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/netpol"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// missedPeers reports the peers of network policies that match nothing, and were probably meant to.
func (a *audit) missedPeers() []report.Finding {
	m := a.matches
	matcher := netpol.NewMatcher(a.state, m.index)
	var findings []report.Finding
	for _, s := range m.selectors {
		policy, isPolicy := s.object.(*networkingv1.NetworkPolicy)
		// A policy that covers no pod stops no traffic, and is reported as that.
		if !isPolicy || len(s.sets) == 0 {
			continue
		}
		for _, miss := range matcher.Misses(policy) {
			findings = append(findings, a.mendBy(peerMatchesNothing(s, miss), policy))
		}
	}
	return findings
}

func peerMatchesNothing(policy *podSelector, miss netpol.Miss) report.Finding {
	workloads := lists.Map(policy.sets, workloadOf)
	covered := lists.Distinct(workloads)
	near := phrase.ShortFrom(policy.ref.Namespace, miss.Near)
	way := "from"
	effect := fmt.Sprintf("%s reach %s", near, few(covered))
	if miss.Direction == netpol.Egress {
		way = "to"
		effect = fmt.Sprintf("%s reach %s", few(covered), near)
	}
	return report.PeerMatchesNothing.Explained(
		fmt.Sprintf("%s allows traffic %s %s, but there are no such pods.", phrase.Short(policy.ref), way, miss.Peer),
		fmt.Sprintf("%s has %s, so this peer does not let %s.", near, miss.Label, effect),
		fmt.Sprintf("If %s is meant, change the peer to %s.", near, miss.Label),
		lists.Distinct([]report.Ref{policy.ref}, covered, []report.Ref{miss.Near}, cluster.RefsOf(podsOf(policy.sets)))...)
}

// peers lists whom a policy admits.
func (d describer) peers(policy *networkingv1.NetworkPolicy) []report.Peer {
	var all []report.Peer
	for _, direction := range netpol.Directions(policy) {
		rules := netpol.Rules(policy, direction)
		if len(rules) == 0 {
			all = append(all, report.Peer{Direction: string(direction), Peer: "no one"})
		}
		for _, rule := range rules {
			entry := report.Peer{Direction: string(direction), Peer: "anyone", Ports: rule.PortNames()}
			if len(rule.Peers) == 0 {
				all = append(all, entry)
			}
			for _, peer := range rule.Peers {
				entry.Peer = peer.String()
				entry.Pods = d.countPeer(peer)
				all = append(all, entry)
			}
		}
	}
	return all
}

func (d describer) countPeer(peer netpol.Peer) *int {
	pods, known := peer.PodsIn(d.state, d.matches.index)
	if known {
		return new(len(pods))
	}
	if peer.Block == nil && !peer.Pods.Empty() {
		d.gaps.add(report.GapPeers, "could not check whether there are "+peer.String()+"; `who-owns -A` looks everywhere")
	}
	return nil
}

// admits words whom a policy lets in, or if it isolates only egress, where it lets its pods go.
func admits(policy *networkingv1.NetworkPolicy) string {
	direction := netpol.Ingress
	verb := "admits "
	if !netpol.Isolates(policy, direction) {
		direction = netpol.Egress
		verb = "allows "
	}
	rules := netpol.Rules(policy, direction)
	if len(rules) == 0 {
		return verb + "no one"
	}
	return verb + phrase.Few(lists.Map(rules, netpol.Rule.String))
}
