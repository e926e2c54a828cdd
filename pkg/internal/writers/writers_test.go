package writers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/clustertest"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/writers"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	ownsReplicas = `"f:replicas": {}`
	ownsName     = `"f:template": {"f:spec": {"f:containers": {'k:{"name":"c"}': {"f:name": {}}}}}`
	ownsImage    = `"f:template": {"f:spec": {"f:containers": {'k:{"name":"c"}': {"f:image": {}}}}}`
	ownsBoth     = `"f:template": {"f:spec": {"f:containers": {'k:{"name":"c"}': {"f:name": {}, "f:image": {}}}}}`

	release = `labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: default}, `
	hpa     = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: web,
	  spec: {minReplicas: 3, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
)

func entry(manager, operation string, fields ...string) string {
	return fmt.Sprintf(`{manager: %s, operation: %s, apiVersion: apps/v1, fieldsV1: {"f:spec": {%s}}}`, manager, operation, strings.Join(fields, ", "))
}

func web(replicas int, marks string, entries ...string) string {
	return fmt.Sprintf(`{kind: Deployment, spec: {replicas: %d}, template: {containers: [{name: c, image: "web:2"}]},
	  metadata: {name: web, %smanagedFields: [%s]}}`, replicas, marks, strings.Join(entries, ", "))
}

func scaledObject(annotations string) string {
	return "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web, annotations: {" + annotations + "}, spec: {scaleTargetRef: {name: web}}}"
}

func TestConflicts(t *testing.T) {
	helm := entry("helm", "Update", ownsReplicas, ownsBoth)
	for _, tc := range []struct {
		name    string
		objects []string
		// want is a part of the one conflict's message, or "" for none.
		want string
	}{
		{"Helm owns the replicas under an autoscaler", []string{web(4, release, helm), hpa}, "Helm release shop sets 4, and hpa/web scales from 3 to 5"},
		{"Helm also owns a default", []string{web(1, release, helm), hpa}, ""},
		{"server-side apply does not", []string{web(1, "", entry("kubectl", "Apply", ownsReplicas, ownsBoth)), hpa}, "sets 1, and hpa/web keeps at least 3"},
		{"zero turns the autoscaler off", []string{web(0, release, helm), hpa}, ""},
		{"but not KEDA", []string{web(0, release, helm), scaledObject("")}, "scales from 0 to 100"},
		{"unless that is paused", []string{web(4, release, helm), scaledObject(`autoscaling.keda.sh/paused: "true"`)}, ""},
		{"a creation is not repeated", []string{web(4, "", entry("kubectl-create", "Update", ownsReplicas, ownsBoth)), hpa}, ""},
		{"KEDA beside an autoscaler", []string{web(4, ""), hpa, scaledObject("")}, "two autoscalers on one workload both stop"},
		{"an image is taken from Helm", []string{web(2, release, entry("helm", "Update", ownsName), entry("kubectl-set", "Update", ownsImage))},
			"Helm release shop sets its own, and kubectl set has set web:2"},
		{"an operator puts the replicas back", []string{hpa, "{kind: Shop, apiVersion: example.com/v1, name: shop, namespace: default}",
			web(2, "ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: shop, controller: true}], ", entry("manager", "Update", ownsReplicas, ownsBoth))},
			"shop.example.com/shop sets 2"},
	} {
		state := clustertest.State(t, tc.objects...)
		conflicts := writers.NewIndex(state, "default").Of(state.Deployments.Get("default", "web")).Conflicts()
		got := strings.Join(lists.Map(conflicts, func(f report.Finding) string { return f.Message }), "\n")
		if !strings.Contains(got, tc.want) || len(conflicts) != min(len(tc.want), 1) {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
