package spread_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func budget(name, spec string) string {
	return "---\n{kind: PodDisruptionBudget, metadata: {name: " + name + "}, spec: {" + spec + "}}\n"
}

const (
	ofWeb   = "selector: {matchLabels: {app: web}}, "
	oneAway = "maxUnavailable: 1"
)

func TestTheDrainOfALossIsWhatDrainingDoes(t *testing.T) {
	const together = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: " + host + ", labelSelector: {matchLabels: {app: web}}}]}}"
	nodes := zoned("a1", "a2")
	paced := budget("web", ofWeb+oneAway)
	for _, tc := range []struct {
		name, cluster string
		want          report.Drain
	}{
		{"no budget", web("", "a1", "a1"), report.DrainAllowed},
		{"within the budget", paced + web("", "a1", "a2"), report.DrainAllowed},
		{"one at a time", paced + web("", "a1", "a1"), report.DrainGradual},
		{"the pods that stay hold the replacement back", paced + web(together, "a1", "a1"), report.DrainBlocked},
		{"nothing to spare", budget("web", ofWeb+"minAvailable: 2") + web("", "a1", "a2"), report.DrainBlocked},
		{"two budgets", paced + budget("all", "selector: {}, "+oneAway) + web("", "a1", "a2"), report.DrainBlocked},
		{"a neighbour uses up their shared budget", budget("all", "selector: {}, "+oneAway) + web("", "a1", "a2") +
			controller("ReplicaSet", "api", "", "nodeSelector: {"+host+": a1}", "a1", "a1", "a1"), report.DrainBlocked},
	} {
		t.Run(tc.name, func(t *testing.T) {
			losses := ask(t, parse(t, nodes+tc.cluster), webSet).Spreads[0].Losses
			foreseen := losses[slices.IndexFunc(losses, func(loss report.Loss) bool { return loss.Domain == "a1" })]
			drained := suppose(t, parse(t, nodes+tc.cluster), question.Scenario{Drain: []string{"a1"}}, webSet)
			played := drained.Spreads[0].WhatIf
			alike := played.Drain == tc.want && slices.Equal(foreseen.Budgets, played.Budgets)
			if foreseen.Drain != tc.want || !alike {
				t.Errorf("foresaw %+v and played %+v, want %s", foreseen, played, tc.want)
			}
		})
	}
}

func TestATargetsSummaryTellsOfADrainThatOtherPodsStop(t *testing.T) {
	state := parse(t, zoned("a1", "a2")+web("", "a1")+controller("StatefulSet", "db", "", "", "a1")+
		budget("db", "selector: {matchLabels: {app: db}}, minAvailable: 1"))
	answer := suppose(t, state, question.Scenario{Drain: []string{"a1"}}, webSet)
	if !strings.Contains(answer.Headline, "stop at other pods, under pdb/db") || answer.Reaches(report.Error) {
		t.Errorf("got %q and %+v", answer.Headline, answer.Findings)
	}
}

func TestADrainThatWasNotPlayedIsUnknown(t *testing.T) {
	state := crowd(t, 300, "32", constraint(zone, selects("web")+", nodeTaintsPolicy: Honor"))
	model := parse(t, budget("web", ofWeb+oneAway)).PodDisruptionBudgets.Get("default", "web")
	for set := range state.ReplicaSets.All() {
		own := model.DeepCopy()
		own.ObjectMeta = set.ObjectMeta
		own.Spec.Selector = set.Spec.Selector
		state.Put(own)
	}
	answer := ask(t, state)
	outcomes := map[string]sets.Set[report.Drain]{zone: {}, host: {}}
	for _, s := range answer.Spreads {
		for _, loss := range s.Losses {
			outcomes[loss.Key].Insert(loss.Drain)
		}
	}
	// A node has one pod of each budget, which needs no playing.
	want := map[string]sets.Set[report.Drain]{
		zone: sets.New(report.DrainGradual, report.DrainUnknown), host: sets.New(report.DrainAllowed),
	}
	if diff := cmp.Diff(want, outcomes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !slices.ContainsFunc(answer.Gaps, func(gap report.Gap) bool { return gap.Subject == "drains" }) {
		t.Errorf("no gap about drains in %+v", answer.Gaps)
	}
}

func TestATopologyAndItsFindingGiveOneSkew(t *testing.T) {
	own := selects("web")
	perRevision := constraint(zone, selects("web")+", matchLabelKeys: [rev]")
	byTeam := constraint(zone, "labelSelector: {matchLabels: {team: x}}")
	for _, tc := range []struct {
		name, cluster string
		skew          int
		// explained is set where the layout alone would give another skew.
		exceeded, explained bool
	}{
		{"no constraint", web("", "a1", "a1", "a1"), 3, false, false},
		{"a plain constraint", web(constraint(zone, own), "a1", "a1"), 2, true, false},
		{"too few domains", web(constraint(zone, own+", minDomains: 3"), "a1", "a1", "b1", "b1"), 2, true, true},
		{"a constraint that counts nothing", web(constraint(zone, selects("db")), "a1", "a1"), 2, false, false},
		{"each revision alone", controller("ReplicaSet", "old", "app: web, rev: r1", perRevision, "b1", "b1") +
			controller("ReplicaSet", "new", "app: web, rev: r2", perRevision, "a1", "a1", "a1"), 3, true, true},
		{"other pods count too", controller("ReplicaSet", "web", "team: x", byTeam, "a1", "b1") +
			controller("ReplicaSet", "jobs", "team: x", "", "a1", "a1"), 2, true, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			answer := ask(t, parse(t, zoned("a1", "b1")+service("")+tc.cluster), webService)
			zones := answer.Spreads[0].Zones()
			if zones.Skew != tc.skew || (zones.SkewOf != nil) != tc.explained {
				t.Errorf("got %+v, want skew %d", zones, tc.skew)
			}
			finding, found := findingOf(answer, report.SkewExceeded)
			if found != tc.exceeded || found && !strings.Contains(finding.Message, fmt.Sprintf("skew %d by zone", tc.skew)) {
				t.Errorf("got %+v, want skew %d", finding, tc.skew)
			}
		})
	}
}

func TestMultipleBudgets(t *testing.T) {
	guarded := zoned("a1", "b1") + service("") + web("", "a1", "b1") + budget("web", ofWeb+oneAway)
	twice := guarded + budget("all", "selector: {}, "+oneAway)
	check(t, report.MultipleBudgets, []situation{
		{name: "two over the same pods", cluster: twice, says: "Narrow pdb/all", severity: report.Warning},
		{
			name: "no drain evicts a DaemonSet's pods", says: "ds/agent", severity: report.Info,
			cluster: zoned("a1") + controller("DaemonSet", "agent", "app: web", "", "a1") +
				budget("web", ofWeb+"minAvailable: 1") + budget("all", "selector: {}, minAvailable: 1"),
		},
		{name: "two over different pods", cluster: guarded + budget("db", "selector: {matchLabels: {app: db}}, "+oneAway)},
	})
	for _, tc := range []struct {
		scenario question.Scenario
		want     report.Severity
	}{{question.Scenario{}, report.Warning}, {question.Scenario{Drain: []string{"a1"}}, report.Error}} {
		answer := suppose(t, parse(t, twice), tc.scenario)
		for _, code := range []report.Code{report.MultipleBudgets, report.BudgetBlocksDrain} {
			found := lists.Filter(answer.Findings, func(f report.Finding) bool { return f.Code == code })
			if len(found) != 1 || found[0].Severity != tc.want {
				t.Errorf("%+v: got %+v, want one %s as a %s", tc.scenario, found, code, tc.want)
			}
		}
	}
}

func TestWantedIsWhatTheControllerWants(t *testing.T) {
	for _, replicas := range []int{1, 2, 3} {
		documents := strings.Replace(web("", "a1", "a1"), "replicas: 2", fmt.Sprint("replicas: ", replicas), 1)
		for _, s := range ask(t, parse(t, zoned("a1")+service("")+documents)).Spreads {
			if s.Wanted != replicas || s.Pods != 2 {
				t.Errorf("%s wants %d and has %d, want %d and 2", s.Object, s.Wanted, s.Pods, replicas)
			}
		}
	}
}

func TestABudgetOverSeveralWorkloadsIsOneFinding(t *testing.T) {
	answer := ask(t, parse(t, zoned("a1")+web("", "a1")+controller("StatefulSet", "db", "", "", "a1")+
		budget("all", "selector: {}, maxUnavailable: 0")))
	if len(answer.Findings) != 1 || len(answer.Findings[0].Objects) != 3 {
		t.Errorf("got %+v, want one finding about the budget and both workloads", answer.Findings)
	}
}
