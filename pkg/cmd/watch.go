package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	// A burst of changes ends with a lull, or is cut off.
	lull, longestBurst = 20 * time.Millisecond, 250 * time.Millisecond
	// refreshInterval is for what changes with time alone, such as ages and leases.
	refreshInterval = 10 * time.Second
	// confirmation is how long an all-clear must last for --wait. The watches are not in step, so a pod may be
	// gone a moment before its replacement is there.
	confirmation = time.Second
	// pipeInterval is how often a watch checks that someone still reads it.
	pipeInterval = 250 * time.Millisecond
)

// watchFlags holds what was typed about asking again and again.
type watchFlags struct {
	watch bool
	wait  *time.Duration
}

func (f *watchFlags) addWatchTo(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.watch, "watch", "w", false, "Keep the answer live, until Ctrl-C.")
}

func (f *watchFlags) addWaitTo(cmd *cobra.Command) {
	const usage = "Wait until the pods are ready and nothing reaches --fail-on. Exit 1 if that takes longer than this `duration`."
	cmd.Flags().Func("wait", usage, func(value string) error {
		limit, err := time.ParseDuration(value)
		if err != nil || limit < 0 {
			return errors.New("give a duration, such as 90s or 5m")
		}
		f.wait = &limit
		return nil
	})
}

func (f *watchFlags) given() bool { return f.watch || f.wait != nil }

// asker answers one question, about the cluster as a reader has it.
type asker func(context.Context, source.Reader) (*question.Question, *report.Report, error)

// follower asks again whenever the cluster has changed.
type follower struct {
	ask     asker
	reader  source.Reader
	changed <-chan struct{}
	out     *output
	streams genericiooptions.IOStreams
	// took is how long the last answer took, and ended when that was.
	took  time.Duration
	ended time.Time
}

func (f *watchFlags) follow(
	ctx context.Context, input *inputFlags, ask asker, out *output, streams genericiooptions.IOStreams,
) error {
	switch {
	case f.watch && f.wait != nil:
		return errors.New("give either --watch or --wait, not both")
	case input.snapshot != "":
		return errors.New("--watch and --wait need a live cluster; a saved one does not change")
	case f.watch && out.document != nil:
		return errors.New("--watch prints many answers, but this format holds only one; use text, -o json or -o yaml")
	}
	server, err := input.toLive()
	if err != nil {
		return err
	}
	watcher := server.Watch()
	defer watcher.Close()
	q, r, err := ask(ctx, watchedReader{watcher, streams.ErrOut, liveProgress(server)})
	if err != nil {
		return err
	}
	follower := &follower{ask: ask, reader: watcher, changed: watcher.Changed(), out: out, streams: streams}
	if f.watch {
		return follower.watch(ctx, q, r)
	}
	return follower.wait(ctx, q, r, *f.wait)
}

// next waits for a change, but at most so long, and answers again. It rests as long as the last answer took, so a
// cluster that never stands still costs half a core.
func (f *follower) next(ctx context.Context, atMost time.Duration) (*question.Question, *report.Report, error) {
	select {
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case <-time.After(atMost):
	case <-f.changed:
		time.Sleep(min(time.Until(f.ended.Add(f.took)), atMost))
		f.awaitLull()
	}
	began := time.Now()
	defer func() {
		f.took = time.Since(began)
		f.ended = time.Now()
	}()
	// What the scheduler starts for one answer ends with it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return f.ask(ctx, f.reader)
}

func (f *follower) awaitLull() {
	for end := time.Now().Add(longestBurst); time.Now().Before(end); {
		select {
		case <-f.changed:
		case <-time.After(lull):
			return
		}
	}
}

// watch shows each new answer. An error after the first answer may pass, as when a pod is made again under its name.
func (f *follower) watch(ctx context.Context, q *question.Question, r *report.Report) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go cancelWithReader(ctx, cancel, f.streams.Out)
	view := newView(f.out, f.streams)
	for err := error(nil); ctx.Err() == nil; q, r, err = f.next(ctx, refreshInterval) {
		if err != nil {
			err = view.showError(err)
		} else {
			err = view.show(q.Before, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cancelWithReader ends a watch whose pipe is closed. A write would find that out too, but a quiet cluster causes none.
func cancelWithReader(ctx context.Context, cancel context.CancelFunc, out io.Writer) {
	file, isFile := out.(*os.File)
	if !isFile {
		return
	}
	for !readerIsGone(file) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pipeInterval):
		}
	}
	cancel()
}

// wait prints one answer: the first all-clear that lasts, or the last one within limit.
func (f *follower) wait(ctx context.Context, q *question.Question, r *report.Report, limit time.Duration) (err error) {
	deadline := time.Now().Add(limit)
	var clearSince time.Time
	for told := ""; ; {
		pause := min(refreshInterval, time.Until(deadline))
		switch {
		case err == nil && !f.out.fails(r) && !stale(r) && settled(r):
			if clearSince.IsZero() {
				clearSince = time.Now()
			}
			if told == "" || pause <= 0 || time.Since(clearSince) >= confirmation {
				return f.out.print(f.out.complete(q, r))
			}
			pause = min(pause, time.Until(clearSince.Add(confirmation)))
		case err != nil && (ctx.Err() != nil || pause <= 0):
			return err
		case pause <= 0:
			return f.giveUp(f.out.complete(q, r), limit)
		default:
			clearSince = time.Time{}
			told = f.tell(r, err, told)
		}
		q, r, err = f.next(ctx, pause)
	}
}

// tell says what is being waited for, unless it was the last thing told.
func (f *follower) tell(r *report.Report, err error, last string) (told string) {
	var text string
	if err != nil {
		text = err.Error()
		told = err.Error()
	} else {
		text = r.Headline
		told = substance(r)
	}
	if told != last {
		note(f.streams, "Waiting: "+text)
	}
	return told
}

func (f *follower) giveUp(r *report.Report, limit time.Duration) error {
	note(f.streams, fmt.Sprintf("Gave up after %s.", limit))
	if err := f.out.print(r); err != nil {
		return err
	}
	if !stale(r) {
		return errProblemFound
	}
	return errors.New("the watch is broken, so this answer may be out of date")
}

// settled reports whether the controllers have seen the latest specs, and the pods are known and have come up.
func settled(r *report.Report) bool { return r.Observed == nil || r.Observed.Settled() }

func stale(r *report.Report) bool {
	return slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Subject == report.StaleSubject })
}
