package cmd

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// exitOnCrash ends the process with a short message if a goroutine that defers HandleCrash panics, as those of
// the Kubernetes libraries do. The process could not go on, and would otherwise print every stack.
func exitOnCrash(errOut io.Writer) (restore func()) {
	before := utilruntime.PanicHandlers
	var first sync.Once
	utilruntime.PanicHandlers = append(slices.Clip(before), func(_ context.Context, value any) {
		first.Do(func() { os.Exit(fail(errOut, crashed(value))) })
	})
	return func() { utilruntime.PanicHandlers = before }
}

// crashed words a panic that is being recovered from, with the line that caused it.
func crashed(value any) error {
	callers := make([]uintptr, 32)
	place := ""
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	panicking := false
	for more := true; more && place == ""; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if panicking && !strings.HasPrefix(frame.Function, "runtime.") {
			place = fmt.Sprintf(" at %s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
	return fmt.Errorf("a bug in the plugin%s: %v\n  Please report it, with a snapshot if you can", place, value)
}
