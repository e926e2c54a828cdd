package advise

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var errNoChange = errors.New("the rule is not in the template")

// editable reports whether kubectl can change the pods of top. Where a custom controller keeps its template is not
// known, and any controller would undo a change to what it owns.
func editable(state *cluster.State, rootOwner report.Ref) bool {
	obj := state.Get(rootOwner)
	if obj == nil || metav1.GetControllerOfNoCopy(obj) != nil {
		return false
	}
	return cluster.Pod.Is(rootOwner) || cluster.SpecOf(obj).Template != nil
}

// withEdit returns a copy of a pod or controller whose pod spec is changed.
func withEdit(obj cluster.Object, edits ...obstacle.Remedy) cluster.Object {
	edited := obj.DeepCopyObject().(cluster.Object)
	for _, r := range edits {
		if pod, isPod := edited.(*corev1.Pod); isPod {
			r.Edit(&pod.Spec)
		} else {
			r.Edit(&cluster.SpecOf(edited).Template.Spec)
		}
	}
	return edited
}

// editOwn gets changes of the pod spec to the waiting pods, in the way that their root owner's kind allows.
func editOwn(state *cluster.State, t target, edits []obstacle.Remedy) (step, error) {
	if operated(state, t.rootOwner) && len(t.pods) > 0 {
		return redefining(t, edits), nil
	}
	if !editable(state, t.rootOwner) {
		return step{}, errNoChange
	}
	rootOwner := state.TemplateHolder(state.Get(t.rootOwner))
	holder := cluster.RefOf(rootOwner)
	edited := withEdit(rootOwner, edits...)
	orders := lists.Map(edits, func(r obstacle.Remedy) string { return r.Summary })
	if template := cluster.SpecOf(rootOwner).Template; template != nil &&
		separateRevisions(state, t.rootOwner, &template.Spec, &cluster.SpecOf(edited).Template.Spec) {
		orders = append(orders, countRevisionsApart)
	}
	patch := patchBetween(rootOwner, edited)
	if len(patch) == 0 {
		return step{}, errNoChange
	}
	s := step{Action: jsonPatch(holder, patch), edited: t.rootOwner, edits: editBetween(rootOwner, edited)}
	for _, r := range edits {
		s.costs = append(s.costs, r.Costs...)
	}
	s.summary = fmt.Sprintf("in %s, %s", phrase.Short(holder), phrase.And(orders))

	s.reachWaitingPods(state, t, edited, edits)
	if rootOwner.GetLabels()[provider.QueueLabel] != "" {
		s.costs = append(s.costs, "the re-created workload waits in its queue again")
	}
	s.costs = append(s.costs, sourceCosts(state, holder)...)
	return s, nil
}

// reachWaitingPods changes a step that patches an object to edited, where that patch would be refused or would not
// get to the pods that wait.
func (s *step) reachWaitingPods(state *cluster.State, t target, edited cluster.Object, edits []obstacle.Remedy) {
	const startsOver = "a Job's template cannot change, so the Job starts over"
	old := state.Get(cluster.RefOf(edited))
	switch spec := cluster.SpecOf(state.Get(t.rootOwner)); {
	case cluster.Pod.Is(t.rootOwner):
		// Tolerations are all that can be added to a pod that exists.
		tolerates := func(op patchOperation) bool { return strings.HasPrefix(op.Path, "/spec/tolerations") }
		if !lists.Every(patchBetween(old, edited), tolerates) {
			s.Action = recreating(old, edited)
			s.costs = append(s.costs, "deletes and re-creates the pod")
		}
	case spec.Type == cluster.TypeCompletions:
		s.Action = recreating(old, edited)
		s.costs = append(s.costs, startsOver)
	case spec.Type == cluster.TypeSchedule:
		if job := state.Controller(t.pods[0]); job != nil && job != old {
			s.Action = action.Sequence{s.Action, recreating(job, withEdit(job, edits...))}
			s.costs = append(s.costs, startsOver)
		}
	case spec.Makes == cluster.Pod && !replacesByName(state.Get(t.rootOwner)):
		// Only a controller of ReplicaSets always replaces a pod that is not running.
		if waiting := lists.Filter(workload.NewIndex(state).Pods(t.rootOwner), cluster.Waiting); len(waiting) > 0 {
			s.Action = action.Sequence{s.Action, action.DeletePods(cluster.RefsOf(waiting))}
		}
	}
}

// replacesByName reports whether an update replaces waiting pods by itself, under their own names. A delete would then
// race it, and could hit a replacement that already serves.
func replacesByName(rootOwner cluster.Object) bool {
	set, is := rootOwner.(*appsv1.StatefulSet)
	return is && set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement && cluster.SpecOf(set).Update.Automatic
}

func jsonPatch(object report.Ref, patch []patchOperation) action.Action {
	return action.Patch{Object: object, Type: types.JSONPatchType, Patch: kubectl.JSON(patch)}
}

// recreating replaces a pod or a Job with edited, less what the server added and would refuse to be given.
func recreating(old, edited cluster.Object) action.Action {
	switch fresh := edited.(type) {
	case *corev1.Pod:
		admission.UnmergeLabelKeys(fresh)
	case *batchv1.Job:
		if !ptr.Deref(fresh.Spec.ManualSelector, false) {
			fresh.Spec.Selector = nil
			for _, key := range cluster.CronJob.Spec().GeneratedLabels {
				delete(fresh.Spec.Template.Labels, key)
			}
		}
	}
	return action.Recreate{Object: cluster.RefOf(old), Patch: kubectl.JSON(patchBetween(old, edited))}
}

// editOthers changes the template of the pods that are in the way, and sees to it that they are replaced.
func editOthers(w *whatif.World, t target, r obstacle.Remedy) (step, error) {
	ref := w.State().RootOwner(r.Others[0])
	rootOwner := w.State().TemplateHolder(w.State().Get(ref))
	edited := withEdit(rootOwner, r)
	patch := patchBetween(rootOwner, edited)
	if len(patch) == 0 {
		return step{}, errNoChange
	}
	actions := action.Sequence{jsonPatch(cluster.RefOf(rootOwner), patch)}
	switch {
	case !cluster.SpecOf(w.State().Get(ref)).Update.Automatic:
		for _, pod := range r.Others {
			actions = append(actions, replacing(w, pod))
		}
	case !cluster.KindOf(rootOwner).Custom():
		actions = append(actions, action.AwaitRollout(ref))
	}
	s := step{summary: r.Summary, costs: slices.Concat(r.Costs, sourceCosts(w.State(), ref))}
	s.Action = action.RequireReplacement{Change: actions, Workload: ref}
	s.edits = editBetween(rootOwner, edited)
	// maxRequeued keeps the commands few.
	const maxRequeued = 3
	if cluster.SpecOf(w.State().Get(t.rootOwner)).Scalable() && len(t.pods) <= maxRequeued {
		s.Action = action.Sequence{s.Action, action.Requeue(cluster.RefsOf(t.pods))}
	} else {
		s.costs = append(s.costs, "the scheduler may take 5 minutes to try again")
	}
	return s, nil
}

// allowUnavailable lets a rolling update take so many pods down before their replacements run.
func allowUnavailable(state *cluster.State, rootOwner report.Ref, count int) obstacle.Remedy {
	patchType := types.StrategicMergePatchType
	patch := `{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":%d}}}}`
	switch {
	case cluster.Rollout.Is(rootOwner):
		patchType = types.MergePatchType
		patch = `{"spec":{"strategy":{"canary":{"maxUnavailable":%d}}}}`
	case cluster.DaemonSet.Is(rootOwner):
		patch = `{"spec":{"updateStrategy":{"rollingUpdate":{"maxSurge":0,"maxUnavailable":%d}}}}`
	}
	return obstacle.Remedy{
		Kind: obstacle.ChangeStrategy, Summary: fmt.Sprintf("set maxUnavailable of %s to %d", phrase.Short(rootOwner), count),
		Costs:  append([]string{"up to " + phrase.Count(count, "pod") + " down during the rollout"}, sourceCosts(state, rootOwner)...),
		Action: action.Patch{Object: rootOwner, Type: patchType, Patch: fmt.Sprintf(patch, count)},
	}
}

// sourceCosts names the manifest that top is supposed to come from.
func sourceCosts(state *cluster.State, rootOwner report.Ref) []string {
	if source := state.Sources[rootOwner]; source != "" {
		return []string{"make this change in " + source}
	}
	return nil
}
