package observed

import (
	"fmt"
	"testing"
	"time"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func TestTheStatusOfAnOperatorsObjectIsReadLive(t *testing.T) {
	c := harness.Shared(t)
	c.Create(operatorDefinition + `
---
{kind: Node, name: n1}
---
apiVersion: example.com/v1
kind: Contraption
name: db
spec: {replicas: 2, template: {spec: {containers: [{name: db, image: db}]}}}`)
	unreadySince := func(since time.Time) {
		const status = `{"status":{"conditions":[{"type":"Ready","status":"False","reason":"NoPrimary","lastTransitionTime":%q}]}}`
		c.Kubectl("patch contraption db --type merge -p '" + fmt.Sprintf(status, since.Format(time.RFC3339)) + "'")
	}
	unreadySince(time.Now())
	// It has no scale subresource, so its replicas are not taken for a count of pods.
	c.Ask("why contraption/db").Exit(0).Mentions("not ready yet")

	unreadySince(longAgo().Time)
	c.Ask("why contraption/db").Exit(1).Codes(report.Unexplained).Mentions("NoPrimary")
}
