package action

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Action is a change that a user can make. It is played and printed from the same value, so what is
// proven is what they paste.
type Action interface {
	// Play fails where a command would.
	Play(ctx context.Context, w *whatif.World) error
	// Commands is empty for what kubectl cannot do.
	Commands(shell kubectl.Shell) []string
}

// Patch is `kubectl patch`.
type Patch struct {
	Object report.Ref
	Type   types.PatchType
	Patch  string
}

func (p Patch) Play(_ context.Context, w *whatif.World) error {
	return w.Patch(p.Object, p.Type, []byte(p.Patch))
}

func (p Patch) Commands(shell kubectl.Shell) []string {
	flags := map[types.PatchType][]string{
		types.JSONPatchType: {"--type", "json"}, types.MergePatchType: {"--type", "merge"},
	}
	return []string{shell.On("patch", p.Object, append(flags[p.Type], "-p", p.Patch)...)}
}

func (p Patch) edits() report.Ref { return p.Object }

// Edit is `kubectl edit`, for a change that only the user can word.
type Edit report.Ref

// Play fails, since what the user will write is not known.
func (Edit) Play(context.Context, *whatif.World) error {
	return errors.New("an edit by hand cannot be simulated")
}

func (e Edit) Commands(shell kubectl.Shell) []string {
	return []string{shell.On("edit", report.Ref(e))}
}

func (e Edit) edits() report.Ref { return report.Ref(e) }

// DeletePods deletes pods of one namespace, whatever their budgets say.
type DeletePods []report.Ref

func (pods DeletePods) Play(_ context.Context, w *whatif.World) error {
	for _, pod := range pods {
		w.Delete(pod)
	}
	return nil
}

func (pods DeletePods) Commands(shell kubectl.Shell) []string {
	names := lists.Map(pods, func(pod report.Ref) string { return pod.Name })
	args := slices.Concat([]string{"delete", "pod"}, names, []string{"--ignore-not-found"})
	return []string{shell.Command(pods[0].Namespace, args...)}
}

// AwaitRollout waits until a workload has its pods again.
type AwaitRollout report.Ref

func (AwaitRollout) Play(ctx context.Context, w *whatif.World) error { return w.Settle(ctx) }

func (a AwaitRollout) Commands(shell kubectl.Shell) []string {
	return []string{shell.On("rollout status", report.Ref(a))}
}
