package test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func TestAPodWithoutAControllerIsCreatedAgainAsAdvised(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: n1}
---
{kind: Pod, name: proxy}
`)
	c.Kubectl("wait pod/proxy --for=condition=Ready")
	c.Create(`{kind: Node, name: n2}`)

	blockers := c.JSON("why node/n1").Report.Nodes[0].Blockers
	if len(blockers) != 1 || len(blockers[0].Commands) != 1 {
		t.Fatalf("got %+v, want one blocker with a command", blockers)
	}
	c.Shell(blockers[0].Commands[0])
	if node := c.Kubectl("get pod proxy -o jsonpath={.spec.nodeName}"); node != "n2" {
		t.Errorf("the pod is on %q, want n2", node)
	}
	if cordoned := c.Kubectl("get node n1 -o jsonpath={.spec.unschedulable}"); cordoned != "" {
		t.Error("n1 stays cordoned")
	}
	c.Kubectl("drain n1 --ignore-daemonsets")
}
