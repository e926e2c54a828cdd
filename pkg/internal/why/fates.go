package why

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/fate"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// followGonePod leads from a pod that has gone to its workload.
func (a *answer) followGonePod(pod report.Ref) lead {
	var l lead
	f, _ := a.history.Recall(pod)
	f.Summary = fate.Obituary(a.q.Before, f)
	a.r.Fates = append(a.r.Fates, f)
	l.Summary = f.Summary
	l.Causes = []report.Cause{f.Cause}
	switch {
	case f.Workload == report.Ref{}:
		finding := diagnose.GoneForGood(pod)
		l.findings = []report.Finding{because(f.Cause, finding)}
	case a.q.State.Get(f.Workload) != nil || len(a.exam.Index.Pods(f.Workload)) > 0:
		l.LeadsTo = []report.Ref{f.Workload}
	default:
		l.Summary += " Its controller, " + phrase.Short(f.Workload) + ", was not found either."
	}
	return l
}

// addFates tells what became of the earlier pods of the workloads in the answer, and whom their pods have preempted.
func (a *answer) addFates() {
	if a.supposed() || a.q.FindingsOnly {
		return
	}
	var fates []report.PodFate
	subjects := sets.New(lists.Map(a.r.Workloads, func(w report.Workload) report.Ref { return w.Object })...)
	if len(a.q.Scope.Targets) == 0 {
		// Of the whole scope, only the preemptions that have left a workload in trouble are worth a line.
		fates = lists.Filter(a.history.Preemptions(), func(f report.PodFate) bool { return subjects.Has(f.Workload) })
	} else {
		fates = slices.Concat(a.ownFates(subjects), victimsOf(a.history, subjects))
	}
	fate.Sort(fates)
	for _, f := range fates {
		a.r.Fates = append(a.r.Fates, fate.WithSummary(a.q.State, a.q.Scope.Namespace, f))
	}
	a.r.Fates = lists.DistinctBy(a.r.Fates, func(f report.PodFate) report.Ref { return f.Pod })
}

func (a *answer) ownFates(subjects sets.Set[report.Ref]) []report.PodFate {
	quoted := sets.New[report.Ref]()
	for _, finding := range a.r.Findings {
		if finding.Code == report.PodStopped || slices.Contains(finding.Causes, report.Cause{Reason: report.ReasonEvictionLoop}) {
			quoted.Insert(finding.Objects...)
		}
	}
	return lists.Filter(a.history.In(a.q.Scope.Namespace), func(f report.PodFate) bool {
		// A finding, or the answer about the pod itself, quotes its kubelet already.
		if f.Reason == report.ReasonEvictedByKubelet && !f.Gone && (quoted.Has(f.Pod) || subjects.Has(f.Pod)) {
			return false
		}
		return f.Explained() && subjects.HasAny(f.Pod, f.Workload, f.Replacement)
	})
}

func victimsOf(history *fate.History, subjects sets.Set[report.Ref]) []report.PodFate {
	return lists.Filter(history.Preemptions(), func(f report.PodFate) bool {
		return f.Preemptor != nil && subjects.HasAny(f.Preemptor.Pod, f.Preemptor.Workload)
	})
}
