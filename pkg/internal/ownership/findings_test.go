package ownership_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

type list = []string

type auditCase struct {
	name     string
	objects  list
	want     list
	mentions list
}

func audit(t *testing.T, cases []auditCase) {
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			answer := ask(parse(t, tc.objects...))
			if diff := cmp.Diff(tc.want, verdicts(t, answer)); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
			if len(answer.Gaps) > 0 {
				t.Errorf("gaps in a cluster that is known in full: %v", answer.Gaps)
			}
			expectMentions(t, answer, tc.mentions...)
		})
	}
}

const (
	rollout  = "Rollout.example.com"
	complete = "conditions: [{type: Complete, status: 'True'}]"
)

var web = deployment("web", "app: web", "app: web, tier: front")

func revision(owner, name, labels string) string {
	labels += ", rollouts-pod-template-hash: " + name
	return controller("ReplicaSet", name, labels, labels, controlledBy(rollout, owner))
}

func TestSelectorOverlap(t *testing.T) {
	audit(t, []auditCase{
		{name: "selectors that could overlap but share no pod", objects: list{web, deployment("api", "role: api", "role: api")}},
		{name: "two Deployments are named once, without their ReplicaSets",
			objects: list{web, deployment("mail", "app: web", "app: web")},
			want:    list{"SelectorOverlap deploy/mail"}, mentions: list{"deploy/mail and deploy/web select", "match pods with app=web: 1 pod of deploy/mail and 1 pod of deploy/web"}},
		{name: "a template is enough",
			objects: list{web, withSpec("replicas: 0", controller("StatefulSet", "db", "tier: front", "tier: front"))},
			want:    list{"SelectorOverlap deploy/web"}, mentions: list{"app=web,tier=front"}},
		{name: "an old ReplicaSet's template is not", objects: list{
			web, deployment("legacy", "era: old", "era: old"),
			withSpec("replicas: 0", controller("ReplicaSet", "web-old", "app: web, pod-template-hash: old", "app: web, era: old, pod-template-hash: old", controlledBy("Deployment", "web")))}},
		{name: "an adopted ReplicaSet without a hash is still a revision", objects: list{
			web, withSpec("replicas: 0", controller("ReplicaSet", "first", "app: web", "app: web", controlledBy("Deployment", "web")))}},
		{name: "a running Job", objects: list{web, job("migrate", "app: web")},
			want: list{"SelectorOverlap deploy/web"}, mentions: list{"next run of job/migrate"}},
		{name: "a finished Job", objects: list{web, withStatus(complete, job("migrate", "app: web"))}},
		{name: "a controller that is being deleted", objects: list{web, controller("DaemonSet", "old", "app: web", "app: web", deleting)}},
		{name: "revisions of a Rollout", objects: list{
			custom(rollout, "shop"), revision("shop", "r1", "app: shop"), revision("shop", "r2", "app: shop")}},
	})
}

func TestAdoptionOfOrphansThatExist(t *testing.T) {
	replicaSet := controller("ReplicaSet", "pool", "app: a", "app: a")
	statefulSet := controller("StatefulSet", "db", "app: a", "app: a")
	audit(t, []auditCase{
		{name: "a ReplicaSet deletes the surplus", objects: list{replicaSet, pod("own", "app: a", controlledBy("ReplicaSet", "pool")), pod("x", "app: a")},
			want: list{"WouldAdopt pod/x"}, mentions: list{"2 pods for 1 replica and deletes 1"}},
		{name: "a Deployment adopts no pod", objects: list{web, pod("x", "app: web")}, want: list{"Unowned pod/x"}},
		{name: "a Deployment adopts a ReplicaSet", objects: list{controller("Deployment", "d", "app: a", "app: a"), replicaSet},
			want: list{"WouldAdopt rs/pool"}},
		{name: "an orphaned ReplicaSet that nothing selects", objects: list{replicaSet, pod("own", "app: a", controlledBy("ReplicaSet", "pool"))}},
		{name: "a StatefulSet goes by name", objects: list{statefulSet, pod("db-7", "app: a"), pod("db-x", "app: a"), pod("db-a-1", "app: a")},
			want: list{"Unowned pod/db-a-1", "Unowned pod/db-x", "WouldAdopt pod/db-7"}},
		{name: "a race", objects: list{replicaSet, controller("DaemonSet", "agent", "k: v", "k: v"), pod("x", "app: a, k: v")},
			want: list{"AdoptionRace pod/x", "SelectorOverlap rs/pool"}},
		{name: "a terminating owner", objects: list{controller("ReplicaSet", "pool", "app: a", "app: a", deleting), pod("x", "app: a")},
			want: list{"Unowned pod/x"}},
		{name: "a terminating pod", objects: list{statefulSet, pod("db-0", "app: a", deleting)}, want: list{"Unowned pod/db-0"}},
		{name: "a ReplicaSet leaves a finished pod", objects: list{replicaSet, withStatus("phase: Succeeded", pod("x", "app: a"))},
			want: list{"Unowned pod/x"}},
		{name: "a Job that another controller runs",
			objects: list{withSpec("manualSelector: true, managedBy: example.com/queue", controller("Job", "j", "app: a", "app: a")), pod("x", "app: a")},
			want:    list{"Unowned pod/x"}},
		{name: "an owner that is no controller does not protect",
			objects: list{replicaSet, service("s", "app: a"), pod("x", "app: a", "ownerReferences: [{kind: Service, name: s}]")},
			want:    list{"WouldAdopt pod/x"}},
		{name: "a static pod", objects: list{pod("etcd", "", "annotations: {kubernetes.io/config.mirror: x}")}},
	})
}

func TestDanglingOwner(t *testing.T) {
	stale := "ownerReferences: [{kind: ReplicaSet, name: pool, uid: u1, controller: true}]"
	audit(t, []auditCase{
		{name: "gone, once for all its pods", objects: list{pod("x", "", stale), pod("z", "", stale)},
			want: list{"DanglingOwner pod/x"}, mentions: list{"rs/pool, the owner of pod/x and pod/z, is gone"}},
		{name: "re-created, and the new one does not adopt", objects: list{controller("ReplicaSet", "pool", "app: a", "app: a", "uid: u2"), pod("x", "app: a", stale)},
			want: list{"DanglingOwner pod/x"}, mentions: list{"re-created with another UID"}},
		{name: "in another namespace", objects: list{controller("ReplicaSet", "pool", "app: a", "app: a", "uid: u1", "namespace: other"), pod("x", "", stale)},
			want: list{"DanglingOwner pod/x"}, mentions: list{"is in namespace other"}},
		{name: "above a custom owner", objects: list{custom(rollout, "r", controlledBy("App.example.com", "a")), revision("r", "r1", "app: a")},
			want: list{"DanglingOwner rollout.example.com/r"}},
		{name: "a kind named like a shipped one", objects: list{
			custom("Service.serving.knative.dev", "fn"), deployment("fn", "app: fn", "app: fn", controlledBy("Service.serving.knative.dev", "fn"))}},
		{name: "a cycle", objects: list{
			custom("A.example.com", "a", controlledBy("B.example.com", "b")), custom("B.example.com", "b", controlledBy("A.example.com", "a")),
			pod("x", "", controlledBy("A.example.com", "a")), pod("self", "", controlledBy("Pod", "self"))}},
	})
}

func TestSelectsNothing(t *testing.T) {
	database := withSpec("replicas: 3", controller("StatefulSet", "db", "app: db", "app: db"))
	cronJob := "{kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: report}}}}}}}"
	audit(t, []auditCase{
		{name: "each kind", objects: list{web, service("s", "app: wbe, tier: front"), budget("b", "app: x"), policy("p", "app: x"), autoscaler("h", "StatefulSet", "web")},
			want:     list{"SelectsNothing hpa/h", "SelectsNothing netpol/p", "SelectsNothing pdb/b", "SelectsNothing svc/s"},
			mentions: list{"Closest is deploy/web, which has app=web", "apps/v1 Deployment named web"}},
		{name: "a budget without a selector", objects: list{web, "{kind: PodDisruptionBudget, metadata: {name: b}}"}, want: list{"SelectsNothing pdb/b"}},
		{name: "Services that need none", objects: list{service("manual", ""), withSpec("type: ExternalName", service("alias", "app: x"))}},
		{name: "a workload scaled to zero", objects: list{withSpec("replicas: 0", controller("Deployment", "d", "app: a", "app: a")), service("s", "app: a")}},
		{name: "a CronJob between runs", objects: list{cronJob, policy("p", "app: report"),
			"{kind: NetworkPolicy, metadata: {name: jobs}, spec: {podSelector: {matchExpressions: [{key: job-name, operator: Exists}]}}}"}},
		{name: "only an old ReplicaSet", objects: list{web, service("s", "app: web, v: one"),
			withSpec("replicas: 0", controller("ReplicaSet", "web-old", "app: web, v: one", "app: web, v: one", controlledBy("Deployment", "web")))},
			want: list{"SelectsNothing svc/s"}},
		{name: "a Rollout scaled to zero", objects: list{custom(rollout, "r"), withSpec("replicas: 0", revision("r", "r1", "app: a")), service("s", "app: a")}},
		{name: "a Rollout's old revision", objects: list{
			custom(rollout, "r"), withSpec("replicas: 0", revision("r", "r1", "app: a")), revision("r", "r2", "app: b"), service("s", "app: a")},
			want: list{"SelectsNothing svc/s"}},
		{name: "a StatefulSet's pods by name or index", objects: list{database, service("third", "statefulset.kubernetes.io/pod-name: db-2"),
			service("second", "app: db, apps.kubernetes.io/pod-index: '1'"), service("fourth", "statefulset.kubernetes.io/pod-name: db-3")},
			want: list{"SelectsNothing svc/fourth"}},
	})
}

func TestServiceSpansWorkloads(t *testing.T) {
	front := service("web", "tier: front")
	canary := deployment("canary", "app: canary", "app: canary, tier: front")
	audit(t, []auditCase{
		{name: "a canary", objects: list{front, withImage("reg:5000/app:1", web), withImage("reg:5000/app@sha256:abc", canary)}},
		{name: "another program", objects: list{front, withImage("reg:5000/app", web), withImage("reg:5000/mail", canary)},
			want: list{"ServiceSpansWorkloads svc/web"}, mentions: list{`kubectl patch svc/web -n default -p '{"spec":{"selector":{"app":"web"}}}'`}},
		{name: "the same program as a Job", objects: list{front, web, job("migrate", "tier: front")}, want: list{"ServiceSpansWorkloads svc/web"}},
		{name: "a pod that is not running", objects: list{front, web, withStatus("phase: Pending", pod("x", "tier: front"))}, want: list{"Unowned pod/x"}},
		{name: "two workloads of one operator", objects: list{front, custom("Cluster.example.com", "c"),
			deployment("a", "app: a", "app: a, tier: front", controlledBy("Cluster.example.com", "c")),
			withImage("other", deployment("b", "app: b", "app: b, tier: front", controlledBy("Cluster.example.com", "c")))}},
	})
}

func TestMultipleBudgets(t *testing.T) {
	audit(t, []auditCase{
		{name: "an empty selector is every pod", objects: list{web, deployment("api", "app: api", "app: api"), budget("all", ""), budget("web", "app: web")},
			want: list{"MultipleBudgets pdb/all"}, mentions: list{"Deleting it would leave deploy/api without a budget", "kubectl patch pdb/all"}},
		{name: "a workload without pods today would lose its budget too",
			objects: list{web, controller("StatefulSet", "db", "app: db", "app: db"), budget("all", ""), budget("web", "app: web")},
			want:    list{"MultipleBudgets pdb/all"}, mentions: list{"would leave sts/db without a budget"}},
		{name: "eviction ignores the budgets of a Pending pod",
			objects: list{withStatus("phase: Pending", pod("x", "app: a")), budget("all", ""), budget("a", "app: a")}, want: list{"Unowned pod/x"}},
	})
}

func TestAmbiguousAutoscaler(t *testing.T) {
	bulk := deployment("bulk", "app: web, lane: bulk", "app: web, lane: bulk")
	scaleWeb := autoscaler("web", "Deployment", "web")
	shop := documents(custom(rollout, "shop"), revision("shop", "r1", "app: shop"),
		pod("r1-a", "app: shop, rollouts-pod-template-hash: r1", controlledBy("ReplicaSet", "r1")), autoscaler("shop", rollout, "shop"))
	ambiguous := "conditions: [{type: ScalingActive, status: 'False', reason: AmbiguousSelector, message: shared}]"
	audit(t, []auditCase{
		{name: "one target twice", objects: list{web, scaleWeb, autoscaler("keda", "Deployment", "web")},
			want: list{"AmbiguousAutoscaler hpa/keda"}, mentions: list{"the same target"}},
		{name: "the wider selector alone", objects: list{web, bulk, scaleWeb},
			want: list{"SelectorOverlap deploy/bulk", "warning AmbiguousAutoscaler hpa/web"}},
		{name: "a target at zero switches its autoscaler off",
			objects: list{withSpec("replicas: 0", controller("Deployment", "web", "app: web", "app: web")), bulk, scaleWeb, autoscaler("bulk", "Deployment", "bulk")},
			want:    list{"SelectorOverlap deploy/bulk"}},
		{name: "a custom kind", objects: list{shop, web, scaleWeb}},
		{name: "a custom kind twice", objects: list{shop, autoscaler("again", rollout, "shop")}, want: list{"AmbiguousAutoscaler hpa/again"}},
		{name: "a custom kind's selector shows only in the status", objects: list{shop, web, withStatus(ambiguous, scaleWeb)},
			want: list{"AmbiguousAutoscaler hpa/web"}},
		{name: "a stale status", objects: list{web, withStatus(ambiguous, scaleWeb)}},
	})
}

func TestWhatWasNotReadIsAGapAndNoAlarm(t *testing.T) {
	front := service("front", "tier: front")
	for _, tc := range []struct {
		name    string
		objects list
		unread  *cluster.Kind
		gaps    list
	}{
		{"a Service without pods", list{front}, cluster.Pod, list{"pods"}},
		{"a Service without templates", list{front}, cluster.CronJob, list{"cronjobs", "services"}},
		{"an autoscaler's target", list{autoscaler("h", "Deployment", "web")}, cluster.Deployment, list{"deployments"}},
		{"a custom owner", list{revision("r", "r1", "app: a")}, nil, list{"rollouts"}},
		{"a ReplicaSet that is newer than its list", list{front, web, pod("x", "tier: front", controlledBy("ReplicaSet", "web-new"))}, nil, list{"replicasets"}},
		{"custom owners that may share one", list{front,
			pod("x", "tier: front", controlledBy("Shard.example.com", "a")), pod("z", "tier: front", controlledBy("Router.example.com", "b"))},
			nil, list{"shards", "routers"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			state := parse(t, tc.objects...)
			clear(state.Gone)
			delete(state.Coverage, tc.unread)
			answer := ask(state)
			var subjects list
			for _, gap := range answer.Gaps {
				subjects = append(subjects, gap.Subject)
			}
			if diff := cmp.Diff(tc.gaps, subjects); diff != "" || len(answer.Findings) > 0 {
				t.Errorf("findings %v; gaps (-want +got):\n%s", strings.Join(verdicts(t, answer), ", "), diff)
			}
			expectMentions(t, answer, "Cannot tell for sure")
		})
	}
}
