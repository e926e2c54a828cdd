package source

import (
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// brokenAnswer is a list that began to arrive, but could not be read to its end.
type brokenAnswer struct{ error }

func (b brokenAnswer) Unwrap() error { return b.error }

// listDecoder turns the pages of one list into pruned objects as they arrive.
type listDecoder struct {
	gvk schema.GroupVersionKind
	add func(cluster.Object)
}

func newListDecoder(gvk schema.GroupVersionKind, add func(cluster.Object)) *listDecoder {
	return &listDecoder{gvk: gvk, add: add}
}

// page reads one page, and returns the token for the next.
func (d *listDecoder) page(body io.Reader) (string, error) {
	list, err := d.pageOfJSON(body)
	if err != nil {
		return "", brokenAnswer{err}
	}
	return list.Continue, nil
}

func (d *listDecoder) pageOfJSON(body io.Reader) (*metav1.ListMeta, error) {
	var list struct {
		Metadata *metav1.ListMeta `json:"metadata"`
	}
	err := EachDocument("the server's answer", body, func(doc Document) error {
		if doc.List {
			list.Metadata = &metav1.ListMeta{}
			return json.Unmarshal(doc.JSON, &list)
		}
		obj, err := decodeJSON(d.gvk, doc.JSON)
		if err == nil {
			cluster.Prune(obj)
			d.add(obj)
		}
		return err
	})
	if err == nil && list.Metadata == nil {
		err = errors.New("the server's answer is not a list")
	}
	return list.Metadata, err
}
