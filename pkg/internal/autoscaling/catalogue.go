package autoscaling

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// catalogue stands in for the cloud's list of instance types, which the API does not show.
type catalogue struct {
	cloud        provider.Cloud
	seen         map[string]machine
	requirements Requirements
	need         amounts
	// pool is the NodePool that chooses. Its machines have this disk, and the overhead of sample, which may be nil.
	pool   string
	disk   disk
	sample *corev1.Node
}

// known returns an instance type that the cluster shows, as this pool would launch it.
func (c catalogue) known(name string) (m machine, seen bool) {
	m, seen = c.seen[name]
	if seen && m.pool != c.pool {
		m.capacity = maps.Clone(m.capacity)
		m.allocatable = maps.Clone(m.allocatable)
		m.capacity[corev1.ResourceEphemeralStorage] = c.disk.size
		m.allocatable[corev1.ResourceEphemeralStorage] = c.disk.forPods
	}
	return m, seen
}

// machines lists those that the requirements allow, the smallest first.
func (c catalogue) machines() (all []machine) {
	names, pinned := c.requirements.on(corev1.LabelInstanceTypeStable).listed()
	for _, name := range names {
		if known, seen := c.known(name); seen {
			all = append(all, known)
		} else {
			all = append(all, c.usual(oneOf(corev1.LabelInstanceTypeStable, name))...)
		}
	}
	if !pinned {
		all = c.usual()
	}
	if !pinned && !slices.ContainsFunc(all, func(m machine) bool { return m.holds(c.need) }) {
		// No usual size fits, but an instance type that Karpenter has launched before may.
		for _, name := range slices.Sorted(maps.Keys(c.seen)) {
			if known, _ := c.known(name); known.pool != "" && known.holds(c.need) && c.showsRequired(known) {
				all = append(all, known)
			}
		}
	}
	all = lists.Filter(all, func(m machine) bool { return c.requirements.admit(m.labels) })
	// A CPU costs about as much as 8 GiB.
	price := func(m machine) int64 {
		return m.capacity[corev1.ResourceCPU]*8 + m.capacity[corev1.ResourceMemory]/mebibyte
	}
	slices.SortStableFunc(all, func(a, b machine) int { return cmp.Compare(price(a), price(b)) })
	return all
}

// showsRequired reports whether the machine has every label of an instance type that is required.
func (c catalogue) showsRequired(m machine) bool {
	return lists.Every(c.requirements.keys(), func(key string) bool {
		return !ofType(key) || m.labels[key] != "" || c.requirements.on(key).allowNone()
	})
}

// ofType reports whether a label comes with the instance type.
func ofType(key string) bool {
	return strings.Contains(key, "/instance-") || strings.Contains(key, "/sku-")
}

// usual makes up machines of the usual sizes, or of those that the requirements name.
func (c catalogue) usual(also ...corev1.NodeSelectorRequirement) (all []machine) {
	c.requirements = slices.Concat(also, c.requirements)
	ratios, general := c.families()
	memory := c.requirements.on(c.cloud.Memory)
	named := c.namedCPUs()
	for _, cpus := range lists.OrElse(named, provider.UsualCPUs) {
		usual := lists.Map(ratios, func(ratio int64) string { return c.memoryLabel(cpus * ratio * gibibyte) })
		if _, isList := memory.listed(); isList || len(named) > 0 {
			usual = memory.examples(usual...)
		}
		for _, value := range usual {
			if bytes := c.memoryIn(value); bytes > 0 {
				m := c.sized(cpus, bytes, general)
				for _, r := range also {
					m.labels[r.Key] = r.Values[0]
				}
				all = append(all, m)
			}
		}
	}
	return all
}

func (c catalogue) sized(cpus, memory int64, general bool) machine {
	m := machine{labels: map[string]string{}, capacity: amounts{
		corev1.ResourceCPU: cpus * 1000, corev1.ResourceMemory: memory,
		corev1.ResourcePods: usualPods, corev1.ResourceEphemeralStorage: c.disk.size,
	}}
	for name, amount := range c.need {
		if slices.Contains(c.cloud.Extras, name) || !general && slices.Contains(c.cloud.Accelerators, name) {
			m.capacity[name] = amount
		}
	}
	m.allocatable = maps.Clone(m.capacity)
	m.allocatable[corev1.ResourceCPU] -= reservedMilliCPU
	m.allocatable[corev1.ResourceMemory] = c.memoryForPods(cpus, memory)
	m.allocatable[corev1.ResourceEphemeralStorage] = c.disk.forPods
	m.capacity[nodesResource] = 1
	if c.cloud.CPU != "" {
		m.labels[c.cloud.CPU] = strconv.FormatInt(cpus, 10)
		m.labels[c.cloud.Memory] = c.memoryLabel(memory)
	}
	return m
}

// namedCPUs returns the counts that the requirements list, as numbers or as the cloud's sizes.
func (c catalogue) namedCPUs() []int64 {
	number := func(value string) int64 {
		count, _ := strconv.ParseInt(value, 10, 32)
		return max(count, 0)
	}
	for _, key := range []string{corev1.LabelInstanceTypeStable, c.cloud.Size, c.cloud.CPU} {
		read := c.cloud.CPUsOf
		if key == c.cloud.CPU {
			read = number
		}
		values, _ := c.requirements.on(key).listed()
		if counts := lists.Map(values, read); len(counts) > 0 && !slices.Contains(counts, 0) {
			return counts
		}
	}
	return nil
}

// families returns the GiB for each CPU that are allowed, and whether only families without accelerators are.
func (c catalogue) families() (ratios []int64, general bool) {
	for _, key := range c.cloud.Families {
		values, _ := c.requirements.on(key).listed()
		ratios = nil
		general = len(values) > 0
		for _, value := range values {
			family, known := c.cloud.FamilyOf(value)
			ratios = lists.Distinct(ratios, family.GiBPerCPU)
			general = general && known
		}
		if general {
			return ratios, true
		}
	}
	return provider.UsualGiBPerCPU, false
}

func (c catalogue) memoryLabel(bytes int64) string {
	if c.cloud.MemoryAsQuantity {
		return resource.NewQuantity(bytes, resource.BinarySI).String()
	}
	return strconv.FormatInt(bytes/mebibyte, 10)
}

func (c catalogue) memoryIn(label string) int64 {
	if !c.cloud.MemoryAsQuantity {
		label += "Mi"
	}
	quantity, _ := resource.ParseQuantity(label) // zero if the label is not a quantity
	return quantity.Value()
}

// rulesOut reports whether the requirements themselves allow no machine with so much of a resource.
func (c catalogue) rulesOut(name corev1.ResourceName, amount int64) bool {
	key := c.cloud.CPU
	unit := int64(1000)
	if name == corev1.ResourceMemory && !c.cloud.MemoryAsQuantity {
		key = c.cloud.Memory
		unit = mebibyte
	} else if name != corev1.ResourceCPU {
		return false
	}
	enough := corev1.NodeSelectorRequirement{
		Key: key, Operator: corev1.NodeSelectorOpGt, Values: []string{strconv.FormatInt(amount/unit, 10)},
	}
	return len(append(c.requirements.on(key), enough).examples()) == 0
}
