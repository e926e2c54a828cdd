package cluster

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// controlledIndex files objects under their namespace and the name of their controller. The copies of a State share
// one and only add to it, so it may name too many objects but never too few.
type controlledIndex struct {
	mutex        sync.RWMutex
	byController map[types.NamespacedName][]namesOfKind
	// inNamespaces holds the namespaces of the keys, but for "".
	inNamespaces sets.Set[string]
}

// namesOfKind holds sorted names.
type namesOfKind struct {
	kind  schema.GroupKind
	names []string
}

func newControlledIndex() *controlledIndex {
	return &controlledIndex{byController: map[types.NamespacedName][]namesOfKind{}, inNamespaces: sets.New[string]()}
}

func (x *controlledIndex) add(kind schema.GroupKind, obj Object) {
	controller := metav1.GetControllerOfNoCopy(obj)
	if controller == nil {
		return
	}
	key := types.NamespacedName{Namespace: obj.GetNamespace(), Name: controller.Name}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	filed := x.byController[key]
	at := slices.IndexFunc(filed, func(n namesOfKind) bool { return n.kind == kind })
	if at < 0 {
		x.byController[key] = append(filed, namesOfKind{kind, []string{obj.GetName()}})
		if key.Namespace != "" {
			x.inNamespaces.Insert(key.Namespace)
		}
		return
	}
	if i, found := slices.BinarySearch(filed[at].names, obj.GetName()); !found {
		filed[at].names = slices.Insert(filed[at].names, i, obj.GetName())
	}
}

// NamingController returns the objects of a namespace whose controller has this name, whatever its kind or UID. Those
// of one kind come by name.
func (s *State) NamingController(namespace, name string) []Object {
	s.controlled.mutex.RLock()
	defer s.controlled.mutex.RUnlock()
	var objects []Object
	for _, filed := range s.controlled.byController[types.NamespacedName{Namespace: namespace, Name: name}] {
		table := s.tableOf(filed.kind)
		objects = slices.Grow(objects, len(filed.names))
		for _, member := range filed.names {
			obj := table.get(namespace, member)
			if obj != nil && namesController(obj, name) {
				objects = append(objects, obj)
			}
		}
	}
	return objects
}

func namesController(obj Object, name string) bool {
	controller := metav1.GetControllerOfNoCopy(obj)
	return controller != nil && controller.Name == name
}

// ControlledBy returns, by name, the objects of one type in owner's namespace that owner itself controls.
func ControlledBy[T Object](s *State, owner Object) []T {
	var controlled []T
	for _, obj := range s.NamingController(owner.GetNamespace(), owner.GetName()) {
		if typed, is := obj.(T); is && metav1.IsControlledBy(obj, owner) {
			controlled = append(controlled, typed)
		}
	}
	return controlled
}

// Below returns at least the objects that ref controls at any distance, each once. It goes by names alone, so the
// caller has to check each one's Workloads.
func (s *State) Below(ref report.Ref) []Object {
	if ref.Namespace != "" {
		return s.below(ref.Namespace, ref.Name)
	}
	// An owner without a namespace may control others like it, and each of them objects in any namespace.
	objects := s.below("", ref.Name)
	names := append(Names(objects), ref.Name)
	for _, namespace := range s.controlled.namespaces() {
		objects = append(objects, s.below(namespace, names...)...)
	}
	return objects
}

func (s *State) below(namespace string, owners ...string) []Object {
	var objects []Object
	followed := sets.New[string]()
	follow := func(name string) {
		if followed.Has(name) {
			return
		}
		if next := s.NamingController(namespace, name); len(next) > 0 {
			followed.Insert(name)
			objects = append(objects, next...)
		}
	}
	for _, name := range owners {
		follow(name)
	}
	// Following an object adds those below it to the end.
	followedUpTo := 0
	for followedUpTo < len(objects) {
		follow(objects[followedUpTo].GetName())
		followedUpTo++
	}
	return objects
}

func (x *controlledIndex) namespaces() []string {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	return sets.List(x.inNamespaces)
}

// noteDeletion gives the State an index of its own once much of the shared one is out of date. Otherwise a watch would
// keep the name of every pod that it has ever seen.
func (s *State) noteDeletion() {
	const tolerated = 10_000
	s.deletions++
	if s.deletions%tolerated != 0 || s.deletions < s.Pods.Len() {
		return
	}
	s.deletions = 0
	s.controlled = newControlledIndex()
	names := s.OtherKinds()
	for _, kind := range kinds {
		names = append(names, kind.GroupKind())
	}
	for _, name := range names {
		for _, obj := range s.List(name, "") {
			s.controlled.add(name, obj)
		}
	}
}
