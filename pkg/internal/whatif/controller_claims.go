package whatif

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// claimController makes and releases the volume and device claims that come and go with a pod.
type claimController struct{ store *store }

// createFor creates the claims that a new pod has templates for, and names them in its status.
func (c claimController) createFor(pod *corev1.Pod) {
	for i, mounted := range pod.Spec.Volumes {
		if mounted.Ephemeral == nil || mounted.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		template := mounted.Ephemeral.VolumeClaimTemplate.DeepCopy()
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		claim.Namespace = pod.Namespace
		claim.Name = ephemeral.VolumeClaimName(pod, &pod.Spec.Volumes[i])
		claim.OwnerReferences = workload.ControlledBy(pod)
		admission.Default(claim)
		admission.UseDefaultClass(c.store.state, claim)
		c.createVolumeClaim(claim, pod.CreationTimestamp.Time)
	}
	for _, wanted := range pod.Spec.ResourceClaims {
		template := c.store.state.ResourceClaimTemplates.Get(pod.Namespace, ptr.Deref(wanted.ResourceClaimTemplateName, ""))
		if template == nil {
			continue
		}
		claim := &resourcev1.ResourceClaim{Spec: template.Spec.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name + "-" + wanted.Name, OwnerReferences: workload.ControlledBy(pod),
		}}
		c.store.identify(claim, pod.CreationTimestamp.Time)
		c.store.put(claim)
		pod.Status.ResourceClaimStatuses = append(slices.Clip(pod.Status.ResourceClaimStatuses),
			corev1.PodResourceClaimStatus{Name: wanted.Name, ResourceClaimName: &claim.Name})
	}
}

// createVolumeClaim creates a claim unless it may exist already. It reports false if a quota refuses it.
func (c claimController) createVolumeClaim(claim *corev1.PersistentVolumeClaim, at time.Time) bool {
	state := c.store.state
	if state.Get(cluster.RefOf(claim)) != nil || !state.Knows(cluster.PersistentVolumeClaim, claim.Namespace) {
		return true
	}
	quotas, err := admission.Charge(state, claim)
	if err != nil {
		return false
	}
	putAll(c.store, quotas)
	c.store.identify(claim, at)
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
	c.store.put(claim)
	c.store.enqueue(cluster.RefOf(claim))
	return true
}

// release deletes the claims that a removed pod owned, and gives up the devices that only it used.
func (c claimController) release(pod *corev1.Pod) {
	for _, name := range scheduling.ClaimNames(pod) {
		claim := c.store.state.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim == nil {
			continue
		}
		if metav1.IsControlledBy(claim, pod) {
			c.store.delete(claim)
			putAll(c.store, admission.Refund(c.store.state, claim))
		}
		c.detach(claim, pod.Spec.NodeName)
	}
	names := append(scheduling.DeviceClaimNames(pod), pod.Name+"-extended-resources")
	if status := pod.Status.ExtendedResourceClaimStatus; status != nil {
		names = append(names, status.ResourceClaimName)
	}
	for _, name := range names {
		claim := c.store.state.ResourceClaims.Get(pod.Namespace, name)
		if claim != nil && metav1.IsControlledBy(claim, pod) {
			c.store.delete(claim)
		} else if claim != nil {
			c.unreserve(claim, pod)
		}
	}
}

func (c claimController) unreserve(claim *resourcev1.ResourceClaim, pod *corev1.Pod) {
	changed := *claim
	changed.Status.ReservedFor = lists.Filter(claim.Status.ReservedFor,
		func(consumer resourcev1.ResourceClaimConsumerReference) bool { return consumer.UID != pod.UID })
	if len(changed.Status.ReservedFor) == len(claim.Status.ReservedFor) {
		return
	}
	if len(changed.Status.ReservedFor) == 0 {
		changed.Status = resourcev1.ResourceClaimStatus{}
	}
	c.store.put(&changed)
}

// detach ends a volume's attachment to a node. If another pod there mounts it, the scheduler counts it by that pod.
func (c claimController) detach(claim *corev1.PersistentVolumeClaim, node string) {
	if name, found := c.store.origin.index().attachments[attachment{claim.Spec.VolumeName, node}]; found {
		c.store.scheduler.Delete(cluster.VolumeAttachment.Ref("", name))
	}
}

// volumeBinder is the PersistentVolume controller and the provisioners.
type volumeBinder struct{ store *store }

// bindImmediately gives a claim that waits for no pod an existing volume, or else a new one.
func (b volumeBinder) bindImmediately(claim *corev1.PersistentVolumeClaim) (bound bool, err error) {
	class := b.store.state.ClassOf(claim)
	match := b.store.state.PersistentVolumes.Get("", claim.Spec.VolumeName)
	switch {
	case metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
		return false, nil
	case claim.Spec.VolumeName == "":
		volumes := b.store.state.PersistentVolumes.In("")
		delayed := cluster.WaitsForConsumer(class)
		match, err = volume.FindMatchingVolume(claim, volumes, nil, nil, delayed, true)
		if err != nil {
			return false, err
		}
	case match == nil || match.Spec.ClaimRef != nil && !volume.IsVolumeBoundToClaim(match, claim):
		return false, nil
	}
	// A real claim that is still unbound shows that its provisioner does not work.
	provisions := class != nil && class.Provisioner != volume.NotSupportedProvisioner
	if match == nil && provisions && (simulated(claim) || simulated(class)) && !cluster.WaitsForConsumer(class) {
		match = b.newVolume(claim, class, cluster.AllowedTopologies(class))
		b.store.gap(cluster.PersistentVolume.Resource,
			"class %s provisions immediately, in a zone that it chooses; new volumes are assumed to work on any node", class.Name)
	}
	if match != nil {
		b.store.scheduler.BindClaim(claim, match)
		b.store.queue.record(wildcardEvent)
	}
	return match != nil, nil
}

// provisionFor makes the volumes that waited for this pod's node, in that node's part of their driver's topology.
func (b volumeBinder) provisionFor(pod *corev1.Pod) {
	for _, name := range scheduling.ClaimNames(pod) {
		claim := b.store.state.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim == nil || claim.Spec.VolumeName != "" {
			continue
		}
		if class := b.store.state.ClassOf(claim); class != nil {
			b.store.scheduler.BindClaim(claim, b.newVolume(claim, class, b.topologyOf(pod.Spec.NodeName, cluster.DriverOf(class))))
		}
	}
}

// topologyOf selects the nodes that can reach a volume made for this one. A provisioner that is no
// CSI driver of the node is taken to make local volumes.
func (b volumeBinder) topologyOf(name, driver string) []corev1.NodeSelectorTerm {
	keys := []string{corev1.LabelHostname}
	if csiNode := b.store.state.CSINodes.Get("", name); csiNode != nil {
		for _, installed := range csiNode.Spec.Drivers {
			if installed.Name == driver {
				keys = installed.TopologyKeys
			}
		}
	}
	var term corev1.NodeSelectorTerm
	for _, key := range keys {
		if value, found := b.store.state.Nodes.Get("", name).Labels[key]; found {
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}})
		}
	}
	if len(term.MatchExpressions) == 0 {
		return nil
	}
	return []corev1.NodeSelectorTerm{term}
}

func (b volumeBinder) newVolume(
	claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, reach []corev1.NodeSelectorTerm,
) *corev1.PersistentVolume {
	name := b.store.generateName(cluster.PersistentVolume, "", "pvc-")
	made := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
		Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
		StorageClassName: class.Name,
	}}
	made.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: cluster.DriverOf(class), VolumeHandle: name}
	if len(reach) > 0 {
		made.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: reach}}
	}
	b.store.identify(made, b.store.now)
	return made
}
