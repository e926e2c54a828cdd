package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// whyNodes writes what `why` says of nodes.
func whyNodes(p *Page, r *report.Report) {
	onOneScreen(p, rowLimits, func(p *Page, most int) {
		p.opening(r, nodeTodo(r))
		whatIfNodes(p, r, most)
		if len(r.Nodes) > 1 && p.brevity == bare {
			nodeSummaries(p, r.Nodes, most+2)
			p.findings(r.Findings, most)
			p.gaps(r.Gaps)
			return
		}
		for i := range r.Nodes {
			n := &r.Nodes[i]
			p.blank()
			if len(r.Nodes) > 1 {
				p.headline(n.Summary)
				p.blank()
			}
			nodeFacts(p, n, r.Question.Time.Time)
			nodePods(p, n, most)
			nodeBlockers(p, n, most)
		}
		findingsBesideNodes(p, r, most)
		p.gaps(r.Gaps)
	})
}

// nodeTodo is what to do about one node that cannot go.
func nodeTodo(r *report.Report) todo {
	if len(r.Nodes) > 1 {
		return nil
	}
	n := r.Nodes[0]
	switch len(n.Blockers) {
	case 0:
		// The remedy is about replicas, so it does not suit every harm.
		if len(n.Harm) > 0 && n.Harm[0].Kind == report.HarmServiceDown {
			return remedyOf(r.Findings, report.CausesHarm)
		}
		return nil
	case 1:
		return todo{n.Blockers[0].Remedy}
	}
	return nil // One remedy of several would not free it.
}

// nodeSummaries gives each node a sentence, those that have to stay first.
func nodeSummaries(p *Page, nodes []report.NodeStatus, most int) {
	nodes = slices.Clone(nodes)
	slices.SortStableFunc(nodes, func(a, b report.NodeStatus) int { return lists.TrueFirst(!a.Removable, !b.Removable) })
	p.blank()
	shown := p.limit(len(nodes), most)
	for _, n := range nodes[:shown] {
		p.bullet(n.Summary)
	}
	p.more(len(nodes)-shown, "node")
}

// findingsBesideNodes writes the findings that the nodes do not say themselves, which are those of a what-if.
func findingsBesideNodes(p *Page, r *report.Report, most int) {
	findings := lists.Except(r.Findings, func(f report.Finding) bool { return f.InNodes })
	p.findings(eachCodeFirst(findings), most)
}

// eachCodeFirst puts the first finding of each code before the others of its severity, so that many alike do not crowd
// out another reason.
func eachCodeFirst(findings []report.Finding) []report.Finding {
	var first, later []report.Finding
	for _, alike := range lists.Group(findings, func(f report.Finding) report.Code { return f.Code }) {
		first = append(first, alike[0])
		later = append(later, alike[1:]...)
	}
	return slices.SortedStableFunc(slices.Values(append(first, later...)), func(a, b report.Finding) int {
		return b.Severity.Compare(a.Severity)
	})
}

// overrides names what the flags of a drain let it take.
func overrides(p *Page, all []report.Override) {
	for _, same := range lists.Group(all, func(o report.Override) report.DrainFlag { return o.Flag }) {
		var names []string
		for _, o := range same {
			name := phrase.ShortFrom("", o.Workload)
			if len(o.Volumes) > 0 {
				name += " (" + strings.Join(o.Volumes, ", ") + ")"
			}
			names = append(names, name)
		}
		if same[0].Flag == report.FlagForce {
			p.paragraph(0, "The drain needs --force for these, which have no controller: "+p.list(names)+".")
		} else {
			p.paragraph(0, "The drain deletes the emptyDir volumes of "+p.list(names)+".")
		}
	}
}

func nodeFacts(p *Page, n *report.NodeStatus, now time.Time) {
	var rows []row
	fact := func(label, text string, tone tone) {
		if text != "" {
			rows = append(rows, row{{text: label + ":"}, {text: text, tone: tone}})
		}
	}
	fact("Pool", phrase.Clauses(cmp.Or(n.Pool, none)+phrase.Prefixed(", managed by ", n.Autoscaler),
		phrase.Prefixed("zone ", n.Zone), phrase.Prefixed("age ", ageOf(n.Created, now))), plain)
	for _, c := range n.Conditions {
		fact("Condition", conditionWords(c, now)+phrase.Prefixed(": ", cmp.Or(c.Message, c.Reason)), bad)
	}
	if n.Cordon != nil {
		fact("Cordoned", cmp.Or(strings.TrimSpace(cordonWords(n.Cordon, now)), "it is not recorded by whom"), caution)
	}
	fact("Taints", strings.Join(n.Taints, ", "), plain)
	for _, room := range n.Room {
		if p.brevity >= cramped {
			break // The headline says how full it is.
		}
		rows = append(rows, row{{text: room.Resource + ":"}, roomInFull(p, room)})
	}
	p.table(nil, rows)
}

// roomInFull says how much of a room is requested, and by whom most.
func roomInFull(p *Page, room report.Room) cell {
	if room.Unknown {
		return cell{text: amountOf(room.Resource, room.Allocatable) + " in all; how much is requested is not known"}
	}
	drawn := p.bar(room, 10)
	drawn.text += fmt.Sprintf("  %s of %s", amountOf(room.Resource, room.Requested), amountOf(room.Resource, room.Allocatable))
	var holders []string
	for _, h := range lists.First(room.Holders, holdersShown(p, room)) {
		holders = append(holders, fmt.Sprintf("%s (%s)", p.clip(p.short(h.Pod.Name), 36), amountOf(room.Resource, h.Amount)))
	}
	drawn.text += phrase.Prefixed("; largest: ", strings.Join(holders, ", "))
	return drawn
}

func holdersShown(p *Page, room report.Room) int {
	if p.Wide {
		return len(room.Holders)
	}
	return 1
}

func ageOf(since metav1.Time, now time.Time) string {
	if since.IsZero() || !since.Time.Before(now) {
		return ""
	}
	return phrase.Age(now, since.Time)
}

func conditionWords(c report.NodeCondition, now time.Time) string {
	return c.Type + "=" + c.Status + phrase.Prefixed(" for ", ageOf(c.Since, now))
}

// cordonWords goes on from "cordoned": " by kubectl 3h ago".
func cordonWords(c *report.Cordon, now time.Time) string {
	words := phrase.Prefixed(" by ", c.By)
	if age := ageOf(c.Since, now); age != "" {
		words += " " + age + " ago"
	}
	return words
}

// notKnown stands in a table for a number that could not be read.
const notKnown = "<unknown>"

// ifKnown returns text about what is requested of a room, unless not all pods were read.
func ifKnown(room report.Room, text string) string {
	if room.Unknown {
		return notKnown
	}
	return text
}

// bar draws the requested share of a room in so many parts, and writes it.
func (p *Page) bar(room report.Room, parts int) cell {
	if room.Unknown {
		return cell{text: notKnown}
	}
	share := min(max(room.Percent, 0), 100)
	if p.web {
		return cell{text: fmt.Sprintf("%d%%", room.Percent), share: &share}
	}
	filled := (share*parts + 50) / 100
	return cell{text: fmt.Sprintf("%s%s %3d%%", strings.Repeat("#", filled), strings.Repeat(".", parts-filled), room.Percent)}
}

func amountOf(name string, amount resource.Quantity) string {
	if corev1.ResourceName(name) == corev1.ResourceCPU {
		return phrase.Amount(corev1.ResourceCPU, amount.MilliValue())
	}
	return phrase.Amount(corev1.ResourceName(name), amount.Value())
}

// nodePods writes where each pod would go and what holds it, and then what the drain would hurt.
func nodePods(p *Page, n *report.NodeStatus, most int) {
	heldBy := map[report.Ref][]string{}
	for _, b := range n.Blockers {
		for _, pod := range b.Pods {
			heldBy[pod] = append(heldBy[pod], b.Summary)
		}
	}
	// With no command to give, the list of what holds the node can speak for its pods.
	repeats := len(n.Commands) == 0 && len(n.Blockers) > 0
	if !repeats || p.brevity < bare {
		relocations(p, n.Moves, "", heldBy, max(most, 4))
	}
	p.blank()
	harm := lists.Except(n.Harm, func(h report.Harm) bool { return h.Kind == report.HarmRestarted })
	if len(harm) > 0 && (!repeats || p.brevity < cramped) {
		clauses := phrase.Harms("", harm[:p.limit(len(harm), min(max(most, 2), 3))])
		if more := len(harm) - len(clauses); more > 0 {
			clauses = append(clauses, fmt.Sprintf("and %d more (%s)", more, p.fuller()))
		}
		p.item(cell{text: "If it is drained: ", tone: bad}, phrase.Clauses(clauses...)+".")
	}
	if len(n.Commands) == 0 {
		// A pod that needs --force is among the blockers.
		overrides(p, lists.Except(n.Overrides, func(o report.Override) bool { return o.Flag == report.FlagForce }))
	} else {
		overrides(p, n.Overrides)
		p.paragraph(0, "To drain it:")
	}
	for _, command := range n.Commands {
		p.command(2, command)
	}
}

// nodeBlockers lists what keeps a node. Every reason is shown, however little room there is.
func nodeBlockers(p *Page, n *report.NodeStatus, most int) {
	if len(n.Blockers) == 0 {
		return
	}
	p.blank()
	p.paragraph(0, "What holds it:")
	type kind struct {
		reason report.BlockerReason
		drain  bool
	}
	number := 0
	for _, alike := range lists.Group(n.Blockers, func(b report.Blocker) kind { return kind{b.Reason, b.Drain} }) {
		// A remedy is written once for all the blockers that share it.
		items := lists.Group(alike, func(b report.Blocker) string { return b.Remedy })
		shown := p.limit(len(items), max(most, 2))
		for _, same := range items[:shown] {
			number++
			blockerItem(p, n, number, same, most)
		}
		if rest := slices.Concat(items[shown:]...); len(rest) > 0 {
			names := lists.Map(rest, func(b report.Blocker) string { return phrase.ShortFrom("", b.Object) })
			p.paragraph(5, "Also "+phrase.Few(names)+" ("+p.fuller()+").")
		}
	}
}

// blockerItem writes blockers that have the same reason and remedy.
func blockerItem(p *Page, n *report.NodeStatus, number int, same []report.Blocker, most int) {
	workloads := map[report.Ref]report.Ref{}
	if !p.Wide {
		for _, move := range n.Moves {
			workloads[move.Pod] = move.Workload
		}
	}
	// The first pod of a workload speaks for the others.
	distinct := lists.DistinctBy(same, func(b report.Blocker) report.Ref { return cmp.Or(workloads[b.Object], b.Object) })
	var sentences, commands, wayBack []string
	for _, b := range distinct[:p.limit(len(distinct), most)] {
		sentences = append(sentences, b.Message)
		commands = append(commands, b.Commands...)
		wayBack = append(wayBack, b.WayBack...)
	}
	if others := len(same) - len(sentences); others > 0 {
		sentences = append(sentences, fmt.Sprintf("The same is true of %d more (%s).", others, p.fuller()))
	}
	if !same[0].Drain && same[0].Object.Namespace != "" {
		sentences = append(sentences, "That stops only "+n.Autoscaler+", not a drain.")
	}
	if p.isLastResort(most) && number > 1 {
		commands = nil
	} else {
		sentences = append(sentences, same[0].Remedy)
	}
	p.numbered(number, strings.Join(sentences, " "), nil)
	for _, command := range lists.Distinct(commands) {
		p.command(7, command)
	}
	if len(commands) > 0 {
		p.wayBack(5, lists.Distinct(wayBack))
	}
}
