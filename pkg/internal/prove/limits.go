package prove

import "github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"

// The limits on the work of proving. An Effort is counted in checks of one pod on one node, and never timed, so the
// same cluster always gets the same answer.
const (
	// maxRuns bounds the changes that one Prover plays with Run. An outage may give hundreds of findings a remedy
	// each, and no one reads past the first screens of them.
	maxRuns = 50

	// replayEffort is for all replays of one Prover. It covers several changes in a small cluster.
	replayEffort whatif.Effort = 600_000
	// replayEffortEach keeps the first change from using up the replays of those after it.
	replayEffortEach = replayEffort / 6

	// LargeCluster is the count of nodes beyond which the remedies of findings share one replayEffortEach. They are a
	// small part of an answer, and their replays would be much of its time.
	LargeCluster = 100

	// SearchEffort bounds the search for the steps of one plan, or of one workload's fixes.
	SearchEffort whatif.Effort = 1_000_000
	// TrimEffort bounds the part of a search that tries fewer new nodes.
	TrimEffort = SearchEffort / 2
	// effortPerGroup lets the plan for a large incident search for, and play, each kind of waiting pod a few times.
	effortPerGroup whatif.Effort = 15_000
	// effortPerPod is a little more than it costs to place a pod.
	effortPerPod whatif.Effort = 350
	// WhatIfReplayEffort covers all replays of a what-if in a small cluster, and none of an outage in a large one.
	WhatIfReplayEffort whatif.Effort = 150_000

	// CoursesEffort is for finding the likeliest course of all the drains of one answer that is no what-if.
	CoursesEffort = 4 * WhatIfReplayEffort

	// ManifestEffort is about what merging and admitting one manifest costs, which the scheduler does not count.
	ManifestEffort whatif.Effort = 500
	// nodeEffort is about what adding one node costs, which the scheduler does not count either.
	nodeEffort whatif.Effort = 300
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
