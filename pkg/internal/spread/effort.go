package spread

import (
	"fmt"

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
	auditFactor            = 10
)

// spend takes cost, unless that is more than is left.
func (e *effort) spend(cost effort) bool {
	if cost > *e {
		return false
	}
	*e -= cost
	return true
}

// costOf is the effort of replacing that many pods. In a large cluster the scheduler scores only a
// sample of the nodes, but still counts a pod's siblings on all of them.
func (a *analyser) costOf(pods int) effort {
	const perPod = 200
	return effort(pods * (perPod + len(a.atlas.all.nodes)))
}

// costOfExplaining is the effort of running every filter and score on every node.
func (a *analyser) costOfExplaining() effort { return effort(10 * len(a.atlas.all.nodes)) }

func (a *analyser) costOfMove() effort { return a.costOf(1) + a.costOfExplaining() }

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
