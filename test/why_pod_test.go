package test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// rejecting lists the plugins that reject each node.
func rejecting(pod report.Pod) map[string][]string {
	plugins := map[string][]string{}
	for _, node := range pod.Nodes {
		for _, rejection := range node.Rejections {
			plugins[node.Name] = append(plugins[node.Name], rejection.Plugin)
		}
	}
	return plugins
}

func carryOut(c *harness.Cluster, commands []string) {
	for _, command := range commands {
		c.Shell(command)
	}
	c.Settle()
}

func TestWhyNamesEveryReasonWhereTheSchedulerNamesTheFirst(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: gpu, labels: {tier: gpu}, spec: {taints: [{key: reserved, value: ml, effect: NoSchedule}]}, status: {allocatable: {cpu: "1"}}}
---
{kind: Node, name: full, labels: {tier: web}}
---
{kind: Node, name: closed, labels: {tier: web}, spec: {unschedulable: true}}
---
{kind: Pod, name: hog, spec: {nodeName: full, containers: [{resources: {requests: {cpu: "3"}}, ports: [{containerPort: 80, hostPort: 80}]}]}}
---
{kind: Pod, name: api, spec: {nodeSelector: {tier: web}, containers: [{resources: {requests: {cpu: "2"}}, ports: [{containerPort: 80, hostPort: 80}]}]}}`)

	asked := c.Ask("why api").Exit(1).Codes(report.Unschedulable).
		NoCodes(report.NearMiss, report.ContradictoryRules, report.LargerThanAnyNode, report.Fragmented, report.SchedulerDisagrees,
			report.NoScheduler, report.NodesDown, report.VolumeUnavailable, report.Preempting, report.SchedulingGated).
		Mentions("needs 2 cpu; 1 of 4 free", "pod/hog", "80/TCP", "reserved=ml:NoSchedule", "kubectl uncordon closed")
	want := map[string][]string{
		"gpu":    {"TaintToleration", "NodeAffinity", "NodeResourcesFit"},
		"full":   {"NodePorts", "NodeResourcesFit"},
		"closed": {"NodeUnschedulable"},
	}
	if diff := cmp.Diff(want, rejecting(asked.Report.Pods[0])); diff != "" {
		t.Errorf("rejections (-want +got):\n%s", diff)
	}
	c.Run("why api --node full").Exit(1).Mentions("does not fit full", "needs tier=web; has tier=web")
	c.Run("why api --node ful").Exit(2).Mentions("did you mean full")
	c.Run("why ns/default").Exit(2).Mentions("has no pods to explain")

	carryOut(c, asked.Report.Pods[0].Fixes[0].Commands)
	c.Eventually("the pod lands", func() bool { return c.Pod("api").Spec.NodeName == "closed" })
	c.Ask("why api").Exit(0).Quiet().NoCodes(report.SchedulerBypassed, report.PreferenceOutweighed).Mentions("the only node of 3 that fits")
}

func TestWhyFindsSlipsAndImpossibleRules(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Namespace, name: data}
---
{kind: Node, name: a, labels: {disk: NVMe, site: zone-a, cores: "8", topology.kubernetes.io/zone: a}}
---
{kind: Node, name: b, labels: {role: etl}, spec: {taints: [{key: etl, value: "yes", effect: NoExecute}]}}
---
{kind: Pod, name: cache, namespace: data, labels: {app: cache}, spec: {nodeName: a}}
---
{kind: Pod, name: case, spec: {nodeSelector: {disk: nvme}}}
---
{kind: Pod, name: renamed, spec: {nodeSelector: {failure-domain.beta.kubernetes.io/zone: a}}}
---
{kind: Pod, name: effect, spec: {nodeSelector: {role: etl}, tolerations: [{key: etl, value: "yes", effect: NoSchedule}]}}
---
kind: Pod
name: elsewhere
spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}}
---
{kind: Pod, name: series, spec: {nodeSelector: {site: zone-b}}}
---
kind: Pod
name: impossible
spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
  {matchExpressions: [{key: cores, operator: Gt, values: ["16"]}, {key: cores, operator: Lt, values: ["17"]}]}]}}}}
---
kind: Pod
name: unmet
spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
  {matchExpressions: [{key: gpu, operator: Exists}, {key: disk, operator: DoesNotExist}]},
  {matchExpressions: [{key: cores, operator: Gt, values: ["16"]}, {key: disk, operator: Exists}]}]}}}}`)

	c.Ask("why series").Exit(1).NoCodes(report.NearMiss, report.ContradictoryRules)
	c.Ask("why impossible").Codes(report.ContradictoryRules).Omits("kubectl label")
	c.Ask("why unmet --node a").NoCodes(report.ContradictoryRules).Mentions("needs cores>16 (term 2 of 2 is the closest match); has cores=8")
	for _, slip := range [][2]string{{"renamed", "renamed it"}, {"effect", "only the effect"}, {"elsewhere", "does not cover that namespace"}, {"case", "letter case"}} {
		asked := c.Ask("why " + slip[0]).Exit(1).Codes(report.NearMiss).Mentions(slip[1])
		carryOut(c, asked.Report.Pods[0].Fixes[0].Commands)
		c.Eventually(slip[0]+" lands", func() bool { return c.Pod(slip[0]).Spec.NodeName != "" })
	}
}

func TestWhyTellsTooLargeFromFragmented(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
{kind: Node, name: b}
---
{kind: Deployment, name: filler, spec: {replicas: 2, template: {spec: {containers: [{resources: {requests: {cpu: 1500m}}}]}}}}`)
	c.Create(`
{kind: Pod, name: huge, spec: {containers: [{resources: {requests: {memory: 9Gi}}}]}}
---
{kind: Pod, name: exotic, spec: {containers: [{resources: {limits: {example.com/fpga: "1"}}}]}}
---
{kind: Pod, name: whole, spec: {resources: {requests: {cpu: "5"}}}}
---
kind: Pod
name: split
spec:
  initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: "1"}}}]
  containers: [{name: app, resources: {requests: {cpu: "2"}}}]`)

	c.Ask("why huge").Codes(report.LargerThanAnyNode).NoCodes(report.Fragmented).Mentions("9Gi", "8Gi")
	c.Ask("why exotic").Codes(report.LargerThanAnyNode).Mentions("example.com/fpga", "No safe fix")
	c.Ask("why whole").Codes(report.LargerThanAnyNode).Mentions("pod-level resources 5")
	asked := c.Ask("why split").Codes(report.Fragmented).NoCodes(report.LargerThanAnyNode).Mentions("app 2 + sidecar proxy 1", "Move pod/filler-")

	carryOut(c, asked.Report.Pods[0].Fixes[0].Commands)
	c.Eventually("the pod lands", func() bool { return c.Pod("split").Spec.NodeName != "" })
	c.Ask("why deploy/filler").Exit(0).Mentions("All 2 pods")
}

func TestWhyCountsAResizeThatIsUnderWay(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
kind: Pod
name: shrinking
annotations: {test/hold: ""}
spec: {nodeName: a, containers: [{name: app, resources: {requests: {cpu: "1"}}}]}
status:
  phase: Running
  conditions: [{type: PodResizeInProgress, status: "True"}]
  containerStatuses:
  - {name: app, image: app, imageID: "", ready: true, restartCount: 0, state: {running: {}}, allocatedResources: {cpu: "1"}, resources: {requests: {cpu: "3"}}}`)
	c.Create(`{kind: Pod, name: next, spec: {containers: [{resources: {requests: {cpu: "2"}}}]}}`)

	if node := c.Pod("next").Spec.NodeName; node != "" {
		t.Fatalf("the scheduler placed the pod on %s", node)
	}
	c.Ask("why next").Exit(1).NoCodes(report.SchedulerDisagrees).Mentions("1 of 4 free", "pod/shrinking (3 cpu, being resized)")
}

func TestWhyExplainsAPlacedPod(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: wanted, labels: {fast: "yes", tier: web}, spec: {taints: [{key: spot, effect: PreferNoSchedule}]}}
---
{kind: Node, name: plain, labels: {tier: web}}
---
{kind: Node, name: closed, spec: {taints: [{key: admin, effect: NoSchedule}]}}
---
{kind: Pod, name: pinned, spec: {nodeName: closed}}
---
kind: Pod
name: wisher
spec:
  nodeSelector: {tier: web}
  affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 80, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]}}`)

	c.Ask("why wisher").Exit(0).Codes(report.PreferenceOutweighed).NoCodes(report.RuleDrift, report.SchedulerBypassed).
		Mentions("is on plain", "weight 80", "spot:PreferNoSchedule")
	c.Ask("why pinned").Exit(0).Codes(report.SchedulerBypassed).NoCodes(report.RuleDrift, report.NotStarted).Mentions("admin:NoSchedule")

	c.Kubectl("cordon plain")
	c.Ask("why wisher").Quiet().Mentions("cordon")
	c.Kubectl("label node plain tier-")
	c.Ask("why wisher").Exit(0).Codes(report.RuleDrift).Mentions("needs tier=web")
	c.Ask("why --fail-on warning").Exit(1).Codes(report.RuleDrift).Mentions("wisher").Omits("pinned")
}

func TestWhyPredictsPreemption(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
{kind: PriorityClass, name: urgent, value: 1000}
---
{kind: Pod, name: batch, annotations: {test/hold: ""}, spec: {nodeName: a, containers: [{resources: {requests: {cpu: "3"}}}]}}`)
	c.PauseScheduler()
	c.Create(`{kind: Pod, name: pay, spec: {priorityClassName: urgent, containers: [{resources: {requests: {cpu: "3"}}}]}}`)

	predicted := c.Ask("why pay").Exit(0).Codes(report.Preempting).NoCodes(report.Unschedulable).Report.Pods[0].Preemption
	if want := (&report.Preemption{Node: "a", Victims: []report.Ref{{Kind: "Pod", Namespace: "default", Name: "batch"}}}); !cmp.Equal(want, predicted) {
		t.Errorf("predicted %v, want %v", predicted, want)
	}
	c.ResumeScheduler()
	c.Eventually("the victim terminates", func() bool {
		return c.Pod("batch").DeletionTimestamp != nil && c.Pod("pay").Status.NominatedNodeName == "a"
	})
	c.Ask("why pay").Exit(0).Codes(report.Preempting).Mentions("nominated", "pod/batch (terminating)")
}

func TestWhyBlamesOthersThanTheScheduler(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
{kind: Pod, name: gated, spec: {schedulingGates: [{name: example.com/budget}]}}
---
{kind: Pod, name: foreign, spec: {schedulerName: volcano}}
---
kind: Pod
name: unpulled
annotations: {test/hold: ""}
spec: {nodeName: a}
status: {containerStatuses: [{name: main0, image: app, imageID: "", ready: false, restartCount: 0, state: {waiting: {reason: ImagePullBackOff}}}]}
---
{kind: Pod, name: starting, annotations: {test/hold: ""}, spec: {nodeName: a}}
---
{kind: Pod, name: large, spec: {containers: [{resources: {requests: {cpu: "6"}}}]}}`)
	c.Create(`
apiVersion: v1
kind: Event
name: large.1
involvedObject: {kind: Pod, namespace: default, name: large, uid: ` + string(c.Pod("large").UID) + `}
type: Normal
reason: NotTriggerScaleUp
message: "max node group size reached"
source: {component: cluster-autoscaler}`)

	c.Ask("why gated").Exit(1).Codes(report.SchedulingGated).NoCodes(report.Unschedulable, report.NoScheduler).Mentions("example.com/budget")
	c.Ask("why unpulled").Exit(1).Codes(report.NotStarted).NoCodes(report.Unschedulable).Mentions("ImagePullBackOff")
	c.Ask("why starting").Exit(0).Quiet()
	c.Run("why large").Mentions("cluster-autoscaler", "max node group size reached")
	c.Eventually("the pod is old enough to be given up on", func() bool {
		return slices.ContainsFunc(c.JSON("why foreign").Report.Findings, func(f report.Finding) bool { return f.Code == report.NoScheduler })
	})
	c.Ask("why foreign").Exit(1).NoCodes(report.Unschedulable).Mentions("volcano")
}

func TestWhyAdmitsThatTheSchedulerDisagrees(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a, labels: {pool: spare}}
---
{kind: Pod, name: stale, spec: {nodeSelector: {pool: main}}}`)
	c.PauseScheduler()
	c.Kubectl("label node a pool=main --overwrite")
	c.Ask("why stale").Exit(0).Codes(report.SchedulerDisagrees).NoCodes(report.Unschedulable).Mentions("--scheduler-config")

	c.WriteFile("config.yaml", `
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders: [{urlPrefix: "http://gpu-share.invalid", filterVerb: filter}]
profiles:
- plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}
  pluginConfig:
  - name: NodeAffinity
    args: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: fenced, operator: Exists}]}]}}}`)
	c.Ask("why stale --scheduler-config config.yaml").Exit(1).Codes(report.Unschedulable).Mentions("addedAffinity needs label fenced", "gpu-share.invalid", "Coscheduling")
}

func TestWhyOffersNoFixForRoomThatIsAboutToBeFree(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
{kind: Pod, name: leaving, annotations: {test/hold: ""}, spec: {nodeName: a, containers: [{resources: {requests: {cpu: "3"}}}]}}`)
	c.Kubectl("delete pod leaving --wait=false --grace-period 600")
	c.Create(`{kind: Pod, name: next, spec: {containers: [{resources: {requests: {cpu: "3"}}}]}}`)

	c.Ask("why next").Exit(1).Codes(report.Unschedulable).Mentions("pod/leaving (3 cpu, terminating)", "No fix should be needed").Omits("Add 1 node")
}
