package queues

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Gangs returns the PodGroups of a workload's waiting pods that have yet to place as many as they need, and those
// that keep it from making any.
func (x *Index) Gangs(ref report.Ref, pods []*corev1.Pod) (holds []*Hold) {
	x.readOwners()
	ungated := func(pod *corev1.Pod) bool { return cluster.Waiting(pod) && len(pod.Spec.SchedulingGates) == 0 }
	candidates := lists.Filter(pods, ungated)
	for _, waiting := range lists.Group(candidates, cluster.PodGroupOf) {
		if group := cluster.PodGroupOf(waiting[0]); group != (report.Ref{}) {
			if hold := x.gangOf(group, ref, waiting); hold != nil {
				holds = append(holds, hold)
			}
		}
	}
	for _, obj := range slices.Concat(x.owned[ref], x.below[ref]) {
		if group, is := obj.(*crd.PodGroup); is && x.withholdsPods(group) {
			holds = append(holds, x.gangOf(cluster.RefOf(group), ref, nil))
		}
	}
	return merged(holds)
}

// withholdsPods reports whether Volcano has refused a group before it has any pod. Its Jobs make none until then.
func (x *Index) withholdsPods(group *crd.PodGroup) bool {
	ref := cluster.RefOf(group)
	return cluster.VolcanoPodGroup.Is(ref) && group.Status.Phase == "Pending" && group.DeletionTimestamp == nil &&
		len(x.membersOf(ref)) == 0 && len(x.said(group)) > 0 && len(group.OwnerReferences) > 0 &&
		cluster.KindOf(x.state.Controller(group)) == nil
}

func (x *Index) membersOf(group report.Ref) []*corev1.Pod {
	if x.members == nil {
		x.members = map[report.Ref][]*corev1.Pod{}
		for pod := range x.state.Pods.All() {
			if ref := cluster.PodGroupOf(pod); ref != (report.Ref{}) {
				x.members[ref] = append(x.members[ref], pod)
			}
		}
	}
	return x.members[group]
}

// gangOf returns nil if the pods are scheduled one by one, as they are once enough of the group have nodes.
func (x *Index) gangOf(ref, subject report.Ref, waiting []*corev1.Pod) *Hold {
	h := &Hold{Subject: subject, Waiting: waiting, Hold: report.Hold{Reason: report.GroupWaiting, Object: ref}}
	kind := cluster.CustomKindNamed(cluster.GroupKind(ref))
	active := lists.Filter(x.membersOf(ref), cluster.Active)
	h.Members = len(active)
	group, found := x.state.Get(ref).(*crd.PodGroup)
	switch {
	case !found && !x.state.Knows(kind, ref.Namespace):
		h.Unread = []*cluster.Kind{kind}
		return h
	case !found:
		h.Reason = report.GroupMissing
		return h
	}
	h.MinMembers = cmp.Or(group.Spec.MinMember, group.Spec.SchedulingPolicy.Gang.MinCount)
	h.Queue = group.Spec.Queue
	h.Said = x.said(group)
	if kind == cluster.VolcanoPodGroup {
		// Volcano counts the members that have done their work.
		h.Members += lists.Count(x.membersOf(ref), func(pod *corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodSucceeded
		})
	}
	unplaced := lists.Filter(active, cluster.Waiting)
	short := h.MinMembers - (h.Members - len(unplaced))
	if len(waiting) == 0 {
		return h
	}
	if short <= 0 {
		return nil
	}
	for _, pod := range lists.First(unplaced, short) {
		h.Sets = append(h.Sets, PodSet{pod, 1})
	}
	if h.Members < h.MinMembers {
		h.Reason = report.GroupIncomplete
		h.Sets = append(h.Sets, PodSet{waiting[0], h.MinMembers - h.Members})
	}
	return h
}

// Reported reports whether a scheduler has had something to say of the pod's group.
func (x *Index) Reported(pod *corev1.Pod) bool {
	group, found := x.state.Get(cluster.PodGroupOf(pod)).(*crd.PodGroup)
	return found && (len(group.Status.Conditions) > 0 || len(x.said(group)) > 0)
}

// said returns a group's last event of each type, and then its last refusal among its conditions. Volcano gives
// the cause in a Normal event, and only the count of members in a Warning and in the condition.
func (x *Index) said(group *crd.PodGroup) (said []report.Event) {
	for _, eventType := range []string{corev1.EventTypeNormal, corev1.EventTypeWarning} {
		for _, event := range slices.Backward(x.eventsOf(group)) {
			if event.Type == eventType {
				said = append(said, report.Event{
					Reporter: cmp.Or(event.ReportingController, event.Source.Component), Reason: event.Reason,
					Message: event.Message, Time: metav1.NewTime(cluster.EventTime(event)).Rfc3339Copy(),
				})
				break
			}
		}
	}
	for _, c := range slices.Backward(slices.Concat(group.Status.Conditions, group.Status.SchedulingConditions)) {
		if strings.HasPrefix(c.Type, "Unschedulable") && c.Status != metav1.ConditionFalse ||
			strings.HasSuffix(c.Type, "Scheduled") && c.Status == metav1.ConditionFalse {
			for _, reason := range c.Reasons {
				said = append(said,
					report.Event{Reason: reason.Reason, Message: reason.Message, Time: c.LastTransitionTime})
			}
			said = append(said, report.Event{Reason: c.Reason, Message: c.Message, Time: c.LastTransitionTime})
			break
		}
	}
	said = lists.Except(said, func(e report.Event) bool { return e.Message == "" })
	return lists.DistinctBy(said, func(e report.Event) string { return strings.TrimSpace(e.Message) })
}

// eventsOf returns a group's refusals, oldest first.
func (x *Index) eventsOf(group *crd.PodGroup) []*corev1.Event {
	key := func(namespace, name string) report.Ref { return report.Ref{Namespace: namespace, Name: name} }
	if x.events == nil {
		x.events = map[report.Ref][]*corev1.Event{}
		for event := range x.state.Events.All() {
			if cluster.RefusesPodGroup(event) {
				ref := key(event.Namespace, event.InvolvedObject.Name)
				x.events[ref] = append(x.events[ref], event)
			}
		}
	}
	events := lists.Filter(x.events[key(group.Namespace, group.Name)], func(event *corev1.Event) bool {
		return event.InvolvedObject.UID == "" || event.InvolvedObject.UID == group.UID
	})
	slices.SortStableFunc(events, func(a, b *corev1.Event) int {
		return cluster.EventTime(a).Compare(cluster.EventTime(b))
	})
	return events
}
