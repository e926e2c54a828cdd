package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// NodesUnhealthy reports the nodes that are ready, and yet have a condition that reports a problem: those that a pod
// in trouble is on, or with AllNodes every one.
func (e *Examiner) NodesUnhealthy(workloads ...*Workload) []report.Finding {
	concerned := sets.New[string]()
	for _, w := range workloads {
		concerned.Insert(NodesOf(lists.FlatMap(w.Problems, Problem.Affects))...)
	}
	nodes := lists.Filter(e.State.Nodes.In(""), func(node *corev1.Node) bool {
		return e.AllNodes || concerned.Has(node.Name)
	})
	return e.unhealthy(nodes)
}

// TroubleOf reports nodes that were asked about, and that have a symptom. As under -A, that is an error.
func (e *Examiner) TroubleOf(nodes []*corev1.Node) []report.Finding {
	saysWhy := func(node *corev1.Node) bool { return status.KubeletSays(node) != "" }
	findings := e.Down(lists.Except(nodes, saysWhy))
	unfit := lists.Filter(nodes, saysWhy)
	for _, alike := range lists.Group(unfit, faultOf) {
		findings = append(findings, e.unfitFinding(alike))
	}
	findings = append(findings, e.unhealthy(nodes)...)
	for i := range findings {
		findings[i].Severity = report.Error
	}
	return findings
}

func (e *Examiner) unhealthy(nodes []*corev1.Node) (findings []report.Finding) {
	nodes = lists.Filter(nodes, func(node *corev1.Node) bool {
		return e.Observer.Node(node).Symptom.Reason == report.ReasonNodeCondition
	})
	conditionOf := func(node *corev1.Node) string { return string(status.Problems(node)[0].Type) }
	for _, alike := range lists.Group(nodes, conditionOf) {
		symptom := e.Observer.Node(alike[0]).Symptom
		message := fmt.Sprintf("%s %s ready, but %s reported a problem%s: %s.", phrase.Few(cluster.Names(alike)),
			phrase.Agree(len(alike), "is", "are"), phrase.Agree(len(alike), "has", "have"),
			phrase.Prefixed(" ", phrase.Lasting(e.State.Now, symptom.Since.Time)), symptom.Message)
		finding := report.NodesUnhealthy.Finding(message,
			"Fix that on the machine, or replace it. Under pressure, a kubelet evicts pods.", cluster.RefsOf(alike)...)
		finding.Causes = []report.Cause{report.ReasonNodeCondition.Of(conditionOf(alike[0]))}
		finding.Commands = []string{e.Shell.On("describe", symptom.Object)}
		finding.Severity = e.severityOf(alike, nil)
		findings = append(findings, finding)
	}
	return findings
}

// severityOf makes an error of nodes in trouble where they are in question, or where it is all that is wrong with some
// pods that are. In a what-if, what counts is what becomes of the pods.
func (e *Examiner) severityOf(nodes []*corev1.Node, workloads []*Workload) report.Severity {
	if e.WhatIf != nil {
		return report.Warning
	}
	holding := sets.New(NodesOf(lists.FlatMap(workloads, (*Workload).onDownNodes))...)
	for _, node := range nodes {
		if holding.Has(node.Name) || e.AllNodes && e.Observer.Node(node).Troubled() {
			return report.Error
		}
	}
	return report.Warning
}
