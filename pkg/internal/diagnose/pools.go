package diagnose

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Outlook is whether a node autoscaler will give some pods a node.
type Outlook int

// The outlooks.
const (
	// NoAutoscaler is for a cluster that shows none, and for pods that they ignore.
	NoAutoscaler Outlook = iota
	// NodeComing is a machine that has been asked for, and CouldLaunch a pool that has yet to ask.
	NodeComing
	CouldLaunch
	// NoneKnown is where every pool that can be judged is ruled out, but some cannot be.
	NoneKnown
	CannotHelp
)

// Scaling is what the node autoscalers can do for unschedulable pods.
type Scaling struct {
	Outlook Outlook
	// Pools come in the order of the autoscalers' choice, and then the nearest to feasible first.
	Pools []PoolResult
	// Launches are the nodes that the pods go to.
	Launches []whatif.Launch
	// Said is the autoscaler's own word, where the outlook rests on it.
	Said *corev1.Event
	// FirstError is the failure that the autoscaler's refusal follows from, or nil.
	FirstError *corev1.Event
	// Overdue is set if a pool could add a node, and a pod has waited far longer than it takes to ask for one.
	Overdue bool
	// Supposed holds the nodes that autoscalers add in the simulation.
	Supposed sets.Set[string]
}

// Helps reports whether the pods get a node without any change.
func (s Scaling) Helps() bool { return s.Outlook == NodeComing || s.Outlook == CouldLaunch }

// forecaster works out the Scaling of waiting pods.
type forecaster struct {
	exam  *Examiner
	cloud whatif.Cloud
}

// askAutoscalers gives each waiting pod its outlook.
func (w *Workload) askAutoscalers(ctx context.Context) error {
	f := forecaster{w.exam, w.exam.World.Cloud()}
	var all []*Diagnosis
	for _, d := range w.Waiting {
		split, err := f.withScaling(ctx, d)
		if err != nil {
			return err
		}
		all = append(all, split...)
	}
	w.Waiting = all
	return nil
}

// prospect is what tells alike pods apart, where autoscalers are asked.
type prospect struct {
	outlook Outlook
	// onItsWord is set for a node that the autoscaler says is coming, and that the simulation does not have.
	onItsWord bool
}

// withScaling asks the autoscalers about unschedulable pods, and splits those that differ in the answer.
func (f forecaster) withScaling(ctx context.Context, d *Diagnosis) ([]*Diagnosis, error) {
	if !f.cloud.Autoscales() || d.Verdict != report.VerdictUnschedulable || d.Held != nil ||
		autoscaling.Ignores(d.Pods[0]) {
		return []*Diagnosis{d}, nil
	}
	f.noteUnreadPools(d.Pods[0])
	prospectOf := f.byWordAlone
	var after *whatif.World
	if d.Unschedulable() && len(f.cloud.PoolsFor(d.Pods[0])) > 0 {
		var err error
		after, err = f.exam.Autoscaled(ctx)
		if err != nil {
			return nil, err
		}
		prospectOf = func(pod *corev1.Pod) prospect { return f.prospectIn(after, pod) }
	}
	var split []*Diagnosis
	for _, pods := range lists.Group(d.Pods, prospectOf) {
		part := *d
		part.Pods = pods
		part.Scaling = f.scaling(ctx, after, pods, prospectOf(pods[0]))
		split = append(split, &part)
	}
	slices.SortStableFunc(split, func(a, b *Diagnosis) int { return int(b.Scaling.Outlook - a.Scaling.Outlook) })
	return split, nil
}

// byWordAlone is for a pod that no pool can be asked about.
func (f forecaster) byWordAlone(pod *corev1.Pod) prospect {
	switch autoscalers := f.cloud.Autoscalers(); {
	case autoscalers.Coming(pod) != nil:
		return prospect{outlook: NodeComing, onItsWord: true}
	case autoscalers.Refusal(pod) != nil:
		return prospect{outlook: CannotHelp}
	}
	return prospect{outlook: NoAutoscaler}
}

// prospectIn goes by what became of the pod once the autoscalers had acted, unless one of them has said otherwise.
func (f forecaster) prospectIn(after *whatif.World, pod *corev1.Pod) prospect {
	launch := launchFor(after, pod)
	switch {
	case launch == nil && !WaitsIn(after)(pod):
		return prospect{outlook: NoAutoscaler}
	case launch != nil && f.refused(pod, launch.Pool):
		return prospect{outlook: CannotHelp}
	case launch != nil && launch.UnderWay:
		return prospect{outlook: NodeComing}
	case f.cloud.Autoscalers().Coming(pod) != nil:
		return prospect{outlook: NodeComing, onItsWord: true}
	case launch != nil:
		return prospect{outlook: CouldLaunch}
	}
	return prospect{outlook: CannotHelp}
}

// refused reports whether this very pod was refused, and that still holds for the pool.
func (f forecaster) refused(pod *corev1.Pod, pool *autoscaling.Pool) bool {
	word := f.cloud.Autoscalers().LastWord(pod, pool.Autoscaler)
	return word != nil && word.Says != provider.Launching && len(pool.Refusal(pod)) > 0
}

func launchFor(w *whatif.World, pod *corev1.Pod) *whatif.Launch {
	if placed := w.State().Pods.Get(pod.Namespace, pod.Name); placed != nil {
		return w.Cloud().LaunchOf(placed.Spec.NodeName)
	}
	return nil
}

// scaling gives the reasons for a prospect. after is nil if no pool can be asked.
func (f forecaster) scaling(ctx context.Context, after *whatif.World, pods []*corev1.Pod, p prospect) Scaling {
	s := Scaling{Outlook: p.outlook, Supposed: sets.New[string]()}
	if after != nil {
		for _, launch := range after.Cloud().Launches() {
			s.Supposed.Insert(launch.Node)
		}
	}
	switch {
	case s.Outlook == NoAutoscaler:
	case p.onItsWord:
		s.Said = f.cloud.Autoscalers().Coming(pods[0]).Event
	case s.Helps():
		launches := lists.Map(pods, func(pod *corev1.Pod) whatif.Launch { return *launchFor(after, pod) })
		s.Launches = lists.DistinctBy(launches, func(launch whatif.Launch) string { return launch.Node })
		s.Pools = f.askPools(ctx, f.cloud, pods[0], s)
		s.Overdue = s.Outlook == CouldLaunch && slices.ContainsFunc(pods, f.waitedLong)
	default:
		if after != nil {
			s.Pools = f.askPools(ctx, after.Cloud(), pods[0], s)
		}
		f.weighRefusal(&s, pods[0])
	}
	return s
}

// waitedLong goes by when the scheduler first refused the pod, since no autoscaler looks at it before that.
func (f forecaster) waitedLong(pod *corev1.Pod) bool {
	since := f.exam.Observer.Pod(pod).Symptom.Since
	return f.exam.WhatIf == nil && !since.IsZero() && f.exam.State.Now.Sub(since.Time) > status.SchedulePatience
}

// askPools returns each pool's result: first those that the pods get their nodes from, and then the nearest.
func (f forecaster) askPools(ctx context.Context, cloud whatif.Cloud, pod *corev1.Pod, s Scaling) (results []PoolResult) {
	pools := cloud.PoolsFor(pod)
	if s.Helps() && len(pools) > limits.FewPools {
		pools = autoscaling.NotRuledOut(pools, pod)
	}
	for _, offer := range cloud.Offers(ctx, pools, pod) {
		result := PoolResult{Offer: offer, Obstacles: f.exam.Inspect(offer.Scheduler, pod).Reject(offer.Result).Obstacles}
		result.distance = distanceOf(result, pod)
		results = append(results, result)
	}
	slices.SortStableFunc(results, func(a, b PoolResult) int {
		return cmp.Or(lists.TrueFirst(s.comesFrom(a), s.comesFrom(b)), lists.TrueFirst(a.Feasible(), b.Feasible()),
			lists.TrueFirst(a.Doubtful(), b.Doubtful()), cmp.Compare(a.distance, b.distance))
	})
	return results
}

// weighRefusal is for pods that get no node. What the pools leave open is not known, unless an autoscaler has said.
func (f forecaster) weighRefusal(s *Scaling, pod *corev1.Pod) {
	// A pool that offers a node which the pod then does not get is beyond what is modelled.
	open := slices.ContainsFunc(s.Pools, func(p PoolResult) bool { return p.Doubtful() || p.Feasible() })
	unread := len(s.Pools) == 0 || !f.exam.State.Knows(cluster.NodePool, "") && f.showsKarpenter(pod)
	refusal := f.cloud.Autoscalers().Refusal(pod)
	if refusal != nil {
		s.FirstError = refusal.FirstError
	}
	switch {
	case open, unread && refusal == nil:
		s.Outlook = NoneKnown
	case unread:
		s.Said = refusal.Event
	}
}

func (s Scaling) comesFrom(p PoolResult) bool {
	return slices.ContainsFunc(s.Launches, func(l whatif.Launch) bool { return l.Pool.String() == p.Pool.String() })
}

// Awaited returns a pool that the pods are meant for, and that has no node to judge them by, or nil. Their rules are
// then likely to be right, so no change to them or to other nodes is advised.
func (s Scaling) Awaited() *PoolResult {
	for i, p := range s.Pools {
		_, empty := p.Doubt.(autoscaling.NoTemplate)
		if !empty || s.Helps() || len(p.Obstacles) > 0 {
			continue
		}
		if p.Named && !p.wrongForPod() || p.Doubtful() && (len(p.Unseen) > 0 || p.Pool.Provisions) {
			return &s.Pools[i]
		}
	}
	return nil
}

// groupTypo returns a selector that nearly names a group at zero, or nil.
func (s Scaling) groupTypo() *autoscaling.Typo {
	for _, p := range s.Pools {
		for _, reason := range p.Reasons {
			if typo, is := reason.Cause.(autoscaling.Typo); is && typo.ForGroup {
				return &typo
			}
		}
	}
	return nil
}

// Settles reports whether NoFix is all the advice that the pods should get. Any fix that can be proven on today's
// nodes would be needless, or would lead them away from the pool that they are meant for.
func (s Scaling) Settles() bool { return s.Helps() || s.Awaited() != nil || s.groupTypo() != nil }

func (f forecaster) showsKarpenter(pod *corev1.Pod) bool {
	ofKarpenter := func(node *corev1.Node) bool { return node.Labels[provider.KarpenterPoolLabel] != "" }
	return f.cloud.Autoscalers().LastWord(pod, provider.Karpenter) != nil || slices.ContainsFunc(f.exam.State.Nodes.In(""), ofKarpenter)
}

// noteUnreadPools adds a gap where pools may exist that could not be seen. For kubectl's output, which says nothing
// of what it leaves out, that takes a sign of the autoscaler.
func (f forecaster) noteUnreadPools(pod *corev1.Pod) {
	shows := func(kind *cluster.Kind) bool {
		if kind == cluster.NodePool {
			return f.showsKarpenter(pod)
		}
		return f.cloud.Autoscalers().LastWord(pod, provider.ClusterAutoscaler) != nil
	}
	var told string
	for _, kind := range []*cluster.Kind{cluster.NodePool, cluster.AutoscalerStatus} {
		coverage := f.exam.State.Coverage[kind]
		if f.exam.State.Knows(kind, "") || !coverage.Quiet || coverage.Problem == told {
			continue
		}
		if !coverage.Unlisted || shows(kind) {
			f.exam.Gaps = lists.Distinct(f.exam.Gaps, []report.Gap{f.exam.State.GapIn(kind)})
			told = coverage.Problem
		}
	}
}
