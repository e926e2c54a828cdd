package spread

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (l *lossSimulator) auditsWhole() bool {
	return l.audit && len(l.nodes.all.nodes) <= limits.NodesAuditedWhole
}

// mustPlayWhole reports whether an audit would have to skip some outages of a topology, if it played each alone.
func (l *lossSimulator) mustPlayWhole(outages []*outage) bool {
	var cost whatif.Effort
	for _, o := range outages {
		cost += l.costOfOwn(o)
	}
	return l.auditsWhole() && cost > l.effort
}

// playWhole loses each domain of a topology once, unless the loss of its zone has decided all of its outages.
func (l *lossSimulator) playWhole(ctx context.Context, outages []*outage) error {
	l.overspent = true
	var open []*outage
	for _, o := range outages {
		if zone := l.zoneAround(o); zone != nil && l.fitsWithout(zone, o) {
			o.Fit = report.FitAll
			o.Replaced = o.Displaced
		} else {
			open = append(open, o)
		}
	}
	if outages[0].Key == hostKey {
		return l.loseEachNode(ctx, open)
	}
	for _, together := range lists.Group(open, (*outage).domain) {
		l.loseAll(ctx, together)
	}
	return l.wait()
}

// loseEachNode starts from the settled cluster, so that the pods which wait now are not placed again for each node.
func (l *lossSimulator) loseEachNode(ctx context.Context, outages []*outage) error {
	if len(outages) == 0 {
		return nil
	}
	settled := l.world.Fork()
	if err := settled.Settle(ctx); err != nil {
		return err
	}
	ofNodes := *l
	ofNodes.world = settled
	ofNodes.displaced = settled.Replacements().UIDs()
	for _, together := range lists.Group(outages, (*outage).domain) {
		ofNodes.start(ctx, together, func(world *whatif.World) error {
			return world.LoseOneOfMany(ctx, together[0].Domain)
		})
	}
	return ofNodes.wait()
}

// zoneAround returns the subject's outage of the zone that a lost node is in, or nil.
func (l *lossSimulator) zoneAround(o *outage) *outage {
	if o.Key != hostKey {
		return nil
	}
	for _, zone := range o.subject.outages {
		if cluster.IsZone(zone.Key) && zone.Domain == l.nodes.domainOf(zone.Key, o.Domain) {
			return zone
		}
	}
	return nil
}

// fitsWithout reports whether the pods of a lost node were seen to fit with its whole zone gone. That leaves less room
// for more pods. It proves nothing of pods whose rules count domains or need other pods.
func (l *lossSimulator) fitsWithout(zone, node *outage) bool {
	proven := zone.Fit == report.FitAll && zone.Reason == "" && zone.ByHand == 0 && !zone.alone
	return proven && !l.world.Scheduler().Configured() && !slices.ContainsFunc(node.pods, dependsOnDomains)
}

func dependsOnDomains(pod *corev1.Pod) bool {
	required := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule }
	return len(cluster.RequiredPodAffinity(&pod.Spec)) > 0 || slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, required)
}
