package prove

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Outcome is what the headline of a what-if hangs on.
type Outcome struct {
	Waiting, Stranded int
	// Blocked is set if a drain does not end.
	Blocked bool
	// MostReplicas is the answer to --replicas max.
	MostReplicas int
}

// Ending is an Outcome, and the harm on the way to it.
type Ending struct {
	Outcome
	// harm is equal where the same objects are hurt in the same ways.
	harm string
}

// EndingOf says how the changes to a World have ended.
func EndingOf(w *whatif.World) (end Ending) {
	for pod := range w.State().Pods.All() {
		if cluster.Waiting(pod) {
			end.Waiting++
		}
	}
	for _, h := range whatif.BeyondRestarts(w.Harm()) {
		end.harm += fmt.Sprintln(h.Kind, h.Object, h.Lasting)
		if h.Kind == report.HarmStranded {
			end.Stranded++
		}
	}
	drain, _ := w.Evictions().Outcome()
	end.Blocked = drain == report.DrainBlocked
	return end
}

// WhatIf is a change that has no goal, and is played to see how it ends.
type WhatIf struct {
	// Start is the cluster before the change. It is only forked.
	Start *whatif.World
	// Manifests counts those that the change applies.
	Manifests int
	// Play makes the change. Replays call it side by side, each with a World of its own.
	Play func(*whatif.World) (Ending, error)
}

// Unmetered is what each play costs beyond the scheduler's work.
func (change WhatIf) Unmetered() whatif.Effort {
	return limits.ManifestEffort*whatif.Effort(change.Manifests) + whatif.Effort(change.Start.State().Pods.Len())
}

// Replays is what came of a WhatIf when the scheduler's ties fell otherwise.
type Replays struct {
	// Harm is that of the first play, and what else may come. Ties is nil if all ended alike.
	Harm []report.Harm
	Ties *report.Ties

	foreseen Ending
	// endings are by the seeds of their replays.
	endings map[int]Ending
}

// Replay plays the change again for as long as effort lasts. foreseen and harm are those of the first play.
func (change WhatIf) Replay(effort *whatif.Effort, foreseen Ending, harm []report.Harm) Replays {
	var lock sync.Mutex
	r := Replays{foreseen: foreseen, endings: map[int]Ending{}}
	r.Harm, r.Ties = change.Start.Replay(effort, change.Unmetered(), harm, func(w *whatif.World, seed int) bool {
		end, err := change.Play(w)
		if err != nil {
			return false
		}
		lock.Lock()
		defer lock.Unlock()
		r.endings[seed] = end
		return end.Outcome == foreseen.Outcome
	})
	waiting := report.Range{Min: foreseen.Waiting, Max: foreseen.Waiting}
	for _, end := range r.endings {
		waiting.Min = min(waiting.Min, end.Waiting)
		waiting.Max = max(waiting.Max, end.Waiting)
	}
	if r.Ties != nil && waiting.Min < waiting.Max {
		r.Ties.Waiting = &waiting
	}
	return r
}

// Likelier returns the seed of a replay that ended as most did, unless the first play is as likely as any. The Outcome
// counts first, and then the harm.
func (r Replays) Likelier() (seed int, found bool) {
	seeds := slices.Sorted(maps.Keys(r.endings))
	seeds = commonest(seeds, r.foreseen.Outcome, func(seed int) Outcome { return r.endings[seed].Outcome })
	seeds = commonest(seeds, r.foreseen, func(seed int) Ending { return r.endings[seed] })
	if len(seeds) == 0 || r.endings[seeds[0]] == r.foreseen {
		return 0, false
	}
	return seeds[0], true
}

// commonest returns the seeds that have the commonest key. Of keys that are equally common, it takes the preferred.
func commonest[Key comparable](seeds []int, preferred Key, keyOf func(seed int) Key) (most []int) {
	for _, alike := range lists.Group(seeds, keyOf) {
		if len(alike) > len(most) || len(alike) == len(most) && keyOf(alike[0]) == preferred {
			most = alike
		}
	}
	return most
}
