package workload

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Index knows the pods and replicas of a State's workloads. It reads a workload when first asked about
// it, and does not see later changes to that: after such a change, make a new one.
type Index struct {
	state    *cluster.State
	pods     lists.Cache[report.Ref, []*corev1.Pod]
	children lists.Cache[report.Ref, []cluster.Object]
	owners   lists.Cache[controllerKey, []report.Ref]
	daemons  lists.Cache[report.Ref, int]
}

// controllerKey identifies an ownerReference. It is the zero value for a pod without a controller.
type controllerKey struct {
	namespace, kind, name string
	uid                   types.UID
}

func controllerKeyOf(pod *corev1.Pod) controllerKey {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return controllerKey{pod.Namespace, owner.Kind, owner.Name, owner.UID}
	}
	return controllerKey{}
}

// OnePerController returns the first of each controller's pods, and the first of those that have none.
func OnePerController(pods []*corev1.Pod) []*corev1.Pod {
	return lists.DistinctBy(pods, controllerKeyOf)
}

// NewIndex returns an index of state, in constant time.
func NewIndex(state *cluster.State) *Index { return &Index{state: state} }

// Workloads is State.Workloads, worked out once for each controller. The caller must not change the slice.
func (x *Index) Workloads(pod *corev1.Pod) []report.Ref {
	return x.owners.Get(controllerKeyOf(pod), func() []report.Ref { return x.state.Workloads(pod) })
}

// RootOwner is State.RootOwner, worked out once for each controller.
func (x *Index) RootOwner(pod *corev1.Pod) report.Ref {
	if workloads := x.Workloads(pod); len(workloads) > 0 {
		return workloads[len(workloads)-1]
	}
	return cluster.RefOf(pod)
}

// RootOwners names the workloads of some pods, each once.
func (x *Index) RootOwners(pods []*corev1.Pod) []report.Ref {
	owners := lists.Map(pods, x.RootOwner)
	return lists.Distinct(owners)
}

// Pods returns, by name, the pods that ref controls at any distance, or the pod that it names. Finished
// and terminating ones are among them. The slice is the caller's.
func (x *Index) Pods(ref report.Ref) []*corev1.Pod { return slices.Clone(x.podsOf(ref)) }

// Active returns those of Pods that count as replicas.
func (x *Index) Active(ref report.Ref) []*corev1.Pod {
	return slices.DeleteFunc(x.Pods(ref), func(pod *corev1.Pod) bool { return !cluster.Active(pod) })
}

func (x *Index) podsOf(ref report.Ref) []*corev1.Pod {
	if cluster.Pod.Is(ref) {
		if pod := x.state.Pods.Get(ref.Namespace, ref.Name); pod != nil {
			return []*corev1.Pod{pod}
		}
	}
	return x.pods.Get(ref, func() []*corev1.Pod {
		var pods []*corev1.Pod
		for _, obj := range x.state.Below(ref) {
			if pod, isPod := obj.(*corev1.Pod); isPod && slices.Contains(x.Workloads(pod), ref) {
				pods = append(pods, pod)
			}
		}
		slices.SortFunc(pods, func(a, b *corev1.Pod) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		return pods
	})
}

// Children returns the controllers that ref controls, with only custom owners in between. A
// controller of a known kind has only those of the kind that it makes, so no cycle of owners is followed.
func (x *Index) Children(ref report.Ref) []cluster.Object {
	return x.children.Get(ref, func() []cluster.Object {
		below := x.state.Below(ref)
		var children []cluster.Object
		for _, kind := range Kinds() {
			ofKind := lists.Filter(below, func(obj cluster.Object) bool { return cluster.KindOf(obj) == kind && x.isChild(obj, ref) })
			slices.SortFunc(ofKind, func(a, b cluster.Object) int { return cluster.CompareRefs(cluster.RefOf(a), cluster.RefOf(b)) })
			children = append(children, ofKind...)
		}
		return children
	})
}

func (x *Index) isChild(child cluster.Object, ref report.Ref) bool {
	for _, owner := range x.state.Workloads(child) {
		obj := x.state.Get(owner)
		if owner == ref {
			makes := cluster.SpecOf(obj).Makes
			return makes == nil || makes == cluster.KindOf(child)
		}
		if cluster.KindOf(obj) != nil {
			break
		}
	}
	return false
}

// Replicas counts a workload's pods.
type Replicas struct {
	Wanted int
	// Active pods are neither finished nor terminating. Each is Placed or Waiting.
	Active, Placed, Waiting int
	// Ready pods are Serving. Where not all pods were read, it is the count in the controller's status.
	Ready int
}

// Replicas counts the pods of ref, which may be a pod, a controller or a custom owner.
func (x *Index) Replicas(ref report.Ref) Replicas {
	pods := x.podsOf(ref)
	count := Replicas{
		Active:  lists.Count(pods, cluster.Active),
		Waiting: lists.Count(pods, cluster.Waiting),
		Ready:   lists.Count(pods, x.state.Serving),
	}
	if !x.state.Knows(cluster.Pod, ref.Namespace) {
		count.Ready = max(count.Ready, cluster.StatusOf(x.state.Get(ref)).Ready)
	}
	count.Placed = count.Active - count.Waiting
	count.Wanted, _ = x.Wanted(ref)
	return count
}

// Wanted counts the pods that a workload should have now. A CronJob wants what its running Jobs do, a
// custom owner what its children do, and an unread one the active pods that it has. It reports false if
// the State cannot tell.
func (x *Index) Wanted(ref report.Ref) (wanted int, known bool) {
	obj := x.state.Get(ref)
	if pod, isPod := obj.(*corev1.Pod); isPod {
		if cluster.Finished(pod) {
			return 0, true
		}
		return 1, true
	}
	spec := cluster.SpecOf(obj)
	if spec.Makes != nil && spec.Type != cluster.TypeSchedule {
		if obj.GetDeletionTimestamp() != nil {
			return 0, true
		}
		if set, isDaemon := obj.(*appsv1.DaemonSet); isDaemon && x.state.Knows(cluster.Node, "") {
			return x.daemonNodes(set), true
		}
		return spec.Replicas, true
	}
	children := x.Children(ref)
	for _, child := range children {
		count, _ := x.Wanted(cluster.RefOf(child))
		wanted += count
	}
	if spec.Makes != nil {
		return wanted, x.state.Knows(spec.Makes, ref.Namespace)
	}
	if len(children) == 0 {
		wanted = len(x.Active(ref))
	}
	return wanted, len(children) > 0 || wanted > 0
}

func (x *Index) daemonNodes(set *appsv1.DaemonSet) int {
	return x.daemons.Get(cluster.RefOf(set), func() int {
		return lists.Count(x.state.Nodes.In(""), func(node *corev1.Node) bool {
			starts, _ := DaemonRuns(set, node)
			return starts
		})
	})
}

// Share is some of one workload's pods. With none, it stands for those that its template is yet to make.
type Share struct {
	Workload report.Ref
	Pods     []*corev1.Pod
}

// Shares splits pods by their RootOwner, in the order in which those first appear.
func (x *Index) Shares(pods []*corev1.Pod) []Share {
	groups := lists.Group(pods, x.RootOwner)
	return lists.Map(groups, func(group []*corev1.Pod) Share { return Share{x.RootOwner(group[0]), group} })
}

// WantedAmong counts how many there should be of pods, such as a Service's: what a workload wants if
// these are all of its active pods, and otherwise as many as are active.
func (x *Index) WantedAmong(pods []*corev1.Pod) int {
	total := 0
	for _, share := range x.Shares(pods) {
		count := lists.Count(share.Pods, cluster.Active)
		if replicas := x.Replicas(share.Workload); count == replicas.Active {
			count = replicas.Wanted
		}
		total += count
	}
	return total
}

// String words the share for a sentence: "3 pods of sts/db".
func (s Share) String() string {
	switch {
	case cluster.Pod.Is(s.Workload):
		return phrase.Short(s.Workload)
	case len(s.Pods) == 0:
		return "future pods of " + phrase.Short(s.Workload)
	}
	return phrase.Count(len(s.Pods), "pod") + " of " + phrase.Short(s.Workload)
}

// DescribeShares names a few shares, or counts many.
func DescribeShares(shares []Share) string {
	pods := lists.FlatMap(shares, func(s Share) []*corev1.Pod { return s.Pods })
	if len(shares) > 3 && len(pods) > 0 {
		return fmt.Sprintf("%s of %d workloads", phrase.Count(len(pods), "pod"), len(shares))
	}
	return phrase.Few(lists.Map(shares, Share.String))
}

// RefsOfShares lists the workloads and then their pods, each once.
func RefsOfShares(shares []Share) []report.Ref {
	var workloads, pods []report.Ref
	for _, share := range shares {
		workloads = append(workloads, share.Workload)
		pods = append(pods, cluster.RefsOf(share.Pods)...)
	}
	return lists.Distinct(workloads, pods)
}
