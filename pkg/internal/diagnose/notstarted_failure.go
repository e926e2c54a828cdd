package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// settingUp reports whether the kubelet has yet to come to the pod's first container.
func settingUp(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending && lists.Every(cluster.ContainerStatuses(pod), status.BeingCreated)
}

func startFailure(e *Examiner, pod *corev1.Pod, symptom report.Symptom) NotStarted {
	if pod.Status.Phase == corev1.PodFailed && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil &&
		rejectedByKubelet(&pod.Status) {
		return NotStarted{
			cause: report.Cause{Reason: cmp.Or(report.Reason(pod.Status.Reason), report.ReasonUnknown)},
			What:  "the kubelet rejected it (" + pod.Status.Reason + ")", Detail: pod.Status.Message, Blame: BlameNode,
		}.quoting(pod.Status.Message)
	}
	if pod.Spec.NodeName == "" || !cluster.Active(pod) {
		return NotStarted{}
	}
	if symptom.Reason == report.ReasonNodeMissing && !settingUp(pod) {
		return nodeMissing(pod)
	}
	for _, c := range cluster.ContainerStatuses(pod) {
		if failure := containerFailure(e, pod, c); failure.cause.Reason != "" {
			return failure
		}
	}
	if !settingUp(pod) {
		return readinessFailure(e, pod, symptom)
	}
	if e.heldVolume(pod) != nil || e.Outages.Stay(pod) != 0 {
		return NotStarted{}
	}
	return setUpFailure(e, pod)
}

// ownFaults are reasons for which a container waits, and that lie in the pod's spec or what that refers to.
var ownFaults = []string{"CreateContainerConfigError", "InvalidImageName"}

func containerFailure(e *Examiner, pod *corev1.Pod, c corev1.ContainerStatus) (failure NotStarted) {
	var reason, message string
	switch ended := c.State.Terminated; {
	case c.State.Waiting != nil && !status.BeingCreated(c):
		reason = c.State.Waiting.Reason
		message = c.State.Waiting.Message
	case ended != nil && ended.ExitCode != 0 && c.RestartCount > 0:
		// Between two back-offs a crashing container shows as ended.
		reason = crashLoop
	case ended != nil && ended.Reason == oomKilled && pod.Status.Phase == corev1.PodPending:
		failure.What = "an init container ended"
	default:
		return failure
	}
	failure.cause = report.Reason(reason).Of(c.Name)
	failure.What = cmp.Or(failure.What, reason)
	ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	// A back-off's message says only how long it is.
	if reason != crashLoop {
		failure = failure.quoting(message)
	}
	if ended != nil && failure.said == "" {
		failure.said = whyEnded(e, pod, c.Name, ended)
	}
	switch {
	case slices.Contains(ownFaults, reason):
		failure.Blame = BlamePod
	case reason == "ErrImagePull" || reason == "ImagePullBackOff":
		failure.cause.Reason = report.ReasonImagePull
		// The back-off's own message may leave out why the pull failed.
		pull := e.Events.latest(pod, func(e *corev1.Event) bool {
			return strings.HasPrefix(e.Message, "Failed to pull image")
		})
		if pull != nil {
			message = pull.Message
		}
		failure.said = cmp.Or(causeIn(message), c.Image)
		if strings.HasSuffix(message, ": not found") || strings.Contains(message, "manifest unknown") {
			failure.Blame = BlamePod
		}
	case ended != nil && ended.Reason == oomKilled:
		failure.cause.Reason = report.ReasonOOMKilled
		failure.What += ", killed for memory (" + oomKilled + ")"
		message = phrase.Clauses(memoryLimit(pod, c.Name), message)
	case ended != nil:
		message = phrase.Clauses("it last ended with "+whyEnded(e, pod, c.Name, ended), message)
	}
	failure.Detail = phrase.Clauses("container "+c.Name+phrase.Prefixed(", image ", c.Image), message)
	return failure
}

func memoryLimit(pod *corev1.Pod, container string) string {
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if limit := c.Resources.Limits.Memory(); c.Name == container && !limit.IsZero() {
			return "its memory limit is " + limit.String()
		}
	}
	return "it has no memory limit of its own"
}

func rejectedByKubelet(status *corev1.PodStatus) bool {
	reasons := []string{
		"NodeAffinity", "NodePorts", "UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError",
		"SysctlForbidden", "PodOSNotSupported", "AppArmor", "VolumeAttachmentLimitExceeded",
		"TaintToleration", "PodOSSelectorNodeLabelDoesNotMatch", "SupplementalGroupsPolicyNotSupported",
	}
	return strings.HasPrefix(status.Reason, "OutOf") || strings.Contains(status.Message, "was rejected") ||
		strings.Contains(status.Message, "node had condition") ||
		slices.Contains(reasons, status.Reason)
}

const networkNotReady = "NetworkNotReady"

// harmlessWarnings are reasons of events after which a kubelet goes on setting the pod up.
var harmlessWarnings = []string{failedScheduling, "DNSConfigForming", "MissingClusterDNS", "FailedToRetrieveImagePullSecret"}

// slowCache matches what a busy kubelet says of a pod's first mount, which works at the next try.
var slowCache = regexp.MustCompile(`failed to sync (configmap|secret) cache`)

// mayHoldUp reports whether an event can be why a pod is not set up.
func mayHoldUp(event *corev1.Event) bool {
	if event.Type != corev1.EventTypeWarning || slices.Contains(harmlessWarnings, event.Reason) {
		return false
	}
	return event.Count > 1 || event.Series != nil || !slowCache.MatchString(event.Message)
}

// setUpFailure looks for what holds up a pod none of whose containers has started.
func setUpFailure(e *Examiner, pod *corev1.Pod) NotStarted {
	node := e.State.Nodes.Get("", pod.Spec.NodeName)
	age := e.State.Now.Sub(pod.CreationTimestamp.Time)
	// The kubelet's summary of the volumes that it waits for often comes after the event that says why.
	saysWhy := func(event *corev1.Event) bool {
		return mayHoldUp(event) && !strings.Contains(event.Message, "unmounted volumes=")
	}
	event := cmp.Or(e.Events.latest(pod, saysWhy), e.Events.latest(pod, mayHoldUp))
	placed := cmp.Or(cluster.PodCondition(pod, corev1.PodScheduled), &corev1.PodCondition{}).LastTransitionTime.Time
	switch claims := claimsHoldingUp(e, pod); {
	case claims != "":
		return NotStarted{
			cause: report.Cause{Reason: report.ReasonVolumeUnavailable}, What: "a volume is unavailable", Detail: claims, Blame: BlameClaim,
		}
	case node == nil && e.State.Knows(cluster.Node, "") && (age > cluster.ListsApart || cluster.CreatedWithNodeName(pod)):
		return nodeMissing(pod)
	case node != nil && cluster.Down(node) && !cluster.TiedToNode(pod):
		return NotStarted{
			cause: report.Cause{Reason: report.ReasonNodeDown},
			What:  "its node is down", Detail: node.Name + " " + status.IsDown(e.State, node), Blame: BlameNode,
		}
	case node != nil && e.Observer.Node(node).Passing.Reason == report.ReasonStarting && event != nil && event.Reason == networkNotReady:
		return NotStarted{} // Each agent of a new node says that, until the network plugin runs.
	case event != nil:
		return NotStarted{
			cause: report.Cause{Reason: report.Reason(event.Reason)}, What: event.Reason, Detail: event.Message, Blame: blameFor(event),
		}.quoting(event.Message)
	case !placed.IsZero() && e.State.Now.Sub(placed) > status.StartPatience && !e.State.NodeDown(pod.Spec.NodeName):
		return NotStarted{
			cause: report.Cause{Reason: report.ReasonNotSetUp},
			What:  "no container has been created", Detail: "it got its node " + phrase.Age(e.State.Now, placed) + " ago",
		}
	}
	return NotStarted{}
}

func nodeMissing(pod *corev1.Pod) NotStarted {
	return NotStarted{
		cause: report.Cause{Reason: report.ReasonNodeMissing}, Running: pod.Status.Phase == corev1.PodRunning,
		What: "its node does not exist", Detail: "there is no node " + pod.Spec.NodeName, Blame: BlameNode,
	}
}

var missingConfiguration = regexp.MustCompile(`(configmap|secret) "[^"]+" not found|references non-existent (config|secret) key`)

func blameFor(event *report.Event) Blame {
	switch {
	case missingConfiguration.MatchString(event.Message):
		return BlamePod
	case event.Reason == networkNotReady, strings.Contains(event.Message, "failed to assign an IP address"),
		strings.Contains(event.Message, "no IP addresses available"),
		strings.Contains(event.Message, "registered CSI drivers"),
		strings.Contains(event.Message, "does not contain driver"), strings.Contains(event.Message, "no runtime for"):
		return BlameNode
	}
	return BlameUnknown
}

func claimsHoldingUp(e *Examiner, pod *corev1.Pod) string {
	names := scheduling.ClaimNames(pod)
	if len(names) == 0 {
		return ""
	}
	problems := lists.Map(e.Inspect(e.World.Scheduler(), pod).UnusableClaims(), obstacle.Obstacle.String)
	for _, name := range names {
		claim := e.State.PersistentVolumeClaims.Get(pod.Namespace, name)
		if claim != nil && obstacle.AwaitsConsumer(e.State, claim) && cluster.CreatedWithNodeName(pod) {
			problems = append(problems, "claim "+name+" waits for the scheduler to choose a node, and nodeName skips the scheduler")
		}
	}
	return phrase.Clauses(problems...)
}
