package saved

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestTargetsAreWrittenAsInKubectl(t *testing.T) {
	types := typesIn(shop(t))
	for args, want := range map[string]string{
		"web":                              "[Pod/ns/web]",
		"web api":                          "[Pod/ns/web Pod/ns/api]",
		"po/a Pods/a no/n1":                "[Pod/ns/a Node/n1]",
		"deploy a b":                       "[Deployment.apps/ns/a Deployment.apps/ns/b]",
		"svc,rs a":                         "[Service/ns/a ReplicaSet.apps/ns/a]",
		"cronjobs.batch/a":                 "[CronJob.batch/ns/a]",
		"deployments.v1.apps/a pods.v1./b": "[Deployment.apps/ns/a Pod/ns/b]",
		"netpol.networking/a":              "[NetworkPolicy.networking.k8s.io/ns/a]",
		"stacks.example.com storefront":    "[Stack.example.com/storefront]",
		"services.serving.knative.dev/a":   "no such type in the saved cluster",
		"deploymnet/ns/a":                  "did you mean deployment?",
		"shop/web":                         "[Pod/shop/web]",
		"deploy shop/web":                  "[Deployment.apps/shop/web]",
		"shop/web api":                     "in namespaces shop and ns",
		"node/shop/n1":                     "is not a target",
		"pods":                             "pods is a type",
		"pod/shop/web":                     "[Pod/shop/web]",
		"pod/":                             "is not a target",
	} {
		targets, err := source.ParseTargets(strings.Fields(args), "ns", types)
		if got := fmt.Sprint(targets, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestNotFoundOffersAWayOn(t *testing.T) {
	state := shop(t)
	state.Coverage[cluster.Event] = cluster.Coverage{Whole: true}
	state.Coverage[cluster.Job] = cluster.Coverage{Problem: "forbidden"}
	for target, want := range map[report.Ref]string{
		cluster.Pod.Ref("default", "web-a"):  "pod/web-a was not found in namespace default; try -n shop",
		cluster.Pod.Ref("default", "stary1"): "pod/stary1 was not found in namespace default; if it was deleted, no event says why, or the event has expired",
		cluster.Pod.Ref("default", "strey"):  "pod/strey was not found in namespace default; did you mean pod/stray?",
		cluster.Pod.Ref("shop", "we"):        "pod/we was not found in namespace shop; did you mean pod/web-a?",
		cluster.Job.Ref("shop", "export"):    "job/export was not found in namespace shop (jobs: forbidden)",
	} {
		if got := source.NotFound(state, target).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
