package saved

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const karpenterObjects = `
{kind: Snapshot, complete: true}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec: {limits: {cpu: 8}, template: {spec: {nodeClassRef: {name: standard}}}}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: standard
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"userData": "hunter2"}}'
spec: {userData: hunter2}
status: {conditions: [{type: Ready, status: "False", reason: SubnetsNotFound}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-status, namespace: kube-system}
data:
  other: hunter2
  status: "{autoscalerStatus: Running, nodeGroups: [{name: apps, health: {maxSize: 3}}]}"
`

func mustParse(t *testing.T, in io.Reader) *cluster.State {
	t.Helper()
	state, err := Parse(in)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestASnapshotHoldsCustomObjectsWithoutTheirSecrets(t *testing.T) {
	file := encode(t, &source.Snapshot{State: mustParse(t, strings.NewReader(karpenterObjects))})
	state := mustParse(t, bytes.NewReader(file))
	pools := cluster.Customs[*crd.NodePool](state, cluster.NodePool, "")
	classes := cluster.Customs[*crd.NodeClass](state, cluster.NodeClasses[0], "")
	if len(pools) != 1 || len(classes) != 1 || len(state.NodeGroups()) != 1 {
		t.Fatalf("pools %v, classes %v, groups %v", pools, classes, state.NodeGroups())
	}
	got := []any{pools[0].Spec.Limits.Cpu().String(), classes[0].Status.Conditions[0].Reason,
		cluster.RefOf(classes[0]).Kind, state.NodeGroups()[0].Health.MaxSize, state.Knows(cluster.NodeClaim, "")}
	if diff := cmp.Diff([]any{"8", "SubnetsNotFound", "EC2NodeClass", 3, true}, got); diff != "" {
		t.Error(diff)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if content, err := io.ReadAll(unpacked); err != nil || bytes.Contains(content, []byte("hunter2")) {
		t.Errorf("the snapshot holds a secret, or cannot be read: %v", err)
	}
}

func TestACustomObjectOfAnUnknownVersionOrShapeIsAGap(t *testing.T) {
	for want, change := range map[string][2]string{
		"its version is v2":          {"karpenter.sh/v1", "karpenter.sh/v2"},
		"cannot unmarshal":           {"{cpu: 8}", "[8]"},
		"it has no spec.template":    {"nodeClassRef", "classRef"},
		"Cluster Autoscaler 1.30 an": {"{autoscalerStatus: Running,", "Cluster-autoscaler status at:"},
	} {
		written := mustParse(t, strings.NewReader(strings.Replace(karpenterObjects, change[0], change[1], 1)))
		for _, state := range []*cluster.State{written, mustParse(t, bytes.NewReader(encode(t, &source.Snapshot{State: written})))} {
			if gaps := state.GapsFor(cluster.AutoscalerNeeds()); len(gaps) != 1 || !strings.Contains(gaps[0].Message, want) {
				t.Errorf("%s: gaps %v", want, gaps)
			}
		}
	}
}

// The first release saved the fixture, from a cluster with a NodePool and its two nodes. Never write it again.
func TestASnapshotFromBeforeCustomKindsOpensWithAGap(t *testing.T) {
	state, err := load(os.DirFS("testdata"), "format1-karpenter.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	gaps := state.GapsFor(source.Everything())
	if state.Nodes.Len() != 2 || state.Pods.Len() != 3 || !slices.Contains(gaps, report.Gap{Subject: "ingresses", Unread: true, Message: olderRelease}) {
		t.Errorf("%d nodes, %d pods, gaps %v", state.Nodes.Len(), state.Pods.Len(), gaps)
	}
	if slices.ContainsFunc(gaps, func(gap report.Gap) bool { return gap.Subject == cluster.NodePool.Resource }) {
		t.Errorf("a cluster may well have no pools, but the gaps are %v", gaps)
	}
	if gap := state.GapIn(cluster.NodePool); state.Knows(cluster.NodePool, "") || !strings.Contains(gap.Message, "older release") {
		t.Errorf("the pools are taken to be known; gap %v", gap)
	}
}
