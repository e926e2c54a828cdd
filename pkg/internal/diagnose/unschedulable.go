package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// findings reports on pods of w that wait for the same cause.
func (a Alike) findings(w *Workload) (findings []report.Finding) {
	d := a[0]
	pods := a.Pods()
	example := a.Example()
	add := func(code report.Code, message, remedy string, others ...report.Ref) {
		if message != "" {
			findings = append(findings, w.finding(code, pods, message+example, remedy, others...))
		}
	}
	if d.Unprovisioned != nil {
		return []report.Finding{d.unprovisionedFinding(w, pods)}
	}
	switch keeper := gateKeeper(pods[0]); {
	case d.Held != nil:
	case keeper != "":
		add(report.SchedulingGated, d.Cause(), "Leave the gates to "+keeper+", and check that it runs and what it waits for.")
	case d.Verdict == report.VerdictGated:
		add(report.SchedulingGated, d.Cause(),
			"The controller that set a gate removes it; find out what it waits for, or remove the gate yourself.")
		ungate := `[{"op":"remove","path":"/spec/schedulingGates"}]`
		// What the gate holds the pod back for is not known.
		prove.NotSimulated(action.Patch{Object: cluster.RefOf(pods[0]), Type: types.JSONPatchType, Patch: ungate}).
			Attach(&findings[0], w.exam.Shell)
	case d.GoesToDownNode():
		findings = append(findings, a.downNodeFinding(w))
	case d.Verdict == report.VerdictPreempting:
		findings = append(findings, a.preemptingFinding(w))
	case d.Verdict == report.VerdictUnschedulable:
		add(report.Unschedulable, phrase.Clauses("no node fits", d.causeOnNodes(), d.leavingWords()),
			"Ask about the pod or its workload to see every node's reasons, and fixes.")
		if d.Unschedulable() && len(d.Rejected) > 0 && !d.UnknownScheduler {
			findings[len(findings)-1].Because = "Blocked by " + d.causeOnNodes() + "."
		}
	}
	add(report.NoScheduler, phrase.Prefixed("no scheduler has looked at it, and ", d.NoScheduler),
		"Start that scheduler, or correct spec.schedulerName.")
	if d.Disputed != "" {
		advice := "give the cluster's scheduler configuration with --scheduler-config."
		if d.Inspector.Scheduler.Configured() {
			advice = "check that --scheduler-config is the file that the cluster uses."
		}
		add(report.SchedulerDisagrees, fmt.Sprintf("the cluster's scheduler said %q, which this answer cannot reproduce", d.Disputed),
			"Its message may only be out of date. If it stays, "+advice)
	}
	if !d.Outdated {
		findings = append(findings, d.Scaling.findings(w, pods)...)
	}
	if !d.Unschedulable() || d.Scaling.Helps() || d.Scaling.Awaited() != nil || d.Outdated || d.UnknownScheduler {
		return findings
	}
	add(report.ContradictoryRules, d.Inspector.Contradiction(), "Change the pod's rules; no change to a node can help.")
	findings = append(findings, a.volumeFindings(w)...)
	for _, miss := range lists.OrElse(obstacle.NearMisses(d.Rejected), d.Scaling.nearMisses()) {
		// A group of Cluster Autoscaler's is no object.
		near := slices.DeleteFunc([]report.Ref{miss.Near}, func(ref report.Ref) bool { return ref.Name == "" })
		add(report.NearMiss, miss.Message, miss.Remedy, near...)
	}
	if size := d.TooLarge(); size != nil && !slices.ContainsFunc(d.Scaling.Pools, PoolResult.largeEnough) {
		add(report.LargerThanAnyNode, size.String(), "Lower the request, or add a node that offers enough.")
	} else {
		add(report.Fragmented, fragmented(d), "Move pods so that the free room is on one node, lower the request, or add a node.")
	}
	return findings
}

// gateKeeper names the controller that manages the pod's gates, or returns "" if it has none or that is not known.
func gateKeeper(pod *corev1.Pod) string {
	for _, gate := range pod.Spec.SchedulingGates {
		if keeper := provider.GateKeeper(gate.Name); keeper != "" {
			return keeper
		}
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if len(pod.Spec.SchedulingGates) == 0 || owner == nil ||
		cluster.KindNamed(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()) != nil {
		return ""
	}
	return "the operator of " + owner.Kind + " " + owner.Name
}

// Suitable returns the nodes that pass every filter but resources.
func (d *Diagnosis) Suitable() []obstacle.RejectedNode {
	return d.NodesWhere(func(node obstacle.RejectedNode) bool {
		return len(node.Rejections) == 1 && node.Rejections[0].Plugin == scheduling.NodeResourcesFit
	})
}

// lacking lists the resources of which any of nodes has a shortage that passes test.
func lacking(nodes []obstacle.RejectedNode, test func(obstacle.Shortage) bool) (names []corev1.ResourceName) {
	for _, node := range nodes {
		for _, o := range node.Obstacles {
			if s, is := o.Values.(obstacle.Shortage); is && test(s) && !slices.Contains(names, s.Resource) {
				names = append(names, s.Resource)
			}
		}
	}
	return names
}

// TooLarge is requests that no node could meet even when empty.
type TooLarge struct {
	// Requests each have the most that a node offers. Several are too large only together.
	Requests []obstacle.Shortage
	// Suitable is set if only the nodes that pass the other filters were looked at.
	Suitable bool
}

// TooLarge returns nil if some node would do once empty.
func (d *Diagnosis) TooLarge() *TooLarge {
	nodes := d.Suitable()
	exceeds := func(s obstacle.Shortage) bool { return s.Need > s.Offered }
	size := &TooLarge{Suitable: len(nodes) > 0}
	if !size.Suitable {
		nodes = slices.Collect(d.Nodes())
	}
	for i := range nodes {
		if len(lacking(nodes[i:i+1], exceeds)) == 0 {
			return nil
		}
	}
	for _, name := range lacking(nodes, exceeds) {
		rooms := lists.Map(nodes, func(node obstacle.RejectedNode) obstacle.Shortage { return d.Inspector.Room(node.Node, name) })
		largest := slices.MaxFunc(rooms, func(a, b obstacle.Shortage) int { return cmp.Compare(a.Offered, b.Offered) })
		if exceeds(largest) {
			size.Requests = []obstacle.Shortage{largest}
			break
		}
		size.Requests = append(size.Requests, largest)
	}
	if len(size.Requests) == 0 {
		return nil
	}
	return size
}

// Unoffered reports whether no node has the resource at all.
func (t *TooLarge) Unoffered() bool { return t != nil && t.Requests[0].Offered == 0 }

func (t *TooLarge) String() string {
	needs := phrase.And(lists.Map(t.Requests, func(s obstacle.Shortage) string { return s.Amount(s.Need) + " " + string(s.Resource) }))
	which := "node"
	first := t.Requests[0]
	if t.Suitable {
		which = "suitable node"
	}
	switch {
	case t.Unoffered():
		return fmt.Sprintf("needs %s, which no %s offers", needs, which)
	case len(t.Requests) == 1:
		return fmt.Sprintf("needs %s; the largest %s offers %s when empty", needs, which, first.Amount(first.Offered))
	}
	return fmt.Sprintf("needs %s; no %s offers that much of each", needs, which)
}

// fragmented says how the room that the pod needs is there, but split over nodes, or returns "".
func fragmented(d *Diagnosis) (text string) {
	suitable := d.Suitable()
	nodes := lists.FlatMap(suitable, obstacle.RejectedNode.All)
	if len(nodes) < 2 || len(d.UnreadInputs) > 0 {
		return ""
	}
	for _, name := range lacking(suitable, func(obstacle.Shortage) bool { return true }) {
		var total, most int64
		for _, node := range nodes {
			free := d.Inspector.Room(node, name).Free
			total += max(free, 0)
			most = max(most, free)
		}
		if need := d.Inspector.Requests.Of(name); total < need {
			return ""
		} else if most < need && text == "" {
			text = fmt.Sprintf("needs %s %s; %d suitable nodes have %s free in total, but at most %s on one",
				phrase.Amount(name, need), name, len(nodes), phrase.Amount(name, total), phrase.Amount(name, most))
		}
	}
	return cmp.Or(text,
		fmt.Sprintf("%d suitable nodes together have enough free room, but each of them lacks some resource", len(nodes)))
}

// volumeObstacles are the first few of the claims that keep the pod from every node that it could otherwise use.
func (d *Diagnosis) volumeObstacles() (found []obstacle.Obstacle) {
	if len(d.Rejected) == 0 || len(scheduling.ClaimNames(d.Pods[0])) == 0 {
		return nil
	}
	usable := d.NodesWhere(func(node obstacle.RejectedNode) bool { return !node.SetAside() })
	reaching := d.reachingVolumes()
	if !lists.Every(reaching, obstacle.RejectedNode.SetAside) || len(usable) == 0 && len(reaching) > 0 {
		return nil
	}
	for _, node := range lists.OrElse(usable, slices.Collect(d.Nodes())) {
		for _, o := range node.Obstacles {
			if o.Class == obstacle.Volume && len(found) < 3 && !slices.ContainsFunc(found, o.Like) {
				found = append(found, o)
			}
		}
	}
	return found
}

func (d *Diagnosis) reachingVolumes() []obstacle.RejectedNode {
	return d.NodesWhere(func(node obstacle.RejectedNode) bool { return !node.Has(obstacle.Volume) })
}

// VolumeProblem says how claims keep the pod from every node that it could otherwise use, or returns "".
func (d *Diagnosis) VolumeProblem() string {
	obstacles := d.volumeObstacles()
	if len(obstacles) == 0 {
		return ""
	}
	text := phrase.Clauses(lists.Map(obstacles, func(o obstacle.Obstacle) string { return o.Evidence().Need })...)
	reaching := d.reachingVolumes()
	selected := lists.Except(reaching, func(node obstacle.RejectedNode) bool { return node.Has(obstacle.Labels) })
	reaching = lists.OrElse(selected, reaching)
	if len(reaching) > 0 && lists.Every(reaching, func(node obstacle.RejectedNode) bool { return cluster.Down(node.Node) }) {
		text += ", where " + phrase.Agree(len(reaching), reaching[0].Name()+" is", "the nodes are") + " down"
	}
	return text
}
