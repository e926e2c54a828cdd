package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/kubernetes/pkg/features"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// ClaimNames lists the PersistentVolumeClaims that the pod mounts.
func ClaimNames(pod *corev1.Pod) []string {
	var names []string
	for i := range pod.Spec.Volumes {
		if volume := &pod.Spec.Volumes[i]; volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, ephemeral.VolumeClaimName(pod, volume))
		}
	}
	return names
}

// bindVolumes gives each claim that awaits its first consumer a volume, smallest claim first, as the
// plugin does. Its own Reserve would keep them in memory that every fork shares.
func (s *Scheduler) bindVolumes(pod *corev1.Pod, node *corev1.Node) error {
	var unbound []*corev1.PersistentVolumeClaim
	for _, name := range ClaimNames(pod) {
		claim := s.state.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim != nil && claim.Spec.VolumeName == "" {
			unbound = append(unbound, claim.DeepCopy())
		}
	}
	slices.SortStableFunc(unbound, func(a, b *corev1.PersistentVolumeClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	for _, claim := range unbound {
		match, err := MatchingVolume(s.state, claim, node)
		if err != nil {
			return err
		}
		if match == nil || metav1.HasAnnotation(claim.ObjectMeta, volume.AnnSelectedNode) {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, node.Name)
			s.Put(claim)
		} else {
			s.BindClaim(claim, match)
		}
	}
	return nil
}

// MatchingVolume returns the existing volume that an unbound claim would get on node, or nil.
func MatchingVolume(
	state *cluster.State, claim *corev1.PersistentVolumeClaim, node *corev1.Node,
) (*corev1.PersistentVolume, error) {
	return volume.FindMatchingVolume(claim, state.PersistentVolumes.In(""), node, nil, true,
		utilfeature.DefaultFeatureGate.Enabled(features.VolumeAttributesClass))
}

// BindClaim stores a claim and a volume as bound to each other.
func (s *Scheduler) BindClaim(claim *corev1.PersistentVolumeClaim, match *corev1.PersistentVolume) {
	claim = claim.DeepCopy()
	match = match.DeepCopy()
	match.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	match.Status.Phase = corev1.VolumeBound
	claim.Status.Phase = corev1.ClaimBound
	claim.Spec.VolumeName = match.Name
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
	s.Put(match)
	s.Put(claim)
}

// boundVolumesInput is inputOf for VolumeBinding, which parses a volume's node affinity anew for each node. Of a
// claim that is bound to a CSI or a local volume, it reads no more than that.
func (c *cycle) boundVolumesInput() (input string, known bool) {
	for _, name := range ClaimNames(c.pod) {
		claim := c.state.PersistentVolumeClaims.Get(c.pod.Namespace, name)
		if claim == nil || !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted) {
			return "", false
		}
		bound := c.state.PersistentVolumes.Get("", claim.Spec.VolumeName)
		if bound == nil || bound.Spec.CSI == nil && bound.Spec.Local == nil {
			return "", false
		}
		read := corev1.PersistentVolumeSpec{NodeAffinity: bound.Spec.NodeAffinity}
		encoded, _ := read.Marshal() // it cannot fail
		input += string(encoded)
	}
	return input, true
}
