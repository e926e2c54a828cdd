package status

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// KubeletNotReady returns the Ready condition of a node whose kubelet reports it as false, or nil.
func KubeletNotReady(node *corev1.Node) *corev1.NodeCondition {
	for i, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status == corev1.ConditionFalse {
			return &node.Status.Conditions[i]
		}
	}
	return nil
}

// KubeletSays quotes why a node is not ready, or returns "".
func KubeletSays(node *corev1.Node) string {
	if c := KubeletNotReady(node); c != nil {
		return phrase.Prefixed("its kubelet says: ", strings.TrimSuffix(cmp.Or(c.Message, c.Reason), "."))
	}
	return ""
}

// IsDown says of a node how it is down and for how long, to follow its name.
func IsDown(state *cluster.State, node *corev1.Node) string {
	outage, _ := cluster.OutageOf(node)
	if length := phrase.Lasting(state.Now, outage.Since); length != "" {
		return fmt.Sprintf("has been %s %s", outage, length)
	}
	return "is " + outage.String()
}

// Node reads a node. One that has just joined, or that an autoscaler is removing, need not be ready.
func (o *Observer) Node(node *corev1.Node) Observation {
	outage, down := cluster.OutageOf(node)
	problems := Problems(node)
	switch {
	case !down && len(problems) == 0:
		return Observation{}
	case provider.BeingRemoved(node) && (outage.Since.IsZero() || within(o.state.Now, outage.Since, removePatience)):
		return passing(report.ReasonTerminating, "")
	case outage.Unreachable:
		return troubled(node, report.ReasonNodeDown, outage.Since, "")
	case down && o.joining(node, outage), !down && o.awaitsRoute(node, problems):
		return passing(report.ReasonStarting, "")
	case down:
		ready := cmp.Or(KubeletNotReady(node), &corev1.NodeCondition{})
		return troubled(node, report.ReasonNodeNotReady, outage.Since, quote(ready.Reason, ready.Message))
	}
	c := problems[0]
	return troubled(node, report.ReasonNodeCondition, c.LastTransitionTime.Time, quote(string(c.Type), cmp.Or(c.Message, c.Reason)))
}

// joining reports whether a new node has not been ready yet, and waits for what every new node waits for.
func (o *Observer) joining(node *corev1.Node, outage cluster.Outage) bool {
	created := node.CreationTimestamp.Time
	if !within(o.state.Now, created, joinPatience) || !outage.Since.IsZero() && outage.Since.Sub(created).Abs() > time.Minute {
		return false
	}
	ready := KubeletNotReady(node)
	return ready == nil || strings.Contains(ready.Message, "NetworkPluginNotReady") || strings.Contains(ready.Message, "CSINode")
}

// awaitsRoute reports whether all that a new node lacks is the route that its cloud makes for each one.
func (o *Observer) awaitsRoute(node *corev1.Node, problems []corev1.NodeCondition) bool {
	noRoute := func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeNetworkUnavailable && c.Reason == "NoRouteCreated"
	}
	return within(o.state.Now, node.CreationTimestamp.Time, joinPatience) && lists.Every(problems, noRoute)
}

// badWhenTrue matches the conditions of the kubelet and of node-problem-detector, and others that are named like them.
var badWhenTrue = regexp.MustCompile(
	`^(Frequent|Corrupt|Readonly)|(Pressure|Unavailable|Unhealthy|Problem|Deadlock|Failure|Error|NotReady)$`)

// negated matches a name such as NoDiskPressure, which means the opposite.
var negated = regexp.MustCompile(`^No[A-Z]`)

// Problems returns the node's conditions that report one. A condition may be of either sense, so only its name can tell.
func Problems(node *corev1.Node) []corev1.NodeCondition {
	return lists.Filter(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		switch name := string(c.Type); {
		case c.Type == corev1.NodeReady:
			return c.Status != corev1.ConditionTrue
		case negated.MatchString(name):
			return c.Status == corev1.ConditionFalse && badWhenTrue.MatchString(name)
		case c.Status == corev1.ConditionTrue:
			return badWhenTrue.MatchString(name)
		default:
			goodWhenTrue := strings.HasSuffix(name, "Ready") || strings.HasSuffix(name, "Healthy")
			return c.Status == corev1.ConditionFalse && goodWhenTrue && !strings.HasSuffix(name, "NotReady")
		}
	})
}
