package action

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Promote takes an Argo Rollout past the one pause that it is at.
type Promote report.Ref

func (p Promote) Play(_ context.Context, w *whatif.World) error {
	rollout, _ := w.State().Get(report.Ref(p)).(*crd.Rollout)
	if rollout == nil || workload.PauseOf(rollout) == nil {
		return fmt.Errorf("%s is not paused", phrase.Short(report.Ref(p)))
	}
	promoted := *rollout
	if promoted.Spec.Strategy.Canary != nil {
		promoted.Status.CurrentStepIndex++
	} else {
		promoted.Status.PromoteFull = true
	}
	w.Put(&promoted)
	return nil
}

// Commands make the request of `kubectl argo rollouts promote`, which few have installed.
func (p Promote) Commands(shell kubectl.Shell) []string {
	const resume = `{"status":{"pauseConditions":null}}`
	return []string{shell.On("patch", report.Ref(p), "--subresource", "status", "--type", "merge", "-p", resume)}
}

// Redefine has an operator make its pods with a changed spec. Which of Owner's fields does that is not known.
type Redefine struct {
	Owner report.Ref
	// Pods are the waiting ones. The change goes to the highest template above each, or else to the pod.
	Pods []report.Ref
	Edit func(*corev1.PodSpec)
}

func (r Redefine) Play(_ context.Context, w *whatif.World) error {
	state := w.State()
	var holders []report.Ref
	for _, ref := range r.Pods {
		if pod := state.Get(ref); pod != nil {
			holders = append(holders, highestTemplate(state, pod))
		}
	}
	for _, ref := range lists.Distinct(holders) {
		switch edited := state.Get(ref).DeepCopyObject().(type) {
		case *corev1.Pod:
			r.Edit(&edited.Spec)
			w.ReplacePod(edited)
		case cluster.Object:
			r.editController(w, edited)
		}
	}
	return nil
}

// highestTemplate names the highest controller above a pod that has a template, or else the pod.
func highestTemplate(state *cluster.State, pod cluster.Object) report.Ref {
	highest := cluster.RefOf(pod)
	for _, controller := range state.Controllers(pod) {
		if cluster.SpecOf(controller).Template != nil {
			highest = cluster.RefOf(controller)
		}
	}
	return highest
}

func (r Redefine) editController(w *whatif.World, controller cluster.Object) {
	spec := cluster.SpecOf(controller)
	r.Edit(&spec.Template.Spec)
	w.Put(controller)
	if spec.Makes != cluster.Pod {
		return
	}
	// Such a controller does not replace a pod that is not running.
	for _, pod := range lists.Filter(w.ActivePodsOf(controller), cluster.Waiting) {
		w.Delete(cluster.RefOf(pod))
	}
}

// Commands is empty: the operator would undo a patch to anything below Owner.
func (Redefine) Commands(kubectl.Shell) []string { return nil }
