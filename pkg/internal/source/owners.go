package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	// fewOwners of one kind are fetched by name; more take one list.
	fewOwners = 8
	// maxOwnersByName bounds the requests of a user who may get a kind but not list it.
	maxOwnersByName = 100
)

// ownedKinds are those whose owners are followed.
var ownedKinds = []*cluster.Kind{
	cluster.Pod, cluster.ReplicaSet, cluster.ReplicationController, cluster.Deployment, cluster.StatefulSet,
	cluster.DaemonSet, cluster.Job, cluster.CronJob, cluster.HorizontalPodAutoscaler,
	cluster.Service, cluster.PodDisruptionBudget, cluster.NetworkPolicy,
}

// unreadOwners says, for each kind of owner that could not be read, why not. The keys are Kind.group.
type unreadOwners map[string]report.Gap

// gaps returns those that the targets, or with none the whole namespace, run into.
func (u unreadOwners) gaps(state *cluster.State, namespace string, targets []report.Ref) []report.Gap {
	if len(u) == 0 {
		return nil
	}
	roots := objectsOf(state, targets)
	if len(targets) == 0 {
		roots = ownedIn(state, namespace)
	}
	var gaps []report.Gap
	for ref := range missingOwners(state, roots) {
		if gap, unread := u[cluster.GroupKind(ref).String()]; unread && !state.Gone[ref] && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	slices.SortFunc(gaps, func(a, b report.Gap) int { return cmp.Compare(a.Subject+a.Message, b.Subject+b.Message) })
	return gaps
}

func objectsOf(state *cluster.State, refs []report.Ref) (objects []cluster.Object) {
	for _, ref := range refs {
		if obj := state.Get(ref); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

func ownedIn(state *cluster.State, namespace string) (objects []cluster.Object) {
	for _, kind := range ownedKinds {
		objects = append(objects, state.List(kind.GroupKind(), namespace)...)
	}
	return objects
}

// missingOwners climbs from objects to the owners and autoscalers' targets that the State lacks, or
// has under another UID.
func missingOwners(state *cluster.State, objects []cluster.Object) map[report.Ref]bool {
	missing, seen := map[report.Ref]bool{}, map[cluster.Object]bool{}
	follow := func(ref report.Ref, uid types.UID) {
		if found := state.Get(ref); found == nil || uid != "" && uid != found.GetUID() {
			missing[ref] = true
		} else if !seen[found] {
			seen[found], objects = true, append(objects, found)
		}
	}
	for ; len(objects) > 0; objects = objects[1:] {
		if autoscaler, is := objects[0].(*autoscalingv2.HorizontalPodAutoscaler); is {
			follow(state.ScaleTarget(autoscaler), "")
		}
		for _, owner := range objects[0].GetOwnerReferences() {
			follow(state.OwnerRef(objects[0].GetNamespace(), owner), owner.UID)
		}
	}
	return missing
}

// readOwners fetches missing owners, one generation at a time. Lists are not from one instant, so
// only a request made after the child was seen can show that its owner is gone.
func (r *reading) readOwners(ctx context.Context, namespace string, targets []report.Ref) error {
	asked := map[report.Ref]bool{}
	for {
		byKind := map[schema.GroupKind][]report.Ref{}
		for ref := range missingOwners(r.State, append(ownedIn(r.State, namespace), objectsOf(r.State, targets)...)) {
			if !asked[ref] {
				asked[ref], byKind[cluster.GroupKind(ref)] = true, append(byKind[cluster.GroupKind(ref)], ref)
			}
		}
		if len(byKind) == 0 {
			return nil
		}
		err := sideBySide(ctx, slices.Collect(maps.Values(byKind)), func(ctx context.Context, refs []report.Ref) error {
			slices.SortFunc(refs, cluster.CompareRefs)
			return r.readOwnersOfKind(ctx, namespace, refs)
		})
		if err != nil {
			return err
		}
	}
}

func (r *reading) readOwnersOfKind(ctx context.Context, namespace string, refs []report.Ref) error {
	name := cluster.GroupKind(refs[0])
	guess, _ := meta.UnsafeGuessKindToResource(name.WithVersion(""))
	if name == secretKind || name == configMapKind {
		r.noteUnread(name, guess.Resource, "owners of this kind are never read")
		return nil
	}
	of, err := r.ownerType(ctx, name)
	switch {
	case apierrors.IsNotFound(err):
		r.settle(resource{}, refs, nil)
		return nil
	case err == nil:
		guess.Resource, err = of.plural, r.fetchOwners(ctx, of, namespace, refs)
	default:
		of = resource{GroupVersionKind: name.WithVersion(""), plural: guess.Resource}
	}
	if fatal(err) && !timedOut(err) {
		return r.explain(of.plural, err)
	}
	if err != nil {
		r.noteUnread(name, guess.Resource, problem("get", of, "", err))
	}
	return nil
}

func (r *reading) ownerType(ctx context.Context, name schema.GroupKind) (resource, error) {
	if kind := cluster.KindNamed(name); kind != nil {
		return resourceOf(kind), nil
	}
	return r.discover(ctx, name.WithVersion(""))
}

func (r *reading) fetchOwners(ctx context.Context, of resource, namespace string, refs []report.Ref) error {
	var failure error
	if len(refs) > fewOwners {
		var objects []cluster.Object
		if objects, failure = r.list(ctx, of, namespace, ""); failure == nil {
			r.settle(of, refs, objects)
		}
		if !apierrors.IsForbidden(failure) {
			return failure
		}
		if len(refs) <= maxOwnersByName {
			failure = nil
		}
	}
	for _, ref := range lists.First(refs, maxOwnersByName) {
		switch obj, err := r.get(ctx, of, ref.Namespace, ref.Name); {
		case err == nil:
			r.settle(of, []report.Ref{ref}, []cluster.Object{obj})
		case apierrors.IsNotFound(err):
			r.settle(of, []report.Ref{ref}, nil)
		case apierrors.IsForbidden(err) && namespace == "" && len(refs) <= fewOwners:
			failure = err // the next may be in a namespace that is allowed
		default:
			return err
		}
	}
	return failure
}

// settle stores the owners among found. The rest of refs are gone.
func (r *reading) settle(of resource, refs []report.Ref, found []cluster.Object) {
	byRef := make(map[report.Ref]cluster.Object, len(found))
	for _, obj := range found {
		byRef[cluster.RefOf(obj)] = obj
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, ref := range refs {
		if obj := byRef[of.ref(ref.Namespace, ref.Name)]; obj != nil {
			r.State.Put(obj)
		} else if r.State.Get(ref) == nil {
			r.State.Gone[ref] = true
		}
	}
}

func (r *reading) noteUnread(name schema.GroupKind, plural, why string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unread[name.String()] = report.Gap{Subject: plural, Message: why}
}
