package scheduling

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Scheduler is a State together with the scheduler's view of it. It and its forks are for one goroutine,
// but see Detach. A fork that has not changed since it was made or last forked can be read and forked by several.
type Scheduler struct {
	shared *sharedState
	owner  *engineOwner
	state  *cluster.State
	nodes  nodeSet
	placed placedSummary
	// nominated holds the waiting pods that were promised each node.
	nominated map[string][]fwk.PodInfo
	// stamps tell caches whether a kind's objects are still those that they were built from.
	stamps  map[*cluster.Kind]uint64
	version uint64
	images  *imageCensus
	// labelled is only ever replaced, so forks share it.
	labelled map[string]*labelIndex
	sampling sampling
	// chance is nil unless ties are broken at random.
	chance *rand.Rand
	salt   uint64
}

// Needs lists what the scheduler reads to place the pods of namespace, or with "" any pod.
func Needs(namespace string) []cluster.Need {
	return slices.Concat(
		cluster.Needs("", cluster.Node, cluster.Pod, cluster.Namespace, cluster.PodDisruptionBudget,
			cluster.PersistentVolumeClaim, cluster.PersistentVolume, cluster.StorageClass, cluster.CSINode,
			cluster.CSIDriver, cluster.CSIStorageCapacity, cluster.VolumeAttachment,
			cluster.ResourceClaim, cluster.ResourceSlice, cluster.DeviceClass, cluster.DeviceTaintRule),
		cluster.Needs(namespace, cluster.Service, cluster.ReplicaSet,
			cluster.ReplicationController, cluster.StatefulSet))
}

// New returns a scheduler for a copy of state. A nil config is the default one.
func New(ctx context.Context, state *cluster.State, config *Config) (*Scheduler, error) {
	shared := &sharedState{newEngine: func() (engineHandle, error) { return newEngine(ctx, config) }}
	first, err := shared.newEngine()
	if err != nil {
		return nil, err
	}
	s := &Scheduler{
		shared: shared, owner: &engineOwner{engine: first}, state: state.Clone(), placed: placedSummary{lowestPriority: math.MaxInt32},
		nominated: map[string][]fwk.PodInfo{}, stamps: map[*cluster.Kind]uint64{}, images: &imageCensus{},
	}
	s.nodes = newNodeSet(s.state.Nodes.In(""))
	for pod := range s.state.Pods.All() {
		s.addPod(pod)
	}
	s.indexLabels(s.state.Pods.Namespaces()...)
	return s, nil
}

// State returns the cluster as it stands. Change it only through Put and Delete.
func (s *Scheduler) State() *cluster.State { return s.state }

// Fork returns a cheap copy. Changes to one do not show in the other.
func (s *Scheduler) Fork() *Scheduler {
	fork := *s
	fork.state = s.state.Clone()
	fork.nodes = s.nodes.fork()
	fork.nominated = maps.Clone(s.nominated)
	fork.stamps = maps.Clone(s.stamps)
	return &fork
}

// Put adds or replaces an object.
func (s *Scheduler) Put(obj cluster.Object) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		s.removePod(s.state.Pods.Get(obj.Namespace, obj.Name))
		s.addPod(obj)
	case *corev1.Node:
		s.noteImages(obj.Name, obj.Status.Images)
		s.nodes.put(obj)
	case *storagev1.VolumeAttachment:
		s.nodes.renew(obj.Spec.NodeName)
	case *policyv1.PodDisruptionBudget:
		// Its stamp stands for the selectors alone, since the status changes with every pod.
		old := s.state.PodDisruptionBudgets.Get(obj.Namespace, obj.Name)
		if old != nil && reflect.DeepEqual(old.Spec.Selector, obj.Spec.Selector) {
			s.state.Put(obj)
			s.version = s.shared.clock.Add(1)
			return
		}
	}
	s.state.Put(obj)
	s.touch(cluster.KindOf(obj))
}

// Delete removes an object, if it is there. A node's pods stay in the State, and count for nothing.
func (s *Scheduler) Delete(ref report.Ref) {
	switch obj := s.state.Get(ref).(type) {
	case *corev1.Pod:
		s.removePod(obj)
	case *corev1.Node:
		s.noteImages(obj.Name, nil)
		s.nodes.remove(obj.Name)
	case *storagev1.VolumeAttachment:
		s.nodes.renew(obj.Spec.NodeName)
	}
	s.state.Delete(ref)
	s.touch(cluster.KindNamed(cluster.GroupKind(ref)))
}

// Version is the same for as long as the State is.
func (s *Scheduler) Version() uint64 { return s.version }

func (s *Scheduler) touch(kind *cluster.Kind) {
	s.version = s.shared.clock.Add(1)
	s.stamps[kind] = s.version
}

func (s *Scheduler) addPod(pod *corev1.Pod) {
	if node := pod.Status.NominatedNodeName; node != "" && cluster.Waiting(pod) {
		s.nominated[node] = append(slices.Clip(s.nominated[node]), engineOf(s).infos.of(pod))
	}
	if cluster.Finished(pod) || s.nodes.get(pod.Spec.NodeName) == nil {
		return
	}
	info := engineOf(s).infos.of(pod)
	s.nodes.writable(pod.Spec.NodeName).AddPodInfo(info)
	s.placed.note(info)
	s.shared.affinityNodes.note(info)
	if index := s.labelled[pod.Namespace]; index != nil {
		index.add(pod)
	}
}

func (s *Scheduler) removePod(pod *corev1.Pod) {
	if pod == nil {
		return
	}
	if node := pod.Status.NominatedNodeName; len(s.nominated[node]) > 0 {
		s.nominated[node] = lists.Filter(s.nominated[node], func(info fwk.PodInfo) bool {
			return info.GetPod().UID != pod.UID
		})
	}
	if !cluster.Finished(pod) && s.nodes.get(pod.Spec.NodeName) != nil {
		// It fails only for a pod that was put before its node was, and so never took room.
		_ = s.nodes.writable(pod.Spec.NodeName).RemovePod(engineOf(s).logger, pod)
	}
}
