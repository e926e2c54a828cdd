package spread

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// replacements holds, by workload, what became of the pods that lost or drained nodes displaced.
type replacements struct {
	exam *diagnose.Examiner
	// made holds the replacements, and missing the displaced pods that have none.
	made, missing map[report.Ref][]*corev1.Pod
	// drained is set if the pods were evicted, so that they are known to be gone.
	drained bool
}

// newReplacements reads a settled world. It leaves out the pods that were displaced earlier.
func newReplacements(exam *diagnose.Examiner, earlier sets.Set[types.UID]) *replacements {
	byWorkload := func(pods []*corev1.Pod) map[report.Ref][]*corev1.Pod {
		grouped := map[report.Ref][]*corev1.Pod{}
		for _, pod := range pods {
			if rootOwner := exam.State.RootOwner(pod); !earlier.Has(pod.UID) && replaceable(pod) {
				grouped[rootOwner] = append(grouped[rootOwner], pod)
			}
		}
		return grouped
	}
	return &replacements{exam: exam, made: byWorkload(exam.World.Replacements().Displaced()), missing: byWorkload(exam.World.Replacements().Unreplaced())}
}

// judge fills in how many of the subject's pods were displaced and replaced, and why not all.
func (r *replacements) judge(ctx context.Context, o *outage) (err error) {
	state := r.exam.State
	own := func(pod *corev1.Pod) bool { return o.subject.includes(state, pod) }
	var made, missing []*corev1.Pod
	for _, owner := range o.subject.owners {
		made = append(made, lists.Filter(r.made[owner], own)...)
		missing = append(missing, lists.Filter(r.missing[owner], own)...)
	}
	unplaced := lists.Except(made, state.Serving)
	o.Displaced = len(made) + len(missing)
	o.Replaced = len(made) - len(unplaced)
	o.Fit = report.FitNotAll
	o.staying = lists.Filter(missing, func(pod *corev1.Pod) bool {
		return state.Pods.Get(pod.Namespace, pod.Name) == pod && r.exam.Outages.Stay(pod) != 0
	})
	var why diagnose.Reason
	o.capped = nil
	switch {
	case len(unplaced) > 0:
		why, err = r.exam.Unplaced(ctx, unplaced[0])
		o.capped = cappedOffer(ctx, r.exam.World, unplaced[0])
		if o.capped != nil {
			pool := o.capped.Pool
			bound := o.capped.Reasons[0].Cause.Name()
			why.Cause = phrase.Clauses(why.Cause, fmt.Sprintf("%s is at its %s", pool, bound))
			why.Advice = fmt.Sprintf("Raise the %s of %s.", bound, pool)
		} else if halted(ctx, r.exam.World, unplaced[0]) {
			why.Cause = phrase.Clauses(why.Cause, "Cluster Autoscaler would stop: too many unready nodes")
		}
	case len(missing) > 0:
		why = r.exam.Unreplaced(ctx, missing[0])
	default:
		o.Fit, why.Cause = r.fitOf(made)
		if o.Fit == report.FitUnknown {
			o.Replaced = 0
		}
	}
	o.Staying = len(o.staying)
	o.ControlPlaneLost = state.ControlPlaneLost
	serving := lists.Filter(made, state.Serving)
	o.ByHand = min(lists.Count(serving, r.exam.World.AwaitsDeletion), o.Replaced)
	o.Reason = why.Cause
	o.remedy = why.Advice
	o.cause = why.Class
	o.edits = why.Edits
	return err
}

// fitOf withdraws the fit of placed pods if something unread could overturn it, and says what else it takes.
func (r *replacements) fitOf(placed []*corev1.Pod) (fit report.Fit, reason string) {
	victims := 0
	for _, pod := range placed {
		if doubts := r.exam.World.Scheduler().UnreadInputs(pod); len(doubts) > 0 {
			return report.FitUnknown, describeUnread(doubts)
		}
		if doubt := r.exam.World.Cloud().DoubtOn(pod.Spec.NodeName); doubt != "" {
			return report.FitUnknown, "a new node is needed, and " + doubt
		}
		if preemption := r.exam.World.PreemptionBy(pod); preemption != nil {
			victims += len(preemption.Victims)
		}
		if !r.drained && r.exam.World.AwaitsDeletion(pod) {
			reason = "once the old pod or node is deleted"
		}
	}
	if victims > 0 {
		reason = "by preempting " + phrase.Count(victims, "pod")
	}
	return report.FitAll, reason
}

func describeUnread(resources []string) string {
	return "not all " + phrase.And(resources) + " were read"
}

// checkWhatIf reports what --without or --drain did to each subject's pods.
func checkWhatIf(ctx context.Context, finder *subjectFinder, subjects []*subject) error {
	q := finder.q
	after := newReplacements(finder.exam, nil)
	after.drained = draining(q)
	evictions := map[string]whatif.Evictions{}
	for _, e := range q.World.Evictions() {
		evictions[e.Pod.Namespace] = append(evictions[e.Pod.Namespace], e)
	}
	for _, s := range subjects {
		o := &outage{subject: s}
		if err := after.judge(ctx, o); err != nil {
			return err
		}
		s.WhatIf = &o.Loss
		if after.drained {
			own := evictions[s.Object.Namespace].Of(func(pod *corev1.Pod) bool { return s.includes(q.State, pod) })
			o.StuckOn = own.StuckOn()
			o.Drain, o.Budgets = own.Outcome()
			if !q.State.Knows(cluster.PodDisruptionBudget, s.Object.Namespace) {
				o.Drain = report.DrainUnknown
			}
		}
		if len(o.staying) > 0 {
			s.add(finder.exam.NotReplaced(s.Object, o.staying))
		}
		if o.Fit == report.FitNotAll && o.unplaced() > len(o.staying) {
			s.add(o.shortfall(nil).Supposed(phrase.Capital(phrase.Supposing(q.WhatIf)) + ", ")).Severity = report.Error
		}
	}
	return nil
}

// noteWaiting says in a line why a target's pods have no node.
func noteWaiting(ctx context.Context, finder *subjectFinder, s *subject) error {
	waiting := lists.Filter(s.replicas, cluster.Waiting)
	if isAudit(finder.q) || len(waiting) == 0 {
		return nil
	}
	why, err := finder.exam.Unplaced(ctx, waiting[0])
	if why.Cause != "" {
		s.note("No node for %s: %s.", phrase.Count(len(waiting), "pod"), strings.TrimSuffix(why.Cause, "."))
	}
	return err
}
