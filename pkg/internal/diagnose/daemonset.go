package diagnose

import (
	"context"
	"fmt"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// DaemonRolloutBlocked is a DaemonSet's rolling update whose maxUnavailable is used up by nodes that are down.
type DaemonRolloutBlocked struct {
	// Down are its pods there, and Old the pods that are left to update.
	Down, Old      []*corev1.Pod
	MaxUnavailable int
	fix            prove.Result
}

func blockedDaemonRollout(ctx context.Context, w *Workload) ([]Problem, error) {
	state := w.exam.State
	if !cluster.DaemonSet.Is(w.Ref) {
		return nil, nil
	}
	down := lists.Filter(w.Pods, func(pod *corev1.Pod) bool {
		return !cluster.Finished(pod) && state.NodeDown(pod.Spec.NodeName)
	})
	if len(down) == 0 {
		return nil, nil
	}
	rollout, rolling := workload.RolloutOf(state, w.Ref)
	if !rolling || rollout.Paused || rollout.MaxSurge > 0 || len(NodesOf(down)) < rollout.MaxUnavailable {
		return nil, nil
	}
	blocked := DaemonRolloutBlocked{Down: down, Old: oldAndServing(state, w.Ref),
		MaxUnavailable: rollout.MaxUnavailable}
	if len(blocked.Old) == 0 {
		return nil, nil
	}
	patch := fmt.Sprintf(`{"spec":{"updateStrategy":{"rollingUpdate":{"maxUnavailable":%d}}}}`, len(NodesOf(down))+1)
	blocked.fix = w.proven(ctx, action.Patch{Object: w.Ref, Type: types.StrategicMergePatchType, Patch: patch},
		func(after *whatif.World, rootOwner report.Ref) bool {
			return len(oldAndServing(after.State(), rootOwner)) == 0
		})
	return []Problem{blocked}, nil
}

func oldAndServing(state *cluster.State, set report.Ref) []*corev1.Pod {
	rollout, _ := workload.RolloutOf(state, set)
	var serving []*corev1.Pod
	for _, old := range rollout.Old {
		serving = append(serving, lists.Filter(old.Pods, state.Serving)...)
	}
	return serving
}

func (DaemonRolloutBlocked) Cause() report.Cause {
	return report.Cause{Reason: report.ReasonRolloutBlocked}
}

func (b DaemonRolloutBlocked) Affects() []*corev1.Pod { return b.Down }

func (b DaemonRolloutBlocked) Summary(*Workload) string {
	nodes := NodesOf(b.Down)
	return fmt.Sprintf("the rollout is blocked with %s left to update: %s %s down, which uses up maxUnavailable (%d)",
		phrase.Count(len(b.Old), "pod"), phrase.Few(nodes), phrase.Agree(len(nodes), "is", "are"), b.MaxUnavailable)
}

func (b DaemonRolloutBlocked) findings(w *Workload) []report.Finding {
	finding := rolloutBlockedFinding(w.Ref, phrase.Short(w.Ref)+": "+b.Summary(w)+".",
		"Raise maxUnavailable for as long as those nodes are down, or delete the Nodes whose machines are off.",
		cluster.RefsOf(b.Down))
	return []report.Finding{withFix(w.exam.Shell, finding, b.fix)}
}

func (b DaemonRolloutBlocked) remedies(w *Workload) []obstacle.Remedy {
	if b.fix.Status != prove.Reached {
		return nil
	}
	return []obstacle.Remedy{{
		Kind: obstacle.ChangeStrategy, Action: b.fix.Change(), Costs: []string{"set it back once those nodes are up or gone"},
		Summary: fmt.Sprintf("set maxUnavailable of %s to %d", phrase.Short(w.Ref), len(NodesOf(b.Down))+1),
	}}
}

// NodesSkipped reports the nodes that a DaemonSet's selector takes and its tolerations do not, or that it takes none.
// That is often meant, so it is for a DaemonSet that was asked about.
func (w *Workload) NodesSkipped(ctx context.Context) (findings []report.Finding) {
	state := w.exam.State
	set, isDaemon := state.Get(w.Ref).(*appsv1.DaemonSet)
	if !isDaemon {
		return nil
	}
	pod := workload.PodOf(set)
	nodes := state.Nodes.In("")
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	selected := lists.Filter(nodes, func(node *corev1.Node) bool {
		matches, _ := required.Match(node)
		return matches
	})
	if len(selected) == 0 && len(nodes) > 0 {
		in := w.exam.Inspect(w.exam.World.Scheduler(), pod)
		checks := lists.Map(nodes, func(node *corev1.Node) scheduling.NodeResult {
			return in.Scheduler.Check(ctx, pod, node.Name)
		})
		message := phrase.Short(w.Ref) + " selects no node"
		if rejected := in.Rejected(checks); len(rejected) > 0 && rejected[0][0].Has(obstacle.Labels) {
			e := rejected[0][0].First(obstacle.Labels).Evidence()
			message += ": " + phrase.Clauses(e.Need, e.On(rejected[0][0].Name()))
		}
		return []report.Finding{nodesSkippedFinding(w.Ref, nil, message+".",
			"Label the nodes where it should run, or correct its selector.")}
	}
	barring := func(node *corev1.Node) string {
		return obstacle.TaintWords(lists.Except(scheduling.BarringTaints(pod, node), func(t corev1.Taint) bool {
			return provider.ReportsState(t.Key)
		}))
	}
	for _, alike := range lists.Group(selected, barring) {
		if taints := barring(alike[0]); taints != "" {
			findings = append(findings, nodesSkippedFinding(w.Ref, alike,
				fmt.Sprintf("%s skips %s: it does not tolerate %s.", phrase.Short(w.Ref),
					phrase.Few(cluster.Names(alike)), taints),
				"If it should run there, add the toleration."))
		}
	}
	return findings
}

func nodesSkippedFinding(set report.Ref, nodes []*corev1.Node, message, remedy string) report.Finding {
	return report.NodesSkipped.Finding(message, remedy, append([]report.Ref{set}, cluster.RefsOf(nodes)...)...)
}

// PodFor returns a DaemonSet's pod for a node: the one that it has, or one as it would be made. It is nil for
// other kinds.
func (w *Workload) PodFor(ctx context.Context, node string) *corev1.Pod {
	set, isDaemon := w.exam.State.Get(w.Ref).(*appsv1.DaemonSet)
	if !isDaemon {
		return nil
	}
	for _, pod := range w.Active() {
		if target, _ := daemonutil.GetTargetNodeName(pod); target == node {
			return pod
		}
	}
	pod := workload.PodOf(set)
	if admitted, err := admission.Admit(ctx, w.exam.State, pod); err == nil {
		pod = admitted
	}
	pod.Name = set.Name + "-new"
	pod.UID = "new"
	return pod
}

// agentClass is the name that is suggested for a class of DaemonSets.
const agentClass = "node-agents"

// Priority returns the remedies that together let a DaemonSet's pod make room on its node, where no other node can
// help. The class is just above the lowest of the pods there, so that it evicts as little as it can.
func (d *Diagnosis) Priority() []obstacle.Remedy {
	pod := d.Pods[0]
	suitable := d.Suitable()
	state := d.Inspector.State()
	if cluster.KindOf(state.Controller(pod)) != cluster.DaemonSet || len(suitable) == 0 ||
		!state.Knows(cluster.PriorityClass, "") {
		return nil
	}
	const highestUserDefinable = 1_000_000_000
	value := int32(math.MaxInt32)
	for _, other := range d.Inspector.Scheduler.On(suitable[0].Name()).Pods() {
		if priority := scheduling.Priority(other); !cluster.TiedToNode(other) && priority >= scheduling.Priority(pod) {
			value = min(value, priority)
		}
	}
	if value >= highestUserDefinable || endangers(d.Inspector, value) {
		return nil
	}
	name := agentClass
	remedies := []obstacle.Remedy(nil)
	if class := state.PriorityClasses.Get("", name); class == nil || class.Value <= value {
		if class != nil {
			name = fmt.Sprint(name, "-", value+1)
		}
		remedies = []obstacle.Remedy{{
			Kind: obstacle.RaisePriority, Action: action.CreatePriorityClass{Name: name, Value: value + 1},
			Summary: fmt.Sprintf("create the PriorityClass %s, of value %d", name, value+1),
		}}
	}
	return append(remedies, obstacle.Remedy{
		Kind: obstacle.RaisePriority, Summary: "set priorityClassName to " + name,
		Edit: func(spec *corev1.PodSpec) { spec.PriorityClassName = name },
	})
}

// endangers reports whether the DaemonSet's waiting pods, above that priority, could evict one that does not come
// back as it was.
func endangers(in *obstacle.Inspector, priority int32) bool {
	siblings := workload.NewIndex(in.State()).Pods(in.State().ControllerRef(in.Pod))
	for _, pod := range lists.Filter(siblings, cluster.Waiting) {
		node, _ := daemonutil.GetTargetNodeName(pod)
		for _, other := range in.Scheduler.On(node).Pods() {
			lost := len(in.State().Workloads(other)) == 0 && !cluster.Static(other) ||
				len(eviction.DataOnNode(in.State(), other)) > 0
			if lost && !cluster.TiedToNode(other) && scheduling.Priority(other) <= priority {
				return true
			}
		}
	}
	return false
}
