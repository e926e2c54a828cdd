package why

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// invasiveness ranks remedies. Those of a fix add up.
type invasiveness int

const (
	correctNode invasiveness = (2 + iota) * invasivenessStep
	correctPod
	changeStrategy
	honorTaints
	deleteDeadNodes
	tolerate
	addLabel
	movePod
	relaxRule
	lowerRequest
	addNodes
	removeTaint
	leavePool
	relaxOthersRule
	overwriteLabel
)

// invasivenessStep separates the sorts of remedy. What lies between ranks the variants of one sort.
const invasivenessStep = 5

// remedy is one change that might help. It is a guess until a fix that holds it is proven.
type remedy struct {
	invasiveness invasiveness
	// summary is an order that starts in lower case, such as "uncordon n1".
	summary string
	costs   []string

	// editPod is set for a change to the pod. It is applied to the pod and to its template alike.
	editPod func(*corev1.PodSpec)

	// play is set for any other change, which either commands or newNodes carry out.
	play     func(context.Context, *whatif.World) error
	commands []string
	newNodes *report.AddNodes
	// edited is the workload whose template play changes, if it does.
	edited report.Ref
	// sketch, where set, stands in for a slow play while candidates are being sought.
	sketch func(context.Context, *whatif.World) error
}

func (r remedy) addsNodes() bool { return r.newNodes != nil }

// jsonObject is a merge patch's level. Its values are of any JSON type.
type jsonObject map[string]any

// onNodes makes a remedy of `kubectl VERB NODES ARGS`, which has the effect of patch on each node.
func (in *inspector) onNodes(r remedy, nodes, verb, args []string, patch func(*corev1.Node) jsonObject) remedy {
	r.commands = []string{in.asker.Shell.Command("", slices.Concat(verb, nodes, args)...)}
	r.play = func(_ context.Context, w *whatif.World) error {
		for _, name := range nodes {
			if err := patchNode(w, name, patch(w.State().Nodes.Get("", name))); err != nil {
				return err
			}
		}
		return nil
	}
	return r
}

func patchNode(w *whatif.World, name string, patch jsonObject) error {
	return w.Patch(cluster.Node.Ref("", name), types.MergePatchType, []byte(kubectl.JSON(patch)))
}

func setCordon(w *whatif.World, node string, cordoned bool) error {
	return patchNode(w, node, jsonObject{"spec": jsonObject{"unschedulable": cordoned}})
}

func deleting(objects ...report.Ref) func(context.Context, *whatif.World) error {
	return func(_ context.Context, w *whatif.World) error {
		for _, ref := range objects {
			w.Delete(ref)
		}
		return nil
	}
}

func summaries(remedies []remedy) string {
	parts := lists.Map(remedies, func(r remedy) string { return r.summary })
	if len(parts) > 1 {
		parts[len(parts)-2] += ","
	}
	return phrase.Capital(phrase.And(parts))
}
