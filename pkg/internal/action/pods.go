package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// TerminatePods deletes pods of one namespace gracefully, and does not wait: on a dead node they never go.
type TerminatePods []report.Ref

func (pods TerminatePods) Play(_ context.Context, w *whatif.World) error {
	for _, ref := range pods {
		w.Terminate(ref)
	}
	return nil
}

func (pods TerminatePods) Commands(shell kubectl.Shell) []string {
	names := lists.Map(pods, func(pod report.Ref) string { return pod.Name })
	return []string{shell.Command(pods[0].Namespace,
		slices.Concat([]string{"delete", "pod"}, names, []string{"--wait=false"})...)}
}

// ForceDelete deletes pods without waiting for their kubelets.
type ForceDelete []report.Ref

func (pods ForceDelete) Play(ctx context.Context, w *whatif.World) error {
	return DeletePods(pods).Play(ctx, w)
}

func (pods ForceDelete) Commands(shell kubectl.Shell) (commands []string) {
	for _, together := range lists.Group(pods, func(pod report.Ref) string { return pod.Namespace }) {
		flags := []string{"-n", together[0].Namespace, "--force", "--grace-period=0"}
		commands = append(commands, shell.Command("", slices.Concat([]string{"delete"}, phrase.Shorts(together), flags)...))
	}
	return commands
}

// Requeue deletes those of some pods that still have no node, so that the scheduler looks at their replacements at
// once. Older schedulers do not try a pod again when the pod whose anti-affinity kept it out goes.
type Requeue []report.Ref

func (pods Requeue) Play(_ context.Context, w *whatif.World) error {
	for _, ref := range pods {
		if pod := w.State().Pods.Get(ref.Namespace, ref.Name); pod != nil && pod.Spec.NodeName == "" {
			w.Delete(ref)
		}
	}
	return nil
}

func (pods Requeue) Commands(shell kubectl.Shell) []string {
	return lists.Map(pods, func(pod report.Ref) string {
		return shell.Command(pod.Namespace, "delete", "pod", "--field-selector", "spec.nodeName=,metadata.name="+pod.Name)
	})
}

// CreatePriorityClass is `kubectl create priorityclass`.
type CreatePriorityClass struct {
	Name  string
	Value int32
}

func (c CreatePriorityClass) Play(_ context.Context, w *whatif.World) error {
	if w.State().PriorityClasses.Get("", c.Name) != nil {
		return fmt.Errorf("priorityclass %s exists", c.Name)
	}
	w.Put(&schedulingv1.PriorityClass{
		ObjectMeta: metav1.ObjectMeta{Name: c.Name}, Value: c.Value, PreemptionPolicy: new(corev1.PreemptLowerPriority),
	})
	return nil
}

func (c CreatePriorityClass) Commands(shell kubectl.Shell) []string {
	return []string{shell.Command("", "create", "priorityclass", c.Name, "--value", fmt.Sprint(c.Value))}
}

// AwaitReady waits until a pod is ready.
type AwaitReady report.Ref

func (a AwaitReady) Play(ctx context.Context, w *whatif.World) error {
	if err := w.Settle(ctx, report.Ref(a)); err != nil {
		return err
	}
	if pod := w.State().Pods.Get(a.Namespace, a.Name); pod == nil || !w.State().Serving(pod) {
		return ErrNotReplaced
	}
	return nil
}

func (a AwaitReady) Commands(shell kubectl.Shell) []string {
	return []string{shell.On("wait", report.Ref(a), "--for=condition=Ready", "--timeout=10m")}
}

// CopyOut is `kubectl cp`, from where a container mounts a volume to a new folder on the user's machine.
type CopyOut struct {
	Pod                     report.Ref
	Container, Volume, Path string
}

// Play fails, since no simulation has the data.
func (CopyOut) Play(context.Context, *whatif.World) error {
	return errors.New("a copy of data cannot be simulated")
}

// Commands lets only the user read the copy.
func (c CopyOut) Commands(shell kubectl.Shell) []string {
	folder := strings.Join([]string{c.Pod.Namespace, c.Pod.Name, c.Volume}, ".")
	command := shell.Command(c.Pod.Namespace, "cp", c.Pod.Name+":"+c.Path, folder, "-c", c.Container)
	return []string{"(umask 077 && " + command + ")"}
}
