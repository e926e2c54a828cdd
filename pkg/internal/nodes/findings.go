package nodes

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// findingsOf reports on a node that was named. Nothing is wrong with a node for staying, so what its drain would
// run into is a warning. Only a pod with several budgets is a fault at any time.
func (in *inquiry) findingsOf(s *subject, n *report.NodeStatus) []report.Finding {
	node := cluster.Node.Ref("", n.Name)
	var findings []report.Finding
	if !in.troubled(s.node) {
		findings = in.exam.Down([]*corev1.Node{s.node}) // It is joining or being removed, or its loss is only supposed.
	}
	for _, b := range append(lists.Except(s.ofDrain, s.spares), s.crowdedOut...) {
		f := b.Finding("", in.q.Shell)
		f.Objects = lists.Distinct(f.Objects, []report.Ref{node})
		if b.Reason == report.BlockerMultipleBudgets {
			f.Severity = report.Error
		}
		findings = append(findings, f)
	}
	if harm := whatif.BeyondRestarts(n.Harm); len(harm) > 0 {
		findings = append(findings, question.HarmOfDrain(node, harm))
	}
	if holding := holdingAutoscaler(n); len(holding) > 0 {
		findings = append(findings, scaleDownFinding(n, holding))
	}
	return inNodes(findings)
}

// troubled reports whether the real cluster says that something is wrong with the node.
func (in *inquiry) troubled(node *corev1.Node) bool {
	return in.q.WhatIf == nil && in.exam.Observer.Node(node).Troubled()
}

// inNodes marks findings that are made from what the statuses of nodes say.
func inNodes(findings []report.Finding) []report.Finding {
	for i := range findings {
		findings[i].InNodes = true
	}
	return findings
}

func holdingAutoscaler(n *report.NodeStatus) blockers {
	return lists.Filter(n.Blockers, func(b report.Blocker) bool { return b.ScaleDown })
}

func scaleDownFinding(n *report.NodeStatus, holding blockers) report.Finding {
	var messages []string
	objects := []report.Ref{cluster.Node.Ref("", n.Name)}
	for _, b := range holding {
		messages = append(messages, b.Message)
		objects = append(objects, b.Object)
	}
	summary := fmt.Sprintf("%s does not remove %s.", n.Autoscaler, n.Name)
	finding := scaleDownBlocked(summary+" "+strings.Join(messages, " "), lists.Distinct(objects))
	finding.Summary = summary
	return finding
}

func scaleDownBlocked(message string, objects []report.Ref) report.Finding {
	return report.ScaleDownBlocked.Finding(message, "", objects...)
}

// listFindings reports the nodes that are not needed, and yet kept from their autoscaler.
func listFindings(nodes []report.NodeStatus) (findings []report.Finding) {
	var held []report.Ref
	var names, reasons []string
	for _, n := range nodes {
		holding := holdingAutoscaler(&n)
		needed := holding.has(report.BlockerNoRoom) || holding.has(report.BlockerUtilization)
		if len(holding) > 0 && !needed {
			held = append(held, cluster.Node.Ref("", n.Name))
			names = append(names, n.Name)
			reasons = append(reasons, lists.Map(holding, func(b report.Blocker) string { return b.Summary })...)
		}
	}
	if len(held) > 0 {
		findings = append(findings, scaleDownBlocked(
			fmt.Sprintf("No autoscaler removes %s, for these reasons: %s.", phrase.Few(names),
				phrase.Few(lists.Distinct(reasons))), held))
	}
	return inNodes(findings)
}
