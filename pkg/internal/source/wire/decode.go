package wire

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// NewObject returns what an object of the type is decoded into: only metadata, unless it is built in.
func NewObject(gvk schema.GroupVersionKind) (cluster.Object, error) {
	kind := cluster.KindNamed(gvk.GroupKind())
	if kind == nil {
		return &metav1.PartialObjectMetadata{}, nil
	}
	if gvk == kind.GroupVersionKind {
		return kind.New(), nil
	}
	made, _ := cluster.Scheme.New(gvk)
	if obj, known := made.(cluster.Object); known {
		return obj, nil
	}
	return nil, fmt.Errorf("%s %s cannot be read; use %s", gvk.GroupVersion(), gvk.Kind, kind.GroupVersion())
}

// toHeldVersion converts obj, which is of type gvk, to the version that a State holds.
func toHeldVersion(gvk schema.GroupVersionKind, obj cluster.Object) (cluster.Object, error) {
	kind := cluster.KindNamed(gvk.GroupKind())
	if kind == nil {
		obj.GetObjectKind().SetGroupVersionKind(gvk)
		return obj, nil
	}
	if gvk == kind.GroupVersionKind {
		return obj, nil
	}
	internal, err := cluster.Scheme.ConvertToVersion(obj, runtime.InternalGroupVersioner)
	if err != nil {
		return nil, err
	}
	held := kind.New()
	return held, cluster.Scheme.Convert(internal, held, nil)
}

// DecodeJSON returns an object that is not yet pruned.
func DecodeJSON(gvk schema.GroupVersionKind, data []byte) (cluster.Object, error) {
	if err := CheckQuantities(gvk, data); err != nil {
		return nil, err
	}
	if kind := cluster.CustomKindNamed(gvk.GroupKind()); kind != nil {
		return decodeCustom(kind, gvk, data)
	}
	if controller := decodeController(gvk, data); controller != nil {
		cluster.NoteOperatorStatus(controller, data)
		return controller, nil
	}
	obj, err := NewObject(gvk)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, obj); err != nil {
		return nil, err
	}
	if cluster.KindNamed(gvk.GroupKind()) == nil {
		cluster.NoteOperatorStatus(obj, data)
	}
	return toHeldVersion(gvk, obj)
}
