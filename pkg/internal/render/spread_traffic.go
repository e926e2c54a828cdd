package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const noZone = "<no zone>"

// spreadTraffic draws each zone's share of traffic beside its share of pods, and says what that assumes.
func (v spreadView) traffic(traffic report.Traffic) {
	title := "TRAFFIC"
	assumed := "This assumes that a node with more CPU has more clients."
	if traffic.Clients == report.ClientsExternal {
		title = "FROM OUTSIDE"
		assumed = "This assumes that the load balancer gives the same share to each node with a ready pod."
	}
	var rows []row
	shown := v.limit(len(traffic.Zones), max(v.room.domains, 3))
	for _, zone := range traffic.Zones[:shown] {
		percent := func(share int) string { return fmt.Sprint(share, "%") }
		rows = append(rows, cells(cmp.Or(zone.Name, noZone), percent(zone.ClientShare), percent(zone.PodShare),
			percent(zone.TrafficShare), reachOf(zone)))
	}
	v.blank()
	v.table([]string{title, "CLIENTS", "PODS", "RECEIVES", "ITS CLIENTS REACH"}, rows)
	v.more(len(traffic.Zones)-shown, "zone")
	if traffic.Busiest.Times > 1 {
		assumed += fmt.Sprintf(" The busiest pod gets %g times its share.", traffic.Busiest.Times)
	}
	v.paragraph(0, assumed)
}

func reachOf(zone report.ZoneTraffic) string {
	var inZones []string
	total := 0
	for _, name := range slices.Sorted(maps.Keys(zone.Reaches)) {
		inZones = append(inZones, phrase.Count(zone.Reaches[name], "pod")+" in "+cmp.Or(name, noZone))
		total += zone.Reaches[name]
	}
	words := map[report.Route]string{
		report.RouteNode: "pods on their own node", report.RouteZone: phrase.And(inZones),
		report.RouteAny: phrase.Agree(total, "the one pod", fmt.Sprintf("all %d pods", total)), report.RouteNone: "no pod",
	}
	var parts []string
	for _, route := range []report.Route{report.RouteNode, report.RouteZone, report.RouteAny, report.RouteNone} {
		if nodes := zone.Routes[route]; nodes > 0 && len(zone.Routes) > 1 {
			parts = append(parts, words[route]+" ("+phrase.Count(nodes, "node")+")")
		} else if nodes > 0 {
			parts = append(parts, words[route])
		}
	}
	return cmp.Or(phrase.Clauses(parts...), none)
}
