package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// startupPatience is how long a new node may keep a start-up taint without remark, unless a pod waits for it.
const startupPatience = time.Minute

// Unfit reports whether a node is alive and takes no pods, for a fault that a copy of it might share: its kubelet
// says that it is not ready, or it has not lost a start-up taint.
func Unfit(node *corev1.Node) bool {
	outage, _ := cluster.OutageOf(node)
	return !outage.Unreachable && (status.KubeletNotReady(node) != nil || startupTaint(node) != nil)
}

func startupTaint(node *corev1.Node) *corev1.Taint {
	for i, taint := range node.Spec.Taints {
		if _, is := provider.Startup(taint.Key); is && taint.Effect != corev1.TaintEffectPreferNoSchedule {
			return &node.Spec.Taints[i]
		}
	}
	return nil
}

// NodesNotReady reports the Unfit nodes that have a part in what is wrong with the workloads, or with AllNodes every one.
func (e *Examiner) NodesNotReady(workloads ...*Workload) (findings []report.Finding) {
	concerned := sets.New[string]()
	for _, w := range workloads {
		for _, d := range lists.Filter(w.Waiting, (*Diagnosis).Unschedulable) {
			concerned.Insert(d.UnfitNodes...)
		}
		affected := lists.FlatMap(w.Problems, Problem.Affects)
		concerned.Insert(NodesOf(affected)...)
		concerned.Insert(cluster.Names(w.DownNodes())...)
	}
	nodes := lists.Filter(e.State.Nodes.In(""), func(node *corev1.Node) bool {
		overdue := status.KubeletNotReady(node) != nil || e.State.Now.Sub(node.CreationTimestamp.Time) > startupPatience
		return Unfit(node) && (concerned.Has(node.Name) || e.AllNodes && overdue)
	})
	for _, alike := range lists.Group(nodes, faultOf) {
		finding := e.unfitFinding(alike)
		finding.Severity = e.severityOf(alike, workloads)
		for _, w := range workloads {
			if slices.ContainsFunc(w.DownNodes(), sets.New(alike...).Has) {
				finding.Objects = append(finding.Objects, w.Ref)
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

// faultOf is the same for Unfit nodes that have one fault.
func faultOf(node *corev1.Node) string {
	if c := status.KubeletNotReady(node); c != nil {
		return c.Reason + c.Message
	}
	return startupTaint(node).Key
}

func (e *Examiner) unfitFinding(nodes []*corev1.Node) report.Finding {
	node := nodes[0]
	who := phrase.Few(cluster.Names(nodes))
	var message, remedy string
	agent := awaitedAgent(e.State, node)
	cause := report.Cause{Reason: report.ReasonNodeNotReady}
	if c := status.KubeletNotReady(node); c != nil {
		message = phrase.Clauses(who+phrase.Agree(len(nodes), " is", " are")+" alive, but not ready"+
			phrase.Prefixed(" ", phrase.Lasting(e.State.Now, c.LastTransitionTime.Time)), status.KubeletSays(node))
		remedy = "Fix that on the machine, or replace it."
		if lacksNetwork(c) {
			remedy = "Install a network plugin, or get its agent running there."
		}
	} else {
		taint := startupTaint(node)
		cause = report.ReasonStartupTaint.Of(taint.Key)
		startup, _ := provider.Startup(taint.Key)
		message = fmt.Sprintf("%s %s kept the start-up taint %s%s. It is removed by %s", who,
			phrase.Agree(len(nodes), "has", "have"),
			taint.Key, phrase.Prefixed(" ", phrase.Lasting(e.State.Now, node.CreationTimestamp.Time)), startup.Remover)
		remedy = "Find out why that has not happened."
		if agent == nil && startup.Agent != "" && e.State.Knows(cluster.DaemonSet, "") {
			message += "; no DaemonSet has a name like " + startup.Agent
		}
	}
	finding := report.NodesNotReady.Finding(phrase.Clauses(message,
		daemonOn(e.State, e.World.Scheduler(), agent, node))+".",
		remedy+" Keep the taint: pods would not work there.", cluster.RefsOf(nodes)...)
	finding.Causes = []report.Cause{cause}
	finding.Commands = []string{e.Shell.On("describe", cluster.RefOf(node))}
	if agent != nil {
		finding.Commands = []string{e.Shell.Ask("why", cluster.RefOf(agent), "--node", node.Name)}
	}
	if refusal := e.refusalOf(agent); refusal != "" {
		finding.Message += " Its pods are refused: " + strings.TrimSuffix(refusal, ".") + "."
		finding.Remedy = "Get the pods of " + phrase.Short(cluster.RefOf(agent)) + " admitted. Keep the taint: pods would not work there."
		finding.Commands = []string{e.Shell.Ask("why", cluster.RefOf(agent))}
	}
	return finding
}

// refusalOf is what a DaemonSet, which may be nil, says of the pods that it lacks, or "".
func (e *Examiner) refusalOf(set *appsv1.DaemonSet) string {
	if set == nil || uncreated(e.State, cluster.RefOf(set)) <= 0 {
		return ""
	}
	return admission.LastRefusal(e.State, e.Index, cluster.RefOf(set))
}

func lacksNetwork(ready *corev1.NodeCondition) bool {
	return strings.Contains(ready.Message, "NetworkPluginNotReady") || strings.Contains(ready.Message, "cni ")
}

// awaitedAgent returns the DaemonSet whose pod an Unfit node waits for, or nil.
func awaitedAgent(state *cluster.State, node *corev1.Node) *appsv1.DaemonSet {
	ready := status.KubeletNotReady(node)
	switch {
	case ready == nil:
		startup, _ := provider.Startup(startupTaint(node).Key)
		return daemonFor(state, node, startup.Agent)
	case lacksNetwork(ready):
		return daemonFor(state, node, provider.NetworkAgents...)
	}
	return nil
}

// daemonFor returns a DaemonSet whose name has one of the parts, or nil. One that is for the node comes first, and then
// the shortest name, as an agent's helpers have longer ones.
func daemonFor(state *cluster.State, node *corev1.Node, parts ...string) *appsv1.DaemonSet {
	named := lists.Filter(state.DaemonSets.In(""), func(set *appsv1.DaemonSet) bool {
		return slices.ContainsFunc(parts, func(part string) bool {
			return part != "" && strings.Contains(set.Name, part)
		})
	})
	return likeliestOn(node, named)
}

func likeliestOn(node *corev1.Node, daemons []*appsv1.DaemonSet) *appsv1.DaemonSet {
	if len(daemons) == 0 {
		return nil
	}
	return slices.MinFunc(daemons, func(a, b *appsv1.DaemonSet) int {
		_, aStays := workload.DaemonRuns(a, node)
		_, bStays := workload.DaemonRuns(b, node)
		return cmp.Or(lists.TrueFirst(aStays, bStays), len(a.Name)-len(b.Name))
	})
}

// daemonOn says how a DaemonSet, which may be nil, does on one node.
func daemonOn(state *cluster.State, sched *scheduling.Scheduler, set *appsv1.DaemonSet, node *corev1.Node) string {
	if set == nil {
		return ""
	}
	name := phrase.ShortFrom("", cluster.RefOf(set))
	for _, pod := range sched.On(node.Name).Pods() {
		if metav1.IsControlledBy(pod, set) {
			return fmt.Sprintf("the pod of %s there is %s", name, endpoints.PodState(state, pod))
		}
	}
	pod := workload.PodOf(set)
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return name + " does not select " + node.Name
	}
	if taints := scheduling.BarringTaints(pod, node); len(taints) > 0 {
		return fmt.Sprintf("%s is kept off %s, as it does not tolerate %s", name, node.Name, obstacle.TaintWords(taints))
	}
	if !state.Knows(cluster.Pod, set.Namespace) {
		return ""
	}
	return name + " has no pod there"
}

// unadvertised says what should have advertised a resource of which the node offers none, and why it has not.
func unadvertised(in *obstacle.Inspector, node *corev1.Node, name corev1.ResourceName) string {
	vendor, _, extended := strings.Cut(string(name), "/")
	if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
		return "a kubelet advertises only the huge pages that were set aside on its machine before it started"
	}
	if !extended || !in.State().Knows(cluster.DaemonSet, "") {
		return ""
	}
	if advertiser := provider.Advertiser(name); advertiser != "" {
		return advertiser + " advertises it"
	}
	words := lists.Filter(strings.Split(vendor, "."), func(word string) bool {
		return !slices.Contains([]string{"com", "io", "org", "k8s"}, word)
	})
	plugin := likeliestOn(node, lists.Filter(in.State().DaemonSets.In(""), func(set *appsv1.DaemonSet) bool {
		return isDevicePlugin(set, words)
	}))
	if capacity := node.Status.Capacity[name]; !capacity.IsZero() {
		return phrase.Clauses("its device plugin has stopped, or reports the device as unhealthy",
			daemonOn(in.State(), in.Scheduler, plugin, node))
	}
	if plugin == nil {
		return "it needs a device plugin, and no DaemonSet for " + vendor + " was found"
	}
	return "it needs a device plugin, and " + daemonOn(in.State(), in.Scheduler, plugin, node)
}

// isDevicePlugin goes by the kubelet's folder for their sockets, or by name. Its name or image must have a
// vendor's word.
func isDevicePlugin(set *appsv1.DaemonSet, vendor []string) bool {
	spec := &set.Spec.Template.Spec
	parts := []string{set.Name}
	for _, container := range spec.Containers {
		parts = append(parts, container.Image)
	}
	names := strings.Join(parts, " ")
	registers := func(v corev1.Volume) bool {
		return v.HostPath != nil && strings.Contains(v.HostPath.Path, "device-plugin")
	}
	return (strings.Contains(names, "device-plugin") || slices.ContainsFunc(spec.Volumes, registers)) &&
		slices.ContainsFunc(vendor, func(word string) bool { return strings.Contains(names, word) })
}

// Unadvertised says why the nearest node that is up offers none of a resource that the pods need, or returns "".
func (d *Diagnosis) Unadvertised() string {
	node := d.summary.closest
	for _, o := range node.Obstacles {
		if s, is := o.Values.(obstacle.Shortage); is && s.Offered == 0 && !cluster.Down(node.Node) {
			if likeliest := d.likeliestFor(s.Resource, node.Node); likeliest != nil {
				return unadvertised(d.Inspector, likeliest, s.Resource)
			}
		}
	}
	return ""
}

// likeliestFor picks, of the nodes that the pods may use, one that looks as if it had the device and offers none. It
// is nil if there is no such node, and another does offer it.
func (d *Diagnosis) likeliestFor(name corev1.ResourceName, fallback *corev1.Node) *corev1.Node {
	for _, node := range d.Suitable() {
		_, listed := node.Node.Status.Capacity[name]
		if offered := node.Node.Status.Allocatable[name]; !offered.IsZero() {
			fallback = nil
		} else if listed || len(node.Node.Spec.Taints) > 0 {
			return node.Node
		}
	}
	return fallback
}
