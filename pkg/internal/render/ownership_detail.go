package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// detail writes the tree and the selectors of one object.
func (v ownershipView) detail(entry report.Ownership) {
	if entry.Tree == nil {
		return
	}
	if len(entry.Tree.Dependents) > 0 || treeNote(*entry.Tree) != "" {
		v.facts([]string{"OBJECT", "STATE", "NOTE"}, v.branch(*entry.Tree, "", ""))
	}
	selects := "ALSO SELECTS"
	others := "ALSO SELECTED BY"
	if !isPodRef(entry.Object) {
		others = "SHARES PODS WITH"
		if len(entry.Owns) == 0 {
			selects = "SELECTS"
		}
	}
	rowsOf(v, []string{selects, "PODS", "STATE"}, entry.Selected, v.most, "object", func(s report.SelectedPods) row {
		pods, states := tallyPods(s.States)
		return cells(phrase.ShortFrom(entry.Object.Namespace, s.Workload), phrase.Count(pods, "pod"), cmp.Or(states, "its template matches"))
	})
	rowsOf(v, []string{others, "SELECTOR", "EFFECT"}, entry.Selections, v.most, "object", func(s report.Selection) row {
		return cells(phrase.ShortFrom(entry.Object.Namespace, s.Object), cmp.Or(s.Selector, "its target's"), s.Message)
	})
	rowsOf(v, []string{"ADMITS", "PORTS", "MATCHES", "PEER"}, entry.Peers, v.most, "peer", peerRow)
	if v.Wide {
		header := []string{"NO POD SHARED WITH", "SELECTOR", "BOTH WOULD SELECT A POD WITH"}
		rowsOf(v, header, entry.PossibleOverlaps, v.most, "object", func(o report.Overlap) row {
			var labels []string
			for _, key := range slices.Sorted(maps.Keys(o.Labels)) {
				labels = append(labels, key+"="+o.Labels[key])
			}
			return cells(phrase.Short(o.Object), o.Selector, cmp.Or(strings.Join(labels, ", "), "no labels"))
		})
	}
}

// branch returns the rows of tree and of the first few dependents of each object in it.
func (v ownershipView) branch(tree report.OwnerTree, lead, indent string) []row {
	rows := []row{cells(lead+phrase.Short(tree.Object), treeState(tree), treeNote(tree))}
	shown := v.limit(len(tree.Dependents), min(max(v.most/3, 1), 3))
	for i, dependent := range tree.Dependents[:shown] {
		if i == len(tree.Dependents)-1 {
			return append(rows, v.branch(dependent, indent+"└─ ", indent+"   ")...)
		}
		rows = append(rows, v.branch(dependent, indent+"├─ ", indent+"│  ")...)
	}
	if hidden := tree.Dependents[shown:]; len(hidden) > 0 {
		// Pods are counted by their state, so that a sick one is not lost among them.
		note := phrase.Tally(lists.Map(hidden, func(t report.OwnerTree) string {
			if isPodRef(t.Object) {
				return treeState(t)
			}
			return t.Object.Kind
		}))
		rows = append(rows, cells(fmt.Sprintf("%s└─ … and %d more", indent, len(hidden)), "", note))
	}
	return rows
}

func treeState(tree report.OwnerTree) string {
	switch {
	case tree.Replicas != nil:
		return fmt.Sprintf("%d/%d ready", tree.Replicas.Ready, tree.Replicas.Wanted)
	case tree.Pods != nil:
		return phrase.Count(*tree.Pods, "pod")
	}
	return tree.State
}

func treeNote(tree report.OwnerTree) string {
	var notes []string
	if tree.Fate != "" {
		notes = append(notes, "it "+tree.Fate)
	}
	if tree.Current {
		notes = append(notes, "revision "+tree.Revision+", current")
	} else if tree.Revision != "" {
		notes = append(notes, "revision "+tree.Revision)
	}
	if len(tree.OtherOwners) > 0 {
		notes = append(notes, "also owned, not controlled, by "+phrase.Few(phrase.Shorts(tree.OtherOwners)))
	}
	if tree.Deleting && !isPodRef(tree.Object) {
		notes = append(notes, "being deleted")
	}
	if len(tree.ManagedBy) > 0 {
		notes = append(notes, tree.ManagedBy[0]+" may undo changes made here")
	}
	if pods, states := tallyPods(tree.Siblings); pods > 0 {
		notes = append(notes, "with "+phrase.Count(pods, "other")+": "+states)
	}
	return phrase.Clauses(notes...)
}

func tallyPods(counts []report.PodCount) (pods int, states string) {
	each := lists.FlatMap(counts, func(c report.PodCount) []string { return slices.Repeat([]string{c.State}, c.Pods) })
	return len(each), phrase.Tally(each)
}

// rowsOf writes facts about the first few items, and counts the rest.
func rowsOf[T any](v ownershipView, header []string, items []T, most int, noun string, rowOf func(T) row) {
	if shown := v.limit(len(items), most); shown > 0 {
		v.facts(header, lists.Map(items[:shown], rowOf))
		v.more(len(items)-shown, noun)
	}
}

func (v ownershipView) facts(header []string, rows []row) {
	for _, r := range rows {
		r[0].text = v.clip(r[0].text, v.width())
	}
	v.blank()
	v.table(header, rows)
}
