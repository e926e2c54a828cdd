package autoscaling

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// daemonPodsKept is enough for each DaemonSet of a large cluster on each kind of new node.
const daemonPodsKept = 4096

// daemonOnNode is a DaemonSet, and all that it reads of a node.
type daemonOnNode struct {
	set  *appsv1.DaemonSet
	node string
}

// DaemonPods returns the pods that DaemonSets would put on a new node. The caller must not change them: the same few
// nodes are offered to every pod that waits, so they are kept.
func (a *Autoscalers) DaemonPods(state *cluster.State, node *corev1.Node) []*corev1.Pod {
	taints := lists.Map(node.Spec.Taints, func(taint corev1.Taint) string { return taint.ToString() })
	read := fmt.Sprintf("%q %q %q", node.Name, node.Labels, taints)
	var pods []*corev1.Pod
	for set := range state.DaemonSets.All() {
		pod := a.daemonPods.Get(daemonOnNode{set, read}, func() *corev1.Pod {
			if starts, _ := workload.DaemonRuns(set, node); !starts || set.DeletionTimestamp != nil {
				return nil
			}
			return workload.PodOf(set)
		})
		if pod != nil {
			pods = append(pods, pod)
		}
	}
	return pods
}
