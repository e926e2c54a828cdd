package drain

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// noRoomFinding reports a pod that the drain leaves without a node.
func (b Blocker) noRoomFinding(namespace string) report.Finding {
	if b.Need != NoNeed {
		return b.crowdedOutFinding(namespace)
	}
	message := b.who(namespace) + " would get no other node."
	if b.shortage.cause != "" {
		message = fmt.Sprintf("%s would get no other node (%s).", b.who(namespace), b.shortage.cause)
	}
	remedy := "Add a node that it can use."
	switch node := b.Pods[0].Spec.NodeName; b.newNode {
	case newNodeHelps:
		remedy = fmt.Sprintf("Add a node first: with one more like %s, the replacement fits.", node)
	case newNodeFails:
		remedy = fmt.Sprintf("A new node like %s would not take it either.", node)
	}
	return report.ReplacementsDoNotFit.Finding(message, remedy, b.Objects()...)
}

func (b Blocker) noRoomSummary() string {
	switch b.Need {
	case NeedsFirstNode:
		return "a waiting pod needs the room"
	case NodeIsDown:
		return "a pod of a node that is down needs the room"
	case LosesItsPlace:
		return "a pod of another node needs the room"
	default:
		return "no other node" + phrase.Prefixed(": ", phrase.And(b.shortage.obstacles))
	}
}

// crowdedOutFinding reports pods that are not drained themselves, and whose room the drain takes.
func (b Blocker) crowdedOutFinding(namespace string) report.Finding {
	nodes := diagnose.NodesOf(b.Pods)
	are := phrase.Agree(len(b.Pods), "is", "are")
	situation := are + " about to get a node"
	remedy := "Add a node first."
	switch b.Need {
	case NodeIsDown:
		situation = fmt.Sprintf("%s on %s, which %s down", are, phrase.Few(nodes), phrase.Agree(len(nodes), "is", "are"))
		remedy = "Bring " + phrase.Few(nodes) + " back first, or add a node."
	case LosesItsPlace:
		situation = are + " about to be moved off " + phrase.Few(nodes)
	}
	message := fmt.Sprintf("%s %s. After the drain, %s would find no room.",
		b.who(namespace), situation, phrase.Agree(len(b.Pods), "it", "they"))
	return report.ReplacementsDoNotFit.Finding(message, remedy, b.Objects()...)
}

// Shortfall is a loss of nodes after which not all pods of a workload or a Service get another.
type Shortfall struct {
	Loss report.Loss
	// Name is what the answer calls the workload or the Service.
	Name   string
	Remedy string
	// Objects begin with the workload or the Service.
	Objects []report.Ref
}

// Foreseen reports the loss of a domain that nobody asked about. So many other domains fare alike.
func (s Shortfall) Foreseen(alike int) report.Finding {
	f := s.Supposed(fmt.Sprintf("If %s were lost, ", phrase.Domain(s.Loss.Key, s.Loss.Domain)))
	if alike > 0 {
		f.Message += fmt.Sprintf(" The same is true for %s.", phrase.Count(alike, "other "+phrase.DomainNoun(s.Loss.Key)))
	}
	return f
}

// Supposed reports the loss in a sentence whose opening says what is supposed.
func (s Shortfall) Supposed(opening string) report.Finding {
	displaced := s.Loss.Displaced
	pods := phrase.Agree(displaced, "the displaced pod", phrase.Share(displaced-s.Loss.Replaced, displaced, "displaced pod"))
	message := fmt.Sprintf("%s%s of %s would get no node (%s).", opening, pods, s.Name, s.Loss.Reason)
	return report.ReplacementsDoNotFit.Finding(message, s.Remedy, s.Objects...)
}

// ControlPlaneLoss reports a loss after which no pod is replaced at all, for one of the subjects that it hits.
func ControlPlaneLoss(subject report.Ref, loss report.Loss) report.Finding {
	message := fmt.Sprintf("If %s were lost, the control plane would be lost too, and no pod would be replaced.",
		phrase.Domain(loss.Key, loss.Domain))
	return report.ReplacementsDoNotFit.Finding(message, diagnose.ControlPlaneAdvice, subject)
}
