package phrase

import (
	"cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var reasonWords = map[report.Reason]string{
	report.ReasonUntoleratedTaint:   "a taint that is not tolerated",
	report.ReasonLabelMismatch:      "a node selector or affinity that nodes do not match",
	report.ReasonAddedAffinity:      "an affinity that the scheduler adds",
	report.ReasonHostPortTaken:      "a host port that is taken",
	report.ReasonVolumeUnavailable:  "a volume that is out of reach",
	report.ReasonAttachLimit:        "too many disks on the nodes",
	report.ReasonDeviceUnavailable:  "no free device",
	report.ReasonTopologySpread:     "a spread rule",
	report.ReasonPodAffinity:        "a pod affinity rule",
	report.ReasonPodAntiAffinity:    "an anti-affinity rule",
	report.ReasonOthersAntiAffinity: "the anti-affinity of other pods",
	report.ReasonCordoned:           "a cordoned node",
	report.ReasonDrained:            "a drained node",
	report.ReasonNodeDown:           "a node that is down",
	report.ReasonNodeNotReady:       "a node that is not ready",
	report.ReasonNodeState:          "a node that reports a problem",
	report.ReasonFilterRejected:     "a filter of the scheduler",
	report.ReasonSchedulingGate:     "a scheduling gate",
	report.ReasonNoScheduler:        "a scheduler that does not run",
	report.ReasonSchedulerRefused:   "a refusal by the scheduler",
	report.ReasonAwaitsScheduler:    "a wait for the scheduler",
	report.ReasonPreempting:         "no room unless other pods are evicted",
	report.ReasonUnprovisioned:      "a volume that is not provisioned",
	report.ReasonPoolRuledOut:       "no pool that can add a node",
	report.ReasonEarlierTemplate:    "a pod of an earlier template",
	report.ReasonContradictoryRules: "rules that contradict each other",
	report.ReasonNoNodes:            "a cluster without nodes",
	report.ReasonUnknown:            "an unknown cause",
	report.ReasonCreateRefused:      "pods that the API server refuses",
	report.ReasonRolloutBlocked:     "a blocked rollout",
	report.ReasonNotReplaced:        "pods that are not replaced",
	report.ReasonStuckTerminating:   "pods that are stuck Terminating",
	report.ReasonHeldByTerminating:  "room that Terminating pods hold",
	report.ReasonRuleDrift:          "a node that no longer suits its pods",
	report.ReasonMultiAttach:        "a disk that another node holds",
	report.ReasonNodeMissing:        "a node that does not exist",
	report.ReasonEvictionLoop:       "repeated evictions",
	report.ReasonNotSetUp:           "a pod that the node cannot set up",
	report.ReasonImagePull:          "an image that cannot be pulled",
	report.ReasonOOMKilled:          "a container that runs out of memory",
	report.ReasonInitDoesNotFinish:  "an init container that does not finish",
	report.ReasonProbeFails:         "a failing probe",
	report.ReasonReadinessGate:      "a readiness gate",
	report.ReasonStartupTaint:       "a start-up taint that stays",
	report.ReasonNoReadyPod:         "pods that are not ready",
	report.ReasonNoPod:              "a workload without pods",
	report.ReasonSelectorMismatch:   "a wrong selector",
	report.ReasonUnknownTargetPort:  "a wrong targetPort",
	report.ReasonTopologyKeyMissing: "a topology label that nodes lack",
	report.ReasonServiceMissing:     "a Service that does not exist",
	report.ReasonPortMissing:        "a port that the Service lacks",
	report.ReasonRouteRefused:       "a route that its gateway refuses",
	report.ReasonNoAddress:          "a missing address",
	report.ReasonVolumeResizeFailed: "a failed resize of a volume",
	report.ReasonUnscheduled:        "pods without a node",
	report.ReasonNotReady:           "pods that are not ready",
	report.ReasonRestarting:         "a container that keeps restarting",
	report.ReasonStopped:            "a pod that has stopped",
	report.ReasonResizePending:      "a resize that has to wait",
	report.ReasonShortOfReplicas:    "missing replicas",
	report.ReasonPastDeadline:       "a rollout past its deadline",
	report.ReasonNotProgressing:     "a rollout that cannot go on",
	report.ReasonJobFailed:          "a failed Job",
	report.ReasonJobIdle:            "a Job that makes no progress",
	report.ReasonJobRefused:         "a Job that cannot be created",
	report.ReasonNoEndpoints:        "missing endpoints",
	report.ReasonNodeCondition:      "a node that reports a problem",
	report.ReasonChangeUnseen:       "a change that the controller has not seen",
	report.ReasonRolloutIdle:        "a rollout that makes no progress",
	report.ReasonRolloutAborted:     "an aborted rollout",
	report.ReasonOperatorCondition:  "a fault that its operator reports",
	"CrashLoopBackOff":              "a crashing container",
	"FailedMount":                   "a volume that cannot be mounted",
	"Evicted":                       "an eviction by the kubelet",
}

// Causes names causes in a few words, for a headline that has no room for their values: "too little free cpu and a
// spread rule". A reason that has no words here is the cluster's own, and is given as it is.
func Causes(causes []report.Cause) string {
	var resources, others []string
	for _, cause := range causes {
		switch {
		case cause.Reason == report.ReasonInsufficientResource && cause.Subject == "pods":
			others = append(others, "too many pods on the nodes")
		case cause.Reason == report.ReasonInsufficientResource:
			resources = append(resources, cause.Subject)
		case cause.Reason != "":
			others = append(others, cmp.Or(reasonWords[cause.Reason], string(cause.Reason)))
		}
	}
	var words []string
	if len(resources) > 0 {
		words = []string{"too little free " + And(lists.Distinct(resources))}
	}
	return And(lists.Distinct(words, others))
}
