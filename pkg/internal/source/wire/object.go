package wire

import (
	"bytes"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

const nodeStatusImages = 8

// Message has the generated protobuf methods, as every built-in type does.
type Message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Decoder turns one message into a pruned object. It keeps no reference to the message.
type Decoder func(message []byte) (cluster.Object, error)

// MetadataFilter accepts the fields of an object's metadata that are worth decoding.
type MetadataFilter func(field) bool

// AllMetadata keeps all that any question reads.
func AllMetadata(field) bool { return true }

// WithoutManagedFields is enough for objects that were pruned before.
func WithoutManagedFields(f field) bool { return f.number != metaManagedFields }

// WithoutLastApplied keeps all that a question without manifests reads.
func WithoutLastApplied(f field) bool {
	return WithoutManagedFields(f) &&
		(f.number != metaAnnotations || string(valueOf(f.value, mapKey)) != corev1.LastAppliedConfigAnnotation)
}

// NewDecoder returns a Decoder for objects of one type.
func NewDecoder(gvk schema.GroupVersionKind, keep MetadataFilter) Decoder {
	switch gvk {
	case cluster.Pod.GroupVersionKind:
		return NewPodDecoder().decode
	case cluster.Node.GroupVersionKind:
		return (&nodeDecoder{keep: keep, images: memo[*corev1.ContainerImage]{}}).decode
	}
	return newPlainDecoder(gvk, keep, cluster.Prune)
}

func newPlainDecoder(gvk schema.GroupVersionKind, keep MetadataFilter, prune func(cluster.Object)) Decoder {
	var scratch []byte
	amounts := newAmountDecoder()
	custom := cluster.KindNamed(gvk.GroupKind()) == nil
	return func(message []byte) (cluster.Object, error) {
		if custom && valueOf(message, customJSON) != nil {
			return DecodeJSON(gvk, valueOf(message, customJSON))
		}
		obj, err := NewObject(gvk)
		if err != nil {
			return nil, err
		}
		scratch = keep.appendObject(scratch[:0], message)
		if err := obj.(Message).Unmarshal(scratch); err != nil {
			return nil, err
		}
		obj, err = toHeldVersion(gvk, obj)
		if err != nil {
			return nil, err
		}
		if cluster.HasChangePending(obj) {
			// Few controllers have one, so the others can do without their managedFields.
			metadata, err := unmarshal[metav1.ObjectMeta](valueOf(message, objectMetadata))
			if err != nil {
				return nil, err
			}
			cluster.NoteChange(obj, metadata.ManagedFields)
		}
		prune(obj)
		if template, _ := cluster.Template(obj); template != nil {
			err = amounts.shareIn(template)
		}
		return obj, err
	}
}

func (keep MetadataFilter) appendObject(out, message []byte) []byte {
	for f := range fieldsOf(message) {
		if f.number == objectMetadata {
			out = appendFiltered(out, f, keep)
		} else {
			out = append(out, f.whole...)
		}
	}
	return out
}

// nodeDecoder shares the names of images, which are most of a node and much the same on each.
type nodeDecoder struct {
	keep    MetadataFilter
	images  memo[*corev1.ContainerImage]
	scratch []byte
	found   []corev1.ContainerImage
}

func (d *nodeDecoder) decode(message []byte) (cluster.Object, error) {
	d.scratch = d.scratch[:0]
	d.found = d.found[:0]
	for f := range fieldsOf(message) {
		if f.number != objectStatus {
			d.scratch = MetadataFilter(d.keeps).appendObject(d.scratch, f.whole)
			continue
		}
		d.scratch = appendFiltered(d.scratch, f, func(part field) bool {
			return part.number != nodeStatusImages || !d.takeImage(part.value)
		})
	}
	node, err := unmarshal[corev1.Node](d.scratch)
	node.Status.Images = append(node.Status.Images, d.found...)
	cluster.Prune(node)
	return node, err
}

// keeps adds the one entry of managedFields that says who cordoned the node.
func (d *nodeDecoder) keeps(f field) bool {
	return d.keep(f) || f.number == metaManagedFields && bytes.Contains(f.value, []byte(cluster.UnschedulableField))
}

func (d *nodeDecoder) takeImage(message []byte) bool {
	image, err := d.images.decode(message, unmarshal[corev1.ContainerImage])
	d.found = append(d.found, *image)
	return err == nil
}

// NameOf returns the namespace and name of an object that has not been decoded.
func NameOf(message []byte) (namespace, name []byte) {
	metadata := valueOf(message, objectMetadata)
	return valueOf(metadata, metaNamespace), valueOf(metadata, metaName)
}
