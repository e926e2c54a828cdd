package advise

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/diagnose"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Adviser finds the fixes and the plan for the pods of one Examiner.
type Adviser struct {
	exam   *diagnose.Examiner
	groups map[*diagnose.Diagnosis]*group
	// scratch is the settled cluster without what a simulation remembers, which a search has no use for.
	scratch *whatif.World
	probes  *probes
}

// group is some alike waiting pods, and what has been tried for them.
type group struct {
	*diagnose.Diagnosis
	rootOwner report.Ref
	models    nodeModels
	// searched is set once candidates have been looked for, and proven once they have been played.
	searched, proven bool
	// due is set while its fixes are yet to be searched for, and advised once they have been.
	due, advised bool
	// passedOver is set if a plan tried nothing for it, since nothing had helped others with its cause.
	passedOver bool
	candidates []candidate
	advice     Advice
}

// Advice is the fixes for some pods, least harm first, or why they have none.
type Advice struct {
	Fixes []report.Fix
	NoFix string
	// awaitsRepair is set if mending a pool is better than any of the fixes.
	awaitsRepair bool
	// first is the proof of the first fix.
	first prove.Result
}

// OnlyRepair reports whether there are no fixes, and NoFix says to mend a pool.
func (a Advice) OnlyRepair() bool { return a.awaitsRepair && len(a.Fixes) == 0 }

// NewAdviser returns an adviser, in constant time.
func NewAdviser(exam *diagnose.Examiner) *Adviser {
	return &Adviser{exam: exam, groups: map[*diagnose.Diagnosis]*group{}}
}

func (a *Adviser) group(d *diagnose.Diagnosis) *group {
	if a.groups[d] == nil {
		a.groups[d] = &group{Diagnosis: d, rootOwner: a.exam.Index.RootOwner(d.Pods[0]), models: modelsBesidePools(d)}
	}
	return a.groups[d]
}

// KeepSample frees those of a workload's rejected nodes that no search will need.
func (a *Adviser) KeepSample(w *diagnose.Workload) {
	for _, d := range w.Waiting {
		a.group(d).KeepSample(obstacle.SampledNodes)
	}
}

// For returns what FindFixes found for some pods.
func (a *Adviser) For(d *diagnose.Diagnosis) Advice { return a.group(d).advice }

// SearchNamed picks the diagnoses of workloads that were named whose fixes are worth the effort. Some always are.
func (a *Adviser) SearchNamed(workloads ...*diagnose.Workload) {
	if !a.pickSearches(limits.MinSearches, workloads) {
		a.exam.Gap(report.GapFixes, "too many pods are Pending to search for a fix for each; ask about one workload to see its fixes")
	}
}

// SearchFound is SearchNamed for the workloads that a triage found. In a large incident none may be worth it, and
// nothing is missing then: the Plan is the answer for all of them, and works by cause.
func (a *Adviser) SearchFound(workloads ...*diagnose.Workload) { a.pickSearches(0, workloads) }

// pickSearches takes the first diagnosis of each cause before any second. It reports whether each cause has one.
func (a *Adviser) pickSearches(atLeast int, workloads []*diagnose.Workload) bool {
	var leading, following []*diagnose.Diagnosis
	for _, w := range workloads {
		for _, alike := range w.Causes() {
			if alike[0].Verdict == report.VerdictUnschedulable && alike[0].Held == nil {
				leading = append(leading, alike[0])
				following = append(following, alike[1:]...)
			}
		}
	}
	all := slices.Concat(leading, following)
	costOfEach := max(a.exam.State.Nodes.Len()*len(all), 1)
	searches := max(min(limits.SearchesEffort/costOfEach, limits.Searches), atLeast)
	for i, d := range all {
		g := a.group(d)
		if i < searches {
			g.due = true
		} else {
			g.advice.NoFix = "no fix was searched for; ask about this pod"
		}
	}
	return searches >= len(leading)
}

// search finds a group's fixes, if it was picked and that has not been done.
func (a *Adviser) search(ctx context.Context, g *group) error {
	if !g.due {
		return nil
	}
	advice, err := a.advise(ctx, g)
	if err != nil {
		return err
	}
	g.advice = advice
	g.due = false
	g.advised = true
	return nil
}

// FindFixes runs the searches that were picked, and puts each outcome into its Unschedulable finding.
func (a *Adviser) FindFixes(ctx context.Context, workloads ...*diagnose.Workload) error {
	byFirstPod := map[report.Ref]Advice{}
	for _, w := range workloads {
		for _, d := range w.Waiting {
			g := a.group(d)
			if err := a.search(ctx, g); err != nil {
				return err
			}
			if g.advised {
				byFirstPod[cluster.RefOf(d.Pods[0])] = g.advice
			}
		}
	}
	for _, w := range workloads {
		for i, finding := range w.Findings {
			advice, found := byFirstPod[finding.Objects[0]]
			if found && advice.answers(finding.Code) {
				advice.attach(&w.Findings[i], a.exam.Shell)
			}
		}
	}
	return nil
}

// answers reports whether the advice is a better remedy than the one that a finding of this code comes with.
func (a Advice) answers(code report.Code) bool {
	if code == report.AutoscalerCannotHelp {
		return len(a.Fixes) > 0 && !a.awaitsRepair
	}
	return code == report.Unschedulable
}

// attach makes the first fix the finding's remedy, or says why there is none.
func (a Advice) attach(f *report.Finding, shell kubectl.Shell) {
	if len(a.Fixes) == 0 {
		f.SetRemedy(phrase.Capital(a.NoFix) + ".")
		return
	}
	f.SetRemedy(a.Fixes[0].Summary + ".")
	a.first.Attach(f, shell)
	if a.Fixes[0].AddNodes != nil {
		// They would be only a part of the fix, and the finding has no place for the nodes.
		f.Commands = nil
		f.WayBack = nil
	}
}

func (a *Adviser) advise(ctx context.Context, g *group) (Advice, error) {
	if g.Unprovisioned != nil {
		return Advice{NoFix: "no change to the pod helps: " + g.ProvisionerRemedy()}, nil
	}
	if g.Scaling.Settles() {
		return Advice{NoFix: g.Scaling.NoFix()}, nil
	}
	if !provable(g.Diagnosis) {
		return Advice{NoFix: "no fix can be proven while " + g.Doubt()}, nil
	}
	eval, err := a.newEvaluator(ctx, g)
	if err != nil {
		return Advice{}, err
	}
	if !slices.ContainsFunc(g.Pods, diagnose.WaitsIn(eval.base)) {
		return Advice{NoFix: "no fix should be needed: it gets a node once the pods that are terminating have gone"}, nil
	}
	if heldBack := eval.missing(g.rootOwner) - eval.start.replicas[g.rootOwner].Waiting; heldBack > limits.HeldBack {
		return Advice{NoFix: "no fix was searched for: " + tooManyHeldBack(heldBack)}, nil
	}
	if _, guessed := a.exam.State.Get(g.rootOwner).(*crd.Controller); guessed {
		gap := whatif.GuessedController(g.rootOwner)
		a.exam.Gap(gap.Subject, "%s", gap.Message)
	}
	advice := Advice{awaitsRepair: g.Scaling.Repair() != ""}
	g.proven = true
	candidates := a.candidates(ctx, eval, g)
	if advice.awaitsRepair {
		// A node of that pool would do, though no simulation can show it.
		candidates = lists.Except(candidates, candidate.againstIntent)
	}
	for i, found := range bestProofs(ctx, eval, candidates) {
		if i == 0 {
			advice.first = found.verdict.Result
		}
		advice.Fixes = append(advice.Fixes, found.fix(ctx, eval))
	}
	if len(advice.Fixes) == 0 {
		advice.NoFix = cmp.Or(g.Scaling.NoFix(), whyNoFix(a.exam.State, g))
	}
	return advice, ctx.Err()
}

// provable reports whether enough is known of unschedulable pods to promise that they would land.
func provable(d *diagnose.Diagnosis) bool {
	return d.Unschedulable() && len(d.UnreadInputs) == 0 && !d.UnknownScheduler && !d.Scaling.Settles()
}

func tooManyHeldBack(pods int) string {
	return fmt.Sprintf("%d more pods would follow, too many to simulate; check that the number of replicas is right", pods)
}
