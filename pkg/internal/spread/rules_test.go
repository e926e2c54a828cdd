package spread

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestDescribeFit(t *testing.T) {
	for want, loss := range map[string]report.Loss{
		"":                                       {},
		"the replacement would fit":              {Displaced: 1, Replaced: 1},
		"the 2 replacements may not fit":         {Displaced: 2, Fit: report.FitUnknown},
		"no replacement would get a node":        {Displaced: 2, Fit: report.FitNotAll},
		"only 1 of the 3 replacements would fit": {Displaced: 3, Replaced: 1, Fit: report.FitNotAll},
	} {
		if got := describeFit(loss); got != want {
			t.Errorf("%+v: got %q, want %q", loss, got, want)
		}
	}
}

func TestTheWorseOutageComesFirst(t *testing.T) {
	for _, tc := range []struct {
		name          string
		worse, milder report.Loss
	}{
		{"a pod without a node beats any that are replaced", report.Loss{Displaced: 1, Fit: report.FitNotAll}, report.Loss{ReadyLost: 5}},
		{"then the pods that serve", report.Loss{ReadyLost: 2, Drain: report.DrainAllowed}, report.Loss{ReadyLost: 1, Drain: report.DrainBlocked}},
		{"then the drain", report.Loss{Drain: report.DrainBlocked}, report.Loss{Drain: report.DrainGradual}},
	} {
		worse := &outage{Loss: tc.worse}
		milder := &outage{Loss: tc.milder}
		if worse.compare(milder) >= 0 || milder.compare(worse) <= 0 {
			t.Errorf("%s: the order is wrong", tc.name)
		}
	}
}
