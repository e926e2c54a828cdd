package status

import (
	"slices"
	"time"
)

const (
	// SchedulePatience is the longest that the scheduler leaves a refused pod before it tries again.
	SchedulePatience = 5 * time.Minute
	// StartPatience is for pulling images, init containers and startup probes, all of which may rightly be slow.
	StartPatience = 15 * time.Minute
	// readyPatience is for a container that has started, and has yet to pass its readiness probe.
	readyPatience = 2 * time.Minute
	// gatePatience is for a readiness gate. Load balancers take minutes to register a target.
	gatePatience = 5 * time.Minute
	// createPatience is for a controller that has nothing to wait for. One that works takes under a second.
	createPatience = time.Minute
	// rolloutPatience is for a rollout that has no deadline, and whose pods are all ready.
	rolloutPatience = 5 * time.Minute
	// operatorPatience is for an operator to find its object ready, once nothing more happens to the pods.
	operatorPatience = 5 * time.Minute
	// joinPatience is for a new node, which is not ready until its network plugin runs.
	joinPatience = 5 * time.Minute
	// removePatience is for a node that is being removed, and whose machine has already stopped.
	removePatience = 15 * time.Minute
	// endPatience is for a pod that is never restarted to end, once one of its containers has failed.
	endPatience = time.Minute
	// steadyRun is how long a container must run for the kubelet to forget its earlier restarts.
	steadyRun = 10 * time.Minute
	// shortRun is a run of a container that, after several restarts, is taken for one round of a loop.
	shortRun = 30 * time.Minute
	// retryPatience is for a Job between two tries. Its controller backs off for at most 10 minutes.
	retryPatience = 15 * time.Minute
	// firstReport is how long after a container's start the kubelet may first write that the pod is not ready.
	firstReport = 10 * time.Second
)

// within reports whether something began less than patience ago. What has no known start has outlasted any patience.
func within(now, since time.Time, patience time.Duration) bool {
	return !since.IsZero() && now.Sub(since) <= patience
}

// outlasts reports whether something is known to have begun more than patience ago.
func outlasts(now, since time.Time, patience time.Duration) bool {
	return !since.IsZero() && now.Sub(since) > patience
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
