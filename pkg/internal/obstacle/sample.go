package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
)

// In a large incident, thousands of pods are each rejected by every node. But the nodes are of few kinds, and those of
// one kind that the filters reject in the same words have the same obstacles. So only the nearest are looked into.

// SampledNodes is how many alike nodes are looked into. It is more than a screen names, or a fix changes.
const SampledNodes = 11

// NodeKinds numbers nodes by all that a rule reads of them, but for their names and their pods. The zero value is ready.
type NodeKinds struct {
	byNode map[*corev1.Node]int
	byKey  map[string]int
}

func (k *NodeKinds) of(node *corev1.Node) int {
	if kind, known := k.byNode[node]; known {
		return kind
	}
	if k.byNode == nil {
		k.byNode = map[*corev1.Node]int{}
		k.byKey = map[string]int{}
	}
	key := kindKey(node)
	if _, known := k.byKey[key]; !known {
		k.byKey[key] = len(k.byKey)
	}
	k.byNode[node] = k.byKey[key]
	return k.byNode[node]
}

func kindKey(node *corev1.Node) string {
	labels := maps.Clone(node.Labels)
	for key := range labels {
		if namesNode(key) && labels[key] == node.Labels[corev1.LabelHostname] || key == corev1.LabelHostname {
			labels[key] = ""
		}
	}
	offered := scheduling.AmountsOf(node.Status.Allocatable)
	return fmt.Sprintf("%q %q %v %v %v %v %v %q", labels, TaintWords(node.Spec.Taints), node.Spec.Unschedulable,
		offered.Names(), lists.Map(offered.Names(), offered.Of), cluster.Down(node), status.KubeletSays(node) != "", faultOf(node))
}

func namesNode(key string) bool { return key == corev1.LabelHostname || provider.RepeatsHostname(key) }

// RejectedSample is Rejected with only the nearest SampledNodes of alike nodes. The others are in a StandsFor.
func (in *Inspector) RejectedSample(results []scheduling.NodeResult, kinds *NodeKinds) [][]RejectedNode {
	if len(results) <= SampledNodes {
		return in.Rejected(results)
	}
	var sample []RejectedNode
	for _, alike := range in.groupAlike(results, kinds) {
		if len(alike) > SampledNodes {
			in.sortByShortage(alike)
		}
		for _, result := range lists.First(alike, SampledNodes) {
			sample = append(sample, in.Reject(*result))
		}
		if len(alike) > SampledNodes {
			sample[len(sample)-1].StandsFor = lists.Map(alike[SampledNodes:], func(r *scheduling.NodeResult) *corev1.Node { return r.Node })
		}
	}
	slices.SortFunc(sample, func(a, b RejectedNode) int { return cmp.Compare(a.Name(), b.Name()) })
	return NearestFirst(sample)
}

// groupAlike gathers the nodes that do not fit and are sure to have the same obstacles.
func (in *Inspector) groupAlike(results []scheduling.NodeResult, kinds *NodeKinds) [][]*scheduling.NodeResult {
	byKindAlone := map[string]bool{}
	for _, r := range in.rules {
		holds := r.byKindAlone != nil && r.byKindAlone(in)
		for _, plugin := range r.plugins {
			byKindAlone[plugin] = holds
		}
	}
	var groups [][]*scheduling.NodeResult
	ofKind := map[int][]int{}
	for i := range results {
		result := &results[i]
		if result.Feasible() {
			continue
		}
		kind := kinds.of(result.Node)
		_, drained := slices.BinarySearch(in.drained, result.Node.Name)
		if drained {
			kind = -kind - 1
		}
		at := slices.IndexFunc(ofKind[kind], func(group int) bool { return sameRejections(groups[group][0], result) })
		if at >= 0 {
			group := ofKind[kind][at]
			groups[group] = append(groups[group], result)
			continue
		}
		if lists.Every(result.Rejections, func(r scheduling.Rejection) bool { return byKindAlone[r.Plugin] }) {
			ofKind[kind] = append(ofKind[kind], len(groups))
		}
		groups = append(groups, []*scheduling.NodeResult{result})
	}
	return groups
}

func sameRejections(a, b *scheduling.NodeResult) bool {
	return slices.EqualFunc(a.Rejections, b.Rejections, func(a, b scheduling.Rejection) bool {
		return a.Plugin == b.Plugin && slices.Equal(a.Reasons, b.Reasons)
	})
}

// sortByShortage puts alike nodes in the order of their Distance, in which only their free room differs.
func (in *Inspector) sortByShortage(alike []*scheduling.NodeResult) {
	rejection := alike[0].RejectedBy(scheduling.NodeResourcesFit)
	if rejection == nil {
		return
	}
	type ranked struct {
		result  *scheduling.NodeResult
		shortBy float64
	}
	lacking := rejection.Lacking()
	nodes := make([]ranked, len(alike))
	for i, result := range alike {
		nodes[i].result = result
		for _, name := range lacking {
			nodes[i].shortBy += in.Room(result.Node, name).share()
		}
	}
	slices.SortStableFunc(nodes, func(a, b ranked) int { return cmp.Compare(a.shortBy, b.shortBy) })
	for i, node := range nodes {
		alike[i] = node.result
	}
}

func alwaysByKind(*Inspector) bool { return true }

// labelsByKind is false if the pod's rules tell nodes apart by their names.
func labelsByKind(in *Inspector) bool {
	rules := in.labels()
	all := slices.Concat(rules.selector, slices.Concat(rules.terms...), slices.Concat(rules.enforced...))
	return !slices.ContainsFunc(all, requirement.readsName)
}

func (r requirement) readsName() bool { return r.onName || namesNode(r.Key) }

// volumesByKind is false if one rejection may be about different claims on different nodes of one kind.
func volumesByKind(in *Inspector) bool {
	for _, name := range scheduling.ClaimNames(in.Pod) {
		claim := in.state.PersistentVolumeClaims.Get(in.Pod.Namespace, name)
		if claim == nil {
			continue
		}
		bound := in.state.PersistentVolumes.Get("", claim.Spec.VolumeName)
		if bound == nil {
			return false
		}
		if affinity := bound.Spec.NodeAffinity; affinity != nil && slices.ContainsFunc(slices.Concat(termsOf(affinity.Required)...), requirement.readsName) {
			return false
		}
	}
	return true
}

// spreadByKind is false if each node is a domain of its own.
func spreadByKind(in *Inspector) bool {
	constraints := in.Pod.Spec.TopologySpreadConstraints
	byNode := func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule && namesNode(c.TopologyKey)
	}
	// Without any, the constraints are the scheduler's own.
	return len(constraints) > 0 && !slices.ContainsFunc(constraints, byNode)
}

// All returns the node, and those that it stands for.
func (n RejectedNode) All() []*corev1.Node { return append([]*corev1.Node{n.Node}, n.StandsFor...) }

// CountNodes counts some rejected nodes, and those that they stand for.
func CountNodes(nodes []RejectedNode) int {
	count := len(nodes)
	for _, node := range nodes {
		count += len(node.StandsFor)
	}
	return count
}
