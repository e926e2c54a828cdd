package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Rollout is an update that has not yet replaced every old pod.
type Rollout struct {
	New Revision
	// Old holds the earlier revisions that still have pods, newest first.
	Old []Revision
	// Recreate is set when every old pod goes before a new one is made.
	Recreate bool
	// Paused is set when the controller replaces no pod by itself: it is paused, or the strategy is OnDelete.
	Paused bool
	// MaxSurge and MaxUnavailable are counts of pods, with percentages resolved.
	MaxSurge, MaxUnavailable int
}

// Revision is the pods of one template.
type Revision struct {
	// Number is "" where it is not known.
	Number string
	// Owner is the ReplicaSet, or the DaemonSet itself.
	Owner report.Ref
	// Pods includes terminating ones.
	Pods []*corev1.Pod
}

// RolloutOf describes the update that a DaemonSet, or a controller of ReplicaSets, is in. It reports false if
// there is none.
func RolloutOf(state *cluster.State, ref report.Ref) (Rollout, bool) {
	obj := state.Get(ref)
	spec := cluster.SpecOf(obj)
	rollout := Rollout{Recreate: spec.Update.Recreate, Paused: !spec.Update.Automatic}
	if set, isDaemon := obj.(*appsv1.DaemonSet); isDaemon {
		rollout.addDaemons(state, set)
	} else if spec.Makes == cluster.ReplicaSet {
		rollout.addReplicaSets(state, obj)
	}
	return rollout, len(rollout.Old) > 0
}

func (r *Rollout) addReplicaSets(state *cluster.State, owner cluster.Object) {
	spec := cluster.SpecOf(owner)
	sets := cluster.ControlledBy[*appsv1.ReplicaSet](state, owner)
	current := CurrentReplicaSet(owner, sets)
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(RevisionNumber(b), RevisionNumber(a)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	r.MaxSurge, r.MaxUnavailable = DeploymentLimits(owner)
	for _, set := range sets {
		revision := Revision{set.Annotations[spec.Update.RevisionKey], cluster.RefOf(set), UnfinishedPods(state, set)}
		if set == current {
			r.New = revision
		} else if len(revision.Pods) > 0 {
			r.Old = append(r.Old, revision)
		}
	}
}

// CurrentReplicaSet returns the one of owner's ReplicaSets that has its template, or nil.
func CurrentReplicaSet(owner cluster.Object, sets []*appsv1.ReplicaSet) (current *appsv1.ReplicaSet) {
	spec := cluster.SpecOf(owner)
	for _, set := range sets {
		// A Rollout's strategy may add to the template, so only its own word can tell.
		if spec.Update.Hash != "" && set.Labels[spec.GeneratedLabels[0]] == spec.Update.Hash {
			return set
		}
		// Of several with its template, the controller takes the oldest.
		if hasTemplate(set, spec) && (current == nil || set.CreationTimestamp.Before(&current.CreationTimestamp)) {
			current = set
		}
	}
	return current
}

// hasTemplate reports whether the ReplicaSet's template is its owner's, but for the hash that the owner adds.
func hasTemplate(set *appsv1.ReplicaSet, owner cluster.ControllerSpec) bool {
	own := set.Spec.Template
	wanted := *owner.Template
	own.Labels = maps.Clone(own.Labels)
	wanted.Labels = maps.Clone(wanted.Labels)
	for _, key := range owner.GeneratedLabels {
		delete(own.Labels, key)
		delete(wanted.Labels, key)
	}
	return equality.Semantic.DeepEqual(&own, &wanted)
}

// RevisionNumber is the ReplicaSet's place among its owner's, or 0.
func RevisionNumber(set *appsv1.ReplicaSet) int64 {
	written := cmp.Or(set.Annotations[deploymentutil.RevisionAnnotation], set.Annotations[crd.RolloutRevisionAnnotation])
	number, _ := strconv.ParseInt(written, 10, 64)
	return number
}

// DeploymentLimits resolves maxSurge and maxUnavailable to counts of pods, for a controller of ReplicaSets.
func DeploymentLimits(owner cluster.Object) (surge, unavailable int) {
	spec := cluster.SpecOf(owner)
	if spec.Update.MaxSurge == nil && spec.Update.MaxUnavailable == nil {
		return 0, 0
	}
	// The server has validated both.
	over, under, _ := deploymentutil.ResolveFenceposts(
		spec.Update.MaxSurge, spec.Update.MaxUnavailable, int32(spec.Replicas))
	return int(over), min(int(under), spec.Replicas)
}

func (r *Rollout) addDaemons(state *cluster.State, set *appsv1.DaemonSet) {
	ref := cluster.RefOf(set)
	update := cluster.SpecOf(set).Update
	r.New = Revision{Number: update.Revision, Owner: ref}
	old := Revision{Owner: ref}
	for _, pod := range UnfinishedPods(state, set) {
		if Outdated(set, pod) {
			old.Number = pod.Labels[update.RevisionKey]
			old.Pods = append(old.Pods, pod)
		} else {
			r.New.Pods = append(r.New.Pods, pod)
		}
	}
	if len(old.Pods) > 0 {
		nodes, _ := Wanted(state, ref)
		r.Old = []Revision{old}
		r.MaxSurge, r.MaxUnavailable = DaemonLimits(set, nodes)
	}
}

// DaemonLimits resolves maxSurge and maxUnavailable for a DaemonSet that runs on so many nodes.
func DaemonLimits(set *appsv1.DaemonSet, nodes int) (surge, unavailable int) {
	// The server has validated both, and a value that it would not have gives 0.
	surge, _ = daemonutil.SurgeCount(set, nodes)
	unavailable, _ = daemonutil.UnavailableCount(set, nodes)
	if surge <= 0 && unavailable <= 0 {
		return 0, 1
	}
	return surge, unavailable
}

// Outdated reports whether a pod that owner itself made is known to be of an earlier template.
func Outdated(owner cluster.Object, pod *corev1.Pod) bool {
	spec := cluster.SpecOf(owner)
	update := spec.Update
	return spec.Makes == cluster.Pod && update.Revision != "" && !update.Complete &&
		pod.Labels[update.RevisionKey] != update.Revision
}

// UnfinishedPods returns the pods that owner itself controls and that still take room.
func UnfinishedPods(state *cluster.State, owner cluster.Object) []*corev1.Pod {
	return lists.Except(cluster.ControlledBy[*corev1.Pod](state, owner), cluster.Finished)
}
