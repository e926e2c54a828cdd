package obstacle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ServiceBehind returns the Service from which a controller has made the pod, or the zero Ref.
func ServiceBehind(state *cluster.State, pod *corev1.Pod) report.Ref {
	if namespace, name := provider.ServiceBehind(pod.Labels); name != "" {
		return cluster.Service.Ref(cmp.Or(namespace, pod.Namespace), name)
	}
	if rootOwner := state.RootOwner(pod); cluster.Service.Is(rootOwner) {
		return rootOwner
	}
	return report.Ref{}
}

// forService writes " for svc/web" of a pod that is made from a Service, or nothing.
func (in *Inspector) forService(pod *corev1.Pod) string {
	service := ServiceBehind(in.state, pod)
	if service == (report.Ref{}) {
		return ""
	}
	return " for " + phrase.ShortFrom(in.Pod.Namespace, service)
}

func (p PortTaken) remedies(in *Inspector, node *corev1.Node, _ []string) []Remedy {
	remedies := moveOff(in, node, p.Holders...)
	// On the host's network the program itself listens on the port. A controller would put back that of a Service.
	if in.Pod.Spec.HostNetwork || ServiceBehind(in.state, in.Pod) != (report.Ref{}) {
		return remedies
	}
	lost := fmt.Sprintf("clients can no longer reach the pod on port %d of the node", p.Port.HostPort)
	remedies = append(remedies, Remedy{
		Kind: DropHostPort, Summary: fmt.Sprint("drop the hostPort ", p.Port.HostPort), Costs: []string{lost}, Edit: p.changeTo(0),
	})
	// Its own replicas would take any other port too.
	isReplica := func(pod *corev1.Pod) bool { return in.state.RootOwner(pod) == in.state.RootOwner(in.Pod) }
	if free := p.freePort(in, node); free != 0 && !slices.ContainsFunc(p.Holders, isReplica) {
		remedies = append(remedies, Remedy{
			Kind: ChangeHostPort, Summary: fmt.Sprintf("change the hostPort %d to %d", p.Port.HostPort, free), Edit: p.changeTo(free),
			Costs: []string{"clients must use the new port; a program outside Kubernetes may already use it"},
		})
	}
	return remedies
}

// freePort returns the next port that neither the pod nor one on the node has, or 0.
func (p PortTaken) freePort(in *Inspector, node *corev1.Node) int32 {
	taken := sets.New[int32]()
	for _, pod := range append([]*corev1.Pod{in.Pod}, in.Scheduler.On(node.Name).Pods()...) {
		for _, port := range scheduling.HostPorts(pod) {
			taken.Insert(port.HostPort)
		}
	}
	for port := p.Port.HostPort + 1; port <= math.MaxUint16; port++ {
		if !taken.Has(port) {
			return port
		}
	}
	return 0
}

func (p PortTaken) changeTo(hostPort int32) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			for i, port := range container.Ports {
				if port.HostPort == p.Port.HostPort && scheduling.PortsClash(port, p.Port) {
					container.Ports[i].HostPort = hostPort
				}
			}
		}
	}
}
