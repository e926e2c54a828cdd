package question

import (
	"errors"
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Applies parts manifests into those that a deploy to this cluster makes and an answer depends on, and the rest.
func Applies(state *cluster.State, manifests []cluster.Manifest) (applied []cluster.Manifest, skipped []report.Skipped) {
	installed := false
	released := false
	for _, manifest := range manifests {
		if stored := state.Get(cluster.RefOf(manifest.Object)); stored != nil && manifest.Hook == nil {
			installed = true
			released = released || provider.InRelease(stored.GetAnnotations())
		}
	}
	for _, manifest := range manifests {
		reason := manifest.Skip
		// Argo CD makes no release, and runs the hooks of both kinds at every sync.
		if hook := manifest.Hook; hook != nil && reason == "" &&
			(!hook.OnInstall || released) && (!hook.OnUpgrade || !installed) {
			reason = report.SkipHook
		}
		if reason == "" && fluxLeavesAlone(state, manifest.Object) {
			reason = report.SkipNotReconciled
		}
		if reason == "" {
			applied = append(applied, manifest)
			continue
		}
		skipped = append(skipped,
			report.Skipped{Object: cluster.RefOf(manifest.Object), Source: manifest.Position, Reason: reason})
	}
	return applied, skipped
}

// fluxLeavesAlone reports whether a manifest, or its object in the cluster, is marked so that Flux does not apply it.
func fluxLeavesAlone(state *cluster.State, written cluster.Object) bool {
	marksOf := func(obj cluster.Object) provider.Marks {
		return provider.Marks{Labels: obj.GetLabels(), Annotations: obj.GetAnnotations()}
	}
	if provider.FluxIgnores(marksOf(written)) {
		return true
	}
	stored := state.Get(cluster.RefOf(written))
	return stored != nil && (provider.FluxOnlyCreates(marksOf(written)) || provider.FluxIgnores(marksOf(stored)))
}

// Unrendered is the error for manifests that hold nothing to play, if one of them only names others.
func Unrendered(skipped []report.Skipped) error {
	if gaps := unrendered(skipped); len(gaps) > 0 {
		return errors.New(gaps[0].Message)
	}
	return nil
}

// unrendered has a gap for each manifest that only names others.
func unrendered(skipped []report.Skipped) (gaps []report.Gap) {
	for _, s := range skipped {
		if s.Reason == report.SkipNotRendered {
			gaps = append(gaps, report.Gap{Subject: report.GapManifests, Message: fmt.Sprintf("%s %s (%s) %s",
				s.Object.Kind, s.Object.Name, s.Source, provider.NamesManifests(s.Object.Group, s.Object.Kind))})
		}
	}
	return gaps
}

// conflictGaps has a gap for each manifest that would take fields from another manager.
func conflictGaps(manifests []whatif.Applied) (gaps []report.Gap) {
	for _, applied := range manifests {
		if len(applied.Conflicts) > 0 {
			gaps = append(gaps, report.Gap{Subject: report.GapManifests, Message: fmt.Sprintf(
				"%s is assumed to be applied with --force-conflicts; without that, the server refuses %s",
				phrase.Short(cluster.RefOf(applied.Object)), phrase.Few(applied.Conflicts))})
		}
	}
	return gaps
}
