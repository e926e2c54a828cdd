package ownership

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/monitors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// reachOf returns what one monitor selects in all the namespaces that it looks in. known is false if some were not read.
func reachOf(m *matches, monitor *crd.Monitor) (selections []monitors.Selection, known bool) {
	namespaces, known := monitors.Namespaces(m.state, monitor)
	for _, namespace := range namespaces {
		selections = append(selections, monitors.Of(m.state, m.index, monitor, namespace)...)
	}
	return selections, known
}

func podsSelected(selections []monitors.Selection) []*corev1.Pod {
	pods := lists.FlatMap(selections, func(s monitors.Selection) []*corev1.Pod { return s.Pods })
	return lists.Distinct(pods)
}

func podsScraped(selections []monitors.Selection) []*corev1.Pod {
	pods := lists.FlatMap(selections, monitors.Selection.Scraped)
	return lists.Distinct(pods)
}

func servicesSelected(selections []monitors.Selection) []report.Ref {
	var services []report.Ref
	for _, selection := range selections {
		if selection.Service != nil {
			services = append(services, cluster.RefOf(selection.Service))
		}
	}
	return services
}

// monitorFindings reports the pods that are scraped twice, and a monitor in question that scrapes nothing. In an audit
// that is no finding: charts bring monitors for parts that a cluster does not have.
func (a *audit) monitorFindings() []report.Finding {
	m := a.matches
	findings := monitors.ScrapedTwice(a.state, m.monitored())
	for _, target := range a.focus.targets {
		monitor, isMonitor := a.state.Get(target).(*crd.Monitor)
		if !isMonitor {
			continue
		}
		selections, known := reachOf(m, monitor)
		namespaces := lists.Map(podsSelected(selections), (*corev1.Pod).GetNamespace)
		for _, namespace := range lists.Distinct(namespaces) {
			if namespace != m.namespace {
				findings = append(findings, monitors.ScrapedTwice(a.state, monitors.In(a.state, m.index, namespace))...)
			}
		}
		if !known {
			a.gaps.add(resourceOf(target), phrase.Short(target)+" also looks in namespaces that were not read")
		} else if cause := scrapesNothing(monitor, selections); cause != "" {
			finding := diagnose.SelectsNothing(target, "scrapes nothing", cause, "Correct its selector, its namespaceSelector or its port.", target)
			findings = append(findings, a.mendBy(finding, monitor))
		}
	}
	return findings
}

// scrapesNothing says why, or is "" if the monitor scrapes some pod or may once its Services have any.
func scrapesNothing(monitor *crd.Monitor, selections []monitors.Selection) string {
	selector := selectors.Written(monitors.SelectorOf(monitor))
	switch {
	case len(selections) == 0 && cluster.KindOf(monitor) == cluster.ServiceMonitor:
		return "No Service has the labels " + selector + ". A ServiceMonitor matches a Service's labels, not its selector."
	case len(selections) == 0:
		return "No pod matches " + selector + "."
	case len(podsSelected(selections)) > 0 && len(podsScraped(selections)) == 0:
		return "The selected objects have none of the ports that the monitor names."
	}
	return ""
}

// describeMonitor fills in what a monitor selects.
func (d describer) describeMonitor(monitor *crd.Monitor, entry *report.Ownership) {
	selections, _ := reachOf(d.matches, monitor)
	pods := podsSelected(selections)
	entry.Selects = cluster.RefsOf(pods)
	entry.SelectsServices = servicesSelected(selections)
	for _, share := range d.matches.workloads.Shares(pods) {
		entry.Selected = append(entry.Selected, report.SelectedPods{Workload: share.Workload, States: d.countByState(share.Pods)})
	}
}

func (d describer) monitorReach(monitor *crd.Monitor) string {
	selections, known := reachOf(d.matches, monitor)
	if !known && len(selections) == 0 {
		return "looks in namespaces that were not read"
	}
	pods := podsScraped(selections)
	scrapes := "scrapes " + phrase.Count(len(pods), "pod") + ofWorkloads(d.matches.workloads.Shares(pods))
	if services := servicesSelected(selections); len(services) > 0 {
		return "selects " + phrase.Few(phrase.ShortsFrom(monitor.Namespace, services)) + ", and " + scrapes
	}
	return scrapes
}

// monitorsOf lists the monitors that select a Service, or any of the pods of another object.
func (d describer) monitorsOf(obj cluster.Object, pods []*corev1.Pod) []report.Selection {
	own := sets.New(pods...)
	var all []report.Selection
	for _, selection := range d.matches.monitored() {
		selection.Pods = lists.Filter(selection.Pods, own.Has)
		_, isService := obj.(*corev1.Service)
		if isService && selection.Service != obj || !isService && len(selection.Pods) == 0 {
			continue
		}
		scraped := selection.Scraped()
		entry := report.Selection{
			Object: cluster.RefOf(selection.Monitor), Selector: monitors.SelectorOf(selection.Monitor).String(),
			Pods: len(selection.Pods), Effect: report.EffectNone, Message: "scrapes no pod, since none has its port",
		}
		if len(scraped) > 0 {
			entry.Effect = report.EffectScrapes
			entry.Message = fmt.Sprintf("scrapes %s on port %d", phrase.Count(len(scraped), "pod"), selection.Scrapes(scraped[0])[0].Port)
		}
		if selection.Service != nil && !isService {
			entry.Message += ", through " + phrase.Short(cluster.RefOf(selection.Service))
		}
		entry.Selector = cmp.Or(entry.Selector, "everything")
		all = append(all, entry)
	}
	return all
}
