package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

func (in *inspector) volumes(node *corev1.Node, rejection scheduling.Rejection) []obstacle {
	if rejection.Plugin == scheduling.NodeVolumeLimits && !rejection.Everywhere && len(in.unusableClaims()) == 0 {
		return in.attachLimits(node, rejection)
	}
	found := in.unusableClaims()
	for _, name := range lists.Distinct(scheduling.ClaimNames(in.pod)) {
		claim := in.state.PersistentVolumeClaims.Get(in.pod.Namespace, name)
		if claim == nil || rejection.Everywhere {
			continue
		}
		o := obstacle{kind: volumeObstacle, label: "volume"}
		switch bound := in.state.PersistentVolumes.Get("", claim.Spec.VolumeName); {
		case rejection.Plugin == scheduling.VolumeRestrictions:
			o.need = in.soleUser(claim)
		case rejection.Plugin == scheduling.VolumeZone && bound != nil:
			o.need, o.has = zoneTie(claim, bound, node)
		case rejection.Plugin == scheduling.VolumeBinding && bound != nil:
			o.need, o.has = affinityTie(claim, bound, node)
		case rejection.Plugin == scheduling.VolumeBinding && claim.Spec.VolumeName == "":
			o.need, o.has = in.unservable(claim, node, rejection)
		}
		if o.need != "" {
			o.brief = o.need
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return []obstacle{{kind: volumeObstacle, label: "volume", need: strings.Join(rejection.Reasons, ", ")}}
	}
	return found
}

// unusableClaims are those that no node can change anything about.
func (in *inspector) unusableClaims() []obstacle {
	var found []obstacle
	for _, name := range lists.Distinct(scheduling.ClaimNames(in.pod)) {
		o := obstacle{kind: volumeObstacle, label: "volume"}
		switch claim := in.state.PersistentVolumeClaims.Get(in.pod.Namespace, name); {
		case claim == nil:
			if !in.state.Knows(cluster.PersistentVolumeClaim, in.pod.Namespace) {
				continue
			}
			o.need = "claim " + name + " does not exist"
			o.misses = nameSlip("mounts claim", name, in.state.PersistentVolumeClaims.In(in.pod.Namespace))
		case claim.DeletionTimestamp != nil:
			o.need = "claim " + name + " is being deleted"
		case claim.Spec.VolumeName != "" && in.state.PersistentVolumes.Get("", claim.Spec.VolumeName) == nil && in.state.Knows(cluster.PersistentVolume, ""):
			o.need = fmt.Sprintf("claim %s is for volume %s, which does not exist", name, claim.Spec.VolumeName)
		case claim.Spec.VolumeName != "" && !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
			o.need = fmt.Sprintf("claim %s is not bound to the volume that it names, %s", name, claim.Spec.VolumeName)
		case claim.Spec.VolumeName == "" && in.state.Knows(cluster.StorageClass, "") && !in.awaitsConsumer(claim):
			o.need = "claim " + name + " is not bound: " + in.whyUnbound(claim)
			if class := volume.GetPersistentVolumeClaimClass(claim); in.state.StorageClasses.Get("", class) == nil {
				o.misses = nameSlip("claim "+name+" names StorageClass", class, in.state.StorageClasses.In(""))
			}
		default:
			continue
		}
		found = append(found, o)
	}
	return found
}

func nameSlip[T cluster.Object](what, written string, objects []T) []nearMiss {
	for _, obj := range objects {
		if how := slip(written, obj.GetName()); how != "" {
			return []nearMiss{{fmt.Sprintf("%s %s; there is %s: %s", what, written, obj.GetName(), how), "Correct the name.", cluster.RefOf(obj)}}
		}
	}
	return nil
}

func (in *inspector) awaitsConsumer(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && cluster.WaitsForConsumer(in.state.ClassOf(claim))
}

func (in *inspector) whyUnbound(claim *corev1.PersistentVolumeClaim) string {
	name := volume.GetPersistentVolumeClaimClass(claim)
	switch class := in.state.StorageClasses.Get("", name); {
	case name == "":
		return "it has no StorageClass, and no volume has matched it"
	case class == nil:
		return "StorageClass " + name + " does not exist, and no volume has matched it"
	case class.Provisioner == volume.NotSupportedProvisioner:
		return "no volume of StorageClass " + name + " has matched it"
	default:
		return fmt.Sprintf("%s, the provisioner of StorageClass %s, has made no volume for it", class.Provisioner, name)
	}
}

func (in *inspector) soleUser(claim *corev1.PersistentVolumeClaim) string {
	return in.once("user of "+claim.Name, func() string {
		users := lists.Filter(in.state.Pods.In(claim.Namespace), func(pod *corev1.Pod) bool {
			return pod.Spec.NodeName != "" && !cluster.Finished(pod) && slices.Contains(scheduling.ClaimNames(pod), claim.Name)
		})
		if len(users) == 0 || !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			return ""
		}
		return fmt.Sprintf("claim %s is ReadWriteOncePod, and %s uses it", claim.Name, phrase.Few(in.podNames(users)))
	})
}

func affinityTie(claim *corev1.PersistentVolumeClaim, bound *corev1.PersistentVolume, node *corev1.Node) (need, has string) {
	if bound.Spec.NodeAffinity == nil {
		return "", ""
	}
	failing, _, satisfied := closestTerm(termsOf(bound.Spec.NodeAffinity.Required), node, byCount)
	if satisfied {
		return "", ""
	}
	return fmt.Sprintf("claim %s needs %s", claim.Name, words(failing)), "has " + bareValues(failing, node)
}

// bareValues leaves out the keys, which for topology labels are long and have just been named.
func bareValues(requirements []requirement, node *corev1.Node) string {
	return phrase.And(lists.Map(requirements, func(r requirement) string {
		if node.Labels[r.Key] == node.Name {
			return "another name"
		}
		return cmp.Or(node.Labels[r.Key], r.actual(node))
	}))
}

func zoneTie(claim *corev1.PersistentVolumeClaim, bound *corev1.PersistentVolume, node *corev1.Node) (need, has string) {
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion} {
		actual := cmp.Or(node.Labels[key], node.Labels[formerNames[key]])
		if allowed, set := bound.Labels[key]; set && !slices.Contains(strings.Split(allowed, "__"), actual) {
			return fmt.Sprintf("claim %s needs %s=%s", claim.Name, key, allowed), "has " + cmp.Or(actual, "none")
		}
	}
	return "", ""
}

// unservable says why a claim that awaits its first consumer can get no volume on the node.
func (in *inspector) unservable(claim *corev1.PersistentVolumeClaim, node *corev1.Node, rejection scheduling.Rejection) (need, has string) {
	if selected, set := claim.Annotations[volume.AnnSelectedNode]; set && selected != node.Name {
		return fmt.Sprintf("claim %s is being provisioned for %s", claim.Name, selected), ""
	}
	class := in.state.ClassOf(claim)
	if match, _ := in.sched.MatchingVolume(claim, node); match != nil || class == nil {
		return "", ""
	}
	need = fmt.Sprintf("claim %s needs %s of StorageClass %s", claim.Name, claim.Spec.Resources.Requests.Storage(), class.Name)
	if class.Provisioner == volume.NotSupportedProvisioner {
		return need, "no free volume matches, and the class makes none"
	}
	allowed := lists.Map(cluster.AllowedTopologies(class), requirementsOf)
	if failing, _, satisfied := closestTerm(allowed, node, byCount); !satisfied {
		return need + ", whose allowedTopologies need " + words(failing), "has " + actuals(failing, node)
	}
	if slices.ContainsFunc(rejection.Reasons, func(reason string) bool { return strings.Contains(reason, "free storage") }) {
		return need, class.Provisioner + " reports " + in.storageCapacity(class.Name, node)
	}
	return "", ""
}

func (in *inspector) storageCapacity(class string, node *corev1.Node) string {
	var sizes []string
	for capacity := range in.state.CSIStorageCapacities.All() {
		if size := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity); size != nil &&
			capacity.StorageClassName == class && selectors.Parse(capacity.NodeTopology).Matches(labels.Set(node.Labels)) {
			sizes = append(sizes, size.String())
		}
	}
	if len(sizes) == 0 {
		return "no capacity here"
	}
	return "room for " + phrase.Few(lists.Distinct(sizes))
}

func (in *inspector) attachLimits(node *corev1.Node, rejection scheduling.Rejection) []obstacle {
	o := obstacle{label: "attach limit", need: strings.Join(rejection.Reasons, ", ")}
	csiNode := in.state.CSINodes.Get("", node.Name)
	if csiNode == nil {
		return []obstacle{o}
	}
	var limits []string
	var users []*corev1.Pod
	for _, driver := range csiNode.Spec.Drivers {
		if wanted := in.claimsOn(driver.Name, in.pod); wanted.Len() > 0 && driver.Allocatable != nil && driver.Allocatable.Count != nil {
			o.need = fmt.Sprintf("must attach %s with %s", phrase.Few(sets.List(wanted)), driver.Name)
			limits = append(limits, "the driver allows "+phrase.Count(int(*driver.Allocatable.Count), "volume"))
			users = lists.Filter(in.sched.PodsOn(node.Name), func(pod *corev1.Pod) bool { return in.claimsOn(driver.Name, pod).Len() > 0 })
		}
	}
	if o.has = phrase.Clauses(limits...); len(users) > 0 {
		o.detail = func() string { return "used by " + phrase.Few(in.podNames(users)) }
		o.remedies = func([]string) []remedy { return in.move(node, lists.First(lists.Filter(users, in.movable), 1)) }
	}
	return []obstacle{o}
}

// claimsOn returns the pod's claims whose volumes belong to a CSI driver.
func (in *inspector) claimsOn(driver string, pod *corev1.Pod) sets.Set[string] {
	return sets.New(lists.Filter(scheduling.ClaimNames(pod), func(name string) bool {
		claim := in.state.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim == nil {
			return false
		}
		if bound := in.state.PersistentVolumes.Get("", claim.Spec.VolumeName); bound != nil {
			return bound.Spec.CSI != nil && bound.Spec.CSI.Driver == driver
		}
		class := in.state.ClassOf(claim)
		return class != nil && class.Provisioner == driver
	})...)
}
