package why

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (f follower) followClaim(claim *corev1.PersistentVolumeClaim) lead {
	var l lead
	ref := cluster.RefOf(claim)
	users := lists.Filter(f.state.Pods.In(claim.Namespace), func(pod *corev1.Pod) bool {
		return !cluster.Finished(pod) && slices.Contains(scheduling.ClaimNames(pod), claim.Name)
	})
	l.LeadsTo = f.exam.Index.RootOwners(users)
	who := phrase.Few(phrase.Shorts(l.LeadsTo)) + phrase.Agree(len(l.LeadsTo), " uses it", " use it")
	switch {
	case len(users) == 1:
		// The other pods of a StatefulSet have other claims.
		l.LeadsTo = cluster.RefsOf(users)
		who = phrase.Short(l.LeadsTo[0]) + " uses it"
	case len(users) == 0 && f.state.Knows(cluster.Pod, claim.Namespace):
		who = "no pod uses it"
	case len(users) == 0:
		who = "the pods that use it are not known"
	}
	l.Summary = fmt.Sprintf("%s %s, and %s.", phrase.Short(ref), claimState(f.state, claim), who)
	for _, fault := range f.exam.Inspect(f.world.Scheduler(), podUsing(claim)).UnusableClaims() {
		finding := diagnose.UnusableClaim(claim, fault)
		l.unlessTold = append(l.unlessTold, because(fault.Cause, finding))
	}
	if failure, said := resizeFailure(claim); failure != "" {
		l.Summary += " Its resize has failed."
		message := fmt.Sprintf("%s could not be resized: %s%s.", phrase.Short(ref), failure, phrase.Prefixed(": ", said))
		finding := report.VolumeResizeFailed.Finding(message,
			"Remove that cause, or ask for a size that the storage can give. Do not delete the claim: its data may be deleted too.", ref)
		finding.Commands = []string{f.shell.On("describe", ref)}
		l.findings = append(l.findings, because(report.ReasonVolumeResizeFailed.Of(failure), finding))
	}
	return l
}

// resizeFailure returns the condition or status by which a claim says that a resize has failed, or "", and its message.
func resizeFailure(claim *corev1.PersistentVolumeClaim) (failure, message string) {
	for _, c := range claim.Status.Conditions {
		isError := c.Type == corev1.PersistentVolumeClaimControllerResizeError || c.Type == corev1.PersistentVolumeClaimNodeResizeError
		if isError && c.Status == corev1.ConditionTrue {
			return string(c.Type), strings.TrimSuffix(c.Message, ".")
		}
	}
	status := claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage]
	if status == corev1.PersistentVolumeClaimControllerResizeInfeasible || status == corev1.PersistentVolumeClaimNodeResizeInfeasible {
		return string(status), ""
	}
	return "", ""
}

func claimState(state *cluster.State, claim *corev1.PersistentVolumeClaim) string {
	switch {
	case claim.DeletionTimestamp != nil:
		return "is being deleted"
	case claim.Status.Phase == corev1.ClaimLost:
		return "has lost its volume " + claim.Spec.VolumeName
	case claim.Status.Phase == corev1.ClaimBound:
		return "is bound to " + phrase.Short(cluster.PersistentVolume.Ref("", claim.Spec.VolumeName))
	case obstacle.AwaitsConsumer(state, claim):
		return "is unbound until its first pod gets a node"
	}
	return "is unbound"
}

// podUsing stands for any pod that would use the claim, since the rules about claims are rules about pods.
func podUsing(claim *corev1.PersistentVolumeClaim) *corev1.Pod {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: claim.Namespace},
		Spec:       corev1.PodSpec{Volumes: []corev1.Volume{{Name: claim.Name, VolumeSource: source}}},
	}
}
