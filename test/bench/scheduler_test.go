package bench

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// schedulerLimit is how long the real scheduler is watched. It would need far longer at 5,000 nodes.
const schedulerLimit = 3 * time.Minute

// timeRealScheduler removes a zone's nodes, and times the binding of a replacement for each of their pods.
func (f *content) timeRealScheduler(zone string) (took time.Duration, how string) {
	must(f.b, f.c.Client.CoreV1().Nodes().DeleteCollection(f.b.Context(), metav1.DeleteOptions{},
		metav1.ListOptions{LabelSelector: corev1.LabelTopologyZone + "=" + zone}))
	f.wakeScheduler()
	ctx, cancel := context.WithTimeout(f.b.Context(), schedulerLimit)
	defer cancel()
	bound, err := f.c.Client.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{LabelSelector: "replacement", FieldSelector: "spec.nodeName!="})
	must(f.b, err)
	defer bound.Stop()

	start, lost, placed := time.Now(), f.putReplacements(zone), 0
	for event := range bound.ResultChan() {
		if event.Type == watch.Added {
			placed++
		}
		if placed == lost {
			return time.Since(start), fmt.Sprintf("%d pods", lost)
		}
	}
	if placed == 0 {
		f.b.Fatal("the scheduler placed no replacement")
	}
	return time.Since(start) / time.Duration(placed) * time.Duration(lost), fmt.Sprintf("extrapolated from the first %d of %d", placed, lost)
}

// wakeScheduler returns when the scheduler has caught up with the cluster, so that this is not timed.
func (f *content) wakeScheduler() {
	f.c.ResumeScheduler()
	probe := f.workload(1).waitingPod("probe")
	probe.Spec.Priority, probe.Spec.NodeSelector = new(int32(-1)), map[string]string{corev1.LabelHostname: nodeName(0)}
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
			count++
		}
	}
	f.store()
	return count
}
