package autoscaling

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// Requirements limit the labels of a node that does not exist yet. All of them hold.
type Requirements []corev1.NodeSelectorRequirement

// The operators that only Karpenter has.
const (
	opGte corev1.NodeSelectorOperator = "Gte"
	opLte corev1.NodeSelectorOperator = "Lte"
)

// anyValue stands for a label's value where nothing decides it.
const anyValue = "any"

func oneOf(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func labelRequirements(labels map[string]string) Requirements {
	return lists.Map(slices.Sorted(maps.Keys(labels)), func(key string) corev1.NodeSelectorRequirement {
		return oneOf(key, labels[key])
	})
}

func keyOf(r corev1.NodeSelectorRequirement) string { return r.Key }

func (rs Requirements) on(key string) Requirements {
	return lists.Filter(rs, func(r corev1.NodeSelectorRequirement) bool { return provider.KarpenterName(r.Key) == key })
}

func (rs Requirements) keys() []string {
	keys := lists.Map(rs, func(r corev1.NodeSelectorRequirement) string { return provider.KarpenterName(r.Key) })
	return lists.Distinct(keys)
}

// admit reports whether each of labels has a value that is allowed.
func (rs Requirements) admit(labels map[string]string) bool {
	return lists.Every(rs, func(r corev1.NodeSelectorRequirement) bool {
		value, set := labels[provider.KarpenterName(r.Key)]
		return !set || allows(r, value)
	})
}

// The methods below are for requirements on one key.

func (rs Requirements) allow(value string) bool {
	return lists.Every(rs, func(r corev1.NodeSelectorRequirement) bool { return allows(r, value) })
}

func allows(r corev1.NodeSelectorRequirement, value string) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		return r.Operator == corev1.NodeSelectorOpExists
	default:
	}
	number, err := strconv.ParseInt(value, 10, 64)
	bound, isBound := boundOf(r)
	if r.Operator == corev1.NodeSelectorOpGt || r.Operator == opGte {
		return err == nil && isBound && number >= bound
	}
	return err == nil && isBound && number <= bound
}

// boundOf returns the last number that a comparison allows.
func boundOf(r corev1.NodeSelectorRequirement) (bound int64, compares bool) {
	step, compares := map[corev1.NodeSelectorOperator]int64{
		corev1.NodeSelectorOpGt: 1, opGte: 0, opLte: 0, corev1.NodeSelectorOpLt: -1,
	}[r.Operator]
	bound, err := strconv.ParseInt(strings.Join(r.Values, ","), 10, 64)
	return bound + step, compares && err == nil
}

// allowNone reports whether a node may lack the label.
func (rs Requirements) allowNone() bool {
	return lists.Every(rs, func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist
	})
}

// listed returns every value that is allowed, if some requirement lists them.
func (rs Requirements) listed() (values []string, isList bool) {
	for _, r := range rs {
		if r.Operator == corev1.NodeSelectorOpIn {
			return lists.Filter(r.Values, rs.allow), true
		}
	}
	return nil, false
}

// examples returns some allowed values, and prefers those in likely. It is empty only if no value is allowed.
func (rs Requirements) examples(likely ...string) []string {
	if values, isList := rs.listed(); isList {
		return values
	}
	if allowed := lists.Filter(likely, rs.allow); len(allowed) > 0 {
		return allowed
	}
	values := []string{anyValue}
	excluded := 0
	for _, r := range rs {
		excluded += len(r.Values)
	}
	for _, r := range rs {
		if bound, compares := boundOf(r); compares {
			for step := range int64(excluded) {
				values = append(values, strconv.FormatInt(bound+step, 10), strconv.FormatInt(bound-step, 10))
			}
		}
	}
	return lists.Filter(values, rs.allow)
}

// String writes the combined effect of the requirements on one key.
func (rs Requirements) String() string {
	if values, isList := rs.listed(); len(values) > 0 && isList {
		return rs[0].Key + "=" + phrase.Or(values)
	}
	each := lists.Map(rs, phrase.Requirement)
	return phrase.And(lists.Distinct(each))
}

// Attempt is one of Karpenter's tries at a pod. It asks every pool before it gives anything up.
type Attempt struct {
	requirements Requirements
	// Prefers is set while it insists on what the pod only prefers.
	Prefers bool
	// toleratesSoftTaints is set once PreferNoSchedule no longer keeps the pod from a pool.
	toleratesSoftTaints bool
}

// requiredTerms has one empty term for a pod without required node affinity.
func requiredTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	if required := cluster.RequiredNodeAffinity(&pod.Spec); required != nil && len(required.NodeSelectorTerms) > 0 {
		return required.NodeSelectorTerms
	}
	return []corev1.NodeSelectorTerm{{}}
}

func attemptAt(pod *corev1.Pod, term corev1.NodeSelectorTerm) Attempt {
	return Attempt{requirements: append(labelRequirements(pod.Spec.NodeSelector), term.MatchExpressions...)}
}

// requiredAttempts has one for each way in which a node may suit the pod, and leaves out what it only prefers.
func requiredAttempts(pod *corev1.Pod) []Attempt {
	return lists.Map(requiredTerms(pod), func(term corev1.NodeSelectorTerm) Attempt { return attemptAt(pod, term) })
}

// Attempts lists them in order. Karpenter gives up the required terms but the last, then the preferred ones.
func Attempts(pod *corev1.Pod) (attempts []Attempt) {
	terms := requiredTerms(pod)
	var preferred []corev1.PreferredSchedulingTerm
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		preferred = slices.Clone(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		slices.SortStableFunc(preferred, func(a, b corev1.PreferredSchedulingTerm) int { return int(b.Weight - a.Weight) })
	}
	try := func(term corev1.NodeSelectorTerm, preferred []corev1.PreferredSchedulingTerm) {
		attempt := attemptAt(pod, term)
		if len(preferred) > 0 {
			attempt.Prefers = true
			attempt.requirements = append(attempt.requirements, preferred[0].Preference.MatchExpressions...)
		}
		attempts = append(attempts, attempt)
	}
	for _, term := range terms {
		try(term, preferred)
	}
	for i := range preferred {
		try(terms[len(terms)-1], preferred[i+1:])
	}
	last := attempts[len(attempts)-1]
	last.toleratesSoftTaints = true
	return append(attempts, last)
}
