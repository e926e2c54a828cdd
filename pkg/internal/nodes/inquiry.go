package nodes

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// inquiry holds what the nodes of one question share.
type inquiry struct {
	q       *question.Question
	state   *cluster.State
	exam    *diagnose.Examiner
	budgets *budgets
	pools   *karpenterPools
	// flags are Cluster Autoscaler's, and devices holds the deviceShares that it goes by.
	flags   func() provider.Flags
	devices func() map[string]float64
	demand  *drain.Demand
	courses *drain.CourseFinder

	prover  *prove.Prover
	adviser *drain.Adviser
	gaps    []report.Gap
}

func newInquiry(ctx context.Context, q *question.Question) *inquiry {
	q.World.Cloud().DisableAutoscaling() // a node whose pods need a new one is not free to go
	in := &inquiry{
		q: q, state: q.State, exam: diagnose.NewExaminer(q.World, q.WhatIf, q.Shell),
		budgets: newBudgets(q.State, q.Shell), pools: newKarpenterPools(q.State),
		prover: prove.New(q.World), adviser: drain.NewAdviser(prove.New(q.World)),
		demand: drain.NewDemand(ctx, q.World), courses: drain.NewCourseFinder(),
	}
	in.flags = q.World.Cloud().Autoscalers().Flags
	in.devices = sync.OnceValue(func() map[string]float64 { return deviceShares(q.State) })
	return in
}

// subject is a node in question, and what has been found out about it.
type subject struct {
	node       *corev1.Node
	autoscaler provider.Autoscaler
	// pods are the active ones, and leaving those of them that do not just end with the node.
	pods, leaving []*corev1.Pod
	room          []report.Room
	// mark is the request to be left alone that the node or one of its pods has, or nil.
	mark *mark
	// ofDrain is foreseen at first, and is what the drain ran into once that has been simulated.
	ofDrain      []drain.Blocker
	ofAutoscaler []report.Blocker
	// blockers is all that keeps it, gathered from the other fields.
	blockers blockers

	// The rest is set once its removal has been simulated. harm stays nil if that was together with others.
	tried, doubted bool
	moves          []report.Relocation
	harm           []report.Harm
	crowdedOut     []drain.Blocker
	// faulty holds the nodes that report a problem, and would take its pods.
	faulty []*corev1.Node
}

// subject finds out all about a node that needs no simulation.
func (in *inquiry) subject(node *corev1.Node) *subject {
	scheduler := in.q.World.Scheduler()
	s := &subject{node: node, autoscaler: in.state.AutoscalerOf(node), room: roomOf(scheduler, node)}
	all := scheduler.On(node.Name).Pods()
	s.pods = lists.Filter(all, cluster.Active)
	s.leaving = lists.Except(s.pods, cluster.TiedToNode)
	s.mark = markOn(s, in.state.Now)
	s.ofDrain = drain.Foresee(in.state, all)
	var ofAutoscaler []report.Blocker
	switch s.autoscaler {
	case provider.Karpenter:
		ofAutoscaler = karpenterBlockers(in, s)
	case provider.ClusterAutoscaler:
		ofAutoscaler = clusterAutoscalerBlockers(in, s)
	}
	for _, blocker := range ofAutoscaler {
		blocker.ScaleDown = true
		s.ofAutoscaler = append(s.ofAutoscaler, blocker)
	}
	in.gatherBlockers(s)
	return s
}

func (s *subject) verdict() report.NodeVerdict {
	switch {
	case len(s.blockers) > 0:
		return report.NodeBlocked
	case !s.tried:
		return report.NodeNotTried
	case len(whatif.BeyondRestarts(s.harm)) > 0:
		return report.NodeHarmful
	case s.doubted || len(s.faulty) > 0:
		return report.NodeUnknown
	}
	return report.NodeFree
}

func namesOf(subjects []*subject) []string {
	return lists.Map(subjects, func(s *subject) string { return s.node.Name })
}

func (in *inquiry) gap(subject, format string, args ...any) {
	if gap := (report.Gap{Subject: subject, Message: fmt.Sprintf(format, args...)}); !slices.Contains(in.gaps, gap) {
		in.gaps = append(in.gaps, gap)
	}
}

// noteAssumptions says what cannot be known of the node's autoscaler.
func (in *inquiry) noteAssumptions(s *subject) {
	for _, kind := range []*cluster.Kind{cluster.NodePool, cluster.NodeClaim} {
		if s.autoscaler == provider.Karpenter && !in.state.Knows(kind, "") {
			in.gaps = lists.Distinct(in.gaps, []report.Gap{in.state.GapIn(kind)})
		}
	}
	switch {
	case s.autoscaler == provider.ClusterAutoscaler:
		if assumed := autoscaling.FlagsGap(in.flags()); assumed != "" {
			in.gap(report.GapScaleDown, "%s", assumed)
		}
	case len(in.q.Scope.Targets) == 0:
	case s.autoscaler == "" && len(in.state.NodeGroups()) > 0:
		in.gap(report.GapScaleDown, "%s cannot be matched to a node group, so Cluster Autoscaler's rules were not applied",
			s.node.Name)
	case s.autoscaler == provider.Karpenter && s.blockers.has(report.BlockerNoRoom):
		in.gap(report.GapScaleDown, "Karpenter may replace a node with a cheaper one, but the API shows no prices")
	}
	if s.mark != nil && len(in.q.Scope.Targets) > 0 && s.verdict() == report.NodeFree {
		in.gap(report.GapAnnotations, "%s; a drain ignores that, and no autoscaler that respects it was found", s.mark)
	}
}
