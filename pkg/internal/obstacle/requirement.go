package obstacle

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// requirement is one entry of a nodeSelector, or one expression of a node affinity term.
type requirement struct {
	corev1.NodeSelectorRequirement
	// onName is set for matchFields, which can only be about the node's name.
	onName  bool
	matcher *nodeaffinity.LazyErrorNodeSelector
}

func requirementsOf(term corev1.NodeSelectorTerm) []requirement {
	var all []requirement
	add := func(r corev1.NodeSelectorRequirement, alone corev1.NodeSelectorTerm) {
		selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{alone}}
		all = append(all, requirement{r, alone.MatchFields != nil, nodeaffinity.NewLazyErrorNodeSelector(selector)})
	}
	for i, r := range term.MatchExpressions {
		add(r, corev1.NodeSelectorTerm{MatchExpressions: term.MatchExpressions[i : i+1]})
	}
	for i, r := range term.MatchFields {
		add(r, corev1.NodeSelectorTerm{MatchFields: term.MatchFields[i : i+1]})
	}
	return all
}

func selectorRequirements(selector map[string]string) []requirement {
	var term corev1.NodeSelectorTerm
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		term.MatchExpressions = append(term.MatchExpressions,
			corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{selector[key]}})
	}
	return requirementsOf(term)
}

func termsOf(selector *corev1.NodeSelector) [][]requirement {
	if selector == nil {
		return nil
	}
	return lists.Map(selector.NodeSelectorTerms, requirementsOf)
}

func (r requirement) String() string {
	if r.onName {
		r.Key = "name"
	}
	return phrase.Requirement(r.NodeSelectorRequirement)
}

func (r requirement) same(other corev1.NodeSelectorRequirement) bool {
	return r.Key == other.Key && r.Operator == other.Operator && slices.Equal(r.Values, other.Values)
}

// actual is what the node has where the requirement looks.
func (r requirement) actual(node *corev1.Node) string {
	if r.onName {
		return "another name"
	}
	return labelOf(node, r.Key)
}

// labelsKey is equal for nodes that have the same labels of those that the requirements are about.
func labelsKey(requirements []requirement, node *corev1.Node) (key string) {
	for _, r := range requirements {
		value, set := node.Labels[r.Key]
		key += fmt.Sprintln(r.Key, value, set)
	}
	return key
}

func labelOf(node *corev1.Node, key string) string {
	if value, set := node.Labels[key]; set {
		return key + "=" + value
	}
	return "no " + key + " label"
}

func unmet(requirements []requirement, node *corev1.Node) []requirement {
	return lists.Except(requirements, func(r requirement) bool {
		matches, _ := r.matcher.Match(node)
		return matches
	})
}

// closestTerm returns the unmet requirements of the term that has the fewest, and its place.
// It reports true if the node satisfies a term. An empty term is satisfied by no node.
func closestTerm(
	terms [][]requirement, node *corev1.Node, cost func([]requirement) int,
) (failing []requirement, place int, satisfied bool) {
	for i, term := range terms {
		if len(term) == 0 {
			continue
		}
		missing := unmet(term, node)
		if len(missing) == 0 {
			return nil, i, true
		}
		if failing == nil || cost(missing) < cost(failing) {
			failing = missing
			place = i
		}
	}
	return failing, place, len(terms) == 0
}

// failingTerm is closestTerm by the number of unmet requirements.
func failingTerm(terms [][]requirement, node *corev1.Node) (failing []requirement, fails bool) {
	failing, _, satisfied := closestTerm(terms, node, func(missing []requirement) int { return len(missing) })
	return failing, !satisfied
}

func words(requirements []requirement) string {
	return phrase.And(lists.Map(requirements, requirement.String))
}

func keysOf(requirements []requirement) string {
	keys := lists.Map(requirements, func(r requirement) string { return r.Key })
	return strings.Join(lists.Distinct(keys), ",")
}

func actuals(requirements []requirement, node *corev1.Node) string {
	values := lists.Map(requirements, func(r requirement) string { return r.actual(node) })
	return phrase.And(lists.Distinct(values))
}

// conflicting returns requirements on one key that no node could meet together, if there are any.
func conflicting(requirements []requirement) []requirement {
	for _, r := range requirements {
		onKey := lists.Except(requirements, func(other requirement) bool { return other.Key != r.Key || other.onName != r.onName })
		if !satisfiable(onKey) {
			return onKey
		}
	}
	return nil
}

// satisfiable tries one value of each kind that requirements on a single key can tell apart.
func satisfiable(requirements []requirement) bool {
	values := []string{"any-other-value"}
	for _, r := range requirements {
		values = append(values, r.Values...)
		if bound, err := strconv.ParseInt(strings.Join(r.Values, ""), 10, 64); err == nil && bound < math.MaxInt64 && bound > math.MinInt64 {
			// A leading zero gives the same number as text that no NotIn is likely to hold.
			values = append(values, fmt.Sprintf("%020d", bound+1), fmt.Sprintf("%020d", bound-1))
		}
	}
	node := &corev1.Node{}
	node.Name = values[0]
	if len(unmet(requirements, node)) == 0 {
		return true
	}
	return slices.ContainsFunc(values, func(value string) bool {
		node.Name = value
		node.Labels = map[string]string{requirements[0].Key: value}
		return len(unmet(requirements, node)) == 0
	})
}
