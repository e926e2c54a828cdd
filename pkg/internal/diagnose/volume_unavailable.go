package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// volumeFindings reports the volumes that keep pods from every node, if any do.
func (a Alike) volumeFindings(w *Workload) []report.Finding {
	problem := a[0].VolumeProblem()
	if problem == "" {
		return nil
	}
	pods := a.Pods()
	var claims []report.Ref
	for _, name := range lists.Distinct(scheduling.ClaimNames(pods[0])) {
		claims = append(claims, cluster.PersistentVolumeClaim.Ref(pods[0].Namespace, name))
	}
	return []report.Finding{w.finding(report.VolumeUnavailable, pods, problem+a.Example(),
		"Provide the volume where the pod can run, or bring back the nodes that can reach it.", claims...)}
}

func (d *Diagnosis) unprovisionedFinding(w *Workload, pods []*corev1.Pod) report.Finding {
	u := d.Unprovisioned
	message := unprovisionedWords(u)
	if u.Event != nil && u.Event.Type != corev1.EventTypeWarning {
		message += fmt.Sprintf(". Its event says %s: %s", u.Event.Reason, firstSentence(u.Event.Message))
	}
	return w.finding(report.VolumeUnavailable, pods, message, phrase.Capital(d.ProvisionerRemedy())+".",
		cluster.RefOf(u.Claim))
}

// volumeFinding reports pods that have a node, and wait there for a claim.
func (n NotStarted) volumeFinding(w *Workload) report.Finding {
	return w.finding(report.VolumeUnavailable, n.Pods, n.Detail,
		"Provide the volume. If it has to be provisioned, choose the node with a nodeSelector instead of nodeName.")
}

// volumeFinding reports pods whose volume is attached to another node.
func (m MultiAttach) volumeFinding(w *Workload) report.Finding {
	remedy := "Give each pod a claim of its own, " + togetherAdvice
	if m.Stuck {
		remedy = "The volume is detached once that pod is gone."
	}
	return w.finding(report.VolumeUnavailable, m.Pods, m.cannotStart(), remedy, m.involved(w)...)
}

// UnusableClaim reports a claim that no new pod could use, because of this fault.
func UnusableClaim(claim *corev1.PersistentVolumeClaim, fault obstacle.Obstacle) report.Finding {
	remedy := "Provide a volume for it, or create it again with a StorageClass that works."
	if claim.DeletionTimestamp != nil {
		remedy = "It is deleted as soon as no pod uses it, and no new pod can use it. If you need its data, copy it first."
	}
	return report.VolumeUnavailable.Finding(phrase.Capital(fault.String())+".", remedy, cluster.RefOf(claim))
}
