package spread

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/advise"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/limits"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/prove"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// safeguardFinder looks for a change after which the losses that strand pods no longer do.
type safeguardFinder struct {
	q        *question.Question
	prover   *prove.Prover
	losses   *lossSimulator
	effort   whatif.Effort
	cutShort bool
}

// find gives ranked subjects their safeguards. Those that lack room on the same nodes share one, and one warning.
func (g *safeguardFinder) find(ctx context.Context, subjects []*subject) error {
	type need struct {
		room *nodeSet
		own  *subject
	}
	stranded := lists.Filter(subjects, func(s *subject) bool {
		return len(s.failed) > 0 && (!s.shortfall.harmless || !isAudit(g.q))
	})
	for _, group := range lists.Group(stranded, func(s *subject) need {
		if s.failed[0].cause == obstacle.Resources {
			return need{room: s.allowed}
		}
		return need{own: s}
	}) {
		trial, searched, err := g.search(ctx, group)
		if err != nil {
			return err
		}
		g.cutShort = g.cutShort || !searched
		for i, s := range group {
			if trial != nil {
				s.Safeguard = trial.Fix(g.q.Shell)
				s.Safeguard.Waiting = s.failed[0].unplaced()
				s.Safeguard.Places = s.failed[0].unplaced()
				trial.Prescribe(&s.shortfall.Finding, g.q.Shell)
			}
			// Without a remedy, a shortfall is the price of the pods' own rules and disks. Any other cause needs someone,
			// and so does an outage that replicas were meant to prevent.
			chosen := []obstacle.Class{obstacle.Volume, obstacle.Labels, obstacle.Spread, obstacle.PodAffinity}
			urgent := !slices.Contains(chosen, s.failed[0].cause) || s.failed[0].capped != nil ||
				s.HighlyAvailable && s.Exposure == report.ExposureDown
			s.shortfall.harmless = i > 0 || searched && trial == nil && !urgent
		}
		if len(group) > 1 {
			others := lists.Map(group[1:], (*subject).name)
			group[0].shortfall.Message += " " + phrase.Few(others) + phrase.Agree(len(others), " lacks", " lack") + " room too."
		}
	}
	return nil
}

// search adds to a precaution, an edit or a node at a time, until no loss strands a pod of the group.
func (g *safeguardFinder) search(
	ctx context.Context, group []*subject,
) (trial *advise.Trial, searched bool, err error) {
	lead := group[0]
	if lead.failed[0].cause == obstacle.Volume {
		return nil, true, nil
	}
	advised := slices.ContainsFunc(group, func(s *subject) bool { return isAdvised(g.q, s) })
	if !advised || g.effort < g.losses.costs.Replacing(lead.replicas...) {
		return nil, false, nil
	}
	precaution := advise.Precaution{}
	raised := corev1.ResourceList{}
	failure := lead.failed[0]
	mayEdit := len(group) == 1 && len(lead.owners) == 1
	for range limits.SafeguardSteps {
		edit, found := firstNew(failure.edits, precaution.Edits)
		switch adds := !found || !mayEdit; {
		case !adds:
			precaution.Object = lead.owners[0]
			precaution.Edits = append(precaution.Edits, edit)
		case g.provesAlone(failure):
			// Who else would take a new node is not known.
			return nil, false, nil
		default:
			if possible, err := g.withRoom(ctx, &precaution, raised, failure); !possible {
				return nil, true, err
			}
			mayEdit = mayEdit && precaution.Action == nil
		}
		if g.effort <= 0 {
			return nil, false, nil
		}
		stop := g.effort.Meter(g.q.World)
		previous := failure
		trial = precaution.Try(ctx, g.prover, prove.Played)
		if trial.Works() {
			failure, err = g.firstFailure(ctx, trial.After, group)
		} else {
			trial = nil
		}
		stop()
		if err == nil && failure == nil && !trial.Confirm(ctx) {
			trial = nil
			failure = previous
		}
		switch {
		case err != nil || failure == nil:
			return trial, true, err
		case trial == nil && len(precaution.Edits) > 0:
			precaution = advise.Precaution{}
			failure = lead.failed[0]
			mayEdit = false
		case trial == nil || failure.Fit == report.FitUnknown || failure.cause == obstacle.Volume:
			return nil, true, nil
		case (!found || !mayEdit) && failure.cause != obstacle.Resources && failure.capped == nil &&
			failure.domain() == previous.domain() && failure.unplaced() >= previous.unplaced():
			return nil, true, nil // That node made no difference.
		}
	}
	return nil, false, nil
}

// provesAlone reports whether the outage's safeguard is proven with its own pods only. To lose whole domains again
// for each workload is worth it in a large audit only where the pods compete for room.
func (g *safeguardFinder) provesAlone(o *outage) bool {
	large := g.losses.overspent || g.losses.audit && g.q.State.Nodes.Len() > limits.LargeCluster
	return o.alone || large && o.cause != obstacle.Resources
}

func firstNew(edits, made []obstacle.Remedy) (obstacle.Remedy, bool) {
	for _, edit := range edits {
		if !slices.ContainsFunc(made, edit.Like) {
			return edit, true
		}
	}
	return obstacle.Remedy{}, false
}

// spareNode is a node like one that the failure's pods run on. For the loss of a zone, it goes to the other
// zone that they may use and that has the fewest such nodes.
func (g *safeguardFinder) spareNode(nodes []report.AddNodes, failure *outage) report.AddNodes {
	s := failure.subject
	index := g.losses.nodes
	pod := s.failed[0].pods[0]
	spare := report.AddNodes{Like: pod.Spec.NodeName, Count: 1}
	fewest := math.MaxInt
	if model := g.q.State.Nodes.Get("", spare.Like); cluster.IsZone(failure.Key) && model != nil {
		for _, zone := range index.workers.by(failure.Key).schedulable {
			there := *model
			count := len(s.allowed.by(failure.Key).nodes[zone])
			there.Labels = labels.Merge(model.Labels, labels.Set{failure.Key: zone})
			for _, added := range nodes {
				if added.Zone == zone {
					count += added.Count
				}
			}
			fits, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(&there)
			if fits && zone != failure.Domain && count < fewest {
				spare.Zone = zone
				fewest = count
			}
		}
	}
	return spare
}

// firstFailure loses domains of a changed world, and returns the first outage in which not all pods are known to fit.
func (g *safeguardFinder) firstFailure(ctx context.Context, world *whatif.World, group []*subject) (*outage, error) {
	losses := g.losses.in(world)
	index := workload.NewIndex(world.State())
	var outages []*outage
	for _, s := range group {
		active := lists.FlatMap(s.owners, index.Active)
		pods := lists.Filter(active, func(pod *corev1.Pod) bool {
			return s.includes(world.State(), pod) && replaceable(pod)
		})
		for _, topology := range s.Topologies {
			outages = append(outages, recheck(losses.nodes, s, topology.Key, pods)...)
		}
	}
	for _, together := range lists.Group(outages, (*outage).domain) {
		if g.provesAlone(group[0].failed[0]) {
			for _, o := range together {
				losses.loseOwn(ctx, o)
			}
		} else {
			losses.loseAll(ctx, together)
		}
		err := losses.wait()
		// No safeguard is meant for the loss of the control plane, which has a finding of its own.
		fails := func(o *outage) bool { return o.Fit != report.FitAll && !o.ControlPlaneLost }
		if i := slices.IndexFunc(together, fails); i >= 0 || err != nil {
			return together[max(i, 0)], err
		}
	}
	return nil, nil
}

// recheck lists the outages of one topology that prove a safeguard: those that failed before, then the fullest.
func recheck(nodes *nodeIndex, s *subject, key string, pods []*corev1.Pod) (outages []*outage) {
	held := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		if name := nodes.domainOf(key, pod.Spec.NodeName); name != "" && !nodes.holdsAllWorkers(key, name) {
			held[name] = append(held[name], pod)
		}
	}
	failed := func(name string) bool {
		return slices.ContainsFunc(s.failed, func(o *outage) bool { return o.domain() == domainKey{key, name} })
	}
	names := slices.SortedFunc(maps.Keys(held), func(x, y string) int {
		return cmp.Or(lists.TrueFirst(failed(x), failed(y)), len(held[y])-len(held[x]), cmp.Compare(x, y))
	})
	for _, name := range lists.First(names, limits.DomainsRechecked) {
		outages = append(outages, &outage{Loss: report.Loss{Key: key, Domain: name}, subject: s, pods: held[name]})
	}
	return outages
}

func (g *safeguardFinder) gaps() []report.Gap {
	if !g.cutShort {
		return nil
	}
	return []report.Gap{{Subject: report.GapRemedies, Message: "not every remedy for a loss was simulated; " +
		"ask `why` about the workload, with --without"}}
}
