package spread

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

const hostKey = corev1.LabelHostname

func sameTopology(a, b string) bool { return a == b || cluster.IsZone(a) && cluster.IsZone(b) }

// atlas knows which domain each node is in, and which nodes a pod may use.
type atlas struct {
	state *cluster.State
	all   *pool
	// keys holds the label keys that some node has.
	keys sets.Set[string]
	// zoneKey is "" where no node is known to have a zone.
	zoneKey string
	// hinted holds the zones that EndpointSlices give for nodes, where those cannot be read.
	hinted map[string]string
	// named maps the hostname label, which the scheduler counts by, to the node's name.
	named map[string]string
	pools map[string]*pool
	// workers holds the nodes that are up and not kept for the control plane.
	workers *pool
}

func newAtlas(state *cluster.State) *atlas {
	a := &atlas{
		state: state, all: newPool(), workers: newPool(), keys: sets.New[string](),
		hinted: map[string]string{}, named: map[string]string{}, pools: map[string]*pool{},
	}
	for node := range state.Nodes.All() {
		a.all.add(node, !cluster.Down(node) && !node.Spec.Unschedulable)
		if !cluster.Down(node) && !reserved(node) {
			a.workers.add(node, true)
		}
		a.named[node.Labels[hostKey]] = node.Name
		for key := range node.Labels {
			a.keys.Insert(key)
		}
	}
	if !a.known() {
		a.hintZones()
	}
	switch {
	case a.keys.Has(corev1.LabelTopologyZone) || len(a.hinted) > 0:
		a.zoneKey = corev1.LabelTopologyZone
	case a.keys.Has(corev1.LabelFailureDomainBetaZone):
		a.zoneKey = corev1.LabelFailureDomainBetaZone
	}
	return a
}

func (a *atlas) known() bool { return a.state.Knows(cluster.Node, "") }

func (a *atlas) hintZones() {
	for slice := range a.state.EndpointSlices.All() {
		for _, e := range slice.Endpoints {
			if node, zone := ptr.Deref(e.NodeName, ""), ptr.Deref(e.Zone, ""); node != "" && zone != "" {
				a.hinted[node] = zone
			}
		}
	}
}

// domainOf returns the domain of key that the named node is in, or "".
func (a *atlas) domainOf(key, name string) string {
	if key == hostKey {
		return name
	}
	if node := a.state.Nodes.Get("", name); node != nil {
		return domainOf(key, node)
	}
	if cluster.IsZone(key) {
		return a.hinted[name]
	}
	return ""
}

// keyLike returns the nodes' label that a key which none has was probably meant to be, or "".
func (a *atlas) keyLike(key string) string {
	keys := sets.List(a.keys)
	if nearest, found := phrase.Nearest(key, keys); found {
		return nearest
	}
	for _, other := range keys {
		if strings.EqualFold(path.Base(key), path.Base(other)) {
			return other
		}
	}
	return ""
}

// domainNamed turns a value of key, as the scheduler counts it, into the domain's name.
func (a *atlas) domainNamed(key, value string) string {
	if key == hostKey {
		return a.named[value]
	}
	return cmp.Or(value, `""`)
}

func domainOf(key string, node *corev1.Node) string {
	switch {
	case key == hostKey:
		return node.Name
	case cluster.IsZone(key):
		return cluster.Zone(node)
	}
	// A label such as a node's role may be there with no value.
	if value, labelled := node.Labels[key]; labelled {
		return cmp.Or(value, `""`)
	}
	return ""
}

// pool is a set of nodes, by domain.
type pool struct {
	nodes []*corev1.Node
	// open holds the nodes that take a new pod now.
	open  sets.Set[string]
	byKey map[string]domains
}

// domains holds the nodes of each domain of one key.
type domains struct {
	nodes map[string][]*corev1.Node
	// open lists the domains that have an open node, sorted.
	open []string
	// lacking holds the nodes without the very label, even if they have a zone under its other name.
	lacking []*corev1.Node
}

func newPool() *pool { return &pool{open: sets.New[string](), byKey: map[string]domains{}} }

func (p *pool) add(node *corev1.Node, open bool) {
	p.nodes = append(p.nodes, node)
	if open {
		p.open.Insert(node.Name)
	}
}

func (p *pool) by(key string) domains {
	d, cached := p.byKey[key]
	if cached {
		return d
	}
	d.nodes = map[string][]*corev1.Node{}
	open := sets.New[string]()
	for _, node := range p.nodes {
		if _, labelled := node.Labels[key]; !labelled {
			d.lacking = append(d.lacking, node)
		}
		name := domainOf(key, node)
		if name == "" {
			continue
		}
		d.nodes[name] = append(d.nodes[name], node)
		if p.open.Has(node.Name) {
			open.Insert(name)
		}
	}
	d.open = sets.List(open)
	p.byKey[key] = d
	return d
}

// nodeRules is the part of a pod that says which nodes are meant for it.
type nodeRules struct {
	Selector    map[string]string
	Required    *corev1.NodeSelector
	Tolerations []corev1.Toleration
}

func (a *atlas) rulesOf(pod *corev1.Pod) nodeRules {
	rules := nodeRules{Selector: pod.Spec.NodeSelector, Required: cluster.RequiredNodeAffinity(&pod.Spec), Tolerations: pod.Spec.Tolerations}
	if owner := a.state.ControllerRef(pod); cluster.DaemonSet.Is(owner) {
		// The controller has replaced the template's affinity with one for this pod's node.
		rules.Required = nil
		if set := a.state.DaemonSets.Get(owner.Namespace, owner.Name); set != nil {
			rules.Required = cluster.RequiredNodeAffinity(&set.Spec.Template.Spec)
		}
	}
	return rules
}

// poolOf returns the nodes that are meant for any of pods: their selectors, affinity and tolerations
// allow them, an outage or a cordon aside. Pods with the same rules share one.
func (a *atlas) poolOf(pods ...*corev1.Pod) *pool {
	distinct := map[string]nodeRules{}
	for _, pod := range pods {
		rules := a.rulesOf(pod)
		distinct[kubectl.JSON(rules)] = rules
	}
	key := strings.Join(slices.Sorted(maps.Keys(distinct)), "")
	if a.pools[key] != nil {
		return a.pools[key]
	}
	meant, open := sets.New[string](), sets.New[string]()
	for _, rules := range distinct {
		affinity := nodeaffinity.NewRequiredNodeAffinity(rules.Selector, &corev1.Affinity{
			NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: rules.Required},
		})
		tolerant := &corev1.Pod{Spec: corev1.PodSpec{Tolerations: rules.Tolerations}}
		for _, node := range a.all.nodes {
			taints := scheduling.BarringTaints(tolerant, node)
			if matches, _ := affinity.Match(node); matches && !slices.ContainsFunc(taints, lasting) {
				meant.Insert(node.Name)
				if a.all.open.Has(node.Name) && len(taints) == 0 {
					open.Insert(node.Name)
				}
			}
		}
	}
	p := newPool()
	for _, node := range a.all.nodes {
		if meant.Has(node.Name) {
			p.add(node, open.Has(node.Name))
		}
	}
	a.pools[key] = p
	return p
}

func lasting(taint corev1.Taint) bool { return !cluster.ReportsState(taint.Key) }

// reserved reports whether the node is a control-plane node that keeps ordinary pods off.
func reserved(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			(taint.Key == cluster.ControlPlaneRole || taint.Key == cluster.FormerControlPlaneRole)
	})
}
