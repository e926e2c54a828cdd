package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// comingFinding reports pods for which a machine has been asked for, through these NodeClaims if there are any.
func (s Scaling) comingFinding(w *Workload, pods []*corev1.Pod, claims []report.Ref) report.Finding {
	return w.finding(report.NodeComing, pods, s.Summary(), "Wait for it.", claims...)
}

// Growth is the nodes that a pool adds in a what-if, for some pods.
type Growth struct {
	Pool  *autoscaling.Pool
	Nodes int
	Pods  []*corev1.Pod
	// Unseen is what those nodes must offer, and no node of the pool has shown.
	Unseen []string
}

// Finding reports the growth to a reader who is looking at namespace.
func (g Growth) Finding(state *cluster.State, namespace string) report.Finding {
	var rootOwners []report.Ref
	for _, pod := range g.Pods {
		rootOwners = append(rootOwners, state.RootOwner(pod))
	}
	rootOwners = lists.Distinct(rootOwners)
	message := fmt.Sprintf("%s would add %s for %s, if the cloud has the capacity%s.", g.Pool,
		phrase.Count(g.Nodes, "node"), phrase.Few(phrase.ShortsFrom(namespace, rootOwners)),
		phrase.Prefixed(" and offers ", phrase.And(g.Unseen)))
	return report.NodeComing.Finding(message,
		"Pods wait while a node starts; --autoscale=false shows the cluster without new ones.",
		lists.Distinct(cluster.RefsOf(g.Pods), rootOwners)...)
}
