package cmd

import (
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
)

// inputFlags holds what was typed to say where the cluster is.
type inputFlags struct {
	config   *genericclioptions.ConfigFlags
	snapshot string
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	f := &inputFlags{config: genericclioptions.NewConfigFlags(true)}
	f.config.AddFlags(cmd.Flags())
	cmd.Flags().StringVar(&f.snapshot, "snapshot", "",
		"Read the cluster from this file or folder: a saved snapshot, or kubectl's output. No connection is made.")
	return f
}

func (f *inputFlags) namespace() (string, error) {
	namespace, _, err := f.config.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

func (f *inputFlags) toReader(_ genericiooptions.IOStreams) (source.Reader, error) {
	return nil, errors.ErrUnsupported
}

func (f *inputFlags) toShell() kubectl.Shell {
	var shell kubectl.Shell
	if *f.config.KubeConfig != "" && f.snapshot == "" {
		shell.Connection = append(shell.Connection, "--kubeconfig", *f.config.KubeConfig)
	}
	if *f.config.Context != "" {
		shell.Connection = append(shell.Connection, "--context", *f.config.Context)
	}
	if f.snapshot != "" {
		shell.Source = []string{"--snapshot", f.snapshot}
	}
	return shell
}
