package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/specdiff"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Statement says that the rollout is stuck and for how long, with no full stop.
func (s *StuckRollout) Statement(now time.Time) string {
	stuck := cmp.Or(phrase.Prefixed("has been stuck ", phrase.Lasting(now, s.Since.Time)), "is stuck")
	return "The rollout of " + phrase.Short(s.Object) + " " + stuck
}

// OldPodsWords says in a sentence whether the old pods still serve.
func (s *StuckRollout) OldPodsWords() string {
	spec := cluster.SpecOf(s.owner)
	_, unavailable := workload.DeploymentLimits(s.owner)
	switch {
	case s.OldPods == 1 && s.OldReady == 1:
		return "The old pod still serves."
	case s.OldPods > 1 && s.OldReady == s.OldPods:
		return fmt.Sprintf("The %d old pods still serve.", s.OldPods)
	case s.OldReady > 0:
		return fmt.Sprintf("%d of the %d old pods still %s.", s.OldReady, s.OldPods, phrase.Agree(s.OldReady, "serves", "serve"))
	case s.OldPods > 0:
		return "No old pod serves either."
	case s.newReady > 0:
		return fmt.Sprintf("No old pod is left, and %s %s.", phrase.Count(s.newReady, "new one"), phrase.Agree(s.newReady, "serves", "serve"))
	case spec.Update.Recreate:
		return "No pod serves, because the strategy Recreate removes the old pods before it starts new ones."
	case s.current != nil && unavailable >= spec.Replicas:
		return "No pod serves: its maxUnavailable let all the old ones go."
	}
	return "No old pod is left, and no new one serves."
}

func (s *StuckRollout) finding(w *Workload, undo prove.Result) report.Finding {
	summary := s.Statement(w.exam.State.Now) + ". " + s.OldPodsWords()
	explanation := s.changeWords()
	if s.awaitsReadiness() {
		explanation += " With maxUnavailable 0, no old pod goes until a new one is ready, so check whether the new pod waits for a lock that an old one holds."
	}
	finding := report.RolloutStuck.Explained(summary, explanation, "Fix the new revision.", s.Object)
	earlier := cmp.Or(phrase.Prefixed("revision ", s.Previous), "the previous revision")
	switch {
	case s.oldPodsFailToo():
		finding.Remedy = "The old pods fail too, so look for a cause outside the new revision before you go back."
	case undo.Status == prove.Missed || undo.Status == prove.Refused:
		finding.Remedy += " Going back to " + earlier + " was simulated, and would not bring all its pods back."
	case undo.Change() != nil:
		finding.Remedy = "Fix the new revision, or go back to " + earlier + " if it can still run."
		if cluster.StatefulSet.Is(s.Object) {
			finding.Remedy += " Then delete the stuck pod, which a StatefulSet may not replace by itself."
		}
		undo.Attach(&finding, w.exam.Shell)
	}
	return finding
}

// awaitsReadiness reports whether a new pod runs without a fault beside old ones that cannot go, and only is not ready.
func (s *StuckRollout) awaitsReadiness() bool {
	if _, unavailable := workload.DeploymentLimits(s.owner); s.current == nil || unavailable > 0 || s.OldReady == 0 || s.newReady > 0 {
		return false
	}
	runs := func(c corev1.ContainerStatus) bool { return c.State.Running != nil && c.RestartCount == 0 }
	return slices.ContainsFunc(s.newPods, func(pod *corev1.Pod) bool {
		return len(pod.Status.ContainerStatuses) > 0 && lists.Every(pod.Status.ContainerStatuses, runs)
	})
}

func (s *StuckRollout) changeWords() string {
	revision := cmp.Or(phrase.Prefixed("Revision ", s.Revision), "The new revision")
	if len(s.Changes) == 0 {
		return "What " + strings.ToLower(revision) + " changed is not known."
	}
	return revision + " changed " + phrase.Few(lists.Map(s.Changes, fieldChangeWords)) + "."
}

func fieldChangeWords(change report.FieldChange) string {
	field := strings.TrimPrefix(change.Field, "template.metadata.")
	switch {
	case field == specdiff.DigestField:
		return "a command, variable, probe, mount or annotation"
	case change.From == "":
		return field + " to " + change.To
	case change.To == "":
		return field + " from " + change.From + " to nothing"
	}
	return field + " from " + change.From + " to " + change.To
}
