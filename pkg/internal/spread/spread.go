package spread

import (
	"context"
	"math"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Needs lists what a question about namespace, or with "" about all, depends on.
func Needs(namespace string) []cluster.Need {
	return slices.Concat(whatif.Needs(namespace), cluster.Needs(namespace, cluster.EndpointSlice),
		cluster.PodAutoscalerNeeds(namespace))
}

// isAudit reports whether the question is about everything in its scope.
func isAudit(q *question.Question) bool { return len(q.Scope.Targets) == 0 }

func isAdvised(q *question.Question, s *subject) bool {
	return q.Advised == nil || q.Advised.Has(s.Object) || q.Advised.HasAny(s.owners...)
}

// Ask answers a question. It counts pods by zone, by node, and by each of the node labels in by.
func Ask(ctx context.Context, q *question.Question, by []string) (*report.Report, error) {
	finder := newSubjectFinder(q)
	for _, key := range by {
		if err := finder.nodes.checkBy(key); err != nil {
			return nil, err
		}
	}
	subjects, err := finder.find()
	if err != nil {
		return nil, err
	}
	distinct := pairTwins(subjects)
	examine(finder, distinct, by)
	if err := checkBudgets(ctx, finder, distinct); err != nil {
		return nil, err
	}
	services := &serviceChecker{q: q, exam: finder.exam, nodes: finder.nodes, endpoints: finder.endpoints, before: finder.before}
	for _, s := range subjects {
		services.check(s)
	}

	r := &report.Report{Spreads: make([]report.Spread, 0, len(subjects))}
	moves := &advise.Rebalancer{Prover: prove.New(q.World), Shell: q.Shell, Costs: q.World.Costs(), Effort: afford(q, limits.MovesEffort)}
	if q.Disrupted() {
		err = checkWhatIf(ctx, finder, distinct)
	} else if !q.NoLosses {
		r.Gaps, err = simulate(ctx, finder, moves, distinct)
	}
	if err != nil {
		return nil, err
	}
	traffic := newTrafficChecker(finder, moves)
	for _, s := range subjects {
		s.copyFromTwin()
		traffic.check(ctx, s)
	}
	if isAudit(q) {
		lowerHarmless(subjects)
		rank(subjects)
		r.OnlyZone = onlyZone(finder.nodes)
		if r.OnlyZone != "" {
			_, r.UnusedZones = unusedZones(q.World, nil, r.OnlyZone)
		}
	}
	for _, s := range subjects {
		s.Severity = s.severity()
		if !isAudit(q) && s.twin == nil {
			s.Summary = summary(q, &s.Spread)
		}
	}
	assignRows(subjects)
	for _, s := range subjects {
		r.Spreads = append(r.Spreads, s.Spread)
	}
	r.Findings = mergeFindings(subjects)
	cutShort := len(r.Gaps) > 0
	q.Complete(r)
	r.Headline = withVerdict(q, r, headline(q, r))
	r.Next = next(q, subjects, cutShort)
	return r, ctx.Err()
}

// afford returns the effort that the question may spend, given that for one about targets.
func afford(q *question.Question, effort whatif.Effort) whatif.Effort {
	if isAudit(q) {
		return limits.AuditFactor * effort
	}
	return effort
}

// examine finds out all that needs no simulation.
func examine(finder *subjectFinder, subjects []*subject, by []string) {
	q := finder.q
	nodes := finder.nodes
	rules := &ruleChecker{
		state: q.State, scheduler: q.World.Scheduler(), index: finder.index, nodes: nodes, shell: q.Shell,
		softDefaults: map[string][]scheduling.SpreadRule{},
	}
	maxEmpty := math.MaxInt
	if isAudit(q) {
		maxEmpty = maxEmptyListed
	}
	for _, s := range subjects {
		s.allowed = nodes.allowedFor(s.samples()...)
		// These hold a count for every node, so no subject keeps them.
		constraints := rules.check(s)
		for _, key := range topologyKeys(nodes, s, by) {
			s.Topologies = append(s.Topologies, countTopology(nodes, s, key, constraints, maxEmpty))
		}
		if !isAudit(q) {
			s.Layouts = layouter{nodes, finder.endpoints, s}.layouts()
		}
		// The plainest risks are listed first.
		ofRules := s.findings
		s.findings = nil
		if !isAudit(q) || !s.batch(q.State) {
			checkConcentrations(s)
			checkUnusedZones(q, s)
		}
		s.findings = append(s.findings, ofRules...)
		if !isAudit(q) && !q.Disrupted() {
			explainUneven(q, s)
		}
	}
}

// simulate plays losses, drains and remedies, for the most exposed subjects first in case the effort runs out.
// The gaps say where it did.
func simulate(
	ctx context.Context, finder *subjectFinder, moves *advise.Rebalancer, subjects []*subject,
) ([]report.Gap, error) {
	q := finder.q
	nodes := finder.nodes
	for _, s := range subjects {
		s.outages = outagesOf(nodes, s)
	}
	rank(subjects)
	outages := lists.FlatMap(subjects, func(s *subject) []*outage { return s.outages })
	losses := newLossSimulator(finder, subjects, afford(q, limits.LossesEffort))
	drains := &drainSimulator{
		world: q.World, index: finder.index, losses: losses, effort: losses.effort, covered: map[budgetKey]map[string]int32{},
		courses: drain.NewSurveyCourseFinder(q.World),
	}
	if err := losses.play(ctx, outages); err != nil {
		return nil, err
	}
	if !q.FindingsOnly {
		if err := drains.play(ctx, outages); err != nil {
			return nil, err
		}
	}
	scaleIns := &scaleInChecker{q: q, nodes: nodes, prover: prove.New(q.World), effort: afford(q, limits.ScaleInsEffort)}
	for _, s := range subjects {
		s.reportLosses()
		if err := scaleIns.check(ctx, s); err != nil {
			return nil, err
		}
		if err := noteWaiting(ctx, finder, s); err != nil {
			return nil, err
		}
		if !isAdvised(q, s) {
			continue
		}
		if err := findMoves(ctx, moves, &losses.reserve, isAudit(q), s); err != nil {
			return nil, err
		}
		proveRemedies(ctx, q, moves, s)
	}
	rank(subjects)
	safeguards := &safeguardFinder{q: q, prover: prove.New(q.World), losses: losses, effort: afford(q, limits.SafeguardsEffort)}
	if err := safeguards.find(ctx, subjects); err != nil {
		return nil, err
	}
	gaps := slices.Concat(losses.gaps(), drains.gaps(), safeguards.gaps(), scaleIns.gaps())
	if moves.CutShort {
		gaps = append(gaps, report.Gap{Subject: report.GapMoves, Message: "the search was cut short; more evictions may help"})
	}
	return gaps, nil
}
