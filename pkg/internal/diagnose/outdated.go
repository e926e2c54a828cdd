package diagnose

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Outdated is pods that are stuck with a template which their controller has left, and that it will not replace.
type Outdated struct {
	Pods []*corev1.Pod
	// Lands is set if their replacements get a node.
	Lands    bool
	deletion prove.Result
}

func outdatedPods(ctx context.Context, w *Workload) ([]Problem, error) {
	e := w.exam
	var stuck []*corev1.Pod
	for _, d := range w.Waiting {
		if d.Verdict == report.VerdictUnschedulable {
			stuck = append(stuck, d.Pods...)
		}
	}
	for _, problem := range w.Problems {
		if failure, failed := problem.(NotStarted); failed {
			stuck = append(stuck, lists.Filter(failure.Pods, cluster.Active)...)
		}
	}
	stuck = lists.Filter(stuck, func(pod *corev1.Pod) bool { return leftBehind(e.State.Controller(pod), pod) })
	if len(stuck) == 0 {
		return nil, nil
	}
	prover, err := e.prover(ctx)
	if err != nil {
		return nil, err
	}
	// It is played whatever that costs, since the diagnosis of the pods hangs on it.
	deletion := prover.Try(ctx, action.DeletePods(cluster.RefsOf(stuck)), func(after *whatif.World) bool {
		return lists.Every(stuck, func(pod *corev1.Pod) bool {
			replacement := after.Replacements().Of(cluster.RefOf(pod))
			return replacement != nil && replacement.Spec.NodeName != ""
		})
	})
	outdated := Outdated{Pods: stuck, Lands: deletion.Status == prove.Reached, deletion: prover.Replay(ctx, deletion)}
	for _, d := range w.Waiting {
		d.Outdated = outdated.Lands && slices.Contains(stuck, d.Pods[0])
	}
	return []Problem{outdated}, ctx.Err()
}

// leftBehind reports whether the pod, as long as it is not ready, keeps a template that a new one would not get.
func leftBehind(owner cluster.Object, pod *corev1.Pod) bool {
	if !workload.Outdated(owner, pod) || pod.Labels[cluster.SpecOf(owner).Update.RevisionKey] == "" {
		return false
	}
	set, stateful := owner.(*appsv1.StatefulSet)
	if !stateful || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return !cluster.SpecOf(owner).Update.Automatic
	}
	partition := ptr.Deref(ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate,
		appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
	// An ordered StatefulSet updates nothing until all its pods are ready.
	return set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement &&
		set.Spec.UpdateStrategy.Type != appsv1.RecreateStatefulSetStrategyType &&
		workload.Ordinal(pod)-workload.FirstOrdinal(set) >= int(partition)
}

// Replacement is the remedy of pods that are Outdated.
func (d *Diagnosis) Replacement() obstacle.Remedy { return replacing(d.Pods) }

func replacing(pods []*corev1.Pod) obstacle.Remedy {
	return obstacle.Remedy{
		Kind: obstacle.CorrectPod, Action: action.DeletePods(cluster.RefsOf(pods)),
		Summary: "delete " + phrase.Few(cluster.Names(pods)) + ", to get a pod from the current template",
	}
}

func (Outdated) Cause() report.Cause { return report.Cause{Reason: report.ReasonEarlierTemplate} }

func (o Outdated) Affects() []*corev1.Pod { return lists.Except(o.Pods, cluster.Waiting) }

func (o Outdated) Summary(*Workload) string {
	if len(o.Affects()) == 0 {
		return ""
	}
	return phrase.Few(cluster.Names(o.Pods)) + " still " + phrase.Agree(len(o.Pods), "has", "have") +
		" an earlier template"
}

func (o Outdated) findings(w *Workload) []report.Finding {
	message := fmt.Sprintf("made from an earlier template, and %s does not replace it by itself",
		phrase.Short(w.rootOwner()))
	if !o.Lands {
		return []report.Finding{w.finding(report.OutdatedPod, o.Pods, message,
			"Fix the template first, then delete the pod. A pod from the current template would get no node either.")}
	}
	finding := w.finding(report.OutdatedPod, o.Pods, message,
		"Delete it, and its replacement gets a node. Nothing needs a patch.")
	return []report.Finding{withFix(w.exam.Shell, finding, o.deletion)}
}

// remedies are for the pods that have a node. Those without one get theirs as a fix.
func (o Outdated) remedies(*Workload) []obstacle.Remedy {
	if !o.Lands || len(o.Affects()) == 0 {
		return nil
	}
	return []obstacle.Remedy{replacing(o.Affects())}
}
