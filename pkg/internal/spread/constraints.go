package spread

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ruleChecker says what spreads pods, and reports the constraints and anti-affinity that are broken or do nothing.
type ruleChecker struct {
	state     *cluster.State
	scheduler *scheduling.Scheduler
	index     *selectors.Index
	nodes     *nodeIndex
	shell     kubectl.Shell
	// softDefaults holds a sample of the default constraints of each scheduler that only prefers them. Their counts
	// are never read, and would take a pass over the nodes for each workload.
	softDefaults map[string][]scheduling.SpreadRule
}

func matches(selector labels.Selector, pod *corev1.Pod) bool {
	return selector.Matches(labels.Set(pod.Labels))
}

// check fills in SpreadBy, and returns the constraints whose counts matter.
func (k *ruleChecker) check(s *subject) (constraints []constraint) {
	for _, r := range s.revisions {
		rules := k.rulesOf(r.sample())
		ways := k.describeDefaults(r.sample(), rules)
		for _, rule := range rules {
			switch {
			case !rule.Default:
				c := constraint{k.usable(r, rule), r, k.checkConstraint(s, r, rule)}
				constraints = append(constraints, c)
				ways = append(ways, c.String())
			case rule.Hard():
				constraints = append(constraints, constraint{rule, r, true})
			}
		}
		s.SpreadBy = lists.Distinct(s.SpreadBy, ways, k.checkAntiAffinity(s, r))
	}
	for _, first := range lists.DistinctBy(constraints, func(c constraint) string { return c.Constraint.TopologyKey }) {
		for _, c := range worstConstraints(constraints, first.Constraint.TopologyKey) {
			k.checkSkew(s, c)
		}
	}
	return constraints
}

func (k *ruleChecker) rulesOf(pod *corev1.Pod) []scheduling.SpreadRule {
	if len(pod.Spec.TopologySpreadConstraints) > 0 {
		return k.scheduler.SpreadOf(pod)
	}
	if len(k.defaultSources(pod)) == 0 {
		return nil
	}
	rules, cached := k.softDefaults[pod.Spec.SchedulerName]
	if !cached {
		rules = k.scheduler.SpreadOf(pod)
		if len(rules) > 0 && !slices.ContainsFunc(rules, scheduling.SpreadRule.Hard) {
			k.softDefaults[pod.Spec.SchedulerName] = rules
		}
	}
	return rules
}

// defaultSources lists the objects from whose selectors the scheduler makes its default constraints.
func (k *ruleChecker) defaultSources(pod *corev1.Pod) []report.Ref {
	services := cluster.RefsOf(k.index.Services(pod))
	if owner := k.state.ControllerRef(pod); hasDefaultSelector(owner) {
		return append([]report.Ref{owner}, services...)
	}
	return services
}

// hasDefaultSelector reports whether the default constraints know this kind of controller.
func hasDefaultSelector(owner report.Ref) bool {
	return cluster.ReplicaSet.Is(owner) || cluster.StatefulSet.Is(owner) || cluster.ReplicationController.Is(owner)
}

func strength(required bool) string {
	if required {
		return "required"
	}
	return "preferred"
}

func (c constraint) String() string {
	spec := c.Constraint
	text := fmt.Sprintf("a %s constraint on %s, maxSkew %d", strength(c.Hard()), spec.TopologyKey, spec.MaxSkew)
	if spec.MinDomains != nil && *spec.MinDomains > 1 {
		text += fmt.Sprintf(", minDomains %d", *spec.MinDomains)
	}
	if len(spec.MatchLabelKeys) > 0 {
		text += ", for each " + phrase.And(spec.MatchLabelKeys)
	}
	if !c.effective {
		text += ", which is ineffective"
	}
	return text
}

// describeDefaults says what spreads the pod without its asking.
func (k *ruleChecker) describeDefaults(pod *corev1.Pod, rules []scheduling.SpreadRule) []string {
	if cluster.DaemonSet.Is(k.state.ControllerRef(pod)) {
		return []string{"a DaemonSet, one pod on each node"}
	}
	var limits []string
	for _, rule := range rules {
		if key := rule.Constraint.TopologyKey; rule.Default && (k.nodes.keys.Has(key) || !k.nodes.known) {
			limits = append(limits, fmt.Sprintf("%d by %s", rule.Constraint.MaxSkew, phrase.DomainNoun(key)))
		}
	}
	if len(limits) == 0 {
		return nil
	}
	if !k.scheduler.HasProfile(pod.Spec.SchedulerName) {
		return []string{"scheduler " + pod.Spec.SchedulerName + ", whose defaults are not known"}
	}
	return []string{fmt.Sprintf("the scheduler's defaults (%s; maxSkew %s), from the selector of %s",
		strength(slices.ContainsFunc(rules, scheduling.SpreadRule.Hard)), phrase.And(limits),
		phrase.Few(phrase.Shorts(k.defaultSources(pod))))}
}

// podRule names a constraint or an anti-affinity term of a revision, for the findings about it.
type podRule struct {
	subject   *subject
	revision  *revision
	kind, key string
}

// The kinds of podRule.
const (
	constraintKind   = "constraint"
	antiAffinityKind = "anti-affinity"
)

// checkConstraint reports whether one of the pods' own constraints does anything to spread them.
func (k *ruleChecker) checkConstraint(s *subject, r *revision, rule scheduling.SpreadRule) bool {
	pod := r.sample()
	named := podRule{s, r, constraintKind, rule.Constraint.TopologyKey}
	unlabelled := unlabelledIgnored
	if rule.Hard() {
		unlabelled = unlabelledBarred
	}
	effective := k.checkKey(named, unlabelled)
	counted := slices.DeleteFunc(k.index.Matching(pod.Namespace, rule.Selector), func(other *corev1.Pod) bool {
		return !cluster.Active(other)
	})
	var fault string
	switch {
	case selectors.None(rule.Selector):
		fault = "has no labelSelector, so it counts no pod"
	case rule.Selector.Empty():
		fault = "has an empty labelSelector, so the scheduler counts no pod"
	case !rule.SelfMatch:
		fault = fmt.Sprintf("selects %s, which its own pods do not match: it counts %s",
			rule.Selector, k.describePods(counted))
	case len(r.pods) > 1 && k.state.ControllerRef(pod) != report.Ref{} && len(counted) == 1:
		fault = fmt.Sprintf("selects %s, so each pod counts only itself", rule.Selector)
	default:
		unrelated := k.maskingPods(r, rule, counted)
		if len(unrelated) == 0 {
			return effective
		}
		fault = fmt.Sprintf("selects %s, so it also counts %s. It is satisfied although its own pods are uneven",
			rule.Selector, k.describePods(unrelated))
	}
	if f := k.flagIneffective(named, rule.Selector, fault, k.useOwnLabels(r)); rule.SelfMatch && len(counted) == 1 {
		f.repair = nil // The fault may be in matchLabelKeys.
	}
	return false
}

// flagIneffective reports a fault in the rule's selector, or with a nil one in its key.
func (k *ruleChecker) flagIneffective(rule podRule, selector labels.Selector, fault, remedy string) *finding {
	owner := rule.revision.owner
	message := fmt.Sprintf("The %s %s of %s %s.", rule.key, rule.kind, phrase.Short(owner), fault)
	f := rule.subject.flag(report.ConstraintIneffective, message, remedy, owner)
	f.about = topic{object: owner, field: rule.kind, key: rule.key, selector: fmt.Sprint(selector)}
	if cluster.Pod.Is(owner) || k.state.Sources[owner] != "" {
		return f
	}
	// A lone replica has nothing to be kept apart from.
	f.harmless = len(rule.revision.pods) == 1 && rule.subject.Wanted <= 1
	prove.NotSimulated(action.Edit(owner)).Attach(&f.Finding, k.shell)
	f.repair, f.proves = k.repairOf(rule, selector)
	return f
}

func (k *ruleChecker) useOwnLabels(r *revision) string {
	remedy := "Set its labelSelector to the pods' own labels"
	if selector := selectors.Of(k.state.Get(r.owner)); !selectors.None(selector) {
		remedy += ", " + selector.String()
	}
	return remedy + "."
}

// maskingPods returns those of the counted pods that are unrelated, and make an uneven workload look even to its
// rule. Workloads behind one Service, such as a canary, are counted together on purpose.
func (k *ruleChecker) maskingPods(r *revision, rule scheduling.SpreadRule, counted []*corev1.Pod) []*corev1.Pod {
	if cluster.Pod.Is(r.owner) || rule.Exceeded() {
		return nil
	}
	services := k.index.Services(r.sample())
	var unrelated []*corev1.Pod
	own := map[string]int{}
	for _, pod := range counted {
		selects := func(service *corev1.Service) bool { return matches(selectors.Of(service), pod) }
		switch node := k.state.Nodes.Get("", pod.Spec.NodeName); {
		case node == nil:
		case k.state.RootOwner(pod) == r.owner || slices.ContainsFunc(services, selects):
			own[node.Labels[rule.Constraint.TopologyKey]]++
		default:
			unrelated = append(unrelated, pod)
		}
	}
	if len(unrelated) == 0 {
		return nil
	}
	rule.Counts = maps.Clone(rule.Counts)
	for value := range rule.Counts {
		rule.Counts[value] = own[value]
	}
	if !rule.Exceeded() {
		return nil
	}
	return unrelated
}

// describePods writes "no pod" or "the pods of deploy/web".
func (k *ruleChecker) describePods(pods []*corev1.Pod) string {
	if len(pods) == 0 {
		return "no pod"
	}
	owners := sets.New[string]()
	for _, pod := range pods {
		owners.Insert(phrase.Short(k.state.RootOwner(pod)))
	}
	return "the pods of " + phrase.Few(sets.List(owners))
}

// unlabelledEffect is what a rule makes of the nodes that lack its key.
type unlabelledEffect string

const (
	unlabelledIgnored unlabelledEffect = "the rule does not count them"
	unlabelledBarred  unlabelledEffect = "the scheduler puts none of its pods there"
)

// checkKey reports a topology key that nodes lack, and whether any node has it.
func (k *ruleChecker) checkKey(rule podRule, effect unlabelledEffect) bool {
	if !k.nodes.known || len(k.nodes.all.nodes) == 0 {
		return true
	}
	if !k.nodes.keys.Has(rule.key) {
		remedy := "Label the nodes, or choose a topologyKey that they have."
		if meant, found := phrase.NearestKey(rule.key, sets.List(k.nodes.keys)); found {
			remedy = fmt.Sprintf("Set its topologyKey to %s, which the nodes have.", meant)
		}
		f := k.flagIneffective(rule, nil, "does not spread them: no node has that label", remedy)
		f.Causes = []report.Cause{report.ReasonTopologyKeyMissing.Of(rule.key)}
		return false
	}
	owner := rule.revision.owner
	unlabelled := k.nodes.allowedFor(rule.revision.sample()).by(rule.key).unlabelled
	if len(unlabelled) == 0 {
		return true
	}
	f := rule.subject.flag(report.MissingTopologyLabel,
		fmt.Sprintf("%s is spread by %s, which %s %s, so %s.", phrase.Short(owner), rule.key,
			phrase.Few(cluster.Names(unlabelled)), phrase.Agree(len(unlabelled), "lacks", "lack"), effect),
		"Add the label to each of these nodes, with the value for the node's real location.",
		append([]report.Ref{owner}, cluster.RefsOf(lists.First(unlabelled, maxEmptyListed))...)...)
	f.about = topic{object: owner, field: strength(effect == unlabelledBarred), key: rule.key, count: len(unlabelled)}
	return true
}
