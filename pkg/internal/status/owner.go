package status

import (
	"maps"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Owner reads what a CronJob, an Argo Rollout or an operator's object says of itself, which no count of pods shows.
func (o *Observer) Owner(ref report.Ref) Observation {
	switch obj := o.state.Get(ref).(type) {
	case nil:
		return Observation{}
	case *batchv1.CronJob:
		return o.cronJob(obj)
	case *crd.Rollout:
		if obj.Status.Abort {
			return troubled(obj, report.ReasonRolloutAborted, time.Time{}, "")
		}
		return Observation{}
	default:
		return o.operated(obj)
	}
}

func (o *Observer) cronJob(cronJob *batchv1.CronJob) Observation {
	if ptr.Deref(cronJob.Spec.Suspend, false) {
		return passing(report.ReasonSuspended, "")
	}
	refusal := o.refusalsIn(cronJob.Namespace)[cronJob.Name]
	if refusal == nil || refusal.InvolvedObject.UID != cronJob.UID {
		return Observation{}
	}
	lastRun := o.latestRun(cluster.RefOf(cronJob))
	if scheduled := cronJob.Status.LastScheduleTime; scheduled != nil {
		lastRun = latest(lastRun, scheduled.Time)
	}
	if !cluster.EventTime(refusal).After(lastRun) {
		return Observation{}
	}
	return troubled(cronJob, report.ReasonJobRefused, time.Time{}, quote("", refusal.Message))
}

// refusalsIn returns the CronJobs whose last try to create a Job has failed, each with the event that says so.
func (o *Observer) refusalsIn(namespace string) map[string]*corev1.Event {
	return o.refusals.Get(namespace, func() map[string]*corev1.Event {
		lastTries := map[string]*corev1.Event{}
		for _, event := range o.state.Events.In(namespace) {
			isTry := event.Reason == cluster.EventPodNotCreated || event.Reason == cluster.EventPodCreated
			if event.InvolvedObject.Kind != cluster.CronJob.Kind || !isTry {
				continue
			}
			name := event.InvolvedObject.Name
			if last := lastTries[name]; last == nil || cluster.EventTime(event).After(cluster.EventTime(last)) {
				lastTries[name] = event
			}
		}
		maps.DeleteFunc(lastTries, func(_ string, event *corev1.Event) bool { return event.Reason == cluster.EventPodCreated })
		return lastTries
	})
}
