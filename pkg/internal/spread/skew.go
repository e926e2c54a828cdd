package spread

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// constraint is one that applies to a revision's pods, with the scheduler's counts.
type constraint struct {
	scheduling.SpreadRule
	revision *revision
	// effective is false where it does nothing to spread the pods, and so has no skew worth a word.
	effective bool
}

// worstConstraints returns, for each workload, the effective constraint on key that is furthest from being met.
// The worst comes first. Both the topology's skew and SkewExceeded are theirs, so that the two never differ.
func worstConstraints(constraints []constraint, key string) []constraint {
	onKey := lists.Filter(constraints, func(c constraint) bool {
		return c.effective && cluster.SameTopology(c.Constraint.TopologyKey, key)
	})
	slices.SortStableFunc(onKey, func(x, y constraint) int {
		return cmp.Or(lists.TrueFirst(x.Exceeded() && x.Hard(), y.Exceeded() && y.Hard()),
			lists.TrueFirst(x.Exceeded(), y.Exceeded()), y.Skew()-x.Skew())
	})
	return lists.DistinctBy(onKey, func(c constraint) report.Ref { return c.revision.owner })
}

func (k *ruleChecker) checkSkew(s *subject, c constraint) {
	if !c.Exceeded() {
		return
	}
	key := c.Constraint.TopologyKey
	owner := c.revision.owner
	noun := phrase.DomainNoun(key)
	message := fmt.Sprintf("%s has skew %d by %s, over its maxSkew of %d: %s.",
		phrase.Short(owner), c.Skew(), noun, c.Constraint.MaxSkew, k.extremes(c))
	remedy := "The scheduler never moves a running pod: evict some from the fullest " + noun + "."
	unevenBy := key
	blocked := scheduling.BlockedDomains(k.scheduler.State(), c.revision.sample(), c.SpreadRule)
	if len(blocked) > 0 && c.Hard() {
		names := lists.Map(blocked, func(d scheduling.BlockedDomain) string { return k.nodes.domainNamed(key, d.Name) })
		message += " " + phrase.Few(names) +
			phrase.Agree(len(names), " takes no pod, but still counts.", " take no pod, but still count.")
		remedy = obstacle.HonorTaintsAdvice
		unevenBy = ""
		if !blocked[0].Tainted {
			remedy = "Set nodeAffinityPolicy: Honor on the constraint, so that it skips nodes that the pods cannot use."
		}
	}
	if c.TooFewDomains() {
		message += fmt.Sprintf(" There are fewer domains than minDomains (%d), so the skew is counted from 0.",
			*c.Constraint.MinDomains)
		remedy = "Add nodes in another " + noun + ", or lower minDomains."
		unevenBy = ""
	}
	f := s.flag(report.SkewExceeded, message, remedy, owner)
	f.about = topic{object: owner, key: key, count: c.Skew()}
	f.unevenBy = unevenBy
	if !c.Hard() {
		f.Severity = report.Info
	}
}

// extremes writes the counts of a few domains, or of the fullest and the emptiest of many.
func (k *ruleChecker) extremes(c constraint) string {
	values := slices.Sorted(maps.Keys(c.Counts))
	if len(values) > 4 {
		byCount := func(x, y string) int { return c.Counts[x] - c.Counts[y] }
		values = []string{slices.MaxFunc(values, byCount), slices.MinFunc(values, byCount)}
	}
	for i, value := range values {
		values[i] = fmt.Sprintf("%s has %d", k.nodes.domainNamed(c.Constraint.TopologyKey, value), c.Counts[value])
	}
	return strings.Join(values, ", ")
}

// usable leaves a preference only the domains that the pods may use, since it ranks no others.
func (k *ruleChecker) usable(r *revision, rule scheduling.SpreadRule) scheduling.SpreadRule {
	if key := rule.Constraint.TopologyKey; !rule.Hard() {
		allowed := k.nodes.allowedFor(r.sample()).by(key).nodes
		rule.Counts = maps.Clone(rule.Counts)
		maps.DeleteFunc(rule.Counts, func(value string, _ int) bool {
			return allowed[k.nodes.domainNamed(key, value)] == nil
		})
	}
	return rule
}
