package source

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// docs/snapshot.md describes the format. Objects are in Kubernetes' protobuf, which later releases
// can always read, and which the same decoders share among alike pods as on a live cluster.
const (
	snapshotMagic  = "kubectl-placement snapshot "
	snapshotFormat = 1
)

// Snapshot is what was read from a cluster, before any question narrows it.
type Snapshot struct {
	State  *cluster.State
	unread unreadOwners
}

// stateFor gives up the State to one question, with the gaps in the owners that it is about.
func (s *Snapshot) stateFor(namespace string, targets []report.Ref) *cluster.State {
	s.State.Gaps = append(s.State.Gaps, s.unread.gaps(s.State, namespace, targets)...)
	return s.State
}

// Gaps lists all that could not be read.
func (s *Snapshot) Gaps() []report.Gap {
	return append(s.State.GapsFor(Everything()), s.unread.gaps(s.State, "", nil)...)
}

// header is the second line of a snapshot.
type header struct {
	Time          time.Time `json:"time"`
	ServerVersion string    `json:"serverVersion"`
	// Sections announces the objects that follow, in order.
	Sections     []section    `json:"sections"`
	Gaps         []report.Gap `json:"gaps,omitempty"`
	UnreadOwners unreadOwners `json:"unreadOwners,omitempty"`
	GoneOwners   []report.Ref `json:"goneOwners,omitempty"`
}

// section describes the objects of one kind.
type section struct {
	metav1.TypeMeta `json:",inline"`

	Count      int      `json:"count"`
	Whole      bool     `json:"whole,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	Problem    string   `json:"problem,omitempty"`
}

// Encode writes the snapshot in the current format.
func (s *Snapshot) Encode(to io.Writer) error {
	head := header{
		Time: s.State.Now, ServerVersion: s.State.Version, Gaps: s.State.Gaps, UnreadOwners: s.unread,
		GoneOwners: slices.SortedFunc(maps.Keys(s.State.Gone), cluster.CompareRefs),
	}
	var objects []cluster.Object
	head.Sections, objects = s.contents()
	line, err := json.Marshal(head)
	if err != nil {
		return err
	}
	packed, err := gzip.NewWriterLevel(to, gzip.BestSpeed)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(packed) // it keeps its first error for Flush
	_, _ = fmt.Fprintf(out, "%s%d\n%s\n", snapshotMagic, snapshotFormat, line)
	for _, obj := range objects {
		message, err := obj.(protoObject).Marshal()
		if err != nil {
			return fmt.Errorf("%s: %w", cluster.RefOf(obj), err)
		}
		_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(message))))
		_, _ = out.Write(message)
	}
	return errors.Join(out.Flush(), packed.Close())
}

func (s *Snapshot) contents() (sections []section, objects []cluster.Object) {
	add := func(gvk schema.GroupVersionKind, coverage cluster.Coverage) {
		list := s.State.List(gvk.GroupKind(), "")
		part := section{Count: len(list), Whole: coverage.Whole, Namespaces: coverage.Namespaces, Problem: coverage.Problem}
		part.SetGroupVersionKind(gvk)
		sections, objects = append(sections, part), append(objects, list...)
	}
	for _, kind := range cluster.Kinds() {
		add(kind.GroupVersionKind, s.State.Coverage[kind])
	}
	for _, name := range s.State.OtherKinds() {
		if list := s.State.List(name, ""); len(list) > 0 {
			add(list[0].GetObjectKind().GroupVersionKind(), cluster.Coverage{})
		}
	}
	return sections, objects
}

func readSnapshot(ctx context.Context, in *bufio.Reader, request Request) (*Snapshot, error) {
	var format int
	if _, err := fmt.Fscanf(io.LimitReader(in, 64), snapshotMagic+"%d\n", &format); err != nil || format < 1 {
		return nil, errors.New("this snapshot is damaged: it names no format")
	}
	if format > snapshotFormat {
		return nil, fmt.Errorf("this snapshot has format %d, and this kubectl-placement reads up to %d; upgrade the plugin", format, snapshotFormat)
	}
	snapshot, err := readFormat1(ctx, in, request)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("this snapshot cannot be read: %w", cutShort(err))
	}
	return snapshot, err
}

func readFormat1(ctx context.Context, in *bufio.Reader, request Request) (*Snapshot, error) {
	var head header
	j := newJSONStream(in)
	if err := j.Decode(&head); err != nil {
		return nil, err
	}
	records := &recordReader{in: bufio.NewReaderSize(io.MultiReader(j.Buffered(), in), 64<<10)}
	if _, err := records.ReadByte(); err != nil { // the end of the header's line
		return nil, err
	}
	state := cluster.New(head.Time)
	state.Version, state.Gaps = head.ServerVersion, head.Gaps
	for _, ref := range head.GoneOwners {
		state.Gone[ref] = true
	}
	room := maxObjects
	for _, part := range head.Sections {
		if part.Count < 0 || part.Count > room {
			return nil, errTooMany
		}
		room -= part.Count
		if err := errors.Join(readSection(records, part, request, state), ctx.Err()); err != nil {
			return nil, err
		}
	}
	// Reading to the end checks gzip's checksum.
	if _, err := records.ReadByte(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("something follows its last object"))
	}
	return &Snapshot{State: state, unread: head.UnreadOwners}, nil
}

func readSection(records *recordReader, part section, request Request, state *cluster.State) error {
	kind := cluster.KindNamed(part.GroupVersionKind().GroupKind())
	narrowed := request.narrowing(kind)
	decode := newProtoDecoder(part.GroupVersionKind(), withoutManagedFields)
	var last report.Ref
	for range part.Count {
		message, err := records.record()
		if err != nil {
			return err
		}
		if !narrowed.keeps(message) {
			continue
		}
		obj, err := decode(message)
		if err != nil {
			return err
		}
		ref := cluster.RefOf(obj)
		if ref.Name == "" || cluster.CompareRefs(last, ref) >= 0 {
			return errors.New("its objects are out of order")
		}
		state.Put(obj)
		last = ref
	}
	if kind != nil {
		state.Coverage[kind] = narrowed.of(cluster.Coverage{Whole: part.Whole, Namespaces: part.Namespaces, Problem: part.Problem})
	}
	return nil
}
