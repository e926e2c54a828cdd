package spread

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// candidatesTried is how many pods, each on another node, are tried for one move.
const candidatesTried = 4

// goal is an even spread over the domains of one key that take a pod.
type goal struct {
	key     string
	maxSkew int
	open    []string
}

// goalsOf lists what moves aim for, the most important first. The pods' own maxSkew is even enough.
func (a *analyser) goalsOf(s *Subject) []goal {
	var goals []goal
	for _, topology := range s.Topologies {
		g := goal{key: topology.Key, maxSkew: 1, open: s.pool.by(topology.Key).open}
		for _, group := range s.groups {
			for _, constraint := range group.pods[0].Spec.TopologySpreadConstraints {
				if sameTopology(constraint.TopologyKey, g.key) {
					g.maxSkew = max(g.maxSkew, int(constraint.MaxSkew))
				}
			}
		}
		goals = append(goals, g)
	}
	return goals
}

// placement is the node of each of a Subject's pods.
type placement map[string]int

func placementOf(pods []*corev1.Pod) placement {
	p := placement{}
	for _, pod := range pods {
		if cluster.Active(pod) && pod.Spec.NodeName != "" {
			p[pod.Spec.NodeName]++
		}
	}
	return p
}

func (p placement) moved(from, to string) placement {
	next := maps.Clone(p)
	next[from]--
	next[to]++
	return next
}

// counts returns the pods in each domain that has any, and the fewest that an open domain has.
func (a *analyser) counts(g goal, p placement) (counts map[string]int, fewest int) {
	counts = map[string]int{}
	for node, pods := range p {
		if domain := a.atlas.domainOf(g.key, node); domain != "" && pods > 0 {
			counts[domain] += pods
		}
	}
	if len(counts) < len(g.open) || len(g.open) == 0 {
		return counts, 0
	}
	return counts, counts[slices.MinFunc(g.open, func(x, y string) int { return counts[x] - counts[y] })]
}

func (a *analyser) met(g goal, p placement) bool {
	counts, fewest := a.counts(g, p)
	return len(g.open) == 0 || len(counts) == 0 || slices.Max(slices.Collect(maps.Values(counts)))-fewest <= g.maxSkew
}

// helps reports whether a move evens out goals[aim] and undoes no goal that is met or matters more.
func (a *analyser) helps(goals []goal, aim int, p placement, from, to string) bool {
	next := p.moved(from, to)
	for i, g := range goals {
		counts, _ := a.counts(g, p)
		source, target := a.atlas.domainOf(g.key, from), a.atlas.domainOf(g.key, to)
		gain := counts[source] - counts[target] - 1
		switch {
		case i == aim && (gain <= 0 || target == ""):
			return false
		case i < aim && source != target && gain < 0 && !a.met(g, next):
			return false
		case i > aim && g.key != hostKey && a.met(g, p) && !a.met(g, next):
			return false
		}
	}
	return true
}

// search is a sequence of moves as far as it has got.
type search struct {
	subject *Subject
	world   *whatif.World
	goals   []goal
	placed  placement
	// movable holds the pods that have not been moved yet.
	movable []*corev1.Pod
}

// findMoves evicts, one at a time, from the fullest domain, for as long as that helps.
func (a *analyser) findMoves(ctx context.Context, s *Subject) error {
	pods := s.replicas()
	current := &search{subject: s, world: a.World, goals: a.goalsOf(s), placed: placementOf(pods)}
	for _, pod := range pods {
		if a.state.Serving(pod) && replaceable(pod) && !cluster.Job.Is(a.state.ControllerRef(pod)) && !a.World.Predicted(pod) {
			current.movable = append(current.movable, pod)
		}
	}
	// Where pods wait or a rollout is under way, there is no room to move into, or the layout is about to change.
	if len(current.movable) == 0 || slices.ContainsFunc(pods, cluster.Waiting) || s.rollingOut() || !a.canProveMoves(current.movable[0]) {
		return nil
	}
	for aim, g := range current.goals {
		for !a.met(g, current.placed) {
			obstacle, err := a.step(ctx, current, aim)
			if err != nil {
				return err
			}
			if obstacle != nil {
				a.explainStuck(ctx, current, g, obstacle)
				break
			}
		}
	}
	return nil
}

func (s *Subject) rollingOut() bool {
	revisions := map[report.Ref]int{}
	for _, g := range s.groups {
		if revisions[g.owner]++; revisions[g.owner] > 1 && cluster.Deployment.Is(g.owner) {
			return true
		}
	}
	return false
}

func (a *analyser) canProveMoves(pod *corev1.Pod) bool {
	return len(a.World.Scheduler().Doubts(pod)) == 0 && a.state.Knows(cluster.PodDisruptionBudget, pod.Namespace)
}

// obstacle is why evicting a pod is no move.
type obstacle struct {
	pod *corev1.Pod
	// outcome completes "Evicting it is no use: ".
	outcome string
	// scored is set where a better node would take the replacement, but another scores as well or better.
	scored bool
}

// step makes one move, or says why the likeliest candidate is none.
func (a *analyser) step(ctx context.Context, current *search, aim int) (*obstacle, error) {
	first := &obstacle{}
	for _, pod := range a.candidates(current, current.goals[aim]) {
		if !a.moveEffort.spend(a.costOfMove(pod)) {
			a.cut.moves++
			break
		}
		obstacle, err := a.try(ctx, current, aim, pod)
		if obstacle == nil || err != nil {
			return nil, err
		}
		if first.pod == nil {
			first = obstacle
		}
	}
	return first, nil
}

// candidates returns pods of overfull domains, fullest domain and node first, unlike each other.
func (a *analyser) candidates(current *search, g goal) []*corev1.Pod {
	counts, fewest := a.counts(g, current.placed)
	inDomain := func(pod *corev1.Pod) int { return counts[a.atlas.domainOf(g.key, pod.Spec.NodeName)] }
	pods := lists.Filter(current.movable, func(pod *corev1.Pod) bool { return inDomain(pod) >= fewest+2 })
	slices.SortStableFunc(pods, func(x, y *corev1.Pod) int {
		return cmp.Or(inDomain(y)-inDomain(x), current.placed[y.Spec.NodeName]-current.placed[x.Spec.NodeName], cmp.Compare(x.Spec.NodeName, y.Spec.NodeName))
	})
	pods = slices.CompactFunc(pods, func(x, y *corev1.Pod) bool {
		owner := a.state.ControllerRef(x)
		return x.Spec.NodeName == y.Spec.NodeName && owner == a.state.ControllerRef(y) && !cluster.StatefulSet.Is(owner)
	})
	return lists.First(pods, candidatesTried)
}

// try evicts pod in a copy of the world, and keeps the copy if every node that the scheduler might
// choose for the replacement is an improvement.
func (a *analyser) try(ctx context.Context, current *search, aim int, pod *corev1.Pod) (*obstacle, error) {
	world, from := current.world.Fork(), pod.Spec.NodeName
	if refusal := world.Evict(pod); refusal != nil {
		return &obstacle{pod: pod, outcome: "it is not allowed: " + refusal.Error()}, nil //nolint:nilerr // A refusal is an answer.
	}
	if err := world.Settle(ctx); err != nil {
		return nil, err
	}
	replacement := newlyDisplaced(current.world, world, a.state.ControllerRef(pod))
	if replacement == nil || replacement.Spec.NodeName == "" || world.PreemptionBy(replacement) != nil {
		return &obstacle{pod: pod, outcome: "its replacement would find no room"}, nil
	}
	decision, err := world.Scheduler().Explain(ctx, replacement)
	if err != nil {
		return nil, err
	}
	to := replacement.Spec.NodeName
	for _, node := range append([]string{to}, a.unlike(current, decision.Tied)...) {
		if !a.helps(current.goals, aim, current.placed, from, node) {
			return a.landing(current, current.goals[aim], pod, node, decision), nil
		}
	}
	current.world, current.placed = world, current.placed.moved(from, to)
	current.movable = slices.DeleteFunc(current.movable, func(p *corev1.Pod) bool { return p == pod })
	current.subject.Moves = append(current.subject.Moves, report.Move{Pod: cluster.RefOf(pod), From: from, To: to, Command: a.evictCommand(pod)})
	return nil, nil
}

// unlike keeps one of the nodes that differ for no goal, as a large cluster's empty nodes of a zone do.
func (a *analyser) unlike(current *search, nodes []string) []string {
	return lists.DistinctBy(nodes, func(node string) string {
		var domains []string
		for _, g := range current.goals {
			if g.key != hostKey || current.placed[node] > 0 {
				domains = append(domains, a.atlas.domainOf(g.key, node))
			}
		}
		return strings.Join(domains, " ")
	})
}

// newlyDisplaced returns the replacement by owner that after has and before has not, or nil.
func newlyDisplaced(before, after *whatif.World, owner report.Ref) *corev1.Pod {
	for _, pod := range after.Displaced() {
		earlier := before.State().Pods.Get(pod.Namespace, pod.Name)
		if (earlier == nil || earlier.UID != pod.UID) && after.State().ControllerRef(pod) == owner {
			return pod
		}
	}
	return nil
}

// evictCommand goes through the eviction API where a budget must be heard. kubectl has no verb for it.
func (a *analyser) evictCommand(pod *corev1.Pod) string {
	if len(a.index.Budgets(pod)) == 0 {
		return a.Shell.On("delete", cluster.RefOf(pod))
	}
	body := fmt.Sprintf(`{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":%s}}`, kubectl.JSON(pod.Name))
	path := fmt.Sprintf("/api/v1/namespaces/%s/pods/%s/eviction", pod.Namespace, pod.Name)
	return "echo " + kubectl.Quote(body) + " | " + a.Shell.Command("", "create", "--raw", path, "-f", "-")
}
