package whatif

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// LoseNodes plays an outage, once tolerations have run out. The Nodes stay, unreachable, so they still count as
// domains to spread over. DaemonSet and static pods stay with them, as do those that Kubernetes never replaces.
// The others are removed, and replaced if they have a controller; AwaitsDeletion tells where that takes a person.
// Given some of their pods, it leaves all others as they are.
func (w *World) LoseNodes(names []string, only ...*corev1.Pod) {
	w.CutOff(lists.Map(names, func(name string) *corev1.Node { return w.State().Nodes.Get("", name) }))
	if len(only) == 0 {
		only = w.store.podsOn(names...)
	}
	w.nodes.evictFromDead(only)
	syncStatuses(w.store)
}

// LoseOneOfMany plays the outage of one node to its end, in one of many forks of a World that has settled. A pod that
// waits there gains nothing from the loss, so only the node's workloads settle, unless they preempt others.
func (w *World) LoseOneOfMany(ctx context.Context, node string) error {
	var workloads []report.Ref
	for _, pod := range w.store.podsOn(node) {
		workloads = append(workloads, w.State().RootOwner(pod))
	}
	preemptions := len(w.store.preemptions)
	w.Cloud().SupposeDoubtful()
	w.LoseNodes([]string{node})
	if err := w.Settle(ctx, workloads...); err != nil || len(w.store.preemptions) == preemptions {
		return err
	}
	return w.Settle(ctx)
}

// CutOff is the first half of LoseNodes, which forks that each lose a few pods can share.
func (w *World) CutOff(nodes []*corev1.Node) {
	since := metav1.NewTime(w.State().Now)
	var lost []*corev1.Node
	for _, node := range nodes {
		if node != nil && !w.State().Unreachable(node.Name) {
			silent := *node
			silent.Status.Conditions = nodeReadiness(corev1.ConditionUnknown, since)
			lost = append(lost, w.nodes.taintUnreachable(&silent, corev1.TaintEffectNoSchedule))
		}
	}
	for _, node := range lost {
		if w.store.origin.controlPlane().StopsWithout(w.State(), node.Name) {
			w.State().ControlPlaneLost = true
			return
		}
	}
	outages := eviction.NewOutages(w.State())
	for _, node := range lost {
		zone := outages.ZoneHealth(node)
		// With no node left, eviction waits only for the first to join. Its pods then need room all the same.
		if !zone.EvictionStops() || zone.Everywhere {
			w.nodes.taintUnreachable(node, corev1.TaintEffectNoExecute)
		}
		if zone.EvictionSlows() {
			w.store.gap(cluster.Node.Resource,
				"with %d of a zone's %d nodes down, Kubernetes evicts pods from only one node every 100s; "+
					"this answer shows the state after all evictions", zone.Down, zone.Nodes)
		}
	}
}

func (l nodeLifecycle) taintUnreachable(node *corev1.Node, effect corev1.TaintEffect) *corev1.Node {
	tainted := *node
	tainted.Spec.Taints = append(slices.Clip(node.Spec.Taints),
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: effect,
			TimeAdded: new(metav1.NewTime(l.store.state.Now))})
	l.store.put(&tainted)
	return &tainted
}

// evictFromDead does to pods whose nodes are unreachable what the taint eviction controller does.
func (l nodeLifecycle) evictFromDead(pods []*corev1.Pod) {
	outages := eviction.NewOutages(l.store.state)
	for _, pod := range pods {
		_, replaces := l.store.ownerOf(pod)
		stay := outages.Stay(pod)
		if !cluster.TiedToNode(pod) && (stay == 0 || !replaces) {
			l.store.notReplaced.Delete(cluster.RefOf(pod))
			if !cluster.Finished(pod) {
				l.store.unconfirmed = append(l.store.unconfirmed, pod)
			}
			l.pods.kill(pod, byDisruption)
			continue
		}
		silent := *pod
		silent.Status.Conditions = readiness(corev1.ConditionFalse, metav1.NewTime(l.store.state.Now))
		if stay == eviction.AwaitsFailure {
			silent.DeletionTimestamp = cmp.Or(pod.DeletionTimestamp, new(metav1.NewTime(l.store.now)))
		}
		if stay != 0 && cluster.Active(pod) {
			l.store.notReplaced.Insert(cluster.RefOf(pod))
		}
		l.store.put(&silent)
	}
}

// AwaitsDeletion reports whether a replacement comes, or starts, only once someone deletes by force the pod that it
// stands for. The simulation has removed that pod. A real cluster leaves it Terminating on its lost node, where it
// keeps its name, its ReadWriteOnce volumes, and others out of its zone.
func (w *World) AwaitsDeletion(replacement *corev1.Pod) bool {
	old := w.store.replacements.originals[nameOf(replacement)]
	if old == nil || !w.State().Unreachable(old.Spec.NodeName) {
		return false
	}
	return old.Name == replacement.Name || len(ExclusiveClaims(w.State(), replacement)) > 0 || keptApart(w.State(), old, replacement)
}

// keptApart reports whether anti-affinity would keep a pod from the node that it has, were the old one still there.
func keptApart(state *cluster.State, old, pod *corev1.Pod) bool {
	from := state.Nodes.Get("", old.Spec.NodeName)
	to := state.Nodes.Get("", pod.Spec.NodeName)
	if to == nil {
		return false
	}
	for _, term := range cluster.RequiredPodAntiAffinity(&pod.Spec) {
		domain, labelled := from.Labels[term.TopologyKey]
		if labelled && to.Labels[term.TopologyKey] == domain && scheduling.TermMatcher(state, pod, term)(old) {
			return true
		}
	}
	return false
}

// SupposedDeletions names the pods of lost nodes whose replacements each AwaitsDeletion.
func (w *World) SupposedDeletions() (pods []report.Ref) {
	for _, replacement := range lists.Filter(w.Replacements().Displaced(), w.AwaitsDeletion) {
		pods = append(pods, cluster.RefOf(w.store.replacements.originals[nameOf(replacement)]))
	}
	return pods
}

// resumeEviction evicts the pods that stayed only for their zone's health, if nodes have come or gone since.
func (l nodeLifecycle) resumeEviction() {
	outages := eviction.NewOutages(l.store.state)
	l.evictFromDead(lists.Filter(l.store.stayingPods(), func(pod *corev1.Pod) bool {
		return outages.Stay(pod) == 0 && l.store.state.NodeDown(pod.Spec.NodeName)
	}))
}

// stayingPods returns the pods that LoseNodes left on their nodes, though their controllers need them.
func (s *store) stayingPods() (pods []*corev1.Pod) {
	for _, ref := range sortedRefs(s.notReplaced) {
		pods = append(pods, s.state.Pods.Get(ref.Namespace, ref.Name))
	}
	return pods
}

// neverGone marks the evictions that a drain waits for without end, since no kubelet confirms them, and adds the
// pods on its nodes that are Terminating for good already.
func (d drainer) neverGone(evictions Evictions) Evictions {
	s := d.world.store
	for i, e := range evictions {
		if e.Outcome != report.DrainBlocked && s.state.Unreachable(e.Pod.Spec.NodeName) {
			evictions[i] = Eviction{Pod: e.Pod, Outcome: report.DrainBlocked, Stuck: true}
		}
	}
	drained := sets.New(d.nodes...)
	terminating := lists.Filter(s.unconfirmed, func(pod *corev1.Pod) bool { return drained.Has(pod.Spec.NodeName) })
	for _, pod := range s.podsOn(d.nodes...) {
		if pod.DeletionTimestamp != nil && (s.state.Unreachable(pod.Spec.NodeName) || s.state.Overdue(pod)) {
			terminating = append(terminating, pod)
		}
	}
	for _, pod := range lists.Except(terminating, cluster.TiedToNode) {
		evictions = append(evictions, Eviction{Pod: pod, Outcome: report.DrainBlocked, Stuck: true})
	}
	return lists.DistinctBy(evictions, func(e Eviction) types.NamespacedName { return nameOf(e.Pod) })
}

// StuckOn names the nodes whose pods are deleted and never go.
func (all Evictions) StuckOn() []string {
	stuck := lists.Filter(all, func(e Eviction) bool { return e.Stuck })
	return lists.Distinct(lists.Map(stuck, func(e Eviction) string { return e.Pod.Spec.NodeName }))
}
