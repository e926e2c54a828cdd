package scheduling

import (
	"slices"
	"strconv"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// Spreading and pod affinity walk every pod of the cluster, though only a few can count.
// The functions here hide the other pods, which changes no result.

// countedPod is a pod as the plugins need it for counting: without its own affinity terms.
type countedPod struct {
	fwk.PodInfo
	pod *corev1.Pod
}

func (p *countedPod) GetPod() *corev1.Pod { return p.pod }

var noTerms = &framework.PodInfo{}

// narrowedNode is a node that shows only some of its pods.
type narrowedNode struct {
	fwk.NodeInfo
	pods []fwk.PodInfo
	// The pods were picked by counting, from the NodeInfo of that generation.
	counting   string
	generation int64
	// turn is the latest of its narrowing in which it had any.
	turn int
}

func (n *narrowedNode) GetPods() []fwk.PodInfo { return n.pods }

// withoutPods is a node that still counts as a domain.
type withoutPods struct{ *framework.NodeInfo }

func (withoutPods) GetPods() []fwk.PodInfo { return nil }

// narrowing is the nodes that hold some pods, showing only those. One serves every cycle of a plugin: few nodes change
// between two pods, and the garbage collector is spared.
type narrowing struct {
	list []fwk.NodeInfo
	// slots has a place for each node of the cluster, and turn counts the calls of narrow.
	slots []narrowedNode
	turn  int
}

// at returns the node at that position in the cluster, or nil if it holds no pod that counts.
func (n *narrowing) at(position int) *narrowedNode {
	if n.slots[position].turn != n.turn {
		return nil
	}
	return &n.slots[position]
}

// everyNode returns all nodes of the cluster, each with only the pods that count.
func (n *narrowing) everyNode(nodes []fwk.NodeInfo) []fwk.NodeInfo {
	shown := make([]fwk.NodeInfo, len(nodes))
	for position, node := range nodes {
		if narrowed := n.at(position); narrowed != nil {
			shown[position] = narrowed
		} else {
			shown[position] = withoutPods{node.(*framework.NodeInfo)}
		}
	}
	return shown
}

// narrow has n keep the placed pods of namespaces that any of counting matches.
func (c *cycle) narrow(n *narrowing, namespaces []string, counting []labels.Selector) {
	counting = lists.Except(counting, selectors.None)
	key := strings.Join(slices.Concat(namespaces, lists.Map(counting, labels.Selector.String)), "\n")
	var names []string
	for _, namespace := range namespaces {
		for _, selector := range counting {
			names = append(names, c.nodesHolding(namespace, selector)...)
		}
	}
	if missing := len(c.nodes.list) - len(n.slots); missing > 0 {
		n.slots = append(n.slots, make([]narrowedNode, missing)...)
	}
	n.turn++
	n.list = n.list[:0]
	for _, position := range c.nodes.positions(names) {
		info := c.nodes.list[position]
		node := &n.slots[position]
		if node.generation != info.GetGeneration() || node.counting != key {
			*node = narrowedNode{pods: countedOn(info, namespaces, counting), counting: key, generation: info.GetGeneration()}
		}
		node.NodeInfo = info
		if len(node.pods) > 0 {
			node.turn = n.turn
			n.list = append(n.list, node)
		}
	}
}

// countedOn picks a node's pods. One stands for its neighbours that count alike, so the plugins walk little memory.
func countedOn(node fwk.NodeInfo, namespaces []string, counting []labels.Selector) (pods []fwk.PodInfo) {
	var last *countedPod
	for _, info := range node.GetPods() {
		pod := info.GetPod()
		matches := func(selector labels.Selector) bool { return selector.Matches(labels.Set(pod.Labels)) }
		if !slices.Contains(namespaces, pod.Namespace) || !slices.ContainsFunc(counting, matches) {
			continue
		}
		alike := func(selector labels.Selector) bool {
			return matches(selector) == selector.Matches(labels.Set(last.pod.Labels))
		}
		if last == nil || last.pod.Namespace != pod.Namespace || last.pod.DeletionTimestamp != pod.DeletionTimestamp ||
			!lists.Every(counting, alike) {
			last = &countedPod{noTerms, pod}
		}
		pods = append(pods, last)
	}
	return pods
}

// narrowToRules keeps the pods that any of rules counts.
func (c *cycle) narrowToRules(rules []SpreadRule) *narrowing {
	counting := lists.Map(rules, func(rule SpreadRule) labels.Selector { return rule.Selector })
	if len(rules) > 0 && rules[0].Default {
		counting = counting[:1] // they share it
	}
	c.narrow(&c.engine.forSpread, []string{c.pod.Namespace}, counting)
	return &c.engine.forSpread
}

// narrowToTerms keeps the pods that the pod's own affinity terms may be about. It returns nil if they may be anywhere.
func (c *cycle) narrowToTerms() *narrowing {
	terms := termsOf(c.info())
	namespaces := lists.Distinct(lists.FlatMap(terms, namespacesReached))
	slices.Sort(namespaces)
	if slices.Contains(namespaces, "") {
		return nil
	}
	counting := lists.Map(terms, func(term fwk.AffinityTerm) labels.Selector { return term.Selector })
	c.narrow(&c.engine.forAffinity, namespaces, counting)
	return &c.engine.forAffinity
}

// nodesFor returns the nodes to hand to a plugin's PreFilter.
func (c *cycle) nodesFor(plugin string) []fwk.NodeInfo {
	switch {
	case plugin == PodTopologySpread && len(c.pod.Spec.TopologySpreadConstraints) > 0:
		rules, _ := c.spreadRules(c.pod)
		if slices.ContainsFunc(rules, SpreadRule.Hard) {
			return c.narrowToRules(rules).everyNode(c.nodes.list)
		}
	case plugin == InterPodAffinity && len(c.info().RequiredAffinityTerms)+len(c.info().RequiredAntiAffinityTerms) > 0:
		if n := c.narrowToTerms(); n != nil {
			return n.list
		}
	}
	return c.nodes.list
}

// narrowForAffinity returns the nodes for InterPodAffinity's PreScore to walk, or nil for all. A plugin takes an
// empty list for an empty cluster, so atLeast is in it.
func (c *cycle) narrowForAffinity(atLeast fwk.NodeInfo) []fwk.NodeInfo {
	if len(cluster.PreferredPodAffinity(&c.pod.Spec))+len(cluster.PreferredPodAntiAffinity(&c.pod.Spec)) == 0 {
		return nil // it will not ask
	}
	n := c.narrowToTerms()
	if n == nil {
		return nil
	}
	// The nodes with pods whose own terms may count are shown whole.
	var shown []fwk.NodeInfo
	for _, position := range c.nodes.positions(append(c.shared.affinityNodes.to(c.pod), atLeast.Node().Name)) {
		shown = append(shown, c.nodes.list[position])
		n.slots[position].turn = 0
	}
	return append(shown, lists.Filter(n.list, func(node fwk.NodeInfo) bool { return node.(*narrowedNode).turn == n.turn })...)
}

// narrowForSpread returns the nodes for PodTopologySpread's PreScore to walk, or nil for all, and sets r.standIns.
// Feasible nodes that hold no counted pod and share their domains score the same, so the first stands in for the rest.
func (c *cycle) narrowForSpread(r *ranking) []fwk.NodeInfo {
	rules, builtIn := c.spreadRules(c.pod)
	rules = slices.DeleteFunc(rules, SpreadRule.Hard)
	if len(rules) == 0 {
		return nil
	}
	n := c.narrowToRules(rules)
	keys := lists.Map(rules, func(rule SpreadRule) string { return rule.Constraint.TopologyKey })
	kept := c.kept(resultsKey{plugin: PodTopologySpread, input: strings.Join(keys, " ") + strconv.FormatBool(builtIn)})
	first := map[unique.Handle[string]]int{}
	for i, node := range r.nodes {
		if narrowed := n.at(c.positionOf(node)); narrowed != nil {
			r.shown[i] = narrowed
			continue
		}
		slot, known := kept.of(node, nil)
		if !known {
			slot.domains = unique.Make(domainsOf(node.Node(), keys, !builtIn))
		}
		if standIn, found := first[slot.domains]; found {
			r.shown[i] = r.shown[standIn]
			r.standIns[i] = standIn
		} else {
			r.shown[i] = withoutPods{node.NodeInfo.(*framework.NodeInfo)}
			first[slot.domains] = i
		}
	}
	return lists.OrElse(n.list, r.shown[:1])
}

// positionOf is the place of a searched node among all nodes.
func (c *cycle) positionOf(node candidate) int {
	if len(c.searched) == len(c.nodes.list) {
		return node.slot
	}
	position, _ := c.nodes.find(node.Node().Name)
	return position
}

// domainsOf is equal for the nodes that spreading by keys cannot tell apart while they hold no counted pod.
func domainsOf(node *corev1.Node, keys []string, needsAll bool) (domains string) {
	for _, key := range keys {
		switch value, labelled := node.Labels[key]; {
		case !labelled && needsAll:
			return node.Name // the plugin leaves such nodes out by name
		case !labelled:
			domains += "/"
		case key == corev1.LabelHostname:
			domains += "=/"
		default:
			domains += "=" + value + "/"
		}
	}
	return domains
}
