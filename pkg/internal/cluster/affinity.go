package cluster

import corev1 "k8s.io/api/core/v1"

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

// PreferredAttracting returns the preferred terms of the pod affinity.
func PreferredAttracting(spec *corev1.PodSpec) []corev1.WeightedPodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
}

// PreferredRepelling returns the preferred terms of the pod anti-affinity.
func PreferredRepelling(spec *corev1.PodSpec) []corev1.WeightedPodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
}

// RequiredNodeAffinity returns the required part of the node affinity, or nil.
func RequiredNodeAffinity(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}
