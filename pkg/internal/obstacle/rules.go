package obstacle

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// rule explains some plugins of the scheduler.
type rule struct {
	plugins []string
	// rejects returns the obstacles behind a rejection. If it finds none, the plugin's own words stand.
	rejects func(*Inspector, *corev1.Node, scheduling.Rejection) []Obstacle
	// byKindAlone reports whether nodes of one kind that are rejected in the same words have the same obstacles. If it
	// is nil, they may not.
	byKindAlone func(*Inspector) bool
	// passes gives the values with which a node passes the filter, or "" if the pod asks nothing of it.
	passes func(*Inspector, *corev1.Node) string
	// scores names what the plugin's score goes by, and gives its value on a node.
	scores func(*Inspector, *corev1.Node) (what, value string)
}

// rules is the one table of the scheduler's plugins.
func rules() []rule {
	of := func(plugins ...string) []string { return plugins }
	always := func(text string) func(*Inspector, *corev1.Node) string {
		return func(*Inspector, *corev1.Node) string { return text }
	}
	return []rule{
		{plugins: of(scheduling.NodeUnschedulable), rejects: cordonObstacles, byKindAlone: alwaysByKind},
		{
			plugins: of(scheduling.TaintToleration), rejects: taintObstacles, byKindAlone: alwaysByKind,
			passes: taintsPassed, scores: taintScore,
		},
		{
			plugins: of(scheduling.NodeAffinity), rejects: labelObstacles, byKindAlone: labelsByKind,
			passes: labelsPassed, scores: labelScore,
		},
		{plugins: of(scheduling.NodePorts), rejects: portObstacles, passes: always("its host ports are free")},
		{
			plugins: of(scheduling.NodeResourcesFit), rejects: shortages, byKindAlone: alwaysByKind,
			passes: resourcesPassed, scores: resourceScore,
		},
		{plugins: of(scheduling.BalancedAllocation), scores: balanceScore},
		{plugins: of(scheduling.ImageLocality), scores: imageScore},
		{plugins: of(scheduling.VolumeBinding), rejects: volumeObstacles, byKindAlone: volumesByKind, passes: volumesPassed},
		{plugins: of(scheduling.VolumeRestrictions, scheduling.VolumeZone), rejects: volumeObstacles, byKindAlone: volumesByKind},
		{plugins: of(scheduling.NodeVolumeLimits), rejects: attachObstacles},
		{
			plugins: of(scheduling.PodTopologySpread), rejects: spreadObstacles, byKindAlone: spreadByKind,
			passes: spreadPassed, scores: spreadScore,
		},
		{
			plugins: of(scheduling.InterPodAffinity), rejects: podAffinityObstacles, scores: podAffinityScore,
			passes: always("no required affinity or anti-affinity is broken"),
		},
		{plugins: of(scheduling.DynamicResources), rejects: deviceObstacles, passes: always("its devices can be allocated")},
	}
}
