package diagnose

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func noReadyEndpoints(service report.Ref, cause report.Cause, message, remedy string, others []report.Ref) report.Finding {
	finding := report.NoReadyEndpoints.Finding(message, remedy, append([]report.Ref{service}, others...)...)
	finding.Causes = []report.Cause{cause}
	return finding
}

// RoutedToNothing reports a Service that has no ready endpoint, while an Ingress or a route sends traffic to it.
func RoutedToNothing(service, route report.Ref) report.Finding {
	message := fmt.Sprintf("%s has no ready endpoint, and %s sends traffic to it.",
		phrase.ShortFrom(route.Namespace, service), phrase.Short(route))
	return noReadyEndpoints(service, report.Cause{Reason: report.ReasonNoEndpoints}, message,
		"Give it pods, or remove the route.", []report.Ref{route})
}

// LosesAllPods reports a Service whose pods all go with some nodes. name is what the answer calls it.
func LosesAllPods(service report.Ref, name string) report.Finding {
	message := name + " loses all of its pods, and nothing replaces them."
	return noReadyEndpoints(service, report.Cause{Reason: report.ReasonNoEndpoints}, message,
		"Run its pods under a controller, and also on other nodes.", nil)
}
