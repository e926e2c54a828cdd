package report

// Cause is why something is wrong, as values. It stands beside each sentence that a script, a watch or a screen needs
// to tell from another, since sentences hold ages and may be reworded.
type Cause struct {
	Reason Reason `json:"reason,omitempty"`
	// Subject is what the reason is about: the resource, taint key, claim or container. Some reasons have none.
	Subject string `json:"subject,omitempty"`
}

// Reason is a kind of cause. Beside those below, it may be a HoldReason, or the cluster's own reason for a container
// that waits, a pod that has stopped or an event, such as CrashLoopBackOff or FailedMount.
type Reason string

// Of returns the cause with this reason and that subject.
func (r Reason) Of(subject string) Cause { return Cause{Reason: r, Subject: subject} }

// The reasons for which a filter of the scheduler rejects a node. Each comment names the subject.
const (
	ReasonInsufficientResource Reason = "InsufficientResource" // the resource
	ReasonUntoleratedTaint     Reason = "UntoleratedTaint"     // the taint's key
	ReasonLabelMismatch        Reason = "LabelMismatch"        // the labels' keys
	ReasonAddedAffinity        Reason = "AddedAffinity"        // the labels' keys
	ReasonHostPortTaken        Reason = "HostPortTaken"        // the port and its protocol
	ReasonVolumeUnavailable    Reason = "VolumeUnavailable"    // the claim
	ReasonAttachLimit          Reason = "AttachLimit"          // the CSI driver
	ReasonDeviceUnavailable    Reason = "DeviceUnavailable"    // the ResourceClaim
	ReasonTopologySpread       Reason = "TopologySpread"       // the topology key
	ReasonPodAffinity          Reason = "PodAffinity"          // the term's selector
	ReasonPodAntiAffinity      Reason = "PodAntiAffinity"      // the term's selector
	ReasonOthersAntiAffinity   Reason = "OthersAntiAffinity"   // the term's selector
	ReasonCordoned             Reason = "Cordoned"
	ReasonDrained              Reason = "Drained"
	ReasonNodeDown             Reason = "NodeDown"
	ReasonNodeNotReady         Reason = "NodeNotReady"
	ReasonNodeState            Reason = "NodeState"      // the key of the taint that reports it
	ReasonFilterRejected       Reason = "FilterRejected" // the plugin
)

// The other reasons for which a pod has no node.
const (
	ReasonSchedulingGate     Reason = "SchedulingGate"   // the gate
	ReasonNoScheduler        Reason = "NoScheduler"      // the scheduler
	ReasonSchedulerRefused   Reason = "SchedulerRefused" // the scheduler
	ReasonAwaitsScheduler    Reason = "AwaitsScheduler"  // the scheduler
	ReasonPreempting         Reason = "Preempting"       // the node
	ReasonUnprovisioned      Reason = "Unprovisioned"    // the claim
	ReasonPoolRuledOut       Reason = "PoolRuledOut"     // the name of the pool's own rejection, such as limit
	ReasonEarlierTemplate    Reason = "EarlierTemplate"
	ReasonContradictoryRules Reason = "ContradictoryRules"
	ReasonNoNodes            Reason = "NoNodes"
	ReasonUnknown            Reason = "Unknown"
)

// The reasons at other stages than the scheduler, and those of Services.
const (
	ReasonCreateRefused     Reason = "CreateRefused"
	ReasonRolloutBlocked    Reason = "RolloutBlocked"
	ReasonNotReplaced       Reason = "NotReplaced"
	ReasonStuckTerminating  Reason = "StuckTerminating"
	ReasonHeldByTerminating Reason = "HeldByTerminating"
	ReasonRuleDrift         Reason = "RuleDrift"
	ReasonMultiAttach       Reason = "MultiAttach" // the claim
	ReasonNodeMissing       Reason = "NodeMissing"
	ReasonEvictionLoop      Reason = "EvictionLoop"
	ReasonNotSetUp          Reason = "NotSetUp"
	// ReasonImagePull stands for ErrImagePull and ImagePullBackOff, between which a container goes back and forth.
	ReasonImagePull          Reason = "ImagePull"         // the container
	ReasonOOMKilled          Reason = "OOMKilled"         // the container
	ReasonInitDoesNotFinish  Reason = "InitDoesNotFinish" // the container
	ReasonProbeFails         Reason = "ProbeFails"        // the container
	ReasonReadinessGate      Reason = "ReadinessGate"     // the condition
	ReasonStartupTaint       Reason = "StartupTaint"      // the taint's key
	ReasonNoReadyPod         Reason = "NoReadyPod"
	ReasonNoPod              Reason = "NoPod"              // the workload
	ReasonSelectorMismatch   Reason = "SelectorMismatch"   // the labels' keys
	ReasonUnknownTargetPort  Reason = "UnknownTargetPort"  // the ports
	ReasonTopologyKeyMissing Reason = "TopologyKeyMissing" // the key
	ReasonServiceMissing     Reason = "ServiceMissing"     // the Service
	ReasonPortMissing        Reason = "PortMissing"        // the Service's ports
	ReasonRouteRefused       Reason = "RouteRefused"       // the gateway's reason
	ReasonNoAddress          Reason = "NoAddress"
	ReasonVolumeResizeFailed Reason = "VolumeResizeFailed" // the claim's condition or status
)

// The reasons for which a node that nothing holds is not offered for removal, beside ReasonNodeDown.
const (
	ReasonMarked            Reason = "Marked"            // the annotation that asks to be left alone
	ReasonFaultyDestination Reason = "FaultyDestination" // the node that reports a problem, and would take its pods
)
