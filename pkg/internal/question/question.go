package question

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Question is a checked command line and the cluster that it is about.
type Question struct {
	Command string
	Scope   cluster.Scope
	Shell   kubectl.Shell
	Needs   []cluster.Need
	Ignore  []report.Code
	// Brief lets the report leave out what the default screen does not show, where that is slow to work out.
	Brief bool
	// RecallsPods lets a target be a pod that has gone, if something is known of it.
	RecallsPods bool
	// FindingsOnly leaves out what no finding depends on, and is slow to find: the plan, and an audit's drains.
	FindingsOnly bool
	// NoFixes also leaves out the search for each waiting workload's fixes.
	NoFixes bool
	// NoLosses has an audit look only at how pods are spread now, and suppose no loss of a zone or a node.
	NoLosses bool
	// Audited holds the only namespaces whose spread an audit looks at. If it is empty, the Scope decides alone.
	Audited []string
	// Advised holds the only workloads for which an audit looks for remedies. If it is nil, it does for all.
	Advised sets.Set[report.Ref]

	// Before is the cluster as it was read, and State the cluster with the supposed changes.
	Before, State *cluster.State
	// World holds State, for a command that simulates. It is settled only under a WhatIf.
	World     *whatif.World
	Manifests []whatif.Applied
	Skipped   []report.Skipped
	// WhatIf is nil if nothing is supposed.
	WhatIf *report.WhatIf
	// beforeUpgrade is the world from which an upgrade starts.
	beforeUpgrade *whatif.World
	// drains are those that the WhatIf has played.
	drains []*drain.Assessment
	// crowdedOut holds the pods that are not drained, and whose room the drain takes.
	crowdedOut []drain.Blocker
	// harm is what the WhatIf hurts, or may by chance.
	harm []report.Harm
	// searchGaps says which searches for more than the WhatIf itself were cut short.
	searchGaps []report.Gap
	// reader is where Before came from.
	reader source.Reader
}

// Complete does for a report what no question should have to repeat. Call it once, before the headline is written.
func (q *Question) Complete(r *report.Report) {
	r.APIVersion = report.APIVersion
	r.Kind = report.Kind
	r.WhatIf = q.WhatIf
	r.Question = report.Question{
		Command: q.Command, Targets: slices.Clone(q.Scope.Targets), Namespace: q.Scope.Namespace,
		Skipped: q.Skipped, NodeDomain: cmp.Or(q.Before, q.State).NodeDomain(), Time: metav1.NewTime(q.State.Now).Rfc3339Copy(),
	}
	if q.Scope.Selector != nil {
		r.Question.Selector = q.Scope.Selector.String()
	}
	var simulated []report.Gap
	if q.World != nil {
		simulated = slices.Concat(q.World.Scheduler().Gaps(), q.doubtfulNodes(), q.World.Gaps(), queueGaps(q.Manifests), surgeGaps(q.WhatIf),
			peakGaps(q.WhatIf, q.Scope), q.searchGaps)
		q.addDrainFindings(r)
		r.Findings = append(r.Findings, q.nodesComing()...)
		q.addHarm(r)
		r.Findings = append(r.Findings, q.adoptedAndDeleted()...)
	}
	r.SkippedFiles = q.State.Skipped
	r.Gaps = lists.Distinct(q.State.GapsFor(q.Needs), unrendered(q.Skipped), conflictGaps(q.Manifests), simulated, r.Gaps)
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return slices.Contains(q.Ignore, f.Code) })
	slices.SortStableFunc(r.Findings, func(a, b report.Finding) int { return b.Severity.Compare(a.Severity) })
	for i := range r.Findings {
		for _, object := range r.Findings[i].Objects {
			r.Findings[i].Source = cmp.Or(r.Findings[i].Source, q.State.Sources[object])
		}
	}
	r.Accepted = lists.Filter(r.Findings, q.Accepts)
	r.Simulated = q.simulatedIn(r)
	r.Findings = slices.DeleteFunc(r.Findings, q.Accepts)
}

// adoptedAndDeleted reports the pods among the manifests that do not last, which no question would come across.
func (q *Question) adoptedAndDeleted() (findings []report.Finding) {
	for _, manifest := range q.Manifests {
		pod := cluster.RefOf(manifest.Object)
		adopter, adopted := q.World.AdopterOf(pod)
		if adopted && q.State.Get(pod) == nil && q.World.Replacements().Of(pod) == nil {
			findings = append(findings, diagnose.AdoptedAndDeleted(pod, adopter))
		}
	}
	return findings
}

// queueGaps says what of Kueue is not played, where a manifest is for one of its queues.
func queueGaps(manifests []whatif.Applied) []report.Gap {
	for _, manifest := range manifests {
		if manifest.Object.GetLabels()[provider.QueueLabel] != "" {
			return []report.Gap{{Subject: report.GapKueue, Message: "only the quota and flavors that were read are " +
				"simulated; preemption, queue order and admission checks can change whether its pods run"}}
		}
	}
	return nil
}
