package diagnose

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// summary is what one line can truly say of the nodes that reject a pod.
type summary struct {
	// closest is the nearest of the nodes that the pod was meant for.
	closest obstacle.RejectedNode
	// rivals is set if other nodes have the same obstacles as closest.
	rivals bool
	// everywhere is set if all nodes have an obstacle of closest, the ones that are down or set aside too.
	everywhere bool
	// others counts the nodes that are as usable as closest and have none of its obstacles. otherNames are the first
	// few, and elsewhere holds one obstacle for each sort of them.
	others     int
	otherNames []string
	elsewhere  []obstacle.Obstacle
}

// namedNodes is how many nodes a summary names. It counts more than that.
const namedNodes = 3

// summarise returns the zero value if no node rejects the pod.
func summarise(rejected [][]obstacle.RejectedNode) summary {
	if len(rejected) == 0 {
		return summary{}
	}
	rejected = obstacle.MeantFirst(rejected)
	s := summary{closest: rejected[0][0], rivals: obstacle.CountNodes(rejected[0]) > 1, everywhere: true}
	for _, alike := range rejected[1:] {
		node := alike[0]
		if shareObstacle(node, s.closest) {
			continue
		}
		s.everywhere = false
		if !node.AsMeantAs(s.closest) || node.Has(obstacle.NodeState, obstacle.Cordon) {
			continue
		}
		s.others += obstacle.CountNodes(alike)
		for _, other := range lists.First(alike, namedNodes-len(s.otherNames)) {
			s.otherNames = append(s.otherNames, other.Name())
		}
		s.elsewhere = append(s.elsewhere, node.Obstacles[0])
	}
	return s
}

func shareObstacle(a, b obstacle.RejectedNode) bool {
	for _, o := range a.Obstacles {
		if slices.ContainsFunc(b.Obstacles, func(other obstacle.Obstacle) bool { return other.Cause == o.Cause }) {
			return true
		}
	}
	return false
}

// obstacles are those that String names.
func (s summary) obstacles() []obstacle.Obstacle {
	return slices.Concat(s.closest.Obstacles, s.elsewhere)
}

func (s summary) String() string { return phrase.Clauses(s.onClosest(), s.onOthers()) }

func (s summary) onClosest() string {
	node := s.closest.Name()
	if names := obstacle.Names(s.closest.Obstacles); len(names) > 1 {
		return fmt.Sprintf("%s, even on the best node, %s", phrase.And(names), node)
	}
	o := s.closest.Obstacles[0]
	e := o.Evidence()
	apart, isApart := o.Values.(obstacle.AntiAffinity)
	var text string
	switch {
	case isApart && s.everywhere:
		text = apart.OnEach("each")
	case isApart && s.others == 0:
		text = apart.OnEach("each usable")
	case isApart:
		text = e.On(node)
	case e.Brief != "":
		text = e.Brief
	case e.Has() == "":
		text = e.Need + " on " + node
	case o.Class == obstacle.Resources && e.Predicate == "" && s.rivals:
		text = phrase.Clauses(e.Need, e.On("the best node, "+node))
	default:
		text = phrase.Clauses(e.Need, e.On(node))
	}
	return o.Name + ": " + text
}

func (s summary) onOthers() string {
	if s.others == 0 {
		return ""
	}
	who := phrase.And(s.otherNames)
	if s.others > namedNodes {
		who = phrase.Count(s.others, "other node")
	}
	var names []string
	for _, o := range s.elsewhere {
		if o.Class == obstacle.Volume && o.Cause.Subject != "" {
			names = append(names, "claim "+o.Cause.Subject)
		} else {
			names = append(names, o.Name)
		}
	}
	return fmt.Sprintf("%s %s on %s", who, phrase.Agree(s.others, "fails", "fail"), phrase.Or(lists.Distinct(names)))
}

// Cause says in a line why the pods wait.
func (a Alike) Cause() string { return a[0].Cause() + a.Example() }

// Example follows a sentence that has the values of the first pod, where those of others differ, as their claims or
// their nodes may. Otherwise it is "".
func (a Alike) Example() string {
	if len(a) == 1 {
		return ""
	}
	first := a[0].Cause()
	if lists.Every(a[1:], func(d *Diagnosis) bool { return d.Cause() == first }) {
		return ""
	}
	return " (for " + a[0].Pods[0].Name + "; the others are similar)"
}
