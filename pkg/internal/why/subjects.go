package why

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// subjects returns the targets, or else every workload and lone pod in scope, by name.
func subjects(exam *diagnose.Examiner, q *question.Question) (workloads []*diagnose.Workload) {
	scope := q.Scope
	state := exam.State
	index := exam.Services.Endpoints().Selectors()
	for _, target := range scope.Targets {
		if service, isService := state.Get(target).(*corev1.Service); isService {
			var podless []report.Ref
			if state.Knows(cluster.Pod, service.Namespace) {
				podless = lists.Map(exam.Services.Podless(service), func(ref report.Ref) report.Ref { return state.RootOwner(state.Get(ref)) })
			}
			workloads = append(workloads, byWorkload(exam, index.Pods(service), podless)...)
			if d := exam.Services.DeadEnd(service, diagnose.DeadEndOptions{Asked: true}); d != nil {
				workloads = append(workloads, byWorkload(exam, d.Pods, d.Workloads)...)
			}
		} else {
			workloads = append(workloads, exam.Workload(target, exam.Index.Pods(target)))
		}
	}
	if len(scope.Targets) > 0 {
		return lists.DistinctBy(workloads, func(w *diagnose.Workload) report.Ref { return w.Ref })
	}
	var controllers []report.Ref
	for _, kind := range workload.Kinds() {
		for _, obj := range state.List(kind.GroupKind(), scope.Namespace) {
			template := cluster.SpecOf(obj).Template
			hasStatus := cluster.StatusOf(obj).Reported || cluster.SpecOf(obj).Finished
			if template != nil && scope.Selects(template.Labels) && (state.Knows(cluster.Pod, obj.GetNamespace()) || hasStatus) {
				controllers = append(controllers, state.RootOwner(obj))
			}
		}
	}
	if scope.Selector == nil {
		controllers = append(controllers, exam.Queues.Held(scope.Namespace)...)
	}
	return byWorkload(exam, q.PodsIn(state), controllers)
}

// byWorkload returns each workload that pods belong to, and each of others.
func byWorkload(exam *diagnose.Examiner, pods []*corev1.Pod, others []report.Ref) []*diagnose.Workload {
	members := map[report.Ref][]*corev1.Pod{}
	for _, ref := range others {
		members[ref] = nil
	}
	for _, pod := range pods {
		rootOwner := exam.Index.RootOwner(pod)
		members[rootOwner] = append(members[rootOwner], pod)
	}
	return lists.Map(slices.SortedFunc(maps.Keys(members), cluster.CompareRefs), func(rootOwner report.Ref) *diagnose.Workload {
		return exam.Workload(rootOwner, members[rootOwner])
	})
}

func isBatch(w *diagnose.Workload) bool { return cluster.Job.Is(w.Ref) || cluster.CronJob.Is(w.Ref) }
