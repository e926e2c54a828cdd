package scheduling

import (
	"slices"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Spreading and pod affinity walk every pod of the cluster, though only those of a few namespaces
// can count. The functions here hide the other nodes' pods, which changes no result.

// nodesHosting returns the nodes with a pod of any of namespaces, where "" stands for all, and the
// nodes named in also. It returns nil where that would spare nothing.
func (c *cycle) nodesHosting(namespaces []string, also ...string) []fwk.NodeInfo {
	if slices.Contains(namespaces, "") {
		return nil
	}
	names := also
	for _, namespace := range namespaces {
		pods := c.state.Pods.In(namespace)
		if len(pods) > 2*len(c.nodes.list) {
			return nil
		}
		for _, pod := range pods {
			names = append(names, pod.Spec.NodeName)
		}
	}
	return c.nodes.named(names)
}

// withoutPods is a node that still counts as a domain.
type withoutPods struct{ *framework.NodeInfo }

func (withoutPods) GetPods() []fwk.PodInfo { return nil }

// nodesFor returns the nodes to hand to a plugin's PreFilter.
func (c *cycle) nodesFor(plugin string) []fwk.NodeInfo {
	switch {
	case plugin == PodTopologySpread && len(c.pod.Spec.TopologySpreadConstraints) > 0:
		if hosts := c.nodesHosting([]string{c.pod.Namespace}); hosts != nil {
			nodes := make([]fwk.NodeInfo, len(c.nodes.list))
			for i, node := range c.nodes.list {
				nodes[i] = withoutPods{node.(*framework.NodeInfo)}
			}
			for _, host := range hosts {
				nodes[c.nodes.position[host.Node().Name]] = host
			}
			return nodes
		}
	case plugin == InterPodAffinity && c.pod.Spec.Affinity != nil:
		if hosts := c.nodesHosting(c.affinityNamespaces()); hosts != nil {
			return hosts
		}
	}
	return c.nodes.list
}

// affinityNamespaces lists where the pods can be that the pod's own terms are about.
func (c *cycle) affinityNamespaces() []string {
	if c.pod.Spec.Affinity == nil {
		return nil
	}
	info, _ := framework.NewPodInfo(c.pod) // the plugin rejects a pod whose terms do not parse
	var namespaces []string
	for _, term := range termsOf(info) {
		namespaces = append(namespaces, namespacesReached(term)...)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// nodesThatAffectScores returns the nodes for PreScore to walk, or nil for all. A plugin takes an
// empty list for an empty cluster, so one node is always there.
func (c *cycle) nodesThatAffectScores(atLeast fwk.NodeInfo) []fwk.NodeInfo {
	also := []string{atLeast.Node().Name}
	if c.pod.Spec.Affinity != nil {
		also = append(also, c.engine.seen.nodesWithAffinityTo(c.pod.Namespace)...)
	}
	return c.nodesHosting(append(c.affinityNamespaces(), c.pod.Namespace), also...)
}
