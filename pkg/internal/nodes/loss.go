package nodes

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// lossPlayer finds out whether pools can lose a node, by losing each in turn.
type lossPlayer struct {
	// start has settled, so that pods which wait anyway have taken what room they can.
	start *whatif.World
	// earlier holds the pods that were displaced before any loss.
	earlier sets.Set[types.UID]
	effort  whatif.Effort
}

// addLosses fills in the NodeLoss of each pool. The pools take turns, each with its fullest node first.
func addLosses(ctx context.Context, start *whatif.World, pools []report.PoolSummary, nodes []*corev1.Node) error {
	if err := start.Settle(ctx); err != nil {
		return err
	}
	player := &lossPlayer{start: start, earlier: start.Replacements().UIDs(), effort: limits.NodeLossesEffort(len(nodes))}
	members := fullestByPool(start.Scheduler(), nodes)
	turns := 0
	for i, pool := range pools {
		if count := len(members[pool.Name]); count > 0 {
			pools[i].NodeLoss = &report.NodeLoss{Fit: report.FitAll, NotTried: count}
			turns = max(turns, count)
		}
	}
	if !start.State().Knows(cluster.Pod, "") || !start.State().Knows(cluster.Node, "") {
		turns = 0
	}
	for turn := range turns {
		for _, pool := range pools {
			if turn >= len(members[pool.Name]) || player.effort <= 0 {
				continue
			}
			if err := player.lose(ctx, members[pool.Name][turn], pool.NodeLoss); err != nil {
				return err
			}
		}
	}
	for _, pool := range pools {
		if pool.NodeLoss != nil {
			conclude(pool.NodeLoss)
		}
	}
	return nil
}

func conclude(loss *report.NodeLoss) {
	slices.SortStableFunc(loss.Stranded, func(a, b report.StrandedWorkload) int { return b.Pods - a.Pods })
	if len(loss.Stranded) > 0 {
		loss.Fit = report.FitNotAll
	} else if loss.NotTried > 0 {
		loss.Fit = report.FitUnknown
	}
}

// fullestByPool names the nodes of each pool that are up, the fullest first.
func fullestByPool(scheduler *scheduling.Scheduler, nodes []*corev1.Node) map[string][]string {
	up := lists.Except(nodes, cluster.Down)
	percent := map[string]int{}
	for _, node := range up {
		percent[node.Name] = fullest(roomOf(scheduler, node)).Percent
	}
	slices.SortStableFunc(up, func(a, b *corev1.Node) int { return percent[b.Name] - percent[a.Name] })
	members := map[string][]string{}
	for _, node := range up {
		pool := provider.PoolOf(node.Labels).Name
		members[pool] = append(members[pool], node.Name)
	}
	return members
}

// lose plays the loss of one node, and adds what comes of it to that of its pool.
func (p *lossPlayer) lose(ctx context.Context, node string, loss *report.NodeLoss) error {
	defer p.effort.Meter(p.start)()
	w, err := p.start.Sampled(func(w *whatif.World) error { return w.LoseOneOfMany(ctx, node) })
	if err != nil {
		return err
	}
	loss.Tried++
	loss.NotTried--
	isEarlier := func(pod *corev1.Pod) bool { return p.earlier.Has(pod.UID) }
	exam := diagnose.NewExaminer(w, nil, kubectl.Shell{})
	var stranded []*corev1.Pod
	for _, pod := range lists.Except(w.Replacements().Displaced(), isEarlier) {
		switch {
		case cluster.TiedToNode(pod):
		case !w.Scheduler().HasProfile(pod.Spec.SchedulerName) || pod.Spec.NodeName != "" && exam.Doubted(pod):
			loss.Fit = report.FitUnknown
		case !w.State().Serving(pod):
			stranded = append(stranded, pod)
		case w.Cloud().LaunchOf(pod.Spec.NodeName) != nil:
			loss.NeedsNewNode = true
		}
	}
	for _, pod := range w.Replacements().Unreplaced() {
		if !isEarlier(pod) && !cluster.TiedToNode(pod) {
			stranded = append(stranded, pod)
		}
	}
	return noteStranded(ctx, exam, node, stranded, loss)
}

func noteStranded(ctx context.Context, exam *diagnose.Examiner, node string, stranded []*corev1.Pod, loss *report.NodeLoss) error {
	for _, pods := range lists.Group(stranded, func(pod *corev1.Pod) report.Ref { return exam.State.RootOwner(pod) }) {
		entry := report.StrandedWorkload{Workload: exam.State.RootOwner(pods[0]), Node: node, Pods: len(pods)}
		if slices.ContainsFunc(loss.Stranded, func(known report.StrandedWorkload) bool { return known.Workload == entry.Workload }) {
			continue
		}
		if cluster.Waiting(pods[0]) {
			obstacles, err := exam.BlockersOnLiveNodes(ctx, pods[0])
			if err != nil {
				return err
			}
			entry.BlockedBy = obstacles
		}
		loss.Stranded = append(loss.Stranded, entry)
	}
	return nil
}
