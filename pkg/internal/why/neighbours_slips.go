package why

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

type termCorrection struct {
	miss    nearMiss
	summary string
	edit    func(*corev1.PodAffinityTerm)
}

// termSlip looks for the pods that a term which matches none was meant to find.
func (in *inspector) termSlip(index int, term corev1.PodAffinityTerm) *termCorrection {
	if _, known := in.termSlips[index]; !known {
		in.termSlips[index] = nil
		if len(in.matching(term)) == 0 {
			if in.termSlips[index] = in.namespaceSlip(term); in.termSlips[index] == nil {
				in.termSlips[index] = in.podLabelSlip(term)
			}
		}
	}
	return in.termSlips[index]
}

func (in *inspector) namespaceSlip(term corev1.PodAffinityTerm) *termCorrection {
	term.NamespaceSelector = &metav1.LabelSelector{}
	elsewhere := in.matching(term)
	if len(elsewhere) == 0 {
		return nil
	}
	namespace := elsewhere[0].Namespace
	return &termCorrection{
		nearMiss{
			fmt.Sprintf("its pod affinity looks for %s, and %s matches, but the term does not cover that namespace", selectorWords(term.LabelSelector), in.name(elsewhere[0])),
			"Name the namespace in the term.", cluster.RefOf(elsewhere[0]),
		},
		"make the pod affinity look in namespace " + namespace,
		func(term *corev1.PodAffinityTerm) { term.Namespaces = append(term.Namespaces, namespace) },
	}
}

func (in *inspector) podLabelSlip(term corev1.PodAffinityTerm) *termCorrection {
	if term.LabelSelector == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(term.LabelSelector.MatchLabels)) {
		written, relaxed := term.LabelSelector.MatchLabels[key], *term.DeepCopy()
		delete(relaxed.LabelSelector.MatchLabels, key)
		for _, pod := range in.matching(relaxed) {
			if how := slip(written, pod.Labels[key]); how != "" {
				return &termCorrection{
					nearMiss{fmt.Sprintf("its pod affinity looks for %s=%s; %s has %s=%s: %s", key, written, in.name(pod), key, pod.Labels[key], how), "Correct the term's selector.", cluster.RefOf(pod)},
					fmt.Sprintf("make the pod affinity look for %s=%s", key, pod.Labels[key]),
					func(term *corev1.PodAffinityTerm) { term.LabelSelector.MatchLabels[key] = pod.Labels[key] },
				}
			}
		}
	}
	return nil
}
