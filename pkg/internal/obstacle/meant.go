package obstacle

import (
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// How far a node is from being one that the pod was meant for.
const (
	meant = iota
	reserved
	forControlPlane
	ofAnotherKind
)

// remoteness depends on the node's purpose, not on its health. An obstacle that is a typo does not count.
func (n RejectedNode) remoteness() (worst int) {
	for _, o := range n.Obstacles {
		shortage, short := o.Values.(Shortage)
		switch {
		case len(o.NearMisses) > 0:
		case o.Class == Labels, short && shortage.Offered == 0:
			worst = max(worst, ofAnotherKind)
		case o.Class == Taint && provider.IsControlPlane(o.Cause.Subject):
			worst = max(worst, forControlPlane)
		case o.Class == Taint:
			worst = max(worst, reserved)
		}
	}
	return worst
}

// MeantFirst puts first, of the groups that NearestFirst made, those that the pod was meant for. A search for a fix
// starts at the nearest node, but an answer starts at these.
func MeantFirst(rejected [][]RejectedNode) [][]RejectedNode {
	return slices.SortedStableFunc(slices.Values(rejected), func(a, b []RejectedNode) int {
		return a[0].remoteness() - b[0].remoteness()
	})
}

// AsMeantAs reports whether the pod was meant for the node no less than for the other.
func (n RejectedNode) AsMeantAs(other RejectedNode) bool { return n.remoteness() <= other.remoteness() }
