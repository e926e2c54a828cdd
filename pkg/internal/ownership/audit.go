package ownership

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/deletion"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// audit finds the conflicts in one namespace that concern the question.
type audit struct {
	skipped   []report.Skipped
	state     *cluster.State
	manifests *manifests
	matches   *matches
	focus     focus
	owners    *ownerLookup
	gaps      *gaps
	shell     kubectl.Shell
	stage     *stage
	hints     int
}

func (a *audit) findings(ctx context.Context) []report.Finding {
	findings := slices.Concat(a.overlappingControllers(ctx), a.spanningServices(ctx), a.multipleBudgets(ctx),
		a.uncountableBudgets(ctx), a.ambiguousAutoscalers(), a.unmatched(), a.scaledObjectsWithoutTarget(),
		a.writersConflicts(), a.missedPeers(), a.monitorFindings(), a.overdueDeletions(), a.unowned())
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return !a.focus.has(f.Objects...) })
	return slices.Concat(a.claims(), a.danglingOwners(), findings)
}

// mendBy adds to a finding the command that opens obj for editing, and what would undo that. An object of -f
// is mended in its file.
func (a *audit) mendBy(f report.Finding, obj cluster.Object) report.Finding {
	if a.manifests.applies(cluster.RefOf(obj)) {
		return f
	}
	f.Remedy += a.alsoAtSource(obj)
	edit := prove.ByHand(a.state, cluster.RefOf(obj))
	if f.Code == report.DanglingOwner {
		// The owner that the object names is not there to undo anything.
		edit = prove.NotSimulated(edit.Change())
	}
	edit.Attach(&f, a.shell)
	return f
}

// focus is the part of a namespace that is in question.
type focus struct {
	targets []report.Ref
	graph   ownerGraph
	// deletions is set if the question is about one object, and so about all that it owns.
	deletions *deletion.Graph
	// objects holds the targets and what they own or select, and is nil in an audit. above holds their owners.
	objects, above sets.Set[report.Ref]
}

func newFocus(m *matches, scope cluster.Scope, targets []report.Ref) focus {
	if len(targets) == 0 && scope.Selector != nil {
		targets = cluster.RefsOf(m.index.Matching(m.namespace, scope.Selector))
	}
	f := focus{targets: targets}
	var dependents []cluster.Object
	if len(scope.Targets) == 1 && len(m.manifests.all) == 0 {
		if target := m.state.Get(targets[0]); target != nil && cluster.MayHaveDependents(target) {
			f.deletions = deletion.NewGraph(m.state, m.namespace)
			dependents = f.deletions.Below(target)
		}
	}
	f.graph = newOwnerGraph(m.state, m.namespace, targets, dependents)
	if len(targets) == 0 && scope.Selector == nil {
		return f
	}
	f.objects = sets.New(targets...)
	f.above = sets.New[report.Ref]()
	for _, target := range targets {
		f.objects.Insert(f.graph.descendants(target)...)
		if obj := m.state.Get(target); obj != nil {
			f.above.Insert(m.controllers(obj)...)
		}
		if s := m.selectorOf[target]; s != nil {
			f.objects.Insert(cluster.RefsOf(podsOf(s.sets))...)
		}
	}
	for _, claim := range m.claims {
		if claim.ReleasedBy != nil && f.objects.Has(cluster.RefOf(claim.ReleasedBy)) {
			f.objects.Insert(cluster.RefOf(claim.Object))
		}
	}
	return f
}

// has reports whether any of refs is in question.
func (f focus) has(refs ...report.Ref) bool { return f.objects == nil || f.objects.HasAny(refs...) }

// gaps collects what limits the answer.
type gaps struct {
	state *cluster.State
	// namespace is the one that the reader is looking at.
	namespace string
	noted     []report.Gap
	// unread holds the owners and autoscalers' targets that could not be looked up.
	unread []report.Ref
}

func (g *gaps) add(subject, message string) {
	g.noted = append(g.noted, report.Gap{Subject: subject, Message: message})
}

// all gives one gap for each kind of unread object that no other gap explains, and then those that were added.
func (g *gaps) all() []report.Gap {
	unread := lists.Distinct(g.unread)
	unexplained := lists.Except(unread, func(ref report.Ref) bool {
		kind := cluster.KindNamed(cluster.GroupKind(ref))
		return slices.Contains(readKinds, kind) && !g.state.Knows(kind, ref.Namespace) ||
			slices.ContainsFunc(g.state.Gaps, func(gap report.Gap) bool { return gap.Subject == resourceOf(ref) })
	})
	var all []report.Gap
	for _, refs := range lists.Group(unexplained, resourceOf) {
		message := fmt.Sprintf("%s %s not read, and may be gone or have owners",
			phrase.Few(phrase.ShortsFrom(g.namespace, refs)), phrase.Agree(len(refs), "was", "were"))
		all = append(all, report.Gap{Subject: resourceOf(refs[0]), Message: message})
	}
	return append(all, g.noted...)
}

func resourceOf(ref report.Ref) string {
	resource, _ := meta.UnsafeGuessKindToResource(cluster.GroupKind(ref).WithVersion(""))
	return resource.Resource
}
