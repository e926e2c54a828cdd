package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// analysis is the part of a command that is its own.
type analysis interface {
	// needs lists what must be read for a question about namespace, or with "" about all of them.
	needs(namespace string) []cluster.Need
	answer(ctx context.Context, q *question.Question) (*report.Report, error)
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
	// coversNodes hands a question about node/NAME to the analysis of nodes.
	coversNodes
	// followsOwners reads who writes each workload, and the targets' dependents.
	followsOwners
	// recallsPods takes a pod that has gone as a target.
	recallsPods
	// watches adds --watch, and waits adds --wait.
	watches
	waits
)

// questionFlags holds what was typed for why, who-owns or spread.
type questionFlags struct {
	input         *inputFlags
	output        *outputFlags
	manifests     manifestFlags
	changes       changeFlags
	again         watchFlags
	traits        []trait
	allNamespaces bool
	aboutNodes    bool
	selector      string
}

// asks gives cmd the flags that all three questions share and those of its traits, and makes it run a.
func asks(cmd *cobra.Command, streams genericiooptions.IOStreams, a analysis, traits ...trait) *cobra.Command {
	f := &questionFlags{input: addInputFlags(cmd), output: addOutputFlags(cmd), traits: traits}
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Ask about every namespace.")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Ask only about the pods that match this label selector.")
	f.manifests.addTo(cmd)
	if f.has(simulates) {
		f.changes.addTo(cmd)
	}
	if f.has(takesReplicas) {
		f.changes.addReplicasTo(cmd)
	}
	if f.has(watches) {
		f.again.addWatchTo(cmd)
	}
	if f.has(waits) {
		f.again.addWaitTo(cmd)
	}
	cmd.Long = cmd.Long + "\n\n" + exitCodesHelp
	cmd.GroupID = questions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a, err := f.analysisOf(cmd, args, a)
		if err != nil {
			return err
		}
		return f.run(cmd.Context(), cmd.Name(), args, streams, a)
	}
	return cmd
}

func (f *questionFlags) has(t trait) bool { return slices.Contains(f.traits, t) }

func (f *questionFlags) run(
	ctx context.Context, command string, args []string, streams genericiooptions.IOStreams, a analysis,
) error {
	out, err := f.output.toOutput(f.input, streams)
	if err != nil {
		return err
	}
	ask, err := f.toAsker(ctx, out.question(command), args, streams, a)
	if err != nil {
		return err
	}
	if f.again.given() {
		return f.again.follow(ctx, f.input, ask, out, streams)
	}
	reader, err := f.input.toReader(streams)
	if err != nil {
		return err
	}
	q, result, err := ask(ctx, reader)
	if err != nil {
		return err
	}
	return out.print(out.complete(q, result))
}

// toAsker checks what was typed, and reads the manifests.
func (f *questionFlags) toAsker(
	ctx context.Context, asked question.Question, args []string, streams genericiooptions.IOStreams, a analysis,
) (asker, error) {
	config, err := f.changes.toSchedulerConfig()
	if err != nil {
		return nil, err
	}
	asked.RecallsPods = f.has(recallsPods)
	asked.Shell = f.input.toShell()
	asked.Shell.Inputs = slices.Concat(asked.Shell.Inputs, f.manifests.repeated())
	asked.Shell.Source = slices.Concat(asked.Shell.Source, f.manifests.repeated(), f.changes.repeated())
	asked.Scope, err = f.toScope(args)
	if err != nil {
		return nil, err
	}
	f.changes.scenario.Manifests, err = f.manifests.read(ctx, f.input, streams)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, reader source.Reader) (*question.Question, *report.Report, error) {
		q := asked
		if err := q.Read(ctx, reader, f.toRequest(args, a)); err != nil {
			return nil, nil, err
		}
		stop := showProgress(streams.ErrOut, func() string { return "Working out the answer" })
		defer stop() // on a panic
		result, err := f.answer(ctx, &q, config, a)
		stop()
		if err == nil && len(q.Scope.Targets) == 0 {
			if problem := source.NoSuchNamespace(q.State, q.Scope.Namespace); problem != "" {
				warn(streams, problem)
			}
		}
		// Only the first answer of a watch writes beside its screen.
		streams.ErrOut = io.Discard
		return &q, result, err
	}, nil
}

func (f *questionFlags) answer(
	ctx context.Context, q *question.Question, config *scheduling.Config, a analysis,
) (_ *report.Report, err error) {
	if f.has(simulates) {
		err = q.Simulate(ctx, config, f.changes.scenario)
	} else {
		err = q.Store(ctx, f.changes.scenario.Manifests)
	}
	if err != nil {
		return nil, err
	}
	return a.answer(ctx, q)
}

func (f *questionFlags) toRequest(args []string, a analysis) question.Request {
	request := question.Request{
		Args: args, Scenario: f.changes.scenario, Files: f.manifests.given(), Needs: a.needs, Simulates: f.has(simulates),
		Ownership: f.has(followsOwners),
	}
	if f.aboutNodes {
		request.Args = lists.Except(args, whatif.NamesNodeGroup)
		request.NodeGroups = lists.Filter(args, whatif.NamesNodeGroup)
	}
	if !request.Simulates {
		request.Kinds = []*cluster.Kind{
			cluster.Service, cluster.PodDisruptionBudget, cluster.NetworkPolicy, cluster.HorizontalPodAutoscaler,
		}
	} else if f.has(coversServices) {
		request.Kinds = []*cluster.Kind{cluster.Service}
	}
	return request
}

func (f *questionFlags) toScope(args []string) (scope cluster.Scope, err error) {
	if len(args) > 0 && f.allNamespaces {
		return scope, errors.New("a target cannot be looked up across all namespaces; use -n instead of -A")
	}
	if f.selector != "" {
		if len(args) > 0 {
			return scope, errors.New("give either a target or -l, not both")
		}
		scope.Selector, err = labels.Parse(f.selector)
		if err != nil {
			return scope, fmt.Errorf("-l %s: %w", f.selector, err)
		}
	}
	if !f.allNamespaces && !f.aboutNodes {
		scope.Namespace, err = f.input.namespace()
	}
	return scope, err
}
