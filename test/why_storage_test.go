package test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func claimed(name, claimSpec string) string {
	return `
---
{kind: PersistentVolumeClaim, name: ` + name + `, spec: {resources: {requests: {storage: 5Gi}}, ` + claimSpec + `}}`
}

func mounting(pod, claim, more string) string {
	return `
---
{kind: Pod, name: ` + pod + `, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: ` + claim + `}}], ` + more + `}}`
}

func TestWhyExplainsVolumes(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a, labels: {topology.kubernetes.io/zone: a}}
---
{kind: CSIDriver, name: tight.example.com, spec: {storageCapacity: true}}
---
{kind: CSINode, name: a, spec: {drivers: [{name: disk.example.com, nodeID: a, allocatable: {count: 1}}, {name: tight.example.com, nodeID: a}]}}
---
{kind: StorageClass, name: late, provisioner: late.example.com, volumeBindingMode: WaitForFirstConsumer}
---
{kind: StorageClass, name: tight, provisioner: tight.example.com, volumeBindingMode: WaitForFirstConsumer}
---
{kind: CSIStorageCapacity, name: tight, storageClassName: tight, capacity: 1Gi, nodeTopology: {}}
---
kind: PersistentVolume
name: far
spec: {storageClassName: far, capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce], csi: {driver: far.example.com, volumeHandle: far},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}
---
{kind: PersistentVolume, name: sole, spec: {storageClassName: sole, capacity: {storage: 5Gi}, accessModes: [ReadWriteOncePod], csi: {driver: disk.example.com, volumeHandle: sole}}}
---
{kind: PersistentVolume, name: second, spec: {storageClassName: second, capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: second}}}` +
		claimed("far", "storageClassName: far, accessModes: [ReadWriteOnce]") +
		claimed("sole", "storageClassName: sole, accessModes: [ReadWriteOncePod]") +
		claimed("second", "storageClassName: second, accessModes: [ReadWriteOnce]") +
		claimed("classless", "storageClassName: gold, accessModes: [ReadWriteOnce]") +
		claimed("late", "storageClassName: late, accessModes: [ReadWriteOnce]") +
		claimed("tight", "storageClassName: tight, accessModes: [ReadWriteOnce]"))
	c.Kubectl("wait pvc/far pvc/sole pvc/second --for=jsonpath={.status.phase}=Bound")
	c.Create(mounting("holder", "sole", ""))
	c.Create(mounting("missing", "nowhere", "") + mounting("unbound", "classless", "") + mounting("zoned", "far", "") +
		mounting("rival", "sole", "") + mounting("cramped", "tight", "") + mounting("limited", "second", "") +
		mounting("large", "late", `containers: [{resources: {requests: {cpu: "6"}}}]`) + `
---
{kind: Pod, name: pinned, annotations: {test/hold: ""}, spec: {nodeName: a, volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]}}`)

	for pod, evidence := range map[string]string{
		"missing": "claim nowhere does not exist",
		"unbound": "StorageClass gold does not exist",
		"zoned":   "claim far needs topology.kubernetes.io/zone=b",
		"rival":   "ReadWriteOncePod, and pod/holder uses it",
		"cramped": "reports room for 1Gi",
		"pinned":  "nodeName skips the scheduler",
	} {
		c.Ask("why " + pod).Exit(1).Codes(report.VolumeUnavailable).NoCodes(report.SchedulerDisagrees).Mentions(evidence)
	}
	c.Ask("why limited").Exit(1).NoCodes(report.VolumeUnavailable, report.SchedulerDisagrees).Mentions("disk.example.com", "allows 1 volume", "pod/holder")
	c.Ask("why large").Codes(report.LargerThanAnyNode).NoCodes(report.VolumeUnavailable)
	c.Ask("why holder").Exit(0).Quiet()
}

func TestWhyExplainsDeviceClaims(t *testing.T) {
	c := harness.Shared(t)
	c.Create(`
{kind: Node, name: a}
---
{kind: DeviceClass, name: gpu}
---
{kind: ResourceSlice, name: a, spec: {driver: gpu.example.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: first}, {name: second}]}}
---
{kind: ResourceClaimTemplate, name: gpu, spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}}
---
{kind: Deployment, name: train, spec: {replicas: 1, template: {spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}}}}`)
	c.Kubectl("rollout status deploy/train")

	predicted := c.JSON("why deploy/train --replicas 3").Report.Replicas
	c.Kubectl("scale deploy/train --replicas 3")
	c.Kubectl("wait deploy/train --for=jsonpath={.status.readyReplicas}=2")
	c.Settle()
	actual := c.Ask("why deploy/train").Exit(1).Codes(report.Unschedulable).Mentions("1 device of class gpu", "2 of 2 devices held by").Report.Replicas
	if want := (report.Replicas{Wanted: 3, Placed: 2}); *predicted != want || *actual != want {
		t.Errorf("predicted %v, then found %v; want %v", predicted, actual, want)
	}
}
