package question

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Outlook is how the pods in question fare under a what-if.
type Outlook int

// The outlooks.
const (
	// NotAsked is for a question that is not about whether pods would run.
	NotAsked Outlook = iota
	AllRun
	MayNotRun
	NotAllRun
)

// Verdict opens the headline of a what-if. It says yes or no to what was asked, in words that are clear without the
// question, and that it comes from a simulation. The report must be complete.
func (q *Question) Verdict(r *report.Report, pods Outlook) string {
	w := q.WhatIf
	if w == nil {
		return ""
	}
	// A drain that ends well says nothing about the pods that a peak or a manifest adds.
	addsPods := w.Peak != nil || w.Manifests > 0 || w.Replicas != nil
	switch {
	case pods == NotAllRun && addsPods && (w.Outcome == nil || w.Outcome.Drain != report.DrainBlocked):
	case w.Upgrade != nil:
		return q.upgradeVerdict()
	case len(w.Drain) > 0:
		return q.drainVerdict()
	case pods == NotAsked:
		return "This is a simulation" + phrase.AllCircumstances(w) + "."
	}
	return q.podsVerdict(r, pods)
}

// simulatedSentence ends a verdict.
func simulatedSentence(format string, args ...any) string {
	return fmt.Sprintf(format, args...) + " (simulated)."
}

func (q *Question) podsVerdict(r *report.Report, pods Outlook) string {
	when := phrase.AllCircumstances(q.WhatIf)
	which, onePod := q.podsInQuestion()
	who := which
	if !onePod {
		who = "all " + which
	}
	harm := q.ownHarm(q.certainHarm())
	ties := q.WhatIf.Ties
	byChance := ties != nil && ties.Waiting != nil && (q.answersForAll() || q.WhatIf.Peak != nil)
	switch {
	case pods == NotAllRun && onePod:
		return simulatedSentence("No, %s would not run%s", who, when)
	case pods == NotAllRun:
		return simulatedSentence("No, some %s would fail to run%s%s", which, when, q.peakMeaning())
	case slices.ContainsFunc(harm, severe):
		return simulatedSentence("No, it would not be safe%s: %s", when, q.worst(harm))
	case q.WhatIf.ControlPlaneLost:
		return simulatedSentence("No, it would not be safe%s", when)
	case pods == MayNotRun:
		return simulatedSentence("It is not known whether %s would run%s", who, when)
	case byChance:
		return simulatedSentence("Not always: chance decides whether %s would fit%s", who, when)
	case r.Reaches(report.Error) && q.WhatIf.Manifests > 0:
		return simulatedSentence("No, something would be wrong%s, though %s would fit", when, who)
	case r.Reaches(report.Error):
		return simulatedSentence("Yes, %s would fit%s, but something else is wrong", who, when)
	case len(harm) > 0:
		return simulatedSentence("Yes, %s would fit%s, but %s", who, when, q.worst(harm))
	}
	return simulatedSentence("Yes, %s would fit%s", who, when)
}

// peakMeaning follows "at peak", where that is all that is supposed. Otherwise it is "".
func (q *Question) peakMeaning() string {
	w := q.WhatIf
	if w.Peak == nil || len(phrase.Circumstances(w)) > 1 || q.Disrupted() || len(w.Peak.Workloads) == 0 {
		return ""
	}
	return ", with each HPA at its maximum"
}

// podsInQuestion writes "pods of deploy/web", or names the one pod.
func (q *Question) podsInQuestion() (words string, onePod bool) {
	targets := q.Scope.Targets
	switch {
	case len(targets) == 1 && cluster.Pod.Is(targets[0]):
		return phrase.Short(targets[0]), true
	case len(targets) > 0:
		return "pods of " + phrase.Couple(phrase.Shorts(targets)), false
	case q.Scope.Selector != nil && q.Command != "nodes":
		return "pods with " + q.Scope.Selector.String(), false
	case q.Scope.Namespace != "":
		return "pods in namespace " + q.Scope.Namespace, false
	}
	return "pods", false
}

// certainHarm is what the what-if hurts beyond restarts, however the scheduler's ties fall.
func (q *Question) certainHarm() []report.Harm {
	return lists.Except(whatif.BeyondRestarts(q.harm), func(h report.Harm) bool { return h.Possible })
}

// worst words the first harm that is severe, or else the first.
func (q *Question) worst(harm []report.Harm) string {
	return phrase.Harm(q.Scope.Namespace, harm[max(slices.IndexFunc(harm, severe), 0)])
}
