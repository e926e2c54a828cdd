package why

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

func (in *inspector) ports(node *corev1.Node) []obstacle {
	others := slices.Concat(in.sched.PodsOn(node.Name), in.sched.NominatedAhead(in.pod, node.Name))
	var found []obstacle
	for _, port := range scheduling.HostPorts(in.pod) {
		holders := lists.Filter(others, func(other *corev1.Pod) bool {
			return slices.ContainsFunc(scheduling.HostPorts(other), func(taken corev1.ContainerPort) bool { return scheduling.PortsClash(taken, port) })
		})
		if len(holders) == 0 {
			continue
		}
		o := obstacle{
			label: "host port", need: fmt.Sprintf("needs %d/%s", port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP)),
			has:      "taken by " + phrase.Few(in.podNames(holders)),
			remedies: func([]string) []remedy { return in.move(node, holders) },
		}
		if in.pod.Spec.HostNetwork {
			o.need += " (hostNetwork)"
		}
		found = append(found, o)
	}
	return found
}
