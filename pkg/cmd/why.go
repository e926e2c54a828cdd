package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/why"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

type whyAnalysis struct {
	node string
}

func newWhy(streams genericiooptions.IOStreams) *cobra.Command {
	a := &whyAnalysis{}
	cmd := &cobra.Command{
		Use:   "why [[NAMESPACE/]POD | TYPE/NAME ... | node/NAME]",
		Short: "Why is a pod Pending, or on that node? What would fix it?",
		Long: `Say why a pod is Pending or is on its node, and what would fix it.

Every filter of the real scheduler is run on every node, so every reason is shown. A fix is
offered only if the scheduler then places the pods. With no target, it lists all that is wrong in
the namespace, and makes one plan for all waiting pods. For a node, it says whether the node can be
drained or removed, and where each pod would go.

For an autoscaler, budget, claim, quota, Ingress or route, it explains the pods behind it. For a pod
that has gone, it says what ended the pod, and how its workload is doing.`,
		Example: `  # Why does this pod wait, or why is it on its node? What keeps it off one node?
  kubectl placement why web-5d8f7c9b6-x2k4p -n shop
  kubectl placement why web-5d8f7c9b6-x2k4p -n shop --node worker-3

  # Start from what an alert names
  kubectl placement why shop/web-5d8f7c9b6-x2k4p
  kubectl placement why ingress/front -n shop

  # What is missing in the whole cluster, and what is the plan?
  kubectl placement why -A

  # Can this node be removed? Would an upgrade of its pool finish?
  kubectl placement why node/worker-3
  kubectl placement why -A --upgrade pool=general --surge 2

  # Would 20 replicas fit? Would these manifests? Can this node be drained now?
  kubectl placement why deploy/web -n shop --replicas 20
  kubectl placement why -f k8s/
  kubectl placement why -A --drain node/worker-3

  # How many more fit? Can we lose a zone at peak? Can we move to larger nodes?
  kubectl placement why deploy/web -n shop --replicas max
  kubectl placement why -A --peak --without zone/eu-west-1a
  kubectl placement why -A --drain pool/general --add-nodes pool/general=5,cpu=8,memory=32Gi

  # Try it with no cluster
  kubectl placement why deploy/storefront -n shop --snapshot example:zone-outage`,
	}
	cmd.Flags().StringVar(&a.node, "node", "", "Show one `node` in full: every check, and its scores beside those of the pod's own node.")
	return asks(cmd, streams, a, simulates, coversNodes, recallsPods, takesReplicas, watches, waits)
}

func (*whyAnalysis) needs(namespace string) []cluster.Need { return why.Needs(namespace) }

func (a *whyAnalysis) answer(ctx context.Context, q *question.Question) (*report.Report, error) {
	if err := q.SampleUsage(ctx); err != nil {
		return nil, err
	}
	return why.Ask(ctx, q, a.node)
}
