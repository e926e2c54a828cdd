package spread

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// headline is the summary of a lone target, or a verdict on all the entries.
func headline(q *question.Question, r *report.Report) string {
	var rows, summarised []*report.Spread
	for i := range r.Spreads {
		s := &r.Spreads[i]
		if s.Summary != "" {
			summarised = append(summarised, s)
		}
		if s.RowOf == nil {
			rows = append(rows, s)
		}
	}
	scope := ""
	if isAudit(q) && q.Scope.Namespace != "" {
		scope = " in " + q.Scope.Namespace
	}
	switch {
	case len(summarised) == 1:
		return summarised[0].Summary
	case q.Disrupted():
		return whatIfVerdict(*r.WhatIf.Outcome, rows, scope)
	case len(rows) == 0 && !q.State.Knows(cluster.Pod, q.Scope.Namespace):
		return "Cannot tell: the pods" + scope + " could not be read."
	case len(rows) == 0:
		return "No Service or workload found" + scope + "."
	}
	return auditVerdict(q, r, rows, scope)
}

// isSupposed reports whether the question is about other replicas, or about lost or drained nodes.
func isSupposed(q *question.Question) bool {
	return q.WhatIf != nil && (q.WhatIf.Peak != nil || q.WhatIf.Replicas != nil || q.Disrupted())
}

// withVerdict puts the verdict on a what-if before a headline, and what it takes for granted after it.
func withVerdict(q *question.Question, r *report.Report, headline string) string {
	if q.WhatIf == nil {
		return headline
	}
	outlook := outlookOf(q, r)
	if outlook == question.NotAsked {
		headline += question.HarmCaveat(r)
	}
	return phrase.Sentences(q.Verdict(r, outlook), headline) + question.OutageCaveat(r)
}

// outlookOf says how the pods of the entries fare at a peak or without some nodes.
func outlookOf(q *question.Question, r *report.Report) question.Outlook {
	if q.WhatIf.Peak == nil && !q.Disrupted() || len(r.Spreads) == 0 {
		return question.NotAsked
	}
	outlook := question.AllRun
	for i := range r.Spreads {
		s := &r.Spreads[i]
		switch {
		case isStranded(s):
			return question.NotAllRun
		case s.PodsUnknown || len(s.Unread) > 0 || s.WhatIf != nil && s.WhatIf.Fit == report.FitUnknown:
			outlook = question.MayNotRun
		case q.WhatIf.Peak != nil && s.Ready < s.Wanted:
			return question.NotAllRun
		}
	}
	if len(q.WhatIf.Gone) > 0 || slices.ContainsFunc(q.PodsIn(q.State), cluster.Waiting) && outlook == question.AllRun {
		return question.NotAllRun
	}
	return outlook
}

func whatIfVerdict(total report.Loss, rows []*report.Spread, scope string) string {
	sentences := whatIfSentences(total, total)
	if total.Displaced == 0 && total.Drain != report.DrainBlocked {
		sentences = append(sentences, "no pod is known to need another node")
	}
	if down := lists.Count(rows, func(s *report.Spread) bool { return s.Down }); down > 0 {
		sentences = append(sentences, phrase.Count(down, "Service")+scope+" would be down")
	}
	if stranded := lists.Filter(rows, isStranded); len(stranded) > 0 && stranded[0].WhatIf.Reason != "" {
		first := stranded[0]
		sentences = append(sentences, "the cause for "+phrase.Short(first.Object)+": "+first.WhatIf.Reason)
	}
	if len(sentences) == 0 {
		return ""
	}
	return phrase.Capital(prose(sentences))
}

func isStranded(s *report.Spread) bool { return s.WhatIf != nil && s.WhatIf.Fit == report.FitNotAll }

// summary is the answer for one target.
func summary(q *question.Question, s *report.Spread) string {
	name := phrase.Short(s.Object)
	noun := "pod"
	switch {
	case s.PodsUnknown:
		return fmt.Sprintf("Cannot tell where the pods of %s are: they could not be read.", name)
	case s.Predicted && !q.State.Knows(cluster.Node, ""):
		return fmt.Sprintf("Cannot tell where the new pods of %s would go: the nodes could not be read.", name)
	case s.EndpointsOnly:
		noun = "endpoint"
	}
	is := "is"
	has := "has"
	caveat := ""
	if isSupposed(q) || s.Predicted {
		is = "would be"
		has = "would have"
	}
	switch {
	case s.Down:
		return fmt.Sprintf("%s %s down, with no ready endpoint: %s.", name, is,
			cmp.Or(s.DeadEnd, phrase.Counts(s.States), "no pod left"))
	case s.Ready == 0 && s.Exposure == report.ExposureMayFailOver:
		return fmt.Sprintf("%s %s no ready endpoint, unless an operator fails over to a pod that still serves.", name, has)
	case s.Wanted+s.Pods == 0:
		return fmt.Sprintf("%s %s no pods.", name, has)
	case len(s.Unread) > 0:
		has = "might have"
		caveat = ", but " + describeUnread(s.Unread)
	}
	ready := phrase.Share(s.Ready, max(s.Wanted, s.Pods), noun) + " ready"
	if s.Pods > s.Wanted {
		ready += fmt.Sprintf(" (%d wanted)", s.Wanted)
	}
	sentences := []string{name + " " + has + " " + ready + whereabouts(s) + caveat}
	if down := s.DownServices; len(down) > 0 {
		sentences[0] += ", and no traffic gets to them through " + phrase.Few(phrase.Shorts(down))
	}
	if s.WhatIf != nil {
		sentences = append(sentences, whatIfSentences(*s.WhatIf, *q.WhatIf.Outcome)...)
	} else if worst := s.WorstLoss(); worst != nil {
		risk := fmt.Sprintf("losing %s would leave %d ready", phrase.Domain(worst.Key, worst.Domain), s.Ready-worst.ReadyLost)
		fit := describeFit(*worst) + helpNeeded(*worst)
		if worst.Fit == report.FitNotAll && worst.Reason != "" {
			fit += " (" + worst.Reason + ")"
		}
		sentences = append(sentences, phrase.Clauses(risk, fit))
		if s.Exposure == report.ExposureMayFailOver {
			sentences = append(sentences, "its operator may fail over to another pod")
		}
	}
	return prose(sentences)
}

// prose joins sentences. The first is left as it is, since it may start with an object's name.
func prose(sentences []string) string {
	for i := 1; i < len(sentences); i++ {
		sentences[i] = phrase.Capital(sentences[i])
	}
	return strings.Join(sentences, ". ") + "."
}

// whereabouts writes ", all on node n1" or ", in 2 of 3 zones".
func whereabouts(s *report.Spread) string {
	for _, topology := range []report.Topology{s.Nodes(), s.Zones()} {
		if used := topology.Serving(); len(used) == 1 && used[0].Ready == s.Ready {
			return phrase.Agree(s.Ready, ", ", ", all ") + phrase.InDomain(topology.Key, used[0].Name)
		}
	}
	if used := len(s.Zones().Serving()); used > 0 {
		return ", in " + phrase.Share(used, len(s.Zones().Domains), "zone")
	}
	if used := len(s.Nodes().Serving()); used > 0 {
		return ", on " + phrase.Count(used, "node")
	}
	return ""
}

// whatIfSentences says how a drain ends, and what becomes of some displaced pods. total is for them all.
func whatIfSentences(loss, total report.Loss) (sentences []string) {
	switch {
	case len(total.StuckOn) > 0 || loss.Drain == report.DrainBlocked:
		// The verdict says where it stops.
	case total.Drain == report.DrainBlocked:
		sentences = append(sentences, "the drain would stop at other pods, under "+phrase.Few(phrase.Shorts(total.Budgets)))
	case loss.Drain == report.DrainUnknown:
		sentences = append(sentences, "it is not known whether budgets allow the drain")
	case loss.Drain != "":
		sentences = append(sentences, "budgets allow the drain")
	}
	// The headline's last sentence says what takes a person.
	byHandOnly := loss.ByHand > 0 && loss.Fit == report.FitAll
	if fit := describeFit(loss); fit != "" && loss.Reason != "" && !byHandOnly {
		sentences = append(sentences, fit+" ("+loss.Reason+")")
	} else if fit != "" {
		sentences = append(sentences, fit)
	}
	return sentences
}

func describeFit(loss report.Loss) string {
	replacements := phrase.Agree(loss.Displaced, "the replacement", fmt.Sprintf("the %d replacements", loss.Displaced))
	switch {
	case loss.Displaced == 0:
		return ""
	case loss.Fit == report.FitUnknown:
		return replacements + " may not fit"
	case loss.Staying == loss.Displaced:
		return "nothing would be replaced"
	case loss.Replaced == 0:
		return "no replacement would get a node"
	case loss.Replaced == loss.Displaced:
		return replacements + " would fit"
	}
	return fmt.Sprintf("only %d of %s would fit", loss.Replaced, replacements)
}

func helpNeeded(loss report.Loss) string {
	if loss.ByHand == 0 {
		return ""
	}
	return ", once someone deletes the old " + phrase.Agree(loss.ByHand, "pod", "pods")
}

// next suggests the one question that follows from the answer, if any does.
func next(q *question.Question, subjects []*subject, cutShort bool) []string {
	// Manifests may have come from standard input, which a follow-up cannot repeat.
	if len(subjects) == 0 || len(q.State.Sources) > 0 || isAudit(q) && subjects[0].Severity == "" {
		return nil
	}
	// Nor does it repeat --replicas, which is about one target.
	if q.WhatIf != nil && q.WhatIf.Replicas != nil {
		return nil
	}
	s := subjects[0]
	if isAudit(q) {
		return []string{q.Shell.Ask("spread", s.Object)}
	}
	// `why` has nothing to add about pods that are not even replaced.
	if s.WhatIf != nil && s.WhatIf.Staying > 0 && s.WhatIf.Staying == s.WhatIf.Displaced {
		return nil
	}
	for _, r := range s.revisions {
		if !s.Down && !lists.Every(r.pods, q.State.Serving) {
			return []string{q.Shell.Ask("why", r.owner)}
		}
	}
	for _, loss := range s.Losses {
		if len(s.owners) > 0 && (loss.Fit == report.FitNotAll || loss.Fit == report.FitUnknown && cutShort) {
			lost := loss.Key + "=" + loss.Domain
			if loss.Key == hostKey {
				lost = phrase.Short(cluster.Node.Ref("", loss.Domain))
			}
			return []string{q.Shell.Ask("why", s.owners[0], "--without", lost)}
		}
	}
	return nil
}
