package autoscaling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// statusLifetime is many times the ten seconds between two writes of the status.
const statusLifetime = 10 * time.Minute

// nodeGroup is Cluster Autoscaler at work on one group.
type nodeGroup struct{ *Pool }

func (g nodeGroup) propose(s Situation, pod *corev1.Pod) Proposal {
	var proposal Proposal
	if len(g.Nodes) == 0 {
		proposal = g.guess(s, pod)
	} else {
		proposal = g.copies(s, pod)
	}
	proposal.Reasons = slices.Concat(g.troubles(), g.halted(s), g.bounds(s), proposal.Reasons)
	if flags := g.all.Flags(); flags.Expendable(scheduling.Priority(pod)) {
		proposal.Reasons = append(proposal.Reasons, Reason{Cause: Expendable{flags.PriorityCutoff}, Assumed: !flags.Read})
	}
	if machines := g.Group.Health.NodeCounts.LongUnregistered; machines > 0 && proposal.Doubt == nil {
		proposal.Doubt = Unregistered{Machines: machines}
	}
	return proposal
}

// copies proposes each template that Cluster Autoscaler might judge the group by. The emptiest zone comes first,
// since that is where a cloud puts the next machine.
func (g nodeGroup) copies(s Situation, pod *corev1.Pod) Proposal {
	var proposal Proposal
	all := g.templates(pod)
	live := lists.Except(all, func(node *corev1.Node) bool { return g.lost(s, cluster.Zone(node)) })
	if len(live) == 0 {
		proposal.Reasons = []Reason{{Cause: LostZones(zonesOf(all))}}
		live = slices.Clone(all)
	}
	inZone := map[string]int{}
	for _, node := range g.Nodes {
		inZone[cluster.Zone(node)] += 1 + s.Copies[node.Name]
	}
	slices.SortStableFunc(live, func(a, b *corev1.Node) int { return inZone[cluster.Zone(a)] - inZone[cluster.Zone(b)] })
	for _, template := range lists.First(live, maxCandidates) {
		proposal.Candidates = append(proposal.Candidates, Candidate{Model: template})
	}
	return proposal
}

// zonesOf lists the zones of the nodes, each once.
func zonesOf(nodes []*corev1.Node) []string {
	zones := lists.Map(nodes, cluster.Zone)
	return lists.Distinct(zones)
}

// templateKey is a group, and the labels that a pod's rules read.
type templateKey struct{ group, labels string }

// templates returns one of each sort of node that the pod can tell apart. Cluster Autoscaler takes the first ready and
// uncordoned node that it meets, in an order that changes, so it may be any of them.
func (g nodeGroup) templates(pod *corev1.Pod) []*corev1.Node {
	keys := topologyKeys(pod)
	for _, attempt := range requiredAttempts(pod) {
		required := lists.Map(attempt.requirements, keyOf)
		keys = lists.Distinct(keys, required)
	}
	keys = lists.Except(keys, provider.RepeatsHostname)
	return g.all.templates.Get(templateKey{g.Name, strings.Join(keys, ",")}, func() []*corev1.Node {
		good := lists.Except(g.Nodes, func(node *corev1.Node) bool {
			return unready(node) || node.Spec.Unschedulable || provider.BeingRemoved(node)
		})
		if len(good) == 0 {
			good = g.Nodes
		}
		return lists.DistinctBy(good, func(node *corev1.Node) string { return g.shapeOf(node, keys) })
	})
}

// shapeOf is equal for nodes with the same zone, taints and size, and the same values of the labels in keys.
func (g nodeGroup) shapeOf(node *corev1.Node, keys []string) string {
	values := lists.Map(keys, func(key string) string { return node.Labels[key] })
	taints := lists.Map(g.all.LastingTaints(node), func(taint corev1.Taint) string { return taint.ToString() })
	// Machines of one type differ a little in their memory.
	size := []int64{node.Status.Allocatable.Cpu().MilliValue(), node.Status.Allocatable.Memory().Value() / gibibyte}
	return fmt.Sprint(cluster.Zone(node), values, taints, size)
}

// troubles returns what the status says keeps the group from growing, whatever its maximum.
func (g nodeGroup) troubles() (reasons []Reason) {
	status := g.all.origin.AutoscalerStatus()
	now := g.all.origin.Now
	if status == nil {
		return nil
	}
	if written := status.Status.Written(); !written.IsZero() && g.all.stopped(now.Sub(written)) {
		reasons = append(reasons, Reason{Cause: Stale{now, written}})
	}
	if status.Status.ClusterWide.Health.Status == crd.Unhealthy {
		reasons = append(reasons, Reason{Cause: clusterUnhealthy})
	}
	switch scaleUp := g.Group.ScaleUp.Status; {
	case scaleUp == crd.Backoff:
		reasons = append(reasons, Reason{Cause: g.backoff()})
	case scaleUp == crd.Unhealthy || g.Group.Health.Status == crd.Unhealthy:
		reasons = append(reasons, Reason{Cause: g.failing("too many of its nodes are not ready")})
	}
	return reasons
}

// stopped reports whether Cluster Autoscaler no longer runs, given the age of its status. Where its Deployment can be
// seen to have no ready pod, a few missed writes are enough.
func (a *Autoscalers) stopped(silence time.Duration) bool {
	if silence <= statusLag {
		return false
	}
	if silence > statusLifetime {
		return true
	}
	visible := false
	for deployment := range a.origin.Deployments.All() {
		if deployment.Annotations[cluster.AutoscalerFlagsAnnotation] == "" {
			continue
		}
		if workload.NewIndex(a.origin).Replicas(cluster.RefOf(deployment)).Ready > 0 {
			return false
		}
		visible = true
	}
	return visible
}

func (g nodeGroup) backoff() Failing {
	info := g.Group.ScaleUp.BackoffInfo
	failing := g.failing(phrase.Clauses(info.ErrorCode + phrase.Prefixed(": ", info.ErrorMessage)))
	failing.BackingOff = true
	if info.ErrorMessage != "" && strings.Contains(failing.First, info.ErrorMessage) {
		failing.Last = ""
	}
	return failing
}

// failing puts the earliest error on record before the one in the status, which is often only a time-out.
func (g nodeGroup) failing(last string) Failing {
	if failures := g.all.signals().failuresOf(g.Name); len(failures) > 0 {
		return Failing{First: failures[0].Message, Last: last}
	}
	return Failing{First: last}
}

// halted follows IsClusterHealthy and IsNodeGroupHealthy. It applies only if a simulation has lost nodes. For the
// real cluster, the autoscaler's own status is used instead.
func (g nodeGroup) halted(s Situation) []Reason {
	flags := g.all.Flags()
	all := s.census()
	if all.lost == 0 {
		return nil
	}
	halted := Halted{Unready: all.unready, Nodes: all.nodes, Flags: flags}
	if !flags.TooManyUnready(all.unready, all.nodes) {
		own := g.all.count(s.State, g.Nodes)
		if own.lost == 0 || !flags.TooManyUnready(own.unready, own.nodes) {
			return nil
		}
		halted = Halted{Unready: own.unready, Nodes: own.nodes, Flags: flags, OnlyGroup: true}
	}
	return []Reason{{Cause: halted, Assumed: !flags.Read}}
}

// bounds returns the group's maximum and the cluster's limits, where one more node would pass them.
func (g nodeGroup) bounds(s Situation) (reasons []Reason) {
	health := g.Group.Health
	flags := g.all.Flags()
	// The nodes that are on their way are among the copies, once they have joined.
	size := health.CloudProviderTarget - g.upcoming()
	for _, node := range g.Nodes {
		size += s.Copies[node.Name]
	}
	if len(g.Nodes) > 0 {
		size = max(size, health.CloudProviderTarget)
	}
	if size >= health.MaxSize {
		reasons = append(reasons, Reason{Cause: AtMaximum{size, health.MaxSize}})
	}
	if flags.MaxNodes == 0 && flags.MaxCores == 0 && flags.MaxMemoryGiB == 0 {
		return reasons
	}
	used := s.census()
	more := g.all.count(g.all.origin, lists.First(g.Nodes, 1))
	for _, limit := range []ClusterLimit{
		{"--max-nodes-total", AtLimit{nodesResource, 1, int64(used.nodes), int64(flags.MaxNodes)}},
		{"--cores-total", AtLimit{corev1.ResourceCPU, more.milliCPU, used.milliCPU, int64(flags.MaxCores) * 1000}},
		{"--memory-total", AtLimit{corev1.ResourceMemory, more.memory, used.memory, int64(flags.MaxMemoryGiB) * gibibyte}},
	} {
		if limit.Limit > 0 && limit.Used+max(limit.Need, 1) > limit.Limit {
			reasons = append(reasons, Reason{Cause: limit})
		}
	}
	return reasons
}

// upcoming follows GetUpcomingNodes: it counts the nodes that the cloud was asked for, and that are still expected.
func (g nodeGroup) upcoming() int {
	if len(g.troubles()) > 0 || g.all.Flags().CountsOnlyOwnScaleUps() && g.Group.ScaleUp.Status == crd.NoActivity {
		return 0
	}
	counts := g.Group.Health.NodeCounts
	arrived := counts.Registered.Total - counts.Registered.NotStarted - counts.Registered.BeingDeleted
	return max(g.Group.Health.CloudProviderTarget-arrived-counts.LongUnregistered, 0)
}

// Upcoming returns, for each node that a node group has been asked for, a node that it will be like.
func (p *Pool) Upcoming(s Situation, most int) (models []*corev1.Node) {
	if p.Group == nil || len(p.Nodes) == 0 {
		return nil
	}
	group := nodeGroup{p}
	count := min(group.upcoming(), most)
	if count == 0 {
		return nil
	}
	proposal := group.copies(s, &corev1.Pod{})
	if len(proposal.Reasons) > 0 {
		return nil
	}
	for i := range count {
		models = append(models, proposal.Candidates[i%len(proposal.Candidates)].Model)
	}
	return models
}

// UnevenOf is the doubt about a group of whose templates the pod fits some, and is rejected by others.
func UnevenOf(fitting []*corev1.Node, rejected []scheduling.NodeResult) Uneven {
	uneven := Uneven{Fits: fitting[0].Name}
	fitIn := zonesOf(fitting)
	for _, result := range rejected {
		if zone := cluster.Zone(result.Node); !slices.Contains(fitIn, zone) {
			uneven.OtherZones = lists.Distinct(uneven.OtherZones, []string{zone})
		}
		// Spreading asks for the emptiest zone, as a cloud's own balancing does. A selector or a volume does not.
		pins := cmp.Or(result.RejectedBy(scheduling.NodeAffinity), result.RejectedBy(scheduling.VolumeBinding),
			result.RejectedBy(scheduling.VolumeZone))
		uneven.Pinned = uneven.Pinned || pins != nil
	}
	if len(uneven.OtherZones) > 0 {
		uneven.Zones = fitIn
	}
	return uneven
}
