package cmd

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/live"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// watchedReader shows that a slow Reader is at work.
type watchedReader struct {
	source.Reader
	errOut   io.Writer
	progress func() string
}

func (w watchedReader) Read(ctx context.Context, request source.Request) (*cluster.State, []report.Ref, error) {
	defer showProgress(w.errOut, w.progress)()
	return w.Reader.Read(ctx, request)
}

func liveProgress(server *live.Reader) func() string {
	return func() string {
		switch objects := server.Objects(); {
		case objects > 0:
			return "Reading the cluster: " + phrase.Count(objects, "object")
		case server.Config.ExecProvider != nil:
			return "" // a login prompt may be on the screen
		}
		return "Waiting for the API server"
	}
}

// showProgress keeps one line up to date on a terminal, from a second on, until stop erases it.
func showProgress(errOut io.Writer, progress func() string) (stop func()) {
	if !printers.IsTerminal(errOut) {
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { drawProgress(errOut, progress, done) })
	return sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
}

// drawProgress overwrites with spaces, which even a dumb terminal understands.
func drawProgress(out io.Writer, progress func() string, done <-chan struct{}) {
	defer utilruntime.HandleCrash()
	width := 0
	start := time.Now()
	for delay := time.Second; ; delay = 250 * time.Millisecond {
		select {
		case <-done:
			if width > 0 {
				_, _ = fmt.Fprintf(out, "\r%s\r", strings.Repeat(" ", width))
			}
			return
		case <-time.After(delay):
		}
		if text := progress(); text != "" {
			text = fmt.Sprintf("%s (%s)", text, time.Since(start).Truncate(time.Second))
			width = max(width, len(text))
			_, _ = fmt.Fprintf(out, "\r%-*s", width, text)
		}
	}
}
