package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// resource is a type of object, and where a server keeps it.
type resource struct {
	schema.GroupVersionKind
	plural     string
	namespaced bool
}

func resourceOf(kind *cluster.Kind) resource {
	return resource{GroupVersionKind: kind.GroupVersionKind, plural: kind.Resource, namespaced: kind.Namespaced}
}

func (r resource) ref(namespace, name string) report.Ref {
	if !r.namespaced {
		namespace = ""
	}
	return report.Ref{Kind: r.Kind, Group: r.Group, Namespace: namespace, Name: name}
}

// String names the resource as a role would.
func (r resource) String() string {
	return schema.GroupResource{Group: r.Group, Resource: r.plural}.String()
}

// answersTo reports whether word is TYPE, TYPE.GROUP or TYPE.VERSION.GROUP for the resource.
func (r resource) answersTo(word string, shortNames ...string) bool {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	if name != r.plural && name != strings.ToLower(r.Kind) && !slices.Contains(shortNames, name) {
		return false
	}
	group = strings.TrimSuffix(strings.TrimPrefix(group+".", r.Version+"."), ".")
	return group == "" || strings.HasPrefix(r.Group+".", group+".")
}

// typeFinder looks up a type that is not one of cluster.Kinds. It returns errNoSuchType if there is none.
type typeFinder func(word string) (resource, error)

var errNoSuchType = errors.New("no such type")

func knownType(word string) (resource, bool) {
	for _, kind := range cluster.Kinds() {
		if r := resourceOf(kind); r.answersTo(word, kind.ShortNames...) {
			return r, true
		}
	}
	return resource{}, false
}

func (find typeFinder) resolve(word string) (resource, error) {
	if r, known := knownType(word); known {
		return r, nil
	}
	r, err := find(word)
	if !errors.Is(err, errNoSuchType) {
		return r, err
	}
	var words []string
	for _, kind := range cluster.Kinds() {
		words = append(append(words, kind.Resource, strings.ToLower(kind.Kind)), kind.ShortNames...)
	}
	if nearest, found := phrase.Nearest(word, words); found {
		return r, fmt.Errorf("%w: %q; did you mean %s?", err, word, nearest)
	}
	return r, fmt.Errorf("%w: %q", err, word)
}

// parseTargets reads arguments as kubectl does. A name with no type is a pod's.
func parseTargets(args []string, namespace string, find typeFinder) ([]report.Ref, error) {
	args, err := withTypes(args, find)
	if err != nil {
		return nil, err
	}
	var targets []report.Ref
	for _, arg := range args {
		word, name, typed := strings.Cut(arg, "/")
		if !typed {
			word, name = cluster.Pod.Resource, arg
		}
		if word == "" || name == "" || len(content.IsPathSegmentName(name)) > 0 {
			return nil, fmt.Errorf("%q is not a target; write TYPE/NAME, and give the namespace with -n", arg)
		}
		r, err := find.resolve(word)
		if err != nil {
			return nil, err
		}
		if target := r.ref(namespace, name); !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// withTypes rewrites `TYPE[,TYPE] NAME...` as TYPE/NAME arguments.
func withTypes(args []string, find typeFinder) ([]string, error) {
	if len(args) == 0 || strings.Contains(args[0], "/") {
		return args, nil
	}
	words := strings.Split(args[0], ",")
	if _, known := knownType(words[0]); len(args) == 1 {
		if known {
			return nil, fmt.Errorf("%s is a type; name one as %s/NAME, or give no target to ask about the namespace", args[0], words[0])
		}
		return args, nil
	}
	if _, err := find.resolve(words[0]); errors.Is(err, errNoSuchType) {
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

// typesIn finds the types of which a State holds metadata.
func typesIn(state *cluster.State) typeFinder {
	return func(word string) (resource, error) {
		for _, name := range state.OtherKinds() {
			if objects := state.List(name, ""); len(objects) > 0 {
				gvk := objects[0].GetObjectKind().GroupVersionKind()
				plural, _ := meta.UnsafeGuessKindToResource(gvk)
				if r := (resource{gvk, plural.Resource, objects[0].GetNamespace() != ""}); r.answersTo(word) {
					return r, nil
				}
			}
		}
		return resource{}, fmt.Errorf("%w in the saved cluster", errNoSuchType)
	}
}

// KindTyped returns the one of cluster.Kinds that a word such as deploy or deployments.apps names, or nil.
func KindTyped(word string) *cluster.Kind {
	r, _ := knownType(word)
	return cluster.KindNamed(r.GroupKind())
}
