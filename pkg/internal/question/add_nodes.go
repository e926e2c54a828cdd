package question

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/capacity"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// addition is one NAME=COUNT[@ZONE] of --add-nodes, with the sizes that follow it.
type addition struct {
	typed, like, zone string
	count             int
	size              corev1.ResourceList
}

// parseAdditions reads the values of --add-nodes. A comma leads to a size, or to the next addition.
func parseAdditions(values []string) ([]addition, error) {
	var additions []addition
	for _, value := range values {
		for i, part := range strings.Split(value, ",") {
			name, amount, _ := strings.Cut(part, "=")
			if i > 0 && namesResource(name) {
				quantity, err := resource.ParseQuantity(amount)
				if err != nil || quantity.Sign() < 0 {
					return nil, fmt.Errorf("--add-nodes %s: %q is not an amount of %s; write it like 8 or 32Gi", value, amount, name)
				}
				additions[len(additions)-1].size[corev1.ResourceName(name)] = quantity
				continue
			}
			amount, zone, _ := strings.Cut(amount, "@")
			count, err := strconv.Atoi(amount)
			if err != nil {
				return nil, fmt.Errorf("--add-nodes %s is not NAME=COUNT, with the name of a node to copy or pool/NAME; "+
					"a size may follow, as in pool/NAME=3,cpu=8,memory=32Gi", part)
			}
			additions = append(additions, addition{typed: part, like: name, zone: zone, count: count, size: corev1.ResourceList{}})
		}
	}
	return additions, nil
}

// namesResource tells a resource from a node or a pool. An extended resource starts with a domain.
func namesResource(name string) bool {
	if domain, _, qualified := strings.Cut(name, "/"); qualified {
		return strings.Contains(domain, ".")
	}
	known := corev1.ResourceName(name)
	return known == corev1.ResourceCPU || known == corev1.ResourcePods || phrase.InBytes(known)
}

func (a addition) join(world *whatif.World) ([]string, error) {
	cloud := world.Cloud().Sized(a.size)
	if pool, named := strings.CutPrefix(strings.TrimPrefix(a.like, "node"), whatif.PoolPrefix); named {
		return cloud.AddToPool(pool, a.count, a.zone)
	}
	like, err := whatif.SelectNodes(world.State(), a.like)
	if err != nil {
		return nil, err
	}
	return cloud.AddNodes(like[0], a.count, a.zone)
}

// selectGoing is selectNodes for nodes that go. Those that were added stay if replaced holds for the value, since they
// are there to take its place.
func (q *Question) selectGoing(flag string, values []string, replaced func(value string) bool) ([]string, error) {
	going := sets.New[string]()
	for _, value := range values {
		names, err := selectNodes(q.State, flag, []string{value})
		if err != nil {
			return nil, err
		}
		selected := sets.New(names...)
		if replaced(value) {
			selected.Delete(q.WhatIf.AddedNodes...)
		}
		going = going.Union(selected)
	}
	return sets.List(going), nil
}

func namesPool(value string) bool { return strings.HasPrefix(value, whatif.PoolPrefix) }

func namesPoolOrLabel(value string) bool {
	return whatif.NamesNodeGroup(value) && !strings.HasPrefix(value, whatif.ZonePrefix) && zoneSelector(value) == nil
}

// errOutOfEffort ends the search for enough nodes.
var errOutOfEffort = errors.New("out of effort")

// findEnoughNodes plays the scenario again with other counts of the one kind of node that it adds.
func (q *Question) findEnoughNodes(ctx context.Context, r replayer) error {
	s := r.scenario
	if len(s.additions) != 1 || s.MostReplicas || q.FindingsOnly {
		return nil
	}
	if !q.Disrupted() && !s.Peak && len(s.additions[0].size) == 0 {
		return nil
	}
	effort := limits.NodeCountsEffort
	count, left, err := capacity.FewestNodes(s.additions[0].count, whatif.MaxAddedNodes, func(count int) (int, error) {
		return r.leftWith(ctx, count, &effort)
	})
	if errors.Is(err, errOutOfEffort) {
		q.searchGaps = append(q.searchGaps, report.Gap{Subject: report.GapNewNodes,
			Message: "the search for the number of nodes needed was cut short; try other counts with --add-nodes"})
		return nil
	}
	q.WhatIf.EnoughNodes = &report.EnoughNodes{Count: count, Left: left}
	return err
}

// leftWith counts the pods that get no node if so many are added and no autoscaler helps. It takes the worst of a
// few plays, so that a count does not pass by a lucky packing.
func (r replayer) leftWith(ctx context.Context, count int, effort *whatif.Effort) (int, error) {
	r.scenario.additions = slices.Clone(r.scenario.additions)
	r.scenario.additions[0].count = count
	worst := 0
	for seed := range limits.PlaysPerCount {
		if !effort.Spend(r.whatIf(ctx).Unmetered()) {
			return 0, errOutOfEffort
		}
		w := r.unplayed.World.Fork()
		w.Cloud().DisableAutoscaling()
		if seed > 0 {
			w.Chance().RandomizeTies(seed)
		}
		stop := effort.Meter(w)
		played, err := r.playOn(ctx, w)
		if err != nil {
			return 0, err
		}
		stop()
		homeless := slices.Concat(w.Unplaced(), w.Replacements().Unreplaced())
		for _, node := range played.WhatIf.DrainedNodes {
			if w.State().Nodes.Get("", node) != nil {
				homeless = append(homeless, lists.Filter(w.Scheduler().On(node).Pods(), cluster.Active)...)
			}
		}
		homeless = lists.Except(homeless, cluster.TiedToNode)
		worst = max(worst, len(lists.Distinct(homeless)))
	}
	return worst, nil
}
