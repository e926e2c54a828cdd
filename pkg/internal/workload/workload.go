// Package workload says what the controllers and the API server would do with an object: how many pods
// it wants, what those pods look like, and whether they are let in. It changes no State.
package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Kinds lists the controllers that have a pod template.
func Kinds() []*cluster.Kind {
	return []*cluster.Kind{cluster.Deployment, cluster.StatefulSet, cluster.DaemonSet, cluster.CronJob,
		cluster.Job, cluster.ReplicaSet, cluster.ReplicationController}
}

// Needs lists what making and admitting the pods of a namespace depends on.
func Needs(namespace string) []cluster.Need {
	return cluster.Needs(namespace, append(Kinds(), cluster.Pod, cluster.Namespace, cluster.LimitRange, cluster.ResourceQuota,
		cluster.ServiceAccount, cluster.PriorityClass, cluster.RuntimeClass, cluster.ResourceClaimTemplate)...)
}

// Wanted counts the pods that a workload should have now. It reports false if the State cannot tell.
// A CronJob wants what its running Jobs do, and a custom owner what its children do.
func Wanted(state *cluster.State, ref report.Ref) (int, bool) {
	switch obj := state.Get(ref).(type) {
	case *corev1.Pod:
		if cluster.Finished(obj) {
			return 0, true
		}
		return 1, true
	case *appsv1.Deployment:
		return replicas(obj, obj.Spec.Replicas), true
	case *appsv1.ReplicaSet:
		return replicas(obj, obj.Spec.Replicas), true
	case *appsv1.StatefulSet:
		return replicas(obj, obj.Spec.Replicas), true
	case *corev1.ReplicationController:
		return replicas(obj, obj.Spec.Replicas), true
	case *appsv1.DaemonSet:
		return daemonsWanted(state, obj), true
	case *batchv1.Job:
		return jobPodsWanted(obj), true
	case *batchv1.CronJob:
		wanted, _ := wantedByChildren(state, ref, cluster.Job)
		return wanted, state.Knows(cluster.Job, ref.Namespace)
	}
	if wanted, found := wantedByChildren(state, ref, Kinds()...); found {
		return wanted, true
	}
	active := 0
	for _, pod := range state.Pods.In(ref.Namespace) {
		if cluster.Active(pod) && controlledBy(state, pod, ref) {
			active++
		}
	}
	return active, active > 0
}

func replicas(obj cluster.Object, count *int32) int {
	if obj.GetDeletionTimestamp() != nil {
		return 0
	}
	return int(ptr.Deref(count, 1))
}

func daemonsWanted(state *cluster.State, set *appsv1.DaemonSet) int {
	if !state.Knows(cluster.Node, "") {
		return int(set.Status.DesiredNumberScheduled)
	}
	wanted := 0
	for _, node := range state.Nodes.In("") {
		if starts, _ := DaemonRuns(set, node); starts {
			wanted++
		}
	}
	return wanted
}

// DaemonRuns says whether the DaemonSet starts a pod on the node, and whether it leaves one that is there.
func DaemonRuns(set *appsv1.DaemonSet, node *corev1.Node) (starts, stays bool) {
	return daemon.NodeShouldRunDaemonPod(klog.Background(), node, set)
}

func jobPodsWanted(job *batchv1.Job) int {
	if JobEnded(job) || ptr.Deref(job.Spec.Suspend, false) {
		return 0
	}
	parallelism := replicas(job, job.Spec.Parallelism)
	switch {
	case job.Spec.Completions != nil:
		return max(min(parallelism, int(*job.Spec.Completions-job.Status.Succeeded)), 0)
	case job.Status.Succeeded > 0:
		// A work queue's first success means that it is empty: the others only run out.
		return int(job.Status.Active)
	}
	return parallelism
}

// JobEnded reports whether the Job will make no more pods.
func JobEnded(job *batchv1.Job) bool {
	for _, condition := range job.Status.Conditions {
		switch condition.Type {
		case batchv1.JobComplete, batchv1.JobFailed, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet:
			if condition.Status == corev1.ConditionTrue {
				return true
			}
		default:
		}
	}
	return false
}

func wantedByChildren(state *cluster.State, ref report.Ref, kinds ...*cluster.Kind) (wanted int, found bool) {
	for _, child := range children(state, ref, kinds...) {
		count, _ := Wanted(state, cluster.RefOf(child))
		wanted, found = wanted+count, true
	}
	return wanted, found
}

// children returns the objects of these kinds that ref controls, with only custom owners in between.
func children(state *cluster.State, ref report.Ref, kinds ...*cluster.Kind) []cluster.Object {
	var found []cluster.Object
	for _, kind := range kinds {
		for _, child := range state.List(kind.GroupKind(), ref.Namespace) {
			if controlledBy(state, child, ref) {
				found = append(found, child)
			}
		}
	}
	return found
}

func controlledBy(state *cluster.State, obj cluster.Object, ref report.Ref) bool {
	for _, owner := range state.Controllers(obj) {
		if cluster.RefOf(owner) == ref {
			return true
		}
		if cluster.KindOf(owner) != nil {
			return false
		}
	}
	return state.Top(obj) == ref && cluster.RefOf(obj) != ref
}
