package diagnose

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (n NotStarted) Summary(*Workload) string {
	cannot := "cannot start"
	if n.Running {
		cannot = "cannot serve"
	}
	summary := fmt.Sprintf("%s %s on %s: %s", phrase.Count(len(n.Pods), "pod"), cannot, phrase.Few(NodesOf(n.Pods)), n.Brief())
	switch {
	case n.Blame == BlameNodeName:
		return summary + "; nodeName skips the scheduler"
	case n.Platform != nil:
		return summary + "; " + n.Platform.String()
	}
	return summary
}

// Verdict says in a sentence what is known of the node's part, or returns "".
func (n NotStarted) Verdict() string {
	switch {
	case n.Blame == BlamePod:
		return "Scheduling is not the cause."
	case n.Blame == BlameNodeName:
		return "Its nodeName skips the scheduler, which would look for a node that can run it."
	case n.Platform != nil:
		return "The node's platform is " + n.Platform.Has + "."
	case n.Blame == BlameNode:
		return "The problem is with the node."
	case len(n.TwinsOn) > 0:
		return "The same pods run on " + phrase.Few(n.TwinsOn) + ", so the node may be the cause."
	}
	return ""
}

func (n NotStarted) findings(w *Workload) []report.Finding {
	message := fmt.Sprintf("on %s, but not serving: %s: %s", phrase.Few(NodesOf(n.Pods)), n.What,
		strings.TrimSuffix(n.Detail, "."))
	step, command := n.nextStep(w.exam.Shell)
	finding := w.finding(report.NotStarted, n.Pods, message, phrase.Sentences(n.Verdict(), step))
	finding.Commands = []string{command}
	switch {
	case n.Blame == BlamePod && n.Platform == nil:
		finding.Remedy = phrase.Sentences(step, n.Verdict()) // What to do matters more than what is not the cause.
		finding.Step = step
	case n.Blame == BlameNodeName:
		finding.Remedy = n.Verdict() + " Remove it, or use a nodeSelector instead."
		return []report.Finding{withFix(w.exam.Shell, finding, n.fix)}
	case n.Platform != nil:
		return []report.Finding{n.Platform.finding(w, n), finding}
	case n.Blame == BlameClaim:
		return []report.Finding{finding, n.volumeFinding(w)}
	}
	return []report.Finding{finding}
}

func (n NotStarted) remedies(*Workload) []obstacle.Remedy {
	switch {
	case n.fix.Status != prove.Reached:
	case n.Blame == BlameNodeName:
		return []obstacle.Remedy{{Kind: obstacle.CorrectPod, Summary: "remove nodeName", Edit: func(spec *corev1.PodSpec) { spec.NodeName = "" }}}
	case n.Platform.Twins > 0:
		only := labels.Set{n.Platform.Key: n.Platform.Works}
		return []obstacle.Remedy{{Kind: obstacle.CorrectPod, Summary: "select " + only.String(), Edit: func(spec *corev1.PodSpec) {
			spec.NodeSelector = labels.Merge(spec.NodeSelector, only)
		}}}
	}
	return nil
}

// downNodeFinding reports pods that wait, and that the scheduler would put on a node which is down.
func (a Alike) downNodeFinding(w *Workload) report.Finding {
	return w.finding(report.NotStarted, a.Pods(), a[0].Cause()+a.Example(),
		"It cannot start there. Let its tolerations name the taints that they are meant for.")
}
