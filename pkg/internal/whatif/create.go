package whatif

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kubernetes/pkg/controller"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// mouldOf returns the admitted pod whose memory all of a controller's new pods share, or nil if they are refused.
func (r *run) mouldOf(ctx context.Context, owner cluster.Object) *corev1.Pod {
	if pod, found := r.moulds[owner.GetUID()]; found {
		return pod
	}
	pod, err := workload.Admit(ctx, r.state, workload.PodOf(owner))
	server, asked := r.admissions[r.state.Top(owner)]
	switch {
	case err != nil || !asked && r.refusedByServer(owner):
		pod = nil
	case server.refusal != "":
		pod = nil
		r.store(&corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: string(owner.GetUID())},
			InvolvedObject: corev1.ObjectReference{Name: owner.GetName(), UID: owner.GetUID()},
			Reason:         controller.FailedCreatePodReason, Message: server.refusal, LastTimestamp: metav1.NewTime(r.now),
		})
	case asked:
		pod = server.injection.Into(owner, pod)
	default:
		pod = r.origin.injection(ctx, owner, r.state.Controller(owner)).Into(owner, pod)
	}
	r.moulds[owner.GetUID()] = pod
	return pod
}

// refusedByServer reports whether something that is not modelled, such as a webhook, refuses a controller's
// pods now, and no change has been made that could move it.
func (r *run) refusedByServer(owner cluster.Object) bool {
	before := r.origin.state.Get(cluster.RefOf(owner))
	if before == nil || !sameTemplate(before, owner) {
		return false
	}
	wanted, _ := workload.Wanted(r.origin.state, cluster.RefOf(before))
	return len(active(r.origin.index().pods[before.GetUID()])) < wanted && workload.ReportedRefusal(r.origin.state, before) != ""
}

// allowance is how many more pods a workload that has these may create in this round.
func (r *run) allowance(unit report.Ref, pods []*corev1.Pod) int {
	allowed := maxWaiting + len(r.owed[unit])
	for _, pod := range pods {
		// A pod that names its node is never refused, so nothing else would stop their number.
		if _, replacement := r.replaces[nameOf(pod)]; simulated(pod) && !replacement && (cluster.Waiting(pod) || cluster.CreatedWithNodeName(pod)) {
			allowed--
		}
	}
	return min(allowed, maxCreated-r.created)
}

// create makes a pod like the given one, unless that is nil or a quota refuses it. One without a name gets one.
func (r *run) create(unit report.Ref, like *corev1.Pod) *corev1.Pod {
	if like == nil {
		r.short[unit] = false
		return nil
	}
	pod := *like
	quotas, err := workload.Charge(r.state, &pod)
	if err != nil {
		r.short[unit] = false
		return nil
	}
	storeAll(r.World, quotas)
	if pod.Name == "" {
		pod.Name = r.freeName(cluster.Pod, pod.Namespace, pod.GenerateName)
	}
	r.identify(&pod, r.at)
	r.created, r.progress = r.created+1, true
	return r.launch(&pod)
}

// launch stores a new pod with its claims. If it names its node, it starts there without the scheduler.
func (w *World) launch(pod *corev1.Pod) *corev1.Pod {
	w.makeClaims(pod)
	if pod.Spec.NodeName != "" && w.up(pod.Spec.NodeName) {
		pod = started(pod, pod.CreationTimestamp.Time)
	}
	w.store(pod)
	w.repay(pod)
	return pod
}

// repay takes a new pod for the replacement of one that its workload lost, if there is one that it can be.
func (w *World) repay(pod *corev1.Pod) {
	unit, _ := w.unitOf(pod)
	owed := w.owed[unit]
	i := slices.IndexFunc(owed, func(lost *corev1.Pod) bool {
		return lost.Name == pod.Name || !cluster.StatefulSet.Is(unit) && (!cluster.DaemonSet.Is(unit) || daemonNode(lost) == daemonNode(pod))
	})
	if i < 0 {
		return
	}
	w.replaces[nameOf(pod)] = owed[i]
	if w.owed[unit] = owed[i+1:]; i > 0 {
		w.owed[unit] = slices.Concat(owed[:i], owed[i+1:])
	}
	if len(w.owed[unit]) == 0 {
		delete(w.owed, unit)
	}
}

// freeName returns a name that no real object would have been given: the prefix, "new" and a number.
func (w *World) freeName(kind *cluster.Kind, namespace, prefix string) string {
	const suffixRoom = len("new123456")
	prefix = prefix[:min(len(prefix), validation.DNS1123SubdomainMaxLength-suffixRoom)]
	for counter := kind.Ref(namespace, prefix).String(); ; {
		w.named[counter]++
		if name := fmt.Sprintf("%snew%d", prefix, w.named[counter]); w.state.Get(kind.Ref(namespace, name)) == nil {
			return name
		}
	}
}

func active(pods []*corev1.Pod) []*corev1.Pod { return lists.Filter(pods, cluster.Active) }

func (w *World) activePods(owner cluster.Object) []*corev1.Pod {
	return active(w.pods.of(owner.GetUID()))
}

// count is in the type of a status field.
func count(pods []*corev1.Pod, holds func(*corev1.Pod) bool) int32 {
	return int32(lists.Count(pods, holds))
}
