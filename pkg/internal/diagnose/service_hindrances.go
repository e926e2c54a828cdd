package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/netpol"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Hindrances says what can keep traffic from a Service that was asked about, though it may well be meant.
func (s *Services) Hindrances(ctx context.Context, service *corev1.Service) []report.Finding {
	if selectors.None(selectors.Of(service)) || !s.exam.State.Knows(cluster.Pod, service.Namespace) {
		return s.LocalTrafficGaps(service)
	}
	pods := lists.Filter(s.Endpoints().Selectors().Pods(service), cluster.Active)
	if len(pods) == 0 {
		return s.scaledToZero(ctx, service)
	}
	return slices.Concat(s.policiesOn(service, pods), s.LocalTrafficGaps(service))
}

// scaledToZero reports a Service without pods whose workloads all want none.
func (s *Services) scaledToZero(ctx context.Context, service *corev1.Service) []report.Finding {
	e := s.exam
	owners := lists.Filter(s.templatesFor(service), func(owner report.Ref) bool { return cluster.SpecOf(e.State.Get(owner)).Scalable() })
	wantsPods := func(owner report.Ref) bool { return e.Index.Replicas(owner).Wanted > 0 }
	if len(owners) == 0 || slices.ContainsFunc(owners, wantsPods) || s.DeadEnd(service, DeadEndOptions{Asked: true}) != nil {
		return nil
	}
	ref := cluster.RefOf(service)
	message := fmt.Sprintf("%s has no endpoints: %s %s scaled to zero.", phrase.Short(ref),
		phrase.Few(phrase.Shorts(owners)), phrase.Agree(len(owners), "is", "are"))
	finding := report.ScaledToZero.Finding(message, "If it should serve, scale it up.", append([]report.Ref{ref}, owners...)...)
	for _, autoscaler := range e.State.PodAutoscalersOf(owners[0]) {
		if autoscaler.ScalesToZero || autoscaler.Paused {
			finding.Remedy = phrase.Short(autoscaler.Ref()) + " decides when it runs. If it should run now, see why it was not started."
			finding.Commands = []string{e.Shell.On("describe", autoscaler.Ref())}
			return []report.Finding{finding}
		}
	}
	if len(owners) == 1 && e.WhatIf == nil {
		patch, _ := action.AtLeast(e.State, owners[0], 1)
		e.Workload(owners[0], nil).proven(ctx, patch, allServe).Attach(&finding, e.Shell)
	}
	return []report.Finding{finding}
}

// policiesOn reports the network policies that limit the traffic to a Service's pods, once for the pods that share them.
func (s *Services) policiesOn(service *corev1.Service, pods []*corev1.Pod) []report.Finding {
	var findings []report.Finding
	for _, pod := range workload.OnePerController(pods) {
		policies := lists.Filter(s.exam.State.NetworkPolicies.In(service.Namespace), func(policy *networkingv1.NetworkPolicy) bool {
			return netpol.Isolates(policy, netpol.Ingress) && selectors.Parse(&policy.Spec.PodSelector).Matches(labels.Set(pod.Labels))
		})
		if len(policies) == 0 {
			continue
		}
		finding := s.policyFinding(service, pod, policies)
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return slices.Equal(f.Objects, finding.Objects) }) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// policyFinding is a warning if the policies, which add up, leave a port of the Service open to no one.
func (s *Services) policyFinding(service *corev1.Service, pod *corev1.Pod, policies []*networkingv1.NetworkPolicy) report.Finding {
	var rules []netpol.Rule
	var admissions []string
	for _, policy := range policies {
		own := netpol.Rules(policy, netpol.Ingress)
		rules = append(rules, own...)
		admitted := cmp.Or(phrase.Few(lists.Map(own, netpol.Rule.String)), "no one")
		admissions = append(admissions, phrase.Short(cluster.RefOf(policy))+" admits "+admitted)
	}
	var closed []string
	for _, port := range service.Spec.Ports {
		number := targetNumber(pod, port)
		admits := func(rule netpol.Rule) bool { return rule.Opens(pod, number, port.Protocol) && s.hasPeer(rule) }
		if number != 0 && !slices.ContainsFunc(rules, admits) {
			closed = append(closed, portWords(fmt.Sprint(number), port.Protocol))
		}
	}
	ref := cluster.RefOf(service)
	objects := append([]report.Ref{ref}, cluster.RefsOf(policies)...)
	explanation := phrase.Clauses(admissions...) + "."
	if pod.Spec.HostNetwork {
		explanation += " Its pods are on the host's network, where most network plugins apply no policy."
	}
	if len(closed) == 0 || pod.Spec.HostNetwork {
		summary := "Network policies decide who reaches the pods of " + phrase.Short(ref) + "."
		if pod.Spec.HostNetwork {
			summary = "Network policies select the pods of " + phrase.Short(ref) + "."
		}
		return trafficRestricted(summary, explanation, "", objects)
	}
	summary := fmt.Sprintf("Network policies let no pod reach %s on %s %s.", phrase.Short(ref),
		phrase.Agree(len(closed), "target port", "target ports"), phrase.Few(closed))
	finding := trafficRestricted(summary, explanation,
		"Add a policy that admits its clients on that port. Policies apply only where the network plugin enforces them.", objects)
	finding.Severity = report.Warning
	finding.Commands = []string{s.exam.Shell.AskOwners(objects[1])}
	return finding
}

func trafficRestricted(summary, explanation, remedy string, objects []report.Ref) report.Finding {
	return report.TrafficRestricted.Explained(summary, explanation, remedy, objects...)
}

// hasPeer is false for a rule whose peers are known to match no pod.
func (s *Services) hasPeer(rule netpol.Rule) bool {
	return len(rule.Peers) == 0 || slices.ContainsFunc(rule.Peers, func(peer netpol.Peer) bool {
		pods, known := peer.PodsIn(s.exam.State, s.Endpoints().Selectors())
		return len(pods) > 0 || !known
	})
}

// targetNumber is the port of the pod that a Service's port leads to, or 0 if the pod has none of that name.
func targetNumber(pod *corev1.Pod, port corev1.ServicePort) int32 {
	if port.TargetPort.StrVal == "" {
		return cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	for _, declared := range endpoints.PortsOf(pod) {
		if declared.Name == port.TargetPort.StrVal {
			return declared.ContainerPort
		}
	}
	return 0
}

// UndeclaredPorts reports the targetPorts by number that none of a Service's pods declares, though they declare others.
func (s *Services) UndeclaredPorts(service *corev1.Service) []report.Finding {
	// A headless Service's clients go by address, whatever its ports.
	if selectors.None(selectors.Of(service)) || service.Spec.ClusterIP == corev1.ClusterIPNone {
		return nil
	}
	pods := workload.OnePerController(lists.Filter(s.Endpoints().Selectors().Pods(service), cluster.Active))
	if len(pods) == 0 || !lists.Every(pods, s.declaresPorts) {
		return nil
	}
	declared := lists.FlatMap(pods, endpoints.PortsOf)
	var indexes []int
	var numbers []string
	for i, port := range service.Spec.Ports {
		isTarget := func(p corev1.ContainerPort) bool { return leadsTo(pods[0], port, p) }
		if port.TargetPort.StrVal == "" && !IsForExporter(port) && !slices.ContainsFunc(declared, isTarget) {
			indexes = append(indexes, i)
			numbers = append(numbers, portWords(fmt.Sprint(targetNumber(pods[0], port)), port.Protocol))
		}
	}
	if len(indexes) == 0 {
		return nil
	}
	ref := cluster.RefOf(service)
	finding := report.UndeclaredTargetPort.Finding(
		fmt.Sprintf("%s sends traffic to port %s, and its pods declare only %s.", phrase.Short(ref), phrase.And(numbers), declaredPorts(pods[0])),
		"The port that they really listen on is not known. If it is the declared one, correct the targetPort.", ref, s.exam.Index.RootOwner(pods[0]))
	finding.Causes = []report.Cause{report.ReasonUnknownTargetPort.Of(strings.Join(numbers, ","))}
	if len(indexes) == 1 {
		if correction := portCorrection(service, indexes[0], pods); correction != nil {
			finding.Remedy += " Try the Service first: if it answers today, this command would break it."
			prove.NotSimulated(correction).Attach(&finding, s.exam.Shell)
		}
	}
	return []report.Finding{finding}
}

func leadsTo(pod *corev1.Pod, port corev1.ServicePort, declared corev1.ContainerPort) bool {
	return declared.ContainerPort == targetNumber(pod, port) && endpoints.ProtocolOf(declared.Protocol) == endpoints.ProtocolOf(port.Protocol)
}

// declaresPorts goes by the template, since the ports of an injected sidecar say nothing of the program's own.
func (s *Services) declaresPorts(pod *corev1.Pod) bool {
	spec := &pod.Spec
	if template := cluster.SpecOf(s.exam.State.Controller(pod)).Template; template != nil {
		spec = &template.Spec
	}
	return len(spec.Containers) > 0 && len(spec.Containers[0].Ports) > 0
}

// privatePort matches the names of ports that are not for a Service's clients, and that may give them far too much.
var privatePort = regexp.MustCompile(`debug|jdwp|pprof|admin|manage|mgmt|health|probe`)

// portCorrection changes a targetPort to the only declared port that the Service does not use yet, or is nil. No
// simulation can tell whether that helps, since a program may listen on any port.
func portCorrection(service *corev1.Service, index int, pods []*corev1.Pod) action.Action {
	var unused []int32
	for _, declared := range lists.FlatMap(pods, endpoints.PortsOf) {
		used := slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return leadsTo(pods[0], port, declared) })
		sameProtocol := endpoints.ProtocolOf(declared.Protocol) == endpoints.ProtocolOf(service.Spec.Ports[index].Protocol)
		if !used && sameProtocol && !exporterPort.MatchString(declared.Name) && !privatePort.MatchString(declared.Name) {
			unused = lists.Distinct(unused, []int32{declared.ContainerPort})
		}
	}
	if len(unused) != 1 {
		return nil
	}
	patch := fmt.Sprintf(`[{"op":"replace","path":"/spec/ports/%d/targetPort","value":%d}]`, index, unused[0])
	return action.Patch{Object: cluster.RefOf(service), Type: types.JSONPatchType, Patch: patch}
}
