package question

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// addHarm adds what the what-if hurts, in any namespace.
func (q *Question) addHarm(r *report.Report) {
	if q.WhatIf == nil {
		return
	}
	r.Harm = q.harm
	if ties := q.WhatIf.Ties; ties != nil {
		r.Gaps = append(r.Gaps, report.Gap{Subject: report.GapChance, Message: phrase.Ties(*ties)})
	}
	harm := whatif.BeyondRestarts(r.Harm)
	if !q.Disrupted() {
		// Nearly any rollout may gather a few replicas when ties fall badly, which is no fault of this one.
		harm = lists.Except(harm, func(h report.Harm) bool { return h.Kind == report.HarmGathered && h.Possible })
	}
	if len(harm) == 0 {
		return
	}
	own := q.ownHarm(harm)
	harm = append(slices.Clip(own), lists.Except(harm, func(h report.Harm) bool {
		return len(own) == len(harm) || slices.ContainsFunc(own, func(o report.Harm) bool { return o.Object == h.Object })
	})...)

	const named = 4
	clauses := phrase.Harms(q.Scope.Namespace, lists.First(harm, named))
	if len(harm) > named {
		clauses = append(clauses, "and "+phrase.Count(len(harm)-named, "more bad effect"))
	}
	objects := lists.Map(harm, func(h report.Harm) report.Ref { return h.Object })
	summary := phrase.Capital(phrase.Supposing(q.WhatIf)) + ", " + clauses[0] + "."
	finding := report.CausesHarm.Finding(summary, q.remedyFor(harm[0]), lists.Distinct(objects)...)
	finding.Summary = summary
	if len(clauses) > 1 {
		finding.Message += " Also, " + phrase.Clauses(clauses[1:]...) + "."
	}
	if slices.ContainsFunc(own, severe) {
		finding.Severity = report.Error
	}
	r.Findings = append(r.Findings, finding)
}

// HarmOfDrain reports what the drain of one node would hurt, where no what-if drains it.
func HarmOfDrain(node report.Ref, harm []report.Harm) report.Finding {
	objects := lists.Map(harm, func(h report.Harm) report.Ref { return h.Object })
	const step = "First run another replica on another node, and protect them with a PodDisruptionBudget."
	f := report.CausesHarm.Finding(
		fmt.Sprintf("If you drain %s, %s.", node.Name, phrase.Few(phrase.Harms("", harm))),
		step+" Keep enough room free for the replicas to run on different nodes.",
		append(objects, node)...)
	f.Step = step
	f.Severity = report.Warning
	return f
}

// answersForAll reports whether harm to others is part of the answer. Whoever changes a workload answers for all that
// follows. Whoever asks how one fares without some nodes does not.
func (q *Question) answersForAll() bool {
	return len(q.Scope.Targets) == 0 || q.WhatIf.Manifests > 0 || q.WhatIf.Replicas != nil
}

// ownHarm returns the harm that the question answers for.
func (q *Question) ownHarm(harm []report.Harm) []report.Harm {
	if q.answersForAll() || len(harm) == 0 {
		return harm
	}
	involved := q.involved()
	return lists.Filter(harm, func(h report.Harm) bool { return involved.Has(h.Object) })
}

// severe leaves out the interruption of a Service with one pod, which was never meant to be always up.
func severe(h report.Harm) bool {
	down := h.Kind == report.HarmServiceDown && (h.Lasting || h.Pods > 1)
	return !h.Possible && !h.MayFailOver && (down || h.Kind == report.HarmStranded || h.Kind == report.HarmJobFailed)
}

// involved holds the targets, their pods, and whatever controls or selects those.
func (q *Question) involved() sets.Set[report.Ref] {
	involved := sets.New(q.Scope.Targets...)
	controlled := workload.NewIndex(q.Before)
	selected := selectors.New(q.Before)
	for _, pod := range q.PodsIn(q.Before) {
		holders := selected.Selecting(pod.Namespace, pod.Labels, cluster.Service, cluster.PodDisruptionBudget)
		involved.Insert(cluster.RefOf(pod), q.Before.ControllerRef(pod), controlled.RootOwner(pod))
		involved.Insert(cluster.RefsOf(holders)...)
	}
	return involved
}

func (q *Question) remedyFor(worst report.Harm) string {
	switch {
	case worst.MayFailOver:
		return "Fail over first, or check that its operator does that by itself."
	case worst.Kind == report.HarmDataLost:
		return "Copy that data first, or check that it is only scratch data."
	case worst.Kind == report.HarmPodLost:
		return "Save its manifest first, or give it a controller."
	case worst.Kind == report.HarmJobFailed:
		return "Let the Job finish first, or be ready to run it again."
	case worst.Kind == report.HarmPreempted:
		return "Add room first, so that no pod is preempted."
	case worst.Kind == report.HarmGathered:
		return "Keep room for its pods on other nodes and in other zones, or spread them again afterwards."
	case q.State.ControlPlaneLost:
		return diagnose.ControlPlaneAdvice
	case worst.Lasting:
		return "First make sure that the pods would have room, and that their Service selects them. --add-nodes simulates more room."
	case len(q.WhatIf.Without) > 0:
		return "Run more replicas, and spread them so that they are not lost together."
	case !q.Disrupted():
		return "Choose a moment when that is acceptable, or use a rolling update that keeps enough pods ready."
	case worst.Pods > 1:
		return "Give its pods a PodDisruptionBudget first, so that they are evicted one at a time."
	}
	return "Run a second replica first, with a PodDisruptionBudget."
}

// HarmCaveat ends a headline that would read as an all-clear, since a what-if's harm is the report's only error.
func HarmCaveat(r *report.Report) string {
	failing := lists.Filter(r.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
	worst := slices.IndexFunc(r.Harm, severe)
	if worst < 0 || len(failing) != 1 || failing[0].Code != report.CausesHarm {
		return ""
	}
	return " But " + phrase.Harm(r.Question.Namespace, r.Harm[worst]) + "."
}
