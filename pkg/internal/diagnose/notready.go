package diagnose

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// readinessFailure looks for the cause of the symptom of a pod that was set up, if that is that it is not ready.
func readinessFailure(e *Examiner, pod *corev1.Pod, symptom report.Symptom) NotStarted {
	ready := cmp.Or(cluster.PodCondition(pod, corev1.PodReady), &corev1.PodCondition{})
	if symptom.Reason != report.ReasonNotReady || !status.ByKubelet(pod) {
		return NotStarted{}
	}
	for _, c := range pod.Status.InitContainerStatuses {
		// A sidecar holds up the rest only until it has started.
		passed := isSidecar(pod, c.Name) && ptr.Deref(c.Started, true)
		if running := c.State.Running; running != nil && !passed && c.RestartCount == 0 {
			return NotStarted{
				cause: report.ReasonInitDoesNotFinish.Of(c.Name), What: "init container " + c.Name + " does not finish",
				Detail: "it has run" + phrase.Prefixed(" ", phrase.Lasting(e.State.Now, running.StartedAt.Time)),
			}
		}
	}
	for _, c := range cluster.ContainerStatuses(pod) {
		if c.State.Running == nil || c.Ready {
			continue
		}
		// Between two back-offs, a crashing container runs.
		if c.LastTerminationState.Terminated != nil && status.JustRestarted(e.State, c) {
			return NotStarted{
				cause: report.Reason(crashLoop).Of(c.Name), What: "it has just been restarted", Detail: symptom.Message,
				said: whyEnded(e, pod, c.Name, c.LastTerminationState.Terminated),
			}
		}
		return probeFailure(e, pod, c, ready.LastTransitionTime.Time)
	}
	return closedGate(pod)
}

// probeFailure is for a container that runs, and has not been ready since a time.
func probeFailure(e *Examiner, pod *corev1.Pod, c corev1.ContainerStatus, since time.Time) NotStarted {
	failure := NotStarted{
		cause: report.ReasonProbeFails.Of(c.Name), What: "a startup or readiness probe fails", Running: true,
		Detail: "container " + c.Name + " has not been ready" + phrase.Prefixed(" ", phrase.Lasting(e.State.Now, since)),
	}
	if probe := e.Events.failedProbe(pod, c.Name, c.State.Running.StartedAt.Time, "Readiness", "Startup"); probe.Probe != "" {
		failure.What = probeWords(probe)
		failure.said = probeCause(probe)
		failure.Detail = phrase.Clauses(failure.said, failure.Detail)
	}
	return failure
}

func closedGate(pod *corev1.Pod) NotStarted {
	for _, gate := range pod.Spec.ReadinessGates {
		detail := "no controller has set that condition"
		if c := cluster.PodCondition(pod, gate.ConditionType); c != nil {
			if c.Status == corev1.ConditionTrue {
				continue
			}
			detail = cmp.Or(c.Message, c.Reason, "its condition is "+string(c.Status))
		}
		return NotStarted{
			cause: report.ReasonReadinessGate.Of(string(gate.ConditionType)), Running: true,
			What: "readiness gate " + string(gate.ConditionType) + " is closed", Detail: detail,
		}
	}
	return NotStarted{}
}

func isSidecar(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	})
}

// evictionLoop returns a workload's pods that kubelets have evicted within the hour, if that keeps happening.
func evictionLoop(w *Workload) []NotStarted {
	const repeatedly = 3
	evicted := lists.Filter(w.Pods, func(pod *corev1.Pod) bool {
		return pod.Status.Reason == "Evicted" && !rejectedByKubelet(&pod.Status) &&
			w.exam.State.Now.Sub(pod.CreationTimestamp.Time) < time.Hour
	})
	if len(evicted) < repeatedly || w.Ready >= w.Wanted {
		return nil
	}
	return []NotStarted{{
		Pods: evicted, cause: report.Cause{Reason: report.ReasonEvictionLoop},
		What: "the kubelet evicts one pod after another", Detail: evicted[0].Status.Message,
		said: causeIn(evicted[0].Status.Message),
	}}
}
