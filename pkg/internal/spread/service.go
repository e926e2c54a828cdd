package spread

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// serviceChecker reports what is wrong with a Service itself, whoever else has the same pods.
type serviceChecker struct {
	q     *question.Question
	exam  *diagnose.Examiner
	nodes *nodeIndex
	// before holds the endpoints as they were before any what-if.
	endpoints, before *endpoints.Endpoints
}

func (k *serviceChecker) check(s *subject) {
	if s.service != nil {
		k.checkEndpoints(s)
		k.checkDeadEnd(s)
		k.checkLocalTraffic(s)
	} else if !isAudit(k.q) {
		k.checkServicesOver(s)
	}
	k.checkOrder(s)
	k.checkSharedDisk(s)
}

func (k *serviceChecker) checkEndpoints(s *subject) {
	spec := &s.service.Spec
	if s.Ready == 0 && k.mayFailOver(s.service) {
		s.Exposure = report.ExposureMayFailOver
	} else if s.Ready == 0 {
		k.checkDown(s)
	}
	// Endpoints that are kept by hand, such as the API server's, are not for the scheduler to spread.
	if s.Ready == 1 && (!isAudit(k.q) || !selectors.None(selectors.Of(s.service))) {
		s.flag(report.SingleEndpoint, s.name()+" has one ready endpoint, so any restart or eviction interrupts it.",
			"Run a second replica, if it must stay up.")
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		s.note("Its type is ExternalName, so it is only a DNS alias for %s.", spec.ExternalName)
	}
	s.ClientIPAffinity = spec.SessionAffinity == corev1.ServiceAffinityClientIP && spec.ClusterIP != corev1.ClusterIPNone && s.Ready > 1
	published := func(m member) bool { return m.Ready && m.Pod != nil && !k.q.State.Serving(m.Pod) }
	if unready := lists.Count(s.members, published); spec.PublishNotReadyAddresses && unready > 0 {
		s.note("publishNotReadyAddresses is set, so %s %s as ready, although not ready.",
			phrase.Count(unready, "pod"), phrase.Agree(unready, "counts", "count"))
	}
}

// checkDeadEnd reports a Service that leads nowhere for another reason than pods that are not ready.
func (k *serviceChecker) checkDeadEnd(s *subject) {
	if s.Down || s.Exposure == report.ExposureMayFailOver {
		return
	}
	switch d := k.exam.Services.DeadEnd(s.service, diagnose.DeadEndOptions{Asked: !isAudit(k.q)}); {
	case d != nil && d.Cause != "":
		s.Down = !d.Partly
		s.DeadEnd = d.Cause
		s.add(d.Finding)
	case d == nil && !isAudit(k.q):
		for _, remark := range slices.Concat(k.exam.Services.Remarks(s.service), k.exam.Services.UndeclaredPorts(s.service)) {
			s.add(remark)
		}
	}
}

// checkServicesOver reports the Services that lead nowhere though they are for a workload that was asked about.
func (k *serviceChecker) checkServicesOver(s *subject) {
	if s.Predicted && !k.nodes.known {
		return
	}
	for _, service := range k.q.State.Services.In(s.Object.Namespace) {
		ref := cluster.RefOf(service)
		d := k.exam.Services.DeadEnd(service, diagnose.DeadEndOptions{})
		if d == nil || slices.Contains(k.q.Scope.Targets, ref) || k.mayFailOver(service) ||
			!slices.ContainsFunc(s.owners, func(owner report.Ref) bool { return slices.Contains(d.Workloads, owner) }) {
			continue
		}
		f := s.add(d.Finding)
		f.about = topic{object: ref}
		if !d.Partly {
			s.DownServices = append(s.DownServices, ref)
		}
	}
}

func (k *serviceChecker) checkDown(s *subject) {
	// Without nodes the simulation places nothing, which says nothing about the Service.
	if pods := k.endpoints.Down(s.service); len(pods) > 0 && (!s.Predicted || k.nodes.known) {
		s.Down = true
		s.States = k.endpoints.States(pods)
		s.add(k.exam.Services.Down(s.service, pods))
	} else if k.q.Disrupted() && slices.ContainsFunc(k.before.Backends(s.service), isReady) {
		s.Down = true
		s.add(diagnose.LosesAllPods(s.Object, s.name()))
	}
}

func (k *serviceChecker) checkLocalTraffic(s *subject) {
	for _, gap := range k.exam.Services.LocalTrafficGaps(s.service) {
		s.add(gap)
	}
}

// checkSharedDisk withdraws the advice to part pods that need one node for their volume.
func (k *serviceChecker) checkSharedDisk(s *subject) {
	for _, f := range s.findings {
		if f.Code != report.SingleNode && f.Code != report.SingleZone || len(s.replicas) == 0 {
			continue
		}
		if claim := obstacle.SharedDisk(k.q.State, s.replicas[0]); claim != "" {
			f.Remedy = "They share the ReadWriteOnce claim " + claim + ". Give each its own, or use a ReadWriteMany volume."
		}
	}
}
