package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// An audit with no more rows or findings than these shows them all. A larger one folds those that need no one.
const (
	fewRows     = 8
	fewFindings = 3
)

// spreadAudit writes a row for each workload, with the Services over it.
func (v spreadView) audit(r *report.Report) {
	v.opening(r, spreadTodo(r))
	listed := lists.Filter(r.Spreads, func(s report.Spread) bool { return s.RowOf == nil || v.Wide })
	var calm int
	if len(listed) > fewRows && !v.Wide {
		notable := lists.Filter(listed, needsALook)
		calm = len(listed) - len(notable)
		listed = notable
	}
	first := 1 // The NAMESPACE column is drawn only where it says something.
	if slices.ContainsFunc(listed, func(s report.Spread) bool { return s.Object.Namespace != r.Question.Namespace }) {
		first = 0
	}
	var rows []row
	for i := range v.limit(len(listed), v.room.subjects) {
		rows = append(rows, v.auditRow(&listed[i], r.Findings)[first:])
	}
	v.blank()
	if len(rows) > 0 {
		v.table([]string{"NAMESPACE", "NAME", "READY", "ZONES", "NODES", "EXPOSURE"}[first:], rows)
	}
	if hidden := len(listed) - len(rows); hidden > 0 {
		v.more(hidden+calm, "row")
	} else if calm > 0 && len(rows) > 0 {
		v.paragraph(0, fmt.Sprintf("… and %d more with nothing to act on; %s shows all.", calm, v.fuller()))
	} else if calm > 0 {
		v.paragraph(0, fmt.Sprintf("None of the %d rows has anything to act on; %s shows them.", calm, v.fuller()))
	}
	if len(r.UnusedZones) > 0 {
		v.blank()
		v.paragraph(0, fmt.Sprintf("All workers are %s, so nothing would survive the loss of that zone. A pool could also use %s, "+
			"if the pods had a zone constraint with minDomains.",
			phrase.InDomain(corev1.LabelTopologyZone, r.OnlyZone), v.list(r.UnusedZones)))
	}
	v.byDesign(r)
}

func needsALook(s report.Spread) bool {
	return s.Down || s.Severity != "" || s.Exposure.AtRisk() || s.Exposure == report.ExposureUnknown ||
		s.Ready < s.Wanted || s.WhatIf != nil && (s.WhatIf.Displaced > 0 || s.WhatIf.Reason != "")
}

// designs words each exposure that is so by design, in the order shown.
var designs = []struct {
	exposure report.Exposure
	words    string
}{
	{report.ExposureSingleReplica, "With one replica, these would be down until it is replaced"},
	{report.ExposureWaitsForVolume, "A lost replica would wait for its disk, while the others serve"},
	{report.ExposureMayFailOver, "An operator may fail over to another pod"},
	{report.ExposureExpendable, "Jobs and pods of negative priority may wait"},
}

// byDesign says once, for all, what needs no one.
func (v spreadView) byDesign(r *report.Report) {
	var lines []string
	if r.OnlyZone != "" && len(r.UnusedZones) == 0 {
		lines = append(lines, "All workers are "+phrase.InDomain(corev1.LabelTopologyZone, r.OnlyZone)+
			", so nothing would survive the loss of that zone.")
	}
	for _, design := range designs {
		var names []string
		for _, s := range r.Spreads {
			// A Service that picks by role has no row of its own.
			if s.Exposure == design.exposure && (s.RowOf == nil || s.Exposure == report.ExposureMayFailOver) {
				names = append(names, phrase.ShortFrom(r.Question.Namespace, s.Object))
			}
		}
		if len(names) > 2 && !v.Wide {
			names = []string{names[0], fmt.Sprint(len(names)-1, " more")}
		}
		if len(names) > 0 {
			lines = append(lines, design.words+": "+phrase.And(names)+".")
		}
	}
	if len(lines) == 0 || v.brevity >= snug {
		return
	}
	v.blank()
	v.paragraph(0, "By design:")
	for _, line := range lines {
		v.bullet(line)
	}
}

// auditFindings writes the warnings and errors, and counts the rest.
func (v spreadView) auditFindings(findings []report.Finding, most int) {
	isInfo := func(f report.Finding) bool { return f.Severity == report.Info }
	infos := lists.Filter(findings, isInfo)
	findings = slices.Clone(findings)
	for i := len(findings) - 1; i > 0; i-- {
		if f := &findings[i]; len(f.Commands) > 0 && slices.Equal(f.Commands, findings[i-1].Commands) {
			f.SetRemedy("The same commands fix this too.")
		}
	}
	if v.Wide || len(findings) <= min(fewFindings, most) || len(infos) == 0 {
		v.findings(findings, most)
		return
	}
	v.findings(lists.Except(findings, isInfo), most)
	v.blank()
	if v.brevity < cramped {
		v.paragraph(0, v.fullerHas(phrase.Count(len(infos), "more note")+", for information only"))
	}
}

func (v spreadView) auditRow(s *report.Spread, findings []report.Finding) row {
	longestName := v.width() / 3
	zones := none
	if topology := s.Zones(); len(topology.Domains) > 0 {
		zones = fmt.Sprintf("%d/%d", len(topology.Serving()), len(topology.Domains)+topology.EmptyOmitted)
	}
	ready := fmt.Sprintf("%d/%d", s.Ready, s.Wanted)
	nodes := strconv.Itoa(len(s.Nodes().Serving()))
	if s.PodsUnknown {
		ready = notKnown
		zones = notKnown
		nodes = notKnown
	}
	if s.ReportedReady != nil {
		ready = fmt.Sprintf("%d/%d", *s.ReportedReady, s.Wanted)
	}
	exposure := exposureOf(s)
	if s.Severity != "" && !s.Down && !s.Exposure.AtRisk() && s.WhatIf == nil {
		// No loss is why it is listed.
		var codes []string
		for _, f := range findings {
			if f.Severity != report.Info && slices.Contains(f.Objects, s.Object) {
				codes = append(codes, string(f.Code))
			}
		}
		exposure.text = cmp.Or(phrase.And(lists.Distinct(codes)), exposure.text)
	}
	return append(cells(s.Object.Namespace, v.clip(phrase.Short(s.Object), longestName), ready, zones, nodes), exposure)
}

// exposureOf says what the what-if does, or else what the loss that matters most would.
func exposureOf(s *report.Spread) cell {
	var harm, fit string
	loss := cmp.Or(s.WhatIf, s.DecisiveLoss(), &report.Loss{})
	switch {
	case s.Down:
		return cell{text: "down: " + cmp.Or(s.DeadEnd, phrase.Counts(s.States), "no pod left"), tone: bad}
	case s.Exposure == report.ExposureMayFailOver:
		return cell{text: "its operator may fail over"}
	case s.PodsUnknown:
		return cell{text: "its pods are not known"}
	case s.Wanted+s.Pods == 0:
		return cell{text: "no pods"}
	case s.WhatIf != nil:
		if len(loss.StuckOn) > 0 {
			harm = "stays Terminating on " + phrase.Few(loss.StuckOn)
		} else if loss.Drain == report.DrainBlocked {
			harm = phrase.Short(loss.Budgets[0]) + " stops the drain"
		}
	case s.Ready == 0:
		return cell{text: "no pod is ready", tone: caution}
	case loss.Decisive:
		harm = fmt.Sprintf("%d left without %s", s.Ready-loss.ReadyLost, loss.Domain)
	case len(s.Nodes().Serving()) > 0:
		harm = "the cluster has no other worker"
	}
	switch {
	case loss.Fit == report.FitUnknown:
		fit = "fit unknown"
	case loss.ByHand > 0:
		fit = fmt.Sprintf("%d of %d replaced by hand", loss.ByHand, loss.Displaced)
	case loss.Displaced > 0:
		fit = fmt.Sprintf("%d of %d replaced", loss.Replaced, loss.Displaced)
	case s.Exposure.Lasting():
		fit = loss.Reason
	}
	return cell{text: cmp.Or(phrase.Clauses(harm, fit), none), tone: severityTones[s.Severity]}
}
