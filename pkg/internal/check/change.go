package check

import (
	"context"
	"maps"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/spread"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// change is the manifests, and what the first so many of them come to.
type change struct {
	q        *question.Question
	config   *scheduling.Config
	scenario question.Scenario

	// manifests are those that a deploy applies, and q.Manifests is what becomes of each.
	manifests []cluster.Manifest
	// changed names those that make a difference, and ends says how many manifests there are up to each.
	changed []report.Ref
	ends    []int
	// respecified holds the workloads whose pods would ask for something else than they do.
	respecified sets.Set[report.Ref]
	// restarted holds those that only get new pods, as many as before and asking for the same.
	restarted sets.Set[report.Ref]
	outcomes  map[int]*outcome
	// rolledOut is the outcome of their manifests alone, once it was needed.
	rolledOut *outcome
	// audited holds the only namespaces whose spread the change can touch. It is empty if any may be.
	audited []string
	// suspects holds the manifests whose fields were listed so far.
	suspects map[report.Ref]suspect
}

func newChange(q *question.Question, config *scheduling.Config, s question.Scenario) *change {
	c := &change{q: q, config: config, scenario: s, respecified: sets.New[report.Ref](), outcomes: map[int]*outcome{}}
	c.restarted = sets.New[report.Ref]()
	c.suspects = map[report.Ref]suspect{}
	c.manifests, _ = question.Applies(q.Before, s.Manifests)
	for i, applied := range q.Manifests {
		ref := cluster.RefOf(applied.Object)
		if applied.Previous == nil || !equality.Semantic.DeepEqual(substance(applied.Previous), substance(applied.Object)) {
			c.changed = append(c.changed, ref)
			c.ends = append(c.ends, i+1)
		}
		if !equality.Semantic.DeepEqual(demands(applied.Previous), demands(applied.Object)) {
			c.respecified.Insert(ref)
		} else if spec := cluster.SpecOf(applied.Object); spec.Template != nil &&
			spec.Replicas == cluster.SpecOf(applied.Previous).Replicas {
			c.restarted.Insert(ref)
		}
		// Which hooks run was decided from all the manifests, and holds for any part of them.
		if c.manifests[i].Hook != nil {
			c.manifests[i].Hook = &provider.Hook{OnInstall: true, OnUpgrade: true}
		}
	}
	return c
}

// substance is an object without its status and the plugin's own notes.
func substance(obj cluster.Object) map[string]any {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // what was decoded from JSON converts
	annotations := maps.Clone(obj.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool { return cluster.IsOwnAnnotation(key) })
	fields["metadata"] = []map[string]string{obj.GetLabels(), annotations}
	delete(fields, "status")
	delete(fields, "kind")
	delete(fields, "apiVersion")
	return fields
}

// demands is a workload's pod spec without its images, or nil.
func demands(obj cluster.Object) *corev1.PodSpec {
	template := cluster.SpecOf(obj).Template
	if template == nil {
		return nil
	}
	spec := template.Spec.DeepCopy()
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].Image = ""
		}
	}
	return spec
}

// upTo plays the first n manifests.
func (c *change) upTo(ctx context.Context, n int) (o *outcome, err error) {
	o = c.outcomes[n]
	if o == nil {
		o, err = c.play(ctx, func(i int) bool { return i < n })
		if err == nil {
			c.outcomes[n] = o
		}
	}
	return o, err
}

// play plays some of the manifests. Those with a selector that the server refuses are only stored, as refused.
func (c *change) play(ctx context.Context, chosen func(i int) bool) (*outcome, error) {
	everywhere := func() *question.Question {
		return &question.Question{
			Command: c.q.Command, Shell: c.q.Shell, Brief: true, FindingsOnly: true, Before: c.q.Before, Audited: c.audited,
		}
	}
	o := &outcome{stored: everywhere(), played: everywhere()}
	scenario := c.scenario
	scenario.Manifests = nil
	var stored []cluster.Manifest
	for i, manifest := range c.manifests {
		if !chosen(i) {
			continue
		}
		stored = append(stored, manifest)
		if len(c.q.Manifests[i].Refusals) == 0 {
			scenario.Manifests = append(scenario.Manifests, manifest)
		}
	}
	if err := o.stored.Store(ctx, stored); err != nil {
		return nil, err
	}
	if err := o.played.Simulate(ctx, c.config, scenario); err != nil {
		return nil, err
	}
	if o.played.WhatIf == nil {
		// What would happen anyway is not the change's doing.
		o.played.WhatIf = &report.WhatIf{}
		o.played.World.Cloud().SupposeDoubtful()
		if err := o.played.World.Settle(ctx); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// compare parts one question's findings into those of the change, each with its source, and the cluster's own.
func (c *change) compare(ctx context.Context, before, after *outcome, ask int) (worse, same []report.Finding, err error) {
	was, err := before.found(ctx, ask)
	if err != nil {
		return nil, nil, err
	}
	is, err := after.found(ctx, ask)
	if err != nil {
		return nil, nil, err
	}
	worse, known := question.Worse(was, is)
	worse = lists.Except(worse, func(f report.Finding) bool { return c.comesOfAnyRollout(ctx, ask, is.State, f) })
	old := spread.NotKnownToBeNew(before.reports[ask], after.reports[ask])
	ofBystander := func(f report.Finding) bool { return old(f) && len(c.changedAmong(is.State, f.Objects)) == 0 }
	same = lists.Filter(worse, ofBystander)
	worse = lists.Except(worse, ofBystander)
	for _, finding := range known {
		if c.failsAnew(finding) {
			worse = append(worse, finding)
		} else {
			same = append(same, finding)
		}
	}
	for i, finding := range worse {
		worse[i].Source = c.sourceAmong(is.State, finding.Objects)
		if worse[i].Source != "" {
			continue
		}
		culprit := "the manifests"
		if ref, found := c.bisect(ctx, ask, question.Found{State: is.State, Findings: worse[i : i+1]}); found {
			culprit = phrase.ShortFrom(c.q.Scope.Namespace, ref)
			worse[i].Source = c.q.State.Sources[ref]
			worse[i].Place = &report.Place{Object: ref}
		}
		// The usual remedy would have the bystander give way.
		if finding.Severity == report.Error && finding.Code != report.CausesHarm {
			worse[i].SetRemedy("This is caused by " + culprit + ". Change that first.")
		}
	}
	return worse, same, nil
}

// ofLayout are the codes that turn on where pods happened to land.
var ofLayout = []report.Code{
	report.SingleZone, report.SingleNode, report.SkewExceeded, report.ReplacementsDoNotFit, report.TrafficImbalance,
	report.LocalTrafficGap, report.ScaleInBreaksSpread,
}

// comesOfAnyRollout reports whether such a finding also follows if the pods of unchanged specs are merely made anew.
func (c *change) comesOfAnyRollout(ctx context.Context, ask int, state *cluster.State, finding report.Finding) bool {
	if !slices.Contains(ofLayout, finding.Code) || !slices.ContainsFunc(c.changed, c.restarted.Has) {
		return false
	}
	if lists.Every(c.changed, c.restarted.Has) {
		return true
	}
	if c.rolledOut == nil {
		// A part of the manifests may be refused for want of the rest.
		var err error
		restarts := func(i int) bool { return c.restarted.Has(cluster.RefOf(c.q.Manifests[i].Object)) }
		c.rolledOut, err = c.play(ctx, restarts)
		if err != nil {
			return false
		}
	}
	anyway, err := c.rolledOut.found(ctx, ask)
	beyond, _ := question.Worse(anyway, question.Found{State: state, Findings: []report.Finding{finding}})
	return err == nil && len(beyond) == 0
}

// failsAnew reports whether pods that are rewritten by the change cannot run. That their predecessors cannot
// either may have another cause.
func (c *change) failsAnew(finding report.Finding) bool {
	if finding.Code != report.Unschedulable && finding.Code != report.PodsNotCreated {
		return false
	}
	return slices.ContainsFunc(finding.Objects, c.respecified.Has)
}

// sourceAmong returns where the first of objects that the change touches was written, or "".
func (c *change) sourceAmong(state *cluster.State, objects []report.Ref) string {
	if changed := c.changedAmong(state, objects); len(changed) > 0 {
		return c.q.State.Sources[changed[0]]
	}
	return ""
}

// bisect returns the manifest with which a finding about other objects appears.
func (c *change) bisect(ctx context.Context, ask int, found question.Found) (ref report.Ref, known bool) {
	known = len(c.changed) > 0
	first := sort.Search(len(c.changed)-1, func(i int) bool {
		known = known && (c.outcomes[c.ends[i]] != nil || len(c.outcomes) < limits.PartialChanges)
		if !known {
			return true
		}
		// A part of the manifests may be refused for want of the rest.
		partial, err := c.upTo(ctx, c.ends[i])
		if err != nil {
			return false
		}
		sofar, err := partial.found(ctx, ask)
		missing, _ := question.Worse(sofar, found)
		return err == nil && len(missing) == 0
	})
	if !known {
		return ref, false
	}
	return c.changed[first], true
}
