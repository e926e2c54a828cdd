package redact

import (
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// redaction copies what may be seen from one State to another. Whatever it does not copy stays behind, so a new
// namespaced kind or field cannot leak.
type redaction struct {
	from, to  *cluster.State
	namespace string
	names     *pseudonyms
	// others holds the names of the other namespaces.
	others sets.Set[string]
}

// Only returns a snapshot of namespace, and what had to stay in it though it names another.
func Only(whole *source.Snapshot, namespace string) (*source.Snapshot, Mentions) {
	from := whole.State
	r := &redaction{from: from, to: cluster.New(from.Now), namespace: namespace}
	r.to.Version = from.Version
	r.others = sets.New(cluster.Names(from.Namespaces.In(""))...).Insert(from.Pods.Namespaces()...).Delete(namespace)
	own := r.ownObjects()
	r.names = newPseudonyms(own, namespace)
	for _, obj := range own {
		r.to.Put(r.withoutMentions(obj))
	}
	r.setCoverage()
	r.copyClusterObjects(own)
	r.copyOtherPods()
	r.copyOtherClaims()
	r.copySchedulerLeases()

	redacted := &source.Snapshot{State: r.to, UnreadOwners: map[string]report.Gap{}}
	for ref := range redacted.MissingOwners(namespace, nil) {
		name := cluster.GroupKind(ref).String()
		if gap, unread := whole.UnreadOwners[name]; unread {
			redacted.UnreadOwners[name] = gap
		}
		if from.Gone[ref] {
			r.to.Gone[ref] = true
		}
	}
	return redacted, r.mentionsLeft()
}

// objectsOf returns the objects of every kind.
func objectsOf(state *cluster.State) (objects []cluster.Object) {
	names := lists.Map(cluster.Kinds(), (*cluster.Kind).GroupKind)
	for _, name := range append(names, state.OtherKinds()...) {
		objects = append(objects, state.List(name, "")...)
	}
	return objects
}

func (r *redaction) ownObjects() []cluster.Object {
	return lists.Filter(objectsOf(r.from), func(obj cluster.Object) bool {
		if event, isEvent := obj.(*corev1.Event); isEvent && event.InvolvedObject.Kind != cluster.Node.Kind &&
			r.others.Has(event.InvolvedObject.Namespace) {
			return false
		}
		return obj.GetNamespace() == r.namespace || cluster.RefOf(obj) == cluster.Namespace.Ref("", r.namespace)
	})
}

// keptEverywhere are the namespaced kinds that the scheduler reads in all namespaces.
var keptEverywhere = []*cluster.Kind{
	cluster.Pod, cluster.PodDisruptionBudget, cluster.PersistentVolumeClaim, cluster.ResourceClaim,
	cluster.CSIStorageCapacity,
}

func (r *redaction) setCoverage() {
	only := "this snapshot holds only namespace " + r.namespace
	for kind, was := range r.from.Coverage {
		coverage := cluster.Coverage{Problem: "not read in full when this snapshot was saved", Quiet: was.Quiet}
		switch {
		case was.Whole && (!kind.Namespaced || slices.Contains(keptEverywhere, kind)):
			coverage = cluster.Coverage{Whole: true}
		case kind == cluster.Lease && r.from.Knows(kind, metav1.NamespaceSystem):
			coverage.Namespaces = []string{metav1.NamespaceSystem}
			coverage.Problem = only
		case kind.Namespaced && r.from.Knows(kind, r.namespace):
			coverage.Namespaces = []string{r.namespace}
			if was.Whole {
				coverage.Problem = only
				coverage.Quiet = kind.Custom()
			}
		}
		r.to.Coverage[kind] = coverage
	}
	for _, gap := range r.from.Gaps {
		r.to.Gaps = append(r.to.Gaps,
			report.Gap{Subject: gap.Subject, Message: "not read in full when this snapshot was saved"})
	}
	r.to.Gaps = append(lists.Distinct(r.to.Gaps), report.Gap{Subject: report.GapOtherNamespaces,
		Message: "only the requests and scheduling rules of their pods were saved, under names like " + pseudonymPrefix + "1"})
}

// copyClusterObjects copies what is in no namespace. An object that names another namespace stays behind, unless
// it is a node or the namespace names it.
func (r *redaction) copyClusterObjects(own []cluster.Object) {
	images := sets.New[string]()
	owners := sets.New[report.Ref]()
	for _, obj := range own {
		images.Insert(imagesOf(obj)...)
		owners.Insert(r.from.Chain(obj)...)
	}
	for _, obj := range lists.Filter(objectsOf(r.from), func(obj cluster.Object) bool { return obj.GetNamespace() == "" }) {
		kind := cluster.KindOf(obj)
		ref := cluster.RefOf(obj)
		switch original := obj.(type) {
		case *corev1.Namespace, *storagev1.VolumeAttachment:
			continue
		case *corev1.PersistentVolume:
			if claim := original.Spec.ClaimRef; claim != nil && claim.Namespace != r.namespace {
				continue
			}
		case *corev1.Node:
			obj = withOnlyImages(original, images)
		}
		if kind == nil && !owners.Has(ref) {
			continue
		}
		obj = r.withoutIdleText(obj)
		needed := kind == cluster.Node || owners.Has(ref) || r.names.own.Has(ref.Name)
		if needed || !r.namesAnother(obj) {
			r.to.Put(obj)
		} else {
			r.to.Coverage[kind] = cluster.Coverage{Problem: "objects that refer to another namespace were not saved"}
		}
	}
}

func imagesOf(obj cluster.Object) (images []string) {
	spec := &corev1.PodSpec{}
	if pod, isPod := obj.(*corev1.Pod); isPod {
		spec = &pod.Spec
	} else if template, _ := cluster.Template(obj); template != nil {
		spec = &template.Spec
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		images = append(images, container.Image, container.Image+":latest")
	}
	for _, volume := range spec.Volumes {
		if volume.Image != nil {
			images = append(images, volume.Image.Reference, volume.Image.Reference+":latest")
		}
	}
	return images
}

// withOnlyImages keeps the images that the namespace's pods are scored by.
func withOnlyImages(node *corev1.Node, images sets.Set[string]) *corev1.Node {
	plain := *node
	plain.Status.Images = nil
	for _, image := range node.Status.Images {
		image.Names = lists.Filter(image.Names, images.Has)
		if len(image.Names) > 0 {
			plain.Status.Images = append(plain.Status.Images, image)
		}
	}
	return &plain
}

// copySchedulerLeases keeps what shows that the schedulers of the namespace's pods are alive.
func (r *redaction) copySchedulerLeases() {
	for _, lease := range r.from.Leases.In(metav1.NamespaceSystem) {
		if lease.Namespace != r.namespace && (lease.Name == "kube-scheduler" || r.names.own.Has(lease.Name)) {
			r.to.Put(&coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{Namespace: lease.Namespace, Name: lease.Name},
				Spec: coordinationv1.LeaseSpec{
					RenewTime: lease.Spec.RenewTime, LeaseDurationSeconds: lease.Spec.LeaseDurationSeconds,
				},
			})
		}
	}
}
