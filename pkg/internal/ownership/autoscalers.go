package ownership

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ambiguousAutoscalers reports autoscalers that share a pod, and those that measure another workload's.
func (a *audit) ambiguousAutoscalers() []report.Finding {
	m := a.matches
	// An autoscaler is off while its target is scaled to zero by hand.
	off := func(s *podSelector) bool {
		autoscaler := s.object.(*autoscalingv2.HorizontalPodAutoscaler)
		return scaledToZero(a.state.Get(a.state.ScaleTarget(autoscaler))) &&
			ptr.Deref(autoscaler.Spec.MinReplicas, 1) != 0
	}
	var shared, strayed []overlap
	for _, set := range m.sets {
		switch autoscalers := slices.DeleteFunc(set.selectedBy(cluster.HorizontalPodAutoscaler), off); {
		case len(autoscalers) == 1:
			target, _ := m.scaleTarget(autoscalers[0])
			if pods := set.staying(m.settled); (len(pods) > 0 || set.coming) && !slices.Contains(set.owners, target) {
				strayed = append(strayed, overlapOf(autoscalers, set, pods))
			}
		// The autoscaler's own check counts finished and terminating pods too.
		case len(autoscalers) > 1 && (len(set.pods) > 0 && !set.leaving || set.coming):
			shared = append(shared, overlapOf(autoscalers, set, set.pods))
		}
	}
	var findings []report.Finding
	stopped := sets.New[*podSelector]()
	for _, o := range merged(shared) {
		findings = append(findings, sharedPods(m, o))
		stopped.Insert(o.selectors...)
	}
	for _, o := range merged(strayed) {
		if !stopped.Has(o.selectors[0]) {
			findings = append(findings, strayPods(m, o))
		}
	}
	return append(findings, reportedAmbiguous(m, stopped)...)
}

func sharedPods(m *matches, o overlap) report.Finding {
	var targets []report.Ref
	for _, s := range o.selectors {
		target, _ := m.scaleTarget(s)
		targets = append(targets, target)
	}
	targets = lists.Distinct(targets)
	cause := fmt.Sprintf("Their targets, %s, %s select %s",
		few(targets), phrase.BothOrAll(len(targets)), workload.DescribeShares(o.shares))
	remedy := "Delete all but one of them, or re-create the targets with selectors that do not overlap."
	if len(targets) == 1 {
		cause = "They have the same target, " + few(targets)
		remedy = "Keep one of them, and list all the metrics in it."
	}
	return ambiguousFinding(
		fmt.Sprintf("%s %s stop scaling.", few(refsOf(o.selectors)), phrase.BothOrAll(len(o.selectors))),
		cause+", and an autoscaler that shares a pod with another does nothing.", remedy, o.objects(targets...)...)
}

func strayPods(m *matches, o overlap) report.Finding {
	autoscaler := o.selectors[0]
	target, _ := m.scaleTarget(autoscaler)
	workloads := lists.Map(o.shares, func(share workload.Share) report.Ref { return share.Workload })
	finding := ambiguousFinding(
		fmt.Sprintf("%s scales %s on the wrong pods' metrics.", phrase.Short(autoscaler.ref), phrase.Short(target)),
		fmt.Sprintf("The target selects %s, which also matches %s.", autoscaler.written(), workload.DescribeShares(o.shares)),
		fmt.Sprintf("Change the labels of %s, or re-create %s with a narrower selector.",
			few(workloads), phrase.Short(target)),
		o.objects(target)...)
	finding.Severity = report.Warning
	return finding
}

func ambiguousFinding(effect, cause, remedy string, objects ...report.Ref) report.Finding {
	return report.AmbiguousAutoscaler.Explained(effect, cause, remedy, objects...)
}

// reportedAmbiguous takes an autoscaler's word for a conflict that a custom kind's unread selector may hide.
func reportedAmbiguous(m *matches, stopped sets.Set[*podSelector]) []report.Finding {
	autoscalers := m.state.HorizontalPodAutoscalers.In(m.namespace)
	custom := slices.ContainsFunc(autoscalers, func(a *autoscalingv2.HorizontalPodAutoscaler) bool {
		return cluster.KindNamed(cluster.GroupKind(m.state.ScaleTarget(a))) == nil
	})
	if !custom || len(autoscalers) < 2 {
		return nil
	}
	var findings []report.Finding
	for _, autoscaler := range autoscalers {
		s := m.selectorOf[cluster.RefOf(autoscaler)]
		for _, c := range autoscaler.Status.Conditions {
			if c.Type == autoscalingv2.ScalingActive && c.Reason == "AmbiguousSelector" && !stopped.Has(s) {
				findings = append(findings, ambiguousFinding(
					phrase.Short(s.ref)+" has stopped scaling.", "It reports: "+c.Message+".",
					"Make sure that the targets of these autoscalers do not select the same pods.",
					append([]report.Ref{s.ref, m.state.ScaleTarget(autoscaler)}, cluster.RefsOf(podsOf(s.sets))...)...))
			}
		}
	}
	return findings
}

// missingTarget reports an autoscaler whose target is known not to exist.
func (a *audit) missingTarget(autoscaler cluster.Object, target report.Ref) []report.Finding {
	ref := cluster.RefOf(autoscaler)
	if a.manifests.object(a.state, target) != nil || !a.focus.has(ref) {
		return nil
	}
	if !a.state.Gone[target] && !wasListed(a.state, target) {
		a.gaps.unread = append(a.gaps.unread, target)
		return nil
	}
	remedy := "Correct spec.scaleTargetRef, or delete the autoscaler."
	if a.mayHint() {
		remedy += nearestTarget(a.matches, target)
	}
	finding := diagnose.SelectsNothing(ref, "scales nothing", "Its target, "+phrase.Short(target)+", does not exist.", remedy, ref)
	return []report.Finding{a.mendBy(finding, autoscaler)}
}

// scaledObjectsWithoutTarget leaves out those whose HorizontalPodAutoscaler is reported for the same target.
func (a *audit) scaledObjectsWithoutTarget() []report.Finding {
	var findings []report.Finding
	for _, scaler := range a.state.PodAutoscalers(a.matches.namespace) {
		told := scaler.HPA != nil && a.state.ScaleTarget(scaler.HPA) == scaler.Target && a.focus.has(cluster.RefOf(scaler.HPA))
		if cluster.ScaledObject.Is(scaler.Ref()) && !told {
			findings = append(findings, a.missingTarget(scaler.Object, scaler.Target)...)
		}
	}
	return findings
}

// nearestTarget suggests a workload that differs from target in kind, in apiVersion or by a typo.
func nearestTarget(m *matches, target report.Ref) string {
	workloads := lists.Filter(list(m.state, m.namespace, controllerKinds...), func(obj cluster.Object) bool {
		return cluster.SpecOf(obj).Scalable() && workload.ScaleOwner(m.state, obj) == obj
	})
	names := cluster.Names(workloads)
	name, found := phrase.Nearest(target.Name, names)
	if !found {
		return ""
	}
	kind := cluster.KindOf(workloads[slices.Index(names, name)])
	article := "an"
	if kind.Group == "" {
		article = "a"
	}
	return fmt.Sprintf(" There is %s %s %s named %s.", article, kind.GroupVersion(), kind.Kind, name)
}
