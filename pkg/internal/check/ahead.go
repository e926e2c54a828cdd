package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// subject is a workload whose future the change bears on.
type subject struct {
	ref report.Ref
	// causes are the manifests that do, beside the workload's own.
	causes []report.Ref
}

// trial plays something that is bound to happen to a workload. It returns how many pods that leaves it short of,
// and if any, a finding.
type trial func(ctx context.Context, q *question.Question, ref report.Ref) (int, report.Finding, error)

// lookAhead finds what the change breaks for later: the next rollout, and an autoscaler's maximum.
func (c *change) lookAhead(ctx context.Context, before, after *outcome) (findings []report.Finding, gaps []report.Gap, err error) {
	subjects := c.subjects(after.played.State)
	if len(subjects) > limits.WorkloadsPlayedAhead {
		gaps = []report.Gap{{Subject: report.GapSimulation, Message: fmt.Sprintf(
			"the next rollout and the autoscaler were tried for %d of %d workloads", limits.WorkloadsPlayedAhead, len(subjects))}}
	}
	for _, s := range lists.First(subjects, limits.WorkloadsPlayedAhead) {
		// What fails at once has been reported.
		now, err := shortageOf(ctx, after.played, after.played.World, s.ref)
		if err != nil {
			return nil, nil, err
		}
		if now.cause != "" {
			continue
		}
		for _, try := range []trial{nextRollout, atMaximum} {
			short, finding, err := try(ctx, after.played, s.ref)
			was := 0
			if err == nil && short > 0 {
				was, _, err = try(ctx, before.played, s.ref)
			}
			if err != nil {
				return nil, nil, err
			}
			if short > was {
				causes := lists.Except(s.causes, cluster.HorizontalPodAutoscaler.Is)
				finding.Objects = lists.Distinct(finding.Objects, causes)
				finding.Source = c.sourceAmong(after.played.State, finding.Objects)
				findings = append(findings, finding)
			}
		}
	}
	return findings, gaps, nil
}

// subjects lists the workloads that are changed, whose autoscaler is, or whose pods meet other rules or nodes now.
func (c *change) subjects(state *cluster.State) (subjects []*subject) {
	byRef := map[report.Ref]*subject{}
	add := func(obj cluster.Object, causes ...report.Ref) {
		if cluster.SpecOf(obj).Template == nil || state.Controller(obj) != nil {
			return
		}
		ref := cluster.RefOf(obj)
		if byRef[ref] == nil {
			byRef[ref] = &subject{ref: ref}
			subjects = append(subjects, byRef[ref])
		}
		byRef[ref].causes = lists.Distinct(byRef[ref].causes, causes)
	}
	// Any workload's next pod may need a pool's next node. They come last, the pool's own first.
	var suppliers []report.Ref
	for _, ref := range c.changed {
		switch obj := state.Get(ref).(type) {
		case *autoscalingv2.HorizontalPodAutoscaler:
			add(state.Get(state.ScaleTarget(obj)))
		case *crd.ScaledObject:
			for _, autoscaler := range state.PodAutoscalers(ref.Namespace) {
				if autoscaler.Ref() == ref {
					add(state.Get(autoscaler.Target))
				}
			}
		case *corev1.ResourceQuota, *corev1.LimitRange, *corev1.Namespace:
			for _, governed := range workloadsIn(state, cmp.Or(ref.Namespace, ref.Name)) {
				add(governed, ref)
			}
		case *crd.NodePool, *crd.NodeClass, *corev1.Node:
			suppliers = append(suppliers, ref)
		default:
			add(obj)
		}
	}
	if len(suppliers) == 0 {
		return subjects
	}
	for pod := range state.Pods.All() {
		if node := state.Nodes.Get("", pod.Spec.NodeName); node != nil {
			if pool := state.NodePoolOf(node); pool != nil && slices.Contains(suppliers, cluster.RefOf(pool)) {
				add(state.Get(state.RootOwner(pod)), cluster.RefOf(pool))
			}
		}
	}
	for _, obj := range workloadsIn(state, "") {
		add(obj, suppliers...)
	}
	return subjects
}

func workloadsIn(state *cluster.State, namespace string) []cluster.Object {
	return lists.FlatMap(workload.Kinds(), func(kind *cluster.Kind) []cluster.Object {
		return state.List(kind.GroupKind(), namespace)
	})
}

// shortage is the pods that a workload cannot get once all has settled.
type shortage struct {
	placed int
	// cause is "" if nothing is known to be in the way.
	cause string
}

func shortageOf(ctx context.Context, q *question.Question, world *whatif.World, ref report.Ref) (shortage, error) {
	exam := diagnose.NewExaminer(world, q.WhatIf, q.Shell)
	w := exam.Workload(ref, exam.Index.Pods(ref))
	s := shortage{placed: len(lists.Except(w.Active(), cluster.Waiting))}
	if s.placed < len(w.Active()) {
		if err := w.Examine(ctx); err != nil {
			return s, err
		}
	}
	if i := slices.IndexFunc(w.Waiting, (*diagnose.Diagnosis).Unschedulable); i >= 0 {
		s.cause = "no node fits a new pod (" + w.Waiting[i].Cause() + ")"
	} else if _, rolling := workload.RolloutOf(world.State(), ref); rolling || len(w.Active()) < w.Wanted {
		if reason, refused := admission.NotCreated(ctx, world.State(), ref); refused {
			s.cause = "the API server refuses a new pod (" + reason + ")"
		}
	}
	return s, nil
}

// nextRollout plays `kubectl rollout restart`, or a CronJob's next run.
func nextRollout(ctx context.Context, q *question.Question, ref report.Ref) (int, report.Finding, error) {
	const restart = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"next"}}}}}`
	what := "rollout"
	cause := ""
	switch spec := cluster.SpecOf(q.State.Get(ref)); {
	case spec.Type == cluster.TypeSchedule && !spec.Suspended:
		if reason, refused := admission.NotCreated(ctx, q.State, ref); refused {
			what = "run"
			cause = "the API server refuses its pod (" + reason + ")"
		}
	case spec.Update.Automatic:
		world := q.World.Fork()
		world.Cloud().SupposeDoubtful()
		if world.Patch(ref, types.MergePatchType, []byte(restart)) != nil {
			// Its template is not its own.
			return 0, report.Finding{}, nil //nolint:nilerr // there is no such rollout
		}
		if err := world.Settle(ctx); err != nil {
			return 0, report.Finding{}, err
		}
		s, err := shortageOf(ctx, q, world, ref)
		cause = s.cause
		if err != nil {
			return 0, report.Finding{}, err
		}
	}
	if cause == "" {
		return 0, report.Finding{}, nil
	}
	return 1, report.NextRolloutBlocked.Explained(
		fmt.Sprintf("The next %s of %s would be stuck.", what, phrase.Short(ref)), phrase.Capital(cause)+".",
		"Leave room for one new pod in addition to the running ones, or change the rule that refuses it.", ref), nil
}

// atMaximum scales a workload as far as its autoscaler may.
func atMaximum(ctx context.Context, q *question.Question, ref report.Ref) (int, report.Finding, error) {
	scalers := q.State.PodAutoscalersOf(ref)
	spec := cluster.SpecOf(q.State.Get(ref))
	if len(scalers) != 1 || !spec.Scalable() || !scalers[0].ActiveAt(spec.Replicas) {
		return 0, report.Finding{}, nil
	}
	scaler := scalers[0]
	most := scaler.Max
	world := q.World.Fork()
	world.Cloud().SupposeDoubtful()
	if err := world.Scale(ref, most); err != nil {
		return 0, report.Finding{}, err
	}
	if err := world.Settle(ctx); err != nil {
		return 0, report.Finding{}, err
	}
	s, err := shortageOf(ctx, q, world, ref)
	if err != nil || s.cause == "" || s.placed >= most {
		return 0, report.Finding{}, err
	}
	return most - s.placed, report.MaxReplicasDoNotFit.Explained(
		fmt.Sprintf("%s has %s %d, but only %s of %s would run.",
			phrase.Short(scaler.Ref()), scaler.MaxField, most, phrase.Count(s.placed, "pod"), phrase.Short(ref)),
		"Beyond that, "+s.cause+".", "Lower "+scaler.MaxField+", or add room before the load comes.", scaler.Ref(), ref), nil
}
