package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// labelRules are what the pod, and its scheduler profile, ask of a node's labels.
type labelRules struct {
	state           *cluster.State
	selector        []requirement
	terms, enforced [][]requirement
	// contradiction says why no node could ever satisfy the pod's own rules, or is "".
	contradiction string
	// values holds, for the keys asked about so far, each value and whether a node that is up has it.
	values map[string]map[string]bool
	typos  map[[2]string]phrase.Typo
}

func newLabelRules(in *Inspector) *labelRules {
	rules := &labelRules{
		selector: selectorRequirements(in.Pod.Spec.NodeSelector), terms: termsOf(cluster.RequiredNodeAffinity(&in.Pod.Spec)),
		state: in.state, values: map[string]map[string]bool{}, typos: map[[2]string]phrase.Typo{},
	}
	if added := in.Scheduler.AddedAffinity(in.Pod); added != nil {
		rules.enforced = termsOf(added.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	rules.contradiction = phrase.Clauses(labelContradiction(in.Pod, rules), affinityContradiction(in.Pod))
	return rules
}

func (rules *labelRules) valuesOf(key string) map[string]bool {
	if rules.values[key] == nil {
		values := map[string]bool{}
		for node := range rules.state.Nodes.All() {
			if value, set := node.Labels[key]; set {
				values[value] = values[value] || !cluster.Down(node)
			}
		}
		rules.values[key] = values
	}
	return rules.values[key]
}

// KeyTypo says how a label or taint key is a typo for actual.
func KeyTypo(written, actual string) phrase.Typo {
	switch {
	case written != actual && provider.CurrentName(written) == provider.CurrentName(actual):
		return "Kubernetes renamed it"
	case strings.HasSuffix(actual, "/"+written):
		return "its prefix is missing"
	}
	return phrase.TypoOf(written, actual)
}

// nearKey returns the node's label that key is a typo for, if no node at all has key.
func (rules *labelRules) nearKey(key string, node *corev1.Node) (string, phrase.Typo) {
	if len(rules.valuesOf(key)) > 0 {
		return "", ""
	}
	for _, actual := range slices.Sorted(maps.Keys(node.Labels)) {
		pair := [2]string{key, actual}
		if _, known := rules.typos[pair]; !known {
			rules.typos[pair] = KeyTypo(key, actual)
		}
		if how := rules.typos[pair]; how != "" {
			return actual, how
		}
	}
	return "", ""
}

// meantKey returns the key of the node's label that a requirement misspells, whatever its value, or "".
func (rules *labelRules) meantKey(r requirement, node *corev1.Node) string {
	if r.onName {
		return ""
	}
	key, _ := rules.nearKey(r.Key, node)
	if key == "" || phrase.TypoOf(r.Key, key) == "" {
		return ""
	}
	return key
}

// nearLabel is the label of a node that a requirement nearly matches. how is "" if there is none.
type nearLabel struct {
	key, value string
	how        phrase.Typo
}

func (n nearLabel) String() string { return n.key + "=" + n.value }

func (rules *labelRules) nearLabel(r requirement, node *corev1.Node) nearLabel {
	near := nearLabel{key: r.Key}
	if _, set := node.Labels[r.Key]; !set {
		near.key, near.how = rules.nearKey(r.Key, node)
	}
	if r.onName || near.key == "" || r.Operator != corev1.NodeSelectorOpIn && r.Operator != corev1.NodeSelectorOpExists {
		return nearLabel{}
	}
	near.value = node.Labels[near.key]
	if r.Operator == corev1.NodeSelectorOpExists || slices.Contains(r.Values, near.value) {
		return near
	}
	for _, written := range r.Values {
		// A value that some node has is no typo, unless all such nodes are down and only the letter case differs.
		up, exists := rules.valuesOf(near.key)[written]
		if how := phrase.TypoOf(written, near.value); how != "" && (!exists || how == phrase.WrongCase && !up) {
			if near.how != "" && near.how != how {
				how = near.how + " and " + how
			}
			return nearLabel{near.key, near.value, how}
		}
	}
	return nearLabel{}
}

// LabelMismatch is the requirements that a node fails: first some of the nodeSelector's, then one term's.
type LabelMismatch struct {
	failing            []requirement
	near               []nearLabel
	fromSelector, term int
}

// AddedAffinity is the requirements of the scheduler's profile that a node fails.
type AddedAffinity []requirement

func labelObstacles(in *Inspector, node *corev1.Node, _ scheduling.Rejection) (found []Obstacle) {
	rules := in.labels()
	typosCostLess := func(failing []requirement) int {
		return 2*len(failing) - lists.Count(failing, func(r requirement) bool { return rules.nearLabel(r, node).how != "" })
	}
	inSelector := unmet(rules.selector, node)
	inTerm, term, satisfied := closestTerm(rules.terms, node, typosCostLess)
	if m := (LabelMismatch{failing: slices.Concat(inSelector, inTerm), fromSelector: len(inSelector), term: term}); len(m.failing) > 0 || !satisfied {
		o := Obstacle{
			Class: Labels, Name: "label",
			Cause: report.ReasonLabelMismatch.Of(keysOf(m.failing)), variant: fmt.Sprint(m.failing, term, satisfied),
		}
		for _, r := range m.failing {
			near := rules.nearLabel(r, node)
			m.near = append(m.near, near)
			if near.how != "" {
				o.NearMisses = append(o.NearMisses,
					typoOn(node, "needs "+r.String(), "has "+near.String(), near.how, "Correct the pod's rule or the node's label.")...)
			}
		}
		o.Values = m
		o.partial = len(o.NearMisses) < len(m.failing)
		o.shortBy = 1 - 1/float64(max(len(m.failing), 1))
		if o.OnlyTypo() {
			o.variant += fmt.Sprint(m.near)
		}
		found = append(found, o)
	}
	if failing, fails := failingTerm(rules.enforced, node); fails {
		found = append(found, Obstacle{
			Values: AddedAffinity(failing), Name: "scheduler profile",
			Cause: report.ReasonAddedAffinity.Of(keysOf(failing)), variant: fmt.Sprint(failing),
		})
	}
	return found
}

func (m LabelMismatch) evidence(in *Inspector, node *corev1.Node) Evidence {
	if len(m.failing) == 0 {
		return Evidence{Need: "its node affinity has only empty terms, which match no node"}
	}
	has := make([]string, len(m.failing))
	offer := []string{labelsKey(m.failing, node), fmt.Sprint(m.near)}
	for i, r := range m.failing {
		has[i] = r.actual(node)
		if m.near[i].how != "" {
			has[i] = m.near[i].String()
		} else if key := in.labels().meantKey(r, node); key != "" {
			has[i] = fmt.Sprintf("%s=%s (the pod's key looks like a typo)", key, node.Labels[key])
			offer = append(offer, labelOf(node, key))
		}
	}
	e := Evidence{
		Need: "needs " + words(m.failing), Predicate: "has " + phrase.And(lists.Distinct(has)), Offer: strings.Join(offer, ""),
	}
	if terms := len(in.labels().terms); terms > 1 && m.fromSelector < len(m.failing) {
		e.Need += fmt.Sprintf(" (term %d of %d is the closest match)", m.term+1, terms)
	}
	return e
}

func (failing AddedAffinity) evidence(_ *Inspector, node *corev1.Node) Evidence {
	return Evidence{
		Need:      "the profile's addedAffinity needs " + words(failing),
		Predicate: "has " + actuals(failing, node), Offer: labelsKey(failing, node),
	}
}

func labelsPassed(in *Inspector, node *corev1.Node) string {
	met := in.labels().selector
	for _, term := range in.labels().terms {
		if len(term) > 0 && len(unmet(term, node)) == 0 {
			met = slices.Concat(met, term)
			break
		}
	}
	if len(met) == 0 {
		return ""
	}
	return fmt.Sprintf("needs %s; has %s", words(met), actuals(met, node))
}

func preferredNodeTerms(affinity *corev1.Affinity) []corev1.PreferredSchedulingTerm {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
}

func labelScore(in *Inspector, node *corev1.Node) (what, value string) {
	var met []string
	added := &corev1.Affinity{NodeAffinity: in.Scheduler.AddedAffinity(in.Pod)}
	for _, term := range slices.Concat(preferredNodeTerms(in.Pod.Spec.Affinity), preferredNodeTerms(added)) {
		if requirements := requirementsOf(term.Preference); len(requirements) > 0 && len(unmet(requirements, node)) == 0 {
			met = append(met, fmt.Sprintf("%s (weight %d)", words(requirements), term.Weight))
		}
	}
	return "preferences met", cmp.Or(phrase.Few(met), none)
}

func labelContradiction(pod *corev1.Pod, rules *labelRules) string {
	// A hard rule that counts by a label also needs the node to have it.
	var implied corev1.NodeSelectorTerm
	need := func(key string) {
		exists := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpExists}
		implied.MatchExpressions = append(implied.MatchExpressions, exists)
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			need(constraint.TopologyKey)
		}
	}
	for _, term := range cluster.RequiredPodAffinity(&pod.Spec) {
		need(term.TopologyKey)
	}
	var conflicts []string
	for _, term := range rules.terms {
		if len(term) == 0 {
			conflicts = append(conflicts, "an empty node affinity term matches no node")
		} else if conflict := conflicting(slices.Concat(rules.selector, term, requirementsOf(implied))); conflict != nil {
			conflicts = append(conflicts, fmt.Sprintf("no node can have %s at the same time", words(conflict)))
		} else {
			return ""
		}
	}
	return phrase.Clauses(lists.Distinct(conflicts)...)
}
