//go:build !linux

package harness

import "syscall"

// diesWithParent has no counterpart outside Linux, where only the tests' own clean-up ends a child.
func diesWithParent() *syscall.SysProcAttr { return nil }
