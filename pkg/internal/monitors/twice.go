package monitors

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// repeat is some pods, of which several selections read the same port and path.
type repeat struct {
	scrape Scrape
	// ways are positions in the list of selections.
	ways []int
	pods []*corev1.Pod
}

// ScrapedTwice reports the pods that more than one of selections reads in the same way.
func ScrapedTwice(state *cluster.State, selections []Selection) []report.Finding {
	type target struct {
		pod    *corev1.Pod
		scrape Scrape
	}
	var targets []target
	ways := map[target][]int{}
	for i, selection := range selections {
		for _, pod := range selection.Pods {
			for _, scrape := range lists.Distinct(selection.Scrapes(pod)) {
				t := target{pod, scrape}
				ways[t] = append(ways[t], i)
				if len(ways[t]) == 2 && !scrape.Altered {
					targets = append(targets, t)
				}
			}
		}
	}
	var findings []report.Finding
	for _, alike := range lists.Group(targets, func(t target) string { return fmt.Sprint(ways[t]) }) {
		pods := lists.Map(alike, func(t target) *corev1.Pod { return t.pod })
		repeated := repeat{alike[0].scrape, ways[alike[0]], lists.Distinct(pods)}
		findings = append(findings, repeated.finding(state, selections))
	}
	return findings
}

// finding is the one constructor of ScrapedTwice.
func (r repeat) finding(state *cluster.State, selections []Selection) report.Finding {
	var monitors, services []report.Ref
	for _, i := range r.ways {
		monitors = lists.Distinct(monitors, []report.Ref{cluster.RefOf(selections[i].Monitor)})
		if service := selections[i].Service; service != nil {
			services = lists.Distinct(services, []report.Ref{cluster.RefOf(service)})
		}
	}
	namespace := r.pods[0].Namespace
	workloads := lists.Map(r.pods, func(pod *corev1.Pod) report.Ref { return state.RootOwner(pod) })
	workloads = lists.Distinct(workloads)
	times := "twice"
	if len(r.ways) > 2 {
		times = fmt.Sprintf("%d times", len(r.ways))
	}
	who := phrase.Short(cluster.RefOf(r.pods[0])) + " is"
	if len(r.pods) > 1 {
		who = fmt.Sprintf("%d pods of %s are", len(r.pods), phrase.Few(phrase.Shorts(workloads)))
	}
	summary := fmt.Sprintf("%s scraped %s.", who, times)
	names := phrase.Few(phrase.ShortsFrom(namespace, monitors))
	cause := fmt.Sprintf("%s each read %s on port %d. If one Prometheus uses these monitors, sums count each value more than once.",
		names, r.scrape.Path, r.scrape.Port)
	remedy := "Keep one of the monitors, or narrow a selector."
	if len(monitors) == 1 {
		cause = fmt.Sprintf("%s selects %s, which lead to the same port %d, so sums count each value more than once.",
			names, phrase.Few(phrase.Shorts(services)), r.scrape.Port)
		remedy = "Give one Service a label that the others lack, and add that label to the monitor's selector."
	}
	return report.ScrapedTwice.Explained(summary, cause, remedy, lists.Distinct(slices.Concat(workloads, monitors, services, cluster.RefsOf(r.pods)))...)
}
