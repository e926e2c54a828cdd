package ownership

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// claims reports the releases and adoptions that concern the question, each for all that the same
// controllers release or can adopt.
func (a *audit) claims() []report.Finding {
	var findings []report.Finding
	add := func(claims []workload.Adoption, f report.Finding) {
		if a.focus.has(f.Objects...) || a.focus.above.HasAny(claimed(claims)...) {
			findings = append(findings, f)
		}
	}
	for _, same := range lists.Group(a.matches.claims, func(c workload.Adoption) cluster.Object { return c.ReleasedBy }) {
		if same[0].ReleasedBy != nil {
			add(same, wouldRelease(same))
		}
	}
	adopters := func(c workload.Adoption) string { return fmt.Sprint(cluster.RefsOf(c.Adopters)) }
	for _, same := range lists.Group(a.matches.claims, adopters) {
		if len(same[0].Adopters) > 0 {
			add(same, a.wouldAdopt(same))
		}
	}
	return findings
}

func claimed(claims []workload.Adoption) []report.Ref {
	return lists.Map(claims, func(c workload.Adoption) report.Ref { return cluster.RefOf(c.Object) })
}

func wouldRelease(claims []workload.Adoption) report.Finding {
	controller := claims[0].ReleasedBy
	released := claimed(claims)
	selector := selectors.Of(controller)
	has := claims[0].Object.GetLabels()
	cause := "A StatefulSet keeps only pods named " + controller.GetName() + "-NUMBER."
	if missed := selectors.Unmet(selector, has); len(missed) > 0 {
		cause = fmt.Sprintf("It selects %s, and %s has %s.",
			selectors.Written(selector), phrase.Short(released[0]), valuesOf(missed, has))
	}
	effect := "a replacement is made."
	if cluster.SpecOf(controller).Type == cluster.TypeOrdinals {
		effect = "its name blocks a replacement."
	}
	return report.WouldRelease.Explained(
		fmt.Sprintf("%s will release %s.", phrase.Short(cluster.RefOf(controller)), few(released)),
		cause+" A released object keeps running without a controller, and "+effect,
		"Keep the labels that the selector needs. If this is intended, for example for debugging, delete the released "+
			"objects when you are done.",
		append(released, cluster.RefOf(controller))...)
}

func (a *audit) wouldAdopt(claims []workload.Adoption) report.Finding {
	orphans := claimed(claims)
	adopters := cluster.RefsOf(claims[0].Adopters)
	them := phrase.Agree(len(orphans), "it", "them")
	objects := slices.Concat(orphans, adopters)
	if len(adopters) > 1 {
		return report.AdoptionRace.Explained(
			fmt.Sprintf("%s can %s adopt %s.", few(adopters), phrase.BothOrAll(len(adopters)), few(orphans)),
			"The first controller to see "+them+" wins, and may then delete pods to keep its replica count.",
			"Label "+them+" so that at most one of these selectors matches, and give each controller "+
				"a selector of its own.",
			objects...)
	}
	adopter := a.matches.selectorOf[adopters[0]]
	return diagnose.WouldAdopt(orphans, adopter.ref, adopter.selector, afterAdoption(a.matches, adopter))
}

// afterAdoption says what the one adopter does with what it has taken.
func afterAdoption(m *matches, adopter *podSelector) string {
	switch spec := cluster.SpecOf(adopter.object); {
	case spec.Makes == cluster.ReplicaSet:
		return "A ReplicaSet with the " + adopter.ref.Kind + "'s own template becomes its current ReplicaSet; " +
			"any other is scaled to zero."
	case spec.Type == cluster.TypeOrdinals:
		return "It deletes a pod whose ordinal is too high for its replicas, and may replace one from another revision."
	case spec.Type == cluster.TypeOnePerNode:
		return "It keeps one pod on each node, so it deletes a second one, " +
			"and may replace one from another revision."
	case spec.Type == cluster.TypeCompletions:
		return "It counts an adopted pod towards its completions, and deletes any beyond its parallelism."
	}
	replicas := m.workloads.Replicas(adopter.ref)
	pods := replicas.Active + lists.Count(podsOf(adopter.sets), func(pod *corev1.Pod) bool {
		return !m.settled(pod) && slices.Equal(m.adopters[cluster.RefOf(pod)], []report.Ref{adopter.ref})
	})
	count := fmt.Sprintf("It then has %s for %s", phrase.Count(pods, "pod"), phrase.Count(replicas.Wanted, "replica"))
	if pods > replicas.Wanted {
		return fmt.Sprintf("%s and deletes %d, starting with those that are not yet running.", count, pods-replicas.Wanted)
	}
	return count + ", so it deletes none, and creates only the missing pods."
}

// unowned reports each pod that has no controller and will get none.
func (a *audit) unowned() []report.Finding {
	var findings []report.Finding
	for _, pod := range a.state.Pods.In(a.matches.namespace) {
		if metav1.GetControllerOfNoCopy(pod) != nil || cluster.Static(pod) ||
			a.matches.adopters[cluster.RefOf(pod)] != nil {
			continue
		}
		findings = append(findings, drain.Unowned(cluster.RefOf(pod)))
		a.doubtHash(pod)
	}
	return findings
}

// doubtHash notes an orphaned pod that a new Deployment's ReplicaSet may adopt. That depends on
// the template's hash, which differs between Kubernetes releases.
func (a *audit) doubtHash(orphan *corev1.Pod) {
	for _, s := range a.matches.byLabels.Selecting(orphan.Labels) {
		spec := cluster.SpecOf(s.object)
		for _, key := range spec.GeneratedLabels {
			hash, has := orphan.Labels[key]
			if has && spec.Makes == cluster.ReplicaSet && a.manifests.creates(s.object) {
				a.gaps.add("adoption",
					fmt.Sprintf("the ReplicaSet of %s will adopt the orphans labelled %s=%s if its template "+
						"is the one that they were made from", phrase.ShortFrom(a.gaps.namespace, s.ref), key, hash))
			}
		}
	}
}
