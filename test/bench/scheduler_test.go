package bench

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// schedulerLimit is how long the real scheduler is watched. It would need far longer at 5,000 nodes.
const schedulerLimit = 3 * time.Minute

// timeRealScheduler removes a zone's nodes, and times the binding of a replacement for each of their pods.
func (f *content) timeRealScheduler(zone string) (took time.Duration, how string) {
	must(f.b, f.c.Client.CoreV1().Nodes().DeleteCollection(f.b.Context(), metav1.DeleteOptions{},
		metav1.ListOptions{LabelSelector: corev1.LabelTopologyZone + "=" + zone}))
	for i := range waitingNamespaces { // their pods would take the scheduler's time too
		must(f.b, f.c.Client.CoreV1().Pods(fmt.Sprint("late-", i)).DeleteCollection(f.b.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	f.wakeScheduler()
	unplaced := func(limit int64) int {
		list, err := f.c.Client.CoreV1().Pods("").List(f.b.Context(), metav1.ListOptions{LabelSelector: "replacement", FieldSelector: "spec.nodeName=", Limit: limit})
		must(f.b, err)
		return len(list.Items)
	}
	start := time.Now()
	lost := f.putReplacements(zone)
	for unplaced(1) > 0 && time.Since(start) < schedulerLimit {
		time.Sleep(max(time.Since(start)/50, 100*time.Millisecond)) // seldom, since asking slows the server
	}
	took = time.Since(start)
	placed := lost - unplaced(0)
	switch placed {
	case 0:
		f.b.Fatal("the scheduler placed no replacement")
	case lost:
		return took, fmt.Sprintf("%d pods", lost)
	}
	return took / time.Duration(placed) * time.Duration(lost), fmt.Sprintf("extrapolated from the first %d of %d", placed, lost)
}

// wakeScheduler returns when the scheduler has caught up with the cluster, so that this is not timed.
func (f *content) wakeScheduler() {
	f.c.ResumeScheduler()
	probe := f.workload(1).waitingPod("probe")
	probe.Spec.NodeSelector = map[string]string{corev1.LabelHostname: nodeName(0)}
	f.put("pods", probe)
	f.flush(probe)
	must(f.b, wait.PollUntilContextTimeout(f.b.Context(), time.Second, 30*time.Minute, true, func(context.Context) (bool, error) {
		return f.c.Pod(probe.Namespace+"/"+probe.Name).Spec.NodeName != "", nil
	}))
}

func (f *content) putReplacements(zone string) (count int) {
	for i := range f.workloads() {
		w := f.workload(i)
		for serial := i * replicas; serial < (i+1)*replicas; serial++ {
			if zoneOf(serial%f.nodes) != zone {
				continue
			}
			pod := w.waitingPod(fmt.Sprint("replacement-", serial))
			pod.Labels["replacement"] = ""
			f.put("pods", pod)
			f.store() // a revision of its own, or a watch that restarts would miss the rest of its batch
			count++
		}
	}
	return count
}
