package obstacle

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

type (
	// DeviceClaimMissing names a ResourceClaim that does not exist.
	DeviceClaimMissing string
	// DevicesElsewhere is a claim whose devices are allocated on nodes that meet some requirements.
	DevicesElsewhere struct {
		Claim   string
		failing []requirement
	}
	// NoDevices is claims that cannot be allocated.
	NoDevices struct {
		Claims    []*resourcev1.ResourceClaim
		Rejection scheduling.Rejection
	}
)

func deviceObstacles(in *Inspector, node *corev1.Node, rejection scheduling.Rejection) (found []Obstacle) {
	unallocated := NoDevices{Rejection: rejection}
	for _, name := range scheduling.DeviceClaimNames(in.Pod) {
		switch claim := in.state.ResourceClaims.Get(in.Pod.Namespace, name); {
		case claim == nil:
			found = append(found, deviceObstacle(DeviceClaimMissing(name), name))
		case claim.Status.Allocation == nil:
			unallocated.Claims = append(unallocated.Claims, claim)
		default:
			if failing, fails := failingTerm(termsOf(claim.Status.Allocation.NodeSelector), node); fails {
				o := deviceObstacle(DevicesElsewhere{name, failing}, name)
				o.variant = fmt.Sprint(failing)
				found = append(found, o)
			}
		}
	}
	return lists.OrElse(found, []Obstacle{deviceObstacle(unallocated, "")})
}

func deviceObstacle(values Values, claim string) Obstacle {
	return Obstacle{Values: values, Name: "device", Cause: report.ReasonDeviceUnavailable.Of(claim)}
}

func (name DeviceClaimMissing) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{Need: "ResourceClaim " + string(name) + " does not exist"}
}

func (d DevicesElsewhere) evidence(*Inspector, *corev1.Node) Evidence {
	return Evidence{Need: fmt.Sprintf("the devices of claim %s are on nodes with %s", d.Claim, words(d.failing))}
}

func (n NoDevices) evidence(in *Inspector, node *corev1.Node) Evidence {
	reasons := strings.Join(n.Rejection.Reasons, ", ")
	e := Evidence{Need: cmp.Or(phrase.Clauses(lists.Map(n.Claims, requestWords)...), reasons)}
	switch own := in.devices()[node.Name]; {
	case n.Rejection.Everywhere:
		if len(n.Claims) > 0 {
			e.Fact = reasons
		}
	case own.count == 0:
		e.Predicate = "has no devices of its own"
	case len(own.holders) == 0:
		e.Fact = fmt.Sprintf("its %s cannot satisfy the claim", phrase.Count(own.count, "free device"))
		e.Offer = strconv.Itoa(own.count)
	default:
		e.Fact = phrase.Share(len(own.holders), own.count, "device") + " held by " + phrase.Few(lists.Distinct(own.holders))
		e.Offer = fmt.Sprint(own.count, own.holders)
	}
	return e
}

func requestWords(claim *resourcev1.ResourceClaim) string {
	one := func(class string, count int64, selectors []resourcev1.DeviceSelector) string {
		text := "all devices of class " + class
		if count > 0 {
			text = phrase.Count(int(count), "device") + " of class " + class
		}
		for _, selector := range selectors {
			if selector.CEL != nil {
				text += " where " + selector.CEL.Expression
			}
		}
		return text
	}
	var requests []string
	for _, request := range claim.Spec.Devices.Requests {
		var choices []string
		if r := request.Exactly; r != nil {
			choices = append(choices, one(r.DeviceClassName, r.Count, r.Selectors))
		}
		for _, r := range request.FirstAvailable {
			choices = append(choices, one(r.DeviceClassName, r.Count, r.Selectors))
		}
		requests = append(requests, phrase.Or(choices))
	}
	return "claim " + claim.Name + " needs " + phrase.And(requests)
}

// nodeDevices counts a node's own devices, and names the claim of each that is held.
type nodeDevices struct {
	count   int
	holders []string
}

func countDevices(in *Inspector) map[string]nodeDevices {
	type deviceID struct{ driver, pool, name string }
	holders := map[deviceID]string{}
	for claim := range in.state.ResourceClaims.All() {
		for _, result := range ptr.Deref(claim.Status.Allocation, resourcev1.AllocationResult{}).Devices.Results {
			holders[deviceID{result.Driver, result.Pool, result.Device}] = in.name(claim)
		}
	}
	byNode := map[string]nodeDevices{}
	for slice := range in.state.ResourceSlices.All() {
		node := ptr.Deref(slice.Spec.NodeName, "")
		own := byNode[node]
		for _, device := range slice.Spec.Devices {
			own.count++
			if holder, held := holders[deviceID{slice.Spec.Driver, slice.Spec.Pool.Name, device.Name}]; held {
				own.holders = append(own.holders, holder)
			}
		}
		byNode[node] = own
	}
	return byNode
}
