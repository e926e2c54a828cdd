package question

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// DrainBlockers lists what the supposed drain or upgrade ran into, in any namespace. It leaves out the pods that find
// no room, which each question explains along with its other waiting pods.
func (q *Question) DrainBlockers() (blockers []drain.Blocker) {
	for _, a := range q.drains {
		blockers = append(blockers, lists.Except(a.Blockers, func(b drain.Blocker) bool {
			return b.Reason == report.BlockerNoRoom
		})...)
	}
	return blockers
}

// adviseOnDrains gives the blockers their remedies.
func (q *Question) adviseOnDrains(ctx context.Context) error {
	adviser := drain.NewAdviser(prove.New(q.World))
	for _, a := range q.drains {
		if err := adviser.Advise(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

// findCrowding looks at what a drain leaves for the pods that will need room soon.
func (q *Question) findCrowding(ctx context.Context) (err error) {
	if len(q.WhatIf.Drain) > 0 {
		q.crowdedOut, err = q.drains[0].CrowdedOut(ctx)
	}
	return err
}

// addDrainFindings adds what a drain ran into, in the place of any finding that only foresaw it.
func (q *Question) addDrainFindings(r *report.Report) {
	var found []report.Finding
	for _, b := range q.DrainBlockers() {
		f := b.Finding("", q.Shell)
		if b.Stops() {
			f.Severity = report.Error
		}
		found = append(found, f)
	}
	if len(found) > 0 && len(q.Scope.Targets) > 0 {
		involved := sets.New(q.Scope.Targets...)
		involved.Insert(cluster.RefsOf(q.PodsIn(q.Before))...)
		found = lists.Filter(found, func(f report.Finding) bool { return involved.HasAny(f.Objects...) })
	}
	for _, f := range found {
		r.Findings = slices.DeleteFunc(r.Findings, func(foreseen report.Finding) bool {
			return foreseen.Code == f.Code && slices.Contains(foreseen.Objects, f.Objects[0])
		})
	}
	r.Findings = append(r.Findings, found...)
	for _, b := range q.crowdedOut {
		// Each question explains the waiting pods that it is about.
		if b.Need != drain.NeedsFirstNode {
			f := b.Finding("", q.Shell)
			f.Severity = report.Error
			r.Findings = append(r.Findings, f)
		}
	}
}

// whoIsCrowdedOut ends "room that …".
func (q *Question) whoIsCrowdedOut() string {
	var nodes []string
	for _, b := range q.crowdedOut {
		if b.Need != drain.NeedsFirstNode {
			nodes = append(nodes, diagnose.NodesOf(b.Pods)...)
		}
	}
	if len(nodes) > 0 {
		return "the pods of " + phrase.Few(nodes) + " need"
	}
	waiting := len(q.crowdedOut[0].Pods)
	return phrase.Count(waiting, "waiting pod") + phrase.Agree(waiting, " needs", " need")
}
