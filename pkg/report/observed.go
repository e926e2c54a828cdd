package report

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Observed is what the cluster itself reports of the objects in question. Nothing in it is simulated.
type Observed struct {
	// Pods counts those that should run, and Ready those of them that are ready.
	Pods  int `json:"pods"`
	Ready int `json:"ready"`
	// Workloads, Services and Nodes count the other objects that were checked.
	Workloads int `json:"workloads"`
	Services  int `json:"services"`
	Nodes     int `json:"nodes"`
	// Unread names the resources that an all-clear needs, and that were not read whole.
	Unread []string `json:"unread,omitempty"`
	// Symptoms each have a finding.
	Symptoms []Symptom `json:"symptoms"`
	Passing  []Passing `json:"passing,omitempty"`
}

// Symptom is something wrong that the cluster reports.
type Symptom struct {
	Object Ref    `json:"object"`
	Reason Reason `json:"reason"`
	// Since is zero if the cluster does not say.
	Since metav1.Time `json:"since,omitzero"`
	// Message is the cluster's own words, if it has any.
	Message string `json:"message,omitempty"`
}

// Passing is a state of a workload, a Service or a node that is normal, and yet is not health.
type Passing struct {
	Object Ref `json:"object"`
	Cause  `json:",inline"`
	// Pods counts the workload's pods that it holds for. It is 0 if it holds for the object itself.
	Pods int `json:"pods,omitempty"`
}

// The reasons of symptoms, beside ReasonNodeDown, ReasonNodeMissing, ReasonNodeNotReady and ReasonStuckTerminating.
const (
	ReasonUnscheduled     Reason = "Unscheduled"
	ReasonNotReady        Reason = "NotReady"
	ReasonRestarting      Reason = "Restarting"
	ReasonStopped         Reason = "Stopped"
	ReasonResizePending   Reason = "ResizePending"
	ReasonShortOfReplicas Reason = "ShortOfReplicas"
	ReasonPastDeadline    Reason = "PastDeadline"
	ReasonNotProgressing  Reason = "NotProgressing"
	ReasonJobFailed       Reason = "JobFailed"
	ReasonJobIdle         Reason = "JobIdle"
	ReasonNoEndpoints     Reason = "NoEndpoints"
	ReasonNodeCondition   Reason = "NodeCondition"
	// ReasonChangeUnseen is ReasonControllerBehind, and ReasonRolloutIdle is ReasonRollingOut, once it has lasted too long.
	ReasonChangeUnseen   Reason = "ChangeUnseen"
	ReasonRolloutIdle    Reason = "RolloutIdle"
	ReasonRolloutAborted Reason = "RolloutAborted"
	// ReasonJobRefused is a CronJob that cannot create its Job.
	ReasonJobRefused Reason = "JobRefused"
	// ReasonOperatorCondition is an operator's own object whose status reports trouble.
	ReasonOperatorCondition Reason = "OperatorCondition"
)

// The reasons of the passing states that end in ready pods, or else in a symptom.
const (
	ReasonControllerBehind Reason = "ControllerBehind"
	ReasonRollingOut       Reason = "RollingOut"
	ReasonCreating         Reason = "Creating"
	ReasonStarting         Reason = "Starting"
	// ReasonReconciling is an operator's own object that is not ready, while its operator may still be at work.
	ReasonReconciling Reason = "Reconciling"
)

// The reasons of the other passing states. Each comment names the subject.
const (
	ReasonTerminating Reason = "Terminating"
	ReasonFinished    Reason = "Finished"
	ReasonSuspended   Reason = "Suspended"
	// ReasonEmpty is a Service that has no endpoint, and no pod that should be one.
	ReasonEmpty Reason = "Empty"
	// ReasonRunsToEnd is a pod that runs until its work is done, and need not be ready meanwhile.
	ReasonRunsToEnd  Reason = "RunsToEnd"
	ReasonReplaced   Reason = "Replaced"   // why the pod stopped
	ReasonLeftOver   Reason = "LeftOver"   // why the pod stopped
	ReasonJobGoesOn  Reason = "JobGoesOn"  // why the pod stopped
	ReasonLeftOnNode Reason = "LeftOnNode" // the node, which is unreachable
)

// UnderWay reports whether the cluster still has work to do before the pods are ready.
func (p Passing) UnderWay() bool {
	switch p.Reason {
	case ReasonControllerBehind, ReasonRollingOut, ReasonCreating, ReasonStarting, ReasonReconciling:
		return p.Object.Kind != "Node"
	default:
		return false
	}
}

// Settled reports whether the pods are known, and nothing is under way. It says nothing of symptoms.
func (o *Observed) Settled() bool {
	return !slices.Contains(o.Unread, "pods") && !slices.ContainsFunc(o.Passing, Passing.UnderWay)
}
