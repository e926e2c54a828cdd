package diff

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

type effect struct {
	report.Impact
	causes []*change
}

// census tells how the workloads and Services of one state stand.
type census struct {
	state     *cluster.State
	workloads *workload.Index
	endpoints *endpoints.Endpoints
	observer  *status.Observer
}

func newCensus(state *cluster.State) census {
	index := workload.NewIndex(state)
	return census{state, index, endpoints.New(state), status.NewObserver(state, index)}
}

// subjects names the Services and the top workloads of a namespace.
func (c census) subjects(namespace string) []report.Ref {
	refs := cluster.RefsOf(c.state.Services.In(namespace))
	for _, kind := range workload.Kinds() {
		for _, obj := range c.state.List(kind.GroupKind(), namespace) {
			refs = append(refs, c.state.RootOwner(obj))
		}
	}
	return append(refs, lists.Map(c.state.Pods.In(namespace), c.workloads.RootOwner)...)
}

func (c census) pods(ref report.Ref) []*corev1.Pod {
	if service, isService := c.state.Get(ref).(*corev1.Service); isService {
		reached := func(pod *corev1.Pod) bool { return endpoints.Reaches(service, pod) }
		return lists.Filter(c.endpoints.Selectors().Pods(service), reached)
	}
	return c.workloads.Pods(ref)
}

// starting reports whether a pod is still starting, so that it is no loss that it does not serve yet.
func (c census) starting(pod *corev1.Pod) bool {
	return c.observer.Pod(pod).Passing.Reason == report.ReasonStarting
}

func (c census) troubled(ref report.Ref) []*corev1.Pod {
	return lists.Except(c.pods(ref), func(pod *corev1.Pod) bool {
		leaving := pod.DeletionTimestamp != nil && !c.state.Overdue(pod) && !c.state.NodeDown(pod.Spec.NodeName)
		return cluster.Finished(pod) || leaving || c.state.Serving(pod) || c.starting(pod)
	})
}

func (c census) health(ref report.Ref) (h report.Health) {
	if service, isService := c.state.Get(ref).(*corev1.Service); isService {
		h.Ready = lists.Count(c.endpoints.Backends(service), func(b endpoints.Backend) bool { return b.Serves(service) })
		h.Down = h.Ready == 0
		if h.Down {
			h.States = c.endpoints.States(c.troubled(ref))
		}
		return h
	}
	replicas := c.workloads.Replicas(ref)
	replicas.Wanted += c.observer.Missed(ref, c.pods(ref))
	troubled := c.troubled(ref)
	well := lists.Count(c.pods(ref), func(pod *corev1.Pod) bool { return c.state.Serving(pod) || c.starting(pod) })
	return report.Health{
		Ready: replicas.Ready, Wanted: replicas.Wanted, Missing: max(replicas.Wanted-well, 0),
		Waiting: lists.Count(troubled, cluster.Waiting), States: c.endpoints.States(troubled),
	}
}

// worse is false of a Service that comes or goes, since then it has no endpoint to lose.
func worse(before, after report.Health) bool {
	stuck := func(h report.Health) (pods int) {
		for _, count := range h.States {
			pods += count
		}
		return pods
	}
	if before.Down || after.Down {
		return before.Ready > 0 && after.Down
	}
	if after.Missing == before.Missing {
		return after.Waiting > before.Waiting || stuck(after) > stuck(before)
	}
	// A pod that was starting, and is no further now, has only grown older.
	noFurther := after.Ready == before.Ready && after.Wanted == before.Wanted && after.Waiting == before.Waiting
	return after.Missing > before.Missing && !noFurther
}

func (c *comparison) findEffects() (effects []*effect) {
	was := newCensus(c.before)
	is := newCensus(c.after)
	for _, namespace := range c.touchedNamespaces() {
		for _, ref := range lists.Distinct(was.subjects(namespace), is.subjects(namespace)) {
			e := &effect{Impact: report.Impact{Object: ref, Before: was.health(ref), After: is.health(ref)}}
			e.Worse = worse(e.Before, e.After)
			if e.Worse || worse(e.After, e.Before) {
				e.Time = c.timeOf(e, is)
				effects = append(effects, e)
			}
		}
	}
	slices.SortStableFunc(effects, func(a, b *effect) int {
		x := a.worst()
		y := b.worst()
		return cmp.Or(lists.TrueFirst(a.Worse, b.Worse), lists.TrueFirst(x.Down, y.Down),
			lists.TrueFirst(!cluster.DaemonSet.Is(a.Object), !cluster.DaemonSet.Is(b.Object)),
			lists.TrueFirst(x.Ready == 0, y.Ready == 0), y.Missing-x.Missing, cluster.CompareRefs(a.Object, b.Object))
	})
	return effects
}

func (e *effect) worst() report.Health {
	if e.Worse {
		return e.After
	}
	return e.Before
}

// touchedNamespaces leaves out those that a watch has not touched, which share their objects in both states.
func (c *comparison) touchedNamespaces() []string {
	changed := sets.New[string]()
	all := sets.New(c.before.Pods.Namespaces()...).Insert(c.after.Pods.Namespaces()...)
	everywhere := slices.ContainsFunc(c.changes, (*change).movesNodes)
	for _, ch := range c.changes {
		changed.Insert(ch.Objects[0].Namespace)
	}
	return lists.Filter(sets.List(all.Union(changed).Delete("")), func(in string) bool {
		same := slices.Equal(c.before.Pods.In(in), c.after.Pods.In(in)) &&
			slices.Equal(c.before.EndpointSlices.In(in), c.after.EndpointSlices.In(in))
		return (c.namespace == "" || in == c.namespace) && c.bothKnow(cluster.Pod, in) &&
			(everywhere || changed.Has(in) || !same)
	})
}

// timeOf is when the first pod ceased to serve, or began to again. A Service goes down with its last.
func (c *comparison) timeOf(e *effect, is census) (at metav1.Time) {
	pods := is.troubled(e.Object)
	if !e.Worse {
		pods = lists.Filter(is.pods(e.Object), c.after.Serving)
	}
	for _, pod := range pods {
		since := pod.CreationTimestamp
		if ready := cluster.PodCondition(pod, corev1.PodReady); ready != nil {
			since = ready.LastTransitionTime
		}
		since = c.within(since)
		if !e.After.Down {
			at = earliest(at, since)
		} else if at.Before(&since) && (!cluster.Waiting(pod) || at.IsZero()) {
			at = since
		}
	}
	return at
}
