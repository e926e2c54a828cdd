package fate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// WithSummary returns the fate with its sentences, for a reader who is looking at namespace.
func WithSummary(state *cluster.State, namespace string, f report.PodFate) report.PodFate {
	who := phrase.ShortFrom(namespace, f.Pod)
	if f.Replacement == f.Pod {
		who = "An earlier " + who
	}
	f.Summary = who + " " + predicate(state, namespace, f) + "." + replacementWords(state, f)
	return f
}

// Obituary is the answer about a pod that has gone.
func Obituary(state *cluster.State, f report.PodFate) string {
	name := phrase.Short(f.Pod)
	switch {
	case f.Reason == report.ReasonEventsExpired:
		return fmt.Sprintf("%s is gone, or its name is mistyped. The name is like those of the pods of %s. "+
			"Any events about it have expired (by default, after an hour).", name, phrase.Short(f.Workload))
	case f.Reason == report.ReasonUnknown && !state.Knows(cluster.Event, f.Pod.Namespace):
		return name + " is gone. The events were not read, so the reason is not known."
	}
	return name + " is gone. It " + predicate(state, f.Pod.Namespace, f) + "." + replacementWords(state, f)
}

// predicate follows the pod's name.
func predicate(state *cluster.State, namespace string, f report.PodFate) string {
	on := phrase.Prefixed(" on ", f.Node)
	from := phrase.Prefixed(" from ", f.Node)
	at := moment(state.Now, f.Time.Time)
	said := phrase.Prefixed(": ", f.Message)
	owner := phrase.ShortFrom(namespace, f.Workload)
	switch f.Reason {
	case report.ReasonPreempted:
		return "was preempted" + on + at + ", for " + preemptorWords(namespace, f)
	case report.ReasonEvictedByKubelet:
		return "was evicted by the kubelet" + on + at + said
	case report.ReasonEvictedByTaint:
		return "was evicted" + from + at + " by a NoExecute taint" + phrase.Prefixed("; the node has ", f.Subject)
	case report.ReasonEvictedByAPI:
		return "was evicted" + from + at + " by " + cmp.Or(f.Subject, "a caller of the eviction API, such as a drain") + said
	case report.ReasonDrained:
		return "was evicted" + at + " by a drain of " + f.Node
	case report.ReasonProbablyDrained:
		return "was probably evicted by a drain" + at + ": " + f.Node + " is cordoned, and no event gives another cause"
	case report.ReasonNodeMissing:
		return "was" + on + ", a node that no longer exists"
	case report.ReasonRolledOut:
		return "was replaced by a rollout of " + owner + at
	case report.ReasonScaledIn:
		return "was removed by a scale-in of " + owner + at
	case report.ReasonDeletedByController:
		return "was deleted by " + owner + at + controllersMotives[f.Subject]
	case report.ReasonEarlierTemplate:
		return "belonged to a revision of " + owner + " that a rollout has replaced. There is no event about its end"
	default:
		return "ended" + on + at + ", and no event says why. `kubectl delete` and a drain leave no event"
	}
}

// controllersMotives are, by kind, what a controller deletes its own pod for.
var controllersMotives = map[string]string{
	cluster.ReplicaSet.Kind:  ", in a rollout or a scale-in",
	cluster.StatefulSet.Kind: ", in a rollout or a scale-in",
	cluster.DaemonSet.Kind:   ", in a rollout or because the node no longer suits it",
}

// moment writes " at 02:14 UTC", with the day if that may be in doubt. It writes nothing for the zero time.
func moment(now, then time.Time) string {
	switch {
	case then.IsZero():
		return ""
	case now.Sub(then) > 12*time.Hour:
		return then.UTC().Format(" on Jan 2 at 15:04 UTC")
	}
	return then.UTC().Format(" at 15:04 UTC")
}

func preemptorWords(namespace string, f report.PodFate) string {
	if f.Preemptor == nil {
		return "a pod of higher priority that is not known"
	}
	name := phrase.ShortFrom(namespace, f.Preemptor.Pod)
	switch {
	case f.Preemptor.Priority == nil:
		return name
	case f.Priority == nil:
		return fmt.Sprintf("%s (priority %s; its own is not known)", name, priorityWords(f.Preemptor.Priority))
	}
	return fmt.Sprintf("%s (priority %s, against %s)", name, priorityWords(f.Preemptor.Priority), priorityWords(f.Priority))
}

func priorityWords(p *report.Priority) string {
	return fmt.Sprint(p.Value, " ", cmp.Or(phrase.Prefixed("of class ", p.Class), "with no class"))
}

// replacementWords is a sentence with a blank before it, or "".
func replacementWords(state *cluster.State, f report.PodFate) string {
	pod := state.Pods.Get(f.Replacement.Namespace, f.Replacement.Name)
	if pod == nil || f.Replacement == f.Pod {
		return ""
	}
	where := "has no node"
	if state.Serving(pod) {
		where = "runs on " + pod.Spec.NodeName
	} else if pod.Spec.NodeName != "" {
		where = "is on " + pod.Spec.NodeName + " and not ready"
	}
	if now := priorityOfPod(pod); f.Priority != nil && *now != *f.Priority {
		where += ", and has priority " + priorityWords(now)
	}
	return fmt.Sprintf(" Its replacement, %s, %s.", phrase.Short(f.Replacement), where)
}
