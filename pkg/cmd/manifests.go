package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/live"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/manifests"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

const serverDryRun = "server"

// manifestFlags holds what was typed about manifests to suppose applied.
type manifestFlags struct {
	files  resource.FilenameOptions
	dryRun string
	chart  string
}

func (f *manifestFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&f.files.Filenames, "filename", "f", nil,
		"Answer as if this `file` or folder of manifests, or - for standard input, were applied. Nothing is applied.")
	flags.BoolVarP(&f.files.Recursive, "recursive", "R", false, "With -f, read the folders below too.")
	flags.StringVarP(&f.files.Kustomize, "kustomize", "k", "", "Like -f, for a `folder` with a kustomization.")
	flags.StringVar(&f.dryRun, "dry-run", "none",
		"With -f, \"server\" sends the manifests to the API server as a dry run, so that its webhooks run.")
}

func (f *manifestFlags) given() bool { return len(f.files.Filenames) > 0 || f.files.Kustomize != "" }

func (f *manifestFlags) check(input *inputFlags) error {
	switch {
	case f.files.Kustomize != "" && (len(f.files.Filenames) > 0 || f.files.Recursive):
		return errors.New("-k cannot be combined with -f or -R")
	case f.dryRun == serverDryRun && !f.given():
		return errors.New("--dry-run=server needs manifests; give -f or -k")
	case f.dryRun == serverDryRun && input.snapshot != "":
		return errors.New("--dry-run=server needs a connection, so it cannot be combined with --snapshot")
	case input.snapshot == "-" && slices.Contains(f.files.Filenames, "-"):
		return errors.New("only one of -f and --snapshot can read standard input")
	}
	return checkChoice("--dry-run", f.dryRun, []string{"none", "client", serverDryRun})
}

// read returns the manifests, with the server's verdicts if it is to be asked.
func (f *manifestFlags) read(
	ctx context.Context, input *inputFlags, streams genericiooptions.IOStreams,
) ([]cluster.Manifest, error) {
	if err := f.check(input); err != nil || !f.given() {
		return nil, err
	}
	namespace, err := input.namespace()
	if err != nil {
		return nil, err
	}
	objects, err := manifests.Files{
		FilenameOptions: f.files, Stdin: streams.In, Namespace: namespace, Chart: f.chart,
		Warn: func(text string) { warn(streams, text) },
	}.Read()
	if err != nil || f.dryRun != serverDryRun {
		return objects, err
	}
	config, err := input.toRESTConfig()
	if err != nil {
		return nil, err
	}
	return objects, live.AskServer(ctx, config, objects, workload.SamplePod)
}

// repeated returns the flags that make a follow-up question suppose the same.
func (f *manifestFlags) repeated() []string {
	words := each("-f", f.files.Filenames)
	if f.files.Kustomize != "" {
		words = []string{"-k", f.files.Kustomize}
	}
	if f.files.Recursive {
		words = append(words, "-R")
	}
	if f.dryRun == serverDryRun {
		words = append(words, "--dry-run=server")
	}
	return words
}
