package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// mapNode is a node, and the part that it has in the answer.
type mapNode struct {
	report.MapNode
	target, removable, changed bool
	// gets is what the plan puts on it, and opened is set if the first fix lets a pod onto it.
	gets   []report.Placement
	opened bool
	// obstacles keep the pods in question off it.
	obstacles []report.Obstacle
	// staying says what keeps it from going.
	staying []string
}

// mapNodes are the nodes of a map, by name.
type mapNodes map[string]*mapNode

// named returns a node that is not on the map for an unknown name, so that what is said of it goes nowhere.
func (m mapNodes) named(name string) *mapNode {
	if n := m[name]; n != nil {
		return n
	}
	return &mapNode{}
}

func mapNodesOf(r *report.Report) mapNodes {
	m := mapNodes{}
	for _, node := range r.NodeMap.Nodes {
		m[node.Name] = &mapNode{MapNode: node}
	}
	m.addPlan(r)
	m.addEvidence(r.Workloads)
	m.addVerdicts(r)
	if r.Diff != nil {
		for _, object := range lists.FlatMap(r.Diff.Changes, func(c report.Change) []report.Ref { return c.Objects }) {
			if object.Kind == "Node" {
				m.named(object.Name).changed = true
			}
		}
	}
	return m
}

func (m mapNodes) addPlan(r *report.Report) {
	for _, placement := range placementsOf(r) {
		if m[placement.Node] == nil {
			added := report.MapNode{Name: placement.Node, Zone: placement.Zone, Pool: placement.Pool, Added: true}
			m[placement.Node] = &mapNode{MapNode: added}
		}
		m[placement.Node].gets = append(m[placement.Node].gets, placement)
	}
	fixed := slices.IndexFunc(r.Pods, func(pod report.Pod) bool { return len(pod.Fixes) > 0 })
	if fixed >= 0 && r.Plan == nil {
		for _, name := range inOrderShown(r, r.Pods[fixed].Fixes)[0].Nodes {
			m.named(name).opened = true
		}
	}
}

func (m mapNodes) addEvidence(workloads []report.Workload) {
	var all []*report.Evidence
	for _, w := range workloads {
		all = append(all, w.Placement)
		for _, waiting := range w.Waiting {
			all = append(all, waiting.Evidence)
		}
	}
	for _, e := range all {
		if e == nil {
			continue
		}
		m.named(e.Node).target = true
		for _, group := range e.Rejected {
			for _, name := range group.Nodes {
				n := m.named(name)
				n.obstacles = lists.Distinct(n.obstacles, group.Obstacles)
			}
		}
	}
}

// addVerdicts is for a question about nodes. Its selector is one of nodes, so no pods are in question.
func (m mapNodes) addVerdicts(r *report.Report) {
	if len(r.Nodes) == 0 {
		return
	}
	for _, n := range m {
		n.Holds = 0
	}
	for _, name := range r.Removable {
		m.named(name).removable = true
	}
	named := len(r.Question.Targets) > 0
	for _, status := range r.Nodes {
		n := m.named(status.Name)
		n.target = named || r.Question.Selector != ""
		if named && len(r.Nodes) == 1 {
			n.removable = status.Removable
		}
		if !n.removable {
			n.staying = whyStaying(status)
		}
	}
}

func placementsOf(r *report.Report) []report.Placement {
	if r.Plan == nil {
		return nil
	}
	return r.Plan.Placements
}

func podsOf(placements []report.Placement) (pods int) {
	for _, placement := range placements {
		pods += placement.Pods
	}
	return pods
}

// runsPods reports whether its room means anything.
func (n *mapNode) runsPods() bool { return n.Down == "" && !n.Lost }

func (n *mapNode) full() bool {
	nearlyTaken := func(room *report.MapRoom) bool { return room != nil && room.Percent >= fullPercent }
	return n.runsPods() && slices.ContainsFunc([]*report.MapRoom{n.CPU, n.Memory, n.Pods}, nearlyTaken)
}

func (n *mapNode) obstacleNames() []string {
	names := lists.Map(n.obstacles, func(o report.Obstacle) string { return o.Name })
	return lists.Distinct(names)
}

// details are the lines that a tile unfolds.
func (n *mapNode) details() (lines []string) {
	room := func(resource string, room *report.MapRoom) {
		if room != nil && n.runsPods() {
			lines = append(lines, fmt.Sprintf("%s: %d%% taken, %s free", resource, room.Percent, room.Free))
		}
	}
	if !n.Added {
		lines = append(lines, "Name: "+n.Name)
	}
	if n.Down != "" {
		lines = append(lines, "State: "+n.Down)
	}
	room("CPU", n.CPU)
	room("Memory", n.Memory)
	room("Pods", n.Pods)
	if len(n.Taints) > 0 {
		lines = append(lines, "Taints: "+strings.Join(n.Taints, ", "))
	}
	for _, fault := range n.Faults {
		lines = append(lines, "Fault: "+fault)
	}
	for _, o := range n.obstacles {
		lines = append(lines, "Ruled out by "+o.Name+": "+o.Evidence)
	}
	for _, placement := range n.gets {
		pods := phrase.Count(placement.Pods, "pod") + " of " + phrase.ShortFrom("", placement.Workload)
		lines = append(lines, "In the plan: gets "+pods)
	}
	if len(n.staying) > 0 {
		lines = append(lines, "Why it stays: "+strings.Join(n.staying, "; "))
	}
	return lines
}
