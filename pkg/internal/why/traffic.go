package why

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// findHindrances reports what can keep traffic from the Services that were asked about. Of the other Services of these
// workloads it reports only a port that looks wrong. It returns the warnings.
func (a *answer) findHindrances(ctx context.Context, workloads []*diagnose.Workload) []report.Finding {
	targets := a.q.Scope.Targets
	onlyServices := len(targets) > 0 && lists.Every(targets, cluster.Service.Is)
	inQuestion := sets.New(lists.Map(workloads, func(w *diagnose.Workload) report.Ref { return w.Ref })...)
	namespaces := sets.New(namespacesOf(workloads)...)
	for _, target := range targets {
		namespaces.Insert(target.Namespace)
	}
	var found []report.Finding
	for _, service := range lists.FlatMap(sets.List(namespaces), a.q.State.Services.In) {
		switch {
		case slices.Contains(targets, cluster.RefOf(service)):
			found = slices.Concat(found, a.exam.Services.UndeclaredPorts(service), a.exam.Services.Hindrances(ctx, service))
		case !onlyServices:
			found = append(found, lists.Filter(a.exam.Services.UndeclaredPorts(service), func(f report.Finding) bool {
				return slices.ContainsFunc(f.Objects, inQuestion.Has)
			})...)
		}
	}
	a.find(found...)
	return lists.Filter(found, func(f report.Finding) bool {
		return f.Severity == report.Warning && !slices.Contains(a.q.Ignore, f.Code) && !a.q.Accepts(f)
	})
}

// hinderedHeadline is for a real cluster in which nothing but these warnings is wrong. An all-clear would mislead.
func (a *answer) hinderedHeadline(warnings []report.Finding) string {
	first := warnings[0]
	headline := cmp.Or(first.Summary, first.Message)
	if o := a.r.Observed; o.Pods > 0 {
		headline += " " + readyWords(o, a.where())
	}
	return headline
}
