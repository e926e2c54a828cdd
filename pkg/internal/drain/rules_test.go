package drain

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/clustertest"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestReplicasToAdd(t *testing.T) {
	for _, tc := range []struct {
		name, minAvailable string
		expected, want     int
	}{
		{"one more than the minimum", "1", 1, 1},
		{"a minimum above the replicas", "2", 1, 2},
		{"a percentage rounds up", "70%", 3, 1},
		{"a percentage close to all takes too many", "90%", 3, 0},
		{"no number is more than all", "100%", 8, 0},
	} {
		if got := replicasToAdd(new(intstr.Parse(tc.minAvailable)), tc.expected); got != tc.want {
			t.Errorf("%s: got %d, want %d", tc.name, got, tc.want)
		}
	}
}

func labelled(t *testing.T, sets ...string) (pods []*corev1.Pod) {
	for _, set := range sets {
		parsed, err := labels.ConvertSelectorToLabelsMap(set)
		if err != nil {
			t.Fatal(err)
		}
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: parsed}})
	}
	return pods
}

func TestSeparate(t *testing.T) {
	for _, tc := range []struct {
		name          string
		kept, dropped []string
		want          string
	}{
		{"any Job", []string{"app=web"}, []string{"app=web,job-name=a", "app=web,job-name=b"}, "job-name DoesNotExist []"},
		{"a label of their own", []string{"app=web,tier=front"}, []string{"app=web,tier=agent"}, "tier NotIn [agent]"},
		{"not a revision's hash", []string{"app=web"}, []string{"app=web,controller-revision-hash=x"}, ""},
		{"not one that a kept pod has too", []string{"app=web", "app=web,tier=a"}, []string{"app=web,tier=a"}, ""},
	} {
		got := ""
		if r, found := separate(labelled(t, tc.kept...), labelled(t, tc.dropped...)); found {
			got = fmt.Sprintf("%s %s %v", r.Key, r.Operator, r.Values)
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestACommandHasOnlyTheFlagsThatKubectlAsksFor(t *testing.T) {
	ownedBy := func(kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: "owner", Controller: new(true)}}
	}
	inMemory := corev1.PodSpec{Volumes: []corev1.Volume{{
		Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}},
	}}}
	for _, tc := range []struct {
		name   string
		owners []metav1.OwnerReference
		spec   corev1.PodSpec
		phase  corev1.PodPhase
		want   string
	}{
		{name: "a replica", owners: ownedBy("ReplicaSet")},
		{name: "an emptyDir in memory counts", owners: ownedBy("ReplicaSet"), spec: inMemory, want: " --delete-emptydir-data"},
		{name: "a DaemonSet's pod stays", owners: ownedBy("DaemonSet"), spec: inMemory},
		{name: "a bare pod", spec: inMemory, want: " --force --delete-emptydir-data"},
		{name: "a finished pod", spec: inMemory, phase: corev1.PodSucceeded},
	} {
		pod := &corev1.Pod{Spec: tc.spec, Status: corev1.PodStatus{Phase: tc.phase}}
		pod.OwnerReferences = tc.owners
		command := Command{Nodes: []string{"n1"}, Overrides: overrides(cluster.New(time.Time{}), []*corev1.Pod{pod})}
		if got := command.Commands(kubectl.Shell{})[0]; got != "kubectl drain n1 --ignore-daemonsets"+tc.want {
			t.Errorf("%s: got %s", tc.name, got)
		}
	}
}

func TestTheCauseOfARefusal(t *testing.T) {
	limit := func(text string) *intstr.IntOrString { return new(intstr.Parse(text)) }
	for _, tc := range []struct {
		spec              policyv1.PodDisruptionBudgetSpec
		expected, desired int32
		condition         string
		want              report.Reason
	}{
		{spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: limit("0")}, expected: 5, desired: 5, want: report.ReasonNoneAtAnyScale},
		{spec: policyv1.PodDisruptionBudgetSpec{MinAvailable: limit("100%")}, expected: 5, desired: 5, want: report.ReasonNoneAtAnyScale},
		{spec: policyv1.PodDisruptionBudgetSpec{MinAvailable: limit("70%")}, expected: 3, desired: 3, want: report.ReasonTooFewReplicas},
		{spec: policyv1.PodDisruptionBudgetSpec{MinAvailable: limit("2")}, expected: 3, desired: 2, want: report.ReasonPodsNotReady},
		{spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: limit("1")}, want: report.ReasonExpectsNoPods},
		{expected: 3, desired: 2, condition: policyv1.SyncFailedReason, want: report.ReasonUncountable},
	} {
		budget := &eviction.Budget{Spec: tc.spec, Status: policyv1.PodDisruptionBudgetStatus{
			ExpectedPods: tc.expected, DesiredHealthy: tc.desired,
			Conditions: []metav1.Condition{{Type: policyv1.DisruptionAllowedCondition, Reason: tc.condition}},
		}}
		if got := OfBudget(cluster.New(time.Time{}), budget, nil, nil).Refusal.Cause; got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}

func TestWhichNodesAreDeparting(t *testing.T) {
	for node, want := range map[string]bool{
		"":                              false,
		", spec: {unschedulable: true}": false,
		", down: true":                  true,
		", spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]}": true,
	} {
		state := clustertest.State(t, "{kind: Node, name: n1"+node+"}")
		if got := departing(state.Nodes.Get("", "n1")); got != want {
			t.Errorf("n1%s: got %t", node, got)
		}
	}
}

func TestWhichStuckPodsMayRunOn(t *testing.T) {
	const stuck = "pods: [{node: n1, terminating: true}]"
	for _, tc := range []struct {
		name, workload string
		want           bool
	}{
		{"a replica has been replaced already", "kind: Deployment, " + stuck, true},
		{"one that is not being deleted", "kind: Deployment, pods: [n1]", false},
		{"a StatefulSet would run it twice", "kind: StatefulSet, " + stuck, false},
		{"Recreate waits for it", "kind: Deployment, spec: {strategy: {type: Recreate}}, " + stuck, false},
		{"it has a claim", "kind: Deployment, template: {claim: data}, " + stuck, false},
		{"it is kept apart from its like", "kind: Deployment, template: {apart: {by: zone, app: web}}, " + stuck, false},
		{"a finalizer holds it", "kind: Deployment, pods: [{node: n1, terminating: true, metadata: {finalizers: [a.io/b]}}]", false},
	} {
		state := clustertest.State(t, "{kind: Node, name: n1}", "{name: web, "+tc.workload+"}")
		if got := (Blocker{state: state}).mayRunOn(state.Pods.Get("default", "web-0")); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
	}
}
