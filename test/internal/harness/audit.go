package harness

import (
	"encoding/json"
	"strings"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// A request is logged on arrival, so it is in the log by the time that its sender has an answer.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules: [{level: Metadata, users: [admin, restricted]}]
`

// Requests returns from the audit log what Admin and Restricted have asked since the test began, or since the last call.
func (c *Cluster) Requests() []auditv1.Event {
	c.t.Helper()
	var events []auditv1.Event
	for line := range strings.Lines(c.plane.log("audit")[c.auditStart:]) {
		var event auditv1.Event
		must(c.t, json.Unmarshal([]byte(line), &event))
		events = append(events, event)
		c.auditStart += len(line)
	}
	return events
}
