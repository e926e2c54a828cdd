package report

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The apiVersion and kind of every report.
const (
	APIVersion = "placement.kubectl/v1"
	Kind       = "Report"
)

// Report is one answer. Only the section of the command that was asked is present.
type Report struct {
	metav1.TypeMeta `json:",inline"`

	// Headline is the answer, in a sentence or two.
	Headline string `json:"headline"`
	// Lead, where it is set, is the start of Headline: what is wrong and why, without what can wait.
	Lead     string   `json:"lead,omitempty"`
	Question Question `json:"question"`
	// WhatIf is set if the answer is about a cluster that was changed first.
	WhatIf *WhatIf `json:"whatIf,omitempty"`
	// Harm is what those changes hurt, in every namespace. It is absent where nothing was simulated.
	Harm []Harm `json:"harm,omitzero"`

	// Simulated holds the objects that a simulation made, under names that the cluster will never have.
	Simulated []Simulated `json:"simulated,omitempty"`

	// Findings come most severe first.
	Findings []Finding `json:"findings"`
	// Accepted are the findings that an IgnoreAnnotation accepts. They are not among Findings.
	Accepted []Finding `json:"accepted,omitempty"`
	Gaps     []Gap     `json:"gaps"`

	// Observed is absent under a what-if.
	Observed  *Observed  `json:"observed,omitempty"`
	Workloads []Workload `json:"workloads,omitempty"`
	Pods      []Pod      `json:"pods,omitzero"`
	Replicas  *Replicas  `json:"replicas,omitempty"`
	Plan      *Plan      `json:"plan,omitempty"`

	Followed []Followed `json:"followed,omitempty"`
	// Fates come disruptions first, and then newest first.
	Fates []PodFate `json:"fates,omitempty"`

	Ownership []Ownership `json:"ownership,omitzero"`
	Audit     *Audit      `json:"audit,omitempty"`

	Spreads []Spread `json:"spreads,omitzero"`
	// OnlyZone is set in an audit of spreads if all workers are in one zone.
	OnlyZone string `json:"onlyZone,omitempty"`
	// UnusedZones are then the others in which a pool could add nodes.
	UnusedZones []string `json:"unusedZones,omitempty"`

	Nodes []NodeStatus  `json:"nodes,omitzero"`
	Pools []PoolSummary `json:"pools,omitempty"`
	// Removable holds nodes that can all go together, in this order.
	Removable []string `json:"removable,omitzero"`
	Removal   *Removal `json:"removal,omitempty"`

	Diff *Diff `json:"diff,omitempty"`
	// NodeMap is worked out only for -o html.
	NodeMap *NodeMap `json:"nodeMap,omitempty"`

	// SkippedFiles are those of a saved folder or archive that hold no Kubernetes objects.
	SkippedFiles []string `json:"skippedFiles,omitempty"`
	Check        *Checked `json:"check,omitempty"`

	// Next holds commands that would tell more.
	Next []string `json:"next,omitempty"`
	// APIGroups gives the group of each kind that the report names without it.
	APIGroups map[string]string `json:"apiGroups,omitempty"`
}

// Simulated is an object that exists only in a simulation.
type Simulated struct {
	Object Ref `json:"object"`
	// Owner is the workload that it was made for, if any.
	Owner *Ref `json:"owner,omitempty"`
}

// Reaches reports whether any finding is at least as severe as least.
func (r *Report) Reaches(least Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.Compare(least) >= 0 })
}
