package whatif

import (
	"cmp"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Harm returns what was hurt, in any namespace and at any step, since the World was made or forked. The worst
// comes first. Settle all workloads before, or pods that are yet to be replaced count as stranded.
func (w *World) Harm() []report.Harm {
	return w.harm(w.store.journal.start, w.store.journal.entries)
}

// HarmSince is Harm over a chain of forks. The ancestor must not have changed since it was forked.
func (w *World) HarmSince(ancestor *World) []report.Harm {
	from := &ancestor.store.journal
	return w.harm(from.now(ancestor.State()), w.store.journal.since(from))
}

// PodsChangedSince reports whether any pod has come, gone or changed since the World was forked from ancestor.
func (w *World) PodsChangedSince(ancestor *World) bool {
	return slices.ContainsFunc(w.store.journal.since(&ancestor.store.journal), func(e journalEntry) bool {
		return e.service == nil
	})
}

// PlacedSince counts the times that a pod has got a node since the World was forked from ancestor.
func (w *World) PlacedSince(ancestor *World) int {
	return lists.Count(w.store.journal.since(&ancestor.store.journal), func(e journalEntry) bool {
		return e.old != nil && e.pod != nil && e.old.Spec.NodeName == "" && e.pod.Spec.NodeName != ""
	})
}

func (w *World) harm(start *checkpoint, entries []journalEntry) []report.Harm {
	harm := append(availabilityHarm(start, w.State(), entries), podHarm(start.state, w.store, entries)...)
	if !w.State().Knows(cluster.Node, "") {
		// No replacement is placed then, which says nothing of how it would end.
		harm = slices.DeleteFunc(harm, func(h report.Harm) bool {
			return h.Kind == report.HarmStranded || h.Kind == report.HarmGathered
		})
		for i := range harm {
			harm[i].Lasting = gravityOf(harm[i]) == loss
		}
	}
	slices.SortFunc(harm, func(a, b report.Harm) int {
		return cmp.Or(compareGravity(a, b), cluster.CompareRefs(a.Object, b.Object), cmp.Compare(a.Kind, b.Kind))
	})
	return harm
}

func compareGravity(a, b report.Harm) int { return gravityOf(b) - gravityOf(a) }

// How much a harm weighs, least first.
const (
	restart = iota
	preemption
	breach
	gathering
	interruption
	stranding
	outage
	loss
)

func gravityOf(harm report.Harm) int {
	switch harm.Kind {
	case report.HarmRestarted:
		return restart
	case report.HarmPreempted:
		return preemption
	case report.HarmBudgetBreached:
		return breach
	case report.HarmGathered:
		return gathering
	case report.HarmStranded:
		return stranding
	case report.HarmServiceDown:
		if harm.Lasting {
			return outage
		}
		return interruption
	default:
		return loss
	}
}

// BeyondRestarts leaves out the restarts, which nearly every change to a template brings.
func BeyondRestarts(harm []report.Harm) []report.Harm {
	return lists.Filter(harm, func(h report.Harm) bool { return gravityOf(h) > restart })
}

// CompareHarm is negative if a is the lesser harm: its worst is milder, or else its next. Restarts do not count.
func CompareHarm(a, b []report.Harm) int {
	return slices.Compare(lists.Map(BeyondRestarts(a), gravityOf), lists.Map(BeyondRestarts(b), gravityOf))
}
