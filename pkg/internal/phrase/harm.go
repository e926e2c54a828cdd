package phrase

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Harm words one harm as a clause, for a reader who is looking at namespace: "svc/db would go down and stay down".
func Harm(namespace string, h report.Harm) string {
	if h.Possible {
		h.Possible = false
		return "possibly " + Harm(namespace, h)
	}
	name := ShortFrom(namespace, h.Object)
	pods := Count(h.Pods, "pod") + " of " + name
	if h.Object.Kind == "Pod" {
		pods = name
	}
	if h.MayFailOver {
		return name + " would lose its pod, unless an operator fails over"
	}
	switch h.Kind {
	case report.HarmServiceDown:
		if h.Lasting {
			return name + " would go down and stay down"
		}
		return name + " would be down until a new pod is ready"
	case report.HarmBudgetBreached:
		if h.Lasting {
			return name + " would stay breached"
		}
		return name + " would be breached until new pods are ready"
	case report.HarmStranded:
		return pods + " would be left without a node"
	case report.HarmPodLost:
		return name + " would go, and nothing would replace it"
	case report.HarmJobFailed:
		return name + " would count the loss of a pod as a failure, and fail permanently"
	case report.HarmDataLost:
		if h.Object.Kind == "PersistentVolumeClaim" {
			return claimDeleted(name, h.Volumes)
		}
		return fmt.Sprintf("%s would lose its data in %s %s on %s",
			name, Agree(len(h.Volumes), "volume", "volumes"), Few(h.Volumes), h.Node)
	case report.HarmGathered:
		where := "on " + h.Node
		if h.Zone != "" {
			where = "in " + Domain(corev1.LabelTopologyZone, h.Zone)
		}
		if h.Pods == 2 {
			return "both pods of " + name + " would end up " + where
		}
		return "all " + pods + " would end up " + where
	case report.HarmNotSimulated:
		return "the harm is not known, since this was not simulated"
	case report.HarmPreempted:
		return pods + " would be preempted"
	default:
		return pods + " would restart"
	}
}

func claimDeleted(claim string, volumes []string) string {
	if len(volumes) == 0 {
		return claim + " would be deleted; its volume is retained, but no new pod gets it back"
	}
	return claim + " would be deleted, and with it the data in volume " + And(volumes)
}

// Harms is Harm for each of harm.
func Harms(namespace string, harm []report.Harm) []string {
	return lists.Map(harm, func(h report.Harm) string { return Harm(namespace, h) })
}

// Ties says why an outcome is not promised, and how far it may differ.
func Ties(ties report.Ties) string {
	const cause = "the scheduler breaks ties at random, so "
	switch {
	case ties.Replays == 0:
		return "it was simulated only once, and " + cause + "the result may differ"
	case ties.Places != nil:
		return cause + fmt.Sprintf("it places from %d to %s", ties.Places.Min, Count(ties.Places.Max, "pod"))
	case ties.Waiting != nil:
		return cause + fmt.Sprintf("from %d to %s may wait; this is the likeliest outcome",
			ties.Waiting.Min, Count(ties.Waiting.Max, "pod"))
	case ties.Missed == 0:
		return cause + "the harm may differ"
	}
	return cause + "the result may differ"
}
