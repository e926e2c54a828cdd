package why

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

const untolerated = "does not tolerate "

func (in *inspector) cordon(node *corev1.Node) obstacle {
	if _, drained := slices.BinarySearch(in.asker.Drained, node.Name); drained {
		return obstacle{kind: downObstacle, label: "drain", need: "takes no pods while it is drained"}
	}
	return obstacle{kind: cordonObstacle, label: "cordon", need: "cordoned, so it takes no new pods", brief: node.Name + " is cordoned", remedies: func(nodes []string) []remedy {
		uncordon := remedy{invasiveness: correctNode, summary: "uncordon " + phrase.Few(nodes), costs: []string{"only if the work that it was cordoned for is over"}}
		return []remedy{in.onNodes(uncordon, nodes, []string{"uncordon"}, nil, func(*corev1.Node) jsonObject {
			return jsonObject{"spec": jsonObject{"unschedulable": false}}
		})}
	}}
}

func (in *inspector) taints(node *corev1.Node) []obstacle {
	var found []obstacle
	// One key often comes with two effects.
	for _, same := range lists.Group(scheduling.BarringTaints(in.pod, node), func(t corev1.Taint) string { return t.Key }) {
		switch taint := same[0]; {
		case taint.Key == corev1.TaintNodeUnschedulable && node.Spec.Unschedulable:
			found = append(found, in.cordon(node))
		case taint.Key == corev1.TaintNodeUnreachable || taint.Key == corev1.TaintNodeNotReady:
			outage, _ := cluster.OutageOf(node)
			found = append(found, obstacle{kind: downObstacle, label: "node down", need: "tainted " + taint.Key, has: prefixed("down ", lasting(in.state, outage.Since))})
		case cluster.ReportsState(taint.Key):
			found = append(found, obstacle{kind: downObstacle, label: "node state", need: "tainted " + taint.ToString(), has: lasting(in.state, taintedSince(node, taint))})
		default:
			found = append(found, in.taint(node, same))
		}
	}
	return found
}

// taintedSince prefers the condition that a taint mirrors, such as DiskPressure for disk-pressure,
// because only NoExecute taints carry a time.
func taintedSince(node *corev1.Node, taint corev1.Taint) time.Time {
	for _, condition := range node.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && strings.EqualFold(string(condition.Type), strings.ReplaceAll(path.Base(taint.Key), "-", "")) {
			return condition.LastTransitionTime.Time
		}
	}
	return cmp.Or(taint.TimeAdded, &metav1.Time{}).Time
}

func taintWords(taints []corev1.Taint) []string {
	return lists.Map(taints, func(t corev1.Taint) string { return t.ToString() })
}

func (in *inspector) taint(node *corev1.Node, taints []corev1.Taint) obstacle {
	written := phrase.And(taintWords(taints))
	o := obstacle{kind: taintObstacle, label: "taint", need: untolerated + written}
	toleration := remedy{invasiveness: tolerate, summary: "tolerate " + written, costs: []string{"the taint may be there to keep such pods off"}}
	for _, taint := range taints {
		for _, t := range in.pod.Spec.Tolerations {
			if how := in.tolerationSlip(t, taint); how != "" && len(o.misses) == 0 {
				o.has, toleration.invasiveness, toleration.costs = "it tolerates "+tolerationWords(t), correctPod, nil
				o.misses = []nearMiss{{
					message: fmt.Sprintf("tolerates %s; %s has the taint %s: %s", tolerationWords(t), node.Name, taint.ToString(), how),
					remedy:  "Make the toleration match the taint.", near: cluster.RefOf(node),
				}}
			}
		}
	}
	toleration.editPod = func(spec *corev1.PodSpec) {
		for _, taint := range taints {
			t := corev1.Toleration{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
			if taint.Value == "" {
				t.Operator = corev1.TolerationOpExists
			}
			spec.Tolerations = append(spec.Tolerations, t)
		}
	}
	o.remedies = func(nodes []string) []remedy {
		if taints[0].Key == cluster.ControlPlaneRole || formerNames[taints[0].Key] == cluster.ControlPlaneRole {
			if len(o.misses) == 0 {
				toleration.invasiveness, toleration.costs = overwriteLabel+invasivenessStep, []string{"the pods would compete with the control plane"}
			}
			return []remedy{toleration}
		}
		untaint := remedy{
			invasiveness: removeTaint, summary: fmt.Sprintf("remove the taint %s from %s", written, phrase.Few(nodes)),
			costs: []string{"every other pod may then go there too"},
		}
		args := lists.Map(taintWords(taints), func(taint string) string { return taint + "-" })
		return []remedy{toleration, in.onNodes(untaint, nodes, []string{"taint", "node"}, args, func(node *corev1.Node) jsonObject {
			return jsonObject{"spec": jsonObject{"taints": lists.Filter(node.Spec.Taints, func(t corev1.Taint) bool {
				return !slices.ContainsFunc(taints, func(removed corev1.Taint) bool { return removed.MatchTaint(&t) })
			})}}
		})}
	}
	return o
}

func tolerationWords(t corev1.Toleration) string {
	return (&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString()
}

// tolerationSlip says how t would tolerate taint but for one slip, or returns "".
func (in *inspector) tolerationSlip(t corev1.Toleration, taint corev1.Taint) string {
	if t.Key == "" || cluster.ReportsState(t.Key) {
		return ""
	}
	tolerates := func(t corev1.Toleration, taint corev1.Taint) bool {
		return t.ToleratesTaint(klog.Background(), &taint, false)
	}
	withEffect, withValue, withKey := t, t, t
	withEffect.Effect, withValue.Value, withKey.Key = taint.Effect, taint.Value, taint.Key
	if tolerates(withEffect, taint) {
		return "only the effect differs"
	}
	// A toleration that fits some node's taint was meant for that one.
	if in.once("used "+t.String(), func() string {
		for node := range in.state.Nodes.All() {
			if slices.ContainsFunc(node.Spec.Taints, func(other corev1.Taint) bool { return tolerates(t, other) }) {
				return node.Name
			}
		}
		return ""
	}) != "" {
		return ""
	}
	if tolerates(withValue, taint) {
		return "only the value differs"
	}
	if tolerates(withKey, taint) {
		return keySlip(t.Key, taint.Key)
	}
	return ""
}
