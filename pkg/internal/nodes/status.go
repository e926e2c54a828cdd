package nodes

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// statusOf puts all that is known of a node into the report's form.
func statusOf(s *subject) report.NodeStatus {
	node := s.node
	entry := report.NodeStatus{
		Name: node.Name, Pool: provider.PoolOf(node.Labels).Name, Zone: cluster.Zone(node),
		Autoscaler: string(s.autoscaler), Created: node.CreationTimestamp, States: []string{report.StateReady},
		Pods: len(s.pods), Room: s.room,
		Verdict: s.verdict(), Removable: s.verdict() == report.NodeFree,
		Blockers: s.blockers, Moves: s.moves, Harm: s.harm, Causes: s.causes(),
	}
	slices.SortStableFunc(entry.Blockers, func(a, b report.Blocker) int { return lists.TrueFirst(a.Drain, b.Drain) })
	if outage, down := cluster.OutageOf(node); down {
		entry.States[0] = outage.String()
	}
	if node.Spec.Unschedulable {
		by, since := cluster.CordonOf(node)
		entry.States = append(entry.States, report.StateCordoned)
		entry.Cordon = &report.Cordon{By: by, Since: metav1.NewTime(since)}
	}
	if provider.BeingRemoved(node) {
		entry.States = append(entry.States, report.StateBeingRemoved)
	}
	for _, c := range status.Problems(node) {
		entry.Conditions = append(entry.Conditions, report.NodeCondition{
			Type: string(c.Type), Status: string(c.Status), Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime,
		})
	}
	for _, taint := range node.Spec.Taints {
		entry.Taints = append(entry.Taints, taint.ToString())
	}
	return entry
}

// causes say why a node that nothing holds is not offered for removal.
func (s *subject) causes() (causes []report.Cause) {
	if len(s.blockers) > 0 {
		return nil
	}
	if cluster.Down(s.node) {
		causes = append(causes, report.Cause{Reason: report.ReasonNodeDown})
	}
	if s.mark != nil {
		causes = append(causes, report.ReasonMarked.Of(s.mark.key))
	}
	for _, node := range s.faulty {
		causes = append(causes, report.ReasonFaultyDestination.Of(node.Name))
	}
	return causes
}
