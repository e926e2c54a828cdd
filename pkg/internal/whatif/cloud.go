package whatif

import (
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Cloud is where a World's new nodes come from, on request or through a node autoscaler.
type Cloud struct {
	store *store
	nodes nodeLifecycle
	// size is what Sized was given.
	size corev1.ResourceList
}

// Launch is a node that came from a pool.
type Launch struct {
	Node string
	Pool *autoscaling.Pool
	// UnderWay is set if the real autoscaler has asked for it already. Claim is then Karpenter's for it.
	UnderWay bool
	Claim    string
	// Asked is set if the user supposed it.
	Asked bool
	// Proposal is what it was made of.
	Proposal autoscaling.Proposal
}

// Doubtful reports whether the node is only supposed to come.
func (l Launch) Doubtful() bool { return !l.Asked && l.Proposal.Doubt != nil }

// Doubt says why a Doubtful node may not come.
func (l Launch) Doubt() string { return l.Pool.String() + " " + l.Proposal.Doubt.String() }

// scaling is what the store keeps for the Cloud. Forks share lostZones, so it does not change in place.
type scaling struct {
	added []addedNode
	// on is set while node autoscalers act.
	on bool
	// supposesDoubtful is set while they also add the nodes that cannot be counted on.
	supposesDoubtful bool
	// hasDoubtful is set once they have added one.
	hasDoubtful bool
	// started is set once the nodes that were on their way have joined.
	started   bool
	launches  []Launch
	lostZones sets.Set[string]
}

// EnableAutoscaling lets node autoscalers act from the next Settle on. In a new World they do not.
func (c Cloud) EnableAutoscaling() { c.store.scaling.on = true }

// DisableAutoscaling keeps node autoscalers from acting from the next Settle on.
func (c Cloud) DisableAutoscaling() { c.store.scaling.on = false }

// Autoscales reports whether they do.
func (c Cloud) Autoscales() bool { return c.store.scaling.on }

// SupposeDoubtful lets a pod that would otherwise wait have a node that may come, and cannot be promised. DoubtOn
// tells such nodes. A fork does not inherit this, so that no proof counts on one.
func (c Cloud) SupposeDoubtful() { c.store.scaling.supposesDoubtful = true }

// DoubtOn says why the node may not come, or returns "" for one that exists or can be counted on.
func (c Cloud) DoubtOn(node string) string {
	if !c.store.scaling.hasDoubtful {
		return ""
	}
	if launch := c.LaunchOf(node); launch != nil && launch.Doubtful() {
		return launch.Doubt()
	}
	return ""
}

// WithoutMadeUp leaves out the rejections by nodes that were made up to suit one pod, which say nothing about any other.
func (c Cloud) WithoutMadeUp(results []scheduling.NodeResult) []scheduling.NodeResult {
	if !c.store.scaling.hasDoubtful {
		return results
	}
	madeUp := sets.New[string]()
	for _, launch := range c.Launches() {
		if launch.Pool.Unsampled() {
			madeUp.Insert(launch.Node)
		}
	}
	return lists.Except(results, func(result scheduling.NodeResult) bool {
		return madeUp.Has(result.Node.Name) && !result.Feasible()
	})
}

// HasAutoscalers reports whether there may be a pool for some pod.
func (c Cloud) HasAutoscalers() bool { return c.Autoscalers().Any(c.store.state) }

// PoolsFor lists the pools that may add a node for the pod.
func (c Cloud) PoolsFor(pod *corev1.Pod) []*autoscaling.Pool {
	return c.Autoscalers().PoolsFor(c.store.state, pod)
}

// Autoscalers returns what the real cluster shows of them.
func (c Cloud) Autoscalers() *autoscaling.Autoscalers { return c.store.origin.autoscalers }

// Pools lists the autoscalers' pools as they stand.
func (c Cloud) Pools() []*autoscaling.Pool { return c.Autoscalers().Pools(c.store.state) }

// LoseZone keeps autoscalers from adding nodes in a zone.
func (c Cloud) LoseZone(zone string) {
	c.store.scaling.lostZones = c.store.scaling.lostZones.Clone().Insert(zone)
}

// Launches lists the nodes that have come from pools, in order.
func (c Cloud) Launches() []Launch { return c.store.scaling.launches }

// LaunchOf returns how a node came from a pool, or nil.
func (c Cloud) LaunchOf(node string) *Launch {
	if i := slices.IndexFunc(c.store.scaling.launches, func(l Launch) bool { return l.Node == node }); i >= 0 {
		return &c.store.scaling.launches[i]
	}
	return nil
}

func (c Cloud) noteLaunch(launch Launch) {
	c.store.scaling.launches = append(c.store.scaling.launches, launch)
	c.store.scaling.hasDoubtful = c.store.scaling.hasDoubtful || launch.Doubtful()
}

// promises holds which autoscalers have been counted on to add a node, in any fork of one origin.
type promises struct{ nodePool, nodeGroup atomic.Bool }

func (p *promises) note(launch Launch) {
	switch {
	case launch.Doubtful():
	case launch.Pool.Group != nil:
		p.nodeGroup.Store(true)
	default:
		p.nodePool.Store(true)
	}
}

// gaps says what the nodes depend on that were taken to come, in this World or in any that shares its origin.
func (c Cloud) gaps() (gaps []report.Gap) {
	promised := &c.store.origin.promised
	if promised.nodePool.Load() {
		gaps = append(gaps, report.Gap{Subject: report.GapCloud,
			Message: "its instance types, quotas and free capacity are not in the API; a pool is assumed to get the nodes that it asks for"})
	}
	if !promised.nodeGroup.Load() {
		return gaps
	}
	gaps = append(gaps, report.Gap{Subject: report.GapCloud,
		Message: "its quotas and free capacity are not in the API; a node group is assumed to get more nodes of the same kind"})
	var assumed []string
	if flags := c.Autoscalers().Flags(); !flags.Read {
		assumed = append(assumed, "its flags cannot be read, so it is assumed to have no limit on the cluster's nodes, cores or memory")
	} else {
		assumed = append(assumed, autoscaling.FlagsGap(flags))
	}
	if len(c.store.state.NodeGroups()) > 1 {
		assumed = append(assumed, "if several groups suit a pod, its expander may choose a different one")
	}
	if message := phrase.Clauses(assumed...); message != "" {
		gaps = append(gaps, report.Gap{Subject: report.GapClusterAutoscaler, Message: message})
	}
	return gaps
}
