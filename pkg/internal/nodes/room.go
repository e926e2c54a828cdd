package nodes

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// roomOf adds up the cpu, memory and GPUs of some nodes, and their slots for pods.
func roomOf(scheduler *scheduling.Scheduler, nodes ...*corev1.Node) []report.Room {
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
	for _, node := range nodes {
		for name, amount := range node.Status.Capacity {
			if provider.IsGPU(name) && !amount.IsZero() && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names[2:])
	return lists.Map(append(names, corev1.ResourcePods), func(name corev1.ResourceName) report.Room {
		var requested, allocatable int64
		for _, node := range nodes {
			free, offered := scheduler.On(node.Name).Room(anyPod, name)
			requested += offered - free
			allocatable += offered
		}
		return report.Room{
			Unknown:  !scheduler.State().Knows(cluster.Pod, ""),
			Resource: string(name), Percent: int(100 * requested / max(allocatable, 1)),
			Requested: *phrase.Quantity(name, requested), Allocatable: *phrase.Quantity(name, allocatable),
		}
	})
}

// anyPod has no priority, so the room that is kept for nominated pods is not free for it.
var anyPod = &corev1.Pod{}

// fullest returns the resource of which most is requested.
func fullest(room []report.Room) report.Room {
	return slices.MaxFunc(room, func(a, b report.Room) int { return a.Percent - b.Percent })
}

// withHolders names the pods that take most of each resource on a node.
func withHolders(scheduler *scheduling.Scheduler, node string, room []report.Room) []report.Room {
	const named = 3
	filled := make([]report.Room, len(room))
	for i, r := range room {
		if name := corev1.ResourceName(r.Resource); name != corev1.ResourcePods {
			for _, h := range lists.First(scheduler.On(node).Holders(name), named) {
				amount := *phrase.Quantity(name, h.Amount)
				r.Holders = append(r.Holders, report.Holder{Pod: cluster.RefOf(h.Pod), Amount: amount})
			}
		}
		filled[i] = r
	}
	return filled
}

// poolsOf sums up each pool, the largest first.
func poolsOf(scheduler *scheduling.Scheduler, nodes []*corev1.Node, removable []string) []report.PoolSummary {
	nameOf := func(node *corev1.Node) string { return provider.PoolOf(node.Labels).Name }
	isRemovable := func(node *corev1.Node) bool { return slices.Contains(removable, node.Name) }
	pools := []report.PoolSummary{}
	for _, members := range lists.Group(nodes, nameOf) {
		up := lists.Except(members, cluster.Down)
		pools = append(pools, report.PoolSummary{
			Name: nameOf(members[0]), Nodes: len(members),
			Room: roomOf(scheduler, up...), LargestFree: largestFree(scheduler, up),
			Removable: lists.Count(members, isRemovable),
		})
	}
	slices.SortFunc(pools, func(a, b report.PoolSummary) int {
		return cmp.Or(b.Nodes-a.Nodes, cmp.Compare(a.Name, b.Name))
	})
	return pools
}

// largestFree finds the open node with room for the largest pod, by the scarcer of cpu and memory.
func largestFree(scheduler *scheduling.Scheduler, nodes []*corev1.Node) *report.FreeRoom {
	if !scheduler.State().Knows(cluster.Pod, "") {
		return nil
	}
	maxCPU := 1.0
	maxMemory := 1.0
	for _, node := range nodes {
		maxCPU = max(maxCPU, float64(node.Status.Allocatable.Cpu().MilliValue()))
		maxMemory = max(maxMemory, float64(node.Status.Allocatable.Memory().Value()))
	}
	var best *report.FreeRoom
	var bestSize float64
	for _, node := range lists.Except(nodes, closed) {
		free := func(name corev1.ResourceName) int64 {
			amount, _ := scheduler.On(node.Name).Room(anyPod, name)
			return max(amount, 0)
		}
		cpu := free(corev1.ResourceCPU)
		memory := free(corev1.ResourceMemory)
		size := min(float64(cpu)/maxCPU, float64(memory)/maxMemory)
		if free(corev1.ResourcePods) > 0 && (best == nil || size > bestSize) {
			bestSize = size
			best = &report.FreeRoom{
				Node: node.Name,
				CPU:  *phrase.Quantity(corev1.ResourceCPU, cpu), Memory: *phrase.Quantity(corev1.ResourceMemory, memory),
			}
		}
	}
	return best
}

// closed reports whether the node's own state, rather than what its pool is for, keeps new pods off it.
func closed(node *corev1.Node) bool {
	return node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule && provider.ReportsState(t.Key)
	})
}
