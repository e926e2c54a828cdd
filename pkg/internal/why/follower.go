package why

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// follower finds what an object without pods of its own leads to. It writes nothing into the report.
type follower struct {
	state *cluster.State
	world *whatif.World
	shell kubectl.Shell
	exam  *diagnose.Examiner
	// supposed is set under a what-if, where the statuses that were read no longer hold.
	supposed bool
}

func (f follower) leadOf(ctx context.Context, target report.Ref) (l lead, isLead bool) {
	obj := f.state.Get(target)
	switch obj := obj.(type) {
	case nil:
		return l, false
	case *policyv1.PodDisruptionBudget:
		return f.followBudget(obj), true
	case *corev1.PersistentVolumeClaim:
		return f.followClaim(obj), true
	case *corev1.ResourceQuota:
		return f.followQuota(ctx, obj), true
	case *networkingv1.Ingress:
		return f.withAddress(f.followRoutes(obj), obj), true
	case *crd.Route:
		return f.withGateways(f.followRoutes(obj), obj), true
	}
	if slices.Contains(cluster.RouteKinds, cluster.KindOf(obj)) {
		return f.followRoutes(obj), true
	}
	for _, autoscaler := range f.state.PodAutoscalers(target.Namespace) {
		if autoscaler.Object == obj || autoscaler.HPA != nil && cluster.RefOf(autoscaler.HPA) == target {
			return f.followAutoscaler(autoscaler), true
		}
	}
	return l, false
}
