package ownership

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// otherOwners names the owners of obj that are not its controller.
func otherOwners(state *cluster.State, obj cluster.Object) []report.Ref {
	var refs []report.Ref
	for _, owner := range obj.GetOwnerReferences() {
		if !ptr.Deref(owner.Controller, false) {
			refs = append(refs, state.OwnerRef(obj.GetNamespace(), owner))
		}
	}
	return refs
}

// ownerReference is one of a dependent's.
type ownerReference struct {
	dependent cluster.Object
	owner     metav1.OwnerReference
}

// ownerGraph is the ownerReferences above a namespace's pods, selectors and targets.
type ownerGraph struct {
	// dependents is filled only if there is a target, so that an audit keeps nothing for each pod.
	dependents map[report.Ref][]report.Ref
	// unresolved holds those that lead to no object of the State.
	unresolved []ownerReference
}

// newOwnerGraph starts from the kinds that are always read, the targets, and their dependents of any other kind.
func newOwnerGraph(state *cluster.State, namespace string, targets []report.Ref, dependents []cluster.Object) ownerGraph {
	g := ownerGraph{dependents: map[report.Ref][]report.Ref{}}
	queue := list(state, namespace, readKinds...)
	seen := map[report.Ref]bool{}
	visit := func(ref report.Ref, obj cluster.Object) {
		listed := ref.Namespace == namespace && slices.Contains(readKinds, cluster.KindOf(obj))
		if obj != nil && !listed && !seen[ref] {
			queue = append(queue, obj)
			seen[ref] = true
		}
	}
	for _, target := range targets {
		visit(target, state.Get(target))
	}
	for _, dependent := range dependents {
		visit(cluster.RefOf(dependent), dependent)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		dependent := queue[0]
		for _, owner := range dependent.GetOwnerReferences() {
			ref := state.OwnerRef(dependent.GetNamespace(), owner)
			obj := state.Get(ref)
			if obj == nil || obj.GetUID() != owner.UID {
				g.unresolved = append(g.unresolved, ownerReference{dependent, owner})
				continue
			}
			if len(targets) > 0 {
				g.dependents[ref] = append(g.dependents[ref], cluster.RefOf(dependent))
			}
			visit(ref, obj)
		}
	}
	return g
}

// descendants returns what owner owns, nearest first. A cycle ends where it would repeat.
func (g ownerGraph) descendants(owner report.Ref) []report.Ref {
	if len(g.dependents[owner]) == 0 {
		return nil
	}
	found := []report.Ref{owner}
	seen := map[report.Ref]bool{owner: true}
	for i := 0; i < len(found); i++ {
		for _, dependent := range g.dependents[found[i]] {
			if !seen[dependent] {
				found = append(found, dependent)
				seen[dependent] = true
			}
		}
	}
	return found[1:]
}

// ownerLookup finds out what became of owners that are not where their dependents say.
type ownerLookup struct {
	state     *cluster.State
	manifests *manifests
	// namespaces holds that of each UID of a kind, once an owner of the kind is missed.
	namespaces map[schema.GroupKind]map[types.UID]string
}

// fate says what became of the owner of an unresolved reference, or "" if it was only not read.
func (l *ownerLookup) fate(r ownerReference) string {
	ref := l.state.OwnerRef(r.dependent.GetNamespace(), r.owner)
	name := cluster.GroupKind(ref)
	if l.namespaces[name] == nil {
		l.namespaces[name] = map[types.UID]string{}
		for _, obj := range l.state.List(name, "") {
			l.namespaces[name][obj.GetUID()] = obj.GetNamespace()
		}
	}
	switch elsewhere, found := l.namespaces[name][r.owner.UID]; {
	case found && r.owner.UID != "" && elsewhere != ref.Namespace:
		return "is in namespace " + elsewhere + ", but an owner must be in the same namespace"
	case l.state.Get(ref) != nil:
		return "was re-created with another UID"
	// A manifest is not a list that was read moments apart from its owner's.
	case l.state.Gone[ref], l.manifests.creates(r.dependent) && wasListed(l.state, ref):
		return "is gone"
	}
	return ""
}

// wasListed reports whether the State would have the object, if it existed.
func wasListed(state *cluster.State, ref report.Ref) bool {
	kind := cluster.KindNamed(cluster.GroupKind(ref))
	return kind != nil && state.Knows(kind, ref.Namespace)
}

// controllerFate is the fate of obj's controller, or "" if it has none or that is there.
func (l *ownerLookup) controllerFate(obj cluster.Object) string {
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && l.state.Controller(obj) == nil {
		return l.fate(ownerReference{obj, *owner})
	}
	return ""
}

// danglingOwners reports each owner that is known to be missing, and notes a gap for the unread ones.
func (a *audit) danglingOwners() []report.Finding {
	type missing struct {
		owner report.Ref
		fate  string
	}
	missingOf := func(r ownerReference) missing {
		return missing{a.state.OwnerRef(r.dependent.GetNamespace(), r.owner), a.owners.fate(r)}
	}
	inQuestion := lists.Filter(a.focus.graph.unresolved, func(r ownerReference) bool {
		return a.focus.has(cluster.RefOf(r.dependent)) || a.focus.above.Has(cluster.RefOf(r.dependent))
	})
	var findings []report.Finding
	for _, same := range lists.Group(inQuestion, missingOf) {
		if m := missingOf(same[0]); m.fate == "" {
			a.gaps.unread = append(a.gaps.unread, m.owner)
		} else {
			findings = append(findings, a.danglingOwner(m.owner, m.fate, same))
		}
	}
	return findings
}

func (a *audit) danglingOwner(owner report.Ref, fate string, references []ownerReference) report.Finding {
	first := references[0]
	dependents := lists.Map(references, func(r ownerReference) report.Ref { return cluster.RefOf(r.dependent) })
	effect := "The garbage collector deletes an object that has no owner left, " +
		"unless it cannot look up the owner's kind."
	remedy := "To keep a dependent, remove its stale ownerReference. Otherwise delete the dependent too."
	switch {
	case lists.Every(references, func(r ownerReference) bool { return r.dependent.GetDeletionTimestamp() != nil }):
		effect = "Deletion has already begun."
		remedy = "If it does not finish, look at the finalizers and the node."
	case a.manifests.creates(first.dependent):
		effect = "The garbage collector will delete it as soon as it is created."
		remedy = "Remove metadata.ownerReferences from the manifest."
	case ptr.Deref(first.owner.Controller, false):
		effect += " Until then no other controller adopts it."
	}
	summary := fmt.Sprintf("%s, the owner of %s, %s.", phrase.Short(owner), few(dependents), fate)
	finding := report.DanglingOwner.Explained(summary, effect, remedy, append(dependents, owner)...)
	if first.dependent.GetDeletionTimestamp() != nil {
		finding.Commands = []string{a.shell.On("describe", dependents[0])}
		return finding
	}
	return a.mendBy(finding, first.dependent)
}
