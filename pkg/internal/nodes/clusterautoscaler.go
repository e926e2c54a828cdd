package nodes

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// replicatedKinds are the controllers that it trusts to replace a pod.
var replicatedKinds = []*cluster.Kind{
	cluster.ReplicaSet, cluster.ReplicationController, cluster.StatefulSet, cluster.Job,
}

func (in *inquiry) expendable(pod *corev1.Pod) bool {
	return in.flags().Expendable(scheduling.Priority(pod))
}

// clusterAutoscalerBlockers applies all of its rules, where it stops at the first that keeps a node.
func clusterAutoscalerBlockers(in *inquiry, s *subject) (found []report.Blocker) {
	if provider.BeingRemoved(s.node) {
		return nil
	}
	found = switchedOff(in.flags(), s.node)
	if s.node.Annotations[provider.ScaleDownDisabled] == "true" {
		found = append(found, byObject(s.node, report.BlockerAnnotation, "scale-down-disabled",
			s.node.Name+" has the annotation "+provider.ScaleDownDisabled+".",
			"Remove it, if whoever set it no longer needs the node."))
	}
	if group := in.state.NodeGroupOf(s.node); spareNodes(group) < 1 {
		found = append(found, byObject(s.node, report.BlockerMinimumSize, "its group is at its minimum",
			fmt.Sprintf("Its group %s is at its minimum of %s.", group.Name, phrase.Count(group.Health.MinSize, "node")),
			"Lower the group's minimum size."))
	}
	found = append(found, in.tooBusy(s)...)
	for _, pod := range lists.Except(s.pods, in.expendable) {
		found = append(found, undrainable(in, pod)...)
	}
	return found
}

// switchedOff finds a flag under which the node is never removed.
func switchedOff(flags provider.Flags, node *corev1.Node) []report.Blocker {
	var flag string
	switch {
	case !flags.ScaleDown:
		flag = "--scale-down-enabled"
	case !flags.ScaleDownUnready && cluster.Down(node):
		flag = "--scale-down-unready-enabled"
	default:
		return nil
	}
	return []report.Blocker{byObject(node, report.BlockerPoolPolicy, flag+"=false",
		"Cluster Autoscaler runs with "+flag+"=false, so it does not remove "+node.Name+".",
		"Change that flag, or drain and remove the node yourself.")}
}

func spareNodes(group *crd.NodeGroup) int {
	return group.Health.CloudProviderTarget - group.Health.MinSize
}

// undrainable follows the order of its drainability rules, in which some excuse a pod from all that come later.
func undrainable(in *inquiry, pod *corev1.Pod) []report.Blocker {
	if cluster.Static(pod) {
		return nil
	}
	flags := in.flags()
	mark := pod.Annotations[provider.SafeToEvict]
	found := goneController(in, pod)
	if runsAsDaemon(pod) || mark == "true" {
		return found
	}
	marked := byPod(pod, report.BlockerAnnotation, "safe-to-evict="+mark,
		"has the annotation "+provider.SafeToEvict+"="+mark,
		"Let it finish, or remove the annotation if it may be interrupted.")
	if mark == "on-completion" && flags.KnowsOnCompletion() {
		return append(found, marked)
	}
	found = append(found, notReplicated(in, pod)...)
	budgets := in.budgets.of(pod)
	if flags.HeedSystemPods && pod.Namespace == metav1.NamespaceSystem && len(budgets) == 0 {
		created := pod.CreationTimestamp
		if flags.SystemPodsTimeOut() && !created.IsZero() && in.state.Now.After(created.Add(flags.SystemPodTimeout)) {
			return found
		}
		found = append(found, systemPod(flags, pod))
	}
	if mark == "false" {
		found = append(found, marked)
	}
	if volumes := localVolumes(pod); flags.HeedLocalStorage && len(volumes) > 0 {
		found = append(found, byPod(pod, report.BlockerLocalData, "local storage in "+phrase.Few(volumes),
			"has local storage in "+volumesNamed(volumes),
			"If that is scratch space, list it in the annotation "+provider.SafeToEvictLocalVolumes+"."))
	}
	for _, budget := range lists.Filter(budgets, spent) {
		found = append(found, in.budgets.spentBudget(budget, pod))
	}
	return found
}

// controllerKind is "" for a pod that has no controller.
func controllerKind(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return owner.Kind
	}
	return ""
}

func runsAsDaemon(pod *corev1.Pod) bool {
	return controllerKind(pod) == cluster.DaemonSet.Kind || pod.Annotations[provider.DaemonSetPod] == "true"
}

func replicated(pod *corev1.Pod) bool {
	return slices.ContainsFunc(replicatedKinds, func(kind *cluster.Kind) bool { return kind.Kind == controllerKind(pod) })
}

func goneController(in *inquiry, pod *corev1.Pod) []report.Blocker {
	always := controllerKind(pod) == cluster.DaemonSet.Kind || controllerKind(pod) == cluster.ReplicationController.Kind
	lookedUp := in.flags().HeedCustomControllers && (always || replicated(pod) && !runsAsDaemon(pod))
	ref := in.state.ControllerRef(pod)
	kind := cluster.KindNamed(cluster.GroupKind(ref))
	if !lookedUp || kind == nil || !in.state.Knows(kind, pod.Namespace) || in.state.Get(ref) != nil {
		return nil
	}
	return []report.Blocker{byPod(pod, report.BlockerNoController, phrase.Short(ref)+" is gone",
		"belongs to "+phrase.Short(ref)+", which is gone", "Delete the pod, if it is a leftover.")}
}

func notReplicated(in *inquiry, pod *corev1.Pod) []report.Blocker {
	const orMark = "annotate it " + provider.SafeToEvict + "=true."
	switch kind := controllerKind(pod); {
	case kind == "":
		return []report.Blocker{byPod(pod, report.BlockerNoController, "it has no controller", "has no controller",
			"Give it a controller. If the pod may be lost, "+orMark)}
	case !replicated(pod) && in.flags().HeedCustomControllers:
		return []report.Blocker{byPod(pod, report.BlockerNoController, "its controller is a "+kind,
			"belongs to "+phrase.Short(in.state.ControllerRef(pod))+", and Cluster Autoscaler does not expect that kind to replace its pods",
			"If it does replace its pods, "+orMark)}
	}
	return nil
}

func systemPod(flags provider.Flags, pod *corev1.Pod) report.Blocker {
	howLong := "forever (before Cluster Autoscaler 1.33)"
	if flags.SystemPodsTimeOut() {
		howLong = "until the pod is " + duration.HumanDuration(flags.SystemPodTimeout) + " old"
	}
	return byPod(pod, report.BlockerSystemPod, "in kube-system without a budget",
		"has no disruption budget; in kube-system, that keeps its node "+howLong, "Give it a budget.")
}

func localVolumes(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		local := volume.HostPath != nil || volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory
		if local && !provider.SparesVolume(pod, volume.Name) {
			names = append(names, volume.Name)
		}
	}
	return names
}
