package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// BrokenRoutes returns those of routes whose Service or port is known not to be there.
func BrokenRoutes(state *cluster.State, routes []cluster.Route) []cluster.Route {
	return lists.Filter(routes, func(route cluster.Route) bool {
		service := state.Services.Get(route.Service.Namespace, route.Service.Name)
		if service == nil {
			return state.Knows(cluster.Service, route.Service.Namespace)
		}
		return !route.Reaches(service)
	})
}

// MissingBackends has one finding for each Service that some BrokenRoutes lead to.
func MissingBackends(state *cluster.State, broken []cluster.Route) []report.Finding {
	var findings []report.Finding
	for _, routes := range lists.Group(broken, func(route cluster.Route) report.Ref { return route.Service }) {
		findings = append(findings, missingBackend(state, routes))
	}
	return findings
}

func missingBackend(state *cluster.State, routes []cluster.Route) report.Finding {
	ref := routes[0].Service
	from := lists.Map(routes, func(route cluster.Route) report.Ref { return route.From })
	from = lists.Distinct(from)
	objects := append([]report.Ref{ref}, from...)
	senders := phrase.Few(phrase.ShortsFrom(ref.Namespace, from))
	send := phrase.Agree(len(from), "sends", "send")

	service := state.Services.Get(ref.Namespace, ref.Name)
	if service == nil {
		remedy := "Create the Service, or correct its name in the backend."
		if nearest, found := phrase.Nearest(ref.Name, cluster.Names(state.Services.In(ref.Namespace))); found {
			remedy = "If svc/" + nearest + " is meant, correct its name in the backend."
		}
		message := fmt.Sprintf("%s %s traffic to %s, which does not exist.", senders, send, phrase.Short(ref))
		return backendFinding(report.ReasonServiceMissing.Of(ref.Name), message, remedy, objects)
	}
	wanted := lists.Map(routes, func(route cluster.Route) string { return route.Port.String() })
	wanted = lists.Distinct(wanted)
	summary := fmt.Sprintf("%s %s traffic to port %s of %s, which has no such port.", senders, send, phrase.And(wanted), phrase.Short(ref))
	ports := cmp.Or(phrase.Few(lists.Map(service.Spec.Ports, servicePortWords)), "none")
	finding := backendFinding(report.ReasonPortMissing.Of(strings.Join(wanted, ",")), summary+" It has "+ports+".",
		"Give the Service that port, or make the backend use one that it has.", objects)
	finding.Summary = summary
	return finding
}

func backendFinding(cause report.Cause, message, remedy string, objects []report.Ref) report.Finding {
	finding := report.BackendMissing.Finding(message, remedy, objects...)
	finding.Causes = []report.Cause{cause}
	return finding
}

func servicePortWords(port corev1.ServicePort) string {
	number := portWords(fmt.Sprint(port.Port), port.Protocol)
	if port.Name == "" {
		return number
	}
	return fmt.Sprintf("%s (%s)", port.Name, number)
}
