package ownership

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/monitors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/writers"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var (
	controllerKinds = workload.AdoptingKinds()
	// consumerKinds act on the pods that they select, without owning them.
	consumerKinds = []*cluster.Kind{
		cluster.Service, cluster.PodDisruptionBudget, cluster.NetworkPolicy, cluster.HorizontalPodAutoscaler,
	}
	podSourceKinds = append([]*cluster.Kind{cluster.Pod}, workload.Kinds()...)
	readKinds      = slices.Concat(podSourceKinds, consumerKinds)
)

// Needs lists what must be read for a question about namespace, or with "" about all of them.
func Needs(namespace string) []cluster.Need {
	return slices.Concat(cluster.Needs(namespace, readKinds...), cluster.Needs(namespace, cluster.ScaledObject), monitors.Needs())
}

// Ask answers a question whose State has the accepted manifests in it, before any controller has acted on them.
func Ask(ctx context.Context, q *question.Question) (*report.Report, error) {
	state := q.State.Clone()
	applied := newManifests(q.Manifests)
	unknown := &gaps{state: state, namespace: q.Scope.Namespace}
	owners := &ownerLookup{state, applied, map[schema.GroupKind]map[types.UID]string{}}
	r := &report.Report{Findings: applied.refusals(), Ownership: []report.Ownership{}, Audit: &report.Audit{}}
	targets := targetsByNamespace(state, q.Scope)
	remedies := &stage{state: state}
	for _, namespace := range slices.Sorted(maps.Keys(targets)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m := match(state, applied, namespace)
		f := newFocus(m, q.Scope, targets[namespace])
		a := audit{
			state: state, manifests: applied, matches: m, focus: f, owners: owners, gaps: unknown, shell: q.Shell,
			skipped: q.Skipped,
			stage:   remedies,
		}
		r.Findings = append(r.Findings, a.findings(ctx)...)
		r.Audit.Namespaces++
		r.Audit.Selectors += lists.Count(m.selectors, func(s *podSelector) bool { return !selectors.None(s.selector) })

		d := describer{state: state, manifests: applied, matches: m, graph: f.graph, owners: owners, gaps: unknown}
		for _, target := range f.targets {
			entry := d.entry(target, len(q.Scope.Targets) == 1)
			if len(q.Scope.Targets) == 1 {
				r.Findings = append(r.Findings, a.examine(&entry)...)
			}
			r.Ownership = append(r.Ownership, entry)
		}
	}
	r.Findings = append(r.Findings, takeovers(writers.Takeovers(q.Manifests), q.Shell)...)
	r.Gaps = unknown.all()
	q.Complete(r)
	summarize(r, len(q.Manifests) > 0)
	return r, nil
}

// targetsByNamespace has a key for each namespace in question. A target that is in none is looked at
// from the scope's.
func targetsByNamespace(state *cluster.State, scope cluster.Scope) map[string][]report.Ref {
	targets := map[string][]report.Ref{}
	for _, target := range lists.Distinct(scope.Targets) {
		namespace := cmp.Or(target.Namespace, scope.Namespace)
		targets[namespace] = append(targets[namespace], target)
	}
	switch {
	case len(targets) > 0:
	case scope.Namespace != "":
		targets[scope.Namespace] = nil
	default:
		for _, kind := range readKinds {
			for _, obj := range list(state, "", kind) {
				targets[obj.GetNamespace()] = nil
			}
		}
	}
	return targets
}

func list(state *cluster.State, namespace string, kinds ...*cluster.Kind) []cluster.Object {
	return lists.FlatMap(kinds, func(kind *cluster.Kind) []cluster.Object {
		return state.List(kind.GroupKind(), namespace)
	})
}

// summarize writes the headline of a complete report.
func summarize(r *report.Report, applied bool) {
	conflicts := lists.Filter(r.Findings, func(f report.Finding) bool { return f.Severity != report.Info })
	count := "No conflict"
	worst := "."
	if len(conflicts) > 0 {
		count = phrase.Count(len(conflicts), "conflict")
		worst = phrase.Agree(len(conflicts), ": ", ". The worst: ") + conflicts[0].Summary
		r.Audit.Summary = count + worst
	} else if len(r.Gaps) > 0 {
		count = "Cannot tell for sure: no conflict"
		worst = ", but not all is known."
	}
	asked := r.Question
	place := phrase.Count(r.Audit.Namespaces, "namespace")
	if asked.Namespace != "" {
		place = "namespace " + asked.Namespace
	}
	switch entries := len(r.Ownership); {
	case applied:
		r.Headline = count + " if the manifests are applied" + worst
	case len(asked.Targets) == 1:
		r.Headline = r.Ownership[0].Verdict
		if lead := leadFinding(asked.Targets[0], r.Findings); lead >= 0 {
			r.Ownership[0].Lead = r.Findings[lead].Code
			r.Headline = r.Findings[lead].Summary
		}
	case asked.Selector != "" && entries == 0 && len(r.Gaps) == 0:
		r.Headline = fmt.Sprintf("No pod in %s matches %s.", place, asked.Selector)
	case asked.Selector != "":
		r.Headline = fmt.Sprintf("%s among %s with %s%s", count, phrase.Count(entries, "pod"), asked.Selector, worst)
	case entries > 0:
		r.Headline = fmt.Sprintf("%s among these %d objects%s", count, entries, worst)
	case r.Audit.Selectors+len(r.Findings)+len(r.Gaps) == 0:
		r.Headline = "No selectors found in " + place + "."
	case len(conflicts) > 0 && asked.Namespace != "":
		r.Headline = fmt.Sprintf("%s in %s%s", count, asked.Namespace, worst)
	default:
		r.Headline = fmt.Sprintf("%s among %s in %s%s",
			count, phrase.Count(r.Audit.Selectors, "selector"), place, worst)
	}
}
