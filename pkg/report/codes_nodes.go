package report

// The codes about nodes and drains.
const (
	// NodesDown means that nodes that bear on the question are down, and do not say why.
	// Severity: an error under `-A` or `why node/`, or if a pod in question does not serve because of it. Never an
	// error in a what-if.
	// Remedy: bring the machines back or replace them. Leave their taints.
	NodesDown Code = "NodesDown"

	// NodesNotReady means that a node is alive, but says that it is not ready, or has not lost a start-up taint.
	// Severity: as for `NodesDown`.
	// Remedy: mend the node or the agent that it waits for. Leave the taint.
	NodesNotReady Code = "NodesNotReady"

	// NodesUnhealthy means that a ready node has a condition that reports a problem, such as `DiskPressure`. Without
	// `-A`, only a node that is named, or has a pod in trouble.
	// Severity: an error under `-A` or `why node/`.
	// Remedy: mend the machine, or replace it.
	NodesUnhealthy Code = "NodesUnhealthy"

	// PodsFailOnNode means that the pods of three unrelated workloads fail alike on a Ready node; of two, if the node
	// is plainly the cause. In a triage it replaces their `NotStarted`.
	// Remedy: cordon the node, and mend the machine.
	// See docs/why.md#a-pod-that-has-a-node.
	PodsFailOnNode Code = "PodsFailOnNode"

	// BudgetBlocksDrain means that a running pod cannot be evicted: its budget allows no disruption, or it has several.
	// Severity: an error under `--drain`.
	// Remedy: it depends on the budget.
	// See docs/nodes.md#budgets.
	BudgetBlocksDrain Code = "BudgetBlocksDrain"

	// MultipleBudgets means that a running pod has more than one PodDisruptionBudget, so it cannot be evicted.
	// Severity: in `spread` a warning, or info for a DaemonSet's pods, unless a `--drain` meets the pod.
	// Remedy: narrow or delete the wider budget.
	MultipleBudgets Code = "MultipleBudgets"

	// LocalDataLost means that the drain evicts a pod that has an `emptyDir` volume on disk, or leaves data in a
	// `hostPath` or a local volume.
	// Remedy: check that it holds only scratch data, or copy it first.
	LocalDataLost Code = "LocalDataLost"

	// ScaleDownBlocked means that the named blockers keep an autoscaler from removing a node.
	// Remedy: each blocker has its own.
	// See docs/nodes.md#what-holds-an-autoscaler.
	ScaleDownBlocked Code = "ScaleDownBlocked"
)
