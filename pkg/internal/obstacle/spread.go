package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// HonorTaintsAdvice is for a spread constraint that counts domains which its pods cannot enter.
const HonorTaintsAdvice = "Set nodeTaintsPolicy: Honor on the constraint, so that it skips nodes that are down or tainted."

// spreadRule is a spread constraint with what is the same for every node worked out.
type spreadRule struct {
	scheduling.SpreadRule
	skews map[string]int
	// tainted holds the emptiest domains in which taints keep the pod off every node, and their nodes.
	tainted      []string
	taintedNodes []*corev1.Node
	words        func() string
}

func newSpreadRules(in *Inspector) []*spreadRule {
	return lists.Map(in.Scheduler.SpreadOf(in.Pod), func(counted scheduling.SpreadRule) *spreadRule {
		rule := &spreadRule{SpreadRule: counted, skews: counted.SkewsWithPod()}
		for _, domain := range scheduling.BlockedDomains(in.state, in.Pod, counted) {
			if domain.Tainted {
				rule.tainted = append(rule.tainted, domain.Name)
				rule.taintedNodes = append(rule.taintedNodes, domain.Nodes...)
			}
		}
		rule.words = sync.OnceValue(func() string { return countWords(counted) })
		return rule
	})
}

func countWords(rule scheduling.SpreadRule) string {
	domains := slices.Sorted(maps.Keys(rule.Counts))
	least := rule.Min()
	c := rule.Constraint
	counts := strings.Join(lists.Map(domains, func(name string) string { return fmt.Sprintf("%s %d", name, rule.Counts[name]) }), ", ")
	if len(domains) > 4 {
		emptiest := lists.Filter(domains, func(domain string) bool { return rule.Counts[domain] == least })
		counts = fmt.Sprintf("%d to %d in %d domains", least, least+rule.Skew(), len(domains)) +
			phrase.Prefixed(", fewest in ", phrase.Few(emptiest))
	}
	text := fmt.Sprintf("maxSkew %d by %s; pods with %s: %s", c.MaxSkew, c.TopologyKey, rule.Selector, cmp.Or(counts, "no eligible domain"))
	if rule.TooFewDomains() {
		text += fmt.Sprintf("; minDomains is %d but the nodes have only %d, so the skew is counted from 0", *c.MinDomains, len(domains))
	}
	return text
}

// Skewed is a domain in which one more pod would exceed a constraint's maxSkew.
type Skewed struct {
	rule *spreadRule
	Skew int
}

// NoDomain is a node without a constraint's label. Near is the label that was probably meant, or "".
type NoDomain struct {
	rule *spreadRule
	Near string
}

func spreadObstacles(in *Inspector, node *corev1.Node, _ scheduling.Rejection) (found []Obstacle) {
	for _, rule := range lists.Filter(in.spread(), (*spreadRule).Hard) {
		key := rule.Constraint.TopologyKey
		o := Obstacle{Class: Spread, Name: "spread", Cause: report.ReasonTopologySpread.Of(key)}
		if noun := phrase.DomainNoun(key); noun != key {
			o.Name = noun + " spread"
		}
		if domain, labelled := node.Labels[key]; !labelled {
			near, how := in.labels().nearKey(key, node)
			o.Values = NoDomain{rule, near}
			o.variant = "!" + near
			o.shortBy = 1
			if near != "" {
				o.NearMisses = typoOn(node, "spreads by "+key, "has "+near, how, "Correct the topologyKey.")
			}
		} else if skew := rule.skews[domain]; skew > int(rule.Constraint.MaxSkew) {
			o.Values = Skewed{rule, skew}
		} else {
			continue
		}
		found = append(found, o)
	}
	return found
}

func (n NoDomain) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{Need: "spreads by " + n.rule.Constraint.TopologyKey, Predicate: "has no such label"}
}

func (n NoDomain) remedies(*Inspector, *corev1.Node, []string) []Remedy {
	if n.Near == "" {
		return n.rule.soften()
	}
	return n.rule.edit(CorrectPod, "spread by "+n.Near, func(c *corev1.TopologySpreadConstraint) { c.TopologyKey = n.Near })
}

func (s Skewed) evidence(*Inspector, *corev1.Node) Evidence {
	rule := s.rule
	c := s.rule.Constraint
	e := Evidence{
		Need: rule.words(), Fact: fmt.Sprintf("one more pod makes the skew %d", s.Skew),
		Offer:  strconv.Itoa(s.Skew),
		Advice: "Raise the constraint's maxSkew, or make it ScheduleAnyway.",
	}
	if rule.TooFewDomains() {
		e.Brief = fmt.Sprintf("minDomains is %d, and %s has %d", *c.MinDomains, c.TopologyKey, len(rule.Counts))
		e.Advice = "Lower minDomains, or add nodes in another " + phrase.DomainNoun(c.TopologyKey) + "."
	} else if len(rule.tainted) > 0 {
		state := "tainted"
		if rule.countsDeadNodes() {
			state = "down"
		} else if slices.ContainsFunc(rule.taintedNodes, cluster.Down) {
			state = "down or tainted"
		}
		e.Brief = fmt.Sprintf("the rule wants new pods in %s, even when %s %s",
			phrase.Few(rule.tainted), phrase.Agree(len(rule.tainted), "it is", "they are"), state)
		e.Advice = HonorTaintsAdvice
	}
	return e
}

func (s Skewed) detail(*Inspector, *corev1.Node) string {
	tainted := s.rule.tainted
	if len(tainted) == 0 || s.rule.TooFewDomains() {
		return ""
	}
	return phrase.Few(tainted) + phrase.Agree(len(tainted), " is tainted but still counts", " are tainted but still count")
}

func (s Skewed) remedies(*Inspector, *corev1.Node, []string) []Remedy {
	rule := s.rule
	remedies := s.rule.soften()
	if domains := int32(len(rule.Counts)); rule.TooFewDomains() && domains > 0 {
		remedies = append(remedies, rule.edit(WidenRule, fmt.Sprintf("lower minDomains to %d", domains),
			func(c *corev1.TopologySpreadConstraint) { c.MinDomains = &domains }, "the pods are spread over fewer domains than intended")...)
	}
	if len(rule.tainted) == 0 {
		return remedies
	}
	remedies = append(remedies, rule.edit(HonorTaints, "make the spread rule skip tainted nodes (nodeTaintsPolicy: Honor)",
		func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) })...)
	if !rule.countsDeadNodes() {
		return remedies
	}
	places := rule.tainted
	if key := rule.Constraint.TopologyKey; cluster.IsZone(key) {
		places = lists.Map(places, func(zone string) string { return phrase.Domain(key, zone) })
	}
	dead := cluster.Names(rule.taintedNodes)
	return append(remedies, Remedy{
		Kind: DeleteDeadNodes, Action: action.DeleteNodes(dead),
		Summary: fmt.Sprintf("stop %s from counting: delete %s", phrase.Few(places), phrase.Count(len(dead), "dead Node object")),
		Costs:   []string{"only if those machines are off; otherwise a pod there may run twice"},
	})
}

func (rule *spreadRule) countsDeadNodes() bool {
	return len(rule.tainted) > 0 && lists.Every(rule.taintedNodes, cluster.Down)
}

// CountsDeadNodes reports whether the obstacle is a spread rule that only nodes which are down hold at its minimum.
func (o Obstacle) CountsDeadNodes() bool {
	skewed, is := o.Values.(Skewed)
	return is && skewed.rule.countsDeadNodes()
}

func (rule *spreadRule) soften() []Remedy {
	soften := func(c *corev1.TopologySpreadConstraint) {
		c.WhenUnsatisfiable = corev1.ScheduleAnyway
		c.MinDomains = nil
	}
	return rule.edit(RelaxRule, "make the spread by "+rule.Constraint.TopologyKey+" a preference (ScheduleAnyway)", soften,
		"the pods may end up unevenly spread")
}

// edit changes the constraint, unless it is the scheduler's own and so not in the pod.
func (rule *spreadRule) edit(
	kind RemedyKind, summary string, change func(*corev1.TopologySpreadConstraint), costs ...string,
) []Remedy {
	if rule.Default {
		return nil
	}
	// The API refuses two constraints with the same key and action.
	identity := func(c corev1.TopologySpreadConstraint) string {
		return c.TopologyKey + " " + string(c.WhenUnsatisfiable)
	}
	return []Remedy{{Kind: kind, Summary: summary, Costs: costs, Edit: func(spec *corev1.PodSpec) {
		for i, c := range spec.TopologySpreadConstraints {
			if identity(c) == identity(rule.Constraint) {
				change(&spec.TopologySpreadConstraints[i])
			}
		}
		spec.TopologySpreadConstraints = lists.DistinctBy(spec.TopologySpreadConstraints, identity)
	}}}
}

func spreadPassed(in *Inspector, _ *corev1.Node) string {
	hard := lists.Filter(in.spread(), (*spreadRule).Hard)
	return phrase.Clauses(lists.Map(hard, func(rule *spreadRule) string { return rule.words() })...)
}

func spreadScore(in *Inspector, node *corev1.Node) (what, value string) {
	soft := lists.Except(in.spread(), (*spreadRule).Hard)
	if len(soft) == 0 {
		return "", ""
	}
	what = "other pods with " + soft[0].Selector.String()
	if soft[0].Default {
		what += " (default spreading)"
	}
	var counts []string
	for _, rule := range soft {
		if key := rule.Constraint.TopologyKey; key == corev1.LabelHostname {
			counts = append(counts, strconv.Itoa(lists.Count(in.Scheduler.On(node.Name).Pods(), func(pod *corev1.Pod) bool {
				return pod.Namespace == in.Pod.Namespace && cluster.Active(pod) && rule.Selector.Matches(labels.Set(pod.Labels))
			})))
		} else if domain, labelled := node.Labels[key]; labelled {
			counts = append(counts, fmt.Sprintf("%d in %s", rule.Counts[domain], domain))
		}
	}
	return what, cmp.Or(phrase.And(counts), "no such label")
}

func (s Skewed) involved(*Inspector, *corev1.Node) string { return fmt.Sprint(s.rule.tainted) }
