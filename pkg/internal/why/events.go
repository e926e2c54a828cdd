package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// eventIndex holds each object's events, oldest first.
type eventIndex map[types.UID][]*corev1.Event

func reporter(event *corev1.Event) string {
	return cmp.Or(event.ReportingController, event.Source.Component)
}

// latestEvent returns the pod's last event that is wanted, or nil.
func (a *asker) latestEvent(pod *corev1.Pod, wanted func(*corev1.Event) bool) *corev1.Event {
	if a.events == nil {
		a.events = eventIndex{}
		for _, event := range slices.SortedStableFunc(a.state.Events.All(), func(a, b *corev1.Event) int { return cluster.EventTime(a).Compare(cluster.EventTime(b)) }) {
			a.events[event.InvolvedObject.UID] = append(a.events[event.InvolvedObject.UID], event)
		}
	}
	for _, event := range slices.Backward(slices.Concat(a.events[""], a.events[pod.UID])) {
		if about := event.InvolvedObject; about.Kind == cluster.Pod.Kind && about.Name == pod.Name && event.Namespace == pod.Namespace && wanted(event) {
			return event
		}
	}
	return nil
}

func fromAutoscaler(event *corev1.Event) bool {
	return strings.Contains(reporter(event), "autoscaler") || strings.Contains(reporter(event), "karpenter") ||
		strings.Contains(event.Reason, "ScaleUp")
}

// autoscalerNote is what Cluster Autoscaler or Karpenter last said of any of the pods.
func (a *asker) autoscalerNote(pods []*corev1.Pod) string {
	for _, pod := range pods {
		if event := a.latestEvent(pod, fromAutoscaler); event != nil {
			return fmt.Sprintf("%s said %s ago: %s: %s", cmp.Or(reporter(event), "an autoscaler"), phrase.Age(a.state.Now, cluster.EventTime(event)), event.Reason, event.Message)
		}
	}
	return ""
}

// refusedAt is when the cluster's scheduler last refused the pod, or zero. The condition's own time is
// that of the first refusal, so an event is the better witness.
func (a *asker) refusedAt(pod *corev1.Pod) time.Time {
	if refusalOf(pod) == "" {
		return time.Time{}
	}
	if event := a.latestEvent(pod, func(e *corev1.Event) bool { return e.Reason == "FailedScheduling" && !fromAutoscaler(e) }); event != nil {
		return cluster.EventTime(event)
	}
	return cluster.PodCondition(pod, corev1.PodScheduled).LastTransitionTime.Time
}

func (a *asker) saidNote(g *group) string {
	if g.said == "" {
		return ""
	}
	when := ""
	if at := a.refusedAt(g.pods[0]); !at.IsZero() {
		when = " " + phrase.Age(a.state.Now, at) + " ago"
	}
	return fmt.Sprintf("The scheduler said%s: %s.", when, firstSentence(g.said))
}

// age is how long the pod has existed, or "" for one that does not yet.
func (a *asker) age(pod *corev1.Pod) string {
	if pod.CreationTimestamp.IsZero() || a.World.Predicted(pod) {
		return ""
	}
	return phrase.Age(a.state.Now, pod.CreationTimestamp.Time)
}
