package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// VolumeAdvice is for pods whose volume cannot follow them to another node.
const VolumeAdvice = "Run enough other replicas to survive the loss of this pod, or use storage that can move."

// ClaimFault is what keeps a claim from serving the pod.
type ClaimFault int

// The faults of a claim. Those up to ClaimUnbound are the same on every node.
const (
	ClaimMissing ClaimFault = iota + 1
	ClaimDeleted
	VolumeMissing
	BindingIncomplete
	ClaimUnbound
	ClaimInUse
	VolumeElsewhere
	ProvisioningElsewhere
	NoFreeVolume
	TopologyNotAllowed
	NoCapacity
)

// ClaimProblem is a claim that the pod cannot have, on one node or on any.
type ClaimProblem struct {
	Claim string
	Fault ClaimFault
	// failing is what the volume or its class needs of a node.
	failing []requirement
}

func (p ClaimProblem) obstacle() Obstacle {
	return Obstacle{
		Values: p, Class: Volume, Name: "volume",
		Cause: report.ReasonVolumeUnavailable.Of(p.Claim), variant: fmt.Sprint(p.Fault, p.failing),
	}
}

func volumeObstacles(in *Inspector, node *corev1.Node, rejection scheduling.Rejection) []Obstacle {
	found := in.UnusableClaims()
	for _, name := range lists.Distinct(scheduling.ClaimNames(in.Pod)) {
		if claim := in.state.PersistentVolumeClaims.Get(in.Pod.Namespace, name); claim != nil && !rejection.Everywhere {
			if fault, failing := faultOn(in, claim, node, rejection); fault != 0 {
				found = append(found, ClaimProblem{name, fault, failing}.obstacle())
			}
		}
	}
	return lists.OrElse(found, inOwnWords(Volume, "volume", report.Cause{Reason: report.ReasonVolumeUnavailable}, rejection))
}

// UnusableClaims are the pod's claims that it cannot use on any node.
func (in *Inspector) UnusableClaims() (found []Obstacle) {
	state := in.state
	namespace := in.Pod.Namespace
	for _, name := range lists.Distinct(scheduling.ClaimNames(in.Pod)) {
		var fault ClaimFault
		var misses []NearMiss
		switch claim := state.PersistentVolumeClaims.Get(namespace, name); {
		case claim == nil && state.Knows(cluster.PersistentVolumeClaim, namespace):
			fault = ClaimMissing
			misses = nameTypo("mounts claim", name, state.PersistentVolumeClaims.In(namespace))
		case claim == nil:
		case claim.DeletionTimestamp != nil:
			fault = ClaimDeleted
		case claim.Spec.VolumeName == "" && state.Knows(cluster.StorageClass, "") && !AwaitsConsumer(state, claim):
			fault = ClaimUnbound
			if state.ClassOf(claim) == nil {
				class := volume.GetPersistentVolumeClaimClass(claim)
				misses = nameTypo("claim "+name+" names StorageClass", class, state.StorageClasses.In(""))
			}
		case claim.Spec.VolumeName == "":
		case state.PersistentVolumes.Get("", claim.Spec.VolumeName) == nil && state.Knows(cluster.PersistentVolume, ""):
			fault = VolumeMissing
		case !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
			fault = BindingIncomplete
		}
		if fault != 0 {
			o := ClaimProblem{Claim: name, Fault: fault}.obstacle()
			o.NearMisses = misses
			o.in = in
			found = append(found, o)
		}
	}
	return found
}

func nameTypo[T cluster.Object](what, written string, objects []T) []NearMiss {
	for _, obj := range objects {
		if how := phrase.TypoOf(written, obj.GetName()); how != "" {
			message := fmt.Sprintf("%s %s; there is %s: %s", what, written, obj.GetName(), how)
			return []NearMiss{{message, "Correct the name.", cluster.RefOf(obj)}}
		}
	}
	return nil
}

// AwaitsConsumer reports whether the claim is bound only once the scheduler has chosen a node for its pod.
func AwaitsConsumer(state *cluster.State, claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && cluster.WaitsForConsumer(state.ClassOf(claim))
}

// faultOn finds what a plugin has against a claim on one node. It is 0 if the rejection is for another claim.
func faultOn(
	in *Inspector, claim *corev1.PersistentVolumeClaim, node *corev1.Node, rejection scheduling.Rejection,
) (ClaimFault, []requirement) {
	switch bound := in.state.PersistentVolumes.Get("", claim.Spec.VolumeName); {
	case rejection.Plugin == scheduling.VolumeRestrictions:
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) &&
			in.once("used "+claim.Name, func() bool { return len(usersOf(in.state, claim)) > 0 }) {
			return ClaimInUse, nil
		}
	case rejection.Plugin == scheduling.VolumeZone && bound != nil:
		for _, key := range zoneLabels {
			allowed, set := bound.Labels[key]
			if set && !slices.Contains(strings.Split(allowed, "__"), labelOrSuccessor(node, key)) {
				return VolumeElsewhere, selectorRequirements(map[string]string{key: allowed})
			}
		}
	case rejection.Plugin != scheduling.VolumeBinding:
	case bound != nil && bound.Spec.NodeAffinity != nil:
		if failing, fails := failingTerm(termsOf(bound.Spec.NodeAffinity.Required), node); fails {
			return VolumeElsewhere, failing
		}
	case claim.Spec.VolumeName == "":
		return provisioningFault(in, claim, node, rejection)
	}
	return 0, nil
}

var zoneLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion,
}

func labelOrSuccessor(node *corev1.Node, key string) string {
	return cmp.Or(node.Labels[key], node.Labels[provider.CurrentName(key)])
}

// provisioningFault finds why a claim that awaits its first consumer can get no volume on the node.
func provisioningFault(
	in *Inspector, claim *corev1.PersistentVolumeClaim, node *corev1.Node, rejection scheduling.Rejection,
) (ClaimFault, []requirement) {
	if selected, set := claim.Annotations[volume.AnnSelectedNode]; set && selected != node.Name {
		return ProvisioningElsewhere, nil
	}
	class := in.state.ClassOf(claim)
	if match, _ := scheduling.MatchingVolume(in.state, claim, node); match != nil || class == nil {
		return 0, nil
	}
	switch failing, fails := failingTerm(lists.Map(cluster.AllowedTopologies(class), requirementsOf), node); {
	case class.Provisioner == volume.NotSupportedProvisioner:
		return NoFreeVolume, nil
	case fails:
		return TopologyNotAllowed, failing
	case slices.ContainsFunc(rejection.Reasons, func(reason string) bool { return strings.Contains(reason, "free storage") }):
		return NoCapacity, nil
	}
	return 0, nil
}

func usersOf(state *cluster.State, claim *corev1.PersistentVolumeClaim) []*corev1.Pod {
	return lists.Filter(state.Pods.In(claim.Namespace), func(pod *corev1.Pod) bool {
		return pod.Spec.NodeName != "" && !cluster.Finished(pod) && slices.Contains(scheduling.ClaimNames(pod), claim.Name)
	})
}

func (p ClaimProblem) evidence(in *Inspector, node *corev1.Node) Evidence {
	e := Evidence{Advice: VolumeAdvice, Offer: labelsKey(p.failing, node)}
	claim := in.state.PersistentVolumeClaims.Get(in.Pod.Namespace, p.Claim)
	wants := func() string {
		return fmt.Sprintf("needs %s of StorageClass %s", claim.Spec.Resources.Requests.Storage(), in.state.ClassOf(claim).Name)
	}
	switch p.Fault {
	case ClaimMissing:
		e.Need = "does not exist; " + otherClaims(in.state, in.Pod.Namespace, p.Claim)
	case ClaimDeleted:
		e.Need = "is being deleted"
	case VolumeMissing:
		e.Need = "is for volume " + claim.Spec.VolumeName + ", which does not exist"
	case BindingIncomplete:
		e.Need = "is not bound to the volume that it names, " + claim.Spec.VolumeName
	case ClaimUnbound:
		e.Need = "is not bound: " + whyUnbound(in.state, claim)
	case ClaimInUse:
		e.Need = "is ReadWriteOncePod, and " + phrase.Few(in.PodNames(usersOf(in.state, claim))) + " uses it"
	case VolumeElsewhere:
		e.Need = "needs " + words(p.failing)
		e.Predicate = "has " + bareValues(p.failing, node)
	case ProvisioningElsewhere:
		e.Need = "is being provisioned for " + claim.Annotations[volume.AnnSelectedNode]
	case NoFreeVolume:
		e.Need = wants()
		e.Fact = "no free volume matches, and the class does not provision volumes"
	case TopologyNotAllowed:
		e.Need = wants() + ", whose allowedTopologies need " + words(p.failing)
		e.Predicate = "has " + actuals(p.failing, node)
	case NoCapacity:
		e.Need = wants()
		class := in.state.ClassOf(claim)
		sizes := storageSizes(in.state, class, node)
		e.Fact = class.Provisioner + " reports " + cmp.Or(phrase.Prefixed("room for ", phrase.Few(sizes)), "no capacity here")
		e.Offer = fmt.Sprint(sizes)
	}
	e.Need = "claim " + p.Claim + " " + e.Need
	if p.Fault > ClaimUnbound {
		e.Brief = e.Need
	}
	return e
}

func whyUnbound(state *cluster.State, claim *corev1.PersistentVolumeClaim) string {
	name := volume.GetPersistentVolumeClaimClass(claim)
	class := state.ClassOf(claim)
	switch {
	case name == "":
		return "it has no StorageClass, and no volume has matched it"
	case class == nil:
		return "StorageClass " + name + " does not exist, and no volume has matched it; " + otherClasses(state, name)
	case class.Provisioner == volume.NotSupportedProvisioner:
		return "no volume of StorageClass " + name + " has matched it"
	default:
		if u := whatif.ProvisioningOf(state, claim, ""); u != nil {
			return fmt.Sprintf("%s, the provisioner of StorageClass %s, %s", u.Provisioner, name, ProvisionerWords(u))
		}
		return fmt.Sprintf("%s, the provisioner of StorageClass %s, has made no volume for it", class.Provisioner, name)
	}
}

// bareValues leaves out the keys, which for topology labels are long and have just been named.
func bareValues(requirements []requirement, node *corev1.Node) string {
	return phrase.And(lists.Map(requirements, func(r requirement) string {
		if node.Labels[r.Key] == node.Name {
			return "another name"
		}
		return cmp.Or(labelOrSuccessor(node, r.Key), r.actual(node))
	}))
}

func storageSizes(state *cluster.State, class *storagev1.StorageClass, node *corev1.Node) []string {
	var sizes []string
	for capacity := range state.CSIStorageCapacities.All() {
		if size := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity); size != nil &&
			capacity.StorageClassName == class.Name && selectors.Parse(capacity.NodeTopology).Matches(labels.Set(node.Labels)) {
			sizes = append(sizes, size.String())
		}
	}
	return lists.Distinct(sizes)
}

func volumesPassed(in *Inspector, _ *corev1.Node) string {
	return "can use " + phrase.Few(scheduling.ClaimNames(in.Pod))
}

// SharedDisk names a ReadWriteOnce claim that other pods would keep on the pod's node if it went, or returns "".
func SharedDisk(state *cluster.State, pod *corev1.Pod) string {
	for _, name := range whatif.ExclusiveClaims(state, pod) {
		users := usersOf(state, state.PersistentVolumeClaims.Get(pod.Namespace, name))
		if slices.ContainsFunc(users, func(user *corev1.Pod) bool {
			return user.Name != pod.Name && cluster.Active(user)
		}) {
			return name
		}
	}
	return ""
}

// ProvisionerWords says what is wrong with a provisioner, to follow its name, and quotes the claim's event.
func ProvisionerWords(u *whatif.Unprovisioned) string {
	var words string
	switch u.Fault {
	case whatif.NotInstalled:
		words = "is not installed: it has no CSIDriver, and no node has registered it"
	case whatif.NotOnNode:
		words = "does not run on " + u.Node + ", the node that the scheduler chooses"
	case whatif.ProvisioningFailed:
		words = "fails"
	case whatif.NoAnswer:
		words = "does not answer"
	}
	if u.Event != nil && u.Event.Type == corev1.EventTypeWarning {
		words += fmt.Sprintf(" (%s: %s)", u.Event.Reason, strings.TrimSuffix(u.Event.Message, "."))
	}
	return words
}
