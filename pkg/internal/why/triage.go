package why

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// triage is the question about a namespace, the cluster, or several targets.
type triage struct {
	a         *answer
	workloads []*diagnose.Workload
	// down holds the Services that have no ready endpoint for want of each workload's pods.
	down map[report.Ref][]*diagnose.DeadEnd
	// troubled are those of workloads that the answer lists for a fault.
	troubled []*diagnose.Workload
	// asked is set if the workloads were named, so that each is listed however it does.
	asked bool
}

func newTriage(a *answer) *triage {
	return &triage{
		a: a, workloads: subjects(a.exam, a.q), asked: len(a.q.Scope.Targets) > 0,
	}
}

func (t *triage) ask(ctx context.Context) error {
	a := t.a
	a.exam.AllNodes = !t.asked && a.q.Scope.Namespace == "" && a.q.Scope.Selector == nil
	downServices := t.findDownServices()
	a.findStrangers(t.workloads)
	hindrances := a.findHindrances(ctx, t.workloads)
	slices.SortStableFunc(t.workloads, t.byHarm)
	for _, w := range t.workloads {
		if err := w.Examine(ctx); err != nil {
			return err
		}
		a.adviser.KeepSample(w)
	}
	if err := t.advise(ctx); err != nil {
		return err
	}
	for _, w := range t.workloads {
		a.find(w.Findings...)
	}
	failing := a.foldIntoNodes(ctx, t.workloads)
	outage := a.exam.NodesDown(t.workloads...)
	a.find(outage...)
	unfit := a.exam.NodesNotReady(t.workloads...)
	a.find(unfit...)
	unhealthy := a.exam.NodesUnhealthy(t.workloads...)
	a.find(unhealthy...)
	a.observe(t.workloads...)
	for _, w := range t.workloads {
		if err := t.list(ctx, w); err != nil {
			return err
		}
	}
	a.r.Next = t.next()
	if len(t.workloads) == 1 && t.asked && !t.workloads[0].Partial {
		a.r.Replicas = a.replicas(t.workloads[0])
	}
	a.r.Headline = t.headline(headlineFacts{
		deadEnds: downServices, hindrances: hindrances, outage: outage, unfit: unfit, unhealthy: unhealthy, failing: failing,
	})
	return nil
}

// advise searches for the plan and the fixes, as far as the answer will show them.
func (t *triage) advise(ctx context.Context) error {
	a := t.a
	if t.asked {
		a.adviser.SearchNamed(t.workloads...)
	} else {
		a.adviser.SearchFound(t.workloads...)
	}
	if !a.q.FindingsOnly {
		plan, err := a.adviser.Plan(ctx, t.workloads, t.downForPlan())
		if err != nil {
			return err
		}
		a.r.Plan = plan
	}
	// The default screen has the plan in the place of each workload's fixes.
	if (!a.q.Brief || a.q.FindingsOnly) && !a.q.NoFixes {
		if err := a.adviser.FindFixes(ctx, t.workloads...); err != nil {
			return err
		}
	}
	return nil
}

// findDownServices reports the Services in question that lead nowhere.
func (t *triage) findDownServices() []*diagnose.DeadEnd {
	a := t.a
	t.down = a.deadEnds(t.workloads...)
	down := lists.FlatMap(t.workloads, func(w *diagnose.Workload) []*diagnose.DeadEnd { return t.down[w.Ref] })
	down = lists.Distinct(down)
	for _, d := range down {
		a.find(d.Finding)
	}
	for _, target := range a.q.Scope.Targets {
		service, isService := a.q.State.Get(target).(*corev1.Service)
		if isService && !slices.ContainsFunc(down, func(d *diagnose.DeadEnd) bool { return d.Service == service }) {
			a.find(a.exam.Services.Remarks(service)...)
		}
	}
	return down
}

// downForPlan leaves out the Services that are partly up, and a fault in the one that was asked about, whose finding
// has the command.
func (t *triage) downForPlan() map[report.Ref][]*diagnose.DeadEnd {
	down := map[report.Ref][]*diagnose.DeadEnd{}
	for owner, services := range t.down {
		down[owner] = lists.Except(services, func(d *diagnose.DeadEnd) bool {
			return d.Partly || d.OwnFault() && len(t.a.q.Scope.Targets) == 1
		})
	}
	return down
}

// byHarm puts first the workloads whose Services are down, then those with the largest share not ready.
// Nothing calls a Job, so what serves goes before it.
func (t *triage) byHarm(a, b *diagnose.Workload) int {
	share := func(w *diagnose.Workload) float64 { return float64(min(w.Ready, w.Wanted)) / float64(max(w.Wanted, 1)) }
	return cmp.Or(lists.TrueFirst(len(t.down[a.Ref]) > 0, len(t.down[b.Ref]) > 0),
		lists.TrueFirst(!isBatch(a), !isBatch(b)), cmp.Compare(share(a), share(b)))
}

// list adds a workload to the report, if it was asked about or is unhealthy.
func (t *triage) list(ctx context.Context, w *diagnose.Workload) error {
	a := t.a
	shown := t.a.q.World.Predicted
	if t.asked {
		shown = cluster.Active
		if err := a.findForPlaced(ctx, w); err != nil {
			return err
		}
	}
	if err := a.addPods(ctx, w, shown); err != nil {
		return err
	}
	entry := a.entry(w)
	for _, d := range t.down[w.Ref] {
		if d.OwnFault() {
			entry.Causes = lists.Distinct(entry.Causes, d.Finding.Causes)
		}
		if d.Partly {
			entry.Problems = append(entry.Problems, "a port of "+phrase.Short(cluster.RefOf(d.Service))+" is dead: "+d.Cause)
			continue
		}
		entry.DownServices = append(entry.DownServices, cluster.RefOf(d.Service))
		if d.OwnFault() {
			entry.Problems = append(entry.Problems, d.Cause)
		}
	}
	// In the real cluster, a workload that is short and has no Problem is only passing through that. In a what-if it
	// stays so, though a DaemonSet misses a pod for every node that is lost, and a Job's pods need not be ready.
	short := a.supposed() && w.Ready < w.Wanted && !cluster.DaemonSet.Is(w.Ref) && !isBatch(w) &&
		(len(w.Pods) == 0 || cluster.Pod.Is(w.Ref) || !lists.Every(w.Pods, cluster.TiedToNode))
	if len(entry.Problems)+len(entry.Waiting) == 0 && (t.asked && a.supposed() || short || len(entry.DownServices) > 0) {
		if shortfall := w.Shortfall(); shortfall != "" {
			entry.Problems = []string{shortfall}
		} else if down := t.down[w.Ref]; len(down) > 0 && len(down[0].Pods) > 0 {
			entry.Problems = []string{"no pod is ready: " + a.exam.Services.Endpoints().WhyNotReady(down[0].Pods)}
		}
	}
	troubled := len(entry.Waiting)+len(entry.Problems)+len(entry.DownServices) > 0
	if troubled || t.asked {
		a.r.Workloads = append(a.r.Workloads, entry)
	}
	if troubled {
		t.troubled = append(t.troubled, w)
	}
	return nil
}
