package diagnose

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// QueueHold is work that a queue or a gang holds.
type QueueHold struct {
	*queues.Hold
	// told is set if it is the Cause of some waiting pods.
	told bool
}

// queueHolds runs ahead of the other stages, because it changes what is said of the waiting pods.
func queueHolds(ctx context.Context, w *Workload) (problems []Problem, err error) {
	e := w.exam
	queued := e.Queues.Queued(ctx, w.Ref, w.Pods, e.Index.Children(w.Ref))
	for _, hold := range append(queued, e.Queues.Gangs(w.Ref, w.Pods)...) {
		held := diagnosesOf(w.Waiting, hold.Waiting)
		for _, kind := range hold.Unread {
			gap := e.State.GapIn(kind)
			e.Gap(gap.Subject, "%s", gap.Message)
		}
		if hold.IsGang() && !gangIsHonoured(hold, held) {
			continue
		}
		hold.Room, err = e.roomFor(ctx, hold)
		if err != nil {
			return nil, err
		}
		if hold.Reason == report.GroupWaiting && !refused(hold) {
			continue
		}
		e.noteLimits(hold)
		hold.Cause = causeOf(hold, w.Ref.Namespace)
		if hold.Room != nil {
			hold.Room.Summary = roomWords(hold)
		}
		problem := QueueHold{Hold: hold}
		for _, d := range held {
			// A pod that fits nowhere even alone has a cause of its own. Its fix is proven only for its own workload.
			if d.Unschedulable() && hold.IsGang() && len(w.Active()) < hold.MinMembers {
				d.UnreadInputs = lists.Distinct(d.UnreadInputs, []string{hold.Object.Name + "'s other members"})
			}
			if !d.Unschedulable() {
				d.Held = hold
				d.Disputed = ""
				problem.told = true
				if d.Verdict != report.VerdictGated {
					d.Verdict = report.VerdictUnschedulable
				}
			}
		}
		problems = append(problems, problem)
	}
	return problems, nil
}

func diagnosesOf(diagnoses []*Diagnosis, pods []*corev1.Pod) (found []*Diagnosis) {
	for _, d := range diagnoses {
		if slices.Contains(pods, d.Pods[0]) {
			found = append(found, d)
		}
	}
	return found
}

// gangIsHonoured reports whether the pods' group is known, and their scheduler may be one that goes by such groups.
func gangIsHonoured(gang *queues.Hold, pods []*Diagnosis) bool {
	switch {
	case len(gang.Unread) > 0:
		return false
	case len(pods) == 0 || pods[0].UnknownScheduler || cluster.NativePodGroup.Is(gang.Object):
		return true
	}
	// The coscheduling plugin can be built into a scheduler of the default name.
	return cluster.CoschedulingPodGroup.Is(gang.Object) && gang.Reason != report.GroupMissing
}

// refused tells a whole gang that is held from one that its scheduler has only yet to get to.
func refused(gang *queues.Hold) bool {
	return len(gang.Said) > 0 || slices.ContainsFunc(gang.Waiting, cluster.ReportedOn) ||
		gang.Room != nil && gang.Room.Fit == report.FitNotAll
}

func (e *Examiner) noteLimits(hold *queues.Hold) {
	if hold.IsGang() {
		e.Gap(report.GapPodGroups, "members were placed one by one with the default filters; "+
			"the gang scheduler's own queues, topology and preemption are not modelled")
		return
	}
	if hold.Estimated {
		e.Gap(report.GapKueue,
			"its configuration is not read, so every request is counted against the quota as written")
	}
	if hold.Topology {
		e.Gap(report.GapKueue, "its topology-aware placement is not modelled")
	}
	if e.WhatIf != nil {
		e.Gap(report.GapKueue, "no what-if frees the quota that is held now")
	}
}

func (n QueueHold) Cause() report.Cause { return holdCause(n.Hold) }

func (QueueHold) Affects() []*corev1.Pod { return nil }

func (n QueueHold) Summary(*Workload) string {
	if n.told {
		return ""
	}
	return n.Hold.Cause
}

func (n QueueHold) findings(w *Workload) []report.Finding {
	remedy, change := remedyOf(n.Hold, w.exam)
	var others []report.Ref
	if n.Object != (report.Ref{}) && n.Object != w.Ref {
		others = append(others, n.Object)
	}
	finding := w.finding(report.NotAdmitted, n.Waiting, n.Hold.Cause, remedy, others...)
	if len(n.Waiting) == 0 {
		finding.Message = fmt.Sprintf("%s: %s.", phrase.Short(w.Ref), n.Hold.Cause)
	}
	if n.Room != nil {
		finding.Summary = finding.Message
		finding.Message += " " + n.Room.Summary
	}
	// Whom Kueue admits next is not simulated.
	prove.NotSimulated(change).Attach(&finding, w.exam.Shell)
	return []report.Finding{finding}
}

// Holds returns what queues and gangs hold of an examined workload.
func (w *Workload) Holds() (holds []report.Hold) {
	for _, problem := range w.Problems {
		if held, is := problem.(QueueHold); is {
			holds = append(holds, held.Hold.Hold)
		}
	}
	return holds
}
