package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// Spreading and pod affinity walk every pod of the cluster, though only those of a few namespaces
// can count. The functions here hide the other pods, which changes no result.

// crowded is the number of a namespace's pods to a node from which hiding the others spares nothing.
const crowded = 10

// guest is a pod as the plugins need it for counting: without its own affinity terms.
type guest struct {
	fwk.PodInfo
	pod      *corev1.Pod
	position int
}

func (g *guest) GetPod() *corev1.Pod { return g.pod }

var noTerms = &framework.PodInfo{}

// host is a node that shows only some of its pods.
type host struct {
	fwk.NodeInfo
	guests []fwk.PodInfo
}

func (h *host) GetPods() []fwk.PodInfo { return h.guests }

// lodging is the memory of hostsOf, which runs for every pod that is placed.
type lodging struct {
	guests []guest
	infos  []fwk.PodInfo
	hosts  []host
	nodes  []fwk.NodeInfo
}

// hostsOf returns the nodes with a pod of any of namespaces, showing only those pods, until its next call.
// It reports false where that would spare nothing, as for "", which stands for all namespaces.
func (c *cycle) hostsOf(namespaces ...string) ([]fwk.NodeInfo, bool) {
	l := &c.engine.lodging
	l.guests = l.guests[:0]
	for _, namespace := range namespaces {
		if namespace == "" || len(c.state.Pods.In(namespace)) > crowded*len(c.nodes.list) {
			return nil, false
		}
		for _, pod := range c.state.Pods.In(namespace) {
			if position, placed := c.nodes.find(pod.Spec.NodeName); placed && !cluster.Finished(pod) {
				l.guests = append(l.guests, guest{noTerms, pod, position})
			}
		}
	}
	slices.SortFunc(l.guests, func(a, b guest) int { return a.position - b.position })
	// Pointers go into these two, so they must not grow on the way.
	l.infos, l.hosts, l.nodes = slices.Grow(l.infos[:0], len(l.guests)), slices.Grow(l.hosts[:0], len(l.guests)), l.nodes[:0]
	first := 0
	for i, g := range l.guests {
		l.infos = append(l.infos, &l.guests[i])
		if i+1 == len(l.guests) || l.guests[i+1].position != g.position {
			l.hosts, first = append(l.hosts, host{c.nodes.list[g.position], l.infos[first:]}), i+1
			l.nodes = append(l.nodes, &l.hosts[len(l.hosts)-1])
		}
	}
	return l.nodes, true
}

// withoutPods is a node that still counts as a domain.
type withoutPods struct{ *framework.NodeInfo }

func (withoutPods) GetPods() []fwk.PodInfo { return nil }

// nodesFor returns the nodes to hand to a plugin's PreFilter.
func (c *cycle) nodesFor(plugin string) []fwk.NodeInfo {
	switch {
	case plugin == PodTopologySpread && len(c.pod.Spec.TopologySpreadConstraints) > 0:
		if hosts, narrowed := c.hostsOf(c.pod.Namespace); narrowed {
			nodes := make([]fwk.NodeInfo, len(c.nodes.list))
			for i, node := range c.nodes.list {
				nodes[i] = withoutPods{node.(*framework.NodeInfo)}
			}
			for _, host := range hosts {
				position, _ := c.nodes.find(host.Node().Name)
				nodes[position] = host
			}
			return nodes
		}
	case plugin == InterPodAffinity && c.pod.Spec.Affinity != nil:
		if hosts, narrowed := c.hostsOf(c.affinityNamespaces()...); narrowed {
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

// nodesThatAffectScores returns the nodes for PreScore to walk, or nil for all. Those with pods whose own
// terms may count are shown whole. A plugin takes an empty list for an empty cluster, so one node always is.
func (c *cycle) nodesThatAffectScores(atLeast fwk.NodeInfo) []fwk.NodeInfo {
	hosts, narrowed := c.hostsOf(lists.Distinct(c.affinityNamespaces(), []string{c.pod.Namespace})...)
	if !narrowed {
		return nil
	}
	whole := []string{atLeast.Node().Name}
	if c.pod.Spec.Affinity != nil {
		whole = append(whole, c.engine.seen.nodesWithAffinityTo(c.pod.Namespace)...)
	}
	nodes := c.nodes.named(whole)
	shown := sets.New(nodes...)
	return append(slices.DeleteFunc(hosts, func(node fwk.NodeInfo) bool { return shown.Has(node.(*host).NodeInfo) }), nodes...)
}
