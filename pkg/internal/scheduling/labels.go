package scheduling

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// indexedFrom is the number of pods from which a namespace gets a labelIndex.
const indexedFrom = 64

// labelIndex lists, for each label, the nodes on which a pod of one namespace has had it. Forks share one and only
// add to it, so it may name too many nodes but never too few.
type labelIndex struct {
	mutex sync.Mutex
	// unread holds the pods that are filed when the index is first used.
	unread []*corev1.Pod
	nodes  map[[2]string][]string
}

func (x *labelIndex) add(pods ...*corev1.Pod) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.nodes == nil {
		x.nodes = map[[2]string][]string{}
		pods = slices.Concat(x.unread, pods)
		x.unread = nil
	}
	for _, pod := range pods {
		for key, value := range pod.Labels {
			label := [2]string{key, value}
			if i, found := slices.BinarySearch(x.nodes[label], pod.Spec.NodeName); !found {
				x.nodes[label] = slices.Insert(x.nodes[label], i, pod.Spec.NodeName)
			}
		}
	}
}

// rarest returns the nodes for that requirement which has fewest. It reports false if none names a value.
func (x *labelIndex) rarest(requirements labels.Requirements) (rarest []string, found bool) {
	x.add()
	x.mutex.Lock()
	defer x.mutex.Unlock()
	var fewest [][]string
	least := 0
	for i := range requirements {
		r := &requirements[i]
		if r.Operator() != selection.In && r.Operator() != selection.Equals {
			continue
		}
		var ofValues [][]string
		count := 0
		for _, value := range r.ValuesUnsorted() {
			nodes := x.nodes[[2]string{r.Key(), value}]
			ofValues = append(ofValues, nodes)
			count += len(nodes)
		}
		if !found || count < least {
			fewest = ofValues
			least = count
			found = true
		}
	}
	return slices.Concat(fewest...), found
}

// indexLabels gives those of namespaces that are large an index.
func (s *Scheduler) indexLabels(namespaces ...string) {
	indexes := map[string]*labelIndex{}
	for _, namespace := range namespaces {
		if pods := s.state.Pods.In(namespace); len(pods) >= indexedFrom && s.labelled[namespace] == nil {
			indexes[namespace] = &labelIndex{unread: pods}
		}
	}
	if len(indexes) > 0 {
		maps.Copy(indexes, s.labelled)
		s.labelled = indexes
	}
}

// nodesHolding names at least the nodes of the pods that a selector matches, some more than once.
func (s *Scheduler) nodesHolding(namespace string, selector labels.Selector) (nodes []string) {
	if index := s.labelled[namespace]; index != nil {
		requirements, _ := selector.Requirements()
		if nodes, found := index.rarest(requirements); found {
			return nodes
		}
	}
	for _, pod := range s.state.Pods.In(namespace) {
		if pod.Spec.NodeName != "" && selector.Matches(labels.Set(pod.Labels)) {
			nodes = append(nodes, pod.Spec.NodeName)
		}
	}
	s.indexLabels(namespace)
	return nodes
}

// PodsMatching returns, by name, the pods of namespace that a selector matches and that take room on a node.
func (s *Scheduler) PodsMatching(namespace string, selector labels.Selector) []*corev1.Pod {
	matches := func(pod *corev1.Pod) bool {
		return pod.Namespace == namespace && pod.Spec.NodeName != "" && !cluster.Finished(pod) && selector.Matches(labels.Set(pod.Labels))
	}
	if s.labelled[namespace] == nil {
		return lists.Filter(s.state.Pods.In(namespace), matches)
	}
	var pods []*corev1.Pod
	for _, node := range s.nodes.named(s.nodesHolding(namespace, selector)) {
		for _, info := range node.GetPods() {
			if matches(info.GetPod()) {
				pods = append(pods, info.GetPod())
			}
		}
	}
	slices.SortFunc(pods, comparePods)
	return pods
}

// holderIndex finds the Services or budgets that select a pod, in any fork whose selectors have that stamp.
type holderIndex struct {
	*selectors.Index
	stamp uint64
}

// selecting returns the objects of kind that select the pod, as they are now.
func (s *Scheduler) selecting(kind *cluster.Kind, pod *corev1.Pod) []cluster.Object {
	holderIndexes := engineOf(s).holders
	index := holderIndexes[kind]
	if index.Index == nil || index.stamp != s.stamps[kind] {
		index = holderIndex{selectors.New(s.state.Clone()), s.stamps[kind]}
		holderIndexes[kind] = index
	}
	holders := index.Selecting(pod.Namespace, pod.Labels, kind)
	return lists.Map(holders, func(holder cluster.Object) cluster.Object { return s.state.Get(cluster.RefOf(holder)) })
}
