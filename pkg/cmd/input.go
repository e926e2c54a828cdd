package cmd

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-placement/kubectl-placement/examples"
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
		"Read the cluster from this file or folder: a saved snapshot, or kubectl's output; or example:NAME. No connection is made.")
	return f
}

// namespace is -n, or else the context's. A saved cluster has no context, so its default is "default".
func (f *inputFlags) namespace() (string, error) {
	if f.snapshot != "" {
		return cmp.Or(*f.config.Namespace, metav1.NamespaceDefault), nil
	}
	namespace, _, err := f.config.ToRawKubeConfigLoader().Namespace()
	if clientcmd.IsEmptyConfig(err) {
		return "", errNoKubeconfig
	}
	return namespace, err
}

func (f *inputFlags) toReader(streams genericiooptions.IOStreams) (source.Reader, error) {
	if file, isExample, err := exampleFile(f.snapshot); isExample {
		return source.Saved{FS: examples.Files, Path: file}, err
	}
	if f.snapshot != "" {
		return source.Saved{Path: f.snapshot, Stdin: streams.In}, nil
	}
	return f.toLive()
}

func (f *inputFlags) toLive() (*source.Live, error) {
	config, err := f.toRESTConfig()
	if err != nil {
		return nil, err
	}
	home, err := f.namespace()
	return &source.Live{Config: config, Home: home}, err
}

var errNoKubeconfig = errors.New("no kubeconfig names a cluster; set KUBECONFIG, or pass --kubeconfig or --snapshot")

// toRESTConfig refuses the server that kubectl falls back to, localhost:8080, unless something names it.
func (f *inputFlags) toRESTConfig() (*rest.Config, error) {
	config, err := f.config.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoKubeconfig
	}
	if err != nil || config.Host != clientcmd.ClusterDefaults.Server || *f.config.APIServer != "" {
		return config, err
	}
	raw, err := f.config.ToRawKubeConfigLoader().RawConfig()
	for _, named := range raw.Clusters {
		if named.Server == config.Host {
			return config, nil
		}
	}
	return nil, cmp.Or(err, errNoKubeconfig)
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
