package render

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// target writes the answer about one object: what is wrong, whose it is, and what goes with it.
func (v ownershipView) target(entry report.Ownership) {
	r := v.report
	findings := r.Findings
	lead := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Code == entry.Lead && f.Objects[0] == entry.Object })
	var ways todo
	if lead >= 0 {
		ways = findingTodo(findings[lead])
	}
	given := v.opening(r, ways)
	switch {
	case r.WhatIf != nil:
		v.paragraph(0, entry.Verdict)
	case lead >= 0:
		// The headline is its summary.
		rest := findings[lead]
		rest.Message = rest.Explanation()
		if given == rest.Remedy && len(rest.Commands) == 0 {
			rest.Remedy = ""
		}
		v.findings([]report.Finding{rest}, 1)
		findings = slices.Delete(slices.Clone(findings), lead, lead+1)
		v.blank()
		v.paragraph(0, entry.Verdict)
	case r.Audit.Summary != "":
		v.paragraph(0, r.Audit.Summary)
	}
	if d := entry.Deletion; d != nil && d.Summary != "" {
		v.paragraph(0, d.Summary)
		rowsOf(v, []string{"CLAIM", "VOLUME", "SIZE", "IF DELETED"}, d.Data, max(v.most/3, 1), "claim", claimRow)
	}
	if len(entry.HeldBy) > 1 {
		rowsOf(v, []string{"TERMINATING", "FOR", "FINALIZER", "WHICH"}, entry.HeldBy, max(v.most/2, 1), "hold", v.holdRow)
	}
	if v.Wide {
		rowsOf(v, []string{"FIELD", "WRITTEN BY", "VALUE", "AGE"}, entry.Writers, v.most, "writer", v.writerRow)
	}
	if v.brevity < bare {
		v.detail(entry)
	}
	v.findings(findings, max(v.most/3, 1))
}

var dataFates = map[report.DataFate]string{
	report.VolumeDeleted:  "the claim and its volume go",
	report.VolumeNotRead:  "the claim goes, and its volume may",
	report.VolumeRetained: "the claim goes, and its volume is retained",
	report.ClaimUnbound:   "the claim goes; it has no volume",
	report.ClaimKept:      "the claim stays",
}

func claimRow(claim report.ClaimFate) row {
	return cells(phrase.Short(claim.Claim), cmp.Or(claim.Volume, none), claim.Size, dataFates[claim.Fate])
}

func (v ownershipView) holdRow(hold report.DeletionHold) row {
	return cells(phrase.Short(hold.Object), v.age(hold.Since), cmp.Or(hold.Finalizer, none), hold.Message)
}

func (v ownershipView) writerRow(writer report.Writer) row {
	return cells(string(writer.Field), writer.By, writer.Value, v.age(writer.Time))
}

func (v ownershipView) age(since metav1.Time) string {
	if since.IsZero() {
		return ""
	}
	return phrase.Age(v.report.Question.Time.Time, since.Time)
}

func peerRow(peer report.Peer) row {
	matches := ""
	if peer.Pods != nil {
		matches = phrase.Count(*peer.Pods, "pod")
	}
	return cells(strings.ToLower(peer.Direction), cmp.Or(strings.Join(peer.Ports, ", "), "all"), matches, peer.Peer)
}
