package obstacle

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Shortage is a resource of which a node has too little free, in the scheduler's units.
type Shortage struct {
	Resource            corev1.ResourceName
	Need, Free, Offered int64
}

// Room is what a node has free of a resource, beside what the pod needs.
func (in *Inspector) Room(node *corev1.Node, name corev1.ResourceName) Shortage {
	free, offered := in.Scheduler.On(node.Name).Room(in.Pod, name)
	return Shortage{name, in.Requests.Of(name), free, offered}
}

// share is the part of the need that the node lacks, from 0 to 1.
func (s Shortage) share() float64 { return 1 - float64(max(s.Free, 0))/float64(max(s.Need, 1)) }

func shortages(in *Inspector, node *corev1.Node, rejection scheduling.Rejection) []Obstacle {
	return lists.Map(rejection.Lacking(), func(name corev1.ResourceName) Obstacle {
		s := in.Room(node, name)
		o := Obstacle{
			Values: s, Class: Resources, Name: string(name), Cause: report.ReasonInsufficientResource.Of(string(name)),
			shortBy: s.share(),
		}
		if name == corev1.ResourcePods {
			o.Name = "pod limit"
		} else if s.Offered == 0 {
			o.NearMisses = resourceTypo(in, node, name)
		}
		return o
	})
}

func resourceTypo(in *Inspector, node *corev1.Node, name corev1.ResourceName) []NearMiss {
	offers := func(other *corev1.Node) bool {
		_, listed := other.Status.Allocatable[name]
		return listed
	}
	if in.once("offered "+string(name), func() bool { return slices.ContainsFunc(in.state.Nodes.In(""), offers) }) {
		return nil
	}
	for _, actual := range slices.Sorted(maps.Keys(node.Status.Allocatable)) {
		if how := phrase.TypoOf(string(name), string(actual)); how != "" {
			return typoOn(node, "requests "+string(name), "offers "+string(actual), how, "Correct the resource's name.")
		}
	}
	return nil
}

// Amount words a quantity of the resource.
func (s Shortage) Amount(n int64) string { return phrase.Amount(s.Resource, n) }

func (s Shortage) freeWords() string {
	return fmt.Sprintf("%s of %s free", s.Amount(s.Free), s.Amount(s.Offered))
}

// needWords names the unit of whole cpus, since a bare number beside millicores is misread.
func (s Shortage) needWords() string {
	const wholeCPU = 1000
	if s.Resource == corev1.ResourceCPU && s.Need%wholeCPU == 0 {
		return s.Amount(s.Need) + " cpu"
	}
	return s.Amount(s.Need)
}

func (s Shortage) evidence(in *Inspector, node *corev1.Node) Evidence {
	e := Evidence{
		Need:   "needs " + s.needWords() + makeUp(&in.Pod.Spec, s.Resource) + overridden(in, s.Resource),
		Advice: "Keep more room free elsewhere, unless a node autoscaler would add it in time.",
	}
	switch {
	case s.Resource == corev1.ResourcePods:
		e.Need = "needs a pod slot"
		e.Fact = fmt.Sprintf("all %d are taken", s.Offered)
		e.Offer = s.Amount(s.Offered)
	case s.Offered == 0:
		e.Predicate = "has none"
		if capacity := node.Status.Capacity[s.Resource]; !capacity.IsZero() {
			e.Predicate = "has " + capacity.String() + ", but none that is allocatable"
			e.Offer = capacity.String()
		}
	default:
		e.Fact = s.freeWords()
		// Amounts that round alike count as the same.
		e.Offer = s.Amount(s.Free) + "/" + s.Amount(s.Offered)
	}
	return e
}

// overridden explains a request that is not the one in the pod's template.
func overridden(in *Inspector, name corev1.ResourceName) string {
	override, found := admission.OverrideOf(in.state, in.Pod, name)
	switch {
	case !found:
		return ""
	case override.Asked == nil:
		return " (set by " + override.Setter() + ")"
	}
	return fmt.Sprintf(" (set by %s; its template asks for %s)", override.Setter(), override.Asked)
}

// makeUp explains a request that is not simply that of the pod's one container.
func makeUp(spec *corev1.PodSpec, name corev1.ResourceName) string {
	amountOf := func(requests corev1.ResourceList) int64 { return scheduling.AmountsOf(requests).Of(name) }
	part := func(what string, requests corev1.ResourceList) []string {
		if amountOf(requests) == 0 {
			return nil
		}
		return []string{what + " " + phrase.Amount(name, amountOf(requests))}
	}
	var running, sidecars, peak []string
	var runningTotal, sidecarTotal, peakTotal int64
	for _, c := range spec.InitContainers {
		requests := c.Resources.Requests
		if total := sidecarTotal + amountOf(requests); ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			sidecars = append(sidecars, part("sidecar "+c.Name, requests)...)
			sidecarTotal = total
		} else if total > peakTotal {
			peak = append(part("init container "+c.Name, requests), sidecars...)
			peakTotal = total
		}
	}
	for _, c := range spec.Containers {
		running = append(running, part(c.Name, c.Resources.Requests)...)
		runningTotal += amountOf(c.Resources.Requests)
	}
	parts := slices.Concat(running, sidecars)
	overhead := part("overhead", spec.Overhead)
	switch {
	case spec.Resources != nil && amountOf(spec.Resources.Requests) > 0:
		parts = part("pod-level resources", spec.Resources.Requests)
	case peakTotal > runningTotal+sidecarTotal:
		parts = peak
	case len(parts) <= 1 && len(sidecars)+len(overhead) == 0:
		return ""
	}
	return " (" + strings.Join(append(parts, overhead...), " + ") + ")"
}

// remedies lower the request, or move the smallest pod that frees enough, or else the largest two.
func (s Shortage) remedies(in *Inspector, node *corev1.Node, _ []string) []Remedy {
	var remedies []Remedy
	// Admission would put its own request back.
	if _, found := admission.OverrideOf(in.state, in.Pod, s.Resource); !found {
		remedies = s.lower(in.Pod, samplesOfWorkload(in))
	}
	short := s.Need - s.Free
	holders := lists.Filter(in.Scheduler.On(node.Name).Holders(s.Resource), func(h scheduling.Holding) bool { return movable(in, h.Pod) })
	enough := lists.Filter(holders, func(h scheduling.Holding) bool { return h.Amount >= short })
	slices.Reverse(enough)
	for _, holding := range lists.First(enough, 2) {
		remedies = append(remedies, moveOff(in, node, holding.Pod)...)
	}
	if len(enough) == 0 && len(holders) >= maxMoved && holders[0].Amount+holders[1].Amount >= short {
		remedies = append(remedies, moveOff(in, node, holders[0].Pod, holders[1].Pod)...)
	}
	return remedies
}

// lower caps each container's request so that the pod fits, and again at a half and a quarter of
// that, for when several replicas need the room. It never goes below what one of them used in a sample.
func (s Shortage) lower(pod *corev1.Pod, samples []cluster.Sample) (remedies []Remedy) {
	step := int64(1)
	cost := "it may run short of " + string(s.Resource)
	switch {
	case s.Resource == corev1.ResourceCPU:
		step = 10
	case s.Resource == corev1.ResourceMemory:
		step = 1 << 20
		cost = "it may be evicted or killed when memory runs short"
	case s.Resource == corev1.ResourceEphemeralStorage:
		step = 1 << 20
	case s.Resource == corev1.ResourcePods || phrase.InBytes(s.Resource):
		return nil
	}
	totalAt := func(ceiling int64) int64 {
		capped := &corev1.Pod{Spec: *pod.Spec.DeepCopy()}
		capRequests(&capped.Spec, pod, s.Resource, ceiling)
		return scheduling.Requests(capped).Of(s.Resource)
	}
	for degree, room := range []int64{s.Free, s.Free / 2, s.Free / 4} {
		ceiling := step * int64(sort.Search(int(s.Need/step)+1, func(i int) bool { return totalAt(int64(i)*step) > room })-1)
		// A pod is unlikely to work on a sliver of its request, unless that was a typo in the unit.
		if ceiling <= 0 || totalAt(ceiling) < s.Need/4 && (s.Need <= s.Offered || degree > 0) {
			break
		}
		if slices.ContainsFunc(samples, func(sample cluster.Sample) bool { return cutsBelow(sample, pod, s.Resource, ceiling) }) {
			break
		}
		kind := LowerRequest
		if 3*ceiling < 2*largestRequest(&pod.Spec, s.Resource) {
			kind = CutRequest
		}
		remedies = append(remedies, Remedy{
			Kind: kind, Degree: degree, Costs: []string{cost},
			Summary: fmt.Sprintf("lower the %s request from %s to %s", s.Resource, s.Amount(s.Need), s.Amount(totalAt(ceiling))),
			Edit:    func(spec *corev1.PodSpec) { capRequests(spec, pod, s.Resource, ceiling) },
		})
	}
	return remedies
}

func largestRequest(spec *corev1.PodSpec, name corev1.ResourceName) (largest int64) {
	if spec.Resources != nil {
		largest = scheduling.AmountsOf(spec.Resources.Requests).Of(name)
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		largest = max(largest, scheduling.AmountsOf(c.Resources.Requests).Of(name))
	}
	return largest
}

// capRequests goes by the pod's own requests, since its template may leave them to limits or a LimitRange.
func capRequests(spec *corev1.PodSpec, pod *corev1.Pod, name corev1.ResourceName, ceiling int64) {
	limit := func(target, actual *corev1.ResourceRequirements) {
		if target == nil || actual == nil || scheduling.AmountsOf(actual.Requests).Of(name) <= ceiling {
			return
		}
		if target.Requests == nil {
			target.Requests = corev1.ResourceList{}
		}
		target.Requests[name] = *phrase.Quantity(name, ceiling)
		// An extended resource's limit must equal its request.
		if _, limited := target.Limits[name]; limited && strings.Contains(string(name), "/") {
			target.Limits[name] = target.Requests[name]
		}
	}
	limit(spec.Resources, pod.Spec.Resources)
	for _, actual := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == actual.Name }); i >= 0 {
				limit(&containers[i].Resources, &actual.Resources)
			}
		}
	}
}

func resourcesPassed(in *Inspector, node *corev1.Node) string {
	return phrase.Clauses(lists.Map(in.Requests.Names(), func(name corev1.ResourceName) string {
		room := in.Room(node, name)
		return fmt.Sprintf("%s: needs %s, %s", name, room.Amount(room.Need), room.freeWords())
	})...)
}

func balanceScore(in *Inspector, node *corev1.Node) (what, value string) {
	share := func(name corev1.ResourceName) int64 {
		room := in.Room(node, name)
		return 100 * (room.Offered - room.Free + room.Need) / max(room.Offered, 1)
	}
	return "balance of requests", fmt.Sprintf("cpu %d%%, memory %d%%", share(corev1.ResourceCPU), share(corev1.ResourceMemory))
}

func resourceScore(in *Inspector, node *corev1.Node) (what, value string) {
	// The score assumes a small request for a container that makes none.
	_, value = balanceScore(in, node)
	if in.Requests.Of(corev1.ResourceCPU) == 0 {
		value += " (" + phrase.Count(len(in.Scheduler.On(node.Name).Pods())+1, "pod") + ")"
	}
	return "requests with this pod", value
}
