package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// briefLength is about what a line of a table has room for.
const briefLength = 100

// namedCause matches the parts of a kubelet's messages that say it all.
var namedCause = regexp.MustCompile(`(configmap|secret) "[^"]+" not found|references non-existent (config|secret) key: \S+|` +
	`couldn't find key \S+ in (ConfigMap|Secret) \S+|low on resource: [\w-]+(\. Threshold quantity: \w+, available: \w+)?`)

// causeIn returns the part of a kubelet's message that names the cause. Each layer that an error passes puts its own
// words in front, so that is the end.
func causeIn(message string) string {
	if named := namedCause.FindString(message); named != "" {
		return named
	}
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	layers := strings.Split(line, "desc = ")
	line = layers[len(layers)-1]
	for len(line) > briefLength {
		_, rest, layered := strings.Cut(line, ": ")
		if !layered {
			return strings.ToValidUTF8(line[:briefLength], "") + "…"
		}
		line = rest
	}
	return strings.TrimRight(line, ". ")
}

// failedProbe returns the last failure of one of these probes of a container, from a time on. It is zero if none is
// on record.
func (v *Events) failedProbe(pod *corev1.Pod, container string, since time.Time, probes ...string) cluster.ProbeFailure {
	event := v.latest(pod, func(event *corev1.Event) bool {
		field := event.InvolvedObject.FieldPath
		return event.Reason == cluster.EventProbeFailed && !cluster.EventTime(event).Before(since) &&
			(field == "" || strings.HasSuffix(field, "{"+container+"}")) &&
			slices.Contains(probes, cluster.ProbeFailureIn(event.Message).Probe)
	})
	if event == nil {
		return cluster.ProbeFailure{}
	}
	return cluster.ProbeFailureIn(event.Message)
}

func probeWords(failure cluster.ProbeFailure) string {
	return "its " + strings.ToLower(failure.Probe) + " probe fails"
}

func probeCause(failure cluster.ProbeFailure) string {
	return cmp.Or(failure.Outcome, causeIn(failure.Text))
}

// whyEnded says why a container last ended. A kubelet ends one whose liveness or startup probe fails.
func whyEnded(e *Examiner, pod *corev1.Pod, container string, ended *corev1.ContainerStateTerminated) string {
	if ended.Reason == oomKilled {
		return memoryLimit(pod, container)
	}
	// A program that crashes by itself may fail a probe first, so both are said.
	code := fmt.Sprint("exit code ", ended.ExitCode)
	failure := e.Events.failedProbe(pod, container, ended.StartedAt.Time, "Liveness", "Startup")
	if failure.Probe == "" {
		return code
	}
	return code + ", and " + probeWords(failure) + phrase.Prefixed(": ", probeCause(failure))
}

// Brief is the cause in a line, with what the kubelet says of it.
func (n NotStarted) Brief() string { return n.What + phrase.Prefixed(": ", n.said) }

const readLastLog = "Read the container's last log to see why it ended."

// nextStep returns the one thing to do or look at, as a sentence and a command that only reads.
func (n NotStarted) nextStep(shell kubectl.Shell) (sentence, command string) {
	pod := n.Pods[0]
	ref := cluster.RefOf(pod)
	describe := shell.On("describe", ref)
	container := n.cause.Subject
	switch reason := n.cause.Reason; {
	case n.Platform != nil && n.Platform.Said:
	case reason == crashLoop || reason == report.ReasonOOMKilled:
		read := readLastLog
		if reason == report.ReasonOOMKilled {
			read = "Read the container's last log, and give it more memory if it needs that."
		}
		if hasEndedBefore(pod, container) {
			return read, shell.On("logs", ref, "-c", container, "--previous")
		}
		return read, shell.On("logs", ref, "-c", container)
	case reason == report.ReasonProbeFails || reason == report.ReasonInitDoesNotFinish:
		return "Read the container's log.", shell.On("logs", ref, "-c", container)
	case reason == report.ReasonImagePull && n.Blame == BlamePod:
		return "Correct the image's name or tag, or push that image.", describe
	case reason == report.ReasonImagePull:
		return "Check the image's name, its pull secret, and that the node reaches the registry.", describe
	case reason == report.ReasonNodeMissing && n.Running:
		return "The control plane deletes such a pod after about a minute. If it stays, check that kube-controller-manager runs.", describe
	case n.missing != "":
		return "Create it in namespace " + pod.Namespace + ", or correct its name in the pod's spec.",
			shell.Command(pod.Namespace, "get", n.missing+"s")
	}
	return "See the pod's state and events.", describe
}

func hasEndedBefore(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(cluster.ContainerStatuses(pod), func(c corev1.ContainerStatus) bool {
		return c.Name == container && c.LastTerminationState.Terminated != nil
	})
}

// quoting returns the failure with the cause that a kubelet's message names.
func (n NotStarted) quoting(message string) NotStarted {
	n.said = causeIn(message)
	if found := missingConfiguration.FindStringSubmatch(message); found != nil {
		n.missing = found[1]
	}
	return n
}
