package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/internal/fixture"
	"github.com/kubectl-placement/kubectl-placement/internal/shortform"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// many writes so many objects in the short form. # stands for the number of each.
func many(count int, object string) string {
	var list strings.Builder
	for i := range count {
		list.WriteString("- " + strings.ReplaceAll(object, "#", fmt.Sprint(i)) + "\n")
	}
	return list.String()
}

func expanded(t *testing.T, expand func([]byte) ([]byte, error), short string) string {
	t.Helper()
	data, err := expand([]byte(short))
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "objects.yaml")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOneCauseOfManyWorkloadsHasOnePlan(t *testing.T) {
	const workloads = 120
	const live = "- {kind: Node, name: a, zone: a, size: {cpu: 40, pods: 400}}\n- {kind: Node, name: b, zone: b, size: {cpu: 40, pods: 400}}\n"
	for _, tc := range []struct {
		name, cluster string
		maxSteps      int
	}{
		{"a dead zone", live + "- {kind: Node, name: c, zone: c, down: true}\n" +
			many(workloads, "{kind: Deployment, name: w#, pods: [a, b, pending], template: {requests: {cpu: 10m}, spread: {by: zone}}}"), 1},
		{"a backlog", live + "- {kind: Deployment, name: full, pods: [a, b], template: {requests: {cpu: 40}}}\n" +
			many(workloads, "{kind: Deployment, name: w#, pods: [pending], template: {requests: {cpu: 1}}}"), 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			screen := fixture.Run(t, "why -A --snapshot "+expanded(t, shortform.Cluster, tc.cluster)).Stdout
			placesAll := strings.Contains(screen, fmt.Sprintf("plan would place %d of %[1]d missing pods", workloads))
			if !placesAll || strings.Contains(screen, fmt.Sprintf("\n  %d. ", tc.maxSteps+1)) {
				t.Errorf("want all pods placed in at most %d steps:\n%s", tc.maxSteps, screen)
			}
		})
	}
}

func TestHiddenRowsAreCountedByNamespaceAndName(t *testing.T) {
	const tenants = 40
	file := expanded(t, shortform.Cluster, "- {kind: Node, name: a}\n"+
		many(tenants, "{kind: Deployment, name: web, namespace: tenant-#, pods: [pending], template: {requests: {cpu: 200}}}"))
	screen := fixture.Run(t, "why -A --snapshot "+file).Stdout
	rows, hidden, _ := strings.Cut(screen, "… also ")
	hidden, _, _ = strings.Cut(hidden, "(")
	unnamed := tenants - strings.Count(rows, "\ntenant-") - strings.Count(hidden, "tenant-")
	if !strings.HasSuffix(strings.Join(strings.Fields(hidden), " "), fmt.Sprintf("and %d more", unnamed)) {
		t.Errorf("want %d more:\n%s", unnamed, screen)
	}
}

func TestCheckAuditsOnlyWhatTheChangeCanTouch(t *testing.T) {
	file := expanded(t, shortform.Cluster, "- {kind: Node, name: a, size: {pods: 2000}}\n"+
		"- {kind: Deployment, name: web, pods: [a, a]}\n"+
		"- {kind: Deployment, name: crowd, namespace: other, pods: ["+strings.Repeat("a, ", 1000)+"]}\n")
	for replicas, want := range map[int]string{1: "default", 3: ""} {
		change := expanded(t, shortform.Manifests, fmt.Sprintf("- {kind: Deployment, name: web, spec: {replicas: %d}}", replicas))
		r := decodedReport(t, "check -f "+change+" --snapshot "+file)
		if got := strings.Join(r.Check.Audited, ","); got != want {
			t.Errorf("%d replicas: audited %q, want %q", replicas, got, want)
		}
		if lists.Count(r.Findings, func(f report.Finding) bool { return f.Objects[0].Namespace == "other" }) > 0 {
			t.Errorf("%d replicas: a bystander is blamed in %+v", replicas, r.Findings)
		}
	}
}

// lostZone has 120 nodes, of which those of zone c are down. Each workload has lost a pod there.
func lostZone(workloads int, template string) string {
	return many(40, "{kind: Node, name: a#, zone: a}") + many(40, "{kind: Node, name: b#, zone: b}") +
		many(40, "{kind: Node, name: c#, zone: c, down: true}") +
		many(workloads, "{kind: Deployment, name: w#, pods: [a#, b#, pending], template: {"+template+"}}")
}

func TestALargeIncidentIsNotCutShort(t *testing.T) {
	file := expanded(t, shortform.Cluster, lostZone(40, "requests: {cpu: 100m}, spread: {by: zone}"))
	for _, question := range []string{"why -A", "why -A --without zone/b"} {
		for _, gap := range decodedReport(t, question+" --snapshot "+file).Gaps {
			if gap.Subject != report.GapSimulation && gap.Subject != report.GapChance && gap.Subject != "nodes" {
				t.Errorf("%s: %+v", question, gap)
			}
		}
	}
}

func TestTheOtherWayToDeletingNodesCountsEveryWorkload(t *testing.T) {
	const workloads = 40
	file := expanded(t, shortform.Cluster, lostZone(workloads, "requests: {cpu: 100m}, spread: {by: zone}"))
	plan := decodedReport(t, "why -A --snapshot "+file).Plan
	if plan == nil || plan.Places != workloads {
		t.Fatalf("plan: %+v", plan)
	}
	if costs := strings.Join(plan.Steps[0].Costs, " "); !strings.Contains(costs, fmt.Sprintf("and %d more", workloads-3)) {
		t.Errorf("not every workload is counted: %s", costs)
	}
}

func TestNodesAreFoundForAllOfALargeStatefulSet(t *testing.T) {
	const replicas, podsPerNode, nodes = 2000, 40, 3
	file := expanded(t, shortform.Cluster, many(nodes, "{kind: Node, name: n#}")+
		"- {kind: StatefulSet, name: db, spec: {replicas: 0}, template: {requests: {cpu: 100m}}}")
	r := decodedReport(t, fmt.Sprintf("why sts/db --replicas %d --snapshot %s", replicas, file))
	added := 0
	for _, pod := range r.Pods {
		for _, fix := range lists.First(pod.Fixes, 1) {
			for _, more := range fix.AddNodes {
				added += more.Count
			}
		}
	}
	if want := replicas/podsPerNode - nodes; added != want {
		t.Errorf("the first fix adds %d nodes, want %d", added, want)
	}
}

func TestASampleOfNodesDoesNotHideAStrandedPod(t *testing.T) {
	// Without the first node, api takes the one node on which big would fit.
	for _, roomy := range []string{"n1x", "n4x", "n7x"} {
		file := expanded(t, shortform.Cluster, many(110, "{kind: Node, name: n#}")+`
- {kind: Node, name: first, size: {cpu: 12}}
- {kind: Node, name: `+roomy+`, size: {cpu: 10}}
- {kind: Deployment, name: api, pods: [first], template: {requests: {cpu: 3}}}
- {kind: Deployment, name: big, pods: [first], template: {requests: {cpu: 9}}}`)
		if loss := decodedReport(t, "nodes --snapshot "+file).Pools[0].NodeLoss; loss.Fit != report.FitNotAll {
			t.Errorf("with room on %s, nodes says %+v", roomy, loss)
		}
		for _, spread := range decodedReport(t, "spread -A --snapshot "+file).Spreads {
			if spread.Object.Name == "big" && spread.Exposure != report.ExposureDown {
				t.Errorf("with room on %s, spread says %s", roomy, spread.Exposure)
			}
		}
	}
}

func TestALargeIncidentLeadsWithTheCauseOfMost(t *testing.T) {
	file := expanded(t, shortform.Cluster, "- {kind: Node, name: a}\n"+
		"- {kind: Deployment, name: alone, pods: [pending], template: {nodeSelector: {disk: ssd}}}\n"+
		many(30, "{kind: Deployment, name: w#, pods: [a, pending], template: {requests: {cpu: 10m}, apart: {by: host}}}"))
	headline := decodedReport(t, "why -A --snapshot "+file).Headline
	if most := strings.Index(headline, "deploy/w0"); most < 0 || most > strings.Index(headline, "deploy/alone") {
		t.Errorf("got %q", headline)
	}
}
