package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/redact"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/saved"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func newSnapshot(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot FILE",
		Short: "Save the cluster to a file, to ask about it later or elsewhere",
		Long: "Save what the other commands read, for all namespaces, in one compressed file that only you can\n" +
			"read. It holds no Secrets, ConfigMaps, environment values, commands or arguments.\n" +
			"FILE may be - for standard output. An existing file is replaced only if it is a snapshot.\n\n" +
			"Exit codes: 0 saved; 2 nothing was saved.",
		Example: `  # Keep the cluster as it is during an incident
  kubectl placement snapshot incident.snapshot

  # Ask about it afterwards, with no connection
  kubectl placement why -A --snapshot incident.snapshot

  # For a vendor or another team: one namespace, and of the others only the room that they take
  kubectl placement snapshot shop.snapshot --only shop`,
	}
	input := addInputFlags(cmd)
	only := cmd.Flags().String("only", "", "Save this `namespace` in full, and leave out the names, labels and text of all others.")
	cmd.Flags().Lookup("namespace").Usage = "The namespace to try if you may not read all. To save only one, use --only."
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("name one file to write: kubectl placement snapshot FILE")
		}
		if cmd.Flags().Changed("only") && *only == "" {
			return errors.New("--only needs the name of a namespace")
		}
		return saveSnapshot(cmd.Context(), input, args[0], *only, streams)
	}
	return cmd
}

func saveSnapshot(
	ctx context.Context, input *inputFlags, file, only string, streams genericiooptions.IOStreams,
) error {
	if isInput(file, input, streams.In) {
		return fmt.Errorf("cannot write %s: it is the file that --snapshot reads; choose another name", file)
	}
	write, err := writerTo(file, streams.Out)
	if err != nil {
		return err
	}
	snapshot, err := readEverything(ctx, input, streams)
	if err != nil {
		return err
	}
	gaps := snapshot.Gaps()
	if only != "" {
		snapshot, err = narrow(snapshot, only, streams)
		if err != nil {
			return err
		}
	}
	var content bytes.Buffer
	if err := saved.Encode(&content, snapshot); err != nil {
		return err
	}
	if err := write(content.Bytes()); err != nil {
		return err
	}
	warnOfGaps(streams, gaps)
	if asked := *input.config.Namespace; asked != "" && only == "" {
		warn(streams, fmt.Sprintf("-n %s does not narrow a snapshot: it holds every namespace that could be read. "+
			"To save one namespace, use --only %[1]s.", asked))
	}
	if file == "-" {
		return nil
	}
	_, err = fmt.Fprintf(streams.Out, "Saved %s and %s to %s (%d KiB).\n",
		phrase.Count(snapshot.State.Nodes.Len(), "node"),
		phrase.Count(snapshot.State.Pods.Len(), "pod"), render.Printable(file), (content.Len()+1023)/1024)
	return err
}

// warnOfGaps gives one line to all that the user may not read, and one to each other reason.
func warnOfGaps(streams genericiooptions.IOStreams, gaps []report.Gap) {
	if forbidden := render.ForbiddenWords(gaps); forbidden != "" {
		warn(streams, forbidden+" The snapshot holds what you may read.")
		gaps = lists.Except(gaps, func(gap report.Gap) bool { return gap.Forbidden })
	}
	for _, alike := range lists.Group(gaps, func(gap report.Gap) string { return gap.Message }) {
		subjects := lists.Map(alike, func(gap report.Gap) string { return gap.Subject })
		warn(streams, phrase.And(subjects)+": "+alike[0].Message)
	}
}

// isInput reports whether file is the one that is read, under any name. Saving may keep less than it holds.
func isInput(file string, input *inputFlags, stdin io.Reader) bool {
	written, err := os.Stat(file)
	if err != nil || file == "-" {
		return false
	}
	read, err := os.Stat(input.snapshot)
	if redirected, isFile := stdin.(*os.File); isFile && input.snapshot == "-" {
		read, err = redirected.Stat()
	}
	return err == nil && os.SameFile(read, written)
}

func readEverything(
	ctx context.Context, input *inputFlags, streams genericiooptions.IOStreams,
) (*source.Snapshot, error) {
	if input.snapshot != "" {
		files, err := input.toSaved(streams)
		if err != nil {
			return nil, err
		}
		return files.Snapshot(ctx)
	}
	server, err := input.toLive()
	if err != nil {
		return nil, err
	}
	defer showProgress(streams.ErrOut, liveProgress(server))()
	return server.Snapshot(ctx)
}

func narrow(whole *source.Snapshot, namespace string, streams genericiooptions.IOStreams) (*source.Snapshot, error) {
	if problem := source.NoSuchNamespace(whole.State, namespace); problem != "" {
		return nil, errors.New("--only: " + problem)
	}
	if !whole.State.Knows(cluster.Pod, namespace) {
		return nil, fmt.Errorf("--only %s: its pods are not known: %s", namespace,
			whole.State.GapIn(cluster.Pod).Message)
	}
	narrowed, left := redact.Only(whole, namespace)
	if len(left.Objects) > 0 {
		warn(streams, fmt.Sprintf("the snapshot still names %s %s, in %s; answers depend on those names, labels or messages",
			phrase.Agree(len(left.Namespaces), "namespace", "namespaces"), phrase.Few(left.Namespaces),
			phrase.Few(phrase.Shorts(left.Objects))))
	}
	return narrowed, nil
}

func writerTo(file string, stdout io.Writer) (func([]byte) error, error) {
	if file != "-" {
		destination, err := saved.NewDestination(file)
		return destination.Write, err
	}
	if printers.IsTerminal(stdout) {
		return nil, errors.New("a snapshot is not text; name a file, or redirect standard output")
	}
	return func(content []byte) error {
		_, err := stdout.Write(content)
		return err
	}, nil
}
