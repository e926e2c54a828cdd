package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// podAffinityRules hold the placed pods that required affinity and anti-affinity are about.
type podAffinityRules struct {
	affinity, antiAffinity []*termPods
	// others holds the anti-affinity terms of other pods that are about this one.
	others []*termPods
	// firstOfItsKind is set when the pod's affinity is to pods like itself, and none is placed yet.
	firstOfItsKind bool
}

// termPods are the pods that count for a term, by the value of its topology key on their nodes.
type termPods struct {
	corev1.PodAffinityTerm
	// index is its place among the terms of its kind.
	index    int
	byDomain map[string][]*corev1.Pod
	// typo is set for an affinity term that matches no pod, but nearly does.
	typo *termTypo
}

func newTermPods(state *cluster.State, index int, term corev1.PodAffinityTerm, pods []*corev1.Pod) *termPods {
	t := &termPods{PodAffinityTerm: term, index: index, byDomain: map[string][]*corev1.Pod{}}
	for _, pod := range pods {
		if node := state.Nodes.Get("", pod.Spec.NodeName); node != nil {
			if domain, labelled := node.Labels[term.TopologyKey]; labelled {
				t.byDomain[domain] = append(t.byDomain[domain], pod)
			}
		}
	}
	return t
}

func (t *termPods) beside(node *corev1.Node) []*corev1.Pod {
	if domain, labelled := node.Labels[t.TopologyKey]; labelled {
		return t.byDomain[domain]
	}
	return nil
}

func (t *termPods) selector() string { return selectorWords(t.LabelSelector) }

func (t *termPods) noun() string { return phrase.DomainNoun(t.TopologyKey) }

// domain names a domain, with the key where that is not its name: "node (kubernetes.io/hostname)".
func (t *termPods) domain() string {
	if t.noun() == t.TopologyKey {
		return t.TopologyKey
	}
	return t.noun() + " (" + t.TopologyKey + ")"
}

func selectorWords(selector *metav1.LabelSelector) string {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return "any labels"
	}
	return metav1.FormatLabelSelector(selector)
}

// matching returns the placed pods that a term of pod is about.
func matching(sched *scheduling.Scheduler, pod *corev1.Pod, term corev1.PodAffinityTerm) (pods []*corev1.Pod) {
	namespaces := lists.OrElse(slices.Compact(slices.Sorted(slices.Values(term.Namespaces))), []string{pod.Namespace})
	if term.NamespaceSelector != nil {
		namespaces = sched.State().Pods.Namespaces()
	}
	matches := scheduling.TermMatcher(sched.State(), pod, term)
	selector := selectors.Parse(term.LabelSelector)
	for _, namespace := range namespaces {
		pods = append(pods, lists.Filter(sched.PodsMatching(namespace, selector), matches)...)
	}
	return pods
}

// countTerms finds the pods of each term on its own.
func countTerms(sched *scheduling.Scheduler, pod *corev1.Pod, terms ...corev1.PodAffinityTerm) (counted []*termPods) {
	for i, term := range terms {
		counted = append(counted, newTermPods(sched.State(), i, term, matching(sched, pod, term)))
	}
	return counted
}

func newPodAffinityRules(in *Inspector) *podAffinityRules {
	sched := in.Scheduler
	pod := in.Pod
	rules := &podAffinityRules{antiAffinity: countTerms(sched, pod, cluster.RequiredPodAntiAffinity(&pod.Spec)...)}
	if terms := cluster.RequiredPodAffinity(&pod.Spec); len(terms) > 0 {
		// The scheduler counts only pods that match every one of the terms.
		partners := matching(sched, pod, terms[0])
		itself := true
		for _, term := range terms {
			matches := scheduling.TermMatcher(sched.State(), pod, term)
			partners = lists.Filter(partners, matches)
			itself = itself && matches(pod)
		}
		rules.firstOfItsKind = itself
		for i, term := range terms {
			t := newTermPods(in.state, i, term, partners)
			if len(t.byDomain) > 0 {
				rules.firstOfItsKind = false
			} else if len(matching(sched, pod, term)) == 0 {
				t.typo = cmp.Or(namespaceTypo(in, term), podLabelTypo(in, term))
			}
			rules.affinity = append(rules.affinity, t)
		}
	}
	var terms []corev1.PodAffinityTerm
	owners := map[string][]*corev1.Pod{}
	identity := func(term corev1.PodAffinityTerm) string { return term.TopologyKey + " " + term.LabelSelector.String() }
	for _, other := range sched.PodsWithAffinityTo(pod) {
		for _, term := range cluster.RequiredPodAntiAffinity(&other.Spec) {
			if scheduling.TermMatcher(sched.State(), other, term)(pod) {
				terms = append(terms, term)
				owners[identity(term)] = append(owners[identity(term)], other)
			}
		}
	}
	for i, term := range lists.DistinctBy(terms, identity) {
		rules.others = append(rules.others, newTermPods(in.state, i, term, owners[identity(term)]))
	}
	return rules
}

type (
	// NoPartner is a domain without the pod that an affinity term needs. typo is the likely cause, or nil.
	NoPartner struct {
		term *termPods
		typo *termTypo
	}
	// AntiAffinity is a domain with pods that the pod must keep away from.
	AntiAffinity struct {
		term *termPods
		Pods []*corev1.Pod
	}
	// OthersAntiAffinity is a domain with pods that keep this one away.
	OthersAntiAffinity AntiAffinity
)

func podAffinityObstacles(in *Inspector, node *corev1.Node, _ scheduling.Rejection) (found []Obstacle) {
	rules := in.podAffinity()
	for _, t := range rules.affinity {
		cause := NoPartner{t, t.typo}
		if _, labelled := node.Labels[t.TopologyKey]; !labelled {
			cause.typo = topologyKeyTypo(in, node, t.TopologyKey)
		} else if len(t.beside(node)) > 0 || rules.firstOfItsKind {
			continue
		}
		o := t.obstacle(cause, PodAffinity, "pod affinity", report.ReasonPodAffinity)
		if cause.typo != nil {
			o.NearMisses = cause.typo.misses
		}
		found = append(found, o)
	}
	var named []*corev1.Pod
	for _, t := range rules.antiAffinity {
		if pods := t.beside(node); len(pods) > 0 {
			named = append(named, pods...)
			found = append(found, t.obstacle(AntiAffinity{t, pods}, PodAffinity, "anti-affinity", report.ReasonPodAntiAffinity))
		}
	}
	for _, t := range rules.others {
		// Replicas that keep away from each other are named once.
		if pods := lists.Except(t.beside(node), func(pod *corev1.Pod) bool { return slices.Contains(named, pod) }); len(pods) > 0 {
			found = append(found, t.obstacle(OthersAntiAffinity{t, pods}, Other, "others' anti-affinity", report.ReasonOthersAntiAffinity))
		}
	}
	return found
}

func (t *termPods) obstacle(values Values, class Class, name string, reason report.Reason) Obstacle {
	cause := reason.Of(metav1.FormatLabelSelector(t.LabelSelector))
	return Obstacle{Values: values, Class: class, Name: name, Cause: cause, variant: strconv.Itoa(t.index)}
}

func (n NoPartner) evidence(in *Inspector, node *corev1.Node) Evidence {
	e := Evidence{
		Need: fmt.Sprintf("needs a %s that runs a pod with %s", n.term.domain(), n.term.selector()), Predicate: "has none",
		Advice: "Run the pods that its affinity selects in more places, or make the affinity a preference.",
	}
	if len(in.podAffinity().affinity) > 1 {
		e.Need += " that matches the other terms too"
	}
	if _, labelled := node.Labels[n.term.TopologyKey]; !labelled {
		e.Predicate = "has no such label"
		e.Offer = "!" + n.term.TopologyKey
	} else if len(n.term.byDomain) == 0 {
		e.Predicate = ""
		e.Fact = "no node has one"
	}
	return e
}

// Domain is the word for what may hold only one such pod, such as "node".
func (a AntiAffinity) Domain() string { return a.term.noun() }

const antiAffinityAdvice = "Keep a spare node, or make the anti-affinity a preference."

func (a AntiAffinity) evidence(in *Inspector, _ *corev1.Node) Evidence {
	return Evidence{
		Need:      fmt.Sprintf("needs a %s that runs no pod with %s", a.term.domain(), a.term.selector()),
		Predicate: "has " + phrase.Few(in.PodNames(a.Pods)), Advice: antiAffinityAdvice,
		Offer: podsKey(a.Pods),
	}
}

// OnEach says it of many nodes at once. which is "each", with any word that narrows that down.
func (a AntiAffinity) OnEach(which string) string {
	return fmt.Sprintf("%s %s has a pod with %s", which, a.term.noun(), a.term.selector())
}

func (a OthersAntiAffinity) evidence(in *Inspector, _ *corev1.Node) Evidence {
	return Evidence{
		Need: fmt.Sprintf("pods with %s may not run in this %s", a.term.selector(), a.term.domain()),
		Fact: "because of " + phrase.Few(in.PodNames(a.Pods)), Advice: antiAffinityAdvice,
		Offer: podsKey(a.Pods),
		Brief: fmt.Sprintf("%s keeps pods with %s out of its %s", in.name(a.Pods[0]), a.term.selector(), a.term.noun()),
	}
}

// affinityContradiction finds a pod that must be beside the very pods that it must stay away from.
func affinityContradiction(pod *corev1.Pod) string {
	requirements := func(term corev1.PodAffinityTerm) []string {
		all, _ := selectors.Parse(term.LabelSelector).Requirements()
		return lists.Map(all, func(r labels.Requirement) string { return r.String() })
	}
	for _, near := range cluster.RequiredPodAffinity(&pod.Spec) {
		for _, away := range cluster.RequiredPodAntiAffinity(&pod.Spec) {
			implied := near.LabelSelector != nil && away.LabelSelector != nil && sets.New(requirements(near)...).HasAll(requirements(away)...)
			if implied && near.TopologyKey == away.TopologyKey && slices.Equal(near.Namespaces, away.Namespaces) &&
				equality.Semantic.DeepEqual(near.NamespaceSelector, away.NamespaceSelector) {
				return fmt.Sprintf("it needs a %s that has a pod with %s, but no pod with %s",
					near.TopologyKey, selectorWords(near.LabelSelector), selectorWords(away.LabelSelector))
			}
		}
	}
	return ""
}

// preferredPodTerms returns a pod's preferred terms about other pods; anti-affinity weighs negative.
func preferredPodTerms(pod *corev1.Pod) []corev1.WeightedPodAffinityTerm {
	terms := slices.Clone(cluster.PreferredPodAffinity(&pod.Spec))
	for _, term := range cluster.PreferredPodAntiAffinity(&pod.Spec) {
		term.Weight = -term.Weight
		terms = append(terms, term)
	}
	return terms
}

func podAffinityScore(in *Inspector, node *corev1.Node) (what, value string) {
	var own, others []string
	for _, weighted := range preferredPodTerms(in.Pod) {
		t := countTerms(in.Scheduler, in.Pod, weighted.PodAffinityTerm)[0]
		if pods := len(t.beside(node)); pods > 0 {
			own = append(own, fmt.Sprintf("%s with %s (weight %d)", phrase.Count(pods, "pod"), t.selector(), weighted.Weight))
		}
	}
	for _, other := range in.Scheduler.PodsWithAffinityTo(in.Pod) {
		terms := slices.Clone(cluster.RequiredPodAffinity(&other.Spec))
		for _, weighted := range preferredPodTerms(other) {
			terms = append(terms, weighted.PodAffinityTerm)
		}
		if len(own) == 0 && slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
			return len(newTermPods(in.state, 0, term, []*corev1.Pod{other}).beside(node)) > 0 &&
				scheduling.TermMatcher(in.state, other, term)(in.Pod)
		}) {
			others = append(others, "the rule of "+in.name(other))
		}
	}
	return "pod affinity rules that apply", cmp.Or(phrase.Few(own), phrase.Few(others), none)
}
