package operators

import (
	"fmt"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// fleet defines a kind, and makes one object of it with a pod whose selector has a typo.
func fleet(c *harness.Cluster, group, subresources string) {
	c.Create(fmt.Sprintf(`{kind: CustomResourceDefinition, name: fleets.%[1]s, spec: {group: %[1]s, scope: Namespaced,
  names: {kind: Fleet, plural: fleets}, versions: [{name: v1, served: true, storage: true, subresources: {%[2]s},
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
---
{apiVersion: %[1]s/v1, kind: Fleet, name: game, spec: {replicas: 1, template: {spec: {
  nodeSelector: {capacity: Spot}, containers: [{name: c, image: app}]}}}}`, group, subresources))
	c.Create(fmt.Sprintf(`{kind: Pod, metadata: {name: %[1]s, ownerReferences: [
  {apiVersion: %[1]s/v1, kind: Fleet, name: game, controller: true, uid: %[2]s}]}, spec: {nodeSelector: {capacity: Spot}}}`,
		group, c.Kubectl("get fleets."+group+" game -o jsonpath={.metadata.uid}")))
}

func TestOnlyAScalableOwnerWithATemplateIsPatched(t *testing.T) {
	c := harness.Shared(t)
	c.Create("{kind: Node, name: a, labels: {capacity: spot}}\n---\n{kind: Node, name: b, labels: {capacity: spot}}")
	fleet(c, "scalable.example.com", "scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}")
	fleet(c, "plain.example.com", "")

	t.Log(c.Ask("why pod/plain.example.com").Exit(1).Mentions("fleet.plain.example.com/game").Omits("kubectl patch"))

	c.Run("snapshot saved").Exit(0)
	scaled := c.Ask("why fleet.scalable.example.com/game --replicas 3 --snapshot saved").Report
	if got := scaled.Replicas; got == nil || *got != (report.Replicas{Wanted: 3}) {
		t.Errorf("got %+v, want 0 of 3 pods placed", got)
	}
	fix := firstFix(t, c.Ask("why fleet.scalable.example.com/game").Codes(report.NearMiss).Mentions("is not known"))
	carryOut(t, c, fix.Commands)
	if got := c.Kubectl("get fleets.scalable.example.com game -o jsonpath={.spec.template.spec.nodeSelector.capacity}"); got != "spot" {
		t.Errorf("the template selects %q after %v", got, fix.Commands)
	}
}
