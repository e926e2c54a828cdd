package spread

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// payForAll spends the cost of replacing every pod of each of domains, unless that is more than is left.
func (l *lossSimulator) payForAll(effort *whatif.Effort, domains [][]*outage) bool {
	var cost whatif.Effort
	for _, outages := range domains {
		for _, node := range l.nodesOf(outages[0]) {
			cost += l.costs.Replacing(l.world.Scheduler().On(node.Name).Pods()...)
			if cost > *effort {
				return false
			}
		}
	}
	return effort.Spend(cost)
}

// payForOwn spends the cost of replacing the subject's pods alone. A target's zones are worth the reserve.
func (l *lossSimulator) payForOwn(effort *whatif.Effort, o *outage) bool {
	cost := l.costOfOwn(o)
	return effort.Spend(cost) || !l.audit && o.Key != hostKey && l.reserve.Spend(cost)
}

func (l *lossSimulator) costOfOwn(o *outage) whatif.Effort {
	return l.costs.Replacing(o.pods...) + l.costs.Step()
}

func (l *lossSimulator) gaps() (gaps []report.Gap) {
	losses := func(n int) string { return fmt.Sprintf("%d %s", n, phrase.Agree(n, "loss", "losses")) }
	if l.alone > 0 {
		gaps = append(gaps, report.Gap{Subject: report.GapLosses, Message: "for " + losses(l.alone) +
			", only the workload's own pods were rescheduled, to save time; --without reschedules all displaced pods"})
	}
	if l.skipped > 0 {
		gaps = append(gaps, report.Gap{Subject: report.GapLosses, Message: losses(l.skipped) +
			" not simulated (the least harmful); ask about one Service or workload, or use --without"})
	}
	return gaps
}
