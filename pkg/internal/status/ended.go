package status

import (
	"cmp"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// terminating reads a pod that has been deleted.
func (o *Observer) terminating(pod *corev1.Pod) Observation {
	switch {
	case o.state.Unreachable(pod.Spec.NodeName) && !cluster.Finished(pod):
		if cluster.TiedToNode(pod) {
			return o.onDownNode(pod)
		}
		// Every pod that is evicted from a dead node stays. Once it has been replaced, nothing lacks it.
		if o.successorOf(pod) == report.ReasonReplaced {
			return passing(report.ReasonLeftOnNode, pod.Spec.NodeName)
		}
	case !o.state.Overdue(pod):
		return passing(report.ReasonTerminating, "")
	}
	return troubled(pod, report.ReasonStuckTerminating, pod.DeletionTimestamp.Time, "")
}

// ended reads a pod that has run to its end, or was stopped.
func (o *Observer) ended(pod *corev1.Pod) Observation {
	if completed(pod) {
		return passing(report.ReasonFinished, "")
	}
	reason, message := StopOf(pod)
	if successor := o.successorOf(pod); successor != "" {
		return passing(successor, reason)
	}
	return troubled(pod, report.ReasonStopped, stoppedAt(pod), quote(reason, message))
}

// completed tells a pod whose work is done from one that was told to stop, and whose containers then ended with 0.
func completed(pod *corev1.Pod) bool {
	if pod.Status.Phase != corev1.PodSucceeded {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if pod.Spec.RestartPolicy != corev1.RestartPolicyAlways || owner != nil && owner.Kind == cluster.Job.Kind {
		return owner != nil || disruption(pod) == nil
	}
	// A kubelet ends no such pod by itself, so one that shows nothing of a kubelet was written by hand.
	return owner == nil && disruption(pod) == nil && pod.Status.Reason == "" && len(pod.Status.ContainerStatuses) == 0
}

func disruption(pod *corev1.Pod) *corev1.PodCondition {
	if c := cluster.PodCondition(pod, corev1.DisruptionTarget); c != nil && c.Status == corev1.ConditionTrue {
		return c
	}
	return nil
}

// StopOf returns the cluster's reason and message for a pod that has stopped. The reason is never empty.
func StopOf(pod *corev1.Pod) (reason, message string) {
	if pod.Status.Reason != "" {
		return pod.Status.Reason, pod.Status.Message
	}
	if c := disruption(pod); c != nil {
		return cmp.Or(c.Reason, string(c.Type)), c.Message
	}
	for _, c := range cluster.ContainerStatuses(pod) {
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return cmp.Or(ended.Reason, "Error"), fmt.Sprintf("container %s ended with code %d", c.Name, ended.ExitCode)
		}
	}
	return string(pod.Status.Phase), pod.Status.Message
}

func stoppedAt(pod *corev1.Pod) (at time.Time) {
	for _, c := range cluster.ContainerStatuses(pod) {
		if c.State.Terminated != nil {
			at = latest(at, c.State.Terminated.FinishedAt.Time)
		}
	}
	if c := disruption(pod); c != nil && !c.LastTransitionTime.IsZero() {
		return c.LastTransitionTime.Time
	}
	// A pod that a kubelet kills may be left with no time for its containers.
	if ready := cluster.PodCondition(pod, corev1.PodReady); ready != nil && ready.Status == corev1.ConditionFalse {
		return cmp.Or(at, ready.LastTransitionTime.Time)
	}
	return at
}

// successorOf says why nothing lacks a pod that was lost: ReasonReplaced, ReasonJobGoesOn, or ReasonLeftOver if its
// controller wants no pods. It returns "" if the pod is missed.
func (o *Observer) successorOf(pod *corev1.Pod) report.Reason {
	if len(o.index.Workloads(pod)) == 0 {
		return ""
	}
	controller := o.state.Controller(pod)
	if job, isJob := controller.(*batchv1.Job); isJob && cluster.Finished(pod) {
		// A Job tries again until it says that it has failed.
		if o.job(job).Troubled() || !o.idleSince(job).IsZero() {
			return ""
		}
		if cluster.SpecOf(job).Replicas > 0 {
			return report.ReasonJobGoesOn
		}
		return report.ReasonLeftOver
	}
	if cluster.SpecOf(controller).Makes == cluster.Pod {
		owner := cluster.RefOf(workload.ScaleOwner(o.state, controller))
		switch replicas := o.replicasOf(owner); {
		case replicas.Wanted == 0:
			return report.ReasonLeftOver
		case replicas.Active >= replicas.Wanted:
			return report.ReasonReplaced
		}
		return ""
	}
	if o.replacedOf(o.index.RootOwner(pod)).Has(pod.Name) {
		return report.ReasonReplaced
	}
	return ""
}

func (o *Observer) replicasOf(owner report.Ref) workload.Replicas {
	return o.replicas.Get(owner, func() workload.Replicas { return o.index.Replicas(owner) })
}
