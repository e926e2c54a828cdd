package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/spread"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// spreadAudit writes a row for each Service, and for each workload that is not just a Service's pods.
func (p *Page) spreadAudit(room spreadRoom, a *spread.Answer) {
	subjects := slices.DeleteFunc(slices.Clone(a.Subjects), func(s *spread.Subject) bool {
		return s.Twin != nil && !cluster.Service.Is(s.Object) && !p.Wide
	})
	p.headline(spreadAuditHeadline(a, subjects))
	if len(subjects) == 0 {
		return
	}
	header := []string{"NAMESPACE", "NAME", "READY", "ZONES", "NODES", "EXPOSURE"}
	shown := p.limit(len(subjects), room.subjects)
	rows := make([]row, shown)
	for i, s := range subjects[:shown] {
		rows[i] = spreadAuditRow(s)
	}
	if !slices.ContainsFunc(subjects, func(s *spread.Subject) bool { return s.Object.Namespace != a.Namespace }) {
		header = header[1:]
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	p.blank()
	p.table(0, header, rows)
	p.more(len(subjects)-shown, "row")
}

func spreadAuditHeadline(a *spread.Answer, subjects []*spread.Subject) string {
	prefix, scope := "", ""
	if a.Change != "" {
		prefix = a.Change + ": "
	}
	if a.Audit && a.Namespace != "" {
		scope = " in " + a.Namespace
	}
	switch {
	case len(subjects) == 0 && !a.PodsKnown:
		return "Cannot tell: the pods" + scope + " could not be read."
	case len(subjects) == 0:
		return "No Service or workload found" + scope + "."
	}
	flagged := map[report.Ref]bool{}
	for _, finding := range a.Report.Findings {
		for _, object := range finding.Objects {
			flagged[object] = flagged[object] || finding.Severity != report.Info
		}
	}
	exposed := slices.DeleteFunc(slices.Clone(subjects), func(s *spread.Subject) bool {
		return !flagged[s.Object] && (s.Change == nil || s.Change.Drain != report.DrainBlocked)
	})
	total := fmt.Sprintf("%d %s%s", len(subjects), phrase.Agree(len(subjects), "Service or workload", "Services and workloads"), scope)
	switch {
	case len(exposed) > 0:
		return fmt.Sprintf("%s%d of %s %s at risk. Worst is %s: %s.", prefix, len(exposed), total,
			phrase.Agree(len(exposed), "is", "are"), cluster.ShortFrom(a.Namespace, exposed[0].Object), exposureOf(exposed[0]).text)
	case a.Report.Reaches(report.Warning):
		return fmt.Sprintf("%s%s checked: no risk to them, but to other pods.", prefix, total)
	case len(a.Report.Gaps) > 0:
		return fmt.Sprintf("%s%s checked: no risk found, but not everything is known.", prefix, total)
	}
	return fmt.Sprintf("%s%s checked: no risk found.", prefix, total)
}

func spreadAuditRow(s *spread.Subject) row {
	zones := none
	if topology := s.Topology(corev1.LabelTopologyZone); len(topology.Domains) > 0 {
		zones = fmt.Sprintf("%d/%d", len(serving(topology)), len(topology.Domains)+topology.EmptyOmitted)
	}
	r := cells(s.Object.Namespace, cluster.Short(s.Object), fmt.Sprintf("%d/%d", s.Ready, s.Wanted), zones,
		strconv.Itoa(len(serving(s.Topology(corev1.LabelHostname)))))
	return append(r, exposureOf(s))
}

func exposureOf(s *spread.Subject) cell {
	switch {
	case s.Down != "":
		return cell{"down, with " + s.Down, bad}
	case s.Wanted == 0:
		return cell{text: "no pods"}
	case s.Ready == 0 && s.Change == nil:
		return cell{"no pod is ready", caution}
	}
	return cell{cmp.Or(riskOf(s), none), severityTones[s.Severity]}
}
