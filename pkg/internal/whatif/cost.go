package whatif

import corev1 "k8s.io/api/core/v1"

// Costs foresees the Effort of simulations in one cluster.
type Costs struct{ nodes Effort }

// Costs returns those of the cluster as it stands.
func (w *World) Costs() Costs {
	return Costs{Effort(w.State().Nodes.Len())}
}

// Step is the cost of one fork, or of making and placing one plain pod: the scheduler scores only a sample of a
// large cluster's nodes, but visits them all.
func (c Costs) Step() Effort { return 200 + c.nodes }

// Replacing is the cost of placing pods again. For a pod with rules about other pods, the scheduler visits all nodes again.
func (c Costs) Replacing(pods ...*corev1.Pod) Effort {
	cost := Effort(len(pods)) * c.Step()
	for _, pod := range pods {
		affinity := pod.Spec.Affinity
		if len(pod.Spec.TopologySpreadConstraints) > 0 ||
			affinity != nil && (affinity.PodAffinity != nil || affinity.PodAntiAffinity != nil) {
			cost += c.nodes
		}
	}
	return cost
}

// Explaining is the cost of running every filter and score on every node.
func (c Costs) Explaining(pod *corev1.Pod) Effort { return c.Replacing(pod) + 5*c.nodes }
