package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func replicaSetNamed(name string) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name)}}
}

func podOf(owner *appsv1.ReplicaSet, name string) *corev1.Pod {
	reference := metav1.NewControllerRef(owner, ReplicaSet.GroupVersionKind)
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, OwnerReferences: []metav1.OwnerReference{*reference}}}
}

func TestEachCloneFindsItsOwnControlledPods(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	owners := []*appsv1.ReplicaSet{replicaSetNamed("a"), replicaSetNamed("b"), replicaSetNamed("c")}
	states := []*State{New(time.Time{})}
	for range 3000 {
		state := states[random.IntN(len(states))]
		owner := owners[random.IntN(len(owners))]
		pod := podOf(owner, fmt.Sprint("p", random.IntN(12)))
		switch action := random.IntN(100); {
		case action == 0:
			states = append(states, state.Clone())
		case action < 40:
			state.Delete(RefOf(pod))
		default:
			state.Put(pod)
		}
		want := slices.DeleteFunc(slices.Clone(state.Pods.In("shop")), func(pod *corev1.Pod) bool { return !metav1.IsControlledBy(pod, owner) })
		if got := ControlledBy[*corev1.Pod](state, owner); !slices.Equal(got, want) {
			t.Fatalf("%s controls %v, want %v", owner.Name, Names(got), Names(want))
		}
	}
}

func TestTheNamesOfPodsThatHaveGoneAreForgotten(t *testing.T) {
	const churned = 25_000
	owner := replicaSetNamed("web")
	state := New(time.Time{})
	state.Put(podOf(owner, "stays"))
	for i := range churned {
		pod := podOf(owner, fmt.Sprintf("web-%05d", i))
		state.Put(pod)
		state.Delete(RefOf(pod))
	}
	filed := state.controlled.byController[types.NamespacedName{Namespace: "shop", Name: "web"}][0].names
	if len(filed) > churned/2 {
		t.Errorf("%d of %d names are still filed", len(filed), churned)
	}
	if got := Names(ControlledBy[*corev1.Pod](state, owner)); !slices.Equal(got, []string{"stays"}) {
		t.Errorf("it controls %v", got)
	}
}
