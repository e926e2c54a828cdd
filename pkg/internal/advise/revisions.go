package advise

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const countRevisionsApart = "count only pods of one revision (matchLabelKeys)"

// revisionKeys returns the matchLabelKeys that keep a workload's old pods from counting while they overlap with the
// new ones. A workload that replaces its pods in place needs none.
func revisionKeys(rootOwner report.Ref) []string {
	switch {
	case cluster.Deployment.Is(rootOwner):
		return []string{appsv1.DefaultDeploymentUniqueLabelKey}
	case cluster.Rollout.Is(rootOwner):
		return []string{crd.RolloutHashLabel}
	}
	return nil
}

// separateRevisions adds the revisionKeys to the spread constraints that an edit has changed, and reports whether it
// did. Without them the old pods count during the rollout, and the new ones may all end where the old ones were not.
func separateRevisions(state *cluster.State, rootOwner report.Ref, old, edited *corev1.PodSpec) (added bool) {
	for i := range edited.TopologySpreadConstraints {
		constraint := &edited.TopologySpreadConstraints[i]
		keys := lists.Distinct(constraint.MatchLabelKeys, revisionKeys(rootOwner))
		if len(keys) == len(constraint.MatchLabelKeys) || !tightened(old, *constraint) {
			continue
		}
		// A selector that takes in other workloads on purpose, such as a canary, would lose them.
		selector := selectors.Parse(constraint.LabelSelector)
		isOthers := func(pod *corev1.Pod) bool {
			return selector.Matches(labels.Set(pod.Labels)) && state.RootOwner(pod) != rootOwner
		}
		if !slices.ContainsFunc(state.Pods.In(rootOwner.Namespace), isOthers) {
			constraint.MatchLabelKeys = keys
			added = true
		}
	}
	return added
}

// tightened reports whether a constraint is none that old has, and is not just one of those made a preference.
func tightened(old *corev1.PodSpec, constraint corev1.TopologySpreadConstraint) bool {
	return !slices.ContainsFunc(old.TopologySpreadConstraints, func(was corev1.TopologySpreadConstraint) bool {
		softened := was.TopologyKey == constraint.TopologyKey && was.WhenUnsatisfiable == corev1.DoNotSchedule &&
			constraint.WhenUnsatisfiable == corev1.ScheduleAnyway
		return softened || equality.Semantic.DeepEqual(was, constraint)
	})
}
