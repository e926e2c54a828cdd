package autoscaling

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// largestMachine is a little more than the large instance types of any cloud offer. A request beyond it is taken for a
// slip in the unit, such as 500 for 500m.
var largestMachine = amounts{corev1.ResourceCPU: 448_000, corev1.ResourceMemory: 12 << 40}

// guess is the proposal of a group that has no node to show what it adds. Its candidates are made to suit the pod,
// so only what no node could change rejects them.
func (g nodeGroup) guess(s Situation, pod *corev1.Pod) Proposal {
	var proposal Proposal
	var asked Requirements
	for _, attempt := range requiredAttempts(pod) {
		asked = attempt.requirements
		proposal.Reasons = g.mismatches(asked)
		if len(proposal.Reasons) == 0 {
			break
		}
	}
	need := requestsOf(pod)
	for _, name := range largestMachine.names() {
		if need[name] > largestMachine[name] {
			proposal.Reasons = append(proposal.Reasons, Reason{TooSmall{name, need[name], 0, largestMachine[name]}, true})
		}
	}
	zones := g.possibleZones(slices.Concat(asked, volumeRequirements(s.State, pod)))
	live := lists.Except(zones, func(zone string) bool { return g.lost(s, zone) })
	if len(live) == 0 {
		proposal.Reasons = append(proposal.Reasons, Reason{Cause: LostZones(zones)})
		live = zones
	}
	for _, zone := range lists.First(live, maxCandidates) {
		proposal.Candidates = append(proposal.Candidates, Candidate{Node: g.suitedNode(s.State, pod, asked, zone)})
	}
	proposal.Unseen = g.unseenAmong(asked)
	proposal.Named = g.namedBy(asked)
	proposal.Doubt = NoTemplate{
		Provisions: g.Provisions, Size: g.Group.Health.CloudProviderTarget, Upcoming: g.upcoming(),
		Needs: needsOf(asked, need),
	}
	return proposal
}

// mismatches returns the labels that the group's nodes cannot have, as far as names show.
func (g nodeGroup) mismatches(asked Requirements) (reasons []Reason) {
	for _, key := range asked.keys() {
		need := asked.on(key)
		wanted, isList := need.listed()
		if !isList || len(wanted) == 0 {
			continue
		}
		mayBe := func(pool string) bool { return g.mayBe(key, pool) }
		if typo := g.typoAmong(key, wanted); typo != nil {
			reasons = append(reasons, Reason{Cause: *typo})
		} else if provider.IsPoolLabel(key) && !slices.ContainsFunc(wanted, mayBe) {
			reasons = append(reasons, Reason{Cause: OtherPool{need}})
		}
	}
	return reasons
}

// mayBe reports whether the group's nodes may have that value for a label that names their pool.
func (g nodeGroup) mayBe(key, pool string) bool {
	if g.Provisions || key == provider.KarpenterPoolLabel || !provider.MayBeGroupOf(g.Name, pool) {
		return false
	}
	if g.mayBeCalled(pool) {
		return true
	}
	// The name tells nothing, so it may be any pool that is not another group's.
	for _, nodes := range g.all.survey().inGroup {
		if nodes[0].Labels[key] == pool {
			return false
		}
	}
	return true
}

func (g nodeGroup) mayBeCalled(name string) bool {
	return !g.Provisions && (slices.Contains(provider.PoolNamesIn(g.Name), name) || provider.MatchGroup(g.Name, "", name) > 0)
}

// typoAmong returns what the pod was meant to select, if every value that it allows is unknown and one is nearly
// known. Known are the labels of nodes, and the names of groups.
func (g nodeGroup) typoAmong(key string, wanted []string) *Typo {
	labels := g.all.labelValues()
	var pools []string
	for _, group := range g.all.origin.NodeGroups() {
		pools = append(pools, provider.PoolNamesIn(group.Name)...)
	}
	if len(labels[key]) == 0 && !provider.IsPoolLabel(key) {
		for _, known := range slices.Sorted(maps.Keys(labels)) {
			if how := phrase.TypoOf(key, known); how != "" {
				onNoNode := func(value string) bool { return g.mayBeCalled(value) && !slices.Contains(labels[known], value) }
				return &Typo{Written: key, Meant: known, How: how, InKey: true, ForGroup: slices.ContainsFunc(wanted, onNoNode)}
			}
		}
	}
	known := slices.Concat(labels[key], pools)
	if slices.ContainsFunc(wanted, func(value string) bool { return slices.Contains(known, value) }) {
		return nil
	}
	// GKE creates what is asked for, so a value is not wrong for being like the name of a pool.
	if g.Provisions && !provider.IsPoolLabel(key) {
		known = labels[key]
	}
	for _, value := range wanted {
		for _, meant := range known {
			if how := phrase.TypoOf(value, meant); how != "" {
				return &Typo{Written: key + "=" + value, Meant: meant, How: how, ForGroup: g.mayBeCalled(meant) && !slices.Contains(labels[key], meant)}
			}
		}
	}
	return nil
}

// namedBy reports whether a pod that asks this is plainly meant for the group.
func (g nodeGroup) namedBy(asked Requirements) bool {
	for _, key := range asked.keys() {
		wanted, _ := asked.on(key).listed()
		if g.Provisions && key == provider.ComputeClassLabel || slices.ContainsFunc(wanted, g.mayBeCalled) {
			return true
		}
	}
	return false
}

// unseenAmong lists the label requirements that no existing node meets.
func (p *Pool) unseenAmong(asked Requirements) (unseen []string) {
	for _, key := range asked.keys() {
		need := asked.on(key)
		if !need.allowNone() && !slices.ContainsFunc(p.all.labelValues()[key], need.allow) {
			unseen = append(unseen, need.String())
		}
	}
	return unseen
}

// possibleZones is [""] in a cluster without zones.
func (g nodeGroup) possibleZones(asked Requirements) []string {
	if zone := provider.ZoneOfGroup(g.Name); zone != "" {
		return []string{zone}
	}
	return lists.OrElse(g.shownZones(asked), []string{""})
}

// suitedNode returns a node that has the labels that the pod asks for, and room for it and the DaemonSets alone.
func (g nodeGroup) suitedNode(state *cluster.State, pod *corev1.Pod, asked Requirements, zone string) *corev1.Node {
	node := &corev1.Node{}
	node.Labels = map[string]string{corev1.LabelOSStable: "linux"}
	for _, key := range topologyKeys(pod) {
		asked = append(slices.Clip(asked), corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpExists})
	}
	for _, r := range asked {
		need := asked.on(provider.KarpenterName(r.Key))
		if values := need.examples(g.all.labelValues()[r.Key]...); len(values) > 0 && !need.allowNone() {
			node.Labels[r.Key] = values[0]
		}
	}
	for _, r := range slices.Concat(Requirements{oneOf(corev1.LabelTopologyZone)}, asked, volumeRequirements(state, pod)) {
		switch name := provider.KarpenterName(r.Key); {
		case name == corev1.LabelTopologyZone && zone != "":
			node.Labels[r.Key] = zone
		case name == corev1.LabelTopologyRegion && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0:
			node.Labels[r.Key] = r.Values[0]
		}
	}
	pods := append(g.all.DaemonPods(state, node), pod)
	size := requestsOf(pods...)
	size[corev1.ResourcePods] = int64(len(pods))
	node.Status.Capacity = size.list()
	node.Status.Allocatable = size.list()
	return node
}

// needsOf lists what a node must have for a pod.
func needsOf(asked Requirements, requests amounts) (needs []string) {
	for _, key := range asked.keys() {
		needs = append(needs, asked.on(key).String())
	}
	for _, name := range requests.names() {
		if requests[name] > 0 && name != corev1.ResourcePods {
			needs = append(needs, phrase.Amount(name, requests[name])+" "+string(name))
		}
	}
	return needs
}
