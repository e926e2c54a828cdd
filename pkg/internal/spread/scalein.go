package spread

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/capacity"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// scaleInChecker plays the scale-in of autoscaled workloads. No controller heeds a spread rule when it ends pods.
type scaleInChecker struct {
	q        *question.Question
	nodes    *nodeIndex
	prover   *prove.Prover
	effort   whatif.Effort
	cutShort bool
}

// breach is how a workload's pods are not spread. It is the zero value if they are.
type breach struct {
	key string
	// domain holds all the pods. Where it is "", a required constraint has skew beyond maxSkew.
	domain        string
	skew, maxSkew int
}

func (b breach) String() string {
	if b.domain != "" {
		return "be " + phrase.InDomain(b.key, b.domain)
	}
	return fmt.Sprintf("have skew %d by %s, over its maxSkew of %d", b.skew, phrase.DomainNoun(b.key), b.maxSkew)
}

// asksToBeSpread reports whether the pod has a constraint or an anti-affinity that counts its own kind.
func asksToBeSpread(pod *corev1.Pod) bool {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if matches(selectors.Parse(c.LabelSelector), pod) {
			return true
		}
	}
	terms := slices.Clone(cluster.RequiredPodAntiAffinity(&pod.Spec))
	for _, preferred := range cluster.PreferredPodAntiAffinity(&pod.Spec) {
		terms = append(terms, preferred.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return matches(selectors.Parse(term.LabelSelector), pod) })
}

func (k *scaleInChecker) check(ctx context.Context, s *subject) error {
	if !k.nodes.known || s.part {
		return nil
	}
	for _, r := range lists.DistinctBy(s.revisions, func(r *revision) report.Ref { return r.owner }) {
		if !asksToBeSpread(r.sample()) {
			continue
		}
		spec := cluster.SpecOf(k.q.State.Get(r.owner))
		for _, autoscaler := range lists.First(k.q.State.PodAutoscalersOf(r.owner), 1) {
			if !spec.Scalable() || !autoscaler.ActiveAt(spec.Replicas) || autoscaler.Min >= spec.Replicas {
				continue
			}
			if err := k.checkMinimum(ctx, s, autoscaler, spec.Replicas); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *scaleInChecker) checkMinimum(ctx context.Context, s *subject, autoscaler cluster.PodAutoscaler, replicas int) error {
	if k.effort <= 0 {
		k.cutShort = true
		return nil
	}
	defer k.effort.Meter(k.q.World)()
	owner := autoscaler.Target
	least := max(autoscaler.Min, 1)
	found, err := k.breachAt(ctx, k.q.World, owner, least)
	if err != nil || found == (breach{}) {
		return err
	}
	message := fmt.Sprintf("If %s scaled %s down from %d to its minimum of %d, the remaining pods would %s.",
		phrase.Short(autoscaler.Ref()), phrase.ShortFrom(k.q.Scope.Namespace, owner), replicas, least, found)
	f := s.flag(report.ScaleInBreaksSpread, message+" Scaling down ignores spread rules.",
		"Raise the minimum, or rebalance the pods after each scale-down, for example with the descheduler.", owner, autoscaler.Ref())
	f.about = topic{object: owner}
	// Whoever allows a single replica has accepted that it is in one place.
	f.harmless = least == 1
	for minimum := least + 1; minimum <= min(replicas, least+limits.MinimumsTried); minimum++ {
		found, err := k.breachAt(ctx, k.q.World, owner, minimum)
		if err != nil {
			return err
		}
		if found == (breach{}) {
			return k.prescribeMinimum(ctx, f, owner, minimum)
		}
	}
	return nil
}

func (k *scaleInChecker) prescribeMinimum(ctx context.Context, f *finding, owner report.Ref, minimum int) error {
	patch, words := action.AtLeast(k.q.State, owner, minimum)
	result, err := k.prover.Only(owner).Run(ctx, patch, func(after *whatif.World) bool {
		found, err := k.breachAt(ctx, after, owner, minimum)
		return err == nil && found == breach{}
	})
	if result.Suits(prove.Precaution) || result.Status == prove.SetElsewhere {
		f.SetRemedy(phrase.Capital(words) + ". That is the lowest minimum that keeps today's pods spread.")
		result.Attach(&f.Finding, k.q.Shell)
	}
	return err
}

// breachAt returns the first breach that a scale-in to so many replicas brings, and that is not there already.
func (k *scaleInChecker) breachAt(ctx context.Context, w *whatif.World, owner report.Ref, replicas int) (breach, error) {
	after, err := capacity.Scaled(ctx, w, owner, replicas, owner)
	if err != nil {
		return breach{}, err
	}
	known := k.breaches(w, owner)
	for _, found := range k.breaches(after, owner) {
		alike := func(b breach) bool { return b.key == found.key && (b.domain == "") == (found.domain == "") }
		if !slices.ContainsFunc(known, alike) {
			return found, nil
		}
	}
	return breach{}, nil
}

// breaches lists those of a workload, the gravest first.
func (k *scaleInChecker) breaches(w *whatif.World, owner report.Ref) (all []breach) {
	pods := lists.Except(workload.NewIndex(w.State()).Active(owner), cluster.Waiting)
	if len(pods) == 0 {
		return nil
	}
	for _, key := range []string{hostKey, k.nodes.zoneKey} {
		domains := lists.Distinct(lists.Map(pods, func(pod *corev1.Pod) string { return k.nodes.domainOf(key, pod.Spec.NodeName) }))
		if len(domains) == 1 && domains[0] != "" {
			all = append(all, breach{key: key, domain: domains[0]})
		}
	}
	for _, rule := range w.Scheduler().SpreadOf(pods[0]) {
		if rule.Hard() && rule.SelfMatch && rule.Exceeded() {
			all = append(all, breach{key: rule.Constraint.TopologyKey, skew: rule.Skew(), maxSkew: int(rule.Constraint.MaxSkew)})
		}
	}
	return all
}

func (k *scaleInChecker) gaps() []report.Gap {
	if !k.cutShort {
		return nil
	}
	return []report.Gap{{Subject: report.GapSimulation, Message: "not every autoscaler's minimum was tried; ask about one workload"}}
}
