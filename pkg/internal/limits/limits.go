package limits

import "github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"

// ManyRows is more than a screen shows. An answer with more is about an incident, and no longer about its rows.
const ManyRows = 25

// Proving a change.
const (
	// Runs bounds the changes that one Prover plays with Run. An outage may give hundreds of findings a remedy each, and
	// no one reads past the first screens of them.
	Runs = 50
	// ReplayEffort is for all replays of one Prover. It covers several changes in a small cluster.
	ReplayEffort whatif.Effort = 600_000
	// ReplayEffortEach keeps the first change from using up the replays of those after it.
	ReplayEffortEach = ReplayEffort / 6
	// LargeCluster is the count of nodes beyond which the remedies of findings share one ReplayEffortEach, and a survey
	// follows the first course of each drain. Those replays would be much of the time of such an answer.
	LargeCluster = 100
	// WhatIfReplayEffort covers all replays of a what-if in a small cluster, and none of an outage in a large one.
	WhatIfReplayEffort whatif.Effort = 150_000
	// ManifestEffort is about what merging and admitting one manifest costs, which the scheduler does not count.
	ManifestEffort whatif.Effort = 500
	// nodeEffort is about what adding one node costs, which the scheduler does not count either.
	nodeEffort whatif.Effort = 300
)

// The search for fixes and for a plan.
const (
	// SearchEffort bounds the search for the steps of one plan, or of one workload's fixes.
	SearchEffort whatif.Effort = 1_000_000
	// TrimEffort bounds the part of a search that tries fewer new nodes.
	TrimEffort = SearchEffort / 2
	// effortPerGroup lets the plan for a large incident search for, and play, each kind of waiting pod a few times.
	effortPerGroup whatif.Effort = 15_000
	// effortPerPod is a little more than it costs to place a pod.
	effortPerPod whatif.Effort = 350
	// SearchesEffort is shared out among the groups of one answer. A search costs about nodes times waiting groups.
	SearchesEffort = 40_000
	// MinSearches is for workloads that were named, which get some fixes whatever that costs.
	MinSearches = 3
	// Searches is for how many groups one answer searches fixes, which is more than a screen shows.
	Searches = 25
	// NodeGroups is how many of the nearest kinds of node are cleared for one group.
	NodeGroups = 6
	// NodesChanged keeps a command that labels or uncordons nodes short enough to read.
	NodesChanged = 10
	// Remedies is how many changes one candidate may have. A node that needs more is not meant for the pod.
	Remedies = 8
	// StepsPerNode ends the search of one node, where each obstacle has several remedies and their choices multiply.
	StepsPerNode = 24
	// Pools is how many of the nearest pools are searched for one group.
	Pools = 4
	// Shapes is how many kinds of new node are searched and compared for one group.
	Shapes = 6
	// Probes bounds the kinds of node that are tried in zones where there is none like them.
	Probes = 200
	// HeldBack bounds the pods that an ordered StatefulSet has yet to create. They are played one after the other, which
	// takes minutes beyond this, and such a count is more likely a mistake than a lack of nodes.
	HeldBack = 5000
	// ManyGroups is from how many kinds of waiting pod, or steps, a plan works by cause and no longer one by one.
	ManyGroups = 25
	// Sampled is how many members of a cause in a row must yield nothing new before the rest are passed over.
	Sampled = 3
	// Proofs is how many candidates of one group are played. Those that add nodes have as many again.
	Proofs = 12
	// FirmerSteps is how many candidates a plan plays for one group. Each is a play of the whole plan.
	FirmerSteps = 3
	// FewNodes is up to how many missing nodes a search adds one at a time, which finds the fewest.
	FewNodes = 8
	// AddedNodes is the most of one kind that a search adds at once. Nobody adds more by hand.
	AddedNodes = 1000
	// CompetedFor is the most nodes that a search adds in a zone before any of its own pods lands. Other waiting pods
	// may take the first ones.
	CompetedFor = 16
	// MinGrowthRounds are played whatever they cost, so that a large cluster still gets a plan.
	MinGrowthRounds = 3
	// GrowthRounds ends a growth that gains one pod at a time.
	GrowthRounds = 40
	// EvictionsTried is how many pods, each on another node, are tried for one move. Each try is a play.
	EvictionsTried = 4
)

// Explaining a workload.
const (
	// EvidenceChecks bounds the node checks spent on evidence. It covers 10,000 kinds of waiting pod on 1,000 nodes.
	// Pods beyond it get only a verdict.
	EvidenceChecks = 10_000_000
	// DriftChecks bounds the scheduler runs that confirm one workload's drift.
	DriftChecks = 20
	// HoldersTried bounds the search for the terminating pod that stands in the way.
	HoldersTried = 12
	// OldPodsTried bounds the search for an old pod whose going would let a new one in.
	OldPodsTried = 12
	// QuotaRaises bounds how often a quota is raised further, because a rollout or another workload took the room.
	QuotaRaises = 4
	// FewPools are all judged even for a pod that gets a node. Beyond that, workloads times pools would take too long.
	FewPools = 20
	// HeldPods bounds the pods that one answer places for work that a queue holds, since a queue may hold any number.
	HeldPods = 5_000
)

// Drains and the removal of nodes.
const (
	// CoursesEffort is for finding the likeliest course of all the drains of one answer that is no what-if.
	CoursesEffort = 4 * WhatIfReplayEffort
	// DrainAdviceEffort is for all the drains that one Adviser plays again. It covers hundreds in a small cluster, and a
	// few of a whole node in a large one.
	DrainAdviceEffort whatif.Effort = 1_000_000
	// RecreatedPods is for how many pods without a controller one drain has a move proven. The others get words.
	RecreatedPods = 3
	// NodesAdvised is for how many nodes of a list the remedies of blockers are proven. Each keeps a copy of the
	// cluster.
	NodesAdvised = 20
	// ReplayedRemovalEffort is the cost of the largest removal that is replayed. Beyond it, one replay would take about
	// as long as the rest of the answer.
	ReplayedRemovalEffort whatif.Effort = 200_000
	// longList is from how many nodes a list cannot try them all in a few seconds. It then tries only a few, and
	// comes about as fast as the cluster is read.
	longList = 500
)

// What spread plays. The efforts are for one question about targets.
const (
	// LossesEffort is the largest share, since the losses are the answer.
	LossesEffort whatif.Effort = 400_000
	// MovesEffort is for evictions that even pods out, each of which is a play.
	MovesEffort whatif.Effort = 200_000
	// SafeguardsEffort is for changes that make a loss survivable, each proven by losing domains again.
	SafeguardsEffort whatif.Effort = 100_000
	// ScaleInsEffort is for playing workloads at their autoscalers' minimums, which only warns.
	ScaleInsEffort whatif.Effort = 100_000
	// ReserveEffort is spent only where the main question would otherwise go unanswered.
	ReserveEffort whatif.Effort = 1_600_000
	// AuditFactor is how many times as much an audit gets, which has many subjects and shows the worst.
	AuditFactor = 5
	// NodesAuditedWhole is up to how many nodes an audit decides every loss, whatever that costs. One loss of a domain
	// serves all subjects, so a topology costs one new place for each pod of the cluster.
	NodesAuditedWhole = 1000
	// SafeguardSteps is how many edits and nodes one safeguard may have.
	SafeguardSteps = 12
	// DomainsRechecked is how many domains of each topology are lost again to prove one.
	DomainsRechecked = 8
	// MinimumsTried bounds the search for a minimum at which the spread lasts.
	MinimumsTried = 12
)

// Searches within a what-if, and the questions that play many.
const (
	// NodeCountsEffort bounds the search for how many added nodes would do. Each count plays the whole what-if again.
	NodeCountsEffort whatif.Effort = 5_000_000
	// PlaysPerCount is how often that search plays each count, so that none passes by a lucky packing.
	PlaysPerCount = 3
	// WorkloadsPlayedAhead bounds the workloads whose next rollout and peak a check plays, at several plays each.
	WorkloadsPlayedAhead = 200
	// PodsAuditedWhole is up to how many pods a cluster is audited whole, so that the count of its findings is exact.
	PodsAuditedWhole = 1000
	// PartialChanges bounds how often the change is played in part, to find the manifest that a finding is due to.
	PartialChanges = 12
	// ChangesPlayed bounds the changes that a diff simulates one by one. A busy cluster has hundreds.
	ChangesPlayed = 24
)

// EffortOfNewNodes is what it cost to add the nodes that after has beyond before.
func EffortOfNewNodes(before, after *whatif.World) whatif.Effort {
	added := after.State().Nodes.Len() - before.State().Nodes.Len()
	return nodeEffort * whatif.Effort(max(added, 0))
}

// PlanEffort bounds the search for a plan for so many kinds of waiting pod.
func PlanEffort(groups int) whatif.Effort {
	return max(SearchEffort, effortPerGroup*whatif.Effort(groups))
}

// PlacingEffort is about what one play costs in which so many pods land.
func PlacingEffort(pods int) whatif.Effort { return effortPerPod * whatif.Effort(pods) }

// RemovalEffort is for each part of the search for those of the listed nodes that could go.
func RemovalEffort(w *whatif.World, listed int) whatif.Effort {
	if listed >= longList {
		placements := whatif.Effort(listed / 5)
		return placements * w.Costs().Step()
	}
	const placements = 1500
	const least = 2_000_000
	return max(placements*w.Costs().Step(), least)
}

// NodeLossesEffort bounds the losses of single nodes that one list plays, which would otherwise grow with the square
// of the nodes.
func NodeLossesEffort(listed int) whatif.Effort {
	if listed >= longList {
		return 200_000
	}
	return 1_000_000
}

// SurgeEffort bounds the search for the least surge with which an upgrade of some nodes ends. However large the pool,
// it can be played with no surge, and with one as large as the pool.
func SurgeEffort(start *whatif.World, nodes []string) whatif.Effort {
	const placements = 10_000
	const least = 5_000_000
	return max(placements*start.Costs().Step(), least, 2*whatif.Upgrade{Nodes: nodes}.Cost(start))
}
