package cluster

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Scope is what a question is about.
type Scope struct {
	// Targets are the objects that were named. With none, the question is about the whole Namespace.
	Targets []report.Ref
	// Namespace is "" for all of them.
	Namespace string
	// Selector narrows the pods in question. It is nil without -l.
	Selector labels.Selector
}

// Selects reports whether a pod with these labels passes the scope's selector.
func (s Scope) Selects(podLabels map[string]string) bool {
	return s.Selector == nil || s.Selector.Matches(labels.Set(podLabels))
}
