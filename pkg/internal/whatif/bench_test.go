package whatif_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// crowded has 30 pods on each node, in workloads of 30, and 1,000 pods in 50 workloads that fit nowhere.
func crowded(b *testing.B, size int) (w *whatif.World, zoneA []string) {
	var documents strings.Builder
	for i := range size {
		name := fmt.Sprintf("%c%d", 'a'+i%3, i)
		if i%3 == 0 {
			zoneA = append(zoneA, name)
		}
		documents.WriteString(nodes(name) + strings.Replace(app("Deployment", fmt.Sprint("app", i), "replicas: 30", "50m", ""),
			"metadata: {", fmt.Sprintf("metadata: {namespace: team%d, ", i%100), 1))
	}
	for i := range 50 {
		documents.WriteString(app("Deployment", fmt.Sprint("large", i), "replicas: 20", "5", ""))
	}
	return running(b, documents.String()), zoneA
}

// A fix should cost about the same on both clusters, and the loss of a zone five times as much on the larger.
func BenchmarkSettle(b *testing.B) {
	for _, size := range []int{200, 1000} {
		w, zoneA := crowded(b, size)
		check(b, w.Fork().Settle(b.Context()))
		b.Run(fmt.Sprintf("one fix/%d nodes", size), func(b *testing.B) {
			for b.Loop() {
				fork := w.Fork()
				check(b, fork.Patch(cluster.Deployment.Ref("default", "large0"), types.StrategicMergePatchType, []byte(halfCPU)))
				check(b, fork.Settle(b.Context()))
			}
		})
		b.Run(fmt.Sprintf("lost zone/%d nodes", size), func(b *testing.B) {
			for b.Loop() {
				fork := w.Fork()
				fork.LoseNodes(zoneA)
				check(b, fork.Settle(b.Context()))
			}
		})
	}
}
