package why

import (
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// keepPodsFromRunning are the codes of pods that do not get as far as a node.
var keepPodsFromRunning = []report.Code{report.Unschedulable, report.PodsNotCreated, report.NotAdmitted, report.RolloutBlocked}

// supposedHeadline puts the verdict on a what-if before the headline, and what it takes for granted after it.
func (a *answer) supposedHeadline(node string) string {
	r := a.r
	var headline string
	switch {
	case r.WhatIf.Headroom != nil && (len(r.WhatIf.Drain) > 0 || r.WhatIf.Upgrade != nil):
		headline = phrase.Sentences(headroomHeadline(r), a.q.Verdict(r, question.NotAsked))
	case r.WhatIf.Headroom != nil:
		headline = headroomHeadline(r) + question.HarmCaveat(r)
	case node != "":
		// The headline starts with its own yes or no, which is about that node.
		headline = phrase.Sentences(r.Headline, a.q.Verdict(r, question.NotAsked)) + question.HarmCaveat(r)
	default:
		headline = phrase.Sentences(a.q.Verdict(r, a.outlook()), r.Headline)
	}
	return headline + question.OutageCaveat(r)
}

// outlook sums up a complete report on a what-if.
func (a *answer) outlook() question.Outlook {
	r := a.r
	state := a.q.State
	stopsPods := func(f report.Finding) bool { return slices.Contains(keepPodsFromRunning, f.Code) }
	doubted := hasDoubts(r) || !state.Knows(cluster.Pod, a.q.Scope.Namespace)
	if peak := r.WhatIf.Peak; peak != nil {
		allRead := state.Knows(cluster.HorizontalPodAutoscaler, "") && state.Knows(cluster.Pod, "")
		doubted = doubted || !allRead || len(peak.NotScaled) > 0
	}
	switch {
	case slices.ContainsFunc(r.Findings, stopsPods), slices.ContainsFunc(r.Workloads, lacksPods), len(r.WhatIf.Gone) > 0:
		return question.NotAllRun
	case doubted:
		return question.MayNotRun
	case r.Replicas != nil && r.Replicas.Placed < r.Replicas.Wanted:
		return question.NotAllRun
	case r.Replicas != nil && r.Replicas.Placed == 0 && len(a.troubledEntries()) > 0:
		return question.NotAllRun
	case r.Replicas != nil && r.Replicas.Wanted == 0, len(a.q.PodsIn(state)) == 0:
		return question.NotAsked
	}
	return question.AllRun
}

// lacksPods reports whether some pods of a workload would be without a working node.
func lacksPods(w report.Workload) bool {
	stays := func(waiting report.Waiting) bool {
		return waiting.Verdict == report.VerdictUnschedulable || waiting.Verdict == report.VerdictGated
	}
	return slices.ContainsFunc(w.Waiting, stays) || len(w.Holds) > 0 || w.NodesDown && len(w.Problems) > 0
}

func hasDoubts(r *report.Report) bool {
	return slices.ContainsFunc(r.Pods, func(pod report.Pod) bool { return pod.Verdict == report.VerdictUnknown })
}
