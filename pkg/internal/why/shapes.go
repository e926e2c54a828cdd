package why

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// shapes lists the kinds of node that are worth adding for the group: like a node that it is meant
// for, in a zone that is alive.
func (g *group) shapes() []report.AddNodes {
	if g.knownShapes == nil {
		g.knownShapes = append([]report.AddNodes{}, g.findShapes()...)
	}
	return g.knownShapes
}

func (g *group) findShapes() []report.AddNodes {
	if cluster.DaemonSet.Is(g.in.state.Top(g.pods[0])) {
		return nil
	}
	all := g.allRejected()
	up := lists.Filter(all, func(node rejectedNode) bool { return !cluster.Down(node.Node) })
	liveZones := slices.DeleteFunc(lists.Distinct(lists.Map(up, func(node rejectedNode) string { return cluster.Zone(node.Node) })),
		func(zone string) bool { return zone == "" })
	meant := func(node rejectedNode) bool {
		return lists.Every(node.obstacles, func(o obstacle) bool { return o.kind != labelObstacle && o.kind != taintObstacle || o.slipOnly() })
	}
	var shapes []report.AddNodes
	requested := g.in.requests.Names()
	type size struct {
		zone   string
		offers string
	}
	for _, same := range lists.Group(lists.OrElse(lists.Filter(up, meant), lists.OrElse(lists.Filter(all, meant), up)), func(node rejectedNode) size {
		var offers []byte
		for _, name := range requested {
			_, offered := g.room(node, name)
			offers = binary.AppendVarint(offers, offered)
		}
		return size{cluster.Zone(node.Node), string(offers)}
	}) {
		zones := []string{cluster.Zone(same[0].Node)}
		if zones[0] != "" && !slices.Contains(liveZones, zones[0]) && len(liveZones) > 0 {
			zones = liveZones
		}
		for _, zone := range zones {
			shapes = append(shapes, report.AddNodes{Like: same[0].Node.Name, Zone: zone, Count: 1})
		}
	}
	return lists.First(shapes, mostShapes)
}

func (a *asker) addNodes(nodes report.AddNodes) remedy {
	r := remedy{
		invasiveness: addNodes, newNodes: &nodes,
		summary: fmt.Sprintf("add %s like %s", phrase.Count(nodes.Count, "node"), nodes.Like),
		play: func(_ context.Context, w *whatif.World) error {
			_, err := w.AddNodes(nodes.Like, nodes.Count, nodes.Zone)
			return err
		},
	}
	if nodes.Zone != "" {
		r.summary += " in " + zoneWords(nodes.Zone)
	}
	return r
}
