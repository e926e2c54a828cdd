package render

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// planRoom is how much of a plan a screen shows.
type planRoom struct {
	steps int
	// firstCommands leaves out the commands of all steps but the first that has any.
	firstCommands bool
}

// lastPlanRooms go from ample to bare.
var lastPlanRooms = []planRoom{
	{steps: 4}, {steps: 4, firstCommands: true}, {steps: 3, firstCommands: true}, {steps: 2, firstCommands: true},
	{steps: 1, firstCommands: true},
}

// planThatFits shortens the plan only once the rest of the screen is as short as it can be.
func planThatFits(p *Page, r *report.Report, most int) {
	if !p.isLastResort(most) {
		plan(p, r, planRoom{steps: max(most, 4)})
		return
	}
	var room planRoom
	for _, room = range lastPlanRooms {
		fits := p.wouldFit(func(trial *Page) {
			plan(trial, r, room)
			trial.gaps(r.Gaps)
		})
		if fits {
			break
		}
	}
	plan(p, r, room)
}

// plan writes the steps, their harm, and what they leave.
func plan(p *Page, r *report.Report, room planRoom) {
	plan := r.Plan
	if plan == nil {
		return
	}
	p.blank()
	if len(plan.Steps) > 0 {
		p.paragraph(0, "This plan would "+planGains(p, plan)+" (simulated):")
	}
	shown := p.limit(len(plan.Steps), room.steps)
	commandsGiven := false
	leftOut := false
	for i, s := range plan.Steps[:shown] {
		p.numbered(i+1, s.Summary+".", s.Costs)
		if room.firstCommands && commandsGiven {
			leftOut = leftOut || len(s.Commands) > 0
			continue
		}
		stepCommands(p, r, s)
		commandsGiven = len(s.Commands) > 0
	}
	if leftOut && shown == len(plan.Steps) {
		p.paragraph(2, p.fullerHas("the commands of every step"))
	}
	p.more(len(plan.Steps)-shown, "step")
	p.harm(0, r.Question.Namespace, plan.Harm)
	p.ties(0, plan.Ties)
	if p.brevity >= cramped {
		leftOverByName(p, plan)
	} else {
		leftOver(p, r.Question.Namespace, plan, max(room.steps/3, 2))
	}
	wouldNotHelp(p, plan.WouldNotHelp)
}

func planGains(p *Page, plan *report.Plan) string {
	placed := phrase.Share(plan.Places, plan.Waiting, "missing pod")
	if plan.Places == plan.Waiting {
		placed = phrase.Agree(plan.Places, "the missing pod", placed)
	}
	if places := rangeOfPlaces(plan.Ties); places != "" {
		placed = places + " of " + phrase.Count(plan.Waiting, "missing pod")
	}
	var gains []string
	if restored := len(plan.Restores); restored > 2 && p.brevity >= snug {
		gains = append(gains, "restore "+phrase.Share(restored, restored+len(plan.StaysDown), "Service"))
	} else if restored > 0 {
		gains = append(gains, "restore "+p.list(phrase.Shorts(plan.Restores)))
	}
	if plan.Places > 0 || gains == nil {
		gains = append(gains, "place "+placed)
	}
	return strings.Join(gains, ", and ")
}

// leftOverByName only names what the plan does not mend. The rows above have the causes.
func leftOverByName(p *Page, plan *report.Plan) {
	told := sets.New[report.Ref]()
	var names []string
	for _, down := range plan.StaysDown {
		names = append(names, phrase.Short(down.Service))
		told.Insert(down.Workload)
	}
	for _, left := range plan.Unplaced {
		if !told.Has(left.Object) {
			names = append(names, phrase.Short(left.Object))
		}
	}
	if len(names) > 0 {
		p.item(cell{text: "Not fixed: ", tone: bad}, fmt.Sprintf("%s. Ask `why` about %s.", phrase.Few(names), phrase.Agree(len(names), "it", "each")))
	}
}

// leftOver says what the plan does not mend. The Services of one workload share a line.
func leftOver(p *Page, namespace string, plan *report.Plan, most int) {
	told := sets.New[report.Ref]()
	down := lists.Group(plan.StaysDown, func(s report.StaysDown) report.Ref { return s.Workload })
	shown := p.limit(len(down), most)
	for _, same := range down[:shown] {
		var services []string
		for _, s := range same {
			services = append(services, phrase.Short(s.Service))
			told.Insert(s.Workload)
		}
		p.item(cell{text: "Stays down: ", tone: bad}, p.list(services)+"; "+same[0].Reason+".")
	}
	p.more(len(down)-shown, "cause")
	unplaced := lists.Except(plan.Unplaced, func(left report.Unplaced) bool { return told.Has(left.Object) })
	shown = p.limit(len(unplaced), 2)
	label := cell{text: "Still no node: ", tone: caution}
	for _, left := range unplaced[:shown] {
		p.item(label, unplacedPods(namespace, left)+"; "+left.Reason+".")
	}
	if rest := unplaced[shown:]; len(rest) > 0 {
		names := lists.Map(rest, func(left report.Unplaced) string { return phrase.Short(left.Object) })
		p.item(label, phrase.Few(names)+" ("+p.fuller()+").")
	}
}

func unplacedPods(namespace string, left report.Unplaced) string {
	name := phrase.ShortFrom(namespace, left.Object)
	if left.Object.Kind == "Pod" {
		return name
	}
	return phrase.Count(left.Pods, "pod") + " of " + name
}
