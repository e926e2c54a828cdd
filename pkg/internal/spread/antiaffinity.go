package spread

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// antiAffinityTerm is one term of a pod's anti-affinity.
type antiAffinityTerm struct {
	corev1.PodAffinityTerm
	Required bool
}

func antiAffinityOf(pod *corev1.Pod) []antiAffinityTerm {
	var terms []antiAffinityTerm
	for _, term := range cluster.RequiredPodAntiAffinity(&pod.Spec) {
		terms = append(terms, antiAffinityTerm{term, true})
	}
	for _, weighted := range cluster.PreferredPodAntiAffinity(&pod.Spec) {
		terms = append(terms, antiAffinityTerm{weighted.PodAffinityTerm, false})
	}
	return terms
}

// excludes reports whether the term is about all pods but some, as one that keeps tenants apart is.
func (t antiAffinityTerm) excludes() bool {
	return len(t.MismatchLabelKeys) > 0 || t.LabelSelector != nil &&
		slices.ContainsFunc(t.LabelSelector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			return e.Operator == metav1.LabelSelectorOpNotIn || e.Operator == metav1.LabelSelectorOpDoesNotExist
		})
}

// namespaces lists where a term of a pod in namespace looks, and whether all of that is known.
func (t antiAffinityTerm) namespaces(state *cluster.State, namespace string) (names []string, known bool) {
	if t.NamespaceSelector == nil && len(t.Namespaces) == 0 {
		return []string{namespace}, state.Knows(cluster.Pod, namespace)
	}
	names = slices.Clone(t.Namespaces)
	known = state.Knows(cluster.Pod, "")
	if t.NamespaceSelector == nil {
		return names, known
	}
	selector := selectors.Parse(t.NamespaceSelector)
	for space := range state.Namespaces.All() {
		if selector.Matches(labels.Set(space.Labels)) {
			names = append(names, space.Name)
		}
	}
	if !state.Knows(cluster.Namespace, "") {
		return append(names, namespace), false
	}
	return names, known
}

// selectsOwn reports whether a term of the pod is about pods like it.
func (t antiAffinityTerm) selectsOwn(state *cluster.State, pod *corev1.Pod) bool {
	namespaces, _ := t.namespaces(state, pod.Namespace)
	return slices.Contains(namespaces, pod.Namespace) && matches(selectors.Parse(t.LabelSelector), pod)
}

// checkAntiAffinity describes the terms that keep a revision's pods apart, and reports those that fail to.
func (k *ruleChecker) checkAntiAffinity(s *subject, r *revision) (ways []string) {
	for _, term := range antiAffinityOf(r.sample()) {
		named := podRule{s, r, antiAffinityKind, term.TopologyKey}
		way := fmt.Sprintf("a %s anti-affinity on %s", strength(term.Required), term.TopologyKey)
		if term.selectsOwn(k.state, r.sample()) || !k.nodes.keys.Has(term.TopologyKey) && k.nodes.known {
			if !k.checkKey(named, unlabelledIgnored) {
				way += ", which is ineffective"
			}
			ways = append(ways, way)
		} else if fault, remedy := k.selectorFault(r, term); fault != "" {
			f := k.flagIneffective(named, selectors.Parse(term.LabelSelector), fault, remedy)
			f.harmless = f.harmless || k.keptApart(r.sample(), term.TopologyKey)
			ways = append(ways, way+", which is ineffective")
		}
	}
	return ways
}

// selectorFault says what is wrong with a term that does not select its own pods, or nothing where it may keep them
// from another application on purpose.
func (k *ruleChecker) selectorFault(r *revision, term antiAffinityTerm) (fault, remedy string) {
	pod := r.sample()
	selector := selectors.Parse(term.LabelSelector)
	remedy = k.useOwnLabels(r)
	if selectors.None(selector) {
		return "has no labelSelector, so it matches no pod", remedy
	}
	namespaces, known := term.namespaces(k.state, pod.Namespace)
	if term.excludes() || !known {
		return "", ""
	}
	var others []*corev1.Pod
	for _, namespace := range namespaces {
		others = append(others, k.index.Matching(namespace, selector)...)
	}
	switch {
	case len(others) > 0 && k.copied(r, term.TopologyKey, others[0]):
		return fmt.Sprintf("selects %s, like the rule of %s, and not its own pods, so they share a %s",
			selector, phrase.Short(k.state.RootOwner(others[0])), phrase.DomainNoun(term.TopologyKey)), remedy
	case len(others) > 0 || anyTemplateMatches(k.state, namespaces, selector):
		return "", ""
	case matches(selector, pod):
		where := "namespaces that do not exist"
		if len(namespaces) > 0 {
			where = phrase.Agree(len(namespaces), "namespace ", "namespaces ") + phrase.Few(namespaces)
		}
		return fmt.Sprintf("looks only in %s, so it misses its own pods in %s", where, pod.Namespace),
			"Remove namespaces and namespaceSelector from the term."
	}
	return fmt.Sprintf("selects %s, which matches no pod, not even its own", selector), remedy
}

// keptApart reports whether the pod has a term on key that selects pods like it.
func (k *ruleChecker) keptApart(pod *corev1.Pod, key string) bool {
	return slices.ContainsFunc(antiAffinityOf(pod), func(t antiAffinityTerm) bool {
		return t.TopologyKey == key && t.selectsOwn(k.state, pod)
	})
}

// copied reports whether a term on key looks pasted from the application that it selects: that one spreads itself
// with it, while these pods have no such term of their own and share a domain.
func (k *ruleChecker) copied(r *revision, key string, other *corev1.Pod) bool {
	var domains []string
	for _, pod := range r.pods {
		if domain := k.nodes.domainOf(key, pod.Spec.NodeName); domain != "" {
			domains = append(domains, domain)
		}
	}
	return k.keptApart(other, key) && !k.keptApart(r.sample(), key) && len(lists.Distinct(domains)) < len(domains)
}

// anyTemplateMatches covers an application that has no pod just now, such as a CronJob.
func anyTemplateMatches(state *cluster.State, namespaces []string, selector labels.Selector) bool {
	for _, namespace := range namespaces {
		for _, kind := range workloadKinds {
			for _, obj := range state.List(kind.GroupKind(), namespace) {
				template, _ := cluster.Template(obj)
				// An old ReplicaSet keeps the labels of a revision that is gone.
				if template != nil && metav1.GetControllerOfNoCopy(obj) == nil &&
					selector.Matches(labels.Set(template.Labels)) {
					return true
				}
			}
		}
	}
	return false
}
