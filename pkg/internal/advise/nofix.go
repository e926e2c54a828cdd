package advise

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// The remedies that people try first.
const (
	moreNodes          = "more nodes alone"
	cordoningDownNodes = "cordoning the dead nodes"
)

func whyNoFix(state *cluster.State, g *group) string {
	return cmp.Or(g.Inspector.WhatToCreate(), serviceToChange(state, g), "no safe fix: "+reasonForNoFix(state, g))
}

// serviceToChange is for a pod whose host port is taken, and is a port of the Service that the pod is made from.
func serviceToChange(state *cluster.State, g *group) string {
	service := obstacle.ServiceBehind(state, g.Pods[0])
	taken := func(cause report.Cause) bool { return cause.Reason == report.ReasonHostPortTaken }
	if service == (report.Ref{}) || !slices.ContainsFunc(g.Causes(), taken) {
		return ""
	}
	return fmt.Sprintf("give %s other ports, or free the ones that are taken: a controller makes the pod from that Service, "+
		"and would undo a change to %s", phrase.ShortFrom(g.rootOwner.Namespace, service), phrase.Short(g.rootOwner))
}

func reasonForNoFix(state *cluster.State, g *group) string {
	working := g.NodesWhere(func(node obstacle.RejectedNode) bool { return !node.Has(obstacle.NodeState) })
	spec := cluster.SpecOf(state.Get(g.rootOwner))
	switch volume := g.VolumeProblem() != ""; {
	case state.Nodes.Len() == 0:
		return "the cluster has no nodes"
	case volume && len(g.DownNodes) > 0:
		return "its disk can be reached only from nodes that are down; bring one back, or restore the data to a new volume"
	case volume:
		return "its volume is not available, and you must decide which data the pod gets"
	case len(g.Rejected) == 0:
		return "ask about " + phrase.Short(g.rootOwner) + " alone to search for one"
	case g.Refusal() != nil:
		return "no change to nodes helps against " + g.Refusal().Name + ": " + g.Refusal().Evidence().String()
	case len(g.UnfitNodes) > 0:
		return "it waits for " + phrase.Few(g.UnfitNodes) + " to be able to run pods, and a new node like that may have the same fault"
	case len(working) == 0:
		return "every node that could take it is down or unhealthy; the taints are only a symptom"
	case setAtAdmission(state, g) != "":
		return setAtAdmission(state, g)
	case g.TooLarge().Unoffered():
		return "it " + g.TooLarge().String() + "; add such a node, or make a node that has this resource advertise it"
	case cluster.DaemonSet.Is(g.rootOwner) && !g.Rejected[0][0].Has(obstacle.Taint, obstacle.Volume):
		return fmt.Sprintf("a DaemonSet's pod can run only on its own node, and the pods in its way on %s "+
			"have no controller or nowhere else to go", g.Rejected[0][0].Name())
	case spec.Makes == cluster.ReplicaSet && !spec.Update.Automatic:
		return phrase.Short(g.rootOwner) + " is paused, so a change to its template would reach no pod; resume it, and ask again"
	case !editable(state, g.rootOwner):
		return fmt.Sprintf("no change to nodes places it, and its pods are defined by %s, "+
			"which you must change yourself", phrase.Short(definer(state, g.rootOwner)))
	}
	return "no simulated change helps, so it stays blocked by " + phrase.And(obstacle.Names(g.Rejected[0][0].Obstacles))
}

// setAtAdmission names what keeps the pods off the nearest node, if no change to their template can touch it.
func setAtAdmission(state *cluster.State, g *group) string {
	pod := g.Pods[0]
	for _, o := range g.Rejected[0][0].Obstacles {
		if shortage, short := o.Values.(obstacle.Shortage); short {
			if override, found := admission.OverrideOf(state, pod, shortage.Resource); found {
				return fmt.Sprintf("its %s request is set by %s, which overrides the template; lower it there, or add a larger node",
					shortage.Resource, override.Setter())
			}
		}
		for _, key := range admission.AddedSelectors(state, pod) {
			if o.Class == obstacle.Labels && o.Node.Labels[key] != pod.Spec.NodeSelector[key] {
				return fmt.Sprintf("its nodeSelector %s is not in its template; admission adds it, so change it in "+
					"the webhook, policy, RuntimeClass or namespace that sets it", key)
			}
		}
	}
	return ""
}

// definer is top, or the controller that it names and that is gone or was not read.
func definer(state *cluster.State, rootOwner report.Ref) report.Ref {
	if obj := state.Get(rootOwner); obj != nil && metav1.GetControllerOfNoCopy(obj) != nil {
		return state.ControllerRef(obj)
	}
	return rootOwner
}

// WouldNotHelp simulates the remedies that people try first, and names those that place none of the pods.
func (a *Adviser) WouldNotHelp(ctx context.Context, d *diagnose.Diagnosis) ([]string, error) {
	g := a.group(d)
	if !g.searched {
		return nil, nil
	}
	eval, err := a.newEvaluator(ctx, g)
	if err != nil {
		return nil, err
	}
	nodesAlone := func(c candidate) bool { return c.has(obstacle.AddNodes) && len(c.remedies) == 1 }
	var tried []string
	if !slices.ContainsFunc(g.candidates, nodesAlone) && moreNodesFail(ctx, eval) {
		tried = append(tried, moreNodes)
	}
	if cordonFails(ctx, eval) {
		tried = append(tried, cordoningDownNodes)
	}
	if len(g.Suitable()) > 0 {
		tried = append(tried, "preemption ("+g.Decision.NoPreemption+")")
	}
	return tried, nil
}

// moreNodesFail reports whether one more node of every kind was tried, and placed no pod.
func moreNodesFail(ctx context.Context, eval *evaluator) bool {
	var shapes []action.AddNodes
	for _, g := range eval.groups {
		if g.models.cutShort {
			return false
		}
		shapes = lists.Distinct(shapes, g.models.shapes(ctx, eval.probes, g.Pods[0]))
	}
	return len(shapes) > 0 && eval.try(ctx, withNodes(nil, shapes, 1)).places == 0
}

// cordonFails reports whether there are dead nodes, and a cordon on them placed no pod.
func cordonFails(ctx context.Context, eval *evaluator) bool {
	nodes := lists.Distinct(lists.FlatMap(eval.groups, func(g *group) []*corev1.Node { return g.DownNodes }))
	down := lists.Distinct(cluster.Names(lists.Except(nodes, diagnose.Unfit)))
	return len(down) > 0 && eval.try(ctx, []step{{Action: action.Cordon(down)}}).places == 0
}
