package why

import (
	"fmt"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// addressPatience is for a controller to give a new Ingress its address. A cloud's load balancer takes minutes.
const addressPatience = 5 * time.Minute

// withAddress adds that no controller has given an Ingress an address. Its pods may all be ready, and get no traffic.
// That is only a warning, since some controllers serve an Ingress and never write its status.
func (f follower) withAddress(l lead, ingress *networkingv1.Ingress) lead {
	now := f.state.Now
	created := ingress.CreationTimestamp.Time
	if f.supposed || hasAddress(ingress) || created.IsZero() || now.Sub(created) <= addressPatience {
		return l
	}
	ref := cluster.RefOf(ingress)
	message := fmt.Sprintf("%s may get no traffic: it has no address, though it has existed %s.",
		phrase.Short(ref), phrase.Lasting(now, created))
	finding := report.NoAddress.Finding(message, f.classAdvice(ingress)+" Some controllers work without writing an address.", ref)
	finding.Commands = []string{f.shell.On("describe", ref)}
	l.findings = append(l.findings, because(report.Cause{Reason: report.ReasonNoAddress}, finding))
	if l.down {
		l.Summary += " It has no address either."
	} else {
		l.Summary = message + " " + l.Summary
	}
	return l
}

func hasAddress(ingress *networkingv1.Ingress) bool {
	return len(ingress.Status.LoadBalancer.Ingress) > 0
}

// classAdvice goes by the other Ingresses of the namespace, since IngressClasses are not read.
func (f follower) classAdvice(ingress *networkingv1.Ingress) string {
	class := ptr.Deref(ingress.Spec.IngressClassName, "")
	if class == "" {
		return "It has no ingressClassName: check that the cluster has a default IngressClass."
	}
	var served []string
	for _, other := range f.state.Ingresses.In(ingress.Namespace) {
		if hasAddress(other) && other.Spec.IngressClassName != nil {
			served = append(served, *other.Spec.IngressClassName)
		}
	}
	if slices.Contains(served, class) {
		return "Other Ingresses of class " + class + " have an address. See its events for why the controller refuses it."
	}
	advice := "Check that the IngressClass " + class + " exists, and that its controller runs."
	if near := phrase.MeantName(class, served); near != "" {
		advice += " The class " + near + " is in use, and may be meant."
	}
	return advice
}
