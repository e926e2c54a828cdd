package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/action"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/endpoints"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// selectorMiss is a workload that a Service's selector was plainly meant for, and does not match.
type selectorMiss struct {
	service  *corev1.Service
	workload report.Ref
	// sample is one of its pods, or one that it would make, and has the labels.
	sample *corev1.Pod
	labels labels.Set
	// unmet holds the selector's keys that the pods fail, sorted.
	unmet []string
	// leftover names a controller that the selector does match, and that is scaled to zero. It may be "".
	leftover string
}

var (
	// identityKey matches the labels that say which application a pod is.
	identityKey = regexp.MustCompile(`(^|[/.])(app|name|k8s-app|run|service)$`)
	// roleKey matches those that an operator gives to some pods, at some times.
	roleKey = regexp.MustCompile(`(?i)(role|leader|primary|master|active|standby|state|pod-name|pod-index)`)
)

// meantFor returns the likeliest workload for a Service that selects no pod, or nil if there is none that is plain.
func (s *Services) meantFor(service *corev1.Service) (best *selectorMiss) {
	var bestScore int
	for _, pod := range s.samplesIn(service.Namespace).near(service) {
		miss := s.missOf(service, pod)
		if score := miss.likelihood(); score > bestScore {
			best = miss
			bestScore = score
		}
	}
	return best
}

func (s *Services) missOf(service *corev1.Service, pod *corev1.Pod) *selectorMiss {
	miss := &selectorMiss{service: service, workload: s.exam.Index.RootOwner(pod), sample: pod, labels: pod.Labels}
	for _, key := range slices.Sorted(maps.Keys(service.Spec.Selector)) {
		if value, has := pod.Labels[key]; !has || value != service.Spec.Selector[key] {
			miss.unmet = append(miss.unmet, key)
		}
	}
	return miss
}

// missed returns the workload that a Service with no pod was meant for, or nil. It selects the templates of selected.
func (s *Services) missed(service *corev1.Service, selected []report.Ref) *selectorMiss {
	if len(selected) == 0 {
		return s.meantFor(service)
	}
	pod := endpoints.RealPod(s.exam.State, service, selected, s.samplesIn(service.Namespace).pods)
	if pod == nil {
		return nil
	}
	miss := s.missOf(service, pod)
	miss.leftover = phrase.Short(selected[0])
	return miss
}

// podsMeant returns the pods of a workload that a Service for it should select.
func (s *Services) podsMeant(workload report.Ref) []*corev1.Pod {
	return s.meantToServe(s.exam.Index.Pods(workload))
}

// meantToServe returns the active ones among pods or, if there are none, those that are lost and not replaced.
func (s *Services) meantToServe(pods []*corev1.Pod) []*corev1.Pod {
	if active := lists.Filter(pods, cluster.Active); len(active) > 0 {
		return active
	}
	return lists.Filter(pods, func(pod *corev1.Pod) bool { return s.exam.Observer.Pod(pod).Troubled() })
}

// identifies reports whether a label of the pods says which application they are: by its key, or since its value is
// the workload's name.
func (m *selectorMiss) identifies(key string) bool {
	return identityKey.MatchString(key) || m.labels[key] == m.workload.Name && !roleKey.MatchString(key)
}

// onlyTypos reports whether only typos and stale labels stand between the Service and the workload.
func (m *selectorMiss) onlyTypos() bool {
	var identified bool
	for key, value := range m.service.Spec.Selector {
		identified = identified || m.identifies(key) && m.labels[key] == value
	}
	return lists.Every(m.unmet, func(key string) bool {
		forgotten := !m.labels.Has(key) && !roleKey.MatchString(key) && len(m.unmet) == 1
		stale := endpoints.ReleaseKey.MatchString(key) && !strings.HasPrefix(key, "rollouts-")
		return m.typoFor(key) != "" || identified && (stale || forgotten)
	})
}

// correctable reports whether sending the Service's traffic to the workload is safe to suggest. It is not where the
// selector means other pods: another role, environment or application, or a release beside one that has a Service.
func (m *selectorMiss) correctable(s *Services) bool {
	others := s.Endpoints().Selectors().Services(m.sample)
	for _, key := range m.unmet {
		picks := func(other *corev1.Service) bool { return labels.Set(other.Spec.Selector).Has(key) }
		forgotten := !m.labels.Has(key) && m.typoFor(key) == ""
		switch {
		case phrase.TypoOf(m.service.Spec.Selector[key], m.labels[key]) == phrase.WrongCase:
		case endpoints.ReleaseKey.MatchString(key) && slices.ContainsFunc(others, picks):
			return false
		case !m.namesake() && (forgotten || len(others) > 0):
			return false
		}
	}
	return m.onlyTypos() || lists.Every(m.unmet, m.identifies)
}

// namesake reports whether the Service is named after the workload.
func (m *selectorMiss) namesake() bool { return endpoints.NamedAfter(m.service, m.workload) }

// likelihood is 0 unless the Service is the workload's namesake, or there are onlyTypos.
func (m *selectorMiss) likelihood() (score int) {
	if m.onlyTypos() {
		score += 2
	}
	if m.namesake() {
		score += 3
	}
	return score
}

// typoFor returns the pods' label that the selector's was meant to be, or "": a typo in the key or in the value, or
// the same value under another of the keys for an application's name.
func (m *selectorMiss) typoFor(key string) string {
	wanted := m.service.Spec.Selector[key]
	if m.labels.Has(key) {
		if phrase.TypoOf(wanted, m.labels[key]) != "" {
			return key
		}
		return ""
	}
	for _, other := range slices.Sorted(maps.Keys(m.labels)) {
		// A label that the selector asks for already is not what another of its keys meant.
		_, selected := m.service.Spec.Selector[other]
		namesIt := identityKey.MatchString(key) || wanted == m.workload.Name && !roleKey.MatchString(key) && !selected
		synonym := namesIt && m.identifies(other)
		if m.labels[other] == wanted && (synonym || obstacle.KeyTypo(key, other) != "") {
			return other
		}
	}
	return ""
}

func (m *selectorMiss) String() string {
	var wanted, actual []string
	for _, key := range m.unmet {
		wanted = append(wanted, key+"="+m.service.Spec.Selector[key])
		if own := cmp.Or(m.typoFor(key), key); m.labels.Has(own) {
			actual = append(actual, own+"="+m.labels[own])
		} else {
			actual = append(actual, "no label "+key)
		}
	}
	whose := "the pods of " + phrase.Short(m.workload) + " have"
	if cluster.Pod.Is(m.workload) {
		whose = phrase.Short(m.workload) + " has"
	}
	text := fmt.Sprintf("it selects %s, and %s %s", phrase.And(wanted), whose, phrase.And(actual))
	if m.leftover != "" {
		text += "; the selector is that of " + m.leftover + ", which is scaled to zero"
	}
	return text
}

// correction plays the patch of the selector. Its goal is to select the workload's pods and no others.
func (m *selectorMiss) correction(s *Services) prove.Result {
	changes := map[string]*string{}
	for _, key := range m.unmet {
		changes[key] = nil
		if own := cmp.Or(m.typoFor(key), key); m.labels.Has(own) && !endpoints.ReleaseKey.MatchString(own) {
			changes[own] = new(m.labels[own])
		}
	}
	ref := cluster.RefOf(m.service)
	patch := action.Patch{Object: ref, Type: types.MergePatchType,
		Patch: `{"spec":{"selector":` + kubectl.JSON(changes) + `}}`}
	return s.exam.ofServices.PatchService(patch, func(after *whatif.World) bool {
		selected := s.Endpoints().Selectors().Pods(after.State().Get(ref))
		return slices.Equal(s.meantToServe(selected), s.podsMeant(m.workload))
	})
}
