package nodes

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Needs lists what a question about nodes depends on. Their pods are of any namespace.
func Needs() []cluster.Need {
	return slices.Concat(whatif.Needs(""), cluster.Needs("", cluster.EndpointSlice), cluster.AutoscalerNeeds(),
		cluster.PodAutoscalerNeeds(""))
}

// Why answers for each node that the question names, as if it alone were to go.
func Why(ctx context.Context, q *question.Question) (*report.Report, error) {
	in := newInquiry(ctx, q)
	r := &report.Report{}
	var named []*corev1.Node
	for _, target := range q.Scope.Targets {
		node, isNode := q.State.Get(target).(*corev1.Node)
		if !isNode {
			return nil, fmt.Errorf("%s is not a node; ask about nodes and other targets separately", phrase.Short(target))
		}
		named = append(named, node)
		s := in.subject(node)
		status, err := in.explain(ctx, s)
		if err != nil {
			return nil, err
		}
		r.Nodes = append(r.Nodes, status)
		r.Findings = append(r.Findings, in.findingsOf(s, &status)...)
		in.noteAssumptions(s)
	}
	failing := in.exam.FailuresOn(ctx, lists.Map(r.Nodes, func(n report.NodeStatus) string { return n.Name })...)
	r.Findings = slices.Concat(in.exam.TroubleOf(lists.Filter(named, in.troubled)), r.Findings, failing)
	r.Gaps = in.gaps
	q.Complete(r)
	r.Headline = whyHeadline(r)
	if len(failing) > 0 {
		r.Headline = failing[0].Summary + " " + r.Headline
	}
	return r, nil
}

// explain finds out all about a node that was named, including what costs too much to work out for every node.
func (in *inquiry) explain(ctx context.Context, s *subject) (report.NodeStatus, error) {
	course, err := in.likeliest(ctx, s)
	if err != nil {
		return report.NodeStatus{}, err
	}
	r, err := in.try(ctx, s, course)
	if err != nil {
		return report.NodeStatus{}, err
	}
	if err := r.assessment.ExplainRoom(ctx, diagnose.NewExaminer(r.world, in.q.WhatIf, in.q.Shell)); err != nil {
		return report.NodeStatus{}, err
	}
	if err := in.advise(ctx, s, r); err != nil {
		return report.NodeStatus{}, err
	}
	if r.byChance {
		in.gap(report.GapChance, "the drain of %s succeeds only if the scheduler happens to choose the right nodes", s.node.Name)
	}
	in.gaps = lists.Distinct(in.gaps, r.world.Gaps())

	status := statusOf(s)
	status.Room = withHolders(in.q.World.Scheduler(), s.node.Name, status.Room)
	status.Overrides = drain.CommandFor(in.q.World, s.node.Name).Overrides
	if drained := s.node.Spec.Unschedulable && len(s.leaving) == 0; status.Removable && !drained {
		status.Commands = in.commands(r)
	}
	status.Summary = summary(in.q, s, &status, r.assessment.Caveat(""))
	return status, nil
}

// List sums up the pools, and finds nodes that can go together.
func List(ctx context.Context, q *question.Question) (*report.Report, error) {
	nodes, err := inScope(q)
	if err != nil {
		return nil, err
	}
	// The inquiry turns the node autoscalers off, but they do answer a loss.
	beforeLoss := q.World.Fork()
	in := newInquiry(ctx, q)
	in.courses = drain.NewSurveyCourseFinder(q.World)
	subjects := lists.Map(nodes, in.subject)
	search := newSearch(in, len(nodes))
	together, err := search.together(ctx, subjects)
	if err != nil {
		return nil, err
	}
	if err := search.eachAlone(ctx, subjects); err != nil {
		return nil, err
	}

	r := &report.Report{Removable: []string{}}
	if together != nil {
		r.Removable = together.nodes
		r.Removal = &report.Removal{
			Restarts: len(together.assessment.Destinations), Waiting: len(in.demand.Waiting),
			Departing: len(in.demand.DepartingPods(together.nodes)),
			Commands:  in.commands(together), Overrides: together.command.Overrides,
			Harm: append([]report.Harm{}, together.harm...),
		}
	}
	for _, s := range subjects {
		r.Nodes = append(r.Nodes, statusOf(s))
		in.noteAssumptions(s)
	}
	r.Pools = poolsOf(q.World.Scheduler(), nodes, r.Removable)
	if err := addLosses(ctx, beforeLoss, r.Pools, nodes); err != nil {
		return nil, err
	}
	r.Findings = slices.Concat(inNodes(in.exam.Down(nodes)), listFindings(r.Nodes))
	r.Gaps = in.gaps
	q.Complete(r)
	r.Headline = listHeadline(q, r)
	r.Next = next(q, r)
	return r, nil
}

// inScope returns the nodes that -l selects, or all.
func inScope(q *question.Question) ([]*corev1.Node, error) {
	if err := whatif.NodesMissing(q.State); err != nil {
		return nil, fmt.Errorf("this question %w", err)
	}
	if q.Scope.Selector == nil {
		return q.State.Nodes.In(""), nil
	}
	nodes, err := whatif.NodesMatching(q.State, q.Scope.Selector)
	if err != nil {
		return nil, fmt.Errorf("-l %s %w", q.Scope.Selector, err)
	}
	return nodes, nil
}
