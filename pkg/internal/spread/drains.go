package spread

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// drainSimulator decides what budgets make of draining the domains of outages, as far as its effort goes.
type drainSimulator struct {
	world   *whatif.World
	index   *selectors.Index
	losses  *lossSimulator
	courses *drain.CourseFinder
	effort  whatif.Effort
	// covered caches how many pods each budget has in each domain of a key.
	covered map[budgetKey]map[string]int32
	// overdue holds the pods that are terminating and do not go, which a drain waits for.
	overdue []*corev1.Pod
	skipped int
}

type budgetKey struct{ namespace, name, key string }

// play decides outages, which come most exposed first. A domain is drained of all its pods, as by --drain, if that
// can be afforded, and else of each subject's alone.
func (d *drainSimulator) play(ctx context.Context, outages []*outage) error {
	for pod := range d.world.State().Pods.All() {
		if pod.DeletionTimestamp != nil && d.world.State().Overdue(pod) {
			d.overdue = append(d.overdue, pod)
		}
	}
	var partial []*outage
	for _, topology := range byTopology(lists.Except(outages, d.decideUnplayed)) {
		domains := lists.Group(topology, (*outage).domain)
		if !d.losses.nodes.known || !d.losses.payForAll(&d.effort, domains) {
			partial = append(partial, topology...)
			continue
		}
		for _, together := range domains {
			evictions, err := d.courses.Evictions(ctx, d.world, d.nodesOf(together[0]))
			if err != nil {
				return err
			}
			for _, o := range together {
				o.record(d.world.State(), evictions)
			}
		}
	}
	for _, o := range partial {
		if err := d.drainOwn(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

// decideUnplayed gives the outage what the budgets say before any eviction, and reports whether that is final: no
// budget is known to hold one of its pods back, and none of them is stuck.
func (d *drainSimulator) decideUnplayed(o *outage) (final bool) {
	final = true
	o.Drain = report.DrainAllowed
	if len(o.pods) == 0 && o.Displaced > 0 {
		o.Drain = report.DrainUnknown // The pods were not read.
	}
	for _, pod := range lists.Except(o.pods, cluster.SparedByDrain) {
		budgets, allowed := d.world.BudgetsOf(pod)
		switch {
		case !d.world.State().Knows(cluster.PodDisruptionBudget, pod.Namespace):
			o.Drain = report.DrainUnknown
		case !allowed:
			o.Drain = report.DrainBlocked
			o.Budgets = cluster.RefsOf(budgets)
			return false
		case len(budgets) > 0 && d.podsUnder(budgets[0], o.Key)[o.Domain] > budgets[0].Status.DisruptionsAllowed:
			o.Drain = report.DrainUnknown
			o.Budgets = cluster.RefsOf(budgets)
			final = false
		}
	}
	return final && !slices.ContainsFunc(d.overdue, func(pod *corev1.Pod) bool {
		return d.losses.nodes.domainOf(o.Key, pod.Spec.NodeName) == o.Domain && o.subject.includes(d.world.State(), pod)
	})
}

func (d *drainSimulator) podsUnder(budget *policyv1.PodDisruptionBudget, key string) map[string]int32 {
	id := budgetKey{budget.Namespace, budget.Name, key}
	if d.covered[id] == nil {
		d.covered[id] = map[string]int32{}
		for _, pod := range d.index.Pods(budget) {
			d.covered[id][d.losses.nodes.domainOf(key, pod.Spec.NodeName)]++
		}
	}
	return d.covered[id]
}

func (d *drainSimulator) drainOwn(ctx context.Context, o *outage) error {
	if !d.losses.payForOwn(&d.effort, o) {
		if o.Drain == report.DrainUnknown {
			d.skipped++
		}
		return nil
	}
	evictions, err := d.world.TryDrain(ctx, d.nodesOf(o), o.pods...)
	if err != nil {
		return err
	}
	o.record(d.world.State(), evictions)
	// The domain's other pods may take the room that these replacements found.
	if o.Drain == report.DrainGradual && o.Fit != report.FitAll {
		o.Drain = report.DrainUnknown
	}
	return nil
}

// nodesOf names the domain's nodes, or where those were not read, the nodes of the outage's pods.
func (d *drainSimulator) nodesOf(o *outage) []string {
	names := lists.Map(o.pods, func(pod *corev1.Pod) string { return pod.Spec.NodeName })
	return lists.Distinct(cluster.Names(d.losses.nodesOf(o)), names)
}

// record keeps what a drain made of the outage's pods.
func (o *outage) record(state *cluster.State, evictions whatif.Evictions) {
	own := sets.New(cluster.RefsOf(o.pods)...)
	evictions = evictions.Of(func(pod *corev1.Pod) bool {
		// One that is terminating already is not lost with the domain, but may hold up its drain.
		return own.Has(cluster.RefOf(pod)) || pod.DeletionTimestamp != nil && o.subject.includes(state, pod)
	})
	o.Drain, o.Budgets = evictions.Outcome()
	o.StuckOn = evictions.StuckOn()
}

func (d *drainSimulator) gaps() []report.Gap {
	if d.skipped == 0 {
		return nil
	}
	return []report.Gap{{Subject: report.GapDrains, Message: phrase.Count(d.skipped, "drain") +
		" not simulated; ask about one Service or workload, or use --drain"}}
}
