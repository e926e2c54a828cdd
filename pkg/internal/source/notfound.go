package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// NotFound is the error for a target that is not in the State. It says where the object is, or
// which name was probably meant, or that its kind could not be read.
func NotFound(state *cluster.State, target report.Ref) error {
	missing := phrase.Short(target) + " was not found"
	if target.Namespace != "" {
		missing += " in namespace " + target.Namespace
	}
	var neighbours, elsewhere []string
	for _, obj := range state.List(cluster.GroupKind(target), "") {
		if obj.GetNamespace() == target.Namespace {
			neighbours = append(neighbours, obj.GetName())
		} else if obj.GetName() == target.Name {
			elsewhere = append(elsewhere, "-n "+obj.GetNamespace())
		}
	}
	if len(elsewhere) > 0 {
		return fmt.Errorf("%s; try %s", missing, phrase.Or(lists.First(elsewhere, 3)))
	}
	if problem := NoSuchNamespace(state, target.Namespace); problem != "" {
		return fmt.Errorf("%s was not found: %s", phrase.Short(target), problem)
	}
	if meant, found := probablyMeant(state, target, neighbours); found {
		return fmt.Errorf("%s; did you mean %s?", missing, phrase.Short(meant))
	}
	if kind := cluster.KindNamed(cluster.GroupKind(target)); kind != nil && !state.Knows(kind, target.Namespace) {
		return fmt.Errorf("%s (%s: %s)", missing, kind.Resource, cmp.Or(state.Coverage[kind].Problem, "not read"))
	}
	if cluster.Node.Is(target) && len(neighbours) > 0 {
		return fmt.Errorf("%s; the cluster has %s", missing, phrase.Few(neighbours))
	}
	if cluster.Pod.Is(target) && state.Knows(cluster.Event, target.Namespace) {
		return errors.New(missing + "; if it was deleted, no event says why, or the event has expired")
	}
	return errors.New(missing)
}

// Meant returns the object that a target stands for, where it was not written in full. A node may go by its short name.
// An alert writes NAMESPACE/NAME for a workload or a Service as it does for a pod.
func Meant(state *cluster.State, target report.Ref, args []string) (report.Ref, error) {
	if node := state.NodeNamed(target.Name); node != nil && cluster.Node.Is(target) {
		return cluster.RefOf(node), nil
	}
	untyped := cluster.Pod.Is(target) && KindTyped(target.Namespace) == nil &&
		slices.Contains(args, target.Namespace+"/"+target.Name)
	if !untyped || state.Get(target) != nil {
		return target, nil
	}
	if NoSuchNamespace(state, target.Namespace) != "" {
		if nearest, found := phrase.Nearest(target.Namespace, knownNamespaces(state)); found {
			return target, fmt.Errorf("there is no namespace %s; did you mean %s/%s?", target.Namespace, nearest, target.Name)
		}
		return target, fmt.Errorf("%w or namespace: %q%s", ErrNoSuchType, target.Namespace, typeHint(target.Namespace))
	}
	if namesake, found := namesakeOf(state, target); found {
		return namesake, nil
	}
	return target, nil
}

// namesakeOf looks for a workload, a pod or a Service with the name of the target.
func namesakeOf(state *cluster.State, target report.Ref) (report.Ref, bool) {
	for _, kind := range append(cluster.ControllerKinds(), cluster.Pod, cluster.Service) {
		if ref := kind.Ref(target.Namespace, target.Name); state.Get(ref) != nil {
			return ref, true
		}
	}
	return report.Ref{}, false
}

// probablyMeant looks for a workload of the same name, a misspelt name, or the start of a longer one.
func probablyMeant(state *cluster.State, target report.Ref, neighbours []string) (report.Ref, bool) {
	if namesake, found := namesakeOf(state, target); found {
		return namesake, true
	}
	if node := state.NodeNamed(target.Name); node != nil {
		return cluster.RefOf(node), true
	}
	name, found := phrase.NearestOrLonger(target.Name, neighbours)
	target.Name = name
	return target, found
}

// NoSuchNamespace says that a namespace is known not to exist, and which was probably meant, or returns "".
func NoSuchNamespace(state *cluster.State, namespace string) string {
	known := knownNamespaces(state)
	if namespace == "" || namespace == metav1.NamespaceDefault || !state.Knows(cluster.Namespace, "") || len(known) == 0 || slices.Contains(known, namespace) {
		return ""
	}
	if nearest, found := phrase.Nearest(namespace, known); found {
		return fmt.Sprintf("there is no namespace %s; did you mean -n %s?", namespace, nearest)
	}
	return "there is no namespace " + namespace
}

func knownNamespaces(state *cluster.State) []string {
	// A file that was written by hand may have pods, but no object for their namespace.
	return lists.Distinct(cluster.Names(state.Namespaces.In("")), state.Pods.Namespaces())
}
