package selectors

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// Witness returns a smallest label set that all of the selectors match, if there is any. Where it
// has a choice of values, it takes those of like, which may be nil. It is exact for the operators
// that an object's selector can hold: all but Gt and Lt.
func Witness(like map[string]string, selectors ...labels.Selector) (witness labels.Set, overlap bool) {
	byKey := map[string]labels.Requirements{}
	for _, selector := range selectors {
		requirements, selectable := selector.Requirements()
		if !selectable {
			return nil, false
		}
		for _, requirement := range requirements {
			byKey[requirement.Key()] = append(byKey[requirement.Key()], requirement)
		}
	}
	// A requirement concerns one key, so each key is solved alone.
	witness = labels.Set{}
	for key, requirements := range byKey {
		onKey := labels.NewSelector().Add(requirements...)
		if onKey.Matches(labels.Set{}) {
			continue
		}
		values := candidates(requirements)
		if value, has := like[key]; has {
			values = slices.Insert(values, 0, value)
		}
		i := slices.IndexFunc(values, func(value string) bool { return onKey.Matches(labels.Set{key: value}) })
		if i < 0 {
			return nil, false
		}
		witness[key] = values[i]
	}
	return witness, true
}

// candidates returns the values that requirements allow by name, and one that they never mention,
// which stands for all others.
func candidates(requirements labels.Requirements) []string {
	var allowed, mentioned []string
	for _, requirement := range requirements {
		mentioned = append(mentioned, requirement.ValuesUnsorted()...)
		if operator := requirement.Operator(); operator != selection.NotIn && operator != selection.NotEquals {
			allowed = append(allowed, requirement.ValuesUnsorted()...)
		}
	}
	slices.Sort(allowed)
	other := "any"
	for i := 2; slices.Contains(mentioned, other); i++ {
		other = "any" + strconv.Itoa(i)
	}
	return append(allowed, other)
}
