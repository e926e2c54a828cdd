package spread

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// domainKey names one domain of one topology.
type domainKey struct{ key, name string }

// outage is the loss of one domain for one subject, while it is worked out.
type outage struct {
	report.Loss
	subject *subject
	nodes   *nodeIndex
	// pods holds the subject's active pods there.
	pods []*corev1.Pod
	// staying holds those of them that stay on their dead nodes.
	staying []*corev1.Pod
	// abandoned counts those that nothing replaces.
	abandoned int
	// These go with the Reason why not all fit.
	remedy string
	cause  obstacle.Class
	edits  []obstacle.Remedy
	// capped is the node that they would get, were its pool allowed to grow.
	capped *whatif.Offer
	// alone is set if only the subject's pods were placed again, and preempted if pods are those that gave way to
	// the domain's.
	alone, preempted bool
}

func (o *outage) domain() domainKey { return domainKey{o.Key, o.Domain} }

func byTopology(outages []*outage) [][]*outage {
	return lists.Group(outages, func(o *outage) string { return o.Key })
}

// outagesOf lists one for each domain that has one of the subject's pods. To lose a cluster's only zone or worker is
// no news, so that is left out.
func outagesOf(nodes *nodeIndex, s *subject) (outages []*outage) {
	live := lists.Filter(s.members, func(m member) bool { return isReplica(m) && (m.Ready || !nodes.state.NodeDown(m.Node)) })
	for _, topology := range s.Topologies {
		held := nodes.byDomain(live, topology.Key)
		first := len(outages)
		for _, domain := range topology.Domains {
			if len(held[domain.Name]) == 0 || nodes.holdsAllWorkers(topology.Key, domain.Name) {
				continue
			}
			o := &outage{subject: s, nodes: nodes}
			o.Loss = report.Loss{Key: topology.Key, Domain: domain.Name, ReadyLost: domain.Ready}
			o.count(held[domain.Name])
			outages = append(outages, o)
		}
		slices.SortStableFunc(outages[first:], func(x, y *outage) int { return y.ReadyLost - x.ReadyLost })
	}
	return outages
}

// count sorts the members in the lost domain into those that need another node, and those that nothing replaces.
func (o *outage) count(members []member) {
	podsKnown := o.nodes.state.Knows(cluster.Pod, o.subject.Object.Namespace)
	for _, m := range members {
		if m.Pod == nil {
			// An endpoint whose pod was not read may well have a controller.
			if !podsKnown {
				o.Displaced++
			}
			continue
		}
		o.pods = append(o.pods, m.Pod)
		if replaceable(m.Pod) {
			o.Displaced++
		} else if !cluster.TiedToNode(m.Pod) {
			o.abandoned++
		}
	}
	o.Fit = report.FitAll
	if o.Displaced > 0 {
		o.Fit = report.FitUnknown
	} else if o.abandoned > 0 {
		o.Reason = "no controller replaces them"
	}
}

// reportLosses fills in Losses and Exposure, and flags the worst that leaves pods without a node.
func (s *subject) reportLosses() {
	if len(s.outages) == 0 {
		return
	}
	largest := slices.MinFunc(s.outages, func(x, y *outage) int {
		// Of equal losses, that of a node is the likelier.
		return cmp.Or(y.ReadyLost-x.ReadyLost, x.compare(y), lists.TrueFirst(x.Key == hostKey, y.Key == hostKey))
	})
	largest.Worst = true
	// Of equal losses, that of a zone says more: it covers those of its nodes.
	decisive := slices.MinFunc(s.outages, func(x, y *outage) int { return cmp.Or(x.graver(y), x.compare(y)) })
	decisive.Decisive = true
	s.Exposure = decisive.exposure()
	for _, outages := range byTopology(s.outages) {
		slices.SortStableFunc(outages, (*outage).compare)
		for _, o := range outages {
			s.Losses = append(s.Losses, o.Loss)
			if o.ControlPlaneLost {
				s.flagControlPlane(o)
			} else if o.Fit == report.FitNotAll {
				s.failed = append(s.failed, o)
			}
		}
	}
	s.outages = nil
	if len(s.failed) == 0 {
		return
	}
	slices.SortStableFunc(s.failed, (*outage).graver)
	worst := s.failed[0]
	alike := lists.Count(s.failed[1:], func(o *outage) bool { return o.Key == worst.Key })
	s.shortfall = s.add(worst.shortfall(worst.pods).Foreseen(alike))
	// What befalls some of a workload's pods is reported for the workload.
	s.shortfall.harmless = s.part || !worst.exposure().Lasting()
}

// flagControlPlane reports an outage that no change to the subject would mend. All subjects share one finding of it.
func (s *subject) flagControlPlane(o *outage) {
	f := s.add(drain.ControlPlaneLoss(s.Object, o.Loss))
	f.about = topic{key: o.Key, selector: o.Domain}
	f.harmless = s.part || !o.exposure().Lasting()
}

// shortfall is for an outage whose pods do not all fit. Its finding is about the subject, and then these pods.
func (o *outage) shortfall(pods []*corev1.Pod) drain.Shortfall {
	objects := append([]report.Ref{o.subject.Object}, cluster.RefsOf(pods)...)
	return drain.Shortfall{Loss: o.Loss, Name: o.subject.name(), Remedy: o.remedy, Objects: objects}
}

// unplaced counts the pods that are known to get no node.
func (o *outage) unplaced() int {
	if o.Fit != report.FitNotAll {
		return 0
	}
	return o.Displaced - o.Replaced
}

// compare puts the worse first: the one that leaves more pods without a node, or takes more that serve.
func (o *outage) compare(other *outage) int {
	drains := []report.Drain{report.DrainBlocked, report.DrainUnknown, report.DrainGradual, report.DrainAllowed}
	return cmp.Or(other.unplaced()-o.unplaced(), other.ReadyLost-o.ReadyLost,
		slices.Index(drains, o.Drain)-slices.Index(drains, other.Drain))
}
