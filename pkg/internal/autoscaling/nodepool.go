package autoscaling

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// nodePool is Karpenter's provisioner at work on one pool.
type nodePool struct {
	*Pool
	cloud provider.Cloud
	class report.Ref
}

func newNodePool(p *Pool) nodePool {
	class := p.NodePool.Spec.Template.Spec.NodeClassRef
	return nodePool{p, provider.CloudOf(class.Group), report.Ref{Group: class.Group, Kind: class.Kind, Name: class.Name}}
}

// requirements are the pool's own, and what holds of every node that Karpenter launches.
func (p nodePool) requirements(state *cluster.State) Requirements {
	template := p.NodePool.Spec.Template
	all := Requirements{
		oneOf(corev1.LabelArchStable, "amd64", "arm64"), oneOf(corev1.LabelOSStable, "linux", "windows"),
		oneOf(provider.KarpenterCapacityLabel, "on-demand", "spot", "reserved"),
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpExists},
		{Key: corev1.LabelInstanceTypeStable, Operator: corev1.NodeSelectorOpExists},
	}
	if class, read := state.Get(p.class).(*crd.NodeClass); read && len(class.Status.Subnets) > 0 {
		zones := lists.Map(class.Status.Subnets, func(subnet crd.Subnet) string { return subnet.Zone })
		all = append(all, oneOf(corev1.LabelTopologyZone, lists.Distinct(zones)...))
	}
	for _, r := range template.Spec.Requirements {
		all = append(all, r.NodeSelectorRequirement)
	}
	return slices.Concat(all, labelRequirements(template.Metadata.Labels), labelRequirements(map[string]string{
		provider.KarpenterPoolLabel: p.Name, p.class.Group + "/" + strings.ToLower(p.class.Kind): p.class.Name,
		"karpenter.sh/registered": "true", "karpenter.sh/initialized": "true",
	}))
}

func (p nodePool) propose(s Situation, pod *corev1.Pod, attempt Attempt) Proposal {
	node := &corev1.Node{Spec: corev1.NodeSpec{Taints: p.NodePool.Spec.Template.Spec.Taints}}
	proposal := Proposal{Reasons: p.standing(s.State, pod), Doubt: p.unregistered(), largest: amounts{}}
	if !attempt.toleratesSoftTaints && len(scheduling.Untolerated(pod, node, corev1.TaintEffectPreferNoSchedule)) > 0 {
		proposal.Reasons = append(proposal.Reasons, Reason{Cause: softTaint})
	}
	p.label(node, &proposal, p.requirements(s.State), attempt.requirements)
	proposal.Reasons = append(proposal.Reasons, p.size(s, node, pod, proposal)...)
	p.place(s, node, pod, &proposal)
	return proposal
}

// standing returns the reasons that do not depend on which node the pod needs.
func (p nodePool) standing(state *cluster.State, pod *corev1.Pod) (reasons []Reason) {
	add := func(holds bool, cause Cause) {
		if holds {
			reasons = append(reasons, Reason{Cause: cause})
		}
	}
	add(p.NodePool.Spec.Replicas != nil, static)
	add(p.NodePool.DeletionTimestamp != nil, deleted)
	unready := p.notReady(state)
	add(unready.Reason != "", unready)
	failure := p.failure(pod)
	add(failure != "", Failing{First: failure})
	if required := cluster.RequiredNodeAffinity(&pod.Spec); required != nil {
		byField := func(term corev1.NodeSelectorTerm) bool { return len(term.MatchFields) > 0 }
		add(slices.ContainsFunc(required.NodeSelectorTerms, byField), matchesFields)
	}
	if len(pod.Spec.ResourceClaims) > 0 {
		reasons = append(reasons, Reason{Cause: claimsDevices, Assumed: true})
	}
	return reasons
}

// notReady has no Reason if the pool is ready. One that has no conditions yet is taken to become so.
func (p nodePool) notReady(state *cluster.State) NotReady {
	unmet := func(object report.Ref, conditions []metav1.Condition, kind string) NotReady {
		if c := meta.FindStatusCondition(conditions, kind); c != nil && c.Status != metav1.ConditionTrue {
			return NotReady{object, cmp.Or(c.Reason, string(c.Status)), c.Message}
		}
		return NotReady{}
	}
	ref := cluster.RefOf(p.NodePool)
	conditions := p.NodePool.Status.Conditions
	var own NotReady
	class, read := state.Get(p.class).(*crd.NodeClass)
	if read {
		own = unmet(p.class, class.Status.Conditions, "Ready")
	}
	if state.Sources[ref] != "" {
		// The pool's conditions are about what it was before the manifest.
		if state.Get(p.class) == nil && state.Knows(cluster.CustomKindNamed(cluster.GroupKind(p.class)), "") {
			return NotReady{Object: p.class, Reason: "it does not exist"}
		}
		return own
	}
	// A class's Ready only names the conditions that fail.
	if read && own.Reason != "" {
		for _, c := range class.Status.Conditions {
			if c.Status == metav1.ConditionFalse && c.Type != "Ready" {
				return NotReady{p.class, c.Reason, c.Message}
			}
		}
	}
	return cmp.Or(own, unmet(p.class, conditions, "NodeClassReady"), unmet(ref, conditions, "ValidationSucceeded"),
		unmet(ref, conditions, "Ready"))
}

// label sets each label to a value that both pool and pod allow. If there is none, it uses the pool's closest value.
func (p nodePool) label(node *corev1.Node, proposal *Proposal, pool, pod Requirements) {
	node.Labels = map[string]string{}
	for _, key := range slices.Concat(pool, pod).keys() {
		allowed := pool.on(key)
		need := pod.on(key)
		both := slices.Concat(allowed, need)
		values := both.examples()
		settable := len(allowed) > 0 || p.cloud.Knows(key)
		switch {
		case both.allowNone() && (len(values) == 0 || len(allowed) == 0):
		case settable && len(values) > 0:
			node.Labels[key] = values[0]
			if _, isList := allowed.listed(); !isList && p.cloud.Knows(key) && p.unseen(key, need) {
				proposal.Unseen = append(proposal.Unseen, need.String())
			}
		default:
			proposal.Reasons = append(proposal.Reasons, Reason{Cause: Mismatch{need, allowed}})
			both = allowed
			if len(allowed) > 0 && len(allowed.examples()) > 0 {
				node.Labels[key] = nearest(need, allowed.examples())
			}
		}
		proposal.requirements = append(proposal.requirements, both...)
	}
}

func nearest(need Requirements, values []string) string {
	written, _ := need.listed()
	for _, value := range values {
		if slices.ContainsFunc(written, func(word string) bool { return phrase.TypoOf(word, value) != "" }) {
			return value
		}
	}
	return values[0]
}

// unseen reports whether the pod lists values of a label, and no node has any of them.
func (p nodePool) unseen(key string, need Requirements) bool {
	_, isList := need.listed()
	return isList && !slices.ContainsFunc(p.all.labelValues()[key], need.allow)
}

// size makes the node the smallest machine that holds the pod and the DaemonSets within the limits. If there is
// none, it is the smallest that holds them, or else the largest.
func (p nodePool) size(s Situation, node *corev1.Node, pod *corev1.Pod, proposal Proposal) []Reason {
	daemons := requestsOf(p.all.DaemonPods(s.State, node)...)
	need := requestsOf(pod)
	need.add(daemons)
	types := p.catalogue(s.State, proposal.requirements, need)
	all := types.machines()
	assumed := len(all) == 0 || slices.ContainsFunc(all, func(m machine) bool { return !m.seen })
	large := lists.Filter(all, func(m machine) bool { return m.holds(need) })
	if len(large) > 0 {
		used := p.used(s)
		within := lists.Filter(large, func(m machine) bool { return len(p.passed(used, m.capacity)) == 0 })
		for _, m := range within {
			for name, amount := range m.capacity {
				proposal.largest[name] = max(proposal.largest[name], amount)
			}
		}
		chosen := lists.OrElse(within, large)[0]
		chosen.fit(node)
		return lists.Map(p.passed(used, chosen.capacity), func(limit AtLimit) Reason {
			// A machine has more than its pods request, and is one node.
			return Reason{limit, assumed && limit.Limit-limit.Used > need[limit.Resource]}
		})
	}
	var reasons []Reason
	for _, name := range need.names() {
		var most int64
		for _, m := range all {
			most = max(most, m.allocatable[name])
		}
		if len(all) > 0 && most < need[name] {
			cause := TooSmall{name, need[name] - daemons[name], daemons[name], most}
			reasons = append(reasons, Reason{cause, assumed && !types.rulesOut(name, need[name])})
		}
	}
	if len(all) > 0 {
		all[len(all)-1].fit(node)
	}
	return lists.OrElse(reasons, []Reason{{NoMachine{}, assumed}})
}

// Enlarged returns a node of the proposal as the smallest machine that holds the pods, or nil. Karpenter chooses the
// machine only once it has gathered the pods, of which the last is new.
func (p *Pool) Enlarged(
	state *cluster.State, from Proposal, node *corev1.Node, pods []*corev1.Pod, withinLimits bool,
) *corev1.Node {
	pool := newNodePool(p)
	need := requestsOf(pods...)
	if pod := pods[len(pods)-1]; withinLimits && len(pool.standing(state, pod))+len(p.Refusal(pod)) > 0 {
		return nil
	}
	fixed := append(slices.Clip(from.requirements), oneOf(corev1.LabelArchStable, node.Labels[corev1.LabelArchStable]))
	limits := amountsOf(p.NodePool.Spec.Limits)
	for _, m := range pool.catalogue(state, fixed, need).machines() {
		allowed := func(name corev1.ResourceName) bool { return m.capacity[name] <= from.largest[name] }
		if !m.holds(need) || withinLimits && !lists.Every(limits.names(), allowed) {
			continue
		}
		larger := *node
		m.fit(&larger)
		if lists.Every(pods, func(pod *corev1.Pod) bool {
			matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(&larger)
			return matches
		}) {
			return &larger
		}
	}
	return nil
}
