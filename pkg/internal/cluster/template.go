package cluster

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Template returns a controller's pod template and the path to it. Any other object, a pod too, gives nil.
func Template(obj Object) (*corev1.PodTemplateSpec, []string) {
	path := []string{"spec", "template"}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return &obj.Spec.Template, path
	case *appsv1.ReplicaSet:
		return &obj.Spec.Template, path
	case *appsv1.StatefulSet:
		return &obj.Spec.Template, path
	case *appsv1.DaemonSet:
		return &obj.Spec.Template, path
	case *corev1.ReplicationController:
		return obj.Spec.Template, path
	case *batchv1.Job:
		return &obj.Spec.Template, path
	case *batchv1.CronJob:
		return &obj.Spec.JobTemplate.Spec.Template, []string{"spec", "jobTemplate", "spec", "template"}
	}
	return nil, nil
}
