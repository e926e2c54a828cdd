package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// holder is a workload with what its pods take of a resource on one node. A pod in some passing state is named itself.
type holder struct {
	ref   report.Ref
	state string
	held  int64
	// used is what its pods used in their samples. It counts only if none of them is unsampled.
	used      int64
	unsampled bool
}

// idle reports whether it uses a small part of its request.
func (h *holder) idle() bool { return !h.unsampled && 4*h.used <= h.held }

// holders lists them, the largest first. An idle one goes to the front if its unused request covers half the shortage.
func (s Shortage) holders(in *Inspector, node *corev1.Node) []*holder {
	var holders []*holder
	for _, holding := range in.Scheduler.On(node.Name).Holders(s.Resource) {
		ref := cluster.RefOf(holding.Pod)
		state := holdingState(holding.Pod)
		if state == "" {
			ref = in.state.RootOwner(holding.Pod)
		}
		i := slices.IndexFunc(holders, func(h *holder) bool { return h.ref == ref && h.state == state })
		if i < 0 {
			i = len(holders)
			holders = append(holders, &holder{ref: ref, state: state})
		}
		used, sampled := usedBy(in.state.Usage[holding.Pod.UID], s.Resource)
		holders[i].held += holding.Amount
		holders[i].used += used
		holders[i].unsampled = holders[i].unsampled || !sampled
	}
	slices.SortStableFunc(holders, func(a, b *holder) int { return cmp.Compare(b.held, a.held) })
	matters := func(h *holder) bool { return h.idle() && 2*(h.held-h.used) >= s.Need-s.Free }
	if i := slices.IndexFunc(holders, matters); i > 0 {
		return slices.Concat(holders[i:i+1], holders[:i], holders[i+1:])
	}
	return holders
}

// detail names the workloads that hold most of the resource.
func (s Shortage) detail(in *Inspector, node *corev1.Node) string {
	if s.Need > s.Offered {
		return ""
	}
	if !in.state.Knows(cluster.Pod, "") {
		return in.nominatedNote(node)
	}
	holders := s.holders(in, node)
	names := lists.Map(holders, func(h *holder) string { return s.describe(in, h) })
	var caveat string
	if slices.ContainsFunc(holders, func(h *holder) bool { return !h.unsampled }) {
		caveat = "usage is from one sample, and may be higher at peak"
	}
	return phrase.Clauses(in.nominatedNote(node), phrase.Prefixed("held by ", phrase.Few(names)), caveat)
}

func (s Shortage) involved(in *Inspector, node *corev1.Node) string {
	if s.Need > s.Offered {
		return ""
	}
	var key strings.Builder
	key.WriteString(in.nominated(node))
	if in.state.Knows(cluster.Pod, "") {
		for _, h := range s.holders(in, node) {
			fmt.Fprint(&key, h.ref, h.state, h.held, h.used)
		}
	}
	return key.String()
}

func (s Shortage) describe(in *Inspector, h *holder) string {
	name := phrase.ShortFrom(in.Pod.Namespace, h.ref)
	amount := s.Amount(h.held)
	switch {
	case s.Resource == corev1.ResourcePods && h.held == 1 && h.state == "":
		return name
	case s.Resource == corev1.ResourcePods:
		amount = phrase.Count(int(h.held), "pod")
	case s.Resource == corev1.ResourceCPU && h.held%1000 == 0:
		amount += " cpu" // a bare number could be taken for a count of pods
	}
	if !h.unsampled {
		amount += ", uses " + s.Amount(h.used)
	}
	return name + " (" + amount + phrase.Prefixed(", ", h.state) + ")"
}

func holdingState(pod *corev1.Pod) string {
	switch {
	case pod.DeletionTimestamp != nil:
		return "terminating"
	case cmp.Or(cluster.PodCondition(pod, corev1.PodResizePending), cluster.PodCondition(pod, corev1.PodResizeInProgress)) != nil:
		return "being resized"
	}
	return ""
}
