package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// explainBudget bounds the node checks spent on evidence. Groups beyond it get only a verdict.
const explainBudget = 300_000

// group is waiting pods that the scheduler cannot tell apart. It is scheduled once, for the first.
type group struct {
	pods    []*corev1.Pod
	verdict report.Verdict
	// world is the cluster in which decision was made.
	world    *whatif.World
	in       *inspector
	decision *scheduling.Decision
	// rejected holds the nodes that do not fit, by their obstacles, nearest to fitting first.
	rejected  [][]rejectedNode
	flattened []rejectedNode
	// doubts names what is missing to promise a fit.
	doubts []string
	// said is the cluster scheduler's own refusal, and disputed the part that decision lacks.
	said, disputed string
	// unserved says why no scheduler will look at the pods.
	unserved string
	// blocksRollout is set when they would fit if an old pod of their workload went.
	blocksRollout bool

	// searched is set once candidates have been looked for.
	searched    bool
	candidates  []candidate
	knownDown   []*corev1.Node
	knownShapes []report.AddNodes
	fixes       []report.Fix
	noFix       string
}

type rejectedNode struct {
	scheduling.NodeResult
	obstacles []obstacle
	distance  float64
}

func (n rejectedNode) has(kinds ...obstacleKind) bool {
	return slices.ContainsFunc(n.obstacles, func(o obstacle) bool { return slices.Contains(kinds, o.kind) })
}

// likeness is equal for pods that would fare the same, and that the cluster's scheduler has or has not tried.
type likeness struct {
	whatif.Likeness
	reportedOn bool
}

func likenessOf(pod *corev1.Pod) likeness {
	return likeness{whatif.LikenessOf(pod), cluster.ReportedOn(pod)}
}

// diagnoseAlike splits alike pods into those that will get a node and those that will not: that one
// of them fits does not mean that all do.
func (a *asker) diagnoseAlike(ctx context.Context, pods []*corev1.Pod) ([]*group, error) {
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	g, err := a.diagnose(ctx, a.World, pods)
	if err != nil || a.asksOfOnePod() || g.verdict != report.VerdictSchedulable && g.verdict != report.VerdictPreempting {
		return []*group{g}, err
	}
	settled, err := a.settled(ctx)
	if err != nil {
		return nil, err
	}
	stillWaits := waitsIn(settled)
	left := lists.Filter(pods, stillWaits)
	if len(left) == 0 || g.decision.Preemption != nil && g.decision.Preemption.UnderWay {
		return []*group{g}, nil
	}
	rest, err := a.diagnose(ctx, settled, left)
	if g.pods = slices.DeleteFunc(pods, stillWaits); len(g.pods) == 0 {
		return []*group{rest}, err
	}
	return []*group{rest, g}, err
}

func (a *asker) asksOfOnePod() bool {
	return len(a.Scope.Targets) == 1 && cluster.Pod.Is(a.Scope.Targets[0])
}

func (a *asker) diagnose(ctx context.Context, w *whatif.World, pods []*corev1.Pod) (*group, error) {
	pod, sched := pods[0], w.Scheduler()
	g := &group{pods: pods, world: w, in: a.inspect(sched, pod), doubts: sched.Doubts(pod), said: refusalOf(pod)}
	var err error
	switch {
	case a.asksOfOnePod() || a.Node != "":
		g.decision, err = sched.Explain(ctx, pod)
	case a.explained < explainBudget:
		g.decision, err = sched.ExplainPinned(ctx, pod)
	default:
		a.gap("evidence", "too many kinds of pod wait to explain each; ask about one workload for its evidence")
		g.decision, err = sched.Decide(ctx, pod)
	}
	if err != nil {
		return nil, err
	}
	a.explained += len(g.decision.Nodes)
	g.rejected = g.in.rejectedNodes(g.decision.Nodes)
	g.unserved = a.unserved(pod)
	g.verdict = a.verdictOn(g)
	if w == a.World && !a.hypothetical() && len(g.doubts) == 0 && len(g.decision.Nodes) > 0 {
		g.disputed = disputed(g.said, g.decision, a.state.Nodes.Len())
	}
	return g, nil
}

func (a *asker) verdictOn(g *group) report.Verdict {
	pod, d := g.pods[0], g.decision
	foreign := a.foreign(pod)
	if d.Failure != "" {
		a.gap("scheduler", d.Failure)
	}
	if pod.Spec.SchedulingGroup != nil {
		a.gap("podgroups", "gang scheduling is not modelled; each pod was checked on its own")
	}
	fits := d.Node != "" || d.Preemption != nil
	// Without nodes nothing was checked, and with only some pods a preemption is a guess.
	unsure := d.Failure != "" || foreign || !a.state.Knows(cluster.Node, "") || fits && len(g.doubts) > 0
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		return report.VerdictGated
	case d.Preemption != nil && d.Preemption.UnderWay, unsure && pod.Status.NominatedNodeName != "":
		return report.VerdictPreempting
	case unsure && g.said != "" && !a.hypothetical():
		return report.VerdictUnschedulable
	case unsure:
		return report.VerdictUnknown
	case d.Node != "":
		return report.VerdictSchedulable
	case d.Preemption != nil:
		return report.VerdictPreempting
	}
	return report.VerdictUnschedulable
}

// foreign reports whether the pod is for a scheduler whose rules are not known.
func (a *asker) foreign(pod *corev1.Pod) bool {
	name := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
	if a.World.Scheduler().HasProfile(name) {
		return false
	}
	a.gap("schedulers", fmt.Sprintf("the rules of %s are not known, so the default ones stand in; if it is a kube-scheduler profile, give --scheduler-config", name))
	return true
}

// proven reports whether the group's verdict is this answer's own, rather than the cluster's word.
func (g *group) proven() bool {
	return g.verdict == report.VerdictUnschedulable && g.decision.Node == "" && g.decision.Preemption == nil &&
		g.decision.Failure == "" && g.in.state.Knows(cluster.Node, "")
}

func (in *inspector) rejectedNodes(results []scheduling.NodeResult) [][]rejectedNode {
	var nodes []rejectedNode
	for _, result := range results {
		if result.Feasible() {
			continue
		}
		node := rejectedNode{NodeResult: result, obstacles: in.obstacles(result)}
		for _, o := range node.obstacles {
			node.distance += o.distance()
		}
		nodes = append(nodes, node)
	}
	return nearestFirst(nodes)
}

func nearestFirst(nodes []rejectedNode) [][]rejectedNode {
	slices.SortStableFunc(nodes, func(a, b rejectedNode) int { return cmp.Compare(a.distance, b.distance) })
	return lists.Group(nodes, func(node rejectedNode) string {
		var key strings.Builder
		for _, o := range node.obstacles {
			key.WriteString(o.label + o.need)
			if o.slipOnly() {
				key.WriteString(o.has)
			}
		}
		return key.String()
	})
}

// keepSample frees all but a few nodes of each sort, once what depends on all of them is known.
func (g *group) keepSample() {
	g.downNodes()
	g.shapes()
	g.decision.Nodes, g.flattened = nil, nil
	for i, nodes := range g.rejected {
		g.rejected[i] = slices.Clone(lists.First(nodes, mostNodesChanged+1))
	}
}

func (g *group) allRejected() []rejectedNode {
	if g.flattened == nil {
		g.flattened = slices.Concat(g.rejected...)
	}
	return g.flattened
}
