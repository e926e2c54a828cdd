package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Services diagnoses the Services of an Examiner's State.
type Services struct {
	exam      *Examiner
	endpoints *endpoints.Endpoints
	samples   lists.Cache[string, *samples]
	templates lists.Cache[string, *selectors.Labelled[cluster.Object]]
}

// DeadEnd is a Service that leads nowhere, or one of whose ports does.
type DeadEnd struct {
	Service *corev1.Service
	// Pods are those that it selects or was meant to, and Workloads their root owners.
	Pods      []*corev1.Pod
	Workloads []report.Ref
	// Cause says what is wrong with the Service itself. It is "" if only its pods are not ready.
	Cause   string
	Finding report.Finding
	// Fix is set if it is plainly what was meant, and leaves nothing else wrong with the Service.
	Fix *obstacle.Remedy
	// Partly is set if some of its ports still lead somewhere.
	Partly bool
	// awaitsPods is set if all that it lacks is that its workload creates pods.
	awaitsPods bool
}

// OwnFault reports whether the Service would stay down even with all its workloads' pods ready.
func (d *DeadEnd) OwnFault() bool { return d.Cause != "" && !d.awaitsPods }

// Endpoints returns those of all the Services.
func (s *Services) Endpoints() *endpoints.Endpoints {
	if s.endpoints == nil {
		s.endpoints = endpoints.New(s.exam.State)
	}
	return s.endpoints
}

// DeadEndOptions say how closely DeadEnd looks.
type DeadEndOptions struct {
	// Asked is set for a Service that was asked about. What its operator may have meant is then reported too.
	Asked bool
}

// DeadEnd returns nil for a Service that is up, and for one that is empty on purpose or for all that can be told.
func (s *Services) DeadEnd(service *corev1.Service, options DeadEndOptions) *DeadEnd {
	if selectors.None(selectors.Of(service)) {
		return nil
	}
	d := &DeadEnd{Service: service}
	serving := s.Endpoints()
	selected := lists.Filter(serving.Selectors().Pods(service), cluster.Active)
	switch down := serving.Down(service); {
	case !s.exam.State.Knows(cluster.Pod, service.Namespace) && (len(down) == 0 || len(serving.Slices(service)) == 0):
		return nil
	case len(down) > 0:
		d.Pods = down
		d.Finding = s.Down(service, down)
		if lists.Every(down, s.exam.State.Serving) {
			d.Cause = "its pods are ready, but its EndpointSlices do not say so"
		}
	case len(selected) > 0:
		if !d.findPorts(selected, options.Asked || !s.byOperator(selected[0])) && !d.findUnreadyPorts(s.exam.State, selected) {
			return nil
		}
	case slices.ContainsFunc(serving.Backends(service), func(b endpoints.Backend) bool { return b.Ready }):
		return nil
	case !d.selectsNoPod(s):
		return nil
	}
	d.Workloads = lists.Distinct(d.Workloads, s.exam.Index.RootOwners(d.Pods))
	return d
}

// Down reports a Service that has no ready endpoint, given the pods that Endpoints.Down says should be.
func (s *Services) Down(service *corev1.Service, pods []*corev1.Pod) report.Finding {
	ref := cluster.RefOf(service)
	message := fmt.Sprintf("%s selects %s and has no ready endpoint: %s.", phrase.Short(ref),
		phrase.Count(len(pods), "pod"), s.Endpoints().WhyNotReady(pods))
	finding := noReadyEndpoints(ref, report.Cause{Reason: report.ReasonNoReadyPod}, message,
		"Find what keeps its pods from serving.", cluster.RefsOf(pods))
	finding.Commands = []string{s.exam.Shell.Ask("why", s.exam.Index.RootOwner(pods[0]))}
	if lists.Every(pods, s.exam.State.Serving) {
		finding.Remedy = "Its pods are ready, but its EndpointSlices are not up to date. " + checkControllerManager
		finding.Commands = []string{controllerManagerLease(s.exam.Shell)}
	}
	return finding
}

func (d *DeadEnd) find(value report.Cause, cause, remedy string, others ...report.Ref) {
	ref := cluster.RefOf(d.Service)
	d.Cause = cause
	d.Finding = noReadyEndpoints(ref, value, phrase.Short(ref)+" has no endpoints: "+cause+".", remedy,
		slices.Concat(others, cluster.RefsOf(d.Pods)))
	d.Finding.Because = "The cause: " + cause + "."
}

// unknownPorts finds the named targetPorts that no pod has. The EndpointSlice controller leaves those out in silence.
// A headless Service's clients go by address, whatever its ports.
func unknownPorts(service *corev1.Service, pods []*corev1.Pod) (unknown []string) {
	if service.Spec.ClusterIP == corev1.ClusterIPNone || len(pods) == 0 {
		return nil
	}
	for _, port := range PortsWithoutTarget(service, pods) {
		unknown = append(unknown, portWords(port.TargetPort.StrVal, port.Protocol))
	}
	return unknown
}

// UnknownPorts words the Service's named targetPorts that none of its pods has, or returns "".
func UnknownPorts(service *corev1.Service, pods []*corev1.Pod) string {
	if unknown := unknownPorts(service, pods); len(unknown) > 0 {
		return fmt.Sprintf("no pod has its targetPort %s; they declare %s", phrase.Or(unknown), declaredPorts(pods[0]))
	}
	return ""
}

func (d *DeadEnd) findPorts(pods []*corev1.Pod, evenPortless bool) bool {
	unknown := len(unknownPorts(d.Service, pods))
	all := len(d.Service.Spec.Ports)
	// An operator may make pods without any port on purpose, as Prometheus' does for listenLocal.
	if unknown == 0 || len(endpoints.PortsOf(pods[0])) == 0 && !evenPortless {
		return false
	}
	d.Pods = pods
	d.find(report.ReasonUnknownTargetPort.Of(strings.Join(unknownPorts(d.Service, pods), ",")), UnknownPorts(d.Service, pods),
		"Set targetPort to the name or number of the port that the pods listen on, or give that port the name.")
	d.Partly = unknown < all
	if d.Partly {
		d.Finding.Message = fmt.Sprintf("%s has no endpoints on %s: %s.", phrase.Short(cluster.RefOf(d.Service)),
			phrase.Share(unknown, all, "port"), d.Cause)
	}
	if d.Partly && onlyExportersAreOff(d.Service, pods) {
		d.Finding.Severity = report.Warning
		d.Finding.Remedy = "Its other ports serve. If you want those metrics, switch the exporter on."
	}
	return true
}

// findUnreadyPorts finds the named targetPorts that only pods which do not serve have, as in a stuck rollout.
func (d *DeadEnd) findUnreadyPorts(state *cluster.State, pods []*corev1.Pod) bool {
	unknown := unknownPorts(d.Service, lists.Filter(pods, state.Serving))
	if len(unknown) == 0 || len(unknownPorts(d.Service, pods)) > 0 || d.Service.Spec.PublishNotReadyAddresses {
		return false
	}
	d.Pods = pods
	d.Partly = len(unknown) < len(d.Service.Spec.Ports)
	d.find(report.ReasonNoReadyPod.Of(strings.Join(unknown, ",")), "no ready pod has its targetPort "+phrase.Or(unknown),
		"Find what keeps the pods that have it from serving.")
	return true
}

func portWords(port string, protocol corev1.Protocol) string {
	if endpoints.ProtocolOf(protocol) == corev1.ProtocolTCP {
		return port
	}
	return port + "/" + string(protocol)
}

func declaredPorts(pod *corev1.Pod) string {
	return cmp.Or(phrase.Few(lists.Map(endpoints.PortsOf(pod), func(p corev1.ContainerPort) string {
		number := portWords(fmt.Sprint(p.ContainerPort), p.Protocol)
		if p.Name == "" {
			return number
		}
		return p.Name + " (" + number + ")"
	})), "no port")
}

// selectsNoPod tells a workload that has no pods yet, and a selector that misses, from a Service that is meant to
// be empty.
func (d *DeadEnd) selectsNoPod(s *Services) bool {
	if podless := s.Podless(d.Service); len(podless) > 0 {
		owner := podless[0]
		d.Workloads = []report.Ref{owner}
		d.awaitsPods = true
		d.find(report.ReasonNoPod.Of(owner.Name), phrase.Short(owner)+" has no pod", "Find why its pods are not created.", owner)
		d.Finding.Commands = []string{s.exam.Shell.Ask("why", owner)}
		return true
	}
	miss := s.missed(d.Service, s.templatesFor(d.Service))
	if miss == nil {
		return false
	}
	d.Pods = s.podsMeant(miss.workload)
	d.Workloads = []report.Ref{miss.workload}
	d.find(report.ReasonSelectorMismatch.Of(strings.Join(miss.unmet, ",")), miss.String(),
		"Make the selector and the pods' labels agree.", miss.workload)
	if !miss.correctable(s) {
		d.Finding.Remedy = "Find out what should put those labels on the pods, such as an operator, an election or a deploy. " +
			"Another selector might send its traffic to the wrong pods."
	} else if fix := miss.correction(s); fix.Suits(prove.Repair) || fix.Status == prove.SetElsewhere {
		d.Finding.Remedy = "If it is meant for " + phrase.Short(miss.workload) + ", correct the selector."
		fix.Attach(&d.Finding, s.exam.Shell)
		hasPods := slices.ContainsFunc(d.Pods, cluster.Active)
		if fix.Status == prove.Reached && miss.namesake() && hasPods && len(unknownPorts(d.Service, d.Pods)) == 0 {
			d.Fix = &obstacle.Remedy{
				Action: fix.Change(), Summary: "correct the selector of " + phrase.Short(cluster.RefOf(d.Service)),
				Costs: []string{"only if it is meant for " + phrase.Short(miss.workload)},
			}
		}
	}
	return true
}

// Podless names the workloads whose pods a Service would select, and that want some and have none.
func (s *Services) Podless(service *corev1.Service) []report.Ref {
	if selectors.None(selectors.Of(service)) {
		return nil
	}
	return lists.Filter(s.templatesFor(service), s.lacksAllPods)
}

// lacksAllPods is false of a Job, whose pods do not serve.
func (s *Services) lacksAllPods(owner report.Ref) bool {
	replicas := s.exam.Index.Replicas(owner)
	return replicas.Wanted > 0 && replicas.Active == 0 && cluster.SpecOf(s.exam.State.Get(owner)).Type != cluster.TypeCompletions
}

// templatesFor names the root owners whose templates the Service selects.
func (s *Services) templatesFor(service *corev1.Service) []report.Ref {
	index := s.templates.Get(service.Namespace, func() *selectors.Labelled[cluster.Object] {
		var owners []cluster.Object
		for _, kind := range workload.Kinds() {
			for _, obj := range s.exam.State.List(kind.GroupKind(), service.Namespace) {
				// A Deployment's earlier ReplicaSets keep the labels that it has left.
				template, _ := cluster.Template(obj)
				if template != nil && cluster.KindOf(s.exam.State.Controller(obj)) != cluster.Deployment {
					owners = append(owners, obj)
				}
			}
		}
		return selectors.NewLabelled(owners, func(obj cluster.Object) map[string]string {
			template, _ := cluster.Template(obj)
			return template.Labels
		})
	})
	return cluster.RefsOf(index.Matching(selectors.Of(service)))
}

// Remarks says what may be wrong with a Service that was asked about and is no DeadEnd, though it may also be meant.
func (s *Services) Remarks(service *corev1.Service) []report.Finding {
	ref := cluster.RefOf(service)
	selector := selectors.Of(service)
	if selectors.None(selector) || !s.exam.State.Knows(cluster.Pod, service.Namespace) {
		return nil
	}
	pods := s.Endpoints().Selectors().Pods(service)
	if len(pods)+len(s.templatesFor(service)) > 0 {
		return s.noExternalAddress(service)
	}
	return []report.Finding{s.selectsNothing(ref, selector)}
}

func (s *Services) byOperator(pod *corev1.Pod) bool {
	rootOwner := s.exam.Index.RootOwner(pod)
	return cluster.KindNamed(cluster.GroupKind(rootOwner)) == nil && cluster.SpecOf(s.exam.State.Get(rootOwner)).Template == nil
}

// noExternalAddress reports a LoadBalancer that has had longer than any cloud takes.
func (s *Services) noExternalAddress(service *corev1.Service) []report.Finding {
	const patience = 5 * time.Minute
	created := service.CreationTimestamp.Time
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer ||
		len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) > 0 ||
		created.IsZero() || s.exam.State.Now.Sub(created) < patience {
		return nil
	}
	ref := cluster.RefOf(service)
	finding := report.NoExternalAddress.Finding(
		fmt.Sprintf("%s is a LoadBalancer, and has no external address %s after it was created.", phrase.Short(ref),
			phrase.Age(s.exam.State.Now, created)),
		"See its events. If it has none, the cluster probably has no controller for load balancers.", ref)
	finding.Commands = []string{s.exam.Shell.On("describe", ref)}
	return []report.Finding{finding}
}

const checkControllerManager = "Check that kube-controller-manager runs, renews its lease and reaches the API server."

// controllerManagerLease is the command that shows when the controllers last were alive.
func controllerManagerLease(shell kubectl.Shell) string {
	return shell.On("describe", cluster.Lease.Ref(metav1.NamespaceSystem, status.ControllerManager))
}
