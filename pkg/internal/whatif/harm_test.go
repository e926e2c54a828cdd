package whatif_test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func wantHarm(t *testing.T, harm []report.Harm, want string) {
	t.Helper()
	if got := phrase.Clauses(phrase.Harms("default", harm)...); got != want {
		t.Errorf("the harm is %q, want %q", got, want)
	}
}

func TestHarm(t *testing.T) {
	const (
		interrupted = "svc/web would be down until a new pod is ready; "
		dataLost    = "pod/web-0 would lose its data in volume v on a1; "
		oneRestarts = "1 pod of sts/web would restart"
	)
	type change func(*testing.T, *whatif.World)
	drain := func(t *testing.T, w *whatif.World) { check(t, w.Drain(t.Context(), []string{"a1"})) }
	applying := func(documents string) change { return func(t *testing.T, w *whatif.World) { apply(t, w, documents) } }
	deployment := func(spec, cpu string) string { return app("Deployment", "web", spec, cpu, "") }
	keeping := func(volume, cpu string) string {
		return app("StatefulSet", "web", "", cpu, "volumes: [{name: v, "+volume+"}]")
	}
	daemons := func(unavailable, cpu string) string {
		return app("DaemonSet", "web", "updateStrategy: {rollingUpdate: {maxUnavailable: "+unavailable+"}}", cpu, "")
	}
	const recreated = "replicas: 2, strategy: {type: Recreate}"
	for _, tc := range []struct {
		name, onFirstNode string
		change            change
		want              string
	}{
		{"a rolling update only restarts", deployment("replicas: 2", "1") + webService + budget("web", "minAvailable: 2"),
			applying(deployment("replicas: 2", "500m")), "2 pods of deploy/web would restart"},
		{"Recreate interrupts", deployment(recreated, "1") + webService + budget("web", "minAvailable: 1"),
			applying(deployment(recreated, "500m")),
			interrupted + "pdb/web would be breached until new pods are ready; 2 pods of deploy/web would restart"},
		{"Recreate with pods that fit nowhere", deployment(recreated, "1") + webService, applying(deployment(recreated, "9")),
			"svc/web would go down and stay down; 2 pods of deploy/web would be left without a node"},
		{"a stuck surge hurts nothing", deployment("", "1") + webService, applying(deployment("", "9")), ""},
		{"scaling down is no breach", deployment("replicas: 4", "1") + budget("web", "maxUnavailable: 1"),
			applying(deployment("replicas: 1", "1")), ""},
		{"a drain takes all pods at once", deployment("replicas: 2", "1") + webService, drain,
			interrupted + "2 pods of deploy/web would restart"},
		{"a budget paces a drain", deployment("replicas: 2", "1") + webService + budget("web", "maxUnavailable: 1"), drain,
			"2 pods of deploy/web would restart"},
		{"a selector that misses", deployment("", "1") + webService,
			applying(object("v1", "Service", "web", "spec: {selector: {app: wbe}, ports: [{port: 80}]}")),
			"svc/web would go down and stay down"},
		{"a bare pod", object("v1", "Pod", "once", "spec: {containers: [{name: main, image: app}]}"), drain,
			"pod/once would go, and nothing would replace it"},
		{"a hostPath", keeping("hostPath: {path: /data}", "1"), drain, dataLost + oneRestarts},
		{"a socket is no data", keeping("hostPath: {path: /var/run/agent.sock}", "1"), drain, oneRestarts},
		{"a StatefulSet's emptyDir", keeping("emptyDir: {}", "1"), drain, dataLost + oneRestarts},
		{"a tmpfs is no data", keeping("emptyDir: {medium: Memory}", "1"), drain, oneRestarts},
		{"a DaemonSet loses nothing with its node",
			app("DaemonSet", "web", "", "1", "volumes: [{name: v, hostPath: {path: /d}}]"),
			func(t *testing.T, w *whatif.World) { w.LoseNodes([]string{"a1"}); check(t, w.Settle(t.Context())) }, ""},
		{"a DaemonSet that may lose all pods at once", daemons("2", "1") + webService, applying(daemons("2", "2")),
			interrupted + "2 pods of ds/web would restart"},
		{"a DaemonSet that goes node by node", daemons("1", "1") + webService, applying(daemons("1", "2")),
			"2 pods of ds/web would restart"},
		{"preemption", deployment("", "3") + object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 9"),
			applying(app("DaemonSet", "agent", "", "2", "priorityClassName: high")),
			"1 pod of deploy/web would be left without a node; 1 pod of deploy/web would be preempted"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := running(t, nodes("a1")+tc.onFirstNode, nodes("b1"))
			tc.change(t, w)
			wantHarm(t, w.Harm(), tc.want)
		})
	}
}

func TestHarmIsCountedFromTheFork(t *testing.T) {
	base := running(t, nodes("a1")+app("Deployment", "web", "", "1", "")+webService)
	first := base.Fork()
	first.Delete(cluster.RefOf(podsOf(first, "web")[0]))
	check(t, first.Settle(t.Context()))
	second := first.Fork()
	check(t, second.Scale(web, 2))
	check(t, second.Settle(t.Context()))

	const want = "svc/web would be down until a new pod is ready; 1 pod of deploy/web would restart"
	wantHarm(t, base.Harm(), "")
	wantHarm(t, first.Harm(), want)
	wantHarm(t, second.Harm(), "")
	wantHarm(t, second.HarmSince(base), want)
	if whatif.CompareHarm(second.Harm(), first.Harm()) >= 0 {
		t.Error("taking a Service down does not rank after doing nothing")
	}
}
