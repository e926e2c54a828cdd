package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/autoscaling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Cause says in a line why the pods wait. Where pools were asked, that is what they can do.
func (d *Diagnosis) Cause() string {
	if d.Outdated {
		return d.causeOnNodes()
	}
	if d.ByPools() {
		return phrase.Clauses(d.Scaling.Summary(), d.leavingWords())
	}
	return phrase.Clauses(d.causeOnNodes(), d.leavingWords(), d.Scaling.Summary())
}

// ByPools reports whether Cause is about the autoscalers' pools, rather than the nodes that there are.
func (d *Diagnosis) ByPools() bool {
	s := d.Scaling
	return d.NoScheduler == "" && !d.Outdated &&
		(s.Helps() || s.Outlook == NoneKnown && s.Awaited() != nil || s.Outlook == CannotHelp && s.Said == nil && s.Pools[0].meant())
}

// Entries says how each pool fares.
func (s Scaling) Entries() []report.Pool {
	return lists.Map(s.Pools, func(p PoolResult) report.Pool {
		entry := report.Pool{
			Name: p.Pool.Name, Autoscaler: string(p.Pool.Autoscaler), Feasible: p.Feasible(),
			Rejections: p.rejections(), Proven: p.proven(), Unknown: p.Doubtful(), Unseen: p.Unseen,
		}
		if p.Doubtful() {
			entry.Doubt = p.Doubt.String()
		}
		for _, launch := range s.Launches {
			// What is on its way counts against the limits, and would be a reason against itself.
			if launch.UnderWay && launch.Pool.String() == p.Pool.String() {
				entry.Feasible = true
				entry.Proven = false
				entry.Rejections = nil
				entry.Unseen = nil
				entry.Launching = append(entry.Launching, cmp.Or(launch.Claim, launch.Node))
			}
		}
		return entry
	})
}

// ownObstacles leaves out what the pool's reasons say better than its nearest node does.
func (p PoolResult) ownObstacles() []obstacle.Obstacle {
	return lists.Except(p.Obstacles, func(o obstacle.Obstacle) bool {
		return o.Class == obstacle.Labels && p.has(isCause[autoscaling.Mismatch]) ||
			o.Class == obstacle.Resources && (p.has(isCause[autoscaling.TooSmall]) || p.has(isCause[autoscaling.NoMachine]))
	})
}

// rejections puts first what the pod is not meant for, since a limit matters only in a pool that suits it.
func (p PoolResult) rejections() (all []report.Obstacle) {
	for _, o := range p.ownObstacles() {
		all = append(all, o.Entry(o.Evidence().String()))
	}
	for _, reason := range p.Reasons {
		name := reason.Cause.Name()
		entry := report.Obstacle{Name: name, Cause: report.ReasonPoolRuledOut.Of(name), Evidence: reason.String()}
		if isCause[autoscaling.Mismatch](reason) {
			all = slices.Insert(all, 0, entry)
		} else {
			all = append(all, entry)
		}
	}
	return all
}

func (p PoolResult) proven() bool {
	return slices.ContainsFunc(p.Reasons, func(r autoscaling.Reason) bool { return !r.Assumed }) ||
		slices.ContainsFunc(p.ownObstacles(), func(o obstacle.Obstacle) bool {
			return !p.OpenZones || o.Class != obstacle.Spread && o.Class != obstacle.PodAffinity
		})
}

// Summary says in a clause whether a node will come, or is "".
func (s Scaling) Summary() string {
	names := lists.Map(s.Launches, func(l whatif.Launch) string { return l.Pool.String() })
	pools := phrase.Few(lists.Distinct(names))
	switch {
	case s.Outlook == NoAutoscaler:
		return ""
	case s.Outlook == NodeComing && s.Said != nil:
		return "a node is coming: " + s.Said.Message
	case s.Outlook == NodeComing:
		what := phrase.Count(len(s.Launches), "node")
		if s.Launches[0].Claim != "" {
			what = phrase.Few(lists.Map(s.Launches, func(l whatif.Launch) string { return "nodeclaim/" + l.Claim }))
		}
		return fmt.Sprintf("%s coming: %s is launching %s", phrase.Agree(len(s.Launches), "a node is", "nodes are"), pools, what)
	case s.Outlook == CouldLaunch:
		return "a node could come from " + pools + ", but none has been asked for"
	case s.Outlook == NoneKnown && len(s.Pools) > 0 && s.Pools[0].Doubtful():
		p := cmp.Or(s.Awaited(), &s.Pools[0])
		return fmt.Sprintf("it is not known whether a node will come: %s %s", p.Pool, p.Doubt)
	case s.Outlook == NoneKnown:
		return "no pool is known to be able to add a node"
	}
	return s.refusal() + s.firstError()
}

// firstError quotes it, since an autoscaler's later events only say that it backs off.
func (s Scaling) firstError() string {
	if s.FirstError == nil {
		return ""
	}
	return "; its first error was: " + strings.TrimSuffix(s.FirstError.Message, ".")
}

func (s Scaling) refusal() string {
	opening := "no node will come"
	if s.Said != nil {
		return fmt.Sprintf("%s, says %s", opening, cmp.Or(reporter(s.Said), "the autoscaler"))
	}
	if !lists.Every(s.Pools, PoolResult.proven) {
		opening = "no node is likely to come"
	}
	nearest := s.Pools[0]
	rejections := s.Pools[0].rejections()
	why := fmt.Sprintf("(%s: %s)", rejections[0].Name, rejections[0].Evidence)
	if len(rejections) > 1 {
		names := lists.Map(rejections, func(o report.Obstacle) string { return o.Name })
		why = "because of " + phrase.And(lists.Distinct(names))
	}
	if others := len(s.Pools) - 1; others > 0 {
		why += ", nor can " + phrase.Agree(others, "the other pool", fmt.Sprintf("the %d other pools", others))
	}
	return fmt.Sprintf("%s: %s cannot add one %s", opening, nearest.Pool, why)
}

// NoFix says why the pods need no change, or why the pool that suits them can be given none. It may be "".
func (s Scaling) NoFix() string {
	switch s.Outlook {
	case NodeComing:
		return "no fix is needed: wait for the node"
	case CouldLaunch:
		if s.Overdue {
			return "the autoscaler should have acted within a minute, unless the pool has only just changed; " +
				"check that the autoscaler runs, and read its log"
		}
		return "no change should be needed; if the autoscaler does not act within a minute, read its log"
	default:
		return cmp.Or(s.Repair(), s.bySelectedPool())
	}
}

// bySelectedPool says what to do where the pods are meant for a pool that has no nodes, or is "".
func (s Scaling) bySelectedPool() string {
	if typo := s.groupTypo(); typo != nil {
		return fmt.Sprintf("correct %s to %s; that was not simulated, since the group has no node to try it on", typo.Written, typo.Meant)
	}
	switch p := s.Awaited(); {
	case p == nil:
		return ""
	case p.Doubtful():
		return fmt.Sprintf("the pod may be right as it is; if no node comes within minutes, check what %s is set up to add", p.Pool)
	default:
		return fmt.Sprintf("the pod is meant for %s, so find out why that pool does not grow before you change the pod", p.Pool)
	}
}

// Repair names a pool that suits the pods and is broken or held back, or is "". No command can mend it, and no simulation.
func (s Scaling) Repair() string {
	for _, p := range s.Pools {
		switch {
		case s.Helps():
		case p.OnlyStopped() && len(p.Obstacles) == 0:
			return fmt.Sprintf("the pod suits %s, so get its autoscaler working again before you change the pod", p.Pool)
		case p.clusterLimit() != "":
			return fmt.Sprintf("the pod suits %s, so raise the autoscaler's %s before you change the pod", p.Pool, p.clusterLimit())
		case p.broken() && (!p.Pool.Unsampled() || p.Named):
			return fmt.Sprintf("the pod suits %s, so find out why that pool launches no node before you change the pod", p.Pool)
		}
	}
	if i := slices.IndexFunc(s.Pools, PoolResult.refused); i >= 0 && !s.Helps() && !s.Pools[i].Pool.Unsampled() {
		return fmt.Sprintf("the pod seems to suit %s, so start from what %s said", s.Pools[i].Pool, s.Pools[i].Pool.Autoscaler)
	}
	return ""
}

func (s Scaling) findings(w *Workload, pods []*corev1.Pod) (findings []report.Finding) {
	var objects []report.Ref
	for _, launch := range s.Launches {
		if launch.Claim != "" {
			objects = append(objects, cluster.NodeClaim.Ref("", launch.Claim))
		}
	}
	switch s.Outlook {
	case NodeComing:
		return []report.Finding{s.comingFinding(w, pods, objects)}
	case CannotHelp:
		message := s.Summary()
		if s.Said != nil {
			message = s.refusal() + ": " + strings.TrimSuffix(s.Said.Message, ".") + s.firstError()
		}
		for _, p := range lists.First(s.Pools, 1) {
			if p.Pool.NodePool != nil {
				objects = append(objects, cluster.RefOf(p.Pool.NodePool))
			}
		}
		remedy := phrase.Capital(cmp.Or(s.NoFix(), "change the pod or a pool, so that one can add a node for it")) + "."
		return []report.Finding{w.finding(report.AutoscalerCannotHelp, pods, message, remedy, objects...)}
	default:
		return nil
	}
}

// nearMisses returns a typo that keeps the pods from the nodes of a NodePool, or from a group at zero.
func (s Scaling) nearMisses() []obstacle.NearMiss {
	if typo := s.groupTypo(); typo != nil {
		return []obstacle.NearMiss{{Message: typo.String(), Remedy: "Correct the pod's selector."}}
	}
	for _, p := range s.Pools {
		for _, miss := range obstacle.NearMisses([][]obstacle.RejectedNode{{{Obstacles: p.Obstacles}}}) {
			if p.Pool.NodePool != nil {
				miss.Near = cluster.RefOf(p.Pool.NodePool)
				miss.Remedy = "Correct the pod, or the pool's template; Karpenter replaces the nodes of a pool that changes."
				return []obstacle.NearMiss{miss}
			}
		}
	}
	return nil
}
