package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// oneWorkload is the question about all pods of one controller.
type oneWorkload struct {
	a *answer
	w *diagnose.Workload
}

func (o oneWorkload) ask(ctx context.Context, node string) error {
	a := o.a
	w := o.w
	a.exam.EveryNode = node != ""
	a.exam.ShowsNodes = true
	if err := w.Examine(ctx); err != nil {
		return err
	}
	entry, err := a.explained(ctx, w)
	if err != nil {
		return err
	}
	if err := a.findForPlaced(ctx, w); err != nil {
		return err
	}
	if err := a.addPods(ctx, w, cluster.Active); err != nil {
		return err
	}
	a.r.Replicas = a.replicas(w)
	a.r.Headline = cmp.Or(o.stuckHeadline(entry), o.headline(entry))
	for _, d := range a.deadEnds(w)[w.Ref] {
		a.find(a.withoutLoop(d))
		if !d.Partly {
			entry.DownServices = append(entry.DownServices, cluster.RefOf(d.Service))
		}
	}
	o.addEffects(entry)
	if len(entry.Waiting) == 1 && lists.Every(entry.Waiting[0].Causes, isSpread) && len(entry.Waiting[0].Causes) > 0 {
		a.setAside(a.ownOutage()) // The rule's own words say where nodes are down.
	} else {
		a.addOutage()
	}
	a.find(w.NodesSkipped(ctx)...)
	a.observe(w)
	if active := w.Active(); len(entry.Waiting)+len(entry.Problems) > 0 || entry.Pause != "" {
		entry.Revisions = revisions(a.q.State, w.Ref)
	} else if unready := a.unready(w); unready != nil {
		a.r.Next = []string{a.q.Shell.On("describe", cluster.RefOf(unready))}
	} else if len(active) > 0 && !a.q.World.Predicted(active[0]) && a.q.State.Nodes.Len() > 1 {
		a.r.Next = []string{a.q.Shell.Ask("why", cluster.RefOf(active[0])), a.q.Shell.Ask("spread", w.Ref)}
	}
	if node != "" {
		a.aside = ""
		entry.Placement, a.r.Headline, err = o.onNode(ctx, node)
		if err != nil {
			return err
		}
	}
	a.r.Workloads = []report.Workload{entry}
	return nil
}

// addEffects starts the headline with the Services that are down, and ends it with what else is so.
func (o oneWorkload) addEffects(entry report.Workload) {
	a := o.a
	oldPods := ""
	if o.w.Stuck != nil {
		oldPods = o.w.Stuck.OldPodsWords()
	}
	if down := entry.DownServices; len(down) > 0 {
		a.r.Headline = phrase.Few(phrase.Shorts(down)) + " " + a.be(len(down)) + " down. " + a.r.Headline
		a.setAside(oldPods)
	} else {
		a.r.Headline = phrase.Sentences(a.r.Headline, oldPods)
	}
	if entry.Besides != "" {
		a.r.Headline += " " + entry.Besides + "."
	}
}

func isSpread(cause report.Cause) bool { return cause.Reason == report.ReasonTopologySpread }

func (o oneWorkload) onNode(ctx context.Context, name string) (_ *report.Evidence, headline string, _ error) {
	pods := lists.OrElse(diagnose.Alike(o.w.Waiting).Pods(), o.w.Active())
	if daemon := o.w.PodFor(ctx, name); daemon != nil {
		pods = []*corev1.Pod{daemon}
	}
	if len(pods) == 0 {
		return nil, "", fmt.Errorf("--node %s: %s has no pod to check it for", name, phrase.Short(o.w.Ref))
	}
	in, decision, err := o.a.explain(ctx, pods[0])
	if err != nil {
		return nil, "", err
	}
	evidence, headline := o.a.oneNode(in, decision, name, pods[0].Spec.NodeName)
	return evidence, headline, nil
}

func (o oneWorkload) headline(entry report.Workload) string {
	a := o.a
	w := o.w
	name := phrase.Short(o.w.Ref)
	placed := a.r.Replicas.Placed
	causes := w.Causes()
	unknown := func(d *diagnose.Diagnosis) bool { return d.Verdict == report.VerdictUnknown }
	switch waiting := diagnose.Alike(w.Waiting).Pods(); {
	case slices.ContainsFunc(w.Waiting, func(d *diagnose.Diagnosis) bool { return d.BlocksRollout }):
		blocked := cmp.Or(phrase.Prefixed("has been blocked", a.waited(waiting[0])), "is blocked")
		return fmt.Sprintf("The rollout of %s %s: its new pod has no node until an old one goes, and maxUnavailable lets none go.", name, blocked)
	case len(causes) > 0 && a.supposed() && lists.Every(w.Waiting, unknown) && len(entry.Problems) > 0:
		return fmt.Sprintf("%s would not get all its pods: %s.", name, entry.Problems[0])
	case len(causes) > 0 && a.supposed() && lists.Every(w.Waiting, unknown):
		return fmt.Sprintf("%s may fit, but %s.", name, w.Waiting[0].Doubt())
	case len(causes) == 1:
		return fmt.Sprintf("%s. %s%s.", o.waitWords(waiting), causeSentence(causes[0][0]), causes[0].Example())
	case len(causes) > 1:
		return fmt.Sprintf("%s. The causes: %s.", o.waitWords(waiting), waitingCauses(entry.Waiting))
	case len(entry.Holds) > 0:
		return fmt.Sprintf("%s is not admitted: %s.", name, entry.Holds[0].Cause)
	case len(entry.Problems) > 0 && o.ownSymptom():
		return entry.Problems[0] + "."
	case len(entry.Problems) > 0 && (entry.Doubted || w.Wanted == 0):
		return fmt.Sprintf("%s: %s.", name, entry.Problems[0])
	case len(entry.Problems) > 0 && !a.supposed():
		return fmt.Sprintf("%s; %s.", o.readyCount(), entry.Problems[0])
	case len(entry.Problems) > 0:
		return fmt.Sprintf("%s; %s.", o.count(), entry.Problems[0])
	case o.onDoubtfulNodes() > 0:
		return fmt.Sprintf("%s needs a new node for %s, and it is not known whether one would come.",
			name, phrase.Share(o.onDoubtfulNodes(), w.Wanted, "pod"))
	case entry.Doubted:
		return fmt.Sprintf("%s may fit, but that cannot be promised; %s %s a node.",
			name, phrase.Share(placed, w.Wanted, "pod"), phrase.Agree(placed, "has", "have"))
	case !a.q.State.Knows(cluster.Pod, w.Ref.Namespace):
		return fmt.Sprintf("The pods of %s are not known%s.", name, o.ownCount())
	case !a.supposed() && (w.Wanted > 0 || len(w.Passing) > 0):
		return o.observedHeadline()
	case w.Wanted == 0 && cluster.KindNamed(cluster.GroupKind(w.Ref)) == nil && cluster.SpecOf(a.q.State.Get(w.Ref)).Template == nil:
		return name + " has no pods; how many it wants is not known."
	case w.Wanted == 0:
		return name + " wants no pods now."
	case placed < w.Wanted:
		return fmt.Sprintf("%s; %s.", o.count(), w.Shortfall())
	}
	nodes := slices.Sorted(slices.Values(diagnose.NodesOf(w.Active())))
	pods := phrase.Agree(placed, "The pod", fmt.Sprintf("The %d pods", placed))
	return fmt.Sprintf("%s%s would be on %s%s.", pods, o.of(), phrase.Few(nodes), phrase.Prefixed("; ", w.Shortfall()))
}

// waitingCauses writes "a spread rule (2 pods); too little free cpu (1 pod)".
func waitingCauses(all []report.Waiting) string {
	var clauses []string
	for _, waiting := range lists.First(all, namedCauses) {
		cause := cmp.Or(phrase.Causes(waiting.Causes), waiting.Cause)
		clauses = append(clauses, fmt.Sprintf("%s (%s)", cause, phrase.Count(len(waiting.Pods), "pod")))
	}
	if more := len(all) - namedCauses; more > 0 {
		clauses = append(clauses, "and "+phrase.Count(more, "other cause"))
	}
	return phrase.Clauses(clauses...)
}

// addOutage ends the headline of one pod or workload with the nodes that are down, if they have a part in its trouble.
func (a *answer) addOutage() { a.r.Headline = phrase.Sentences(a.r.Headline, a.ownOutage()) }

func (a *answer) ownOutage() string {
	return a.realOutage(lists.Filter(a.r.Findings, func(f report.Finding) bool { return f.Code == report.NodesDown }))
}

// ownSymptom reports whether the first Problem is what the workload says of itself, and so names it.
func (o oneWorkload) ownSymptom() bool {
	reported, is := o.w.Problems[0].(diagnose.Reported)
	return is && reported.Symptoms[0].Object == o.w.Ref
}

// readyCount says how many of the pods are ready. In a rollout there may be more than are wanted.
func (o oneWorkload) readyCount() string {
	name := phrase.Short(o.w.Ref)
	ready := o.w.Ready
	switch total := max(o.w.Wanted, len(o.w.Active()), ready); {
	case ready == 0:
		return "No pod of " + name + " is ready" + phrase.Agree(total, "", fmt.Sprintf(" (0 of %d)", total))
	case total == 1:
		return "The pod of " + name + " is ready"
	default:
		return fmt.Sprintf("%s of %s %s ready", phrase.Share(ready, total, "pod"), name, phrase.Agree(ready, "is", "are"))
	}
}

// ownCount gives the controller's own count of its ready pods, if it has one.
func (o oneWorkload) ownCount() string {
	if o.a.supposed() || !cluster.StatusOf(o.a.q.State.Get(o.w.Ref)).Reported {
		return ""
	}
	return fmt.Sprintf("; its status says that %d of %d are ready", o.w.Ready, o.w.Wanted)
}

// observedHeadline is for a real workload that has no Problem.
func (o oneWorkload) observedHeadline() string {
	w := o.w
	name := phrase.Short(o.w.Ref)
	notes := passingWords(w.Ref.Namespace, w.Passing)
	nodes := phrase.Few(slices.Sorted(slices.Values(diagnose.NodesOf(w.Active()))))
	switch {
	case w.Wanted == 0 && cluster.Job.Is(w.Ref) && w.Passing[0].Object == w.Ref && w.Passing[0].Pods == 0:
		return notes + "."
	case w.Wanted == 0:
		return name + " wants no pods now; " + notes + "."
	case w.Ready < w.Wanted || slices.ContainsFunc(w.Passing, report.Passing.UnderWay):
		inShortfall := func(p report.Passing) bool {
			return p.Reason == report.ReasonStarting || p.Reason == report.ReasonCreating
		}
		return phrase.Clauses(o.readyCount(), w.Shortfall(), passingWords(w.Ref.Namespace, lists.Except(w.Passing, inShortfall))) + "."
	case w.Ready == 1:
		return phrase.Clauses(fmt.Sprintf("The pod of %s is ready, on %s", name, nodes), notes) + "."
	}
	return phrase.Clauses(fmt.Sprintf("All %d pods of %s are ready, on %s", w.Ready, name, nodes), notes) + "."
}

// onDoubtfulNodes counts the pods that have a node only if one comes that cannot be promised.
func (o oneWorkload) onDoubtfulNodes() int {
	return lists.Count(o.w.Pods, func(pod *corev1.Pod) bool { return o.a.q.World.Cloud().DoubtOn(pod.Spec.NodeName) != "" })
}

// count says how many of the pods have a node.
func (o oneWorkload) count() string {
	name := phrase.Short(o.w.Ref)
	placed := o.a.r.Replicas.Placed
	switch {
	case o.w.Wanted != 1:
		return fmt.Sprintf("%s of %s %s a node", phrase.Share(placed, o.w.Wanted, "pod"), name, o.have(placed))
	case len(o.w.Active()) == 0:
		return fmt.Sprintf("%s %s no active pod", name, o.have(1))
	}
	return fmt.Sprintf("The pod of %s %s %s node", name, o.have(1), phrase.Agree(placed, "a", "no"))
}

// waitWords says how many pods wait and for how long, and how many have a node.
func (o oneWorkload) waitWords(pods []*corev1.Pod) string {
	placed := o.a.r.Replicas.Placed
	who := phrase.Count(len(pods), "pod") + o.of()
	others := fmt.Sprintf("; %d of %d %s a node", placed, o.w.Wanted, o.have(placed))
	if placed == 0 && len(pods) == o.w.Wanted {
		who = phrase.Agree(len(pods), "The pod"+o.of(), "All "+who)
		others = ""
	}
	if o.a.supposed() {
		return who + " would be Pending" + others
	}
	byAge := func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	oldest := slices.MinFunc(pods, byAge)
	waited := o.a.waited(oldest)
	if waited != "" && waited != o.a.waited(slices.MaxFunc(pods, byAge)) {
		waited = " for up to " + phrase.Age(o.a.q.State.Now, oldest.CreationTimestamp.Time)
	}
	return fmt.Sprintf("%s %s been Pending%s%s", who, phrase.Agree(len(pods), "has", "have"), waited, others)
}

// of writes " of deploy/web", or nothing where the verdict on a what-if has just named the workload.
func (o oneWorkload) of() string {
	if w := o.a.q.WhatIf; w != nil && len(w.Drain) == 0 && w.Upgrade == nil {
		return ""
	}
	return " of " + phrase.Short(o.w.Ref)
}

// have writes "has", "have" or "would have" for so many pods.
func (o oneWorkload) have(pods int) string {
	soon := func(d *diagnose.Diagnosis) bool { return d.Verdict == report.VerdictSchedulable }
	if o.a.supposed() || slices.ContainsFunc(o.w.Waiting, soon) {
		return "would have"
	}
	return phrase.Agree(pods, "has", "have")
}

func revisions(state *cluster.State, rootOwner report.Ref) []report.Revision {
	rollout, rolling := workload.RolloutOf(state, rootOwner)
	if !rolling || cluster.DaemonSet.Is(rootOwner) {
		return nil
	}
	var entries []report.Revision
	for _, r := range append([]workload.Revision{rollout.New}, rollout.Old...) {
		entries = append(entries, report.Revision{
			Number: r.Number, ReplicaSet: r.Owner.Name, Pods: lists.Count(r.Pods, cluster.Active),
			Ready: lists.Count(r.Pods, state.Serving), Waiting: lists.Count(r.Pods, cluster.Waiting),
		})
	}
	return entries
}
