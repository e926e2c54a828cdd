package ownership

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (d describer) tree(obj cluster.Object) report.OwnerTree {
	chain := d.state.Chain(obj)
	tree := d.subtree(cluster.RefOf(obj), sets.New(d.matches.controllers(obj)...))
	if pod, isPod := obj.(*corev1.Pod); isPod && len(d.matches.controllers(pod)) > 0 {
		pods := podsOf(d.matches.under[chain[0]])
		tree.Siblings = d.countByState(slices.DeleteFunc(pods, func(other *corev1.Pod) bool { return other == pod }))
	}
	for _, ref := range chain {
		parent := report.OwnerTree{Object: ref, State: "not read", Fate: d.owners.controllerFate(obj)}
		obj = d.state.Controller(obj)
		if obj != nil {
			parent = d.node(obj)
		} else if parent.Fate != "" {
			parent.State = "missing"
		}
		parent.Dependents = []report.OwnerTree{tree}
		tree = parent
	}
	return tree
}

func (d describer) subtree(ref report.Ref, seen sets.Set[report.Ref]) report.OwnerTree {
	seen.Insert(ref)
	tree := d.node(d.state.Get(ref))
	pods := map[report.Ref]int{}
	for _, dependent := range d.graph.dependents[ref] {
		if seen.Has(dependent) {
			continue
		}
		branch := d.subtree(dependent, seen)
		// That it has this owner is what the tree shows.
		if len(d.state.Get(dependent).GetOwnerReferences()) == 1 {
			branch.OtherOwners = nil
		}
		tree.Dependents = append(tree.Dependents, branch)
		pods[dependent] = 1
		if !cluster.Pod.Is(dependent) {
			pods[dependent] = len(podsOf(d.matches.under[dependent]))
		}
	}
	slices.SortStableFunc(tree.Dependents, func(a, b report.OwnerTree) int {
		isClaim := cluster.PersistentVolumeClaim.Is
		return cmp.Or(lists.TrueFirst(isClaim(a.Object), isClaim(b.Object)), pods[b.Object]-pods[a.Object])
	})
	return tree
}

// node describes an object without its dependents.
func (d describer) node(obj cluster.Object) report.OwnerTree {
	m := d.matches
	ref := cluster.RefOf(obj)
	node := report.OwnerTree{Object: ref, OtherOwners: otherOwners(d.state, obj)}
	node.Deleting = obj.GetDeletionTimestamp() != nil
	if metav1.GetControllerOfNoCopy(obj) == nil {
		node.ManagedBy = cluster.ManagedBy(d.state, obj)
	}
	if owner := d.state.Controller(obj); cluster.ReplicaSet.Is(ref) {
		update := cluster.SpecOf(owner).Update
		node.Revision = obj.GetAnnotations()[update.RevisionKey]
		node.Current = node.Revision != "" && node.Revision == update.Revision
	}
	switch own := m.selectorOf[ref]; {
	case cluster.Pod.Is(ref):
		node.State = d.podState(obj.(*corev1.Pod))
	case d.manifests.creates(obj):
		node.State = "new"
	case cluster.SpecOf(obj).Finished:
		node.State = "finished"
	case !d.state.Knows(cluster.Pod, m.namespace):
	case own == nil:
		if pods := len(podsOf(m.under[ref])); pods > 0 {
			node.Pods = &pods
		}
	case own.is(consumerKinds...):
		node.Pods = new(len(podsOf(own.sets)))
	default:
		replicas := m.workloads.Replicas(ref)
		node.Replicas = &report.ReadyReplicas{Wanted: replicas.Wanted, Ready: replicas.Ready}
	}
	return node
}

func (d describer) podState(pod *corev1.Pod) string {
	if d.manifests.creates(pod) {
		return "new"
	}
	return endpoints.PodState(d.state, pod)
}

func (d describer) countByState(pods []*corev1.Pod) []report.PodCount {
	byState := lists.Group(pods, d.podState)
	return lists.Map(byState, func(same []*corev1.Pod) report.PodCount {
		return report.PodCount{State: d.podState(same[0]), Pods: len(same)}
	})
}
