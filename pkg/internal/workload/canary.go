package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// Promoted reports whether an Argo Rollout's current revision is its stable one, or its first.
func Promoted(r *crd.Rollout) bool {
	return r.Status.StableRS == "" || r.Status.StableRS == r.Status.CurrentPodHash
}

// CurrentStep returns the step that a canary is at, or nil if none is left.
func CurrentStep(r *crd.Rollout) *crd.CanaryStep {
	canary := r.Spec.Strategy.Canary
	at := r.Status.CurrentStepIndex
	if canary == nil || Promoted(r) || r.Status.PromoteFull || at < 0 || at >= len(canary.Steps) {
		return nil
	}
	return &canary.Steps[at]
}

// RevisionSizes says how many pods of its new and of its stable revision a Rollout wants where it now stands.
func RevisionSizes(r *crd.Rollout) (current, stable int) {
	replicas := cluster.SpecOf(r).Replicas
	canary := r.Spec.Strategy.Canary
	blueGreen := r.Spec.Strategy.BlueGreen
	switch {
	case Promoted(r):
		return replicas, 0
	case r.Status.Abort:
		return 0, replicas
	case canary == nil && awaitsPromotion(r):
		return ptr.Deref(blueGreen.PreviewReplicaCount, replicas), replicas
	case canary == nil:
		return replicas, replicas
	}
	weight, scale := weightOf(r)
	if canary.TrafficRouting == nil {
		surge, _ := DeploymentLimits(r)
		return splitByWeight(replicas, weight, surge > 0)
	}
	whole := cmp.Or(canary.TrafficRouting.MaxTrafficWeight, 100)
	share := func(weight int) int { return (replicas*weight + whole - 1) / whole }
	if canary.DynamicStableScale {
		return share(weight), share(whole - weight)
	}
	return ptr.Deref(scale.Replicas, share(ptr.Deref(scale.Weight, weight))), replicas
}

// weightOf returns the share of the traffic that the steps so far give a canary, and the size that they give it.
func weightOf(r *crd.Rollout) (weight int, scale crd.CanaryScale) {
	canary := r.Spec.Strategy.Canary
	if CurrentStep(r) == nil {
		if canary.TrafficRouting != nil {
			weight = canary.TrafficRouting.MaxTrafficWeight
		}
		return cmp.Or(weight, 100), scale
	}
	for _, step := range canary.Steps[:r.Status.CurrentStepIndex+1] {
		weight = ptr.Deref(step.SetWeight, weight)
		scale = ptr.Deref(step.SetCanaryScale, scale)
	}
	return weight, scale
}

// splitByWeight comes as near to a percentage as whole pods can, with one pod extra if that is allowed and nearer.
// In between 0 and 100, neither revision is left without a pod if that can be helped.
func splitByWeight(replicas, percent int, mayExceed bool) (current, stable int) {
	if percent <= 0 || percent >= 100 || replicas == 0 {
		current = replicas * min(max(percent, 0), 100) / 100
		return current, replicas - current
	}
	down := replicas * percent / 100
	up := (replicas*percent + 99) / 100
	lone := replicas == 1 && !mayExceed
	stable = replicas
	least := math.Inf(1)
	for total := replicas; total == replicas || total == replicas+1 && mayExceed; total++ {
		halfway := total*percent%100 == 50
		for _, count := range []int{up, down} {
			roundedUp := count == up
			leavesNoStable := roundedUp && count >= total && !lone
			leavesNoCanary := !roundedUp && count == 0 && !lone
			if leavesNoStable || leavesNoCanary || halfway && !roundedUp {
				continue
			}
			if off := math.Abs(float64(count*100)/float64(total) - float64(percent)); off < least {
				current = count
				stable = total - count
				least = off
			}
		}
	}
	return current, stable
}

// awaitsPromotion reports whether a blue-green Rollout switches over only when told to. One whose active Service
// has never had a revision does not wait.
func awaitsPromotion(r *crd.Rollout) bool {
	blueGreen := r.Spec.Strategy.BlueGreen
	return blueGreen != nil && !ptr.Deref(blueGreen.AutoPromotionEnabled, true) && !r.Status.PromoteFull &&
		r.Status.BlueGreen.ActiveSelector != ""
}

// SurgesByPods reports whether controller is a Rollout whose maxUnavailable and maxSurge set its pace.
func SurgesByPods(controller cluster.Object) bool {
	r, isRollout := controller.(*crd.Rollout)
	return isRollout && r.Spec.Strategy.Canary != nil && r.Spec.Strategy.Canary.TrafficRouting == nil
}

// Pause is where an Argo Rollout stays until someone promotes it.
type Pause struct {
	// Step counts from 1. It is 0 for a blue-green Rollout.
	Step, Steps int
	// Current and Stable are the pods that it keeps of each revision meanwhile.
	Current, Stable int
}

// PauseOf returns the pause that a controller has come to, or nil.
func PauseOf(controller cluster.Object) *Pause {
	r, isRollout := controller.(*crd.Rollout)
	if !isRollout || Promoted(r) || r.Status.Abort {
		return nil
	}
	pause := &Pause{}
	if step := CurrentStep(r); step != nil && step.Pause != nil && step.Pause.Duration == nil {
		pause.Step = r.Status.CurrentStepIndex + 1
		pause.Steps = len(r.Spec.Strategy.Canary.Steps)
	} else if !awaitsPromotion(r) {
		return nil
	}
	pause.Current, pause.Stable = RevisionSizes(r)
	return pause
}

func (p Pause) String() string {
	where := "before it switches over"
	if p.Step > 0 {
		where = fmt.Sprintf("at step %d of %d", p.Step, p.Steps)
	}
	return fmt.Sprintf("pauses %s, with %s and %d old, until it is promoted",
		where, phrase.Count(p.Current, "new pod"), p.Stable)
}

// Analysed reports whether a Rollout's update depends on measurements or plugins, which may abort it.
func Analysed(r *crd.Rollout) bool {
	if blueGreen := r.Spec.Strategy.BlueGreen; blueGreen != nil {
		return blueGreen.PrePromotionAnalysis != nil || blueGreen.PostPromotionAnalysis != nil
	}
	canary := ptr.Deref(r.Spec.Strategy.Canary, crd.Canary{})
	return canary.Analysis != nil || slices.ContainsFunc(canary.Steps, func(step crd.CanaryStep) bool {
		return step.Analysis != nil || step.Experiment != nil || step.Plugin != nil
	})
}
