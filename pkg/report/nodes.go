package report

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodeVerdict says whether a node could go on its own.
type NodeVerdict string

// The verdicts on a node.
const (
	NodeFree NodeVerdict = "Free"
	// NodeHarmful means that nothing stops its drain, which does harm beyond restarts.
	NodeHarmful NodeVerdict = "Harmful"
	NodeBlocked NodeVerdict = "Blocked"
	// NodeUnknown means that nothing is known to hold it, but not all was read that might.
	NodeUnknown NodeVerdict = "Unknown"
	// NodeNotTried means that the search was cut short before its drain was simulated.
	NodeNotTried NodeVerdict = "NotTried"
)

// The states of a node.
const (
	StateReady        = "ready"
	StateNotReady     = "not ready"
	StateUnreachable  = "unreachable"
	StateCordoned     = "cordoned"
	StateBeingRemoved = "being removed"
)

// NodeStatus is what `why node/NAME` and `nodes` say of one node.
type NodeStatus struct {
	Name string `json:"name"`
	// Summary is the answer for a node that was named.
	Summary    string      `json:"summary,omitempty"`
	Pool       string      `json:"pool,omitempty"`
	Zone       string      `json:"zone,omitempty"`
	Autoscaler string      `json:"autoscaler,omitempty"`
	Created    metav1.Time `json:"created,omitzero"`

	// States are StateReady, StateNotReady or StateUnreachable, and then any of StateCordoned and StateBeingRemoved.
	States []string `json:"states"`
	// Conditions are those that report a problem.
	Conditions []NodeCondition `json:"conditions,omitempty"`
	Cordon     *Cordon         `json:"cordon,omitempty"`
	Taints     []string        `json:"taints,omitempty"`

	// Pods counts those that take room on it.
	Pods int    `json:"pods"`
	Room []Room `json:"room"`

	// Removable is set if Verdict is Free.
	Removable bool        `json:"removable"`
	Verdict   NodeVerdict `json:"verdict"`
	Blockers  []Blocker   `json:"blockers"`
	// Causes say why a node without blockers is not offered for removal, where its Harm does not.
	Causes []Cause `json:"causes,omitempty"`
	// Moves follow the pods that would have to leave, past any budget that stops the drain.
	Moves []Relocation `json:"moves"`
	// Harm is that of its drain. It is absent where that was not simulated alone.
	Harm []Harm `json:"harm,omitzero"`
	// Commands drain a node that was named and is free to go.
	Commands []string `json:"commands,omitempty"`
	// Overrides are what the drain of a node that was named needs flags for.
	Overrides []Override `json:"overrides,omitempty"`
}

// DrainFlag is a flag without which kubectl drain refuses some pods.
type DrainFlag string

// The flags.
const (
	FlagForce              DrainFlag = "--force"
	FlagDeleteEmptyDirData DrainFlag = "--delete-emptydir-data"
)

// Override is a workload, or a pod that has none, which a drain evicts only with a flag.
type Override struct {
	Flag     DrainFlag `json:"flag"`
	Workload Ref       `json:"workload"`
	// Volumes are its emptyDir volumes.
	Volumes []string `json:"volumes,omitempty"`
}

// NodeCondition is a problem that a node reports.
type NodeCondition struct {
	Type    string      `json:"type"`
	Status  string      `json:"status"`
	Reason  string      `json:"reason,omitempty"`
	Message string      `json:"message,omitempty"`
	Since   metav1.Time `json:"since,omitzero"`
}

// Cordon is who cordoned a node and when, as far as the API says.
type Cordon struct {
	// By is the field manager, which names a program and not a person.
	By    string      `json:"by,omitempty"`
	Since metav1.Time `json:"since,omitzero"`
}

// Room is how much of a resource some nodes have for pods, and how much of that is requested.
type Room struct {
	Resource    string            `json:"resource"`
	Requested   resource.Quantity `json:"requested"`
	Allocatable resource.Quantity `json:"allocatable"`
	// Unknown is set if not all pods were read, so that more may be requested.
	Unknown bool `json:"unknown,omitempty"`
	// Percent is rounded down.
	Percent int `json:"percent"`
	// Holders are the pods with the largest requests, on a node that was named.
	Holders []Holder `json:"holders,omitempty"`
}

// Holder is a pod, and how much of a resource it takes.
type Holder struct {
	Pod    Ref               `json:"pod"`
	Amount resource.Quantity `json:"amount"`
}

// BlockerReason is a way in which a node is kept.
type BlockerReason string

// The reasons. docs/nodes.md says when each one holds.
const (
	BlockerBudget          BlockerReason = "Budget"
	BlockerMultipleBudgets BlockerReason = "MultipleBudgets"
	BlockerNoRoom          BlockerReason = "NoRoom"
	BlockerNoController    BlockerReason = "NoController"
	BlockerLocalData       BlockerReason = "LocalData"
	BlockerNodeDown        BlockerReason = "NodeDown"
	BlockerTerminating     BlockerReason = "Terminating"
	BlockerControlPlane    BlockerReason = "ControlPlane"
	BlockerAnnotation      BlockerReason = "Annotation"
	BlockerSystemPod       BlockerReason = "SystemPod"
	BlockerUtilization     BlockerReason = "Utilization"
	BlockerMinimumSize     BlockerReason = "MinimumSize"
	BlockerPoolPolicy      BlockerReason = "PoolPolicy"
	BlockerPoolBudget      BlockerReason = "PoolBudget"
	BlockerUnmanaged       BlockerReason = "Unmanaged"
)

// Blocker is one thing that keeps a node.
type Blocker struct {
	Reason BlockerReason `json:"reason"`
	Object Ref           `json:"object"`
	// Pods are those through which it holds the node.
	Pods []Ref `json:"pods,omitempty"`
	// Drain is set if it stops a drain or makes one unsafe, and ScaleDown if it stops the node's autoscaler.
	Drain     bool `json:"drain"`
	ScaleDown bool `json:"scaleDown"`
	// Summary is a few words, and Message whole sentences.
	Summary  string   `json:"summary"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	Commands []string `json:"commands,omitempty"`
	// Harm is that of Commands, if they change the cluster.
	Harm []Harm `json:"harm,omitzero"`
	// WayBack undoes what Commands hold while they run, if they are stopped midway.
	WayBack []string `json:"wayBack,omitempty"`
}

// Fate is what becomes of a pod whose node goes.
type Fate string

// The fates of a pod.
const (
	FateMoves Fate = "Moves"
	// FateWaits means that its replacement finds no node, or is not created.
	FateWaits Fate = "Waits"
	// FateGone means that nothing replaces it.
	FateGone Fate = "Gone"
	// FateStays means that the drain does not get it off its node.
	FateStays Fate = "Stays"
)

// Relocation is where a pod would go. Among nodes that score alike, the scheduler may choose another.
type Relocation struct {
	Pod      Ref    `json:"pod"`
	Workload Ref    `json:"workload"`
	From     string `json:"from"`
	To       string `json:"to,omitempty"`
	Fate     Fate   `json:"fate"`
}

// PoolSummary is the nodes of one pool. Those that name none are in a pool without a name.
type PoolSummary struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`
	// Room adds up the nodes that are up.
	Room []Room `json:"room"`
	// LargestFree is what is free on the one node that is up and open, and has most of it.
	LargestFree *FreeRoom `json:"largestFree,omitempty"`
	// Removable counts its nodes in Report.Removable.
	Removable int `json:"removable"`
	// NodeLoss is absent if none of its nodes is up.
	NodeLoss *NodeLoss `json:"nodeLoss,omitempty"`
}

// FreeRoom is the largest requests that still fit on a node.
type FreeRoom struct {
	Node   string            `json:"node"`
	CPU    resource.Quantity `json:"cpu"`
	Memory resource.Quantity `json:"memory"`
}

// Removal is the drain of the nodes in Report.Removable.
type Removal struct {
	// Restarts counts the pods that move.
	Restarts int `json:"restarts"`
	// Waiting counts the pods that have no node even with these.
	Waiting int `json:"waiting,omitempty"`
	// Departing counts the pods on nodes that are down or being removed. They lose no room by it.
	Departing int        `json:"departing,omitempty"`
	Commands  []string   `json:"commands"`
	Overrides []Override `json:"overrides,omitempty"`
	Harm      []Harm     `json:"harm"`
}

// Upgrade is how the replacement of some nodes goes.
type Upgrade struct {
	// Of and Surge are the values of --upgrade and --surge.
	Of    []string `json:"of"`
	Surge int      `json:"surge"`
	// Nodes are in the order of their turns, and the first Replaced of them are replaced.
	Nodes    []string `json:"nodes"`
	Replaced int      `json:"replaced"`
	// HangsAt is the node whose drain does not end.
	HangsAt string `json:"hangsAt,omitempty"`
	// LeastSurge is the least with which no drain hangs. It is absent if NoSurgeHelps, or the search was cut short.
	LeastSurge *int `json:"leastSurge,omitempty"`
	// NoSurgeHelps is set if it hangs even when all new nodes have joined first.
	NoSurgeHelps bool `json:"noSurgeHelps,omitempty"`
}
