package test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// The second round would meet the first one's objects if the reset missed any.
func TestSharedClusterRunsWorkloadsAndIsEmptiedBetweenTests(t *testing.T) {
	for _, round := range []string{"first", "second"} {
		t.Run(round, func(t *testing.T) {
			c := harness.Shared(t)
			c.Create(`
{kind: Namespace, name: shop}
---
{kind: Node, name: n1, labels: {disk: ssd}}
---
{kind: PersistentVolumeClaim, name: data, namespace: shop, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{kind: Deployment, name: web, namespace: shop, spec: {replicas: 2}}
---
{kind: Pod, name: held, annotations: {test/hold: ""}, spec: {nodeName: n1}, status: {message: pulling}}
`)
			c.Try("kubectl get deploy/web -n shop").Exit(0).Mentions("2/2")
			c.Try("kubectl get pod/held -o jsonpath='{.status.phase} {.status.message}'").Mentions("Pending pulling")
			if got := c.Requests(); len(got) == 0 || got[0].User.Username != string(harness.Admin) {
				t.Errorf("the audit log holds %v, want kubectl's requests", got)
			}
			c.As(harness.Restricted).Try("kubectl get pods").Exit(1).Mentions("Forbidden")
			c.Try("kubectl placement --help").Exit(0).Mentions("Exit codes")

			c.PauseScheduler()
			c.Create(`{kind: Pod, name: unseen}`)
			if node := c.Pod("unseen").Spec.NodeName; node != "" {
				t.Errorf("a paused scheduler put a pod on %s", node)
			}
		})
	}
}
