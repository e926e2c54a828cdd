package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// toldByHeadline are the codes that the headline on waiting pods puts into words.
var toldByHeadline = []report.Code{report.Unschedulable, report.Preempting, report.VolumeUnavailable, report.AutoscalerCannotHelp, report.NodeComing}

func why(p *Page, r *report.Report) {
	if len(r.Nodes) > 0 {
		whyNodes(p, r)
		return
	}
	r = aboutSubjects(p, r)
	targets := r.Question.Targets
	onOneScreen(p, rowLimits, func(draft *Page, most int) {
		if isOneServiceDown(r) && !draft.Wide {
			oneServiceDown(draft, r, most)
			return
		}
		draft.opening(r, whyTodo(r))
		whatIfNodes(draft, r, most)
		if len(targets) > 0 || draft.brevity < bare {
			draft.fates(r.Fates, min(most, 2))
		}
		switch {
		case len(targets) == 0 && len(r.Followed) > 0:
			draft.findings(r.Findings, 4)
		case len(targets) == 1 && targets[0].Kind != "Service":
			draft.evidenceInALine = draft.isLastResort(most) && !draft.wouldFit(func(trial *Page) {
				whyWorkload(trial, r, most)
				trial.gaps(r.Gaps)
			})
			whyWorkload(draft, r, most)
		default:
			whyTriage(draft, r, most)
		}
		draft.gaps(r.Gaps)
		draft.blank()
		draft.next(r.Next)
	})
}

// whyWorkload shows the evidence and the fixes for each cause of one pod or workload.
func whyWorkload(p *Page, r *report.Report, most int) {
	w := r.Workloads[0]
	findings := r.Findings
	if len(w.Waiting) > 0 && len(w.Problems) == 0 {
		findings = untold(p, findings, toldByHeadline)
	} else if len(w.Waiting) > 0 {
		findings = untold(p, findings, []report.Code{report.Unschedulable})
	}
	if len(w.Holds) == 1 && len(w.Waiting)+len(w.Problems) == 1 && !p.Wide {
		findings = withoutHoldCause(findings, w.Holds[0])
	}
	if w.Placement != nil && w.Placement.Node != "" {
		evidence(p, w.Placement, nil, max(most, 3))
		p.findings(findings, 4)
		return
	}
	findings = withoutConsequences(p, r, findings)
	if p.brevity < cramped {
		revisions(p, w.Revisions)
	}
	if w.Pause != "" {
		p.blank()
		p.paragraph(0, "Its rollout "+w.Pause+".")
	}
	holds(p, w, max(most, 3))
	if w.Placement != nil {
		evidence(p, w.Placement, r.Pods, max(most, 3))
	}
	if len(w.Waiting) == 0 {
		p.findings(findings, 4)
		return
	}
	shown := p.limit(len(w.Waiting), max(most/4, 1))
	if p.brevity >= cramped {
		shown = 1
	}
	reasons := max(most, 3)
	if p.brevity == bare {
		reasons = most
	}
	titled := shown + p.limit(len(w.Waiting)-shown, 3)
	for i, waiting := range w.Waiting[:titled] {
		if len(w.Waiting) > 1 {
			p.blank()
			p.paragraph(0, phrase.Who(w.Object, waiting.Pods)+": "+waiting.Cause+".")
		}
		if i >= shown {
			continue
		}
		pods := entriesOf(r, waiting.Pods)
		pools(p, pods[0].Pools, reasons)
		if p.evidenceInALine {
			nearestObstacles(p, waiting.Evidence)
		} else {
			evidence(p, waiting.Evidence, pods, reasons)
		}
		if waiting.Autoscaler != nil {
			p.paragraph(0, quoted(p, r, waiting.Autoscaler))
		}
		if i == shown-1 {
			p.findings(withoutGeneralRemedies(p, findings, pods[0].Fixes, most), min(most, 4))
		}
		fixes(p, r, pods[0])
		wouldNotHelp(p, waiting.Evidence.WouldNotHelp)
	}
	p.more(len(w.Waiting)-titled, "cause")
}

// entriesOf returns what the report says of some pods.
func entriesOf(r *report.Report, pods []report.Ref) []report.Pod {
	names := sets.New(lists.Map(pods, func(pod report.Ref) string { return pod.Name })...)
	return lists.Filter(r.Pods, func(pod report.Pod) bool { return names.Has(pod.Name) })
}

// untold leaves out the findings that the screen has put into other words.
func untold(p *Page, findings []report.Finding, told []report.Code) []report.Finding {
	return lists.Except(findings, func(f report.Finding) bool { return !p.Wide && slices.Contains(told, f.Code) })
}

// withoutConsequences leaves out what the headline has said, where another finding or a fix says what to do: that nodes
// are down, and that Services are down with their pods.
func withoutConsequences(p *Page, r *report.Report, findings []report.Finding) []report.Finding {
	causes := lists.Except(findings, func(f report.Finding) bool { return f.Code == report.NodesDown || followsFromPods(f) })
	explained := len(r.Workloads) > 0 && len(r.Workloads[0].Waiting) > 0 ||
		slices.ContainsFunc(causes, func(f report.Finding) bool { return f.Severity == report.Error })
	if p.Wide || !explained {
		return findings
	}
	return causes
}

// withoutGeneralRemedies leaves those out where proven fixes follow, and as a last resort those with commands too.
func withoutGeneralRemedies(p *Page, findings []report.Finding, fixes []report.Fix, most int) []report.Finding {
	return lists.Map(findings, func(f report.Finding) report.Finding {
		general := len(f.Commands) == 0 || p.isLastResort(most)
		if len(fixes) > 0 && !p.Wide && f.Code != report.SchedulerDisagrees && general {
			f.SetRemedy("")
		}
		return f
	})
}

func quoted(p *Page, r *report.Report, event *report.Event) string {
	when := ""
	if p.Wide {
		when = " " + phrase.Age(r.Question.Time.Time, event.Time.Time) + " ago"
	}
	return fmt.Sprintf("%s said%s: %s: %s", cmp.Or(event.Reporter, "an autoscaler"), when, event.Reason, event.Message)
}

func revisions(p *Page, revisions []report.Revision) {
	var rows []row
	for i, r := range revisions {
		if i == 0 {
			r.Number = strings.TrimSpace(r.Number + " (new)")
		}
		ready := fmt.Sprintf("%d/%d", r.Ready, r.Pods)
		rows = append(rows, cells(r.Number, cmp.Or(r.ReplicaSet, none), ready, strconv.Itoa(r.Waiting)))
	}
	if len(rows) > 0 {
		p.blank()
		p.table([]string{"REVISION", "REPLICASET", "READY", "WAITING"}, rows)
	}
}
