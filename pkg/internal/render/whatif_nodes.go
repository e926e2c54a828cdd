package render

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// whatIfNodes writes how a supposed upgrade goes, and where the pods in question would go in a supposed drain.
func whatIfNodes(p *Page, r *report.Report, most int) {
	if r.WhatIf == nil {
		return
	}
	whatIfCapacity(p, r, most)
	if u := r.WhatIf.Upgrade; u != nil {
		p.blank()
		p.paragraph(0, upgradeWords(u))
	}
	// Where each pod would go among nodes that do not exist yet decides nothing.
	if r.WhatIf.EnoughNodes != nil && !p.Wide || p.brevity == bare {
		return
	}
	targets := r.Question.Targets
	moves := lists.Filter(r.WhatIf.Moves, func(m report.Relocation) bool {
		return p.Wide || len(targets) == 0 || slices.Contains(targets, m.Workload) || slices.Contains(targets, m.Pod)
	})
	relocations(p, moves, r.Question.Namespace, nil, most)
}

func upgradeWords(u *report.Upgrade) string {
	words := fmt.Sprintf("With %s (--surge %d), %s would be replaced", extraNodes(u.Surge), u.Surge,
		phrase.Share(u.Replaced, len(u.Nodes), "node"))
	if u.HangsAt != "" {
		words += ", and the drain of " + u.HangsAt + " would not end"
	}
	switch {
	case u.NoSurgeHelps:
		words += ". More extra nodes would not help: it would hang even if all new nodes join first"
	case u.LeastSurge != nil:
		words += ". It needs " + extraNodes(*u.LeastSurge) + " to finish"
	}
	return words + "."
}

func extraNodes(count int) string {
	if count == 0 {
		return "no extra node"
	}
	return phrase.Count(count, "extra node")
}
