package phrase

import (
	"cmp"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Supposing words a what-if's changes: "once applied, without node/a1".
func Supposing(w *report.WhatIf) string {
	return cmp.Or(strings.Join(changes(w), ", "), "once scaled")
}

// Circumstances ends a sentence with all that a what-if supposes but a drain or an upgrade: "at peak", "without node/a1".
func Circumstances(w *report.WhatIf) (parts []string) {
	if w.Manifests > 0 {
		parts = append(parts, "with these manifests")
	}
	if w.Replicas != nil && w.Headroom == nil {
		parts = append(parts, "with "+Count(*w.Replicas, "replica"))
	}
	if w.Peak != nil {
		parts = append(parts, "at peak")
	}
	if len(w.AddedNodes) > 0 {
		parts = append(parts, "with "+Count(len(w.AddedNodes), "more node"))
	}
	if len(w.Without) > 0 {
		parts = append(parts, "without "+Few(w.Without))
	}
	return parts
}

// AllCircumstances is Circumstances with the drain or the upgrade, and a space before it. It may be "".
func AllCircumstances(w *report.WhatIf) string {
	parts := Circumstances(w)
	if len(w.Drain) > 0 {
		parts = append(parts, "after a drain of "+Few(w.Drain))
	}
	if w.Upgrade != nil {
		parts = append(parts, "after an upgrade of "+Few(w.Upgrade.Of))
	}
	return Prefixed(" ", And(parts))
}

func changes(w *report.WhatIf) []string {
	var parts []string
	if w.Manifests > 0 {
		parts = append(parts, "once applied")
	}
	if w.Peak != nil {
		parts = append(parts, "at peak")
	}
	if len(w.AddedNodes) > 0 {
		parts = append(parts, "with "+Count(len(w.AddedNodes), "more node"))
	}
	return append(parts, Disruptions(w)...)
}

// Disruptions words the nodes that go under a what-if, which may be nil: "without node/a1".
func Disruptions(w *report.WhatIf) (parts []string) {
	if w != nil && len(w.Without) > 0 {
		parts = append(parts, "without "+Few(w.Without))
	}
	if w != nil && len(w.Drain) > 0 {
		parts = append(parts, "if you drain "+Few(w.Drain))
	}
	if w != nil && w.Upgrade != nil {
		parts = append(parts, "if you upgrade "+Few(w.Upgrade.Of))
	}
	return parts
}
