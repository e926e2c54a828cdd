package diagnose

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// StuckTerminating is pods that are not going away, and are missed or keep what they hold.
type StuckTerminating struct {
	Pods []*corev1.Pod
	// deletion is that of the first by force.
	deletion prove.Result
	// unawaited is set if no controller is known to make a pod once they are gone, so that a plan gains nothing by that.
	unawaited bool
}

func stuckTerminating(ctx context.Context, w *Workload) ([]Problem, error) {
	pods := lists.Filter(w.Pods, func(pod *corev1.Pod) bool {
		stuck := w.seen[pod].Symptom.Reason == report.ReasonStuckTerminating && w.exam.Outages.Stay(pod) == 0
		return stuck || w.exam.neverEnds(pod) && awaited(w.exam, pod)
	})
	if len(pods) == 0 {
		return nil, nil
	}
	problem := w.stuck(ctx, pods)
	problem.unawaited = !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return awaited(w.exam, pod) })
	return []Problem{problem}, nil
}

// stuck plays the deletion by force of the first of some pods that never end.
func (w *Workload) stuck(ctx context.Context, pods []*corev1.Pod) StuckTerminating {
	deletion := w.play(ctx, action.ForceDelete{cluster.RefOf(pods[0])}, func(*whatif.World, report.Ref) bool { return true })
	return StuckTerminating{Pods: pods, deletion: deletion}
}

// awaited reports whether a terminating pod's controller makes no other until it is gone.
func awaited(e *Examiner, pod *corev1.Pod) bool {
	owner := e.State.Controller(pod)
	if owner == nil {
		return false
	}
	if !e.State.NodeDown(pod.Spec.NodeName) && !cluster.Finished(pod) &&
		(eviction.ReplacesOnlyFailed(owner) || cluster.KindOf(owner) == cluster.DaemonSet) {
		replicas := e.Index.Replicas(cluster.RefOf(owner))
		return replicas.Active < replicas.Wanted
	}
	wanted, _ := e.Index.Wanted(cluster.RefOf(owner))
	if set, stateful := owner.(*appsv1.StatefulSet); stateful {
		return workload.Ordinal(pod)-workload.FirstOrdinal(set) < wanted
	}
	rootOwner := workload.ScaleOwner(e.State, owner)
	inAll, _ := e.Index.Wanted(cluster.RefOf(rootOwner))
	return cluster.SpecOf(rootOwner).Update.Recreate && wanted == 0 && inAll > 0 && !cluster.Finished(pod)
}

func (StuckTerminating) Cause() report.Cause {
	return report.Cause{Reason: report.ReasonStuckTerminating}
}

func (s StuckTerminating) Affects() []*corev1.Pod { return s.Pods }

func (s StuckTerminating) Summary(w *Workload) string {
	effect := ""
	if awaited(w.exam, s.Pods[0]) {
		effect = ", which blocks " + phrase.Agree(len(s.Pods), "a new pod", "new pods")
	}
	return fmt.Sprintf("%s %s stuck Terminating%s%s", phrase.Few(cluster.Names(s.Pods)), phrase.Agree(len(s.Pods), "is", "are"),
		phrase.Prefixed(" on ", phrase.Few(NodesOf(s.Pods))), effect)
}

func (s StuckTerminating) findings(w *Workload) []report.Finding {
	pods := s.Pods
	effect := "so " + phrase.Short(w.exam.State.RootOwner(pods[0])) + " makes no replacement"
	switch {
	case awaited(w.exam, pods[0]):
	case w.exam.State.Unreachable(pods[0].Spec.NodeName):
		effect = "and nothing has replaced it"
	case cluster.Finished(pods[0]) || pods[0].Spec.NodeName == "":
		effect = "though it no longer runs"
	default:
		effect = "and still takes room on the node"
	}
	return []report.Finding{w.exam.stuckFinding(s, effect, w.Ref)}
}

// stuckFinding reports pods that never end, with what comes of that.
func (e *Examiner) stuckFinding(stuck StuckTerminating, effect string, others ...report.Ref) report.Finding {
	pods := stuck.Pods
	pod := pods[0]
	state := e.State
	why := phrase.Age(state.Now, pod.DeletionTimestamp.Time) + " past its grace period"
	if state.NodeDown(pod.Spec.NodeName) {
		why = "which " + status.IsDown(state, state.Nodes.Get("", pod.Spec.NodeName))
	}
	remedy := "Bring the node back" + phrase.Prefixed(" by restarting ", machineOf(state, pod)) + ", and its kubelet ends the pod. " +
		"Delete it by force only once you know that the machine is off: " +
		"if the pod still runs, both it and its replacement may write the same data."
	if !state.Unreachable(pod.Spec.NodeName) {
		remedy = "Find out why its kubelet does not stop it. Delete it by force only once its containers have stopped: " +
			"until then they still use their ports, volumes and devices."
	}
	if len(pod.Finalizers) > 0 {
		remedy = fmt.Sprintf("Its finalizer %s must go first. %s", phrase.And(pod.Finalizers), remedy)
	}
	refs := cluster.RefsOf(pods)
	who := phrase.Who(e.Index.RootOwner(pod), refs)
	if !lists.Every(pods, func(other *corev1.Pod) bool { return e.Index.RootOwner(other) == e.Index.RootOwner(pod) }) {
		who = phrase.Few(phrase.Shorts(refs))
	}
	finding := report.StuckTerminating.Finding(
		fmt.Sprintf("%s: stuck Terminating%s, %s, %s.", who, phrase.Prefixed(" on ", pod.Spec.NodeName), why, effect),
		remedy, lists.Distinct(refs, others)...)
	stuck.deletion.Attach(&finding, e.Shell)
	return finding
}

// machineOf is the cloud's name for the machine that a pod is on, or "".
func machineOf(state *cluster.State, pod *corev1.Pod) string {
	if node := state.Nodes.Get("", pod.Spec.NodeName); node != nil {
		return node.Spec.ProviderID
	}
	return ""
}

// remedies are only for a dead node. On one that is up the pod may still run, and no delete removes a finalizer.
func (s StuckTerminating) remedies(w *Workload) []obstacle.Remedy {
	state := w.exam.State
	dead := lists.Filter(s.Pods, func(pod *corev1.Pod) bool { return state.NodeDown(pod.Spec.NodeName) && len(pod.Finalizers) == 0 })
	if len(dead) == 0 || s.unawaited {
		return nil
	}
	// A replacement elsewhere would start without that data, which is not for a plan to decide.
	if slices.ContainsFunc(dead, func(pod *corev1.Pod) bool { return len(eviction.DataOnNode(state, pod)) > 0 }) {
		return nil
	}
	return []obstacle.Remedy{ForceDeletion(state, cluster.RefsOf(dead))}
}

// ForceDeletion is the remedy for pods that are stuck on dead nodes.
func ForceDeletion(state *cluster.State, pods []report.Ref) obstacle.Remedy {
	nodes := NodesOf(lists.Map(pods, func(pod report.Ref) *corev1.Pod { return state.Pods.Get(pod.Namespace, pod.Name) }))
	names := phrase.Few(nodes)
	stuck := phrase.Agree(len(pods), phrase.Short(pods[0]), phrase.Count(len(pods), "stuck pod"))
	return obstacle.Remedy{
		Kind: obstacle.DeleteDeadNodes, Action: action.ForceDelete(pods),
		// The way that is safe either way comes first, though only the cloud has a command for it.
		Summary: fmt.Sprintf("bring %s back, or else force-delete %s", names, stuck),
		Costs: []string{fmt.Sprintf("force-delete only once you know that %s %s off, or two pods may write the same data",
			names, phrase.Agree(len(nodes), "is", "are"))},
	}
}

// skipWaitAdvice ends a drain without deleting anything, so it is safe whether or not the pod still runs.
const skipWaitAdvice = "With --skip-wait-for-delete-timeout=60, kubectl drain does not wait for such pods."

// UnconfirmedInDrain reports the pods that a drain waits for on nodes whose kubelets are silent.
func UnconfirmedInDrain(pods []*corev1.Pod, objects []report.Ref) report.Finding {
	message := fmt.Sprintf("The drain of %s never ends: %s %s Terminating, as no kubelet answers there.",
		phrase.Few(NodesOf(pods)), phrase.Few(cluster.Names(pods)), phrase.Agree(len(pods), "stays", "stay"))
	remedy := "Bring the machine back, and the drain ends. " + skipWaitAdvice +
		" Delete the Node only once you know that the machine is off. If it is still on, its pods would run twice."
	return report.StuckTerminating.Finding(message, remedy, objects...)
}

// OverdueInDrain reports a pod that a drain waits for long after its grace period. name is what the answer calls it.
func OverdueInDrain(now time.Time, pod *corev1.Pod, name string, objects []report.Ref) report.Finding {
	message := fmt.Sprintf("The drain of %s never ends: %s is still terminating, %s after its grace period.",
		pod.Spec.NodeName, name, phrase.Age(now, pod.DeletionTimestamp.Time))
	remedy := "Find out why its kubelet does not stop it. "
	if len(pod.Finalizers) > 0 {
		remedy = fmt.Sprintf("See why the controller of its finalizer %s has not finished. ", phrase.Few(pod.Finalizers))
	}
	return report.StuckTerminating.Finding(message, remedy+skipWaitAdvice, objects...)
}
