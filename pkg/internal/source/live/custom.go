package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

// servedVersions returns the versions of an API group. One request answers for all groups.
func (r *reading) servedVersions(ctx context.Context, group string) (versions []string, err error) {
	r.groups.once.Do(func() { r.groups.err = r.getJSON(ctx, "/apis", &r.groups.list) })
	for _, served := range r.groups.list.Groups {
		for _, version := range served.Versions {
			if served.Name == group {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions, r.groups.err
}

// listCustom lists a custom kind in the newest version that both sides know. One that is not served has no objects.
func (r *reading) listCustom(ctx context.Context, need cluster.Need) ([]cluster.Object, error) {
	if need.Kind == cluster.AutoscalerStatus {
		return r.getAutoscalerStatus(ctx)
	}
	served, err := r.servedVersions(ctx, need.Kind.Group)
	if err != nil || len(served) == 0 {
		return nil, err
	}
	of := source.ResourceOf(need.Kind)
	for _, of.Version = range need.Kind.Versions {
		if !slices.Contains(served, of.Version) {
			continue
		}
		objects, err := r.list(ctx, of, need.Namespace, "")
		if apierrors.IsForbidden(err) && r.lacks(ctx, of) {
			return nil, nil
		}
		if !apierrors.IsNotFound(err) {
			return objects, err
		}
	}
	if scheme.Scheme.IsGroupRegistered(of.Group) {
		return nil, nil // every cluster has this group, and would pay for the search
	}
	of, err = r.discover(ctx, of.GroupVersionKind)
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return nil, wire.UnknownVersion(need.Kind, of.Version)
}

// lacks is for a list that was forbidden. Permissions are checked first, so even a kind that is not served is.
func (r *reading) lacks(ctx context.Context, of source.Resource) bool {
	_, err := r.discover(ctx, of.GroupVersionKind)
	return apierrors.IsNotFound(err)
}

// unread is the coverage of a need that failed.
func (r *reading) unread(need cluster.Need, err error) (why string, quiet bool) {
	switch {
	case need.Kind == cluster.AutoscalerStatus && apierrors.IsForbidden(err):
		return fmt.Sprintf("forbidden; needs permission to get configmap %s in namespace %s",
			r.statusPlace().Name, r.statusPlace().Namespace), true
	case need.Kind == cluster.AutoscalerStatus:
		quiet = true
	case need.Kind.Custom() && r.groups.err != nil:
		return "API discovery failed: " + cause(r.groups.err).Error(), true
	}
	return problem("list", source.ResourceOf(need.Kind), need.Namespace, err), quiet
}

// apiGroups is the server's list of groups, asked for once.
type apiGroups struct {
	once sync.Once
	list metav1.APIGroupList
	err  error
}
