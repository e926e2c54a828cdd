package spread_test

import (
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// situation is a cluster in which a finding says something, or with no says stays quiet.
type situation struct {
	name, cluster, says string
	// severity is set where it is not the code's usual one.
	severity report.Severity
}

func check(t *testing.T, code report.Code, situations []situation) {
	t.Helper()
	for _, tc := range situations {
		t.Run(tc.name, func(t *testing.T) {
			finding, found := findingOf(ask(t, parse(t, tc.cluster)), code)
			if tc.severity == "" {
				tc.severity = code.Severity()
			}
			switch {
			case found && tc.says == "":
				t.Errorf("false alarm: %s", finding.Message)
			case tc.says == "":
			case !strings.Contains(finding.Message+" "+finding.Remedy, tc.says) || finding.Severity != tc.severity || finding.Remedy == "":
				t.Errorf("got %+v, want a %s with a remedy that says %q", finding, tc.severity, tc.says)
			}
		})
	}
}

func TestSingleNode(t *testing.T) {
	check(t, report.SingleNode, []situation{
		{name: "two pods share one of two nodes", cluster: zoned("a1", "a2") + web("", "a1", "a1"), says: "on node a1"},
		{name: "a lone pod", cluster: zoned("a1", "a2") + web("", "a1")},
		{name: "the other node is the control plane", cluster: zoned("a1") + node("cp", "", controlPlane) + web("", "a1", "a1")},
		{name: "the other node is in another pool", cluster: node("n1", "pool: x", "") + node("n2", "", "") + web("nodeSelector: {pool: x}", "n1", "n1")},
		{name: "a pod on a node that is down is no cover", cluster: zoned("a1") + node("b1", "", unreachable) + web("", "a1", "a1", "b1"), says: "why its other pods do not"},
		{name: "a Job serves no one", cluster: zoned("a1", "a2") + controller("Job", "web", "", "restartPolicy: Never", "a1", "a1")},
	})
}

func TestSingleZone(t *testing.T) {
	const beta = "failure-domain.beta.kubernetes.io/zone: "
	check(t, report.SingleZone, []situation{
		{name: "one of two zones", cluster: zoned("a1", "a2", "b1") + web("", "a1", "a2"), says: "in zone a"},
		{name: "the beta label", cluster: node("n1", beta+"x", "") + node("n2", beta+"z", "") + web("", "n1", "n1"), says: "in zone x"},
		{name: "a one-zone cluster", cluster: zoned("a1", "a2") + web("", "a1", "a2")},
		{name: "a pod on a node without a zone may be anywhere", cluster: zoned("a1", "b1") + node("n1", "", "") + web("", "a1", "a1", "n1")},
	})
}

func TestSkewExceeded(t *testing.T) {
	own := selects("web")
	perRevision := constraint(zone, selects("web")+", matchLabelKeys: [rev]")
	check(t, report.SkewExceeded, []situation{
		{name: "a required constraint", cluster: zoned("a1", "b1") + web(constraint(zone, own), "a1", "a1"), says: "a has 2, b has 0"},
		{name: "within maxSkew", cluster: zoned("a1", "b1") + web(constraint(zone, own), "a1", "a1", "b1")},
		{
			name: "a preference", says: "skew 2", severity: report.Info,
			cluster: zoned("a1", "b1") + web(constraint(zone, own+", whenUnsatisfiable: ScheduleAnyway"), "a1", "a1"),
		},
		{name: "too few domains", cluster: zoned("a1", "b1") + web(constraint(zone, own+", minDomains: 3"), "a1", "a1", "b1", "b1"), says: "minDomains"},
		{name: "a tainted node counts", cluster: zoned("a1") + node("cp", "", controlPlane) + web(constraint(host, own), "a1", "a1"), says: "nodeTaintsPolicy"},
		{name: "unless taints are honoured", cluster: zoned("a1") + node("cp", "", controlPlane) + web(constraint(host, own+", nodeTaintsPolicy: Honor"), "a1", "a1")},
		{
			name:    "or the constraint only ranks nodes",
			cluster: zoned("a1") + node("cp", "", controlPlane) + web(constraint(host, own+", whenUnsatisfiable: ScheduleAnyway"), "a1", "a1"),
		},
		{name: "each revision is counted alone", cluster: zoned("a1", "b1") +
			controller("ReplicaSet", "old", "app: web, rev: r1", perRevision, "a1") + controller("ReplicaSet", "new", "app: web, rev: r2", perRevision, "a1")},
		{name: "one revision hides behind the other", says: "skew 2", cluster: zoned("a1", "b1") +
			controller("ReplicaSet", "old", "app: web, rev: r1", perRevision, "b1", "b1") + controller("ReplicaSet", "new", "app: web, rev: r2", perRevision, "a1", "a1")},
	})
}

func TestConstraintIneffective(t *testing.T) {
	nodes := zoned("a1", "b1")
	team := constraint(zone, "labelSelector: {matchLabels: {team: x}}")
	db := func(spec string) string { return controller("StatefulSet", "db", "", spec, "b1") }
	check(t, report.ConstraintIneffective, []situation{
		{name: "a sound constraint", cluster: nodes + web(constraint(zone, selects("web")), "a1")},
		{name: "no selector", cluster: nodes + web(constraint(zone, "minDomains: 1"), "a1", "b1"), says: "no labelSelector"},
		{name: "an empty selector", cluster: nodes + web(constraint(zone, "labelSelector: {}"), "a1", "b1"), says: "empty labelSelector"},
		{name: "another app's selector", cluster: nodes + db("") + web(constraint(zone, selects("db")), "a1", "b1"), says: "the pods of sts/db"},
		{name: "a key that no node has", cluster: nodes + web(constraint("zone", selects("web")), "a1", "b1"), says: "topologyKey to " + zone},
		{name: "strangers fill the other zone", says: "the pods of rs/jobs", cluster: nodes +
			controller("ReplicaSet", "web", "team: x", team, "a1", "a1") + controller("ReplicaSet", "jobs", "team: x", "", "b1", "b1")},
		{name: "a canary is counted on purpose", cluster: nodes + service("") + controller("ReplicaSet", "web", "team: x, track: main", team, "a1", "a1") +
			controller("ReplicaSet", "canary", "app: web, team: x, track: canary", team, "b1")},

		{name: "a sound anti-affinity", cluster: nodes + web(avoids(host, selects("web")), "a1", "a1")},
		{name: "an anti-affinity with a typo", cluster: nodes + web(avoids(host, selects("wbe")), "a1", "b1"), says: "matches no pod, not even its own"},
		{name: "a lone replica", cluster: nodes + web(avoids(host, selects("wbe")), "a1"), says: "not even its own", severity: report.Info},
		{name: "the repair is played", cluster: nodes + web(avoids(host, selects("wbe")), "a1", "a1"), says: "select its own pods, app=web. This was simulated"},
		{name: "in the wrong namespace", cluster: nodes + web(avoids(host, selects("web")+", namespaces: [prod]"), "a1", "b1"), says: "namespace prod"},
		{name: "against another app on purpose", cluster: nodes + db("") + web(avoids(host, selects("db")), "a1", "a1")},
		{name: "against an app with no pod just now", cluster: nodes + controller("StatefulSet", "db", "", "") + web(avoids(host, selects("db")), "a1")},
		{name: "pasted from another app", cluster: nodes + db(avoids(host, selects("db"))) + web(avoids(host, selects("db")), "a1", "a1"), says: "like the rule of sts/db"},
		{name: "against all other tenants", cluster: nodes + web(avoids(host, "labelSelector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}"), "a1")},
	})
}

func TestMissingTopologyLabel(t *testing.T) {
	spread := web(constraint(zone, selects("web")), "a1")
	check(t, report.MissingTopologyLabel, []situation{
		{name: "a worker has no zone", cluster: zoned("a1") + node("n1", "", "") + spread, says: "n1 lacks"},
		{name: "only the beta label", cluster: zoned("a1") + node("n1", "failure-domain.beta.kubernetes.io/zone: b", "") + spread, says: "n1 lacks"},
		{name: "an anti-affinity's key", cluster: zoned("a1") + node("n1", "", "") + web(avoids(zone, selects("web")), "a1"), says: "n1 lacks"},
		{name: "a node that the pods could never use", cluster: zoned("a1") + node("cp", "", controlPlane) + spread},
		{name: "no rule of their own", cluster: zoned("a1") + node("n1", "", "") + web("", "a1")},
	})
}

func barePod(name, metadata, spec, status string) string {
	return "---\n{kind: Pod, metadata: {name: " + name + ", labels: {app: web}, " + metadata + "}, spec: {nodeName: a1, " + spec + "}, status: {" + status + "}}\n"
}

func slice(name, endpoints string) string {
	return "---\n{kind: EndpointSlice, metadata: {name: " + name + ", labels: {kubernetes.io/service-name: web}}, endpoints: [" + endpoints + "]}\n"
}

func TestNoReadyEndpoints(t *testing.T) {
	base := zoned("a1") + service("")
	leaving := "deletionTimestamp: 2026-01-01T13:00:00Z"
	check(t, report.NoReadyEndpoints, []situation{
		{name: "a crashing pod", says: "1 CrashLoopBackOff", cluster: base + barePod("p", "", "", "containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]")},
		{name: "a terminating pod", cluster: base + barePod("p", leaving, "", ""), says: "1 Terminating"},
		{name: "the slices decide", cluster: base + barePod("p", "", "", "") + slice("web-1", ""), says: "in no EndpointSlice"},
		{name: "the controller has not run yet", cluster: base + barePod("p", "", "", "")},
		{name: "a newer pod than those read serves", cluster: base + barePod("p", leaving, "", "") + slice("web-1", "{targetRef: {kind: Pod, name: q}}")},
		{name: "no pods", cluster: base},
		{name: "a finished pod", cluster: base + barePod("p", "", "", "phase: Succeeded")},
		{name: "scaled to zero", cluster: base + controller("StatefulSet", "web", "", "") +
			barePod("web-0", leaving+", ownerReferences: [{kind: StatefulSet, name: web, controller: true}]", "", "")},
		{name: "an ExternalName", cluster: zoned("a1") + service("type: ExternalName") + barePod("p", leaving, "", "")},
	})
}

func TestSingleEndpoint(t *testing.T) {
	const endpoint = "{nodeName: a1, targetRef: {kind: Pod, name: web-0}}"
	check(t, report.SingleEndpoint, []situation{
		{name: "one pod in two families", cluster: zoned("a1") + service("") + web("", "a1") + slice("v4", endpoint) + slice("v6", endpoint), says: "one ready endpoint"},
		{name: "two pods", cluster: zoned("a1") + service("") + web("", "a1", "a1")},
		{name: "an endpoint kept by hand", cluster: "---\n{kind: Service, metadata: {name: web}}\n" + slice("web", "{addresses: [192.0.2.1]}")},
	})
}

func TestServiceAfterPods(t *testing.T) {
	const early, late = "[{name: side, state: {running: {startedAt: 2026-01-01T11:00:00Z}}}]", "[{name: main, state: {running: {startedAt: 2026-01-01T12:00:00Z}}}]"
	base := zoned("a1") + service("")
	check(t, report.ServiceAfterPods, []situation{
		{name: "a container started first", cluster: base + barePod("p", "", "", "containerStatuses: "+early), says: "WEB_SERVICE_HOST"},
		{name: "in the same second", cluster: base + barePod("p", "", "", "containerStatuses: "+late)},
		{name: "only the sidecar", cluster: base + barePod("p", "", "", "containerStatuses: "+late+", initContainerStatuses: "+early), says: "container side"},
		{name: "an init container that has ended", cluster: base +
			barePod("p", "", "", "containerStatuses: "+late+", initContainerStatuses: [{name: init, state: {terminated: {startedAt: 2026-01-01T11:00:00Z}}}]")},
		{name: "links are off", cluster: base + barePod("p", "", "enableServiceLinks: false", "containerStatuses: "+early)},
		{name: "a headless Service", cluster: zoned("a1") + service("clusterIP: None") + barePod("p", "", "", "containerStatuses: "+early)},
	})
}

func TestLocalTrafficGap(t *testing.T) {
	const internal, external = "internalTrafficPolicy: Local", "externalTrafficPolicy: Local"
	half := zoned("a1", "a2") + web("", "a1")
	check(t, report.LocalTrafficGap, []situation{
		{name: "a node without an endpoint", cluster: half + service(internal), says: "a2"},
		{name: "a node port", cluster: half + service("type: NodePort, "+external), says: "a2"},
		{name: "a load balancer checks health", cluster: half + service("type: LoadBalancer, "+external), says: "a2", severity: report.Info},
		{name: "the Cluster policy", cluster: half + service("")},
		{name: "a node that is down", cluster: zoned("a1") + node("a2", "", unreachable) + web("", "a1") + service(internal)},
		{name: "a control plane without clients", cluster: zoned("a1") + node("cp", "", controlPlane) + web("", "a1") + service(internal)},
	})
}

func TestReplacementsDoNotFit(t *testing.T) {
	const large = "containers: [{name: main, image: app, resources: {requests: {cpu: 3}}}]"
	const disk = `---
{kind: PersistentVolume, metadata: {name: disk}, spec: {claimRef: {namespace: default, name: data}, accessModes: [ReadWriteOnce], csi: {driver: d, volumeHandle: h},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}}}
---
{kind: PersistentVolumeClaim, metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: disk}, status: {phase: Bound}}
`
	nodes := zoned("a1", "b1")
	check(t, report.ReplacementsDoNotFit, []situation{
		{name: "no room", cluster: nodes + web(large, "a1", "b1"), says: "cpu"},
		{name: "room", cluster: nodes + web("", "a1", "b1")},
		{name: "the lost zone still counts", cluster: nodes + web(constraint(zone, selects("web")), "a1", "b1"), says: "nodeTaintsPolicy"},
		{name: "too few domains are left", says: "minDomains", cluster: nodes + web(constraint(zone, selects("web")+", minDomains: 2, nodeTaintsPolicy: Honor"), "a1", "b1")},
		{name: "a zonal disk", says: "claim data", severity: report.Info, cluster: nodes + disk +
			controller("StatefulSet", "db", "", "volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]", "a1")},
		{name: "tied to one zone", cluster: nodes + web("nodeSelector: {"+zone+": a}", "a1", "a1"), says: "no node that they may use"},
		{name: "a DaemonSet", cluster: nodes + controller("DaemonSet", "web", "", large, "a1", "b1")},
		{name: "one node", cluster: zoned("a1") + web(large, "a1")},
		{name: "one worker", cluster: zoned("a1") + node("cp", "", controlPlane) + web(large, "a1")},
	})
}

func TestAHealthyClusterHasNoFindings(t *testing.T) {
	answer := ask(t, parse(t, zoned("a1", "b1", "c1")+node("cp", "", controlPlane)+service("")+
		web(constraint(zone, selects("web")+", nodeTaintsPolicy: Honor"), "a1", "b1", "c1")+controller("DaemonSet", "agent", "", "", "a1", "b1", "c1")))
	if len(answer.Findings)+len(answer.Gaps) > 0 {
		t.Errorf("got %+v and the gaps %+v", answer.Findings, answer.Gaps)
	}
}
