package spread_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/spread"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var firstService = cluster.Service.Ref("team-0", "app-0")

// crowd returns three zones of nodes with 30 pods of 400m each, in ReplicaSets of 10 with a Service each.
func crowd(t testing.TB, nodes int, cpu, spec string) *cluster.State {
	t.Helper()
	model := parse(t, zoned("a1")+service("")+web("containers: [{name: main, image: app, resources: {requests: {cpu: 400m}}}], "+spec, "a1"))
	state := parse(t, "")
	for i := range nodes {
		node := model.Nodes.Get("", "a1").DeepCopy()
		node.Name = fmt.Sprintf("node-%04d", i)
		node.Status.Allocatable[corev1.ResourceCPU] = resource.MustParse(cpu)
		node.Labels = map[string]string{host: node.Name, zone: "abc"[i%3 : i%3+1]}
		state.Put(node)
	}
	for app := range nodes * 3 {
		name := fmt.Sprint("app-", app)
		meta := metav1.ObjectMeta{Namespace: fmt.Sprint("team-", app/30), Name: name, UID: types.UID(name), Labels: map[string]string{"app": name}}
		service := model.Services.Get("default", "web").DeepCopy()
		set := model.ReplicaSets.Get("default", "web").DeepCopy()
		service.ObjectMeta = meta
		service.Spec.Selector = meta.Labels
		set.ObjectMeta = meta
		set.Spec.Replicas = new(int32(10))
		set.Spec.Selector.MatchLabels = meta.Labels
		set.Spec.Template.Labels = meta.Labels
		for i := range set.Spec.Template.Spec.TopologySpreadConstraints {
			set.Spec.Template.Spec.TopologySpreadConstraints[i].LabelSelector = set.Spec.Selector
		}
		state.Put(service)
		state.Put(set)
		state.Put(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: meta.Namespace, Name: "default"}})
		for replica := range 10 {
			pod := &corev1.Pod{ObjectMeta: meta, Spec: set.Spec.Template.Spec, Status: model.Pods.Get("default", "web-0").Status}
			pod.Name = fmt.Sprint(name, "-", replica)
			pod.OwnerReferences = workload.ControlledBy(set)
			pod.UID = types.UID(pod.Name)
			pod.Spec.NodeName = fmt.Sprintf("node-%04d", (app*10+replica)%nodes)
			state.Put(pod)
		}
	}
	return state
}

func screenOf(t *testing.T, answer *report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := render.Draw(answer, render.Options{}).WriteText(&text); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	tooWide := func(line string) bool { return len([]rune(line)) > 100 && !strings.Contains(line, "kubectl ") }
	if len(lines) > 40 || slices.ContainsFunc(lines, tooWide) {
		t.Errorf("does not fit 40 lines of 100 columns:\n%s", &text)
	}
	return text.String()
}

func TestALargeClusterSaysWhatWasCutShort(t *testing.T) {
	for _, tc := range []struct {
		name, cpu string
		want      report.Fit
	}{
		{"with room for all, the pods' own fit decides", "32", report.FitAll},
		{"with room for only some, it is a race", "16", report.FitUnknown},
		{"with room for none, others make no difference", "12", report.FitNotAll},
	} {
		t.Run(tc.name, func(t *testing.T) {
			answer := ask(t, crowd(t, 300, tc.cpu, ""), firstService)
			if loss := answer.Spreads[0].Losses[0]; loss.Key != zone || loss.Fit != tc.want {
				t.Errorf("got %+v, want %s", loss, tc.want)
			}
			// A crowded screen names only the gap's topic.
			screen := screenOf(t, answer)
			if !strings.Contains(screen, "own pods were rescheduled") && !strings.Contains(screen, "Not known: what some losses would do") {
				t.Errorf("no gap in:\n%s", screen)
			}
		})
	}
}

func TestAnAuditOfManyTroublesFitsAScreen(t *testing.T) {
	answer := ask(t, crowd(t, 30, "12", constraint(zone, selects("web"))))
	if screen := screenOf(t, answer); !strings.HasPrefix(screen, "Losing one zone or node would leave svc/app-0") {
		t.Errorf("got:\n%s", screen)
	}
}

func TestAnAuditDecidesEveryLoss(t *testing.T) {
	// To play each Service's losses alone would take more effort than an audit has.
	answer := ask(t, crowd(t, 90, "32", constraint(zone, selects("web"))))
	for _, s := range answer.Spreads {
		undecided := slices.ContainsFunc(s.Losses, func(loss report.Loss) bool { return loss.Fit == report.FitUnknown })
		if undecided || s.Exposure != report.ExposureShort {
			t.Fatalf("%s is %s, with the losses %+v", s.Object, s.Exposure, s.Losses)
		}
	}
}

func TestAFindingIsNewOnlyIfTheEarlierAuditDecidedOtherwise(t *testing.T) {
	audit := func(loss report.Loss) *report.Report {
		return &report.Report{Spreads: []report.Spread{{Object: firstService, Losses: []report.Loss{loss}}}}
	}
	stranded := report.Loss{Fit: report.FitNotAll, Displaced: 2}
	finding := report.ReplacementsDoNotFit.Finding("", "", firstService)
	for _, tc := range []struct {
		earlier report.Loss
		isNew   bool
	}{
		{report.Loss{Fit: report.FitAll}, true},
		{report.Loss{Fit: report.FitUnknown}, true},
		{report.Loss{Fit: report.FitNotAll, Displaced: 2, Replaced: 1}, true},
		{report.Loss{Fit: report.FitUnknown, Skipped: true}, false},
		{stranded, false},
	} {
		if isNew := !spread.NotKnownToBeNew(audit(tc.earlier), audit(stranded))(finding); isNew != tc.isNew {
			t.Errorf("after %+v: new is %t", tc.earlier, isNew)
		}
	}
}

// BenchmarkAsk shows each question beside "load", the cost of giving the scheduler the cluster.
func BenchmarkAsk(b *testing.B) {
	for _, nodes := range []int{100, 1000, 5000} {
		for _, rules := range []struct{ name, spec string }{
			{"default", ""},
			{"constrained", constraint(zone, selects("web")+", nodeTaintsPolicy: Honor")},
			{"stuck", constraint(zone, selects("web"))},
		} {
			b.Run(fmt.Sprintf("nodes=%d/%s", nodes, rules.name), func(b *testing.B) {
				state := crowd(b, nodes, "16", rules.spec)
				measure := func(name string, run func(*testing.B)) {
					b.Run(name, func(b *testing.B) {
						b.ReportAllocs()
						for b.Loop() {
							run(b)
						}
					})
				}
				measure("load", func(b *testing.B) { questionOf(b, state, question.Scenario{}) })
				measure("service", func(b *testing.B) { ask(b, state, firstService) })
				measure("audit", func(b *testing.B) { ask(b, state) })
			})
		}
	}
}
