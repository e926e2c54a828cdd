package question

import (
	"context"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/emulation"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Request is what a command reads for a question.
type Request struct {
	// Args name the targets, as they were typed.
	Args []string
	// NodeGroups name more targets: the nodes of pool/NAME, zone/NAME or a label selector.
	NodeGroups []string
	Scenario   Scenario
	// Files is set by -f and -k, even if they hold no manifest that is of interest.
	Files bool
	// Needs lists what the command reads for a question about a namespace, or with "" about all of them.
	Needs func(namespace string) []cluster.Need
	// Simulates adds what the simulator reads.
	Simulates bool
	// Ownership is as in source.Request.
	Ownership bool
	// Kinds are those of the manifests that can be targets, beside workloads and pods.
	Kinds []*cluster.Kind
}

// Read fills in Before and the targets. Without any other scope, the manifests are the targets.
func (q *Question) Read(ctx context.Context, reader source.Reader, r Request) (err error) {
	q.reader = reader
	aboutManifests := r.Files && len(r.Args)+len(r.NodeGroups) == 0 && q.Scope.Namespace != "" && q.Scope.Selector == nil
	written := r.Scenario.Manifests
	namespaces, _ := r.contents(written)
	if aboutManifests && len(namespaces) > 0 && !slices.Contains(namespaces, q.Scope.Namespace) {
		q.Scope.Namespace = namespaces[0]
	}
	needsOf := func(namespace string, targets []report.Ref) []cluster.Need {
		return slices.Concat(lists.FlatMap(namespaces, r.needs), r.needs(namespace), lists.FlatMap(targets, needsOfTarget),
			lists.FlatMap(targets, func(target report.Ref) []cluster.Need { return needsOfTraffic(q.Command, target) }))
	}
	request := source.Request{
		Args: r.Args, Namespace: q.Scope.Namespace, Needs: needsOf(q.Scope.Namespace, nil), NeedsOf: needsOf, NoManifests: !r.Files,
		Ownership: r.Ownership,
	}
	q.Before, q.Scope.Targets, err = reader.Read(ctx, request)
	if err != nil {
		return err
	}
	request = request.About(q.Scope.Targets)
	q.Scope.Namespace = request.Namespace
	q.Needs = request.Needs
	if err := q.spellOutTargets(r); err != nil {
		return err
	}
	emulation.Match(q.Before)
	written, q.Skipped = Applies(q.Before, written)
	if err := Unrendered(q.Skipped); err != nil && len(written) == 0 {
		return err
	}
	if !aboutManifests {
		return nil
	}
	_, q.Scope.Targets = r.contents(written)
	if len(q.Scope.Targets) == 0 {
		q.Before.Gaps = append(q.Before.Gaps, report.Gap{Subject: report.GapManifests,
			Message: "none has a kind that this command examines, so this answer is about namespace " + q.Scope.Namespace})
	}
	return nil
}

// needsOfTarget lists the kinds that only a question about such a target reads.
func needsOfTarget(target report.Ref) []cluster.Need {
	switch kind := cluster.AnyKindNamed(cluster.GroupKind(target)); {
	case kind == cluster.HorizontalPodAutoscaler || kind == cluster.ScaledObject:
		return cluster.PodAutoscalerNeeds(target.Namespace)
	case slices.Contains(cluster.RouteKinds, kind):
		return cluster.Needs(target.Namespace, kind)
	}
	return nil
}

// needsOfTraffic lists what can keep traffic from the Services that a target is or leads to. Only `why` says that.
func needsOfTraffic(command string, target report.Ref) []cluster.Need {
	kind := cluster.AnyKindNamed(cluster.GroupKind(target))
	if command != "why" || kind != cluster.Service && !slices.Contains(cluster.RouteKinds, kind) {
		return nil
	}
	return cluster.Needs(target.Namespace, cluster.NetworkPolicy, cluster.ScaledObject)
}

// spellOutTargets gives each target its full name, and adds the nodes of the groups.
func (q *Question) spellOutTargets(r Request) error {
	var targets []report.Ref
	for _, target := range q.Scope.Targets {
		meant, err := source.Meant(q.Before, target, r.Args)
		if err != nil {
			return err
		}
		targets = append(targets, meant)
	}
	nodes, err := selectNodes(q.Before, "the target", r.NodeGroups)
	if err != nil {
		return err
	}
	for _, name := range nodes {
		targets = append(targets, cluster.Node.Ref("", name))
	}
	q.Scope.Targets = lists.Distinct(targets)
	return nil
}

// contents lists the namespaces of the manifests of built-in kinds, sorted, and those that can be targets.
func (r Request) contents(manifests []cluster.Manifest) (namespaces []string, targets []report.Ref) {
	for _, manifest := range manifests {
		obj := manifest.Object
		kind := cluster.KindOf(manifest.Object)
		if kind != nil && obj.GetNamespace() != "" {
			namespaces = append(namespaces, obj.GetNamespace())
		}
		if kind == cluster.Pod || cluster.SpecOf(obj).Makes != nil || slices.Contains(r.Kinds, kind) {
			targets = append(targets, cluster.RefOf(obj))
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces), lists.Distinct(targets)
}

func (r Request) needs(namespace string) []cluster.Need {
	needs := r.Needs(namespace)
	if !r.Simulates {
		return needs
	}
	if r.Files || r.Scenario.MostReplicas {
		needs = slices.Concat(needs, cluster.PodAutoscalerNeeds(namespace))
	}
	if len(r.Scenario.Drain)+len(r.Scenario.Upgrade) > 0 || r.Scenario.Peak {
		needs = slices.Concat(needs, cluster.PodAutoscalerNeeds(""))
	}
	// What is supposed may displace any workload's pods.
	if r.Scenario.ChangesNodes() || r.Files || r.Scenario.scales() {
		namespace = ""
	}
	return slices.Concat(needs, whatif.Needs(namespace))
}
