package obstacle

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// PortTaken is a host port that other pods have on a node.
type PortTaken struct {
	Port    corev1.ContainerPort
	Holders []*corev1.Pod
}

func portObstacles(in *Inspector, node *corev1.Node, _ scheduling.Rejection) (found []Obstacle) {
	others := slices.Concat(in.Scheduler.On(node.Name).Pods(), in.Scheduler.On(node.Name).NominatedAhead(in.Pod))
	for _, port := range scheduling.HostPorts(in.Pod) {
		holders := lists.Filter(others, func(pod *corev1.Pod) bool { return scheduling.TakesPort(pod, port) })
		if len(holders) > 0 {
			cause := report.ReasonHostPortTaken.Of(fmt.Sprintf("%d/%s", port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP)))
			found = append(found, Obstacle{Values: PortTaken{port, holders}, Name: "host port", Cause: cause})
		}
	}
	return found
}

func (p PortTaken) evidence(in *Inspector, _ *corev1.Node) Evidence {
	need := fmt.Sprintf("needs %d/%s", p.Port.HostPort, endpoints.ProtocolOf(p.Port.Protocol))
	if in.Pod.Spec.HostNetwork {
		need += " (hostNetwork)"
	}
	return Evidence{
		Need:  need + in.forService(in.Pod),
		Fact:  "taken by " + phrase.Few(in.PodNames(p.Holders)) + in.forService(p.Holders[0]),
		Offer: podsKey(p.Holders),
	}
}
