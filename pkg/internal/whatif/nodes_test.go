package whatif_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

var (
	webService = object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{port: 80}]}")
	lonePod    = "---\n{apiVersion: v1, kind: Pod, metadata: {name: lone, labels: {app: lone}}, spec: {containers: [{name: main, image: app}]}}\n"
)

func readyEndpoints(w *whatif.World) (nodes []string) {
	for slice := range w.State().EndpointSlices.All() {
		for _, endpoint := range slice.Endpoints {
			if *endpoint.Conditions.Ready {
				nodes = append(nodes, *endpoint.NodeName)
			}
		}
	}
	slices.Sort(nodes)
	return nodes
}

func TestLostZoneStillCountsAsADomain(t *testing.T) {
	w := running(t, nodes("a1")+lonePod, nodes("b1")+app("DaemonSet", "agent", "", "100m", "")+
		app("Deployment", "web", "replicas: 2", "1", zoneSpread)+webService+budget("web", "maxUnavailable: 1"))
	w.LoseNodes([]string{"a1"})
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "web", "b1=1 waiting=1")
	wantLayout(t, w, "agent", "a1=1 b1=1")
	wantLayout(t, w, "lone", "")
	wantIn(t, readyEndpoints(w), "[b1]")
	if displaced, status := w.Replacements().Displaced(), w.State().PodDisruptionBudgets.In("default")[0].Status; len(displaced) != 1 || status.DisruptionsAllowed != 0 {
		t.Errorf("displaced %v, with the budget at %+v", cluster.Names(displaced), status)
	}

	w.Delete(cluster.Node.Ref("", "a1"))
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "agent", "b1=1")
	wantIn(t, readyEndpoints(w), "[b1 b1]")
}

func TestPodThatToleratesADownNodeIsNotPlacedOnIt(t *testing.T) {
	w := running(t, nodes("a1")+app("Deployment", "web", "", "1", "tolerations: [{operator: Exists, effect: NoSchedule}]"))
	w.LoseNodes([]string{"a1"})
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "web", "waiting=1")
	wantIn(t, w.Gaps(), "tolerates nodes that are down")
}

func TestPodOfAnUnknownControllerIsReplacedByACopy(t *testing.T) {
	w := saved(t, nodes("a1", "b1")+`---
{kind: Pod, metadata: {name: db-1, labels: {app: db}, ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: db, controller: true}]},
 spec: {nodeName: a1, containers: [{name: main}]}}`)
	w.LoseNodes([]string{"a1"})
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "db", "b1=1")
}

func TestProvisionedVolumeKeepsItsPodInItsZone(t *testing.T) {
	var drivers string
	for _, node := range []string{"a1", "a2", "b1"} {
		drivers += object("storage.k8s.io/v1", "CSINode", node, "spec: {drivers: [{name: disk.example.com, nodeID: x, topologyKeys: [topology.kubernetes.io/zone]}]}")
	}
	w := running(t, nodes("a1")+drivers+
		object("storage.k8s.io/v1", "StorageClass", "zonal", "provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer")+
		app("StatefulSet", "db", `replicas: 2, volumeClaimTemplates: [{metadata: {name: data},
  spec: {storageClassName: zonal, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`, "1", ""), nodes("b1"))
	w.LoseNodes([]string{"a1"})
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "db", "waiting=1")
	wantIn(t, cluster.Names(w.Replacements().Unreplaced()), "[db-1]")
	apply(t, w, nodes("a2"))
	wantLayout(t, w, "db", "a2=2")
}

func TestDevicesFollowTheirPodsAndNodes(t *testing.T) {
	w := running(t, nodes("a1")+object("resource.k8s.io/v1", "DeviceClass", "gpu", "spec: {}")+
		object("resource.k8s.io/v1", "ResourceSlice", "a1", "spec: {driver: gpu.example.com, nodeName: a1, pool: {name: a1, resourceSliceCount: 1}, devices: [{name: g0}]}")+
		object("resource.k8s.io/v1", "ResourceClaimTemplate", "one", "spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}")+
		app("Deployment", "web", "replicas: 2, strategy: {type: Recreate}", "1", "resourceClaims: [{name: gpu, resourceClaimTemplateName: one}]"))
	wantLayout(t, w, "web", "a1=1 waiting=1")
	patch(t, w, web, newImage)
	wantLayout(t, w, "web", "a1=1 waiting=1")
	must(w.Cloud().AddNodes("a1", 1, ""))(t)
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "web", "a1=1 a1-new1=1")
}

func TestAddedNodeIsHealthyAndGetsItsDaemonsFirst(t *testing.T) {
	w := running(t, nodes("a1")+app("DaemonSet", "agent", "", "1", ""), app("Deployment", "web", "replicas: 8", "1", ""))
	w.LoseNodes([]string{"a1"})
	added := must(w.Cloud().AddNodes("a1", 1, "b"))(t)
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "agent", "a1=1 a1-new1=1")
	wantLayout(t, w, "web", "a1-new1=3 waiting=5")
	wantIn(t, w.State().Nodes.Get("", added[0]).Labels, "kubernetes.io/hostname:a1-new1 topology.kubernetes.io/zone:b")
}

func TestSelectNodesNamesWhatWouldMatch(t *testing.T) {
	state := saved(t, nodes("alpha1", "alpha2", "beta1")).State()
	for which, want := range map[string]string{
		"node/alpha1":                   "[alpha1] <nil>",
		"topology.kubernetes.io/zone=a": "[alpha1 alpha2] <nil>",
		"topology.kubernetes.io/zone=d": "values of topology.kubernetes.io/zone: a, b",
		"zone=a":                        "no node has the label zone; values of topology.kubernetes.io/zone: a, b",
		"node/beta2":                    "did you mean beta1?",
		"deploy/web":                    "must be node/NAME, pool/NAME",
		"zone/a":                        "[alpha1 alpha2] <nil>",
		"zone/d":                        "the zones that have nodes: a and b",
		"pool/":                         "the pools that have nodes: none",
	} {
		wantIn(t, fmt.Sprintln(whatif.SelectNodes(state, which)), want)
	}
}

func TestAddedNodeKeepsItsPoolsTaintsAndNotItsModelsState(t *testing.T) {
	w := saved(t, object("v1", "Node", "a1", `spec: {taints: [{key: karpenter.sh/controller, effect: NoSchedule},
 {key: karpenter.sh/disrupted, effect: NoSchedule}, {key: node.cilium.io/agent-not-ready, effect: NoSchedule}]}`))
	names := must(w.Cloud().AddNodes("a1", 1, ""))(t)
	if taints := w.State().Nodes.Get("", names[0]).Spec.Taints; len(taints) != 1 || taints[0].Key != "karpenter.sh/controller" {
		t.Errorf("the new node has %v", taints)
	}
}

func TestRelabellingARepellingPodsNodeOpensItsFormerZone(t *testing.T) {
	w := running(t, nodes("a1", "a2"),
		app("Deployment", "guard", "", "4", `nodeSelector: {kubernetes.io/hostname: a1}, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
 [{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}]}}`),
		app("Deployment", "web", "", "1", ""))
	wantLayout(t, w, "web", "waiting=1")
	patch(t, w, cluster.Node.Ref("", "a1"), `{"metadata":{"labels":{"topology.kubernetes.io/zone":"b"}}}`)
	wantLayout(t, w, "web", "a2=1")
}

func TestAddedNodeChangesOnlyTheLabelsThatSayWhereItIs(t *testing.T) {
	w := saved(t, `---
{kind: Node, metadata: {name: a1, labels: {topology.kubernetes.io/zone: a, topology.ebs.csi.aws.com/zone: a,
 security-zone: payments, openebs.io/nodename: a1, node-pool: a1}}}`)
	added := must(w.Cloud().AddNodes("a1", 1, "b"))(t)
	got := w.State().Nodes.Get("", added[0]).Labels
	wantIn(t, got, "node-pool:a1 openebs.io/nodename:a1-new1 security-zone:payments topology.ebs.csi.aws.com/zone:b")
}

func TestLossCanBeLimitedToSomePods(t *testing.T) {
	w := running(t, nodes("a1")+app("Deployment", "web", "", "1", "")+app("Deployment", "api", "", "1", ""), nodes("b1"))
	w.LoseNodes([]string{"a1"}, podsOf(w, "web")...)
	check(t, w.Settle(t.Context()))
	wantLayout(t, w, "web", "b1=1")
	wantLayout(t, w, "api", "a1=1")
}
