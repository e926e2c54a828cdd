package harness

import "syscall"

// diesWithParent ends a child even when the tests panic, time out or are killed.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
