package nodes

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// blockers holds each thing that keeps a node once, though both a drain and an autoscaler may stop at it.
type blockers []report.Blocker

func (all *blockers) add(more ...report.Blocker) {
	for _, b := range more {
		i := slices.IndexFunc(*all, func(other report.Blocker) bool {
			return other.Reason == b.Reason && other.Object == b.Object
		})
		if i < 0 {
			*all = append(*all, b)
			continue
		}
		// What stops a drain is the graver fact, so its words stand.
		kept := (*all)[i]
		merged := kept
		if b.Drain {
			merged = b
		}
		merged.ScaleDown = kept.ScaleDown || b.ScaleDown
		merged.Pods = lists.Distinct(kept.Pods, b.Pods)
		(*all)[i] = merged
	}
}

func (all blockers) has(reason report.BlockerReason) bool {
	return slices.ContainsFunc(all, func(b report.Blocker) bool { return b.Reason == reason })
}

// byPod is a blocker whose message goes on from the pod's name.
func byPod(pod *corev1.Pod, reason report.BlockerReason, summary, predicate, remedy string) report.Blocker {
	ref := cluster.RefOf(pod)
	return report.Blocker{
		Reason: reason, Object: ref, Pods: []report.Ref{ref}, Summary: summary,
		Message: phrase.ShortFrom("", ref) + " " + predicate + ".", Remedy: remedy,
	}
}

// byObject is a blocker that concerns the node as a whole.
func byObject(obj cluster.Object, reason report.BlockerReason, summary, message, remedy string) report.Blocker {
	return report.Blocker{Reason: reason, Object: cluster.RefOf(obj), Summary: summary, Message: message, Remedy: remedy}
}

// gatherBlockers puts together all that is known to keep a node.
func (in *inquiry) gatherBlockers(s *subject) {
	s.blockers = nil
	if slices.ContainsFunc(slices.Collect(maps.Keys(s.node.Labels)), provider.IsControlPlane) {
		b := byObject(s.node, report.BlockerControlPlane, "it runs the control plane",
			s.node.Name+" is a control-plane node, and the effect of its loss on etcd and the API server is not simulated.",
			"Remove it with the tool that created the cluster.")
		b.Drain = true
		s.blockers.add(b)
	}
	for _, b := range slices.Concat(s.ofDrain, s.crowdedOut) {
		if b.Scratch || s.spares(b) {
			continue
		}
		for _, entry := range b.Entries(in.q.Shell) {
			entry.Drain = true
			entry.ScaleDown = in.holdsAutoscaler(s, b.Reason, b.Pods...)
			s.blockers.add(entry)
		}
	}
	s.blockers.add(s.ofAutoscaler...)
}

// spares reports whether the users of the node's autoscaler have marked what would be lost as expendable.
func (s *subject) spares(b drain.Blocker) bool {
	return s.autoscaler == provider.ClusterAutoscaler && b.Spared()
}

// holdsAutoscaler reports whether what stops a drain also stops the node's autoscaler, which evicts in the same way.
// What it makes of other blockers is up to its own rules.
func (in *inquiry) holdsAutoscaler(s *subject, reason report.BlockerReason, pods ...*corev1.Pod) bool {
	evictionFails := reason == report.BlockerBudget || reason == report.BlockerMultipleBudgets || reason == report.BlockerNoRoom
	if s.autoscaler == "" || !evictionFails {
		return false
	}
	return s.autoscaler != provider.ClusterAutoscaler || !lists.Every(pods, in.expendable)
}

func volumesNamed(volumes []string) string {
	return phrase.Agree(len(volumes), "volume ", "volumes ") + phrase.Few(volumes)
}

// mark is an annotation with which a node or a pod asks any autoscaler to be left alone.
type mark struct {
	on  report.Ref
	key string
	// value is set where the key alone does not say that.
	value string
}

func (m *mark) String() string {
	return phrase.ShortFrom("", m.on) + " has " + m.key + phrase.Prefixed("=", m.value)
}

// markOn returns the first mark on the node or its pods, or nil.
func markOn(s *subject, now time.Time) *mark {
	for _, key := range []string{provider.DoNotDisrupt, provider.ScaleDownDisabled} {
		if s.node.Annotations[key] == "true" {
			return &mark{on: cluster.RefOf(s.node), key: key}
		}
	}
	for _, pod := range s.leaving {
		if holds, _ := provider.Undisruptable(pod, now); holds {
			return &mark{on: cluster.RefOf(pod), key: provider.DoNotDisrupt}
		}
		if provider.UnsafeToEvict(pod) {
			return &mark{on: cluster.RefOf(pod), key: provider.SafeToEvict, value: pod.Annotations[provider.SafeToEvict]}
		}
	}
	return nil
}
