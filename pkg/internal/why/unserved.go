package why

import (
	"cmp"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

const (
	leaseNamespace = metav1.NamespaceSystem
	schedulerLease = "kube-scheduler"
	// firstTry is how long a working scheduler may take to get to a new pod.
	firstTry = 5 * time.Second
)

// unserved says why no scheduler will look at a pod that is ready for one, or returns "".
func (a *asker) unserved(pod *corev1.Pod) string {
	if cluster.ReportedOn(pod) || len(pod.Spec.SchedulingGates) > 0 || a.World.Predicted(pod) {
		return ""
	}
	name := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
	builtIn := a.World.Scheduler().HasProfile(name)
	lease := a.state.Leases.Get(leaseNamespace, name)
	if lease == nil && builtIn {
		lease = a.state.Leases.Get(leaseNamespace, schedulerLease)
	}
	if ended := leaseEnd(lease); !ended.IsZero() && ended.Before(a.state.Now) {
		return fmt.Sprintf("the lease of %s (%s/%s) ran out %s ago", name, leaseNamespace, lease.Name, phrase.Age(a.state.Now, ended))
	}
	if builtIn || lease != nil || a.state.Now.Sub(pod.CreationTimestamp.Time) <= firstTry || a.World.Served(name) {
		return ""
	}
	return "nothing is known to serve schedulerName " + name
}

func leaseEnd(lease *coordinationv1.Lease) time.Time {
	if lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second)
}
