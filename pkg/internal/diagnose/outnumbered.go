package diagnose

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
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

// Outnumbered is a workload that wants more pods than there are domains, while its anti-affinity allows one in each.
type Outnumbered struct {
	Placed int
	// Domain is the word for one, such as "node".
	Domain string
	fewer  prove.Result
}

func outnumbered(ctx context.Context, w *Workload) ([]Problem, error) {
	e := w.exam
	if len(w.Waiting) == 0 || e.WhatIf != nil {
		return nil, nil
	}
	rootOwner := w.rootOwner()
	_, rolling := workload.RolloutOf(e.State, rootOwner)
	placed := e.Index.Replicas(rootOwner).Placed
	if rolling || placed == 0 || !cluster.SpecOf(e.State.Get(rootOwner)).Scalable() {
		return nil, nil
	}
	problem := Outnumbered{Placed: placed}
	for _, d := range w.Waiting {
		rule := d.filledByReplicas()
		if rule == nil {
			return nil, nil
		}
		problem.Domain = rule.Domain()
	}
	patch := action.Patch{Object: rootOwner, Type: types.MergePatchType, Patch: fmt.Sprintf(`{"spec":{"replicas":%d}}`, placed)}
	problem.fewer = w.proven(ctx, patch, func(after *whatif.World, rootOwner report.Ref) bool {
		return workload.NewIndex(after.State()).Replicas(rootOwner).Waiting == 0
	})
	return []Problem{problem}, nil
}

// Preference loosens an anti-affinity by which a workload's own pods fill every node, or is nil. No search of one node
// finds that: the old pods keep the new ones away, until the rollout has replaced them.
func (d *Diagnosis) Preference() []obstacle.Remedy {
	rule := d.filledByReplicas()
	if rule == nil {
		return nil
	}
	remedy := rule.AsPreference()
	remedy.Degree++
	return []obstacle.Remedy{remedy}
}

// filledByReplicas returns the anti-affinity by which every node that is meant for the pods is beside one of their own
// replicas. It is nil if there is none, or another node is expected.
func (d *Diagnosis) filledByReplicas() (filled *obstacle.AntiAffinity) {
	if !d.Unschedulable() || d.UnknownScheduler || len(d.DownNodes) > 0 || d.Scaling.Helps() {
		return nil
	}
	rootOwner := d.Inspector.State().RootOwner(d.Pods[0])
	isOwn := func(pod *corev1.Pod) bool {
		return cluster.Active(pod) && d.Inspector.State().RootOwner(pod) == rootOwner
	}
	for node := range d.Nodes() {
		if node.Has(obstacle.Labels, obstacle.Taint) {
			continue
		}
		first := ptr.Deref(node.First(obstacle.PodAffinity), obstacle.Obstacle{})
		rule, is := first.Values.(obstacle.AntiAffinity)
		if !is || !lists.Every(rule.Pods, isOwn) {
			return nil
		}
		filled = &rule
	}
	return filled
}

func (Outnumbered) Cause() report.Cause { return report.Cause{Reason: report.ReasonPodAntiAffinity} }

func (Outnumbered) Affects() []*corev1.Pod { return nil }

func (Outnumbered) Summary(*Workload) string { return "" }

func (o Outnumbered) findings(w *Workload) []report.Finding {
	rootOwner := w.rootOwner()
	message := fmt.Sprintf("%s wants %s, but its anti-affinity allows one for each %s, so only %d can run.",
		phrase.Short(rootOwner), phrase.Count(w.exam.Index.Replicas(rootOwner).Wanted, "pod"), o.Domain, o.Placed)
	remedy := fmt.Sprintf("Add a %s or make the rule a preference. Or, if that is enough, run only %s.",
		o.Domain, phrase.Count(o.Placed, "replica"))
	return []report.Finding{withFix(w.exam.Shell, report.TooFewDomains.Finding(message, remedy, rootOwner), o.fewer)}
}
