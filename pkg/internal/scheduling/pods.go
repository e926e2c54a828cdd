package scheduling

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// Priority is the pod's priority as the scheduler reads it.
func Priority(pod *corev1.Pod) int32 { return corev1helpers.PodPriority(pod) }

func comparePods(a, b *corev1.Pod) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// podInfoCache computes requests and affinity terms once for pods that share their spec's memory.
// It is small, because such pods come one after another.
type podInfoCache map[sharedSpec]*framework.PodInfo

const podInfosKept = 512

type sharedSpec struct {
	namespace                  string
	containers, initContainers *corev1.Container
	affinity                   *corev1.Affinity
	resources                  *corev1.ResourceRequirements
}

func (c podInfoCache) of(pod *corev1.Pod) *framework.PodInfo {
	key := sharedSpec{pod.Namespace, first(pod.Spec.Containers),
		first(pod.Spec.InitContainers), pod.Spec.Affinity, pod.Spec.Resources}
	if known := c[key]; known != nil && sameOtherRequests(known.Pod, pod) {
		info := *known
		info.Pod = pod
		return &info
	}
	// As in the scheduler's cache, a term that does not parse is left out.
	info, _ := framework.NewPodInfo(pod)
	info.CalculateResource()
	if len(c) >= podInfosKept {
		clear(c)
	}
	c[key] = info
	return info
}

func first(containers []corev1.Container) *corev1.Container {
	if len(containers) == 0 {
		return nil
	}
	return &containers[0]
}

// sameOtherRequests compares what adds to a pod's requests from outside its containers' specs.
func sameOtherRequests(a, b *corev1.Pod) bool {
	resizePending := func(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending }
	return sameAmounts(a.Spec.Overhead, b.Spec.Overhead) &&
		sameAmounts(a.Status.AllocatedResources, b.Status.AllocatedResources) &&
		sameRequests(a.Status.Resources, b.Status.Resources) &&
		sameStatuses(a.Status.ContainerStatuses, b.Status.ContainerStatuses) &&
		sameStatuses(a.Status.InitContainerStatuses, b.Status.InitContainerStatuses) &&
		!slices.ContainsFunc(a.Status.Conditions, resizePending) &&
		!slices.ContainsFunc(b.Status.Conditions, resizePending)
}

// sameStatuses compares the resources in containers' statuses. A pod that the simulation has started reports none.
func sameStatuses(a, b []corev1.ContainerStatus) bool {
	reports := func(s corev1.ContainerStatus) bool { return s.Resources != nil || len(s.AllocatedResources) > 0 }
	if !slices.ContainsFunc(a, reports) && !slices.ContainsFunc(b, reports) {
		return true
	}
	return slices.EqualFunc(a, b, func(a, b corev1.ContainerStatus) bool {
		return a.Name == b.Name && sameAmounts(a.AllocatedResources, b.AllocatedResources) && sameRequests(a.Resources, b.Resources)
	})
}

func sameRequests(a, b *corev1.ResourceRequirements) bool {
	return a == b || a != nil && b != nil && sameAmounts(a.Requests, b.Requests)
}

func sameAmounts(a, b corev1.ResourceList) bool { return maps.EqualFunc(a, b, resource.Quantity.Equal) }

// placedSummary is what has been true of some placed pod. It may hold too much but never too little, and lets a
// cycle pass over what cannot matter.
type placedSummary struct {
	lowestPriority int32
	// selectsNamespaces is set by a required anti-affinity term that depends on namespaces' labels.
	selectsNamespaces bool
}

func (s *placedSummary) note(info *framework.PodInfo) {
	s.lowestPriority = min(s.lowestPriority, Priority(info.Pod))
	s.selectsNamespaces = s.selectsNamespaces ||
		slices.ContainsFunc(info.RequiredAntiAffinityTerms, readsNamespaceLabels)
}

// affinityNodes holds the nodes that have had, in any fork, a pod with affinity terms.
type affinityNodes struct {
	mutex    sync.Mutex
	reaching map[reach]sets.Set[string]
}

// reach is a namespace and a label that a pod must have for a term to match it. Either is empty if any will do.
type reach struct{ namespace, key, value string }

func reachOf(term fwk.AffinityTerm) (reaches []reach) {
	key := ""
	values := []string{""}
	requirements, _ := term.Selector.Requirements()
	for _, r := range requirements {
		if r.Operator() == selection.In || r.Operator() == selection.Equals {
			key = r.Key()
			values = r.ValuesUnsorted()
			break
		}
	}
	for _, namespace := range namespacesReached(term) {
		for _, value := range values {
			reaches = append(reaches, reach{namespace, key, value})
		}
	}
	return reaches
}

func (a *affinityNodes) note(info *framework.PodInfo) {
	if info.Pod.Spec.Affinity == nil {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.reaching == nil {
		a.reaching = map[reach]sets.Set[string]{}
	}
	for _, r := range lists.FlatMap(termsOf(info), reachOf) {
		if a.reaching[r] == nil {
			a.reaching[r] = sets.New[string]()
		}
		a.reaching[r].Insert(info.Pod.Spec.NodeName)
	}
}

// to names at least the nodes with a pod whose terms match this one, some more than once.
func (a *affinityNodes) to(pod *corev1.Pod) (nodes []string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, namespace := range []string{pod.Namespace, ""} {
		nodes = slices.AppendSeq(nodes, maps.Keys(a.reaching[reach{namespace: namespace}]))
		for key, value := range pod.Labels {
			nodes = slices.AppendSeq(nodes, maps.Keys(a.reaching[reach{namespace, key, value}]))
		}
	}
	return nodes
}

func termsOf(info *framework.PodInfo) []fwk.AffinityTerm {
	terms := slices.Concat(info.RequiredAffinityTerms, info.RequiredAntiAffinityTerms)
	for _, weighted := range slices.Concat(info.PreferredAffinityTerms, info.PreferredAntiAffinityTerms) {
		terms = append(terms, weighted.AffinityTerm)
	}
	return terms
}

// namespacesReached lists the namespaces whose pods a term can match; "" stands for any.
func namespacesReached(term fwk.AffinityTerm) []string {
	if _, selectable := term.NamespaceSelector.Requirements(); selectable {
		return []string{""}
	}
	return term.Namespaces.UnsortedList()
}

func readsNamespaceLabels(term fwk.AffinityTerm) bool {
	requirements, _ := term.NamespaceSelector.Requirements()
	return len(requirements) > 0
}
