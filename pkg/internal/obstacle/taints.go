package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

type (
	// Cordoned is a node that takes no new pods.
	Cordoned struct{}
	// Drained is a node that a what-if drains.
	Drained struct{}
)

func cordonObstacles(in *Inspector, node *corev1.Node, _ scheduling.Rejection) []Obstacle {
	if _, drained := slices.BinarySearch(in.drained, node.Name); drained {
		return []Obstacle{{Values: Drained{}, Class: NodeState, Name: "drain", Cause: report.Cause{Reason: report.ReasonDrained}}}
	}
	return []Obstacle{{
		Values: Cordoned{}, Class: Cordon, Name: "cordon", Cause: report.Cause{Reason: report.ReasonCordoned}, variant: faultOf(node),
	}}
}

// faultOf writes the first condition by which a ready node reports a problem, or returns "".
func faultOf(node *corev1.Node) string {
	problems := status.Problems(node)
	if len(problems) == 0 || cluster.Down(node) {
		return ""
	}
	return fmt.Sprintf("%s=%s", problems[0].Type, problems[0].Status)
}

func (Drained) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{Need: "takes no pods while it is drained"}
}

func (Cordoned) evidence(_ *Inspector, node *corev1.Node) Evidence {
	fault := phrase.Prefixed(", and reports ", faultOf(node))
	return Evidence{Need: "cordoned, so it takes no new pods" + fault, Brief: node.Name + " is cordoned" + fault}
}

func (Cordoned) remedies(_ *Inspector, node *corev1.Node, nodes []string) []Remedy {
	// The fault is likely to be why it was cordoned, and no filter would keep the pods from it.
	if faultOf(node) != "" {
		return nil
	}
	return []Remedy{{
		Kind: CorrectNode, Summary: "uncordon " + phrase.Few(nodes), Action: action.Uncordon(nodes),
		Costs: []string{"only if the reason for the cordon is over"},
	}}
}

type (
	// NodeDown is a node with a taint that mirrors its Ready condition.
	NodeDown corev1.Taint
	// StateTaint is any other taint that reports a node's state.
	StateTaint corev1.Taint
)

func (t NodeDown) evidence(in *Inspector, node *corev1.Node) Evidence {
	outage, _ := cluster.OutageOf(node)
	e := Evidence{Need: "tainted " + t.Key, Predicate: phrase.Prefixed("down ", phrase.Lasting(in.state.Now, outage.Since))}
	e.Offer = ageKey(in, outage.Since) + status.KubeletSays(node)
	if says := status.KubeletSays(node); says != "" {
		e.Predicate = status.IsDown(in.state, node)
		e.Brief = node.Name + " is not ready; " + says
	}
	return e
}

func (t StateTaint) evidence(in *Inspector, node *corev1.Node) Evidence {
	// Only NoExecute taints carry a time. The condition that a taint mirrors, such as DiskPressure, always does.
	since := cmp.Or(t.TimeAdded, &metav1.Time{}).Time
	for _, c := range node.Status.Conditions {
		if c.Status == corev1.ConditionTrue && strings.EqualFold(string(c.Type), strings.ReplaceAll(path.Base(t.Key), "-", "")) {
			since = c.LastTransitionTime.Time
		}
	}
	e := Evidence{Need: "tainted " + (*corev1.Taint)(&t).ToString(), Predicate: phrase.Lasting(in.state.Now, since), Offer: ageKey(in, since)}
	if startup, is := provider.Startup(t.Key); is {
		e.Brief = fmt.Sprintf("%s keeps the start-up taint %s, which is removed by %s", node.Name, t.Key, startup.Remover)
	}
	return e
}

// Untolerated is the taints of one key that set a node aside. Near is a toleration that was meant for them, or nil.
type Untolerated struct {
	Taints []corev1.Taint
	Near   *corev1.Toleration
}

func taintObstacles(in *Inspector, node *corev1.Node, rejection scheduling.Rejection) (found []Obstacle) {
	// One key often comes with two effects.
	for _, same := range lists.Group(scheduling.BarringTaints(in.Pod, node), func(t corev1.Taint) string { return t.Key }) {
		switch taint := same[0]; {
		case taint.Key == corev1.TaintNodeUnschedulable && node.Spec.Unschedulable:
			found = append(found, cordonObstacles(in, node, rejection)...)
		case taint.Key == corev1.TaintNodeUnreachable || taint.Key == corev1.TaintNodeNotReady:
			o := Obstacle{Values: NodeDown(taint), Class: NodeState, Name: "node down", variant: taint.Key}
			o.Cause.Reason = report.ReasonNodeDown
			if status.KubeletSays(node) != "" {
				o.Name = "node not ready"
				o.Cause.Reason = report.ReasonNodeNotReady
			}
			found = append(found, o)
		case provider.ReportsState(taint.Key):
			found = append(found, Obstacle{
				Values: StateTaint(taint), Class: NodeState, Name: "node state",
				Cause: report.ReasonNodeState.Of(taint.Key), variant: taint.ToString(),
			})
		default:
			found = append(found, untolerated(in, node, same))
		}
	}
	return found
}

func untolerated(in *Inspector, node *corev1.Node, taints []corev1.Taint) Obstacle {
	o := Obstacle{
		Values: Untolerated{Taints: taints}, Class: Taint, Name: "taint",
		Cause: report.ReasonUntoleratedTaint.Of(taints[0].Key), variant: TaintWords(taints),
	}
	for _, taint := range taints {
		for _, t := range in.Pod.Spec.Tolerations {
			if how := tolerationTypo(in, t, taint); how != "" {
				o.Values = Untolerated{taints, &t}
				o.NearMisses = typoOn(node, "tolerates "+tolerationWords(t), "has the taint "+taint.ToString(), how,
					"Make the toleration match the taint.")
				return o
			}
		}
	}
	return o
}

func (u Untolerated) String() string { return TaintWords(u.Taints) }

func (u Untolerated) evidence(*Inspector, *corev1.Node) Evidence {
	e := Evidence{Need: "does not tolerate " + u.String()}
	if u.Near != nil {
		e.Fact = "it tolerates " + tolerationWords(*u.Near)
	}
	return e
}

func (u Untolerated) remedies(in *Inspector, node *corev1.Node, nodes []string) []Remedy {
	tolerate := Remedy{Kind: CorrectPod, Summary: "tolerate " + u.String(), Edit: func(spec *corev1.PodSpec) {
		for _, taint := range u.Taints {
			t := corev1.Toleration{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
			if taint.Value == "" {
				t.Operator = corev1.TolerationOpExists
			}
			spec.Tolerations = append(spec.Tolerations, t)
		}
	}}
	if provider.IsControlPlane(u.Taints[0].Key) {
		if u.Near == nil {
			tolerate.Kind = ShareControlPlane
			tolerate.Costs = []string{"the pods would compete with the control plane"}
		}
		return []Remedy{tolerate}
	}
	switch {
	case u.Near != nil:
	case leavesGPUsIdle(in, node):
		tolerate.Kind = EnterPool
		tolerate.Costs = []string{"these pods need no GPU, and would take room from pods that need one"}
	case meantForTainted(in, node, u.Taints[0].Key):
		tolerate.Kind = WidenRule
		tolerate.Costs = []string{"the taint may be there to keep such pods off"}
	default:
		tolerate.Kind = EnterPool
		tolerate.Costs = []string{"the taint is there to keep such pods off"}
	}
	return []Remedy{tolerate, {
		Kind: RemoveTaint, Summary: fmt.Sprintf("remove the taint %s from %s", u, phrase.Few(nodes)),
		Costs: []string{"every other pod may then go there too"}, Action: action.RemoveTaints{Nodes: nodes, Taints: u.Taints},
	}}
}

// leavesGPUsIdle reports whether the node has GPUs that the pod does not ask for. A node's agents need none.
func leavesGPUsIdle(in *Inspector, node *corev1.Node) bool {
	gpus := lists.Filter(slices.Collect(maps.Keys(node.Status.Capacity)), func(name corev1.ResourceName) bool {
		return provider.IsGPU(name) && !node.Status.Capacity.Name(name, "").IsZero()
	})
	asks := func(name corev1.ResourceName) bool { return in.Requests.Of(name) > 0 }
	return len(gpus) > 0 && !slices.ContainsFunc(gpus, asks) && len(in.Pod.Spec.ResourceClaims) == 0 &&
		!cluster.TiedToNode(in.Pod)
}

// TaintWords lists taints as kubectl writes them.
func TaintWords(taints []corev1.Taint) string {
	return phrase.And(lists.Map(taints, func(t corev1.Taint) string { return t.ToString() }))
}

func tolerationWords(t corev1.Toleration) string {
	return TaintWords([]corev1.Taint{{Key: t.Key, Value: t.Value, Effect: t.Effect}})
}

// tolerationTypo says how t would tolerate taint but for one typo.
func tolerationTypo(in *Inspector, t corev1.Toleration, taint corev1.Taint) phrase.Typo {
	tolerates := func(t corev1.Toleration, taint corev1.Taint) bool {
		return t.ToleratesTaint(klog.Background(), &taint, false)
	}
	// A toleration that fits some node's taint was meant for that one.
	used := func() bool {
		return slices.ContainsFunc(in.state.Nodes.In(""), func(node *corev1.Node) bool {
			return slices.ContainsFunc(node.Spec.Taints, func(other corev1.Taint) bool { return tolerates(t, other) })
		})
	}
	withEffect := t
	withValue := t
	withKey := t
	withEffect.Effect = taint.Effect
	withValue.Value = taint.Value
	withKey.Key = taint.Key
	switch {
	case t.Key == "" || provider.ReportsState(t.Key):
	case tolerates(withEffect, taint):
		return "only the effect differs"
	case in.once("used "+t.String(), used):
	case tolerates(withValue, taint):
		return "only the value differs"
	case tolerates(withKey, taint):
		return KeyTypo(t.Key, taint.Key)
	}
	return ""
}

func taintsPassed(_ *Inspector, node *corev1.Node) string {
	if len(node.Spec.Taints) == 0 {
		return "has no taints"
	}
	return "has " + TaintWords(node.Spec.Taints) + ", which does not block the pod"
}

func taintScore(in *Inspector, node *corev1.Node) (what, value string) {
	taints := scheduling.Untolerated(in.Pod, node, corev1.TaintEffectPreferNoSchedule)
	return "untolerated taints", cmp.Or(TaintWords(taints), none)
}

// ageKey is equal for times that round to the same age.
func ageKey(in *Inspector, since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return phrase.Age(in.state.Now, since)
}
