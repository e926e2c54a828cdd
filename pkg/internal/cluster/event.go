package cluster

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// EventTime is when the event last happened, whichever of the two event APIs wrote it.
func EventTime(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}
