package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// headline sums up a complete report: what the change does at worst, and how many more findings it has.
func headline(r *report.Report) string {
	subject := "This change"
	if supposed := phrase.Disruptions(r.WhatIf); len(supposed) > 0 {
		subject = phrase.Capital(phrase.And(supposed)) + ", this change"
	}
	problems := lists.Except(r.Findings, func(f report.Finding) bool { return f.Severity == report.Info })
	switch {
	case len(problems) > 0:
		return phrase.Sentences(worstEffect(r, subject, problems[0]), otherProblems(problems[1:]))
	case slices.ContainsFunc(r.Accepted, func(f report.Finding) bool { return f.Severity != report.Info }):
		return subject + " causes only problems that are accepted."
	case slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Subject != report.GapWebhooks }):
		return subject + " causes no problem that can be seen, but not all is known."
	}
	return subject + " causes no problem."
}

// effects say what a change does to the object of a finding. Any other finding speaks for itself.
var effects = map[report.Code]string{
	report.Unschedulable:      "would leave pods of %s without a node",
	report.PodsNotCreated:     "would keep %s from creating its pods",
	report.NotAdmitted:        "would leave %s waiting in its queue",
	report.RolloutBlocked:     "would start a rollout of %s that cannot finish",
	report.NextRolloutBlocked: "would block the next rollout of %s",
}

// withPlainCauses are the codes whose causes a few words can tell.
var withPlainCauses = []report.Code{report.Unschedulable, report.NoReadyEndpoints}

func worstEffect(r *report.Report, subject string, worst report.Finding) string {
	namespace := r.Question.Namespace
	cause := ""
	if words := phrase.Causes(worst.Causes); words != "" && slices.Contains(withPlainCauses, worst.Code) {
		cause = "The cause is " + words + "."
	}
	// Longer values would leave no room for the line to look at.
	const longestCause = 150
	if worst.Because != "" && len(worst.Because) <= longestCause {
		cause = worst.Because
	}
	harmful := slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return isHarm(f) || slices.ContainsFunc(f.Related, isHarm)
	})
	if harmful && len(r.Harm) > 0 && r.Harm[0].Kind == report.HarmServiceDown && r.Harm[0].Lasting {
		down := r.Harm[0].Object
		if !involves(worst, down) {
			cause = ""
		}
		return phrase.Sentences(fmt.Sprintf("%s would take %s down.", subject, phrase.ShortFrom(namespace, down)), cause)
	}
	if isHarm(worst) && len(r.Harm) > 0 {
		return fmt.Sprintf("%s does harm: %s.", subject, phrase.Harm(namespace, r.Harm[0]))
	}
	object := slices.IndexFunc(worst.Objects, func(ref report.Ref) bool { return !cluster.Pod.Is(ref) && ref.Namespace != "" })
	if effect, known := effects[worst.Code]; known && object >= 0 {
		effect = fmt.Sprintf(effect, phrase.ShortFrom(namespace, worst.Objects[object]))
		return phrase.Sentences(subject+" "+effect+".", cause)
	}
	problem := "a warning"
	if worst.Severity == report.Error {
		problem = "an error"
	}
	return fmt.Sprintf("%s causes %s: %s", subject, problem, cmp.Or(worst.Summary, worst.Message))
}

func involves(f report.Finding, object report.Ref) bool {
	return slices.Contains(f.Objects, object) ||
		slices.ContainsFunc(f.Related, func(related report.Finding) bool { return involves(related, object) })
}

// otherProblems counts errors and warnings in a sentence, or is "".
func otherProblems(problems []report.Finding) string {
	var counts []string
	for _, severity := range []report.Severity{report.Error, report.Warning} {
		if n := lists.Count(problems, func(f report.Finding) bool { return f.Severity == severity }); n > 0 {
			counts = append(counts, phrase.Count(n, string(severity)))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "It also causes " + phrase.And(counts) + "."
}

// next asks why about the first workloads whose pods would not run, for the evidence and the fixes.
func next(shell kubectl.Shell, state *cluster.State, findings []report.Finding) (commands []string) {
	related := lists.FlatMap(findings, func(f report.Finding) []report.Finding { return f.Related })
	for _, finding := range slices.Concat(findings, related) {
		if finding.Code != report.Unschedulable && finding.Code != report.PodsNotCreated {
			continue
		}
		if obj := state.Get(finding.Objects[0]); obj != nil {
			commands = append(commands, shell.Ask("why", state.RootOwner(obj)))
		}
	}
	commands = lists.Distinct(commands)
	return lists.First(commands, 2)
}
