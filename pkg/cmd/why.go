package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/why"
)

type whyAnalysis struct {
	node string
}

func newWhy(streams genericiooptions.IOStreams) *cobra.Command {
	a := &whyAnalysis{}
	cmd := &cobra.Command{
		Use:   "why [POD | TYPE/NAME ...]",
		Short: "Say why a pod is Pending or is on its node, and what would fix it",
		Long: `Say why a pod is Pending or is on its node, and what would fix it.

Every filter of the real scheduler is run on every node, so every reason is shown. A fix is
offered only if the scheduler then places the pods. With no target, every missing replica of the
namespace is triaged, and one plan is made for all waiting pods.`,
		Example: `  # Why does this pod wait, or why is it on its node?
  kubectl placement why web-5d8f7c9b6-x2k4p -n shop

  # What keeps it off one node?
  kubectl placement why web-5d8f7c9b6-x2k4p -n shop --node worker-3

  # What is missing in the whole cluster, and what is the plan?
  kubectl placement why -A

  # Would 20 replicas fit? Would these manifests? Can this node be drained now?
  kubectl placement why deploy/web -n shop --replicas 20
  kubectl placement why -f k8s/
  kubectl placement why -A --drain node/worker-3`,
	}
	cmd.Flags().StringVar(&a.node, "node", "", "Show one `node` in full: every check, and its scores beside the winner's.")
	return asks(cmd, streams, a, simulates, takesReplicas)
}

func (*whyAnalysis) needs(namespace string) []cluster.Need { return why.Needs(namespace) }

func (a *whyAnalysis) answer(ctx context.Context, q question) (answer, error) {
	result, err := why.Ask(ctx, why.Question{
		World: q.world, Supposing: q.supposing(), Gone: q.gone(), Drained: q.drained, Scope: q.scope, Node: a.node, Shell: q.shell,
	})
	if err != nil {
		return answer{}, err
	}
	return answer{report: result.Report, finish: result.Finish, render: func(page *render.Page) { render.Why(page, result) }}, nil
}

// supposing words the changes that the question makes to the cluster, or returns "".
func (q *question) supposing() string {
	var parts []string
	if len(q.manifests) > 0 {
		parts = append(parts, "once applied")
	}
	if len(q.added) > 0 {
		parts = append(parts, "with "+phrase.Count(len(q.added), "more node"))
	}
	if parts = append(parts, q.losses()...); q.changed && len(parts) == 0 {
		return "once scaled"
	}
	return strings.Join(parts, ", ")
}

// gone returns the bare pods in scope that lost or drained nodes take with them.
func (q *question) gone() []*corev1.Pod {
	if len(q.lost)+len(q.drained) == 0 || len(q.scope.Targets) > 0 {
		return nil
	}
	return lists.Filter(q.before.Pods.In(q.scope.Namespace), func(pod *corev1.Pod) bool {
		return metav1.GetControllerOfNoCopy(pod) == nil && cluster.Active(pod) && q.scope.Selects(pod.Labels) && q.state.Pods.Get(pod.Namespace, pod.Name) == nil
	})
}
