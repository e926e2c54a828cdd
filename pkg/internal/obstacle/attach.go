package obstacle

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// AttachLimit is a CSI driver that attaches no more volumes to a node.
type AttachLimit struct {
	Driver string
	Limit  int
	Claims []string
	Users  []*corev1.Pod
}

func attachObstacles(in *Inspector, node *corev1.Node, rejection scheduling.Rejection) (found []Obstacle) {
	if rejection.Everywhere || len(in.UnusableClaims()) > 0 {
		return volumeObstacles(in, node, rejection)
	}
	const name = "attach limit"
	for _, driver := range ptr.Deref(in.state.CSINodes.Get("", node.Name), storagev1.CSINode{}).Spec.Drivers {
		claims := claimsOn(in.state, driver.Name, in.Pod)
		if len(claims) == 0 || driver.Allocatable == nil || driver.Allocatable.Count == nil {
			continue
		}
		users := lists.Filter(in.Scheduler.On(node.Name).Pods(), func(pod *corev1.Pod) bool { return len(claimsOn(in.state, driver.Name, pod)) > 0 })
		limit := AttachLimit{driver.Name, int(*driver.Allocatable.Count), claims, users}
		found = append(found, Obstacle{Values: limit, Name: name, Cause: report.ReasonAttachLimit.Of(driver.Name)})
	}
	return lists.OrElse(found, inOwnWords(Other, name, report.Cause{Reason: report.ReasonAttachLimit}, rejection))
}

// claimsOn returns the pod's claims whose volumes belong to a CSI driver.
func claimsOn(state *cluster.State, driver string, pod *corev1.Pod) []string {
	names := lists.Distinct(scheduling.ClaimNames(pod))
	return lists.Filter(names, func(name string) bool {
		claim := state.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim == nil {
			return false
		}
		if bound := state.PersistentVolumes.Get("", claim.Spec.VolumeName); bound != nil {
			return bound.Spec.CSI != nil && bound.Spec.CSI.Driver == driver
		}
		class := state.ClassOf(claim)
		return class != nil && class.Provisioner == driver
	})
}

func (l AttachLimit) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{
		Need:  fmt.Sprintf("must attach %s with %s", phrase.Few(l.Claims), l.Driver),
		Fact:  "the driver allows " + phrase.Count(l.Limit, "volume"),
		Offer: strconv.Itoa(l.Limit),
	}
}

func (l AttachLimit) involved(*Inspector, *corev1.Node) string { return podsKey(l.Users) }

func (l AttachLimit) detail(in *Inspector, _ *corev1.Node) string {
	return phrase.Prefixed("used by ", phrase.Few(in.PodNames(l.Users)))
}

func (l AttachLimit) remedies(in *Inspector, node *corev1.Node, _ []string) []Remedy {
	users := lists.Filter(l.Users, func(pod *corev1.Pod) bool { return movable(in, pod) })
	return moveOff(in, node, lists.First(users, 1)...)
}
