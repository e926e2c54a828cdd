package wire

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

func marshal(t testing.TB, obj cluster.Object) []byte {
	t.Helper()
	message, err := obj.(Message).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// randomObject sets every field that the API has, so a field that the decoders lose will show.
func randomObject(kind *cluster.Kind, seed int64) cluster.Object {
	obj := kind.New()
	randfill.NewWithSeed(seed).NilChance(0.3).NumElements(1, 2).Funcs(
		func(q *apiresource.Quantity, c randfill.Continue) {
			*q = *apiresource.NewMilliQuantity(c.Int63n(9000), apiresource.DecimalSI)
		},
		func(*runtime.RawExtension, randfill.Continue) {},
	).Fill(obj)
	return obj
}

func TestOnlyAControllerThatIsBehindKeepsTheTimeOfItsChange(t *testing.T) {
	changed := metav1.Unix(1000, 0)
	for observed, want := range map[int64]time.Time{1: changed.Time, 2: {}} {
		deployment := &appsv1.Deployment{Status: appsv1.DeploymentStatus{ObservedGeneration: observed}}
		deployment.Generation = 2
		deployment.ManagedFields = []metav1.ManagedFieldsEntry{{Time: &changed, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`)}}
		decoded, err := NewDecoder(cluster.Deployment.GroupVersionKind, WithoutLastApplied)(marshal(t, deployment))
		if err != nil {
			t.Fatal(err)
		}
		if got := cluster.ChangedAt(decoded); !got.Equal(want) {
			t.Errorf("with generation %d observed, the time is %v, want %v", observed, got, want)
		}
	}
}

func replica(n int) *corev1.Pod {
	token := fmt.Sprint("kube-api-access-", n)
	created := metav1.Unix(int64(n), 0)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: fmt.Sprint("web-", n), Namespace: "shop", Labels: map[string]string{"app": "web"}, CreationTimestamp: created,
		OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web"}},
		Annotations:     map[string]string{"cni.example/address": fmt.Sprint(n), corev1.PodDeletionCost: "5"},
		ManagedFields:   []metav1.ManagedFieldsEntry{{Time: &created, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:nodeName":{}}}`)}},
	}}
	pod.Spec = corev1.PodSpec{
		NodeName: fmt.Sprint("node-", n), Hostname: pod.Name, Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}},
		Volumes: []corev1.Volume{{Name: token, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{}}}},
		Containers: []corev1.Container{{
			Name: "web", Env: []corev1.EnvVar{{Name: "ID", Value: pod.Name}}, VolumeMounts: []corev1.VolumeMount{{Name: token}},
		}},
	}
	pod.Status = corev1.PodStatus{
		Conditions: []corev1.PodCondition{{Type: corev1.PodInitialized, Status: "True"}, {Type: corev1.ContainersReady, Status: "False"}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: "web", ContainerID: pod.Name, RestartCount: int32(n), Resources: &corev1.ResourceRequirements{},
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: created}},
		}},
	}
	return pod
}

// checkAgainstPlain compares decode with the generated decoder followed by Prune.
func checkAgainstPlain(t *testing.T, kind *cluster.Kind, decode Decoder, message []byte) cluster.Object {
	t.Helper()
	want := kind.New()
	if err := want.(Message).Unmarshal(message); err != nil {
		t.Fatal(err)
	}
	cluster.Prune(want)
	got, err := decode(message)
	if err != nil || !equality.Semantic.DeepEqual(want, got) {
		t.Fatalf("%s: %v (-plain +tuned):\n%s", kind.Kind, err, cmp.Diff(want, got))
	}
	return got
}

func TestTunedDecodersAgreeWithPlainOnes(t *testing.T) {
	for _, kind := range cluster.Kinds() {
		decode := NewDecoder(kind.GroupVersionKind, AllMetadata)
		seeds := int64(5)
		if kind == cluster.Pod {
			seeds = 200
		}
		for seed := range seeds {
			checkAgainstPlain(t, kind, decode, marshal(t, randomObject(kind, seed/2))) // twice, for what is shared
		}
	}
}

func TestAlikePodsShareTheirParts(t *testing.T) {
	decode := NewDecoder(cluster.Pod.GroupVersionKind, WithoutManagedFields)
	read := func(pod *corev1.Pod) *corev1.Pod {
		return checkAgainstPlain(t, cluster.Pod, decode, marshal(t, pod)).(*corev1.Pod)
	}
	elsewhere := replica(3)
	elsewhere.Namespace = "other"
	a := read(replica(1))
	b := read(replica(2))
	c := read(elsewhere)
	if &a.Spec.Containers[0] != &b.Spec.Containers[0] || a.Spec.Affinity != b.Spec.Affinity || &a.OwnerReferences[0] != &b.OwnerReferences[0] ||
		a.Status.ContainerStatuses[0].Resources != b.Status.ContainerStatuses[0].Resources {
		t.Error("replicas do not share their parts")
	}
	if a.Spec.Affinity == c.Spec.Affinity {
		t.Error("affinity is shared between namespaces")
	}
	if !cluster.CreatedWithNodeName(b) {
		t.Error("what managedFields showed was lost")
	}
}

func TestPodsThatDifferShareWhatDoesNot(t *testing.T) {
	decode := NewDecoder(cluster.Pod.GroupVersionKind, WithoutManagedFields)
	read := func(n int) *corev1.Pod {
		pod := replica(n)
		container := &pod.Spec.Containers[0]
		pod.Labels["index"] = fmt.Sprint(n)
		container.Image = fmt.Sprint("web:", n)
		container.Ports = []corev1.ContainerPort{{ContainerPort: 80}}
		container.Resources = corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: *apiresource.NewQuantity(int64(n), apiresource.DecimalSI)},
			Limits:   corev1.ResourceList{corev1.ResourceCPU: apiresource.MustParse("9")},
		}
		pod.Status.ContainerStatuses[0].AllocatedResources = container.Resources.Requests
		return checkAgainstPlain(t, cluster.Pod, decode, marshal(t, pod)).(*corev1.Pod)
	}
	same := func(a, b corev1.ResourceList) bool {
		return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
	}
	a := read(1)
	b := read(2)
	first := a.Spec.Containers[0]
	second := b.Spec.Containers[0]
	if &first.Ports[0] != &second.Ports[0] || &a.OwnerReferences[0] != &b.OwnerReferences[0] || !same(first.Resources.Limits, second.Resources.Limits) ||
		!same(first.Resources.Requests, a.Status.ContainerStatuses[0].AllocatedResources) {
		t.Error("equal parts are not shared")
	}
	if first.Image != "web:1" || a.Labels["index"] != "1" || first.Resources.Requests.Cpu().Value() != 1 {
		t.Errorf("the second pod changed the first: %v", a)
	}
}

func TestFieldsOfANewerServerAreTolerated(t *testing.T) {
	unknown := protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "new")
	message := slices.Clone(unknown)
	for f := range fieldsOf(marshal(t, replica(1))) {
		message = protowire.AppendBytes(protowire.AppendTag(message, f.number, protowire.BytesType), slices.Concat(unknown, f.value))
	}
	checkAgainstPlain(t, cluster.Pod, NewDecoder(cluster.Pod.GroupVersionKind, WithoutManagedFields), message)
}

// FuzzDecoders wants no panic on any bytes, and agreement on whatever a server could send.
func FuzzDecoders(f *testing.F) {
	kinds := []*cluster.Kind{cluster.Pod, cluster.Node, cluster.ReplicaSet}
	f.Add(marshal(f, replica(1)))
	for _, kind := range kinds {
		f.Add(marshal(f, randomObject(kind, 1)))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, kind := range kinds {
			_, _ = NewDecoder(kind.GroupVersionKind, WithoutManagedFields)(message)
			if obj := kind.New(); obj.(Message).Unmarshal(message) == nil && !repeatsAVolumeName(obj) {
				checkAgainstPlain(t, kind, NewDecoder(kind.GroupVersionKind, AllMetadata), marshal(t, obj))
			}
		}
	})
}

// repeatsAVolumeName finds a pod that no server would store.
func repeatsAVolumeName(obj cluster.Object) bool {
	pod, isPod := obj.(*corev1.Pod)
	if !isPod {
		return false
	}
	names := map[string]bool{}
	for _, volume := range pod.Spec.Volumes {
		names[volume.Name] = true
	}
	return len(names) < len(pod.Spec.Volumes)
}
