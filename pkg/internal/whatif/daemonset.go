package whatif

import (
	"context"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// reviseDaemonSet counts, in place, a new template, which none of the pods has.
func reviseDaemonSet(set *appsv1.DaemonSet) {
	generation, _ := strconv.ParseInt(set.Annotations[appsv1.DeprecatedTemplateGeneration], 10, 64)
	if !simulated(set) {
		generation = max(generation, set.Generation)
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.FormatInt(generation+1, 10))
	set.Status.UpdatedNumberScheduled = 0
}

func updating(set *appsv1.DaemonSet) bool {
	return set.Status.UpdatedNumberScheduled < set.Status.CurrentNumberScheduled
}

// daemonNode is the node that a DaemonSet's pod is on, or is made for.
func daemonNode(pod *corev1.Pod) string {
	node, _ := daemonutil.GetTargetNodeName(pod)
	return node
}

// post is a node that a DaemonSet wants a pod on, and the pods that it has there.
type post struct {
	node         string
	old, current *corev1.Pod
}

func (r *run) reconcileDaemonSet(ctx context.Context, set *appsv1.DaemonSet) error {
	posts := r.staff(ctx, set)
	var err error
	if set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		err = r.updateDaemons(ctx, set, posts)
	}
	r.forgive(cluster.RefOf(set))

	pods, changed := r.activePods(set), *set
	status := &changed.Status
	status.DesiredNumberScheduled, status.CurrentNumberScheduled, status.NumberReady = int32(len(posts)), int32(len(pods)), count(pods, r.state.Serving)
	status.NumberAvailable, status.UpdatedNumberScheduled = status.NumberReady, count(pods, func(pod *corev1.Pod) bool { return !workload.Outdated(set, pod) })
	r.store(&changed)
	return err
}

// staff gives each node that should run the DaemonSet a pod, and takes it from those that should not.
func (r *run) staff(ctx context.Context, set *appsv1.DaemonSet) []*post {
	byNode := map[string][]*corev1.Pod{}
	for _, pod := range r.pods.of(set.UID) {
		if !cluster.Finished(pod) {
			byNode[daemonNode(pod)] = append(byNode[daemonNode(pod)], pod)
		}
	}
	var posts []*post
	for _, node := range r.state.Nodes.In("") {
		starts, stays := workload.DaemonRuns(set, node)
		p := &post{node: node.Name}
		for _, pod := range byNode[node.Name] {
			switch {
			case !stays:
				r.retire(pod)
			case workload.Outdated(set, pod):
				p.old = pod
			default:
				p.current = pod
			}
		}
		if starts && p.old == nil && p.current == nil {
			p.current = r.createDaemon(ctx, set, node.Name)
		}
		if starts {
			posts = append(posts, p)
		}
	}
	return posts
}

func (r *run) createDaemon(ctx context.Context, set *appsv1.DaemonSet, node string) *corev1.Pod {
	like := r.mouldOf(ctx, set)
	if like != nil {
		like = workload.ForNode(like, node)
		if !r.up(node) {
			// It can go nowhere else, and never starts.
			like.Spec.NodeName = node
		}
	}
	return r.create(cluster.RefOf(set), like)
}

// updateDaemons replaces old pods node by node, until as many new ones are stuck as the strategy allows.
// It calls the scheduler itself, since a round for each node would look at every node each time.
func (r *run) updateDaemons(ctx context.Context, set *appsv1.DaemonSet, posts []*post) error {
	if !slices.ContainsFunc(posts, func(p *post) bool { return p.old != nil }) {
		return nil
	}
	if err := r.schedule(ctx); err != nil {
		return err
	}
	surge, spare := workload.DaemonLimits(set, len(posts))
	if surge > 0 {
		spare = surge
	}
	var healthy []*post
	for _, p := range posts {
		if r.serves(p.old) && p.current == nil {
			healthy = append(healthy, p)
			continue
		}
		// Where the old pod does not serve, replacing it costs nothing.
		if err := r.replaceDaemon(ctx, set, p, surge > 0); err != nil {
			return err
		}
		if !r.serves(p.current) && (surge == 0 || p.old != nil) {
			spare--
		}
	}
	for i := 0; i < len(healthy) && spare > 0; i++ {
		if err := r.replaceDaemon(ctx, set, healthy[i], surge > 0); err != nil {
			return err
		}
		if !r.serves(healthy[i].current) {
			spare--
		}
	}
	return nil
}

// replaceDaemon makes a node's new pod: beside the old one if surging, and else after it.
func (r *run) replaceDaemon(ctx context.Context, set *appsv1.DaemonSet, p *post, surging bool) error {
	if p.old == nil || !r.up(p.node) {
		return nil
	}
	if !surging || !r.serves(p.old) {
		r.dismiss(p)
	}
	if p.current == nil {
		p.current = r.createDaemon(ctx, set, p.node)
	}
	err := r.schedule(ctx)
	if p.old != nil && r.serves(p.current) {
		r.dismiss(p)
	}
	return err
}

func (r *run) dismiss(p *post) {
	if old := r.state.Pods.Get(p.old.Namespace, p.old.Name); old != nil {
		r.remove(old)
	}
	p.old, r.progress = nil, true
}

// serves reports whether the pod, which may be nil or have changed since, is ready now.
func (r *run) serves(pod *corev1.Pod) bool {
	if pod != nil {
		pod = r.state.Pods.Get(pod.Namespace, pod.Name)
	}
	return pod != nil && r.state.Serving(pod)
}

// reviewNodes starts and stops the DaemonSet pods that new and changed nodes call for.
func (r *run) reviewNodes(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(r.changedNodes)) {
		node, before := r.state.Nodes.Get("", name), r.changedNodes[name]
		for set := range r.state.DaemonSets.All() {
			if node != nil && set.DeletionTimestamp == nil {
				r.reviewNode(ctx, set, before, node)
			}
		}
	}
	clear(r.changedNodes)
}

func (r *run) reviewNode(ctx context.Context, set *appsv1.DaemonSet, before, node *corev1.Node) {
	starts, stays := workload.DaemonRuns(set, node)
	if before == nil {
		if !starts {
			return
		}
		if pod := r.createDaemon(ctx, set, node.Name); pod != nil && cluster.Waiting(pod) {
			r.queue[pod.UID].early = true
		}
		return
	}
	if started, stayed := workload.DaemonRuns(set, before); starts && !started || stayed && !stays {
		r.touch(cluster.RefOf(set))
	}
}
