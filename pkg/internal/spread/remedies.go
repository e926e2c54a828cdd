package spread

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// movesSpeltOut is how many evictions a finding gives as commands. For more, it gives the question that lists them.
const movesSpeltOut = 2

// proveRemedies gives the subject's warnings a remedy that has been played, where they have a candidate and it works.
func proveRemedies(ctx context.Context, q *question.Question, r *advise.Rebalancer, s *subject) {
	for _, f := range s.findings {
		if f.Severity == report.Info || f.harmless && isAudit(q) {
			continue
		}
		var trial *advise.Trial
		// To part pods that would all go at once is their safeguard.
		guards := s.Exposure == report.ExposureInterrupted && f.unevenBy == s.DecisiveLoss().Key
		switch {
		case f.repair != nil && r.Effort.Spend(r.Costs.Replacing(s.replicas...)):
			trial = f.repair.Try(ctx, r.Prover, f.goal())
		case f.unevenBy == "" || !isAudit(q):
			// A target's screen has its moves or its constraint.
		case evensOut(q.State, s, f.unevenBy):
			prescribeMoves(q, s, f)
			if guards {
				s.Safeguard = &report.Fix{
					Summary: describeMoves(s.Moves), Commands: s.moved.Script(q.Shell), Harm: s.moved.Harm,
				}
			}
		default:
			trial = tryConstraint(ctx, r, s, f.unevenBy)
		}
		if trial.Confirm(ctx) {
			trial.Prescribe(&f.Finding, q.Shell)
			if guards {
				s.Safeguard = trial.Fix(q.Shell)
			}
		}
	}
}

// goal is that of the finding's repair.
func (f *finding) goal() prove.Goal {
	if f.proves == nil {
		return prove.Played
	}
	return f.proves
}

// evensOut reports whether the subject's moves take a pod to another domain of key.
func evensOut(state *cluster.State, s *subject, key string) bool {
	domain := func(node string) string { return cluster.DomainOf(key, state.Nodes.Get("", node)) }
	return slices.ContainsFunc(s.Moves, func(move report.Move) bool { return domain(move.From) != domain(move.To) })
}

// prescribeMoves makes the subject's moves the finding's remedy. A target's screen lists them itself.
func prescribeMoves(q *question.Question, s *subject, f *finding) {
	if isAudit(q) && len(s.Moves) <= movesSpeltOut {
		f.SetRemedy(describeMoves(s.Moves) + ".")
		s.moved.Attach(&f.Finding, q.Shell)
		return
	}
	f.SetRemedy(describeMoves(s.Moves) + " (simulated).")
	if isAudit(q) {
		f.Commands = []string{q.Shell.Ask("spread", s.Object)}
	}
}

func describeMoves(moves []report.Move) string {
	return "Evict " + phrase.Count(len(moves), "pod") + " to even it out"
}

// tryConstraint returns the trial of a constraint that evens out the subject's one workload by key, or nil.
func tryConstraint(ctx context.Context, r *advise.Rebalancer, s *subject, key string) *advise.Trial {
	goals := lists.Filter(s.examined().goals(), func(g advise.SpreadGoal) bool { return cluster.SameTopology(g.Key, key) })
	if len(s.owners) != 1 || len(goals) == 0 || !r.Effort.Spend(2*r.Costs.Replacing(s.replicas...)) {
		return nil
	}
	return r.Constraint(ctx, s.owners[0], goals[0])
}

// withinSkew is the goal of a repair: once its rollout has ended, the workload meets its required constraints on key.
func withinSkew(owner report.Ref, key string) prove.Goal {
	return func(after *whatif.World) bool {
		pods := workload.NewIndex(after.State()).Active(owner)
		if len(pods) == 0 {
			return true
		}
		return !slices.ContainsFunc(after.Scheduler().SpreadOf(pods[0]), func(rule scheduling.SpreadRule) bool {
			return rule.Hard() && rule.Constraint.TopologyKey == key && rule.Exceeded()
		})
	}
}

// repairOf returns the change that gives a rule its workload's own selector in the place of a faulty one, or with a
// nil one the key that was meant. It returns nil if there is none.
func (k *ruleChecker) repairOf(rule podRule, faulty labels.Selector) (*advise.Precaution, prove.Goal) {
	key := rule.key
	ours := selectors.Of(k.state.Get(rule.revision.owner))
	own, err := metav1.ParseToLabelSelector(ours.String())
	summary := fmt.Sprintf("make the %s select its own pods, %s", rule.kind, ours)
	if faulty == nil {
		key, _ = phrase.NearestKey(rule.key, sets.List(k.nodes.keys))
		summary = "set the topologyKey to " + key
	}
	if key == "" || err != nil || selectors.None(ours) {
		return nil, nil
	}
	editTerm := func(term *corev1.PodAffinityTerm) {
		switch {
		case rule.kind != antiAffinityKind || term.TopologyKey != rule.key:
		case faulty == nil:
			term.TopologyKey = key
		case selectors.Parse(term.LabelSelector).String() == faulty.String():
			term.LabelSelector = own
			term.Namespaces = nil
			term.NamespaceSelector = nil
		}
	}
	editConstraint := func(c *corev1.TopologySpreadConstraint) {
		if rule.kind != constraintKind || c.TopologyKey != rule.key {
			return
		}
		c.TopologyKey = key
		if faulty != nil {
			c.LabelSelector = own
		}
	}
	edit := func(spec *corev1.PodSpec) {
		for i := range spec.TopologySpreadConstraints {
			editConstraint(&spec.TopologySpreadConstraints[i])
		}
		for i := range cluster.RequiredPodAntiAffinity(spec) {
			editTerm(&cluster.RequiredPodAntiAffinity(spec)[i])
		}
		for i := range cluster.PreferredPodAntiAffinity(spec) {
			editTerm(&cluster.PreferredPodAntiAffinity(spec)[i].PodAffinityTerm)
		}
	}
	repair := &advise.Precaution{Object: rule.revision.owner, Edits: []obstacle.Remedy{{Summary: summary, Edit: edit}}}
	return repair, withinSkew(rule.revision.owner, key)
}
