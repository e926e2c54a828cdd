package render

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// whatIfCapacity writes how many of the added nodes would do, and what a peak is made of.
func whatIfCapacity(p *Page, r *report.Report, most int) {
	if enough := r.WhatIf.EnoughNodes; enough != nil {
		p.paragraph(0, enoughWords(enough))
	}
	// The headline says "at peak" too.
	if r.WhatIf.Peak != nil && !p.isLastResort(most) {
		p.blank()
		p.paragraph(0, peakWords(p, r.WhatIf.Peak, r.Question.Namespace))
	}
}

func enoughWords(enough *report.EnoughNodes) string {
	nodes := phrase.Count(enough.Count, "such node")
	left := phrase.Count(enough.Left, "pod")
	switch {
	case enough.Left == 0 && enough.Count == 0:
		return "The added nodes are not needed: every pod would have a node without them."
	case enough.Left == 0:
		return nodes + " would be enough for the pods of all namespaces."
	case enough.Count == 0:
		return "The added nodes would not help: " + left + " in the cluster would still get no node."
	}
	return "More than " + nodes + " would not help: " + left + " in the cluster would still get no node."
}

func peakWords(p *Page, peak *report.Peak, namespace string) string {
	if len(peak.Workloads) == 0 {
		return "No pod autoscaler was found that the peak would change."
	}
	workloads := slices.Clone(peak.Workloads)
	slices.SortStableFunc(workloads, func(a, b report.PeakWorkload) int { return (b.Max - b.Running) - (a.Max - a.Running) })
	var parts []string
	for _, w := range workloads {
		part := fmt.Sprintf("%s from %d to %d", phrase.ShortFrom(namespace, w.Workload), w.Now, w.Max)
		if w.Running < w.Max {
			part += fmt.Sprintf(" (%d would run)", w.Running)
		}
		parts = append(parts, part)
	}
	return "At peak, autoscalers would scale " + p.list(parts) + "."
}
