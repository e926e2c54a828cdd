package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Pod reads a pod, under any owner.
func (o *Observer) Pod(pod *corev1.Pod) Observation {
	switch {
	case pod.DeletionTimestamp != nil:
		return o.terminating(pod)
	case cluster.Finished(pod):
		return o.ended(pod)
	case pod.Spec.NodeName == "":
		return o.unscheduled(pod)
	case o.state.Serving(pod):
		return o.serving(pod)
	case o.state.NodeGone(pod) && cluster.TiedToNode(pod):
		return passing(report.ReasonTerminating, "") // Every node that is removed leaves its agents for a minute.
	case o.state.NodeGone(pod):
		return troubled(pod, report.ReasonNodeMissing, time.Time{}, "")
	case o.state.NodeDown(pod.Spec.NodeName):
		return o.onDownNode(pod)
	}
	return o.unready(pod)
}

func (o *Observer) unscheduled(pod *corev1.Pod) Observation {
	created := pod.CreationTimestamp.Time
	if c := cluster.PodCondition(pod, corev1.PodScheduled); c != nil && c.Status == corev1.ConditionFalse {
		return troubled(pod, report.ReasonUnscheduled, cmp.Or(c.LastTransitionTime.Time, created), quote(c.Reason, c.Message))
	}
	// A pod that has no time of creation was never given to a server.
	if created.IsZero() || within(o.state.Now, created, SchedulePatience) {
		return passing(report.ReasonStarting, "")
	}
	return troubled(pod, report.ReasonUnscheduled, created, "")
}

func (o *Observer) onDownNode(pod *corev1.Pod) Observation {
	node := o.state.Nodes.Get("", pod.Spec.NodeName)
	if seen := o.Node(node); !seen.Troubled() && cluster.TiedToNode(pod) {
		return seen // The pod comes and goes with its node.
	}
	outage, _ := cluster.OutageOf(node)
	return troubled(pod, report.ReasonNodeDown, outage.Since, "")
}

func resize(pod *corev1.Pod) Observation {
	for _, c := range pod.Status.Conditions {
		failing := c.Type == corev1.PodResizeInProgress && c.Reason == corev1.PodReasonError
		if c.Status == corev1.ConditionTrue && (c.Type == corev1.PodResizePending || failing) {
			return troubled(pod, report.ReasonResizePending, c.LastTransitionTime.Time, quote(c.Reason, c.Message))
		}
	}
	// Before Kubernetes 1.33, a field said it.
	if field := pod.Status.Resize; field == corev1.PodResizeStatusDeferred || field == corev1.PodResizeStatusInfeasible {
		return troubled(pod, report.ReasonResizePending, time.Time{}, string(field))
	}
	return Observation{}
}

// ByKubelet reports whether a pod is not ready for one of a kubelet's usual reasons: its containers or its gates.
func ByKubelet(pod *corev1.Pod) bool {
	ready := cmp.Or(cluster.PodCondition(pod, corev1.PodReady), &corev1.PodCondition{})
	return pod.Status.Phase != corev1.PodUnknown && pod.Status.Reason == "" &&
		slices.Contains([]string{"", "ContainersNotReady", "ReadinessGatesNotReady"}, ready.Reason)
}

// JustRestarted reports whether a running container is too young to have been ready since it last ended.
func JustRestarted(state *cluster.State, c corev1.ContainerStatus) bool {
	return c.State.Running != nil && within(state.Now, c.State.Running.StartedAt.Time, readyPatience)
}

// unready reads a pod that has a working node, and is not ready.
func (o *Observer) unready(pod *corev1.Pod) Observation {
	ready := cmp.Or(cluster.PodCondition(pod, corev1.PodReady), &corev1.PodCondition{})
	since := cmp.Or(ready.LastTransitionTime.Time, firstStart(pod), placedAt(pod))
	said := cmp.Or(quote(pod.Status.Reason, pod.Status.Message), quote(ready.Reason, ready.Message))
	for _, c := range cluster.ContainerStatuses(pod) {
		if fault := o.containerFault(pod, c); fault != "" {
			return troubled(pod, report.ReasonNotReady, since, "container "+c.Name+": "+fault)
		}
	}
	switch {
	case !ByKubelet(pod):
	case runsToEnd(pod):
		return passing(report.ReasonRunsToEnd, "")
	case !wasReady(pod, ready) && o.stillStarting(pod, since):
		return passing(report.ReasonStarting, "")
	}
	return troubled(pod, report.ReasonNotReady, since, said)
}

// runsToEnd reports whether a pod need not be ready. Operators also give their servers a policy of no restarts, so
// outside a Job a container that fails its probe counts all the same.
func runsToEnd(pod *corev1.Pod) bool {
	if pod.Status.Phase != corev1.PodRunning || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		return false
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == cluster.Job.Kind {
		return true
	}
	failsProbe := func(c corev1.ContainerStatus) bool { return c.State.Running != nil && !c.Ready }
	return !slices.ContainsFunc(pod.Status.ContainerStatuses, failsProbe)
}

func placedAt(pod *corev1.Pod) time.Time {
	scheduled := cmp.Or(cluster.PodCondition(pod, corev1.PodScheduled), &corev1.PodCondition{})
	return cmp.Or(scheduled.LastTransitionTime.Time, pod.CreationTimestamp.Time)
}

func firstStart(pod *corev1.Pod) time.Time {
	for _, c := range cluster.ContainerStatuses(pod) {
		if c.State.Running != nil {
			return c.State.Running.StartedAt.Time
		}
	}
	return time.Time{}
}

// BeingCreated reports whether a container waits for nothing but its turn.
func BeingCreated(c corev1.ContainerStatus) bool {
	return c.State.Waiting != nil && slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, c.State.Waiting.Reason)
}

// containerFault quotes what is wrong with a container, or returns "". Any reason to wait is one, known or not.
func (o *Observer) containerFault(pod *corev1.Pod, c corev1.ContainerStatus) string {
	ended := c.State.Terminated
	switch {
	case c.State.Waiting != nil && !BeingCreated(c):
		return quote(c.State.Waiting.Reason, c.State.Waiting.Message)
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever && (ended == nil || within(o.state.Now, ended.FinishedAt.Time, endPatience)):
		return "" // The pod's phase will tell, unless another container keeps it running.
	case keepsEnding(pod, c):
		return fmt.Sprintf("restarted %s, though it ends with exit code 0", phrase.Count(int(c.RestartCount), "time"))
	case ended != nil && ended.ExitCode != 0:
		return quote(ended.Reason, fmt.Sprint("exit code ", ended.ExitCode))
	}
	if last := c.LastTerminationState.Terminated; last != nil && last.ExitCode != 0 && ended == nil && !c.Ready {
		return fmt.Sprintf("restarted %s, most recently after %s", phrase.Count(int(c.RestartCount), "time"),
			quote(last.Reason, fmt.Sprint("exit code ", last.ExitCode)))
	}
	return ""
}

// keepsEnding reports whether a container that is meant to stay ends without an error, soon after each start.
func keepsEnding(pod *corev1.Pod, c corev1.ContainerStatus) bool {
	last := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	if last == nil || last.ExitCode != 0 || c.Ready || c.RestartCount < 2 || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		return false
	}
	isInit := slices.ContainsFunc(pod.Status.InitContainerStatuses, func(other corev1.ContainerStatus) bool { return other.Name == c.Name })
	return !isInit && last.FinishedAt.Sub(last.StartedAt.Time) < steadyRun
}

// wasReady tells a pod that has lost its readiness from one that is starting: its condition changed after its start.
func wasReady(pod *corev1.Pod, ready *corev1.PodCondition) bool {
	started := lastStart(pod)
	return pod.Status.Phase == corev1.PodRunning && !started.IsZero() && ready.LastTransitionTime.Sub(started) > firstReport
}

func lastStart(pod *corev1.Pod) (started time.Time) {
	for _, c := range pod.Status.ContainerStatuses {
		if c.State.Running != nil {
			started = latest(started, c.State.Running.StartedAt.Time)
		}
	}
	return started
}

func (o *Observer) stillStarting(pod *corev1.Pod, since time.Time) bool {
	containers := pod.Status.ContainerStatuses
	inStartupProbe := func(c corev1.ContainerStatus) bool { return c.State.Running != nil && !ptr.Deref(c.Started, true) }
	patience := readyPatience
	switch {
	case pastDeadline(o.state.Get(o.index.RootOwner(pod))) != nil && !within(o.state.Now, since, createPatience):
		return false
	case pod.Status.Phase != corev1.PodRunning || slices.ContainsFunc(containers, inStartupProbe):
		patience = StartPatience
	case len(pod.Spec.ReadinessGates) > 0 && lists.Every(containers, func(c corev1.ContainerStatus) bool { return c.Ready }):
		patience = gatePatience
	}
	if pod.Status.Phase == corev1.PodRunning {
		patience += o.state.ProbeDelay(pod)
	}
	// A pod that has no times at all was never given to a server.
	began := latest(since, lastStart(pod))
	return began.IsZero() && pod.Status.Phase == corev1.PodPending || within(o.state.Now, began, patience)
}
