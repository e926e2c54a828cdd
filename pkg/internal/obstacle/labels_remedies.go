package obstacle

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

func (failing AddedAffinity) remedies(in *Inspector, node *corev1.Node, nodes []string) []Remedy {
	return relabel(in, node, nodes, failing, anyLabel)
}

func (m LabelMismatch) remedies(in *Inspector, node *corev1.Node, nodes []string) []Remedy {
	if len(m.failing) == 0 {
		return nil
	}
	if lists.Every(m.near, func(near nearLabel) bool { return near.how != "" }) {
		summary := fmt.Sprintf("require %s instead of %s", phrase.And(lists.Map(m.near, nearLabel.String)), words(m.failing))
		return append(relabel(in, node, nodes, m.failing, typosOnly), Remedy{Kind: CorrectPod, Summary: summary, Edit: m.correct})
	}
	var mistyped, dropped []requirement
	var meant []string
	for i, r := range m.failing {
		switch {
		case m.near[i].how != "":
			mistyped = append(mistyped, r)
			meant = append(meant, m.near[i].String())
		case namesPlatform(r.Key, r.Values), in.labels().meantKey(r, node) != "":
			return nil // The rule is meant, and this is not a node for it.
		default:
			dropped = append(dropped, r)
		}
	}
	summary := "drop the need for " + words(dropped)
	if len(mistyped) > 0 {
		summary = fmt.Sprintf("require %s instead of %s, and %s", phrase.And(meant), words(mistyped), summary)
	}
	drop := Remedy{
		Kind: RelaxRule, Summary: summary, Edit: m.correctAndDrop,
		Costs: []string{"pods may then run on nodes that are not meant for them"},
	}
	required := nodeaffinity.GetRequiredNodeAffinity(in.Pod)
	for other := range in.state.Nodes.All() {
		if matches, _ := required.Match(other); matches && !cluster.Down(other) {
			drop.Kind = LeavePool
			break
		}
	}
	return append(relabel(in, node, nodes, m.failing, anyLabel), drop)
}

// namesPlatform reports whether a requirement says what the image is built for. Without it, the pod would get a node
// and then fail to start.
func namesPlatform(key string, values []string) bool {
	platforms := []string{"linux", "windows", "amd64", "arm64", "arm", "ppc64le", "s390x"}
	isPlatform := func(value string) bool { return slices.Contains(platforms, value) }
	return (key == corev1.LabelOSStable || key == corev1.LabelArchStable) && slices.ContainsFunc(values, isPlatform)
}

func (m LabelMismatch) termIn(spec *corev1.PodSpec) *corev1.NodeSelectorTerm {
	required := cluster.RequiredNodeAffinity(spec)
	if required == nil || m.term >= len(required.NodeSelectorTerms) || m.fromSelector == len(m.failing) {
		return nil
	}
	return &required.NodeSelectorTerms[m.term]
}

// correctAndDrop corrects the requirements that are mistyped, and drops the others.
func (m LabelMismatch) correctAndDrop(spec *corev1.PodSpec) {
	m.correct(spec)
	for i, r := range m.failing[:m.fromSelector] {
		if m.near[i].how == "" {
			delete(spec.NodeSelector, r.Key)
		}
	}
	term := m.termIn(spec)
	if term == nil {
		return
	}
	for i, r := range m.failing[m.fromSelector:] {
		if m.near[m.fromSelector+i].how != "" {
			continue
		}
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, r.same)
		term.MatchFields = slices.DeleteFunc(term.MatchFields, r.same)
	}
	if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
		spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	}
}

func (m LabelMismatch) correct(spec *corev1.PodSpec) {
	for i, r := range m.failing {
		near := m.near[i]
		term := m.termIn(spec)
		if near.how == "" {
			continue
		}
		if _, set := spec.NodeSelector[r.Key]; set && i < m.fromSelector {
			delete(spec.NodeSelector, r.Key)
			spec.NodeSelector[near.key] = near.value
		}
		if term == nil || i < m.fromSelector || !slices.ContainsFunc(term.MatchExpressions, r.same) {
			continue
		}
		expression := &term.MatchExpressions[slices.IndexFunc(term.MatchExpressions, r.same)]
		expression.Key = near.key
		j := slices.IndexFunc(r.Values, func(value string) bool { return phrase.TypoOf(value, near.value) != "" })
		if j >= 0 && !slices.Contains(r.Values, near.value) {
			expression.Values[j] = near.value
		}
	}
}

// relabelScope says whether a node's labels are taken to be mistyped, or to be true as they are.
type relabelScope int

const (
	anyLabel relabelScope = iota
	typosOnly
)

// relabel gives nodes the labels that failing asks for, where that can be honest.
func relabel(in *Inspector, node *corev1.Node, nodes []string, failing []requirement, scope relabelScope) []Remedy {
	r := Remedy{Kind: CorrectNode}
	wanted := labels.Set{}
	if scope == anyLabel {
		r.Kind = AddLabel
		r.Costs = []string{"only if the label is true for that machine"}
	}
	for _, required := range failing {
		switch {
		case required.onName || provider.StatesFact(required.Key) || in.labels().contradiction != "":
			return nil
		case required.Operator == corev1.NodeSelectorOpIn:
			wanted[required.Key] = required.Values[0]
		case required.Operator == corev1.NodeSelectorOpExists:
			wanted[required.Key] = "true"
		default:
			return nil
		}
		// A typo is the node's only if it is in the value, and that value is not an established one.
		if _, set := node.Labels[required.Key]; !set {
			r.Kind = max(r.Kind, AddLabel)
		} else if scope == anyLabel || established(in, node, required) {
			r.Kind = OverwriteLabel
			r.Costs = append(r.Costs, "pods that need "+labelOf(node, required.Key)+" could not be scheduled there again")
		}
	}
	r.Summary = fmt.Sprintf("label %s %s", phrase.Few(nodes), strings.ReplaceAll(wanted.String(), ",", " "))
	lack := "a replacement node will lack the label"
	if pool := node.Labels[provider.KarpenterPoolLabel]; pool != "" {
		lack += ", unless NodePool " + pool + " sets it"
	}
	r.Costs = append(r.Costs, lack)
	r.Action = action.LabelNodes{Nodes: nodes, Labels: wanted}
	return []Remedy{r}
}

// established reports whether the node's value is the usual spelling, or pods on the node rely on it.
func established(in *Inspector, node *corev1.Node, required requirement) bool {
	key := required.Key
	alike := lists.Count(in.state.Nodes.In(""), func(other *corev1.Node) bool { return other.Labels[key] == node.Labels[key] })
	// Label values are in lower case by custom, so of two spellings that one is meant.
	lower := func(value string) bool { return strings.ToLower(value) == node.Labels[key] }
	usual := alike > 1 || slices.ContainsFunc(required.Values, lower)
	if usual && !sets.KeySet(in.labels().valuesOf(key)).HasAny(required.Values...) {
		return true
	}
	for _, pod := range in.Scheduler.On(node.Name).Pods() {
		terms := append(termsOf(cluster.RequiredNodeAffinity(&pod.Spec)), selectorRequirements(pod.Spec.NodeSelector))
		for _, r := range slices.Concat(terms...) {
			if r.Key == key && r.Operator == corev1.NodeSelectorOpIn {
				return true
			}
		}
	}
	return false
}
