package prove

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestAttachGivesNoCommandWithoutItsHarm(t *testing.T) {
	web := cluster.Deployment.Ref("shop", "web")
	down := report.Harm{Kind: report.HarmServiceDown, Object: cluster.Service.Ref("shop", "web")}
	restart := report.Harm{Kind: report.HarmRestarted, Object: web, Pods: 2}
	for _, tc := range []struct {
		name     string
		result   Result
		says     string
		commands int
	}{
		{"no harm", Result{Status: Reached}, " This was simulated.", 1},
		{"restarts", Result{Status: Reached, Harm: []report.Harm{restart}}, " This was simulated: 2 pods of deploy/web would restart.", 1},
		{"an interruption", Result{Status: Reached, Harm: []report.Harm{down}},
			" This was simulated, and it does harm: svc/web would be down until a new pod is ready.", 1},
		{"ties", Result{Status: Reached, Ties: &report.Ties{Replays: 8, Otherwise: 1, Missed: 1}},
			" This was simulated. It may not help, since the scheduler breaks ties at random.", 1},
		{"no replay", Result{Status: Reached, Ties: &report.Ties{}},
			" This was simulated. It was simulated only once, and the scheduler breaks ties at random, so the result may differ.", 1},
		{"a deploy tool", Result{Status: Reached, UndoneBy: []string{"Helm release shop"}},
			" This was simulated. Change the source too, or Helm release shop will undo it.", 1},
		{"not played", Result{}, " This was not simulated.", 1},
		{"out of budget", Result{Status: OutOfBudget}, " This was not simulated.", 1},
		{"refused", Result{Status: Refused}, "", 0},
		{"an autoscaler", Result{Status: SetElsewhere, SetBy: []report.Ref{cluster.HorizontalPodAutoscaler.Ref("shop", "web")}},
			" Change it in hpa/web, which sets it and would undo a patch.", 0},
	} {
		finding := report.Finding{Remedy: "Do it.", Objects: []report.Ref{web}}
		tc.result.change = action.Uncordon{"a"}
		tc.result.Attach(&finding, kubectl.Shell{})
		if want := "Do it." + tc.says; finding.Remedy != want {
			t.Errorf("%s: the remedy is %q, want %q", tc.name, finding.Remedy, want)
		}
		if len(finding.Commands) != tc.commands || (finding.Harm != nil) != (tc.commands > 0) {
			t.Errorf("%s: commands %q come with the harm %v", tc.name, finding.Commands, finding.Harm)
		}
	}
}
