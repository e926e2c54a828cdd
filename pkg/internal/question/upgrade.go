package question

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/drain"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// upgrade replaces nodes in turn, if that is supposed.
func (q *Question) upgrade(ctx context.Context) (err error) {
	if q.WhatIf.Upgrade == nil {
		return nil
	}
	u := &report.Upgrade{Of: q.WhatIf.Upgrade.Of, Surge: q.WhatIf.Upgrade.Surge} // a replay shares the old one
	u.Nodes, err = q.selectGoing("--upgrade", u.Of, namesPoolOrLabel)
	if err != nil {
		return err
	}
	q.WhatIf.Upgrade = u
	q.beforeUpgrade = q.World.Fork()
	drained, progress, err := drain.AssessUpgrade(ctx, q.World, whatif.Upgrade{Nodes: u.Nodes, Surge: u.Surge})
	if err != nil {
		return err
	}
	q.drains = append(q.drains, drained)
	u.Replaced = progress.Replaced
	u.HangsAt = progress.HangsAt
	if u.HangsAt != "" {
		q.WhatIf.DrainedNodes = sets.List(sets.New(q.WhatIf.DrainedNodes...).Insert(u.HangsAt))
	}
	return nil
}

func surgeGaps(whatIf *report.WhatIf) []report.Gap {
	if whatIf == nil || whatIf.Upgrade == nil || whatIf.Upgrade.LeastSurge != nil || whatIf.Upgrade.NoSurgeHelps {
		return nil
	}
	return []report.Gap{{Subject: report.GapSurge, Message: "the search for the number of extra nodes needed was cut short; try a number with --surge"}}
}

// findLeastSurge plays an upgrade again from its start. It sets nothing if the effort runs out.
func (q *Question) findLeastSurge(ctx context.Context) error {
	u := q.WhatIf.Upgrade
	start := q.beforeUpgrade
	if u == nil {
		return nil
	}
	effort := limits.SurgeEffort(start, u.Nodes)
	most := len(u.Nodes)
	given := min(u.Surge, most)
	try := func(surge int) (finishes, hangs bool, err error) {
		if surge == given {
			return u.HangsAt == "", u.HangsAt != "", nil
		}
		progress, err := whatif.Upgrade{Nodes: u.Nodes, Surge: surge}.Run(ctx, start.Fork(), &effort)
		return progress.Replaced == most, progress.HangsAt != "", err
	}
	for surge := range most + 1 {
		finishes, hangs, err := try(surge)
		if finishes {
			u.LeastSurge = &surge
		}
		if err != nil || !hangs {
			return err
		}
		// Before climbing further, see whether room is what it lacks at all.
		if surge == min(max(given, 1), most) {
			_, u.NoSurgeHelps, err = try(most)
			if err != nil || u.NoSurgeHelps {
				return err
			}
		}
	}
	return nil
}
