package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// NotCreated is pods that the API server refuses to a controller.
type NotCreated struct {
	Pods    int
	Refusal *admission.Refusal
	advice  refusalAdvice
}

// refusalAdvice is what comes of following a refusal to its source.
type refusalAdvice struct {
	// source and remedy are whole sentences. source may be "".
	source, remedy string
	// brief is a clause for the summary, where the server's own words do not name the source.
	brief string
	// reason, where it is set, says the server's own words more plainly. step is the start of remedy, or "".
	reason, step string
	objects      []report.Ref
	fix          prove.Result
	// look is a command that only reads, for where there is no fix.
	look string
}

func notCreated(ctx context.Context, w *Workload) ([]Problem, error) {
	e := w.exam
	if w.Partial || cluster.Pod.Is(w.Ref) || !e.State.Knows(cluster.Pod, w.Ref.Namespace) {
		return nil, nil
	}
	missing := missingPods(e.State, e.Index, w.Ref, w.Wanted-lists.Count(w.Pods, cluster.Active))
	if missing <= 0 {
		return nil, nil
	}
	refusal := admission.RefusalOf(ctx, e.State, w.Ref)
	if refusal == nil {
		return nil, nil
	}
	problem := NotCreated{Pods: missing, Refusal: refusal}
	problem.advice = problem.follow(ctx, w)
	return []Problem{problem}, nil
}

// missingPods returns by how many pods a workload is short, unless that is none and its rollout has asked for pods
// and not got them, while the old ones make up the number.
func missingPods(state *cluster.State, index *workload.Index, ref report.Ref, short int) int {
	if short > 0 || cluster.SpecOf(state.Get(ref)).Makes != cluster.ReplicaSet {
		return short
	}
	for _, set := range index.Children(ref) {
		replicas := index.Replicas(cluster.RefOf(set))
		short = max(short, replicas.Wanted-replicas.Active)
	}
	return short
}

// uncreated counts the pods that a workload has yet to create.
func uncreated(state *cluster.State, rootOwner report.Ref) int {
	index := workload.NewIndex(state)
	replicas := index.Replicas(rootOwner)
	return missingPods(state, index, rootOwner, replicas.Wanted-replicas.Active)
}

func allCreated(after *whatif.World, rootOwner report.Ref) bool {
	return uncreated(after.State(), rootOwner) <= 0
}

func (n NotCreated) follow(ctx context.Context, w *Workload) refusalAdvice {
	if n.Refusal.OnlyReported {
		return n.followReport(ctx, w)
	}
	source := n.Refusal.Source
	switch cluster.KindNamed(cluster.GroupKind(source)) {
	case nil:
		return n.followReport(ctx, w)
	case cluster.ResourceQuota:
		return n.followQuota(ctx, w, w.exam.State.ResourceQuotas.Get(source.Namespace, source.Name))
	case cluster.LimitRange:
		return n.followLimitRange(ctx, w, w.exam.State.LimitRanges.Get(source.Namespace, source.Name))
	case cluster.Namespace:
		return n.followPodSecurity(ctx, w)
	default:
		return n.followMissing(ctx, w)
	}
}

// try plays a change, which may be nil, against the refusal. It reports whether the result is worth showing.
func (NotCreated) try(ctx context.Context, w *Workload, change action.Action) (prove.Result, bool) {
	if change == nil {
		return prove.Result{}, false
	}
	result := w.play(ctx, change, allCreated)
	return result, worthShowing(result)
}

// worthShowing also holds for a change that could not be played: it follows from the refusal itself.
func worthShowing(result prove.Result) bool {
	switch result.Status {
	case prove.NotPlayed, prove.OutOfBudget, prove.SetElsewhere:
		return true
	default:
		return result.Suits(prove.Repair)
	}
}

// andRetry follows a change that the refused controller does not watch for with a call to try again.
func (n NotCreated) andRetry(w *Workload, change action.Action) action.Action {
	if w.exam.WhatIf != nil || cluster.SpecOf(n.Refusal.Maker).Makes != cluster.Pod {
		return change
	}
	maker := n.Refusal.Maker
	return action.Sequence{change, action.Retry{Controller: cluster.RefOf(maker), Version: maker.GetResourceVersion()}}
}

// followMissing is for an account or a class that does not exist.
func (n NotCreated) followMissing(ctx context.Context, w *Workload) refusalAdvice {
	missing := n.Refusal.Source
	names := cluster.Names(w.exam.State.List(cluster.GroupKind(missing), missing.Namespace))
	near := phrase.MeantName(missing.Name, names)
	instead := phrase.Instead(missing.Name, names, "class", "classes")
	if cluster.ServiceAccount.Is(missing) {
		instead = phrase.Instead(missing.Name, names, "account", "accounts")
	}
	advice := refusalAdvice{
		source: phrase.Capital(instead) + ".",
		remedy: fmt.Sprintf("Create the %s %s, or name another in the pod template.", missing.Kind, missing.Name),
	}
	switch {
	case near != "":
		if fix, works := n.try(ctx, w, patchOfPodSpec(w.exam.State, w.rootOwner(), namePatch(missing, near))); works {
			advice.remedy = "If " + near + " is meant, correct the pod template."
			advice.fix = fix
		}
	case cluster.ServiceAccount.Is(missing):
		if fix, works := n.try(ctx, w, n.andRetry(w, action.CreateServiceAccount(missing))); works {
			advice.remedy += " A new account has no permissions yet."
			advice.fix = fix
		}
	}
	return advice
}

// namePatch makes a pod's spec name another account or class.
func namePatch(missing report.Ref, name string) string {
	switch {
	case cluster.PriorityClass.Is(missing):
		return kubectl.JSON(map[string]string{"priorityClassName": name})
	case cluster.RuntimeClass.Is(missing):
		return kubectl.JSON(map[string]string{"runtimeClassName": name})
	}
	return kubectl.JSON(map[string]string{"serviceAccountName": name, "serviceAccount": name})
}

func (NotCreated) Cause() report.Cause { return report.Cause{Reason: report.ReasonCreateRefused} }

func (NotCreated) Affects() []*corev1.Pod { return nil }

func (n NotCreated) Summary(*Workload) string {
	return phrase.Clauses(n.cannotCreate(cmp.Or(n.advice.reason, n.Refusal.Brief)), n.advice.brief)
}

func (n NotCreated) cannotCreate(reason string) string {
	return fmt.Sprintf("cannot create %s: %s", phrase.Count(n.Pods, "pod"), strings.TrimSuffix(reason, "."))
}

func (n NotCreated) findings(w *Workload) []report.Finding {
	advice := n.advice
	message := phrase.Short(w.Ref) + " " + n.cannotCreate(n.Refusal.Reason) + "." + phrase.Prefixed(" ", advice.source)
	finding := report.PodsNotCreated.Finding(message, advice.remedy, append([]report.Ref{w.Ref}, advice.objects...)...)
	finding.Step = advice.step
	if advice.look != "" {
		finding.Commands = []string{advice.look}
	}
	if after := advice.fix.After; after != nil && workload.NewIndex(after.State()).Replicas(w.rootOwner()).Waiting > 0 {
		finding.Remedy += " Some pods would then wait for a node."
	}
	return []report.Finding{withFix(w.exam.Shell, finding, advice.fix)}
}

// refusedOnlyByCluster is the verdict on a refusal that the cluster reports, and that cannot be reproduced.
func refusedOnlyByCluster() (code report.Code, explanation, remedy string) {
	return report.PodsNotCreated, "In the simulation a pod is admitted now, so the two differ.",
		"If the cause has just been removed, wait: the controller tries again, at most 17 minutes later."
}

// jobRefused is the verdict on a CronJob that reports that it could not create its Job.
func jobRefused() (code report.Code, explanation, remedy string) {
	return report.PodsNotCreated, "", "Remove the cause of that refusal. The CronJob tries again by itself."
}
