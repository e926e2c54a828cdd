package spread

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// loseAll starts to decide the outages of one domain, by letting all of its pods compete for the room that is left.
func (l *lossSimulator) loseAll(ctx context.Context, outages []*outage) {
	lost := outages[0].domain()
	nodes := l.nodesOf(outages[0])
	l.start(ctx, outages, func(world *whatif.World) error { return lose(ctx, world, lost, nodes) })
}

// start has play lose the domain of some outages in a fork. They are decided by the next wait.
func (l *lossSimulator) start(ctx context.Context, outages []*outage, play func(*whatif.World) error) {
	var err error
	var world *whatif.World
	run := func(fork *whatif.World) {
		if l.audit && outages[0].Key == hostKey {
			world, err = fork.Sampled(play)
		} else {
			world = fork
			err = play(fork)
		}
	}
	l.trials.Go(l.world, run, func(*whatif.World, whatif.Effort) {
		for _, o := range outages {
			o.alone = false
		}
		l.err = cmp.Or(l.err, err)
		if l.err != nil {
			return
		}
		victims := l.ofVictims(world, outages)
		l.err = l.judge(ctx, world, append(victims, outages...)...)
	})
}

// lose plays the loss of a whole domain in a fork.
func lose(ctx context.Context, world *whatif.World, lost domainKey, nodes []*corev1.Node) error {
	loseZone(world, lost)
	world.Cloud().SupposeDoubtful()
	world.LoseNodes(cluster.Names(nodes))
	return world.Settle(ctx)
}

// ofVictims adds an outage for each subject that has no pod in the lost domain, and whose pods give way to those
// that had one and then find no node.
func (l *lossSimulator) ofVictims(world *whatif.World, outages []*outage) (added []*outage) {
	lost := outages[0].domain()
	for _, pod := range lists.Filter(world.Replacements().Displaced(), cluster.Waiting) {
		for _, s := range l.subjects[world.State().RootOwner(pod)] {
			known := slices.ContainsFunc(s.outages, func(o *outage) bool { return o.domain() == lost })
			if known || l.displaced.Has(pod.UID) || !s.includes(world.State(), pod) {
				continue
			}
			o := &outage{subject: s, nodes: l.nodes, preempted: true}
			o.Loss = report.Loss{Key: lost.key, Domain: lost.name, Drain: report.DrainAllowed}
			for _, replica := range s.replicas {
				if replica.Spec.NodeName != "" && world.Replacements().Of(cluster.RefOf(replica)) != nil {
					o.pods = append(o.pods, replica)
				}
			}
			o.ReadyLost = lists.Count(o.pods, l.nodes.state.Serving)
			if len(o.pods) > 0 {
				s.outages = append(s.outages, o)
				added = append(added, o)
			}
		}
	}
	return added
}

// loseZone keeps autoscalers from answering the outage of a zone with nodes in it.
func loseZone(world *whatif.World, lost domainKey) {
	if cluster.IsZone(lost.key) {
		world.Cloud().LoseZone(lost.name)
	}
}

// loseOwn starts to decide an outage, as if only its subject's pods had to be placed again.
func (l *lossSimulator) loseOwn(ctx context.Context, o *outage) {
	base := l.cutOff[o.domain()]
	if base == nil {
		base = l.world.Fork()
		loseZone(base, o.domain())
		if l.audit {
			base.SampleNodes()
		}
		base.CutOff(l.nodesOf(o))
		if o.Key != hostKey {
			l.cutOff[o.domain()] = base
		}
	}
	var err error
	o.alone = true
	l.trials.Go(base, func(world *whatif.World) {
		world.Cloud().SupposeDoubtful()
		world.LoseNodes(nil, o.pods...)
		err = world.Settle(ctx, o.subject.owners...)
	}, func(world *whatif.World, _ whatif.Effort) {
		l.err = cmp.Or(l.err, err)
		if l.err != nil {
			return
		}
		l.err = l.judge(ctx, world, o)
	})
}

func (l *lossSimulator) judge(ctx context.Context, world *whatif.World, outages ...*outage) error {
	after := newReplacements(diagnose.NewExaminer(world, nil, kubectl.Shell{}), l.displaced)
	lasting := sync.OnceValue(func() map[report.Ref][]report.Harm {
		byObject := map[report.Ref][]report.Harm{}
		for _, harm := range world.HarmSince(l.world) {
			if harm.Lasting {
				byObject[harm.Object] = append(byObject[harm.Object], harm)
			}
		}
		return byObject
	})
	for _, o := range outages {
		if err := after.judge(ctx, o); err != nil {
			return err
		}
		o.Harm = nil
		if o.Fit != report.FitNotAll {
			continue
		}
		l.effort = max(l.effort-l.costs.Explaining(o.pods[0]), 0)
		if o.preempted {
			o.Reason = "preempted to make room for the displaced pods; " + o.Reason
		}
		budgets := cluster.RefsOf(l.index.Budgets(o.pods[0]))
		for _, object := range lists.Distinct([]report.Ref{o.subject.Object}, o.subject.owners, budgets) {
			o.Harm = append(o.Harm, lasting()[object]...)
		}
	}
	return nil
}
