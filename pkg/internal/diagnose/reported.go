package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Reported is trouble that is known only from the cluster's own words: symptoms of one reason, which no rule explains.
type Reported struct {
	Symptoms []report.Symptom
	// Pods are those that have the symptoms, or a failed Job's.
	Pods    []*corev1.Pod
	subject string
}

func (r Reported) Cause() report.Cause { return r.Symptoms[0].Reason.Of(r.subject) }

func (r Reported) Affects() []*corev1.Pod { return lists.Except(r.Pods, cluster.Waiting) }

// Predicate says what is wrong, to follow the name of the first symptom's object, or a count of all of them.
func (r Reported) Predicate(w *Workload) string {
	first := r.Symptoms[0]
	count := len(r.Symptoms)
	has := phrase.Agree(count, "has", "have")
	lasting := phrase.Prefixed(" ", phrase.Lasting(w.exam.State.Now, first.Since.Time))
	said := phrase.Prefixed(": ", first.Message)
	switch first.Reason {
	case report.ReasonStopped:
		return has + " stopped" + phrase.Prefixed(" on ", phrase.Few(NodesOf(r.Pods))) + said
	case report.ReasonJobFailed:
		return "has failed" + said
	case report.ReasonJobIdle:
		return "is not finished, and has had no pod running" + lasting
	case report.ReasonRestarting:
		return phrase.Agree(count, "keeps", "keep") + " restarting on " + phrase.Few(NodesOf(r.Pods)) + said
	case report.ReasonResizePending:
		return phrase.Agree(count, "is", "are") + " not resized on " + phrase.Few(NodesOf(r.Pods)) + said
	case report.ReasonUnscheduled:
		return has + " had no node" + lasting + said
	case report.ReasonPastDeadline:
		return "is past its progress deadline" + said
	case report.ReasonCreateRefused:
		return "says that its pods are refused" + said
	case report.ReasonNotProgressing:
		return "says that its rollout cannot go on" + said
	case report.ReasonChangeUnseen:
		return "has a change that its controller has not seen" + lasting + said
	case report.ReasonRolloutIdle:
		return "has old pods to replace, and has replaced none" + lasting
	case report.ReasonRolloutAborted:
		return "has aborted its update, so its new revision does not run"
	case report.ReasonJobRefused:
		return "cannot create its Job" + said
	case report.ReasonOperatorCondition:
		return "has reported trouble" + lasting + said
	case report.ReasonShortOfReplicas:
		replicas := w.exam.Index.Replicas(first.Object)
		return fmt.Sprintf("has %d of %s ready%s", replicas.Ready, phrase.Count(replicas.Wanted, "pod"), said)
	default:
		return has + " not been ready on " + phrase.Few(NodesOf(r.Pods)) + lasting + said
	}
}

func (r Reported) Summary(w *Workload) string {
	who := phrase.Short(r.Symptoms[0].Object)
	if cluster.Pod.Is(r.Symptoms[0].Object) {
		who = phrase.Count(len(r.Symptoms), "pod")
	}
	if code, explanation, _ := r.verdict(w); code == report.Unexplained && explanation != "" {
		return who + " " + r.Predicate(w) + "; the cause is not known"
	}
	return who + " " + r.Predicate(w)
}

func (r Reported) findings(w *Workload) []report.Finding {
	refs := lists.Map(r.Symptoms, func(s report.Symptom) report.Ref { return s.Object })
	who := phrase.Short(refs[0])
	if cluster.Pod.Is(refs[0]) {
		who = phrase.Who(w.Ref, refs)
	}
	code, explanation, remedy := r.verdict(w)
	message := who + " " + r.Predicate(w) + "." + phrase.Prefixed(" ", explanation)
	finding := code.Finding(message, remedy, lists.Distinct(refs, cluster.RefsOf(r.Pods), []report.Ref{w.Ref})...)
	finding.Commands = []string{w.exam.Shell.On("describe", refs[0])}
	if code == report.KeepsRestarting {
		finding.Commands = []string{w.exam.Shell.On("logs", refs[0], "-c", r.subject, "--previous")}
	}
	return []report.Finding{finding}
}

func (r Reported) verdict(w *Workload) (code report.Code, explanation, remedy string) {
	const unknown = "The cause is not known."
	const look = "See its status and events."
	switch r.Symptoms[0].Reason {
	case report.ReasonStopped:
		if len(w.exam.Index.Workloads(r.Pods[0])) == 0 {
			return report.PodStopped, "It has no controller, so nothing replaces it.", "Create it again if it is needed, and delete this one."
		}
		if owner := w.exam.State.ControllerRef(r.Pods[0]); cluster.Job.Is(owner) {
			return report.PodStopped, "Its Job does not try again.", "Ask about " + phrase.Short(owner) + "."
		}
		return report.PodStopped, "It has not been replaced.",
			"See what its owner waits for. Some operators replace a pod only once it has been deleted."
	case report.ReasonJobFailed:
		return report.JobFailed, "", "See why its pods failed, and run it again. Then delete the failed Job."
	case report.ReasonJobIdle:
		return report.Unexplained, "A Job waits at most 10 minutes between two tries. " + unknown, checkControllerManager
	case report.ReasonNotProgressing:
		return report.Unexplained, "", "Remove the cause that it names. The controller tries again by itself."
	case report.ReasonChangeUnseen:
		return report.Unexplained, unknown, checkControllerManager
	case report.ReasonRolloutIdle:
		return report.Unexplained, "It does not wait for any pod. " + unknown, "See its events. " + checkControllerManager
	case report.ReasonRolloutAborted:
		return report.Unexplained, unknown, "Its status says why: a failed analysis, a deadline or a person. Retry it, or go back to the stable template."
	case report.ReasonJobRefused:
		return jobRefused()
	case report.ReasonOperatorCondition:
		return report.Unexplained, unknown, "Read the message in its status, and the log of its operator."
	case report.ReasonRestarting:
		return report.KeepsRestarting, "It is ready now, but may fail again.", readLastLog
	case report.ReasonResizePending:
		return report.ResizePending, "It runs with its earlier resources.",
			"Make room on its node, ask for less, or replace the pod so that the scheduler looks for a node."
	case report.ReasonCreateRefused:
		return refusedOnlyByCluster()
	case report.ReasonUnscheduled:
		if slices.ContainsFunc(diagnosesOf(w.Waiting, r.Pods), (*Diagnosis).Fits) {
			return report.Unexplained, "In the simulation it fits, so the cluster and this answer differ. " + unknown,
				"If room has just been made, wait up to 5 minutes. Otherwise check that its scheduler runs, and how it is configured."
		}
	case report.ReasonShortOfReplicas:
		if !w.exam.State.Knows(cluster.Pod, w.Ref.Namespace) {
			return report.Unexplained, "Its pods were not read, so the cause is not known.", look
		}
		if cluster.Deployment.Is(w.Ref) && w.exam.State.Knows(cluster.ReplicaSet, w.Ref.Namespace) && len(w.exam.Index.Children(w.Ref)) == 0 {
			return report.Unexplained, "It has no ReplicaSet, so its controller has not acted on it. " + unknown, checkControllerManager
		}
		return report.Unexplained, "It creates no more pods, and does not say why. " + unknown, "Check that its controller runs, and see its events."
	}
	return report.Unexplained, unknown, look
}

// GoneForGood reports a pod that has gone, and that nothing replaces.
func GoneForGood(pod report.Ref) report.Finding {
	return report.PodStopped.Finding(phrase.Short(pod)+" has not been replaced: it had no known controller, and no pod has its name now.",
		"Create it again if it is needed.", pod)
}

// OnDownNode is pods that do not serve because their nodes are down. The finding is that of the nodes.
type OnDownNode []*corev1.Pod

func (OnDownNode) Cause() report.Cause { return report.Cause{Reason: report.ReasonNodeDown} }

func (pods OnDownNode) Affects() []*corev1.Pod { return pods }

func (pods OnDownNode) Summary(w *Workload) string {
	nodes := NodesOf(pods)
	state := "not ready"
	if slices.ContainsFunc(nodes, w.exam.State.Unreachable) {
		state = "down"
	}
	return fmt.Sprintf("%s %s on %s, which %s %s%s", phrase.Count(len(pods), "pod"), phrase.Agree(len(pods), "is", "are"),
		phrase.Few(nodes), phrase.Agree(len(nodes), "is", "are"), state, untilEviction(w.exam.State, pods[len(pods)-1]))
}

func (OnDownNode) findings(*Workload) []report.Finding { return nil }

// Unexplained reports a Service that has no ready endpoint, and is no DeadEnd.
func (s *Services) Unexplained(service *corev1.Service) report.Finding {
	ref := cluster.RefOf(service)
	finding := report.Unexplained.Finding(
		phrase.Short(ref)+" has no ready endpoint in its EndpointSlices. The cause is not known.",
		"See what writes those slices, and what they point to.", ref)
	finding.Causes = []report.Cause{{Reason: report.ReasonNoEndpoints}}
	finding.Commands = []string{s.exam.Shell.On("describe", ref)}
	return finding
}
