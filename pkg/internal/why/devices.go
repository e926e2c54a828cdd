package why

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

func (in *inspector) devices(node *corev1.Node, rejection scheduling.Rejection) []obstacle {
	var found []obstacle
	var wanted []string
	for _, name := range scheduling.DeviceClaimNames(in.pod) {
		switch claim := in.state.ResourceClaims.Get(in.pod.Namespace, name); {
		case claim == nil:
			found = append(found, obstacle{label: "device", need: "ResourceClaim " + name + " does not exist"})
		case claim.Status.Allocation == nil:
			wanted = append(wanted, "claim "+name+" needs "+requestWords(claim))
		default:
			if failing, _, satisfied := closestTerm(termsOf(claim.Status.Allocation.NodeSelector), node, byCount); !satisfied {
				found = append(found, obstacle{label: "device", need: fmt.Sprintf("claim %s has its devices at %s", name, words(failing))})
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	o := obstacle{label: "device", need: phrase.Clauses(wanted...), has: strings.Join(rejection.Reasons, ", ")}
	if len(wanted) == 0 {
		o.need, o.has = o.has, ""
	}
	if !rejection.Everywhere {
		o.has = in.deviceStock(node)
	}
	return []obstacle{o}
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
	return phrase.And(lists.Map(claim.Spec.Devices.Requests, func(request resourcev1.DeviceRequest) string {
		if exactly := request.Exactly; exactly != nil {
			return one(exactly.DeviceClassName, exactly.Count, exactly.Selectors)
		}
		return phrase.Or(lists.Map(request.FirstAvailable, func(r resourcev1.DeviceSubRequest) string { return one(r.DeviceClassName, r.Count, r.Selectors) }))
	}))
}

// deviceStock is a node's own devices, and the claims that hold them.
type deviceStock struct {
	devices int
	holders []string
}

func (in *inspector) deviceStock(node *corev1.Node) string {
	if in.stocks == nil {
		in.stocks = in.countDevices()
	}
	switch stock := in.stocks[node.Name]; {
	case stock.devices == 0:
		return "has no devices of its own"
	case len(stock.holders) == 0:
		return fmt.Sprintf("its %s will not do", phrase.Count(stock.devices, "free device"))
	default:
		return fmt.Sprintf("%s held by %s", phrase.Share(len(stock.holders), stock.devices, "device"), phrase.Few(lists.Distinct(stock.holders)))
	}
}

func (in *inspector) countDevices() map[string]deviceStock {
	type deviceID struct{ driver, pool, name string }
	holders := map[deviceID]string{}
	for claim := range in.state.ResourceClaims.All() {
		if claim.Status.Allocation != nil {
			for _, result := range claim.Status.Allocation.Devices.Results {
				holders[deviceID{result.Driver, result.Pool, result.Device}] = in.name(claim)
			}
		}
	}
	stocks := map[string]deviceStock{}
	for slice := range in.state.ResourceSlices.All() {
		if slice.Spec.NodeName == nil {
			continue
		}
		stock := stocks[*slice.Spec.NodeName]
		for _, device := range slice.Spec.Devices {
			stock.devices++
			if holder, held := holders[deviceID{slice.Spec.Driver, slice.Spec.Pool.Name, device.Name}]; held {
				stock.holders = append(stock.holders, holder)
			}
		}
		stocks[*slice.Spec.NodeName] = stock
	}
	return stocks
}
