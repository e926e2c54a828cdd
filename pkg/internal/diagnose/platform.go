package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// platformErrors are what container runtimes say of an image that was built for another platform.
var platformErrors = []string{
	"no match for platform in manifest", "no matching manifest for", "no image found in manifest list",
	"no image found in image index", "exec format error", "cannot be used on this platform",
	"does not match the host operating system",
}

// WrongPlatform is an image that does not run on its nodes' operating system or architecture.
type WrongPlatform struct {
	// Key is the node label that tells, and Has its value where the pods fail. Works is where they would not, or "".
	Key, Has, Works string
	// Said is set if the kubelet says so. Twins counts the ready pods of the same template, which are all elsewhere.
	Said  bool
	Twins int
}

// platformOf goes by the label, which is what a selector would see, and else by the kubelet's own report.
func platformOf(node *corev1.Node, key string) string {
	if key == corev1.LabelOSStable {
		return cmp.Or(node.Labels[key], node.Status.NodeInfo.OperatingSystem)
	}
	return cmp.Or(node.Labels[key], node.Status.NodeInfo.Architecture)
}

func platformsOf(state *cluster.State, nodes []string, key string) (values []string) {
	for _, name := range nodes {
		if node := state.Nodes.Get("", name); node != nil && platformOf(node, key) != "" {
			values = append(values, platformOf(node, key))
		}
	}
	return lists.Distinct(values)
}

// twinsOf returns the ready pods that the pod's controller made from the same images.
func twinsOf(e *Examiner, pod *corev1.Pod) []*corev1.Pod {
	owner := e.State.ControllerRef(pod)
	if owner == (report.Ref{}) {
		return nil
	}
	sameImage := func(a, b corev1.Container) bool { return a.Image == b.Image }
	return lists.Filter(e.Index.Pods(owner), func(other *corev1.Pod) bool {
		return e.State.Serving(other) && !e.World.Predicted(other) &&
			slices.EqualFunc(other.Spec.Containers, pod.Spec.Containers, sameImage) &&
			slices.EqualFunc(other.Spec.InitContainers, pod.Spec.InitContainers, sameImage)
	})
}

// wrongPlatform tells from the kubelet's message, or from a crash at once on one platform while twins run on another.
func wrongPlatform(e *Examiner, n NotStarted, twins []*corev1.Pod) *WrongPlatform {
	pod := n.Pods[0]
	tells := func(message string) bool {
		return slices.ContainsFunc(platformErrors, func(words string) bool { return strings.Contains(message, words) })
	}
	said := pod.Status.Reason == "PodOSNotSupported" ||
		slices.ContainsFunc(cluster.ContainerStatuses(pod), func(c corev1.ContainerStatus) bool {
			return c.State.Waiting != nil && tells(c.State.Waiting.Message)
		}) || e.Events.latest(pod, func(event *corev1.Event) bool { return tells(event.Message) }) != nil
	if !said && (len(twins) == 0 || !slices.ContainsFunc(cluster.ContainerStatuses(pod), crashesAtOnce)) {
		return nil
	}
	var found *WrongPlatform
	for _, key := range []string{corev1.LabelOSStable, corev1.LabelArchStable} {
		failing := platformsOf(e.State, NodesOf(n.Pods), key)
		others := platformsOf(e.State, NodesOf(twins), key)
		if len(failing) != 1 || slices.Contains(others, failing[0]) {
			continue
		}
		if len(twins) == 0 {
			others = slices.DeleteFunc(platformsOf(e.State, cluster.Names(e.State.Nodes.In("")), key),
				func(value string) bool { return value == failing[0] })
		}
		found = &WrongPlatform{Key: key, Has: failing[0], Said: said, Twins: len(twins)}
		// An image is far more often for Linux than not, so on a Linux node the architecture is the suspect.
		suspect := key == corev1.LabelArchStable || len(twins) > 0 || failing[0] != "linux" || pod.Spec.OS != nil
		if suspect && len(others) > 0 {
			found.Works = others[0]
			return found
		}
	}
	if !said {
		return nil
	}
	return found
}

func crashesAtOnce(c corev1.ContainerStatus) bool {
	const atOnce = 2 * time.Second
	ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	return ended != nil && !c.Ready && ended.ExitCode != 0 && ended.Reason != oomKilled &&
		(ended.StartedAt.Unix() <= 0 || ended.FinishedAt.Sub(ended.StartedAt.Time) <= atOnce)
}

func (p *WrongPlatform) String() string {
	if p.Said {
		return "its image is not built for " + p.Has
	}
	return fmt.Sprintf("its image is probably not built for %s: it crashes at once there, and %s on %s",
		p.Has, phrase.Agree(p.Twins, "a pod with the same image runs", "pods with the same image run"), p.Works)
}

func (p *WrongPlatform) selector() string {
	return `{"nodeSelector":` + kubectl.JSON(map[string]string{p.Key: p.Works}) + `}`
}

func (p *WrongPlatform) finding(w *Workload, n NotStarted) report.Finding {
	remedy := "Build the image for " + p.Has + " too."
	if p.Works != "" && p.Twins == 0 {
		remedy = fmt.Sprintf("Build it for %s too. Or, if it is built for %s, select %s=%[2]s.", p.Has, p.Works, p.Key)
	} else if p.Works != "" {
		remedy = fmt.Sprintf("Build it for %s too, or select %s=%s, which replaces the pods.", p.Has, p.Key, p.Works)
	}
	message := fmt.Sprintf("on %s; %s", phrase.Few(NodesOf(n.Pods)), p)
	return withFix(w.exam.Shell, w.finding(report.WrongPlatform, n.Pods, message, remedy), n.fix)
}
