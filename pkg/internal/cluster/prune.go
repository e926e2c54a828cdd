package cluster

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// The annotations that stand in for what Prune removes.
const (
	// DigestAnnotation is on a pod template: a digest of its removed parts.
	DigestAnnotation   = ownPrefix + "digest"
	appliedAnnotation  = ownPrefix + "applied"
	managersAnnotation = ownPrefix + "managers"
	nodeNameAnnotation = ownPrefix + "created-with-node-name"

	ownPrefix = "placement.kubectl/"
)

// LimitRangerAnnotation is on a pod that a LimitRange gave resources.
const LimitRangerAnnotation = "kubernetes.io/limit-ranger"

// keptAnnotations are prefixes. Any other annotation may hold anything, passwords included.
var keptAnnotations = append([]string{
	ownPrefix,
	// Controllers and rollouts.
	"deployment.kubernetes.io/", appsv1.DeprecatedTemplateGeneration, "batch.kubernetes.io/",
	"cronjob.kubernetes.io/", "kubectl.kubernetes.io/restartedAt",
	corev1.PodDeletionCost, corev1.MirrorPodAnnotationKey,
	// Scheduling, eviction and traffic.
	"scheduler.alpha.kubernetes.io/", "service.kubernetes.io/topology-",
	// Volumes and devices.
	"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/", "storage.alpha.kubernetes.io/",
	"storageclass.kubernetes.io/", "storageclass.beta.kubernetes.io/", "resource.kubernetes.io/",
	// Admission.
	LimitRangerAnnotation,
	// Pod Security.
	corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix, corev1.SeccompPodAnnotationKey,
	corev1.SeccompContainerAnnotationKeyPrefix,
}, provider.Annotations...)

// IsOwnAnnotation reports whether Prune made the annotation.
func IsOwnAnnotation(key string) bool {
	return strings.HasPrefix(key, ownPrefix) && key != report.IgnoreAnnotation
}

// RecordsApplier reports whether the annotation is one of those that PrunedApplierOf reads.
func RecordsApplier(key string) bool { return key == appliedAnnotation || key == managersAnnotation }

// KeepsAnnotation reports whether Prune leaves the annotation in place.
func KeepsAnnotation(key string) bool {
	return slices.ContainsFunc(keptAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Prune strips from obj, in place, what no analysis reads and what a snapshot must not hold.
// Pruning twice changes nothing more. Give it a defaulted object, or its digest will not be comparable.
func Prune(obj Object) { prune(obj, ApplierOf(obj)) }

// PruneWithoutApplier is Prune for an object that no manifest will be applied to. It is several times as fast.
func PruneWithoutApplier(obj Object) { prune(obj, Applier{}) }

func prune(obj Object, applier Applier) {
	if isDeployed(obj) {
		noteWriters(obj)
		NoteCommand(obj, SpecOf(obj).Template)
	}
	if HasChangePending(obj) {
		NoteChange(obj, obj.GetManagedFields())
	}
	switch o := obj.(type) {
	case *corev1.Pod:
		prunePod(o)
	case *corev1.Node:
		pruneNode(o)
	case *corev1.PersistentVolume:
		pruneVolumeSpec(&o.Spec)
		maps.DeleteFunc(o.Annotations, func(key, _ string) bool { return strings.Contains(key, "-secret-") })
	case *storagev1.StorageClass:
		o.Parameters = nil
		o.MountOptions = nil
	case *storagev1.VolumeAttachment:
		o.Status.AttachmentMetadata = nil
		if inline := o.Spec.Source.InlineVolumeSpec; inline != nil {
			pruneVolumeSpec(inline)
		}
	case *corev1.ServiceAccount:
		o.Secrets = nil
		o.ImagePullSecrets = nil
	case *networkingv1.Ingress:
		o.Spec.TLS = nil // it names Secrets
	case *admissionregistrationv1.MutatingWebhookConfiguration:
		for i := range o.Webhooks {
			pruneWebhookClient(&o.Webhooks[i].ClientConfig)
		}
	case *admissionregistrationv1.ValidatingWebhookConfiguration:
		for i := range o.Webhooks {
			pruneWebhookClient(&o.Webhooks[i].ClientConfig)
		}
	case *resourcev1.DeviceClass:
		o.Spec.Config = nil
	case *resourcev1.ResourceClaim:
		pruneDeviceClaim(o)
	case *resourcev1.ResourceClaimTemplate:
		o.Spec.Spec.Devices.Config = nil
		o.Spec.Annotations = pruneAnnotations(o.Spec.Annotations)
	case *appsv1.Deployment:
		noteAutoscalerFlags(o)
	case *appsv1.StatefulSet:
		for i := range o.Spec.VolumeClaimTemplates {
			claim := &o.Spec.VolumeClaimTemplates[i]
			claim.Annotations = pruneAnnotations(claim.Annotations)
			// JSON has a kind here and protobuf has none, so a watched object would differ from a listed one.
			claim.SetGroupVersionKind(schema.GroupVersionKind{})
		}
	case *batchv1.CronJob:
		o.Spec.JobTemplate.Annotations = pruneAnnotations(o.Spec.JobTemplate.Annotations)
	case *crd.NodePool:
		noteSpecChange(o)
	case crd.Resource:
		for _, template := range o.PodTemplates() {
			pruneTemplate(template)
		}
	}
	if template, _ := Template(obj); template != nil {
		noteProbeDelay(obj, template)
		pruneTemplate(template)
	}
	pruneMetadata(obj, applier)
}

func pruneMetadata(obj Object, applier Applier) {
	noteArgo(obj)
	obj.SetManagedFields(nil)
	obj.SetSelfLink("")
	obj.SetAnnotations(pruneAnnotations(obj.GetAnnotations()))
	if kind := KindOf(obj); kind != nil {
		applier.note(kind, obj)
		if !kind.Custom() {
			// Only some encodings repeat the kind in each object.
			obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		}
	}
}

func pruneAnnotations(annotations map[string]string) map[string]string {
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !KeepsAnnotation(key) })
	if len(annotations) == 0 {
		return nil
	}
	return annotations
}

func pruneNode(node *corev1.Node) {
	noteCordon(node)
	status := &node.Status
	info := node.Status.NodeInfo
	status.Addresses = nil
	status.DaemonEndpoints = corev1.NodeDaemonEndpoints{}
	status.Config = nil
	status.VolumesInUse = nil
	status.VolumesAttached = nil
	status.NodeInfo = corev1.NodeSystemInfo{
		KubeletVersion: info.KubeletVersion, OperatingSystem: info.OperatingSystem, Architecture: info.Architecture,
	}
}

// pruneVolumeSpec drops drivers' free-form options, where people put credentials.
func pruneVolumeSpec(spec *corev1.PersistentVolumeSpec) {
	spec.MountOptions = nil
	hideSecretNames(reflect.ValueOf(&spec.PersistentVolumeSource))
	if csi := spec.CSI; csi != nil {
		*csi = corev1.CSIPersistentVolumeSource{Driver: csi.Driver,
			VolumeHandle: csi.VolumeHandle, ReadOnly: csi.ReadOnly, FSType: csi.FSType}
	}
	if flex := spec.FlexVolume; flex != nil {
		flex.Options = nil
		flex.SecretRef = nil
	}
}

func pruneDeviceClaim(claim *resourcev1.ResourceClaim) {
	claim.Spec.Devices.Config = nil
	if allocation := claim.Status.Allocation; allocation != nil {
		allocation.Devices.Config = nil
	}
	for i := range claim.Status.Devices {
		claim.Status.Devices[i].Data = nil
		claim.Status.Devices[i].NetworkData = nil
	}
}
