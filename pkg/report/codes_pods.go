package report

// The codes about pods without a node.
const (
	// Unschedulable means that no node takes the pod, even with preemption. If too little could be read, this is the
	// scheduler's own word.
	// Remedy: take the first fix.
	// See docs/why.md#fixes.
	Unschedulable Code = "Unschedulable"

	// Preempting means that the pod fits only if others are evicted, or waits on its nominated node for them to go.
	// Remedy: wait, or add room so that no pod has to go.
	Preempting Code = "Preempting"

	// SchedulingGated means that the pod has scheduling gates, and no queue is known to hold it.
	// Remedy: find out what the gate's controller waits for. Remove the gate only if no controller manages it.
	SchedulingGated Code = "SchedulingGated"

	// NotAdmitted means that Kueue or a gang scheduler holds the work back.
	// Remedy: it depends on the reason.
	// See docs/queues.md.
	NotAdmitted Code = "NotAdmitted"

	// NoScheduler means that no scheduler has looked at the pod, and the one that it names does not seem to run.
	// Remedy: start that scheduler, or correct the name.
	NoScheduler Code = "NoScheduler"

	// SchedulerDisagrees means that the cluster's scheduler refused a pod for a reason that the plugin cannot
	// reproduce.
	// Severity: an error once a pod that fits has waited 5 minutes.
	// Remedy: the message may be stale. If it stays, pass `--scheduler-config`.
	SchedulerDisagrees Code = "SchedulerDisagrees"

	// NearMiss means that a rule fails only by a slip, such as letter case, a typo, a missing prefix, a renamed label
	// or a wrong namespace.
	// Remedy: correct the rule or the label.
	NearMiss Code = "NearMiss"

	// ContradictoryRules means that the pod's own rules exclude each other, so no node could ever meet them.
	// Remedy: change the pod.
	ContradictoryRules Code = "ContradictoryRules"

	// LargerThanAnyNode means that no suitable node is large enough for the pod, even when empty.
	// Remedy: lower the request, or add a larger node.
	LargerThanAnyNode Code = "LargerThanAnyNode"

	// Fragmented means that the suitable nodes have enough free room in total, but no single one has.
	// Remedy: move a pod, lower the request, or add a node.
	Fragmented Code = "Fragmented"

	// TooFewDomains means that a workload's anti-affinity allows one pod for each node or zone, and it wants more.
	// Remedy: add one, make the rule a preference, or run fewer replicas.
	TooFewDomains Code = "TooFewDomains"

	// VolumeUnavailable means that a claim is missing, unbound, in use on another node, or tied to nodes that the pod
	// cannot use. Or its provisioner is missing, fails, or has been silent for 3 minutes.
	// Remedy: provide the volume where the pod can run, or bring back the nodes that reach it.
	VolumeUnavailable Code = "VolumeUnavailable"

	// VolumeResizeFailed means that the status of a target claim says that its volume could not be resized.
	// Remedy: remove the cause that it quotes, or ask for a size that the storage can give.
	VolumeResizeFailed Code = "VolumeResizeFailed"

	// NodeComing means that an autoscaler has launched a node for the pod, or under a what-if would. A live pod is
	// still `Unschedulable` until it has that node.
	// Remedy: wait for it.
	// See docs/autoscalers.md.
	NodeComing Code = "NodeComing"

	// AutoscalerCannotHelp means that no pool could add a node for the pod, or those that could are at their limit or
	// fail to launch.
	// Remedy: raise the limit, mend the pool, or change the pod; the fixes say which.
	// See docs/autoscalers.md.
	AutoscalerCannotHelp Code = "AutoscalerCannotHelp"
)

// The codes about pods that have a node.
const (
	// NotStarted means that the pod has a node, but does not run or is not ready. The finding quotes the kubelet.
	// Remedy: take the step that the finding names, such as `kubectl logs --previous`.
	// See docs/why.md#a-pod-that-has-a-node.
	NotStarted Code = "NotStarted"

	// WrongPlatform means that a pod's image does not run on its node's operating system or architecture.
	// Remedy: build it for that platform, or select the other.
	WrongPlatform Code = "WrongPlatform"

	// PodStopped means that a pod was evicted, has failed or was stopped by its kubelet, and nothing has replaced it.
	// The finding quotes why.
	// Remedy: create it again, or see what its owner waits for.
	PodStopped Code = "PodStopped"

	// KeepsRestarting means that a pod is ready for now, but a container has restarted at least 3 times, and its last
	// run was under 30 minutes.
	// Remedy: read the container's last log. If it was `OOMKilled`, raise its memory limit.
	KeepsRestarting Code = "KeepsRestarting"

	// ResizePending means that the kubelet has deferred or refused a pod's resize, or failed at it.
	// Remedy: make room on the node, ask for less, or replace the pod.
	ResizePending Code = "ResizePending"

	// StuckTerminating means that a pod is 5 minutes past its grace period. Or it is terminating on an unreachable
	// node, and nothing has replaced it, or a drain or another pod waits for it.
	// Severity: a warning where it only holds the drain of a node that is asked about.
	// Remedy: delete it by force only once the machine is known to be off. Otherwise two pods may write the same data.
	StuckTerminating Code = "StuckTerminating"

	// NotReplaced means that a pod is on a node that is down, and Kubernetes will not replace it.
	// Remedy: limit the toleration, or delete the pod or the dead Nodes.
	// See docs/what-if.md#losing-nodes.
	NotReplaced Code = "NotReplaced"

	// RuleDrift means that a placed pod no longer meets its own nodeSelector, or required affinity or anti-affinity. A
	// cordon or a later taint is shown, but is no drift.
	// Remedy: restore what the rule needs, or change it, before the pod restarts.
	RuleDrift Code = "RuleDrift"

	// SchedulerBypassed means that a target's pod was created with `nodeName`, and so skipped the scheduler's filters.
	// Remedy: use a nodeSelector to keep the checks.
	SchedulerBypassed Code = "SchedulerBypassed"

	// PreferenceOutweighed means that another node serves a target pod's preferred affinity or soft spread better, and
	// loses on other scores.
	// Remedy: make the rule required if it must hold.
	PreferenceOutweighed Code = "PreferenceOutweighed"
)
