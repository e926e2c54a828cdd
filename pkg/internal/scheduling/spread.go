package scheduling

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/helper"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// SpreadRule is a topology spread constraint, with the counts that the scheduler keeps to itself.
type SpreadRule struct {
	Constraint corev1.TopologySpreadConstraint
	// Default is set for a constraint of the scheduler's, rather than the pod's own.
	Default bool
	// Selector picks the pods that are counted, matchLabelKeys included.
	Selector  labels.Selector
	SelfMatch bool
	// Counts holds every eligible domain, empty ones too.
	Counts map[string]int
	// keys are the labels that a node needs to count: those of all the pod's hard rules, or of all its soft ones.
	keys []string
}

// Hard reports whether the rule rejects nodes, rather than ranking them.
func (r SpreadRule) Hard() bool { return r.Constraint.WhenUnsatisfiable == corev1.DoNotSchedule }

// TooFewDomains reports whether minDomains makes the scheduler count from zero.
func (r SpreadRule) TooFewDomains() bool {
	return len(r.Counts) < int(ptr.Deref(r.Constraint.MinDomains, 0))
}

// Min is the count that skew is measured from.
func (r SpreadRule) Min() int {
	if len(r.Counts) == 0 || r.TooFewDomains() {
		return 0
	}
	return slices.Min(slices.Collect(maps.Values(r.Counts)))
}

// Skew is the fullest domain's count minus Min.
func (r SpreadRule) Skew() int {
	most := 0
	for _, count := range r.Counts {
		most = max(most, count)
	}
	return most - r.Min()
}

// Exceeded reports whether the pods are spread less evenly than the rule allows.
func (r SpreadRule) Exceeded() bool { return r.Skew() > int(r.Constraint.MaxSkew) }

// SkewsWithPod gives each domain the skew that the filter holds against maxSkew, were the pod placed there.
func (r SpreadRule) SkewsWithPod() map[string]int {
	skews := maps.Clone(r.Counts)
	least := r.Min()
	for domain := range skews {
		skews[domain] -= least
		if r.SelfMatch {
			skews[domain]++
		}
	}
	return skews
}

// BlockedDomain holds a rule's minimum down, though the pod can enter none of its nodes.
type BlockedDomain struct {
	Name string
	// Nodes are those for which the domain counts.
	Nodes []*corev1.Node
	// Tainted is set if taints bar them all, so that nodeTaintsPolicy: Honor would leave the domain out. Otherwise
	// the rule ignores a node affinity that bars some.
	Tainted bool
}

// BlockedDomains lists, by name, the blocked domains of one of the pod's rules.
func BlockedDomains(state *cluster.State, pod *corev1.Pod, rule SpreadRule) []BlockedDomain {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	least := rule.Min()
	emptiest := map[string][]*corev1.Node{}
	for node := range state.Nodes.All() {
		domain, labelled := node.Labels[rule.Constraint.TopologyKey]
		count, eligible := rule.Counts[domain]
		if labelled && eligible && count == least && rule.includes(pod, affinity, node) {
			emptiest[domain] = append(emptiest[domain], node)
		}
	}
	var blocked []BlockedDomain
	for _, name := range slices.Sorted(maps.Keys(emptiest)) {
		untainted := lists.Filter(emptiest[name], func(node *corev1.Node) bool {
			return len(BarringTaints(pod, node)) == 0
		})
		if !slices.ContainsFunc(untainted, func(node *corev1.Node) bool { return allows(affinity, node) }) {
			blocked = append(blocked, BlockedDomain{Name: name, Nodes: emptiest[name], Tainted: len(untainted) == 0})
		}
	}
	return blocked
}

// builtInConstraints are what the scheduler calls System defaulting.
var builtInConstraints = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

// SpreadOf returns the pod's own constraints in order, or else the scheduler's default ones if any
// selector gives it siblings. The counts are of the State as it is, so they include a placed pod.
func (s *Scheduler) SpreadOf(pod *corev1.Pod) []SpreadRule {
	rules, builtIn := s.spreadRules(pod)
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	for i := range rules {
		rule := &rules[i]
		rule.SelfMatch = rule.Selector.Matches(labels.Set(pod.Labels))
		rule.Counts = map[string]int{}
		for _, other := range rules {
			if !builtIn && other.Hard() == rule.Hard() {
				rule.keys = append(rule.keys, other.Constraint.TopologyKey)
			}
		}
		perNode := s.countByNode(pod.Namespace, rule.Selector)
		for _, info := range s.nodes.list {
			node := info.Node()
			domain, labelled := node.Labels[rule.Constraint.TopologyKey]
			if labelled && rule.includes(pod, affinity, node) {
				rule.Counts[domain] += perNode[node.Name]
			}
		}
	}
	return rules
}

func (s *Scheduler) spreadRules(pod *corev1.Pod) (rules []SpreadRule, builtIn bool) {
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		rules = append(rules, SpreadRule{Constraint: constraint, Selector: constraintSelector(constraint, pod.Labels)})
	}
	e := engineOf(s)
	p := e.profileFor(pod)
	args := argsOf[*config.PodTopologySpreadArgs](p.config)
	if len(rules) > 0 || args == nil || p.plugins[PodTopologySpread] == nil {
		return rules, false
	}
	e.current = s
	e.pod = pod
	core := e.informers.Core().V1()
	apps := e.informers.Apps().V1()
	selector := helper.DefaultSelector(pod, core.Services().Lister(), core.ReplicationControllers().Lister(),
		apps.ReplicaSets().Lister(), apps.StatefulSets().Lister())
	if selector.Empty() {
		return nil, false
	}
	constraints := args.DefaultConstraints
	builtIn = args.DefaultingType == config.SystemDefaulting
	if builtIn {
		constraints = builtInConstraints
	}
	for _, constraint := range constraints {
		rules = append(rules, SpreadRule{Constraint: constraint, Default: true, Selector: selector})
	}
	return rules, builtIn
}

func constraintSelector(constraint corev1.TopologySpreadConstraint, podLabels map[string]string) labels.Selector {
	selector := selectors.Parse(constraint.LabelSelector)
	for _, key := range constraint.MatchLabelKeys {
		// A newer API server has merged the key into the selector already.
		if value, set := podLabels[key]; set {
			if merged, found := selector.RequiresExactMatch(key); !found || merged != value {
				requirements, _ := labels.SelectorFromValidatedSet(labels.Set{key: value}).Requirements()
				selector = selector.Add(requirements...)
			}
		}
	}
	return selector
}

func (s *Scheduler) countByNode(namespace string, selector labels.Selector) map[string]int {
	counts := map[string]int{}
	if selector.Empty() {
		return counts
	}
	for _, pod := range s.PodsMatching(namespace, selector) {
		if cluster.Active(pod) {
			counts[pod.Spec.NodeName]++
		}
	}
	return counts
}

// includes reports whether the node's pods count, and make its domain eligible.
func (r SpreadRule) includes(pod *corev1.Pod, affinity nodeaffinity.RequiredNodeAffinity, node *corev1.Node) bool {
	const honor, ignore = corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore
	return lists.Every(r.keys, labels.Set(node.Labels).Has) &&
		(ptr.Deref(r.Constraint.NodeAffinityPolicy, honor) == ignore || allows(affinity, node)) &&
		(ptr.Deref(r.Constraint.NodeTaintsPolicy, ignore) == ignore || len(BarringTaints(pod, node)) == 0)
}

func allows(affinity nodeaffinity.RequiredNodeAffinity, node *corev1.Node) bool {
	matches, _ := affinity.Match(node)
	return matches
}
