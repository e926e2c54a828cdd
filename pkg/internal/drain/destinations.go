package drain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// returns reports whether a pod is replaced on a drained node, which it can be if it tolerates the cordon.
func (a *Assessment) returns(d whatif.Destination) bool {
	return d.Fate == report.FateMoves && slices.Contains(a.nodes, d.Replacement.Spec.NodeName)
}

// FaultyDestinations returns the nodes that report a problem, and take pods from the drained ones all the same. The
// scheduler heeds only taints, and most problems have none.
func FaultyDestinations(state *cluster.State, drained []string, destinations []whatif.Destination) []*corev1.Node {
	var faulty []*corev1.Node
	for _, d := range destinations {
		if d.Fate != report.FateMoves || slices.Contains(drained, d.Replacement.Spec.NodeName) {
			continue
		}
		if node := state.Nodes.Get("", d.Replacement.Spec.NodeName); node != nil && len(status.Problems(node)) > 0 {
			faulty = append(faulty, node)
		}
	}
	return lists.Distinct(faulty)
}

// FaultyDestinations are those of this drain.
func (a *Assessment) FaultyDestinations() []*corev1.Node {
	return FaultyDestinations(a.before.State(), a.nodes, a.Destinations)
}

// Caveat says in a clause what is amiss with where the pods would go, or is "".
func (a *Assessment) Caveat(namespace string) string {
	var clauses []string
	if faulty := a.FaultyDestinations(); len(faulty) > 0 {
		problem := status.Problems(faulty[0])[0]
		clauses = append(clauses, fmt.Sprintf("pods would go to %s, which reports %s=%s (cordon it first)",
			faulty[0].Name, problem.Type, problem.Status))
	}
	var returning []report.Ref
	for _, d := range lists.Filter(a.Destinations, a.returns) {
		returning = append(returning, cluster.RefOf(d.Pod))
	}
	if count := len(returning); count > 0 {
		clauses = append(clauses, fmt.Sprintf("%s %s the cordon and would come back",
			phrase.Few(phrase.ShortsFrom(namespace, returning)), phrase.Agree(count, "tolerates", "tolerate")))
	}
	return strings.Join(clauses, ", and ")
}
