package whatif

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
)

// Like the scheduler's queueing hints, this file only says when asking again would be in vain.

const (
	// longJournal is the length past which a fork starts afresh rather than copy it.
	longJournal = 4096
	// manyNodes is how many changed nodes are looked at before the scheduler is simply asked.
	manyNodes = 256
)

// event is a change to a node, or to a pod on it.
type event struct {
	node string
	pod  *corev1.Pod
	// freed is set when the pod gave up its room.
	freed bool
}

// anything is a change that may matter to every pod.
var anything event

// stillRefused reports whether a pod like this one was refused, and nothing that matters has happened since.
func (r *run) stillRefused(ctx context.Context, entry *queued) (bool, error) {
	if len(r.refusals) == 0 && !entry.original {
		return false, nil
	}
	kind := entry.likeness()
	since, refused := r.refusals[kind]
	if !refused && !entry.original || r.mayHelp(r.journal[since:], entry.pod) {
		delete(r.refusals, kind)
		return false, nil
	}
	if !refused {
		if refused, err := r.origin.refuses(ctx, entry); err != nil || !refused {
			return false, err
		}
	}
	r.refusals[kind] = len(r.journal)
	return true, nil
}

func (o *origin) refuses(ctx context.Context, entry *queued) (bool, error) {
	if _, tried := o.refused[entry.likeness()]; !tried {
		decision, err := o.scheduler.Decide(ctx, entry.pod)
		if err != nil {
			return false, err
		}
		o.refused[entry.likeness()] = decision.Node == "" && decision.Preemption == nil
	}
	return o.refused[entry.likeness()], nil
}

// mayHelp reports whether any of these events may have opened a node to pod.
func (r *run) mayHelp(events []event, pod *corev1.Pod) bool {
	if len(events) == 0 {
		return false
	}
	if r.scheduler.Configured() {
		// Its default constraints and disabled filters are not known here.
		return true
	}
	watched, roomier := r.watchedBy(pod), sets.New[string]()
	for _, e := range events {
		switch {
		case e == anything, e.pod == nil && len(watched) > 0, len(roomier) > manyNodes:
			return true
		case e.pod == nil:
			roomier.Insert(e.node)
		case slices.ContainsFunc(watched, func(matches func(*corev1.Pod) bool) bool { return matches(e.pod) }), r.repels(e.pod, pod):
			return true
		case e.freed && hasClaims(pod) && hasClaims(e.pod):
			return true
		case e.freed:
			roomier.Insert(e.node)
		}
	}
	return slices.ContainsFunc(roomier.UnsortedList(), func(node string) bool { return r.mayTake(node, pod) })
}

// watchedBy returns a test for the pods that each of pod's required rules counts.
func (r *run) watchedBy(pod *corev1.Pod) []func(*corev1.Pod) bool {
	var watched []func(*corev1.Pod) bool
	for _, term := range slices.Concat(cluster.Attracting(&pod.Spec), cluster.Repelling(&pod.Spec)) {
		watched = append(watched, r.scheduler.TermMatcher(pod, term))
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if selector := selectors.Parse(constraint.LabelSelector); constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			watched = append(watched, func(other *corev1.Pod) bool {
				return other.Namespace == pod.Namespace && selector.Matches(labels.Set(other.Labels))
			})
		}
	}
	return watched
}

func (r *run) repels(placed, pod *corev1.Pod) bool {
	return slices.ContainsFunc(cluster.Repelling(&placed.Spec), func(term corev1.PodAffinityTerm) bool {
		elsewhere := placed.Namespace != pod.Namespace && len(term.Namespaces) == 0 && term.NamespaceSelector == nil
		return !elsewhere && r.scheduler.TermMatcher(placed, term)(pod)
	})
}

func hasClaims(pod *corev1.Pod) bool {
	return len(pod.Spec.ResourceClaims) > 0 || len(scheduling.ClaimNames(pod)) > 0
}

// mayTake is false if the node's labels, its taints or its room rule the pod out, whatever it may preempt.
func (r *run) mayTake(name string, pod *corev1.Pod) bool {
	node := r.state.Nodes.Get("", name)
	if node == nil || len(scheduling.BarringTaints(pod, node)) > 0 {
		return false
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return false
	}
	needs := scheduling.Requests(pod)
	for _, resource := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		free, _ := r.scheduler.Room(pod, name, resource)
		if needs.Of(resource) == 0 || needs.Of(resource) <= free {
			continue
		}
		for _, other := range r.scheduler.PodsOn(name) {
			if scheduling.Priority(other) < scheduling.Priority(pod) {
				free += scheduling.Held(other).Of(resource)
			}
		}
		if needs.Of(resource) > free {
			return false
		}
	}
	return true
}
