package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// samples are one pod of each controller in a namespace, and each that has none. Each is active, or else lost and not
// replaced, or else one that its controller fails to make. A Job's do not serve.
// They are indexed, since a namespace may have thousands of Services that select nothing.
type samples struct {
	pods []*corev1.Pod
	// byValue and byName hold places in pods: by the value of any label, and by the base name of the workload.
	byValue, byName map[string][]int
	values          phrase.Typos
}

func (s *Services) samplesIn(namespace string) *samples {
	return s.samples.Get(namespace, func() *samples {
		state := s.exam.State
		pods := lists.Filter(state.Pods.In(namespace), func(pod *corev1.Pod) bool {
			return !cluster.Job.Is(state.ControllerRef(pod)) && (cluster.Active(pod) || s.exam.Observer.Pod(pod).Troubled())
		})
		slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return lists.TrueFirst(cluster.Active(a), cluster.Active(b)) })
		pods = append(pods, s.unmadePods(namespace)...)
		all := &samples{byValue: map[string][]int{}, byName: map[string][]int{}, values: phrase.Typos{}}
		all.pods = lists.DistinctBy(pods, func(pod *corev1.Pod) report.Ref {
			return cmp.Or(state.ControllerRef(pod), cluster.RefOf(pod))
		})
		for i, pod := range all.pods {
			name := endpoints.BaseName(s.exam.Index.RootOwner(pod).Name)
			all.byName[name] = append(all.byName[name], i)
			for _, value := range pod.Labels {
				if all.byValue[value] == nil {
					all.values.Add(value)
				}
				all.byValue[value] = append(all.byValue[value], i)
			}
		}
		return all
	})
}

// unmadePods returns a pod from the template of each workload that wants some and has none.
func (s *Services) unmadePods(namespace string) (pods []*corev1.Pod) {
	for _, kind := range workload.Kinds() {
		for _, obj := range s.exam.State.List(kind.GroupKind(), namespace) {
			spec := cluster.SpecOf(obj)
			isTop := cluster.SpecOf(s.exam.State.Controller(obj)).Makes == nil
			if spec.Template != nil && spec.Type != cluster.TypeSchedule && isTop && s.lacksAllPods(cluster.RefOf(obj)) {
				pods = append(pods, workload.PodOf(obj))
			}
		}
	}
	return pods
}

// near returns, in order, at least those that the Service may have been meant for: its namesakes, those that it
// identifies, and those that have every value of its selector or a typo of it.
func (all *samples) near(service *corev1.Service) []*corev1.Pod {
	places := slices.Clone(all.byName[endpoints.BaseName(service.Name)])
	var withValue [][]int
	for key, value := range service.Spec.Selector {
		places = append(places, all.byName[endpoints.BaseName(value)]...)
		if identityKey.MatchString(key) {
			places = append(places, all.byValue[value]...)
		}
		spellings := append(all.values.Of(value), value)
		withValue = append(withValue, lists.FlatMap(spellings, func(spelling string) []int { return all.byValue[spelling] }))
	}
	if len(withValue) > 0 {
		places = append(places, slices.MinFunc(withValue, func(a, b []int) int { return len(a) - len(b) })...)
	}
	slices.Sort(places)
	return lists.Map(slices.Compact(places), func(i int) *corev1.Pod { return all.pods[i] })
}
