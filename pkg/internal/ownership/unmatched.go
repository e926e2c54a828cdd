package ownership

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// maxHints bounds the searches for a near match in a namespace, since each reads all of it.
const maxHints = 50

func (a *audit) mayHint() bool {
	a.hints++
	return a.hints <= maxHints
}

// unmatched reports the Services, budgets and policies that select nothing, and the autoscalers without a target.
func (a *audit) unmatched() []report.Finding {
	m := a.matches
	var unread []string
	for _, kind := range podSourceKinds {
		if !a.state.Knows(kind, m.namespace) {
			unread = append(unread, kind.Resource)
		}
	}
	var findings []report.Finding
	running := m.runningSamples()
	for _, s := range m.selectors {
		if target, isAutoscaler := m.scaleTarget(s); isAutoscaler {
			findings = append(findings, a.missingTarget(s.object, target)...)
			continue
		}
		manualEndpoints := s.is(cluster.Service) && selectors.None(s.selector)
		if !s.is(consumerKinds...) || manualEndpoints {
			continue
		}
		if slices.ContainsFunc(s.sets, func(p *podSet) bool { return !p.leaving }) {
			findings = append(findings, a.selectsLeftovers(s, running)...)
			continue
		}
		workloads := lists.Map(s.sets, workloadOf)
		objects := lists.Distinct([]report.Ref{s.ref}, workloads)
		switch {
		case !a.focus.has(objects...) || selectsUnlisted(m, s.selector) || a.awaitsOperator(s):
		case len(unread) == 0:
			findings = append(findings, a.selectsNothing(s, objects))
		case a.state.Knows(cluster.Pod, m.namespace):
			a.gaps.add(resourceOf(s.ref),
				fmt.Sprintf("%s selects no pod, but may select a template among the unread %s",
					phrase.ShortFrom(a.gaps.namespace, s.ref), phrase.And(unread)))
		}
	}
	return findings
}

// selectsUnlisted reports whether selector matches pods that no set stands for: a StatefulSet's pod,
// by name or index, that is yet to be made, or those of a manifest that is refused for now.
func selectsUnlisted(m *matches, selector labels.Selector) bool {
	for _, manifest := range m.manifests.refused {
		if manifest.Object.GetNamespace() == m.namespace && selector.Matches(podLabels(manifest.Object, 0)) {
			return true
		}
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if key := requirement.Key(); key != appsv1.StatefulSetPodNameLabel && key != appsv1.PodIndexLabel {
			continue
		}
		for _, value := range requirement.ValuesUnsorted() {
			if statefulSetMakes(m, selector, value) {
				return true
			}
		}
	}
	return false
}

// statefulSetMakes reports whether a StatefulSet is to have a pod, with this name or index, that selector matches.
func statefulSetMakes(m *matches, selector labels.Selector, nameOrIndex string) bool {
	name, ordinal := workload.SplitOrdinal(nameOrIndex)
	return slices.ContainsFunc(m.state.StatefulSets.In(m.namespace), func(set *appsv1.StatefulSet) bool {
		if name != "" && name != set.Name {
			return false
		}
		nth := ordinal - workload.FirstOrdinal(set)
		count := cluster.SpecOf(set).Replicas
		return nth >= 0 && (nth < count || count == 0) && selector.Matches(podLabels(set, nth))
	})
}

var idleEffects = map[*cluster.Kind]string{
	cluster.Service:             "has no endpoints",
	cluster.PodDisruptionBudget: "protects nothing",
	cluster.NetworkPolicy:       "applies to nothing",
}

func (a *audit) selectsNothing(s *podSelector, objects []report.Ref) report.Finding {
	cause := fmt.Sprintf("No pod or template matches %s.", s.written())
	remedy := "Correct the selector, or delete the object if its workload is gone."
	switch {
	case selectors.None(s.selector):
		cause = "It has no valid selector, so it selects no pods."
		remedy = "Give it the selector of the workload that it is for."
	case s.selector.Empty():
		cause = "It is for every pod, but the namespace has no pod or template."
		remedy = "Check that this is the right namespace. It will apply to workloads that are added later."
	case len(objects) > 1:
		cause = fmt.Sprintf("Once %s has rolled out, no pod matches %s.", few(objects[1:]), s.written())
		remedy = "Change the selector together with the template, or remove the changing label from the selector."
	}
	if a.mayHint() {
		cause += closest(a.matches.sets, s.selector)
	}
	return a.idleFinding(s, cause, remedy, objects)
}

// selectsLeftovers reports a Service that selects only templates which are scaled to zero, while its real pods run.
func (a *audit) selectsLeftovers(s *podSelector, running []*corev1.Pod) []report.Finding {
	service, isService := s.object.(*corev1.Service)
	if !isService || slices.ContainsFunc(s.sets, func(p *podSet) bool { return p.template == nil }) {
		return nil
	}
	idle := lists.Map(s.sets, func(p *podSet) report.Ref { return cluster.RefOf(p.template) })
	pod := endpoints.RealPod(a.state, service, idle, running)
	if pod == nil {
		return nil
	}
	rootOwner := a.state.RootOwner(pod)
	objects := lists.Distinct([]report.Ref{s.ref, rootOwner}, idle)
	if !a.focus.has(objects...) {
		return nil
	}
	cause := fmt.Sprintf("Only %s, scaled to zero, matches %s. The pods that run are those of %s, which have %s.",
		few(idle), s.written(), phrase.Short(rootOwner), valuesOf(selectors.Unmet(s.selector, pod.Labels), pod.Labels))
	return []report.Finding{a.idleFinding(s, cause, "If it is meant for "+phrase.Short(rootOwner)+", correct the selector.", objects)}
}

// runningSamples returns one active pod of each set that may serve.
func (m *matches) runningSamples() (pods []*corev1.Pod) {
	for _, set := range m.sets {
		if !slices.ContainsFunc(set.owners, cluster.Job.Is) {
			pods = append(pods, lists.First(set.staying(cluster.Active), 1)...)
		}
	}
	return pods
}

func (a *audit) idleFinding(s *podSelector, cause, remedy string, objects []report.Ref) report.Finding {
	finding := diagnose.SelectsNothing(s.ref, idleEffects[cluster.KindOf(s.object)], cause, remedy, objects...)
	if s.selector.Empty() {
		return finding
	}
	return a.mendBy(finding, s.object)
}

// closest names a workload that fails only one part of selector, if that is likely to be the one
// meant: it meets another part, or its label differs by a typo.
func closest(sets []*podSet, selector labels.Selector) string {
	requirements, _ := selector.Requirements()
	hint := ""
	for _, set := range sets {
		missed := selectors.Unmet(selector, set.labels)
		if len(missed) != 1 || set.leaving {
			continue
		}
		value, has := set.labels[missed[0].Key()]
		_, typo := phrase.Nearest(value, missed[0].ValuesUnsorted())
		text := func() string {
			return fmt.Sprintf(" Closest is %s, which has %s.",
				phrase.Short(set.workload), valuesOf(missed, set.labels))
		}
		if has && typo {
			return text()
		}
		if hint == "" && len(requirements) > 1 {
			hint = text()
		}
	}
	return hint
}
