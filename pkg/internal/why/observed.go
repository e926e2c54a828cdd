package why

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// observe puts into the report what the cluster itself says of the examined workloads, and of the Services and nodes
// in question. It comes after the rules, and reports the Services that they have left out.
func (a *answer) observe(workloads ...*diagnose.Workload) {
	if a.supposed() {
		return
	}
	o := &report.Observed{Unread: a.unread()}
	a.r.Observed = o
	for _, w := range workloads {
		o.Pods += len(w.Active())
		o.Ready += lists.Count(w.Pods, a.q.State.Serving)
		if !cluster.Pod.Is(w.Ref) {
			o.Workloads++
		}
		o.Symptoms = append(o.Symptoms, w.Symptoms...)
		o.Passing = append(o.Passing, w.Passing...)
	}
	a.observeServices(o)
	if a.exam.AllNodes {
		a.observeNodes(o)
	}
}

func (a *answer) observeServices(o *report.Observed) {
	explained := sets.New[report.Ref]()
	for _, finding := range a.r.Findings {
		if finding.Code == report.NoReadyEndpoints {
			explained.Insert(finding.Objects[0])
		}
	}
	scope := a.q.Scope
	everything := len(scope.Targets) == 0 && scope.Selector == nil
	for _, service := range a.q.State.Services.In(scope.Namespace) {
		ref := cluster.RefOf(service)
		if !everything && !explained.Has(ref) && !slices.Contains(scope.Targets, ref) {
			continue
		}
		o.Services++
		seen := a.exam.Observer.Service(service, a.exam.Services.Endpoints())
		if seen.Passing.Reason != "" && !explained.Has(ref) {
			o.Passing = append(o.Passing, report.Passing{Object: ref, Cause: seen.Passing})
		}
		if !seen.Troubled() {
			continue
		}
		o.Symptoms = append(o.Symptoms, seen.Symptom)
		if !explained.Has(ref) {
			a.find(a.exam.Services.Unexplained(service))
		}
	}
}

func (a *answer) observeNodes(o *report.Observed) {
	for _, node := range a.q.State.Nodes.In("") {
		o.Nodes++
		switch seen := a.exam.Observer.Node(node); {
		case seen.Troubled():
			o.Symptoms = append(o.Symptoms, seen.Symptom)
		case seen.Passing.Reason != "":
			o.Passing = append(o.Passing, report.Passing{Object: cluster.RefOf(node), Cause: seen.Passing})
		}
	}
}

// unread names the lists without which the absence of a symptom means nothing.
func (a *answer) unread() (resources []string) {
	scope := a.q.Scope
	var kinds []*cluster.Kind
	if len(scope.Targets) == 0 || !lists.Every(scope.Targets, cluster.Pod.Is) {
		kinds = append(kinds, cluster.Pod)
	}
	if len(scope.Targets) == 0 {
		kinds = append(kinds, cluster.Deployment, cluster.StatefulSet, cluster.DaemonSet, cluster.Job, cluster.Service)
	}
	if a.exam.AllNodes {
		kinds = append(kinds, cluster.Node)
	}
	for _, need := range cluster.Needs(scope.Namespace, kinds...) {
		if !a.q.State.Knows(need.Kind, need.Namespace) {
			resources = append(resources, need.Kind.Resource)
		}
	}
	return resources
}

// allClear is the headline of a triage that has found no pod or Service in trouble. It claims only what was checked.
func (a *answer) allClear() string {
	o := a.r.Observed
	where := a.where()
	notes := passingWords(a.q.Scope.Namespace, o.Passing)
	also := ""
	if notes != "" {
		also = " Also, " + notes + "."
	}
	switch {
	case slices.Contains(o.Unread, cluster.Pod.Resource) && o.Pods == 0:
		return fmt.Sprintf("The pods%s are not known%s.%s", where, byStatusAlone(a.r.Observed), also)
	case slices.Contains(o.Unread, cluster.Pod.Resource):
		return fmt.Sprintf("%s Not all pods%s could be read, so others may be in trouble.%s", readyWords(o, ""), where, also)
	case !o.Settled():
		return fmt.Sprintf("No fault is reported so far, but %s. %s", notes, readyWords(o, where))
	case o.Pods == 0 && notes != "":
		return fmt.Sprintf("No pod%s runs: %s.", where, notes)
	case o.Pods == 0:
		return phrase.Capital(a.noPods())
	case len(o.Unread) > 0:
		return fmt.Sprintf("%s The %s are not known, so that is no all-clear.%s", readyWords(o, where), phrase.Few(o.Unread), also)
	case len(o.Symptoms) > 0:
		return readyWords(o, where) + also
	}
	return readyWords(o, where) + checkedWords(o) + also
}

func (a *answer) where() string {
	scope := a.q.Scope
	switch where := phrase.Prefixed(" in namespace ", scope.Namespace); {
	case len(scope.Targets) > 0:
		return ""
	case scope.Selector != nil:
		return " with " + scope.Selector.String() + where
	default:
		return where
	}
}

func (a *answer) noPods() string {
	scope := a.q.Scope
	if len(scope.Targets) == 0 && scope.Namespace != "" && scope.Selector == nil && a.q.State.Pods.Len() > 0 {
		return "there are no pods" + a.where() + "; -A asks about every namespace."
	}
	return "there are no pods" + a.where() + "."
}

func byStatusAlone(observed *report.Observed) string {
	if n := observed.Workloads; n > 0 {
		return "; " + phrase.Agree(n, "the one workload reports", fmt.Sprintf("none of the %d workloads reports", n)) +
			phrase.Agree(n, " no", " any") + " trouble"
	}
	return ""
}

func readyWords(o *report.Observed, where string) string {
	switch {
	case o.Ready < o.Pods || o.Pods == 0:
		return fmt.Sprintf("%s%s %s ready.", phrase.Share(o.Ready, o.Pods, "pod"), where, phrase.Agree(o.Ready, "is", "are"))
	case o.Pods == 1:
		return "The only pod" + where + " is ready."
	}
	return fmt.Sprintf("All %d pods%s are ready.", o.Pods, where)
}

func checkedWords(o *report.Observed) string {
	var checked []string
	for _, kind := range []struct {
		count int
		noun  string
	}{{o.Workloads, "workload"}, {o.Services, "Service"}, {o.Nodes, "node"}} {
		if kind.count > 0 {
			checked = append(checked, phrase.Count(kind.count, kind.noun))
		}
	}
	if len(checked) == 0 {
		return ""
	}
	return " The cluster reports no trouble with " + phrase.And(checked) + "."
}
