package report

// The codes about owners and selectors.
const (
	// SelectorOverlap means that two unrelated controllers select the same live pod or template.
	// Remedy: give each a label of its own, in selector and template.
	// See docs/who-owns.md#ending-an-overlap.
	SelectorOverlap Code = "SelectorOverlap"

	// Unowned means that a pod has no controller and will get none, so it does not come back once it is lost. Static
	// pods do not count.
	// Severity: a warning where a drain would lose the pod.
	// Remedy: run it from a Deployment, StatefulSet or Job if it must last.
	Unowned Code = "Unowned"

	// WouldAdopt means that one controller is about to take a pod or ReplicaSet that has none, and may then delete a
	// surplus.
	// Remedy: if that is not meant, change the labels or the selector first.
	WouldAdopt Code = "WouldAdopt"

	// AdoptionRace means that more than one controller can take the same orphan, and the first to look gets it.
	// Remedy: label the orphan so that at most one selector matches.
	AdoptionRace Code = "AdoptionRace"

	// WouldRelease means that `-f` changes labels, or a ReplicationController's selector, so that a controller lets go
	// of a pod or ReplicaSet.
	// Remedy: keep the labels that the selector needs, or delete the released object when you are done with it.
	WouldRelease Code = "WouldRelease"

	// DanglingOwner means that an object's owner is gone, has another UID, or is in another namespace.
	// Remedy: remove the stale ownerReference to keep the object, or delete it.
	DanglingOwner Code = "DanglingOwner"

	// ImmutableSelector means that `-f` changes a workload's selector, which the API server refuses.
	// Remedy: keep the old selector and add labels only to the template, or create the workload under a new name.
	ImmutableSelector Code = "ImmutableSelector"

	// SelectorMissesTemplate means that a controller in `-f` has a selector that is missing, empty or not met by its
	// own template, or a Job sets one without `manualSelector`.
	// Remedy: make the template's labels meet the selector.
	SelectorMissesTemplate Code = "SelectorMissesTemplate"

	// SelectsNothing means that a Service, budget, network policy or target monitor matches no pod and no template, or
	// an autoscaler has no target. Or a Service matches only what is scaled to zero, while its real pods run.
	// Remedy: correct the selector or the target, or delete the object.
	SelectsNothing Code = "SelectsNothing"

	// ServiceSpansWorkloads means that a Service sends traffic to unrelated workloads. A canary, with the same image
	// repositories, command and port, is not unrelated.
	// Remedy: add to the selector a label that only the intended pods have.
	ServiceSpansWorkloads Code = "ServiceSpansWorkloads"

	// AmbiguousAutoscaler means that the targets of two autoscalers select the same pod, so neither scales.
	// Severity: a warning where one autoscaler only measures the pods of another workload too.
	// Remedy: keep one autoscaler for each target, and give the targets selectors that do not overlap.
	AmbiguousAutoscaler Code = "AmbiguousAutoscaler"

	// PeerMatchesNothing means that a network policy's peer matches nothing, and nearly matches a workload or a
	// namespace.
	// Remedy: correct the peer.
	// See docs/who-owns.md#who-else-selects-it.
	PeerMatchesNothing Code = "PeerMatchesNothing"

	// ScrapedTwice means that two Services of a ServiceMonitor, or two monitors, lead to the same port and path of a
	// pod.
	// Remedy: narrow a monitor's selector.
	ScrapedTwice Code = "ScrapedTwice"

	// WritersConflict means that two writers set a workload's replicas, or a field of its template, and undo each
	// other.
	// Severity: info, and only for a target, where both are kubectl.
	// Remedy: remove `replicas` from the manifest of an autoscaled workload. Put any other change in the manifest.
	// See docs/who-owns.md#who-keeps-changing-this.
	WritersConflict Code = "WritersConflict"

	// ReplicasReset means that a manifest scales in a workload whose replicas an autoscaler sets.
	// Severity: an error if half its pods or more end, or fewer than the minimum stay.
	// Remedy: remove `replicas` from the manifest, in the way that the remedy names for the tool.
	ReplicasReset Code = "ReplicasReset"

	// OwnedElsewhere means that a manifest would update an object of another Helm release, Argo CD application or Flux
	// object.
	// Severity: an error between two Helm releases.
	// Remedy: rename the object, or move it.
	OwnedElsewhere Code = "OwnedElsewhere"

	// HelmWouldRefuse means that a chart would update an object that no release owns.
	// Severity: info if Helm does not seem to be what applies it.
	// Remedy: add Helm's label and annotations, or use `--take-ownership`.
	HelmWouldRefuse Code = "HelmWouldRefuse"

	// DeletionStuck means that an object should have gone over two minutes ago.
	// Severity: info for a target within those two minutes.
	// Remedy: mend the controller of the last finalizer. Remove that only if its controller is gone.
	// See docs/who-owns.md#why-does-it-not-go.
	DeletionStuck Code = "DeletionStuck"
)
