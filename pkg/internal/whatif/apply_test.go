package whatif_test

import (
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

func TestOnlyAChangedManifestStartsARollout(t *testing.T) {
	manifest := strings.Replace(app("Deployment", "web", "", "1", "nodeSelector: {kubernetes.io/hostname: a1}"), "image: app", "image: app, env: [{name: MODE, value: fast}]", 1)
	w := running(t, nodes("a1")+manifest)
	for changed, want := range map[string]int{
		manifest: 1,
		strings.Replace(manifest, "fast", "slow", 1):                                   2,
		strings.Replace(manifest, "nodeSelector: {kubernetes.io/hostname: a1}", "", 1): 2,
	} {
		fork := w.Fork()
		apply(t, fork, changed)
		if got := fork.State().ReplicaSets.Len(); got != want {
			t.Errorf("%d ReplicaSets, want %d, after %s", got, want, changed)
		}
	}
}

func TestApplyKeepsReplicasThatTheManifestNeverSet(t *testing.T) {
	w := running(t, nodes("a1")+app("Deployment", "web", "", "1", ""))
	check(t, w.Scale(web, 3))
	apply(t, w, app("Deployment", "web", "", "500m", ""))
	wantLayout(t, w, "web", "a1=3")
}

func TestAutoscalerBringsAnAppliedWorkloadWithinItsBounds(t *testing.T) {
	w := running(t, nodes("a1"))
	apply(t, w, app("Deployment", "web", "", "1", "")+object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
		"spec: {minReplicas: 3, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"))
	wantLayout(t, w, "web", "a1=3")
}

func TestContainersStartInFileOrder(t *testing.T) {
	w := running(t, nodes("a1"))
	apply(t, w, app("StatefulSet", "web", "replicas: 2", "1", "")+webService+app("Deployment", "late", "", "1", ""))
	created := w.State().Services.Get("default", "web").CreationTimestamp
	for pod := range w.State().Pods.All() {
		if early := pod.Status.ContainerStatuses[0].State.Running.StartedAt.Before(&created); early != (pod.Labels["app"] == "web") {
			t.Errorf("%s started before the Service: %t", pod.Name, early)
		}
	}
}

func TestNewImmediateClaimIsProvisionedWithAGap(t *testing.T) {
	claim := func(class string) string {
		return app("Deployment", "web", "", "1", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]") +
			object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: "+class+", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	}
	w := running(t, nodes("a1")+object("storage.k8s.io/v1", "StorageClass", "fast", "provisioner: disk.example.com"))
	misspelt := w.Fork()
	apply(t, w, claim("fast"))
	wantLayout(t, w, "web", "a1=1")
	wantIn(t, w.Gaps(), "class fast provisions immediately")
	apply(t, misspelt, claim("fsat"))
	wantLayout(t, misspelt, "web", "waiting=1")
}

func TestInvalidManifestsAreNamed(t *testing.T) {
	w := running(t, app("Deployment", "web", "", "1", ""))
	for manifest, want := range map[string]string{
		app("Deployment", "new", "", "1", "tolerations: [{key: a, effect: Noschedule}]"):                                                                  "did you mean NoSchedule?",
		app("Deployment", "web", "", "1", "tolerations: [{key: a, operator: Equals}]"):                                                                    "did you mean Equal?",
		app("Deployment", "Big", "", "1", ""):                                                                                                             `stdin:2: Deployment Big: metadata.name: Invalid value "Big"`,
		app("Deployment", "new", "replicas: -1", "1", ""):                                                                                                 "spec.replicas: Invalid value -1",
		strings.Replace(app("Deployment", "web", "", "1", ""), "app: web", "app: www", 2):                                                                 "spec.selector: Invalid value: field is immutable",
		strings.Replace(app("Deployment", "web", "", "1", ""), "image: app", "image: app, volumeMounts: [{name: conf, mountPath: /c}]", 1):                `Not found "conf"`,
		strings.Replace(lonePod, "name: lone", "name: lone, annotations: {scheduler.alpha.kubernetes.io/affinity: x}", 1):                                 "use spec.affinity",
		strings.Replace(lonePod, "spec: {", "spec: {priorityClassName: gone, ", 1):                                                                        "no PriorityClass with name gone",
		object("v1", "Service", "web", "spec: {type: Nodeport, ports: [{port: 80}]}"):                                                                     "did you mean NodePort?",
		object("policy/v1", "PodDisruptionBudget", "web", "spec: {minAvailable: 1, selector: {matchExpressions: [{key: a, operator: Is, values: [b]}]}}"): "did you mean In?",
	} {
		_, err := w.Fork().Apply(t.Context(), manifests(t, manifest))
		wantIn(t, err, want)
	}
}

func TestStorePassesOnRefusedSelectorsAndRunsNoController(t *testing.T) {
	state := running(t, app("StatefulSet", "db", "replicas: 0", "1", "")).State().Clone()
	applied := must(whatif.Store(t.Context(), state, manifests(t,
		strings.ReplaceAll(app("StatefulSet", "db", "", "1", ""), "app: db", "app: store")+app("Deployment", "web", "", "1", ""))))(t)
	wantIn(t, applied[0].Refusals, "immutable")
	if state.Get(cluster.RefOf(applied[0].Object)) != applied[0].Previous || state.Get(web) == nil || state.Pods.Len() > 0 {
		t.Error("the State must hold what was accepted, and nothing else")
	}
}
