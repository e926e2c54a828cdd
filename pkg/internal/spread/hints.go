package spread

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// preference writes how a Service asks Kubernetes for topology-aware routing, or returns "". A mode with a slash is
// meant for some other controller.
func preference(service *corev1.Service) string {
	key, mode := endpoints.TopologyMode(service)
	distribution := ptr.Deref(service.Spec.TrafficDistribution, "")
	if distribution != "" && !endpoints.AutoHints(service) {
		return "trafficDistribution: " + distribution
	}
	if slices.Contains([]string{"", "disabled", "false", "off"}, strings.ToLower(mode)) || strings.Contains(mode, "/") {
		return ""
	}
	return path.Base(key) + ": " + mode
}

// countedNodes is what the controller makes of the nodes, for a Service with AutoHints.
type countedNodes struct {
	zones sets.Set[string]
	// lacking names those without a zone or CPU. One is enough to turn hints off.
	lacking []string
	// enough is nil if no number of endpoints gets hints.
	enough *report.EnoughEndpoints
}

func countNodes(nodes []*corev1.Node, hinter *endpoints.Hinter) countedNodes {
	counted := countedNodes{zones: sets.New[string]()}
	for _, node := range nodes {
		switch zone := node.Labels[corev1.LabelTopologyZone]; {
		case cluster.Down(node) || slices.ContainsFunc(slices.Collect(maps.Keys(node.Labels)), provider.IsControlPlane):
		case zone == "" || node.Status.Allocatable.Cpu().IsZero():
			counted.lacking = append(counted.lacking, node.Name)
		default:
			counted.zones.Insert(zone)
		}
	}
	// A zone needs its share over 1.2, rounded up, so from six endpoints a zone on the rounding always fits.
	from := 6 * counted.zones.Len()
	if !hinter.Enough(from) {
		return counted
	}
	for hinter.Enough(from - 1) {
		from--
	}
	counted.enough = &report.EnoughEndpoints{From: from}
	for count := range from {
		if hinter.Enough(count) {
			counted.enough.Counts = append(counted.enough.Counts, count)
		}
	}
	return counted
}

// checkHints reports a Service that asks for topology-aware routing and does not get it.
func (k *trafficChecker) checkHints(ctx context.Context, s *subject, ready []discoveryv1.Endpoint) {
	asked := preference(s.service)
	if asked == "" {
		return
	}
	off := func(why, remedy string) *finding {
		return s.flag(report.TopologyHintsOff,
			fmt.Sprintf("%s asks for topology-aware routing (%s) and does not get it: %s.", s.name(), asked, why), remedy)
	}
	var zoneless []string
	for _, endpoint := range ready {
		if endpoint.Zone == nil {
			zoneless = append(zoneless, ptr.Deref(endpoint.NodeName, "an endpoint"))
		}
	}
	const label = "Give each node the label " + corev1.LabelTopologyZone + ", set to its real zone."
	auto := endpoints.AutoHints(s.service)
	counted := k.counted()
	zoneless = lists.Distinct(zoneless)
	switch {
	case s.service.Spec.ClusterIP == corev1.ClusterIPNone:
		off("it is headless, and DNS ignores hints", "Give it a cluster IP, if that matters.").Severity = report.Info
	case diagnose.LocalInternally(s.service):
		off("internalTrafficPolicy: Local overrides it", "Remove one of the two.").Severity = report.Info
	case endpoints.NewRoutes(ready, endpoints.TrafficPolicy{}).Local():
	case selectors.None(selectors.Of(s.service)):
		off("it has no selector, so the controller gives no hints", "Put hints in its EndpointSlices.")
	case !auto && s.service.Spec.TrafficDistribution == nil:
		k.remedyHints(ctx, s, off("the annotation works only with the value Auto", "Set the annotation to Auto."))
	case auto && len(counted.lacking) > 0:
		off(lacks(counted.lacking)+" no zone or no allocatable CPU", label)
	case len(zoneless) > 0:
		off(lacks(zoneless)+" no zone, and hints are ignored unless every endpoint has one", label)
	case !k.nodes.known:
		off("its endpoints have no hints", "Read the Service's events: the controller gives the reason there.")
	case auto && counted.enough == nil:
		f := off("the ready nodes outside the control plane are in "+
			phrase.Count(counted.zones.Len(), "zone"), "The controller needs such nodes in at least two zones.")
		if len(k.nodes.workers.by(corev1.LabelTopologyZone).nodes) > 1 {
			k.remedyHints(ctx, s, f)
		} else {
			f.Severity = report.Info // No traffic can cross zones.
		}
	case auto && !k.hinter.Enough(len(ready)):
		s.EnoughEndpoints = counted.enough
		counts := append(lists.Map(counted.enough.Counts, strconv.Itoa), fmt.Sprint("at least ", counted.enough.From))
		k.remedyHints(ctx, s, off(fmt.Sprintf("%s cannot be divided among %d zones in proportion to their CPU; %s would work",
			phrase.Count(len(ready), "endpoint"), counted.zones.Len(), phrase.Or(counts)), "Run that many pods."))
	default:
		off("it qualifies for hints, but the controller has not set them", "The controller checks again when the Service or a pod changes.")
	}
}

func lacks(nodes []string) string {
	return phrase.Few(nodes) + phrase.Agree(len(nodes), " has", " have")
}

// remedyHints gives the finding the first remedy that brings hints and overloads no pod.
func (k *trafficChecker) remedyHints(ctx context.Context, s *subject, f *finding) {
	sameZone := corev1.ServiceTrafficDistributionPreferClose // the only name before 1.34
	if utilfeature.DefaultFeatureGate.Enabled(features.PreferSameTrafficDistribution) {
		sameZone = corev1.ServiceTrafficDistributionPreferSameZone
	}
	works := func(trial *advise.Trial) bool {
		if !trial.Works() {
			return false
		}
		service, backends := backendsIn(trial.After, s)
		times := k.loadWith(service, backends)
		if times >= overloaded || !endpoints.NewRoutes(k.hinter.Endpoints(service, backends), endpoints.TrafficPolicy{}).Local() {
			return false
		}
		if !trial.Confirm(ctx) {
			return false
		}
		trial.Prescribe(&f.Finding, k.q.Shell)
		f.Remedy += fmt.Sprintf(" The busiest pod then gets %g times its share.", times)
		return true
	}
	summary := "use trafficDistribution: " + sameZone + " instead, which works with any number of endpoints"
	if works(k.tryPatch(ctx, s, summary, `"spec":{"trafficDistribution":"`+sameZone+`"}`)) || s.EnoughEndpoints == nil {
		return
	}
	if len(s.owners) != 1 || !cluster.SpecOf(k.q.State.Get(s.owners[0])).Scalable() {
		return
	}
	replicas := s.Wanted + 1
	for !k.hinter.Enough(replicas) && replicas < s.EnoughEndpoints.From {
		replicas++
	}
	scale, summary := action.AtLeast(k.q.State, s.owners[0], replicas)
	works(advise.Precaution{Object: scale.Object, Action: scale, Summary: summary}.Try(ctx, k.adviser.Prover, prove.Played))
}
