package status

import (
	"cmp"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Controllers returns those that keep a workload's pods: itself, or else the children of a CronJob or an operator.
func (o *Observer) Controllers(ref report.Ref) []cluster.Object {
	obj := o.state.Get(ref)
	if spec := cluster.SpecOf(obj); spec.Makes != nil && spec.Type != cluster.TypeSchedule {
		return []cluster.Object{obj}
	}
	if cluster.Pod.Is(ref) {
		return nil
	}
	return lists.FlatMap(o.index.Children(ref), func(child cluster.Object) []cluster.Object {
		return o.Controllers(cluster.RefOf(child))
	})
}

// Controller reads what a controller shows beyond the pods that it has. Pod reads those.
func (o *Observer) Controller(obj cluster.Object) Observation {
	if job, isJob := obj.(*batchv1.Job); isJob && cluster.SpecOf(job).Finished {
		return o.job(job)
	}
	if obj.GetDeletionTimestamp() != nil {
		return passing(report.ReasonTerminating, "")
	}
	if cluster.SpecOf(obj).Suspended {
		return passing(report.ReasonSuspended, "")
	}
	// Of one that its controller has never seen, the missing pods say more.
	overlooked := obj.GetGeneration() == 1 && outlasts(o.state.Now, obj.GetCreationTimestamp().Time, createPatience)
	if c := cannotProgress(obj); c != nil {
		return troubled(obj, report.ReasonNotProgressing, c.LastTransitionTime.Time, quote(c.Reason, c.Message))
	}
	if cluster.StatusOf(obj).Behind && !overlooked && !o.stalled(obj) {
		// A controller that is refused is at work, though it may not get as far as writing its status.
		if seen := o.behind(obj); !seen.Troubled() || o.refusalOf(obj) == "" {
			return seen
		}
	}
	if c := pastDeadline(obj); c != nil {
		return troubled(obj, report.ReasonPastDeadline, c.LastTransitionTime.Time, quote(c.Reason, c.Message))
	}
	if !o.state.Knows(cluster.Pod, obj.GetNamespace()) {
		return o.byStatusAlone(obj)
	}
	pods := o.index.Pods(cluster.RefOf(obj))
	if lists.Count(pods, cluster.Active) < o.wantedBy(obj) {
		return o.shortOfPods(obj, pods)
	}
	if !o.rollingOut(obj, pods) {
		return Observation{}
	}
	// The old pods may make up the number, while the new ones are refused.
	if refusal := cluster.SpecOf(obj).CreateFailure; refusal != "" {
		return troubled(obj, report.ReasonCreateRefused, time.Time{}, quote("", refusal))
	}
	return o.inRollout(obj, pods)
}

// refusalOf is the controller's last word on why it could not create a pod, or "".
func (o *Observer) refusalOf(obj cluster.Object) string {
	return cmp.Or(admission.LastRefusal(o.state, o.index, cluster.RefOf(obj)), cluster.SpecOf(obj).CreateFailure)
}

// cannotProgress returns the condition by which a Deployment says that it cannot go on, for another reason than its
// deadline. It says so when its new ReplicaSet is refused, and then stays behind its generation.
func cannotProgress(obj cluster.Object) *appsv1.DeploymentCondition {
	c := progressing(obj)
	if c == nil || c.Status != corev1.ConditionFalse || c.Reason == deploymentutil.TimedOutReason {
		return nil
	}
	return c
}

// progressing returns that condition of a Deployment that should roll out, or nil.
func progressing(obj cluster.Object) *appsv1.DeploymentCondition {
	deployment, isDeployment := obj.(*appsv1.Deployment)
	if !isDeployment || deployment.Spec.Paused || cluster.SpecOf(obj).Replicas == 0 {
		return nil
	}
	return deploymentutil.GetDeploymentCondition(deployment.Status, appsv1.DeploymentProgressing)
}

// stalled reports whether a Deployment has missed its deadline, and its pods show that this is still so.
func (o *Observer) stalled(obj cluster.Object) bool {
	if pastDeadline(obj) == nil {
		return false
	}
	replicas := o.replicasOf(cluster.RefOf(obj))
	return replicas.Active < replicas.Wanted
}

func pastDeadline(obj cluster.Object) *appsv1.DeploymentCondition {
	if c := progressing(obj); c != nil && c.Reason == deploymentutil.TimedOutReason {
		return c
	}
	return nil
}

// job reads a Job that has ended. A CronJob's failed run matters until the next one.
func (o *Observer) job(job *batchv1.Job) Observation {
	for _, c := range job.Status.Conditions {
		if c.Status != corev1.ConditionTrue || c.Type != batchv1.JobFailed && c.Type != batchv1.JobFailureTarget {
			continue
		}
		if owner := o.state.ControllerRef(job); cluster.CronJob.Is(owner) && o.latestRun(owner).After(job.CreationTimestamp.Time) {
			return passing(report.ReasonReplaced, c.Reason)
		}
		return troubled(job, report.ReasonJobFailed, c.LastTransitionTime.Time, quote(c.Reason, c.Message))
	}
	return passing(report.ReasonFinished, "")
}

func (o *Observer) latestRun(cronJob report.Ref) time.Time {
	return o.latestJob.Get(cronJob, func() (created time.Time) {
		for _, job := range o.index.Children(cronJob) {
			created = latest(created, job.GetCreationTimestamp().Time)
		}
		return created
	})
}

// byStatusAlone reads a controller whose pods were not read.
func (o *Observer) byStatusAlone(obj cluster.Object) Observation {
	status := cluster.StatusOf(obj)
	wanted := cluster.SpecOf(obj).Replicas
	if !status.Reported || status.Ready >= wanted {
		return Observation{}
	}
	refusal := cluster.SpecOf(obj).CreateFailure
	if refusal == "" && within(o.state.Now, lastProgress(obj), readyPatience) {
		return passing(report.ReasonRollingOut, "")
	}
	return troubled(obj, report.ReasonShortOfReplicas, time.Time{}, quote("", refusal))
}

// lastProgress is when a Deployment last said that its rollout goes on. Otherwise it is zero.
func lastProgress(obj cluster.Object) time.Time {
	c := progressing(obj)
	if c == nil || c.Reason == deploymentutil.NewRSAvailableReason {
		return time.Time{}
	}
	return c.LastUpdateTime.Time
}

// wantedBy takes a DaemonSet's own count of its nodes over one that is worked out.
func (o *Observer) wantedBy(obj cluster.Object) int {
	if cluster.StatusOf(obj).Reported {
		return cluster.SpecOf(obj).Replicas
	}
	return o.replicasOf(cluster.RefOf(obj)).Wanted
}

// shortOfPods tells a controller that is refused or idle from one that is about to make its pods.
func (o *Observer) shortOfPods(obj cluster.Object, pods []*corev1.Pod) Observation {
	if refusal := o.refusalOf(obj); refusal != "" {
		return troubled(obj, report.ReasonCreateRefused, time.Time{}, quote("", refusal))
	}
	job, isJob := obj.(*batchv1.Job)
	if isJob && !o.idleSince(job).IsZero() {
		return troubled(job, report.ReasonJobIdle, o.idleSince(job), "")
	}
	// A Job waits between its tries, and a controller of another's may run its pods elsewhere.
	created := obj.GetCreationTimestamp().Time
	if created.IsZero() || cluster.SpecOf(obj).RunBy != "" || isJob && len(pods)+int(job.Status.Failed+job.Status.Succeeded) > 0 {
		return passing(report.ReasonCreating, "")
	}
	// An ordered StatefulSet and the strategy Recreate make no pod until another has started or ended.
	step, waits := o.lastStep(pods)
	if waits || within(o.state.Now, latest(created, step), createPatience+minReady(obj)) {
		return passing(report.ReasonCreating, "")
	}
	return troubled(obj, report.ReasonShortOfReplicas, time.Time{}, "")
}

// rollingOut reports whether the controller has pods of an earlier template, and replaces them with nobody's help.
func (o *Observer) rollingOut(obj cluster.Object, pods []*corev1.Pod) bool {
	if !cluster.SpecOf(obj).Update.Automatic || workload.PauseOf(obj) != nil {
		return false
	}
	if deployment, is := obj.(*appsv1.Deployment); is && deployment.Status.ObservedGeneration > 0 {
		return deployment.Status.Replicas > deployment.Status.UpdatedReplicas
	}
	var first types.UID
	for _, pod := range pods {
		if !cluster.Active(pod) || o.state.NodeDown(pod.Spec.NodeName) {
			continue
		}
		maker := metav1.GetControllerOfNoCopy(pod).UID
		first = cmp.Or(first, maker)
		if maker != first || workload.Outdated(obj, pod) {
			return true
		}
	}
	return false
}
