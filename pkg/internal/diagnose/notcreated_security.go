package diagnose

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	psaapi "k8s.io/pod-security-admission/api"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// followPodSecurity changes the pod where settings alone make it pass, and else the namespace's level.
func (n NotCreated) followPodSecurity(ctx context.Context, w *Workload) refusalAdvice {
	namespace := n.Refusal.Source
	level := w.exam.State.Namespaces.Get("", namespace.Name).Labels[psaapi.EnforceLevelLabel]
	advice := refusalAdvice{
		source:  fmt.Sprintf("Namespace %s has the label %s=%s.", namespace.Name, psaapi.EnforceLevelLabel, level),
		remedy:  "Change those fields in the pod template, or run it in a namespace that allows them.",
		objects: []report.Ref{namespace},
	}
	if fix, works := n.try(ctx, w, strategicPatchOfPodSpec(w.exam.State, w.rootOwner(), restrictedPatch(n.Refusal.Pod))); works {
		advice.remedy = "Set those fields in the pod template. Its images must be able to run without root, which cannot be checked."
		advice.fix = fix
		return advice
	}
	for _, lower := range []psaapi.Level{psaapi.LevelBaseline, psaapi.LevelPrivileged} {
		if string(lower) == level {
			continue
		}
		label := kubectl.JSON(map[string]psaapi.Level{psaapi.EnforceLevelLabel: lower})
		patch := action.Patch{Object: namespace, Type: types.MergePatchType, Patch: `{"metadata":{"labels":` + label + `}}`}
		// To weaken a guard is advised only where it is known to help.
		if fix := w.proven(ctx, n.andRetry(w, patch), allCreated); fix.Status == prove.Reached {
			advice.remedy += fmt.Sprintf(" The level %s would admit it, but applies to every pod in the namespace. Ask whoever set the label first.", lower)
			advice.fix = fix
			break
		}
	}
	return advice
}

// restrictedPatch has the settings that the restricted level asks for beyond the baseline, where the pod lacks them.
func restrictedPatch(pod *corev1.Pod) podSpecPatch {
	patch := containersPatch(pod, func(c corev1.Container) containerPatch {
		has := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
		var added corev1.SecurityContext
		if ptr.Deref(has.AllowPrivilegeEscalation, true) {
			added.AllowPrivilegeEscalation = new(false)
		}
		if has.Capabilities == nil || !slices.Contains(has.Capabilities.Drop, "ALL") {
			added.Capabilities = &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}
		}
		if added == (corev1.SecurityContext{}) {
			return containerPatch{}
		}
		return containerPatch{SecurityContext: &added}
	})
	has := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	patch.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true)}
	if has.SeccompProfile == nil || has.SeccompProfile.Type == corev1.SeccompProfileTypeUnconfined {
		patch.SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	return patch
}
