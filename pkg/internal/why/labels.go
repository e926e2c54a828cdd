package why

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// labelRules are what the pod, and its scheduler profile, ask of a node's labels.
type labelRules struct {
	selector        []requirement
	terms, enforced [][]requirement
	// census holds, for the keys asked about so far, the values that nodes have.
	census map[string]*labelCensus
	slips  map[[2]string]string
}

type labelCensus struct{ anywhere, onLiveNodes sets.Set[string] }

func (in *inspector) labelRules() *labelRules {
	if in.labels == nil {
		in.labels = &labelRules{
			selector: selectorRequirements(in.pod.Spec.NodeSelector), terms: termsOf(requiredNodeAffinity(&in.pod.Spec)),
			census: map[string]*labelCensus{}, slips: map[[2]string]string{},
		}
		if added := in.sched.AddedAffinity(in.pod); added != nil {
			in.labels.enforced = termsOf(added.RequiredDuringSchedulingIgnoredDuringExecution)
		}
	}
	return in.labels
}

func (in *inspector) valuesOf(key string) *labelCensus {
	rules := in.labelRules()
	if rules.census[key] == nil {
		census := &labelCensus{sets.New[string](), sets.New[string]()}
		for node := range in.state.Nodes.All() {
			if value, set := node.Labels[key]; set {
				census.anywhere.Insert(value)
				if !cluster.Down(node) {
					census.onLiveNodes.Insert(value)
				}
			}
		}
		rules.census[key] = census
	}
	return rules.census[key]
}

// nearKey returns the node's label that key is a slip for, if no node at all has key.
func (in *inspector) nearKey(key string, node *corev1.Node) (actual, how string) {
	if in.valuesOf(key).anywhere.Len() > 0 {
		return "", ""
	}
	slips := in.labelRules().slips
	return slipAmong(key, slices.Sorted(maps.Keys(node.Labels)), func(written, actual string) string {
		if _, known := slips[[2]string{written, actual}]; !known {
			slips[[2]string{written, actual}] = keySlip(written, actual)
		}
		return slips[[2]string{written, actual}]
	})
}

// labelSlip is how a requirement nearly matches a node's label.
type labelSlip struct{ key, value, how string }

func (in *inspector) slipIn(r requirement, node *corev1.Node) (near labelSlip, found bool) {
	if r.onName || r.Operator != corev1.NodeSelectorOpIn && r.Operator != corev1.NodeSelectorOpExists {
		return near, false
	}
	near.key = r.Key
	if _, set := node.Labels[r.Key]; !set {
		if near.key, near.how = in.nearKey(r.Key, node); near.key == "" {
			return near, false
		}
	}
	near.value = node.Labels[near.key]
	if r.Operator == corev1.NodeSelectorOpExists || slices.Contains(r.Values, near.value) {
		return near, true
	}
	census := in.valuesOf(near.key)
	for _, written := range r.Values {
		// A value that some node has was meant. Only a wrong case is suspect while all those are down.
		if how := slip(written, near.value); how != "" && (!census.anywhere.Has(written) || how == caseSlip && !census.onLiveNodes.Has(written)) {
			near.how = phrase.And(lists.Distinct(lists.Filter([]string{near.how, how}, func(s string) bool { return s != "" })))
			return near, true
		}
	}
	return near, false
}

func (in *inspector) nodeLabels(node *corev1.Node) []obstacle {
	var found []obstacle
	if own, rejects := in.ownLabelRules(node); rejects {
		found = append(found, own)
	}
	if failing, _, satisfied := closestTerm(in.labelRules().enforced, node, byCount); !satisfied {
		found = append(found, obstacle{
			label: "scheduler profile", need: "its addedAffinity needs " + words(failing), has: "has " + actuals(failing, node),
			remedies: func(nodes []string) []remedy { return in.relabel(node, nodes, failing, false) },
		})
	}
	return found
}

func (in *inspector) ownLabelRules(node *corev1.Node) (o obstacle, rejects bool) {
	rules := in.labelRules()
	slipsCostLess := func(failing []requirement) int {
		return 2*len(failing) - lists.Count(failing, func(r requirement) bool { _, near := in.slipIn(r, node); return near })
	}
	inSelector := unmet(rules.selector, node)
	inTerm, term, satisfied := closestTerm(rules.terms, node, slipsCostLess)
	failing := slices.Concat(inSelector, inTerm)
	o = obstacle{kind: labelObstacle, label: "label", need: "needs " + words(failing)}
	switch {
	case len(failing) == 0 && satisfied:
		return o, false
	case len(failing) == 0:
		o.need = "its node affinity has only empty terms, which match no node"
		return o, true
	case !satisfied && len(rules.terms) > 1:
		o.need += fmt.Sprintf(" (term %d of %d comes closest)", term+1, len(rules.terms))
	}
	var has []string
	var slips []labelSlip
	for _, r := range failing {
		near, isSlip := in.slipIn(r, node)
		if !isSlip {
			has = append(has, r.actual(node))
			continue
		}
		has, slips = append(has, near.key+"="+near.value), append(slips, near)
		o.misses = append(o.misses, nearMiss{
			message: fmt.Sprintf("needs %s; %s has %s=%s: %s", r, node.Name, near.key, near.value, near.how),
			remedy:  "Correct the pod's rule or the node's label.", near: cluster.RefOf(node),
		})
	}
	o.has, o.shortBy = "has "+phrase.And(lists.Distinct(has)), 1-1/float64(len(failing))
	o.partial = len(slips) < len(failing)
	o.remedies = func(nodes []string) []remedy {
		edit := labelEdit{failing: failing, fromSelector: len(inSelector), term: term}
		if o.partial {
			return append(in.relabel(node, nodes, failing, false), edit.drop(in.hasPool()))
		}
		return append(in.relabel(node, nodes, failing, true), edit.correct(slips))
	}
	return o, true
}

// labelEdit changes the requirements that fail: the first few are the nodeSelector's, the rest one term's.
type labelEdit struct {
	failing            []requirement
	fromSelector, term int
}

func (e labelEdit) termIn(spec *corev1.PodSpec) *corev1.NodeSelectorTerm {
	if required := requiredNodeAffinity(spec); required != nil && e.term < len(required.NodeSelectorTerms) && e.fromSelector < len(e.failing) {
		return &required.NodeSelectorTerms[e.term]
	}
	return nil
}

// hasPool reports whether some node that is up has the labels that the pod asks for.
func (in *inspector) hasPool() bool {
	required := nodeaffinity.GetRequiredNodeAffinity(in.pod)
	return slices.ContainsFunc(in.state.Nodes.In(""), func(node *corev1.Node) bool {
		matches, _ := required.Match(node)
		return matches && !cluster.Down(node)
	})
}

func (e labelEdit) drop(hasPool bool) remedy {
	weight := relaxRule
	if hasPool {
		weight = leavePool
	}
	return remedy{
		invasiveness: weight, summary: "drop the need for " + words(e.failing),
		costs: []string{"pods may then run on nodes that they were not meant for"},
		editPod: func(spec *corev1.PodSpec) {
			for _, r := range e.failing[:e.fromSelector] {
				delete(spec.NodeSelector, r.Key)
			}
			term := e.termIn(spec)
			if term == nil {
				return
			}
			fails := func(written corev1.NodeSelectorRequirement) bool {
				return slices.ContainsFunc(e.failing[e.fromSelector:], func(r requirement) bool { return r.same(written) })
			}
			term.MatchExpressions, term.MatchFields = slices.DeleteFunc(term.MatchExpressions, fails), slices.DeleteFunc(term.MatchFields, fails)
			if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
				spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
			}
		},
	}
}

func (e labelEdit) correct(slips []labelSlip) remedy {
	corrected := phrase.And(lists.Map(slips, func(s labelSlip) string { return s.key + "=" + s.value }))
	return remedy{
		invasiveness: correctPod, summary: fmt.Sprintf("require %s instead of %s", corrected, words(e.failing)),
		editPod: func(spec *corev1.PodSpec) {
			for i, r := range e.failing {
				if _, set := spec.NodeSelector[r.Key]; set && i < e.fromSelector {
					delete(spec.NodeSelector, r.Key)
					spec.NodeSelector[slips[i].key] = slips[i].value
				} else if term := e.termIn(spec); term != nil && i >= e.fromSelector {
					correctExpression(term.MatchExpressions, r, slips[i])
				}
			}
		},
	}
}

func correctExpression(expressions []corev1.NodeSelectorRequirement, r requirement, near labelSlip) {
	if i := slices.IndexFunc(expressions, r.same); i >= 0 {
		expressions[i].Key = near.key
		if j := slices.IndexFunc(r.Values, func(value string) bool { return slip(value, near.value) != "" }); j >= 0 && !slices.Contains(r.Values, near.value) {
			expressions[i].Values[j] = near.value
		}
	}
}

// statesFact reports whether a label says where or what a machine is, so that changing it would lie.
func statesFact(key string) bool {
	return slices.ContainsFunc([]string{"zone", "region", "topology", "rack", "datacenter", "hostname", "instance-type", "/arch", "/os", "nodegroup", "nodepool", "karpenter", "node-role.kubernetes.io"},
		func(word string) bool { return strings.Contains(strings.ToLower(key), word) })
}

// relabel gives nodes the labels that failing asks for, where that can be honest.
func (in *inspector) relabel(node *corev1.Node, nodes []string, failing []requirement, slipsOnly bool) []remedy {
	if in.contradiction() != "" {
		return nil
	}
	r := remedy{invasiveness: correctNode}
	if !slipsOnly {
		r.invasiveness, r.costs = addLabel, []string{"only if the label is true of the machine"}
	}
	var args []string
	changes := jsonObject{}
	for _, required := range failing {
		switch {
		case required.onName || statesFact(required.Key):
			return nil
		case required.Operator == corev1.NodeSelectorOpIn:
			args, changes[required.Key] = append(args, required.Key+"="+required.Values[0]), required.Values[0]
		case required.Operator == corev1.NodeSelectorOpExists:
			args, changes[required.Key] = append(args, required.Key+"=true"), "true"
		default:
			return nil
		}
		// A slip is the node's only if it is in the value, and that value is not an established one.
		switch _, set := node.Labels[required.Key]; {
		case set && (!slipsOnly || in.established(node, required)):
			r.invasiveness = overwriteLabel
			r.costs = append(r.costs, "pods that need "+labelOf(node, required.Key)+" would not return")
		case !set:
			r.invasiveness = max(r.invasiveness, addLabel)
		}
	}
	r.summary = fmt.Sprintf("label %s %s", phrase.Few(nodes), strings.Join(args, " "))
	r.costs = append(r.costs, "a replacement node will lack the label")
	return []remedy{in.onNodes(r, nodes, []string{"label", "node"}, append(args, "--overwrite"), func(*corev1.Node) jsonObject {
		return jsonObject{"metadata": jsonObject{"labels": changes}}
	})}
}

// established reports whether the node's value is the usual spelling, or pods on the node rely on it.
func (in *inspector) established(node *corev1.Node, required requirement) bool {
	key := required.Key
	alike := lists.Filter(in.state.Nodes.In(""), func(other *corev1.Node) bool { return other.Labels[key] == node.Labels[key] })
	if len(alike) > 1 && !in.valuesOf(key).anywhere.HasAny(required.Values...) {
		return true
	}
	return slices.ContainsFunc(in.sched.PodsOn(node.Name), func(pod *corev1.Pod) bool {
		rules := slices.Concat(append(termsOf(requiredNodeAffinity(&pod.Spec)), selectorRequirements(pod.Spec.NodeSelector))...)
		return slices.ContainsFunc(rules, func(r requirement) bool { return r.Key == key && r.Operator == corev1.NodeSelectorOpIn })
	})
}
