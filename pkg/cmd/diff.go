package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diff"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
)

// diffFlags holds what was typed for diff.
type diffFlags struct {
	input  *inputFlags
	output *outputFlags
	// changes holds only --scheduler-config.
	changes changeFlags
}

func newDiff(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "diff BEFORE [AFTER]",
		GroupID: questions,
		Short:   "What got worse since a snapshot? Which change caused it?",
		Long: "Say what got worse and better between two saved clusters, or between one and the live cluster.\n\n" +
			"The changes behind it are listed in order of time. Each is undone in the simulator to see what it\n" +
			"caused. Routine changes, such as a pod that was replaced by an equal one, are left out.\n\n" +
			"Exit codes: 0 nothing got worse; 1 something did; 2 could not answer.",
		Example: `  # What has happened since this morning?
  kubectl placement diff morning.snapshot

  # For the review, as a page to share
  kubectl placement diff morning.snapshot incident.snapshot -o html > incident.html`,
	}
	f := &diffFlags{input: addConnectionFlags(cmd), output: addOutputFlags(cmd)}
	f.changes.addSchedulerConfigTo(cmd)
	cmd.Flags().Lookup("namespace").Usage = "Show only the effects in this namespace."
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, streams) }
	return cmd
}

func (f *diffFlags) run(ctx context.Context, args []string, streams genericiooptions.IOStreams) error {
	switch {
	case len(args) == 0 || len(args) > 2 || slices.Contains(args, ""):
		return errors.New("name one or two saved clusters: kubectl placement diff BEFORE [AFTER]")
	case len(args) == 2 && args[0] == "-" && args[1] == "-":
		return errors.New("only one of BEFORE and AFTER can be standard input")
	}
	out, err := f.output.toOutput(f.input, streams)
	if err != nil {
		return err
	}
	before, err := f.read(ctx, out, args[0], streams)
	if err != nil {
		return err
	}
	after, err := f.read(ctx, out, append(args, "")[1], streams)
	if err != nil {
		return err
	}
	if problem := source.NoSuchNamespace(after.State, after.Scope.Namespace); problem != "" {
		warn(streams, problem)
	}
	stop := showProgress(streams.ErrOut, func() string { return "Working out the answer" })
	defer stop() // on a panic
	result, err := diff.Ask(ctx, before, after)
	stop()
	if err != nil {
		return err
	}
	return out.print(out.complete(after, result))
}

// read reads a saved cluster, or with "" the live one.
func (f *diffFlags) read(
	ctx context.Context, out *output, file string, streams genericiooptions.IOStreams,
) (*question.Question, error) {
	config, err := f.changes.toSchedulerConfig()
	if err != nil {
		return nil, err
	}
	input := inputFlags{config: f.input.config, snapshot: file}
	reader, err := input.toReader(streams)
	if err != nil {
		return nil, err
	}
	q := out.question("diff")
	q.Brief = true
	q.Shell = input.toShell()
	q.Scope.Namespace = *input.config.Namespace
	q.Shell.Source = append(q.Shell.Source, f.changes.repeated()...)
	if err := q.Read(ctx, reader, question.Request{Needs: diff.Needs, Simulates: true}); err != nil {
		return nil, err
	}
	return &q, q.Simulate(ctx, config, question.Scenario{})
}
