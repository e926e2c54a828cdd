package operators

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func podTemplate(name, image, capacity string) string {
	return fmt.Sprintf(`selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {
  nodeSelector: {capacity: %[3]s}, containers: [{name: app, image: %[2]s, env: [{name: MODE, value: test}], ports: [{containerPort: 80}]}]}}`,
		name, image, capacity)
}

func rollout(name string, replicas int, strategy, rest string) string {
	return fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: %s}, spec: {replicas: %d, strategy: {%s}, %s}}",
		name, replicas, strategy, rest)
}

func apply(c *harness.Cluster, manifest string) {
	c.Kubectl("apply -f " + c.WriteFile("applied.yaml", manifest))
}

// awaitPods waits until a Rollout is in a phase, with so many pods that run and that wait, and stays so.
func awaitPods(c *harness.Cluster, name, phase string, run, wait int) {
	reached := func() bool {
		return running(c, "default", "app="+name) == run && len(c.Pods("default", "app="+name)) == run+wait &&
			c.Kubectl("get rollout "+name+" -o jsonpath={.status.phase}") == phase
	}
	c.Eventually(fmt.Sprintf("%s to be %s, with %d pods that run and %d that wait", name, phase, run, wait), func() bool {
		if !reached() {
			return false
		}
		c.Settle()
		return reached()
	})
}

func firstFix(t *testing.T, answer *harness.Result) report.Fix {
	t.Helper()
	t.Log(answer)
	for _, pod := range answer.Omits("patch rs/").Report.Pods {
		if len(pod.Fixes) > 0 {
			return pod.Fixes[0]
		}
	}
	t.Fatal("no fix")
	return report.Fix{}
}

func TestRollouts(t *testing.T) {
	c := startForOperator(t)
	c.StartRollouts()
	c.Create("{kind: Node, name: a, labels: {capacity: spot}}\n---\n{kind: Node, name: b, labels: {capacity: spot}}")
	const paused = "canary: {steps: [{setWeight: 25}, {pause: {}}]}"

	t.Run("a corrected template replaces every pod", func(t *testing.T) {
		c := c.With(t)
		apply(c, rollout("plain", 3, "canary: {}", podTemplate("plain", "v1", "Spot")))
		awaitPods(c, "plain", "Progressing", 0, 3)
		carryOut(t, c, firstFix(t, c.Ask("why ro/plain").Codes(report.NearMiss).Mentions("patch rollout")).Commands)
		awaitPods(c, "plain", "Healthy", 3, 0)
		c.Ask("why rollout/plain --replicas 5").Exit(0).Mentions("Yes, all pods", "The 5 pods")
		c.Ask("spread rollout/plain").Mentions("plain")
		c.Ask("who-owns").Quiet()
		// What is already applied changes nothing, although the server has defaulted only the ReplicaSet.
		same := c.WriteFile("same.yaml", rollout("plain", 3, "canary: {}", podTemplate("plain", "v1", "spot")))
		for _, pod := range c.Ask("why -f " + same).Exit(0).Report.Pods {
			c.Pod(pod.Name)
		}
	})

	t.Run("a pause stops the fix of a broken stable revision", func(t *testing.T) {
		c := c.With(t)
		apply(c, rollout("stuck", 4, paused, podTemplate("stuck", "v1", "Spot")))
		awaitPods(c, "stuck", "Progressing", 0, 4)
		fix := firstFix(t, c.Ask("why rollout/stuck").Mentions("pauses at step 2 of 2, with 1 new pod and 3 old"))
		carryOut(t, c, fix.Commands)
		awaitPods(c, "stuck", "Paused", fix.Places, 4-fix.Places)
		carryOut(t, c, firstFix(t, c.Ask("why rollout/stuck").Mentions("Promote")).Commands)
		awaitPods(c, "stuck", "Healthy", 4, 0)
	})

	t.Run("reverting a broken canary passes no pause", func(t *testing.T) {
		c := c.With(t)
		apply(c, rollout("revert", 4, paused, podTemplate("revert", "v1", "spot")))
		awaitPods(c, "revert", "Healthy", 4, 0)
		broken := rollout("revert", 4, paused, podTemplate("revert", "v1", "Spot"))
		c.Ask("why -f " + c.WriteFile("broken.yaml", broken)).Exit(1).Codes(report.NearMiss)
		apply(c, broken)
		awaitPods(c, "revert", "Progressing", 3, 1)
		fix := firstFix(t, c.Ask("why rollout/revert"))
		if costs := strings.Join(fix.Costs, "; "); strings.Contains(costs, "pause") {
			t.Error(costs)
		}
		carryOut(t, c, fix.Commands)
		awaitPods(c, "revert", "Healthy", 4, 0)
	})

	t.Run("a workloadRef is what is patched", func(t *testing.T) {
		c := c.With(t)
		apply(c, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: held}, spec: {replicas: 0, "+podTemplate("held", "v1", "Spot")+"}}")
		apply(c, rollout("held", 2, "canary: {}", "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: held}"))
		awaitPods(c, "held", "Progressing", 0, 2)
		carryOut(t, c, firstFix(t, c.Ask("why rollout/held").Mentions("patch deploy/held")).Commands)
		awaitPods(c, "held", "Healthy", 2, 0)
		c.Ask("who-owns rollout/held").Quiet()
	})

	t.Run("blue-green switches its Service", func(t *testing.T) {
		c := c.With(t)
		c.Create("{kind: Service, name: blue, spec: {selector: {app: blue}, ports: [{port: 80}]}}")
		const strategy = "blueGreen: {activeService: blue, scaleDownDelaySeconds: 1}"
		apply(c, rollout("blue", 2, strategy, podTemplate("blue", "v1", "spot")))
		awaitPods(c, "blue", "Healthy", 2, 0)
		next := rollout("blue", 2, strategy, podTemplate("blue", "v2", "spot"))
		c.Ask("why -f " + c.WriteFile("next.yaml", next)).Exit(0).NoCodes(report.CausesHarm)
		c.Ask("spread svc/blue -f next.yaml").NoCodes(report.NoReadyEndpoints)
	})

	for i, tc := range []struct {
		replicas int
		strategy string
	}{
		{1, "canary: {steps: [{setWeight: 10}, {pause: {}}]}"},
		{3, "canary: {steps: [{setWeight: 50}, {pause: {}}]}"},
		{5, "canary: {maxSurge: 0, steps: [{setWeight: 30}, {pause: {}}]}"},
		{4, "canary: {maxUnavailable: 0, steps: [{setWeight: 20}, {pause: {duration: 1}}, {setWeight: 90}, {pause: {}}]}"},
		{7, "canary: {steps: [{setWeight: 5}, {pause: {}}]}"},
		{2, "canary: {steps: [{pause: {}}]}"},
		{3, "blueGreen: {activeService: %s, autoPromotionEnabled: false, previewReplicaCount: 1}"},
	} {
		t.Run("the pods at a pause are as foretold", func(t *testing.T) {
			c := c.With(t)
			name := fmt.Sprint("pause", i)
			strategy := strings.Replace(tc.strategy, "%s", name, 1)
			c.Create(fmt.Sprintf("{kind: Service, name: %s, spec: {selector: {app: %[1]s}, ports: [{port: 80}]}}", name))
			apply(c, rollout(name, tc.replicas, strategy, podTemplate(name, "v1", "spot")))
			awaitPods(c, name, "Healthy", tc.replicas, 0)
			next := rollout(name, tc.replicas, strategy, podTemplate(name, "v2", "spot"))
			answer := c.Ask("why -f " + c.WriteFile("next.yaml", next)).Exit(0).Mentions("until it is promoted")
			fresh := 0
			for _, pod := range answer.Report.Pods {
				if pod.Verdict == report.VerdictSchedulable {
					fresh++
				}
			}
			apply(c, next)
			c.Eventually(fmt.Sprintf("%d new pods under %s", fresh, strategy), func() bool {
				images := c.Kubectl("get pods -o jsonpath={..spec.containers[0].image} -l app=" + name)
				return strings.Count(images, "v2") == fresh
			})
			awaitPods(c, name, "Paused", len(answer.Report.Pods), 0)
		})
	}
}
