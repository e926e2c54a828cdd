package whatif

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// scheduler takes pods from the queue, and carries out what kube-scheduler's plugins decide for them.
type scheduler struct {
	store   *store
	control *podControl
	// only holds the workloads to settle; it is empty for all.
	only sets.Set[report.Ref]
}

// concerns reports whether that workload, pod or claim is to be settled.
func (s scheduler) concerns(ref report.Ref) bool {
	if len(s.only) == 0 || s.only.Has(ref) || cluster.PersistentVolumeClaim.Is(ref) {
		return true
	}
	obj := s.store.state.Get(ref)
	return obj != nil && s.only.HasAny(s.store.state.Workloads(obj)...)
}

// queued returns the waiting pods that are to be settled, in no order.
func (s scheduler) queued() []*queuedPod {
	const manyWaiting = 100
	queue := s.store.queue.pods
	var entries []*queuedPod
	if len(s.only) == 0 || len(queue) < manyWaiting {
		for _, entry := range queue {
			if s.concerns(cluster.RefOf(entry.pod)) {
				entries = append(entries, entry)
			}
		}
		return entries
	}
	// An audit settles each workload alone, and following the owners of every waiting pod would take most of its time.
	index := workload.NewIndex(s.store.state)
	for ref := range s.only {
		for _, pod := range index.Pods(ref) {
			if entry := queue[pod.UID]; entry != nil {
				entries = append(entries, entry)
			}
		}
	}
	return lists.Distinct(entries)
}

// scheduleAll tries each waiting pod once.
func (s scheduler) scheduleAll(ctx context.Context) error {
	waiting := slices.DeleteFunc(s.queued(), func(entry *queuedPod) bool {
		spec := &entry.pod.Spec
		return len(spec.SchedulingGates) > 0 || !s.store.origin.serves(spec.SchedulerName)
	})
	slices.SortFunc(waiting, compareQueued)
	for _, entry := range waiting {
		among, anywhere, err := s.store.queue.worthTrying(ctx, entry, s.store.origin, queueingHints{s.store.scheduler})
		if err == nil && (anywhere || len(among) > 0) {
			err = s.scheduleOne(ctx, entry, among)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s scheduler) scheduleOne(ctx context.Context, entry *queuedPod, among []string) error {
	pod := entry.pod
	decision, err := s.store.scheduler.Decide(ctx, pod, among...)
	if err != nil {
		return err
	}
	node := s.destination(decision)
	switch {
	case node == "":
		s.store.queue.addUnschedulable(entry)
		return nil
	case !s.store.nodeUp(node):
		s.store.gap(cluster.Node.Resource,
			"%s tolerates nodes that are down, so the scheduler would send its pods to one, where they cannot run",
			phrase.Short(s.store.state.RootOwner(pod)))
		return nil
	case (volumeBinder{s.store}).unprovisioned(pod, node) != nil:
		return nil
	case decision.Node == "":
		victims := decision.Preemption.Victims
		s.store.preemptions[pod.UID] = &report.Preemption{Node: node, Victims: cluster.RefsOf(victims)}
		for _, victim := range victims {
			s.store.journal.add(journalEntry{old: victim, preempted: true})
			s.control.pods.kill(victim, byDisruption)
		}
	}
	pod, err = s.store.bind(ctx, pod, node)
	if err != nil {
		return err
	}
	volumeBinder{s.store}.provisionFor(pod)
	k := kubelet{s.store, s.store.state.Nodes.Get("", node)}
	if failed := k.unsupported(pod).failed(pod); failed != nil {
		// Its controller is not told, or it would make such pods without end, as a real one does.
		s.store.put(failed)
		return nil
	}
	s.control.notify(pod)
	return nil
}

// destination is the node that a decision leads to, or "". Among equals, one that is up is as likely as any.
func (s scheduler) destination(decision *scheduling.Decision) string {
	if i := slices.IndexFunc(decision.Tied, s.store.nodeUp); i >= 0 {
		return decision.Tied[i]
	}
	if decision.Node == "" && decision.Preemption != nil {
		return decision.Preemption.Node
	}
	return decision.Node
}
