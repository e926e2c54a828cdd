package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// nodesInZones writes nodes whose zone is the first letter of their names.
func nodesInZones(names ...string) string {
	var documents strings.Builder
	for _, name := range names {
		fmt.Fprintf(&documents, "{kind: Node, name: %s, labels: {topology.kubernetes.io/zone: %s}}\n---\n", name, name[:1])
	}
	return documents.String()
}

func spreadOf(t *testing.T, result *harness.Result, object string) report.Spread {
	t.Helper()
	i := slices.IndexFunc(result.Report.Spreads, func(s report.Spread) bool { return s.Object.String() == object })
	if i < 0 {
		t.Fatalf("no entry for %s\n%s", object, result)
	}
	return result.Report.Spreads[i]
}

func lossOf(t *testing.T, spread report.Spread, domain string) report.Loss {
	t.Helper()
	i := slices.IndexFunc(spread.Losses, func(loss report.Loss) bool { return loss.Domain == domain })
	if i < 0 {
		t.Fatalf("%s has no loss of %s: %+v", spread.Object, domain, spread.Losses)
	}
	return spread.Losses[i]
}

func predictedPerNode(spread report.Spread) map[string]int {
	counts := map[string]int{}
	for _, topology := range spread.Topologies {
		for _, domain := range topology.Domains {
			if topology.Key == corev1.LabelHostname && domain.Pods > 0 {
				counts[domain.Name] = domain.Pods
			}
		}
	}
	return counts
}

// actualPerNode counts an app's pods by node; "" has those that wait.
func actualPerNode(c *harness.Cluster, app string) map[string]int {
	counts := map[string]int{}
	for _, pod := range c.Pods("default", "app="+app) {
		if pod.DeletionTimestamp == nil {
			counts[pod.Spec.NodeName]++
		}
	}
	return counts
}

// cutOff does to nodes what the node controller does when they fall silent. The scheduler waits
// meanwhile, so that it sees every replacement at once.
func cutOff(c *harness.Cluster, nodes ...string) {
	for _, node := range nodes {
		c.Kubectl("taint node " + node + " node.kubernetes.io/unreachable:NoSchedule node.kubernetes.io/unreachable:NoExecute")
		// Once it resumes, it might otherwise hear of a replacement first, and send that back to the node.
		c.Eventually("the scheduler to see the taint", func() bool {
			c.Create("{kind: Pod, name: probe, spec: {nodeSelector: {kubernetes.io/hostname: " + node + "}}}")
			defer c.Kubectl("delete pod probe --force --grace-period=0")
			return c.Pod("probe").Spec.NodeName == ""
		})
	}
	c.PauseScheduler()
	for _, node := range nodes {
		// A scheduler that resumes may take the first pod that it hears of before it knows of a more important one.
		for _, pod := range c.Pods("default", "") {
			if pod.Spec.NodeName == node && *pod.Spec.Priority > 0 {
				c.Kubectl("delete pod --force --grace-period=0 " + pod.Name)
				c.Settle()
			}
		}
		c.Kubectl("delete pods --force --grace-period=0 --field-selector spec.nodeName=" + node)
	}
	c.Settle()
	c.ResumeScheduler()
	c.Settle()
}

func TestSpreadPredictsWhatLosingAZoneReallyDoes(t *testing.T) {
	c := harness.Shared(t)
	c.Create(nodesInZones("a1", "b1", "c1") + `
{kind: PriorityClass, name: first, value: 100, preemptionPolicy: Never}
---
{kind: Deployment, name: urgent, spec: {replicas: 3, template: {spec: {priorityClassName: first, containers: [{resources: {requests: {cpu: "1"}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: urgent}}}]}}}}
---
{kind: Deployment, name: strict, spec: {replicas: 3, template: {spec: {
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: strict}}}]}}}}
---
{kind: Deployment, name: apart, spec: {replicas: 3, template: {spec: {affinity: {podAntiAffinity: {
  requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: apart}}}]}}}}}}
---
{kind: Pod, name: ballast, spec: {nodeName: c1, containers: [{resources: {requests: {cpu: "2"}}}]}}
---
{kind: Deployment, name: modest, spec: {replicas: 3, template: {spec: {containers: [{resources: {requests: {cpu: "1"}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: modest}}}]}}}}
`)
	// One cpu is left outside zone a. Either of urgent and modest would fit alone.
	c.Create(`{kind: Pod, name: more-ballast, spec: {nodeName: b1, containers: [{resources: {requests: {cpu: "1"}}}]}}`)

	audit := c.Ask("spread").Exit(0).Codes(report.ReplacementsDoNotFit)
	without := c.Ask("spread --without topology.kubernetes.io/zone=a").Exit(1)
	c.Ask("spread deploy/urgent --without node/a1").Exit(0).NoCodes(report.ReplacementsDoNotFit)
	c.Ask("spread deploy/modest").Mentions("cpu")
	c.Ask("spread deploy/apart").Mentions("anti-affinity")
	c.Ask("spread deploy/strict").Mentions("the rule wants new pods in", "nodeTaintsPolicy: Honor")

	cutOff(c, "a1")
	for app, wantReplaced := range map[string]int{"urgent": 1, "modest": 0, "strict": 0, "apart": 0} {
		actual := actualPerNode(c, app)
		if replaced := 1 - actual[""]; replaced != wantReplaced {
			t.Errorf("%s: the cluster replaced %d pods, so the test does not show what it should", app, replaced)
		}
		if loss := lossOf(t, spreadOf(t, audit, "Deployment/default/"+app), "a"); loss.Displaced != 1 || loss.Replaced != 1-actual[""] {
			t.Errorf("%s: predicted %+v, but the pods are on %v", app, loss, actual)
		}
		delete(actual, "")
		if diff := cmp.Diff(actual, predictedPerNode(spreadOf(t, without, "Deployment/default/"+app))); diff != "" {
			t.Errorf("%s without zone a (-actual +predicted):\n%s", app, diff)
		}
	}
}

func TestSpreadMovesReallyEvenItOut(t *testing.T) {
	c := harness.Shared(t)
	c.Create(nodesInZones("a1") + `
{kind: Deployment, name: web, spec: {replicas: 4, template: {spec: {
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}}}}
---
{kind: PodDisruptionBudget, name: web, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}
---
{kind: Deployment, name: guarded, spec: {replicas: 2}}
---
{kind: PodDisruptionBudget, name: guarded, spec: {minAvailable: 2, selector: {matchLabels: {app: guarded}}}}
---
{kind: Deployment, name: homesick, spec: {replicas: 2, template: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
  {weight: 100, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}}]}}}}}}
`)
	c.Create(nodesInZones("b1"))

	moves := c.Ask("spread deploy/web").Codes(report.SkewExceeded, report.SingleNode, report.SingleZone).Report.Spreads[0].Moves
	if len(moves) != 2 {
		t.Fatalf("got %+v, want the two evictions that turn 4 and 0 into 2 and 2", moves)
	}
	for i, move := range moves {
		c.Shell(move.Command)
		c.Settle()
		if got := actualPerNode(c, "web"); got[move.To] != i+1 || got[move.From] != 3-i {
			t.Errorf("after %+v the pods are on %v", move, got)
		}
	}
	if after := c.Ask("spread deploy/web").NoCodes(report.SkewExceeded, report.SingleNode).Report.Spreads[0]; len(after.Moves) > 0 {
		t.Errorf("an even spread has the moves %+v", after.Moves)
	}

	if guarded := c.Ask("spread deploy/guarded").Codes(report.BudgetBlocksDrain).Report.Spreads[0]; len(guarded.Moves) > 0 {
		t.Errorf("the budget allows no eviction, yet there are the moves %+v", guarded.Moves)
	}

	stuck := c.Ask("spread deploy/homesick").Codes(report.SingleNode).Mentions("would land back on a1")
	c.Kubectl("delete pod " + c.Pods("default", "app=homesick")[0].Name)
	c.Settle()
	if got := actualPerNode(c, "homesick"); len(stuck.Report.Spreads[0].Moves) > 0 || got["a1"] != 2 {
		t.Errorf("predicted the moves %+v; after an eviction the pods are on %v", stuck.Report.Spreads[0].Moves, got)
	}
	c.Shell(stuck.Report.Spreads[0].Constraint)
	c.Kubectl("rollout status deploy/homesick --timeout=60s")
	c.Settle()
	if diff := cmp.Diff(map[string]int{"a1": 1, "b1": 1}, actualPerNode(c, "homesick")); diff != "" {
		t.Errorf("with the suggested constraint (-want +got):\n%s", diff)
	}
}

func TestSpreadPredictsWhetherADrainReallyEnds(t *testing.T) {
	c := harness.Shared(t)
	c.Create(nodesInZones("a1") + `
{kind: Deployment, name: free, spec: {replicas: 2}}
---
{kind: Deployment, name: paced, spec: {replicas: 2}}
---
{kind: PodDisruptionBudget, name: paced, spec: {maxUnavailable: 1, selector: {matchLabels: {app: paced}}}}
---
{kind: Deployment, name: pinned, spec: {replicas: 2, template: {spec: {nodeSelector: {kubernetes.io/hostname: a1}}}}}
---
{kind: PodDisruptionBudget, name: pinned, spec: {maxUnavailable: 1, selector: {matchLabels: {app: pinned}}}}
---
{kind: Deployment, name: twice}
---
{kind: PodDisruptionBudget, name: twice-1, spec: {maxUnavailable: 1, selector: {matchLabels: {app: twice}}}}
---
{kind: PodDisruptionBudget, name: twice-2, spec: {maxUnavailable: 1, selector: {matchLabels: {app: twice}}}}
---
{kind: Pod, name: sick, labels: {app: sick}, spec: {nodeName: a1}, status: {conditions: [{type: Ready, status: "False"}]}}
---
{kind: PodDisruptionBudget, name: sick, spec: {minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: sick}}}}
`)
	c.Create(nodesInZones("b1"))
	audit := c.Ask("spread")
	c.Ask("spread pod/sick").NoCodes(report.BudgetBlocksDrain)
	c.Ask("spread deploy/twice").Codes(report.BudgetBlocksDrain).Mentions("twice-1", "twice-2")
	c.Ask("spread deploy/paced --drain node/a1").Exit(0).NoCodes(report.BudgetBlocksDrain, report.ReplacementsDoNotFit)
	c.Ask("spread deploy/pinned --drain node/a1").Exit(1).Codes(report.BudgetBlocksDrain, report.ReplacementsDoNotFit)

	for _, want := range []struct {
		object string
		drain  report.Drain
	}{
		{"Deployment/default/free", report.DrainAllowed},
		{"Pod/default/sick", report.DrainAllowed},
		{"Deployment/default/paced", report.DrainGradual},
		{"Deployment/default/pinned", report.DrainBlocked},
		{"Deployment/default/twice", report.DrainBlocked},
	} {
		spread := spreadOf(t, audit, want.object)
		if got := lossOf(t, spread, "a1").Drain; got != want.drain {
			t.Errorf("%s: the drain is %s, want %s", want.object, got, want.drain)
		}
		timeout := "60s"
		if want.drain == report.DrainBlocked {
			timeout = "3s"
		}
		drain := c.Try("kubectl drain a1 --force --timeout=" + timeout + " --pod-selector app=" + spread.Object.Name)
		if ended := drain.Code == 0; ended == (want.drain == report.DrainBlocked) {
			t.Errorf("%s: predicted %s, but:\n%s", want.object, want.drain, drain)
		}
	}
}

func TestSpreadCountsTrafficFromEndpointSlices(t *testing.T) {
	c := harness.Shared(t)
	c.Create(nodesInZones("a1", "a2", "b1") + `
{kind: Service, name: api, spec: {selector: {app: api}, ports: [{port: 80}]}}
---
{kind: Service, name: peers, spec: {selector: {app: api}, clusterIP: None, publishNotReadyAddresses: true, ports: [{port: 80}]}}
---
{kind: Service, name: broken, spec: {selector: {health: poor}, ports: [{port: 80}]}}
---
{kind: Pod, name: one, labels: {app: api}, spec: {nodeName: a1}}
---
{kind: Pod, name: two, labels: {app: api}, spec: {nodeName: a2}}
---
{kind: Pod, name: three, labels: {app: api, health: poor}, spec: {nodeName: b1}, status: {conditions: [{type: Ready, status: "False"}]}}
`)
	// After a conflict the EndpointSlice controller backs off for longer than Settle waits.
	c.Eventually("five ready endpoints", func() bool {
		return strings.Count(c.Try("kubectl get endpointslices -o jsonpath='{..conditions.ready}'").Stdout, "true") == 5
	})
	c.Ask("spread svc/api").Exit(0).Codes(report.SingleZone).NoCodes(report.SingleNode, report.ReplacementsDoNotFit).Mentions("2 of 3 pods ready")
	c.Ask("spread svc/peers").Quiet().Mentions("3 of 3 pods ready", "publishNotReadyAddresses")
	c.Ask("spread svc/broken").Exit(1).Codes(report.NoReadyEndpoints)

	c.Kubectl("create rolebinding view --clusterrole=view --user=" + string(harness.Restricted))
	c.Eventually("the role to apply", func() bool { return c.As(harness.Restricted).Try("kubectl get endpointslices").Code == 0 })
	c.As(harness.Restricted).Ask("spread svc/api").Exit(0).Mentions("all in zone a", "Not known", "nodes")
}

func TestSpreadPredictsTheLayoutAndServiceOrderOfManifests(t *testing.T) {
	c := harness.Shared(t)
	c.Create(nodesInZones("a1", "b1"))
	const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: log-in}
spec:
  replicas: 4
  selector: {matchLabels: {app: log-in}}
  template:
    metadata: {labels: {app: log-in}}
    spec: {containers: [{name: main, image: example.invalid/app:1}]}
---
`
	const service = `apiVersion: v1
kind: Service
metadata: {name: log-in}
spec: {selector: {app: log-in}, ports: [{port: 80}]}
---
`
	c.WriteFile("late.yaml", deployment+service)
	c.WriteFile("early.yaml", service+deployment)
	c.WriteFile("deployment.yaml", deployment)
	c.WriteFile("service.yaml", service)

	late := c.Ask("spread -f late.yaml").Exit(0).Quiet().Mentions("LOG_IN_SERVICE_HOST")
	if source := late.Finding(report.ServiceAfterPods).Source; !strings.HasPrefix(source, "late.yaml:") {
		t.Errorf("the finding's source is %q", source)
	}
	c.Ask("spread -f early.yaml").Quiet().NoCodes(report.ServiceAfterPods)

	c.Kubectl("apply -f deployment.yaml")
	c.Settle()
	if diff := cmp.Diff(actualPerNode(c, "log-in"), predictedPerNode(spreadOf(t, late, "Service/default/log-in"))); diff != "" {
		t.Errorf("layout (-actual +predicted):\n%s", diff)
	}
	c.Ask("spread -f service.yaml").Codes(report.ServiceAfterPods).Mentions("4 of 4 pods ready")

	c.Kubectl("delete -f deployment.yaml")
	c.Kubectl("apply -f service.yaml")
	c.Settle()
	c.Ask("spread -f late.yaml").NoCodes(report.ServiceAfterPods)
}

func TestSpreadOfManifestsClaimsNothingWithoutNodes(t *testing.T) {
	term := harness.Offline(t)
	term.WriteFile("saved.yaml", "{apiVersion: v1, kind: PodList, items: []}\n---\n{apiVersion: v1, kind: ServiceList, items: []}\n")
	term.WriteFile("web.yaml", `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, spec: {containers: [{name: main, image: example.invalid/app:1}]}}
`)
	term.Ask("spread -f web.yaml --snapshot saved.yaml").Exit(0).NoCodes(report.NoReadyEndpoints).Mentions("Cannot tell where the new pods of svc/web")
}

func TestSpreadAnswersWhetherANodeCanGo(t *testing.T) {
	term := harness.Offline(t)
	term.Ask("spread --drain node/north-1 --snapshot example:zone-at-risk").Exit(1).Codes(report.CausesHarm).Mentions("Budgets allow the drain", "3 replacements would fit")
	term.Ask("spread --drain node/south-1 --snapshot example:zone-at-risk").Exit(1).Codes(report.BudgetBlocksDrain).Mentions("the drain would stop at pdb/catalogue")
	term.Ask("spread svc/login --drain node/south-1 --snapshot example:zone-at-risk").Exit(0).NoCodes(report.BudgetBlocksDrain)
	term.Ask("spread svc/cache --without node/east-1 --snapshot example:service-order").Exit(1).
		Codes(report.NoReadyEndpoints).NoCodes(report.ReplacementsDoNotFit).Mentions("would be down", "No controller replaces cache-1 and cache-2")
}
