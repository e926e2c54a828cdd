package advise

import (
	"context"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
)

// fixesShown is as many as a reader will weigh.
const fixesShown = 3

// shortlist is the proofs of one workload's candidates that are worth showing, best first.
type shortlist struct {
	proofs []proof
	// missing is how many pods a complete fix places.
	missing int
}

// bestProofs proves candidates in order. It keeps one of each sort, and goes on until one places every pod.
func bestProofs(ctx context.Context, eval *evaluator, candidates []candidate) []proof {
	list := shortlist{missing: eval.missing(eval.rootOwners[0])}
	// New nodes come late in the order, so they have proofs of their own to spend.
	spent := map[bool]int{}
	for _, c := range candidates {
		if list.closedTo(c) {
			break
		}
		addsNodes := c.has(obstacle.AddNodes)
		if spent[addsNodes] == limits.Proofs || list.outdoes(c, list.missing) || c.againstIntent() && list.hasPlainFix() {
			continue
		}
		spent[addsNodes]++
		if pr := proveCandidate(ctx, eval, c); pr.places > 0 && !list.outdoes(c, pr.places) {
			list.add(pr)
		}
	}
	return list.best()
}

func (l *shortlist) complete(pr proof) bool { return pr.places >= l.missing }

// closedTo reports whether the list is full, and neither c nor any later candidate could get into it.
func (l *shortlist) closedTo(c candidate) bool {
	return len(l.proofs) >= fixesShown && l.proofs[fixesShown-1].rank <= c.rank() &&
		slices.ContainsFunc(l.proofs, l.complete)
}

// outdoes reports whether a good proof places so many pods with only a part of what c does.
func (l *shortlist) outdoes(c candidate, places int) bool {
	return slices.ContainsFunc(l.proofs, func(pr proof) bool {
		return pr.places >= places && pr.rank < leavesPodsWaiting && c.includes(pr.candidate)
	})
}

// hasPlainFix reports whether some proof places all pods without harm, and respects what people meant.
func (l *shortlist) hasPlainFix() bool {
	return slices.ContainsFunc(l.proofs, func(pr proof) bool {
		return l.complete(pr) && pr.rank < doesHarm && !pr.candidate.againstIntent()
	})
}

// add also takes out the proofs that do all that the new one does, to no better end.
func (l *shortlist) add(pr proof) {
	l.proofs = slices.DeleteFunc(l.proofs, func(other proof) bool {
		return other.candidate.includes(pr.candidate) && other.places <= pr.places &&
			(pr.rank < doesHarm || other.rank > pr.rank)
	})
	l.proofs = append(l.proofs, pr)
	slices.SortStableFunc(l.proofs, proof.compare)
}

func (l *shortlist) best() []proof {
	var kept []proof
	for i, pr := range l.proofs {
		// Of the fixes that do harm, one of a sort is enough.
		repeats := pr.rank >= doesHarm && slices.ContainsFunc(l.proofs[:i], func(better proof) bool {
			return pr.candidate.includes(better.candidate) && better.places >= pr.places
		})
		needless := pr.candidate.againstIntent() && l.hasPlainFix()
		if !repeats && !needless {
			kept = append(kept, pr)
		}
	}
	// A fix that is more invasive than a whole one, and does less, is of no use.
	if i := slices.IndexFunc(kept, l.complete); i >= 0 {
		kept = slices.Concat(lists.First(kept[:i], fixesShown-1), lists.Filter(kept[i:], l.complete))
	}
	return lists.First(kept, fixesShown)
}
