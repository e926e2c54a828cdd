package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/eviction"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Examiner diagnoses the pods of one World, and holds what their diagnoses share.
type Examiner struct {
	World    *whatif.World
	State    *cluster.State
	Index    *workload.Index
	Outages  *eviction.Outages
	Observer *status.Observer
	Queues   *queues.Index
	Events   *Events
	Services *Services
	Shell    kubectl.Shell
	// WhatIf is nil unless World is a supposed one, which has then settled.
	WhatIf *report.WhatIf
	// EveryNode explains also the nodes that a pod rules out by name, however many pods there are.
	EveryNode bool
	// ShowsNodes keeps the values of every rejected node, and not only of the nearest that are alike.
	ShowsNodes bool
	// AllNodes puts every node in question, and not only those that have a part in what is wrong with some pods.
	AllNodes bool
	// Gaps collects what limits the diagnoses.
	Gaps []report.Gap

	settled, autoscaled *whatif.World
	nodeKinds           obstacle.NodeKinds
	explained           int
	heldPods            int
	// ofWorkloads and ofServices prove remedies, the first on the settled cluster.
	ofWorkloads, ofServices *prove.Prover
	terminating             *terminatingPods
}

// Needs lists what the diagnosis of a namespace's pods, or with "" of all, depends on.
func Needs(namespace string) []cluster.Need {
	return slices.Concat(whatif.Needs(namespace), cluster.Needs(namespace, cluster.EndpointSlice, cluster.Event),
		cluster.Needs("", cluster.DaemonSet), cluster.Needs(metav1.NamespaceSystem, cluster.Lease), queues.Needs(namespace))
}

// NewExaminer returns an examiner of world, in constant time.
func NewExaminer(world *whatif.World, whatIf *report.WhatIf, shell kubectl.Shell) *Examiner {
	state := world.State()
	e := &Examiner{
		World: world, State: state, Index: workload.NewIndex(state), Queues: queues.NewIndex(state),
		Outages: eviction.NewOutages(state),
		Events:  &Events{state: state}, Shell: shell, WhatIf: whatIf,
	}
	e.Observer = status.NewObserver(state, e.Index)
	e.Services = &Services{exam: e}
	e.ofServices = prove.New(world)
	return e
}

// Gap notes something that limits the answer.
func (e *Examiner) Gap(subject, format string, args ...any) {
	if gap := (report.Gap{Subject: subject, Message: fmt.Sprintf(format, args...)}); !slices.Contains(e.Gaps, gap) {
		e.Gaps = append(e.Gaps, gap)
	}
}

// Inspect returns an inspector of pod, which is first taken off its node.
func (e *Examiner) Inspect(sched *scheduling.Scheduler, pod *corev1.Pod) *obstacle.Inspector {
	if e.WhatIf == nil {
		return obstacle.Inspect(sched, pod, nil)
	}
	return obstacle.Inspect(sched, pod, e.WhatIf.DrainedNodes)
}

// Settled returns the cluster once the controllers and the scheduler have done what they can.
func (e *Examiner) Settled(ctx context.Context) (*whatif.World, error) {
	switch {
	case e.WhatIf != nil:
		return e.World, nil
	case e.settled == nil:
		e.settled = e.World.Fork()
		e.settled.Cloud().DisableAutoscaling()
		return e.settled, e.settled.Settle(ctx)
	}
	return e.settled, nil
}

// Autoscaled returns the cluster once the node autoscalers have done what they can, too.
func (e *Examiner) Autoscaled(ctx context.Context) (*whatif.World, error) {
	settled, err := e.Settled(ctx)
	switch {
	case err != nil || e.WhatIf != nil || !e.World.Cloud().Autoscales() || len(e.World.Cloud().Pools()) == 0:
		return settled, err
	case e.autoscaled == nil:
		e.autoscaled = settled.Fork()
		e.autoscaled.Cloud().EnableAutoscaling()
		return e.autoscaled, e.autoscaled.Settle(ctx)
	}
	return e.autoscaled, nil
}

// WaitsIn returns a test of whether a pod is still there without a node in w.
func WaitsIn(w *whatif.World) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		there := w.State().Pods.Get(pod.Namespace, pod.Name)
		return there != nil && cluster.Waiting(there)
	}
}

// Doubted reports whether the simulation placed the pod on what may be too little knowledge, or on a node that
// may not come.
func (e *Examiner) Doubted(pod *corev1.Pod) bool {
	if e.World.Cloud().DoubtOn(pod.Spec.NodeName) != "" {
		return true
	}
	return e.World.Predicted(pod) && (len(e.World.Scheduler().UnreadInputs(pod)) > 0 || e.unknownScheduler(pod))
}

func schedulerOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
}

// unknownScheduler reports whether the pod is for a scheduler whose rules are not known.
func (e *Examiner) unknownScheduler(pod *corev1.Pod) bool {
	known := e.World.Scheduler().HasProfile(schedulerOf(pod))
	if !known {
		e.Gap(report.GapSchedulers, "the rules of %s are not known, so the default rules are used; "+
			"if it is a kube-scheduler profile, give --scheduler-config", schedulerOf(pod))
	}
	return !known
}

// OtherScheduler names the scheduler that chooses the pod's node if its rules are not known, or returns "". What the
// default filters say of such a pod is no fact.
func (e *Examiner) OtherScheduler(pod *corev1.Pod) string {
	if cluster.CreatedWithNodeName(pod) || !e.unknownScheduler(pod) {
		return ""
	}
	return schedulerOf(pod)
}

// noScheduler says why no scheduler will look at a pod that is ready for one, or returns "".
func (e *Examiner) noScheduler(pod *corev1.Pod) string {
	// firstTry is how long a working scheduler may take to get to a new pod.
	const firstTry = 5 * time.Second
	if e.State.ControlPlaneLost {
		return "the control plane is lost"
	}
	if cluster.ReportedOn(pod) || len(pod.Spec.SchedulingGates) > 0 || e.World.Predicted(pod) || e.Queues.Reported(pod) {
		return ""
	}
	name := schedulerOf(pod)
	lease := e.State.Leases.Get(metav1.NamespaceSystem, name)
	if lease == nil && e.World.Scheduler().HasProfile(name) {
		lease = e.State.Leases.Get(metav1.NamespaceSystem, "kube-scheduler")
	}
	if end := status.LeaseEnd(lease); !end.IsZero() && end.Before(e.State.Now) {
		return fmt.Sprintf("the lease of %s (%s/%s) ran out %s ago", name, lease.Namespace, lease.Name, phrase.Age(e.State.Now, end))
	}
	if lease != nil || e.State.Now.Sub(pod.CreationTimestamp.Time) <= firstTry || e.World.Served(name) {
		return ""
	}
	return "schedulerName " + name + " matches none that is known"
}
