package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	apiadmission "k8s.io/apiserver/pkg/admission"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	psaapi "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// Admit returns a copy of a new pod as a State would hold it, and why the server would refuse
// it, if it would. Quotas are left to Charge. A check whose objects were not read is passed.
func Admit(ctx context.Context, state *cluster.State, pod *corev1.Pod) (*corev1.Pod, error) {
	pod, err := mutate(ctx, state, pod)
	if err != nil {
		return pod, err
	}
	if lacksDefaults(state, pod) {
		pod = likeNeighbours(state, pod)
	}
	return pod, judge(state, pod)
}

// AdmitNext is Admit for a controller's next pod, which is judged only after the injection.
func AdmitNext(ctx context.Context, state *cluster.State, owner cluster.Object, in Injection) (*corev1.Pod, error) {
	pod, err := in.withoutWebhooks(ctx, state, owner)
	pod = in.into(owner, pod)
	if err != nil {
		return pod, err
	}
	// A refusal by the server shows that nothing fills the pod in any more.
	if !in.Refused && (!lacksDefaults(state, pod) || !WantsDefaults(lastRefusal(state, owner))) {
		pod = in.secure(pod)
		if !in.sameTemplate && lacksDefaults(state, pod) {
			pod = likeNeighbours(state, pod)
		}
	}
	return pod, judge(state, pod)
}

// mutate runs the plugins that change a pod. Some of them can refuse it too.
func mutate(ctx context.Context, state *cluster.State, pod *corev1.Pod) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	Default(pod)
	converted, err := internalOf(pod)
	if err != nil {
		return pod, err
	}
	internal := converted.(*core.Pod)

	// Every step runs even after a refusal, because callers also use a refused pod, and need its defaults.
	limitsErr := applyLimitRanges(state, internal)
	accountErr := checkAccount(state, pod)
	pluginsErr := applyPlugins(ctx, state, internal)
	refusal := cmp.Or(limitsErr, accountErr, pluginsErr)
	podutil.DefaultPodLevelResources(internal)
	if errs := invalidatedBy(internal, pod); refusal == nil && len(errs) > 0 {
		refusal = fmt.Errorf("invalid once its defaults are filled in: %w", errs.ToAggregate())
	}
	admitted := &corev1.Pod{}
	if err := cluster.Scheme.Convert(internal, admitted, nil); err != nil {
		return pod, err
	}
	admitted.Status = corev1.PodStatus{Phase: corev1.PodPending}
	if len(admitted.Spec.SchedulingGates) > 0 {
		admitted.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulingGated},
		}
	}
	mergeLabelKeys(admitted)
	if admitted.Spec.NodeName != "" {
		fields := metav1.NewFieldsV1(`{"f:spec":{` + cluster.NodeNameField + `:{}}}`)
		admitted.ManagedFields = []metav1.ManagedFieldsEntry{{FieldsV1: fields}}
	}
	cluster.Prune(admitted)
	return admitted, refusal
}

// invalidatedBy returns what is wrong with a mutated pod, and was not with the pod before.
func invalidatedBy(mutated *core.Pod, before *corev1.Pod) field.ErrorList {
	errs := validateCreation(mutated)
	if len(errs) == 0 {
		return nil
	}
	converted, _ := internalOf(before) // it has converted once already
	return beyond(errs, validateCreation(converted.(*core.Pod)))
}

// judge runs the plugins that only validate.
func judge(state *cluster.State, pod *corev1.Pod) error {
	if err := CheckLimits(state, pod); err != nil {
		return err
	}
	return checkPodSecurity(state, pod)
}

func applyLimitRanges(state *cluster.State, pod *core.Pod) error {
	for _, limits := range state.LimitRanges.In(pod.Namespace) {
		if err := limitranger.PodMutateLimitFunc(limits, pod); err != nil {
			return err
		}
	}
	return nil
}

// CheckLimits says why a LimitRange refuses a new pod or claim.
func CheckLimits(state *cluster.State, obj cluster.Object) error {
	if kind := cluster.KindOf(obj); kind != cluster.Pod && kind != cluster.PersistentVolumeClaim {
		return nil
	}
	for _, limits := range state.LimitRanges.In(obj.GetNamespace()) {
		internal, err := internalOf(obj)
		if err != nil {
			return err
		}
		switch internal := internal.(type) {
		case *core.Pod:
			err = limitranger.PodValidateLimitFunc(limits, internal)
		case *core.PersistentVolumeClaim:
			err = limitranger.PersistentVolumeClaimValidateLimitFunc(limits, internal)
		}
		if err != nil {
			return sourcedError{error: fmt.Errorf("LimitRange %s: %w", limits.Name, err), source: cluster.RefOf(limits)}
		}
	}
	return nil
}

// checkAccount takes the default account for granted, since a controller makes one in every namespace.
func checkAccount(state *cluster.State, pod *corev1.Pod) error {
	name := cmp.Or(pod.Spec.ServiceAccountName, "default")
	if name != "default" && state.Knows(cluster.ServiceAccount, pod.Namespace) && state.ServiceAccounts.Get(pod.Namespace, name) == nil {
		return sourcedError{error: fmt.Errorf("serviceaccount %q not found", name), source: cluster.ServiceAccount.Ref(pod.Namespace, name)}
	}
	return nil
}

func creation(kind *cluster.Kind, namespace string, obj runtime.Object) apiadmission.Attributes {
	return apiadmission.NewAttributesRecord(obj, nil, kind.GroupVersionKind, namespace, "",
		kind.GroupVersion().WithResource(kind.Resource), "", apiadmission.Create, &metav1.CreateOptions{}, true, nil)
}

// reasonOf drops the `pods "web-" is forbidden:` that every refusal starts with.
func reasonOf(err error) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	return errors.New(withoutPreamble(err.Error()))
}

func withoutPreamble(message string) string {
	if _, reason, found := strings.Cut(message, " is forbidden: "); found {
		return reason
	}
	return strings.TrimPrefix(message, "Error creating: ")
}

func checkPodSecurity(state *cluster.State, pod *corev1.Pod) error {
	namespace := state.Namespaces.Get("", pod.Namespace)
	if namespace == nil || namespace.Labels[psaapi.EnforceLevelLabel] == "" {
		return nil
	}
	// Labels that do not parse give the strictest policy, as they do on the server.
	policy, _ := psaapi.PolicyToEvaluate(namespace.Labels, psaapi.Policy{Enforce: psaapi.LevelVersion{Version: psaapi.LatestVersion()}})
	emulated := utilfeature.DefaultMutableFeatureGate.EmulationVersion()
	evaluator, err := psapolicy.NewEvaluator(psapolicy.DefaultChecks(), new(psaapi.MajorMinorVersion(int(emulated.Major()), int(emulated.Minor()))))
	if err != nil {
		return err
	}
	if result := psapolicy.AggregateCheckResults(evaluator.EvaluatePod(policy.Enforce, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		violation := fmt.Sprintf("violates PodSecurity %q: ", policy.Enforce.String())
		return sourcedError{
			error: errors.New(violation + result.ForbiddenDetail()), source: cluster.RefOf(namespace),
			brief: violation + result.ForbiddenReason(),
		}
	}
	return nil
}

// mergeLabelKeys writes the pod's own values of matchLabelKeys and mismatchLabelKeys into its selectors.
func mergeLabelKeys(pod *corev1.Pod) {
	merge := func(selector *metav1.LabelSelector, operator metav1.LabelSelectorOperator, keys []string) {
		for _, key := range keys {
			if value, found := pod.Labels[key]; found && selector != nil {
				selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	if utilfeature.DefaultFeatureGate.Enabled(features.MatchLabelKeysInPodAffinity) {
		for _, term := range affinityTerms(pod) {
			merge(term.LabelSelector, metav1.LabelSelectorOpIn, term.MatchLabelKeys)
			merge(term.LabelSelector, metav1.LabelSelectorOpNotIn, term.MismatchLabelKeys)
		}
	}
	if utilfeature.DefaultFeatureGate.Enabled(features.MatchLabelKeysInPodTopologySpreadSelectorMerge) {
		for _, constraint := range pod.Spec.TopologySpreadConstraints {
			merge(constraint.LabelSelector, metav1.LabelSelectorOpIn, constraint.MatchLabelKeys)
		}
	}
}

// affinityTerms lists the pod's affinity and anti-affinity terms, required or not. They share the pod's selectors.
func affinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	terms := slices.Concat(cluster.RequiredPodAffinity(&pod.Spec), cluster.RequiredPodAntiAffinity(&pod.Spec))
	for _, weighted := range slices.Concat(cluster.PreferredPodAffinity(&pod.Spec), cluster.PreferredPodAntiAffinity(&pod.Spec)) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return terms
}
