package phrase

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestCauses(t *testing.T) {
	lacks := report.ReasonInsufficientResource.Of
	for want, causes := range map[string][]report.Cause{
		"":                                      {{}},
		"too little free cpu and memory":        {lacks("cpu"), lacks("memory"), lacks("cpu")},
		"too little free cpu and a spread rule": {report.ReasonTopologySpread.Of("zone"), lacks("cpu")},
		"too many pods on the nodes":            {lacks("pods")},
		"FailedAttachVolume":                    {{Reason: "FailedAttachVolume"}},
	} {
		if got := Causes(causes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
