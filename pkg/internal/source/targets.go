package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Resource is a type of object, and where a server keeps it.
type Resource struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
	// Scalable is set if discovery has shown a scale subresource.
	Scalable bool
	// OfOperator is set for a custom resource that is an owner or a target, and whose status is therefore read.
	OfOperator bool
}

// ResourceOf is where a server keeps the kind.
func ResourceOf(kind *cluster.Kind) Resource {
	return Resource{GroupVersionKind: kind.GroupVersionKind, Plural: kind.Resource, Namespaced: kind.Namespaced}
}

// Ref names an object of the resource.
func (r Resource) Ref(namespace, name string) report.Ref {
	if !r.Namespaced {
		namespace = ""
	}
	return report.Ref{Kind: r.Kind, Group: r.Group, Namespace: namespace, Name: name}
}

// String names the resource as a role would.
func (r Resource) String() string {
	return schema.GroupResource{Group: r.Group, Resource: r.Plural}.String()
}

// AnswersTo reports whether word is TYPE, TYPE.GROUP or TYPE.VERSION.GROUP for the resource.
func (r Resource) AnswersTo(word string, shortNames ...string) bool {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	if name != r.Plural && name != strings.ToLower(r.Kind) && !slices.Contains(shortNames, name) {
		return false
	}
	group = strings.TrimSuffix(strings.TrimPrefix(group+".", r.Version+"."), ".")
	return group == "" || strings.HasPrefix(r.Group+".", group+".")
}

// TypeFinder looks up a type that is not one of cluster.Kinds.
type TypeFinder func(word string) (Resource, error)

// ErrNoSuchType is for a word that names no type.
var ErrNoSuchType = errors.New("no such type")

func knownType(word string) (Resource, bool) {
	for _, kind := range cluster.Kinds() {
		if r := ResourceOf(kind); r.AnswersTo(word, kind.ShortNames...) {
			return r, true
		}
	}
	return Resource{}, false
}

func (find TypeFinder) resolve(word string) (Resource, error) {
	if r, known := knownType(word); known {
		return r, nil
	}
	r, err := find(word)
	if errors.Is(err, ErrNoSuchType) {
		return r, fmt.Errorf("%w: %q%s", err, word, typeHint(word))
	}
	return r, err
}

// typeHint ends an error with the type that word may be a misspelling of, if there is one.
func typeHint(word string) string {
	var words []string
	for _, kind := range cluster.Kinds() {
		words = append(append(words, kind.Resource, strings.ToLower(kind.Kind)), kind.ShortNames...)
	}
	if nearest, found := phrase.Nearest(word, words); found {
		return "; did you mean " + nearest + "?"
	}
	return ""
}

// ParseTargets reads arguments as kubectl does, and as alerts write them. A name with no type is a pod's.
func ParseTargets(args []string, namespace string, find TypeFinder) ([]report.Ref, error) {
	args, err := withTypes(args, find)
	if err != nil {
		return nil, err
	}
	var targets []report.Ref
	for _, arg := range args {
		target, err := parseTarget(arg, namespace, find)
		if err != nil {
			return nil, err
		}
		if first := NamespaceOf(targets, ""); first != "" && target.Namespace != "" && target.Namespace != first {
			return nil, fmt.Errorf("the targets are in namespaces %s and %s; ask about one at a time", first, target.Namespace)
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// parseTarget reads POD, TYPE/NAME, NAMESPACE/POD or TYPE/NAMESPACE/NAME. A type goes before a namespace of its name.
func parseTarget(arg, namespace string, find TypeFinder) (report.Ref, error) {
	malformed := fmt.Errorf("%q is not a target; write TYPE/NAME, NAMESPACE/POD or TYPE/NAMESPACE/NAME", arg)
	parts := strings.Split(arg, "/")
	name := parts[len(parts)-1]
	if len(parts) > 3 || slices.Contains(parts, "") || len(content.IsPathSegmentName(name)) > 0 {
		return report.Ref{}, malformed
	}
	if len(parts) == 1 {
		return cluster.Pod.Ref(namespace, name), nil
	}
	r, err := find.resolve(parts[0])
	switch {
	case errors.Is(err, ErrNoSuchType) && len(parts) == 2 && mayBeNamespace(parts[0]):
		return cluster.Pod.Ref(parts[0], name), nil
	case err != nil:
		return report.Ref{}, err
	case len(parts) == 2:
		return r.Ref(namespace, name), nil
	case !r.Namespaced || !mayBeNamespace(parts[1]):
		return report.Ref{}, malformed
	}
	return r.Ref(parts[1], name), nil
}

func mayBeNamespace(word string) bool { return len(content.IsDNS1123Label(word)) == 0 }

// NamespaceOf is the namespace of the targets, or fallback if none of them has one.
func NamespaceOf(targets []report.Ref, fallback string) string {
	for _, target := range targets {
		if target.Namespace != "" {
			return target.Namespace
		}
	}
	return fallback
}

// withTypes rewrites `TYPE[,TYPE] NAME...` as TYPE/NAME arguments.
func withTypes(args []string, find TypeFinder) ([]string, error) {
	if len(args) == 0 || strings.Contains(args[0], "/") {
		return args, nil
	}
	words := strings.Split(args[0], ",")
	if _, known := knownType(words[0]); len(args) == 1 {
		if known {
			return nil, fmt.Errorf("%s is a type; name one as %s/NAME, or give no target to ask about the namespace",
				args[0], words[0])
		}
		return args, nil
	}
	if _, err := find.resolve(words[0]); errors.Is(err, ErrNoSuchType) {
		return args, nil
	}
	var typed []string
	for _, word := range words {
		for _, name := range args[1:] {
			typed = append(typed, word+"/"+name)
		}
	}
	return typed, nil
}

// KindTyped returns the one of cluster.Kinds that a word such as deploy or deployments.apps names, or nil.
func KindTyped(word string) *cluster.Kind {
	r, _ := knownType(word)
	return cluster.KindNamed(r.GroupKind())
}
