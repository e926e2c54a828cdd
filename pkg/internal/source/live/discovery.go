package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
)

// discover finds where a kind is served, in any version, by asking only about its own group.
// The error is NotFound only if the server has no such kind.
func (r *reading) discover(ctx context.Context, gvk schema.GroupVersionKind) (source.Resource, error) {
	group := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}
	if gvk.Group != "" {
		group.Versions = nil
		if err := r.getJSON(ctx, groupPath(schema.GroupVersion{Group: gvk.Group}), &group); err != nil {
			return source.Resource{}, err
		}
	}
	var failure error = apierrors.NewNotFound(schema.GroupResource{Group: gvk.Group}, gvk.Kind)
	for _, served := range group.Versions {
		gvk.Version = served.Version
		var list metav1.APIResourceList
		if err := r.getJSON(ctx, groupPath(gvk.GroupVersion()), &list); err != nil && !apierrors.IsNotFound(err) {
			failure = err
		}
		for _, found := range list.APIResources {
			if found.Kind == gvk.Kind && !strings.Contains(found.Name, "/") {
				isScale := func(other metav1.APIResource) bool { return other.Name == found.Name+"/scale" }
				return source.Resource{
					GroupVersionKind: gvk, Plural: found.Name, Namespaced: found.Namespaced,
					Scalable:   slices.ContainsFunc(list.APIResources, isScale),
					OfOperator: strings.Contains(gvk.Group, ".") && !strings.HasSuffix(gvk.Group, ".k8s.io"),
				}, nil
			}
		}
	}
	return source.Resource{}, failure
}

// discoverer finds a target's type as kubectl does. It asks the server only once it is called.
func (r *reading) discoverer(ctx context.Context) source.TypeFinder {
	connect := sync.OnceValues(func() (meta.RESTMapper, error) {
		direct, err := discovery.NewDiscoveryClientForConfig(ReadOnly(r.config))
		if err != nil {
			return nil, err
		}
		cached := memory.NewMemCacheClient(direct)
		return restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil), ctx.Err()
	})
	return func(word string) (source.Resource, error) {
		mapper, err := connect()
		if err != nil {
			return source.Resource{}, err
		}
		mapping, err := mappingFor(mapper, word)
		switch {
		case meta.IsNoMatchError(err):
			return source.Resource{}, fmt.Errorf("%w on the server", source.ErrNoSuchType)
		case err != nil:
			return source.Resource{}, r.explain("the type "+word, err)
		case mapping.GroupVersionKind.GroupKind() == source.SecretKind:
			return source.Resource{}, errors.New("a Secret cannot be a target: Secrets are never read")
		}
		found := source.Resource{GroupVersionKind: mapping.GroupVersionKind, Plural: mapping.Resource.Resource}
		found.Namespaced = mapping.Scope.Name() == meta.RESTScopeNameNamespace
		if served, err := r.discover(ctx, found.GroupVersionKind); err == nil {
			found.Scalable = served.Scalable
			found.OfOperator = served.OfOperator
		}
		r.types[found.GroupKind()] = found
		return found, nil
	}
}

func mappingFor(mapper meta.RESTMapper, word string) (*meta.RESTMapping, error) {
	full, partial := schema.ParseResourceArg(strings.ToLower(word))
	gvk, err := mapper.KindFor(partial.WithVersion(""))
	if err != nil && full != nil {
		gvk, err = mapper.KindFor(*full)
	}
	if err != nil {
		return nil, err
	}
	return mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
}
