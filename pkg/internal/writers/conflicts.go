package writers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// conflict is two writers that undo each other.
type conflict struct {
	// field is in words, and so are first and second, which each say who sets what.
	field, first, second string
	effect, remedy       string
	// rivals are the writers that are objects.
	rivals []report.Ref
	// byHand is set if people wrote both values, and no program will come and undo either.
	byHand bool
}

// finding is the one constructor of WritersConflict.
func (c conflict) finding(workload report.Ref) report.Finding {
	summary := fmt.Sprintf("Two things set %s of %s, and undo each other: %s, and %s.", c.field, phrase.Short(workload), c.first, c.second)
	finding := report.WritersConflict.Explained(summary, c.effect, c.remedy, append([]report.Ref{workload}, c.rivals...)...)
	if c.byHand {
		finding.Severity = report.Info
	}
	return finding
}

// Conflicts reports each field that two writers set to different values.
func (a Account) Conflicts() []report.Finding {
	conflicts := a.twoAutoscalers()
	if !a.ignored {
		conflicts = slices.Concat(a.underAutoscaler(), conflicts, a.scaledByAnother(), a.overridden())
	}
	return lists.Map(conflicts, func(c conflict) report.Finding { return c.finding(a.ref) })
}

// deployedReplicas returns what the deployer sets, if it is known to set any.
func (a Account) deployedReplicas(autoscaler cluster.PodAutoscaler) (replicas int, sets bool) {
	if a.noted.ManifestReplicas != nil {
		return *a.noted.ManifestReplicas, true
	}
	// An operator stores no manifest. It shows by having put the replicas out of the autoscaler's bounds again.
	last := a.noted.Replicas
	byOperator := a.controller != report.Ref{} && last != nil && a.byDeployer(*last)
	return a.spec.Replicas, byOperator && a.spec.Replicas != 1 && autoscaler.Bound(a.spec.Replicas) != a.spec.Replicas
}

func (a Account) underAutoscaler() []conflict {
	if len(a.autoscalers) == 0 || !a.spec.Scalable() {
		return nil
	}
	autoscaler := a.autoscalers[0]
	deployed, sets := a.deployedReplicas(autoscaler)
	fixed := autoscaler.PausedAt != nil || autoscaler.Min == autoscaler.Max && !autoscaler.ScalesToZero
	if !sets || fixed && autoscaler.Bound(deployed) == deployed {
		return nil
	}
	c := conflict{
		field: "the replicas", first: fmt.Sprintf("%s sets %d", a.deployer(), deployed), second: keeps(autoscaler, deployed),
		effect: fmt.Sprintf("Each %s resets the replicas to %d, whatever the autoscaler has set.", a.occasion(), deployed),
		remedy: a.dropReplicas(), rivals: []report.Ref{autoscaler.Ref()},
	}
	if ended := autoscaler.Bound(a.spec.Replicas) - deployed; ended > 0 {
		c.effect = fmt.Sprintf("Each %s ends %s.", a.occasion(), phrase.Count(ended, "pod"))
	}
	return []conflict{c}
}

// keeps words the bound of an autoscaler that matters for so many replicas.
func keeps(autoscaler cluster.PodAutoscaler, replicas int) string {
	name := phrase.Short(autoscaler.Ref())
	switch {
	case autoscaler.PausedAt != nil:
		return fmt.Sprintf("%s holds it at %d", name, *autoscaler.PausedAt)
	case autoscaler.Bound(replicas) > replicas:
		return fmt.Sprintf("%s keeps at least %d", name, autoscaler.Min)
	case autoscaler.Bound(replicas) < replicas:
		return fmt.Sprintf("%s allows at most %d", name, autoscaler.Max)
	}
	return name + " scales from " + Bounds(autoscaler)
}

func (a Account) hasUnit(kind string) bool {
	return slices.ContainsFunc(a.units, func(unit provider.Unit) bool { return unit.Kind == kind })
}

// occasion is what the deployer calls it when it applies the manifest.
func (a Account) occasion() string {
	switch {
	case len(a.units) == 1 && a.hasUnit(provider.HelmUnit):
		return "upgrade"
	case len(a.units) > 0 || a.controller != report.Ref{}:
		return "sync"
	}
	return "apply"
}

// dropReplicas also warns of what the removal itself does: every tool resets a field that its manifest has dropped.
// The steps come in the order in which they are safe.
func (a Account) dropReplicas() string {
	switch {
	case a.controller != report.Ref{}:
		return "Tell " + a.deployer() + " to leave the replicas alone, or make it the autoscaler's target instead."
	case a.noted.Applier != nil && a.noted.Applier.ServerSide:
		return "Wait until the autoscaler has changed the replicas, then remove spec.replicas from the manifest. Any sooner resets them to 1."
	case a.hasUnit(provider.HelmUnit):
		return "At a quiet moment, remove spec.replicas from the manifest. The next upgrade then sets 1 replica until the autoscaler reacts."
	}
	return "First remove spec.replicas with `kubectl apply edit-last-applied`, then from the manifest. Doing it the other way scales to 1."
}

// twoAutoscalers covers a ScaledObject that has no HorizontalPodAutoscaler. Two of those are an AmbiguousAutoscaler.
func (a Account) twoAutoscalers() []conflict {
	if len(a.autoscalers) < 2 || a.autoscalers[0].HPA != nil {
		return nil
	}
	first := a.autoscalers[0]
	second := a.autoscalers[1]
	scales := func(autoscaler cluster.PodAutoscaler) string {
		return phrase.Short(autoscaler.Ref()) + " scales from " + Bounds(autoscaler)
	}
	return []conflict{{
		field: "the replicas", first: scales(first), second: scales(second),
		effect: "KEDA creates its own autoscaler, and two autoscalers on one workload both stop scaling.",
		remedy: "Keep one of them, and list all the metrics in it.", rivals: []report.Ref{first.Ref(), second.Ref()},
	}}
}

func (a Account) scaledByAnother() []conflict {
	deployed := a.noted.ManifestReplicas
	last := a.noted.Replicas
	if len(a.autoscalers) > 0 || deployed == nil || *deployed == a.spec.Replicas || last == nil || a.byDeployer(*last) {
		return nil
	}
	return []conflict{{
		field: "the replicas", first: fmt.Sprintf("%s sets %d", a.deployer(), *deployed),
		second: fmt.Sprintf("%s has set %d", managerWords(*last), a.spec.Replicas),
		effect: fmt.Sprintf("The next %s puts it back to %d.", a.occasion(), *deployed),
		remedy: fmt.Sprintf("To keep %d, put that in the manifest.", a.spec.Replicas), byHand: a.byHand(*last),
	}}
}

func (a Account) overridden() []conflict {
	var conflicts []conflict
	for _, override := range a.noted.Overrides {
		c := conflict{
			field: override.Field, first: a.deployer() + " sets " + cmp.Or(override.Applied, "its own"),
			second: managerWords(override.By) + " has set " + cmp.Or(override.Live, "another"),
			effect: fmt.Sprintf("The next %s puts it back, and so replaces the pods.", a.occasion()),
			remedy: "To keep the change, put it in the manifest.", byHand: a.byHand(override.By),
		}
		if applier := a.noted.Applier; applier != nil && applier.ServerSide && provider.StopsAtConflicts(applier.Manager) {
			c.effect = fmt.Sprintf("The next %s fails with a conflict, unless it forces conflicts.", a.occasion())
		}
		conflicts = append(conflicts, c)
	}
	return conflicts
}

func (a Account) byHand(other cluster.Write) bool {
	applier := a.noted.Applier
	return len(a.units) == 0 && provider.IsKubectl(other.Manager) && (applier == nil || provider.IsKubectl(applier.Manager))
}

// Reset reports that applying a manifest scales an autoscaled workload in. The account is of the workload with the
// manifest applied, and before is how many replicas it had. It is the one constructor of ReplicasReset.
func (a Account) Reset(before int) []report.Finding {
	if len(a.autoscalers) == 0 || !a.spec.Scalable() {
		return nil
	}
	autoscaler := a.autoscalers[0]
	after := a.spec.Replicas
	// The same change may lower the autoscaler's maximum on purpose.
	if after >= before || after >= autoscaler.Bound(before) {
		return nil
	}
	summary := fmt.Sprintf("Applying %s ends %s at once, though %s sets its replicas.",
		phrase.Short(a.ref), phrase.Share(before-after, before, "pod"), phrase.Short(autoscaler.Ref()))
	cause := fmt.Sprintf("The manifest sets replicas: %d.", after)
	remedy := a.dropReplicas()
	if a.noted.ManifestReplicas == nil {
		cause = fmt.Sprintf("The manifest no longer sets replicas, so they fall to %d, this time only.", after)
		remedy = "First remove spec.replicas with `kubectl apply edit-last-applied`, or choose a quiet moment."
		if a.hasUnit(provider.HelmUnit) || a.noted.Applier != nil && a.noted.Applier.ServerSide {
			remedy = "Choose a quiet moment for this one " + a.occasion() + "."
		}
	}
	answer := "The autoscaler adds pods again only when its metrics require them."
	if back := autoscaler.Answer(before, after); back > after {
		answer = fmt.Sprintf("The autoscaler would then go back to %d, and the new pods have to start.", back)
	}
	finding := report.ReplicasReset.Explained(summary, cause+" "+answer, remedy, a.ref, autoscaler.Ref())
	if 2*after <= before || after < autoscaler.Min {
		finding.Severity = report.Error
	}
	return []report.Finding{finding}
}
