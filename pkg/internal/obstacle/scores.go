package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const none = "none"

// Ranking returns the nodes that fit, best first.
func Ranking(decision *scheduling.Decision) []scheduling.NodeResult {
	fitting := lists.Filter(decision.Nodes, scheduling.NodeResult.Feasible)
	slices.SortStableFunc(fitting, func(a, b scheduling.NodeResult) int { return cmp.Compare(b.Score, a.Score) })
	return fitting
}

// Scores sets a node beside the best of the others. It is nil if the node was not scored.
func (in *Inspector) Scores(decision *scheduling.Decision, name string) *report.Scores {
	own := decision.Result(name)
	if own == nil || own.Scores == nil {
		return nil
	}
	others := lists.Filter(Ranking(decision), func(r scheduling.NodeResult) bool { return r.Node.Name != name })
	if len(others) == 0 {
		return &report.Scores{Node: name}
	}
	scores := compareScores(in, *own, others[0])
	scores.Total.Evidence = fmt.Sprintf("%d of %d nodes fit", len(others)+1, len(decision.Nodes))
	if len(others) > 1 {
		scores.Total.Evidence += fmt.Sprintf("; next is %s with %d", others[1].Node.Name, others[1].Score)
	}
	return scores
}

// ScoresAgainst sets a node's scores beside those of a given other. It returns nil unless both fit.
func (in *Inspector) ScoresAgainst(decision *scheduling.Decision, name, rival string) *report.Scores {
	own := decision.Result(name)
	other := decision.Result(rival)
	if name == rival || own == nil || own.Scores == nil || other == nil || other.Scores == nil {
		return nil
	}
	return compareScores(in, *own, *other)
}

func compareScores(in *Inspector, own, rival scheduling.NodeResult) *report.Scores {
	scores := &report.Scores{Node: own.Node.Name, Rival: rival.Node.Name, Total: report.Score{Node: own.Score, Rival: rival.Score}}
	for _, plugin := range slices.Sorted(maps.Keys(own.Scores)) {
		score := report.Score{Plugin: plugin, Node: own.Scores[plugin], Rival: rival.Scores[plugin]}
		score.Preferred = plugin != scheduling.PodTopologySpread && slices.Contains(PreferencePlugins(in.Pod), plugin)
		if scored := in.ruleFor(plugin).scores; scored != nil {
			what, first := scored(in, own.Node)
			if _, second := scored(in, rival.Node); first != second {
				score.Evidence = fmt.Sprintf("%s: %s on %s; %s on %s", what, first, scores.Node, second, scores.Rival)
			} else if first != "" {
				score.Evidence = fmt.Sprintf("%s: %s on both", what, first)
			}
		}
		scores.Plugins = append(scores.Plugins, score)
	}
	gap := func(s report.Score) int64 { return max(s.Lead(), -s.Lead()) }
	slices.SortStableFunc(scores.Plugins, func(a, b report.Score) int { return cmp.Compare(gap(b), gap(a)) })
	return scores
}

func imageScore(in *Inspector, node *corev1.Node) (what, value string) {
	images := lists.Distinct(scheduling.Images(in.Pod))
	present := lists.Filter(images, func(wanted string) bool {
		return slices.ContainsFunc(node.Status.Images, func(image corev1.ContainerImage) bool {
			return slices.Contains(image.Names, wanted) || slices.Contains(image.Names, wanted+":latest")
		})
	})
	return "images already pulled", cmp.Or(phrase.Few(present), none)
}

// PreferencePlugins lists the plugins that score a preference of the pod's own.
func PreferencePlugins(pod *corev1.Pod) (plugins []string) {
	if len(preferredNodeTerms(pod.Spec.Affinity)) > 0 {
		plugins = append(plugins, scheduling.NodeAffinity)
	}
	if len(preferredPodTerms(pod)) > 0 {
		plugins = append(plugins, scheduling.InterPodAffinity)
	}
	soft := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.ScheduleAnyway }
	if slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, soft) {
		plugins = append(plugins, scheduling.PodTopologySpread)
	}
	return plugins
}

// Outweighed reports how the node that the pod prefers loses to the one named, if it does.
func (in *Inspector) Outweighed(decision *scheduling.Decision, name string, owner report.Ref) []report.Finding {
	own := decision.Result(name)
	if own == nil || own.Scores == nil {
		return nil
	}
	for _, plugin := range PreferencePlugins(in.Pod) {
		favourite := slices.MaxFunc(Ranking(decision), func(a, b scheduling.NodeResult) int {
			return cmp.Compare(a.Scores[plugin], b.Scores[plugin])
		})
		if favourite.Scores[plugin] <= own.Scores[plugin] || favourite.Score > own.Score {
			continue
		}
		scores := compareScores(in, *own, favourite).Plugins
		pod := cluster.RefOf(in.Pod)
		wish := scores[slices.IndexFunc(scores, func(s report.Score) bool { return s.Plugin == plugin })]
		winner := slices.MaxFunc(scores, func(a, b report.Score) int { return cmp.Compare(a.Lead(), b.Lead()) })
		return []report.Finding{report.PreferenceOutweighed.Finding(
			fmt.Sprintf("%s prefers %s by %d points (%s), but %s gives %s %d points more (%s).", phrase.Short(pod),
				favourite.Node.Name, -wish.Lead(), wish.Evidence, winner.Plugin, name, winner.Lead(), winner.Evidence),
			"Weights only rank a pod's preferences against each other. To enforce the rule, make it required.",
			lists.Distinct([]report.Ref{pod, owner, cluster.RefOf(own.Node), cluster.RefOf(favourite.Node)})...)}
	}
	return nil
}
