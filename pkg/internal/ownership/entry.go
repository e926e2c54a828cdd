package ownership

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// describer answers for single objects of one namespace.
type describer struct {
	state     *cluster.State
	manifests *manifests
	matches   *matches
	graph     ownerGraph
	owners    *ownerLookup
	gaps      *gaps
}

// entry answers for one object, and in detail if the question is about it alone.
func (d describer) entry(target report.Ref, alone bool) report.Ownership {
	m := d.matches
	entry := report.Ownership{Object: target}
	obj := d.manifests.object(d.state, target)
	if alone {
		entry.Verdict = phrase.Short(target) + " would not be created."
	}
	if obj == nil {
		return entry
	}
	entry.Owners = d.state.Chain(obj)
	entry.OtherOwners = otherOwners(d.state, obj)
	entry.Owns = d.graph.descendants(target)
	entry.ManagedBy = cluster.ManagedBy(d.state, obj)
	podSets := m.setsOf(target)
	own := m.selectorOf[target]
	for _, other := range d.outsiders(obj, podSets, d.asOrphan(obj)) {
		entry.SelectedBy = append(entry.SelectedBy, other.ref)
	}
	if own != nil {
		podSets = own.sets
		entry.Selects = cluster.RefsOf(podsOf(own.sets))
		for _, other := range d.outsiders(obj, podSets) {
			witness, _ := selectors.Witness(other.sets[0].labels, own.selector, other.selector)
			entry.Overlaps = append(entry.Overlaps, report.Overlap{
				Object: other.ref, Selector: other.written(), Labels: witness, Pods: len(podsOf(other.sets)),
			})
		}
	}
	if monitor, isMonitor := obj.(*crd.Monitor); isMonitor {
		d.describeMonitor(monitor, &entry)
	}
	isThisNamespace := cluster.Namespace.Is(target) && target.Name == m.namespace
	if target.Namespace == "" && !d.manifests.applies(target) && !isThisNamespace {
		d.gaps.add("dependents", fmt.Sprintf("the dependents of %s were searched for only in namespace %s; "+
			"ask again with -n for another",
			phrase.Short(target), m.namespace))
	}
	if !alone || d.state.Get(target) == nil {
		return entry
	}
	entry.Verdict = d.verdict(obj)
	entry.Tree = new(d.tree(obj))
	if own != nil {
		entry.Selected = d.selected(own)
		entry.PossibleOverlaps = d.possibleOverlaps(own)
	}
	for _, other := range d.outsiders(obj, podSets, d.asOrphan(obj)) {
		// What a Service or a budget selects is listed by workload, which names those controllers already.
		if own == nil || own.is(controllerKinds...) || other.is(consumerKinds...) {
			entry.Selections = append(entry.Selections, selectionOf(m, other, obj))
		}
	}
	d.addPeersAndMonitors(obj, podsOf(podSets), &entry)
	return entry
}

func (d describer) addPeersAndMonitors(obj cluster.Object, pods []*corev1.Pod, entry *report.Ownership) {
	switch obj := obj.(type) {
	case *networkingv1.NetworkPolicy:
		entry.Peers = d.peers(obj)
		return
	case *corev1.Pod:
		pods = []*corev1.Pod{obj}
	}
	for _, selection := range d.monitorsOf(obj, pods) {
		entry.Selections = append(entry.Selections, selection)
		entry.SelectedBy = lists.Distinct(entry.SelectedBy, []report.Ref{selection.Object})
	}
}

// written is the selector as -l takes it, or "" if it is not known.
func (s *podSelector) written() string {
	if selectors.None(s.selector) {
		return ""
	}
	return selectors.Written(s.selector)
}

// asOrphan returns a ReplicaSet as those that adopt ReplicaSets see it: by its own labels, not its pods'.
func (d describer) asOrphan(obj cluster.Object) []*podSet {
	if cluster.KindOf(obj) != cluster.ReplicaSet {
		return nil
	}
	adopts := func(s *podSelector) bool { return cluster.SpecOf(s.object).Makes == cluster.ReplicaSet }
	own := obj.GetLabels()
	return []*podSet{{labels: own, selectors: lists.Filter(d.matches.byLabels.Selecting(own), adopts)}}
}

// outsiders returns the selectors that match any of podSets, each with only those, but for target, its controllers
// and those under it. Another workload's ReplicaSets stay in, since it is they that adopt.
func (d describer) outsiders(target cluster.Object, podSets ...[]*podSet) []*podSelector {
	ref := cluster.RefOf(target)
	above := d.matches.controllers(target)
	shared := map[*podSelector][]*podSet{}
	for _, set := range slices.Concat(podSets...) {
		for _, s := range set.selectors {
			shared[s] = append(shared[s], set)
		}
	}
	var outsiders []*podSelector
	for s, podSets := range shared {
		under := s.is(controllerKinds...) && slices.Contains(d.matches.controllers(s.object), ref)
		if s.ref != ref && !under && !slices.Contains(above, s.ref) {
			outsiders = append(outsiders, &podSelector{s.object, s.ref, s.selector, podSets, s.rank})
		}
	}
	slices.SortFunc(outsiders, func(a, b *podSelector) int { return a.rank - b.rank })
	return outsiders
}

// selected lists, by workload, what an object selects and does not own.
func (d describer) selected(own *podSelector) []report.SelectedPods {
	above := d.matches.controllers(own.object)
	foreign := lists.Except(own.sets, func(set *podSet) bool {
		return slices.Contains(set.owners, own.ref) || set.template != nil && slices.Contains(above, set.owners[0])
	})
	var selected []report.SelectedPods
	for _, podSets := range lists.Group(foreign, workloadOf) {
		selected = append(selected,
			report.SelectedPods{Workload: podSets[0].workload, States: d.countByState(podsOf(podSets))})
	}
	return selected
}

// possibleOverlaps finds the other workloads' controllers whose selectors can be met together with own's.
func (d describer) possibleOverlaps(own *podSelector) []report.Overlap {
	if !own.is(controllerKinds...) {
		return nil
	}
	actual := sets.New(own)
	for _, set := range own.sets {
		actual.Insert(set.selectors...)
	}
	var overlaps []report.Overlap
	for _, s := range d.matches.selectors {
		revision := s.is(cluster.ReplicaSet) && metav1.GetControllerOfNoCopy(s.object) != nil
		if !s.is(controllerKinds...) || s.is(cluster.Job) || revision || actual.Has(s) {
			continue
		}
		if witness, possible := selectors.Witness(nil, own.selector, s.selector); possible {
			overlaps = append(overlaps, report.Overlap{Object: s.ref, Selector: s.written(), Labels: witness})
		}
	}
	return overlaps
}
