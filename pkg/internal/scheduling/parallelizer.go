package scheduling

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	fwk "k8s.io/kube-scheduler/framework"
)

// sequentialHandle has a plugin do its work on the caller's goroutine. With one worker upstream still starts a
// goroutine for each call, and waking another core for it costs more than most of the work.
type sequentialHandle struct{ fwk.Handle }

func (sequentialHandle) Parallelizer() fwk.Parallelizer { return sequential{} }

type sequential struct{}

func (sequential) Until(ctx context.Context, pieces int, work workqueue.DoWorkPieceFunc, _ string) {
	for piece := 0; piece < pieces && ctx.Err() == nil; piece++ {
		work(piece)
	}
}
