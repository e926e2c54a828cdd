package diagnose

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var policyRefusal = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)' with binding '([^']+)'`)

// followReport is for a refusal that is known only from the controller's report.
func (n NotCreated) followReport(ctx context.Context, w *Workload) refusalAdvice {
	reason := n.Refusal.Reason
	if name, unanswered := cluster.WebhookIn(reason); name != "" {
		return n.followWebhook(ctx, w, name, unanswered)
	}
	if found := policyRefusal.FindStringSubmatch(reason); found != nil {
		policy := report.Ref{Group: admissionregistrationv1.GroupName, Kind: "ValidatingAdmissionPolicy", Name: found[1]}
		return refusalAdvice{
			remedy:  "Change the pod template as the policy asks, or have binding " + found[2] + " leave these pods out.",
			objects: []report.Ref{policy}, look: w.exam.Shell.On("describe", policy),
		}
	}
	return refusalAdvice{
		remedy: "Change the pod template as the refusal asks. The controller tries again by itself.",
		look:   w.exam.Shell.On("describe", cluster.RefOf(n.Refusal.Maker)),
	}
}

func (n NotCreated) followWebhook(ctx context.Context, w *Workload, name string, unanswered bool) refusalAdvice {
	e := w.exam
	hooks := e.State.WebhooksNamed(name)
	if unanswered {
		hooks = lists.Except(hooks, func(hook cluster.Webhook) bool { return hook.FailsOpen })
	}
	if len(hooks) == 0 {
		return unknownWebhook(e, name)
	}
	hook := hooks[0]
	advice := refusalAdvice{
		source:  "That webhook belongs to " + phrase.Short(hook.Configuration) + ".",
		brief:   "the webhook is in " + phrase.Short(hook.Configuration),
		remedy:  "Change the pod template as the webhook asks, or have its namespaceSelector or objectSelector leave these pods out.",
		objects: []report.Ref{hook.Configuration}, look: e.Shell.On("describe", hook.Configuration),
	}
	if !unanswered {
		return advice
	}
	backend := n.backendOf(w, hook)
	advice.source += " " + backend.words
	advice.remedy = backend.remedy
	if backend.exists {
		advice.objects = append(advice.objects, hook.Service)
		advice.look = e.Shell.Ask("why", hook.Service)
	}
	if !backend.staysDown {
		return advice
	}
	var patches action.Sequence
	for _, each := range hooks {
		patch := fmt.Sprintf(`{"webhooks":[{"name":%s,"failurePolicy":"Ignore"}]}`, kubectl.JSON(name))
		patches = append(patches, action.Patch{Object: each.Configuration, Type: types.StrategicMergePatchType, Patch: patch})
	}
	if fix, works := n.try(ctx, w, n.andRetry(w, patches)); works {
		advice.remedy += " Until then, set its failurePolicy to Ignore. While it is down, pods are then created " +
			"without its checks and changes."
		advice.fix = fix
	}
	return advice
}

func unknownWebhook(e *Examiner, name string) refusalAdvice {
	advice := refusalAdvice{
		source: "No webhook configuration has a webhook of that name now.",
		remedy: "If it has just been removed, wait: the controller tries again, at most 17 minutes later.",
	}
	for _, kind := range cluster.WebhookKinds {
		if !e.State.Knows(kind, "") {
			e.Gaps = lists.Distinct(e.Gaps, []report.Gap{e.State.GapIn(kind)})
			advice = refusalAdvice{
				remedy: "Find the configuration that has the webhook " + name + ", and see what it asks for and whether it runs.",
				look:   e.Shell.Command("", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations"),
			}
		}
	}
	return advice
}

// webhookBackend is how the server of a webhook that does not answer is doing.
type webhookBackend struct {
	words, remedy string
	// exists is set if it has a Service to ask about, and staysDown if that cannot come back while the webhook refuses.
	exists, staysDown bool
}

func (n NotCreated) backendOf(w *Workload, hook cluster.Webhook) webhookBackend {
	e := w.exam
	name := phrase.ShortFrom(w.Ref.Namespace, hook.Service)
	service := e.State.Services.Get(hook.Service.Namespace, hook.Service.Name)
	switch {
	case hook.Service == report.Ref{}:
		return webhookBackend{words: "It is called by URL.", remedy: "Check that its server runs, and that the API server can reach it."}
	case service == nil && e.State.Knows(cluster.Service, hook.Service.Namespace):
		return webhookBackend{
			words: "Its Service, " + name + ", does not exist.", staysDown: true,
			remedy: "Install its server again. If that is no longer wanted, delete the configuration.",
		}
	case service == nil || !e.State.Knows(cluster.Pod, service.Namespace):
		return webhookBackend{words: "The state of its Service, " + name + ", is not known.", remedy: "Ask about that Service.", exists: true}
	}
	serving := e.Services.Endpoints()
	if slices.ContainsFunc(serving.Backends(service), func(b endpoints.Backend) bool { return b.Serves(service) }) {
		return webhookBackend{
			words: "Its Service, " + name + ", has a ready pod now.", exists: true,
			remedy: "If it has just come back, wait: the controller tries again. Otherwise check its certificate, and that the API server can reach its port.",
		}
	}
	backend := webhookBackend{words: "Its Service, " + name + ", is down", remedy: "Bring that Service back.", exists: true}
	if circle := n.circleThrough(w, service); circle != "" {
		backend.words += ", and needs the same pods that it refuses: " + circle
		backend.remedy = "Have its namespaceSelector or objectSelector leave these pods out."
		backend.staysDown = true
	}
	backend.words += "."
	return backend
}

// circleThrough says how a webhook's Service waits for the refused pods, or returns "".
func (n NotCreated) circleThrough(w *Workload, service *corev1.Service) string {
	e := w.exam
	if service.Namespace == w.Ref.Namespace && selectors.Of(service).Matches(labels.Set(n.Refusal.Pod.Labels)) {
		return "they are its own pods"
	}
	pods := lists.Filter(e.Services.Endpoints().Selectors().Pods(service), cluster.Active)
	for node := range e.State.Nodes.All() {
		if !Unfit(node) {
			continue
		}
		heldUp := func(pod *corev1.Pod) bool { return cluster.Waiting(pod) || pod.Spec.NodeName == node.Name }
		agent := awaitedAgent(e.State, node)
		if agent != nil && cluster.RefOf(agent) == w.Ref && slices.ContainsFunc(pods, heldUp) {
			return node.Name + " can run its pods only once " + phrase.Short(w.Ref) + " runs there"
		}
	}
	return ""
}
