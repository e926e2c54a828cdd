package spread

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var workloadKinds = workload.Kinds()

// subjectFinder finds the Services and workloads in question, and holds the indexes that their checks share.
type subjectFinder struct {
	q         *question.Question
	exam      *diagnose.Examiner
	nodes     *nodeIndex
	index     *selectors.Index
	workloads *workload.Index
	// before holds the endpoints as they were before any what-if.
	endpoints, before *endpoints.Endpoints
}

func newSubjectFinder(q *question.Question) *subjectFinder {
	exam := diagnose.NewExaminer(q.World, q.WhatIf, q.Shell)
	serving := exam.Services.Endpoints()
	return &subjectFinder{
		q: q, exam: exam, nodes: newNodeIndex(q.State), index: serving.Selectors(), workloads: exam.Index,
		endpoints: serving, before: endpoints.New(q.Before),
	}
}

// find returns a subject for each target, or in an audit for everything. A pod stands for its workload.
func (f *subjectFinder) find() ([]*subject, error) {
	if isAudit(f.q) {
		return f.everything(), nil
	}
	var refs []report.Ref
	for _, ref := range f.q.Scope.Targets {
		if pod, isPod := cmp.Or(f.q.State.Get(ref), f.q.Before.Get(ref)).(*corev1.Pod); isPod {
			ref = f.workloads.RootOwner(pod)
		}
		kind := cluster.KindNamed(cluster.GroupKind(ref))
		if kind == cluster.Service || kind == cluster.Pod || slices.Contains(workloadKinds, kind) ||
			len(f.workloads.Pods(ref)) > 0 {
			refs = append(refs, ref)
		} else if f.q.State.Sources[ref] == "" {
			return nil, fmt.Errorf("%s has no pods to spread; ask about a Service or a workload", phrase.Short(ref))
		}
	}
	return lists.Map(lists.Distinct(refs), f.subject), nil
}

func (f *subjectFinder) everything() (subjects []*subject) {
	scope := f.q.Scope
	refs := map[report.Ref]bool{}
	for _, kind := range []*cluster.Kind{cluster.Service, cluster.Deployment, cluster.StatefulSet, cluster.DaemonSet} {
		for _, obj := range f.q.State.List(kind.GroupKind(), scope.Namespace) {
			if kind == cluster.Service || metav1.GetControllerOfNoCopy(obj) == nil {
				refs[cluster.RefOf(obj)] = true
			}
		}
	}
	for _, pod := range f.q.State.Pods.In(scope.Namespace) {
		if rootOwner := f.workloads.RootOwner(pod); cluster.Active(pod) && (!cluster.Pod.Is(rootOwner) || f.hasRules(pod)) {
			refs[rootOwner] = true
		}
	}
	selected := func(m member) bool { return m.Pod != nil && scope.Selects(m.Pod.Labels) }
	for _, ref := range slices.SortedFunc(maps.Keys(refs), cluster.CompareRefs) {
		if len(f.q.Audited) > 0 && !slices.Contains(f.q.Audited, ref.Namespace) {
			continue
		}
		if s := f.subject(ref); scope.Selector == nil || slices.ContainsFunc(s.members, selected) {
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// hasRules reports whether a pod without a controller has anything that an audit checks.
func (f *subjectFinder) hasRules(pod *corev1.Pod) bool {
	return len(pod.Spec.TopologySpreadConstraints)+len(antiAffinityOf(pod))+len(f.index.Budgets(pod)) > 0
}

func (f *subjectFinder) subject(ref report.Ref) *subject {
	state := f.q.State
	s := &subject{Spread: report.Spread{Object: ref}}
	s.label = phrase.Short(ref)
	if isAudit(f.q) {
		s.label = phrase.ShortFrom(f.q.Scope.Namespace, ref)
	}
	obj := state.Get(ref)
	if service, isService := obj.(*corev1.Service); isService {
		s.service = service
		s.members = f.endpoints.Backends(s.service)
	}
	for _, pod := range slices.DeleteFunc(f.workloads.Pods(ref), cluster.Finished) {
		s.members = append(s.members, member{Pod: pod, Node: pod.Spec.NodeName, Ready: state.Serving(pod)})
	}
	var pods []*corev1.Pod
	for _, m := range s.members {
		if m.Pod != nil {
			pods = append(pods, m.Pod)
		}
	}
	s.replicas = lists.Filter(pods, cluster.Active)
	s.Pods = lists.Count(s.members, isReplica)
	s.Ready = lists.Count(s.members, isReady)
	s.EndpointsOnly = s.Pods > 0 && len(s.replicas) == 0
	s.PodsUnknown = s.Pods == 0 && !state.Knows(cluster.Pod, ref.Namespace)
	if reported := cluster.StatusOf(obj); s.PodsUnknown && reported.Reported {
		s.ReportedReady = &reported.Ready
	}
	s.revisions = f.revisionsOf(s.replicas)
	for _, r := range s.revisions {
		s.owners = append(s.owners, r.owner)
		if i := slices.IndexFunc(r.pods, f.q.World.Predicted); i >= 0 {
			s.Predicted = true
			s.Unread = lists.Distinct(s.Unread, f.q.World.Scheduler().UnreadInputs(r.pods[i]))
		}
	}
	if s.service != nil {
		s.Wanted = f.workloads.WantedAmong(pods) + len(s.members) - len(pods)
		for _, share := range f.workloads.Shares(f.index.Pods(s.service)) {
			s.Wanted += f.exam.Observer.Missed(share.Workload, share.Pods)
		}
		f.addDisplaced(s)
	} else {
		s.Wanted, _ = f.workloads.Wanted(ref)
		s.Wanted += f.exam.Observer.Missed(ref, f.workloads.Pods(ref))
		if obj != nil {
			s.owners = append(s.owners, state.RootOwner(obj))
		}
	}
	slices.SortFunc(s.owners, cluster.CompareRefs)
	s.owners = slices.Compact(s.owners)
	f.describeIntent(s)
	return s
}

// addDisplaced adds what a Service had before nodes were lost or drained: the workloads of its pods, and among the
// pods that it wants, those that nothing replaces.
func (f *subjectFinder) addDisplaced(s *subject) {
	if !f.q.Disrupted() {
		return
	}
	var gone []string
	for _, pod := range f.before.Selectors().Pods(s.service) {
		s.owners = append(s.owners, f.q.Before.RootOwner(pod))
		if cluster.Active(pod) && metav1.GetControllerOfNoCopy(pod) == nil && f.q.State.Get(cluster.RefOf(pod)) == nil {
			gone = append(gone, pod.Name)
		}
	}
	s.Wanted += len(gone)
	if len(gone) > 0 {
		s.note("No controller replaces %s.", phrase.Few(gone))
	}
}

func (f *subjectFinder) revisionsOf(pods []*corev1.Pod) []*revision {
	type identity struct {
		controller report.Ref
		revision   string
	}
	identify := func(pod *corev1.Pod) identity {
		id := identity{f.q.State.ControllerRef(pod), pod.Labels[appsv1.ControllerRevisionHashLabelKey]}
		if !slices.ContainsFunc(workloadKinds, func(kind *cluster.Kind) bool { return kind.Is(id.controller) }) {
			// No template is known to make these pods alike.
			id.revision = kubectl.JSON(nodeRulesOf(f.q.State, pod)) + kubectl.JSON(pod.Spec.TopologySpreadConstraints) +
				kubectl.JSON(antiAffinityOf(pod))
		}
		return id
	}
	pods = slices.Clone(pods)
	slices.SortStableFunc(pods, func(x, y *corev1.Pod) int {
		return y.CreationTimestamp.Compare(x.CreationTimestamp.Time)
	})
	return lists.Map(lists.Group(pods, identify), func(alike []*corev1.Pod) *revision {
		return &revision{f.workloads.RootOwner(alike[0]), alike}
	})
}
