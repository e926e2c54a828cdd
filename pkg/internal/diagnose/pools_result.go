package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// PoolResult is a pool's offer, with what keeps the pod off its node.
type PoolResult struct {
	whatif.Offer
	Obstacles []obstacle.Obstacle
	// distance is least for the pool that the pod is most plainly meant for.
	distance float64
}

func distanceOf(p PoolResult, pod *corev1.Pod) float64 {
	total := float64(len(p.Reasons))
	if p.Pool.Unsampled() && !p.Named && !p.has(isCause[autoscaling.Typo]) {
		total += obstacle.Labels.Distance()
	}
	for _, o := range p.Obstacles {
		// By custom, a pool of GPUs is tainted with the name of their resource.
		taints, _ := o.Values.(obstacle.Untolerated)
		switch {
		case o.OnlyTypo(), len(taints.Taints) > 0 && scheduling.Requests(pod).Of(corev1.ResourceName(taints.Taints[0].Key)) > 0:
			total++
		case o.Class == obstacle.Resources:
			total += o.Class.Distance() + obstacle.Other.Distance()
		default:
			total += o.Class.Distance()
		}
	}
	return total
}

func isCause[T autoscaling.Cause](reason autoscaling.Reason) bool {
	_, is := reason.Cause.(T)
	return is
}

func (p PoolResult) has(is func(autoscaling.Reason) bool) bool {
	return slices.ContainsFunc(p.Reasons, is)
}

// wrongForPod reports whether some reason lies with the pod, and not with the state that the pool is in.
func (p PoolResult) wrongForPod() bool {
	return p.has(isCause[autoscaling.Typo]) || p.has(isCause[autoscaling.OtherPool]) || p.has(isCause[autoscaling.TooSmall])
}

// broken reports whether the pool would suit the pod, if only it were ready and its machines came.
func (p PoolResult) broken() bool {
	return len(p.Obstacles) == 0 && !p.wrongForPod() &&
		(p.has(isCause[autoscaling.Failing]) || p.has(isCause[autoscaling.NotReady]))
}

func (p PoolResult) refused() bool { return p.has(isCause[autoscaling.Refused]) }

// AtLimit reports whether a limit of the pool is among its reasons.
func (p PoolResult) AtLimit() bool { return p.has(isCause[autoscaling.AtLimit]) }

// Mendable reports whether a higher limit, or a change to the pod, might remove every reason.
func (p PoolResult) Mendable() bool {
	return !p.Pool.Unsampled() && lists.Every(p.Reasons, func(r autoscaling.Reason) bool {
		return isCause[autoscaling.AtLimit](r) || isCause[autoscaling.Mismatch](r) || isCause[autoscaling.TooSmall](r)
	})
}

// OnlyAtMaximum reports whether it is a node group that would grow but for its maximum.
func (p PoolResult) OnlyAtMaximum() bool {
	plausible := p.Doubt == nil || p.Doubt.Plausible()
	return plausible && len(p.Reasons) > 0 && lists.Every(p.Reasons, isCause[autoscaling.AtMaximum])
}

// OnlyStopped reports whether the pool would grow if its autoscaler were at work.
func (p PoolResult) OnlyStopped() bool {
	return !p.Pool.Unsampled() && len(p.Reasons) > 0 && lists.Every(p.Reasons, autoscaling.Reason.Stops)
}

// clusterLimit returns the flag that alone keeps the pool from adding a node for the pod, or "".
func (p PoolResult) clusterLimit() string {
	if len(p.Obstacles) > 0 || len(p.Reasons) == 0 || !lists.Every(p.Reasons, isCause[autoscaling.ClusterLimit]) {
		return ""
	}
	return p.Reasons[0].Cause.(autoscaling.ClusterLimit).Flag
}

// meant reports whether the pool says more of the pod than the nodes do. A node group's node is one of them.
func (p PoolResult) meant() bool {
	return p.Pool.NodePool != nil || len(p.Obstacles) == 0 && !p.has(isCause[autoscaling.OtherPool])
}

// largeEnough reports whether the pool may have a machine with room for the pod.
func (p PoolResult) largeEnough() bool {
	if p.Pool.Unsampled() {
		return !p.wrongForPod()
	}
	return !slices.ContainsFunc(p.Obstacles, func(o obstacle.Obstacle) bool { return o.Class == obstacle.Resources })
}
