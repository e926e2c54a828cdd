package spread_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const sameZone = "trafficDistribution: PreferSameZone"

func annotated(annotations, spec string) string {
	return strings.Replace(service(spec), "name: web,", "name: web, annotations: {"+annotations+"},", 1)
}

func mode(value string) string { return "service.kubernetes.io/topology-mode: " + value }

// hinted writes the endpoint of a pod on a node whose zone is its first letter, with a hint for zone, unless that is "".
func hinted(pod, node, zone string) string {
	hints := ""
	if zone != "" {
		hints = "hints: {forZones: [{name: " + zone + "}]}, "
	}
	return "{" + hints + "nodeName: " + node + ", zone: " + node[:1] + ", targetRef: {kind: Pod, name: " + pod + "}}, "
}

func TestTrafficImbalance(t *testing.T) {
	two := zoned("a1", "b1")
	lopsided := web("", "a1", "a1", "a1", "a1", "a1", "b1")
	large := strings.Replace(zoned("a1"), "cpu: 4", "cpu: 64", 1)
	const external = "type: LoadBalancer, externalTrafficPolicy: Local"
	check(t, report.TrafficImbalance, []situation{
		{name: "five and one", cluster: two + lopsided + service(sameZone), says: "web-5 3 times its share"},
		{name: "moves even it out", cluster: two + lopsided + service(sameZone), says: "Evict 2 pods to even it out. This was simulated: 2 pods of rs/web would restart. The busiest pod then gets 1 times"},
		{name: "no preference", cluster: two + lopsided + service("")},
		{name: "as even as can be", cluster: two + web("", "a1", "a1", "b1") + service(sameZone)},
		{name: "a zone without pods uses them all", cluster: two + web("", "a1", "a1", "a1") + service(sameZone)},
		{name: "the pods follow the CPU", cluster: large + zoned("b1") + lopsided + service(sameZone)},
		{
			name: "even pods in unequal zones", says: "Let its traffic go anywhere",
			cluster: large + zoned("b1", "c1") + web("", "a1", "b1", "c1") + service(sameZone),
		},
		{name: "Auto lends pods to other zones", cluster: two + lopsided + annotated(mode("Auto"), sameZone)},
		{name: "the same node", cluster: zoned("a1", "a2") + web("", "a1", "a1", "a1", "a2") + service("trafficDistribution: PreferSameNode"), says: "a2 keeps its own"},
		{
			name:    "a DaemonSet's pod takes what its node sends",
			cluster: large + zoned("b1", "c1") + controller("DaemonSet", "web", "", "", "a1", "b1", "c1") + service("internalTrafficPolicy: Local"),
		},
		{name: "a load balancer treats nodes alike", cluster: two + lopsided + service(external), says: "b1 has fewer of the pods"},
		{name: "one pod on each node behind it", cluster: large + zoned("b1", "c1") + web("", "a1", "b1") + service(external)},
		{name: "DNS knows no zones", cluster: two + lopsided + service("clusterIP: None, "+sameZone)},
		{
			name: "the stored hints decide", says: "web-2 2 times",
			cluster: two + web("", "a1", "b1", "b1", "a1") + annotated(mode("example.com/own"), "") +
				slice("web", hinted("web-0", "a1", "a")+hinted("web-1", "b1", "a")+hinted("web-2", "b1", "b")+hinted("web-3", "a1", "a")),
		},
	})
}

func TestTopologyHintsOff(t *testing.T) {
	three := zoned("a1", "b1", "c1")
	auto := annotated(mode("Auto"), "")
	four := web("", "a1", "a1", "b1", "c1")
	even := web("", "a1", "b1", "c1")
	check(t, report.TopologyHintsOff, []situation{
		{name: "four in three zones", cluster: three + four + auto, says: "3, 6, 7, 9, 10 or at least 12 would work"},
		{name: "trafficDistribution takes any number", cluster: three + four + auto, says: "Use trafficDistribution"},
		{name: "unless it overloads a pod", cluster: three + web("", "a1", "a1", "a1", "a1", "a1", "a1", "b1", "c1") + auto, says: "Run 9 pods of rs/web"},
		{name: "three in three zones", cluster: three + even + auto},
		{name: "it did not ask", cluster: three + four + service("")},
		{name: "it turned them off", cluster: three + four + annotated(mode("Disabled"), "")},
		{name: "the annotation overrides the field", cluster: three + four + annotated(mode("auto"), sameZone), says: "topology-mode: auto"},
		{name: "the field alone", cluster: three + four + service(sameZone)},
		{name: "a value that means nothing", cluster: three + even + annotated(mode("Enabled"), ""), says: "only with the value Auto"},
		{name: "the deprecated annotation", cluster: three + four + annotated("service.kubernetes.io/topology-aware-hints: auto", ""), says: "4 endpoints"},
		{name: "a node without a zone", cluster: three + node("n1", "", "") + even + auto, says: "n1 has no zone"},
		{name: "unless it is of the control plane", cluster: three + node("cp", "node-role.kubernetes.io/control-plane: ''", controlPlane) + even + auto},
		{name: "an endpoint without a zone", cluster: three + node("n1", "", "") + web("", "a1", "n1") + service(sameZone), says: "n1 has no zone"},
		{name: "one zone", cluster: zoned("a1", "a2") + web("", "a1", "a2") + auto, says: "in 1 zone", severity: report.Info},
		{name: "a headless Service", cluster: three + even + service("clusterIP: None, "+sameZone), says: "headless", severity: report.Info},
		{name: "a Local policy", cluster: three + even + service("internalTrafficPolicy: Local, "+sameZone), says: "overrides", severity: report.Info},
		{
			name: "the controller is behind", says: "has not set them",
			cluster: three + even + auto + slice("web", hinted("web-0", "a1", "a")+hinted("web-1", "b1", "b")+hinted("web-2", "c1", "")),
		},
	})
}

func TestTrafficByZone(t *testing.T) {
	got := ask(t, parse(t, zoned("a1", "b1", "c1", "c2")+web("", "a1", "a1", "a1", "b1")+service(sameZone)), webService).Spreads[0].Traffic
	own := map[report.Route]int{report.RouteZone: 1}
	want := []report.ZoneTraffic{
		{Name: "a", ClientShare: 25, PodShare: 75, TrafficShare: 63, Routes: own, Reaches: map[string]int{"a": 3}},
		{Name: "b", ClientShare: 25, PodShare: 25, TrafficShare: 38, Routes: own, Reaches: map[string]int{"b": 1}},
		{Name: "c", ClientShare: 50, Routes: map[report.Route]int{report.RouteAny: 2}, Reaches: map[string]int{"a": 3, "b": 1}},
	}
	if diff := cmp.Diff(want, got[0].Zones); diff != "" || got[0].Busiest.Times != 1.5 {
		t.Errorf("the busiest is %+v (-want +got):\n%s", got[0].Busiest, diff)
	}
}

func TestAWhatIfWorksHintsOutAgain(t *testing.T) {
	state := parse(t, zoned("a1", "b1", "c1")+web("", "a1", "b1", "c1")+annotated(mode("Auto"), "")+
		slice("web", hinted("web-0", "a1", "a")+hinted("web-1", "b1", "b")+hinted("web-2", "c1", "c")))
	for _, tc := range []struct {
		scenario question.Scenario
		off      bool
	}{
		{question.Scenario{}, false},
		{question.Scenario{Without: []string{zone + "=c"}}, true},
		{question.Scenario{AddNodes: []string{"a1=1"}}, true},
		{question.Scenario{Drain: []string{"node/c1"}}, false},
	} {
		answer := suppose(t, state, tc.scenario, webService)
		off := slices.ContainsFunc(answer.Findings, func(f report.Finding) bool { return f.Code == report.TopologyHintsOff })
		if off != tc.off {
			t.Errorf("%+v: got %+v", tc.scenario, answer.Findings)
		}
	}
}
