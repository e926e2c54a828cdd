package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// World is a cluster that can be changed. It and its forks are for one goroutine, except in Trials.
type World struct {
	store *store
	pods  podLifecycle
	nodes nodeLifecycle
	api   apiServer

	evictions Evictions
}

// Needs lists what a simulation reads to change the workloads of namespace, or with "" any workload.
func Needs(namespace string) []cluster.Need {
	// A change may take down a Service anywhere. And once a StatefulSet's waiting pod runs, its next one competes for room.
	everywhere := cluster.Needs("", cluster.Service, cluster.StatefulSet)
	return slices.Concat(scheduling.Needs(namespace), workload.Needs(namespace), everywhere, cluster.AutoscalerNeeds())
}

// New returns a world that starts from the scheduler's State, and takes the scheduler over.
func New(scheduler *scheduling.Scheduler) *World { return newWorld(newStore(scheduler)) }

func newWorld(s *store) *World {
	pods := podLifecycle{s, claimController{s}}
	nodes := nodeLifecycle{s, pods}
	return &World{store: s, pods: pods, nodes: nodes, api: apiServer{s, pods, nodes}}
}

// Fork returns a copy, at a cost that grows with the changes so far and not with the cluster.
func (w *World) Fork() *World {
	fork := newWorld(w.store.fork())
	fork.evictions = w.evictions
	fork.store.scaling.supposesDoubtful = false
	return fork
}

// State returns the cluster as it stands. Change it only through the World.
func (w *World) State() *cluster.State { return w.store.state }

// Scheduler returns the scheduler's view of the State, for questions only.
func (w *World) Scheduler() *scheduling.Scheduler { return w.store.scheduler }

// SampleNodes is for one of many forks that each place alike pods, which fit or not wherever the first ones land.
func (w *World) SampleNodes() { w.store.scheduler.SampleNodes() }

// Sampled returns a fork in which play has run. It is for one of many plays that only ask whether pods fit, so it
// scores a small sample of the nodes. Where that may have decided, it plays again and scores them all.
func (w *World) Sampled(play func(*World) error) (*World, error) {
	fork := w.Fork()
	fork.SampleNodes()
	err := play(fork)
	if err != nil || !fork.Scheduler().SampleMattered() {
		return fork, err
	}
	fork = w.Fork()
	fork.store.scheduler.ScoreEveryNode()
	return fork, play(fork)
}

// Cloud returns the source of new nodes.
func (w *World) Cloud() Cloud { return Cloud{store: w.store, nodes: w.nodes} }

// Predicted reports whether the simulation made or placed the pod.
func (w *World) Predicted(pod *corev1.Pod) bool { return simulated(pod) || w.store.bound.Has(pod.UID) }

// Served reports whether a scheduler of that name is known to run: it has a profile, or has placed or refused a pod.
func (w *World) Served(schedulerName string) bool { return w.store.origin.serves(schedulerName) }

// PreemptionBy returns what the simulation evicted to place the pod, or nil.
func (w *World) PreemptionBy(pod *corev1.Pod) *report.Preemption { return w.store.preemptions[pod.UID] }

// AdopterOf returns the workload that adopted the pod in the simulation, even if it has since deleted it.
func (w *World) AdopterOf(pod report.Ref) (adopter report.Ref, adopted bool) {
	adopter, adopted = w.store.adopters[pod]
	return adopter, adopted
}

// Gaps lists what the simulation had to assume or leave out. The scheduler has gaps of its own.
func (w *World) Gaps() []report.Gap { return slices.Concat(w.store.gaps, w.Cloud().gaps()) }
