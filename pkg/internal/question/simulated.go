package question

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// namedBySimulation are the kinds of which a simulation makes objects, under names of its own.
var namedBySimulation = []*cluster.Kind{
	cluster.Node, cluster.Pod, cluster.Job, cluster.PersistentVolume, cluster.PersistentVolumeClaim, cluster.ResourceClaim,
}

// simulatedObjects collects the objects that a simulation made and named, each with its workload if that is known.
type simulatedObjects struct {
	q      *Question
	owners map[report.Ref]report.Ref
}

// simulatedIn returns those of the supposed cluster, and those of further trials that the report refers to.
func (q *Question) simulatedIn(r *report.Report) (all []report.Simulated) {
	found := simulatedObjects{q: q, owners: map[report.Ref]report.Ref{}}
	if q.WhatIf != nil {
		for _, kind := range namedBySimulation {
			for _, obj := range q.State.List(kind.GroupKind(), "") {
				if whatif.LooksGenerated(obj.GetName()) {
					found.add(cluster.RefOf(obj), q.State.RootOwner(obj))
				}
			}
		}
		found.addMoves(q.WhatIf.Moves)
	}
	found.addAdvice(r)
	for _, node := range r.Nodes {
		found.addMoves(node.Moves)
	}
	found.addFindings(r.Findings)
	for _, ref := range slices.SortedFunc(maps.Keys(found.owners), cluster.CompareRefs) {
		entry := report.Simulated{Object: ref}
		if owner := found.owners[ref]; owner != ref {
			entry.Owner = &owner
		}
		all = append(all, entry)
	}
	return all
}

// add passes over an object that is real or among the manifests, whatever its name.
func (s simulatedObjects) add(ref, owner report.Ref) {
	_, known := s.owners[ref]
	if known || !whatif.LooksGenerated(ref.Name) {
		return
	}
	if cmp.Or(s.q.Before, s.q.State).Get(ref) == nil && s.q.State.Sources[ref] == "" {
		s.owners[ref] = owner
	}
}

func (s simulatedObjects) addNodes(names ...string) {
	for _, name := range names {
		node := cluster.Node.Ref("", name)
		s.add(node, node)
	}
}

func (s simulatedObjects) addMoves(moves []report.Relocation) {
	for _, move := range moves {
		s.add(move.Pod, move.Workload)
		s.addNodes(move.To)
	}
}

func (s simulatedObjects) addHarm(harm []report.Harm) {
	for _, h := range harm {
		s.addNodes(h.Node)
	}
}

func (s simulatedObjects) addAdvice(r *report.Report) {
	s.addHarm(r.Harm)
	if r.Plan != nil {
		s.addHarm(r.Plan.Harm)
	}
	for _, pod := range r.Pods {
		for _, pool := range pod.Pools {
			s.addNodes(pool.Launching...)
		}
		for _, fix := range pod.Fixes {
			s.addNodes(fix.Nodes...)
			s.addHarm(fix.Harm)
		}
	}
}

// addFindings takes the first object of a finding that is no pod for the workload of the pods before it.
func (s simulatedObjects) addFindings(findings []report.Finding) {
	for _, f := range findings {
		s.addFindings(f.Related)
		s.addHarm(f.Harm)
		workload := slices.IndexFunc(f.Objects, func(ref report.Ref) bool { return !cluster.Pod.Is(ref) })
		for i, ref := range f.Objects {
			switch {
			case cluster.Node.Is(ref):
				s.addNodes(ref.Name)
			case cluster.Pod.Is(ref) && i < workload:
				s.add(ref, f.Objects[workload])
			case cluster.Pod.Is(ref):
				s.add(ref, ref)
			}
		}
	}
}
