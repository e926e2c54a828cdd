package cluster

import (
	corev1 "k8s.io/api/core/v1"
)

// Finished reports whether the pod has run to its end, and so takes no room.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Active reports whether the pod counts as a replica: it is neither finished nor terminating.
func Active(pod *corev1.Pod) bool { return !Finished(pod) && pod.DeletionTimestamp == nil }

// Waiting reports whether the pod still needs a node.
func Waiting(pod *corev1.Pod) bool { return Active(pod) && pod.Spec.NodeName == "" }

// Static reports whether the pod mirrors one that a kubelet runs from a file.
func Static(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return mirror
}

// PodCondition returns the pod's condition of that type, or nil.
func PodCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == conditionType {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// Serving reports whether the pod is ready, is not terminating, and is on a node that is not down.
func (s *State) Serving(pod *corev1.Pod) bool {
	ready := PodCondition(pod, corev1.PodReady)
	if !Active(pod) || ready == nil || ready.Status != corev1.ConditionTrue {
		return false
	}
	node := s.Nodes.Get("", pod.Spec.NodeName)
	return node == nil || !Down(node)
}

// Attracting returns the required terms of the pod affinity.
func Attracting(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// Repelling returns the required terms of the pod anti-affinity.
func Repelling(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}
