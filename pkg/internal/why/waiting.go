package why

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// findForWaiting reports on groups that wait for the same cause. The first speaks for all.
func (a *asker) findForWaiting(s *subject, cause []*group) {
	g, pods := cause[0], podsOf(cause)
	who, refs := s.who(pods), s.refs(pods)
	add := func(code report.Code, message, remedy string, others ...report.Ref) *report.Finding {
		a.find(code.Finding(who+": "+message+".", remedy, slices.Concat(refs, others)...))
		return &a.answer.Report.Findings[len(a.answer.Report.Findings)-1]
	}
	switch g.verdict {
	case report.VerdictGated:
		add(report.SchedulingGated, g.cause(), "The controller that set a gate removes it; find out what it waits for, or remove the gate yourself.").
			Commands = []string{a.Shell.On("patch", refs[0], "--type", "json", "-p", `[{"op":"remove","path":"/spec/schedulingGates"}]`)}
	case report.VerdictPreempting:
		var victims []report.Ref
		if g.decision.Preemption != nil {
			victims = cluster.RefsOf(g.decision.Preemption.Victims)
		}
		add(report.Preempting, g.cause(), "Wait for the victims to go, or add room so that none has to.", victims...)
	case report.VerdictUnschedulable:
		add(report.Unschedulable, "no node fits; "+g.cause(), "Ask about the pod or its workload to see every node's reasons, and fixes.")
	default:
	}
	if g.unserved != "" {
		add(report.NoScheduler, "no scheduler has looked at it, and "+g.unserved, "Start that scheduler, or correct spec.schedulerName.")
	}
	if g.disputed != "" {
		add(report.SchedulerDisagrees, fmt.Sprintf("the cluster's scheduler said %q, which this answer cannot reproduce", g.disputed), a.disagreementRemedy())
	}
	if !g.proven() {
		return
	}
	if text := g.in.contradiction(); text != "" {
		add(report.ContradictoryRules, text, "Change the pod's rules; no change to a node can help.")
	}
	if text := g.volumeProblem(); text != "" {
		claims := lists.Map(lists.Distinct(scheduling.ClaimNames(g.pods[0])), func(name string) report.Ref { return cluster.PersistentVolumeClaim.Ref(s.ref.Namespace, name) })
		add(report.VolumeUnavailable, text, "Provide the volume where the pod can run, or bring back the nodes that can reach it.", claims...)
	}
	for _, miss := range g.nearMisses() {
		add(report.NearMiss, miss.message, miss.remedy, miss.near)
	}
	if text := g.tooLarge(); text != "" {
		add(report.LargerThanAnyNode, text, "Lower the request, or add a node that offers enough.")
	} else if text := g.fragmented(); text != "" {
		add(report.Fragmented, text, "Move pods so that the free room is on one node, lower the request, or add a node.")
	}
}

func (a *asker) disagreementRemedy() string {
	if a.World.Scheduler().Configured() {
		return "Its message may only be out of date. If it stays, check that --scheduler-config is the file that the cluster uses."
	}
	return "Its message may only be out of date. If it stays, give the cluster's scheduler configuration with --scheduler-config."
}

// nearMisses returns the slips that keep the pods off nodes which their labels otherwise point to.
func (g *group) nearMisses() []nearMiss {
	var misses []nearMiss
	told := map[string]bool{}
	for _, nodes := range g.rejected {
		obstacles := nodes[0].obstacles
		meantForPod := !slices.ContainsFunc(obstacles, func(o obstacle) bool { return o.kind == labelObstacle && !o.slipOnly() })
		for _, o := range obstacles {
			if len(o.misses) > 0 && !told[o.label] && (meantForPod || o.kind != taintObstacle) {
				misses, told[o.label] = append(misses, o.misses...), true
			}
		}
	}
	return misses
}

// suitable returns the nodes that pass every filter but resources.
func (g *group) suitable() []rejectedNode {
	return lists.Filter(g.allRejected(), func(node rejectedNode) bool {
		return len(node.Rejections) == 1 && node.Rejections[0].Plugin == scheduling.NodeResourcesFit
	})
}

func (g *group) room(node rejectedNode, name corev1.ResourceName) (free, offered int64) {
	return g.in.sched.Room(g.in.pod, node.Node.Name, name)
}

// tooLarge says which request no suitable node could meet even when empty, or returns "".
func (g *group) tooLarge() string {
	nodes, which := g.suitable(), "suitable node"
	if len(nodes) == 0 {
		nodes, which = g.allRejected(), "node"
	}
	beyond := func(node rejectedNode) []corev1.ResourceName {
		if rejection := node.RejectedBy(scheduling.NodeResourcesFit); rejection != nil {
			return lists.Filter(rejection.Lacking(), func(name corev1.ResourceName) bool {
				_, offered := g.room(node, name)
				return g.in.requests.Of(name) > offered
			})
		}
		return nil
	}
	if len(nodes) == 0 || !lists.Every(nodes, func(node rejectedNode) bool { return len(beyond(node)) > 0 }) {
		return ""
	}
	names := lists.Distinct(lists.FlatMap(nodes, beyond))
	needs := func(name corev1.ResourceName) string {
		return amountWords(name, g.in.requests.Of(name)) + " " + string(name)
	}
	for _, name := range names {
		most := slices.Max(lists.Map(nodes, func(node rejectedNode) int64 { _, offered := g.room(node, name); return offered }))
		if most == 0 {
			return fmt.Sprintf("needs %s, which no %s offers", needs(name), which)
		} else if most < g.in.requests.Of(name) {
			return fmt.Sprintf("needs %s; the largest %s offers %s when empty", needs(name), which, amountWords(name, most))
		}
	}
	return fmt.Sprintf("needs %s; no %s offers that much of each", phrase.And(lists.Map(names, needs)), which)
}

// fragmented says how the room that the pod needs is there, but split over nodes, or returns "".
func (g *group) fragmented() string {
	nodes := g.suitable()
	if len(nodes) < 2 || len(g.doubts) > 0 {
		return ""
	}
	var text string
	for _, name := range lists.Distinct(lists.FlatMap(nodes, func(node rejectedNode) []corev1.ResourceName { return node.Rejections[0].Lacking() })) {
		var total, most int64
		for _, node := range nodes {
			free, _ := g.room(node, name)
			total, most = total+max(free, 0), max(most, free)
		}
		need := g.in.requests.Of(name)
		if total < need {
			return ""
		}
		if most < need {
			text = cmp.Or(text, fmt.Sprintf("needs %s %s; %d suitable nodes have %s free in all, but at most %s on one",
				amountWords(name, need), name, len(nodes), amountWords(name, total), amountWords(name, most)))
		}
	}
	return cmp.Or(text, fmt.Sprintf("%d suitable nodes have enough of each resource free in all, but none has enough of every one", len(nodes)))
}

// volumeProblem says how claims keep the pod from every node that it could otherwise use, or returns "".
func (g *group) volumeProblem() string {
	all := g.allRejected()
	usable := lists.Filter(all, func(node rejectedNode) bool {
		return !node.has(labelObstacle, taintObstacle, cordonObstacle, downObstacle)
	})
	reaching := lists.Filter(all, func(node rejectedNode) bool { return !node.has(volumeObstacle) })
	if len(all) == 0 || len(scheduling.ClaimNames(g.in.pod)) == 0 ||
		!lists.Every(usable, func(node rejectedNode) bool { return node.has(volumeObstacle) }) || len(usable) == 0 && len(reaching) > 0 {
		return ""
	}
	if len(usable) == 0 {
		usable = all
	}
	var needs []string
	for _, node := range usable {
		for _, o := range lists.Filter(node.obstacles, func(o obstacle) bool { return o.kind == volumeObstacle }) {
			needs = append(needs, o.need)
		}
	}
	text := phrase.Clauses(lists.First(lists.Distinct(needs), 3)...)
	reaching = lists.OrElse(lists.Filter(reaching, func(node rejectedNode) bool { return !node.has(labelObstacle) }), reaching)
	if len(reaching) > 0 && lists.Every(reaching, func(node rejectedNode) bool { return cluster.Down(node.Node) }) {
		text += fmt.Sprintf(", where %s down", phrase.Agree(len(reaching), reaching[0].Node.Name+" is", "the nodes are"))
	}
	return text
}
