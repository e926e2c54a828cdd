package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/queues"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// The bounds of one Settle.
const (
	// maxRounds lets a rollout of some thousands of pods go one at a time.
	maxRounds = 10_000
	// maxCreated is as many pods as Kubernetes supports in a cluster.
	maxCreated = 150_000
	// maxWaiting is how many new pods of one workload may wait at a time. More would only wait behind them.
	maxWaiting = 1_000
)

const cutShort = "simulation"

// Settle runs the controllers of the workloads that have changed, and the scheduler, until nothing changes.
// Placed pods become ready. Given some workloads, by their root owners, it leaves all others waiting.
func (w *World) Settle(ctx context.Context, only ...report.Ref) error {
	s := w.store
	s.open()
	if s.state.ControlPlaneLost {
		syncStatuses(s)
		return nil
	}
	control := &podControl{
		store: s, pods: w.pods, at: s.now, progress: true, kueue: queues.NewIndex(s.state),
		admitted: map[types.UID]*corev1.Pod{}, short: map[report.Ref]bool{}, growing: map[types.UID]*corev1.Pod{},
	}
	scheduler := scheduler{s, control, sets.New(only...)}
	plane := controlPlane{s, control, scheduler, daemonSetController{s, control, scheduler}}
	admitQueued(ctx, s, control.kueue)
	w.nodes.resumeEviction()
	plane.daemons.syncNodes(ctx)
	autoscaler := nodeAutoscaler{world: w, plane: plane, futile: sets.New[Likeness]()}
	for round := 0; control.progress; round++ {
		if round == maxRounds || control.created >= maxCreated {
			s.gap(cutShort, "cut short after %d steps and %d new pods; more might be placed", round, control.created)
			break
		}
		control.progress = false
		err := plane.round(ctx)
		if err == nil && !control.progress {
			err = autoscaler.run(ctx) // nodes take minutes, so all else goes first
		}
		if err != nil {
			return err
		}
	}
	for _, ref := range sortedRefs(control.short) {
		if control.short[ref] {
			s.gap(cutShort, "only the first %d waiting pods of %s are listed; the rest would wait for the same reason",
				maxWaiting, phrase.Short(ref))
		}
	}
	syncStatuses(s)
	return nil
}

// controlPlane is the controller manager, the scheduler and the kubelets during one Settle.
type controlPlane struct {
	store     *store
	control   *podControl
	scheduler scheduler
	daemons   daemonSetController
}

// round lets each part of the control plane act once, in the order of their speed.
func (p controlPlane) round(ctx context.Context) error {
	dirty := p.store.dirty
	due := lists.Filter(slices.Collect(maps.Keys(dirty)), p.scheduler.concerns)
	slices.SortFunc(due, func(a, b report.Ref) int {
		return cmp.Or(dirty[a].Compare(dirty[b]), cluster.CompareRefs(a, b))
	})
	for _, ref := range p.withoutBackedOff(due) {
		p.control.at = dirty[ref]
		delete(dirty, ref)
		delete(p.control.short, ref)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.sync(ctx, ref); err != nil {
			return err
		}
	}
	if err := p.scheduler.scheduleAll(ctx); err != nil {
		return err
	}
	p.finishTerminating()
	p.finishAttaching()
	// What went or was placed may have freed quota, or made room for another batch.
	for ref := range p.control.short {
		if p.control.progress {
			p.control.requeue(ref)
		}
	}
	return ctx.Err()
}

// withoutBackedOff leaves a Job that backs off for a later round, while other controllers have work. So their pods
// take the room first.
func (p controlPlane) withoutBackedOff(due []report.Ref) []report.Ref {
	prompt := lists.Except(due, p.store.replacements.backsOff)
	isShort := func(ref report.Ref) bool { _, short := p.control.short[ref]; return short }
	if len(prompt) == len(due) || lists.Every(prompt, isShort) {
		return due
	}
	p.control.progress = true
	return prompt
}

func (p controlPlane) sync(ctx context.Context, ref report.Ref) error {
	obj := p.store.state.Get(ref)
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim {
		bound, err := volumeBinder{p.store}.bindImmediately(claim)
		p.control.progress = p.control.progress || bound
		return err
	}
	// A controller whose pods were not all read would seem short of them.
	makes := cluster.SpecOf(obj).Makes
	modelled := makes == cluster.Pod || makes == cluster.ReplicaSet
	if !modelled || !simulated(obj) && !p.store.state.Knows(cluster.Pod, ref.Namespace) {
		p.control.replaceByCopies(ref)
		return nil
	}
	if obj.GetDeletionTimestamp() != nil {
		delete(p.store.replacements.awaited, ref)
		return nil
	}
	replicas := replicaController{p.store, p.control}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		deploymentController{p.store, p.control, replicas}.sync(ctx, obj)
	case *crd.Rollout:
		rolloutController{p.store, p.control, replicas}.sync(ctx, obj)
	case *crd.Controller:
		customController{p.store, p.control, replicas}.sync(ctx, obj)
	case *appsv1.StatefulSet:
		statefulSetController{p.store, p.control}.sync(ctx, obj)
	case *appsv1.DaemonSet:
		return p.daemons.sync(ctx, obj)
	default:
		replicas.sync(ctx, obj, nil)
		p.control.satisfied(ref)
	}
	return nil
}

// finishTerminating removes the terminating pods whose kubelets can confirm it.
func (p controlPlane) finishTerminating() {
	for _, ref := range sortedRefs(p.store.terminating) {
		pod := p.store.state.Pods.Get(ref.Namespace, ref.Name)
		if p.store.state.NodeDown(pod.Spec.NodeName) {
			p.store.terminating.Delete(ref)
			continue
		}
		p.control.pods.forceDelete(pod)
		p.control.notify(pod)
	}
}
