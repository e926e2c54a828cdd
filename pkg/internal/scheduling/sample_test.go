package scheduling

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

func TestASampleVisitsEveryNodeOnceAndEachZoneEarly(t *testing.T) {
	const zones = 3
	for nodes := SearchedWhole + 1; nodes <= 1200; nodes++ {
		stride := strideThrough(nodes)
		visited := sets.New[int]()
		// Names put the nodes of a zone side by side, or take the zones in turn.
		sideBySide := sets.New[int]()
		inTurn := sets.New[int]()
		for step := range nodes {
			position := step * stride % nodes
			visited.Insert(position)
			if step < smallSample {
				sideBySide.Insert(position * zones / nodes)
				inTurn.Insert(position % zones)
			}
		}
		if visited.Len() != nodes || sideBySide.Len() != zones || inTurn.Len() != zones {
			t.Errorf("of %d nodes it visits %d, and first the zones %v or %v", nodes, visited.Len(), sideBySide, inTurn)
		}
	}
}
