package diagnose

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// HeldByTerminating is waiting pods that would have a node if some that are stuck Terminating were gone.
type HeldByTerminating struct {
	Pods, Holders []*corev1.Pod
	// Preempted is set if the holders are their victims.
	Preempted bool
	stuck     StuckTerminating
}

// neverEnds reports whether a pod is Terminating, and is not going to go by itself.
func (e *Examiner) neverEnds(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && pod.Spec.NodeName != "" &&
		(e.State.Unreachable(pod.Spec.NodeName) || e.State.Overdue(pod))
}

// holders is some terminating pods, and the cluster without them.
type holders struct {
	pods    []*corev1.Pod
	without *scheduling.Scheduler
}

// terminatingPods sorts those that hold room by whether they will go by themselves.
type terminatingPods struct{ stuck, leaving holders }

func (e *Examiner) terminatingPods() *terminatingPods {
	if e.terminating != nil {
		return e.terminating
	}
	e.terminating = &terminatingPods{}
	for pod := range e.State.Pods.All() {
		if pod.DeletionTimestamp == nil || pod.Spec.NodeName == "" || cluster.Finished(pod) {
			continue
		}
		sort := &e.terminating.leaving
		if e.neverEnds(pod) {
			sort = &e.terminating.stuck
		}
		if sort.without == nil {
			sort.without = e.World.Scheduler().Fork()
		}
		sort.pods = append(sort.pods, pod)
		sort.without.Delete(cluster.RefOf(pod))
	}
	return e.terminating
}

func heldByTerminating(ctx context.Context, w *Workload) (problems []Problem, err error) {
	e := w.exam
	for _, d := range w.Waiting {
		held := HeldByTerminating{Pods: d.Pods}
		if p := d.Decision.Preemption; p != nil && p.UnderWay {
			held.Holders = lists.Filter(p.Victims, e.neverEnds)
			held.Preempted = true
		} else if d.Unschedulable() {
			held.Holders, err = e.terminatingPods().stuck.inTheWay(ctx, e, d.Pods[0])
			if err != nil {
				return nil, err
			}
			d.leaving, err = e.terminatingPods().leaving.inTheWay(ctx, e, d.Pods[0])
			if err != nil {
				return nil, err
			}
		}
		if len(held.Holders) > 0 {
			held.stuck = w.stuck(ctx, held.Holders)
			problems = append(problems, held)
		}
	}
	return problems, nil
}

// inTheWay returns those that keep pod from a node: one that does so alone, or all on that node.
func (h holders) inTheWay(ctx context.Context, e *Examiner, pod *corev1.Pod) ([]*corev1.Pod, error) {
	if len(h.pods) == 0 {
		return nil, nil
	}
	decision, err := h.without.Decide(ctx, pod)
	if err != nil || decision.Node == "" || e.State.NodeDown(decision.Node) ||
		e.World.Scheduler().Check(ctx, pod, decision.Node).Feasible() {
		return nil, err
	}
	there := lists.Filter(h.pods, func(other *corev1.Pod) bool { return other.Spec.NodeName == decision.Node })
	siblings := lists.Filter(h.pods, func(other *corev1.Pod) bool { return e.Index.RootOwner(other) == e.Index.RootOwner(pod) })
	neighbours := lists.Filter(h.pods, func(other *corev1.Pod) bool { return other.Namespace == pod.Namespace })
	likeliestFirst := lists.Distinct(there, siblings, neighbours)
	for _, other := range lists.First(likeliestFirst, limits.HoldersTried) {
		if without, _ := e.World.Scheduler().Without(other); without.Check(ctx, pod, decision.Node).Feasible() {
			return []*corev1.Pod{other}, nil
		}
	}
	return there, nil
}

// leavingWords names the pods that are in the way until they have ended, or returns "".
func (d *Diagnosis) leavingWords() string {
	if len(d.leaving) == 0 {
		return ""
	}
	who := phrase.Few(phrase.ShortsFrom(d.Pods[0].Namespace, cluster.RefsOf(d.leaving)))
	return fmt.Sprintf("%s %s terminating on %s, and in the way until %s", who, phrase.Agree(len(d.leaving), "is", "are"),
		phrase.Few(NodesOf(d.leaving)), phrase.Agree(len(d.leaving), "it ends", "they end"))
}

func (HeldByTerminating) Cause() report.Cause {
	return report.Cause{Reason: report.ReasonHeldByTerminating}
}

func (HeldByTerminating) Affects() []*corev1.Pod { return nil }

func (h HeldByTerminating) Summary(w *Workload) string {
	return fmt.Sprintf("%s %s in the way, stuck Terminating on %s",
		phrase.Few(phrase.ShortsFrom(w.Ref.Namespace, cluster.RefsOf(h.Holders))),
		phrase.Agree(len(h.Holders), "is", "are"), phrase.Few(NodesOf(h.Holders)))
}

func (h HeldByTerminating) findings(w *Workload) []report.Finding {
	effect := "and keeps " + phrase.Who(w.Ref, cluster.RefsOf(h.Pods)) + " from getting a node"
	if h.Preempted {
		effect = "so " + phrase.Who(w.Ref, cluster.RefsOf(h.Pods)) + ", which preempted it, cannot get the node"
	}
	return []report.Finding{w.exam.stuckFinding(h.stuck, effect, append(cluster.RefsOf(h.Pods), w.Ref)...)}
}
