package cluster

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ManagedBy names the tools that may undo a change to obj, such as "Helm release shop", from the
// marks that they leave on it or on its controllers.
func ManagedBy(state *State, obj Object) []string {
	chain := append([]Object{obj}, state.Controllers(obj)...)
	// A tool marks what it applied. Lower down, labels come from templates and are less sure.
	slices.Reverse(chain)
	var managers []string
	for _, tool := range []func(Object) string{helmRelease, argoApplication, fluxHelmRelease, fluxKustomization} {
		for _, link := range chain {
			if manager := tool(link); manager != "" {
				managers = append(managers, manager)
				break
			}
		}
	}
	return managers
}

func helmRelease(obj Object) string {
	labels := obj.GetLabels()
	release := obj.GetAnnotations()["meta.helm.sh/release-name"]
	// A chart that Argo CD renders keeps Helm's labels, but there is no release.
	byLabels := labels["app.kubernetes.io/managed-by"] == "Helm" || labels["heritage"] == "Helm"
	if byLabels && argoApplication(obj) == "" && metav1.GetControllerOfNoCopy(obj) == nil {
		release = cmp.Or(release, labels["app.kubernetes.io/instance"], labels["release"])
	}
	return named("Helm release", release)
}

func argoApplication(obj Object) string {
	// The tracking ID is APPLICATION:GROUP/KIND:NAMESPACE/NAME.
	tracked, _, _ := strings.Cut(obj.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	return named("Argo CD application", cmp.Or(tracked, obj.GetLabels()["argocd.argoproj.io/instance"]))
}

func fluxHelmRelease(obj Object) string {
	return named("Flux HelmRelease", obj.GetLabels()["helm.toolkit.fluxcd.io/name"])
}

func fluxKustomization(obj Object) string {
	return named("Flux Kustomization", obj.GetLabels()["kustomize.toolkit.fluxcd.io/name"])
}

func named(what, name string) string {
	if name == "" {
		return ""
	}
	return what + " " + name
}
