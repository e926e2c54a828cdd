package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// lead is a target that has no pods of its own, and is followed to those that it has to do with.
type lead struct {
	report.Followed

	findings []report.Finding
	// unlessTold are findings that the answer about the pods says better, if that has any error.
	unlessTold []report.Finding
	// down is set if the Summary says that Services are down, so that only the cause is left to say.
	down bool
}

// follow makes the question one about what its targets lead to, and returns those that it has replaced.
func (a *answer) follow(ctx context.Context) (leads []lead) {
	f := follower{state: a.q.State, world: a.q.World, shell: a.q.Shell, exam: a.exam, supposed: a.supposed()}
	var targets []report.Ref
	for _, target := range a.q.Scope.Targets {
		l, isLead := f.leadOf(ctx, target)
		if cluster.Pod.Is(target) && a.q.State.Get(target) == nil {
			l = a.followGonePod(target)
			isLead = true
		}
		if !isLead {
			targets = append(targets, target)
			continue
		}
		l.Object = target
		for _, finding := range slices.Concat(l.findings, l.unlessTold) {
			l.Causes = lists.Distinct(l.Causes, finding.Causes)
		}
		leads = append(leads, l)
		targets = append(targets, l.LeadsTo...)
		a.r.Followed = append(a.r.Followed, l.Followed)
	}
	if len(leads) > 0 {
		followed := *a.q
		followed.Scope.Targets = lists.Distinct(targets)
		a.q = &followed
	}
	return leads
}

// addFindingsOf comes after the answer about the pods.
func (a *answer) addFindingsOf(leads []lead) {
	told := a.r.Reaches(report.Error)
	var own []report.Finding
	for _, l := range leads {
		own = append(own, l.findings...)
		if !told {
			own = append(own, l.unlessTold...)
		}
	}
	a.r.Findings = append(own, a.r.Findings...)
	// Why a pod is on its node is not what was asked.
	if len(leads) > 0 && len(a.r.Workloads) == 1 {
		if entry := &a.r.Workloads[0]; entry.Placement != nil && entry.Placement.Node == "" {
			entry.Placement = nil
		}
	}
}

// withLeads puts the state of the targets themselves before the headline. In a what-if it comes second.
func (a *answer) withLeads(leads []lead) string {
	own := strings.Join(lists.Map(leads, func(l lead) string { return l.Summary }), " ")
	switch {
	case own == "" || a.r.Headline == "":
		return own + a.r.Headline
	case a.supposed():
		return a.r.Headline + " Then " + own
	case len(leads) == 1 && leads[0].down:
		return own + " " + cmp.Or(onlyCause(a.r.Workloads), a.r.Headline)
	}
	return own + " " + a.r.Headline
}

// onlyCause says in a sentence what is wrong with the one workload of the answer, or returns "".
func onlyCause(workloads []report.Workload) string {
	if len(workloads) != 1 {
		return ""
	}
	switch w := workloads[0]; {
	case len(w.Waiting) == 1 && len(w.Problems) == 0:
		pods := w.Waiting[0].Pods
		return fmt.Sprintf("%s %s no node: %s.", phrase.Who(w.Object, pods), phrase.Agree(len(pods), "has", "have"), w.Waiting[0].Cause)
	case len(w.Waiting) == 0 && len(w.Problems) == 1:
		return phrase.Short(w.Object) + ": " + w.Problems[0] + "."
	}
	return ""
}

// because gives a finding its cause.
func because(cause report.Cause, finding report.Finding) report.Finding {
	finding.Causes = []report.Cause{cause}
	return finding
}
