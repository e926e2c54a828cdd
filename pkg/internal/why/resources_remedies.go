package why

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// lower caps each container's request so that the pod fits in free, and again at a half and a
// quarter of that, for when several replicas need the room.
func (in *inspector) lower(name corev1.ResourceName, free, offered int64) []remedy {
	need, step := in.requests.Of(name), int64(1)
	switch {
	case name == corev1.ResourceCPU:
		step = 10
	case name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage:
		step = mebibyte
	case name == corev1.ResourcePods || inBytes(name):
		return nil
	}
	totalAt := func(ceiling int64) int64 {
		pod := &corev1.Pod{Spec: *in.pod.Spec.DeepCopy()}
		in.capRequests(&pod.Spec, name, ceiling)
		return scheduling.Requests(pod).Of(name)
	}
	var remedies []remedy
	for _, room := range []int64{free, free / 2, free / 4} {
		ceiling := step * int64(sort.Search(int(need/step)+1, func(i int) bool { return totalAt(int64(i)*step) > room })-1)
		// A pod is unlikely to work on a sliver of its request, unless that was a slip of the unit.
		if ceiling <= 0 || totalAt(ceiling) < need/4 && (need <= offered || len(remedies) > 0) {
			break
		}
		cost := "it may run short of " + string(name)
		if name == corev1.ResourceMemory {
			cost = "it may be evicted or killed when memory runs short"
		}
		remedies = append(remedies, remedy{
			invasiveness: lowerRequest + invasiveness(len(remedies)), costs: []string{cost},
			summary: fmt.Sprintf("lower the %s request from %s to %s", name, amountWords(name, need), amountWords(name, totalAt(ceiling))),
			editPod: func(spec *corev1.PodSpec) { in.capRequests(spec, name, ceiling) },
		})
	}
	return remedies
}

// capRequests goes by the pod's own requests, since its template may leave them to limits or a LimitRange.
func (in *inspector) capRequests(spec *corev1.PodSpec, name corev1.ResourceName, ceiling int64) {
	limit := func(target, actual *corev1.ResourceRequirements) {
		if target == nil || actual == nil || scheduling.AmountsOf(actual.Requests).Of(name) <= ceiling {
			return
		}
		if target.Requests == nil {
			target.Requests = corev1.ResourceList{}
		}
		target.Requests[name] = quantity(name, ceiling)
		// An extended resource's limit must equal its request.
		if _, limited := target.Limits[name]; limited && strings.Contains(string(name), "/") {
			target.Limits[name] = target.Requests[name]
		}
	}
	limit(spec.Resources, in.pod.Spec.Resources)
	actual := slices.Concat(in.pod.Spec.InitContainers, in.pod.Spec.Containers)
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if j := slices.IndexFunc(actual, func(c corev1.Container) bool { return c.Name == containers[i].Name }); j >= 0 {
				limit(&containers[i].Resources, &actual[j].Resources)
			}
		}
	}
}
