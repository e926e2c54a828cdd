package ownership

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/deletion"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/writers"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// examine adds to the entry of the one target who writes it, what goes with it and what holds it. It returns the
// findings that only a question about this object has.
func (a *audit) examine(entry *report.Ownership) []report.Finding {
	obj := a.state.Get(entry.Object)
	if obj == nil {
		return nil
	}
	account := a.matches.writers.Of(obj)
	entry.Writers = account.Writers()
	// With manifests, the question is what they do.
	if len(a.manifests.all) > 0 {
		return nil
	}
	if unknown := account.Unknown(); unknown != "" {
		a.gaps.add(report.GapManifests, unknown)
	}
	graph := a.focus.deletions
	if graph != nil {
		entry.Deletion = new(graph.Of(obj))
		a.noteUnreadDependents(obj, entry.Deletion)
	} else if obj.GetDeletionTimestamp() != nil {
		graph = deletion.NewGraph(a.state, a.matches.namespace)
	}
	var findings []report.Finding
	if obj.GetDeletionTimestamp() != nil {
		entry.HeldBy = graph.Holds(obj)
		findings = a.stuck(graph, obj, entry.HeldBy)
	}
	return append(findings, takeovers(writers.Unreleased(obj), a.shell)...)
}

func (a *audit) noteUnreadDependents(target cluster.Object, d *report.Deletion) {
	name := phrase.Short(cluster.RefOf(target))
	switch {
	case !a.state.AllKinds:
		a.gaps.add(report.GapDependents, name+" may own more, of the kinds that were not read")
	case len(a.state.UnreadKinds) > 0:
		a.gaps.add(report.GapDependents, fmt.Sprintf("%s may own more; %s could not be listed", name, phrase.Few(a.state.UnreadKinds)))
	}
	unread := func(claim report.ClaimFate) bool { return claim.Fate == report.VolumeNotRead }
	if slices.ContainsFunc(d.Data, unread) && !a.state.Knows(cluster.PersistentVolume, "") {
		a.gaps.noted = append(a.gaps.noted, a.state.GapIn(cluster.PersistentVolume))
	}
	set, isSet := target.(*appsv1.StatefulSet)
	if isSet && len(set.Spec.VolumeClaimTemplates) > 0 && !a.state.Knows(cluster.PersistentVolumeClaim, set.Namespace) {
		d.Summary = strings.TrimSpace("Its claims could not be read, and may be deleted with it. " + d.Summary)
	}
}

func (a *audit) stuck(graph *deletion.Graph, obj cluster.Object, holds []report.DeletionHold) []report.Finding {
	var findings []report.Finding
	for _, stuck := range graph.Stuck(obj, holds) {
		finding := stuck.Finding
		if stuck.Removal != nil {
			prove.NotSimulated(stuck.Removal).Attach(&finding, a.shell)
		}
		if stuck.LookAt != (report.Ref{}) {
			finding.Commands = []string{a.shell.Ask("why", stuck.LookAt)}
		}
		findings = append(findings, finding)
	}
	return findings
}

// overdueDeletions is for an audit, which has not looked for dependents of other kinds, and so only points the way.
// Pods are left to `why`, which knows their nodes.
func (a *audit) overdueDeletions() []report.Finding {
	if a.focus.objects != nil {
		return nil
	}
	var findings []report.Finding
	var graph *deletion.Graph
	for _, obj := range list(a.state, a.matches.namespace, slices.Concat(workload.Kinds(), consumerKinds)...) {
		ownerWaits := a.state.Controller(obj) != nil && deletion.Overdue(a.state, a.state.Controller(obj))
		if !deletion.Overdue(a.state, obj) || ownerWaits && cluster.KindOf(a.state.Controller(obj)) != nil {
			continue
		}
		if graph == nil {
			graph = deletion.NewGraph(a.state, a.matches.namespace)
		}
		for _, stuck := range lists.First(graph.Stuck(obj, graph.Holds(obj)), 1) {
			stuck.Finding.Remedy = "Ask about this object to see everything that blocks its deletion."
			stuck.Finding.Commands = []string{a.shell.AskOwners(cluster.RefOf(obj))}
			findings = append(findings, stuck.Finding)
		}
	}
	return findings
}

// leadFinding returns the position of the finding that is the answer about target more than its verdict is, or -1.
func leadFinding(target report.Ref, findings []report.Finding) int {
	for _, code := range []report.Code{report.DeletionStuck, report.WritersConflict} {
		i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Code == code && f.Objects[0] == target })
		if i >= 0 {
			return i
		}
	}
	return -1
}
