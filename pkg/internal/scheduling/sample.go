package scheduling

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

const (
	// SearchedWhole is the size up to which the scheduler scores every node that fits.
	SearchedWhole = 100
	// wholeSearches is for how many pods in a row Decide scores every node that fits, and so agrees with Explain.
	wholeSearches = 100
	// sampledSearches is for how many pods in a row it scores as large a share as the scheduler would.
	sampledSearches = 1000
	// smallSample is how many nodes it scores after that. Which nodes are in a sample is chance in a real cluster too,
	// and the best of so many fills nodes about as evenly.
	smallSample = 16
	// spreadSample is for a pod that would rather be spread, whose sample must not miss a zone.
	spreadSample = 3 * smallSample
)

// sampling is how far a run of searches for a node has come.
type sampling struct {
	searches int
	// cursor is where the next search that takes a sample starts.
	cursor int
	// guessed is set once a pod was placed on the best node of a small sample.
	guessed bool
	// mattered is set if a later pod had few nodes to choose from.
	mattered bool
}

// note counts a search of some nodes, which found so many of the feasible ones that it wanted.
func (s *sampling) note(nodes, wanted, found int) {
	s.searches++
	if s.guessed && found < smallSample {
		s.mattered = true
	}
	if found == wanted && wanted < nodes && s.searches > sampledSearches {
		s.guessed = true
	}
}

// SampleNodes has this scheduler and its later forks score only a small sample of a large cluster's nodes.
func (s *Scheduler) SampleNodes() { s.sampling = sampling{searches: sampledSearches} }

// ScoreEveryNode starts a new run, whose first pods go where Explain would put them.
func (s *Scheduler) ScoreEveryNode() { s.sampling = sampling{} }

// SampleMattered reports whether a pod had few nodes left after another was placed by a small sample. With all nodes
// scored, that other pod might have taken one of the few, or left one more.
func (s *Scheduler) SampleMattered() bool { return s.sampling.mattered }

// nodesToFind is how many feasible nodes end a search of so many, as in upstream's numFeasibleNodesToFind.
func (p *profile) nodesToFind(nodes int) int {
	percentage := cmp.Or(p.percentage, max(50-nodes/125, 5))
	return max(nodes*percentage/100, SearchedWhole)
}

// sampleSize is how many feasible nodes end this search of so many.
func (c *cycle) sampleSize(nodes int) int {
	if c.sampling.searches < wholeSearches || nodes <= SearchedWhole {
		return nodes
	}
	if c.sampling.searches < sampledSearches || prefersSomeNodes(c.pod) || c.Configured() {
		return c.profile.nodesToFind(nodes)
	}
	isSoft := func(rule corev1.TopologySpreadConstraint) bool {
		return rule.WhenUnsatisfiable == corev1.ScheduleAnyway
	}
	if slices.ContainsFunc(c.pod.Spec.TopologySpreadConstraints, isSoft) {
		return spreadSample
	}
	return smallSample
}

// prefersSomeNodes reports whether the pod scores a few nodes high, which a small sample would often miss.
func prefersSomeNodes(pod *corev1.Pod) bool {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	if affinity.NodeAffinity != nil && len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 {
		return true
	}
	return len(cluster.PreferredPodAffinity(&pod.Spec)) > 0
}

// strideThrough returns a step that visits each of so many nodes once. Neighbours by name tend to share a zone, and
// the golden ratio scatters any few steps evenly over the whole list.
func strideThrough(nodes int) int {
	stride := int(float64(nodes) / math.Phi)
	// A multiple of 3 would stay in one zone of a pool that takes three zones in turn.
	for nodes > 1 && (commonDivisor(stride, nodes) != 1 || stride%3 == 0) {
		stride++
	}
	return stride
}

func commonDivisor(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
