package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// MaxAddedNodes is as many nodes as Kubernetes supports in a cluster.
const MaxAddedNodes = 5000

// updateNode stores a node with the taint that mirrors a cordon, and evicts what a new NoExecute taint does.
func (w *World) updateNode(old, node *corev1.Node) {
	if old == nil && node.Spec.Unschedulable || old != nil && old.Spec.Unschedulable != node.Spec.Unschedulable {
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	}
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	if node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&cordon) }) {
		node.Spec.Taints = append(node.Spec.Taints, cordon)
	}
	w.store(node)
	if _, noted := w.changedNodes[node.Name]; !noted {
		w.changedNodes[node.Name] = old
	}
	for _, pod := range active(w.scheduler.PodsOn(node.Name)) {
		if len(scheduling.Untolerated(pod, node, corev1.TaintEffectNoExecute)) > len(scheduling.Untolerated(pod, old, corev1.TaintEffectNoExecute)) {
			w.displace(pod)
			w.terminate(pod)
		}
	}
}

func (w *World) deleteNode(node *corev1.Node) {
	w.open()
	pods := w.scheduler.PodsOn(node.Name)
	for _, entry := range w.queue {
		if cluster.TiedToNode(entry.pod) && daemonNode(entry.pod) == node.Name {
			pods = append(pods, entry.pod)
		}
	}
	for _, pod := range pods {
		if !cluster.TiedToNode(pod) {
			w.displace(pod)
		}
		w.remove(pod)
	}
	w.scheduler.Delete(cluster.RefOf(node))
	w.journal = append(w.journal, event{node: node.Name})
}

// LoseNodes plays an outage. The Nodes stay, unreachable, so they still count as domains to spread over.
// DaemonSet and static pods stay with them; the others are removed, and replaced if they have a controller.
func (w *World) LoseNodes(names []string) {
	since := metav1.NewTime(w.state.Now)
	for _, name := range names {
		node := w.state.Nodes.Get("", name)
		if node == nil {
			continue
		}
		if !cluster.Down(node) {
			w.store(unreachable(node, since))
		}
		for _, pod := range w.scheduler.PodsOn(name) {
			if !cluster.TiedToNode(pod) {
				w.displace(pod)
				w.remove(pod)
				continue
			}
			silent := *pod
			silent.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: since}}
			w.store(&silent)
		}
	}
	w.publish()
}

func unreachable(node *corev1.Node, since metav1.Time) *corev1.Node {
	lost := *node
	lost.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: since}}
	lost.Spec.Taints = append(slices.Clip(node.Spec.Taints),
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: &since},
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute, TimeAdded: &since})
	return &lost
}

// AddNodes adds healthy, empty nodes like an existing one, in its zone or the given one, and returns
// their names. They get their DaemonSet pods before any other.
func (w *World) AddNodes(like string, count int, zone string) ([]string, error) {
	model := w.state.Nodes.Get("", like)
	if model == nil {
		return nil, NoSuchNode(w.state, like)
	}
	if count < 0 || count > MaxAddedNodes {
		return nil, fmt.Errorf("asks for a number of nodes outside 0 to %d", MaxAddedNodes)
	}
	fresh := w.freshNode(model, zone)
	var names []string
	for range count {
		node := *fresh
		node.Name = w.freeName(cluster.Node, "", like+"-")
		node.Labels = map[string]string{corev1.LabelHostname: node.Name}
		for key, value := range fresh.Labels {
			// Local storage drivers keep the node's name under keys of their own.
			if key == corev1.LabelHostname || value == like && (strings.Contains(key, "node") || strings.Contains(key, "host")) && !strings.Contains(key, "pool") {
				value = node.Name
			}
			node.Labels[key] = value
		}
		w.identify(&node, w.now)
		w.updateNode(nil, &node)
		w.equip(model, node.Name)
		names = append(names, node.Name)
	}
	return names, nil
}

// freshNode returns the node as it was when it joined, in zone if one is given.
func (w *World) freshNode(model *corev1.Node, zone string) *corev1.Node {
	node := model.DeepCopy()
	node.Spec = corev1.NodeSpec{Taints: slices.Clip(lists.Except(node.Spec.Taints, func(t corev1.Taint) bool { return cluster.ReportsState(t.Key) }))}
	node.Status.Images, node.Status.VolumesAttached, node.Status.VolumesInUse = nil, nil, nil
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(w.state.Now)}}
	if zone == "" || zone == cluster.Zone(model) {
		return node
	}
	// Clouds and storage drivers repeat the zone under their own keys, not always with the same value.
	neighbour := &corev1.Node{}
	nodes := w.state.Nodes.In("")
	if i := slices.IndexFunc(nodes, func(other *corev1.Node) bool { return cluster.Zone(other) == zone }); i >= 0 {
		neighbour = nodes[i]
	}
	for key := range model.Labels {
		if strings.Contains(key, "zone") || key == corev1.LabelTopologyRegion && neighbour.Labels[key] != "" {
			node.Labels[key] = cmp.Or(neighbour.Labels[key], zone)
		}
	}
	if cluster.Zone(node) == "" {
		metav1.SetMetaDataLabel(&node.ObjectMeta, corev1.LabelTopologyZone, zone)
	}
	return node
}

// equip gives a new node the drivers, devices and static pods that its model has.
func (w *World) equip(model *corev1.Node, name string) {
	if drivers := w.state.CSINodes.Get("", model.Name); drivers != nil {
		copied := *drivers
		copied.Name, copied.OwnerReferences = name, nil
		w.store(&copied)
	}
	for _, slice := range w.origin.state.ResourceSlices.In("") {
		if ptr.Deref(slice.Spec.NodeName, "") == model.Name {
			copied := *slice
			copied.Name, copied.OwnerReferences = name+"-"+slice.Name, nil
			copied.Spec.NodeName, copied.Spec.Pool.Name = &name, name+"-"+slice.Spec.Pool.Name
			w.identify(&copied, w.now)
			w.store(&copied)
		}
	}
	for _, pod := range active(w.origin.scheduler.PodsOn(model.Name)) {
		// A DaemonSet that was read makes its own pod.
		if unit, _ := w.unitOf(pod); cluster.TiedToNode(pod) && (!cluster.DaemonSet.Is(unit) || w.state.Get(unit) == nil) {
			copied := workload.ForNode(workload.CopyOf(pod), name)
			copied.Name, copied.Spec.NodeName = w.freeName(cluster.Pod, pod.Namespace, cmp.Or(pod.GenerateName, pod.Name+"-")), name
			w.identify(copied, w.now)
			w.launch(copied)
		}
	}
}
