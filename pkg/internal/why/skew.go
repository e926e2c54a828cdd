package why

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// spreadRule is a spread constraint with what is the same for every node worked out.
type spreadRule struct {
	scheduling.SpreadRule
	least int
	words string
	// barred holds the emptiest domains in which taints keep the pod off every node, and their nodes.
	barred      []string
	barredNodes []*corev1.Node
}

func (in *inspector) spreadRules() []spreadRule {
	if in.spread == nil {
		in.spread = lists.Map(in.sched.SpreadOf(in.pod), func(counted scheduling.SpreadRule) spreadRule {
			rule := spreadRule{SpreadRule: counted, least: counted.Min()}
			in.findBarred(&rule)
			rule.words = in.skewWords(rule)
			return rule
		})
	}
	return in.spread
}

func (in *inspector) findBarred(rule *spreadRule) {
	key := rule.Constraint.TopologyKey
	counted := lists.Filter(in.state.Nodes.In(""), func(node *corev1.Node) bool {
		domain, labelled := node.Labels[key]
		count, eligible := rule.Counts[domain]
		if !labelled || !eligible || count != rule.least {
			return false
		}
		_, ruledOut := in.ownLabelRules(node)
		return !ruledOut || rule.Constraint.NodeAffinityPolicy != nil && *rule.Constraint.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	})
	for _, nodes := range lists.Group(counted, func(node *corev1.Node) string { return node.Labels[key] }) {
		if lists.Every(nodes, func(node *corev1.Node) bool { return len(scheduling.BarringTaints(in.pod, node)) > 0 }) {
			rule.barred, rule.barredNodes = append(rule.barred, nodes[0].Labels[key]), append(rule.barredNodes, nodes...)
		}
	}
}

func (in *inspector) skewWords(rule spreadRule) string {
	domains := slices.Sorted(maps.Keys(rule.Counts))
	counts := strings.Join(lists.Map(domains, func(domain string) string { return fmt.Sprintf("%s %d", domain, rule.Counts[domain]) }), ", ")
	if len(domains) > 4 {
		emptiest := lists.Filter(domains, func(domain string) bool { return rule.Counts[domain] == rule.least })
		counts = fmt.Sprintf("%d to %d in %d domains", rule.least, rule.least+rule.Skew(), len(domains))
		if len(emptiest) > 0 {
			counts += ", fewest in " + phrase.Few(emptiest)
		}
	}
	text := fmt.Sprintf("maxSkew %d by %s; pods with %s: %s", rule.Constraint.MaxSkew, rule.Constraint.TopologyKey, rule.Selector, cmp.Or(counts, "no eligible domain"))
	if rule.TooFewDomains() {
		text += fmt.Sprintf("; minDomains is %d and there are %d, so skew counts from 0", *rule.Constraint.MinDomains, len(domains))
	}
	return text
}

func spreadLabel(key string) string {
	switch key {
	case corev1.LabelHostname:
		return "node spread"
	case corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone:
		return "zone spread"
	}
	return "spread"
}

func (in *inspector) skews(node *corev1.Node) []obstacle {
	var found []obstacle
	for _, rule := range in.spreadRules() {
		key := rule.Constraint.TopologyKey
		domain, labelled := node.Labels[key]
		skew := rule.Counts[domain] - rule.least
		if rule.SelfMatch {
			skew++
		}
		o := obstacle{kind: spreadObstacle, label: spreadLabel(key)}
		switch {
		case !rule.Hard():
			continue
		case !labelled:
			o.need, o.has, o.shortBy = "spreads by "+key, "has no such label", 1
			o.remedies = func([]string) []remedy { return rule.edits(rule.soften()) }
			if actual, how := in.nearKey(key, node); actual != "" {
				o.misses = []nearMiss{{fmt.Sprintf("spreads by %s; %s has %s: %s", key, node.Name, actual, how), "Correct the topologyKey.", cluster.RefOf(node)}}
				o.remedies = func([]string) []remedy {
					return rule.edits(rule.edit(remedy{invasiveness: correctPod, summary: "spread by " + actual},
						func(c *corev1.TopologySpreadConstraint) { c.TopologyKey = actual }))
				}
			}
		case skew > int(rule.Constraint.MaxSkew):
			o.need, o.has = rule.words, fmt.Sprintf("one more is skew %d", skew)
			o.remedies = func([]string) []remedy { return in.unskew(rule) }
			if rule.TooFewDomains() {
				o.brief = fmt.Sprintf("minDomains is %d, and %s has %d", *rule.Constraint.MinDomains, key, len(rule.Counts))
			} else if len(rule.barred) > 0 {
				o.brief = fmt.Sprintf("%s still %s, with %s", phrase.Few(rule.barred), phrase.Agree(len(rule.barred), "counts", "count"), phrase.Count(rule.least, "pod"))
				o.detail = func() string {
					return phrase.Few(rule.barred) + phrase.Agree(len(rule.barred), " is tainted but still counts", " are tainted but still count")
				}
			}
		default:
			continue
		}
		found = append(found, o)
	}
	return found
}

func (in *inspector) unskew(rule spreadRule) []remedy {
	edits := []remedy{rule.soften()}
	if rule.TooFewDomains() && len(rule.Counts) > 0 {
		edits = append(edits, rule.edit(
			remedy{invasiveness: tolerate, summary: fmt.Sprintf("lower minDomains to %d", len(rule.Counts)), costs: []string{"the pods share fewer domains than was wanted"}},
			func(c *corev1.TopologySpreadConstraint) { c.MinDomains = new(int32(len(rule.Counts))) }))
	}
	if len(rule.barred) > 0 {
		edits = append(edits, rule.edit(
			remedy{invasiveness: honorTaints, summary: "make the spread rule skip tainted nodes (nodeTaintsPolicy: Honor)"},
			func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) }))
	}
	remedies := rule.edits(edits...)
	if len(rule.barred) > 0 && lists.Every(rule.barredNodes, cluster.Down) {
		remedies = append(remedies, in.deleteNodes(rule.places(), rule.barredNodes))
	}
	return remedies
}

func (in *inspector) deleteNodes(domains []string, nodes []*corev1.Node) remedy {
	return remedy{
		invasiveness: deleteDeadNodes,
		summary:      fmt.Sprintf("stop %s from counting: delete %s", phrase.Few(domains), phrase.Count(len(nodes), "dead Node object")),
		costs:        []string{"only if those machines are off, or a pod there may run twice"},
		commands:     []string{in.asker.Shell.Command("", append([]string{"delete", "node"}, cluster.Names(nodes)...)...)},
		play:         deleting(cluster.RefsOf(nodes)...),
	}
}

// places names the barred domains in a sentence.
func (rule spreadRule) places() []string {
	if cluster.Zone(rule.barredNodes[0]) == rule.barred[0] {
		return lists.Map(rule.barred, zoneWords)
	}
	return rule.barred
}

// edits drops changes to a constraint that is the scheduler's own, and so not in the pod.
func (rule spreadRule) edits(remedies ...remedy) []remedy {
	if rule.Default {
		return nil
	}
	return remedies
}

func (rule spreadRule) soften() remedy {
	return rule.edit(
		remedy{invasiveness: relaxRule, summary: "make the spread by " + rule.Constraint.TopologyKey + " a preference (ScheduleAnyway)", costs: []string{"the pods may end up unevenly spread"}},
		func(c *corev1.TopologySpreadConstraint) {
			c.WhenUnsatisfiable, c.MinDomains = corev1.ScheduleAnyway, nil
		})
}

func (rule spreadRule) edit(r remedy, change func(*corev1.TopologySpreadConstraint)) remedy {
	r.editPod = func(spec *corev1.PodSpec) {
		constraints := spec.TopologySpreadConstraints
		for i := range constraints {
			if constraints[i].TopologyKey == rule.Constraint.TopologyKey && constraints[i].WhenUnsatisfiable == corev1.DoNotSchedule {
				change(&constraints[i])
			}
		}
		// The API refuses two constraints with the same key and action.
		spec.TopologySpreadConstraints = lists.DistinctBy(constraints, func(c corev1.TopologySpreadConstraint) string {
			return c.TopologyKey + " " + string(c.WhenUnsatisfiable)
		})
	}
	return r
}
