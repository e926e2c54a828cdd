package scheduling

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// nodeSet holds the scheduler's NodeInfos by name. A fork copies a NodeInfo only when it changes,
// which upstream's cache.Snapshot cannot do.
type nodeSet struct {
	list []fwk.NodeInfo
	// position is only ever replaced, so forks share it. It is nil once a node has come or gone, until reindex.
	position map[string]int
	private  map[string]bool
}

func newNodeSet(nodes []*corev1.Node) nodeSet {
	set := nodeSet{list: make([]fwk.NodeInfo, len(nodes)), private: make(map[string]bool, len(nodes))}
	for i, node := range nodes {
		set.list[i] = emptyNodeInfo(node)
		set.private[node.Name] = true
	}
	set.reindex()
	return set
}

func emptyNodeInfo(node *corev1.Node) *framework.NodeInfo {
	info := framework.NewNodeInfo()
	info.SetNode(node)
	return info
}

func (n *nodeSet) reindex() {
	if n.position != nil {
		return
	}
	n.position = make(map[string]int, len(n.list))
	for i, info := range n.list {
		n.position[info.Node().Name] = i
	}
}

func (n *nodeSet) fork() nodeSet {
	if len(n.private) > 0 {
		n.private = map[string]bool{}
	}
	return nodeSet{list: slices.Clone(n.list), position: n.position, private: map[string]bool{}}
}

// find returns the node's place in list, or where it would go.
func (n *nodeSet) find(name string) (int, bool) {
	if i, found := n.position[name]; found {
		return i, true
	}
	return slices.BinarySearchFunc(n.list, name, func(info fwk.NodeInfo, name string) int {
		return strings.Compare(info.Node().Name, name)
	})
}

func (n *nodeSet) get(name string) *framework.NodeInfo {
	if i, found := n.find(name); found {
		return n.list[i].(*framework.NodeInfo)
	}
	return nil
}

func (n *nodeSet) writable(name string) *framework.NodeInfo {
	if !n.private[name] {
		i, _ := n.find(name)
		n.list[i] = n.get(name).SnapshotConcrete()
		n.private[name] = true
	}
	return n.get(name)
}

func (n *nodeSet) put(node *corev1.Node) {
	i, found := n.find(node.Name)
	if found {
		n.writable(node.Name).SetNode(node)
		return
	}
	n.list = slices.Insert(n.list, i, fwk.NodeInfo(emptyNodeInfo(node)))
	n.private[node.Name] = true
	n.position = nil
}

// renew gives a node a new generation, so that no result that was kept for it holds.
func (n *nodeSet) renew(name string) {
	if info := n.get(name); info != nil {
		n.writable(name).SetNode(info.Node())
	}
}

func (n *nodeSet) remove(name string) {
	i, _ := n.find(name)
	n.list = slices.Delete(n.list, i, i+1)
	n.position = nil
}

// named returns those of the nodes that exist, each once, by name.
func (n *nodeSet) named(names []string) []fwk.NodeInfo {
	return lists.Map(n.positions(names), func(i int) fwk.NodeInfo { return n.list[i] })
}

// positions returns the places in list of those of the nodes that exist, each once and in order.
func (n *nodeSet) positions(names []string) []int {
	positions := make([]int, 0, len(names))
	next := 0
	for _, name := range names {
		// The names of a large workload's nodes come in order, and are mostly neighbours.
		i := next
		found := i < len(n.list) && n.list[i].Node().Name == name
		if !found {
			i, found = n.find(name)
		}
		if found {
			positions = append(positions, i)
			next = i + 1
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
