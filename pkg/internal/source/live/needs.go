package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
)

// maxNamespacesTried bounds the requests of a user who may list namespaces, but not all pods.
const maxNamespacesTried = 500

func nameSelector(name string) string {
	return fields.OneTermEqualSelector("metadata.name", name).String()
}

// readNeeds lists what the question needs, and where that is refused, what is allowed of it.
func (r *reading) readNeeds(ctx context.Context, request source.Request, home string) error {
	needs := withoutCovered(request.Needs)
	refused, err := r.readLists(ctx, needs)
	if err != nil {
		return err
	}
	refused = slices.DeleteFunc(refused, func(need cluster.Need) bool {
		return !need.Kind.Namespaced || need.Namespace != ""
	})
	if err := r.readAllowed(ctx, refused, cmp.Or(request.Namespace, home, metav1.NamespaceDefault)); err != nil {
		return err
	}
	if err := r.readAutoscalers(ctx, needs); err != nil {
		return err
	}
	if err := r.followRefusals(ctx, needs); err != nil {
		return err
	}
	// With no pod to look at, a search for trouble would find none.
	pods := r.State.Coverage[cluster.Pod]
	blind := !r.State.Knows(cluster.Pod, request.Namespace) && (request.Namespace != "" || len(pods.Namespaces) == 0)
	if blind && pods.Problem != "" && len(request.Args) == 0 {
		return fmt.Errorf("cannot read pods: %s",
			problem("list", source.ResourceOf(cluster.Pod), request.Namespace, errForbidden))
	}
	return nil
}

var errForbidden = &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonForbidden}}

// withoutCovered drops the needs that others cover, and starts the longest lists first.
func withoutCovered(needs []cluster.Need) []cluster.Need {
	distinct := lists.Distinct(needs)
	kept := lists.Except(distinct, func(need cluster.Need) bool {
		return need.Namespace != "" && slices.Contains(needs, cluster.Need{Kind: need.Kind})
	})
	slices.SortStableFunc(kept, func(a, b cluster.Need) int {
		return slices.Index(largeKinds, b.Kind) - slices.Index(largeKinds, a.Kind)
	})
	return kept
}

// largeKinds have a cluster-wide list that grows with the workloads or the nodes, the longest last.
var largeKinds = []*cluster.Kind{
	cluster.Job, cluster.Service, cluster.EndpointSlice, cluster.Event, cluster.Deployment, cluster.ReplicaSet,
	cluster.Node, cluster.Pod,
}

func large(need cluster.Need) bool {
	return need.Namespace == "" && slices.Contains(largeKinds, need.Kind)
}

// readAllowed reads namespace by namespace. It looks for pods in each, and for the rest where it may read pods.
func (r *reading) readAllowed(ctx context.Context, refused []cluster.Need, home string) error {
	allowed := []string{home}
	if i := slices.Index(refused, cluster.Need{Kind: cluster.Pod}); i >= 0 {
		refused = slices.Delete(refused, i, i+1)
		pods := inEach(r.namespacesToTry(ctx, home), cluster.Need{Kind: cluster.Pod})
		if _, err := r.readLists(ctx, pods); err != nil {
			return err
		}
		allowed = r.State.Coverage[cluster.Pod].Namespaces
	}
	_, err := r.readLists(ctx, inEach(allowed, refused...))
	return err
}

func (r *reading) namespacesToTry(ctx context.Context, home string) []string {
	namespaces := r.State.List(cluster.Namespace.GroupKind(), "")
	if _, tried := r.State.Coverage[cluster.Namespace]; !tried {
		namespaces, _ = r.list(ctx, source.ResourceOf(cluster.Namespace), "", "")
	}
	names := slices.DeleteFunc(cluster.Names(namespaces), func(name string) bool { return name == home })
	return append([]string{home}, lists.First(names, maxNamespacesTried)...)
}

func inEach(namespaces []string, needs ...cluster.Need) (narrowed []cluster.Need) {
	for _, need := range needs {
		for _, namespace := range namespaces {
			narrowed = append(narrowed, cluster.Need{Kind: need.Kind, Namespace: namespace})
		}
	}
	return narrowed
}

// readLists records how far each need was met, and returns those that were forbidden. The small lists do not wait
// for the large ones.
func (r *reading) readLists(ctx context.Context, needs []cluster.Need) (refused []cluster.Need, err error) {
	read := func(ctx context.Context, need cluster.Need) error {
		objects, err := r.listKind(ctx, need)
		forbidden := apierrors.IsForbidden(err)
		// Events are slow on a busy cluster and only add detail. Without pods there is no answer.
		if fatal(err) && (need.Kind != cluster.Event || !timedOut(err)) ||
			err != nil && !forbidden && need.Kind == cluster.Pod {
			return r.explain(need.Kind.Resource, err)
		}
		r.put(objects...)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.cover(need, err)
		if forbidden {
			refused = append(refused, need)
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return sideBySide(ctx, largeInFlight, lists.Filter(needs, large), read) })
	group.Go(func() error { return sideBySide(ctx, smallInFlight, lists.Except(needs, large), read) })
	err = group.Wait()
	return refused, err
}

func (r *reading) cover(need cluster.Need, err error) {
	coverage := r.State.Coverage[need.Kind]
	switch {
	case err != nil && coverage.Problem == "":
		coverage.Problem, coverage.Quiet = r.unread(need, err)
		coverage.Forbidden = apierrors.IsForbidden(err)
	case err != nil:
	case need.Namespace == "":
		coverage.Whole = true
	default:
		coverage.Namespaces = append(coverage.Namespaces, need.Namespace)
		slices.Sort(coverage.Namespaces)
	}
	r.State.Coverage[need.Kind] = coverage
}

// listKind lists a kind in the newest version that the server has. A kind that it lacks has no objects.
func (r *reading) listKind(ctx context.Context, need cluster.Need) ([]cluster.Object, error) {
	if need.Kind.Custom() {
		return r.listCustom(ctx, need)
	}
	of := source.ResourceOf(need.Kind)
	selector := ""
	if need.Kind == cluster.Event {
		selector = r.eventSelector(need.Namespace)
	}
	objects, err := r.list(ctx, of, need.Namespace, selector)
	if of.Group != resourcev1.GroupName {
		return objects, err // every supported server has the other groups, so a 404 is a fault
	}
	if apierrors.IsForbidden(err) && r.lacks(ctx, of) {
		return nil, nil
	}
	if !apierrors.IsNotFound(err) {
		return objects, err
	}
	of, err = r.discover(ctx, of.GroupVersionKind)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return r.list(ctx, of, need.Namespace, selector)
}
