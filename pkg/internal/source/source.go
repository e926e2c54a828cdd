// Package source reads a State from a live cluster or from saved files. All I/O is here.
package source

import (
	"context"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Request is what one question needs read.
type Request struct {
	// Args name the targets, as kubectl's arguments do.
	Args []string
	// Namespace is where the targets are.
	Namespace string
	Needs     []cluster.Need
	// NoManifests promises that nothing will be applied to the State, so cluster.LastApplied, which
	// is slow to prepare, may be left out.
	NoManifests bool
}

// Reader is somewhere that a cluster's objects can be read from.
type Reader interface {
	// Read returns a State with at least what was requested and could be read, and names the targets.
	// A target is not always in the State: a manifest may be about to add it.
	Read(ctx context.Context, request Request) (*cluster.State, []report.Ref, error)
}
