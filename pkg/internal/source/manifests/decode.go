package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/emulation"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (m Files) decode(from document) (manifest cluster.Manifest, err error) {
	doc := from.Document
	if err := checkType(doc); err != nil {
		return manifest, err
	}
	gvk := doc.GroupVersionKind()
	kind := cluster.KindNamed(gvk.GroupKind())
	written := &unstructured.Unstructured{}
	if err := json.Unmarshal(doc.JSON, &written.Object); err != nil {
		return manifest, err
	}
	manifest = cluster.Manifest{Position: m.position(doc), Skip: skipReason(gvk), Hook: provider.HookOf(written.GetAnnotations())}
	switch name := written.GetName() + written.GetGenerateName(); {
	case strings.Contains(name+written.GetNamespace(), "{{"):
		return manifest, wire.ErrUnrendered
	case manifest.Skip != "":
		manifest.Object = &metav1.PartialObjectMetadata{
			TypeMeta: doc.TypeMeta, ObjectMeta: metav1.ObjectMeta{Namespace: written.GetNamespace(), Name: name},
		}
		return manifest, nil
	case kind != nil:
		repeats, err := checkFields(gvk, doc.JSON, written.Object)
		if err != nil {
			return manifest, fmt.Errorf("%s: %w", strings.TrimSpace(doc.Kind+" "+written.GetName()), err)
		}
		for _, key := range repeats {
			m.warn("%s: %s", doc.Position(), repeated(key))
		}
	}
	m.warnOfUnknownCodes(doc, written.GetAnnotations())
	if written.GetName()+written.GetGenerateName() == "" {
		return manifest, fmt.Errorf("this %s has no metadata.name", doc.Kind)
	}
	manifest.Locate = m.locatorFor(from, written.GetName()).locate
	written.SetName(cmp.Or(written.GetName(), fmt.Sprintf("%snew%d", written.GetGenerateName(), doc.Line)))
	written.SetNamespace(cmp.Or(written.GetNamespace(), m.Namespace))
	if known := cluster.AnyKindNamed(gvk.GroupKind()); known != nil && !known.Namespaced {
		written.SetNamespace("")
	}
	dropServerFields(written, kind)

	manifest.PodLabels = customPodLabels(written, kind)
	manifest.Configuration, err = json.Marshal(written.Object)
	if err != nil {
		return manifest, err
	}
	manifest.Object, err = wire.DecodeJSON(gvk, manifest.Configuration)
	if err == nil && kind != nil && gvk != kind.GroupVersionKind {
		manifest.Object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
		manifest.Configuration, err = json.Marshal(manifest.Object)
	}
	if err == nil && cluster.KindOf(manifest.Object).Custom() && cluster.SpecOf(manifest.Object).Template != nil {
		manifest.PodLabels = nil
	}
	return manifest, err
}

// warnOfUnknownCodes does not refuse them, since a later release may know the code.
func (m Files) warnOfUnknownCodes(doc wire.Document, annotations map[string]string) {
	for _, code := range report.IgnoredCodes(annotations) {
		if code.Severity() != "" {
			continue
		}
		problem := fmt.Sprintf("%s names %s, which is not the code of any finding", report.IgnoreAnnotation, code)
		known := lists.Map(report.Codes(), func(code report.Code) string { return string(code) })
		if nearest, found := phrase.Nearest(string(code), known); found {
			problem += "; did you mean " + nearest + "?"
		}
		m.warn("%s: %s", m.position(doc), problem)
	}
}

func skipReason(gvk schema.GroupVersionKind) report.SkipReason {
	switch {
	case provider.NamesManifests(gvk.Group, gvk.Kind) != "":
		return report.SkipNotRendered
	case slices.Contains(cluster.WebhookKinds, cluster.KindNamed(gvk.GroupKind())):
		return report.SkipIrrelevant // What a new webhook would do cannot be played.
	case cluster.KindNamed(gvk.GroupKind()) == nil && builtIn(gvk.Group):
		return report.SkipIrrelevant
	}
	return ""
}

// dropServerFields removes what `kubectl get -o yaml` shows and an apply cannot set. A new Node does bring its status.
func dropServerFields(written *unstructured.Unstructured, kind *cluster.Kind) {
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp",
		"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"} {
		unstructured.RemoveNestedField(written.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(written.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if kind != cluster.Node {
		delete(written.Object, "status")
	}
}

func customPodLabels(written *unstructured.Unstructured, kind *cluster.Kind) map[string]string {
	_, found, _ := unstructured.NestedFieldNoCopy(written.Object, "spec", "template", "spec", "containers")
	if kind != nil || !found {
		return nil
	}
	podLabels := map[string]string{}
	stated, _, _ := unstructured.NestedStringMap(written.Object, "spec", "template", "metadata", "labels")
	maps.Copy(podLabels, stated)
	return podLabels
}

// builtIn reports whether only Kubernetes can serve a group. A custom one must have a dot.
func builtIn(group string) bool {
	return !strings.Contains(group, ".") || scheme.Scheme.IsGroupRegistered(group)
}

// lifecycle is on the beta versions of built-in types.
type lifecycle interface {
	APILifecycleRemoved() (major, minor int)
}

// checkType refuses a type that no supported server has, and names the one that was meant.
func checkType(doc wire.Document) error {
	written := doc.TypeMeta
	gvk := doc.GroupVersionKind()
	switch {
	case written.Kind == "" && holds(filepath.Dir(doc.File), chartFile) && doc.File != "stdin":
		return refuseChart(filepath.Dir(doc.File))
	case gvk.Group == "kustomize.config.k8s.io":
		return errors.New("this is a kustomization; pass its folder to -k instead")
	case written.Kind == "":
		return errors.New("this document has no kind, so it is not a Kubernetes object")
	case written.APIVersion == "":
		return fmt.Errorf("this %s has no apiVersion%s", written.Kind, typeMeant(gvk))
	case !builtIn(gvk.Group):
		return nil
	}
	obj, err := scheme.Scheme.New(gvk)
	if versioned, dated := obj.(lifecycle); dated {
		if _, minor := versioned.APILifecycleRemoved(); minor <= emulation.Oldest {
			return fmt.Errorf("%s %s was removed in Kubernetes 1.%d%s",
				written.APIVersion, written.Kind, minor, typeMeant(gvk))
		}
	}
	if err != nil {
		//nolint:staticcheck // a proper noun
		return fmt.Errorf("Kubernetes has no %s in %s%s", written.Kind, written.APIVersion, typeMeant(gvk))
	}
	return nil
}

// typeMeant suggests the stable type of the nearest kind, or is "".
func typeMeant(written schema.GroupVersionKind) string {
	stable := map[string]schema.GroupVersionKind{}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if gvk.Version == "v1" && gvk.Group >= stable[gvk.Kind].Group {
			stable[gvk.Kind] = gvk
		}
	}
	for _, kind := range cluster.Kinds() {
		stable[kind.Kind] = kind.GroupVersionKind
	}
	if kind, found := phrase.Nearest(written.Kind, slices.Sorted(maps.Keys(stable))); found {
		return fmt.Sprintf("; use apiVersion: %s, kind: %s", stable[kind].GroupVersion(), kind)
	}
	return ""
}
