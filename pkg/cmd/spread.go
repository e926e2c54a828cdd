package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/spread"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const spreadExamples = `  # Where a Service's pods are, and what losing a zone or a node would do
  kubectl placement spread svc/web -n shop

  # Every Service and workload of the cluster, most exposed first
  kubectl placement spread -A

  # Count by another node label as well
  kubectl placement spread sts/postgres --by example.com/rack

  # What is left if a zone is lost, with all of its pods competing for room
  kubectl placement spread -A --without topology.kubernetes.io/zone=eu-west-1a

  # Is it still spread after a scale-in?
  kubectl placement spread deploy/web --replicas 3

  # Can this node be drained now?
  kubectl placement spread -A --drain node/worker-3

  # Check manifests before they are applied, and fail on a warning
  kubectl placement spread -f web.yaml --fail-on warning

  # Try it without a cluster
  kubectl placement spread svc/catalogue --snapshot example:zone-at-risk`

type spreadAnalysis struct {
	by []string
}

func newSpread(streams genericiooptions.IOStreams) *cobra.Command {
	a := &spreadAnalysis{}
	cmd := &cobra.Command{
		Use:   "spread [TYPE/NAME ...]",
		Short: "How are a Service's pods spread? What would losing a zone do?",
		Long: "Show where the pods of a Service or workload are, by zone and node, and what spreads them.\n" +
			"For each zone and node: what is lost with it, whether the replacements fit, and whether\n" +
			"budgets let it drain. Where the spread is uneven: the evictions that would even it out.\n\n" +
			"Without a target, list every Service and workload, most exposed first.",
		Example: spreadExamples,
	}
	cmd.Flags().StringSliceVar(&a.by, "by", nil, "Node `labels` to count by, in addition to zone and node.")
	return asks(cmd, streams, a, simulates, coversServices, takesReplicas, watches)
}

func (*spreadAnalysis) needs(namespace string) []cluster.Need { return spread.Needs(namespace) }

func (a *spreadAnalysis) answer(ctx context.Context, q *question.Question) (*report.Report, error) {
	return spread.Ask(ctx, q, a.by)
}
