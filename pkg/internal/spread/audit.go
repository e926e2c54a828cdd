package spread

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// lowerHarmless makes info of the warnings that no one need act on. A target keeps them, since it was asked about.
func lowerHarmless(subjects []*subject) {
	for _, s := range subjects {
		for _, f := range s.findings {
			if f.harmless && f.Severity == report.Warning {
				f.Severity = report.Info
			}
		}
	}
}

// assignRows gives a workload and all the Services over it one row: that of the most exposed that has all its pods.
// A Service that is down, or has only some of the pods and a warning, keeps its own.
func assignRows(ranked []*subject) {
	rows := map[report.Ref]*subject{}
	for _, parts := range []bool{false, true} {
		for _, s := range ranked {
			if s.part != parts {
				continue
			}
			// A Service over several workloads shares a row only with its twins.
			key := s.examined().Object
			if owners := s.examined().owners; len(owners) == 1 && len(s.owners) == 1 {
				key = owners[0]
			}
			if row := rows[key]; row == nil {
				rows[key] = s
			} else if !s.Down && (!s.part || s.Severity == "") {
				s.RowOf = new(row.Object)
			}
		}
	}
}

// onlyZone names the zone that all workers are in, up or down, or returns "".
func onlyZone(nodes *nodeIndex) string {
	workers := lists.Except(nodes.all.nodes, diagnose.ControlPlaneOnly)
	zones := lists.Distinct(lists.Map(workers, cluster.Zone))
	if len(zones) != 1 {
		return ""
	}
	return zones[0]
}

// auditVerdict answers for all rows: what is down now, what one loss would do, and what else needs someone.
// It also sets the report's Lead.
func auditVerdict(q *question.Question, r *report.Report, rows []*report.Spread, scope string) string {
	names := func(rows []*report.Spread) string {
		first := phrase.ShortFrom(q.Scope.Namespace, rows[0].Object)
		switch len(rows) {
		case 1:
			return first
		case 2:
			return first + " and " + phrase.ShortFrom(q.Scope.Namespace, rows[1].Object)
		}
		return fmt.Sprintf("%s and %d more", first, len(rows)-1)
	}
	var down, preventable, unprevented, flagged []*report.Spread
	short := 0
	for _, s := range rows {
		switch {
		case s.Down:
			down = append(down, s)
		case s.Exposure.AtRisk() && s.Safeguard != nil:
			preventable = append(preventable, s)
		case s.Exposure.AtRisk() && s.DecisiveLoss().ControlPlaneLost:
			// One sentence says that for all of them.
		case s.Exposure.AtRisk():
			unprevented = append(unprevented, s)
		case s.Severity != "":
			flagged = append(flagged, s)
		}
		if known := !s.PodsUnknown || s.ReportedReady != nil; known && !s.Down && ptr.Deref(s.ReportedReady, s.Ready) < s.Wanted {
			short++
		}
	}
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if len(down) > 0 {
		say("%s %s down now; `why` has the cause.", names(down), phrase.Agree(len(down), "is", "are"))
	}
	losing := "Losing one " + lossNouns(rows)
	vital := vitalDomains(rows)
	if len(vital) > 0 {
		say("Losing %s would stop the control plane, and no pod would be replaced.", phrase.Or(vital))
		losing = "Losing any other " + lossNouns(rows)
	}
	// An undecided row may be at risk as well, so the counts are only the least.
	undecided := lists.Count(rows, wasCutShort)
	if undecided > 0 {
		losing += " would leave at least"
	} else {
		losing += " would leave"
	}
	// The rows come worst first, and the worst is the one that a screen says what to do about.
	atRisk := slices.Concat(preventable, unprevented)
	if len(preventable) > 0 && len(unprevented) > 0 && slices.Index(rows, unprevented[0]) < slices.Index(rows, preventable[0]) {
		atRisk = slices.Concat(unprevented, preventable)
	}
	others := ""
	switch {
	case len(preventable) > 0 && len(unprevented) > limits.ManyRows:
		// So many without a remedy are the news, and no afterthought.
		say("%s %s; a remedy was proven for %d of them.", losing, describeExposed(atRisk, names), len(preventable))
	case len(atRisk) > 0 && atRisk[0].Safeguard != nil:
		say("%s %s; that can be prevented.", losing, describeExposed(preventable, names))
		say("%s", reasonFor(preventable[0], down))
		others = moreAtRisk(unprevented, "with no proven remedy")
	case len(atRisk) > 0:
		say("%s %s; no remedy was proven.", losing, describeExposed(unprevented, names))
		say("%s", reasonFor(unprevented[0], down))
		others = moreAtRisk(preventable, "and that can be prevented")
	case len(vital) == 0:
		say("%s", calmVerdict(r, rows, scope))
	}
	r.Lead = phrase.Sentences(sentences...)
	say("%s", others)
	if undecided > 0 && len(preventable)+len(unprevented) > 0 {
		say("There was no time to simulate %d more; ask about each by its name.", undecided)
	}
	if len(flagged) > 0 {
		say("See the warnings about %s.", names(flagged))
	}
	if short > 0 {
		say("%d %s short of ready pods now; ask `why`.", short, phrase.Agree(short, "is", "are"))
	}
	return phrase.Sentences(sentences...)
}

// moreAtRisk counts the rows that a verdict has not named, or is "".
func moreAtRisk(rows []*report.Spread, outlook string) string {
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf("%d more %s at risk, %s.", len(rows), phrase.Agree(len(rows), "is", "are"), outlook)
}

// reasonFor says why a row that is at risk would not get its pods back. It is "" beside rows that are down now.
func reasonFor(s *report.Spread, down []*report.Spread) string {
	loss := s.DecisiveLoss()
	if loss == nil || loss.Reason == "" || len(down) > 0 {
		return ""
	}
	return fmt.Sprintf("The cause for %s: %s.", phrase.Short(s.Object), loss.Reason)
}

// vitalDomains names those that hold pods of the rows, and that the control plane cannot do without.
func vitalDomains(rows []*report.Spread) (domains []string) {
	for _, s := range rows {
		for _, loss := range s.Losses {
			if loss.ControlPlaneLost {
				domains = append(domains, phrase.Domain(loss.Key, loss.Domain))
			}
		}
	}
	return lists.Distinct(domains)
}

func wasCutShort(s *report.Spread) bool {
	return s.Exposure == report.ExposureUnknown && slices.ContainsFunc(s.Losses, func(loss report.Loss) bool { return loss.Skipped })
}

// calmVerdict is for rows of which none is known to be at risk.
func calmVerdict(r *report.Report, rows []*report.Spread, scope string) string {
	total := fmt.Sprint(len(rows), phrase.Agree(len(rows), " Service or workload", " Services and workloads"), scope)
	unknown := lists.Count(rows, func(s *report.Spread) bool { return s.Exposure == report.ExposureUnknown })
	losing := "losing one " + lossNouns(rows)
	switch {
	case lossNouns(rows) == "" && slices.ContainsFunc(rows, func(s *report.Spread) bool { return s.PodsUnknown }):
		return "Cannot tell where the pods of " + total + " are: they could not be read."
	case lossNouns(rows) == "" && lists.Every(rows, func(s *report.Spread) bool { return len(s.Nodes().Serving()) == 0 }):
		return total + " checked: no pod serves on a node."
	case lossNouns(rows) == "":
		return total + " checked: the cluster has only one worker, and cannot do without it."
	case unknown > 0:
		return fmt.Sprintf("Cannot tell what %s would do to %d of %s.", losing, unknown, total)
	}
	verdict := fmt.Sprintf("Of %s, %s would leave none down or short", total, losing)
	exposed := func(s report.Spread) bool { return s.Exposure != report.ExposureNone && s.Exposure != "" }
	if slices.ContainsFunc(r.Spreads, exposed) {
		verdict += ", except by design"
	}
	if len(r.Gaps) > 0 {
		return verdict + ", as far as is known."
	}
	return verdict + "."
}

// lossNouns writes "zone or node", from the losses that were considered.
func lossNouns(rows []*report.Spread) string {
	var nouns []string
	for _, s := range rows {
		for _, loss := range s.Losses {
			if noun := phrase.DomainNoun(loss.Key); (cluster.IsZone(loss.Key) || loss.Key == hostKey ||
				loss.Decisive && s.Exposure.AtRisk()) && !slices.Contains(nouns, noun) {
				nouns = append(nouns, noun)
			}
		}
	}
	slices.Sort(nouns)
	slices.Reverse(nouns)
	return phrase.Or(nouns)
}

// describeExposed writes "svc/db down, and svc/web short of pods".
func describeExposed(rows []*report.Spread, names func([]*report.Spread) string) string {
	states := map[report.Exposure]string{
		report.ExposureDown: "down", report.ExposureShort: "short of pods", report.ExposureInterrupted: "down for a while",
	}
	var parts []string
	for _, alike := range lists.Group(rows, func(s *report.Spread) report.Exposure { return s.Exposure }) {
		parts = append(parts, names(alike)+" "+states[alike[0].Exposure])
	}
	return strings.Join(parts, ", and ")
}
