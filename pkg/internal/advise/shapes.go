package advise

import (
	"context"
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// nodeModels are the nodes of which copies could take a pod: one of each size and zone, whether up or not.
type nodeModels struct {
	// meant have the labels that the pod needs, and no taint against it. They come in zones that are alive.
	meant []action.AddNodes
	// others are every other model in every such zone. All were kept unless cutShort is set.
	others   []action.AddNodes
	cutShort bool
	// nearest stand in where none would do as it is, and a change to the pod may help.
	nearest []action.AddNodes
	known   []action.AddNodes
}

func modelsFor(d *diagnose.Diagnosis) (models nodeModels) {
	if cluster.TiedToNode(d.Pods[0]) || d.Outdated {
		return models
	}
	zones := liveZones(d)
	up := func(node obstacle.RejectedNode) bool { return !cluster.Down(node.Node) }
	// Of the nodes that are meant for the pod, those that are large enough and up are the better models.
	meant := lists.Except(d.NodesWhere(meantFor), unfit)
	meant = lists.OrElse(lists.Filter(meant, largeEnough), meant)
	meant = lists.OrElse(lists.Filter(meant, up), meant)
	models.meant = shapesLike(d, meant, zones)
	if len(models.meant) == 0 {
		models.nearest = shapesLike(d, lists.Except(d.NodesWhere(up), unfit), zones)
	}
	others := everyShape(d, zones)
	models.others = lists.First(others, limits.Probes)
	models.cutShort = len(others) > limits.Probes || len(d.UnfitNodes) > 0
	return models
}

// liveZones names the zones that have a node which is up.
func liveZones(d *diagnose.Diagnosis) (zones []string) {
	for node := range d.Nodes() {
		zone := cluster.Zone(node.Node)
		if zone != "" && !cluster.Down(node.Node) && !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// shapesLike returns one shape for each size and zone of nodes. A node of a dead zone is a model for all live ones.
func shapesLike(d *diagnose.Diagnosis, nodes []obstacle.RejectedNode, live []string) (shapes []action.AddNodes) {
	type kind struct{ zone, size string }
	kindOf := func(node obstacle.RejectedNode) kind { return kind{cluster.Zone(node.Node), sizeOf(d, node.Node)} }
	for _, node := range lists.DistinctBy(nodes, kindOf) {
		zone := cluster.Zone(node.Node)
		zones := []string{zone}
		if zone != "" && len(live) > 0 && !slices.Contains(live, zone) {
			zones = live
		}
		shapes = append(shapes, inZones(node.Name(), zones)...)
	}
	return lists.First(shapes, limits.Shapes)
}

// everyShape puts each kind of node that is large enough, and has no taint against the pod, into every live zone.
func everyShape(d *diagnose.Diagnosis, live []string) (shapes []action.AddNodes) {
	size := func(node obstacle.RejectedNode) string { return sizeOf(d, node.Node) }
	zones := lists.OrElse(live, []string{""})
	for _, alike := range d.Rejected {
		large := lists.Filter(alike, largeEnough)
		for _, node := range lists.DistinctBy(large, size) {
			if node.First(obstacle.Taint) == nil && !unfit(node) {
				shapes = append(shapes, inZones(node.Name(), zones)...)
			}
		}
	}
	return shapes
}

func inZones(like string, zones []string) []action.AddNodes {
	return lists.Map(zones, func(zone string) action.AddNodes { return action.AddNodes{Like: like, Zone: zone, Count: 1} })
}

// sizeOf is equal for nodes that offer as much of what the pod requests.
func sizeOf(d *diagnose.Diagnosis, node *corev1.Node) string {
	var offers []byte
	for _, name := range d.Inspector.Requests.Names() {
		_, offered := d.Inspector.Scheduler.On(node.Name).Room(d.Inspector.Pod, name)
		offers = binary.AppendVarint(offers, offered)
	}
	return string(offers)
}

// unfit nodes are no models: a copy might not start either.
func unfit(node obstacle.RejectedNode) bool { return diagnose.Unfit(node.Node) }

func meantFor(node obstacle.RejectedNode) bool {
	return lists.Every(node.Obstacles, func(o obstacle.Obstacle) bool {
		return o.Class != obstacle.Labels && o.Class != obstacle.Taint || o.OnlyTypo()
	})
}

func largeEnough(node obstacle.RejectedNode) bool {
	return lists.Every(node.Obstacles, func(o obstacle.Obstacle) bool {
		shortage, short := o.Values.(obstacle.Shortage)
		return !short || shortage.Need <= shortage.Offered
	})
}

// shapes lists the kinds of node that are worth adding. If the pod would fit none of the likely ones, it tries all.
func (m *nodeModels) shapes(ctx context.Context, probes *probes, pod *corev1.Pod) []action.AddNodes {
	if m.known != nil {
		return m.known
	}
	fits := func(shape action.AddNodes) bool { return probes.fits(ctx, shape, pod) }
	m.known = append([]action.AddNodes{}, lists.OrElse(m.meant, m.nearest)...)
	if !slices.ContainsFunc(m.known, fits) {
		fitting := lists.Filter(m.others, fits)
		m.known = append(lists.First(fitting, limits.Shapes), m.known...)
	}
	return m.known
}

// probes tells whether pods would fit a new node in one World, which must not change.
type probes struct {
	world *whatif.World
	tried lists.Cache[action.AddNodes, probe]
}

// probe is a scheduler with one more node. It is the zero value if no such node can be added.
type probe struct {
	scheduler *scheduling.Scheduler
	node      string
}

func (p *probes) fits(ctx context.Context, shape action.AddNodes, pod *corev1.Pod) bool {
	added := p.tried.Get(shape, func() probe {
		w := p.world.Fork()
		names, err := w.Cloud().AddNodes(shape.Like, 1, shape.Zone)
		if err != nil {
			return probe{}
		}
		return probe{w.Scheduler(), names[0]}
	})
	return added.scheduler != nil && added.scheduler.Check(ctx, pod, added.node).Feasible()
}
