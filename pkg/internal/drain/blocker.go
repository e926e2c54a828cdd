package drain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Blocker is one thing that stops a drain, or makes it unsafe.
type Blocker struct {
	Reason report.BlockerReason
	// Object is the budget, the node that is down, or else the workload of Pods.
	Object report.Ref
	// Pods are those through which it holds the drain.
	Pods []*corev1.Pod
	// Scratch is set for local data that is probably not meant to last. It is worth a warning, and keeps no node.
	Scratch bool
	// Need is set for pods that are not drained themselves, and whose room the drain takes.
	Need Need
	// Refusal is set for one budget that allows no eviction.
	Refusal *Refusal
	// Proof is set once an Adviser has found a change that clears it.
	Proof *Proof

	state *cluster.State
	// budgets are those that cover the same pods.
	budgets []*eviction.Budget
	volumes []string
	// replacement is the pod that gets no node. It is nil if none is created.
	replacement *corev1.Pod
	shortage    shortage
	newNode     newNodeTrial
}

// shortage is why a pod gets no node, and the names of the obstacles in that.
type shortage struct {
	cause     string
	obstacles []string
}

// newNodeTrial says whether one more node, like the one that is drained, clears a blocker.
type newNodeTrial int

const (
	newNodeNotTried newNodeTrial = iota
	newNodeHelps
	newNodeFails
)

// Foresee finds the blockers that the pods of a node are, wherever they would go. It simulates nothing.
func Foresee(state *cluster.State, pods []*corev1.Pod) []Blocker {
	var stuck, active []*corev1.Pod
	for _, pod := range lists.Except(pods, cluster.SparedByDrain) {
		if state.Unreachable(pod.Spec.NodeName) || state.Overdue(pod) {
			stuck = append(stuck, pod)
		}
		if cluster.Active(pod) {
			active = append(active, pod)
		}
	}
	return append(stuckPods(state, stuck), losses(state, active)...)
}

// ofPods is a blocker that consists of some pods of one workload.
func ofPods(state *cluster.State, reason report.BlockerReason, pods []*corev1.Pod) Blocker {
	return Blocker{Reason: reason, Object: state.RootOwner(pods[0]), Pods: pods, state: state}
}

// stuckPods has one blocker for all pods whose kubelet is silent, and one for each other pod that does not end.
func stuckPods(state *cluster.State, pods []*corev1.Pod) (found []Blocker) {
	var unconfirmed []*corev1.Pod
	for _, pod := range pods {
		if state.Unreachable(pod.Spec.NodeName) {
			unconfirmed = append(unconfirmed, pod)
		} else {
			found = append(found, ofPods(state, report.BlockerTerminating, []*corev1.Pod{pod}))
		}
	}
	if len(unconfirmed) > 0 {
		node := cluster.Node.Ref("", unconfirmed[0].Spec.NodeName)
		found = append(found, Blocker{Reason: report.BlockerNodeDown, Object: node, Pods: unconfirmed, state: state})
	}
	return found
}

// losses finds the pods that nothing replaces, and the data that goes with a pod or stays on its node.
func losses(state *cluster.State, pods []*corev1.Pod) (found []Blocker) {
	for _, share := range workload.NewIndex(state).Shares(pods) {
		if cluster.Pod.Is(share.Workload) {
			found = append(found, ofPods(state, report.BlockerNoController, share.Pods))
		}
		withData := lists.Filter(share.Pods, func(pod *corev1.Pod) bool {
			return pod.Status.Phase != corev1.PodPending && len(keptData(state, pod))+len(eviction.EmptyDirsOnDisk(pod)) > 0
		})
		byVolumes := func(pod *corev1.Pod) string { return fmt.Sprint(keptData(state, pod), eviction.EmptyDirsOnDisk(pod)) }
		for _, alike := range lists.Group(withData, byVolumes) {
			b := ofPods(state, report.BlockerLocalData, alike)
			b.volumes = keptData(state, alike[0])
			if len(b.volumes) == 0 && !state.Unreachable(alike[0].Spec.NodeName) {
				b.Scratch = true
				b.volumes = eviction.EmptyDirsOnDisk(alike[0])
			}
			if len(b.volumes) > 0 {
				found = append(found, b)
			}
		}
	}
	return found
}

// keptData names the pod's volumes whose data is meant to last, and does not follow it to another node.
func keptData(state *cluster.State, pod *corev1.Pod) []string {
	if cluster.TiedToNode(pod) {
		return nil
	}
	return append(eviction.DataInPod(pod), eviction.DataOnNode(state, pod)...)
}

// Spared reports whether Cluster Autoscaler's marks on its pods say that what would be lost may be.
func (b Blocker) Spared() bool {
	return lists.Every(b.Pods, b.spares)
}

func (b Blocker) spares(pod *corev1.Pod) bool {
	switch b.Reason {
	case report.BlockerNoController:
		return pod.Annotations[provider.SafeToEvict] == "true"
	case report.BlockerLocalData:
		return lists.Every(b.volumes, func(volume string) bool { return provider.SparesVolume(pod, volume) })
	}
	return false
}

// Objects lists what the blocker involves, beginning with what it is about.
func (b Blocker) Objects() []report.Ref {
	involved := workload.RefsOfShares(b.shares())
	switch {
	case b.Reason == report.BlockerBudget:
		for _, pod := range b.Refusal.unscaled {
			involved = append(involved, b.state.RootOwner(pod))
		}
		return lists.Distinct([]report.Ref{b.Object}, involved)
	case b.Reason == report.BlockerMultipleBudgets:
		return append(cluster.RefsOf(b.budgets), involved...)
	case b.isStuck() || b.Need == NodeIsDown:
		for _, node := range diagnose.NodesOf(b.Pods) {
			involved = append(involved, cluster.Node.Ref("", node))
		}
	}
	return involved
}

func (b Blocker) shares() []workload.Share { return workload.NewIndex(b.state).Shares(b.Pods) }

// isStuck reports whether it consists of pods that are deleted, and never go.
func (b Blocker) isStuck() bool {
	return b.Reason == report.BlockerNodeDown || b.Reason == report.BlockerTerminating
}

// Stops reports whether a drain never ends because of it.
func (b Blocker) Stops() bool {
	switch b.Reason {
	case report.BlockerBudget, report.BlockerMultipleBudgets, report.BlockerNodeDown, report.BlockerTerminating:
		return true
	}
	return false
}

// Finding reports the blocker as a warning, to a reader who is looking at namespace.
func (b Blocker) Finding(namespace string, shell kubectl.Shell) report.Finding {
	f := b.finding(namespace)
	f.Severity = report.Warning
	if b.Reason == report.BlockerLocalData {
		b.Proof = b.copyData()
	}
	switch {
	case b.Proof != nil:
		b.Proof.Attach(&f, shell)
	case b.Reason == report.BlockerTerminating:
		f.Commands = []string{b.lookAtStuck(shell)}
	case b.Reason == report.BlockerNoRoom && b.newNode == newNodeFails:
		f.Commands = []string{shell.Ask("why", b.Object, "--drain", "node/"+b.Pods[0].Spec.NodeName)}
	}
	return f
}

// Entries puts the blocker into the form of a node's status, in which one that consists of pods has an entry for each.
func (b Blocker) Entries(shell kubectl.Shell) []report.Blocker {
	switch b.Reason {
	case report.BlockerBudget, report.BlockerMultipleBudgets, report.BlockerNodeDown:
		return []report.Blocker{b.entry(b.Object, shell)}
	}
	var entries []report.Blocker
	for _, pod := range b.Pods {
		one := b
		one.Pods = []*corev1.Pod{pod}
		entries = append(entries, one.entry(cluster.RefOf(pod), shell))
	}
	return entries
}

func (b Blocker) entry(object report.Ref, shell kubectl.Shell) report.Blocker {
	f := b.Finding("", shell)
	entry := report.Blocker{
		Reason: b.Reason, Object: object, Summary: b.summary(),
		Message: f.Message, Remedy: f.Remedy, Commands: f.Commands, Harm: f.Harm, WayBack: f.WayBack,
	}
	// It is not for what they are that the pods of a silent node hold it, and a terminating pod is not counted as its own.
	// Those that need its room are not on it.
	if !b.isStuck() && b.Need == NoNeed {
		entry.Pods = cluster.RefsOf(b.Pods)
	}
	return entry
}
