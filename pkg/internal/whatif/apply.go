package whatif

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Applied is what became of one manifest.
type Applied struct {
	// Object is the manifest merged into Previous, which is nil if the object is new.
	Object, Previous cluster.Object
	// Written is the manifest alone, neither defaulted nor pruned.
	Written cluster.Object
	// Source is the manifest's file and line.
	Source string
	// Refusals are the API server's objections to a selector. With any, Object is not in the State.
	Refusals field.ErrorList
	// Conflicts are the fields of other managers, over which the tool stops unless it is told to force them.
	Conflicts []string
	// PodLabels are those of a custom kind's pod template, of which the State holds nothing.
	PodLabels map[string]string
}

// application is when a manifest was applied, and what a dry run injected into its pod or why it refused it.
type application struct {
	at        time.Time
	injection *admission.Injection
	refusal   string
}

// Store puts manifests in a State as the API server would, one a second from its time on. No controller
// runs. It goes on after a refused selector, but after nothing else that the server refuses.
func Store(ctx context.Context, state *cluster.State, manifests []cluster.Manifest) ([]Applied, error) {
	var all []Applied
	for i, manifest := range manifests {
		at := state.Now.Add(time.Duration(i+1) * time.Second)
		applied, err := resolve(ctx, state, manifest, "manifest-"+strconv.Itoa(i), at)
		if err != nil {
			return nil, invalid(manifest, err)
		}
		if len(applied.Refusals) == 0 {
			state.Put(applied.Object)
		}
		all = append(all, applied)
	}
	return all, nil
}

func invalid(manifest cluster.Manifest, err error) error {
	ref := cluster.RefOf(manifest.Object)
	return fmt.Errorf("%s: %s %s: %w", manifest.Position, ref.Kind, ref.Name, err)
}

// Apply does what the tool that deploys them would, one manifest a second, and fails on any that the server would refuse.
func (w *World) Apply(ctx context.Context, manifests []cluster.Manifest) ([]Applied, error) {
	var all []Applied
	w.State().Sources = maps.Clone(w.State().Sources) // forks share it
	for _, manifest := range manifests {
		w.store.serial++
		w.store.now = w.store.now.Add(time.Second)
		applied, err := resolve(ctx, w.State(), manifest, strconv.Itoa(w.store.serial), w.store.now)
		if err == nil && len(applied.Refusals) > 0 {
			err = explain(applied.Refusals)
		}
		if err == nil && applied.Previous == nil {
			// It is made anew, if it is there.
			w.api.delete(cluster.RefOf(applied.Object))
		}
		if err == nil {
			err = w.api.admit(ctx, manifest, &applied)
		}
		if err != nil {
			return nil, invalid(manifest, err)
		}
		w.api.update(applied.Previous, applied.Object)
		w.api.noteServer(ctx, manifest, applied.Object)
		all = append(all, applied)
	}
	if err := w.autoscaleAfter(ctx, all); err != nil {
		return nil, err
	}
	for _, applied := range all {
		// A pod waits for the claim templates that follow it.
		pod, isPod := w.State().Get(cluster.RefOf(applied.Object)).(*corev1.Pod)
		if isPod && simulated(pod) && len(pod.Status.ResourceClaimStatuses) == 0 {
			claiming := *pod
			w.pods.claims.createFor(&claiming)
			w.store.put(&claiming)
		}
	}
	return all, nil
}

// admit lets a new pod or claim pass admission, which a workload's pods do when its controller makes them.
func (a apiServer) admit(ctx context.Context, manifest cluster.Manifest, applied *Applied) error {
	a.assumeNamespace(applied.Object.GetNamespace())
	if applied.Previous != nil {
		return nil
	}
	if pod, isPod := applied.Object.(*corev1.Pod); isPod && (manifest.Server == nil || manifest.Server.Object == nil) {
		admitted, err := admission.Admit(ctx, a.store.state, pod)
		if err != nil {
			return fmt.Errorf("the API server would refuse it: %w", err)
		}
		applied.Object = admitted
	}
	if err := admission.CheckLimits(a.store.state, applied.Object); err != nil {
		return fmt.Errorf("the API server would refuse it: %w", err)
	}
	quotas, err := admission.Charge(a.store.state, applied.Object)
	if err != nil {
		return fmt.Errorf("the API server would refuse it: %w", err)
	}
	if cluster.KindOf(applied.Object) != cluster.Pod {
		putAll(a.store, quotas)
	}
	return nil
}

// assumeNamespace makes a missing namespace, as `helm install --create-namespace` would.
func (a apiServer) assumeNamespace(name string) {
	if name == "" || !a.store.state.Knows(cluster.Namespace, "") || a.store.state.Namespaces.Get("", name) != nil {
		return
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	admission.Default(namespace)
	a.store.identify(namespace, a.store.now)
	a.update(nil, namespace)
	if len(a.store.state.Pods.In(name)) == 0 && name != metav1.NamespaceDefault {
		a.store.gap(cluster.Namespace.Resource, "%s does not exist; it is assumed to be created first", name)
	}
}

// noteServer keeps what a dry run showed of a workload's pods, or says that nothing did.
func (a apiServer) noteServer(ctx context.Context, manifest cluster.Manifest, obj cluster.Object) {
	ref := cluster.RefOf(obj)
	server := manifest.Server
	template, _ := cluster.Template(obj)
	noted := application{at: a.store.now}
	switch {
	case manifest.PodLabels != nil && template == nil:
		a.store.gap(report.GapManifests, "%s is of a custom kind, so its pods are not simulated", phrase.Short(ref))
	case template == nil && !cluster.Pod.Is(ref):
	case server == nil:
		a.store.gap(report.GapWebhooks, "not run on the manifests; --dry-run=server includes them")
	case server.Pod != nil:
		noted.injection = new(admission.InjectionShownBy(ctx, a.store.state, obj, server.Pod))
	case server.PodRefusal != nil && !inconclusive(a.store.state, ref, server.PodRefusal):
		noted.refusal = server.PodRefusal.Error()
	case server.PodRefusal != nil && admission.WantsDefaults(server.PodRefusal.Error()):
		noted.injection = &admission.Injection{Refused: true}
	case server.Refusal != nil || server.PodRefusal != nil:
		a.store.gap(report.GapWebhooks, "not run for %s: %v", phrase.Short(ref), cmp.Or(server.Refusal, server.PodRefusal))
	}
	a.store.applied[ref] = noted
}

// inconclusive reports whether a dry run's refusal may be due to the user's own rights, or to earlier
// manifests, which the server has not stored.
func inconclusive(state *cluster.State, ref report.Ref, refusal error) bool {
	return apierrors.IsNotFound(refusal) || admission.Modelled(state, ref.Namespace, refusal.Error()) ||
		!cluster.Pod.Is(ref) && strings.Contains(refusal.Error(), `cannot create resource "pods"`)
}
