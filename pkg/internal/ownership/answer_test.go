package ownership_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

type refs = []report.Ref

func ref(kind *cluster.Kind, name string) report.Ref { return kind.Ref("default", name) }

func TestEntriesNameOwnersAndEveryOtherSelector(t *testing.T) {
	state := parse(t, web, service("front", "tier: front"), policy("all", ""), autoscaler("h", "Deployment", "web"),
		controller("DaemonSet", "agent", "tier: front", "tier: front"))
	deploy := ref(cluster.Deployment, "web")
	replicaSet := ref(cluster.ReplicaSet, "web-r")
	own := ref(cluster.Pod, "web-r-a")
	others := refs{ref(cluster.DaemonSet, "agent"), ref(cluster.Service, "front"), ref(cluster.NetworkPolicy, "all"), ref(cluster.HorizontalPodAutoscaler, "h")}
	both := map[string]string{"app": "web", "tier": "front"}
	want := []report.Ownership{
		{Object: own, Owners: refs{replicaSet, deploy}, SelectedBy: others},
		{Object: deploy, Owners: refs{}, SelectedBy: others, Selects: refs{own}, Owns: refs{replicaSet, own}, Overlaps: []report.Overlap{
			{Object: others[0], Labels: both, Pods: 1}, {Object: others[1], Labels: both, Pods: 1},
			{Object: others[2], Labels: map[string]string{"app": "web"}, Pods: 1}, {Object: others[3], Labels: map[string]string{"app": "web"}, Pods: 1},
		}},
	}
	if diff := cmp.Diff(want, ask(state, own, deploy).Ownership, cmpopts.IgnoreFields(report.Overlap{}, "Selector")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestATargetGetsOnlyTheFindingsThatInvolveIt(t *testing.T) {
	state := parse(t, web, deployment("api", "app: api", "app: api", controlledBy("App.example.com", "gone")),
		budget("all", ""), budget("web", "app: web"), service("stale", "app: old"), service("web", "app: web"))
	for target, want := range map[report.Ref]list{
		ref(cluster.Pod, "web-r-a"):    {"MultipleBudgets pdb/all"},
		ref(cluster.Deployment, "web"): {"MultipleBudgets pdb/all"},
		ref(cluster.Service, "web"):    {"MultipleBudgets pdb/all"},
		ref(cluster.Pod, "api-r-a"):    {"DanglingOwner deploy/api"},
		ref(cluster.Service, "stale"):  {"SelectsNothing svc/stale"},
	} {
		if diff := cmp.Diff(want, verdicts(t, ask(state, target))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", target, diff)
		}
	}
}

func TestEachSelectorGetsASentence(t *testing.T) {
	state := parse(t, web, deployment("far", "role: far", "role: far"), policy("all", ""), budget("b", "app: web"), service("front", "tier: front"),
		controller("ReplicaSet", "pool", "tier: front", "tier: front"), controller("StatefulSet", "db", "tier: front", "tier: front"),
		strings.Replace(service("metrics", "app: web"), "port: 80", "port: 80, targetPort: metrics", 1))
	expectMentions(t, ask(state, ref(cluster.Pod, "web-r-a")),
		"Owned by deploy/web. If you delete the pod, it is replaced.",
		"its controller is rs/web-r; would adopt it only if released", "only pods named db-NUMBER",
		"sends it traffic", "no port named metrics", "limits ingress")
	expectMentions(t, ask(state, ref(cluster.Deployment, "web")), "deploy/web owns 1 pod.", "deploy/far role=far app=web, role=far")
	expectMentions(t, ask(state, ref(cluster.Service, "front")), "selects 1 pod of deploy/web", "its template matches")
}

func TestADeploymentSelectsAReplicaSetThatHasNoPods(t *testing.T) {
	old := withSpec("replicas: 0", controller("ReplicaSet", "web-old", "app: web, era: old", "app: web, era: old", controlledBy("Deployment", "web")))
	state := parse(t, web, old, controller("Deployment", "legacy", "era: old", "era: old"))
	entry := ask(state, ref(cluster.ReplicaSet, "web-old")).Ownership[0]
	if diff := cmp.Diff(refs{ref(cluster.Deployment, "legacy")}, entry.SelectedBy); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACycleOfOwnersEnds(t *testing.T) {
	a := report.Ref{Kind: "A", Group: "example.com", Namespace: "default", Name: "a"}
	b := report.Ref{Kind: "B", Group: "example.com", Namespace: "default", Name: "b"}
	state := parse(t, custom("A.example.com", "a", controlledBy("B.example.com", "b")), custom("B.example.com", "b", controlledBy("A.example.com", "a")),
		pod("x", "", controlledBy("A.example.com", "a")))
	answer := ask(state, a)
	want := []report.Ownership{{Object: a, Owners: refs{b}, Owns: refs{ref(cluster.Pod, "x"), b}}}
	if diff := cmp.Diff(want, answer.Ownership, cmpopts.IgnoreFields(report.Ownership{}, "Verdict", "Tree", "Deletion")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	expectMentions(t, answer, "b.example.com/b", "pod/x")
}

func TestScreensFitWhateverTheCluster(t *testing.T) {
	long := strings.Repeat("very-long-name-", 3)
	chart := "app.kubernetes.io/instance: kube-prometheus-stack, app.kubernetes.io/name: alertmanager"
	var objects list
	for i := range 60 {
		name := fmt.Sprint(long, i)
		objects = append(objects, withImage(name, deployment(name, chart, chart)), service(name, chart), budget(name, chart), policy(name, "app: "+name),
			pod(name, chart), pod(fmt.Sprint(long, "0-r-", i), chart+", pod-template-hash: "+long+"0", controlledBy("ReplicaSet", long+"0-r")))
	}
	state := parse(t, objects...)
	for _, scope := range []cluster.Scope{
		{},
		{Namespace: "default", Selector: labels.Set{"app.kubernetes.io/name": "alertmanager"}.AsSelector()},
		{Namespace: "default", Targets: refs{ref(cluster.Pod, long+"0-r-a")}},
		{Namespace: "default", Targets: refs{ref(cluster.Deployment, long+"0")}},
		{Namespace: "default", Targets: refs{ref(cluster.Service, long+"0")}},
	} {
		text := screen(answerTo(question.Question{State: state, Scope: scope}), render.Options{})
		t.Log(text)
		if lines := strings.Count(text, "\n"); lines > 40 {
			t.Errorf("%v takes %d lines", scope, lines)
		}
		for line := range strings.Lines(text) {
			if utf8.RuneCountInString(line) > 101 && !strings.HasPrefix(line, "    kubectl") {
				t.Errorf("%v has a line that is too wide: %s", scope, line)
			}
		}
	}
}

func TestNoSelectorPatchLeavesAServiceWithoutAReadyPod(t *testing.T) {
	front := service("web", "tier: front")
	other := withImage("other:1", deployment("admin", "app: admin", "app: admin, tier: front"))
	for objects, commands := range map[string]int{web: 1, controller("Deployment", "web", "app: web", "app: web, tier: front"): 0} {
		findings := askApplied(t, list{front, other}, list{objects}, false).Findings
		if len(findings) != 1 || findings[0].Code != report.ServiceSpansWorkloads || len(findings[0].Commands) != commands {
			t.Errorf("want %d commands, got %+v", commands, findings)
		}
	}
}

func TestARecreatedControllerDoesNotOwnItsPredecessorsPod(t *testing.T) {
	state := parse(t, controller("StatefulSet", "db", "app: db", "app: db"),
		pod("db-0", "app: db", "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: old, controller: true}]"))
	expectMentions(t, ask(state, ref(cluster.StatefulSet, "db")), "owns 0 pods and selects 1 more")
	expectMentions(t, ask(state, ref(cluster.Pod, "db-0")), "was re-created with another UID", "its controller is an earlier sts/db")
}
