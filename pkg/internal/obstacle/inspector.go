package obstacle

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Inspector applies the rules to one pod. It finds the values behind a rejection, and never overrules one.
type Inspector struct {
	// Pod has no node in Scheduler.
	Pod       *corev1.Pod
	Scheduler *scheduling.Scheduler
	Requests  scheduling.Amounts
	state     *cluster.State
	rules     []rule
	// drained holds the nodes that are supposed to have been drained, sorted.
	drained []string

	// What is the same for every node is worked out when first needed.
	labels      func() *labelRules
	spread      func() []*spreadRule
	podAffinity func() *podAffinityRules
	devices     func() map[string]nodeDevices
	truths      map[string]bool
}

// Inspect returns an inspector of pod, which is first taken off its node. drained names the nodes that a what-if has
// drained, sorted.
func Inspect(sched *scheduling.Scheduler, pod *corev1.Pod, drained []string) *Inspector {
	sched, pod = sched.Without(pod)
	in := &Inspector{
		Pod: pod, Scheduler: sched, Requests: scheduling.Requests(pod),
		state: sched.State(), rules: rules(), drained: drained, truths: map[string]bool{},
	}
	in.labels = lazily(in, newLabelRules)
	in.spread = lazily(in, newSpreadRules)
	in.podAffinity = lazily(in, newPodAffinityRules)
	in.devices = lazily(in, countDevices)
	return in
}

// State is the cluster that the pod is inspected in.
func (in *Inspector) State() *cluster.State { return in.state }

// Contradiction says why no node could ever satisfy the pod's own rules, or returns "".
func (in *Inspector) Contradiction() string { return in.labels().contradiction }

func lazily[T any](in *Inspector, build func(*Inspector) T) func() T {
	return sync.OnceValue(func() T { return build(in) })
}

// once remembers the result of a test that does not depend on the node.
func (in *Inspector) once(key string, test func() bool) bool {
	if _, known := in.truths[key]; !known {
		in.truths[key] = test()
	}
	return in.truths[key]
}

func (in *Inspector) ruleFor(plugin string) rule {
	if i := slices.IndexFunc(in.rules, func(r rule) bool { return slices.Contains(r.plugins, plugin) }); i >= 0 {
		return in.rules[i]
	}
	return rule{}
}

func (in *Inspector) obstaclesOf(rejection scheduling.Rejection, node *corev1.Node) (found []Obstacle) {
	if rejects := in.ruleFor(rejection.Plugin).rejects; rejects != nil {
		found = rejects(in, node, rejection)
	}
	if len(found) == 0 {
		found = inOwnWords(Other, rejection.Plugin, report.ReasonFilterRejected.Of(rejection.Plugin), rejection)
	}
	for i := range found {
		found[i].Plugin = rejection.Plugin
		found[i].Node = node
		found[i].in = in
	}
	return found
}

// Reject returns all that keeps the pod off a node. What two plugins both report is there once.
func (in *Inspector) Reject(result scheduling.NodeResult) RejectedNode {
	node := RejectedNode{NodeResult: result}
	for _, rejection := range result.Rejections {
		for _, o := range in.obstaclesOf(rejection, result.Node) {
			if slices.ContainsFunc(node.Obstacles, o.Like) {
				continue
			}
			node.Obstacles = append(node.Obstacles, o)
			if o.OnlyTypo() {
				node.Distance += 0.5
			} else {
				node.Distance += distances[o.Class] + o.shortBy/2
			}
		}
	}
	return node
}

// Rejected returns those of the nodes that do not fit, as NearestFirst does.
func (in *Inspector) Rejected(results []scheduling.NodeResult) [][]RejectedNode {
	infeasible := lists.Except(results, scheduling.NodeResult.Feasible)
	return NearestFirst(lists.Map(infeasible, in.Reject))
}

// Rejections gives each rejection of a node its obstacles. One that several plugins meet stands under the first.
func (in *Inspector) Rejections(result scheduling.NodeResult) []report.Rejection {
	var seen []Obstacle
	rejections := []report.Rejection{}
	for _, r := range result.Rejections {
		rejection := report.Rejection{Plugin: r.Plugin, Reasons: r.Reasons}
		for _, o := range in.obstaclesOf(r, result.Node) {
			if !slices.ContainsFunc(seen, o.Like) {
				seen = append(seen, o)
				rejection.Obstacles = append(rejection.Obstacles, o.Entry(o.String()))
			}
		}
		rejections = append(rejections, rejection)
	}
	return rejections
}

// FailedChecks words each rejection of a node, with all the obstacles behind it.
func (in *Inspector) FailedChecks(result scheduling.NodeResult) []report.Check {
	var checks []report.Check
	for _, rejection := range result.Rejections {
		var parts []string
		for _, o := range in.obstaclesOf(rejection, result.Node) {
			text := o.String()
			if o.Class == Resources {
				text = o.Name + ": " + text
			}
			parts = append(parts, text)
		}
		checks = append(checks, report.Check{Plugin: rejection.Plugin, Evidence: strings.Join(parts, ". ")})
	}
	return checks
}

// Checks lists each filter's result on one node, failures first. Those that the pod asks nothing of are left out.
func (in *Inspector) Checks(decision *scheduling.Decision, result scheduling.NodeResult) []report.Check {
	checks := in.FailedChecks(result)
	for _, plugin := range decision.Checked {
		if passes := in.ruleFor(plugin).passes; passes != nil && result.RejectedBy(plugin) == nil {
			if evidence := passes(in, result.Node); evidence != "" {
				checks = append(checks, report.Check{Plugin: plugin, Passes: true, Evidence: evidence})
			}
		}
	}
	return checks
}

func (in *Inspector) name(obj cluster.Object) string {
	return phrase.ShortFrom(in.Pod.Namespace, cluster.RefOf(obj))
}

// PodNames names pods for a reader who looks at the inspected pod, and marks those that are terminating.
func (in *Inspector) PodNames(pods []*corev1.Pod) []string {
	return lists.Map(pods, func(pod *corev1.Pod) string {
		if pod.DeletionTimestamp != nil {
			return in.name(pod) + " (terminating)"
		}
		return in.name(pod)
	})
}

// Promised reports whether the scheduler keeps room on the node for other pods.
func (o Obstacle) Promised() bool {
	return len(o.in.Scheduler.On(o.Node.Name).NominatedAhead(o.in.Pod)) > 0
}

// nominated is equal for nodes whose room is kept for the same pods.
func (in *Inspector) nominated(node *corev1.Node) string {
	return podsKey(in.Scheduler.On(node.Name).NominatedAhead(in.Pod))
}

func podsKey(pods []*corev1.Pod) string { return fmt.Sprint(cluster.RefsOf(pods)) }

func (in *Inspector) nominatedNote(node *corev1.Node) string {
	nominated := in.PodNames(in.Scheduler.On(node.Name).NominatedAhead(in.Pod))
	return phrase.Prefixed("room is reserved for nominated ", strings.Join(nominated, ", "))
}
