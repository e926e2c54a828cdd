package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/ownership"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func newWhoOwns(streams genericiooptions.IOStreams) *cobra.Command {
	return asks(&cobra.Command{
		Use:   "who-owns [TYPE/NAME ...]",
		Short: "Who controls it, and what is deleted with it? Do selectors conflict?",
		Long: "Show who controls an object, who sets its replicas and template, and what else selects its pods.\n" +
			"Show what deleting it would take with it, and for one that is being deleted, what holds it.\n" +
			"Without a target, audit the namespace for conflicts between selectors and between writers.",
		PreRunE: lookInsideNamespace,
		Example: `  # Who controls this pod, and will it come back if I delete it?
  kubectl placement who-owns pod/web-6889768d47-4x47f -n shop

  # Which pods are behind this Service, and are they all of one workload?
  kubectl placement who-owns svc/web -n shop

  # Who keeps changing its replicas, and which data would go with it?
  kubectl placement who-owns sts/db -n shop

  # Find every conflict in the cluster
  kubectl placement who-owns -A

  # Before applying a chart: would it adopt or release pods, or change a selector?
  helm template shop ./chart | kubectl placement who-owns -n shop -f - --fail-on warning`,
	}, streams, whoOwns{}, followsOwners)
}

// lookInsideNamespace asks a question about ns/NAME in that namespace, where all that holds it is.
func lookInsideNamespace(cmd *cobra.Command, args []string) error {
	word, name, named := strings.Cut(strings.Join(args, "/"), "/")
	if !named || source.KindTyped(word) != cluster.Namespace || strings.Contains(name, "/") {
		return nil
	}
	return cmd.Flags().Set("namespace", name)
}

type whoOwns struct{}

func (whoOwns) needs(namespace string) []cluster.Need { return ownership.Needs(namespace) }

func (whoOwns) answer(ctx context.Context, q *question.Question) (*report.Report, error) {
	return ownership.Ask(ctx, q)
}
