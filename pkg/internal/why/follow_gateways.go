package why

import (
	"cmp"
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// withGateways adds what the gateways of a route say against it. Its pods may all be ready, and get no traffic.
func (f follower) withGateways(l lead, route *crd.Route) lead {
	if f.supposed {
		return l
	}
	backendMissing := len(l.findings) > 0
	var refusals []string
	var causes []report.Cause
	for _, parent := range route.Status.Parents {
		refused := "it"
		c := parent.Failing("Accepted", route.Generation)
		if c == nil && !backendMissing {
			refused = "a backend"
			c = parent.Failing("ResolvedRefs", route.Generation)
		}
		if c != nil {
			reason := cmp.Or(c.Reason, "no reason given")
			refusals = append(refusals, fmt.Sprintf("gateway %s refuses %s (%s)", parent.ParentRef.Name, refused, reason))
			causes = append(causes, report.ReasonRouteRefused.Of(c.Reason))
		}
	}
	if len(refusals) == 0 {
		return l
	}
	ref := cluster.RefOf(route)
	message := fmt.Sprintf("%s does not work as written: %s.", phrase.Short(ref), phrase.Few(lists.Distinct(refusals)))
	finding := report.RouteRefused.Finding(message,
		"Read the message in its status. The gateway's listener must allow the route, and a backend in another namespace needs a ReferenceGrant.", ref)
	finding.Causes = lists.Distinct(causes)
	finding.Commands = []string{f.shell.On("describe", ref)}
	if len(refusals) < len(route.Status.Parents) {
		finding.Severity = report.Warning
	}
	l.findings = append(l.findings, finding)
	if l.down {
		l.Summary = message + " " + l.Summary
		return l
	}
	// Services that are up would only bury it.
	l.Summary = message
	if finding.Severity == report.Error {
		l.LeadsTo = nil
	}
	return l
}
