package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	// Each registers its group's defaults and conversions.
	_ "k8s.io/kubernetes/pkg/apis/admissionregistration/install"
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/autoscaling/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/coordination/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/discovery/install"
	_ "k8s.io/kubernetes/pkg/apis/networking/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	_ "k8s.io/kubernetes/pkg/apis/policy/install"
	_ "k8s.io/kubernetes/pkg/apis/resource/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
)

// Scheme has the API server's defaults and conversions for every version of Kinds.
var Scheme = legacyscheme.Scheme

// PruneConfiguration is Prune for a manifest in JSON. The result has only fields that the manifest
// set, and its pod template's DigestAnnotation: two manifests with equal digests agree in all that was removed.
func PruneConfiguration(kind *Kind, configuration []byte) ([]byte, error) {
	var written map[string]any
	if err := json.Unmarshal(configuration, &written); err != nil {
		return nil, err
	}
	unstructured.RemoveNestedField(written, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	obj := kind.New()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, obj); err != nil {
		return nil, err
	}
	Scheme.Default(obj)
	Prune(obj)
	obj.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	pruned, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	keepWritten(pruned, written)
	return json.Marshal(pruned)
}

// keepWritten removes the fields that defaulting and encoding added to pruned.
func keepWritten(pruned, written map[string]any) {
	for key, value := range pruned {
		original, found := written[key]
		switch value := value.(type) {
		case map[string]any:
			fields, _ := original.(map[string]any)
			if key == "annotations" {
				// The name of one that is not kept must not come back with its null.
				maps.DeleteFunc(fields, func(name string, _ any) bool { return !KeepsAnnotation(name) })
			}
			keepWritten(value, fields)
			found = found || len(value) > 0
		case []any:
			originals, _ := original.([]any)
			keepWrittenItems(value, originals)
		}
		if !found && key != DigestAnnotation {
			delete(pruned, key)
		}
	}
	keepNulls(pruned, written)
}

// notRemovedByNull are fields that tools write as null without meaning anything, or that hold what Prune has noted.
var notRemovedByNull = []string{"metadata", "annotations", "creationTimestamp", "status"}

// keepNulls puts back each explicit null, which decoding has lost, and with which an apply removes a field.
func keepNulls(pruned, written map[string]any) {
	for key, value := range written {
		if value == nil && !slices.Contains(notRemovedByNull, key) {
			pruned[key] = nil
		}
	}
}

// keepWrittenItems pairs items in order. Pruning drops only named ones: volumes and their mounts.
func keepWrittenItems(pruned, written []any) {
	for _, original := range written {
		if len(pruned) == 0 {
			return
		}
		item, _ := pruned[0].(map[string]any)
		fields, _ := original.(map[string]any)
		name, _ := fields["name"].(string)
		if name == "" || item["name"] == name {
			keepWritten(item, fields)
			pruned = pruned[1:]
		}
	}
}
