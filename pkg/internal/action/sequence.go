package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// Sequence is actions, one after the other.
type Sequence []Action

func (s Sequence) Play(ctx context.Context, w *whatif.World) error {
	// Each pause has all that waits tried again, so a long sequence pauses only between batches.
	const maxPauses = 8
	batch := 1 + len(s)/(2*maxPauses)
	for i, action := range s {
		// Commands may be pasted at once, or one by one.
		if i > 0 && i%batch == 0 && w.Chance().FlipCoin() {
			if err := w.Settle(ctx); err != nil {
				return err
			}
		}
		if err := action.Play(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

func (s Sequence) Commands(shell kubectl.Shell) (commands []string) {
	for _, action := range s {
		commands = append(commands, action.Commands(shell)...)
	}
	return commands
}

func (s Sequence) parts() []Action { return s }

// Steps is the steps of a fix or a plan. Commands act at once and nodes take minutes, so it plays all commands first.
// The scheduler then has its turn, and again after each kind of node.
type Steps []Action

func (s Steps) Play(ctx context.Context, w *whatif.World) error {
	var commands Sequence
	var stages []Action
	for _, step := range s {
		if _, addsNodes := step.(AddNodes); addsNodes {
			stages = append(stages, step)
		} else {
			commands = append(commands, step)
		}
	}
	if len(commands) > 0 {
		stages = append([]Action{commands}, stages...)
	}
	for i, stage := range stages {
		if i > 0 {
			if err := w.Settle(ctx); err != nil {
				return err
			}
		}
		if err := stage.Play(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

func (s Steps) Commands(shell kubectl.Shell) []string { return Sequence(s).Commands(shell) }

func (s Steps) parts() []Action { return s }

// WhileCordoned keeps new pods off a node while something is done.
type WhileCordoned struct {
	Node string
	Do   Sequence
}

func (c WhileCordoned) Play(ctx context.Context, w *whatif.World) error {
	return Sequence{Cordon{c.Node}, c.Do, c.wayBack()}.Play(ctx, w)
}

// Commands is one subshell, so that it stops at the first failure, and uncordons the node however it ends.
func (c WhileCordoned) Commands(shell kubectl.Shell) []string {
	uncordon := c.wayBack().Commands(shell)[0]
	work := Sequence{Cordon{c.Node}, c.Do}.Commands(shell)
	return []string{fmt.Sprintf("(trap %s EXIT; %s)", kubectl.Quote(uncordon), strings.Join(work, " && "))}
}

func (c WhileCordoned) parts() []Action { return c.Do }

func (c WhileCordoned) wayBack() Action { return Uncordon{c.Node} }

// Finally is actions that put something aside for a while, and those that restore it at the end.
type Finally struct {
	Do, Restore Sequence
}

func (f Finally) Play(ctx context.Context, w *whatif.World) error {
	return Sequence(f.parts()).Play(ctx, w)
}

func (f Finally) Commands(shell kubectl.Shell) []string { return Sequence(f.parts()).Commands(shell) }

func (f Finally) parts() []Action { return []Action{f.Do, f.Restore} }

func (f Finally) wayBack() Action { return f.Restore }
