package spread

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// unusedZones lists the zones other than used in which a pool could add a node for the pod, or with nil for some pod.
func unusedZones(w *whatif.World, pod *corev1.Pod, used string) (pools, zones []string) {
	for _, pool := range w.Cloud().Pools() {
		others := lists.Except(pool.ZonesFor(w.State(), pod), func(zone string) bool { return zone == used })
		if len(others) > 0 {
			pools = append(pools, pool.String())
			zones = lists.Distinct(zones, others)
		}
	}
	return pools, zones
}

// checkUnusedZones reports pods that are in one zone because all their nodes are, though a pool could use others.
func checkUnusedZones(q *question.Question, s *subject) {
	key := s.Zones().Key
	if key == "" || s.Ready < 2 || len(s.revisions) == 0 || len(s.allowed.by(key).nodes) != 1 {
		return
	}
	serving := s.Zones().Serving()
	if len(serving) != 1 || len(s.Zones().Domains) != 1 || !lists.Every(s.replicas, replaceable) {
		return
	}
	only := serving[0]
	pools, zones := unusedZones(q.World, s.revisions[0].sample(), only.Name)
	if len(zones) == 0 {
		return
	}
	offer := phrase.Few(pools) + " could also use " + phrase.Few(zones)
	constraint := s.ownConstraint(key)
	if constraint == nil {
		s.note("All its nodes are in one zone, but %s. A zone constraint with minDomains would make the autoscaler add nodes there.", offer)
		return
	}
	if ptr.Deref(constraint.MinDomains, 1) > 1 {
		return
	}
	f := s.flagUnusedZones(only, offer)
	f.repair, f.proves = minDomainsRepair(s.revisions[0].owner, constraint)
}

// minDomainsRepair asks for two zones. With all of them, the removal of one would leave pods waiting.
func minDomainsRepair(owner report.Ref, constraint *corev1.TopologySpreadConstraint) (*advise.Precaution, prove.Goal) {
	summary := "set minDomains: 2 on the zone constraint"
	if constraint.WhenUnsatisfiable != corev1.DoNotSchedule {
		summary += ", with DoNotSchedule"
	}
	edit := func(spec *corev1.PodSpec) {
		for i, c := range spec.TopologySpreadConstraints {
			if c.TopologyKey == constraint.TopologyKey && c.WhenUnsatisfiable == constraint.WhenUnsatisfiable {
				spec.TopologySpreadConstraints[i].MinDomains = new(int32(2))
				spec.TopologySpreadConstraints[i].WhenUnsatisfiable = corev1.DoNotSchedule
			}
		}
	}
	inSeveralZones := func(after *whatif.World) bool {
		zones := sets.New[string]()
		for _, pod := range workload.NewIndex(after.State()).Active(owner) {
			if node := after.State().Nodes.Get("", pod.Spec.NodeName); node != nil {
				zones.Insert(cluster.Zone(node))
			}
		}
		return zones.Len() > 1
	}
	remedy := obstacle.Remedy{Summary: summary, Edit: edit, Costs: []string{"new pods wait for a node in another zone"}}
	return &advise.Precaution{Object: owner, Edits: []obstacle.Remedy{remedy}}, inSeveralZones
}
