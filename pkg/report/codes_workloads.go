package report

// The codes about workloads.
const (
	// PodsNotCreated means that a controller is short of pods, and the API server refuses its next one.
	// Remedy: change what the finding names: the template, or what refuses it.
	// See docs/why.md#a-pod-that-is-not-created.
	PodsNotCreated Code = "PodsNotCreated"

	// RolloutBlocked means that a new pod needs the room or the volume of an old one, and `maxUnavailable` lets no old
	// pod go. Or nodes that are down use up a DaemonSet's `maxUnavailable`.
	// Remedy: allow one more unavailable pod, or add room for one more.
	RolloutBlocked Code = "RolloutBlocked"

	// RolloutStuck means that the pods that fail, or are refused, are those of an unfinished rollout. Their own
	// finding is the error.
	// Remedy: mend the new revision, or undo the rollout.
	// See docs/why.md#a-rollout-that-is-stuck.
	RolloutStuck Code = "RolloutStuck"

	// OutdatedPod means that a stuck pod has an old template, and its controller will not replace it.
	// Remedy: delete the pod.
	OutdatedPod Code = "OutdatedPod"

	// JobFailed means that a Job says that it has failed, and no later run of its CronJob exists.
	// Remedy: run it again, or delete it.
	JobFailed Code = "JobFailed"

	// NodesSkipped means that a target DaemonSet's selector takes nodes that its tolerations do not, or takes no node.
	// Remedy: add the toleration or the label, if it is to run there.
	NodesSkipped Code = "NodesSkipped"

	// ScalingLimited means that a target pod autoscaler is at its maximum, or says that it cannot read its metrics or
	// scale.
	// Severity: an error if it wants more than its maximum, its target does not exist, or KEDA is not ready to start
	// it from zero.
	// Remedy: raise the maximum once more pods would fit, or mend the metrics.
	ScalingLimited Code = "ScalingLimited"

	// BudgetBreached means that a target budget has fewer healthy pods than it needs.
	// Remedy: get its pods ready, add replicas, or lower the budget.
	BudgetBreached Code = "BudgetBreached"

	// QuotaUsedUp means that all of some resource of a target quota is in use.
	// Remedy: raise it, or remove some of what holds it.
	QuotaUsedUp Code = "QuotaUsedUp"

	// Unexplained means that the cluster reports trouble whose cause is not known.
	// Remedy: see the object's status and events.
	// See docs/why.md.
	Unexplained Code = "Unexplained"
)

// The codes about changes.
const (
	// CausesHarm means that a what-if does harm beyond restarts, in any namespace.
	// Severity: an error if a Service stays down, one with several pods is down meanwhile, pods are stranded or a Job
	// fails. Where only nodes change and there is a target, harm to others stays a warning.
	// Remedy: it depends on the worst harm: add room, a replica or a budget, or copy the data first.
	// See docs/what-if.md#harm.
	CausesHarm Code = "CausesHarm"

	// NextRolloutBlocked means that the change goes through, but the workload's next rollout would stop, or a
	// CronJob's next pod be refused. Only `check` reports it.
	// Remedy: leave room or quota for one more pod, or lift what refuses it.
	NextRolloutBlocked Code = "NextRolloutBlocked"

	// MaxReplicasDoNotFit means that more of a workload's pods would not run at its autoscaler's maximum than before
	// the change. Only `check` reports it.
	// Remedy: lower the maximum, or add room.
	MaxReplicasDoNotFit Code = "MaxReplicasDoNotFit"
)
