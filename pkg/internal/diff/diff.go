package diff

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/fate"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/ownership"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/spread"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/why"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Needs lists what a question about namespace, or with "" about all of them, depends on.
func Needs(namespace string) []cluster.Need {
	return slices.Concat(why.Needs(namespace), spread.Needs(namespace), ownership.Needs(namespace))
}

// Ask compares two questions, which have a World each and differ only in their cluster.
func Ask(ctx context.Context, before, after *question.Question) (*report.Report, error) {
	c := compare(before.State, after.State, after.Scope.Namespace)
	// Where so much got worse, what has happened is the answer, and no further loss of a zone or a node is supposed.
	incident := lists.Count(c.effects, func(e *effect) bool { return e.Worse }) > limits.ManyRows
	before.NoLosses = incident
	after.NoLosses = incident
	was, err := examine(ctx, before)
	if err != nil {
		return nil, err
	}
	is, err := examine(ctx, after)
	if err != nil {
		return nil, err
	}
	r := &report.Report{Gaps: is.Gaps}
	if incident {
		r.Gaps = append(r.Gaps, report.Gap{Subject: report.GapLosses,
			Message: "with so much affected, the risk from a further loss is not compared; ask `spread`"})
	}
	for _, gap := range was.Gaps {
		if !slices.Contains(is.Gaps, gap) {
			r.Gaps = append(r.Gaps, report.Gap{Subject: gap.Subject, Message: "in the earlier state: " + gap.Message})
		}
	}
	// What got worse is explained by undoing changes, and what got better by making them.
	for _, side := range []trial{{after.World, before.State, true}, {before.World, after.State, false}} {
		gaps, err := side.findCauses(ctx, c)
		if err != nil {
			return nil, err
		}
		r.Gaps = append(r.Gaps, gaps...)
	}
	r.Diff = c.report()
	for _, f := range fate.Between(before.State, after.State, after.Scope.Namespace) {
		r.Fates = append(r.Fates, fate.WithSummary(after.State, after.Scope.Namespace, f))
	}
	earlier := question.Found{State: before.State, Findings: was.Findings}
	later := question.Found{State: after.State, Findings: is.Findings}
	r.Findings, _ = question.Worse(earlier, later)
	r.Diff.Resolved, _ = question.Worse(later, earlier)
	r.Findings = lists.Except(r.Findings, spread.NotKnownToBeNew(was, is))
	r.Diff.Resolved = lists.Except(r.Diff.Resolved, spread.NotKnownToBeNew(is, was))
	after.Complete(r)
	r.SkippedFiles = lists.Distinct(before.State.Skipped, r.SkippedFiles)
	r.Headline = headline(r)
	if r.Diff.Worse() || r.Reaches(report.Error) {
		r.Next = []string{next(after)}
	}
	return r, nil
}

// Between is the changes and effects alone, which take no simulation.
func Between(before, after *cluster.State, namespace string) *report.Diff {
	return compare(before, after, namespace).report()
}

// examine gathers the findings and gaps of all three questions.
func examine(ctx context.Context, q *question.Question) (*report.Report, error) {
	// The screen has neither a plan nor fixes. It sends the reader to `why` for those.
	q.FindingsOnly = true
	q.NoFixes = true
	missing, err := why.Ask(ctx, q, "")
	if err != nil {
		return nil, err
	}
	exposed, err := spread.Ask(ctx, q, nil)
	if err != nil {
		return nil, err
	}
	owned, err := ownership.Ask(ctx, q)
	if err != nil {
		return nil, err
	}
	type subject struct {
		code   report.Code
		object report.Ref
	}
	findings := missing.Findings
	told := map[subject]bool{}
	for _, more := range [][]report.Finding{exposed.Findings, owned.Findings} {
		for _, f := range findings {
			if len(f.Objects) > 0 {
				told[subject{f.Code, f.Objects[0]}] = true
			}
		}
		findings = append(findings, lists.Except(more, func(f report.Finding) bool {
			return len(f.Objects) > 0 && told[subject{f.Code, f.Objects[0]}]
		})...)
	}
	gaps := lists.Distinct(missing.Gaps, exposed.Gaps, owned.Gaps)
	return &report.Report{Findings: findings, Gaps: gaps, Spreads: exposed.Spreads}, nil
}

func next(q *question.Question) string {
	if q.Scope.Namespace == "" {
		return q.Shell.Command("", slices.Concat([]string{"placement", "why", "-A"}, q.Shell.Source)...)
	}
	return q.Shell.Command(q.Scope.Namespace, slices.Concat([]string{"placement", "why"}, q.Shell.Source)...)
}

// comparison is two states, and all that differs between them.
type comparison struct {
	before, after *cluster.State
	namespace     string
	// since is the earliest time that is believed of a change.
	since   time.Time
	changes []*change
	effects []*effect
}

func compare(before, after *cluster.State, namespace string) *comparison {
	c := &comparison{before: before, after: after, namespace: namespace, since: before.Now}
	c.changes = append(c.nodeChanges(), c.objectChanges()...)
	c.effects = c.findEffects()
	return c
}

// bothKnow reports whether an object's absence from either state means anything.
func (c *comparison) bothKnow(kind *cluster.Kind, namespace string) bool {
	return c.before.Knows(kind, namespace) && c.after.Knows(kind, namespace)
}

// within returns t if it lies between the two states, and otherwise no time.
func (c *comparison) within(t metav1.Time) metav1.Time {
	if t.Time.Before(c.since) || t.After(c.after.Now.Add(readingTakes)) {
		return metav1.Time{}
	}
	return t
}

// report leaves out the routine changes that nothing came of.
func (c *comparison) report() *report.Diff {
	d := &report.Diff{From: metav1.NewTime(c.before.Now), To: metav1.NewTime(c.after.Now)}
	mattered := map[*change]bool{}
	affected := map[report.Ref]bool{}
	for _, e := range c.effects {
		affected[e.Object] = true
		for _, cause := range e.causes {
			mattered[cause] = true
		}
	}
	changes := lists.Filter(c.changes, func(ch *change) bool {
		in := ch.Objects[0].Namespace
		return mattered[ch] || affected[ch.Objects[0]] || !ch.routine &&
			(in == "" || c.namespace == "" || in == c.namespace)
	})
	slices.SortStableFunc(changes, func(a, b *change) int {
		return cmp.Or(lists.TrueFirst(!a.Time.IsZero(), !b.Time.IsZero()), a.Time.Compare(b.Time.Time),
			lists.TrueFirst(mattered[a], mattered[b]))
	})
	for _, ch := range changes {
		d.Changes = append(d.Changes, ch.Change)
	}
	for _, e := range c.effects {
		e.Causes = lists.Map(e.causes, func(cause *change) int { return slices.Index(changes, cause) })
		slices.Sort(e.Causes)
		d.Effects = append(d.Effects, e.Impact)
	}
	return d
}

// readingTakes allows for what happened while the later state was being read.
const readingTakes = time.Minute
