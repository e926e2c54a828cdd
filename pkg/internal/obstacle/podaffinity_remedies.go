package obstacle

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// termTypo is a typo in an affinity term, and its correction.
type termTypo struct {
	misses  []NearMiss
	summary string
	correct func(*corev1.PodAffinityTerm)
}

func topologyKeyTypo(in *Inspector, node *corev1.Node, key string) *termTypo {
	actual, how := in.labels().nearKey(key, node)
	if actual == "" {
		return nil
	}
	return &termTypo{
		typoOn(node, "its pod affinity has the topologyKey "+key, "has "+actual, how, "Correct the topologyKey."),
		"use the topologyKey " + actual, func(term *corev1.PodAffinityTerm) { term.TopologyKey = actual },
	}
}

func namespaceTypo(in *Inspector, term corev1.PodAffinityTerm) *termTypo {
	term.NamespaceSelector = &metav1.LabelSelector{}
	elsewhere := matching(in.Scheduler, in.Pod, term)
	if len(elsewhere) == 0 {
		return nil
	}
	pod := elsewhere[0]
	message := fmt.Sprintf("its pod affinity looks for %s, and %s matches, but the term does not cover that namespace",
		selectorWords(term.LabelSelector), in.name(pod))
	return &termTypo{
		[]NearMiss{{message, "Name the namespace in the term.", cluster.RefOf(pod)}},
		"make the pod affinity look in namespace " + pod.Namespace,
		func(term *corev1.PodAffinityTerm) { term.Namespaces = append(term.Namespaces, pod.Namespace) },
	}
}

func podLabelTypo(in *Inspector, term corev1.PodAffinityTerm) *termTypo {
	wanted := ptr.Deref(term.LabelSelector, metav1.LabelSelector{}).MatchLabels
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		relaxed := *term.DeepCopy()
		delete(relaxed.LabelSelector.MatchLabels, key)
		for _, pod := range matching(in.Scheduler, in.Pod, relaxed) {
			actual := pod.Labels[key]
			if how := phrase.TypoOf(wanted[key], actual); how != "" {
				message := fmt.Sprintf("its pod affinity looks for %s=%s; %s has %[1]s=%[4]s: %s", key, wanted[key], in.name(pod), actual, how)
				return &termTypo{
					[]NearMiss{{message, "Correct the term's selector.", cluster.RefOf(pod)}},
					fmt.Sprintf("make the pod affinity look for %s=%s", key, actual),
					func(term *corev1.PodAffinityTerm) { term.LabelSelector.MatchLabels[key] = actual },
				}
			}
		}
	}
	return nil
}

func (n NoPartner) remedies(*Inspector, *corev1.Node, []string) []Remedy {
	remedies := []Remedy{{
		Kind: RelaxRule, Summary: "make the pod affinity to " + n.term.selector() + " a preference",
		Costs: []string{"the pods may then run far from the pods that the affinity selects"},
		Edit: func(spec *corev1.PodSpec) {
			if n.term.index < len(cluster.RequiredPodAffinity(spec)) {
				prefer(spec.Affinity.PodAffinity, n.term.index)
			}
		},
	}}
	if n.typo == nil {
		return remedies
	}
	return append(remedies, Remedy{Kind: CorrectPod, Summary: n.typo.summary, Edit: func(spec *corev1.PodSpec) {
		if terms := cluster.RequiredPodAffinity(spec); n.term.index < len(terms) {
			n.typo.correct(&terms[n.term.index])
		}
	}})
}

func (a AntiAffinity) remedies(in *Inspector, node *corev1.Node, _ []string) []Remedy {
	return append(moveOff(in, node, a.Pods...), a.AsPreference())
}

// AsPreference is the remedy that lets the pods share a domain where they have to.
func (a AntiAffinity) AsPreference() Remedy {
	return Remedy{
		Kind: RelaxRule, Summary: "make the anti-affinity to " + a.term.selector() + " a preference",
		Costs: []string{"such pods may then share a " + a.term.noun()},
		Edit: func(spec *corev1.PodSpec) {
			if a.term.index < len(cluster.RequiredPodAntiAffinity(spec)) {
				prefer((*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity), a.term.index)
			}
		},
	}
}

// remedies move the other pods, or make a preference of their anti-affinity if they are of one workload.
func (a OthersAntiAffinity) remedies(in *Inspector, node *corev1.Node, _ []string) []Remedy {
	remedies := moveOff(in, node, a.Pods...)
	rootOwner := in.state.RootOwner(a.Pods[0])
	if !lists.Every(a.Pods, func(pod *corev1.Pod) bool { return movable(in, pod) && in.state.RootOwner(pod) == rootOwner }) {
		return remedies
	}
	name := phrase.ShortFrom(in.Pod.Namespace, rootOwner)
	return append(remedies, Remedy{
		Kind: RelaxOthersRule, Summary: "make the anti-affinity of " + name + " a preference", Others: a.Pods,
		Costs: []string{"that rule may be there for a reason"},
		Edit: func(spec *corev1.PodSpec) {
			for i, term := range slices.Backward(slices.Clone(cluster.RequiredPodAntiAffinity(spec))) {
				if scheduling.TermMatcher(in.state, a.Pods[0], term)(in.Pod) {
					prefer((*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity), i)
				}
			}
		},
	})
}

// prefer turns a required term into the strongest preference.
func prefer(rules *corev1.PodAffinity, index int) {
	required := &rules.RequiredDuringSchedulingIgnoredDuringExecution
	preferred := &rules.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: (*required)[index]})
	*required = slices.Delete(*required, index, index+1)
}
