package render

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestOnlyTheNamesOfSimulatedObjectsBecomeWords(t *testing.T) {
	names := simulatedIn(&report.Report{Simulated: []report.Simulated{
		{Object: report.Ref{Kind: "Node", Name: "a-new1"}},
		{Object: report.Ref{Kind: "Node", Name: "a-new2"}},
		{Object: report.Ref{Kind: "Pod", Name: "web-7-new1"}, Owner: &report.Ref{Kind: "Deployment", Group: "apps", Name: "web"}},
		{Object: report.Ref{Kind: "ResourceClaim", Name: "web-7-new1-gpu"}},
	}})
	for text, want := range map[string]string{
		"on node a-new1.":            "on a new node.",
		"a-new1, a-new2 and b":       "2 new nodes and b",
		"a, a-new1 and a-new2":       "a and 2 new nodes",
		"pod/web-7-new1: no":         "a new pod of deploy/web: no",
		"claim web-7-new1-gpu needs": "a new claim needs",
		"pod/db-new1 on a-new12":     "pod/db-new1 on a-new12",
	} {
		if got := names.replace(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
