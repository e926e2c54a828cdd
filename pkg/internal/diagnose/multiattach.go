package diagnose

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// MultiAttach is pods that have a node, and wait for a ReadWriteOnce volume that another node has.
type MultiAttach struct {
	Pods []*corev1.Pod
	whatif.HeldVolume
	// Rollout is set if the holders are the old pods that these are to replace, and Stuck if they never end.
	Rollout, Stuck bool
	fix            prove.Result
	stuck          StuckTerminating
}

const recreateStrategy = `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}`

func multiAttach(ctx context.Context, w *Workload) (problems []Problem, _ error) {
	e := w.exam
	waiting := lists.Filter(w.Pods, func(pod *corev1.Pod) bool { return e.heldVolume(pod) != nil })
	for _, pods := range lists.Group(waiting, func(pod *corev1.Pod) string { return e.heldVolume(pod).Claim }) {
		m := MultiAttach{Pods: pods, HeldVolume: *e.heldVolume(pods[0])}
		staying := lists.Filter(m.Holders, cluster.Active)
		m.Stuck = len(staying) == 0 && slices.ContainsFunc(m.Holders, e.neverEnds)
		if len(staying) == 0 && !m.Stuck {
			continue // The volume is about to be free.
		}
		if m.Stuck {
			m.stuck = w.stuck(ctx, m.Holders)
		}
		rootOwner := e.Index.RootOwner(pods[0])
		m.Rollout = !m.Stuck && cluster.ReplicaSet.Is(e.State.ControllerRef(pods[0])) &&
			slices.ContainsFunc(staying, func(holder *corev1.Pod) bool {
				return e.Index.RootOwner(holder) == rootOwner && e.State.ControllerRef(holder) != e.State.ControllerRef(pods[0])
			})
		if m.Rollout && cluster.Deployment.Is(rootOwner) {
			m.fix = w.proven(ctx, action.Patch{Object: rootOwner, Type: types.MergePatchType, Patch: recreateStrategy},
				allServe)
		}
		problems = append(problems, m)
	}
	return problems, nil
}

// heldVolume leaves out a pod whose containers show that its volumes are mounted.
func (e *Examiner) heldVolume(pod *corev1.Pod) *whatif.HeldVolume {
	if held := e.World.HeldVolume(pod); held != nil && settingUp(pod) {
		return held
	}
	return nil
}

func (m MultiAttach) Cause() report.Cause { return report.ReasonMultiAttach.Of(m.Claim) }

func (m MultiAttach) Affects() []*corev1.Pod { return m.Pods }

func (m MultiAttach) held() string {
	holders := phrase.Few(cluster.Names(m.Holders))
	if m.Stuck {
		holders += ", stuck Terminating,"
	}
	return fmt.Sprintf("claim %s is ReadWriteOnce, and %s %s it on %s", m.Claim, holders,
		phrase.Agree(len(m.Holders), "holds", "hold"), m.Node)
}

func (m MultiAttach) Summary(*Workload) string {
	summary := fmt.Sprintf("%s cannot start on %s: %s", phrase.Count(len(m.Pods), "pod"), phrase.Few(NodesOf(m.Pods)),
		m.held())
	if m.Rollout {
		return "the rollout is blocked, as " + summary
	}
	return summary
}

func (m MultiAttach) findings(w *Workload) []report.Finding {
	switch {
	case m.Stuck:
		return []report.Finding{
			m.volumeFinding(w),
			w.exam.stuckFinding(m.stuck, "and keeps claim "+m.Claim+" attached there", w.Ref),
		}
	case !m.Rollout:
		return []report.Finding{m.volumeFinding(w)}
	}
	remedy := "Stop the old pods first, with the strategy Recreate; with several replicas, " + togetherAdvice
	if m.fix.Status == prove.Reached {
		remedy = "Use the strategy Recreate. Each rollout then has a short time in which no pod serves."
	}
	finding := rolloutBlockedFinding(w.rootOwner(),
		fmt.Sprintf("%s keeps its old pod until the new one is ready, but the new one %s.", phrase.Short(w.rootOwner()), m.cannotStart()),
		remedy, append(cluster.RefsOf(m.Pods), m.involved(w)...))
	return []report.Finding{withFix(w.exam.Shell, finding, m.fix)}
}

func (m MultiAttach) remedies(w *Workload) []obstacle.Remedy {
	if m.Stuck {
		return m.stuck.remedies(w)
	}
	if m.fix.Status != prove.Reached {
		return nil
	}
	return []obstacle.Remedy{{Kind: obstacle.ChangeStrategy, Action: m.fix.Change(),
		Summary: "give " + phrase.Short(w.rootOwner()) + " the strategy Recreate"}}
}

const togetherAdvice = "keep all its pods on one node with a required pod affinity, or use a ReadWriteMany volume."

func (m MultiAttach) cannotStart() string {
	return fmt.Sprintf("cannot start on %s: %s", phrase.Few(NodesOf(m.Pods)), m.held())
}

// involved lists the pods that hold the claim, and the claim.
func (m MultiAttach) involved(w *Workload) []report.Ref {
	return append(cluster.RefsOf(m.Holders), cluster.PersistentVolumeClaim.Ref(w.Ref.Namespace, m.Claim))
}
