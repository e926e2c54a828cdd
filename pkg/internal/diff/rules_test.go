package diff

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestHeadline(t *testing.T) {
	service := cluster.Service.Ref("shop", "web")
	deployment := cluster.Deployment.Ref("shop", "web")
	for _, tc := range []struct {
		effects []report.Impact
		want    string
	}{
		{nil, "Nothing changed that affects where pods run."},
		{[]report.Impact{{Object: deployment}}, "Nothing got worse; 1 workload got better."},
		{[]report.Impact{{Object: deployment, Worse: true}, {Object: service}}, "1 workload got worse; 1 Service came back."},
		{
			[]report.Impact{{Object: deployment, Worse: true}, {Object: service, Worse: true}},
			"1 Service went down and 1 workload got worse.",
		},
	} {
		if got := headline(&report.Report{Diff: &report.Diff{Effects: tc.effects}}); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}

func TestBoundChanges(t *testing.T) {
	statusWith := func(name string, health crd.GroupHealth) *crd.AutoscalerStatus {
		status := &crd.AutoscalerStatus{}
		status.Status.NodeGroups = []crd.NodeGroup{{Name: name, Health: health}}
		return status
	}
	before := statusWith("general", crd.GroupHealth{MinSize: 1, MaxSize: 5})
	for _, tc := range []struct {
		name    string
		after   *crd.AutoscalerStatus
		changes int
	}{
		{"a lower maximum", statusWith("general", crd.GroupHealth{MinSize: 1, MaxSize: 3}), 1},
		{"both bounds", statusWith("general", crd.GroupHealth{MinSize: 2, MaxSize: 9}), 2},
		{"the size is no bound", statusWith("general", crd.GroupHealth{MinSize: 1, MaxSize: 5, CloudProviderTarget: 4}), 0},
		{"groups that only one side has", statusWith("spot", crd.GroupHealth{MaxSize: 3}), 0},
	} {
		if got := boundChanges(before, tc.after); len(got) != tc.changes {
			t.Errorf("%s: got %v, want %d changes", tc.name, got, tc.changes)
		}
	}
}
