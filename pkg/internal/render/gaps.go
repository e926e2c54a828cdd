package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// routineGaps are assumptions that most answers of their kind make.
var routineGaps = []string{report.GapCloud, report.GapClusterAutoscaler, report.GapWebhooks}

// topics go on from "Not known:". Any other subject is a resource.
var topics = map[string]string{
	report.GapAnnotations:       "whether an annotation counts",
	report.GapBlockers:          "what holds some of the nodes",
	report.GapCauses:            "some of the causes",
	report.GapChance:            "which nodes the scheduler will choose",
	report.GapCloud:             "what the cloud can deliver",
	report.GapClusterAutoscaler: "exactly what Cluster Autoscaler will do",
	report.GapControllers:       "what some controllers do",
	report.GapDependents:        "whether it owns more",
	report.GapDrains:            "how some drains would end",
	report.GapDrift:             "whether all pods still suit their nodes",
	report.GapEvidence:          "the evidence for some pods",
	report.GapExtenders:         "what the scheduler's extenders decide",
	report.GapFixes:             "whether there are more fixes",
	report.GapKueue:             "exactly what Kueue will do",
	report.GapLosses:            "what some losses would do",
	report.GapManifests:         "all that the manifests do",
	report.GapMoves:             "whether more evictions would help",
	report.GapNewNodes:          "whether new nodes will come",
	report.GapOtherNamespaces:   "what happens in other namespaces",
	report.GapOwners:            "some owners",
	report.GapPeers:             "some peers of a network policy",
	report.GapPlan:              "whether a better plan exists",
	report.GapPlugins:           "what some scheduler plugins decide",
	report.GapPodGroups:         "exactly how podgroups are placed",
	report.GapPorts:             "which ports are in use",
	report.GapPreemptions:       "which pods were preempted",
	report.GapRemedies:          "whether there are more remedies",
	report.GapRemovable:         "whether more nodes could go",
	report.GapSavedFiles:        "a part of the saved files",
	report.GapScaleDown:         "exactly when the autoscaler removes a node",
	report.GapScheduler:         "what the scheduler decides",
	report.GapSchedulers:        "what other schedulers decide",
	report.GapScores:            "the exact scores",
	report.GapSimulation:        "what the simulation leaves out",
	report.GapSurge:             "how many extra nodes are enough",
	report.GapUpgrade:           "exactly how the upgrade would go",
	report.GapVersion:           "how the cluster's version behaves",
	report.GapWebhooks:          "what webhooks would change",
}

// gaps writes what is not known. Of the kinds that could not be read, the first gives the reason.
func (p *Page) gaps(gaps []report.Gap) {
	var lines []string
	if forbidden := ForbiddenWords(gaps); forbidden != "" && !p.Wide {
		gaps = lists.Except(gaps, isForbidden)
		lines = []string{forbidden + " Ask an administrator (" + p.fuller() + ")."}
	}
	var named, inFull []report.Gap
	for _, gap := range gaps {
		if p.brevity >= cramped || p.brevity == snug && slices.Contains(routineGaps, gap.Subject) {
			named = append(named, gap)
		} else {
			inFull = append(inFull, gap)
		}
	}
	lines = append(lines, p.gapLines(inFull)...)
	if len(named) > 0 {
		lines = append(lines, namedGaps(named)+" ("+p.fuller()+").")
	}
	if len(lines) == 0 {
		return
	}
	p.blank()
	if len(lines) == 1 {
		p.labelled(cell{text: "Not known:"}, lines[0])
		return
	}
	p.paragraph(0, "Not known:")
	shown := p.limit(len(lines), 5)
	for _, line := range lines[:shown] {
		p.bullet(line)
	}
	p.more(len(lines)-shown, "unknown")
}

func (p *Page) gapLines(gaps []report.Gap) (lines []string) {
	sharesLine := func(gap report.Gap) bool { return gap.Unread && !gap.Forbidden && !p.Wide }
	if unread := lists.Filter(gaps, sharesLine); len(unread) > 0 {
		subjects := []string{unread[0].Subject + " (" + unread[0].Message + ")"}
		lines = append(lines, phrase.Few(append(subjects, subjectsOf(unread[1:])...))+".")
	}
	for _, gap := range lists.Except(gaps, sharesLine) {
		lines = append(lines, gapWords(gap))
	}
	return lines
}

// gapWords goes on from "Not known:".
func gapWords(gap report.Gap) string {
	return cmp.Or(topics[gap.Subject], gap.Subject) + " (" + gap.Message + ")."
}

// namedGaps says what some gaps are about, and not why.
func namedGaps(gaps []report.Gap) string {
	var words, resources []string
	for _, subject := range subjectsOf(gaps) {
		if topic, isTopic := topics[subject]; isTopic {
			words = append(words, topic)
		} else {
			resources = append(resources, subject)
		}
	}
	if len(resources) > 0 {
		words = append(words, "the details of "+phrase.Few(resources))
	}
	return strings.Join(words, "; ")
}

func isForbidden(gap report.Gap) bool { return gap.Forbidden }

// ForbiddenWords sums up in a sentence the kinds that the user may not read. It is "" for one or two, whose own
// messages name the very permissions.
func ForbiddenWords(gaps []report.Gap) string {
	const named = 2
	subjects := subjectsOf(lists.Filter(gaps, isForbidden))
	if len(subjects) <= named {
		return ""
	}
	return fmt.Sprintf("you may not list all %s and %s.",
		strings.Join(subjects[:named], ", "), phrase.Count(len(subjects)-named, "more kind"))
}

// subjectsOf puts first the two without which no pod is known to fit.
func subjectsOf(gaps []report.Gap) []string {
	subjects := lists.Map(gaps, func(gap report.Gap) string { return gap.Subject })
	slices.SortStableFunc(subjects, func(a, b string) int {
		return lists.TrueFirst(a == "nodes" || a == "pods", b == "nodes" || b == "pods")
	})
	return lists.Distinct(subjects)
}
