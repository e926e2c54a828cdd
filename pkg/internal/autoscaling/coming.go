package autoscaling

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

const (
	// shortageLifetime is a little longer than Karpenter avoids an offering that had no capacity.
	shortageLifetime = 5 * time.Minute
	// statusLag is how far Cluster Autoscaler's status may be behind its events.
	statusLag = time.Minute
)

// Coming returns the event in which an autoscaler asked for a node for the pod. It is nil if no such node is still expected.
func (a *Autoscalers) Coming(pod *corev1.Pod) *Signal {
	for _, by := range autoscalers {
		signal := a.signals().lastOn(pod, by)
		if signal == nil || signal.Says != provider.Launching {
			continue
		}
		if by == provider.Karpenter && a.claimComes(signal.Claim) || by == provider.ClusterAutoscaler && a.scaleUpGoesOn(signal) {
			return signal
		}
	}
	return nil
}

func (a *Autoscalers) claimComes(name string) bool {
	claim, read := a.origin.Get(cluster.NodeClaim.Ref("", name)).(*crd.NodeClaim)
	if !read {
		// Karpenter deletes a NodeClaim that finds no capacity, so a missing one does not come.
		return name != "" && !a.origin.Knows(cluster.NodeClaim, "")
	}
	return claim.DeletionTimestamp == nil && !overdue(a.origin, claim) && unmetCondition(claim, "Launched") == "" &&
		!meta.IsStatusConditionTrue(claim.Status.Conditions, "Initialized")
}

func (a *Autoscalers) scaleUpGoesOn(signal *Signal) bool {
	asked := cluster.EventTime(signal.Event)
	goesOn := func(name string) bool {
		failedSince := func(failure *corev1.Event) bool { return !cluster.EventTime(failure).Before(asked) }
		if slices.ContainsFunc(a.signals().failuresOf(name), failedSince) {
			return false
		}
		group := a.group(name)
		if group == nil {
			return true // GKE may have only just created it
		}
		if (nodeGroup{a.groupPool(group)}).upcoming() > 0 {
			return true
		}
		caughtUp := a.origin.AutoscalerStatus().Status.Written().After(asked.Add(statusLag))
		return !caughtUp && group.ScaleUp.Status != crd.Backoff && group.Health.NodeCounts.LongUnregistered == 0
	}
	return len(signal.Groups) == 0 || slices.ContainsFunc(signal.Groups, goesOn)
}

// failure says why the machines of a NodePool do not come for the pod, or returns "".
func (p nodePool) failure(pod *corev1.Pod) string {
	signals := p.all.signals()
	var nominated string
	if signal := signals.lastOn(pod, provider.Karpenter); signal != nil {
		nominated = signal.Claim
	}
	// Karpenter launches no other machine while it counts on one.
	for _, starting := range p.all.survey().starting {
		if starting.Stuck && starting.Pool == p.Name && starting.Claim.Name == nominated {
			return cmp.Or(unmetCondition(starting.Claim, "Registered", "Initialized"), nominated+" does not get ready")
		}
	}
	failure, launched := p.lastLaunch()
	for _, event := range signals.failures {
		if !p.isSubjectOf(event) || !signals.within(event, shortageLifetime) {
			continue
		}
		if event.InvolvedObject.Name == nominated || !cluster.EventTime(event).Before(launched) {
			return event.Message
		}
	}
	return failure
}

// lastLaunch returns the error of a NodeClaim that failed to launch, and the creation time of the newest launched one.
func (p nodePool) lastLaunch() (failure string, launched time.Time) {
	for _, claim := range cluster.Customs[*crd.NodeClaim](p.all.origin, cluster.NodeClaim, "") {
		if claim.Labels[provider.KarpenterPoolLabel] != p.Name {
			continue
		}
		failure = cmp.Or(failure, unmetCondition(claim, "Launched"))
		if meta.IsStatusConditionTrue(claim.Status.Conditions, "Launched") && claim.CreationTimestamp.After(launched) {
			launched = claim.CreationTimestamp.Time
		}
	}
	return failure, launched
}

// isSubjectOf reports whether the event is about the pool as it stands, or about one of its claims. A claim that finds
// no capacity is deleted, so it is matched by name: the pool's name and a random suffix.
func (p nodePool) isSubjectOf(event *corev1.Event) bool {
	about := event.InvolvedObject
	if about.Kind == cluster.NodePool.Kind {
		return about.Name == p.Name && !p.changedSince(event)
	}
	return about.Kind == cluster.NodeClaim.Kind && about.Name[:max(strings.LastIndex(about.Name, "-"), 0)] == p.Name
}

// unregistered returns a doubt if machines have lately failed to register. Karpenter only reports that and goes on
// launching, and the condition stays until one registers. So an old one says nothing.
func (p nodePool) unregistered() Doubt {
	condition := meta.FindStatusCondition(p.NodePool.Status.Conditions, "NodeRegistrationHealthy")
	if condition == nil || condition.Status != metav1.ConditionFalse ||
		p.all.origin.Now.Sub(condition.LastTransitionTime.Time) > 2*startLimit {
		return nil
	}
	return Unregistered{Message: cmp.Or(condition.Message, condition.Reason)}
}
