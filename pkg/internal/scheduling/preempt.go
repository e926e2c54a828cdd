package scheduling

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/defaultpreemption"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/preemption"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// preempt finds the victims that the scheduler would evict for a pod that fits nowhere. It calls
// only the dry run: the plugin's own PostFilter deletes pods.
func (c *cycle) preempt(ctx context.Context) {
	if c.Node != "" || c.Failure != "" {
		return
	}
	switch policy := c.pod.Spec.PreemptionPolicy; {
	case !c.profile.preempts:
		c.NoPreemption = "it is turned off"
	case policy != nil && *policy == corev1.PreemptNever:
		c.NoPreemption = "preemptionPolicy is Never"
	case Priority(c.pod) <= c.placed.lowestPriority:
		c.NoPreemption = "no pod has a lower priority"
	default:
		plugin := c.profile.plugins[names.DefaultPreemption].(*defaultpreemption.DefaultPreemption)
		c.Preemption = cmp.Or(c.preemptionUnderWay(ctx, plugin), c.bestPreemption(ctx, plugin))
		if c.Preemption == nil {
			c.NoPreemption = "the pod fits no node even if pods of lower priority are evicted"
		}
	}
}

func (c *cycle) preemptionUnderWay(ctx context.Context, plugin *defaultpreemption.DefaultPreemption) *Preemption {
	node := c.nodes.get(c.pod.Status.NominatedNodeName)
	if node == nil || c.refusal != nil {
		return nil
	}
	if eligible, _ := plugin.PodEligibleToPreemptOthers(ctx, c.pod, c.firstRejection(ctx, alone(node))); eligible {
		return nil
	}
	victims := slices.DeleteFunc(c.On(node.Node().Name).Pods(), func(pod *corev1.Pod) bool {
		return Priority(pod) >= Priority(c.pod) || !preemption.PodTerminatingByPreemption(pod)
	})
	return &Preemption{Node: node.Node().Name, Victims: victims, UnderWay: true}
}

// dryRun is what the plugin made of one node, with all that it read.
type dryRun struct {
	input      string
	generation int64
	budgets    []*policyv1.PodDisruptionBudget
	// candidates holds the node, or nothing.
	candidates []preemption.Candidate
}

// preemptionInput is equal for pods that have the same victims on a node. It is "" if other nodes have a say in that.
func (c *cycle) preemptionInput() string {
	parts := []string{fmt.Sprint(c.profile.ProfileName(), Priority(c.pod), c.salt, c.stamps[cluster.PodDisruptionBudget])}
	for _, f := range c.filters {
		read, local := c.inputOf(f.Name())
		if !local {
			return ""
		}
		parts = append(parts, f.Name(), read)
	}
	return strings.Join(parts, "/")
}

// dryRunOn shows the plugin only the budgets of the node's pods, since it parses each again for every pod.
func (c *cycle) dryRunOn(
	ctx context.Context, plugin *defaultpreemption.DefaultPreemption, node candidate, input string,
) ([]preemption.Candidate, error) {
	name := node.Node().Name
	stored := &c.state.PodDisruptionBudgets
	unchanged := func(budget *policyv1.PodDisruptionBudget) bool {
		return stored.Get(budget.Namespace, budget.Name) == budget
	}
	if c.hasNominated(node) {
		input = ""
	}
	run := c.engine.dryRuns[name]
	if input != "" && run.input == input && run.generation == node.generation && lists.Every(run.budgets, unchanged) {
		return run.candidates, nil
	}
	run = dryRun{input: input, generation: node.generation}
	for _, info := range node.GetPods() {
		for _, holder := range c.selecting(cluster.PodDisruptionBudget, info.GetPod()) {
			if budget := holder.(*policyv1.PodDisruptionBudget); !slices.Contains(run.budgets, budget) {
				run.budgets = append(run.budgets, budget)
			}
		}
	}
	var err error
	only := []fwk.NodeInfo{node.NodeInfo}
	run.candidates, _, err = plugin.Evaluator.DryRunPreemption(ctx, c.memory, c.pod, only, run.budgets, 0, 1)
	if err == nil {
		c.engine.dryRuns[name] = run
	}
	return run.candidates, err
}

// preemptionCandidates looks as far as upstream does: until it has so many, of which one breaks no budget.
func (c *cycle) preemptionCandidates(ctx context.Context, plugin *defaultpreemption.DefaultPreemption) []preemption.Candidate {
	hasVictim := func(info fwk.PodInfo) bool { return Priority(info.GetPod()) < Priority(c.pod) }
	plugin.MoreImportantVictim = c.moreImportant
	var sparing, breaking []preemption.Candidate
	var failure error
	input := c.preemptionInput()
	for i, info := range c.search(c.candidates()) {
		if len(sparing) > 0 && len(sparing)+len(breaking) >= SearchedWhole {
			break
		}
		node := inSlot(i, info)
		if !slices.ContainsFunc(info.GetPods(), hasVictim) || c.firstRejection(ctx, node).Code() != fwk.Unschedulable {
			continue
		}
		found, err := c.dryRunOn(ctx, plugin, node, input)
		failure = cmp.Or(failure, err)
		if len(found) > 0 && found[0].Victims().NumPDBViolations == 0 {
			sparing = append(sparing, found...)
		} else if len(breaking) < SearchedWhole {
			breaking = append(breaking, found...)
		}
	}
	if len(sparing)+len(breaking) == 0 && failure != nil {
		c.fail(plugin.Name(), fwk.AsStatus(failure))
	}
	return append(sparing, breaking...)
}

func (c *cycle) bestPreemption(ctx context.Context, plugin *defaultpreemption.DefaultPreemption) *Preemption {
	candidates := c.preemptionCandidates(ctx, plugin)
	if len(candidates) == 0 {
		return nil
	}
	orderTies(c.Scheduler, candidates)
	best := c.selectCandidate(ctx, plugin, candidates, -time.Nanosecond)
	victims := slices.SortedFunc(slices.Values(best.Victims().Pods), comparePods)
	return &Preemption{
		Node: best.Name(), Victims: victims, BrokenBudgets: int(best.Victims().NumPDBViolations),
		Tied: c.selectCandidate(ctx, plugin, candidates, time.Nanosecond).Name() != best.Name(),
	}
}

// startTime is when the pod started. Upstream reads the clock for a pod that has not.
func (c *cycle) startTime(pod *corev1.Pod) time.Time {
	if pod.Status.StartTime == nil {
		return c.state.Now.Add(time.Second)
	}
	return pod.Status.StartTime.Time
}

// moreImportant is upstream's order of victims, with ties broken by name.
func (c *cycle) moreImportant(a, b preemption.Victim) bool {
	podA := a.Pods()[0].GetPod()
	podB := b.Pods()[0].GetPod()
	startA := podA.Status.StartTime
	startB := podB.Status.StartTime
	if a.Priority() != b.Priority() || startA != nil && startB != nil && !startA.Equal(startB) {
		return preemption.MoreImportantVictim(a, b)
	}
	return cmp.Or(c.startTime(podA).Compare(c.startTime(podB)), c.compareEquals(podA, podB)) < 0
}

// selectCandidate lets upstream choose. Its last criterion is the victims' start time, and map order
// breaks what ties remain; a nudge of each node's times, far below the API's one second, does instead.
func (c *cycle) selectCandidate(ctx context.Context, plugin *defaultpreemption.DefaultPreemption,
	candidates []preemption.Candidate, nudge time.Duration) preemption.Candidate {
	nudged := make([]preemption.Candidate, len(candidates))
	for i, candidate := range candidates {
		victims := &extenderv1.Victims{NumPDBViolations: candidate.Victims().NumPDBViolations}
		var shifted *corev1.Pod
		for _, pod := range candidate.Victims().Pods {
			// Upstream reads no more of a victim than this, so alike ones share a pod.
			start := c.startTime(pod).Add(time.Duration(i) * nudge)
			if shifted == nil || Priority(shifted) != Priority(pod) || !shifted.Status.StartTime.Time.Equal(start) {
				shifted = &corev1.Pod{}
				shifted.Spec.Priority = pod.Spec.Priority
				shifted.Status.StartTime = &metav1.Time{Time: start}
			}
			victims.Pods = append(victims.Pods, shifted)
		}
		nudged[i] = nudgedCandidate{candidate, victims}
	}
	chosen := plugin.Evaluator.SelectCandidate(ctx, nudged).Name()
	return candidates[slices.Index(lists.Map(candidates, preemption.Candidate.Name), chosen)]
}

type nudgedCandidate struct {
	preemption.Candidate
	victims *extenderv1.Victims
}

func (n nudgedCandidate) Victims() *extenderv1.Victims { return n.victims }
