package diagnose

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Reason is why pods do not serve, in a line, and how to be safe from that.
type Reason struct {
	Cause, Advice string
	// Class is that of the obstacles on the nearest node. It is Resources only if nothing else is in the way.
	Class obstacle.Class
	// Edits are the changes to the pods' own rules that might remove those obstacles, the least invasive first.
	Edits []obstacle.Remedy
}

// Unplaced says why a pod that the World has left without a working node has none. It is the zero Reason if the pod
// fits. It costs one Explain.
func (e *Examiner) Unplaced(ctx context.Context, pod *corev1.Pod) (Reason, error) {
	if held := e.World.HeldVolume(pod); held != nil {
		return because(MultiAttach{HeldVolume: *held}.held(), "Give each pod a claim of its own, or use a ReadWriteMany volume."), nil
	}
	if pod.Spec.NodeName != "" {
		return because("nodeName ties them to "+pod.Spec.NodeName, "Remove nodeName from the pod template."), nil
	}
	e.EveryNode = true
	d, err := e.diagnose(ctx, e.World, []*corev1.Pod{pod})
	switch {
	case err != nil:
		return Reason{}, err
	case d.Verdict == report.VerdictGated:
		return because(d.Cause(), "Check that whatever lifts the gates survives the loss."), nil
	case e.State.NodeDown(d.Decision.Node):
		return because("they tolerate the outage, and go back to "+d.Decision.Node,
			"Remove the toleration of node.kubernetes.io/unreachable for NoSchedule."), nil
	case d.Unprovisioned != nil:
		return because(d.Cause(), phrase.Capital(d.ProvisionerRemedy())+"."), nil
	case d.Fits():
		return Reason{}, nil
	case !d.Unschedulable():
		return because(d.Cause(), "Ask `why` about them."), nil
	}
	// What else those nodes lack does not matter, if the volume cannot get there.
	if problem := d.VolumeProblem(); problem != "" {
		return Reason{Cause: "volume: " + problem, Advice: obstacle.VolumeAdvice, Class: obstacle.Volume}, nil
	}
	return reasonAmong(d.Rejected), nil
}

// Among says what keeps a pod off the nearest of some nodes, none of which it fits.
func Among(in *obstacle.Inspector, nodes []scheduling.NodeResult) Reason {
	return reasonAmong(in.Rejected(nodes))
}

func reasonAmong(rejected [][]obstacle.RejectedNode) Reason {
	open := lists.Except(rejected, func(alike []obstacle.RejectedNode) bool { return alike[0].SetAside() })
	if len(open) > 0 {
		s := summarise(open)
		s.everywhere = s.everywhere && len(open) == len(rejected)
		return reasonOf(s)
	}
	return Reason{
		Cause: "no node that they may use is ready and takes new pods", Class: obstacle.Labels,
		Advice: "Add a node elsewhere that their node selector, affinity and tolerations allow, or widen those.",
	}
}

func reasonOf(s summary) Reason {
	node := s.closest
	reason := because(s.String(), cmp.Or(node.Obstacles[0].Evidence().Advice, "Keep a spare node elsewhere."))
	reason.Class = obstacle.Resources
	for _, o := range node.Obstacles {
		if o.Class != obstacle.Resources {
			reason.Class = o.Class
		}
		if (o.Class == obstacle.Spread || o.Class == obstacle.PodAffinity) && o.Remediable() {
			own := func(r obstacle.Remedy) bool { return r.Edit != nil && r.Others == nil }
			reason.Edits = append(reason.Edits, lists.Filter(o.Remedies([]string{node.Name()}), own)...)
		}
	}
	slices.SortStableFunc(reason.Edits, func(a, b obstacle.Remedy) int { return cmp.Compare(a.Kind, b.Kind) })
	return reason
}

func because(cause, advice string) Reason { return Reason{Cause: cause, Advice: advice} }

// Unreplaced says why the controller of a displaced pod has made no replacement.
func (e *Examiner) Unreplaced(ctx context.Context, pod *corev1.Pod) Reason {
	if stay := e.Outages.Stay(pod); stay != 0 && e.State.Pods.Get(pod.Namespace, pod.Name) == pod {
		return NotReplaced{Pods: []*corev1.Pod{pod}, Stay: stay}.reason(e)
	}
	if reason, blocked := admission.NotCreated(ctx, e.State, e.Index.RootOwner(pod)); blocked {
		return because("they are not created: "+reason, "Remove the cause of that refusal. Until then, no pod is replaced.")
	}
	return because("their controller waits for an earlier pod", "Get its other pods ready: a StatefulSet replaces pods in order.")
}
