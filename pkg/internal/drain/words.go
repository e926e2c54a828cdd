package drain

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// finding has the blocker's message, and the remedy for one that has no Proof, which promises nothing.
func (b Blocker) finding(namespace string) report.Finding {
	switch b.Reason {
	case report.BlockerBudget:
		return b.budgetFinding(namespace)
	case report.BlockerMultipleBudgets:
		return b.overlap().Finding(namespace)
	case report.BlockerNodeDown:
		return diagnose.UnconfirmedInDrain(b.Pods, b.Objects())
	case report.BlockerTerminating:
		return diagnose.OverdueInDrain(b.state.Now, b.Pods[0], b.who(namespace), b.Objects())
	case report.BlockerNoController:
		return b.unownedFinding(namespace)
	case report.BlockerLocalData:
		return b.localDataFinding(namespace)
	default:
		return b.noRoomFinding(namespace)
	}
}

// summary is a few words for a table.
func (b Blocker) summary() string {
	switch b.Reason {
	case report.BlockerBudget:
		return phrase.Short(b.Object) + " allows no eviction"
	case report.BlockerMultipleBudgets:
		names := phrase.Shorts(cluster.RefsOf(b.budgets))
		return phrase.Few(names) + " " + phrase.BothOrAll(len(names)) + " cover it"
	case report.BlockerNodeDown:
		return "its kubelet does not answer"
	case report.BlockerTerminating:
		return "a pod does not finish terminating"
	case report.BlockerNoController:
		return "it has no controller"
	case report.BlockerLocalData:
		if b.Scratch {
			return "scratch data in " + phrase.Few(b.volumes)
		}
		return "local data in " + phrase.Few(b.volumes)
	default:
		return b.noRoomSummary()
	}
}

// who names the pods of a blocker.
func (b Blocker) who(namespace string) string {
	shares := b.shares()
	if len(shares) > 1 {
		return workload.DescribeShares(shares)
	}
	return phrase.Who(shares[0].Workload, cluster.RefsOf(b.Pods)) + within(namespace, shares[0].Workload)
}

// within is " in NAMESPACE" for an object outside the namespace that the reader is looking at.
func within(namespace string, object report.Ref) string {
	if object.Namespace == namespace {
		return ""
	}
	return phrase.Prefixed(" in ", object.Namespace)
}

// changeAtOwner names the operator that would undo a change to obj, in a sentence that begins with a space, or is "".
func changeAtOwner(state *cluster.State, obj cluster.Object) string {
	operators := operatorsOf(state, obj)
	if len(operators) == 0 {
		return ""
	}
	return fmt.Sprintf(" %s %s sets %s and would undo an edit, so make the change there.",
		operators[0].Kind, operators[0].Name, phrase.Short(cluster.RefOf(obj)))
}
