package question

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// forceDeleted returns the pods in question whose deletion by force the what-if supposes.
func (q *Question) forceDeleted() []report.Ref {
	supposed := q.World.SupposedDeletions()
	if len(supposed) == 0 {
		return nil
	}
	inQuestion := sets.New(cluster.RefsOf(q.PodsIn(q.Before))...)
	inQuestion.Insert(cluster.RefsOf(q.PodsIn(q.State))...)
	return lists.Filter(supposed, inQuestion.Has)
}

// OutageCaveat ends a headline with what lost nodes do to the control plane, or with the help that the answer supposes.
func OutageCaveat(r *report.Report) string {
	switch {
	case r.WhatIf == nil:
		return ""
	case r.WhatIf.ControlPlaneLost:
		return " With no control plane, no pod in the cluster could be replaced."
	case len(r.WhatIf.ForceDeleted) == 0:
		return ""
	}
	pods := r.WhatIf.ForceDeleted
	who := phrase.Agree(len(pods), phrase.ShortFrom(r.Question.Namespace, pods[0]), phrase.Count(len(pods), "pod"))
	return fmt.Sprintf(" This assumes that someone force-deletes %s, which would stay Terminating.", who)
}
