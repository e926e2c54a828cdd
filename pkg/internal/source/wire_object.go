package source

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

const nodeStatusImages = 8

// protoObject has the generated protobuf methods, as every type in a State does.
type protoObject interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// protoDecoder turns one message into a pruned object. It keeps no reference to the message.
type protoDecoder func(message []byte) (cluster.Object, error)

// metadataFilter accepts the fields of an object's metadata that are worth decoding.
type metadataFilter func(field) bool

func withoutManagedFields(f field) bool { return f.number != metaManagedFields }

func withoutLastApplied(f field) bool {
	return withoutManagedFields(f) && (f.number != metaAnnotations || string(valueOf(f.value, mapKey)) != corev1.LastAppliedConfigAnnotation)
}

func newProtoDecoder(gvk schema.GroupVersionKind, keep metadataFilter) protoDecoder {
	switch gvk {
	case cluster.Pod.GroupVersionKind:
		return newPodDecoder().decode
	case cluster.Node.GroupVersionKind:
		return (&nodeDecoder{keep: keep, images: memo[*corev1.ContainerImage]{}}).decode
	}
	var scratch []byte
	amounts := newAmountDecoder()
	return func(message []byte) (cluster.Object, error) {
		obj, err := newObject(gvk)
		if err != nil {
			return nil, err
		}
		scratch = keep.appendObject(scratch[:0], message)
		if err := obj.(protoObject).Unmarshal(scratch); err != nil {
			return nil, err
		}
		if obj, err = toHeldVersion(gvk, obj); err != nil {
			return nil, err
		}
		cluster.Prune(obj)
		if template, _ := cluster.Template(obj); template != nil {
			err = amounts.shareIn(template)
		}
		return obj, err
	}
}

func (keep metadataFilter) appendObject(out, message []byte) []byte {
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
	keep    metadataFilter
	images  memo[*corev1.ContainerImage]
	scratch []byte
	found   []corev1.ContainerImage
}

func (d *nodeDecoder) decode(message []byte) (cluster.Object, error) {
	d.scratch, d.found = d.scratch[:0], d.found[:0]
	for f := range fieldsOf(message) {
		if f.number != objectStatus {
			d.scratch = d.keep.appendObject(d.scratch, f.whole)
			continue
		}
		d.scratch = appendFiltered(d.scratch, f, func(part field) bool { return part.number != nodeStatusImages || !d.takeImage(part.value) })
	}
	node, err := unmarshal[corev1.Node](d.scratch)
	node.Status.Images = append(node.Status.Images, d.found...)
	cluster.Prune(node)
	return node, err
}

func (d *nodeDecoder) takeImage(message []byte) bool {
	image, err := d.images.decode(message, unmarshal[corev1.ContainerImage])
	d.found = append(d.found, *image)
	return err == nil
}
