package spread

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// aftermath is a world that has settled after nodes were lost or drained.
type aftermath struct {
	world *whatif.World
	// replacements holds those that were made, and unreplaced the displaced pods without one, by workload.
	replacements, unreplaced map[report.Ref][]*corev1.Pod
}

// newAftermath leaves out the pods that were displaced before the loss.
func newAftermath(world *whatif.World, earlier sets.Set[types.UID]) *aftermath {
	byWorkload := func(pods []*corev1.Pod) map[report.Ref][]*corev1.Pod {
		grouped := map[report.Ref][]*corev1.Pod{}
		for _, pod := range pods {
			if top := world.State().Top(pod); !earlier.Has(pod.UID) && replaceable(pod) {
				grouped[top] = append(grouped[top], pod)
			}
		}
		return grouped
	}
	return &aftermath{world: world, replacements: byWorkload(world.Displaced()), unreplaced: byWorkload(world.Unreplaced())}
}

// of picks the Subject's pods.
func (after *aftermath) of(s *Subject, pods map[report.Ref][]*corev1.Pod) []*corev1.Pod {
	var own []*corev1.Pod
	for _, owner := range s.owners {
		for _, pod := range pods[owner] {
			if s.includes(after.world.State(), pod) {
				own = append(own, pod)
			}
		}
	}
	return own
}

func (a *analyser) nodesOf(lost site) []*corev1.Node {
	return a.atlas.all.by(lost.key).nodes[lost.name]
}

// loseWhole decides trials of one site by letting all of its pods compete for the room that is left.
func (a *analyser) loseWhole(ctx context.Context, trials []*trial) error {
	world := a.World.Fork()
	world.LoseNodes(cluster.Names(a.nodesOf(trials[0].site())))
	if err := world.Settle(ctx); err != nil {
		return err
	}
	after := newAftermath(world, a.displaced)
	for _, t := range trials {
		if err := a.judge(ctx, t, after); err != nil {
			return err
		}
	}
	return nil
}

// loseAlone decides a trial as if only its Subject's pods had to be placed again.
func (a *analyser) loseAlone(ctx context.Context, t *trial) error {
	dark := a.dark[t.site()]
	if dark == nil {
		dark = a.World.Fork()
		dark.CutOff(a.nodesOf(t.site()))
		if t.Key != hostKey {
			a.dark[t.site()] = dark
		}
	}
	world := dark.Fork()
	for _, pod := range t.pods {
		if replaceable(pod) {
			world.Delete(cluster.RefOf(pod))
		}
	}
	if err := world.Settle(ctx, t.subject.owners...); err != nil {
		return err
	}
	return a.judge(ctx, t, newAftermath(world, a.displaced))
}

// scarcity names a resource of which a site's pods hold enough to fill every other node that the trial's
// pods may use, or "". Only then can they be crowded out for lack of room.
func (a *analyser) scarcity(t *trial) corev1.ResourceName {
	pod, scheduler := t.pods[0], a.World.Scheduler()
	requests := scheduling.Requests(pod)
	names := sets.New(corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods)
	for _, container := range pod.Spec.Containers {
		names = names.Union(sets.KeySet(container.Resources.Requests))
	}
	for _, name := range sets.List(names) {
		var demand, spare int64
		for _, node := range t.subject.pool.nodes {
			free, offered := scheduler.Room(pod, node.Name, name)
			if domainOf(t.Key, node) == t.Domain {
				demand += offered - free
			} else if t.subject.pool.open.Has(node.Name) && free >= requests.Of(name) {
				spare += free - requests.Of(name) + 1
			}
		}
		if requests.Of(name) > 0 && demand-requests.Of(name) >= spare {
			return name
		}
	}
	return ""
}

// judge reads from an aftermath what became of the Subject's displaced pods.
func (a *analyser) judge(ctx context.Context, t *trial, after *aftermath) error {
	world := after.world
	replacements, unreplaced := after.of(t.subject, after.replacements), after.of(t.subject, after.unreplaced)
	unplaced := lists.Except(replacements, world.State().Serving)
	t.Displaced, t.Replaced = len(replacements)+len(unreplaced), len(replacements)-len(unplaced)
	t.Fit, t.Reason = report.FitNotAll, ""
	switch {
	case len(unplaced) > 0:
		causes, err := a.whyUnplaced(ctx, world, unplaced[0])
		if err != nil {
			return err
		}
		t.causes = causes
	case len(unreplaced) > 0:
		t.causes = []cause{whyUnreplaced(ctx, world.State(), unreplaced[0])}
	default:
		t.Fit = report.FitAll
		t.qualifyFit(world, replacements, len(a.Drained) > 0)
		return nil
	}
	t.Reason = describeCauses(t.causes)
	return nil
}

// qualifyFit withdraws a fit that something unread could overturn, and says what else it takes.
func (t *trial) qualifyFit(world *whatif.World, replacements []*corev1.Pod, planned bool) {
	victims := 0
	for _, pod := range replacements {
		if doubts := world.Scheduler().Doubts(pod); len(doubts) > 0 {
			t.Fit, t.Replaced, t.Reason = report.FitUnknown, 0, describeDoubts(doubts)
			return
		}
		if preemption := world.PreemptionBy(pod); preemption != nil {
			victims += len(preemption.Victims)
		}
	}
	stateful := func(pod *corev1.Pod) bool { return cluster.StatefulSet.Is(world.State().ControllerRef(pod)) }
	switch {
	case victims > 0:
		t.Reason = "by preempting " + phrase.Count(victims, "pod")
	case !planned && slices.ContainsFunc(replacements, stateful):
		// A StatefulSet makes no second pod of a name while a silent node may still run the first.
		t.Reason = "once the old pod or node is deleted"
	}
}

func (a *analyser) whyUnplaced(ctx context.Context, world *whatif.World, pod *corev1.Pod) ([]cause, error) {
	switch {
	case pod.Spec.NodeName != "":
		return []cause{{"nodeName ties them to " + pod.Spec.NodeName, "Remove nodeName from the pod template."}}, nil
	case len(pod.Spec.SchedulingGates) > 0:
		return []cause{{"scheduling gates hold them back", "Check that whatever lifts the gates survives the loss."}}, nil
	}
	a.lossEffort = max(a.lossEffort-a.costOfExplaining(pod), 0)
	decision, err := world.Scheduler().Explain(ctx, pod)
	if err != nil {
		return nil, err
	}
	if decision.Node != "" {
		return []cause{{"they tolerate the outage, and go back to " + decision.Node, "Remove the toleration of node.kubernetes.io/unreachable for NoSchedule."}}, nil
	}
	return causesOf(world.Scheduler(), pod, decision.Nodes), nil
}

func whyUnreplaced(ctx context.Context, state *cluster.State, pod *corev1.Pod) cause {
	if reason, blocked := workload.NotCreated(ctx, state, state.Top(pod)); blocked {
		return cause{"they are not created: " + reason, "Lift that refusal: until then no pod that goes is replaced."}
	}
	return cause{"their controller waits for an earlier pod", "Get its other pods ready: a StatefulSet replaces pods in order."}
}
