package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// karpenterPools is what Karpenter's rules need to know beyond one node.
type karpenterPools struct {
	// claims are by the names of their nodes.
	claims map[string]*crd.NodeClaim
	// size counts each pool's initialized nodes, and disrupted those of them that use up its budgets.
	size, disrupted map[string]int
}

func newKarpenterPools(state *cluster.State) *karpenterPools {
	p := &karpenterPools{map[string]*crd.NodeClaim{}, map[string]int{}, map[string]int{}}
	for _, claim := range cluster.Customs[*crd.NodeClaim](state, cluster.NodeClaim, "") {
		p.claims[claim.Status.NodeName] = claim
	}
	for node := range state.Nodes.All() {
		if pool := node.Labels[provider.KarpenterPoolLabel]; pool != "" && initialized(node) {
			p.size[pool]++
			if cluster.Down(node) || provider.BeingRemoved(node) {
				p.disrupted[pool]++
			}
		}
	}
	return p
}

func initialized(node *corev1.Node) bool { return node.Labels[provider.KarpenterInitialized] == "true" }

// karpenterBlockers applies all the rules of consolidation, where Karpenter's event names the first.
func karpenterBlockers(in *inquiry, s *subject) (found []report.Blocker) {
	for _, pod := range s.pods {
		found = append(found, undisruptable(in, pod)...)
	}
	// Once it has begun, only the pods can hold it up.
	if provider.BeingRemoved(s.node) {
		return found
	}
	if s.node.Annotations[provider.DoNotDisrupt] == "true" {
		found = append(found, byObject(s.node, report.BlockerAnnotation, "do-not-disrupt",
			s.node.Name+" has the annotation "+provider.DoNotDisrupt+".",
			"Remove it, if whoever set it no longer needs the node."))
	}
	pool := in.state.NodePoolOf(s.node)
	claim := in.pools.claims[s.node.Name]
	unmanaged := func(summary, remedy string) {
		found = append(found, byObject(s.node, report.BlockerUnmanaged, summary,
			"Karpenter does not consolidate "+s.node.Name+": "+summary+".", remedy))
	}
	switch {
	case in.q.Before.Nodes.Get("", s.node.Name) == nil: // a supposed node has no claim
	case pool == nil && in.state.Knows(cluster.NodePool, ""):
		unmanaged("its NodePool is gone", "Drain and remove it yourself.")
	case claim == nil && in.state.Knows(cluster.NodeClaim, ""):
		unmanaged("it has no NodeClaim", "Drain and remove it yourself.")
	case !initialized(s.node):
		unmanaged("it is not initialized", "See its NodeClaim's Initialized condition for what it waits for.")
	}
	if pool == nil {
		return found
	}
	empty := len(s.leaving) == 0
	return slices.Concat(found,
		poolPolicy(pool, claim, empty, in.state.Now), in.pools.spentBudget(pool, empty, in.state.Now))
}

var disruptedTaint = corev1.Taint{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule}

func undisruptable(in *inquiry, pod *corev1.Pod) (found []report.Blocker) {
	if holds, end := provider.Undisruptable(pod, in.state.Now); holds {
		predicate := "has the annotation " + provider.DoNotDisrupt
		if !end.IsZero() {
			predicate += ", for another " + phrase.Age(end, in.state.Now)
		}
		found = append(found, byPod(pod, report.BlockerAnnotation, provider.DoNotDisrupt, predicate,
			"Let it finish, or remove the annotation if it may be interrupted."))
	}
	// It evicts neither of these, so their budgets are not asked.
	if cluster.Static(pod) ||
		corev1helpers.TolerationsTolerateTaint(klog.Background(), pod.Spec.Tolerations, &disruptedTaint, false) {
		return found
	}
	switch budgets := in.budgets.of(pod); {
	case len(budgets) > 1:
		found = append(found, in.budgets.multipleBudgets(budgets, pod))
	case len(budgets) == 1 && spent(budgets[0]):
		always := ptr.Deref(budgets[0].Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
		if ready := cluster.PodCondition(pod, corev1.PodReady); !always || ready == nil ||
			ready.Status != corev1.ConditionFalse {
			found = append(found, in.budgets.spentBudget(budgets[0], pod))
		}
	}
	return found
}

// poolPolicy finds the settings of the pool under which a node is not consolidated, or not yet.
func poolPolicy(pool *crd.NodePool, claim *crd.NodeClaim, empty bool, now time.Time) []report.Blocker {
	var summaries, clauses, remedies []string
	note := func(summary, clause, remedy string) {
		summaries = append(summaries, summary)
		clauses = append(clauses, clause)
		remedies = append(remedies, remedy)
	}
	disruption := pool.Spec.Disruption
	if pool.Spec.Replicas != nil {
		note("its pool is static", "keeps a fixed number of nodes", "lower spec.replicas")
	} else if disruption.ConsolidateAfter == "Never" {
		note("consolidateAfter: Never", "has consolidateAfter: Never", "set consolidateAfter to a duration")
	} else if left := untilConsolidatable(disruption.ConsolidateAfter, claim, now); left > 0 {
		after := "consolidateAfter: " + disruption.ConsolidateAfter
		note(after, fmt.Sprintf("has %s, and must wait another %s because a pod was recently added or removed",
			after, phrase.Age(now.Add(left), now)), "wait, or shorten consolidateAfter")
	}
	if disruption.ConsolidationPolicy == "WhenEmpty" && !empty && pool.Spec.Replicas == nil {
		note("WhenEmpty", "has consolidationPolicy: WhenEmpty, while the node has pods",
			"set consolidationPolicy to WhenEmptyOrUnderutilized")
	}
	if len(clauses) == 0 {
		return nil
	}
	return []report.Blocker{byObject(pool, report.BlockerPoolPolicy, phrase.And(summaries),
		fmt.Sprintf("NodePool %s %s.", pool.Name, phrase.And(clauses)), phrase.Capital(phrase.Clauses(remedies...))+".")}
}

// untilConsolidatable is how much of consolidateAfter is left. The claim's own condition has the last word.
func untilConsolidatable(consolidateAfter string, claim *crd.NodeClaim, now time.Time) time.Duration {
	after, err := time.ParseDuration(consolidateAfter)
	if err != nil || claim == nil || meta.IsStatusConditionTrue(claim.Status.Conditions, "Consolidatable") {
		return 0
	}
	since := claim.Status.LastPodEventTime.Time
	if started := meta.FindStatusCondition(claim.Status.Conditions, "Initialized"); started != nil {
		since = cmp.Or(since, started.LastTransitionTime.Time)
	}
	return cmp.Or(since, now).Add(after).Sub(now)
}

// spentBudget finds a budget of the pool that lets no further node go now.
func (p *karpenterPools) spentBudget(pool *crd.NodePool, empty bool, now time.Time) []report.Blocker {
	reason := "Underutilized"
	if empty {
		reason = "Empty"
	}
	for _, budget := range pool.Spec.Disruption.Budgets {
		if budget.Reasons != nil && !slices.Contains(budget.Reasons, reason) || !inForce(budget, now) {
			continue
		}
		// Like Karpenter, this takes a budget that makes no sense for one of zero.
		allowed, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(budget.Nodes)), p.size[pool.Name], true)
		disrupted := p.disrupted[pool.Name]
		if allowed > disrupted || p.size[pool.Name] == 0 && budget.Nodes != "0" {
			continue
		}
		message := fmt.Sprintf("NodePool %s has a disruption budget of nodes: %q", pool.Name, budget.Nodes)
		remedy := "Raise it in spec.disruption.budgets."
		if budget.Schedule != "" {
			message += fmt.Sprintf(", which is active now (schedule %q, duration %s)", budget.Schedule, budget.Duration)
			remedy = "Wait for that to end, or raise it in spec.disruption.budgets."
		}
		if allowed > 0 {
			message += fmt.Sprintf(", used up by %s that %s not ready or being removed",
				phrase.Count(disrupted, "node"), phrase.Agree(disrupted, "is", "are"))
			remedy = "Repair or remove those nodes first, or raise the budget."
		}
		return []report.Blocker{byObject(pool, report.BlockerPoolBudget, "its pool's budget is used up", message+".", remedy)}
	}
	return nil
}

// inForce reports whether the budget has no schedule, or that last fired less than its duration ago.
func inForce(budget crd.DisruptionBudget, now time.Time) bool {
	schedule, err := cron.ParseStandard("TZ=UTC " + budget.Schedule)
	if err != nil {
		return true
	}
	length, _ := time.ParseDuration(budget.Duration)
	return !schedule.Next(now.UTC().Add(-length)).After(now)
}
