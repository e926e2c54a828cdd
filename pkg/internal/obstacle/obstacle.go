package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Class sorts obstacles by what they say of a node.
type Class int

// The classes of obstacle.
const (
	Other Class = iota
	Resources
	Spread
	// PodAffinity is the pod's own required affinity or anti-affinity to other pods.
	PodAffinity
	Cordon
	Taint
	Volume
	Labels
	// NodeState is a node that is down, unhealthy or about to go.
	NodeState
)

// distances say how far an obstacle of each class leaves a node from taking the pod.
var distances = map[Class]float64{
	Resources: 1, Cordon: 1, Spread: 2, PodAffinity: 2, Other: 2, Taint: 10, Volume: 15, NodeState: 18, Labels: 20,
}

// Distance says how far an obstacle of this class leaves a node from taking the pod.
func (c Class) Distance() float64 { return distances[c] }

// Obstacle is one thing that keeps a pod off one node. A plugin's rejection may hold several.
type Obstacle struct {
	// Values may also be detailed or remediable.
	Values Values
	Class  Class
	// Cause and variant tell it from other obstacles, on all nodes alike. The variant holds any finer values, such as
	// a taint's effect.
	Cause   report.Cause
	variant string
	// Name is a word or two for a screen, such as "cpu".
	Name string
	// NearMisses are the typos behind it. With partial, it has another cause as well.
	NearMisses []NearMiss
	partial    bool
	// shortBy ranks nodes with the same obstacles, from 0 to 1.
	shortBy float64

	Plugin string
	Node   *corev1.Node
	in     *Inspector
}

// Values are what is known of one kind of obstacle.
type Values interface {
	evidence(*Inspector, *corev1.Node) Evidence
}

// detailed is Values with more to say, which is worth the work only for a node that is shown.
type detailed interface {
	detail(*Inspector, *corev1.Node) string
	// involved holds the values behind the detail.
	involved(*Inspector, *corev1.Node) string
}

// remediable is an obstacle that some change may remove. All of nodes have the obstacle.
type remediable interface {
	remedies(in *Inspector, node *corev1.Node, nodes []string) []Remedy
}

// Evidence is an obstacle in words.
type Evidence struct {
	// Need is the same on all nodes with this obstacle.
	Need string
	// What this node offers instead is either a Predicate, such as "has none", or a Fact, such as "2 of 4 free".
	Predicate, Fact string
	// Offer holds the values behind those words. It is equal for nodes that offer the same.
	Offer string
	// Brief, if set, replaces the fields above in a table row.
	Brief string
	// Advice says how to avoid the obstacle. It is for commands that do not prove fixes.
	Advice string
}

// Has is what the node offers.
func (e Evidence) Has() string { return e.Predicate + e.Fact }

// On puts the name of a node to what it offers.
func (e Evidence) On(node string) string {
	if e.Predicate != "" {
		return node + " " + e.Predicate
	}
	return strings.TrimSpace(e.Fact + " on " + node)
}

func (e Evidence) String() string { return phrase.Clauses(e.Need, e.Has()) }

// NearMiss is a rule that fails only by a typo.
type NearMiss struct {
	Message, Remedy string
	// Near is the object that it nearly matches.
	Near report.Ref
}

// typoOn is the NearMiss of a rule, given what a node has instead.
func typoOn(node *corev1.Node, rule, actual string, how phrase.Typo, remedy string) []NearMiss {
	return []NearMiss{{fmt.Sprintf("%s; %s %s: %s", rule, node.Name, actual, how), remedy, cluster.RefOf(node)}}
}

func (o Obstacle) Evidence() Evidence { return o.Values.evidence(o.in, o.Node) }

// Detail names the other pods or domains that are involved, or returns "".
func (o Obstacle) Detail() string {
	if cause, has := o.Values.(detailed); has {
		return cause.detail(o.in, o.Node)
	}
	return ""
}

// Involved is equal for obstacles in which the same others have a part, so that one Detail speaks for all.
func (o Obstacle) Involved() string {
	if cause, has := o.Values.(detailed); has {
		return cause.involved(o.in, o.Node)
	}
	return ""
}

// String is the whole evidence.
func (o Obstacle) String() string { return phrase.Clauses(o.Evidence().String(), o.Detail()) }

// Remediable reports whether any change is known that removes such an obstacle.
func (o Obstacle) Remediable() bool {
	_, is := o.Values.(remediable)
	return is
}

// Remedies would each remove a Remediable obstacle from nodes, which all have it.
func (o Obstacle) Remedies(nodes []string) []Remedy {
	remedies := o.Values.(remediable).remedies(o.in, o.Node, nodes)
	for i := range remedies {
		remedies[i].Against = o.Cause
	}
	return remedies
}

// Like reports whether other is the same obstacle, on any node.
func (o Obstacle) Like(other Obstacle) bool {
	return o.Cause == other.Cause && o.variant == other.variant
}

// Kind is the Cause without a subject that may differ among replicas, as a claim does, or from pool to pool.
func (o Obstacle) Kind() report.Cause {
	switch o.Cause.Reason {
	case report.ReasonInsufficientResource, report.ReasonTopologySpread, report.ReasonFilterRejected:
		return o.Cause
	default:
		return report.Cause{Reason: o.Cause.Reason}
	}
}

// Entry is the obstacle for a report, with this evidence.
func (o Obstacle) Entry(evidence string) report.Obstacle {
	return report.Obstacle{Cause: o.Cause, Name: o.Name, Evidence: evidence}
}

// OnlyTypo reports whether correcting a typo would remove it.
func (o Obstacle) OnlyTypo() bool { return len(o.NearMisses) > 0 && !o.partial }

// Names lists the obstacles' names, each once.
func Names(obstacles []Obstacle) []string {
	names := lists.Map(obstacles, func(o Obstacle) string { return o.Name })
	return lists.Distinct(names)
}

// Causes lists the obstacles' causes, each once.
func Causes(obstacles []Obstacle) []report.Cause {
	causes := lists.Map(obstacles, func(o Obstacle) report.Cause { return o.Cause })
	return lists.Distinct(causes)
}

// InBrief gives a lone obstacle with its values, and several by their names.
func InBrief(obstacles []Obstacle) string {
	if len(obstacles) == 1 {
		return fmt.Sprintf("%s (%s)", obstacles[0].Name, obstacles[0].Evidence())
	}
	return phrase.And(Names(obstacles))
}

// PluginReasons is a rejection in the plugin's own words.
type PluginReasons []string

func (r PluginReasons) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{Need: strings.Join(r, ", ")}
}

func (PluginReasons) detail(in *Inspector, node *corev1.Node) string { return in.nominatedNote(node) }

func (PluginReasons) involved(in *Inspector, node *corev1.Node) string { return in.nominated(node) }

func inOwnWords(class Class, name string, cause report.Cause, rejection scheduling.Rejection) []Obstacle {
	reasons := rejection.Reasons
	return []Obstacle{{Values: PluginReasons(reasons), Class: class, Name: name, Cause: cause, variant: strings.Join(reasons, ",")}}
}

// RejectedNode is a node with all that keeps a pod off it.
type RejectedNode struct {
	scheduling.NodeResult
	Obstacles []Obstacle
	// Distance is least for the node that is nearest to fitting.
	Distance float64
	// StandsFor holds further nodes with the same obstacles, none of them nearer. Only RejectedSample sets it.
	StandsFor []*corev1.Node
}

// First returns the node's first obstacle of any of these classes, or nil.
func (n RejectedNode) First(classes ...Class) *Obstacle {
	for i := range n.Obstacles {
		if slices.Contains(classes, n.Obstacles[i].Class) {
			return &n.Obstacles[i]
		}
	}
	return nil
}

func (n RejectedNode) Has(classes ...Class) bool { return n.First(classes...) != nil }

func (n RejectedNode) Name() string { return n.Node.Name }

// NearestFirst sorts nodes, and gathers those with the same obstacles.
func NearestFirst(nodes []RejectedNode) [][]RejectedNode {
	slices.SortStableFunc(nodes, func(a, b RejectedNode) int { return cmp.Compare(a.Distance, b.Distance) })
	return lists.Group(nodes, func(node RejectedNode) (key string) {
		for _, o := range node.Obstacles {
			key += string(o.Cause.Reason) + "/" + o.Cause.Subject + "/" + o.variant + "/"
		}
		return key
	})
}

// SetAside reports whether the node is not meant for the pod, or takes no pods now.
func (n RejectedNode) SetAside() bool { return n.Has(Labels, Taint, Cordon, NodeState) }

// NearMisses returns the typos that keep the pods off nodes which their labels otherwise point to.
func NearMisses(rejected [][]RejectedNode) (misses []NearMiss) {
	told := map[report.Cause]bool{}
	for _, alike := range rejected {
		label := alike[0].First(Labels)
		for _, o := range alike[0].Obstacles {
			if len(o.NearMisses) > 0 && !told[o.Kind()] && (o.Class != Taint || label == nil || label.OnlyTypo()) {
				misses = append(misses, o.NearMisses...)
				told[o.Kind()] = true
			}
		}
	}
	return misses
}
