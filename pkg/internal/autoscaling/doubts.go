package autoscaling

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// Doubt is why a pool that nothing rules out cannot be counted on. Its String follows the name of the pool.
type Doubt interface {
	fmt.Stringer
	// Plausible reports whether a node is likely enough that the pod should not be said to stay without one.
	Plausible() bool
}

// NoTemplate is a pool that has no node to show what it adds.
type NoTemplate struct {
	// Provisions is set for GKE's auto-provisioning.
	Provisions bool
	// Size is how many machines the group is meant to have, and Upcoming how many of them are on their way.
	Size, Upcoming int
	// Needs are what its node would need for the pod.
	Needs []string
}

// Plausible implements Doubt.
func (NoTemplate) Plausible() bool { return true }

func (n NoTemplate) String() string {
	needs := phrase.Prefixed("; a node would need ", phrase.And(n.Needs))
	switch {
	case n.Provisions:
		return "creates pools on demand, within limits that are visible only in GKE" + needs
	case n.Size == 0:
		return "is at zero, so the size and labels of its nodes are not known" + needs
	case n.Size == n.Upcoming:
		return "is growing from zero, so the size and labels of its nodes are not known yet" + needs
	}
	return "cannot be matched to any node, so the size and labels of its nodes are not known" + needs
}

// Uneven is a node group of whose nodes only some would suit the pod.
type Uneven struct {
	// Fits is a node of the sort that would.
	Fits string
	// Zones are those that would, if some OtherZones would not.
	Zones, OtherZones []string
	// Pinned is set if it is the pod's selector or volume that tells them apart.
	Pinned bool
}

// Plausible implements Doubt.
func (u Uneven) Plausible() bool { return !u.Pinned }

func (u Uneven) String() string {
	if len(u.Zones) > 0 {
		return fmt.Sprintf("would have to grow in %s and not in %s, but Cluster Autoscaler cannot choose a zone within a group",
			phrase.Or(u.Zones), phrase.Or(u.OtherZones))
	}
	return fmt.Sprintf("has different kinds of nodes; one like %s would fit, "+
		"but Cluster Autoscaler may take any of them as its template", u.Fits)
}

// Unregistered is a pool whose latest machines did not become nodes. Its autoscaler goes on trying.
type Unregistered struct {
	// Machines is Cluster Autoscaler's count, and Message is Karpenter's word.
	Machines int
	Message  string
}

// Plausible implements Doubt.
func (Unregistered) Plausible() bool { return true }

func (u Unregistered) String() string {
	if u.Machines == 0 {
		return "recently launched machines that failed to register" + phrase.Prefixed(": ", u.Message)
	}
	return fmt.Sprintf("has %s that %s not registered for a long time, and a new one may fail too",
		phrase.Count(u.Machines, "machine"), phrase.Agree(u.Machines, "has", "have"))
}

// Unexplained is a pool that would suit another pod of the same workload, and that its autoscaler did not grow for
// that pod. What is wrong cannot be seen, so it cannot be known whether a changed pod fares better.
type Unexplained struct{ Pod string }

// Plausible implements Doubt.
func (Unexplained) Plausible() bool { return true }

func (u Unexplained) String() string {
	return "was not scaled up for pod/" + u.Pod + ", for a reason that only its autoscaler can see"
}
