package why

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// servicesDown is a clause that names one or two Services that are down, and counts more. It may be "".
func (a *answer) servicesDown(deadEnds []*diagnose.DeadEnd) string {
	var down []report.Ref
	for _, d := range deadEnds {
		if !d.Partly {
			down = append(down, cluster.RefOf(d.Service))
		}
	}
	for _, f := range a.r.Findings {
		if f.Code == report.Unexplained && cluster.Service.Is(f.Objects[0]) {
			down = append(down, f.Objects[0])
		}
	}
	if len(down) == 0 {
		return ""
	}
	who := phrase.Count(len(down), "Service")
	if len(down) <= 2 {
		who = phrase.And(phrase.ShortsFrom(a.q.Scope.Namespace, down))
	}
	return who + " " + a.be(len(down)) + " down"
}

// headlineFacts are the findings from which a triage makes its headline.
type headlineFacts struct {
	deadEnds   []*diagnose.DeadEnd
	hindrances []report.Finding
	// outage, unfit, unhealthy and failing are about nodes.
	outage, unfit, unhealthy, failing []report.Finding
}

// headline says what is wrong, and then each cause with whom it affects.
func (t *triage) headline(facts headlineFacts) string {
	a := t.a
	outage := a.realOutage(facts.outage)
	nodes := a.nodeSentences(facts)
	for _, d := range facts.deadEnds {
		if slices.Equal(a.q.Scope.Targets, []report.Ref{cluster.RefOf(d.Service)}) && d.Cause != "" {
			return phrase.Sentences(d.Finding.Message, outage, nodes)
		}
	}
	what := t.whatIsWrong(facts.deadEnds)
	if len(t.troubled) > 0 || a.supposed() {
		return phrase.Sentences(what, t.causes(outage, facts.failing), nodes)
	}
	if len(facts.hindrances) > 0 && len(a.r.Observed.Symptoms) == 0 {
		what = a.hinderedHeadline(facts.hindrances)
	}
	// The nodes are all that is wrong, so they come first.
	return phrase.Sentences(outage, nodes, what)
}

// realOutage is the sentence on the nodes that are down, or "" if they are only supposed to be.
func (a *answer) realOutage(outage []report.Finding) string {
	before := cmp.Or(a.q.Before, a.q.State)
	wasDown := func(ref report.Ref) bool { return cluster.Node.Is(ref) && before.NodeDown(ref.Name) }
	for _, finding := range outage {
		if !a.supposed() || slices.ContainsFunc(finding.Objects, wasDown) {
			return cmp.Or(finding.Summary, finding.Message)
		}
	}
	return ""
}

// nodeSentences sum up the findings about nodes that are up, and have a fault.
func (a *answer) nodeSentences(facts headlineFacts) string {
	var sentences []string
	if nodes := nodeNamesIn(facts.unfit); len(nodes) > 0 {
		sentences = append(sentences, nodeWords(nodes)+" "+a.be(len(nodes))+" up, but cannot run pods.")
	}
	if nodes := nodeNamesIn(facts.unhealthy); len(nodes) > 0 {
		sentences = append(sentences, nodeWords(nodes)+phrase.Agree(len(nodes), " reports", " report")+" a problem.")
	}
	if len(facts.failing) > 0 && len(a.troubledEntries()) == 0 {
		sentences = append(sentences, facts.failing[0].Summary)
	}
	return phrase.Sentences(sentences...)
}

func nodeNamesIn(findings []report.Finding) (names []string) {
	for _, finding := range findings {
		for _, ref := range lists.Filter(finding.Objects, cluster.Node.Is) {
			names = append(names, ref.Name)
		}
	}
	return lists.Distinct(names)
}

func nodeWords(names []string) string {
	if len(names) == 1 {
		return "Node " + names[0]
	}
	return phrase.Count(len(names), "node")
}

// whatIsWrong counts the Services, pods and workloads in trouble. If there are none, it says that all is well.
func (t *triage) whatIsWrong(deadEnds []*diagnose.DeadEnd) string {
	a := t.a
	pods, waiting, doubted := t.countPods()
	var parts []string
	add := func(n int, noun, predicate string) {
		if n > 0 {
			parts = append(parts, phrase.Count(n, noun)+" "+a.be(n)+" "+predicate)
		}
	}
	down := a.servicesDown(deadEnds)
	if down != "" {
		parts = append(parts, down)
	}
	// Beside many Services that are down, the causes need the room more.
	hasRoom := len(deadEnds) <= 2 || down == ""
	if hasRoom {
		add(waiting, "pod", "Pending")
	}
	if waiting == 0 && hasRoom {
		unhealthy := func(w report.Workload) bool { return len(w.Problems) > 0 && len(w.DownServices) == 0 && !isQueued(w) }
		noun := "workload"
		if down != "" {
			noun = "other workload"
		}
		add(lists.Count(a.r.Workloads, unhealthy), noun, "unhealthy")
	}
	if len(parts) == 0 {
		add(lists.Count(a.r.Workloads, isQueued), "workload", "held in a queue")
	}
	if a.supposed() {
		add(len(a.q.WhatIf.Gone), "pod", "lost permanently (no controller)")
	}
	if doubted > 0 {
		parts = append(parts, phrase.Count(doubted, "pod")+" may or may not get a node")
	}
	if len(parts) > 0 {
		return phrase.And(parts) + "."
	}
	return t.nothingWrong(pods)
}

func (t *triage) countPods() (active, waiting, doubted int) {
	for _, w := range t.workloads {
		active += lists.Count(w.Pods, cluster.Active)
		doubted += lists.Count(w.Pods, t.a.exam.Doubted)
		for _, d := range w.Waiting {
			if t.a.supposed() && d.Verdict == report.VerdictUnknown {
				doubted += len(d.Pods)
			} else {
				waiting += len(d.Pods)
			}
		}
	}
	return active, waiting, doubted
}

// nothingWrong is "" where the verdict on a what-if says it all.
func (t *triage) nothingWrong(pods int) string {
	a := t.a
	switch {
	case pods == 0 && t.asked && a.emptyService() != "":
		return a.emptyService()
	case !a.supposed():
		return a.allClear()
	case !t.asked && !a.q.State.Knows(cluster.Pod, a.q.Scope.Namespace):
		return fmt.Sprintf("None of the %s that could be read would wait for a node; others may.", phrase.Count(pods, "pod"))
	case pods == 0:
		return phrase.Capital(a.noPods())
	}
	return ""
}

func isQueued(w report.Workload) bool { return len(w.Holds) > 0 && len(w.Waiting) == 0 }
