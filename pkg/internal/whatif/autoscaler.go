package whatif

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// nodeAutoscaler is Karpenter and Cluster Autoscaler adding nodes, during one Settle. They remove none.
type nodeAutoscaler struct {
	world *World
	plane controlPlane
	// futile holds the kinds of pod that did not land on a node that was launched for them.
	futile sets.Set[Likeness]
	// batch holds the nodes of this turn. Their machines are not chosen until it ends.
	batch []Launch
}

// maxEnlarged is how many of the latest nodes are tried for one more pod.
const maxEnlarged = 8

// run gives nodes to the pods that the scheduler has left waiting.
func (a *nodeAutoscaler) run(ctx context.Context) error {
	w := a.world
	a.batch = lists.Filter(w.store.scaling.launches, func(l Launch) bool { return l.Asked })
	if len(w.store.queue.pods) == 0 || len(a.batch) == 0 && (!w.store.scaling.on || !w.Cloud().HasAutoscalers()) {
		return nil
	}
	if w.store.scaling.on && !w.store.scaling.started {
		w.store.scaling.started = true
		if a.finishStarting(ctx) {
			return nil
		}
	}
	refused := a.futile.Clone()
	for _, entry := range a.waiting() {
		if refused.Has(entry.likeness()) {
			continue
		}
		node, err := a.nodeFor(ctx, entry.pod)
		if err != nil {
			return err
		}
		if node != "" {
			if err := a.plane.scheduler.scheduleOne(ctx, entry, []string{node}); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.store.queue.pods[entry.pod.UID] != nil {
			refused.Insert(entry.likeness())
			if node != "" {
				a.futile.Insert(entry.likeness())
			}
		}
	}
	return nil
}

// waiting lists the pods that autoscalers look at, the largest first, as Karpenter packs them.
func (a *nodeAutoscaler) waiting() (entries []*queuedPod) {
	s := a.world.store
	for _, entry := range a.plane.scheduler.queued() {
		pod := entry.pod
		if !autoscaling.Ignores(pod) && s.origin.serves(pod.Spec.SchedulerName) {
			entries = append(entries, entry)
		}
	}
	requests := map[*queuedPod]scheduling.Amounts{}
	for _, entry := range entries {
		requests[entry] = scheduling.Requests(entry.pod)
	}
	slices.SortFunc(entries, func(a, b *queuedPod) int {
		return cmp.Or(cmp.Compare(requests[b].Of(corev1.ResourceCPU), requests[a].Of(corev1.ResourceCPU)),
			cmp.Compare(requests[b].Of(corev1.ResourceMemory), requests[a].Of(corev1.ResourceMemory)), compareQueued(a, b))
	})
	return entries
}

// finishStarting has the machines join that are really on their way, and reports whether there were any.
func (a *nodeAutoscaler) finishStarting(ctx context.Context) bool {
	w := a.world
	before := len(a.world.store.scaling.launches)
	for _, pool := range w.Cloud().Pools() {
		for _, starting := range w.Cloud().Autoscalers().Starting() {
			if pool.NodePool != nil && starting.Pool == pool.Name && a.start(starting, pool) {
				w.Cloud().noteLaunch(Launch{Node: starting.Node.Name, Pool: pool, UnderWay: true, Claim: starting.Claim.Name})
			}
		}
		for _, model := range pool.Upcoming(w.Cloud().situation(), MaxAddedNodes) {
			w.Cloud().noteLaunch(Launch{Node: w.Cloud().addLike(model, 1, "")[0], Pool: pool, UnderWay: true})
		}
	}
	a.plane.daemons.syncNodes(ctx)
	a.plane.control.progress = len(w.store.scaling.launches) > before
	return a.plane.control.progress
}

// start makes a machine ready, unless the simulation has taken it away.
func (a *nodeAutoscaler) start(starting autoscaling.Starting, pool *autoscaling.Pool) bool {
	w := a.world
	node := *starting.Node
	registered := w.store.origin.state.Nodes.Get("", node.Name)
	switch {
	case w.State().Nodes.Get("", node.Name) != registered || w.store.scaling.lostZones.Has(cluster.Zone(&node)):
		return false
	case registered == nil:
		w.nodes.join(named(&node, node.Name, modelIn(pool)), modelIn(pool))
	default:
		node.Status.Conditions = nodeReadiness(corev1.ConditionTrue, metav1.NewTime(w.State().Now))
		w.nodes.update(registered, &node)
	}
	return true
}

func modelIn(pool *autoscaling.Pool) *corev1.Node {
	if len(pool.Nodes) == 0 {
		return nil
	}
	return pool.Nodes[0]
}

// nodeFor returns a node of this turn that takes the pod as it is or on a larger machine, or else a new one, or "".
func (a *nodeAutoscaler) nodeFor(ctx context.Context, pod *corev1.Pod) (string, error) {
	w := a.world
	skews := w.Cloud().Autoscalers().Skews(w.Scheduler(), pod)
	open := lists.Filter(a.batch, func(l Launch) bool {
		node := w.State().Nodes.Get("", l.Node)
		return node != nil && (l.Pool.Group != nil || l.Asked || len(skews(node)) == 0)
	})
	if len(open) > 0 {
		decision, err := w.Scheduler().Decide(ctx, pod, lists.Map(open, func(l Launch) string { return l.Node })...)
		if err != nil || decision.Node != "" {
			return decision.Node, err
		}
	}
	for i, launch := range open {
		if (launch.Asked || i >= len(open)-maxEnlarged) && a.enlarge(ctx, launch, pod) {
			return launch.Node, nil
		}
	}
	if !w.store.scaling.on {
		return "", nil
	}
	if len(w.store.scaling.launches) >= MaxAddedNodes {
		w.store.gap(cutShort, "autoscalers were stopped after %d new nodes; more might be placed", MaxAddedNodes)
		return "", nil
	}
	situation := w.Cloud().situation()
	for _, launch := range a.batch {
		if !launch.Asked {
			situation.Undecided[launch.Node] = launch.Proposal
		}
	}
	offer, found := w.Cloud().firstOffer(ctx, situation, pod)
	if !found {
		return "", nil
	}
	return a.launch(ctx, offer)
}

func (a *nodeAutoscaler) enlarge(ctx context.Context, launch Launch, pod *corev1.Pod) bool {
	w := a.world
	node := w.State().Nodes.Get("", launch.Node)
	if launch.Pool.NodePool == nil {
		return false
	}
	rejections := w.Scheduler().Check(ctx, pod, node.Name).Rejections
	if len(rejections) != 1 || rejections[0].Plugin != scheduling.NodeResourcesFit {
		return false
	}
	larger := launch.Pool.Enlarged(w.State(), launch.Proposal, node, append(w.store.podsOn(node.Name), pod), !launch.Asked)
	if larger != nil {
		w.store.put(larger)
	}
	return larger != nil
}

// launch has an offer's node join, and lets its DaemonSets' pods go first.
func (a *nodeAutoscaler) launch(ctx context.Context, offer Offer) (string, error) {
	w := a.world
	launch := Launch{Pool: offer.Pool, Proposal: offer.Proposal}
	if offer.Pool.Group != nil && offer.candidate.Model != nil {
		launch.Node = w.Cloud().addLike(offer.candidate.Model, 1, "")[0]
	} else {
		launch.Node = w.Cloud().addCandidate(offer.Pool, offer.candidate)
	}
	w.Cloud().noteLaunch(launch)
	a.batch = append(a.batch, launch)
	a.plane.control.progress = true
	w.store.origin.promised.note(launch)
	a.plane.daemons.syncNodes(ctx)
	var daemons []*queuedPod
	for _, entry := range w.store.queue.pods {
		if entry.early && targetNode(entry.pod) == launch.Node {
			daemons = append(daemons, entry)
		}
	}
	slices.SortFunc(daemons, compareQueued)
	for _, entry := range daemons {
		if err := a.plane.scheduler.scheduleOne(ctx, entry, []string{launch.Node}); err != nil {
			return "", err
		}
	}
	return launch.Node, nil
}
