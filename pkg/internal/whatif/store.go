package whatif

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// store stands for etcd and the informers: it holds the objects, indexes them, and feeds the queues.
type store struct {
	scheduler *scheduling.Scheduler
	state     *cluster.State
	origin    *origin
	// now is the simulation's clock. Only manifests move it, so that they keep their order.
	now time.Time
	// serial numbers the objects that the simulation makes, and generated counts the names after each prefix.
	serial    int
	generated map[string]int

	pods byController[*corev1.Pod]
	sets byController[*appsv1.ReplicaSet]
	// holders finds the Services and budgets that select a pod.
	holders  *selectors.Index
	selected selectedPods

	queue schedulingQueue
	// terminating holds the pods whose kubelets have yet to confirm that they are gone.
	terminating sets.Set[report.Ref]
	// attaching holds the pods that have a node, and wait for a volume that another node has.
	attaching sets.Set[report.Ref]
	// mounts names the pods that were given a node, by their claims.
	mounts map[report.Ref][]string
	// notReplaced holds the pods that stay on lost nodes, and unconfirmed those that were removed from them.
	notReplaced sets.Set[report.Ref]
	unconfirmed []*corev1.Pod
	// dirty holds the workloads and claims to sync, each with the time of the change.
	dirty map[report.Ref]time.Time
	// changedNodes holds the nodes whose DaemonSet pods are due for review, as they were before; nil if new.
	changedNodes map[string]*corev1.Node
	// changedPods holds pods as their endpoints and budgets still have them; nil if new.
	changedPods map[report.Ref]*corev1.Pod
	// resync holds the Services and budgets whose pods must be looked for afresh.
	resync sets.Set[report.Ref]

	scaling      scaling
	offered      offeredNodes
	replacements replacements
	// bound holds the real pods that were given a node.
	bound       sets.Set[types.UID]
	preemptions map[types.UID]*report.Preemption
	// adopters holds the workload that took each adopted pod or ReplicaSet.
	adopters map[report.Ref]report.Ref
	// applied holds when each manifest was applied, and what a dry run made of its pods.
	applied map[report.Ref]application
	// admissionChanged is set once an object has changed that decides what the API server makes of a pod.
	admissionChanged bool

	gaps    []report.Gap
	journal journal
}

func newStore(scheduler *scheduling.Scheduler) *store {
	start := newOrigin(scheduler.Fork())
	s := &store{scheduler: scheduler, state: scheduler.State(), origin: start, now: start.state.Now}
	s.pods.base = func(key types.UID) []*corev1.Pod { return start.index().pods[key] }
	s.sets.base = func(key types.UID) []*appsv1.ReplicaSet { return start.index().sets[key] }
	s.holders = selectors.New(start.state)
	s.journal.start = newCheckpoint(start.state)
	s.selected.index = s.holders
	s.cloneMaps()
	return s
}

func (s *store) fork() *store {
	fork := *s
	fork.scheduler = s.scheduler.Fork()
	fork.state = fork.scheduler.State()
	fork.selected.changed = slices.Clip(s.selected.changed)
	fork.gaps = slices.Clip(s.gaps)
	fork.pods = s.pods.fork()
	fork.sets = s.sets.fork()
	fork.journal = s.journal.fork(s.state)
	fork.scaling.added = slices.Clip(s.scaling.added)
	fork.scaling.launches = slices.Clip(s.scaling.launches)
	fork.offered = offeredNodes{}
	fork.cloneMaps()
	return &fork
}

// cloneMaps gives the store maps of its own, which can be written to.
func (s *store) cloneMaps() {
	s.queue = s.queue.fork()
	s.terminating = maps.Clone(s.terminating)
	s.attaching = maps.Clone(s.attaching)
	s.mounts = writable(s.mounts)
	s.notReplaced = writable(s.notReplaced)
	s.unconfirmed = slices.Clip(s.unconfirmed)
	s.generated = writable(s.generated)
	s.dirty = writable(s.dirty)
	s.resync = writable(s.resync)
	s.changedNodes = writable(s.changedNodes)
	s.changedPods = writable(s.changedPods)
	s.adopters = writable(s.adopters)
	s.replacements = replacements{writable(s.replacements.awaited), writable(s.replacements.originals)}
	s.bound = writable(s.bound)
	s.preemptions = writable(s.preemptions)
	s.applied = writable(s.applied)
}

func writable[M ~map[K]V, K comparable, V any](m M) M {
	if len(m) == 0 {
		return M{}
	}
	return maps.Clone(m)
}

// open takes the waiting and terminating pods from the origin, which is indexed only when something changes.
func (s *store) open() {
	if s.queue.pods == nil {
		s.queue.pods = maps.Clone(s.origin.index().waiting)
		s.terminating = s.origin.index().terminating.Clone()
		s.attaching = s.origin.attaching().Clone()
	}
}

func putAll[T cluster.Object](s *store, objects []T) {
	for _, obj := range objects {
		s.put(obj)
	}
}

// put writes an object. No workload's controller hears of it.
func (s *store) put(obj cluster.Object) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		s.podChanged(s.state.Pods.Get(obj.Namespace, obj.Name), obj)
	case *appsv1.ReplicaSet:
		if old := s.state.ReplicaSets.Get(obj.Namespace, obj.Name); old != nil {
			s.sets.remove(old)
		}
		s.sets.put(obj)
	case *corev1.Node:
		s.queue.record(clusterEvent{node: obj.Name})
	case *corev1.Service:
		s.serviceChanged(cluster.RefOf(obj), obj)
	}
	s.journal.latest = nil
	s.scheduler.Put(obj)
}

func (s *store) delete(obj cluster.Object) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		s.podChanged(obj, nil)
	case *appsv1.ReplicaSet:
		s.sets.remove(obj)
	case *corev1.Node:
		s.queue.record(clusterEvent{node: obj.Name})
	case *corev1.Service:
		s.serviceChanged(cluster.RefOf(obj), nil)
	}
	s.journal.latest = nil
	s.scheduler.Delete(cluster.RefOf(obj))
}

// bind gives a waiting pod a node, with its volumes and devices, and has it running there.
func (s *store) bind(ctx context.Context, pod *corev1.Pod, node string) (*corev1.Pod, error) {
	// A manifest's pods start when it is applied, and others once all changes are made.
	at := s.now
	if simulated(pod) {
		at = pod.CreationTimestamp.Time
	} else {
		s.bound.Insert(pod.UID)
	}
	placed, err := s.scheduler.Bind(ctx, s.startOn(node, pod, at), node)
	if err == nil {
		s.podChanged(pod, placed)
	}
	return placed, err
}

// podChanged is the one place that every change to a pod passes. old is nil for a new pod, and pod for a gone one.
func (s *store) podChanged(old, pod *corev1.Pod) {
	s.open()
	s.journal.latest = nil
	s.selected.podChanged(old, pod)
	s.journal.add(journalEntry{old: old, pod: pod, serving: pod != nil && s.state.Serving(pod)})
	s.queue.podChanged(old, pod, s.serial)
	ref := cluster.RefOf(cmp.Or(pod, old))
	if _, noted := s.changedPods[ref]; !noted {
		s.changedPods[ref] = old
	}
	if old != nil && (pod == nil || controllerKey(old) != controllerKey(pod)) {
		s.pods.remove(old)
	}
	s.terminating.Delete(ref)
	if pod == nil || pod.DeletionTimestamp != nil {
		delete(s.replacements.originals, nameOf(cmp.Or(pod, old)))
	}
	if pod == nil {
		s.notReplaced.Delete(ref)
		return
	}
	s.pods.put(pod)
	if pod.DeletionTimestamp != nil {
		s.terminating.Insert(ref)
	}
}

func (s *store) activePods(owner cluster.Object) []*corev1.Pod {
	return active(s.pods.of(owner.GetUID()))
}

func (s *store) podsOn(nodes ...string) []*corev1.Pod {
	return lists.FlatMap(nodes, func(node string) []*corev1.Pod { return s.scheduler.On(node).Pods() })
}

// enqueue has a workload or a claim synced at the next Settle.
func (s *store) enqueue(ref report.Ref) { s.enqueueAt(ref, s.now) }

func (s *store) enqueueAt(ref report.Ref, at time.Time) {
	if _, found := s.dirty[ref]; !found {
		s.dirty[ref] = at
	}
}

// syncKey names what is synced for a controller: itself, or a ReplicaSet's Deployment.
func (s *store) syncKey(owner cluster.Object) report.Ref {
	return cluster.RefOf(workload.ScaleOwner(s.state, owner))
}

// ownerOf returns the syncKey of the controller that the pod names, and whether that one would replace it.
// An object that has the controller's name but another UID would not.
func (s *store) ownerOf(pod *corev1.Pod) (key report.Ref, replaces bool) {
	ref := s.state.ControllerRef(pod)
	if ref == (report.Ref{}) || cluster.Node.Is(ref) {
		return report.Ref{}, false
	}
	if namesake := s.state.Get(ref); namesake != nil {
		return s.syncKey(namesake), metav1.IsControlledBy(pod, namesake)
	}
	return ref, true
}

// nodeUp reports whether a kubelet answers on that node. One that was not read is taken to.
func (s *store) nodeUp(name string) bool {
	if node := s.state.Nodes.Get("", name); node != nil {
		return !cluster.Down(node)
	}
	return !s.state.Knows(cluster.Node, "")
}

const simulatedUID = "simulated-"

func simulated(obj cluster.Object) bool { return strings.HasPrefix(string(obj.GetUID()), simulatedUID) }

// identify gives a new object, in place, what the API server would.
func identify(obj cluster.Object, serial string, at time.Time) {
	obj.SetUID(types.UID(simulatedUID + serial))
	obj.SetResourceVersion("1")
	obj.SetGeneration(1)
	obj.SetCreationTimestamp(metav1.NewTime(at))
	obj.SetDeletionTimestamp(nil)
}

func (s *store) identify(obj cluster.Object, at time.Time) {
	s.serial++
	identify(obj, strconv.Itoa(s.serial), at)
}

// generateName returns a name that no real object would have been given: the prefix, "new" and a number.
func (s *store) generateName(kind *cluster.Kind, namespace, prefix string) string {
	const suffixRoom = len("new123456")
	prefix = prefix[:min(len(prefix), validation.DNS1123SubdomainMaxLength-suffixRoom)]
	for counter := kind.Ref(namespace, prefix).String(); ; {
		s.generated[counter]++
		name := fmt.Sprintf("%snew%d", prefix, s.generated[counter])
		if s.state.Get(kind.Ref(namespace, name)) == nil {
			return name
		}
	}
}

func (s *store) gap(subject, format string, args ...any) {
	if gap := (report.Gap{Subject: subject, Message: fmt.Sprintf(format, args...)}); !slices.Contains(s.gaps, gap) {
		s.gaps = append(s.gaps, gap)
	}
}

func sortedRefs[V any](m map[report.Ref]V) []report.Ref {
	return slices.SortedFunc(maps.Keys(m), cluster.CompareRefs)
}
