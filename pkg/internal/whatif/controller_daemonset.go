package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

type daemonSetController struct {
	store     *store
	control   *podControl
	scheduler scheduler
}

// reviseDaemonSet counts, in place, a new template, which none of the pods has.
func reviseDaemonSet(set *appsv1.DaemonSet) {
	generation, _ := strconv.ParseInt(set.Annotations[appsv1.DeprecatedTemplateGeneration], 10, 64)
	if !simulated(set) {
		generation = max(generation, set.Generation)
	}
	next := strconv.FormatInt(generation+1, 10)
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, next)
	set.Status.UpdatedNumberScheduled = 0
}

func updating(set *appsv1.DaemonSet) bool {
	return set.Status.UpdatedNumberScheduled < set.Status.CurrentNumberScheduled
}

// targetNode is the node that a DaemonSet's pod is on, or is made for.
func targetNode(pod *corev1.Pod) string {
	node, _ := daemonutil.GetTargetNodeName(pod)
	return node
}

// nodePods is a node that a DaemonSet wants a pod on, and the pods that it has there.
type nodePods struct {
	node         string
	old, current *corev1.Pod
}

func (c daemonSetController) sync(ctx context.Context, set *appsv1.DaemonSet) error {
	nodes := c.manage(ctx, set)
	var err error
	if cluster.SpecOf(set).Update.Automatic {
		err = c.rollingUpdate(ctx, set, nodes)
	}
	c.control.satisfied(cluster.RefOf(set))

	pods := c.store.activePods(set)
	changed := *set
	status := &changed.Status
	status.DesiredNumberScheduled = int32(len(nodes))
	status.CurrentNumberScheduled = int32(len(pods))
	status.NumberReady = count(pods, c.store.state.Serving)
	status.UpdatedNumberScheduled = countUpdated(set, pods)
	status.NumberAvailable = status.NumberReady
	c.store.put(&changed)
	return err
}

// manage gives each node that should run the DaemonSet a pod, and takes it from those that should not.
func (c daemonSetController) manage(ctx context.Context, set *appsv1.DaemonSet) []*nodePods {
	byNode := map[string][]*corev1.Pod{}
	for _, pod := range c.store.pods.of(set.UID) {
		if !cluster.Finished(pod) {
			byNode[targetNode(pod)] = append(byNode[targetNode(pod)], pod)
		}
	}
	var nodes []*nodePods
	for _, node := range c.store.state.Nodes.In("") {
		starts, stays := workload.DaemonRuns(set, node)
		p := &nodePods{node: node.Name}
		for _, pod := range byNode[node.Name] {
			switch {
			case !stays:
				c.control.delete(pod)
			case workload.Outdated(set, pod):
				p.old = c.keepOne(p.old, pod)
			default:
				p.current = c.keepOne(p.current, pod)
			}
		}
		if starts && p.old == nil && p.current == nil {
			p.current = c.createPod(ctx, set, node.Name)
		}
		if starts {
			nodes = append(nodes, p)
		}
	}
	return nodes
}

// keepOne deletes a second pod on a node, such as an adopted one, and returns the one that is placed or older.
func (c daemonSetController) keepOne(kept, pod *corev1.Pod) *corev1.Pod {
	if kept == nil || !cluster.Active(kept) {
		return pod
	}
	placedFirst := lists.TrueFirst(pod.Spec.NodeName != "", kept.Spec.NodeName != "")
	if cluster.Active(pod) && cmp.Or(placedFirst, pod.CreationTimestamp.Compare(kept.CreationTimestamp.Time)) < 0 {
		kept, pod = pod, kept
	}
	c.control.delete(pod)
	return kept
}

func (c daemonSetController) createPod(ctx context.Context, set *appsv1.DaemonSet, node string) *corev1.Pod {
	like := c.control.admittedPod(ctx, set)
	if like != nil {
		like = workload.ForNode(like, node)
		if !c.store.nodeUp(node) {
			// It can go nowhere else, and never starts.
			like.Spec.NodeName = node
		}
	}
	return c.control.create(cluster.RefOf(set), like)
}

// rollingUpdate replaces old pods node by node, until as many new ones are stuck as the strategy allows.
// It calls the scheduler itself, since a round for each node would look at every node each time.
func (c daemonSetController) rollingUpdate(ctx context.Context, set *appsv1.DaemonSet, nodes []*nodePods) error {
	if !slices.ContainsFunc(nodes, func(p *nodePods) bool { return p.old != nil }) {
		return nil
	}
	if err := c.scheduler.scheduleAll(ctx); err != nil {
		return err
	}
	surge, spare := workload.DaemonLimits(set, len(nodes))
	if surge > 0 {
		spare = surge
	} else {
		spare -= c.unavailableElsewhere(set, nodes)
	}
	var healthy []*nodePods
	for _, p := range nodes {
		if c.serves(p.old) && p.current == nil {
			healthy = append(healthy, p)
			continue
		}
		// Where the old pod does not serve, replacing it costs nothing.
		if err := c.replacePod(ctx, set, p, surge > 0); err != nil {
			return err
		}
		if !c.serves(p.current) && (surge == 0 || p.old != nil) {
			spare--
		}
	}
	inAnyOrder(c.store, healthy)
	for i, stopped := 0, 0; i < len(healthy) && spare > 0 && !c.defersRollout(set); i++ {
		// Without a surge, as many old pods go at once as may be unavailable.
		for ; surge == 0 && stopped < min(i+spare, len(healthy)); stopped++ {
			if old := c.store.state.Pods.Get(set.Namespace, healthy[stopped].old.Name); old != nil {
				c.control.pods.terminate(old)
			}
		}
		if err := c.replacePod(ctx, set, healthy[i], surge > 0); err != nil {
			return err
		}
		if !c.serves(healthy[i].current) {
			spare--
		}
	}
	return nil
}

// defersRollout puts the rest of an update off while a controller has yet to replace a pod, such as one that the update
// preempted. That comes sooner than a new pod gets ready, and its pod may in turn preempt the DaemonSet's old ones.
func (c daemonSetController) defersRollout(set *appsv1.DaemonSet) bool {
	for owner, pods := range c.store.replacements.awaited {
		_, due := c.store.dirty[owner]
		_, tried := c.control.short[owner]
		prompt := due && !tried && !c.store.replacements.backsOff(owner)
		if prompt && len(pods) > 0 && owner != cluster.RefOf(set) && c.scheduler.concerns(owner) {
			c.control.requeue(cluster.RefOf(set))
			c.control.progress = true
			return true
		}
	}
	return false
}

// unavailableElsewhere counts the pods on nodes that are down and so get no new one. Each uses up maxUnavailable.
func (c daemonSetController) unavailableElsewhere(set *appsv1.DaemonSet, nodes []*nodePods) int {
	down := sets.New[string]()
	for _, pod := range c.store.pods.of(set.UID) {
		if !cluster.Finished(pod) && c.store.state.NodeDown(pod.Spec.NodeName) {
			down.Insert(pod.Spec.NodeName)
		}
	}
	for _, p := range nodes {
		down.Delete(p.node)
	}
	return len(down)
}

// replacePod makes a node's new pod: beside the old one if surging, and else after it.
func (c daemonSetController) replacePod(ctx context.Context, set *appsv1.DaemonSet, p *nodePods, surging bool) error {
	if p.old == nil || !c.store.nodeUp(p.node) {
		return nil
	}
	if !surging || !c.serves(p.old) {
		c.deleteOld(p, c.control.pods.forceDelete)
	}
	if p.current == nil {
		p.current = c.createPod(ctx, set, p.node)
	}
	err := c.scheduler.scheduleAll(ctx)
	if p.old != nil && c.serves(p.current) && !c.defersRollout(set) {
		// It still holds its room when the next node's pod comes.
		c.deleteOld(p, c.control.pods.terminate)
	}
	return err
}

func (c daemonSetController) deleteOld(p *nodePods, remove func(*corev1.Pod)) {
	if old := c.store.state.Pods.Get(p.old.Namespace, p.old.Name); old != nil {
		remove(old)
	}
	p.old = nil
	c.control.progress = true
}

// serves reports whether the pod, which may be nil or have changed since, is ready now.
func (c daemonSetController) serves(pod *corev1.Pod) bool {
	if pod != nil {
		pod = c.store.state.Pods.Get(pod.Namespace, pod.Name)
	}
	return pod != nil && c.store.state.Serving(pod)
}

// syncNodes starts and stops the DaemonSet pods that new and changed nodes call for.
func (c daemonSetController) syncNodes(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(c.store.changedNodes)) {
		node := c.store.state.Nodes.Get("", name)
		before := c.store.changedNodes[name]
		if node == nil || before != nil && sameToDaemons(before, node) {
			continue
		}
		for set := range c.store.state.DaemonSets.All() {
			if set.DeletionTimestamp == nil {
				c.syncNode(ctx, set, before, node)
			}
		}
	}
	clear(c.store.changedNodes)
}

// sameToDaemons reports whether two versions of a node differ at most by a cordon, which every daemon's pod tolerates.
func sameToDaemons(a, b *corev1.Node) bool {
	isCordon := func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeUnschedulable && taint.Effect == corev1.TaintEffectNoSchedule
	}
	return maps.Equal(a.Labels, b.Labels) &&
		slices.Equal(lists.Except(a.Spec.Taints, isCordon), lists.Except(b.Spec.Taints, isCordon))
}

func (c daemonSetController) syncNode(ctx context.Context, set *appsv1.DaemonSet, before, node *corev1.Node) {
	starts, stays := workload.DaemonRuns(set, node)
	if before == nil {
		if !starts {
			return
		}
		if pod := c.createPod(ctx, set, node.Name); pod != nil && cluster.Waiting(pod) {
			c.store.queue.pods[pod.UID].early = true
		}
		return
	}
	if started, stayed := workload.DaemonRuns(set, before); starts && !started || stayed && !stays {
		c.store.enqueue(cluster.RefOf(set))
	}
}
