package status

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ControllerManager is the name of its lease in kube-system, too.
const ControllerManager = "kube-controller-manager"

// LeaseEnd is when a lease, which may be nil, runs out unless it is renewed. It is zero if that is not known.
func LeaseEnd(lease *coordinationv1.Lease) time.Time {
	if lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second)
}

// behind reads a controller that has not seen the latest change of its spec.
func (o *Observer) behind(obj cluster.Object) Observation {
	now := o.state.Now
	changed := cluster.ChangedAt(obj)
	if end := LeaseEnd(o.state.Leases.Get(metav1.NamespaceSystem, ControllerManager)); outlasts(now, end, createPatience) {
		said := "the lease of " + ControllerManager + " ran out " + phrase.Age(now, end) + " ago"
		return troubled(obj, report.ReasonChangeUnseen, changed, said)
	}
	if outlasts(now, changed, createPatience) {
		return troubled(obj, report.ReasonChangeUnseen, changed, "")
	}
	return passing(report.ReasonControllerBehind, "")
}

// inRollout reads a controller that has old pods to replace. A Deployment has a deadline of its own for that.
func (o *Observer) inRollout(obj cluster.Object, pods []*corev1.Pod) Observation {
	changed := cluster.ChangedAt(obj)
	step, waits := o.lastStep(pods)
	if waits {
		return passing(report.ReasonRollingOut, "")
	}
	// A DaemonSet that surges has all its pods, and only an event says that the next is refused.
	if refusal := o.refusalOf(obj); refusal != "" {
		return troubled(obj, report.ReasonCreateRefused, time.Time{}, quote("", refusal))
	}
	step = latest(step, changed)
	if changed.IsZero() || within(o.state.Now, step, rolloutPatience+minReady(obj)) {
		return passing(report.ReasonRollingOut, "")
	}
	return troubled(obj, report.ReasonRolloutIdle, step, "")
}

// lastStep is when the readiness of one of the pods last changed. waits is set if their owner may be waiting for one
// to start or to end, which has a patience of its own.
func (o *Observer) lastStep(pods []*corev1.Pod) (step time.Time, waits bool) {
	for _, pod := range pods {
		if !cluster.Finished(pod) && !o.state.Serving(pod) && !o.state.Unreachable(pod.Spec.NodeName) {
			waits = true
		}
		if ready := cluster.PodCondition(pod, corev1.PodReady); ready != nil {
			step = latest(step, ready.LastTransitionTime.Time)
		}
	}
	return step, waits
}

// minReady is how long a controller that goes pod by pod waits after each has become ready.
func minReady(obj cluster.Object) time.Duration {
	switch set := obj.(type) {
	case *appsv1.StatefulSet:
		return time.Duration(set.Spec.MinReadySeconds) * time.Second
	case *appsv1.DaemonSet:
		return time.Duration(set.Spec.MinReadySeconds) * time.Second
	}
	return 0
}
