package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/emulation"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// analysis is the part of a command that is its own.
type analysis interface {
	// needs lists what must be read for a question about namespace, or with "" about all of them.
	needs(namespace string) []cluster.Need
	answer(ctx context.Context, q question) (answer, error)
}

// trait is something that only some commands do.
type trait int

const (
	// simulates gives a command a World, and the flags that change it: --without, --drain, --add-nodes
	// and --scheduler-config.
	simulates trait = iota
	// takesReplicas adds --replicas.
	takesReplicas
	// coversServices makes the Services among the manifests targets of a command that simulates.
	coversServices
)

// question is a checked command line and the cluster that it is about.
type question struct {
	// state is the cluster with every change that was asked for, and before is the cluster as it was read.
	state, before *cluster.State
	scope         cluster.Scope
	shell         kubectl.Shell
	manifests     []whatif.Applied

	// world holds state, for a command that simulates. It is settled only if changed is set.
	world   *whatif.World
	changed bool
	changes
}

// answer is a report and the way to show it as text.
type answer struct {
	report *report.Report
	// render runs once the report is complete: sorted, with the State's gaps, without ignored codes.
	render func(*render.Page)
}

// questionFlags holds what was typed for why, who-owns or spread.
type questionFlags struct {
	input         *inputFlags
	output        *outputFlags
	changes       changeFlags
	traits        []trait
	allNamespaces bool
	selector      string
}

// asks gives cmd the flags that all three questions share and those of its traits, and makes it run a.
func asks(cmd *cobra.Command, streams genericiooptions.IOStreams, a analysis, traits ...trait) *cobra.Command {
	f := &questionFlags{input: addInputFlags(cmd), output: addOutputFlags(cmd), traits: traits}
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Ask about every namespace.")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Ask only about the pods that match this label selector.")
	if f.has(simulates) {
		f.changes.addTo(cmd)
	}
	if f.has(takesReplicas) {
		f.changes.addReplicasTo(cmd)
	}
	cmd.Long += "\n\n" + exitCodesHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, streams, a) }
	return cmd
}

func (f *questionFlags) has(t trait) bool { return slices.Contains(f.traits, t) }

func (f *questionFlags) run(ctx context.Context, args []string, streams genericiooptions.IOStreams, a analysis) error {
	out, err := f.output.toOutput(streams)
	if err != nil {
		return err
	}
	q := question{shell: f.input.toShell()}
	q.shell.Source = append(q.shell.Source, f.changes.repeated()...)
	if q.scope, err = f.toScope(args); err != nil {
		return err
	}
	config, err := f.changes.toSchedulerConfig()
	if err != nil {
		return err
	}
	reader, err := f.input.toReader(streams)
	if err != nil {
		return err
	}
	needs := f.needs(a, q.scope.Namespace)
	if q.before, q.scope.Targets, err = reader.Read(ctx, source.Request{Args: args, Namespace: q.scope.Namespace, Needs: needs}); err != nil {
		return err
	}
	emulation.Match(q.before)
	q.state = q.before
	if f.has(simulates) {
		if err := f.simulate(ctx, &q, config); err != nil {
			return err
		}
	}
	if err := q.findTargets(); err != nil {
		return err
	}
	result, err := a.answer(ctx, q)
	if err != nil {
		return err
	}
	q.addOwnFindings(result.report)
	result.report.Gaps = slices.Concat(q.state.GapsFor(needs), q.gaps(), result.report.Gaps)
	return out.print(result, q.state)
}

// needs adds what the simulation reads. Nodes that come or go concern every namespace.
func (f *questionFlags) needs(a analysis, namespace string) []cluster.Need {
	switch {
	case f.changes.changesNodes():
		return slices.Concat(a.needs(namespace), whatif.Needs(""))
	case f.has(simulates):
		return slices.Concat(a.needs(namespace), whatif.Needs(namespace))
	}
	return a.needs(namespace)
}

// simulate gives the question its World, with the changes played to their end.
func (f *questionFlags) simulate(ctx context.Context, q *question, config *scheduling.Config) error {
	scheduler, err := scheduling.New(ctx, q.before, config)
	if err != nil {
		return err
	}
	q.world = whatif.New(scheduler)
	q.state, q.changed = q.world.State(), f.changes.changesNodes() || f.changes.replicas != nil
	if !q.changed {
		return nil
	}
	if q.changes, err = f.changes.toChanges(q.world); err != nil {
		return err
	}
	if f.changes.replicas != nil {
		if err := q.findTargets(); err != nil {
			return err
		}
		if err := cmp.Or(f.changes.scale(q.world, q.scope.Targets), q.world.Settle(ctx)); err != nil {
			return err
		}
	}
	if err := q.takeAway(ctx, q.world); err != nil {
		return err
	}
	return q.world.Settle(ctx)
}

// findTargets checks that each target exists. A pod that the changes displaced gives way to its replacement.
func (q *question) findTargets() error {
	for i, target := range q.scope.Targets {
		refused := func(applied whatif.Applied) bool { return cluster.RefOf(applied.Object) == target }
		switch {
		case q.state.Get(target) != nil || q.world == nil && slices.ContainsFunc(q.manifests, refused):
		case q.before.Get(target) == nil:
			return source.NotFound(q.state, target)
		case q.world.ReplacementOf(target) != nil:
			q.scope.Targets[i] = cluster.RefOf(q.world.ReplacementOf(target))
		case q.before.Top(q.before.Get(target)) != target:
			q.scope.Targets[i] = q.before.Top(q.before.Get(target))
		default:
			return fmt.Errorf("%s would be gone, and has no controller to replace it", cluster.Short(target))
		}
	}
	return nil
}

// addOwnFindings adds what a drain ran into, in the place of any finding that only foresaw it.
func (q *question) addOwnFindings(r *report.Report) {
	if q.world == nil {
		return
	}
	for _, found := range q.drainFindings() {
		r.Findings = append(slices.DeleteFunc(r.Findings, func(other report.Finding) bool {
			return other.Code == found.Code && slices.Contains(other.Objects, found.Objects[0]) && (other.Severity != found.Severity || other.Message == found.Message)
		}), found)
	}
}

// drainFindings returns what a drain ran into, as far as it involves the targets or their pods.
func (q *question) drainFindings() []report.Finding {
	if len(q.scope.Targets) == 0 {
		return q.world.Findings()
	}
	involved := sets.New(q.scope.Targets...)
	for _, target := range q.scope.Targets {
		if obj := q.before.Get(target); obj != nil && len(q.world.Findings()) > 0 {
			involved.Insert(cluster.RefsOf(append(q.before.PodsOf(obj), selectors.New(q.before).Pods(obj)...))...)
		}
	}
	return slices.DeleteFunc(slices.Clone(q.world.Findings()), func(found report.Finding) bool { return !involved.HasAny(found.Objects...) })
}

func (q *question) gaps() []report.Gap {
	if q.world == nil {
		return nil
	}
	return slices.Concat(q.world.Scheduler().Gaps(), q.world.Gaps())
}

func (f *questionFlags) toScope(args []string) (scope cluster.Scope, err error) {
	if len(args) > 0 && f.allNamespaces {
		return scope, errors.New("a target cannot be looked up across all namespaces; use -n instead of -A")
	}
	if f.selector != "" {
		if len(args) > 0 {
			return scope, errors.New("give either a target or -l, not both")
		}
		if scope.Selector, err = labels.Parse(f.selector); err != nil {
			return scope, fmt.Errorf("-l %s: %w", f.selector, err)
		}
	}
	if !f.allNamespaces {
		scope.Namespace, err = f.input.namespace()
	}
	return scope, err
}
