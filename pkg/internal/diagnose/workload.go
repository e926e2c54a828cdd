package diagnose

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Workload is a controller, or a pod on its own, and all that keeps its pods from serving.
type Workload struct {
	Ref  report.Ref
	Pods []*corev1.Pod
	// Partial is set when Pods are only some of the workload's, so that counts say nothing.
	Partial       bool
	Wanted, Ready int

	// Examine fills in the rest. Waiting is about the pods without a node, and Problems about all else.
	Waiting  []*Diagnosis
	Problems []Problem
	Findings []report.Finding
	// Stuck is set if the pods that fail are those of a rollout.
	Stuck *StuckRollout
	// Symptoms are what the cluster itself says is wrong, and Passing what is normal and yet is not health.
	Symptoms []report.Symptom
	Passing  []report.Passing

	exam *Examiner
	// seen holds what the cluster reports of each of Pods that is not healthy.
	seen map[*corev1.Pod]status.Observation
}

// Problem is an obstacle at some other stage than the scheduler's filters.
type Problem interface {
	// Affects lists the pods with a node that it keeps from serving.
	Affects() []*corev1.Pod
	// Cause is what it is, as values.
	Cause() report.Cause
	// Summary says it in a clause, or is "" if the cause of waiting pods does.
	Summary(*Workload) string
	findings(*Workload) []report.Finding
}

// Workload returns ref with these of its pods, not yet examined.
func (e *Examiner) Workload(ref report.Ref, pods []*corev1.Pod) *Workload {
	all := e.Index.Replicas(ref)
	active := lists.Count(pods, cluster.Active)
	w := &Workload{Ref: ref, Pods: pods, Wanted: all.Wanted, Ready: lists.Count(pods, e.State.Serving), exam: e}
	if active < all.Active {
		w.Partial = true
		w.Wanted = active
	} else {
		w.Ready = max(w.Ready, all.Ready)
	}
	return w
}

// competition says whether a waiting pod that fits must share the room with the other waiting pods.
type competition int

const (
	withCompetition competition = iota
	withoutCompetition
)

// Examine applies every rule.
func (w *Workload) Examine(ctx context.Context) error { return w.examine(ctx, withCompetition) }

// ExamineAlone is Examine for a workload that is one pod, which competes with no other.
func (w *Workload) ExamineAlone(ctx context.Context) error { return w.examine(ctx, withoutCompetition) }

func (w *Workload) examine(ctx context.Context, mode competition) error {
	w.observe()
	type likeness struct {
		whatif.Likeness
		reportedOn bool
	}
	likenessOf := func(pod *corev1.Pod) likeness { return likeness{whatif.LikenessOf(pod), cluster.ReportedOn(pod)} }
	waiting := lists.Filter(w.Pods, cluster.Waiting)
	for _, alike := range lists.Group(waiting, likenessOf) {
		diagnoses, err := w.exam.diagnoseAlike(ctx, alike, mode)
		if err != nil {
			return err
		}
		w.Waiting = append(w.Waiting, diagnoses...)
	}
	if err := w.apply(ctx, queueHolds); err != nil {
		return err
	}
	if err := w.askAutoscalers(ctx); err != nil {
		return err
	}
	for _, stage := range stages() {
		if err := w.apply(ctx, stage); err != nil {
			return err
		}
	}
	// A later stage may have more to say of the waiting pods, whose findings come first all the same.
	var first []report.Finding
	for _, alike := range w.Causes() {
		first = append(first, withCauses(alike.findings(w), alike[0].Causes()...)...)
	}
	w.Findings = append(first, w.Findings...)
	w.accountForSymptoms()
	return w.examineRollout(ctx)
}

func (w *Workload) apply(ctx context.Context, stage stage) error {
	problems, err := stage(ctx, w)
	for _, problem := range problems {
		w.add(problem)
	}
	return err
}

func (w *Workload) add(problem Problem) {
	w.Problems = append(w.Problems, problem)
	w.Findings = append(w.Findings, withCauses(problem.findings(w), problem.Cause())...)
}

func withCauses(findings []report.Finding, causes ...report.Cause) []report.Finding {
	for i := range findings {
		findings[i].Causes = causes
	}
	return findings
}

// Causes gathers the waiting pods by their verdict and the obstacles of their nearest node.
func (w *Workload) Causes() []Alike {
	groups := lists.Group(w.Waiting, (*Diagnosis).causeKey)
	return lists.Map(groups, func(group []*Diagnosis) Alike { return group })
}

// causeKey is the same for diagnoses that have one cause.
func (d *Diagnosis) causeKey() string {
	if d.Held != nil {
		return fmt.Sprint(d.Held.Object, d.Held.Reason)
	}
	if d.NoScheduler != "" || len(d.Rejected) == 0 || !d.Unschedulable() {
		return fmt.Sprint(d.Verdict, d.NoScheduler != "", d.Unprovisioned != nil, schedulerOf(d.Pods[0]), d.Scaling.Outlook)
	}
	kinds := lists.Map(d.summary.closest.Obstacles, obstacle.Obstacle.Kind)
	return fmt.Sprint(d.Outdated, lists.Distinct(kinds), d.Scaling.Outlook)
}

// Active returns the pods that count as replicas.
func (w *Workload) Active() []*corev1.Pod { return lists.Filter(w.Pods, cluster.Active) }

// finding is about some of the pods, and then the workload if it is not one of them.
func (w *Workload) finding(code report.Code, pods []*corev1.Pod, message, remedy string, others ...report.Ref) report.Finding {
	refs := cluster.RefsOf(pods)
	return code.Finding(phrase.Who(w.Ref, refs)+": "+message+".", remedy, append(lists.Distinct(refs, []report.Ref{w.Ref}), others...)...)
}

// NodesOf lists the nodes of pods, each once.
func NodesOf(pods []*corev1.Pod) []string {
	names := lists.Map(pods, func(pod *corev1.Pod) string { return pod.Spec.NodeName })
	return lists.Distinct(names)
}

func problemIf(holds bool, problem Problem) []Problem {
	if holds {
		return []Problem{problem}
	}
	return nil
}

// Bypassed reports pods that named their node, and the filters that the first of them skipped.
func (w *Workload) Bypassed(ctx context.Context, pods []*corev1.Pod) report.Finding {
	node := pods[0].Spec.NodeName
	text := fmt.Sprintf("created with nodeName %s, so no scheduler checked it", node)
	if w.exam.State.Nodes.Get("", node) != nil {
		in := w.exam.Inspect(w.exam.World.Scheduler(), pods[0])
		var skipped []string
		for _, check := range in.FailedChecks(in.Scheduler.Check(ctx, in.Pod, node)) {
			skipped = append(skipped, fmt.Sprintf("%s (%s)", check.Plugin, check.Evidence))
		}
		text += cmp.Or(phrase.Prefixed("; it skipped ", phrase.And(skipped)), "; it would pass every filter")
	}
	return w.finding(report.SchedulerBypassed, pods, text, "")
}
