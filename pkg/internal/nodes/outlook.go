package nodes

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// outlookOf says how the pods of the cluster fare at a peak or without some nodes, and in a sentence which would not run.
func outlookOf(q *question.Question, r *report.Report) (_ question.Outlook, short string) {
	w := q.WhatIf
	if w.Peak == nil && !q.Disrupted() {
		return question.NotAsked, ""
	}
	var fit report.Fit
	if w.Outcome != nil {
		fit = w.Outcome.Fit
	}
	short = phrase.Sentences(shortAtPeak(w.Peak), waitingPods(q.State))
	doubtsNodes := slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Subject == report.GapNewNodes })
	doubtsPeak := w.Peak != nil && (len(w.Peak.NotScaled) > 0 || !q.State.Knows(cluster.HorizontalPodAutoscaler, ""))
	switch {
	case short != "" || fit == report.FitNotAll || len(w.Gone) > 0:
		return question.NotAllRun, short
	case fit == report.FitUnknown || doubtsNodes || doubtsPeak || !q.State.Knows(cluster.Pod, ""):
		return question.MayNotRun, ""
	}
	return question.AllRun, ""
}

// shortAtPeak tells of the first workload that would not reach its maximum, or is "".
func shortAtPeak(peak *report.Peak) string {
	if peak == nil {
		return ""
	}
	for _, w := range peak.Workloads {
		if w.Running < w.Max {
			return fmt.Sprintf("%s would run only %d of its %d pods.", phrase.ShortFrom("", w.Workload), w.Running, w.Max)
		}
	}
	return ""
}

// waitingPods counts the pods without a node and names their workloads, or is "".
func waitingPods(state *cluster.State) string {
	var owners []report.Ref
	for _, pod := range lists.Filter(state.Pods.In(""), cluster.Waiting) {
		owners = append(owners, state.RootOwner(pod))
	}
	if len(owners) == 0 {
		return ""
	}
	names := phrase.ShortsFrom("", lists.Distinct(owners))
	return fmt.Sprintf("In all, %s would be Pending: those of %s.", phrase.Count(len(owners), "pod"), phrase.Couple(names))
}
