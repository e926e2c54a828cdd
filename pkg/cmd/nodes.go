package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/nodes"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const nodesExamples = `  # How full is each pool, and which nodes could go?
  kubectl placement nodes

  # Only the nodes of one pool, with a row for each
  kubectl placement nodes -l karpenter.sh/nodepool=general -o wide

  # Why can one node not be removed?
  kubectl placement why node/worker-3`

// nodesAnalysis answers `nodes`, and `why` about the nodes that are named.
type nodesAnalysis struct{}

func newNodes(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "How full is each pool? Which nodes could be removed?",
		Long: "Show how full each pool is, whether it can lose a node, and which nodes are unhealthy or cordoned.\n" +
			"Find nodes that could be removed together: in a simulation, draining them only restarts pods.",
		Example:           nodesExamples,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("nodes takes no target; narrow it with -l, or ask `why node/NAME` or `why pool/NAME`")
			}
			return nil
		},
	}
	asks(cmd, streams, nodesAnalysis{}, simulates, watches)
	cmd.Flags().Lookup("selector").Usage = "Ask only about the nodes that match this label selector."
	cmd.Flags().Lookup("all-namespaces").Hidden = true
	return cmd
}

// analysisOf returns the command's own analysis, unless that covers nodes and the first target is one.
func (f *questionFlags) analysisOf(cmd *cobra.Command, args []string, own analysis) (analysis, error) {
	_, f.aboutNodes = own.(nodesAnalysis)
	if len(args) == 0 || !f.has(coversNodes) {
		return own, nil
	}
	typeName, _, _ := strings.Cut(args[0], "/")
	f.aboutNodes = source.KindTyped(typeName) == cluster.Node || whatif.NamesNodeGroup(args[0])
	if !f.aboutNodes {
		return own, nil
	}
	if len(args) == 1 && source.KindTyped(args[0]) == cluster.Node {
		return nil, errors.New("name a node as node/NAME, or run `kubectl placement nodes` to see them all")
	}
	for _, arg := range lists.Except(args, whatif.NamesNodeGroup) {
		if other, _, typed := strings.Cut(arg, "/"); typed && source.KindTyped(other) != cluster.Node {
			return nil, fmt.Errorf("%s is not a node; ask about nodes and other targets separately", arg)
		}
	}
	if cmd.Flags().Changed("node") {
		return nil, errors.New("--node checks a pod or a workload on a node; leave it out to ask about the node itself")
	}
	return nodesAnalysis{}, nil
}

func (nodesAnalysis) needs(string) []cluster.Need { return nodes.Needs() }

func (nodesAnalysis) answer(ctx context.Context, q *question.Question) (*report.Report, error) {
	if len(q.Scope.Targets) > 0 {
		return nodes.Why(ctx, q)
	}
	return nodes.List(ctx, q)
}
