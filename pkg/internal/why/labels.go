package why

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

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
			selector: selectorRequirements(in.pod.Spec.NodeSelector), terms: termsOf(cluster.RequiredNodeAffinity(&in.pod.Spec)),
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
