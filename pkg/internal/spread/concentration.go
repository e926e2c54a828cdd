package spread

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// checkConcentrations reports ready pods that are all on one node, and all in one zone.
func checkConcentrations(s *subject) {
	checkConcentration(s, report.SingleNode, s.Nodes())
	checkConcentration(s, report.SingleZone, s.Zones())
}

// checkConcentration reports ready pods that one outage would take down together.
func checkConcentration(s *subject, code report.Code, topology report.Topology) {
	at := slices.IndexFunc(topology.Domains, func(d report.Domain) bool { return d.Ready == s.Ready })
	if s.Ready < 2 || at < 0 {
		return
	}
	only := topology.Domains[at]
	key := topology.Key
	noun := phrase.DomainNoun(topology.Key)
	remedy := fmt.Sprintf("Move one to another %s, and keep it there with a topology spread constraint.", noun)
	switch {
	case slices.ContainsFunc(topology.Domains, func(d report.Domain) bool { return d.Name != only.Name && d.Pods > 0 }):
		remedy = fmt.Sprintf("Only the pods in this %s serve. Find out why its other pods do not.", noun)
	case !slices.ContainsFunc(s.allowed.by(key).schedulable, func(name string) bool { return name != only.Name }):
		return
	case !slices.ContainsFunc(s.replicas, replaceable):
		remedy = fmt.Sprintf("Run one more %s another %s; nothing would replace an evicted one.",
			phrase.Preposition(key), noun)
	case s.ownConstraint(key) != nil && s.ownConstraint(key).WhenUnsatisfiable == corev1.ScheduleAnyway:
		remedy = fmt.Sprintf("Move one to another %s. Its constraint is only a preference; DoNotSchedule would make it a rule.", noun)
	case s.ownConstraint(key) != nil:
		remedy = fmt.Sprintf("Move one to another %s. Its constraint is checked only when a pod is scheduled.", noun)
	}
	message := fmt.Sprintf("All %d ready pods of %s are %s.", s.Ready, s.name(), phrase.InDomain(key, only.Name))
	f := s.flag(code, message, remedy, only.Members...)
	f.unevenBy = key
	f.harmless = s.expendable
}

// flagUnusedZones reports pods whose zone rule is met by the only zone with nodes. offer says where pools could add some.
func (s *subject) flagUnusedZones(only report.Domain, offer string) *finding {
	message := fmt.Sprintf("All %d ready pods of %s are %s. That meets its zone rule, which counts only zones with nodes; %s.",
		s.Ready, s.name(), phrase.InDomain(s.Zones().Key, only.Name), offer)
	f := s.flag(report.SingleZone, message,
		"Set minDomains: 2 on the constraint, with DoNotSchedule. New pods then wait for a node in another zone.", only.Members...)
	f.harmless = s.expendable
	return f
}
