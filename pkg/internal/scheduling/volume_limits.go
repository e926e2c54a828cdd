package scheduling

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// NodeVolumeLimits looks up every volume of a node for each pod. Its result is the same for all pods that bring as
// many new disks of the same drivers, for as long as the node and the cluster's storage stay as they are.

// volumeLimitsInput is inputOf for that plugin. It reports false unless each of the pod's volumes is either a bound
// disk of its own, or of a type that is never attached.
func (c *cycle) volumeLimitsInput() (input string, known bool) {
	var drivers []string
	for i := range c.pod.Spec.Volumes {
		source := &c.pod.Spec.Volumes[i].VolumeSource
		if source.PersistentVolumeClaim == nil && !neverAttached(source) {
			return "", false
		}
	}
	for _, name := range lists.Distinct(ClaimNames(c.pod)) {
		claim := c.state.PersistentVolumeClaims.Get(c.pod.Namespace, name)
		if claim == nil {
			return "", false
		}
		volume := c.state.PersistentVolumes.Get("", claim.Spec.VolumeName)
		if volume == nil || volume.Spec.CSI == nil || slices.ContainsFunc(volume.Spec.AccessModes, sharedMode) {
			return "", false
		}
		drivers = append(drivers, volume.Spec.CSI.Driver)
	}
	// A change to a VolumeAttachment renews its node alone.
	read := []*cluster.Kind{
		cluster.PersistentVolumeClaim, cluster.PersistentVolume,
		cluster.CSINode, cluster.CSIDriver, cluster.StorageClass,
	}
	return fmt.Sprint(drivers, lists.Map(read, func(kind *cluster.Kind) uint64 { return c.stamps[kind] })), true
}

func neverAttached(source *corev1.VolumeSource) bool {
	return source.Projected != nil || source.ConfigMap != nil || source.Secret != nil || source.EmptyDir != nil ||
		source.DownwardAPI != nil || source.HostPath != nil
}

// sharedMode holds for volumes that a node may already have under another claim's name.
func sharedMode(mode corev1.PersistentVolumeAccessMode) bool {
	return mode == corev1.ReadWriteMany || mode == corev1.ReadOnlyMany
}

// claimKeys names the pod's claims as a NodeInfo counts them.
func claimKeys(pod *corev1.Pod) []string {
	return lists.Map(ClaimNames(pod), func(name string) string { return pod.Namespace + "/" + name })
}
