package spread

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ownConstraint returns the constraint on key that the subject's newest pods have, or nil.
func (s *subject) ownConstraint(key string) *corev1.TopologySpreadConstraint {
	for _, r := range lists.First(s.revisions, 1) {
		for i, c := range r.sample().Spec.TopologySpreadConstraints {
			if cluster.SameTopology(c.TopologyKey, key) {
				return &r.sample().Spec.TopologySpreadConstraints[i]
			}
		}
	}
	return nil
}

// unevenness is one revision whose pods are uneven over one topology.
type unevenness struct {
	q        *question.Question
	s        *subject
	revision *revision
	key      string
	// fullest and emptiest are among the domains that take its pods.
	fullest, emptiest report.Domain
}

// explainUneven notes how a target's pods came to be uneven, where the API shows it.
func explainUneven(q *question.Question, s *subject) {
	if len(s.revisions) != 1 || s.part || !lists.Every(s.replicas, replaceable) {
		return
	}
	for _, topology := range s.Topologies {
		u, uneven := unevenBy(q, s, topology)
		if !uneven {
			continue
		}
		for _, explain := range []func() (report.Reason, string){u.laterNodes, u.scaleIn, u.rollout, u.likelyScaleIn, u.weakDefaults} {
			if reason, words := explain(); reason != "" {
				s.Uneven = new(reason.Of(u.key))
				s.note("The pods are uneven by %s, %s.", phrase.DomainNoun(u.key), words)
				return
			}
		}
	}
}

func unevenBy(q *question.Question, s *subject, topology report.Topology) (unevenness, bool) {
	open := s.allowed.by(topology.Key).schedulable
	domains := lists.Filter(topology.Domains, func(d report.Domain) bool { return slices.Contains(open, d.Name) })
	if len(domains) < 2 {
		return unevenness{}, false
	}
	byPods := func(x, y report.Domain) int { return x.Pods - y.Pods }
	u := unevenness{
		q: q, s: s, revision: s.revisions[0], key: topology.Key,
		fullest: slices.MaxFunc(domains, byPods), emptiest: slices.MinFunc(domains, byPods),
	}
	allowed := 1
	if c := s.ownConstraint(u.key); c != nil {
		allowed = int(c.MaxSkew)
	} else if u.key == hostKey && !s.has(report.SingleNode) {
		return u, false // Nodes differ in size.
	}
	return u, u.fullest.Pods-u.emptiest.Pods > allowed
}

// lastPlaced is when the newest of the pods got its node.
func (u unevenness) lastPlaced() time.Time {
	var last time.Time
	for _, pod := range u.revision.pods {
		at := pod.CreationTimestamp.Time
		if placed := cluster.PodCondition(pod, corev1.PodScheduled); placed != nil && placed.LastTransitionTime.After(at) {
			at = placed.LastTransitionTime.Time
		}
		if at.After(last) && slices.Contains(u.fullest.Members, cluster.RefOf(pod)) {
			last = at
		}
	}
	return last
}

func (u unevenness) laterNodes() (report.Reason, string) {
	last := u.lastPlaced()
	later := func(node *corev1.Node) bool { return node.CreationTimestamp.After(last) }
	if u.s.Predicted || last.IsZero() || !lists.Every(u.s.allowed.by(u.key).nodes[u.emptiest.Name], later) {
		return "", ""
	}
	who := "the nodes of " + phrase.Domain(u.key, u.emptiest.Name)
	if u.key == hostKey {
		who = u.emptiest.Name
	}
	return report.ReasonNodesCameLater, "because " + who + " joined after they were placed. Nothing moves a running pod"
}

const scaleInRule = "which ignores spread rules"

func (u unevenness) scaleIn() (report.Reason, string) {
	owner := u.revision.owner
	if cluster.SpecOf(u.q.State.Get(owner)).Replicas < cluster.SpecOf(u.q.Before.Get(owner)).Replicas {
		return report.ReasonScaledIn, "after this scale-down, " + scaleInRule
	}
	for _, autoscaler := range u.q.State.PodAutoscalersOf(owner) {
		if autoscaler.HPA == nil || autoscaler.HPA.Status.LastScaleTime == nil || u.s.Predicted {
			continue
		}
		// A scale-out would have left a pod that is as new. The status is written just after the pods are made.
		scaled := autoscaler.HPA.Status.LastScaleTime.Time
		if scaled.Sub(u.revision.sample().CreationTimestamp.Time) > 10*time.Second {
			return report.ReasonScaledIn, fmt.Sprintf("after a scale-down by %s %s ago, %s",
				phrase.Short(autoscaler.Ref()), phrase.Age(u.q.State.Now, scaled), scaleInRule)
		}
	}
	return "", ""
}

func (u unevenness) rollout() (report.Reason, string) {
	c := u.s.ownConstraint(u.key)
	owner := u.revision.owner
	if c == nil || !cluster.Deployment.Is(owner) || slices.Contains(c.MatchLabelKeys, appsv1.DefaultDeploymentUniqueLabelKey) {
		return "", ""
	}
	if len(workload.NewIndex(u.q.State).Children(owner)) < 2 {
		return "", ""
	}
	return report.ReasonCountedOldPods, "probably because of the last rollout: the constraint counted the old pods too. " +
		"With matchLabelKeys: [" + appsv1.DefaultDeploymentUniqueLabelKey + "] it counts each revision separately"
}

// likelyScaleIn is for pods that a required constraint placed evenly, and whose controller has been resized since.
func (u unevenness) likelyScaleIn() (report.Reason, string) {
	c := u.s.ownConstraint(u.key)
	controller := u.q.State.Controller(u.revision.sample())
	if c == nil || c.WhenUnsatisfiable != corev1.DoNotSchedule || !u.s.has(report.SkewExceeded) {
		return "", ""
	}
	if controller == nil || controller.GetGeneration() < 2 || !cluster.ReplicaSet.Is(cluster.RefOf(controller)) {
		return "", ""
	}
	return report.ReasonScaledIn, "probably after a scale-down, " + scaleInRule
}

func (u unevenness) weakDefaults() (report.Reason, string) {
	pod := u.revision.sample()
	scheduler := u.q.World.Scheduler()
	if len(pod.Spec.TopologySpreadConstraints) > 0 || asksToBeSpread(pod) || !scheduler.HasProfile(pod.Spec.SchedulerName) {
		return "", ""
	}
	rules := scheduler.SpreadOf(pod)
	if len(rules) == 0 || slices.ContainsFunc(rules, scheduling.SpreadRule.Hard) {
		return "", ""
	}
	return report.ReasonWeakDefaults, "because the scheduler's default spreading is only a weak preference"
}
