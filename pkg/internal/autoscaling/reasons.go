package autoscaling

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Reason is one thing that keeps a pool from adding a node for a pod.
type Reason struct {
	Cause Cause
	// Assumed is set if it rests on what the API does not show: what clouds usually offer, or an autoscaler's
	// default flags. Any other is proven.
	Assumed bool
}

func (r Reason) String() string {
	if !r.Assumed {
		return r.Cause.String()
	}
	switch r.Cause.(type) {
	case Rule:
		return r.Cause.String()
	case Halted, Expendable:
		return r.Cause.String() + ", assuming its default flags"
	}
	return r.Cause.String() + ", assuming what clouds usually offer"
}

// Caps reports whether it is only a bound on the pool's size, which someone can raise.
func (r Reason) Caps() bool {
	switch r.Cause.(type) {
	case AtLimit, AtMaximum:
		return true
	}
	return false
}

// Stops reports whether it lies with the autoscaler itself, which adds no node to any pool for now.
func (r Reason) Stops() bool {
	switch cause := r.Cause.(type) {
	case Stale, Stranded, Halted:
		return true
	case Rule:
		return cause == clusterUnhealthy
	}
	return false
}

// Cause is the values of one kind of reason.
type Cause interface {
	// Name is a word or two, such as "limit".
	Name() string
	fmt.Stringer
}

// Mismatch is what the pod needs of one label, and what the pool allows. Allowed is empty if it never sets it.
type Mismatch struct{ Need, Allowed Requirements }

func (Mismatch) Name() string { return "label" }

func (m Mismatch) String() string {
	switch {
	case len(m.Need) == 0:
		return "no node can have " + m.Allowed.String()
	case len(m.Allowed) == 0:
		return fmt.Sprintf("needs %s; the pool does not set that label", m.Need)
	}
	if values, _ := m.Allowed.listed(); len(values) > 0 {
		return fmt.Sprintf("needs %s; allows %s", m.Need, phrase.Or(values))
	}
	return fmt.Sprintf("needs %s; allows %s", m.Need, m.Allowed)
}

// TooSmall is a resource of which none of the pool's machines has enough.
type TooSmall struct {
	Resource corev1.ResourceName
	// Need is the pod's, Daemons that of the DaemonSets beside it, and Most what the largest machine offers to pods.
	Need, Daemons, Most int64
}

func (TooSmall) Name() string { return "size" }

func (t TooSmall) String() string {
	text := fmt.Sprintf("needs %s %s", phrase.Amount(t.Resource, t.Need), t.Resource)
	if t.Most == 0 {
		return text + "; its machines have none"
	}
	if t.Daemons > 0 {
		text += " plus " + phrase.Amount(t.Resource, t.Daemons) + " for DaemonSets"
	}
	return text + "; its largest machine offers " + phrase.Amount(t.Resource, t.Most)
}

// NoMachine is requirements that each allow some machine, but none together.
type NoMachine struct{}

func (NoMachine) Name() string { return "size" }

func (NoMachine) String() string {
	return "no instance type meets all the requirements and requests together"
}

// AtLimit is a limit of a NodePool that the smallest machine for the pod would pass.
type AtLimit struct {
	Resource          corev1.ResourceName
	Need, Used, Limit int64
}

func (AtLimit) Name() string { return "limit" }

func (l AtLimit) String() string {
	amount := func(n int64) string { return phrase.Amount(l.Resource, n) }
	return fmt.Sprintf("%s of %s %s is in use, and a new node adds %s", amount(l.Used), amount(l.Limit), l.Resource, amount(l.Need))
}

// NotReady is a pool, or its node class, that Karpenter skips.
type NotReady struct {
	Object          report.Ref
	Reason, Message string
}

func (n NotReady) Name() string {
	if cluster.NodePool.Is(n.Object) {
		return "not ready"
	}
	return "node class"
}

func (n NotReady) String() string {
	return phrase.Short(n.Object) + " is not ready: " + n.Reason + phrase.Prefixed(": ", n.Message)
}

// Failing is a pool whose machines do not come. First is the earliest error that is still on record, and Last
// the one that it now waits out, if that is another.
type Failing struct {
	BackingOff  bool
	First, Last string
}

func (Failing) Name() string { return "failing" }

func (f Failing) String() string {
	text := "its new machines fail to start"
	if f.BackingOff {
		text = "backing off"
	}
	return text + phrase.Prefixed(": ", f.First) + phrase.Prefixed("; since then: ", f.Last)
}

// Refused is the autoscaler's own word on what only it can see.
type Refused struct {
	Autoscaler provider.Autoscaler
	Message    string
}

func (Refused) Name() string { return "refused" }

func (r Refused) String() string {
	// Karpenter's lists every requirement of every pool. The report has the event in full.
	const maxQuoted = 240
	if quote := []rune(r.Message); len(quote) > maxQuoted {
		return fmt.Sprintf("%s said: %s…", r.Autoscaler, string(quote[:maxQuoted]))
	}
	return fmt.Sprintf("%s said: %s", r.Autoscaler, r.Message)
}

// LostZones are all the zones that the pool has for the pod.
type LostZones []string

func (LostZones) Name() string { return "zone" }

func (z LostZones) String() string {
	return "can launch only in " + phrase.And(z) + ", where the nodes are down"
}

// Skewed is a spread constraint that Karpenter holds against a domain, because it also counts the domains that its
// pools could have and no node is in.
type Skewed struct {
	Key, Domain   string
	Pods, MaxSkew int
	Empty         []string
}

func (Skewed) Name() string { return "spread" }

func (s Skewed) String() string {
	return fmt.Sprintf("maxSkew is %d, and %s has %d; Karpenter also counts %s, where a pool could add nodes",
		s.MaxSkew, phrase.Domain(s.Key, s.Domain), s.Pods, phrase.Few(s.Empty))
}

// Rule is a way in which an autoscaler works, and that has no values.
type Rule int

// The rules.
const (
	static Rule = iota
	deleted
	softTaint
	matchesFields
	claimsDevices
	clusterUnhealthy
)

var ruleWords = map[Rule][2]string{
	static:           {"static", "keeps a fixed number of nodes, even when pods are Pending"},
	deleted:          {"deleted", "is being deleted"},
	softTaint:        {"taint", "has a PreferNoSchedule taint, so only the last term of the node affinity is tried"},
	matchesFields:    {"label", "Karpenter ignores a pod whose node affinity has matchFields"},
	claimsDevices:    {"devices", "by default, Karpenter launches no node for a pod with resource claims"},
	clusterUnhealthy: {"halted", "Cluster Autoscaler does nothing while too many nodes are not ready"},
}

func (r Rule) Name() string { return ruleWords[r][0] }

func (r Rule) String() string { return ruleWords[r][1] }
