package provider

import (
	"slices"
	"strings"
)

// IsHelm reports whether a field manager is Helm, or a program with Helm inside such as Flux's helm-controller.
func IsHelm(manager string) bool { return strings.Contains(strings.ToLower(manager), "helm") }

// StopsAtConflicts reports whether a manager's server-side apply fails over a field that another has changed.
// Argo CD and Flux take such a field back.
func StopsAtConflicts(manager string) bool { return manager == "helm" || manager == "kubectl" }

// IsMark reports whether a deploy tool adds the label or annotation as it applies, so that no manifest has it.
func IsMark(key string) bool {
	marks := []string{"meta.helm.sh/", "app.kubernetes.io/managed-by", "argocd.argoproj.io/tracking-id",
		"argocd.argoproj.io/instance", "helm.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/name"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(key, mark) })
}

// Hook is when a deploy tool makes an object anew, where it would update any other.
type Hook struct {
	// OnInstall and OnUpgrade are both false for a test, and for what runs at a deletion or a rollback.
	OnInstall, OnUpgrade bool
}

// HookOf returns the hook that a manifest's annotations declare, or nil.
func HookOf(annotations map[string]string) *Hook {
	has := func(key string, values ...string) bool {
		return slices.ContainsFunc(strings.Split(annotations[key], ","), func(value string) bool {
			return slices.Contains(values, strings.ToLower(strings.TrimSpace(value)))
		})
	}
	const argo, helm, options = "argocd.argoproj.io/hook", "helm.sh/hook", "argocd.argoproj.io/sync-options"
	switch {
	case annotations[argo] != "":
		syncs := has(argo, "presync", "sync", "postsync")
		return &Hook{syncs, syncs}
	case annotations[helm] != "":
		return &Hook{has(helm, "pre-install", "post-install"), has(helm, "pre-upgrade", "post-upgrade")}
	case has(options, "force=true") && has(options, "replace=true"):
		return &Hook{true, true}
	}
	return nil
}

// Recreates reports whether Flux makes the object anew if a field that cannot be changed is.
func Recreates(annotations map[string]string) bool {
	return strings.EqualFold(annotations["kustomize.toolkit.fluxcd.io/force"], "enabled")
}

// renderers says, by group and kind, how to get the manifests that an object only names.
var renderers = map[string]string{
	"helm.toolkit.fluxcd.io/HelmRelease":        "only names a chart; render the chart with helm template",
	"helm.cattle.io/HelmChart":                  "only names a chart; render the chart with helm template",
	"helm.crossplane.io/Release":                "only names a chart; render the chart with helm template",
	"kustomize.toolkit.fluxcd.io/Kustomization": "only names a folder; pass the folder to -k",
	"argoproj.io/Application":                   argoSources,
	"argoproj.io/ApplicationSet":                argoSources,
}

const argoSources = "only names its sources; render a chart with helm template, and pass a folder to -f or -k"

// NamesManifests returns a clause on what to do, if objects of the kind only say where manifests are; or else "".
func NamesManifests(group, kind string) string { return renderers[group+"/"+kind] }

// MayMakePods is false for the custom kinds that charts commonly bring along, and that only configure something.
func MayMakePods(group, kind string) bool {
	groups := []string{"k8s.io", "cert-manager.io", "external-secrets.io", "istio.io", "linkerd.io", "traefik.io",
		"cilium.io", "projectcalico.org", "kyverno.io", "gatekeeper.sh", "fluxcd.io", "konghq.com", "k8s.aws",
		"gke.io", "cloud.google.com", "openshift.io", "secrets-store.csi.x-k8s.io", "secrets.hashicorp.com"}
	kinds := []string{"ServiceMonitor", "PodMonitor", "Probe", "PrometheusRule", "AlertmanagerConfig", "ScrapeConfig",
		"GrafanaDashboard", "SealedSecret", "ScaledObject", "TriggerAuthentication", "AnalysisTemplate"}
	if kind == "Gateway" || kind == "DeploymentConfig" {
		return true
	}
	within := func(domain string) bool { return group == domain || strings.HasSuffix(group, "."+domain) }
	return !slices.Contains(kinds, kind) && !slices.ContainsFunc(groups, within)
}
