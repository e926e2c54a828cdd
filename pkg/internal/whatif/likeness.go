package whatif

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// Likeness is equal for pods that the scheduler cannot tell apart.
type Likeness [sha256.Size]byte

// LikenessOf leaves out the pod's name, but not the claims that are named after it.
func LikenessOf(pod *corev1.Pod) Likeness {
	essence := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Labels: workload.SharedLabels(pod), UID: ownerKey(pod)},
		Spec:       pod.Spec, Status: corev1.PodStatus{NominatedNodeName: pod.Status.NominatedNodeName},
	}
	encoded, _ := essence.Marshal() // it cannot fail, and sorts its maps
	return sha256.Sum256(fmt.Append(encoded, scheduling.ClaimNames(pod), scheduling.DeviceClaimNames(pod)))
}

func (q *queued) likeness() Likeness {
	if q.kind == nil {
		q.kind = new(LikenessOf(q.pod))
	}
	return *q.kind
}
