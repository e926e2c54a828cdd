package ownership

import (
	"maps"
	"regexp"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// idle says why a controller claims nothing at all, or "" if it is at work.
func idle(controller cluster.Object) string {
	job, isJob := controller.(*batchv1.Job)
	switch {
	case controller.GetDeletionTimestamp() != nil:
		return "it is being deleted"
	case isJob && workload.JobEnded(job):
		return "it has finished"
	case isJob && ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName:
		return "it is run by " + *job.Spec.ManagedBy
	}
	return ""
}

// overlooks says why a controller neither adopts nor releases obj whatever its labels, or "".
func overlooks(controller, obj cluster.Object) string {
	if reason := idle(controller); reason != "" {
		return reason
	}
	pod, isPod := obj.(*corev1.Pod)
	switch controller.(type) {
	case *appsv1.Deployment:
		if isPod {
			return "a Deployment adopts only ReplicaSets"
		}
		return ""
	case *appsv1.ReplicaSet, *corev1.ReplicationController:
		if isPod && !cluster.Active(pod) {
			return "the pod is no longer active"
		}
	}
	if !isPod {
		return "it adopts only pods"
	}
	return ""
}

// declines says why a controller whose selector matches obj would not adopt it even as an orphan, or "".
func declines(controller, obj cluster.Object) string {
	if reason := overlooks(controller, obj); reason != "" {
		return reason
	}
	if !namedFor(controller, obj) {
		return "it adopts only pods named " + controller.GetName() + "-NUMBER"
	}
	if obj.GetDeletionTimestamp() != nil {
		return "nothing that is being deleted is adopted"
	}
	return ""
}

var ordinalSuffix = regexp.MustCompile(`^(?:(.*)-)?([0-9]+)$`)

// splitOrdinal splits db-2 into db and 2. A bare number has no name, and anything else the ordinal -1.
func splitOrdinal(text string) (name string, ordinal int) {
	parts := ordinalSuffix.FindStringSubmatch(text)
	if parts == nil {
		return "", -1
	}
	ordinal, _ = strconv.Atoi(parts[2])
	return parts[1], ordinal
}

// namedFor reports whether obj's name lets it belong to the controller. Only a StatefulSet cares.
func namedFor(controller, obj cluster.Object) bool {
	if cluster.KindOf(controller) != cluster.StatefulSet {
		return true
	}
	name, _ := splitOrdinal(obj.GetName())
	return name == controller.GetName()
}

// replicas returns the count that a controller keeps, for the kinds that an autoscaler can scale.
func replicas(controller cluster.Object) (count int, scalable bool) {
	var written *int32
	switch c := controller.(type) {
	case *appsv1.Deployment:
		written = c.Spec.Replicas
	case *appsv1.ReplicaSet:
		written = c.Spec.Replicas
	case *appsv1.StatefulSet:
		written = c.Spec.Replicas
	case *corev1.ReplicationController:
		written = c.Spec.Replicas
	default:
		return 0, false
	}
	return int(ptr.Deref(written, 1)), true
}

func scaledToZero(controller cluster.Object) bool {
	count, scalable := replicas(controller)
	return scalable && count == 0
}

// makesPods reports whether a controller runs pods from its template now, rather than some day.
func makesPods(controller cluster.Object) bool {
	switch c := controller.(type) {
	case *batchv1.CronJob:
		return false
	case *batchv1.Job:
		return idle(c) == "" && !ptr.Deref(c.Spec.Suspend, false)
	}
	return idle(controller) == "" && !scaledToZero(controller)
}

// rollsOut reports whether a controller replaces its pods when its template changes.
func rollsOut(controller cluster.Object) bool {
	switch c := controller.(type) {
	case *appsv1.Deployment:
		return !c.Spec.Paused
	case *appsv1.StatefulSet:
		update := c.Spec.UpdateStrategy
		partitioned := update.RollingUpdate != nil && ptr.Deref(update.RollingUpdate.Partition, 0) > 0
		return update.Type != appsv1.OnDeleteStatefulSetStrategyType && !partitioned
	case *appsv1.DaemonSet:
		return c.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	}
	return false
}

// templateLabels returns the labels that are written in a controller's pod template.
func templateLabels(controller cluster.Object) map[string]string {
	if template, _ := cluster.Template(controller); template != nil {
		return template.Labels
	}
	return nil
}

// generated stands for a label's value that is not known until a controller makes the pod.
const generated = "generated"

// podLabels returns the labels of a pod that the controller would make: its template's and those
// that it adds. The ordinal is that of a StatefulSet's pod, counted from its first.
func podLabels(controller cluster.Object, ordinal int) map[string]string {
	set := map[string]string{}
	switch c := controller.(type) {
	case *appsv1.Deployment:
		set[appsv1.DefaultDeploymentUniqueLabelKey] = generated
	case *appsv1.DaemonSet:
		set[appsv1.ControllerRevisionHashLabelKey] = generated
	case *appsv1.StatefulSet:
		ordinal += workload.FirstOrdinal(c)
		set[appsv1.ControllerRevisionHashLabelKey] = generated
		set[appsv1.PodIndexLabel] = strconv.Itoa(ordinal)
		set[appsv1.StatefulSetPodNameLabel] = c.Name + "-" + strconv.Itoa(ordinal)
	case *batchv1.CronJob:
		for _, key := range []string{batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid"} {
			set[key] = generated
		}
	}
	maps.Copy(set, templateLabels(controller))
	return set
}
