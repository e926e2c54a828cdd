// Package test drives the built plugin, mostly against a real control plane.
package test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
