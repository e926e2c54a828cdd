package advise

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// poolCandidates returns the changes to the pods and to limits with which an autoscaler would add nodes.
func poolCandidates(ctx context.Context, eval *evaluator, g *group, like search) (found []candidate) {
	mendable := lists.Filter(g.Scaling.Pools, diagnose.PoolResult.Mendable)
	for _, pool := range lists.First(mendable, limits.Pools) {
		s := like
		s.found = nil
		s.onlyPods = true
		if pool.Result.Feasible() {
			s.found = []candidate{{}}
		} else {
			s.clear(ctx, whatif.New(pool.Scheduler.Fork()), g.Pods[0], []string{pool.Result.Node.Name})
		}
		for _, c := range lists.First(s.found, fixesShown) {
			// Its node does not exist, so only the proof can say where the pods go.
			c.pod = nil
			c.scheduler = nil
			if len(c.remedies) > 0 && !pool.AtLimit() {
				found = append(found, c)
			}
			if raise, needed := raiseLimits(ctx, eval, g, pool.Pool, c.remedies); needed && like.wanted(raise.Kind) {
				found = append(found, candidate{remedies: append([]obstacle.Remedy{raise}, c.remedies...)})
			}
		}
	}
	return found
}

// raiseLimits finds how far a pool would grow without its limits, once the remedies are made.
func raiseLimits(
	ctx context.Context, eval *evaluator, g *group, pool *autoscaling.Pool, remedies []obstacle.Remedy,
) (raise obstacle.Remedy, needed bool) {
	if pool.NodePool == nil || len(pool.NodePool.Spec.Limits) == 0 {
		return raise, false
	}
	steps, err := stepsFor(eval.base, g.target(), remedies)
	if err != nil {
		return raise, false
	}
	limits := pool.LimitsFor(eval.try(ctx, append([]step{{Action: SetLimits(pool, nil).Action}}, steps...)).world.State())
	return SetLimits(pool, limits), len(limits) > 0
}

// SetLimits raises these limits of a NodePool, or with nil lifts them all.
func SetLimits(pool *autoscaling.Pool, limits corev1.ResourceList) obstacle.Remedy {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		from := pool.NodePool.Spec.Limits[name]
		to := limits[name]
		changes = append(changes, fmt.Sprintf("the %s limit of %s from %s to %s", name, pool, &from, &to))
	}
	patch := kubectl.JSON(map[string]map[string]corev1.ResourceList{"spec": {"limits": limits}})
	return obstacle.Remedy{
		Kind: obstacle.RaiseLimit, Summary: "raise " + phrase.And(changes), Costs: []string{"more machines cost more"},
		Action: action.Patch{Object: cluster.RefOf(pool.NodePool), Type: types.MergePatchType, Patch: patch},
	}
}

// byHand returns the diagnosis with only the nodes of which someone could add more. An autoscaler's pool grows by
// itself, unless its autoscaler has stopped, or it is a node group at its maximum, which only the cloud can raise.
func byHand(d *diagnose.Diagnosis) (_ *diagnose.Diagnosis, atMaximum map[string]*autoscaling.Pool) {
	managed := sets.New[string]()
	atMaximum = map[string]*autoscaling.Pool{}
	for _, pool := range d.Scaling.Pools {
		for _, node := range pool.Pool.Nodes {
			switch {
			case pool.OnlyAtMaximum():
				atMaximum[node.Name] = pool.Pool
			case !pool.OnlyStopped():
				managed.Insert(node.Name)
			}
		}
	}
	rest := *d
	rest.Rejected = nil
	for _, alike := range d.Rejected {
		alike = lists.Except(alike, func(node obstacle.RejectedNode) bool {
			return managed.Has(node.Name()) || node.Node.Labels[provider.KarpenterPoolLabel] != "" ||
				d.Scaling.Supposed.Has(node.Name())
		})
		if len(alike) > 0 {
			rest.Rejected = append(rest.Rejected, alike)
		}
	}
	return &rest, atMaximum
}

// modelsBesidePools is modelsFor, on a cluster that may have autoscalers.
func modelsBesidePools(d *diagnose.Diagnosis) nodeModels {
	if len(d.Scaling.Pools) == 0 {
		return modelsFor(d)
	}
	rest, atMaximum := byHand(d)
	models := modelsFor(rest)
	// Not every kind of node is tried here, so nothing can be said against more nodes.
	models.cutShort = true
	for _, shapes := range []*[]action.AddNodes{&models.meant, &models.others, &models.nearest} {
		*shapes = lists.FlatMap(*shapes, func(shape action.AddNodes) []action.AddNodes {
			pool := atMaximum[shape.Like]
			if pool == nil {
				return []action.AddNodes{shape}
			}
			if !slices.ContainsFunc(pool.Nodes, func(node *corev1.Node) bool { return cluster.Zone(node) == shape.Zone }) {
				return nil
			}
			shape.Pool = pool.Name
			shape.Maximum = pool.Group.Health.MaxSize
			return []action.AddNodes{shape}
		})
	}
	return models
}

// growing words a step that adds nodes to a node group.
func growing(nodes action.AddNodes) string {
	return fmt.Sprintf("raise the maximum of %s from %d to %d, for %s like %s",
		phrase.Pool(string(provider.ClusterAutoscaler), nodes.Pool), nodes.Maximum, nodes.Maximum+nodes.Count,
		phrase.Count(nodes.Count, "more node"), nodes.Like)
}

// launched says which nodes the autoscalers add in an attempt, as a cost: that they come cannot be proven.
func (eval *evaluator) launched(result attempt) []string {
	var parts []string
	byPool := func(launch whatif.Launch) string { return launch.Pool.String() }
	for _, launches := range lists.Group(result.world.Cloud().Launches()[len(eval.base.Cloud().Launches()):], byPool) {
		parts = append(parts, fmt.Sprintf("%s adds %s", launches[0].Pool, phrase.Count(len(launches), "node")))
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{phrase.And(parts) + ", if the cloud has the capacity"}
}
