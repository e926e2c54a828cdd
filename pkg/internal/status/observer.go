package status

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Observer reads one State. Like a workload.Index, it does not see later changes.
type Observer struct {
	state *cluster.State
	index *workload.Index
	// These are worked out once for each owner, which may have thousands of evicted pods.
	replicas  lists.Cache[report.Ref, workload.Replicas]
	replaced  lists.Cache[report.Ref, sets.Set[string]]
	idleJob   lists.Cache[report.Ref, time.Time]
	latestJob lists.Cache[report.Ref, time.Time]
	// refusals holds, by namespace and name, the last event in which a CronJob could not create its Job.
	refusals lists.Cache[string, map[string]*corev1.Event]
}

// NewObserver returns an observer of state, in constant time.
func NewObserver(state *cluster.State, index *workload.Index) *Observer {
	return &Observer{state: state, index: index}
}

// Observation is what the cluster reports of one object. It is the zero value for one that is healthy.
type Observation struct {
	// Symptom has no Reason if there is none, and neither has Passing.
	Symptom report.Symptom
	Passing report.Cause
}

// Troubled reports whether there is a symptom.
func (o Observation) Troubled() bool { return o.Symptom.Reason != "" }

func troubled(obj cluster.Object, reason report.Reason, since time.Time, message string) Observation {
	symptom := report.Symptom{Object: cluster.RefOf(obj), Reason: reason, Message: message}
	symptom.Since = metav1.NewTime(since).Rfc3339Copy()
	return Observation{Symptom: symptom}
}

func passing(reason report.Reason, subject string) Observation {
	return Observation{Passing: reason.Of(subject)}
}

// quote joins a reason and its message as kubectl does, and leaves the full stop to the sentence around it.
func quote(reason, message string) string {
	message = strings.TrimSuffix(strings.TrimSpace(message), ".")
	if reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}

// Service reads whether a Service that should have endpoints has no ready one.
func (o *Observer) Service(service *corev1.Service, all *endpoints.Endpoints) Observation {
	unready := 0
	for _, slice := range all.Slices(service) {
		for _, endpoint := range slice.Endpoints {
			switch {
			case ptr.Deref(endpoint.Conditions.Ready, true) && !o.state.Unreachable(ptr.Deref(endpoint.NodeName, "")):
				return Observation{}
			case !ptr.Deref(endpoint.Conditions.Terminating, false):
				unready++
			}
		}
	}
	if unready > 0 || o.state.Knows(cluster.Pod, service.Namespace) && len(all.Down(service)) > 0 {
		return troubled(service, report.ReasonNoEndpoints, time.Time{}, "")
	}
	// The API server has answered, whatever it has published of itself.
	if service.Namespace == metav1.NamespaceDefault && service.Name == "kubernetes" {
		return Observation{}
	}
	onlySlicesTell := !o.state.Knows(cluster.Pod, service.Namespace) && len(all.Slices(service)) > 0
	if onlySlicesTell || all.Unserved(service) {
		return passing(report.ReasonEmpty, "")
	}
	return Observation{}
}
