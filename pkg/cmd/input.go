package cmd

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/kubectl-placement/kubectl-placement/examples"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/live"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/saved"
)

// inputFlags holds what was typed to say where the cluster is.
type inputFlags struct {
	config   *genericclioptions.ConfigFlags
	snapshot string
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	f := addConnectionFlags(cmd)
	cmd.Flags().StringVar(&f.snapshot, "snapshot", "",
		"Read the cluster from this `file` or folder: a snapshot, kubectl's output, a support bundle or example:NAME.")
	return f
}

var commonConnectionFlags = []string{"kubeconfig", "context", "namespace", "as", "request-timeout"}

// addConnectionFlags adds all of kubectl's, but shows only the common ones in help.
func addConnectionFlags(cmd *cobra.Command) *inputFlags {
	f := &inputFlags{config: genericclioptions.NewConfigFlags(true)}
	flags := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	f.config.AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(commonConnectionFlags, flag.Name) })
	flags.Lookup("kubeconfig").Usage = "The kubeconfig file to use. kubectl's other connection flags work too."
	flags.Lookup("namespace").Usage = "The namespace to ask about."
	flags.Lookup("as").Usage = "The user or service account to act as."
	flags.Lookup("request-timeout").Usage = "The time limit of each request, such as 2m. With 0, a request ends once the server has been silent for 30s."
	flags.VarP(newVerbosity(), "v", "v", "Log to standard error at this level; 6 shows each request.")
	cmd.Flags().AddFlagSet(flags)
	return f
}

// verbosity is klog's -v. The Kubernetes libraries log nothing until it is set.
type verbosity struct{ klog.Level }

func newVerbosity() *verbosity {
	klog.SetLogger(klog.Logger{})
	return &verbosity{}
}

func (v *verbosity) Type() string { return "level" }

func (v *verbosity) Set(level string) error {
	if level != "0" {
		klog.ClearLogger()
	}
	return v.Level.Set(level)
}

// namespace is -n, or else the context's. A saved cluster needs no kubeconfig, and an example ignores it.
func (f *inputFlags) namespace() (string, error) {
	namespace, _, err := f.config.ToRawKubeConfigLoader().Namespace()
	switch _, isExample, _ := exampleFile(f.snapshot); {
	case isExample || f.snapshot != "" && namespace == "":
		return cmp.Or(*f.config.Namespace, metav1.NamespaceDefault), nil
	case clientcmd.IsEmptyConfig(err):
		return "", errNoKubeconfig
	}
	return namespace, err
}

func (f *inputFlags) toSaved(streams genericiooptions.IOStreams) (saved.Reader, error) {
	if file, isExample, err := exampleFile(f.snapshot); isExample {
		return saved.Reader{FS: examples.Files, Path: file}, err
	}
	return saved.Reader{Path: f.snapshot, Stdin: streams.In}, nil
}

func (f *inputFlags) toReader(streams genericiooptions.IOStreams) (source.Reader, error) {
	if f.snapshot != "" {
		files, err := f.toSaved(streams)
		return watchedReader{files, streams.ErrOut, func() string { return "Reading the saved cluster" }}, err
	}
	server, err := f.toLive()
	return watchedReader{server, streams.ErrOut, liveProgress(server)}, err
}

func (f *inputFlags) toLive() (*live.Reader, error) {
	config, err := f.toRESTConfig()
	if err != nil {
		return nil, err
	}
	home, err := f.namespace()
	return &live.Reader{Config: config, Home: home}, err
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
	if err != nil {
		return nil, err
	}
	for _, named := range raw.Clusters {
		if named.Server == config.Host {
			return config, nil
		}
	}
	return nil, errNoKubeconfig
}

func (f *inputFlags) toShell() kubectl.Shell {
	var shell kubectl.Shell
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" && (f.snapshot == "" || flag == "--context") {
				shell.Connection = append(shell.Connection, flag, value)
			}
		}
	}
	// These choose the cluster and the identity. Credentials are never printed.
	add("--kubeconfig", *f.config.KubeConfig)
	add("--context", *f.config.Context)
	add("--cluster", *f.config.ClusterName)
	add("--server", *f.config.APIServer)
	add("--user", *f.config.AuthInfoName)
	add("--as", *f.config.Impersonate)
	add("--as-group", *f.config.ImpersonateGroup...)
	if f.snapshot != "" {
		shell.Source = []string{"--snapshot", f.snapshot}
		shell.Inputs = shell.Source
	}
	return shell
}
