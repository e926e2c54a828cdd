package scheduling

import (
	"encoding/binary"
	"fmt"
	"math"
	"unique"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// Pods are placed by the thousand, and between two of them one node changes. So the results of the plugins that read
// only the pod and one node are kept, for all forks and all pods that agree in what the plugin reads.

// result is what a plugin made of a node.
type result struct {
	// generation is the NodeInfo's. Upstream draws a new one for every change, and never the same twice.
	generation int64
	status     *fwk.Status
	score      int64
	// domains holds the node's values for some topology keys.
	domains unique.Handle[string]
}

// results has a slot for each node. One that holds another node, or an older state of it, is only a miss.
type results []result

type resultsKey struct {
	profile *profile
	plugin  string
	point   extensionPoint
	input   string
	images  *imageCensus
}

const resultsKept = 64

// extensionPoint is the step of a scheduling cycle at which a plugin runs.
type extensionPoint uint8

const (
	filterPoint extensionPoint = iota
	scorePoint
)

// resultsOf returns a plugin's results for pods like this one, or nil if they cannot be kept.
func (c *cycle) resultsOf(plugin string, point extensionPoint) results {
	if len(c.searched) < 2 {
		return nil
	}
	input, local := c.inputOf(plugin)
	if plugin == names.NodeVolumeLimits {
		input, local = c.volumeLimitsInput()
	}
	if !local {
		return nil
	}
	key := resultsKey{profile: c.profile, plugin: plugin, point: point, input: input}
	if plugin == ImageLocality {
		key.images = c.images
	}
	return c.kept(key)
}

func (c *cycle) kept(key resultsKey) results {
	kept := c.engine.results
	if len(kept[key]) < len(c.searched) {
		if len(kept) >= resultsKept {
			clear(kept)
		}
		kept[key] = make(results, len(c.searched))
	}
	return kept[key]
}

// inputOf encodes what a plugin reads of the pod. It reports false for one that also reads other objects.
func (c *cycle) inputOf(plugin string) (input string, local bool) {
	spec := &c.pod.Spec
	read := corev1.PodSpec{}
	switch plugin {
	case names.NodeName:
		return "", true
	case NodeUnschedulable, TaintToleration:
		read.Tolerations = spec.Tolerations
	case NodeAffinity:
		read.NodeSelector = spec.NodeSelector
		if spec.Affinity != nil {
			read.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
		}
	case NodeResourcesFit, BalancedAllocation:
		// A pod that has run may hold other amounts than it requests.
		local = !c.mayUseDevices() && len(c.pod.Status.ContainerStatuses) == 0
		return c.resourcesInput(), local
	case VolumeBinding:
		return c.boundVolumesInput()
	case ImageLocality:
		return fmt.Sprint(len(c.nodes.list), len(Images(c.pod)), c.pulledImages()), true
	default:
		return "", false
	}
	encoded, _ := read.Marshal() // it cannot fail, and sorts its maps
	return string(encoded), true
}

func (c *cycle) resourcesInput() string {
	held := c.info().CalculateResource()
	amounts := Amounts{held.Resource}
	input := binary.AppendVarint(nil, held.Non0CPU)
	input = binary.AppendVarint(input, held.Non0Mem)
	for _, name := range amounts.Names() {
		input = append(input, name...)
		input = append(input, 0)
		input = binary.AppendVarint(input, amounts.Of(name))
	}
	return string(input)
}

// of returns the result in a candidate's slot, and whether it is up to date. If not, the caller fills it.
func (r results) of(c candidate, scratch *result) (kept *result, known bool) {
	if c.slot >= len(r) {
		return scratch, false
	}
	kept = &r[c.slot]
	known = kept.generation == c.generation
	kept.generation = c.generation
	return kept, known
}

// candidate is a node with its slot among those that are searched.
type candidate struct {
	fwk.NodeInfo
	slot       int
	generation int64
}

func inSlot(slot int, node fwk.NodeInfo) candidate {
	return candidate{node, slot, node.GetGeneration()}
}

// alone is a node that is checked outside a search.
func alone(node fwk.NodeInfo) candidate { return inSlot(math.MaxInt, node) }
