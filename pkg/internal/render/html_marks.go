package render

import (
	"fmt"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// fullPercent is how much of a node's cpu, memory or pods must be requested for it to count as full.
const fullPercent = 90

// mark is something that the map says of a node. Its sign and its words tell it from the others without colour.
type mark struct {
	Class, Sign string
	// Word names it in a zone's summary, and Meaning explains it in the legend.
	Word, Meaning string
	// on returns what a node's tile says, or "" if the node does not have the mark.
	on func(*mapNode) string
}

// marks come in the order in which their nodes matter to the reader.
var marks = []mark{
	{"target", "◎", "asked about", "the question is about this node",
		func(n *mapNode) string { return wordIf(n.target, "asked about") }},
	{"down", "✕", "down", "it is unreachable or not ready, and can run no pod",
		func(n *mapNode) string { return n.Down }},
	{"lost", "⊘", "supposed lost", "it is lost only in the simulation",
		func(n *mapNode) string { return wordIf(n.Lost, "supposed lost") }},
	{"drained", "⇥", "supposed drained", "it is drained only in the simulation",
		func(n *mapNode) string { return wordIf(n.Drained, "supposed drained") }},
	{"faulty", "!", "faulty", "it is up, but a fault keeps some or all pods off it",
		func(n *mapNode) string { return wordIf(len(n.Faults) > 0, "faulty") }},
	{"cordoned", "‖", "cordoned", "it takes no new pods",
		func(n *mapNode) string { return wordIf(n.Cordoned, "cordoned") }},
	{"leaving", "−", "being removed", "it is being removed, and takes no new pods",
		func(n *mapNode) string { return wordIf(n.BeingRemoved, "being removed") }},
	{"holds", "●", "with the pods", "it holds some of the pods in question",
		func(n *mapNode) string { return wordIf(n.Holds > 0, "holds "+phrase.Count(n.Holds, "pod")) }},
	{"gets", "+", "in the plan", "the plan puts pods on it",
		func(n *mapNode) string { return wordIf(len(n.gets) > 0, "gets "+phrase.Count(podsOf(n.gets), "pod")) }},
	{"opened", "✓", "opened by the fix", "the first fix lets the pod onto it",
		func(n *mapNode) string { return wordIf(n.opened, "opened by the fix") }},
	{"added", "◇", "new", "it does not exist; the plan or the simulation adds it",
		func(n *mapNode) string { return wordIf(n.Added, "new") }},
	{"removable", "↓", "could go", "it could be drained and removed",
		func(n *mapNode) string { return wordIf(n.removable, "could go") }},
	{"changed", "Δ", "changed", "it changed between the two times",
		func(n *mapNode) string { return wordIf(n.changed, "changed") }},
	{"rejects", "▲", "ruled out", "the pods in question cannot be placed on it",
		func(n *mapNode) string {
			return wordIf(len(n.obstacles) > 0, "ruled out: "+strings.Join(n.obstacleNames(), ", "))
		}},
	{"full", "■", "full", fmt.Sprintf("at least %d%% of its cpu, memory or pods is taken", fullPercent),
		func(n *mapNode) string { return wordIf(n.full(), "full") }},
}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}
