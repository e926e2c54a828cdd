// Package spread answers where the pods of a Service or workload are, what spreads them, and what
// losing a zone or a node would do.
package spread

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Question is what is asked, and of which cluster.
type Question struct {
	// World has any changes applied and settled, and Before is its State without them.
	World  *whatif.World
	Before *cluster.State
	Scope  cluster.Scope
	Shell  kubectl.Shell
	// By holds node labels to count by, beside zone and node.
	By []string
	// Change words the nodes that were lost or drained, as a sentence starts: "Without node/a1".
	Change string
	// Drained holds those that were drained.
	Drained sets.Set[string]
}

// Answer is a report, and what only its text needs.
type Answer struct {
	Report *report.Report
	// Subjects come in the order of the targets, or in an audit most exposed first.
	Subjects  []*Subject
	Audit     bool
	Namespace string
	// Change is the Question's, and Total what it did to the whole cluster.
	Change                string
	Total                 report.Loss
	PodsKnown, NodesKnown bool
	// Next holds commands that would tell more.
	Next []string
}

// Needs lists what a question about namespace, or with "" about all, depends on.
func Needs(namespace string) []cluster.Need {
	return append(whatif.Needs(namespace), cluster.Need{Kind: cluster.EndpointSlice, Namespace: namespace})
}

// analyser holds what the Subjects of one Question share.
type analyser struct {
	Question
	state *cluster.State
	index *selectors.Index
	atlas *atlas
	// earlier is the traffic before any change.
	traffic, earlier *traffic

	// owned holds, by namespace, the pods of each controller.
	owned map[string]map[report.Ref][]*corev1.Pod
	// softDefaults holds a sample of the default constraints of each scheduler that only prefers them.
	softDefaults map[string][]scheduling.SpreadRule
	// dark holds worlds in which a site is cut off.
	dark map[site]*whatif.World
	// displaced holds the pods that the Question's own changes displaced.
	displaced sets.Set[types.UID]

	podCount                          int
	lossEffort, moveEffort, overdraft effort
	cut                               cuts
}

func newAnalyser(q Question) *analyser {
	state := q.World.State()
	a := &analyser{
		Question: q, state: state, atlas: newAtlas(state), traffic: newTraffic(state), earlier: newTraffic(q.Before),
		owned: map[string]map[report.Ref][]*corev1.Pod{}, softDefaults: map[string][]scheduling.SpreadRule{},
		dark: map[site]*whatif.World{}, displaced: sets.New[types.UID](),
		podCount: state.Pods.Len(), lossEffort: effortForLosses, moveEffort: effortForMoves, overdraft: overdraft,
	}
	a.index = a.traffic.index
	for _, pod := range slices.Concat(q.World.Displaced(), q.World.Unreplaced()) {
		a.displaced.Insert(pod.UID)
	}
	if a.audit() {
		a.lossEffort, a.moveEffort = a.lossEffort*auditFactor, a.moveEffort*auditFactor
	}
	return a
}

func (a *analyser) audit() bool { return len(a.Scope.Targets) == 0 }

// disrupted reports whether the Question is about one loss or drain, which then is the only one considered.
func (a *analyser) disrupted() bool { return a.Change != "" }

// Ask answers a Question.
func Ask(ctx context.Context, q Question) (*Answer, error) {
	a := newAnalyser(q)
	if err := a.checkBy(); err != nil {
		return nil, err
	}
	subjects, err := a.targets()
	if err != nil {
		return nil, err
	}
	if a.audit() {
		subjects = a.everything()
	}
	pairTwins(subjects)
	leaders := lists.Filter(subjects, func(s *Subject) bool { return s.Twin == nil })
	for _, s := range leaders {
		a.examine(s)
	}
	for _, s := range subjects {
		if s.service != nil {
			a.checkService(s)
		}
		a.checkOrder(s)
	}
	if err := a.simulate(ctx, leaders); err != nil {
		return nil, err
	}
	return a.answer(subjects), nil
}

func (a *analyser) checkBy() error {
	for _, key := range a.By {
		switch {
		case key == hostKey || cluster.IsZone(key) && a.atlas.zoneKey != "" || a.atlas.keys.Has(key):
		case !a.atlas.known():
			return fmt.Errorf("--by %s needs the nodes, which are missing: %s", key, cmp.Or(a.state.Coverage[cluster.Node].Problem, "not read"))
		case a.atlas.keyLike(key) != "":
			return fmt.Errorf("--by %s: no node has that label; did you mean %s?", key, a.atlas.keyLike(key))
		default:
			return fmt.Errorf("--by %s: no node has that label; `kubectl get nodes --show-labels` lists them", key)
		}
	}
	return nil
}

// examine finds out all that needs no simulation.
func (a *analyser) examine(s *Subject) {
	for _, g := range s.groups {
		g.rules = a.rulesOf(g.pods[0])
	}
	s.pool = a.atlas.poolOf(s.samples()...)
	for _, key := range a.keysOf(s) {
		s.Topologies = append(s.Topologies, a.topology(s, key))
	}
	if !a.audit() {
		s.Layouts = a.layouts(s)
	}
	a.checkConcentration(s)
	a.checkRules(s)
	if len(a.Drained) == 0 {
		a.checkBudgets(s)
	}
	if !a.disrupted() {
		a.listLosses(s)
	}
	for _, g := range s.groups {
		g.rules = nil
	}
}

// simulate plays losses and moves, for the most exposed Subjects first in case the effort runs out.
func (a *analyser) simulate(ctx context.Context, subjects []*Subject) error {
	if a.disrupted() {
		after := newAftermath(a.World, nil)
		for _, s := range subjects {
			if err := a.checkChange(ctx, s, after); err != nil {
				return err
			}
		}
		return nil
	}
	rank(subjects)
	if err := a.simulateLosses(ctx, subjects); err != nil {
		return err
	}
	for _, s := range subjects {
		a.concludeLosses(s)
		if !a.audit() {
			if err := a.noteWaiting(ctx, s); err != nil {
				return err
			}
		}
		if err := a.findMoves(ctx, s); err != nil {
			return err
		}
	}
	return nil
}
