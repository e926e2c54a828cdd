package status

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// operated reads the status that an operator has written on its own object.
func (o *Observer) operated(obj cluster.Object) Observation {
	c := cluster.OperatorConditionOf(obj)
	if c == nil || obj.GetDeletionTimestamp() != nil {
		return Observation{}
	}
	ref := cluster.RefOf(obj)
	pods := o.index.Pods(ref)
	// What is scaled to zero, or has done its work, is not ready either.
	if len(pods)+len(o.index.Children(ref)) > 0 && o.replicasOf(ref).Wanted == 0 {
		return Observation{}
	}
	step, waits := o.lastStep(pods)
	step = latest(step, cmp.Or(c.LastTransitionTime.Time, obj.GetCreationTimestamp().Time))
	if waits || within(o.state.Now, step, operatorPatience) {
		return passing(report.ReasonReconciling, "")
	}
	return troubled(obj, report.ReasonOperatorCondition, c.LastTransitionTime.Time, quote(c.Type+"="+string(c.Status), c.Reason))
}

// Missed counts those of an owner's pods that it has lost and not replaced, if it does not say how many it wants.
// Such an owner is taken to want these, beside the active ones.
func (o *Observer) Missed(owner report.Ref, pods []*corev1.Pod) int {
	if cluster.Pod.Is(owner) || o.state.Gone[owner] || len(o.Controllers(owner)) > 0 {
		return 0
	}
	return lists.Count(pods, func(pod *corev1.Pod) bool { return !cluster.Active(pod) && o.Pod(pod).Troubled() })
}

// loss is a pod that has stopped, or was evicted from a node that does not answer.
type loss struct {
	pod *corev1.Pod
	// earliest is when a pod that replaces it can have been made.
	earliest time.Time
}

func (o *Observer) lossOf(pod *corev1.Pod) (_ loss, isLost bool) {
	var lost time.Time
	switch {
	case pod.DeletionTimestamp == nil && cluster.Finished(pod) && !completed(pod):
		lost = stoppedAt(pod)
	case pod.DeletionTimestamp != nil && !cluster.Finished(pod) && o.state.Unreachable(pod.Spec.NodeName):
		outage, _ := cluster.OutageOf(o.state.Nodes.Get("", pod.Spec.NodeName))
		lost = outage.Since
	default:
		return loss{}, false
	}
	created := pod.CreationTimestamp.Time
	if lost.Before(created) && cluster.PodCondition(pod, corev1.PodReady) != nil {
		// It has run, and it is not known for how long. The pods that were made right after it are its siblings.
		return loss{pod, created.Add(createPatience)}, true
	}
	return loss{pod, latest(lost, created.Add(time.Second))}, true
}

// replacedOf names the lost pods of an operator for which it has made another since. An operator does not say how many
// pods it wants, so nothing else can show that it lacks none. Each new pod stands for only one.
func (o *Observer) replacedOf(owner report.Ref) sets.Set[string] {
	return o.replaced.Get(owner, func() sets.Set[string] {
		var losses []loss
		var creations []time.Time
		for _, pod := range o.index.Pods(owner) {
			l, isLost := o.lossOf(pod)
			if isLost {
				losses = append(losses, l)
			}
			if isLost || cluster.Active(pod) || completed(pod) {
				creations = append(creations, pod.CreationTimestamp.Time)
			}
		}
		slices.SortStableFunc(losses, func(a, b loss) int { return a.earliest.Compare(b.earliest) })
		slices.SortFunc(creations, time.Time.Compare)
		replaced := sets.New[string]()
		for _, created := range creations {
			if len(losses) > 0 && !created.Before(losses[0].earliest) {
				replaced.Insert(losses[0].pod.Name)
				losses = losses[1:]
			}
		}
		return replaced
	})
}
