package autoscaling

import (
	"fmt"
	"time"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
)

// AtMaximum is a node group that may grow no more.
type AtMaximum struct{ Size, Maximum int }

func (AtMaximum) Name() string { return "maximum" }

func (m AtMaximum) String() string {
	return fmt.Sprintf("has %s, and its maximum is %d", phrase.Count(m.Size, "node"), m.Maximum)
}

// Stale is a Cluster Autoscaler that has stopped writing its status.
type Stale struct{ Now, Written time.Time }

func (Stale) Name() string { return "not running" }

func (s Stale) String() string {
	return "Cluster Autoscaler last wrote its status " + phrase.Age(s.Now, s.Written) + " ago"
}

// ClusterLimit is a flag of Cluster Autoscaler's that bounds the whole cluster, and that one more node would pass.
type ClusterLimit struct {
	Flag string
	AtLimit
}

func (ClusterLimit) Name() string { return "cluster limit" }

func (l ClusterLimit) String() string {
	return fmt.Sprintf("%s allows the cluster %s %s, and it has %s",
		l.Flag, phrase.Amount(l.Resource, l.Limit), l.Resource, phrase.Amount(l.Resource, l.Used))
}

// Halted is so many lost nodes that Cluster Autoscaler would stop, altogether or for one group.
type Halted struct {
	Unready, Nodes int
	OnlyGroup      bool
	Flags          provider.Flags
}

func (Halted) Name() string { return "halted" }

func (h Halted) String() string {
	bounds := fmt.Sprintf("more than %d and more than %g%%", h.Flags.OKUnreadyCount, h.Flags.MaxUnreadyPercent)
	if h.OnlyGroup {
		return fmt.Sprintf("%d of its %d nodes would be unready, and Cluster Autoscaler skips a group with %s unready",
			h.Unready, h.Nodes, bounds)
	}
	return fmt.Sprintf("%d of the cluster's %d nodes would be unready, and Cluster Autoscaler stops with %s unready",
		h.Unready, h.Nodes, bounds)
}

// Expendable is a pod whose priority is so low that Cluster Autoscaler ignores it.
type Expendable struct{ Cutoff int32 }

func (Expendable) Name() string { return "priority" }

func (e Expendable) String() string {
	return fmt.Sprintf("Cluster Autoscaler adds no node for a priority below %d", e.Cutoff)
}

// OtherPool is a pod that selects a pool by name, and a group without nodes that is not that pool.
type OtherPool struct{ Need Requirements }

func (OtherPool) Name() string { return "label" }

func (o OtherPool) String() string { return fmt.Sprintf("needs %s, which is not this pool", o.Need) }

// Typo is a selector that nearly names a label of some node, or a group. It rules out a group with no nodes.
type Typo struct {
	Written, Meant string
	How            phrase.Typo
	// InKey is set if the typo is in the label's key, and not in its value.
	InKey bool
	// ForGroup is set if the value that is meant is the name of this group, and so is on no node.
	ForGroup bool
}

func (Typo) Name() string { return "label" }

func (t Typo) String() string {
	if t.ForGroup && !t.InKey {
		return fmt.Sprintf("needs %s, and a group with no nodes is called %s: %s", t.Written, t.Meant, t.How)
	}
	return fmt.Sprintf("needs %s, and the cluster has %s: %s", t.Written, t.Meant, t.How)
}
