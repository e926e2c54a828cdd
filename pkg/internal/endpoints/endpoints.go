package endpoints

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// Endpoints tells which of a Service's pods get its traffic. Like an Index, it does not see later changes.
type Endpoints struct {
	state     *cluster.State
	selectors *selectors.Index
	workloads *workload.Index
	slices    lists.Cache[string, map[string][]*discoveryv1.EndpointSlice]
}

// New returns the endpoints of state, in constant time.
func New(state *cluster.State) *Endpoints {
	return &Endpoints{state: state, selectors: selectors.New(state), workloads: workload.NewIndex(state)}
}

// Selectors returns the index by which pods are found, so that a caller need not build a second.
func (e *Endpoints) Selectors() *selectors.Index { return e.selectors }

// Backend is a pod of a Service, or an endpoint whose pod is not known.
type Backend struct {
	// Pod is nil for an endpoint alone.
	Pod   *corev1.Pod
	Node  string
	Ready bool
}

// Slices returns the Service's EndpointSlices.
func (e *Endpoints) Slices(service *corev1.Service) []*discoveryv1.EndpointSlice {
	return e.slices.Get(service.Namespace, func() map[string][]*discoveryv1.EndpointSlice {
		byService := map[string][]*discoveryv1.EndpointSlice{}
		for _, slice := range e.state.EndpointSlices.In(service.Namespace) {
			name := slice.Labels[discoveryv1.LabelServiceName]
			byService[name] = append(byService[name], slice)
		}
		return byService
	})[service.Name]
}

// published lists what the slices say. It has a pod once, though a dual-stack Service has it in a slice of
// each family.
func (e *Endpoints) published(service *corev1.Service) []Backend {
	var backends []Backend
	positions := map[types.NamespacedName]int{}
	for _, slice := range e.Slices(service) {
		for _, endpoint := range slice.Endpoints {
			next := Backend{Node: ptr.Deref(endpoint.NodeName, ""), Ready: ptr.Deref(endpoint.Conditions.Ready, true)}
			if target := endpoint.TargetRef; target != nil && target.Kind == cluster.Pod.Kind {
				name := types.NamespacedName{Namespace: cmp.Or(target.Namespace, service.Namespace), Name: target.Name}
				if i, listed := positions[name]; listed {
					backends[i].Ready = backends[i].Ready || next.Ready
					continue
				}
				positions[name] = len(backends)
				next.Pod = e.state.Pods.Get(name.Namespace, name.Name)
			}
			backends = append(backends, next)
		}
	}
	return backends
}

// Backends returns the Service's unfinished pods, then its endpoints that have no known pod.
func (e *Endpoints) Backends(service *corev1.Service) []Backend {
	pods := e.selectors.Pods(service)
	manual := selectors.None(selectors.Of(service))
	listed := map[*corev1.Pod]bool{}
	var backends, podless []Backend
	for _, backend := range e.published(service) {
		listed[backend.Pod] = backend.Ready
		switch {
		case backend.Pod != nil && manual:
			pods = append(pods, backend.Pod)
		case backend.Pod == nil && (backend.Ready || !e.state.Knows(cluster.Pod, service.Namespace)):
			backend.Ready = backend.Ready && !e.state.Unreachable(backend.Node)
			podless = append(podless, backend)
		}
	}
	// The controller keeps a slice even for a Service without pods, so none means that it has not run yet.
	// A simulation's slices have no UID, and list only the pods that it changed.
	stored := func(slice *discoveryv1.EndpointSlice) bool { return slice.UID != "" }
	unpublished := !manual && !slices.ContainsFunc(e.Slices(service), stored)
	for _, pod := range pods {
		if cluster.Finished(pod) {
			continue
		}
		ready := listed[pod]
		node := pod.Spec.NodeName
		if unpublished {
			ready = publishedReady(e.state, service, pod)
		}
		backends = append(backends, Backend{pod, node, ready && cluster.Active(pod) && !e.state.Unreachable(node)})
	}
	// Where no ready pod has the port, it is the Service that is wrong, and its pods show what it was meant for.
	if slices.ContainsFunc(backends, func(b Backend) bool { return b.Serves(service) }) {
		backends = lists.Filter(backends, func(b Backend) bool { return Reaches(service, b.Pod) })
	}
	return append(e.withoutStrangers(service, pods, backends), podless...)
}

// Serves reports whether the Service's traffic gets to the backend.
func (b Backend) Serves(service *corev1.Service) bool { return b.Ready && Reaches(service, b.Pod) }

// Unserved reports whether a Service is known to have no backend that gets its traffic.
func (e *Endpoints) Unserved(service *corev1.Service) bool {
	needed := cluster.Pod
	if selectors.None(selectors.Of(service)) {
		needed = cluster.EndpointSlice
	}
	if service.Spec.Type == corev1.ServiceTypeExternalName || !e.state.Knows(needed, service.Namespace) {
		return false
	}
	serves := func(backend Backend) bool { return backend.Serves(service) }
	return !slices.ContainsFunc(e.Backends(service), serves)
}

// publishedReady is the ready condition that the EndpointSlice controller gives a selected pod.
func publishedReady(state *cluster.State, service *corev1.Service, pod *corev1.Pod) bool {
	hasAddress := pod.Status.PodIP != "" || pod.Status.Phase == corev1.PodRunning
	return state.Serving(pod) || service.Spec.PublishNotReadyAddresses && hasAddress
}

// EndpointOf returns the endpoint that the controller writes for a selected pod. It reports false for a
// pod that gets none, since it has no node yet or has finished.
func EndpointOf(state *cluster.State, service *corev1.Service, pod *corev1.Pod) (discoveryv1.Endpoint, bool) {
	endpoint := discoveryv1.Endpoint{
		NodeName: &pod.Spec.NodeName,
		TargetRef: &corev1.ObjectReference{
			Kind: cluster.Pod.Kind, Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID,
		},
		Conditions: discoveryv1.EndpointConditions{
			Ready:       new(publishedReady(state, service, pod)),
			Serving:     new(state.Serving(pod)),
			Terminating: new(pod.DeletionTimestamp != nil),
		},
	}
	if node := state.Nodes.Get("", pod.Spec.NodeName); node != nil && node.Labels[corev1.LabelTopologyZone] != "" {
		endpoint.Zone = new(node.Labels[corev1.LabelTopologyZone])
	}
	return endpoint, pod.Spec.NodeName != "" && !cluster.Finished(pod)
}

// Down returns the pods that are meant to serve, if the Service has no ready endpoint. It returns none
// for a Service that is up, or whose pods have all run to their end or were scaled away.
func (e *Endpoints) Down(service *corev1.Service) []*corev1.Pod {
	if slices.ContainsFunc(e.Backends(service), func(b Backend) bool { return b.Ready }) {
		return nil
	}
	return lists.Except(e.selectors.Pods(service), e.retired)
}

func (e *Endpoints) retired(pod *corev1.Pod) bool {
	if cluster.Active(pod) {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	// A pod that was told to stop may well end with 0.
	completed := pod.Status.Phase == corev1.PodSucceeded && cluster.PodCondition(pod, corev1.DisruptionTarget) == nil
	if completed || owner != nil && owner.Kind == cluster.Job.Kind {
		return true
	}
	rootOwner := e.workloads.RootOwner(pod)
	wanted, _ := e.workloads.Wanted(rootOwner)
	return wanted == 0 && cluster.SpecOf(e.state.Get(rootOwner)).Scalable()
}

// States counts pods that are no ready endpoint by their state.
func (e *Endpoints) States(pods []*corev1.Pod) map[string]int {
	states := map[string]int{}
	for _, pod := range pods {
		if e.state.Serving(pod) {
			states["ready but in no EndpointSlice"]++
		} else {
			states[PodState(e.state, pod)]++
		}
	}
	return states
}

// WhyNotReady words States: "2 Pending, 1 Terminating".
func (e *Endpoints) WhyNotReady(pods []*corev1.Pod) string { return phrase.Counts(e.States(pods)) }

// PodState says in a word or two how a pod is doing: "ready", "Pending", "CrashLoopBackOff".
func PodState(state *cluster.State, pod *corev1.Pod) string {
	switch {
	case pod.DeletionTimestamp != nil:
		return "Terminating"
	case cluster.Finished(pod):
		return string(pod.Status.Phase)
	case pod.Spec.NodeName == "":
		return string(corev1.PodPending)
	case state.Serving(pod):
		return "ready"
	case state.Unreachable(pod.Spec.NodeName):
		return "on a node that is down"
	case state.NodeDown(pod.Spec.NodeName):
		return "on a node that is not ready"
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "" {
			return waiting.Reason
		}
	}
	return "not ready"
}
