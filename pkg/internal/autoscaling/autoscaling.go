package autoscaling

import (
	"cmp"
	"math"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// Autoscalers is what a cluster, as it was read, shows of its node autoscalers.
type Autoscalers struct {
	origin *cluster.State
	// What takes a pass over the cluster is worked out when first needed.
	survey      func() *survey
	signals     func() *signals
	flags       func() provider.Flags
	labelValues func() map[string][]string
	ownPods     func() map[provider.Autoscaler][]*corev1.Pod
	templates   lists.Cache[templateKey, []*corev1.Node]

	daemonPods lists.Cache[daemonOnNode, *corev1.Pod]
}

// New returns the autoscalers of a State that will not change, in constant time.
func New(origin *cluster.State) *Autoscalers {
	return &Autoscalers{
		origin:      origin,
		survey:      sync.OnceValue(func() *survey { return newSurvey(origin) }),
		signals:     sync.OnceValue(func() *signals { return newSignals(origin) }),
		flags:       sync.OnceValue(func() provider.Flags { return flagsOf(origin) }),
		labelValues: sync.OnceValue(func() map[string][]string { return labelValues(origin) }),
		ownPods:     sync.OnceValue(func() map[provider.Autoscaler][]*corev1.Pod { return ownPods(origin) }),
		daemonPods:  lists.Cache[daemonOnNode, *corev1.Pod]{Limit: daemonPodsKept},
	}
}

// Pool is a NodePool of Karpenter's, or a node group of Cluster Autoscaler's.
type Pool struct {
	Name       string
	Autoscaler provider.Autoscaler
	// One of these two is set.
	NodePool *crd.NodePool
	Group    *crd.NodeGroup
	// Provisions is set for GKE's auto-provisioning, whose Group stands for all that it might create.
	Provisions bool
	// Nodes are those that it really has, the newest healthy one first.
	Nodes []*corev1.Node

	all *Autoscalers
}

func (p *Pool) String() string {
	if p.Provisions {
		return "GKE's " + p.Name
	}
	return phrase.Pool(string(p.Autoscaler), p.Name)
}

// Unsampled reports whether it is a node group with no node to show what it adds. Its candidates are made up.
func (p *Pool) Unsampled() bool { return p.Group != nil && len(p.Nodes) == 0 }

// Pools lists the pools of state: Karpenter's in the order in which it tries them, then Cluster Autoscaler's.
func (a *Autoscalers) Pools(state *cluster.State) (pools []*Pool) {
	nodePools := cluster.Customs[*crd.NodePool](state, cluster.NodePool, "")
	slices.SortFunc(nodePools, func(a, b *crd.NodePool) int {
		return cmp.Or(cmp.Compare(b.Spec.Weight, a.Spec.Weight), cmp.Compare(b.Name, a.Name))
	})
	for _, pool := range nodePools {
		pools = append(pools, &Pool{
			Name: pool.Name, Autoscaler: provider.Karpenter, NodePool: pool, Nodes: a.survey().inPool[pool.Name], all: a,
		})
	}
	for _, group := range state.NodeGroups() {
		pools = append(pools, a.groupPool(&group))
	}
	return pools
}

// PoolsFor is Pools, and then GKE's auto-provisioning where that may create a pool for the pod.
func (a *Autoscalers) PoolsFor(state *cluster.State, pod *corev1.Pod) []*Pool {
	pools := a.Pools(state)
	if !a.survey().provisioned && (!a.survey().onGKE || !selectsComputeClass(pod)) {
		return pools
	}
	provisioning := a.groupPool(&crd.NodeGroup{Name: "auto-provisioning", Health: crd.GroupHealth{MaxSize: math.MaxInt32}})
	provisioning.Provisions = true
	return append(pools, provisioning)
}

// Any reports whether PoolsFor may have a pool for some pod.
func (a *Autoscalers) Any(state *cluster.State) bool {
	return len(a.Pools(state)) > 0 || a.survey().onGKE || a.survey().provisioned
}

func selectsComputeClass(pod *corev1.Pod) bool {
	return slices.ContainsFunc(requiredAttempts(pod), func(attempt Attempt) bool {
		return !attempt.requirements.on(provider.ComputeClassLabel).allowNone()
	})
}

func (a *Autoscalers) groupPool(group *crd.NodeGroup) *Pool {
	return &Pool{
		Name: group.Name, Autoscaler: provider.ClusterAutoscaler, Group: group, Nodes: a.survey().inGroup[group.Name], all: a,
	}
}

// group returns a node group as it was read, or nil.
func (a *Autoscalers) group(name string) *crd.NodeGroup {
	groups := a.origin.NodeGroups()
	if i := slices.IndexFunc(groups, func(group crd.NodeGroup) bool { return group.Name == name }); i >= 0 {
		return &groups[i]
	}
	return nil
}

// Proposal is what a pool would add for a pod.
type Proposal struct {
	// Candidates differ in their zone, or in another label that the pod spreads by. If there are Reasons, the candidates
	// are the pool's closest matches. Karpenter can choose among candidates, but Cluster Autoscaler cannot.
	Candidates []Candidate
	// Reasons keep the pool from adding any of them.
	Reasons []Reason
	// Doubt is nil if the pool can be counted on.
	Doubt Doubt
	// Named is set if the pod selects, by its name, a pool that has no nodes.
	Named bool
	// Unseen are labels that the pod needs and that no node or pool has, so the cloud may not offer them.
	Unseen []string
	// OpenZones is set if the pool may have zones that no candidate is in.
	OpenZones bool

	requirements Requirements
	// largest is the most of each resource that a machine within the limits has.
	largest amounts
}

// Candidate is a node without a name. Either part may be nil, but not both.
type Candidate struct {
	// Node is nil for a plain copy of Model.
	Node *corev1.Node
	// Model has the drivers and static pods that the node would.
	Model *corev1.Node
}

// Propose returns what the pool would add for the pod. Only Karpenter uses the attempt.
func (p *Pool) Propose(s Situation, pod *corev1.Pod, attempt Attempt) Proposal {
	var proposal Proposal
	if p.Group != nil {
		proposal = nodeGroup{p}.propose(s, pod)
	} else {
		proposal = newNodePool(p).propose(s, pod, attempt)
	}
	if p.all.stranded(s.State, p.Autoscaler) {
		proposal.Reasons = slices.Concat([]Reason{{Cause: Stranded{}}}, proposal.Reasons)
	}
	return proposal
}

// RuledOut reports whether the attempt conflicts with a label that all nodes of a NodePool have. This check is much
// cheaper than Propose.
func (p *Pool) RuledOut(attempt Attempt) bool {
	return p.NodePool != nil && (!attempt.requirements.admit(map[string]string{provider.KarpenterPoolLabel: p.Name}) ||
		!attempt.requirements.admit(p.NodePool.Spec.Template.Metadata.Labels))
}

// NotRuledOut keeps the pools that some attempt for the pod could choose.
func NotRuledOut(pools []*Pool, pod *corev1.Pod) []*Pool {
	attempts := Attempts(pod)
	var possible []*Pool
	for _, pool := range pools {
		if !lists.Every(attempts, pool.RuledOut) {
			possible = append(possible, pool)
		}
	}
	return possible
}

// Ignores reports whether no autoscaler adds a node for the pod, whatever its pools.
func Ignores(pod *corev1.Pod) bool {
	return cluster.TiedToNode(pod) || len(pod.Spec.SchedulingGates) > 0
}
