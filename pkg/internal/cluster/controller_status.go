package cluster

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ControllerStatus is what a controller of any kind reports of its pods.
type ControllerStatus struct {
	// Reported is set once the controller has written a status.
	Reported bool
	Ready    int
	// Behind is set while the controller has not seen the latest change of the spec.
	Behind bool
}

// StatusOf reads the status of a controller that keeps pods ready. Any other object gives the zero value.
func StatusOf(obj Object) ControllerStatus {
	var observed int64
	var pods, ready int32
	switch o := obj.(type) {
	case *appsv1.Deployment:
		observed = o.Status.ObservedGeneration
		pods = o.Status.Replicas
		ready = o.Status.ReadyReplicas
	case *appsv1.ReplicaSet:
		observed = o.Status.ObservedGeneration
		pods = o.Status.Replicas
		ready = o.Status.ReadyReplicas
	case *appsv1.StatefulSet:
		observed = o.Status.ObservedGeneration
		pods = o.Status.Replicas
		ready = o.Status.ReadyReplicas
	case *corev1.ReplicationController:
		observed = o.Status.ObservedGeneration
		pods = o.Status.Replicas
		ready = o.Status.ReadyReplicas
	case *appsv1.DaemonSet:
		observed = o.Status.ObservedGeneration
		pods = o.Status.CurrentNumberScheduled
		ready = o.Status.NumberReady
	default:
		return ControllerStatus{}
	}
	return ControllerStatus{Reported: observed > 0 || pods > 0, Ready: int(ready), Behind: observed < obj.GetGeneration()}
}

const changedAtAnnotation = ownPrefix + "changed-at"

// HasChangePending reports whether a controller has yet to see a change, or to carry one to its pods with no deadline.
// Only then does it matter when the change was made.
func HasChangePending(obj Object) bool {
	rolling := false
	switch o := obj.(type) {
	case *appsv1.StatefulSet:
		rolling = o.Status.CurrentRevision != o.Status.UpdateRevision
	case *appsv1.DaemonSet:
		rolling = o.Status.UpdatedNumberScheduled < o.Status.CurrentNumberScheduled
	}
	return rolling || StatusOf(obj).Behind
}

// NoteChange keeps, on a controller, the time of the latest change that its managedFields show.
func NoteChange(obj Object, entries []metav1.ManagedFieldsEntry) {
	var changed time.Time
	for _, entry := range latestFirst(entries) {
		if entry.Time == nil {
			return // The server gives no time to a write to the scale subresource, and that may be the latest.
		}
		if entry.Time.After(changed) {
			changed = entry.Time.Time
		}
	}
	if !changed.IsZero() {
		annotate(obj, changedAtAnnotation, changed.UTC().Format(time.RFC3339))
	}
}

// ChangedAt is when someone last changed a controller that HasChangePending. It is zero if that is not known.
func ChangedAt(obj Object) time.Time {
	changed, _ := time.Parse(time.RFC3339, obj.GetAnnotations()[changedAtAnnotation]) // zero without the annotation
	return changed
}
