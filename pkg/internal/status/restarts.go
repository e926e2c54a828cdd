package status

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// loopRestarts is how many restarts are more than bad luck.
const loopRestarts = 3

// serving reads a pod that is ready, which may be only for the moment.
func (o *Observer) serving(pod *corev1.Pod) Observation {
	c := Restarting(o.state, pod)
	if c == nil {
		return resize(pod)
	}
	last := c.LastTerminationState.Terminated
	said := fmt.Sprintf("container %s: restarted %s, most recently after %s", c.Name, phrase.Count(int(c.RestartCount), "time"),
		quote(last.Reason, fmt.Sprint("exit code ", last.ExitCode)))
	return troubled(pod, report.ReasonRestarting, time.Time{}, said)
}

// Restarting returns a running container that has often been restarted, whose last run was short, and whose present
// run has not yet clearly outlasted that one. It returns nil if the pod has none.
func Restarting(state *cluster.State, pod *corev1.Pod) *corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			if inLoop(state.Now, &statuses[i]) {
				return &statuses[i]
			}
		}
	}
	return nil
}

func inLoop(now time.Time, c *corev1.ContainerStatus) bool {
	last := c.LastTerminationState.Terminated
	// A runtime gives the reason Unknown to the containers that it finds dead after a reboot.
	if c.RestartCount < loopRestarts || c.State.Running == nil || last == nil || last.FinishedAt.IsZero() || last.Reason == "Unknown" {
		return false
	}
	lastRun := last.FinishedAt.Sub(last.StartedAt.Time)
	return lastRun < shortRun && within(now, c.State.Running.StartedAt.Time, max(2*lastRun, readyPatience))
}
