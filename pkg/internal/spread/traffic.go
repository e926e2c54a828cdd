package spread

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// overloaded is from how many times its share a pod's traffic is reported. A spread that is as even as it can be over
// equal zones stays below it.
const overloaded = 2

// trafficChecker follows the connections to Services that do not simply share them among all endpoints.
type trafficChecker struct {
	q         *question.Question
	nodes     *nodeIndex
	endpoints *endpoints.Endpoints
	hinter    *endpoints.Hinter
	adviser   *advise.Rebalancer
	pods      func() clientMap
	counted   func() countedNodes
}

func newTrafficChecker(finder *subjectFinder, adviser *advise.Rebalancer) *trafficChecker {
	k := &trafficChecker{
		q: finder.q, nodes: finder.nodes, endpoints: finder.endpoints, hinter: endpoints.NewHinter(finder.q.State),
		adviser: adviser,
	}
	k.pods = sync.OnceValue(func() clientMap { return newClientMap(k.nodes.workers.nodes, byCPU) })
	k.counted = sync.OnceValue(func() countedNodes { return countNodes(k.nodes.all.nodes, k.hinter) })
	return k
}

// check fills in the subject's Traffic. Its moves must be known.
func (k *trafficChecker) check(ctx context.Context, s *subject) {
	if s.service == nil || s.Ready == 0 {
		return
	}
	// Hints are the controller's, so under a what-if they are worked out again, unless the slices are kept by hand.
	ready, written := k.endpoints.Stored(s.service)
	if !written || k.q.WhatIf != nil && k.nodes.known && !selectors.None(selectors.Of(s.service)) {
		ready = k.hinter.Endpoints(s.service, s.members)
	}
	if len(ready) == 0 || !written && !k.nodes.known {
		return
	}
	k.checkHints(ctx, s, ready)
	s.Traffic = k.follow(s.service, ready)
	if len(s.Traffic) == 0 {
		return
	}
	// A pod that is there for its own node takes what that node sends.
	worst := busiest(s.Traffic)
	if worst.Busiest.Times >= overloaded && (len(s.replicas) == 0 || !lists.Every(s.replicas, cluster.TiedToNode)) {
		k.remedyImbalance(ctx, s, s.flag(report.TrafficImbalance, describeImbalance(s, worst), ""), worst)
	}
}

// follow returns the traffic of each kind of client that is, or asks to be, routed locally.
func (k *trafficChecker) follow(service *corev1.Service, ready []discoveryv1.Endpoint) (all []report.Traffic) {
	if !k.nodes.known || service.Spec.ClusterIP == corev1.ClusterIPNone {
		return nil
	}
	internal := endpoints.TrafficPolicy{Local: diagnose.LocalInternally(service)}
	if routes := endpoints.NewRoutes(ready, internal); routes.Local() || preference(service) != "" {
		traffic := follow(service.Namespace, ready, routes, k.pods())
		traffic.Clients = report.ClientsInternal
		all = append(all, traffic)
	}
	if diagnose.LocalExternally(service) {
		routes := endpoints.NewRoutes(ready, endpoints.TrafficPolicy{Local: true})
		var balanced []*corev1.Node
		for _, name := range routes.OwnNodes() {
			if node := k.q.State.Nodes.Get("", name); node != nil && diagnose.BehindBalancer(node) {
				balanced = append(balanced, node)
			}
		}
		traffic := follow(service.Namespace, ready, routes, newClientMap(balanced, equally))
		traffic.Clients = report.ClientsExternal
		all = append(all, traffic)
	}
	return all
}

func busiest(all []report.Traffic) (worst report.Traffic) {
	for _, traffic := range all {
		if traffic.Busiest.Times > worst.Busiest.Times {
			worst = traffic
		}
	}
	return worst
}

// keptOnNode reports whether some of the traffic stays on the node where it starts.
func keptOnNode(traffic report.Traffic) bool {
	return slices.ContainsFunc(traffic.Zones, func(z report.ZoneTraffic) bool { return z.Routes[report.RouteNode] > 0 })
}

func describeImbalance(s *subject, traffic report.Traffic) string {
	load := traffic.Busiest
	who := "an endpoint"
	if load.Pod != nil {
		who = load.Pod.Name
	}
	text := fmt.Sprintf("%s gives %s %g times its share of traffic", s.name(), who, load.Times)
	switch {
	case traffic.Clients == report.ClientsExternal:
		return text + ", if the load balancer treats all nodes equally: externalTrafficPolicy is Local, and " +
			load.Node + " has fewer of the pods than other nodes."
	case keptOnNode(traffic):
		return text + ", if clients are spread in proportion to CPU: " + load.Node + " keeps its own connections."
	}
	zone := traffic.Zones[slices.IndexFunc(traffic.Zones, func(z report.ZoneTraffic) bool { return z.Name == load.Zone })]
	return fmt.Sprintf("%s, if clients are spread in proportion to CPU: %s has %d%% of the pods and %d%% of the traffic.",
		text, phrase.Domain(corev1.LabelTopologyZone, zone.Name), zone.PodShare, zone.TrafficShare)
}

// remedyImbalance gives the finding the first remedy that is proven: the moves, a constraint, or no local routing.
func (k *trafficChecker) remedyImbalance(ctx context.Context, s *subject, f *finding, traffic report.Traffic) {
	const outcome = " The busiest pod then gets %g times its share."
	if times := k.loadWith(s.service, afterMoves(s.members, s.Moves)); len(s.Moves) > 0 && times < overloaded {
		prescribeMoves(k.q, s, f)
		f.Remedy += fmt.Sprintf(outcome, times)
		return
	}
	key := corev1.LabelTopologyZone
	if keptOnNode(traffic) {
		key = hostKey
	}
	for _, try := range []func() *advise.Trial{
		func() *advise.Trial { return tryConstraint(ctx, k.adviser, s, key) },
		func() *advise.Trial {
			return k.tryPatch(ctx, s, "let its traffic go anywhere", `"spec":{"trafficDistribution":null}`)
		},
	} {
		if trial := try(); trial.Works() {
			if times := k.loadWith(backendsIn(trial.After, s)); times < overloaded && trial.Confirm(ctx) {
				trial.Prescribe(&f.Finding, k.q.Shell)
				f.Remedy += fmt.Sprintf(outcome, times)
				return
			}
		}
	}
	f.Severity = report.Info
	f.Remedy = "No remedy was proven. Give each node the same number of its pods, or set the policy to Cluster."
}

// tryPatch patches the Service with these fields, and takes away the annotation that would override them.
func (k *trafficChecker) tryPatch(ctx context.Context, s *subject, summary, fields string) *advise.Trial {
	var removed []string
	for _, key := range []string{corev1.DeprecatedAnnotationTopologyAwareHints, corev1.AnnotationTopologyMode} {
		if _, set := s.service.Annotations[key]; set {
			removed = append(removed, `"`+key+`":null`)
		}
	}
	if len(removed) > 0 {
		fields = `"metadata":{"annotations":{` + strings.Join(removed, ",") + `}},` + fields
	}
	patch := action.Patch{Object: s.Object, Type: types.MergePatchType, Patch: "{" + fields + "}"}
	return advise.Precaution{Object: s.Object, Action: patch, Summary: summary}.Try(ctx, k.adviser.Prover, prove.Played)
}

// loadWith is how many times its share the busiest of backends would get.
func (k *trafficChecker) loadWith(service *corev1.Service, backends []member) float64 {
	return busiest(k.follow(service, k.hinter.Endpoints(service, backends))).Busiest.Times
}

func backendsIn(world *whatif.World, s *subject) (*corev1.Service, []member) {
	service := world.State().Services.Get(s.Object.Namespace, s.Object.Name)
	return service, endpoints.New(world.State()).Backends(service)
}

func afterMoves(members []member, moves []report.Move) []member {
	members = slices.Clone(members)
	for _, move := range moves {
		moved := func(m member) bool { return m.Pod != nil && cluster.RefOf(m.Pod) == move.Pod }
		if i := slices.IndexFunc(members, moved); i >= 0 {
			members[i].Node = move.To
		}
	}
	return members
}
