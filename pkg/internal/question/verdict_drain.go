package question

import (
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// drainVerdict answers "can I drain this now?". It is about every namespace, since the drain is.
func (q *Question) drainVerdict() string {
	nodes := q.withCircumstances(q.WhatIf.Drain)
	harm := q.certainHarm()
	switch outcome := q.WhatIf.Outcome; {
	case outcome.Drain == report.DrainBlocked && len(outcome.Budgets) > 0:
		verdict := simulatedSentence("No, you could not drain %s: the drain would stop at %s", nodes, q.couple(outcome.Budgets))
		return phrase.Sentences(verdict, q.whyItStops())
	case outcome.Drain == report.DrainBlocked:
		return simulatedSentence("No, you could not drain %s: the drain would never end, as pods stay Terminating on %s",
			nodes, phrase.Few(outcome.StuckOn))
	case outcome.Fit == report.FitNotAll:
		return simulatedSentence("No, you could not safely drain %s: %s would get no replacement",
			nodes, phrase.Count(outcome.Displaced-outcome.Replaced, "evicted pod"))
	case len(q.crowdedOut) > 0:
		return simulatedSentence("No, you could not safely drain %s: the drain would take room that %s", nodes, q.whoIsCrowdedOut())
	case slices.ContainsFunc(harm, severe):
		return simulatedSentence("No, you could not safely drain %s: %s", nodes, q.worst(harm))
	case outcome.Drain == report.DrainUnknown || outcome.Fit == report.FitUnknown:
		return simulatedSentence("It is not known whether you could drain %s", nodes)
	case len(harm) > 0:
		return simulatedSentence("Yes, you could drain %s, but not without harm: %s", nodes, q.worst(harm))
	case len(q.DrainBlockers()) > 0:
		return simulatedSentence("Yes, you could drain %s, but a pod or its data would be lost", nodes)
	}
	if caveat := q.drains[0].Caveat(q.Scope.Namespace); caveat != "" {
		return simulatedSentence("Yes, you could drain %s, but %s", nodes, caveat)
	}
	return simulatedSentence("Yes, you could drain %s: the drain would finish", nodes)
}

// upgradeVerdict answers "will the upgrade finish?", for every namespace.
func (q *Question) upgradeVerdict() string {
	upgrade := q.WhatIf.Upgrade
	outcome := q.WhatIf.Outcome
	nodes := q.withCircumstances(upgrade.Of)
	harm := q.certainHarm()
	var lost, interrupted []report.Ref
	for _, h := range harm {
		switch h.Kind {
		case report.HarmStranded, report.HarmPodLost, report.HarmJobFailed:
			lost = append(lost, h.Object)
		case report.HarmServiceDown:
			interrupted = append(interrupted, h.Object)
		}
	}
	switch {
	case upgrade.HangsAt != "":
		verdict := simulatedSentence("No, the upgrade of %s would hang at %s%s",
			nodes, upgrade.HangsAt, phrase.Prefixed(", on ", q.couple(outcome.Budgets)))
		return phrase.Sentences(verdict, q.whyItStops())
	case outcome.Drain == report.DrainUnknown || outcome.Fit == report.FitUnknown:
		return simulatedSentence("It is not known whether the upgrade of %s would finish", nodes)
	case len(lost) > 0:
		return simulatedSentence("No, you could not safely upgrade %s: %s would not get all pods back", nodes, q.couple(lost))
	case slices.ContainsFunc(harm, severe):
		return simulatedSentence("No, you could not safely upgrade %s: %s", nodes, q.worst(harm))
	case len(interrupted) > 0:
		return simulatedSentence("Yes, the upgrade of %s would finish, but %s would be down for a while", nodes, q.couple(interrupted))
	case q.WhatIf.Ties != nil:
		return simulatedSentence("Yes, the upgrade of %s would finish, unless the scheduler happens to choose other nodes", nodes)
	case len(harm) > 0:
		return simulatedSentence("Yes, the upgrade of %s would finish, but %s", nodes, q.worst(harm))
	}
	return simulatedSentence("Yes, the upgrade of %s would finish", nodes)
}

// withCircumstances writes "node/a1", or "node/a1 at peak".
func (q *Question) withCircumstances(nodes []string) string {
	return phrase.Few(nodes) + phrase.Prefixed(" ", phrase.And(phrase.Circumstances(q.WhatIf)))
}

func (q *Question) couple(refs []report.Ref) string {
	return phrase.Couple(phrase.ShortsFrom(q.Scope.Namespace, refs))
}

// whyItStops is the message of the first blocker that stops a drain, or "".
func (q *Question) whyItStops() string {
	for _, blocker := range q.DrainBlockers() {
		if blocker.Stops() {
			return blocker.Finding("", q.Shell).Message
		}
	}
	return ""
}
