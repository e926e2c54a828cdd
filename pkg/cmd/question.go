package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// analysis is the part of a command that is its own.
type analysis interface {
	// needs lists what must be read for a question about namespace, or with "" about all of them.
	needs(namespace string) []cluster.Need
	answer(ctx context.Context, q question) (answer, error)
}

// question is a checked command line and the cluster that it is about.
type question struct {
	state *cluster.State
	scope cluster.Scope
	shell kubectl.Shell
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
	allNamespaces bool
	selector      string
}

// asks gives cmd the flags that all three questions share, and makes it run a.
func asks(cmd *cobra.Command, streams genericiooptions.IOStreams, a analysis) *cobra.Command {
	f := &questionFlags{input: addInputFlags(cmd), output: addOutputFlags(cmd)}
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Ask about every namespace.")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Ask only about the pods that match this label selector.")
	cmd.Long += "\n\n" + exitCodesHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, streams, a) }
	return cmd
}

func (f *questionFlags) run(ctx context.Context, args []string, streams genericiooptions.IOStreams, a analysis) error {
	out, err := f.output.toOutput(streams)
	if err != nil {
		return err
	}
	scope, err := f.toScope(args)
	if err != nil {
		return err
	}
	reader, err := f.input.toReader(streams)
	if err != nil {
		return err
	}
	needs := a.needs(scope.Namespace)
	state, targets, err := reader.Read(ctx, source.Request{Args: args, Namespace: scope.Namespace, Needs: needs})
	if err != nil {
		return err
	}
	scope.Targets = targets
	result, err := a.answer(ctx, question{state: state, scope: scope, shell: f.input.toShell()})
	if err != nil {
		return err
	}
	result.report.Gaps = append(state.GapsFor(needs), result.report.Gaps...)
	return out.print(result, state)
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
