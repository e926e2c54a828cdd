package drain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (b Blocker) localDataFinding(namespace string) report.Finding {
	names := phrase.Few(b.volumes)
	message := fmt.Sprintf("%s would leave behind the data in %s %s.",
		b.who(namespace), phrase.Agree(len(b.volumes), "volume", "volumes"), names)
	remedy := "Copy the data first, or check that the application can rebuild it."
	if b.Scratch {
		message = fmt.Sprintf("%s would lose what is in emptyDir %s. kubectl drain refuses that without --delete-emptydir-data.",
			b.who(namespace), names)
		remedy = "Check that this is only scratch data, or copy it first."
	}
	return report.LocalDataLost.Finding(message, remedy, b.Objects()...)
}

// copyData returns the commands that save the data which is meant to last, or nil if kubectl cannot reach it all.
// What a copy is worth depends on the application, so it cannot be played.
func (b Blocker) copyData() *Proof {
	if b.Scratch {
		return nil
	}
	var copies action.Sequence
	for _, pod := range b.Pods {
		if pod.Status.Phase != corev1.PodRunning || b.state.NodeDown(pod.Spec.NodeName) {
			return nil
		}
		for _, volume := range b.volumes {
			one, mounted := copyOf(pod, volume)
			if !mounted {
				return nil
			}
			copies = append(copies, one)
		}
	}
	return &Proof{
		remedy: "Copy the data first, or check that the application can rebuild it. " +
			"The copy needs tar in the container, and is complete only if nothing writes during it.",
		result: prove.NotSimulated(copies),
	}
}

// copyOf finds a container that sees all of a volume.
func copyOf(pod *corev1.Pod, volume string) (one action.CopyOut, mounted bool) {
	for _, container := range pod.Spec.Containers {
		for _, mount := range container.VolumeMounts {
			if mount.Name == volume && mount.SubPath == "" && mount.SubPathExpr == "" {
				return action.CopyOut{Pod: cluster.RefOf(pod), Container: container.Name, Volume: volume, Path: mount.MountPath}, true
			}
		}
	}
	return one, false
}
