package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// namedCauses is how many causes a headline names. It counts the others.
const namedCauses = 3

// trouble is a workload that a triage lists for a fault.
type trouble struct {
	report.Workload

	examined *diagnose.Workload
	// wrongService is set if all that is wrong is that a Service misses its pods.
	wrongService bool
}

func (a *answer) troubledEntries() []report.Workload {
	return lists.Filter(a.r.Workloads, func(w report.Workload) bool {
		return len(w.Waiting)+len(w.Problems)+len(w.DownServices) > 0
	})
}

// troubles come worst first.
func (t *triage) troubles() (all []trouble) {
	for i, entry := range t.a.troubledEntries() {
		examined := t.troubled[i]
		healthy := len(examined.Problems)+len(examined.Waiting) == 0
		wrongService := healthy && slices.ContainsFunc(t.down[entry.Object], (*diagnose.DeadEnd).OwnFault)
		all = append(all, trouble{Workload: entry, examined: examined, wrongService: wrongService})
	}
	return all
}

// causes ties each cause to the workloads that it has a part in, and to no others. outage may be "".
func (t *triage) causes(outage string, failingNodes []report.Finding) string {
	troubles := t.troubles()
	failing := ""
	if len(failingNodes) > 0 {
		failing = failingNodes[0].Summary
	}
	ofOutage := func(w trouble) bool { return outage != "" && w.NodesDown }
	affected := lists.Filter(troubles, ofOutage)
	others := lists.Except(troubles, ofOutage)
	if outage != "" && len(troubles) > 0 && len(affected) == 0 {
		outage += " That is a separate problem."
	}
	switch {
	case len(troubles) == 0:
		return outage
	case len(troubles) == 1:
		return phrase.Sentences(troubles[0].inFull(t.a.q.Scope.Namespace), failing, outage)
	case len(affected) == 0:
		worst, rest := listCauses(others, t.leadingCauses())
		t.a.setAside(rest)
		return phrase.Sentences(failing, worst, outage)
	}
	if len(others) > 0 {
		_, rest := listCauses(others, 0)
		t.a.setAside(rest)
	} else {
		t.a.setAside(whyNotReplaced(affected))
	}
	return phrase.Sentences(outage, t.effectOfOutage(affected), failing)
}

// leadingCauses is how many causes come before what to do. The verdict on a what-if takes the room of one.
func (t *triage) leadingCauses() int {
	if t.a.supposed() {
		return 1
	}
	return 2
}

// effectOfOutage says what the nodes that are down have done to the workloads in which they have a part.
func (t *triage) effectOfOutage(affected []trouble) string {
	var down, short, others []string
	for _, w := range affected {
		ownFault := slices.ContainsFunc(t.down[w.Object], (*diagnose.DeadEnd).OwnFault)
		switch {
		case t.a.supposed():
			others = append(others, w.name())
		case len(w.DownServices) > 0 && !ownFault:
			down = lists.Distinct(down, phrase.ShortsFrom(t.a.q.Scope.Namespace, w.DownServices))
		case w.Ready < w.Wanted:
			short = append(short, phrase.Short(w.Object))
		default:
			others = append(others, phrase.Short(w.Object))
		}
	}
	var effects []string
	if len(down) > 2 {
		effects = append(effects, fmt.Sprintf("took down %d of these Services", len(down)))
	} else if len(down) > 0 {
		effects = append(effects, "took down "+phrase.And(down))
	}
	if len(short) > 0 {
		effects = append(effects, "left "+workloadWords(short)+" short of pods")
	}
	if len(others) > 0 {
		effects = append(effects, "affects "+workloadWords(others))
	}
	if t.servesAll() {
		return "That " + phrase.And(effects) + ", but took down no Service."
	}
	return "That " + phrase.And(effects) + "."
}

// servesAll reports whether all Services of the real cluster were looked at, and none is down.
func (t *triage) servesAll() bool {
	a := t.a
	known := a.q.State.Knows(cluster.Service, "") && a.q.State.Knows(cluster.Pod, "") && a.q.State.Services.Len() > 0
	return known && a.exam.AllNodes && !a.supposed() && len(t.down) == 0 && a.servicesDown(nil) == ""
}

// workloadWords writes "a and b", or "3 workloads".
func workloadWords(names []string) string {
	if len(names) <= 2 {
		return phrase.And(names)
	}
	return phrase.Count(len(names), "workload")
}

// whyNotReplaced says what keeps the pods that an outage has displaced off the other nodes. It may be "".
func whyNotReplaced(affected []trouble) string {
	var causes []report.Cause
	for _, w := range affected {
		for _, waiting := range w.Waiting {
			if waiting.Verdict == report.VerdictUnschedulable {
				causes = append(causes, waiting.Causes...)
			}
		}
	}
	if len(causes) == 0 {
		return ""
	}
	return "The new pods wait because of " + phrase.Causes(causes) + "."
}

// listCauses writes "The causes: a wrong selector (svc/cart); a failing probe (svc/mail and deploy/queue)."
// worst has so many leading causes, and rest the others. Either may be "".
func listCauses(troubles []trouble, leading int) (worst, rest string) {
	// Queued work comes last in the table, so on a busy screen this is where it is named.
	queued := lists.Filter(troubles, trouble.isQueued)
	held := ""
	if len(queued) > 0 && len(queued) < len(troubles) {
		troubles = lists.Except(troubles, trouble.isQueued)
		held = phrase.Few(lists.Map(queued, trouble.name)) + phrase.Agree(len(queued), " is", " are") + " held in a queue."
	}
	groups := lists.Group(troubles, trouble.kind)
	// Among so many, the one worst row says little about the incident.
	if len(troubles) > limits.ManyRows {
		slices.SortStableFunc(groups, widestFirst)
	}
	var clauses []string
	for _, alike := range lists.First(groups, namedCauses) {
		clauses = append(clauses, fmt.Sprintf("%s (%s)", alike[0].inBrief(), phrase.Couple(lists.Map(alike, trouble.name))))
	}
	if more := len(groups) - namedCauses; more > 0 {
		clauses = append(clauses, "and "+phrase.Count(more, "other cause"))
	}
	if len(groups) <= leading {
		return labelled("The cause", clauses), held
	}
	return labelled("The worst cause", clauses[:leading]), phrase.Sentences(labelled("Other cause", clauses[leading:]), held)
}

// widestFirst puts the causes that take a Service down first, and then those that affect the most workloads.
func widestFirst(a, b []trouble) int {
	isDown := func(w trouble) bool { return len(w.DownServices) > 0 }
	return cmp.Or(lists.TrueFirst(slices.ContainsFunc(a, isDown), slices.ContainsFunc(b, isDown)), len(b)-len(a))
}

// labelled writes "Label: a." or "Labels: a; b.", and "" without clauses.
func labelled(label string, clauses []string) string {
	if len(clauses) == 0 {
		return ""
	}
	return label + phrase.Agree(len(clauses), ": ", "s: ") + strings.Join(clauses, "; ") + "."
}

func (w trouble) isQueued() bool { return isQueued(w.Workload) }

// name is that of its Service if that is down, since callers know it by that.
func (w trouble) name() string {
	return phrase.Short(lists.OrElse(w.DownServices, []report.Ref{w.Object})[0])
}

// mainCauses are those of its first waiting pods, or else that of its first problem.
func (w trouble) mainCauses() []report.Cause {
	if len(w.Waiting) == 0 {
		return lists.First(w.Causes, 1)
	}
	if w.Waiting[0].BlocksRollout {
		return []report.Cause{{Reason: report.ReasonRolloutBlocked}}
	}
	return w.Waiting[0].Causes
}

// awaitsNode reports whether an autoscaler is to bring a node for its first waiting pods.
func (w trouble) awaitsNode() bool {
	if len(w.examined.Waiting) == 0 {
		return false
	}
	scaling := w.examined.Waiting[0].Scaling
	return scaling.Helps() || scaling.Awaited() != nil
}

// getsNoNode reports whether its first waiting pods fit no node, and the autoscaler cannot add one for them.
func (w trouble) getsNoNode() bool {
	return len(w.examined.Waiting) > 0 && w.examined.Waiting[0].Scaling.Outlook == diagnose.CannotHelp
}

// kind is equal for the workloads that inBrief says the same of.
func (w trouble) kind() string {
	causes := slices.Clone(w.mainCauses())
	switch {
	case len(w.Holds) > 0:
		return "held"
	case w.awaitsNode():
		return "awaits a node"
	case len(causes) == 0:
		return w.Object.String()
	}
	for i, cause := range causes {
		if cause.Reason != report.ReasonInsufficientResource {
			causes[i].Subject = ""
		}
	}
	return fmt.Sprint(causes, w.getsNoNode())
}

// inBrief is its cause in a few words.
func (w trouble) inBrief() string {
	switch {
	case len(w.Holds) > 0:
		return "a queue or a gang that holds the pods back"
	case w.awaitsNode():
		return "a wait for a new node"
	case w.getsNoNode():
		return phrase.Causes(w.mainCauses()) + ", and the autoscaler cannot add a node"
	case len(w.Waiting) > 0 && w.Waiting[0].Verdict == report.VerdictUnknown:
		return w.Waiting[0].Cause
	}
	return cmp.Or(phrase.Causes(w.mainCauses()), cmp.Or(w.Problems...), "an unknown cause")
}

// inFull is a sentence with the values of its cause, or "" if none is known.
func (w trouble) inFull(namespace string) string {
	name := phrase.ShortFrom(namespace, w.Object)
	switch {
	case len(w.Waiting) > 0 && isBlocked(w.examined.Waiting[0]):
		return fmt.Sprintf("%s is blocked by %s.", name, w.Waiting[0].Cause)
	case len(w.Waiting) > 0:
		return fmt.Sprintf("%s: %s.", name, w.Waiting[0].Cause)
	case len(w.Problems) == 0:
		return ""
	case w.wrongService && len(w.DownServices) == 1:
		return fmt.Sprintf("%s: %s.", w.name(), w.Problems[0])
	}
	return fmt.Sprintf("%s: %s.", name, w.Problems[0])
}
