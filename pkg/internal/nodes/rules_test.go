package nodes

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestABlockerOfBothADrainAndAnAutoscalerIsOne(t *testing.T) {
	first := cluster.Pod.Ref("default", "web-0")
	second := cluster.Pod.Ref("default", "web-1")
	ofDrain := report.Blocker{Reason: report.BlockerBudget, Drain: true, Message: "drain", Pods: []report.Ref{first}}
	ofAutoscaler := report.Blocker{Reason: report.BlockerBudget, ScaleDown: true, Message: "autoscaler", Pods: []report.Ref{second}}
	for _, order := range [][]report.Blocker{{ofDrain, ofAutoscaler}, {ofAutoscaler, ofDrain}} {
		var all blockers
		all.add(order...)
		if len(all) != 1 || !all[0].Drain || !all[0].ScaleDown || all[0].Message != "drain" || len(all[0].Pods) != 2 {
			t.Errorf("got %+v, want one with the drain's words and both pods", all)
		}
	}
}

func TestVerdict(t *testing.T) {
	restarts := []report.Harm{{Kind: report.HarmRestarted}}
	for _, tc := range []struct {
		name    string
		subject subject
		want    report.NodeVerdict
	}{
		{"a blocker needs no simulation", subject{blockers: blockers{{}}}, report.NodeBlocked},
		{"without one, nothing is promised", subject{}, report.NodeNotTried},
		{"restarts are no harm", subject{tried: true, harm: restarts}, report.NodeFree},
		{"gathering replicas is", subject{tried: true, harm: []report.Harm{{Kind: report.HarmGathered}}}, report.NodeHarmful},
		{"a doubt withdraws the promise", subject{tried: true, doubted: true, harm: restarts}, report.NodeUnknown},
	} {
		if got := tc.subject.verdict(); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}
