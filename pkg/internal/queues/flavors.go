package queues

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// podSet is the fewest pods of a Workload's set that Kueue would admit, and what they request in all.
type podSet struct {
	pod       *corev1.Pod
	count     int
	requests  map[corev1.ResourceName]int64
	estimated bool
	// flavors are those that it has, or would be given.
	flavors []string
}

func podSetsOf(ctx context.Context, state *cluster.State, w *crd.Workload) (sets []*podSet) {
	for _, written := range w.Spec.PodSets {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Labels: written.Template.Labels}}
		pod.Spec = *written.Template.Spec.DeepCopy()
		// A refusal shows once the pods are made. Their defaults count already.
		pod, _ = admission.Admit(ctx, state, pod)
		set := &podSet{pod: pod, count: ptr.Deref(written.MinCount, written.Count),
			requests: map[corev1.ResourceName]int64{}}
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		of := 1
		set.estimated = true
		for _, counted := range w.Status.ResourceRequests {
			if counted.Name == written.Name && written.Count > 0 {
				requests = counted.Resources
				of = written.Count
				set.estimated = false
			}
		}
		for name, quantity := range requests {
			if amount := amountOf(name, quantity) / int64(of) * int64(set.count); amount > 0 {
				set.requests[name] = amount
			}
		}
		for _, assigned := range ptr.Deref(w.Status.Admission, crd.Admission{}).PodSetAssignments {
			if assigned.Name == written.Name {
				set.flavors = slices.Compact(slices.Sorted(maps.Values(assigned.Flavors)))
			}
		}
		sets = append(sets, set)
	}
	return sets
}

// assignment gives flavors to the pod sets of one Workload, in their order, as Kueue does.
type assignment struct {
	*Index
	hold  *Hold
	queue string
	// avoidsBorrowing is set if Kueue prefers a later flavor to one that would have to borrow quota.
	avoidsBorrowing bool
}

// checkQuota sets the hold's reason if its pod sets lack quota.
func (x *Index) checkQuota(h *Hold, queue *crd.ClusterQueue, sets []*podSet) {
	needed := []*cluster.Kind{cluster.ResourceFlavor}
	if cohortOf(queue) != "" {
		needed = append(needed, cluster.ClusterQueue, cluster.Cohort)
	}
	unread := func(kind *cluster.Kind) bool { return !x.state.Knows(kind, "") }
	h.Unread = lists.Filter(needed, unread)
	if len(h.Unread) > 0 {
		return
	}
	groups := queue.Spec.ResourceGroups
	covered := lists.FlatMap(groups, func(group crd.ResourceGroup) []corev1.ResourceName {
		return group.CoveredResources
	})
	a := assignment{x, h, queue.Name, queue.Spec.FlavorFungibility.WhenCanBorrow == "TryNextFlavor"}
	h.taken = map[flavorResource]int64{}
	for _, set := range sets {
		h.Estimated = h.Estimated || set.estimated
		for _, name := range slices.Sorted(maps.Keys(set.requests)) {
			if !slices.Contains(covered, name) && !slices.Contains(h.Uncovered, string(name)) {
				h.Uncovered = append(h.Uncovered, string(name))
			}
		}
		set.requests[corev1.ResourcePods] = int64(set.count) // counted only where it is covered
		for _, group := range groups {
			a.assign(set, group)
		}
	}
	if len(h.Uncovered) > 0 {
		h.Reason = report.ResourceNotCovered
		h.Quotas = nil
		h.Holders = nil
	}
	if h.Reason == report.QuotaHeld && unread(cluster.KueueWorkload) {
		h.Unread = append(h.Unread, cluster.KueueWorkload)
	}
}

// chooseFlavors gives pod sets the flavors that they would get if their ClusterQueue let them in.
func (x *Index) chooseFlavors(name string, sets []*podSet) {
	if queue, found := x.state.Get(cluster.ClusterQueue.Ref("", name)).(*crd.ClusterQueue); found {
		x.checkQuota(&Hold{}, queue, sets)
	}
}

// assign takes the first flavor with enough free, or else notes what each lacks.
func (a assignment) assign(set *podSet, group crd.ResourceGroup) {
	resources := lists.Filter(group.CoveredResources, func(name corev1.ResourceName) bool {
		return set.requests[name] > 0
	})
	if len(resources) == 0 {
		return
	}
	reason := report.NoFlavor
	chosen := ""
	fitting := ""
	var short []report.Quota
	for _, flavor := range group.Flavors {
		if found := a.flavor(flavor.Name); found == nil || !suits(found, set.pod) {
			continue
		}
		lacking := a.lacking(set, flavor.Name, resources)
		if len(lacking) == 0 {
			if !a.avoidsBorrowing || !a.borrows(set, flavor.Name, resources) {
				fitting = flavor.Name
				break
			}
			fitting = cmp.Or(fitting, flavor.Name)
			continue
		}
		short = append(short, lacking...)
		possible := !slices.ContainsFunc(lacking, beyondReach)
		if possible && reason != report.QuotaHeld {
			reason = report.QuotaHeld
			chosen = flavor.Name
		} else if reason == report.NoFlavor {
			reason = report.QuotaTooSmall
			chosen = flavor.Name
		}
	}
	if fitting != "" {
		reason = ""
		chosen = fitting
		short = nil
	}
	set.flavors = append(set.flavors, chosen)
	for _, name := range resources {
		a.hold.taken[flavorResource{chosen, name}] += set.requests[name]
	}
	a.record(reason, short)
}

func beyondReach(q report.Quota) bool { return q.Needed.Cmp(q.Most) > 0 }

// record keeps the most serious reason: the one that is least likely to go away by waiting.
func (a assignment) record(reason report.HoldReason, short []report.Quota) {
	h := a.hold
	order := []report.HoldReason{report.Queued, report.QuotaHeld, report.QuotaTooSmall, report.NoFlavor}
	switch worse := slices.Index(order, reason) - slices.Index(order, h.Reason); {
	case worse < 0:
		return
	case worse > 0:
		h.Reason = reason
		h.Quotas = nil
		h.Holders = nil
	}
	for _, quota := range short {
		if !beyondReach(quota) && reason != report.QuotaHeld {
			continue
		}
		if !beyondReach(quota) {
			holders := a.tree().holders(a.Index, a.queue,
				flavorResource{quota.Flavor, corev1.ResourceName(quota.Resource)})
			quota.Holders = slices.Clone(lists.First(holders, maxHolders))
			h.Holders = append(h.Holders,
				lists.Map(holders, func(holder report.QuotaHolder) report.Ref { return holder.Object })...)
		}
		// A later set's need includes those of the earlier ones.
		h.Quotas = append(lists.Except(h.Quotas, func(earlier report.Quota) bool {
			return earlier.Flavor == quota.Flavor && earlier.Resource == quota.Resource
		}), quota)
	}
}

const maxHolders = 10

func (a assignment) lacking(set *podSet, flavor string, resources []corev1.ResourceName) (short []report.Quota) {
	for _, name := range resources {
		key := flavorResource{flavor, name}
		needed := a.hold.taken[key] + set.requests[name]
		if free, most := a.tree().room(a.queue, key); needed > free {
			short = append(short, report.Quota{
				Flavor: flavor, Resource: string(name), Needed: *phrase.Quantity(name, needed),
				Free: *phrase.Quantity(name, max(free, 0)), Most: *phrase.Quantity(name, most),
			})
		}
	}
	return short
}

func (a assignment) borrows(set *podSet, flavor string, resources []corev1.ResourceName) bool {
	return slices.ContainsFunc(resources, func(name corev1.ResourceName) bool {
		key := flavorResource{flavor, name}
		own := a.tree().queues[a.queue].balance(key)
		return own.used+a.hold.taken[key]+set.requests[name] > own.quota
	})
}

func (x *Index) flavor(name string) *crd.ResourceFlavor {
	flavor, _ := x.state.Get(cluster.ResourceFlavor.Ref("", name)).(*crd.ResourceFlavor)
	return flavor
}

// suits reports whether the pod tolerates the flavor's taints, and asks for nothing that its labels deny.
func suits(flavor *crd.ResourceFlavor, pod *corev1.Pod) bool {
	own := flavor.Spec.NodeLabels
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: own},
		Spec: corev1.NodeSpec{Taints: flavor.Spec.NodeTaints}}
	tolerant := &corev1.Pod{Spec: corev1.PodSpec{Tolerations: slices.Concat(pod.Spec.Tolerations,
		flavor.Spec.Tolerations)}}
	if len(scheduling.Untolerated(tolerant, node, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)) > 0 {
		return false
	}
	for key, value := range pod.Spec.NodeSelector {
		if has, set := own[key]; set && has != value {
			return false
		}
	}
	affinity := ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
	return required == nil || slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		known := lists.Filter(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return labels.Set(own).Has(e.Key)
		})
		selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: known}}}
		matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(node)
		return matches || len(known) == 0
	})
}

func (x *Index) flavors(names []string) []*crd.ResourceFlavor {
	var found []*crd.ResourceFlavor
	for _, name := range names {
		if flavor := x.flavor(name); flavor != nil {
			found = append(found, flavor)
		}
	}
	return found
}

// flavored returns the pod as Kueue would let it go.
func flavored(held *corev1.Pod, flavors []*crd.ResourceFlavor) *corev1.Pod {
	pod := *held
	for _, flavor := range flavors {
		has := func(added corev1.Toleration) bool {
			same := func(own corev1.Toleration) bool { return own.MatchToleration(&added) }
			return slices.ContainsFunc(pod.Spec.Tolerations, same)
		}
		pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, flavor.Spec.NodeLabels)
		pod.Spec.Tolerations = slices.Concat(pod.Spec.Tolerations, lists.Except(flavor.Spec.Tolerations, has))
	}
	return &pod
}
