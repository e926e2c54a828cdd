package why

import (
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// passingWords says in a clause what is normal and yet is not health, or returns "". What is under way comes first.
func passingWords(namespace string, all []report.Passing) string {
	type kind struct {
		reason      report.Reason
		pods, nodes bool
	}
	groups := lists.Group(all, func(p report.Passing) kind { return kind{p.Reason, p.Pods > 0, cluster.Node.Is(p.Object)} })
	slices.SortStableFunc(groups, func(a, b []report.Passing) int { return lists.TrueFirst(a[0].UnderWay(), b[0].UnderWay()) })
	finishedJob := slices.ContainsFunc(all, func(p report.Passing) bool { return p.Reason == report.ReasonFinished && p.Pods == 0 })
	var clauses []string
	for _, alike := range groups {
		switch {
		case alike[0].Pods == 0:
			clauses = append(clauses, objectsPassing(namespace, alike))
		case alike[0].Reason != report.ReasonFinished || !finishedJob:
			clauses = append(clauses, podsPassing(alike))
		}
	}
	return phrase.Clauses(clauses...)
}

func objectsPassing(namespace string, alike []report.Passing) string {
	objects := lists.Map(alike, func(p report.Passing) report.Ref { return p.Object })
	who := phrase.Few(phrase.ShortsFrom(namespace, objects))
	is := phrase.Agree(len(objects), "is", "are")
	has := phrase.Agree(len(objects), "has", "have")
	if lists.Every(objects, cluster.Job.Is) && len(objects) > 1 {
		who = phrase.Count(len(objects), "Job")
	}
	switch alike[0].Reason {
	case report.ReasonControllerBehind:
		return "the controller has not yet seen the latest change of " + who
	case report.ReasonRollingOut:
		return who + " " + is + " rolling out"
	case report.ReasonCreating:
		return who + " " + has + " not created all pods yet"
	case report.ReasonReconciling:
		return who + " " + is + " not ready yet"
	case report.ReasonSuspended:
		return who + " " + is + " suspended"
	case report.ReasonEmpty:
		return who + " " + has + " no endpoints"
	case report.ReasonStarting:
		return who + " " + is + " still joining"
	case report.ReasonTerminating:
		return who + " " + is + " being removed"
	case report.ReasonReplaced:
		return who + " failed, but a later run has started"
	default:
		return who + " " + has + " finished"
	}
}

func podsPassing(alike []report.Passing) string {
	count := 0
	var subjects []string
	for _, p := range alike {
		count += p.Pods
		subjects = append(subjects, p.Subject)
	}
	return phrase.Count(count, "pod") + " " + passingPredicate(alike[0].Reason, count, phrase.Few(lists.Distinct(subjects)))
}

// passingPredicate follows the name of a pod, or a count of pods.
func passingPredicate(reason report.Reason, count int, subjects string) string {
	is := phrase.Agree(count, "is", "are")
	has := phrase.Agree(count, "has", "have")
	switch reason {
	case report.ReasonStarting:
		return is + " still starting"
	case report.ReasonTerminating:
		return is + " terminating"
	case report.ReasonRunsToEnd:
		return is + " running, and need not be ready to finish"
	case report.ReasonReplaced:
		return fmt.Sprintf("stopped (%s) and %s been replaced", subjects, has)
	case report.ReasonJobGoesOn:
		return fmt.Sprintf("stopped (%s), and the Job goes on", subjects)
	case report.ReasonLeftOver:
		return fmt.Sprintf("stopped (%s) and %s no longer needed", subjects, is)
	case report.ReasonLeftOnNode:
		return fmt.Sprintf("%s been replaced and %s Terminating on %s, where no kubelet answers", has,
			phrase.Agree(count, "stays", "stay"), subjects)
	default:
		return has + " finished"
	}
}
