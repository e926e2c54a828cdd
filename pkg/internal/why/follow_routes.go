package why

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// followRoutes leads from an Ingress or a route to its Services.
func (f follower) followRoutes(from cluster.Object) lead {
	var l lead
	state := f.state
	routes := cluster.RoutesOf(from)
	broken := diagnose.BrokenRoutes(state, routes)
	l.findings = diagnose.MissingBackends(state, broken)
	var unserved []cluster.Route
	for _, route := range routes {
		service := state.Services.Get(route.Service.Namespace, route.Service.Name)
		if service == nil || slices.Contains(broken, route) {
			continue
		}
		l.LeadsTo = lists.Distinct(l.LeadsTo, []report.Ref{route.Service})
		if f.exam.Services.Endpoints().Unserved(service) {
			unserved = append(unserved, route)
		}
	}
	// Where some routes are down, the Services that are up would only bury that.
	if len(broken)+len(unserved) > 0 {
		l.LeadsTo = servicesOf(unserved)
		l.down = true
	}
	for _, service := range servicesOf(unserved) {
		l.unlessTold = append(l.unlessTold, diagnose.RoutedToNothing(service, cluster.RefOf(from)))
	}
	l.Summary = f.routesSummary(from, routes, broken, unserved)
	return l
}

func servicesOf(routes []cluster.Route) []report.Ref {
	services := lists.Map(routes, func(route cluster.Route) report.Ref { return route.Service })
	return lists.Distinct(services)
}

func (f follower) routesSummary(from cluster.Object, routes, broken, unserved []cluster.Route) string {
	name := phrase.Short(cluster.RefOf(from))
	named := func(routes []cluster.Route) string {
		return phrase.Few(phrase.ShortsFrom(from.GetNamespace(), servicesOf(routes)))
	}
	down := slices.Concat(broken, unserved)
	switch {
	case len(routes) == 0:
		return name + " routes to no Service."
	case len(down) == 0:
		return fmt.Sprintf("%s routes to %s.", name, named(routes))
	}
	var faults []string
	if len(broken) > 0 {
		missing := lists.Map(broken, f.missingPart)
		missing = lists.Distinct(missing)
		faults = append(faults, "to "+phrase.Few(missing)+", which "+phrase.Agree(len(missing), "is", "are")+" not there")
	}
	if len(unserved) > 0 {
		faults = append(faults, "to "+named(unserved)+", with no ready endpoint")
	}
	addresses := lists.Map(down, addressOf)
	addresses = lists.Distinct(addresses)
	verdict := phrase.Agree(len(addresses), "is", "are") + " down"
	// A route of the Gateway API may share one address among several backends.
	stillServed := func(route cluster.Route) bool {
		return !slices.Contains(down, route) && slices.Contains(addresses, addressOf(route))
	}
	if slices.ContainsFunc(routes, stillServed) {
		verdict = phrase.Agree(len(addresses), "is", "are") + " partly down"
	}
	if slices.Equal(addresses, []string{anyAddress}) && len(down) == len(routes) {
		return fmt.Sprintf("%s is down: it routes %s.", name, phrase.And(faults))
	}
	return fmt.Sprintf("%s %s: %s routes %s.", phrase.Few(addresses), verdict, name, phrase.And(faults))
}

// missingPart names the Service of a broken route, or only its port if the Service exists.
func (f follower) missingPart(route cluster.Route) string {
	service := phrase.ShortFrom(route.From.Namespace, route.Service)
	if f.state.Get(route.Service) == nil {
		return service
	}
	return "port " + route.Port.String() + " of " + service
}

// anyAddress is that of a route with no host and no path.
const anyAddress = "*/"

func addressOf(route cluster.Route) string {
	return cmp.Or(route.Host, "*") + cmp.Or(route.Path, "/")
}
