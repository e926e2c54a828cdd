package cluster

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// State is a cluster as it was read, from any source. It is not safe for concurrent use.
type State struct {
	Tables

	// Now is when the objects were read. Ages are counted from it, never from the clock.
	Now time.Time
	// Version is the server's gitVersion, or "" if that is not known.
	Version string
	// Admission is worked out from the pods, once they are read.
	Admission Admission
	// ControlPlaneLost is only ever set by a simulation: a cluster that can be read has one.
	ControlPlaneLost bool

	// The fields below are written while reading. After that, every copy of the State shares them.

	// Coverage says how much of each kind was read. A kind that is not here was not read at all.
	Coverage map[*Kind]Coverage
	// Gaps holds what else limits every answer from this State.
	Gaps []report.Gap
	// AllKinds is set if the dependents of the targets were looked for among every kind but Secrets, and
	// UnreadKinds then names the resources that could not be listed.
	AllKinds    bool
	UnreadKinds []string
	// Gone holds the owners that were looked up and do not exist. Any other missing owner is just unread.
	Gone map[report.Ref]bool
	// Sources holds the file and line of each object that came from a manifest.
	Sources map[report.Ref]string
	// ServesMetrics is set if a live cluster has the metrics API. Usage holds the samples that were taken from it, by the
	// pods' UIDs. They are taken only once it is known which pods matter.
	ServesMetrics bool
	Usage         map[types.UID]Sample
	// Skipped names the files of a saved folder or archive that hold no objects.
	Skipped []string

	// others holds the objects of CustomKinds, and the metadata of any other.
	others map[schema.GroupKind]Table[Object]
	// unreadable holds, for a custom kind, why one of its objects is only metadata.
	unreadable map[*Kind]string
	// controlled is shared with the copies, and deletions counts the objects that it names in vain.
	controlled *controlledIndex
	deletions  int
}

// New returns a State of which nothing has been read yet.
func New(now time.Time) *State {
	return &State{
		Now:      now,
		Coverage: map[*Kind]Coverage{},
		Usage:    map[types.UID]Sample{},
		Gone:     map[report.Ref]bool{},
		Sources:  map[report.Ref]string{},
		others:   map[schema.GroupKind]Table[Object]{},

		controlled: newControlledIndex(),
	}
}

// Clone returns a copy in constant time. Objects put in or deleted from one do not show in the other.
func (s *State) Clone() *State {
	for _, kind := range kinds {
		kind.table(&s.Tables).share()
	}
	for name, others := range s.others {
		if others.private != nil {
			others.share()
			s.others[name] = others
		}
	}
	clone := *s
	clone.others = maps.Clone(s.others)
	return &clone
}

// Get returns the object that ref names, or nil.
func (s *State) Get(ref report.Ref) Object {
	if kind := KindNamed(GroupKind(ref)); kind != nil {
		return kind.table(&s.Tables).get(ref.Namespace, ref.Name)
	}
	others := s.others[GroupKind(ref)]
	return others.get(ref.Namespace, ref.Name)
}

// tableOf is for reading only.
func (s *State) tableOf(name schema.GroupKind) table {
	if kind := KindNamed(name); kind != nil {
		return kind.table(&s.Tables)
	}
	return new(s.others[name])
}

// List returns the objects of a kind in a namespace, or with "" all of them.
func (s *State) List(name schema.GroupKind, namespace string) []Object {
	if kind := KindNamed(name); kind != nil {
		return kind.table(&s.Tables).list(namespace)
	}
	others := s.others[name]
	return others.list(namespace)
}

// Put adds or replaces obj. An object of any kind but Kinds and CustomKinds is given as
// PartialObjectMetadata, with its own apiVersion and kind.
func (s *State) Put(obj Object) {
	if kind := KindOf(obj); kind != nil && !kind.Custom() {
		kind.table(&s.Tables).put(obj)
		s.controlled.add(kind.GroupKind(), obj)
		return
	}
	name := GroupKind(RefOf(obj))
	others := s.others[name]
	others.put(obj)
	s.controlled.add(name, obj)
	s.noteUnreadable(obj)
	s.others[name] = others
}

// Delete removes the object that ref names, if it is there.
func (s *State) Delete(ref report.Ref) {
	name := GroupKind(ref)
	if kind := KindNamed(name); kind != nil {
		kind.table(&s.Tables).Delete(ref.Namespace, ref.Name)
	} else if others, found := s.others[name]; found {
		others.Delete(ref.Namespace, ref.Name)
		s.others[name] = others
	}
	s.noteDeletion()
}

// OtherKinds lists the kinds that the State holds beside Kinds, sorted.
func (s *State) OtherKinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(s.others), func(a, b schema.GroupKind) int {
		return CompareRefs(report.Ref{Kind: a.Kind, Group: a.Group}, report.Ref{Kind: b.Kind, Group: b.Group})
	})
}
