package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// So many pods wait that no effort is left to improve on the first plan.
func TestALargePlanAddsNoNodeInVain(t *testing.T) {
	const each = 600
	var saved strings.Builder
	saved.WriteString("{kind: Snapshot, complete: true}\n")
	for _, pool := range []string{"batch", "general"} {
		cpu := map[string]int{"batch": 4, "general": 5}[pool]
		fmt.Fprintf(&saved, "---\n{kind: Node, metadata: {name: %s, labels: {pool: %[1]s, topology.kubernetes.io/zone: %[1]s}}, status: {allocatable: {cpu: %d, pods: 9}}}\n", pool, cpu)
		fmt.Fprintf(&saved, "---\n{kind: Pod, metadata: {name: on-%s}, spec: {nodeName: %[1]s, containers: [{name: c, resources: {requests: {cpu: 3}}}]}}\n", pool)
	}
	// The pods that can go anywhere are first in the scheduler's queue.
	for name, selector := range map[string]string{"anywhere": "{}", "batch": "{pool: batch}"} {
		for i := range each {
			fmt.Fprintf(&saved, "---\n{kind: Pod, metadata: {name: %s-%d, ownerReferences: [{kind: ReplicaSet, name: %[1]s, controller: true}]},"+
				" spec: {nodeSelector: %[3]s, containers: [{name: c, resources: {requests: {cpu: 3}}}]}}\n", name, i, selector)
		}
	}
	terminal := harness.Offline(t)
	terminal.WriteFile("saved.yaml", saved.String())
	plan := terminal.JSON("why --snapshot saved.yaml").Exit(1).Report.Plan
	added := 0
	for _, step := range plan.Steps {
		if step.AddNodes != nil {
			added += step.AddNodes.Count
		}
	}
	if plan.Places != 2*each || added != 2*each {
		t.Errorf("%d nodes place %d pods, want %d of both: %+v", added, plan.Places, 2*each, plan.Steps)
	}
}
