package source

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

var errNotAList = errors.New("the server's answer is not a list")

// brokenAnswerError is a list that began to arrive, but could not be read to its end.
type brokenAnswerError struct{ error }

func (b brokenAnswerError) Unwrap() error { return b.error }

// protobufPrefix starts an answer in protobuf. A runtime.Unknown follows, which wraps the list.
const protobufPrefix = "k8s\x00"

// The tags of the fields around a list's items.
const (
	tagTypeMeta, tagContent  = 1<<3 | 2, 2<<3 | 2
	tagListMeta, tagListItem = 1<<3 | 2, 2<<3 | 2
)

// listDecoder turns the pages of one list into pruned objects as they arrive.
type listDecoder struct {
	gvk    schema.GroupVersionKind
	decode protoDecoder
	add    func(cluster.Object)
}

func newListDecoder(gvk schema.GroupVersionKind, keep metadataFilter, add func(cluster.Object)) *listDecoder {
	return &listDecoder{gvk: gvk, decode: newProtoDecoder(gvk, keep), add: add}
}

// page reads one page, and returns the token for the next.
func (d *listDecoder) page(body io.Reader) (string, error) {
	in := bufio.NewReaderSize(body, 64<<10)
	prefix, err := in.Peek(len(protobufPrefix))
	var list *metav1.ListMeta
	if string(prefix) == protobufPrefix {
		list, err = d.pageOfProtobuf(in)
	} else if err == nil {
		list, err = d.pageOfJSON(in)
	}
	if err != nil {
		return "", brokenAnswerError{cutShort(err)}
	}
	return list.Continue, nil
}

func (d *listDecoder) pageOfProtobuf(in *bufio.Reader) (*metav1.ListMeta, error) {
	records := &recordReader{in: in}
	size, err := d.openEnvelope(records)
	if err != nil {
		return nil, err
	}
	list := &metav1.ListMeta{}
	for records.consumed = 0; records.consumed < size; {
		if err := d.readField(records, list); err != nil {
			return nil, err
		}
	}
	// The checksum of a compressed answer is at its very end.
	_, err = io.Copy(io.Discard, io.LimitReader(in, maxObjectBytes))
	return list, err
}

// openEnvelope reads up to the list, and returns its size. A list that ends sooner was cut.
func (d *listDecoder) openEnvelope(records *recordReader) (uint64, error) {
	if _, err := records.in.Discard(len(protobufPrefix)); err != nil {
		return 0, err
	}
	if err := records.expect(tagTypeMeta); err != nil {
		return 0, err
	}
	message, err := records.record()
	if err != nil {
		return 0, err
	}
	if sent, err := unmarshal[runtime.TypeMeta](message); err != nil || !strings.HasSuffix(sent.Kind, "List") {
		return 0, errNotAList
	}
	if err := records.expect(tagContent); err != nil {
		return 0, err
	}
	return records.number()
}

func (d *listDecoder) readField(records *recordReader, list *metav1.ListMeta) error {
	tag, err := records.number()
	if err != nil {
		return err
	}
	if protowire.Type(tag&7) == protowire.VarintType {
		_, err = records.number()
		return err
	}
	message, err := records.record()
	switch {
	case err != nil:
		return err
	case tag == tagListMeta:
		return list.Unmarshal(message)
	case tag != tagListItem:
		return nil
	}
	obj, err := d.decode(message)
	if err == nil {
		d.add(obj)
	}
	return err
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
		err = errNotAList
	}
	return list.Metadata, err
}
