package source

import "github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"

// KindTyped returns the one of cluster.Kinds that a word such as deploy or deployments.apps names, or nil.
func KindTyped(word string) *cluster.Kind {
	r, _ := knownType(word)
	return cluster.KindNamed(r.GroupKind())
}
