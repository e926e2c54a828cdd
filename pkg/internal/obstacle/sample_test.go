package obstacle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/clustertest"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// sortOfNodes is what an answer reads of the nodes that have the same obstacles.
type sortOfNodes struct {
	Nearest, All, Evidence []string
}

func sortsOf(rejected [][]RejectedNode) []sortOfNodes {
	return lists.Map(rejected, func(alike []RejectedNode) sortOfNodes {
		all := cluster.Names(lists.FlatMap(alike, RejectedNode.All))
		slices.Sort(all)
		return sortOfNodes{
			Nearest:  lists.Map(lists.First(alike, SampledNodes), RejectedNode.Name),
			All:      all,
			Evidence: lists.Map(alike[0].Obstacles, Obstacle.String),
		}
	})
}

func TestASampleOfNodesSaysWhatAllOfThemDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	kinds := []string{"", "", "", "down: true", "size: {cpu: 8}", "spec: {taints: [{key: gpu, effect: NoSchedule}]}", "spec: {unschedulable: true}"}
	objects := []string{"{kind: PersistentVolumeClaim, name: data, zone: a}"}
	for i := range 240 {
		objects = append(objects,
			fmt.Sprintf("{kind: Node, name: n%d, zone: %c, %s}", i, 'a'+i%2, kinds[random.IntN(len(kinds))]),
			fmt.Sprintf("{kind: Pod, name: p%d, node: n%[1]d, labels: {app: a%d}, requests: {cpu: %dm}}", i, random.IntN(3), 100*random.IntN(40)))
	}
	rules := []string{
		"", "claim: data", "spread: {by: zone, app: a0}", "spread: {by: host, app: a0}", "apart: {by: host, app: a1}",
		"nodeSelector: {kubernetes.io/hostname: m17}", "nodeSelector: {topology.kubernetes.io/zone: A}",
	}
	for i, rule := range rules {
		objects = append(objects, fmt.Sprintf("{kind: Pod, name: waits-%d, labels: {app: a0}, requests: {cpu: 3500m}, %s}", i, rule))
	}
	sched, err := scheduling.New(t.Context(), clustertest.State(t, objects...), nil)
	if err != nil {
		t.Fatal(err)
	}
	var nodeKinds NodeKinds
	spared := 0
	for i, rule := range rules {
		in := Inspect(sched, sched.State().Pods.Get("default", fmt.Sprint("waits-", i)), nil)
		decision, err := sched.Explain(t.Context(), in.Pod)
		if err != nil {
			t.Fatal(err)
		}
		sample := in.RejectedSample(decision.Nodes, &nodeKinds)
		if diff := cmp.Diff(sortsOf(in.Rejected(decision.Nodes)), sortsOf(sample)); diff != "" {
			t.Errorf("with %q (-all +sample):\n%s", rule, diff)
		}
		nodes := slices.Concat(sample...)
		spared += CountNodes(nodes) - len(nodes)
	}
	if spared == 0 {
		t.Error("every node was looked into")
	}
}
