package why

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/admission"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// followQuota leads to the workloads that the quota refuses, or if there are none, to those that hold most of it.
func (f follower) followQuota(ctx context.Context, quota *corev1.ResourceQuota) lead {
	var l lead
	name := phrase.Short(cluster.RefOf(quota))
	if len(quota.Status.Hard) == 0 {
		quota = quota.DeepCopy()
		admission.Recount(f.state, quota)
	}
	resources := fullestFirst(quota)
	if len(resources) == 0 {
		l.Summary = name + " limits nothing."
		return l
	}
	holders := admission.QuotaHolders(f.state, quota, resources[0])
	held := phrase.Prefixed(", held by ", phrase.Few(lists.Map(holders, func(h admission.QuotaHolder) string {
		return fmt.Sprintf("%s (%s)", phrase.Short(h.Object), &h.Amount)
	})))
	l.Summary = fmt.Sprintf("%s has %s in use%s.", name, quotaUse(quota, resources[0]), held)
	if usedUp := lists.Filter(resources, func(r corev1.ResourceName) bool { return shareUsed(quota, r) >= 1 }); len(usedUp) > 0 {
		l.Summary = fmt.Sprintf("%s is used up: %s%s.", name, quotaUse(quota, resources[0]), held)
		l.findings = []report.Finding{quotaUsedUp(quota, usedUp)}
	}
	l.LeadsTo = f.refusedBy(ctx, quota)
	if len(l.LeadsTo) > 0 {
		return l
	}
	for _, holder := range holders {
		if len(f.exam.Index.Pods(holder.Object)) > 0 {
			l.LeadsTo = append(l.LeadsTo, holder.Object)
		}
	}
	return l
}

// shareUsed is 0 for a limit of zero that nothing exceeds, which only forbids something.
func shareUsed(quota *corev1.ResourceQuota, name corev1.ResourceName) float64 {
	used := quota.Status.Used[name]
	hard := quota.Status.Hard[name]
	if used.IsZero() {
		return 0
	}
	return used.AsApproximateFloat64() / hard.AsApproximateFloat64()
}

func fullestFirst(quota *corev1.ResourceQuota) []corev1.ResourceName {
	return slices.SortedFunc(maps.Keys(quota.Status.Hard), func(a, b corev1.ResourceName) int {
		return cmp.Or(cmp.Compare(shareUsed(quota, b), shareUsed(quota, a)), cmp.Compare(a, b))
	})
}

func quotaUse(quota *corev1.ResourceQuota, name corev1.ResourceName) string {
	used := quota.Status.Used[name]
	hard := quota.Status.Hard[name]
	return fmt.Sprintf("%s of %s %s", &used, &hard, name)
}

func quotaUsedUp(quota *corev1.ResourceQuota, resources []corev1.ResourceName) report.Finding {
	ref := cluster.RefOf(quota)
	names := lists.Map(resources, func(name corev1.ResourceName) string { return string(name) })
	finding := report.QuotaUsedUp.Finding(
		fmt.Sprintf("%s admits no more objects that need %s.", phrase.Short(ref), phrase.Or(names)),
		"Raise the quota, or remove some of the objects that use it.", ref)
	finding.Causes = lists.Map(names, report.ReasonQuotaUsedUp.Of)
	return finding
}

// refusedBy names the workloads that are short of pods, and whose next one the API server refuses for this quota.
func (f follower) refusedBy(ctx context.Context, quota *corev1.ResourceQuota) (rootOwners []report.Ref) {
	for _, kind := range workload.Kinds() {
		for _, obj := range f.state.List(kind.GroupKind(), quota.Namespace) {
			ref := cluster.RefOf(obj)
			if replicas := f.exam.Index.Replicas(ref); replicas.Active >= replicas.Wanted {
				continue
			}
			refusal := admission.RefusalOf(ctx, f.state, ref)
			if refusal != nil && refusal.Source == cluster.RefOf(quota) {
				rootOwners = append(rootOwners, f.state.RootOwner(obj))
			}
		}
	}
	return lists.Distinct(rootOwners)
}
