package report

// StaleSubject is that of the gap that an answer has while a watch is broken.
const StaleSubject = "watch"

// Gap is something that could not be read or modelled, and so limits what the answer promises.
type Gap struct {
	// Subject is a resource's plural, such as "nodes", or a topic, such as "webhooks".
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Unread is set if objects of that resource could not be read.
	Unread bool `json:"unread,omitempty"`
	// Forbidden is set for a list that the user may not read.
	Forbidden bool `json:"forbidden,omitempty"`
}

// The subjects of the gaps that only limit the search for advice.
const (
	GapFixes    = "fixes"
	GapMoves    = "moves"
	GapRemedies = "remedies"
)

// The other subjects that are topics rather than resources.
const (
	GapAnnotations       = "annotations"
	GapBlockers          = "blockers"
	GapCauses            = "causes"
	GapChance            = "chance"
	GapCloud             = "cloud"
	GapClusterAutoscaler = "Cluster Autoscaler"
	GapControllers       = "controllers"
	GapDependents        = "dependents"
	GapDrains            = "drains"
	GapDrift             = "drift"
	GapEvidence          = "evidence"
	GapExtenders         = "extenders"
	GapKueue             = "kueue"
	GapLosses            = "losses"
	GapManifests         = "manifests"
	GapNewNodes          = "new nodes"
	GapOtherNamespaces   = "other namespaces"
	GapOwners            = "owners"
	GapPeers             = "peers"
	GapPlan              = "plan"
	GapPlugins           = "plugins"
	GapPodGroups         = "podgroups"
	GapPorts             = "ports"
	GapPreemptions       = "preemptions"
	GapRemovable         = "removable"
	GapSavedFiles        = "saved files"
	GapScaleDown         = "scale-down"
	GapScheduler         = "scheduler"
	GapSchedulers        = "schedulers"
	GapScores            = "scores"
	GapSimulation        = "simulation"
	GapSurge             = "surge"
	GapUpgrade           = "upgrade"
	GapVersion           = "version"
	GapWebhooks          = "webhooks"
)
