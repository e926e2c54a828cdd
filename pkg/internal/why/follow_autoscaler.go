package why

import (
	"fmt"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func (f follower) followAutoscaler(scaler cluster.PodAutoscaler) lead {
	var l lead
	name := phrase.Short(scaler.Ref())
	target := phrase.Short(scaler.Target)
	if f.state.Get(scaler.Target) == nil {
		return f.autoscalerWithoutTarget(scaler)
	}
	l.LeadsTo = []report.Ref{scaler.Target}
	replicas := f.exam.Index.Replicas(scaler.Target).Wanted
	switch {
	case scaler.Paused:
		l.Summary = fmt.Sprintf("%s is paused, and leaves %s at %s.", name, target, phrase.Count(replicas, "replica"))
		return l
	case !scaler.ActiveAt(replicas):
		l.Summary = fmt.Sprintf("%s is off, because %s was scaled to zero.", name, target)
		return l
	case replicas >= scaler.Max:
		l.Summary = fmt.Sprintf("%s has %s at its maximum of %s.", name, target, phrase.Count(scaler.Max, "replica"))
		l.findings = f.atMaximum(scaler)
	default:
		least := scaler.Min
		if scaler.ScalesToZero {
			least = 0
		}
		l.Summary = fmt.Sprintf("%s has %s at %s, and may scale it from %d to %d.", name, target, phrase.Count(replicas, "replica"),
			least, scaler.Max)
	}
	if c := failingCondition(scaler); c != nil {
		l.Summary += " It cannot follow the load."
		l.findings = append(l.findings, scalingLimited(scaler, report.ReasonCannotScale.Of(c.Reason),
			fmt.Sprintf("%s says %s: %s.", name, c.Reason, strings.TrimSuffix(c.Message, ".")),
			"Check the source of its metrics, and that the pods have requests for the resources that it measures."))
	} else if findings := f.kedaNotReady(scaler, replicas); len(findings) > 0 {
		l.Summary += " It cannot follow the load."
		l.findings = append(l.findings, findings...)
	}
	return l
}

// kedaNotReady reports a ScaledObject that says that it does not work. At zero replicas, nothing else starts its target.
func (f follower) kedaNotReady(scaler cluster.PodAutoscaler, replicas int) []report.Finding {
	scaled, byKEDA := scaler.Object.(*crd.ScaledObject)
	if !byKEDA {
		return nil
	}
	c := scaled.Status.Failing("Ready", scaled.Generation)
	if c == nil {
		return nil
	}
	finding := scalingLimited(scaler, report.ReasonCannotScale.Of(c.Reason),
		phrase.Short(scaler.Ref())+" says that it is not ready"+phrase.Prefixed(": ", c.Reason)+".",
		"Read the message in its status, and check its triggers and their credentials.")
	finding.Commands = []string{f.shell.On("describe", scaler.Ref())}
	if replicas == 0 {
		finding.Severity = report.Error
	}
	return []report.Finding{finding}
}

func (f follower) autoscalerWithoutTarget(scaler cluster.PodAutoscaler) lead {
	var l lead
	name := phrase.Short(scaler.Ref())
	kind := cluster.AnyKindNamed(cluster.GroupKind(scaler.Target))
	if !f.state.Gone[scaler.Target] && !f.state.Knows(kind, scaler.Target.Namespace) {
		l.Summary = fmt.Sprintf("%s scales %s, which was not read.", name, phrase.Short(scaler.Target))
		return l
	}
	l.Summary = name + " has nothing to scale."
	finding := scalingLimited(scaler, report.ReasonCannotScale.Of("FailedGetScale"),
		fmt.Sprintf("%s scales %s, which does not exist.", name, phrase.Short(scaler.Target)),
		"Correct its scaleTargetRef, or delete it.")
	finding.Severity = report.Error
	l.findings = []report.Finding{finding}
	return l
}

// atMaximum is quiet about an autoscaler whose bounds are equal, unless it says that the load asks for more.
func (f follower) atMaximum(scaler cluster.PodAutoscaler) []report.Finding {
	limited := conditionOf(scaler, autoscalingv2.ScalingLimited)
	wantsMore := limited != nil && limited.Status == corev1.ConditionTrue && limited.Reason == "TooManyReplicas"
	if !wantsMore && scaler.Min == scaler.Max {
		return nil
	}
	finding := scalingLimited(scaler, report.Cause{Reason: report.ReasonAtMaximum},
		phrase.Short(scaler.Ref())+" cannot add a pod if the load grows.",
		fmt.Sprintf("See whether more would fit, and then raise its %s.", scaler.MaxField))
	if wantsMore {
		lasting := phrase.Prefixed(" ", phrase.Lasting(f.state.Now, limited.LastTransitionTime.Time))
		finding.Message = fmt.Sprintf("%s has wanted more than %s%s.", phrase.Short(scaler.Ref()), phrase.Count(scaler.Max, "replica"), lasting)
		finding.Severity = report.Error
	}
	halfAsManyAgain := scaler.Max + (scaler.Max+1)/2
	finding.Commands = []string{f.shell.Ask("why", scaler.Target, "--replicas", strconv.Itoa(halfAsManyAgain))}
	return []report.Finding{finding}
}

func scalingLimited(scaler cluster.PodAutoscaler, cause report.Cause, message, remedy string) report.Finding {
	return because(cause, report.ScalingLimited.Finding(message, remedy, scaler.Ref(), scaler.Target))
}

// failingCondition returns the one by which an autoscaler says that it cannot work, or nil.
func failingCondition(scaler cluster.PodAutoscaler) *autoscalingv2.HorizontalPodAutoscalerCondition {
	for _, kind := range []autoscalingv2.HorizontalPodAutoscalerConditionType{autoscalingv2.AbleToScale, autoscalingv2.ScalingActive} {
		if c := conditionOf(scaler, kind); c != nil && c.Status == corev1.ConditionFalse && c.Reason != "ScalingDisabled" {
			return c
		}
	}
	return nil
}

func conditionOf(
	scaler cluster.PodAutoscaler, kind autoscalingv2.HorizontalPodAutoscalerConditionType,
) *autoscalingv2.HorizontalPodAutoscalerCondition {
	if scaler.HPA == nil {
		return nil
	}
	for i, c := range scaler.HPA.Status.Conditions {
		if c.Type == kind {
			return &scaler.HPA.Status.Conditions[i]
		}
	}
	return nil
}
