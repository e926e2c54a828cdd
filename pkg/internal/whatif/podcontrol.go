package whatif

import (
	"cmp"
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/controller"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// podControl creates and deletes pods for the workloads' controllers, during one Settle.
type podControl struct {
	store *store
	pods  podLifecycle
	kueue *queues.Index
	// at is when the change was made that the current controller acts on.
	at       time.Time
	admitted map[types.UID]*corev1.Pod
	created  int
	// progress is set when anything has happened in this round.
	progress bool
	// short holds the workloads that wanted more pods than they could create, and whether maxWaiting was why.
	short map[report.Ref]bool
	// growing holds the pod that each ordered StatefulSet last created, if that is its highest.
	growing map[types.UID]*corev1.Pod
}

// admittedPod returns the pod whose memory all of a controller's new pods share, or nil if admission refuses it.
func (c *podControl) admittedPod(ctx context.Context, owner cluster.Object) *corev1.Pod {
	if pod, found := c.admitted[owner.GetUID()]; found {
		return pod
	}
	state := c.store.state
	dryRun := c.store.applied[state.RootOwner(owner)]
	pod, err := c.admitNext(ctx, owner, dryRun)
	switch {
	case err != nil:
		pod = nil
	case dryRun.refusal != "":
		pod = nil
		c.store.put(&corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: string(owner.GetUID())},
			InvolvedObject: corev1.ObjectReference{Name: owner.GetName(), UID: owner.GetUID()},
			Reason:         controller.FailedCreatePodReason, Message: dryRun.refusal,
			LastTimestamp: metav1.NewTime(c.store.now),
		})
	case dryRun.injection == nil && c.store.origin.refusesPodsOf(state, owner):
		pod = nil
	default:
		pod = c.kueue.Flavored(ctx, owner, pod)
	}
	c.admitted[owner.GetUID()] = pod
	return pod
}

func (c *podControl) admitNext(ctx context.Context, owner cluster.Object, dryRun application) (*corev1.Pod, error) {
	state := c.store.state
	origin := c.store.origin
	if dryRun.injection != nil {
		return admission.AdmitNext(ctx, state, owner, *dryRun.injection)
	}
	if read := origin.withSameTemplate(owner); read != nil && !c.store.admissionChanged {
		return origin.nextPodOf(ctx, read)
	}
	return admission.AdmitNext(ctx, state, owner, origin.injection(ctx, owner, state.Controller(owner)))
}

// burst is how many more pods a workload that has these may create in this round.
func (c *podControl) burst(owner report.Ref, pods []*corev1.Pod) int {
	allowed := maxWaiting + len(c.store.replacements.awaited[owner])
	for _, pod := range pods {
		// A pod that names its node is never refused, so nothing else would stop their number.
		unscheduled := cluster.Waiting(pod) || cluster.CreatedWithNodeName(pod)
		if unscheduled && simulated(pod) && c.store.replacements.originals[nameOf(pod)] == nil {
			allowed--
		}
	}
	return min(allowed, maxCreated-c.created)
}

// create makes a pod like the given one, unless that is nil or a quota refuses it. One without a name gets one.
func (c *podControl) create(owner report.Ref, like *corev1.Pod) *corev1.Pod {
	if like == nil {
		c.short[owner] = false
		return nil
	}
	pod := *like
	quotas, err := admission.Charge(c.store.state, &pod)
	if err != nil {
		c.short[owner] = false
		return nil
	}
	putAll(c.store, quotas)
	if pod.Name == "" {
		pod.Name = c.store.generateName(cluster.Pod, pod.Namespace, pod.GenerateName)
	}
	c.store.identify(&pod, c.at)
	c.created++
	c.progress = true
	return c.pods.create(&pod)
}

// delete terminates a pod that its controller will make again once it is gone.
func (c *podControl) delete(pod *corev1.Pod) {
	if pod.DeletionTimestamp == nil {
		c.pods.terminate(pod)
		c.notify(pod)
	}
}

// notify tells a pod's controller that it was placed or has gone.
func (c *podControl) notify(pod *corev1.Pod) {
	c.progress = true
	owner, _ := c.store.ownerOf(pod)
	// A DaemonSet looks at every node, which is worth it only if it has something left to do.
	if set, daemon := c.store.state.Get(owner).(*appsv1.DaemonSet); daemon && cluster.Active(pod) && !updating(set) {
		return
	}
	if owner != (report.Ref{}) {
		c.requeue(owner)
	}
}

// requeue has a workload synced again, as of the change that started its work.
func (c *podControl) requeue(owner report.Ref) {
	c.store.enqueueAt(owner, cmp.Or(c.store.applied[owner].at, c.store.now))
}

// satisfied stops awaiting replacements from a workload that has created all that it wants.
func (c *podControl) satisfied(owner report.Ref) {
	if _, short := c.short[owner]; !short {
		delete(c.store.replacements.awaited, owner)
	}
}

// replaceByCopies stands in for a controller that is not modelled or was not read.
func (c *podControl) replaceByCopies(owner report.Ref) {
	for _, displaced := range c.store.replacements.awaited[owner] {
		pod := workload.CopyOf(displaced)
		if displaced.GenerateName == "" || displaced.Labels[appsv1.StatefulSetPodNameLabel] != "" {
			pod.Name = displaced.Name
		}
		if pod.Name == "" || c.store.state.Pods.Get(pod.Namespace, pod.Name) == nil {
			c.create(owner, pod)
		}
	}
}
