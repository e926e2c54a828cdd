package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// maxUnservedListed keeps an audit's report from holding every node for every Service.
const maxUnservedListed = 20

// LocalInternally reports whether pods reach only the Service's endpoints on their own node.
func LocalInternally(service *corev1.Service) bool {
	return ptr.Deref(service.Spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal
}

// LocalExternally is the same for traffic that arrives at a node from outside.
func LocalExternally(service *corev1.Service) bool {
	return service.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

// ControlPlaneOnly reports whether the node is a control-plane node that keeps ordinary pods off.
func ControlPlaneOnly(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && provider.IsControlPlane(taint.Key)
	})
}

// BehindBalancer reports whether a load balancer may send traffic to the node.
func BehindBalancer(node *corev1.Node) bool {
	return !labels.Set(node.Labels).Has(corev1.LabelNodeExcludeBalancers) && !ControlPlaneOnly(node)
}

// LocalTrafficGaps reports the nodes on which a Local policy leaves a Service that is up without an endpoint.
func (s *Services) LocalTrafficGaps(service *corev1.Service) []report.Finding {
	if !LocalInternally(service) && !LocalExternally(service) || service.Spec.ClusterIP == corev1.ClusterIPNone {
		return nil
	}
	served := sets.New[string]()
	for _, backend := range s.Endpoints().Backends(service) {
		if backend.Ready {
			served.Insert(backend.Node)
		}
	}
	if len(served) == 0 || !s.exam.State.Knows(cluster.Node, "") {
		return nil
	}
	unserved := lists.Except(s.exam.State.Nodes.In(""), func(node *corev1.Node) bool {
		return served.Has(node.Name) || cluster.Down(node)
	})
	var findings []report.Finding
	if nodes := lists.Filter(unserved, s.hasClients); LocalInternally(service) && len(nodes) > 0 {
		findings = append(findings, localGap(service, "internalTrafficPolicy", "connections from pods there are dropped", nodes))
	}
	nodes := lists.Filter(unserved, BehindBalancer)
	switch {
	case !LocalExternally(service) || len(nodes) == 0:
	case service.Spec.Type == corev1.ServiceTypeLoadBalancer:
		finding := localGap(service, "externalTrafficPolicy", "the load balancer's health check must keep traffic away from there", nodes)
		finding.Severity = report.Info // This is how such a Service is meant to work.
		findings = append(findings, finding)
	default:
		findings = append(findings, localGap(service, "externalTrafficPolicy", "connections from outside that arrive there are dropped", nodes))
	}
	return findings
}

// hasClients is false only for a control-plane node that runs nothing but its own components.
func (s *Services) hasClients(node *corev1.Node) bool {
	client := func(pod *corev1.Pod) bool { return !cluster.Static(pod) && !pod.Spec.HostNetwork }
	return !ControlPlaneOnly(node) || slices.ContainsFunc(s.exam.World.Scheduler().On(node.Name).Pods(), client)
}

func localGap(service *corev1.Service, policy, effect string, nodes []*corev1.Node) report.Finding {
	ref := cluster.RefOf(service)
	return report.LocalTrafficGap.Finding(
		fmt.Sprintf("%s has %s: Local and no ready endpoint on %s, so %s.", phrase.Short(ref), policy, phrase.Few(cluster.Names(nodes)), effect),
		"Run a pod on every node, as a DaemonSet that tolerates their taints does, or set "+policy+": Cluster.",
		append([]report.Ref{ref}, cluster.RefsOf(lists.First(nodes, maxUnservedListed))...)...)
}
