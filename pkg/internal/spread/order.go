package spread

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// checkOrder looks at each Service that selects the subject's pods, and may have come after them.
func (k *serviceChecker) checkOrder(s *subject) {
	services := []*corev1.Service{s.service}
	selected := map[*corev1.Service][]*corev1.Pod{s.service: s.replicas}
	if s.service == nil {
		for _, pod := range s.replicas {
			for _, service := range k.endpoints.Selectors().Services(pod) {
				services = append(services, service)
				selected[service] = append(selected[service], pod)
			}
		}
	}
	for _, service := range lists.Distinct(services) {
		if service == nil || service.Spec.Type == corev1.ServiceTypeExternalName || len(service.Spec.Selector) == 0 {
			continue
		}
		if !isAudit(k.q) {
			k.noteOrder(s, service, selected[service])
		}
		if service.Spec.ClusterIP != corev1.ClusterIPNone {
			k.checkVariables(s, service, selected[service])
		}
	}
}

// noteOrder says whether the scheduler had anything to spread by when it placed the pods.
func (k *serviceChecker) noteOrder(s *subject, service *corev1.Service, pods []*corev1.Pod) {
	early := lists.Filter(pods, func(pod *corev1.Pod) bool { return placedBefore(pod, service) })
	name := phrase.Short(cluster.RefOf(service))
	if unspread := lists.Except(early, k.spreadAnyway); len(unspread) > 0 {
		s.note("%s %s placed before %s existed, so no default constraint spread %s.",
			phrase.Few(cluster.Names(unspread)), phrase.Agree(len(unspread), "was", "were"), name,
			phrase.Agree(len(unspread), "it", "them"))
	} else if len(early) > 0 {
		s.note("%s got a node before %s existed. That made no difference to the spread.",
			phrase.Count(len(early), "pod"), name)
	}
}

// spreadAnyway reports whether the pod was spread by its own rules, its controller or an older Service.
func (k *serviceChecker) spreadAnyway(pod *corev1.Pod) bool {
	owner := k.q.State.ControllerRef(pod)
	older := func(service *corev1.Service) bool { return !placedBefore(pod, service) }
	return len(pod.Spec.TopologySpreadConstraints) > 0 || hasDefaultSelector(owner) || cluster.DaemonSet.Is(owner) ||
		slices.ContainsFunc(k.endpoints.Selectors().Services(pod), older)
}

func placedBefore(pod *corev1.Pod, service *corev1.Service) bool {
	placed := pod.CreationTimestamp
	if c := cluster.PodCondition(pod, corev1.PodScheduled); c != nil && !c.LastTransitionTime.IsZero() {
		placed = c.LastTransitionTime
	}
	return pod.Spec.NodeName != "" && placed.Before(&service.CreationTimestamp)
}

// checkVariables reports containers without the Service's variables, which the kubelet sets only as it starts one.
func (k *serviceChecker) checkVariables(s *subject, service *corev1.Service, pods []*corev1.Pod) {
	var lacking []*corev1.Pod
	containers := sets.New[string]()
	for _, pod := range pods {
		names := startedBefore(pod, service.CreationTimestamp.Time)
		if len(names) > 0 && ptr.Deref(pod.Spec.EnableServiceLinks, true) {
			lacking = append(lacking, pod)
			containers.Insert(names...)
		}
	}
	if len(lacking) == 0 {
		return
	}
	ref := cluster.RefOf(service)
	variable := strings.ToUpper(strings.ReplaceAll(service.Name, "-", "_")) + "_SERVICE_HOST"
	started := "started"
	then := "restart them"
	noun := phrase.Agree(containers.Len(), "container", "containers")
	if k.q.World.Predicted(lacking[0]) {
		started = "would start"
		then = "apply the Service first"
	}
	f := s.flag(report.ServiceAfterPods,
		fmt.Sprintf("%s %s before %s, without %s in %s %s.", phrase.Few(cluster.Names(lacking)), started,
			phrase.Short(ref), variable, noun, phrase.Few(sets.List(containers))),
		"This matters only if the pods use that variable instead of DNS. If so, "+then+".",
		append([]report.Ref{ref}, cluster.RefsOf(lacking)...)...)
	f.about = topic{object: ref, other: cluster.RefOf(lacking[0]), count: len(lacking)}
}

// startedBefore names the running containers, sidecars too, that were last started before then.
func startedBefore(pod *corev1.Pod, then time.Time) []string {
	var names []string
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		running := status.State.Running
		if running != nil && !running.StartedAt.IsZero() && running.StartedAt.Time.Before(then) {
			names = append(names, status.Name)
		}
	}
	return names
}
