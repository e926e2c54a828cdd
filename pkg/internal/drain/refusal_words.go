package drain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (b Blocker) budgetFinding(namespace string) report.Finding {
	r := b.Refusal
	remedy := r.remedy()
	switch node := b.Pods[0].Spec.NodeName; b.newNode {
	case newNodeHelps:
		remedy = fmt.Sprintf("Add a node first: with one more like %s, the budget no longer blocks the drain.", node)
	case newNodeFails:
		remedy = fmt.Sprintf("First find out why the new pods fit no other node. One more node like %s is not enough.", node)
	}
	allowed := "no eviction"
	if r.Cause == report.ReasonUsedUp || r.Cause == report.ReasonUsedUpForRoom {
		allowed = "only the first evictions"
	}
	summary := phrase.ShortFrom(namespace, b.Object) + " allows " + allowed
	f := report.BudgetBlocksDrain.Explained(summary+".", r.reason(), remedy, b.Objects()...)
	f.Causes = []report.Cause{r.Cause.Of(b.Object.Name)}
	return f
}

// AsBudgetFinding reports several budgets under the code of a single one, which holds whenever eviction refuses a pod.
func (b Blocker) AsBudgetFinding(subject report.Ref) report.Finding {
	refs := cluster.RefsOf(b.budgets)
	message := fmt.Sprintf("%s cover the same pods of %s, so none can be evicted.",
		phrase.And(phrase.Shorts(refs)), phrase.Short(b.state.RootOwner(b.Pods[0])))
	return report.BudgetBlocksDrain.Finding(message, "Make sure that each pod has only one budget.", slices.Insert(refs, 0, subject)...)
}

// reason is the cause in whole sentences.
func (r *Refusal) reason() string {
	switch r.Cause {
	case report.ReasonUncountable:
		if len(r.unscaled) == 0 {
			failure, _ := eviction.SyncFailure(r.Budget)
			return "Its controller cannot count its pods, and says: " + failure + "."
		}
		return fmt.Sprintf("Its %s needs a replica count, but it also selects the pods of %s, which have none.",
			r.limit(), r.unscaledWorkloads())
	case report.ReasonExpectsNoPods:
		if r.limit() == "" {
			return "It sets neither minAvailable nor maxUnavailable."
		}
		return fmt.Sprintf("Its %s needs a replica count, but its pods have none.", r.limit())
	case report.ReasonPicksByRole:
		return fmt.Sprintf("It selects only %s, by its role, and %s keeps that pod.", r.active()[0].Name, r.limit())
	case report.ReasonNoneAtAnyScale:
		return fmt.Sprintf("Its %s allows no eviction at any number of replicas.", r.limit())
	case report.ReasonUsedUp:
		return "The evicted pods get no ready replacement."
	case report.ReasonUsedUpForRoom:
		return "The new pods find no node."
	}
	status := r.Budget.Status
	reason := fmt.Sprintf("With %s it needs %s, and has %d",
		r.limit(), phrase.Count(int(status.DesiredHealthy), "healthy pod"), status.CurrentHealthy)
	if unready := cluster.Names(r.unready()); len(unready) > 0 {
		reason += fmt.Sprintf("; %s %s not ready", phrase.Few(unready), phrase.Agree(len(unready), "is", "are"))
	}
	return reason + "."
}

// remedy is what to do where no change was proven.
func (r *Refusal) remedy() string {
	const wholeNumber = "a whole number as minAvailable, which works without a replica count."
	switch r.Cause {
	case report.ReasonUncountable:
		if len(r.unscaled) > 0 && len(r.unscaled) < len(r.selected) {
			return "Narrow its selector to leave those pods out, or give it " + wholeNumber + changeAtOwner(r.state, r.Budget)
		}
		return "Give it " + wholeNumber + changeAtOwner(r.state, r.Budget)
	case report.ReasonExpectsNoPods:
		return "Give it " + wholeNumber + changeAtOwner(r.state, r.Budget)
	case report.ReasonPicksByRole:
		owner := phrase.Short(r.state.RootOwner(r.active()[0]))
		if !r.MayFailOver() {
			return fmt.Sprintf("Get the pods of %s ready, and then move the role to one on another node.", owner)
		}
		return fmt.Sprintf("Move the role to another pod of %s first. Its operator may fail over for a drain by itself.", owner)
	case report.ReasonPodsNotReady:
		return "Get all its pods ready before draining."
	case report.ReasonUsedUp:
		return "First find out why an evicted pod is not replaced."
	case report.ReasonUsedUpForRoom:
		return "Make room for the new pods first; --add-nodes shows whether more nodes would help."
	}
	return r.relaxRemedy()
}

// relaxRemedy is for a budget that asks for every pod.
func (r *Refusal) relaxRemedy() string {
	remedy := "Set maxUnavailable: 1 instead."
	switch scaled := r.scaled(); {
	case len(r.unready()) > 0:
		remedy = "Get all its pods ready, and set maxUnavailable: 1 instead."
	case r.Cause == report.ReasonTooFewReplicas && !lists.Every(r.active(), r.hasScale):
		// maxUnavailable cannot be worked out for such pods.
		remedy = "Lower its minAvailable when it is safe for one of its pods to stop."
	case r.Budget.Status.ExpectedPods > 1:
	case r.Cause == report.ReasonTooFewReplicas && scaled != nil:
		remedy = fmt.Sprintf("A drain has to stop its only pod. Run more of %s if that can work and there is room. "+
			"Otherwise choose a time for the downtime, and set maxUnavailable: 1 instead.", phrase.Short(r.state.RootOwner(scaled)))
	default:
		remedy = "A drain has to stop its only pod. Choose a time for the downtime, and set maxUnavailable: 1 instead."
	}
	return remedy + changeAtOwner(r.state, r.Budget)
}

// hasScale reports whether the pod's controller is known to have a number of replicas.
func (r *Refusal) hasScale(pod *corev1.Pod) bool {
	return cluster.SpecOf(r.state.Controller(pod)).Scalable()
}
