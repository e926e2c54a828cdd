package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// SpansWorkloads is the one constructor of ServiceSpansWorkloads. The first of shares is the one that the Service is
// probably meant for, and difference is a sentence on how the others differ from it, or "".
func SpansWorkloads(service *corev1.Service, shares []workload.Share, difference string) report.Finding {
	ref := cluster.RefOf(service)
	cause := fmt.Sprintf("Its selector, %s, matches %s.", selectors.Written(selectors.Of(service)),
		phrase.Few(lists.Map(shares, workload.Share.String)))
	return report.ServiceSpansWorkloads.Explained(
		fmt.Sprintf("%s sends traffic to %d different workloads.", phrase.Short(ref), len(shares)),
		cause+phrase.Prefixed(" ", difference),
		"Give the pods that should serve a label that the others lack, then add it to the Service's selector.",
		append([]report.Ref{ref}, workload.RefsOfShares(shares)...)...)
}

// LacksPort words a workload whose pods do not declare the port that a Service sends them traffic on.
func LacksPort(stranger report.Ref) string {
	return phrase.Short(stranger) + " does not declare the Service's port, and probably cannot serve it."
}

// Strangers reports a Service that sends a part of its traffic to pods that cannot serve it.
func (s *Services) Strangers(service *corev1.Service) []report.Finding {
	pods := lists.Filter(s.Endpoints().Selectors().Pods(service), s.exam.State.Serving)
	strangers := s.Endpoints().Strangers(service, pods)
	if len(strangers) == 0 {
		return nil
	}
	own := lists.Except(pods, sets.New(strangers...).Has)
	shares := append(s.exam.Index.Shares(own), s.exam.Index.Shares(strangers)...)
	finding := SpansWorkloads(service, shares, LacksPort(s.exam.Index.RootOwner(strangers[0])))
	finding.Commands = []string{s.exam.Shell.AskOwners(cluster.RefOf(service))}
	return []report.Finding{finding}
}
