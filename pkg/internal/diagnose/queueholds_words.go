package diagnose

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// causeOf words a hold in a clause, for a reader who is looking at namespace.
func causeOf(h *queues.Hold, namespace string) string {
	if h.IsGang() {
		return gangCause(h)
	}
	local := "LocalQueue " + h.Queue
	shared := "ClusterQueue " + h.ClusterQueue
	nearest := phrase.Prefixed("; the nearest name is ", h.Nearest)
	switch h.Reason {
	case report.QuotaHeld:
		return fmt.Sprintf("waits for quota in %s: %s", shared, quotaWords(h.Quotas, namespace))
	case report.QuotaTooSmall:
		return fmt.Sprintf("can never be admitted by %s: %s", shared, quotaWords(h.Quotas, namespace))
	case report.ResourceNotCovered:
		return fmt.Sprintf("can never be admitted by %s, which has no quota for %s", shared, phrase.And(h.Uncovered))
	case report.NoFlavor:
		return fmt.Sprintf("can never be admitted by %s: no flavor suits its node selector, affinity and tolerations",
			shared)
	case report.LocalQueueMissing:
		return fmt.Sprintf("waits for %s, which does not exist%s", local, nearest)
	case report.ClusterQueueMissing:
		return fmt.Sprintf("waits in %s, whose %s does not exist%s", local, shared, nearest)
	case report.LocalQueueStopped:
		return fmt.Sprintf("waits in %s, which is stopped", local)
	case report.ClusterQueueStopped:
		return fmt.Sprintf("waits in %s, which is stopped", shared)
	case report.ClusterQueueInactive:
		return fmt.Sprintf("waits in %s, which is inactive%s", shared, firstSaid(h))
	case report.NamespaceNotSelected:
		return fmt.Sprintf("can never be admitted by %s, whose namespaceSelector leaves out %s", shared, namespace)
	case report.AdmissionCheck:
		return fmt.Sprintf("has quota, and waits for admission %s %s", phrase.Agree(len(h.Checks), "check", "checks"),
			phrase.Few(h.Checks))
	case report.Deactivated:
		return "its Workload is deactivated, so Kueue does not queue it" + firstSaid(h)
	case report.NoWorkload:
		return fmt.Sprintf("held for Kueue%s, which has made no Workload for it",
			phrase.Prefixed(" in LocalQueue ", h.Queue))
	default:
		in := cmp.Or(phrase.Prefixed(" in ClusterQueue ", h.ClusterQueue), phrase.Prefixed(" in LocalQueue ", h.Queue))
		return "waits for Kueue to admit it" + in + firstSaid(h)
	}
}

func firstSaid(h *queues.Hold) string {
	if len(h.Said) == 0 {
		return ""
	}
	return ": " + firstSentence(h.Said[0].Message)
}

// quotaWords words the first quota that others hold, or else the first of all, and counts the rest.
func quotaWords(quotas []report.Quota, namespace string) string {
	held := lists.Filter(quotas, func(q report.Quota) bool { return q.Needed.Cmp(q.Most) <= 0 })
	q := lists.OrElse(held, quotas)[0]
	text := fmt.Sprintf("needs %s %s, and flavor %s allows at most %s", &q.Needed, q.Resource, q.Flavor, &q.Most)
	if len(held) > 0 {
		holders := lists.Map(q.Holders, func(h report.QuotaHolder) report.Ref { return h.Object })
		text = fmt.Sprintf("needs %s %s, and flavor %s has %s of %s free%s",
			&q.Needed, q.Resource, q.Flavor, &q.Free, &q.Most,
			phrase.Prefixed("; held by ", phrase.Few(phrase.ShortsFrom(namespace, holders))))
	}
	if len(quotas) > 1 {
		text += fmt.Sprintf("; %s short too",
			phrase.Count(len(quotas)-1, "other quota")+phrase.Agree(len(quotas)-1, " is", " are"))
	}
	return text
}

func gangCause(h *queues.Hold) string {
	group := "PodGroup " + h.Object.Name
	needs := fmt.Sprintf("%s needs %s and has %d", group, phrase.Count(h.MinMembers, "member"), h.Members)
	switch {
	case h.Reason == report.GroupMissing:
		return "waits for " + group + ", which does not exist"
	case h.Reason == report.GroupIncomplete:
		return "waits for the rest of its gang: " + needs
	case len(h.Said) > 0:
		return fmt.Sprintf("waits with its gang: %s, but is refused%s", needs, firstSaid(h))
	case h.Room != nil && h.Room.Fit == report.FitNotAll:
		return fmt.Sprintf("waits with its gang: %s, which do not fit together", needs)
	}
	return "waits with its gang: " + needs
}

// remedyOf never lifts a gate or resumes a Job: Kueue would delete the pod, or suspend the Job again.
func remedyOf(h *queues.Hold, e *Examiner) (remedy string, change action.Action) {
	patch := func(ref report.Ref, patch string) action.Action {
		return action.Patch{Object: ref, Type: types.MergePatchType, Patch: patch}
	}
	const resume = `{"spec":{"stopPolicy":"None"}}`
	const stopped = "Ask why it was stopped. Starting it again admits everything that waits in it."
	switch h.Reason {
	case report.QuotaHeld:
		return "Wait for the holders to finish, request less, or have the quota raised. " +
			"Kueue then starts it by itself.", nil
	case report.QuotaTooSmall:
		return "Request less, use another queue, or have the quota raised.", nil
	case report.ResourceNotCovered:
		return "Have the ClusterQueue cover it, or use a queue that does.", nil
	case report.NoFlavor:
		return "Match the pods to a flavor's labels and taints, or use another queue.", nil
	case report.LocalQueueMissing:
		return "Name a LocalQueue of its namespace in " + provider.QueueLabel + ", or create that one.", requeue(h, e)
	case report.ClusterQueueMissing:
		return "Create that ClusterQueue, or use a LocalQueue that has one.", nil
	case report.LocalQueueStopped:
		return stopped, patch(cluster.LocalQueue.Ref(h.Subject.Namespace, h.Queue), resume)
	case report.ClusterQueueStopped:
		return stopped, patch(cluster.ClusterQueue.Ref("", h.ClusterQueue), resume)
	case report.ClusterQueueInactive:
		return "Create or fix what the ClusterQueue refers to.", nil
	case report.NamespaceNotSelected:
		return "Use a queue that is open to this namespace, or have the selector widened.", nil
	case report.AdmissionCheck:
		return "Look at the controller of that check; Kueue starts the work once it says Ready.", nil
	case report.Deactivated:
		return "Find out why; setting spec.active on the Workload queues it again.", nil
	case report.NoWorkload:
		return "Check that Kueue runs, and manages this kind and this namespace.", nil
	case report.GroupMissing:
		return "Create the PodGroup, or correct its name in the pods.", nil
	case report.GroupIncomplete:
		return "Create the missing members, or lower the group's minimum.", nil
	case report.GroupWaiting:
		return "Make room for the whole group, on the nodes and in its scheduler's queue, or lower its minimum.", nil
	default:
		return "Leave it to Kueue, which starts it once it is admitted; its Workload's conditions say more.", nil
	}
}

// requeue moves a Job or a bare pod to the nearest queue. Any other owner may put its own label back.
func requeue(h *queues.Hold, e *Examiner) action.Action {
	obj := e.State.Get(h.Subject)
	if h.Nearest == "" || obj == nil || e.State.RootOwner(obj) != h.Subject || e.State.Sources[h.Subject] != "" ||
		!cluster.Job.Is(h.Subject) && (!cluster.Pod.Is(h.Subject) || obj.GetLabels()[provider.KueueGroupLabel] != "") {
		return nil
	}
	return action.Label{Objects: []report.Ref{h.Subject}, Set: labels.Set{provider.QueueLabel: h.Nearest}, Overwrite: true}
}
