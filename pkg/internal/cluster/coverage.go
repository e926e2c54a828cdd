package cluster

import (
	"cmp"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Coverage is how much of one kind a State holds.
type Coverage struct {
	// Whole is set when every object was read, or the server does not serve the kind.
	Whole bool
	// Namespaces are those that were read in full, otherwise.
	Namespaces []string
	// Problem says why the rest is missing, and what would close the gap.
	Problem string
	// Forbidden is set if that is a permission.
	Forbidden bool
	// Quiet is set for a custom kind that the cluster may well not have, as when a saved file does not mention it.
	// GapsFor leaves it out: an analysis that has reason to miss it calls GapIn.
	Quiet bool
	// Unlisted is set if kubectl's output has no object of the kind. It may never have been asked for.
	Unlisted bool
}

// Need is a list that a question depends on.
type Need struct {
	Kind *Kind
	// Namespace is "" for the whole cluster.
	Namespace string
}

// Needs asks for each of kinds in namespace, or with "" in the whole cluster.
func Needs(namespace string, kinds ...*Kind) []Need {
	needs := make([]Need, len(kinds))
	for i, kind := range kinds {
		needs[i].Kind = kind
		if kind.Namespaced {
			needs[i].Namespace = namespace
		}
	}
	return needs
}

// Knows reports whether the State has every object of kind in namespace, or with "" in the cluster.
// Only then does an object's absence mean anything.
func (s *State) Knows(kind *Kind, namespace string) bool {
	coverage := s.Coverage[kind]
	return (coverage.Whole || slices.Contains(coverage.Namespaces, namespace)) && s.unreadable[kind] == ""
}

// GapsFor returns the State's own gaps, and one for each kind of needs that it does not know.
func (s *State) GapsFor(needs []Need) []report.Gap {
	gaps := slices.Clone(s.Gaps)
	for _, need := range needs {
		coverage, tried := s.Coverage[need.Kind]
		quiet := need.Kind.Custom() && (coverage.Quiet || !tried) && s.unreadable[need.Kind] == ""
		if gap := s.GapIn(need.Kind); !s.Knows(need.Kind, need.Namespace) && !quiet && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// GapIn says why the State does not know a kind.
func (s *State) GapIn(kind *Kind) report.Gap {
	coverage := s.Coverage[kind]
	message := cmp.Or(s.unreadable[kind], coverage.Problem, "not read")
	return report.Gap{Subject: kind.Resource, Message: message, Unread: true, Forbidden: coverage.Forbidden}
}
