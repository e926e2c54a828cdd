package why

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// mostMoved is how many pods one remedy may move.
const mostMoved = 2

// movable reports whether deleting other brings a replacement that is free to go elsewhere.
func (in *inspector) movable(other *corev1.Pod) bool {
	top := in.state.Top(other)
	replaced := slices.ContainsFunc([]*cluster.Kind{cluster.Deployment, cluster.StatefulSet, cluster.ReplicaSet, cluster.ReplicationController},
		func(kind *cluster.Kind) bool { return kind.Is(top) })
	template, _ := cluster.Template(in.state.Get(top))
	return replaced && template != nil && template.Spec.NodeName == "" && cluster.Active(other) && top != in.state.Top(in.pod)
}

// moveForRoom moves the smallest pod that frees enough, or else the largest few.
func (in *inspector) moveForRoom(node *corev1.Node, name corev1.ResourceName, short int64) []remedy {
	holders := lists.Filter(in.sched.Holders(node.Name, name), func(h scheduling.Holding) bool { return in.movable(h.Pod) })
	enough := lists.Filter(holders, func(h scheduling.Holding) bool { return h.Amount >= short })
	slices.Reverse(enough)
	var remedies []remedy
	for _, holding := range lists.First(enough, 2) {
		remedies = append(remedies, in.move(node, []*corev1.Pod{holding.Pod})...)
	}
	if len(enough) == 0 && len(holders) >= mostMoved && holders[0].Amount+holders[1].Amount >= short {
		return in.move(node, []*corev1.Pod{holders[0].Pod, holders[1].Pod})
	}
	return remedies
}

// move has pods replaced elsewhere. The node is cordoned meanwhile: a replacement is often scheduled
// before the waiting pod is tried again, and would take the room back.
func (in *inspector) move(node *corev1.Node, pods []*corev1.Pod) []remedy {
	if len(pods) == 0 || len(pods) > mostMoved || node.Spec.Unschedulable || !lists.Every(pods, in.movable) {
		return nil
	}
	r := remedy{
		invasiveness: movePod + invasiveness(len(pods)-1),
		summary:      fmt.Sprintf("move %s off %s", phrase.And(in.podNames(pods)), node.Name),
		costs:        []string{"restarts " + phrase.And(in.podNames(pods))},
		commands:     []string{in.asker.Shell.Command("", "cordon", node.Name)},
	}
	for _, pod := range pods {
		r.commands = append(r.commands, in.asker.Shell.On("delete", cluster.RefOf(pod)))
		if top := in.state.Top(pod); cluster.Deployment.Is(top) {
			r.commands = append(r.commands, in.asker.Shell.On("rollout status", top))
		}
		if slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }) {
			r.costs = append(r.costs, in.name(pod)+" loses its emptyDir data")
		}
	}
	r.commands = append(r.commands, in.asker.Shell.Command("", "uncordon", node.Name))
	r.play = func(ctx context.Context, w *whatif.World) error { return playMove(ctx, w, node.Name, pods) }
	r.sketch = deleting(cluster.RefsOf(pods)...)
	return []remedy{r}
}

func playMove(ctx context.Context, w *whatif.World, node string, pods []*corev1.Pod) error {
	if err := setCordon(w, node, true); err != nil {
		return err
	}
	for _, pod := range pods {
		if err := unharmed(ctx, w, w.State().Top(pod), func() error { return w.Evict(pod) }); err != nil {
			return err
		}
	}
	return setCordon(w, node, false)
}

var errNowhereToGo = errors.New("a replaced pod has nowhere to go")

// unharmed disturbs a bystander workload, and fails unless all its pods have a node again without preempting.
func unharmed(ctx context.Context, w *whatif.World, top report.Ref, disturb func() error) error {
	before := talliesOf(w.State(), top)[top]
	if before.waiting > 0 {
		return errNowhereToGo
	}
	if err := errors.Join(disturb(), w.Settle(ctx)); err != nil {
		return err
	}
	after := talliesOf(w.State(), top)[top]
	if after.waiting > 0 || after.placed < before.placed || slices.ContainsFunc(after.pods, func(pod *corev1.Pod) bool { return w.PreemptionBy(pod) != nil }) {
		return errNowhereToGo
	}
	return nil
}
