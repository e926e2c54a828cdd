package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// toldByTriage are the codes that a triage's rows put into words.
var toldByTriage = []report.Code{
	report.Unschedulable, report.Preempting, report.SchedulingGated, report.NoScheduler, report.PodsNotCreated,
	report.NotStarted, report.KeepsRestarting, report.StuckTerminating, report.NodesDown, report.NearMiss, report.ContradictoryRules,
	report.LargerThanAnyNode, report.Fragmented, report.VolumeUnavailable, report.RolloutBlocked, report.RuleDrift,
	report.NoReadyEndpoints, report.NotReplaced, report.OutdatedPod, report.WrongPlatform, report.NotAdmitted,
	report.AutoscalerCannotHelp, report.PodStopped, report.JobFailed, report.ResizePending, report.TooFewDomains,
}

// triageRow is one workload with one cause.
type triageRow struct {
	workload report.Workload
	// waiting is the count and age of its pods without a node, if those are what the row is about.
	waiting, cause string
	// down holds the workload's Services that are down, in its first row.
	down []report.Ref
	// outage is set where nodes that are down have a part.
	outage  bool
	healthy bool
}

func whyTriage(p *Page, r *report.Report, most int) {
	rows := lists.FlatMap(r.Workloads, func(w report.Workload) []triageRow { return triageRows(r, w) })
	// The headline names an outage once, so of the other problems those that it does not explain go first.
	slices.SortStableFunc(rows, func(a, b triageRow) int {
		return cmp.Or(lists.TrueFirst(a.isDown(), b.isDown()), lists.TrueFirst(a.waits(), b.waits()),
			lists.TrueFirst(b.healthy, a.healthy), lists.TrueFirst(a.waits() || !a.outage, b.waits() || !b.outage))
	})
	if p.web && !p.Wide {
		rows = lists.Except(rows, triageRow.isDown) // The page begins with those.
	}
	triageTables(p, r, rows, most)
	for _, note := range triageNotes(p, r) {
		p.paragraph(0, note)
	}
	told := toldByTriage
	if len(r.Question.Targets) == 1 && !slices.ContainsFunc(rows, triageRow.waits) {
		told = nil // There is room to say what is wrong with one Service.
	}
	if r.WhatIf != nil && r.WhatIf.Outcome != nil && len(r.WhatIf.Outcome.StuckOn) > 0 {
		told = lists.Except(told, func(code report.Code) bool { return code == report.StuckTerminating })
	}
	// What is not explained of a workload has its row, and of a Service has none.
	inRow := func(f report.Finding) bool { return f.Code == report.Unexplained && f.Objects[0].Kind != "Service" }
	findings := untold(p, r.Findings, told)
	if told != nil && !p.Wide {
		findings = lists.Except(findings, inRow)
	}
	if p.brevity >= cramped {
		findings = lists.Except(findings, func(f report.Finding) bool { return addsToRow(f, rows) })
	}
	// The plan is the one remedy that a bare screen has room for.
	if p.brevity == bare && r.Plan != nil && len(r.Plan.Steps) > 0 {
		isError := func(f report.Finding) bool { return f.Severity == report.Error }
		p.findings(lists.Filter(findings, isError), min(most, 4))
		p.moreFindings(lists.Except(findings, isError))
	} else {
		p.findings(findings, min(most, 4))
	}
	planThatFits(p, r, most)
}

// addsToRow reports whether a finding is a warning that only says more about a workload that is listed.
func addsToRow(f report.Finding, rows []triageRow) bool {
	return f.Code == report.RolloutStuck && f.Severity != report.Error &&
		slices.ContainsFunc(rows, func(row triageRow) bool { return slices.Contains(f.Objects, row.workload.Object) })
}

func (r triageRow) waits() bool { return r.waiting != "" }

func (r triageRow) isDown() bool { return len(r.down) > 0 }

func triageRows(r *report.Report, w report.Workload) (rows []triageRow) {
	down := w.DownServices
	add := func(row triageRow, causes ...string) {
		row.workload = w
		row.cause = phrase.Clauses(causes...)
		row.down = down
		down = nil
		rows = append(rows, row)
	}
	for _, waiting := range w.Waiting {
		row := triageRow{waiting: strconv.Itoa(len(waiting.Pods)), outage: waiting.NodesDown}
		blocks := ""
		if waiting.Since != nil {
			row.waiting += " (" + phrase.Age(r.Question.Time.Time, waiting.Since.Time) + ")"
		}
		if waiting.BlocksRollout {
			blocks = "maxUnavailable blocks its rollout"
		}
		add(row, blocks, waiting.Cause)
	}
	switch healthy := (triageRow{healthy: true}); {
	case len(w.Problems)+len(down) > 0:
		add(triageRow{outage: w.NodesDown && len(w.Waiting) == 0}, slices.Clone(w.Problems)...)
	case len(w.Waiting) > 0:
	case w.Doubted:
		add(healthy, "may fit, but that cannot be promised")
	case w.Pause != "":
		add(healthy, "its rollout "+w.Pause)
	case r.Observed == nil:
		add(healthy, "every pod would have a node")
	case slices.Contains(r.Observed.Unread, "pods"):
		add(healthy, "its pods are not known")
	case w.Wanted == 0:
		add(healthy, "it wants no pods now")
	case w.Ready < w.Wanted:
		add(healthy, "no fault is reported so far")
	default:
		add(healthy, "every pod is ready")
	}
	last := &rows[len(rows)-1]
	last.cause = phrase.Clauses(last.cause, w.Besides)
	return rows
}

// triageNotes quote the autoscalers, and name the pods that go for good.
func triageNotes(p *Page, r *report.Report) (notes []string) {
	var refusals []time.Time
	for _, w := range r.Workloads {
		var said *report.Event
		for _, waiting := range w.Waiting {
			said = cmp.Or(said, waiting.Autoscaler)
			if waiting.Scheduler != nil && !waiting.Scheduler.Time.IsZero() {
				refusals = append(refusals, waiting.Scheduler.Time.Time)
			}
		}
		if said != nil && len(notes) < 2 && p.brevity < cramped {
			notes = append(notes, "About "+phrase.Short(w.Object)+", "+quoted(p, r, said))
		}
	}
	if r.WhatIf != nil && len(r.WhatIf.Gone) > 0 {
		notes = append(notes, "Nothing would replace "+phrase.Few(phrase.ShortsFrom(r.Question.Namespace, r.WhatIf.Gone))+".")
	}
	if len(refusals) == 0 || !p.Wide {
		return notes
	}
	slices.SortFunc(refusals, time.Time.Compare)
	now := r.Question.Time.Time
	ages := slices.Compact([]string{phrase.Age(now, refusals[len(refusals)-1]), phrase.Age(now, refusals[0])})
	return append(notes, "The scheduler's own messages are "+strings.Join(ages, " to ")+" old.")
}
