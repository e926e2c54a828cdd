package writers

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Takeover is an object that a deploy tool cannot simply take.
type Takeover struct {
	Finding report.Finding
	// Handover is the change that would let Helm take it. It is nil if the release is not known, or another has it.
	Handover action.Action
}

// Unreleased explains an object that has some of Helm's marks, and yet belongs to no release nor to another tool.
func Unreleased(obj cluster.Object) []Takeover {
	marks := cluster.MarksOn(obj)
	marked := provider.HasChartLabels(marks) || provider.InRelease(marks.Annotations)
	if !marked || len(provider.UnitsOf(marks)) > 0 || metav1.GetControllerOfNoCopy(obj) != nil {
		return nil
	}
	takeover := helmWouldRefuse(obj, cmp.Or(marks.Annotations[provider.HelmReleaseAnnotation], provider.RenderedFor(marks)))
	takeover.Finding.Severity = report.Info
	return []Takeover{takeover}
}

// Takeovers compares whose the manifests are with whose their objects are now. A manifest without marks says nothing,
// since Argo CD and Flux add theirs only as they apply it.
func Takeovers(manifests []whatif.Applied) []Takeover {
	// installed holds the releases that are known to be real, and not only a name given to `helm template`.
	var installed []string
	for _, manifest := range manifests {
		if manifest.Previous != nil {
			installed = append(installed, provider.HelmRelease(cluster.MarksOn(manifest.Previous)))
		}
	}
	var takeovers []Takeover
	for _, manifest := range manifests {
		if manifest.Previous != nil {
			takeovers = append(takeovers, takeoverBy(manifest.Written, manifest.Previous, installed)...)
		}
	}
	return takeovers
}

func takeoverBy(written, stored cluster.Object, installed []string) []Takeover {
	theirs := cluster.MarksOn(stored)
	ours := cluster.MarksOn(written)
	holders := provider.UnitsOf(theirs)
	for _, claimant := range provider.UnitsOf(ours) {
		if len(holders) > 0 && !slices.Contains(holders, claimant) {
			return []Takeover{ownedElsewhere(stored, holders, claimant)}
		}
	}
	if name := provider.HelmRelease(ours); name != "" && name == provider.HelmRelease(theirs) {
		return releasedElsewhere(written, stored, name)
	}
	release := cmp.Or(provider.HelmRelease(ours), provider.RenderedFor(ours))
	// Not every chart puts the bare name of its release in the label. One that is rendered as before is the same.
	sameLabels := provider.RenderedFor(ours) == provider.RenderedFor(theirs)
	switch {
	case release == "":
		return nil
	case len(holders) == 0:
		takeover := helmWouldRefuse(stored, release)
		if sameLabels && !slices.Contains(installed, release) {
			// As far as can be told, this chart is always rendered and then applied with kubectl.
			takeover.Finding.Severity = report.Info
		}
		return []Takeover{takeover}
	case sameLabels || provider.HelmRelease(theirs) == release || provider.TrackedByLabel(theirs):
		return nil
	}
	return []Takeover{ownedElsewhere(stored, holders, provider.Unit{Kind: provider.HelmUnit, Name: release})}
}

// releasedElsewhere compares two releases of one name. Helm tells them apart by their namespaces.
func releasedElsewhere(written, stored cluster.Object, release string) []Takeover {
	ours := cluster.MarksOn(written).Annotations[provider.HelmNamespaceAnnotation]
	theirs := cluster.MarksOn(stored).Annotations[provider.HelmNamespaceAnnotation]
	if ours == theirs {
		return nil
	}
	holder := provider.Unit{Kind: provider.HelmUnit, Name: release + " in " + theirs}
	claimant := provider.Unit{Kind: provider.HelmUnit, Name: release + " in " + ours}
	takeover := ownedElsewhere(stored, []provider.Unit{holder}, claimant)
	takeover.Finding.Remedy = "If it is the same release, run Helm with --namespace " + theirs + ". If not, give the object another name."
	return []Takeover{takeover}
}

// ownedElsewhere is the one constructor of OwnedElsewhere.
func ownedElsewhere(stored cluster.Object, holders []provider.Unit, claimant provider.Unit) Takeover {
	ref := cluster.RefOf(stored)
	holder := phrase.And(lists.Map(holders, provider.Unit.String))
	summary := fmt.Sprintf("%s belongs to %s, but this manifest comes from %s.", phrase.Short(ref), holder, claimant)
	remedy := "Give the object another name, or remove it from " + holder + " without deleting it."
	effect := "Each would undo what the other applies."
	if claimant.Kind == provider.HelmUnit {
		effect = "Helm would refuse to take it over."
	}
	betweenReleases := claimant.Kind == provider.HelmUnit && holders[0].Kind == provider.HelmUnit
	if betweenReleases {
		remedy = fmt.Sprintf("Give the object another name. To move it, annotate it with helm.sh/resource-policy: keep, "+
			"remove it from %s, and then set its annotation %s to %s.", holders[0], provider.HelmReleaseAnnotation, claimant.Name)
	}
	finding := report.OwnedElsewhere.Explained(summary, effect, remedy, ref)
	if betweenReleases {
		finding.Severity = report.Error
	}
	return Takeover{Finding: finding}
}

// helmWouldRefuse is the one constructor of HelmWouldRefuse. release is "" if it is not known.
func helmWouldRefuse(obj cluster.Object, release string) Takeover {
	ref := cluster.RefOf(obj)
	var lacks []string
	if obj.GetLabels()[provider.HelmLabel] != provider.HelmLabelValue {
		lacks = append(lacks, "the label "+provider.HelmLabel+"="+provider.HelmLabelValue)
	}
	for _, key := range []string{provider.HelmReleaseAnnotation, provider.HelmNamespaceAnnotation} {
		if obj.GetAnnotations()[key] == "" {
			lacks = append(lacks, "the annotation "+key)
		}
	}
	remedy := "Add what it lacks, or run Helm with --take-ownership. Uninstalling the release then deletes it."
	takeover := Takeover{Finding: report.HelmWouldRefuse.Explained(
		"No Helm release owns "+phrase.Short(ref)+", so Helm would refuse to take it over.", "It lacks "+phrase.And(lacks)+".", remedy, ref)}
	namespace := cmp.Or(obj.GetAnnotations()[provider.HelmNamespaceAnnotation], ref.Namespace)
	if release == "" || namespace == "" {
		return takeover
	}
	marks := map[string]map[string]string{
		"labels":      {provider.HelmLabel: provider.HelmLabelValue},
		"annotations": {provider.HelmReleaseAnnotation: release, provider.HelmNamespaceAnnotation: namespace},
	}
	takeover.Handover = action.Patch{Object: ref, Type: types.MergePatchType, Patch: `{"metadata":` + kubectl.JSON(marks) + `}`}
	return takeover
}
