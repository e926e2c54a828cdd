package ownership

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// space is one namespace, with every selector matched to every pod and template.
type space struct {
	*inquiry
	namespace string
	claims    claims
	holders   []*holder
	index     *selectors.Holders[*holder]
	cohorts   []*cohort
	holderOf  map[report.Ref]*holder
	// cohortsOf holds a pod's own cohort, and those under a controller.
	cohortsOf map[report.Ref][]*cohort
	family    family
	hints     int

	targets []report.Ref
	// focus holds the targets and their pods, and is nil in an audit. above holds their owners.
	focus, above sets.Set[report.Ref]
}

// holder is an object with a pod selector, and what that matches.
type holder struct {
	object   cluster.Object
	ref      report.Ref
	selector labels.Selector
	cohorts  []*cohort
	// rank orders holders by kind and name.
	rank int
}

func (h *holder) is(kinds ...*cluster.Kind) bool {
	return slices.Contains(kinds, cluster.KindOf(h.object))
}

func refsOf(holders []*holder) []report.Ref {
	return lists.Map(holders, func(h *holder) report.Ref { return h.ref })
}

func (in *inquiry) newSpace(namespace string, targets []report.Ref) *space {
	s := &space{
		inquiry: in, namespace: namespace, targets: targets, claims: in.predictClaims(namespace),
		holderOf: map[report.Ref]*holder{}, cohortsOf: map[report.Ref][]*cohort{},
	}
	for _, obj := range in.list(namespace, slices.Concat(controllerKinds, userKinds)...) {
		h := &holder{object: obj, ref: cluster.RefOf(obj), selector: in.selectorOf(obj), rank: len(s.holders)}
		s.holders, s.holderOf[h.ref] = append(s.holders, h), h
	}
	s.addPods()
	s.addTemplates()
	s.match()
	s.family = s.newFamily()
	s.setFocus()
	return s
}

// list returns the objects of kinds in one namespace.
func (in *inquiry) list(namespace string, kinds ...*cluster.Kind) []cluster.Object {
	var objects []cluster.Object
	for _, kind := range kinds {
		objects = append(objects, in.State.List(kind.GroupKind(), namespace)...)
	}
	return objects
}

// selectorOf gives an autoscaler the selector of its target.
func (in *inquiry) selectorOf(obj cluster.Object) labels.Selector {
	if autoscaler, isAutoscaler := obj.(*autoscalingv2.HorizontalPodAutoscaler); isAutoscaler {
		obj = in.State.Get(in.State.ScaleTarget(autoscaler))
		if _, scalable := replicas(obj); !scalable {
			return labels.Nothing()
		}
	}
	return selectors.Of(obj)
}

func (s *space) selectorCount() int {
	count := 0
	for _, h := range s.holders {
		if !selectors.None(h.selector) {
			count++
		}
	}
	return count
}

func (s *space) addPods() {
	var last *cohort
	for _, pod := range s.State.Pods.In(s.namespace) {
		// Pods come by name, so alike ones are neighbours.
		if last == nil || !alike(last.pods[0], pod) {
			last = &cohort{labels: pod.Labels, owners: s.State.Chain(pod), workload: s.State.Top(pod)}
			last.leaving = slices.ContainsFunc(last.owners, s.retires)
			s.add(last)
		}
		last.pods = append(last.pods, pod)
		if ref := cluster.RefOf(pod); !s.isAudit() {
			s.cohortsOf[ref] = append(s.cohortsOf[ref], last)
		}
	}
}

func alike(a, b *corev1.Pod) bool {
	ofA, ofB := metav1.GetControllerOfNoCopy(a), metav1.GetControllerOfNoCopy(b)
	return ofA != nil && ofB != nil && ofA.UID == ofB.UID && ofA.Name == ofB.Name && !cluster.Static(a) && maps.Equal(a.Labels, b.Labels)
}

func (s *space) addTemplates() {
	current := sets.New[report.Ref]()
	for _, replicaSet := range s.State.ReplicaSets.In(s.namespace) {
		if owners := s.State.Chain(replicaSet); len(owners) > 0 && !scaledToZero(replicaSet) {
			current.Insert(owners[0])
		}
	}
	for _, controller := range s.list(s.namespace, templateKinds...) {
		if !s.superseded(controller, current) {
			s.addTemplate(controller, podLabels(controller, 0))
		}
	}
	for _, manifest := range s.Manifests {
		if manifest.PodLabels != nil && manifest.Object.GetNamespace() == s.namespace {
			s.addTemplate(manifest.Object, manifest.PodLabels)
		}
	}
}

// superseded reports whether another template speaks for a ReplicaSet's: that of its Deployment,
// or under another owner that of a sibling which is not scaled to zero.
func (s *space) superseded(controller cluster.Object, current sets.Set[report.Ref]) bool {
	if cluster.KindOf(controller) != cluster.ReplicaSet {
		return false
	}
	if _, byDeployment := s.State.Controller(controller).(*appsv1.Deployment); byDeployment {
		return true
	}
	owners := s.State.Chain(controller)
	return len(owners) > 0 && scaledToZero(controller) && current.Has(owners[0])
}

func (s *space) addTemplate(controller cluster.Object, set map[string]string) {
	s.add(&cohort{
		labels:   set,
		owners:   slices.Concat([]report.Ref{cluster.RefOf(controller)}, s.State.Chain(controller)),
		workload: s.State.Top(controller),
		template: controller,
		coming:   s.applied(controller) && cluster.KindOf(controller) != nil && makesPods(controller),
	})
}

func (s *space) add(c *cohort) {
	s.cohorts = append(s.cohorts, c)
	for _, owner := range c.owners {
		s.cohortsOf[owner] = append(s.cohortsOf[owner], c)
	}
}

func (s *space) match() {
	link := func(h *holder, c *cohort) { h.cohorts, c.holders = append(h.cohorts, c), append(c.holders, h) }
	s.index = selectors.NewHolders(s.holders, func(h *holder) labels.Selector { return h.selector })
	for _, c := range s.cohorts {
		for _, h := range s.index.Selecting(c.labels) {
			link(h, c)
		}
	}
	// A custom kind's selector is not read, but it must at least match the pods under it.
	for _, h := range s.holders {
		if target, isAutoscaler := s.targetOf(h); isAutoscaler && cluster.KindNamed(cluster.GroupKind(target)) == nil {
			for _, c := range s.cohortsOf[target] {
				link(h, c)
			}
		}
	}
}

func (s *space) setFocus() {
	if s.isAudit() {
		return
	}
	if len(s.targets) == 0 {
		for _, pod := range s.State.Pods.In(s.namespace) {
			if s.Scope.Selects(pod.Labels) {
				s.targets = append(s.targets, cluster.RefOf(pod))
			}
		}
	}
	s.focus, s.above = sets.New(s.targets...), sets.New[report.Ref]()
	for _, target := range s.targets {
		s.focus.Insert(s.family.descendants(target)...)
		if obj := s.State.Get(target); obj != nil {
			s.above.Insert(s.State.Chain(obj)...)
		}
		if h := s.holderOf[target]; h != nil {
			s.focus.Insert(cluster.RefsOf(podsOf(h.cohorts))...)
		}
	}
	for _, release := range s.claims.releases.values {
		if s.focus.Has(cluster.RefOf(release.controllers[0])) {
			s.focus.Insert(cluster.RefsOf(release.objects)...)
		}
	}
}

// isAudit reports whether no object gets an entry, so that nothing need be kept for each pod.
func (in *inquiry) isAudit() bool { return len(in.Scope.Targets) == 0 && in.Scope.Selector == nil }

// concerns reports whether any of objects is in question.
func (s *space) concerns(objects []report.Ref) bool {
	return s.focus == nil || slices.ContainsFunc(objects, s.focus.Has)
}
