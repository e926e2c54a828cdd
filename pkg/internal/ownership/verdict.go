package ownership

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/deletion"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/writers"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// verdict says who controls obj, and what follows from that.
func (d describer) verdict(obj cluster.Object) string {
	ref := cluster.RefOf(obj)
	chain := d.matches.controllers(obj)
	from := ""
	subject := phrase.Short(ref)
	if managers := cluster.ManagedBy(d.state, obj); len(managers) > 0 {
		from = ", from " + phrase.And(managers)
		subject += from + ","
	}
	var sources string
	// A revision or a run has its controller's template, which goes without saying. Who will apply -f is not known.
	if cluster.SpecOf(d.state.Controller(obj)).Makes == nil && !d.manifests.applies(ref) {
		sources = d.matches.writers.Of(obj).Sources()
	}
	pod, isPod := obj.(*corev1.Pod)
	switch fate := d.owners.controllerFate(obj); {
	case isPod && cluster.Static(pod):
		return "A static pod: the kubelet of " + pod.Spec.NodeName + " runs it from a file. " +
			"Deleting it here does not stop it."
	case fate != "":
		return fmt.Sprintf("Its controller, %s, %s.", phrase.Short(d.state.ControllerRef(obj)), fate)
	case len(chain) > 0 && isPod:
		return fmt.Sprintf("Owned by %s%s. %s", phrase.Short(chain[len(chain)-1]), from, d.ifDeleted(pod, chain[0]))
	case len(chain) > 0 && sources != "":
		return fmt.Sprintf("Owned by %s%s. It %s, and %s.", phrase.Short(chain[len(chain)-1]), from, d.reach(ref), sources)
	case len(chain) > 0:
		return fmt.Sprintf("Owned by %s%s. It %s.", phrase.Short(chain[len(chain)-1]), from, d.reach(ref))
	case len(d.matches.adopters[ref]) > 0 && isPod:
		return subject + " has no controller. " +
			phrase.Or(phrase.Shorts(lists.First(d.matches.adopters[ref], 3))) + " will adopt it."
	case isPod:
		return subject + " has no controller. If you delete it, nothing replaces it."
	case sources != "" && cluster.SpecOf(obj).Template != nil:
		return fmt.Sprintf("%s %s. It %s.", phrase.Short(ref), sources, d.reach(ref))
	case sources != "":
		return fmt.Sprintf("%s %s. It %s.", subject, sources, d.reach(ref))
	case slices.Contains(consumerKinds, cluster.KindOf(obj)) || isMonitor(obj):
		return subject + " " + d.reach(ref) + "."
	}
	return subject + " " + d.reach(ref) + ". Nothing controls it."
}

func (d describer) ifDeleted(pod *corev1.Pod, controller report.Ref) string {
	switch own := d.matches.selectorOf[controller]; {
	case len(d.matches.adopters[cluster.RefOf(pod)]) > 0:
		return "It is adopted, not made from the template."
	case own == nil || !own.is(controllerKinds...):
		return "It is up to " + phrase.Short(controller) + " to replace a deleted pod."
	case cluster.Finished(pod):
		return "The pod has finished."
	case pod.DeletionTimestamp != nil:
		return "The pod is being deleted."
	case !makesPods(own.object):
		return "If you delete the pod, it is not replaced: " + phrase.Short(controller) + " makes no more."
	case own.is(cluster.Job):
		return "If you delete the pod, the Job counts a failure, and retries if its limits allow."
	}
	return "If you delete the pod, it is replaced."
}

// reach says how many pods an object owns and selects.
func (d describer) reach(ref report.Ref) string {
	owned := len(podsOf(d.matches.under[ref]))
	own := d.matches.selectorOf[ref]
	owns := "owns " + phrase.Count(owned, "pod")
	obj := d.state.Get(ref)
	switch {
	case !d.state.Knows(cluster.Pod, d.matches.namespace):
		return "may have pods, but those could not be read"
	case isMonitor(obj):
		return d.monitorReach(obj.(*crd.Monitor))
	case own == nil && owned == 0 && cluster.SpecOf(obj).Template == nil:
		return d.reachWithoutSelector(obj)
	case ref.Namespace == "":
		return owns + " in namespace " + d.matches.namespace
	case own == nil:
	case own.is(cluster.Service) && selectors.None(own.selector):
		return "selects no pods, because it is an ExternalName or its endpoints are set by others"
	case own.is(consumerKinds...):
		pods := podsOf(own.sets)
		selects := "selects " + phrase.Count(len(pods), "pod") + ofWorkloads(d.matches.workloads.Shares(pods))
		if service, isService := own.object.(*corev1.Service); isService {
			return selects + phrase.Prefixed(", but ", diagnose.UnknownPorts(service, pods))
		}
		return selects
	case len(podsOf(own.sets)) > owned:
		return fmt.Sprintf("%s and selects %d more", owns, len(podsOf(own.sets))-owned)
	}
	return owns
}

func ofWorkloads(shares []workload.Share) string {
	switch {
	case len(shares) > 1:
		return fmt.Sprintf(" of %d workloads", len(shares))
	case len(shares) == 1 && !cluster.Pod.Is(shares[0].Workload):
		return " of " + phrase.Short(shares[0].Workload)
	}
	return ""
}

func isMonitor(obj cluster.Object) bool {
	_, is := obj.(*crd.Monitor)
	return is
}

// reachWithoutSelector is for an object that owns no pod, and has no selector that is read.
func (d describer) reachWithoutSelector(obj cluster.Object) string {
	ref := cluster.RefOf(obj)
	switch {
	case cluster.Namespace.Is(ref) && ref.Name == d.matches.namespace:
		return "holds " + phrase.Count(len(d.state.Pods.In(ref.Name)), "pod")
	case cluster.PersistentVolumeClaim.Is(ref):
		return "is used by " + cmp.Or(few(deletion.UsersOf(d.state, obj)), "no pod")
	case cluster.ScaledObject.Is(ref):
		for _, autoscaler := range d.state.PodAutoscalers(ref.Namespace) {
			if autoscaler.Ref() == ref {
				return fmt.Sprintf("scales %s (%s)", phrase.Short(autoscaler.Target), writers.Bounds(autoscaler))
			}
		}
	case !strings.Contains(ref.Group, ".") || cluster.KindNamed(cluster.GroupKind(ref)) != nil:
		return "is of a kind that selects no pods"
	}
	return "is of a kind whose selector is not known, so it may select pods"
}
