package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/status"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// observe reads the pods ahead of the rules, which ask it whether a pod is in trouble, and then look for the cause.
func (w *Workload) observe() {
	w.seen = map[*corev1.Pod]status.Observation{}
	for _, pod := range w.Pods {
		if seen := w.exam.Observer.Pod(pod); seen != (status.Observation{}) {
			w.seen[pod] = seen
		}
	}
	w.Wanted += w.exam.Observer.Missed(w.Ref, w.Pods)
}

// Seen is what the cluster reports of one of an examined workload's pods.
func (w *Workload) Seen(pod *corev1.Pod) status.Observation { return w.seen[pod] }

// accountForSymptoms gives a Problem to each symptom that no rule has explained, so that none is left out.
func (w *Workload) accountForSymptoms() {
	// A pod that fails in an unknown way may well be why its controller is late, so pods come first. A failed or
	// idle Job speaks for its pods.
	controllers := w.observeControllers()
	for _, symptom := range controllers {
		if symptom.Reason == report.ReasonJobFailed || symptom.Reason == report.ReasonJobIdle {
			stopped := lists.Filter(w.exam.Index.Pods(symptom.Object), func(pod *corev1.Pod) bool { return hasStopped(w.seen, pod) })
			w.add(Reported{Symptoms: []report.Symptom{symptom}, Pods: stopped})
		}
	}
	w.accountForPods()
	for _, symptom := range controllers {
		w.Symptoms = append(w.Symptoms, symptom)
		if !w.explains(symptom) {
			w.add(Reported{Symptoms: []report.Symptom{symptom}})
		}
	}
	if w.fails() {
		w.Passing = lists.Except(w.Passing, func(p report.Passing) bool {
			return p.Pods == 0 && (p.Reason == report.ReasonCreating || p.Reason == report.ReasonReconciling)
		})
	}
}

func hasStopped(observations map[*corev1.Pod]status.Observation, pod *corev1.Pod) bool {
	return observations[pod].Symptom.Reason == report.ReasonStopped
}

// observeControllers returns their symptoms. A what-if has none, since it settles what a controller has yet to do.
func (w *Workload) observeControllers() (symptoms []report.Symptom) {
	if w.exam.WhatIf != nil || w.Partial {
		return nil
	}
	note := func(ref report.Ref, seen status.Observation) {
		if seen.Troubled() {
			symptoms = append(symptoms, seen.Symptom)
		} else if seen.Passing.Reason != "" {
			w.Passing = append(w.Passing, report.Passing{Object: ref, Cause: seen.Passing})
		}
	}
	for _, controller := range w.exam.Observer.Controllers(w.Ref) {
		note(cluster.RefOf(controller), w.exam.Observer.Controller(controller))
	}
	note(w.Ref, w.exam.Observer.Owner(w.Ref))
	return symptoms
}

// explains reports whether the findings so far account for a symptom of a controller.
func (w *Workload) explains(symptom report.Symptom) bool {
	switch symptom.Reason {
	case report.ReasonCreateRefused:
		return slices.ContainsFunc(w.Findings, func(f report.Finding) bool { return f.Code == report.PodsNotCreated })
	case report.ReasonChangeUnseen, report.ReasonNotProgressing, report.ReasonJobRefused:
		return false // No trouble of its pods can cause these.
	default:
		return w.fails()
	}
}

// fails reports whether the workload has an error of its own, or gets one for its nodes.
func (w *Workload) fails() bool {
	return len(w.onDownNodes()) > 0 ||
		slices.ContainsFunc(w.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

func (w *Workload) accountForPods() {
	explained := sets.New[report.Ref]()
	for _, finding := range w.Findings {
		if finding.Severity == report.Error {
			explained.Insert(finding.Objects...)
		}
	}
	var left []*corev1.Pod
	for _, pod := range w.Pods {
		seen, unhealthy := w.seen[pod]
		switch {
		case !unhealthy:
		case explained.Has(cluster.RefOf(pod)):
			w.noteSymptom(seen)
		case !seen.Troubled():
			w.notePassing(seen.Passing)
		case w.exam.WhatIf != nil && isSupposed(w.exam, pod):
		case cluster.Waiting(pod) && w.getsNodeSoon(pod):
			w.notePassing(report.Cause{Reason: report.ReasonStarting})
		default:
			w.noteSymptom(seen)
			left = append(left, pod)
		}
	}
	for _, pods := range lists.Group(left, func(pod *corev1.Pod) report.Cause { return causeSeen(w.exam, w.seen, pod) }) {
		w.report(pods)
	}
}

// isSupposed reports whether a pod's state is the what-if's doing, and so for the rules and the harm to judge.
func isSupposed(e *Examiner, pod *corev1.Pod) bool {
	return cluster.Waiting(pod) || e.State.NodeDown(pod.Spec.NodeName) || e.World.Predicted(pod) && !cluster.Finished(pod)
}

// getsNodeSoon reports whether a waiting pod fits, and the scheduler's last word may only be out of date.
func (w *Workload) getsNodeSoon(pod *corev1.Pod) bool {
	i := slices.IndexFunc(w.Waiting, func(d *Diagnosis) bool { return slices.Contains(d.Pods, pod) })
	since := w.seen[pod].Symptom.Since
	young := since.IsZero() || w.exam.State.Now.Sub(since.Time) <= status.SchedulePatience
	return i >= 0 && w.Waiting[i].Fits() && (young || w.Waiting[i].Verdict == report.VerdictPreempting)
}

func (w *Workload) noteSymptom(seen status.Observation) {
	if seen.Troubled() {
		w.Symptoms = append(w.Symptoms, seen.Symptom)
	}
}

func (w *Workload) notePassing(cause report.Cause) {
	for i, p := range w.Passing {
		if p.Pods > 0 && p.Cause == cause {
			w.Passing[i].Pods++
			return
		}
	}
	w.Passing = append(w.Passing, report.Passing{Object: w.Ref, Cause: cause, Pods: 1})
}

// causeSeen is as much of a pod's cause as its symptom shows.
func causeSeen(e *Examiner, observations map[*corev1.Pod]status.Observation, pod *corev1.Pod) report.Cause {
	switch reason := observations[pod].Symptom.Reason; reason {
	case report.ReasonStopped:
		own, _ := status.StopOf(pod)
		return reason.Of(own)
	case report.ReasonRestarting:
		return reason.Of(status.Restarting(e.State, pod).Name)
	case report.ReasonNotReady:
		ready := cmp.Or(cluster.PodCondition(pod, corev1.PodReady), &corev1.PodCondition{})
		return reason.Of(cmp.Or(pod.Status.Reason, ready.Reason))
	default:
		return report.Cause{Reason: reason}
	}
}

// report adds the Problem of pods that show the same, and that no rule has explained.
func (w *Workload) report(pods []*corev1.Pod) {
	for i, finding := range w.Findings {
		if finding.Code == report.SchedulerDisagrees && slices.Contains(finding.Objects, cluster.RefOf(pods[0])) {
			w.Findings[i].Severity = report.Error // It has lasted too long to be an old message.
			return
		}
	}
	switch cause := causeSeen(w.exam, w.seen, pods[0]); cause.Reason {
	case report.ReasonNodeDown:
		// A node takes all its agents with it. Where it is in question itself, its finding says that once.
		if w.exam.AllNodes {
			pods = lists.Except(pods, cluster.TiedToNode)
		}
		if len(pods) > 0 {
			w.add(OnDownNode(pods))
		}
	case report.ReasonStuckTerminating:
		w.add(StuckTerminating{Pods: pods, unawaited: true})
	default:
		symptoms := lists.Map(pods, func(pod *corev1.Pod) report.Symptom { return w.seen[pod].Symptom })
		w.add(Reported{Symptoms: symptoms, Pods: pods, subject: cause.Subject})
	}
}

// onDownNodes returns the pods that do not serve because their nodes really are down.
func (w *Workload) onDownNodes() []*corev1.Pod {
	if w.exam.WhatIf != nil || len(w.seen) == 0 {
		return nil
	}
	return lists.Filter(w.Pods, func(pod *corev1.Pod) bool { return w.seen[pod].Symptom.Reason == report.ReasonNodeDown })
}
