package spread

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// effort is how much simulation is left. Its unit is about the work of filtering one node for one pod.
// It is counted and never timed, so that the same cluster always gets the same answer.
type effort int

// The effort for one question about targets. An audit gets auditFactor times as much.
const (
	effortForLosses effort = 400_000
	effortForMoves  effort = 200_000
	auditFactor            = 5
	// overdraft is spent only where the main question would otherwise go unanswered.
	overdraft effort = 1_600_000
)

// spend takes cost, unless that is more than is left.
func (e *effort) spend(cost effort) bool {
	if cost > *e {
		return false
	}
	*e -= cost
	return true
}

// costOf is the effort of replacing pods. In a large cluster the scheduler scores only a sample of the
// nodes, but still visits them all, and for a pod with rules about other pods visits every pod too.
func (a *analyser) costOf(pods ...*corev1.Pod) effort {
	cost := len(pods) * a.costOfPlainPod()
	for _, pod := range pods {
		affinity := pod.Spec.Affinity
		if len(pod.Spec.TopologySpreadConstraints) > 0 || affinity != nil && (affinity.PodAffinity != nil || affinity.PodAntiAffinity != nil) {
			cost += a.podCount / 2
		}
	}
	return effort(cost)
}

func (a *analyser) costOfPlainPod() int {
	const creating = 200
	return creating + len(a.atlas.all.nodes)
}

// costOfExplaining is the effort of running every filter and score on every node.
func (a *analyser) costOfExplaining(pod *corev1.Pod) effort {
	return a.costOf(pod) + effort(5*len(a.atlas.all.nodes))
}

func (a *analyser) costOfMove(pod *corev1.Pod) effort { return a.costOf(pod) + a.costOfExplaining(pod) }

// costOfLosing is the effort of losing each of sites with all of its pods. It stops counting past limit.
func (a *analyser) costOfLosing(sites [][]*trial, limit effort) (cost effort) {
	for _, trials := range sites {
		for _, node := range a.nodesOf(trials[0].site()) {
			if cost += a.costOf(a.World.Scheduler().PodsOn(node.Name)...); cost > limit {
				return cost
			}
		}
	}
	return cost
}

// cuts counts what a large cluster left no effort for.
type cuts struct {
	// alone holds the losses simulated for one Subject's pods only, and skipped those not simulated at all.
	alone, skipped int
	moves          int
}

func (c cuts) gaps() []report.Gap {
	var gaps []report.Gap
	losses := func(n int) string { return fmt.Sprintf("%d %s", n, phrase.Agree(n, "loss", "losses")) }
	if c.alone > 0 {
		gaps = append(gaps, report.Gap{Subject: "losses", Message: "for " + losses(c.alone) +
			" only the pods in question were placed again, to stay quick; with --without, all displaced pods compete"})
	}
	if c.skipped > 0 {
		gaps = append(gaps, report.Gap{Subject: "losses", Message: losses(c.skipped) +
			", the least harmful, went unsimulated; ask about one Service or workload, or use --without"})
	}
	if c.moves > 0 {
		gaps = append(gaps, report.Gap{Subject: "moves", Message: "the search was cut short; more evictions may help"})
	}
	return gaps
}
