package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// SelectsNothing reports an object that finds nothing to work on. The effect follows its name.
func SelectsNothing(ref report.Ref, effect, cause, remedy string, objects ...report.Ref) report.Finding {
	return report.SelectsNothing.Explained(phrase.Short(ref)+" "+effect+".", cause, remedy, objects...)
}

// selectsNothing reports a Service that matches no pod or template, and any that it would match in another namespace.
func (s *Services) selectsNothing(service report.Ref, selector labels.Selector) report.Finding {
	message := fmt.Sprintf("%s has no endpoints: no pod or template matches %s.", phrase.Short(service),
		selectors.Written(selector))
	matching := func(namespace string) []*corev1.Pod { return s.Endpoints().Selectors().Matching(namespace, selector) }
	if others := lists.FlatMap(s.exam.State.Pods.Namespaces(), matching); len(others) > 0 {
		message += fmt.Sprintf(" %s does, but a Service selects only in its own namespace.",
			phrase.ShortFrom(service.Namespace, s.exam.Index.RootOwner(others[0])))
	}
	return report.SelectsNothing.Finding(message, "Correct the selector, or delete it if its workload is gone.", service)
}
