package obstacle

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// otherClaims says which claims there are, in the place of one that does not exist.
func otherClaims(state *cluster.State, namespace, written string) string {
	return phrase.Instead(written, cluster.Names(state.PersistentVolumeClaims.In(namespace)), "claim in its namespace", "claims in its namespace")
}

// otherClasses is the same for a StorageClass.
func otherClasses(state *cluster.State, written string) string {
	return phrase.Instead(written, cluster.Names(state.StorageClasses.In("")), "class", "classes")
}

// UnusedClaimMeant returns the claim that was plainly meant by a name that does not exist, if no pod uses it, or "".
func UnusedClaimMeant(state *cluster.State, namespace, written string) string {
	meant := phrase.MeantName(written, cluster.Names(state.PersistentVolumeClaims.In(namespace)))
	mounts := func(pod *corev1.Pod) bool {
		return !cluster.Finished(pod) && slices.Contains(scheduling.ClaimNames(pod), meant)
	}
	if slices.ContainsFunc(state.Pods.In(namespace), mounts) {
		return ""
	}
	return meant
}

// WhatToCreate says what to do about the pod's first claim or StorageClass that does not exist, or returns "".
func (in *Inspector) WhatToCreate() string {
	for _, o := range in.UnusableClaims() {
		problem := o.Values.(ClaimProblem)
		if problem.Fault == ClaimMissing {
			return "create the claim " + problem.Claim + ", or mount one that exists; you must decide which data the pod gets"
		}
		claim := in.state.PersistentVolumeClaims.Get(in.Pod.Namespace, problem.Claim)
		class := volume.GetPersistentVolumeClaimClass(claim)
		if problem.Fault == ClaimUnbound && class != "" && in.state.ClassOf(claim) == nil {
			return fmt.Sprintf("create the StorageClass %s, or create the claim %s again with one that exists; "+
				"a claim's class cannot be changed", class, claim.Name)
		}
	}
	return ""
}
