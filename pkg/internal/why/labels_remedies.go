package why

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// labelEdit changes the requirements that fail: the first few are the nodeSelector's, the rest one term's.
type labelEdit struct {
	failing            []requirement
	fromSelector, term int
}

func (e labelEdit) termIn(spec *corev1.PodSpec) *corev1.NodeSelectorTerm {
	if required := cluster.RequiredNodeAffinity(spec); required != nil && e.term < len(required.NodeSelectorTerms) && e.fromSelector < len(e.failing) {
		return &required.NodeSelectorTerms[e.term]
	}
	return nil
}

// hasPool reports whether some node that is up has the labels that the pod asks for.
func (in *inspector) hasPool() bool {
	required := nodeaffinity.GetRequiredNodeAffinity(in.pod)
	return slices.ContainsFunc(in.state.Nodes.In(""), func(node *corev1.Node) bool {
		matches, _ := required.Match(node)
		return matches && !cluster.Down(node)
	})
}

func (e labelEdit) drop(hasPool bool) remedy {
	weight := relaxRule
	if hasPool {
		weight = leavePool
	}
	return remedy{
		invasiveness: weight, summary: "drop the need for " + words(e.failing),
		costs: []string{"pods may then run on nodes that they were not meant for"},
		editPod: func(spec *corev1.PodSpec) {
			for _, r := range e.failing[:e.fromSelector] {
				delete(spec.NodeSelector, r.Key)
			}
			term := e.termIn(spec)
			if term == nil {
				return
			}
			fails := func(written corev1.NodeSelectorRequirement) bool {
				return slices.ContainsFunc(e.failing[e.fromSelector:], func(r requirement) bool { return r.same(written) })
			}
			term.MatchExpressions, term.MatchFields = slices.DeleteFunc(term.MatchExpressions, fails), slices.DeleteFunc(term.MatchFields, fails)
			if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
				spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
			}
		},
	}
}

func (e labelEdit) correct(slips []labelSlip) remedy {
	corrected := phrase.And(lists.Map(slips, func(s labelSlip) string { return s.key + "=" + s.value }))
	return remedy{
		invasiveness: correctPod, summary: fmt.Sprintf("require %s instead of %s", corrected, words(e.failing)),
		editPod: func(spec *corev1.PodSpec) {
			for i, r := range e.failing {
				if _, set := spec.NodeSelector[r.Key]; set && i < e.fromSelector {
					delete(spec.NodeSelector, r.Key)
					spec.NodeSelector[slips[i].key] = slips[i].value
				} else if term := e.termIn(spec); term != nil && i >= e.fromSelector {
					correctExpression(term.MatchExpressions, r, slips[i])
				}
			}
		},
	}
}

func correctExpression(expressions []corev1.NodeSelectorRequirement, r requirement, near labelSlip) {
	if i := slices.IndexFunc(expressions, r.same); i >= 0 {
		expressions[i].Key = near.key
		if j := slices.IndexFunc(r.Values, func(value string) bool { return slip(value, near.value) != "" }); j >= 0 && !slices.Contains(r.Values, near.value) {
			expressions[i].Values[j] = near.value
		}
	}
}

// statesFact reports whether a label says where or what a machine is, so that changing it would lie.
func statesFact(key string) bool {
	return slices.ContainsFunc([]string{"zone", "region", "topology", "rack", "datacenter", "hostname", "instance-type", "/arch", "/os", "nodegroup", "nodepool", "karpenter", "node-role.kubernetes.io"},
		func(word string) bool { return strings.Contains(strings.ToLower(key), word) })
}

// relabel gives nodes the labels that failing asks for, where that can be honest.
func (in *inspector) relabel(node *corev1.Node, nodes []string, failing []requirement, slipsOnly bool) []remedy {
	if in.contradiction() != "" {
		return nil
	}
	r := remedy{invasiveness: correctNode}
	if !slipsOnly {
		r.invasiveness, r.costs = addLabel, []string{"only if the label is true of the machine"}
	}
	var args []string
	changes := jsonObject{}
	for _, required := range failing {
		switch {
		case required.onName || statesFact(required.Key):
			return nil
		case required.Operator == corev1.NodeSelectorOpIn:
			args, changes[required.Key] = append(args, required.Key+"="+required.Values[0]), required.Values[0]
		case required.Operator == corev1.NodeSelectorOpExists:
			args, changes[required.Key] = append(args, required.Key+"=true"), "true"
		default:
			return nil
		}
		// A slip is the node's only if it is in the value, and that value is not an established one.
		switch _, set := node.Labels[required.Key]; {
		case set && (!slipsOnly || in.established(node, required)):
			r.invasiveness = overwriteLabel
			r.costs = append(r.costs, "pods that need "+labelOf(node, required.Key)+" would not return")
		case !set:
			r.invasiveness = max(r.invasiveness, addLabel)
		}
	}
	r.summary = fmt.Sprintf("label %s %s", phrase.Few(nodes), strings.Join(args, " "))
	r.costs = append(r.costs, "a replacement node will lack the label")
	return []remedy{in.onNodes(r, nodes, []string{"label", "node"}, append(args, "--overwrite"), func(*corev1.Node) jsonObject {
		return jsonObject{"metadata": jsonObject{"labels": changes}}
	})}
}

// established reports whether the node's value is the usual spelling, or pods on the node rely on it.
func (in *inspector) established(node *corev1.Node, required requirement) bool {
	key := required.Key
	alike := lists.Filter(in.state.Nodes.In(""), func(other *corev1.Node) bool { return other.Labels[key] == node.Labels[key] })
	if len(alike) > 1 && !in.valuesOf(key).anywhere.HasAny(required.Values...) {
		return true
	}
	return slices.ContainsFunc(in.sched.PodsOn(node.Name), func(pod *corev1.Pod) bool {
		rules := slices.Concat(append(termsOf(cluster.RequiredNodeAffinity(&pod.Spec)), selectorRequirements(pod.Spec.NodeSelector))...)
		return slices.ContainsFunc(rules, func(r requirement) bool { return r.Key == key && r.Operator == corev1.NodeSelectorOpIn })
	})
}
