package saved

import (
	"bufio"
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
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// docs/snapshot.md describes the format. Objects are in Kubernetes' protobuf, which later releases
// can always read, and which the same decoders share among alike pods as on a live cluster.
const (
	snapshotMagic  = "kubectl-placement snapshot "
	snapshotFormat = 1
)

const olderRelease = "not in this snapshot, because an older release saved it; save a new one"

// header is the second line of a snapshot.
type header struct {
	Time          time.Time `json:"time"`
	ServerVersion string    `json:"serverVersion"`
	// Sections announces the objects that follow, in order.
	Sections     []section             `json:"sections"`
	Gaps         []report.Gap          `json:"gaps,omitempty"`
	UnreadOwners map[string]report.Gap `json:"unreadOwners,omitempty"`
	GoneOwners   []report.Ref          `json:"goneOwners,omitempty"`
}

// section describes the objects of one kind.
type section struct {
	metav1.TypeMeta `json:",inline"`

	Count      int      `json:"count"`
	Whole      bool     `json:"whole,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	Problem    string   `json:"problem,omitempty"`
	Forbidden  bool     `json:"forbidden,omitempty"`
	Quiet      bool     `json:"quiet,omitempty"`
}

// Encode writes the snapshot in the current format.
func Encode(to io.Writer, s *source.Snapshot) error {
	head := header{
		Time: s.State.Now, ServerVersion: s.State.Version, Gaps: s.State.Gaps, UnreadOwners: s.UnreadOwners,
		GoneOwners: slices.SortedFunc(maps.Keys(s.State.Gone), cluster.CompareRefs),
	}
	var objects []cluster.Object
	head.Sections, objects = contents(s.State)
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
		message, err := wire.Marshal(cluster.ForSaving(obj))
		if err != nil {
			return fmt.Errorf("%s: %w", cluster.RefOf(obj), err)
		}
		_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(message))))
		_, _ = out.Write(message)
	}
	return errors.Join(out.Flush(), packed.Close())
}

func contents(state *cluster.State) (sections []section, objects []cluster.Object) {
	add := func(gvk schema.GroupVersionKind, coverage cluster.Coverage) {
		list := state.List(gvk.GroupKind(), "")
		part := section{Count: len(list), Whole: coverage.Whole,
			Namespaces: coverage.Namespaces, Problem: coverage.Problem, Forbidden: coverage.Forbidden, Quiet: coverage.Quiet}
		part.SetGroupVersionKind(gvk)
		sections = append(sections, part)
		objects = append(objects, list...)
	}
	for _, kind := range cluster.Kinds() {
		add(kind.GroupVersionKind, state.Coverage[kind])
	}
	for _, kind := range cluster.CustomKinds() {
		gvk := kind.GroupVersionKind
		for _, obj := range state.List(kind.GroupKind(), "") {
			if cluster.KindOf(obj) == kind {
				gvk = obj.GetObjectKind().GroupVersionKind()
			}
		}
		add(gvk, state.Coverage[kind])
	}
	for _, name := range state.OtherKinds() {
		if list := state.List(name, ""); len(list) > 0 && cluster.CustomKindNamed(name) == nil {
			add(list[0].GetObjectKind().GroupVersionKind(), cluster.Coverage{})
		}
	}
	return sections, objects
}

func readSnapshot(ctx context.Context, in *bufio.Reader, request source.Request) (*source.Snapshot, error) {
	var format int
	if _, err := fmt.Fscanf(io.LimitReader(in, 64), snapshotMagic+"%d\n", &format); err != nil || format < 1 {
		return nil, errors.New("this snapshot is damaged: it names no format")
	}
	if format > snapshotFormat {
		return nil, fmt.Errorf("this snapshot has format %d, and this kubectl-placement reads up to %d; "+
			"upgrade the plugin", format, snapshotFormat)
	}
	snapshot, err := readFormat1(ctx, in, request)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("this snapshot cannot be read: %w", wire.CutShort(err))
	}
	return snapshot, err
}

func readFormat1(ctx context.Context, in *bufio.Reader, request source.Request) (*source.Snapshot, error) {
	var head header
	records := wire.NewRecords(in)
	if err := records.Header(&head); err != nil {
		return nil, err
	}
	state := cluster.New(head.Time)
	state.Version = head.ServerVersion
	state.Gaps = head.Gaps
	for _, ref := range head.GoneOwners {
		state.Gone[ref] = true
	}
	for _, kind := range append(cluster.Kinds(), cluster.CustomKinds()...) {
		state.Coverage[kind] = cluster.Coverage{Problem: olderRelease, Quiet: kind.Custom()}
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
	switch _, err := records.ReadByte(); {
	case err == nil:
		return nil, errors.New("there is extra data after its last object")
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return &source.Snapshot{State: state, UnreadOwners: head.UnreadOwners}, nil
}

func readSection(records *wire.Records, part section, request source.Request, state *cluster.State) error {
	kind := cluster.AnyKindNamed(part.GroupVersionKind().GroupKind())
	narrowed := narrowingFor(request, kind)
	decode := wire.NewDecoder(part.GroupVersionKind(), wire.WithoutManagedFields)
	var last report.Ref
	for range part.Count {
		message, err := records.Next()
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
		if err := checkWords(obj); err != nil {
			return err
		}
		state.Put(obj)
		last = ref
	}
	// A release that did not know a kind saved only the owners among its objects.
	if kind != nil && (part.Whole || part.Problem != "" || len(part.Namespaces) > 0) {
		state.Coverage[kind] = narrowed.of(cluster.Coverage{Whole: part.Whole,
			Namespaces: part.Namespaces, Problem: part.Problem, Forbidden: part.Forbidden, Quiet: part.Quiet})
	}
	return nil
}
