package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/fate"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Needs lists what a question about namespace, or with "" about all of them, depends on.
func Needs(namespace string) []cluster.Need { return diagnose.Needs(namespace) }

// Ask answers a question. Given a node, it shows that one in full.
func Ask(ctx context.Context, q *question.Question, node string) (*report.Report, error) {
	if named := q.State.NodeNamed(strings.TrimPrefix(node, "node/")); named != nil {
		node = named.Name
	}
	exam := diagnose.NewExaminer(q.World, q.WhatIf, q.Shell)
	a := &answer{q: q, exam: exam, adviser: advise.NewAdviser(exam), history: fate.New(cmp.Or(q.Before, q.State))}
	a.r = &report.Report{Pods: []report.Pod{}}
	leads := a.follow(ctx)
	if err := check(a.q, node); err != nil {
		return nil, err
	}
	if len(a.q.Scope.Targets) > 0 || len(leads) == 0 {
		if err := a.ask(ctx, node); err != nil {
			return nil, err
		}
	}
	a.addFindingsOf(leads)
	a.addFates()
	a.r.Gaps = exam.Gaps
	q.Complete(a.r)
	a.r.Headline = a.withLeads(leads)
	if q.WhatIf != nil {
		a.r.Headline = a.supposedHeadline(node)
	}
	a.r.Lead = a.r.Headline
	a.r.Headline = phrase.Sentences(a.r.Lead, a.aside)
	return a.r, nil
}

func (a *answer) ask(ctx context.Context, node string) error {
	switch targets := a.q.Scope.Targets; {
	case len(targets) == 1 && cluster.Pod.Is(targets[0]):
		return onePod{a, a.q.State.Pods.Get(targets[0].Namespace, targets[0].Name)}.ask(ctx, node)
	case len(targets) == 1 && !cluster.Service.Is(targets[0]):
		return oneWorkload{a, a.exam.Workload(targets[0], a.exam.Index.Pods(targets[0]))}.ask(ctx, node)
	default:
		return newTriage(a).ask(ctx)
	}
}

func check(q *question.Question, node string) error {
	for _, target := range q.Scope.Targets {
		kind := cluster.KindNamed(cluster.GroupKind(target))
		if kind != nil && kind != cluster.Pod && kind != cluster.Service && !slices.Contains(workload.Kinds(), kind) {
			return fmt.Errorf("%s has no pods to explain; name a pod, a workload, a Service, or an hpa, pdb, pvc, quota, ingress or httproute", phrase.Short(target))
		}
	}
	switch {
	case node == "":
		return nil
	case len(q.Scope.Targets) != 1 || cluster.Service.Is(q.Scope.Targets[0]):
		return fmt.Errorf("--node %s needs one pod or workload to check it for", node)
	case q.State.Nodes.Get("", node) != nil:
		return nil
	case !q.State.Knows(cluster.Node, ""):
		return fmt.Errorf("--node %s: nodes are not known: %s", node, q.State.Coverage[cluster.Node].Problem)
	}
	return fmt.Errorf("--node %s %w", node, whatif.NoSuchNode(q.State, node))
}
