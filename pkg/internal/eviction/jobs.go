package eviction

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// PodLoss is how a Job's pod ends before its time.
type PodLoss struct {
	Pod *corev1.Pod
	// Disrupted is set if it gets the condition DisruptionTarget, and Stopped if a kubelet stops its containers.
	Disrupted, Stopped bool
}

// AfterLosing returns a Job as its controller leaves it once one of its pods was deleted before its end.
func AfterLosing(before *batchv1.Job, loss PodLoss) *batchv1.Job {
	job := *before
	pod := loss.Pod
	action := loss.worstAction(before)
	if action == batchv1.PodFailurePolicyActionIgnore {
		return before
	}
	job.Status.Failed++
	failures, _ := strconv.Atoi(pod.Annotations[batchv1.JobIndexFailureCountAnnotation])
	limit := job.Spec.BackoffLimit
	perIndex := job.Spec.BackoffLimitPerIndex
	switch {
	case action == batchv1.PodFailurePolicyActionFailJob || limit != nil && job.Status.Failed > *limit:
		job.Status.Conditions = append(slices.Clip(job.Status.Conditions),
			batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue})
	case action == batchv1.PodFailurePolicyActionFailIndex || perIndex != nil && failures >= int(*perIndex):
		// The other indexes run on, and the Job fails when they are done.
		job.Status.FailedIndexes = new(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
		if earlier := ptr.Deref(before.Status.FailedIndexes, ""); earlier != "" {
			*job.Status.FailedIndexes += "," + earlier
		}
	}
	return &job
}

// failureActions come mildest first.
var failureActions = []batchv1.PodFailurePolicyAction{
	batchv1.PodFailurePolicyActionIgnore, batchv1.PodFailurePolicyActionCount,
	batchv1.PodFailurePolicyActionFailIndex, batchv1.PodFailurePolicyActionFailJob,
}

// worstAction allows for both exit codes of a container that is stopped, since the program decides which it has.
func (l PodLoss) worstAction(job *batchv1.Job) batchv1.PodFailurePolicyAction {
	const killed, terminated = 137, 143
	return failureActions[max(0,
		slices.Index(failureActions, l.action(job, killed)), slices.Index(failureActions, l.action(job, terminated)))]
}

// action is that of the first rule of the podFailurePolicy that the pod meets.
func (l PodLoss) action(job *batchv1.Job, exitCode int32) batchv1.PodFailurePolicyAction {
	onDisruption := func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
		return l.Disrupted && pattern.Type == corev1.DisruptionTarget &&
			(pattern.Status == "" || pattern.Status == corev1.ConditionTrue)
	}
	for _, rule := range ptr.Deref(job.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		if slices.ContainsFunc(rule.OnPodConditions, onDisruption) || l.exitsAs(rule.OnExitCodes, exitCode) {
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

func (l PodLoss) exitsAs(rule *batchv1.PodFailurePolicyOnExitCodesRequirement, code int32) bool {
	if rule == nil || !l.Stopped || l.Pod.Status.Phase != corev1.PodRunning {
		return false
	}
	// An init container has ended with 0, which no rule is for.
	ended := func(c corev1.Container) bool {
		return c.Name == ptr.Deref(rule.ContainerName, "") && c.RestartPolicy == nil
	}
	return !slices.ContainsFunc(l.Pod.Spec.InitContainers, ended) &&
		slices.Contains(rule.Values, code) == (rule.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
}
