package whatif

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// Offer is a pool's best node for a pod, as the scheduler sees it.
type Offer struct {
	Pool *autoscaling.Pool
	autoscaling.Proposal
	// Scheduler has the node, with its DaemonSets' pods, and Result is the pod's on it.
	Scheduler *scheduling.Scheduler
	Result    scheduling.NodeResult

	candidate autoscaling.Candidate
	// attempt is the place of the autoscaler's try that made it.
	attempt int
}

// Feasible reports whether the pool could add a node that the pod fits.
func (o Offer) Feasible() bool { return o.faults() == 0 && o.Doubt == nil }

// Doubtful reports whether nothing rules the pool out, and it cannot be counted on either.
func (o Offer) Doubtful() bool { return o.faults() == 0 && o.Doubt != nil }

func (o Offer) faults() int { return len(o.Reasons) + len(o.Result.Rejections) }

// Offers asks each pool, in the order in which the autoscalers would choose among those that are feasible.
func (c Cloud) Offers(ctx context.Context, pools []*autoscaling.Pool, pod *corev1.Pod) (offers []Offer) {
	situation := c.situation()
	for _, pool := range pools {
		offers = append(offers, c.bestOffer(ctx, situation, pool, pod))
	}
	slices.SortStableFunc(offers, func(a, b Offer) int {
		if a.Feasible() && b.Feasible() {
			return cmp.Compare(a.attempt, b.attempt)
		}
		return cmp.Or(lists.TrueFirst(a.Feasible(), b.Feasible()), cmp.Compare(a.faults(), b.faults()))
	})
	return offers
}

// bestOffer returns the pool's first offer without a fault, or else the nearest.
func (c Cloud) bestOffer(ctx context.Context, s autoscaling.Situation, pool *autoscaling.Pool, pod *corev1.Pod) Offer {
	attempts := autoscaling.Attempts(pod)
	if pool.Group != nil {
		// Cluster Autoscaler asks only the scheduler, and comes after all of Karpenter's attempts.
		offer := c.offer(ctx, pool, pod, pool.Propose(s, pod, autoscaling.Attempt{}))
		offer.attempt = len(attempts)
		return offer
	}
	var best Offer
	for i, attempt := range attempts {
		offer := c.offer(ctx, pool, pod, pool.Propose(s, pod, attempt))
		offer.attempt = i
		if offer.faults() == 0 {
			return offer
		}
		// A preference is never the reason.
		if !attempt.Prefers && (best.Pool == nil || offer.faults() <= best.faults()) {
			best = offer
		}
	}
	return best
}

// firstOffer returns the feasible offer that Offers would put first, at less cost. Where doubtful nodes are supposed,
// and no offer is feasible, it returns a plausible one.
func (c Cloud) firstOffer(ctx context.Context, s autoscaling.Situation, pod *corev1.Pod) (Offer, bool) {
	attempts := autoscaling.Attempts(pod)
	pools := c.PoolsFor(pod)
	var plausible []Offer
	for i, attempt := range attempts {
		for _, pool := range pools {
			if pool.Group != nil && i < len(attempts)-1 || pool.RuledOut(attempt) {
				continue
			}
			proposal := pool.Propose(s, pod, attempt)
			if len(proposal.Reasons) > 0 {
				continue
			}
			offer := c.offer(ctx, pool, pod, proposal)
			if offer.Feasible() {
				return offer, true
			}
			if offer.Doubtful() && offer.Doubt.Plausible() {
				plausible = append(plausible, offer)
			}
		}
	}
	if len(plausible) == 0 || !c.store.scaling.supposesDoubtful {
		return Offer{}, false
	}
	return slices.MinFunc(plausible, func(a, b Offer) int { return lists.TrueFirst(a.Named, b.Named) }), true
}

// offer judges a proposal. The autoscaler's own refusal counts last, so that it hides no reason that can be seen.
func (c Cloud) offer(ctx context.Context, pool *autoscaling.Pool, pod *corev1.Pod, proposal autoscaling.Proposal) Offer {
	offer := c.judge(ctx, pool, pod, proposal)
	if offer.faults() == 0 {
		offer.Reasons = pool.Refusal(pod)
	}
	if !offer.Feasible() {
		return offer
	}
	if sibling := pool.RefusedSibling(c.store.state, pod); sibling != nil {
		attempts := autoscaling.Attempts(sibling)
		if c.judge(ctx, pool, sibling, pool.Propose(c.situation(), sibling, attempts[len(attempts)-1])).Feasible() {
			offer.Doubt = autoscaling.Unexplained{Pod: sibling.Name}
		}
	}
	return offer
}

// judge is the scheduler's part of offer.
func (c Cloud) judge(ctx context.Context, pool *autoscaling.Pool, pod *corev1.Pod, proposal autoscaling.Proposal) Offer {
	if pool.Group != nil && len(pool.Nodes) > 0 {
		return c.byEveryTemplate(ctx, pool, pod, proposal)
	}
	return c.byBestCandidate(ctx, pool, pod, proposal)
}

// byBestCandidate tries the pool's candidates until the pod fits one.
func (c Cloud) byBestCandidate(ctx context.Context, pool *autoscaling.Pool, pod *corev1.Pod, proposal autoscaling.Proposal) Offer {
	skews := c.Autoscalers().Skews(c.store.scheduler, pod)
	var best Offer
	for _, candidate := range proposal.Candidates {
		next := c.try(ctx, Offer{Pool: pool, Proposal: proposal, candidate: candidate}, pod)
		if pool.NodePool != nil && next.Result.RejectedBy(scheduling.PodTopologySpread) == nil {
			next.Reasons = slices.Concat(proposal.Reasons, skews(next.Result.Node))
		}
		if best.Pool == nil || next.faults() < best.faults() {
			best = next
		}
		if best.faults() == len(proposal.Reasons) {
			break
		}
	}
	return best
}

// byEveryTemplate counts on a node group only if the pod fits whichever of its nodes is taken for the template.
func (c Cloud) byEveryTemplate(ctx context.Context, pool *autoscaling.Pool, pod *corev1.Pod, proposal autoscaling.Proposal) Offer {
	var best Offer
	var fitting []*corev1.Node
	var rejected []scheduling.NodeResult
	for _, candidate := range proposal.Candidates {
		candidate.Node = c.freshNode(candidate.Model, "")
		next := c.try(ctx, Offer{Pool: pool, Proposal: proposal, candidate: candidate}, pod)
		if next.Result.Feasible() {
			fitting = append(fitting, candidate.Model)
		} else {
			rejected = append(rejected, next.Result)
		}
		if best.Pool == nil || next.faults() < best.faults() {
			best = next
		}
	}
	if len(fitting) > 0 && len(rejected) > 0 {
		best.Doubt = autoscaling.UnevenOf(fitting, rejected)
	}
	return best
}

// try has the scheduler check the pod on the offer's candidate.
func (c Cloud) try(ctx context.Context, offer Offer, pod *corev1.Pod) Offer {
	node := named(offer.candidate.Node, offer.Pool.String(), offer.candidate.Model)
	offer.Scheduler = c.withNode(node, offer.candidate.Model)
	offer.Result = offer.Scheduler.Check(ctx, pod, node.Name)
	return offer
}

// offeredNodes keeps what withNode has made of one version of a cluster. In a large incident, hundreds of pods are
// offered the same few nodes.
type offeredNodes struct {
	version    uint64
	schedulers map[offeredNode]*scheduling.Scheduler
}

type offeredNode struct {
	encoded string
	model   *corev1.Node
}

// withNode returns a scheduler that has one more node, and the pods that would be there first. Do not change it.
func (c Cloud) withNode(node, model *corev1.Node) *scheduling.Scheduler {
	const maxKept = 64
	kept := &c.store.offered
	if version := c.store.scheduler.Version(); kept.schedulers == nil || kept.version != version || len(kept.schedulers) == maxKept {
		*kept = offeredNodes{version, map[offeredNode]*scheduling.Scheduler{}}
	}
	encoded, _ := node.Marshal() // it cannot fail, and sorts its maps
	key := offeredNode{string(encoded), model}
	if kept.schedulers[key] == nil {
		kept.schedulers[key] = c.forkWithNode(node, model)
	}
	return kept.schedulers[key]
}

func (c Cloud) forkWithNode(node, model *corev1.Node) *scheduling.Scheduler {
	trial := c.store.scheduler.Fork()
	trial.Put(node)
	for _, obj := range c.nodes.equipment(node, model) {
		trial.Put(obj)
	}
	for i, like := range append(c.Autoscalers().DaemonPods(c.store.state, node), c.nodes.staticPods(model)...) {
		pod := *like
		pod.Name = cmp.Or(pod.GenerateName, pod.Name+"-") + "new" + strconv.Itoa(i+1)
		pod.UID = types.UID(simulatedUID + pod.Namespace + "/" + pod.Name)
		pod.Spec.NodeName = node.Name
		trial.Put(&pod)
	}
	return trial
}

func (c Cloud) situation() autoscaling.Situation {
	s := c.Autoscalers().Situation(c.store.state)
	s.LostZones = c.store.scaling.lostZones
	for _, node := range c.store.scaling.added {
		s.Copies[node.like]++
	}
	return s
}
