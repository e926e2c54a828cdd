package workload

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// DaemonGenerationLabel is on a DaemonSet's pods, and counts the changes of its template.
const DaemonGenerationLabel = "pod-template-generation"

// Rollout is an update that has not yet replaced every old pod.
type Rollout struct {
	New Revision
	// Old holds the earlier revisions that still have pods, newest first.
	Old []Revision
	// Recreate is set when every old pod goes before a new one is made.
	Recreate bool
	// Paused is set when the controller replaces no pod by itself: the Deployment is paused, or the strategy is OnDelete.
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

// RolloutOf describes the update that a Deployment or DaemonSet is in. It reports false if there is none.
func RolloutOf(state *cluster.State, ref report.Ref) (Rollout, bool) {
	var rollout Rollout
	switch obj := state.Get(ref).(type) {
	case *appsv1.Deployment:
		rollout = deploymentRollout(state, obj)
	case *appsv1.DaemonSet:
		rollout = daemonRollout(state, obj)
	}
	return rollout, len(rollout.Old) > 0
}

func deploymentRollout(state *cluster.State, deployment *appsv1.Deployment) Rollout {
	var sets []*appsv1.ReplicaSet
	for _, set := range children(state, cluster.RefOf(deployment), cluster.ReplicaSet) {
		sets = append(sets, set.(*appsv1.ReplicaSet))
	}
	newest := deploymentutil.FindNewReplicaSet(deployment, sets)
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(RevisionNumber(b), RevisionNumber(a)) })
	rollout := Rollout{Recreate: deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, Paused: deployment.Spec.Paused}
	rollout.MaxSurge, rollout.MaxUnavailable = DeploymentLimits(deployment)
	for _, set := range sets {
		revision := Revision{Number: set.Annotations[deploymentutil.RevisionAnnotation], Owner: cluster.RefOf(set), Pods: unfinishedPods(state, set)}
		if set == newest {
			rollout.New = revision
		} else if len(revision.Pods) > 0 {
			rollout.Old = append(rollout.Old, revision)
		}
	}
	return rollout
}

// RevisionNumber is the ReplicaSet's place among its Deployment's, or 0.
func RevisionNumber(set *appsv1.ReplicaSet) int64 {
	number, _ := deploymentutil.Revision(set)
	return number
}

// DeploymentLimits resolves maxSurge and maxUnavailable to counts of pods.
func DeploymentLimits(deployment *appsv1.Deployment) (surge, unavailable int) {
	if deployment.Spec.Replicas == nil || deployment.Spec.Strategy.RollingUpdate == nil {
		return 0, 0
	}
	return int(deploymentutil.MaxSurge(*deployment)), int(deploymentutil.MaxUnavailable(*deployment))
}

func daemonRollout(state *cluster.State, set *appsv1.DaemonSet) Rollout {
	ref := cluster.RefOf(set)
	rollout := Rollout{
		New:    Revision{Number: set.Annotations[appsv1.DeprecatedTemplateGeneration], Owner: ref},
		Paused: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
	}
	old := Revision{Owner: ref}
	for _, pod := range unfinishedPods(state, set) {
		if Outdated(set, pod) {
			old.Number, old.Pods = pod.Labels[DaemonGenerationLabel], append(old.Pods, pod)
		} else {
			rollout.New.Pods = append(rollout.New.Pods, pod)
		}
	}
	if len(old.Pods) > 0 {
		rollout.Old = []Revision{old}
		rollout.MaxSurge, rollout.MaxUnavailable = DaemonLimits(set, daemonsWanted(state, set))
	}
	return rollout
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

// Outdated reports whether a StatefulSet's or DaemonSet's pod was made from an earlier template.
func Outdated(owner cluster.Object, pod *corev1.Pod) bool {
	switch owner := owner.(type) {
	case *appsv1.StatefulSet:
		return owner.Status.UpdateRevision != "" && pod.Labels[appsv1.ControllerRevisionHashLabelKey] != owner.Status.UpdateRevision
	case *appsv1.DaemonSet:
		// After a rollback, pods of an earlier generation are current again. Only the status shows that.
		if status := owner.Status; status.CurrentNumberScheduled > 0 && status.UpdatedNumberScheduled >= status.CurrentNumberScheduled {
			return false
		}
		generation, known := owner.Annotations[appsv1.DeprecatedTemplateGeneration]
		return known && pod.Labels[DaemonGenerationLabel] != generation
	}
	return false
}

// unfinishedPods returns the pods that owner itself controls and that still take room.
func unfinishedPods(state *cluster.State, owner cluster.Object) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, pod := range state.Pods.In(owner.GetNamespace()) {
		if metav1.IsControlledBy(pod, owner) && !cluster.Finished(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}
