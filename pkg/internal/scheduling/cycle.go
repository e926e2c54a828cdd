package scheduling

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// cycle is one attempt to schedule one pod. Unlike upstream's, it goes on after a rejection.
type cycle struct {
	*Scheduler
	*Decision
	profile *profile
	pod     *corev1.Pod
	memory  fwk.CycleState
	// filters are those that have something to check, and skipped names the others.
	filters []fwk.FilterPlugin
	skipped sets.Set[string]
	// refusals holds the plugins that rejected the pod as such, and refusal the first of them.
	refusals map[string]*fwk.Status
	refusal  *fwk.Status
	// allowed narrows the nodes that the scheduler looks at, and among those that are worth a look.
	allowed *fwk.PreFilterResult
	among   []string
}

// begin runs every PreFilter for a pod that has no node.
func (s *Scheduler) begin(ctx context.Context, pod *corev1.Pod) *cycle {
	s.engine.current, s.engine.snapshot.namespace = s, pod.Namespace

	s.engine.work += cycleWork
	c := &cycle{
		Scheduler: s, Decision: &Decision{reasons: map[string]int{}},
		profile: s.engine.profileFor(pod), pod: pod, memory: framework.NewCycleState(),
		skipped: s.blindPlugins(pod), refusals: map[string]*fwk.Status{},
	}
	for _, plugin := range c.profile.preFilters {
		if c.skipped.Has(plugin.Name()) {
			continue
		}
		allowed, status := plugin.PreFilter(ctx, c.memory, pod, c.nodesFor(plugin.Name()))
		if status.IsSuccess() {
			c.allowed = c.allowed.Merge(allowed)
			continue
		}
		c.skipped.Insert(plugin.Name())
		if status.IsRejected() {
			c.refusals[plugin.Name()] = status
			if c.refusal == nil {
				c.refusal = status
			}
		} else if !status.IsSkip() && c.refusal == nil {
			// After a refusal the scheduler would have stopped, and a later error may only follow from it.
			c.fail(plugin.Name(), status)
		}
	}
	c.memory.SetSkipFilterPlugins(c.skipped)
	c.filters = lists.Except(c.profile.filters, func(f fwk.FilterPlugin) bool { return c.skipped.Has(f.Name()) })
	return c
}

func (c *cycle) fail(plugin string, status *fwk.Status) {
	if c.Failure == "" {
		c.Failure = plugin + " failed: " + status.Message()
	}
}

// firstRejection filters a node as the scheduler does. It is nil if the node fits.
func (c *cycle) firstRejection(ctx context.Context, node fwk.NodeInfo) *fwk.Status {
	c.engine.work++
	if len(c.nominated[node.Node().Name]) > 0 {
		return c.checked("a filter", c.profile.RunFilterPluginsWithNominatedPods(ctx, c.memory, c.pod, node))
	}
	for _, filter := range c.filters {
		if status := filter.Filter(ctx, c.memory, c.pod, node); !status.IsSuccess() {
			return c.checked(filter.Name(), status)
		}
	}
	return nil
}

func (c *cycle) checked(plugin string, status *fwk.Status) *fwk.Status {
	if status.IsSuccess() {
		return nil
	}
	if !status.IsRejected() {
		c.fail(plugin, status)
	}
	return status
}

// everyRejection runs each filter on a node alone.
func (c *cycle) everyRejection(ctx context.Context, node fwk.NodeInfo) []Rejection {
	var rejections []Rejection
	for _, filter := range c.profile.filters {
		status, everywhere := c.refusals[filter.Name()]
		if !everywhere && !c.skipped.Has(filter.Name()) {
			status = c.runAlone(ctx, filter, node)
		}
		if status.IsSuccess() {
			continue
		}
		// The scheduler would never have reached a filter that fails after another has rejected.
		if status.IsRejected() || len(rejections) == 0 && c.refusal == nil {
			c.checked(filter.Name(), status)
			rejections = append(rejections, Rejection{Plugin: filter.Name(), Reasons: sortedReasons(status), Everywhere: everywhere})
		}
	}
	return rejections
}

func (c *cycle) runAlone(ctx context.Context, filter fwk.FilterPlugin, node fwk.NodeInfo) *fwk.Status {
	if len(c.nominated[node.Node().Name]) == 0 {
		return filter.Filter(ctx, c.memory, c.pod, node)
	}
	others := c.skipped.Clone()
	for _, other := range c.filters {
		others.Insert(other.Name())
	}
	c.memory.SetSkipFilterPlugins(others.Delete(filter.Name()))
	defer c.memory.SetSkipFilterPlugins(c.skipped)
	return c.profile.RunFilterPluginsWithNominatedPods(ctx, c.memory, c.pod, node)
}

// sortedReasons orders the reasons about extended resources, which come last and in map order.
func sortedReasons(status *fwk.Status) []string {
	reasons := status.Reasons()
	extended := func(reason string) bool {
		return strings.HasPrefix(reason, "Insufficient ") && (strings.Contains(reason, "/") || strings.Contains(reason, corev1.ResourceHugePagesPrefix))
	}
	if i := slices.IndexFunc(reasons, extended); i >= 0 {
		slices.Sort(reasons[i:])
	}
	return reasons
}

// candidates are the nodes that the scheduler would filter.
func (c *cycle) candidates() []fwk.NodeInfo {
	switch {
	case c.refusal != nil:
		return nil
	case c.allowed.AllNodes() && len(c.among) > 0:
		return c.nodes.named(c.among)
	case c.allowed.AllNodes():
		return c.nodes.list
	default:
		return c.nodes.named(c.allowed.NodeNames.UnsortedList())
	}
}

// cycleWork is about what a cycle costs beyond its filters, in checks of one pod on one node.
const cycleWork = 300

// Work counts what this scheduler and all its forks have done, in checks of one pod on one node. It lets
// a search be bounded without a clock.
func (s *Scheduler) Work() int { return s.engine.work }
