package question

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// launched lists the nodes that autoscalers added, or finished adding, in the what-if.
func launched(world *whatif.World) (nodes []report.Launched) {
	for _, launch := range world.Cloud().Launches() {
		if !launch.Asked && !launch.Doubtful() {
			nodes = append(nodes, report.Launched{Node: launch.Node, Pool: launch.Pool.Name, UnderWay: launch.UnderWay})
		}
	}
	return nodes
}

// nodesComing reports, pool by pool, the pods in question that have a node only because an autoscaler adds one.
func (q *Question) nodesComing() (findings []report.Finding) {
	if len(q.World.Cloud().Launches()) == 0 {
		return nil
	}
	needsNode := q.podsThatNeedNodes()
	byPool := func(launch whatif.Launch) string { return launch.Pool.String() }
	promised := lists.Except(q.World.Cloud().Launches(), func(l whatif.Launch) bool { return l.Asked || l.Doubtful() })
	for _, launches := range lists.Group(promised, byPool) {
		var pods []*corev1.Pod
		var unseen []string
		nodes := 0
		for _, launch := range launches {
			if on := lists.Filter(q.World.Scheduler().On(launch.Node).Pods(), needsNode.Has); len(on) > 0 {
				pods = append(pods, on...)
				unseen = lists.Distinct(unseen, launch.Proposal.Unseen)
				nodes++
			}
		}
		if nodes == 0 {
			continue
		}
		growth := diagnose.Growth{Pool: launches[0].Pool, Nodes: nodes, Pods: pods, Unseen: unseen}
		findings = append(findings, growth.Finding(q.State, q.Scope.Namespace))
	}
	return findings
}

// doubtfulNodes says which of the pods in question have a node only if one comes that cannot be promised.
func (q *Question) doubtfulNodes() (gaps []report.Gap) {
	cloud := q.World.Cloud()
	doubtful := lists.Filter(cloud.Launches(), whatif.Launch.Doubtful)
	if len(doubtful) == 0 {
		return nil
	}
	needsNode := q.podsThatNeedNodes()
	for _, alike := range lists.Group(doubtful, whatif.Launch.Doubt) {
		var owners []report.Ref
		for _, launch := range alike {
			for _, pod := range lists.Filter(q.World.Scheduler().On(launch.Node).Pods(), needsNode.Has) {
				owners = append(owners, q.State.RootOwner(pod))
			}
		}
		if len(owners) > 0 {
			who := phrase.Few(phrase.ShortsFrom(q.Scope.Namespace, lists.Distinct(owners)))
			gaps = append(gaps, report.Gap{Subject: report.GapNewNodes, Message: "one may come for " + who + ", but " + alike[0].Doubt()})
		}
	}
	return gaps
}

// podsThatNeedNodes holds the pods in question, but for those that are tied to a node and so come with it.
func (q *Question) podsThatNeedNodes() sets.Set[*corev1.Pod] {
	return sets.New(lists.Except(q.PodsIn(q.State), cluster.TiedToNode)...)
}

// loseZones keeps autoscalers out of the zones that are lost as such. A zone outlives the loss of its nodes by name.
func loseZones(world *whatif.World, state *cluster.State, without []string) {
	for _, value := range without {
		if zone, named := strings.CutPrefix(value, whatif.ZonePrefix); named && !strings.ContainsAny(zone, "=(") {
			world.Cloud().LoseZone(zone)
			continue
		}
		selector := zoneSelector(value)
		if selector == nil {
			continue
		}
		for _, node := range state.Nodes.In("") {
			if zone := cluster.Zone(node); zone != "" && selector.Matches(labels.Set(node.Labels)) {
				world.Cloud().LoseZone(zone)
			}
		}
	}
}

// zoneSelector parses a label selector that speaks of zones alone. It returns nil for any other value.
func zoneSelector(value string) labels.Selector {
	selector, err := labels.Parse(value)
	if err != nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	if !lists.Every(requirements, func(r labels.Requirement) bool { return provider.RepeatsZone(r.Key()) }) {
		return nil
	}
	return selector
}
