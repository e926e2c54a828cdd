package spread

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// lossSimulator decides whether the pods of lost domains would be replaced, as far as its effort goes.
type lossSimulator struct {
	world *whatif.World
	nodes *nodeIndex
	audit bool
	costs whatif.Costs
	// reserve is spent only on what decides the answer.
	effort, reserve whatif.Effort
	index           *selectors.Index
	// subjects holds them by the workloads of their pods.
	subjects map[report.Ref][]*subject
	// displaced holds the pods that the question's own what-if displaced.
	displaced sets.Set[types.UID]
	// cutOff caches worlds in which a domain's nodes are unreachable, and still have their pods.
	cutOff map[domainKey]*whatif.World
	// alone counts the outages played for one subject's pods only, and skipped those not played at all.
	alone, skipped int
	// overspent is set once whole domains were lost beyond the effort.
	overspent bool
	// trials are the losses that are being played, and err the first failure of any.
	trials whatif.Trials
	err    error
}

func newLossSimulator(finder *subjectFinder, subjects []*subject, effort whatif.Effort) *lossSimulator {
	q := finder.q
	l := &lossSimulator{
		world: q.World, nodes: finder.nodes, audit: isAudit(q), costs: q.World.Costs(), effort: effort,
		index: finder.index, subjects: map[report.Ref][]*subject{},
		reserve: limits.ReserveEffort, displaced: q.World.Replacements().UIDs(), cutOff: map[domainKey]*whatif.World{},
	}
	for _, s := range subjects {
		for _, owner := range s.owners {
			l.subjects[owner] = append(l.subjects[owner], s)
		}
	}
	return l
}

// in returns a simulator for a fork, whose losses concern no subject but those that it is given.
func (l *lossSimulator) in(world *whatif.World) *lossSimulator {
	fork := *l
	fork.world = world
	fork.subjects = nil
	fork.cutOff = map[domainKey]*whatif.World{}
	if world.State().Nodes.Len() != len(l.nodes.all.nodes) {
		fork.nodes = newNodeIndex(world.State())
	}
	return &fork
}

// play decides outages, which come most exposed first. The domains of a topology are lost with all of their pods if
// that can be afforded, and else with each subject's alone.
func (l *lossSimulator) play(ctx context.Context, outages []*outage) error {
	var open, crowded []*outage
	for _, o := range outages {
		if o.Fit == report.FitUnknown {
			o.Reason = l.cannotPlay(o)
			if o.Reason == "" {
				open = append(open, o)
			}
		}
	}
	topologies := byTopology(open)
	for i, outages := range topologies {
		// Each later topology is left a share.
		share := l.effort / whatif.Effort(2*len(topologies)) * whatif.Effort(len(topologies)-1-i)
		l.effort -= share
		undecided, err := l.playTopology(ctx, outages)
		if err != nil {
			return err
		}
		crowded = append(crowded, undecided...)
		l.effort += share
	}
	// Where the other displaced pods decide the answer, they all compete after all.
	domains := lists.Group(crowded, (*outage).domain)
	paid := l.payForAll(&l.reserve, domains)
	for i, outages := range domains {
		if paid || l.payForAll(&l.effort, domains[i:i+1]) || l.auditsWhole() {
			l.alone -= len(outages)
			l.loseAll(ctx, outages)
			continue
		}
		for _, o := range outages {
			o.Skipped = true
		}
	}
	return l.wait()
}

// wait decides the outages whose losses have been started.
func (l *lossSimulator) wait() error {
	l.trials.Wait()
	return l.err
}

// cannotPlay says what keeps an outage from being simulated, or returns "".
func (l *lossSimulator) cannotPlay(o *outage) string {
	switch {
	case !l.nodes.known:
		return "the nodes were not read"
	case len(o.pods) == 0:
		return "the pods were not read"
	case len(l.nodesOf(o)) == 0:
		return "the node is gone"
	}
	for _, pod := range o.pods {
		if name := pod.Spec.SchedulerName; !l.world.Scheduler().HasProfile(name) {
			return "scheduler " + name + " is not modelled"
		}
	}
	return ""
}

func (l *lossSimulator) nodesOf(o *outage) []*corev1.Node {
	return l.nodes.all.by(o.Key).nodes[o.Domain]
}

// playTopology returns the outages that only the other displaced pods can decide.
func (l *lossSimulator) playTopology(ctx context.Context, outages []*outage) (crowded []*outage, err error) {
	if domains := lists.Group(outages, (*outage).domain); l.payForAll(&l.effort, domains) {
		for _, together := range domains {
			l.loseAll(ctx, together)
		}
		return nil, l.wait()
	}
	if l.mustPlayWhole(outages) {
		return nil, l.playWhole(ctx, outages)
	}
	var played []*outage
	for _, o := range outages {
		if !l.payForOwn(&l.effort, o) {
			o.Reason = "not simulated"
			o.Skipped = true
			l.skipped++
			continue
		}
		l.alone++
		l.loseOwn(ctx, o)
		played = append(played, o)
	}
	if err := l.wait(); err != nil {
		return nil, err
	}
	for _, o := range played {
		if scarce := l.scarceResource(o); scarce != "" {
			o.Fit = report.FitUnknown
			o.Replaced = 0
			o.ByHand = 0
			o.Reason = "they fit alone, but there is not enough " + string(scarce) + " for all displaced pods"
			crowded = append(crowded, o)
		}
	}
	return crowded, nil
}

// scarceResource names one of which a domain's pods hold enough to fill every other node that the subject's may use,
// or returns "". Only then can pods that fit alone be crowded out for lack of room.
func (l *lossSimulator) scarceResource(o *outage) corev1.ResourceName {
	if o.Fit != report.FitAll {
		return ""
	}
	pod := o.pods[0]
	requests := scheduling.Requests(o.pods[0])
	allowed := o.subject.allowed
	names := sets.New(corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods)
	for _, container := range pod.Spec.Containers {
		names = names.Union(sets.KeySet(container.Resources.Requests))
	}
	for _, name := range sets.List(names) {
		var demand, spare int64
		need := requests.Of(name)
		for _, node := range allowed.nodes {
			free, offered := l.world.Scheduler().On(node.Name).Room(pod, name)
			if cluster.DomainOf(o.Key, node) == o.Domain {
				demand += offered - free
			} else if allowed.schedulable.Has(node.Name) && free >= need {
				spare += free - need + 1
			}
		}
		if need > 0 && demand-need >= spare {
			return name
		}
	}
	return ""
}
