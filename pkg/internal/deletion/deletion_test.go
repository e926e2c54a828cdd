package deletion_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/clustertest"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/deletion"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const deleting = `deletionTimestamp: "2026-03-01T08:00:00Z", `

// thing is a custom object. Its owners are things too, and it blocks their deletion.
func thing(name, metadata string, owners ...string) string {
	references := lists.Map(owners, func(owner string) string {
		return "{apiVersion: example.com/v1, kind: Thing, blockOwnerDeletion: true, name: " + owner + "}"
	})
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Thing, metadata: {%sname: %s, namespace: default, ownerReferences: [%s]}}",
		metadata, name, strings.Join(references, ", "))
}

func graphOf(t *testing.T, objects []string) (*deletion.Graph, cluster.Object) {
	t.Helper()
	state := clustertest.State(t, objects...)
	return deletion.NewGraph(state, "default"), state.Get(report.Ref{Group: "example.com", Kind: "Thing", Namespace: "default", Name: "a"})
}

func TestWhatGoesWithA(t *testing.T) {
	a := thing("a", "")
	for _, tc := range []struct {
		name          string
		objects, want []string
	}{
		{"dependents at any distance", []string{a, thing("b", "", "a"), thing("c", "", "b")}, []string{"b", "c"}},
		{"a second owner keeps it", []string{a, thing("other", ""), thing("b", "", "a", "other"), thing("c", "", "b")}, nil},
		{"unless that goes too", []string{a, thing("b", "", "a", "c"), thing("c", "", "a")}, []string{"c", "b"}},
		{"or is gone", []string{a, thing("b", "", "a", "missing")}, []string{"b"}},
		{"one that was not read may be there", []string{"{kind: Snapshot, complete: false}", a, thing("b", "", "a", "missing")}, nil},
		{"a cycle keeps itself", []string{a, thing("b", "", "a", "c"), thing("c", "", "b")}, nil},
		{"a dependent may release its own", []string{a, thing("b", "finalizers: [orphan], ", "a"), thing("c", "", "b")}, []string{"b"}},
		{"kubectl overrules that on its target", []string{thing("a", "finalizers: [orphan], "), thing("b", "", "a")}, []string{"b"}},
		{"but not once it has begun", []string{thing("a", deleting+"finalizers: [orphan], "), thing("b", "", "a")}, nil},
	} {
		graph, target := graphOf(t, tc.objects)
		got := lists.Map(graph.Of(target).Deletes, func(ref report.Ref) string { return ref.Name })
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: %v go, want %v", tc.name, got, tc.want)
		}
	}
}

func TestWhatHoldsA(t *testing.T) {
	const foreground = deleting + "finalizers: [foregroundDeletion], "
	for _, tc := range []struct {
		name    string
		objects []string
		says    string
		removal bool
	}{
		{"an unknown finalizer", []string{thing("a", deleting+"finalizers: [example.com/x], ")}, "The purpose of example.com/x is not known", true},
		{"a known one", []string{thing("a", deleting+"finalizers: [external-attacher/ebs], ")}, "detach the disk", true},
		{"no dependent that was read", []string{thing("a", foreground)}, "Look at its Secrets", false},
		{"a dependent that is not deleted", []string{thing("a", foreground), thing("b", "", "a")}, "is not being deleted", false},
		{"owners of each other", []string{thing("a", foreground, "b"), thing("b", foreground, "a")}, "waits for thing.example.com/b", false},
	} {
		graph, target := graphOf(t, tc.objects)
		stuck := graph.Stuck(target, graph.Holds(target))
		if len(stuck) != 1 {
			t.Fatalf("%s: %+v", tc.name, stuck)
		}
		text := stuck[0].Finding.Message + " " + stuck[0].Finding.Remedy
		if !strings.Contains(text, tc.says) || (stuck[0].Removal != nil) != tc.removal {
			t.Errorf("%s: %s; removal %v", tc.name, text, stuck[0].Removal)
		}
	}
}
