package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// ClaimCorrection mounts, in the place of each claim that does not exist, the one that was plainly meant. It is nil
// unless each has such a claim, which no pod uses.
func (d *Diagnosis) ClaimCorrection() []obstacle.Remedy {
	state := d.Inspector.State()
	rootOwner := state.RootOwner(d.Pods[0])
	template := cluster.SpecOf(state.Get(rootOwner)).Template
	if template == nil {
		return nil
	}
	var patch podSpecPatch
	var orders []string
	for _, volume := range template.Spec.Volumes {
		source := volume.PersistentVolumeClaim
		if source == nil || state.PersistentVolumeClaims.Get(rootOwner.Namespace, source.ClaimName) != nil {
			continue
		}
		meant := obstacle.UnusedClaimMeant(state, rootOwner.Namespace, source.ClaimName)
		if meant == "" {
			return nil
		}
		corrected := corev1.Volume{Name: volume.Name}
		corrected.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: meant}
		patch.Volumes = append(patch.Volumes, corrected)
		orders = append(orders, "mount claim "+meant+" instead of "+source.ClaimName)
	}
	change := templatePatch(state, rootOwner, types.StrategicMergePatchType, kubectl.JSON(patch))
	if len(orders) == 0 || change == nil {
		return nil
	}
	return []obstacle.Remedy{{
		Kind: obstacle.OtherClaim, Action: change, Summary: "in " + phrase.Short(rootOwner) + ", " + phrase.And(orders),
		Costs: []string{"only if that claim has the right data"},
	}}
}

// AddedRules says which of the rules that keep the pods off nodes are not in their template, or returns "".
func (d *Diagnosis) AddedRules() string {
	state := d.Inspector.State()
	blocking := sets.New[report.Reason]()
	for _, alike := range d.Rejected {
		for _, o := range alike[0].Obstacles {
			blocking.Insert(o.Cause.Reason)
		}
	}
	var names []string
	for _, rule := range admission.AddedRules(state, d.Pods[0]) {
		if blocking.Has(rule.Reason) {
			names = append(names, rule.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("Its %s %s not in the template of %s: admission or an operator added %s.", phrase.Few(names),
		phrase.Agree(len(names), "is", "are"), phrase.Short(state.RootOwner(d.Pods[0])), phrase.Agree(len(names), "it", "them"))
}

// WithoutNodeRule says of a pod that asks for no kind of node that it has no such rule, and whose it is. For any other
// it returns "".
func WithoutNodeRule(state *cluster.State, pod *corev1.Pod) string {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	if len(pod.Spec.NodeSelector) > 0 || affinity.NodeAffinity.Size() > 0 {
		return ""
	}
	const none = "It has no nodeSelector and no node affinity"
	if rootOwner := state.RootOwner(pod); rootOwner != cluster.RefOf(pod) {
		return none + "; its owner is " + phrase.Short(rootOwner) + "."
	}
	return none + ", and no owner."
}
