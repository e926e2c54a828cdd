package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// The words before the name of a group of nodes.
const (
	PoolPrefix = "pool/"
	ZonePrefix = "zone/"
)

// NamesNodeGroup reports whether which is pool/NAME, zone/NAME or a label selector, and so may stand for several nodes.
func NamesNodeGroup(which string) bool {
	return isSelector(which) || strings.HasPrefix(which, PoolPrefix) || strings.HasPrefix(which, ZonePrefix)
}

func isSelector(which string) bool { return strings.ContainsAny(which, "=(") }

// SelectNodes returns the nodes that node/NAME, a bare name, pool/NAME, zone/NAME or a label selector stands for.
// It is an error if there are none, which names what there is.
func SelectNodes(state *cluster.State, which string) ([]string, error) {
	if err := NodesMissing(state); err != nil {
		return nil, err
	}
	if !isSelector(which) {
		return nodesNamed(state, which)
	}
	selector, err := labels.Parse(which)
	if err != nil {
		return nil, fmt.Errorf("is not a label selector: %w", err)
	}
	nodes, err := NodesMatching(state, selector)
	return cluster.Names(nodes), err
}

func nodesNamed(state *cluster.State, which string) ([]string, error) {
	if pool, named := strings.CutPrefix(which, PoolPrefix); named {
		return nodesIn(state, "pool", pool, func(node *corev1.Node) []string { return poolNames(state, node) })
	}
	if zone, named := strings.CutPrefix(which, ZonePrefix); named {
		return nodesIn(state, "zone", zone, func(node *corev1.Node) []string { return []string{cluster.Zone(node)} })
	}
	if kind, name, typed := strings.Cut(which, "/"); typed {
		if !slices.Contains([]string{"node", "nodes", "no"}, strings.ToLower(kind)) {
			return nil, errors.New("must be node/NAME, pool/NAME, zone/NAME or LABEL=VALUE")
		}
		which = name
	}
	node := state.NodeNamed(which)
	if node == nil {
		return nil, NoSuchNode(state, which)
	}
	return []string{node.Name}, nil
}

// poolNames are the name in the node's labels, and the cloud's name for its group in Cluster Autoscaler.
func poolNames(state *cluster.State, node *corev1.Node) []string {
	names := []string{provider.PoolOf(node.Labels).Name}
	if group := state.NodeGroupOf(node); group != nil {
		names = append(names, group.Name, path.Base(group.Name))
	}
	return names
}

// nodesIn returns the nodes of the pool or zone of that name. groupsOf gives the names of a node's own, the usual one first.
func nodesIn(state *cluster.State, noun, name string, groupsOf func(*corev1.Node) []string) ([]string, error) {
	var members []string
	known := sets.New[string]()
	for node := range state.Nodes.All() {
		groups := groupsOf(node)
		if name != "" && slices.Contains(groups, name) {
			members = append(members, node.Name)
		}
		known.Insert(cmp.Or(groups...))
	}
	if len(members) > 0 {
		return members, nil
	}
	names := sets.List(known.Delete(""))
	return nil, fmt.Errorf("matches no node; the %ss that have nodes: %s", noun, cmp.Or(phrase.And(lists.First(names, maxOffered)), "none"))
}

// maxOffered bounds the values that an error lists.
const maxOffered = 12

// NodesMissing ends a sentence about what needs the nodes, if they were not read.
func NodesMissing(state *cluster.State) error {
	if state.Knows(cluster.Node, "") || state.Nodes.Len() > 0 {
		return nil
	}
	return fmt.Errorf("needs the nodes, which are missing: %s", cmp.Or(state.Coverage[cluster.Node].Problem, "not read"))
}

// NodesMatching is SelectNodes for a selector.
func NodesMatching(state *cluster.State, selector labels.Selector) ([]*corev1.Node, error) {
	selected := func(node *corev1.Node) bool { return selector.Matches(labels.Set(node.Labels)) }
	nodes := lists.Filter(state.Nodes.In(""), selected)
	if len(nodes) == 0 {
		return nil, fmt.Errorf("matches no node; %s", labelsOnOffer(state, selector))
	}
	return nodes, nil
}

// NoSuchNode ends a sentence about a flag that names a node which is not there.
func NoSuchNode(state *cluster.State, name string) error {
	names := cluster.Names(state.Nodes.In(""))
	if nearest, found := phrase.NearestOrLonger(name, names); found {
		return fmt.Errorf("matches no node; did you mean %s?", nearest)
	}
	return fmt.Errorf("matches no node; the cluster has %s", cmp.Or(phrase.Few(names), "none"))
}

// labelsOnOffer says which values the selector's keys have, or which keys may have been meant.
func labelsOnOffer(state *cluster.State, selector labels.Selector) string {
	values := map[string]sets.Set[string]{}
	for node := range state.Nodes.All() {
		for key, value := range node.Labels {
			if values[key] == nil {
				values[key] = sets.New[string]()
			}
			values[key].Insert(value)
		}
	}
	keys := slices.Sorted(maps.Keys(values))
	var offers []string
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		key := requirement.Key()
		if values[key] == nil {
			offers = append(offers, "no node has the label "+key)
			if i := slices.IndexFunc(keys, func(other string) bool { return strings.HasSuffix(other, "/"+key) }); i >= 0 {
				key = keys[i]
			} else {
				key, _ = phrase.Nearest(key, keys)
			}
		}
		if values[key] != nil {
			known := sets.List(values[key])
			if len(known) > maxOffered {
				known = append(known[:maxOffered], fmt.Sprintf("and %d more", len(known)-maxOffered))
			}
			offers = append(offers, fmt.Sprintf("values of %s: %s", key, strings.Join(known, ", ")))
		}
	}
	return strings.Join(offers, "; ")
}
