package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// DownNodes returns the nodes that are down and have a part in what is wrong with an examined workload.
func (w *Workload) DownNodes() []*corev1.Node {
	nodes := lists.FlatMap(w.Waiting, func(d *Diagnosis) []*corev1.Node { return d.Outage })
	onDownNode := lists.Filter(w.Active(), w.exam.State.OnDownNode)
	stranded := lists.Except(onDownNode, cluster.TiedToNode)
	stranded = append(stranded, w.onDownNodes()...)
	for _, problem := range w.Problems {
		if _, failed := problem.(NotStarted); !failed {
			stranded = append(stranded, problem.Affects()...)
		}
	}
	for _, name := range lists.Filter(NodesOf(stranded), w.exam.State.NodeDown) {
		nodes = append(nodes, w.exam.State.Nodes.Get("", name))
	}
	return nodes
}

// couldUse reports whether a node that is down is large enough for the pods, or may still count for their spread.
// Otherwise its outage is not why they wait.
func (d *Diagnosis) couldUse(node *corev1.Node) bool {
	if d.waitsForSpread() {
		return true
	}
	for name, wanted := range resourcehelper.PodRequests(d.Pods[0], resourcehelper.PodResourcesOptions{}) {
		if wanted.Cmp(node.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return true
}

func (d *Diagnosis) waitsForSpread() bool {
	return slices.ContainsFunc(d.summary.obstacles(), func(o obstacle.Obstacle) bool { return o.Cause.Reason == report.ReasonTopologySpread })
}

// outageBehind returns the nodes that are down and are why some pods wait. That the pods could use such a node is not
// enough: they could use any new one too.
func (e *Examiner) outageBehind(d *Diagnosis) []*corev1.Node {
	if d.GoesToDownNode() {
		return []*corev1.Node{e.State.Nodes.Get("", d.Decision.Node)}
	}
	if len(d.DownNodes) == 0 || d.waitsForSpread() || !d.hasLiveChoice() {
		return d.DownNodes
	}
	return lists.Filter(d.DownNodes, func(node *corev1.Node) bool {
		return slices.ContainsFunc(d.Pods, func(pod *corev1.Pod) bool { return e.mayHaveDisplaced(node, pod) })
	})
}

// hasLiveChoice reports whether a node that is up would take the pods if it were empty.
func (d *Diagnosis) hasLiveChoice() bool {
	for node := range d.Nodes() {
		closed := node.Has(obstacle.NodeState, obstacle.Cordon, obstacle.Labels, obstacle.Taint, obstacle.Volume)
		if !closed && !cluster.Down(node.Node) && d.couldUse(node.Node) {
			return true
		}
	}
	return false
}

// mayHaveDisplaced reports whether a waiting pod may be the replacement of one that went down with the node.
func (e *Examiner) mayHaveDisplaced(node *corev1.Node, pod *corev1.Pod) bool {
	outage, _ := cluster.OutageOf(node)
	if refused := e.Observer.Pod(pod).Symptom.Since; !refused.IsZero() && refused.Time.Before(outage.Since) && cluster.ReportedOn(pod) {
		return false
	}
	if e.WhatIf != nil {
		return true // The outage is what was asked about.
	}
	rootOwner := e.Index.RootOwner(pod)
	if slices.ContainsFunc(e.Index.Pods(rootOwner), e.State.OnDownNode) {
		return true
	}
	if owner := e.State.Get(rootOwner); owner != nil && !outage.Since.IsZero() && owner.GetCreationTimestamp().After(outage.Since) {
		return false
	}
	// Pods stay on a dead node until someone clears them away. After that, whose they were is not known.
	return lists.Every(e.World.Scheduler().On(node.Name).Pods(), cluster.TiedToNode)
}

// NodesDown names once the outage behind the problems of workloads, if there is one.
func (e *Examiner) NodesDown(workloads ...*Workload) []report.Finding {
	nodes := lists.FlatMap(workloads, (*Workload).DownNodes)
	if e.AllNodes && e.WhatIf == nil {
		nodes = append(nodes, lists.Filter(e.State.Nodes.In(""), func(node *corev1.Node) bool {
			return cluster.Down(node) && e.Observer.Node(node).Troubled()
		})...)
	}
	nodes = lists.Distinct(nodes)
	// A node that says why it is not ready is left to NodesNotReady.
	nodes = lists.Except(nodes, func(node *corev1.Node) bool { return status.KubeletSays(node) != "" })
	if len(nodes) == 0 {
		return nil
	}
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	objects := cluster.RefsOf(nodes)
	for _, w := range workloads {
		if len(w.DownNodes()) > 0 {
			objects = append(objects, w.Ref)
		}
	}
	finding := e.outageFinding(nodes, objects)
	finding.Severity = e.severityOf(nodes, workloads)
	return []report.Finding{finding}
}

// Down reports those of the nodes that are down: the unreachable ones apart from those that are not ready.
func (e *Examiner) Down(nodes []*corev1.Node) (findings []report.Finding) {
	unreachable := func(node *corev1.Node) bool { return e.State.Unreachable(node.Name) }
	down := lists.Filter(nodes, cluster.Down)
	for _, alike := range lists.Group(down, unreachable) {
		findings = append(findings, e.outageFinding(alike, cluster.RefsOf(alike)))
	}
	return findings
}

func (e *Examiner) outageFinding(nodes []*corev1.Node, objects []report.Ref) report.Finding {
	const remedy = "Bring the machines back, or replace them. Keep the taints: they report the outage."
	summary, start := outageWords(e, nodes)
	if start == "" {
		return report.NodesDown.Finding(summary, remedy, objects...)
	}
	return report.NodesDown.Explained(summary, start, remedy, objects...)
}

// outageWords says only what is true of each of the nodes, which may be down in different ways and since different times.
// start says when it began, or is "".
func outageWords(e *Examiner, nodes []*corev1.Node) (summary, start string) {
	who, nodes := nameDownNodes(e.State, nodes)
	outages := lists.Map(nodes, outageOf)
	bySince := func(a, b cluster.Outage) int { return a.Since.Compare(b.Since) }
	first := slices.MinFunc(outages, bySince)
	last := slices.MaxFunc(outages, bySince)
	how := first.String()
	if !lists.Every(outages, func(other cluster.Outage) bool { return other.Unreachable == first.Unreachable }) {
		how = "down"
	}
	now := e.State.Now
	have := phrase.Agree(len(nodes), "has", "have")
	// The nodes of one outage are marked over some time, as their leases run out.
	const together = 2 * time.Minute
	switch {
	case e.WhatIf != nil && !last.Since.Before(now):
		return fmt.Sprintf("%s would be %s.", who, how), ""
	case first.Since.IsZero():
		return fmt.Sprintf("%s %s %s.", who, phrase.Agree(len(nodes), "is", "are"), how), ""
	case last.Since.Sub(first.Since) > together:
		return fmt.Sprintf("%s %s been %s for %s to %s.", who, have, how, phrase.Age(now, last.Since), phrase.Age(now, first.Since)), ""
	}
	start = "That began at " + first.Since.UTC().Format("15:04 UTC") + "."
	return fmt.Sprintf("%s %s been %s for %s.", who, have, how, phrase.Age(now, first.Since)), start
}

func outageOf(node *corev1.Node) cluster.Outage {
	outage, _ := cluster.OutageOf(node)
	return outage
}

// nameDownNodes names the nodes with the place that they share. If all of that place are down in the same way, it
// speaks of all, and returns those.
func nameDownNodes(state *cluster.State, nodes []*corev1.Node) (who string, named []*corev1.Node) {
	who = phrase.Few(cluster.Names(nodes))
	key := sharedLabel(state, nodes)
	if key == "" {
		return who, nodes
	}
	value := nodes[0].Labels[key]
	place := key + "=" + value
	if cluster.Zone(nodes[0]) == value {
		place = phrase.Domain(corev1.LabelTopologyZone, value)
	}
	there := lists.Filter(state.Nodes.In(""), func(node *corev1.Node) bool { return node.Labels[key] == value })
	downAlike := func(node *corev1.Node) bool {
		return cluster.Down(node) && outageOf(node).Unreachable == outageOf(nodes[0]).Unreachable
	}
	switch {
	case len(there) > 1 && state.Knows(cluster.Node, "") && lists.Every(there, downAlike):
		return fmt.Sprintf("All %d nodes of %s", len(there), place), there
	case len(nodes) > 3:
		return fmt.Sprintf("%d nodes of %s", len(nodes), place), nodes
	}
	return phrase.Agree(len(nodes), "Node ", "Nodes ") + who + " of " + place, nodes
}

// sharedLabel finds the label that best tells the nodes that are down from those that are up, or "".
func sharedLabel(state *cluster.State, down []*corev1.Node) (best string) {
	all := state.Nodes.In("")
	fewestUp := len(all)
	zones := []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}
	// Nearly all nodes share these, or none do.
	useless := []string{corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable}
	for _, key := range append(zones, slices.Sorted(maps.Keys(down[0].Labels))...) {
		same := func(node *corev1.Node) bool { return node.Labels[key] == down[0].Labels[key] }
		if down[0].Labels[key] == "" || slices.Contains(useless, provider.CurrentName(key)) || !lists.Every(down, same) {
			continue
		}
		// Some label always has fewer nodes than the zone. It says more only if several are down, and none is up.
		up := lists.Count(all, func(node *corev1.Node) bool { return same(node) && !cluster.Down(node) })
		if up < fewestUp && (best == "" || up == 0 && len(down) > 1) {
			best = key
			fewestUp = up
		}
	}
	return best
}
