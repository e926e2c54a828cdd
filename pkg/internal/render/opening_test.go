package render

import (
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func TestATodoEndsInTheFirstLines(t *testing.T) {
	words := func(count int) string { return strings.Repeat("word ", count-1) + "end." }
	ways := todo{"Do " + words(20), "Do less."}
	for _, tc := range []struct {
		name, lead, rest, want string
		lines                  int
	}{
		{name: "all fits", lead: words(10), rest: "Also this.", want: ways[0], lines: 2},
		{name: "the rest waits", lead: words(30), rest: words(15), want: ways[0], lines: 4},
		{name: "the shorter way", lead: words(50), rest: "Also this.", want: ways[1], lines: 3},
		{name: "no room", lead: words(70), rest: "Also this.", lines: 4},
	} {
		var p Page
		given := p.opening(&report.Report{Headline: tc.lead + " " + tc.rest, Lead: tc.lead}, ways)
		lines := p.textLines()
		first := strings.Join(lines[:min(len(lines), openingLines)], " ")
		if given != tc.want || len(lines) != tc.lines || !strings.Contains(first, given) {
			t.Errorf("%s: gave %q in %q", tc.name, given, lines)
		}
	}
}

func TestEveryWayToSayARiskyFixKeepsItsCaution(t *testing.T) {
	edit := report.Edit{Changes: []report.FieldChange{{Field: "topologySpreadConstraints[zone].maxSkew"}}}
	fix := report.Fix{Summary: "Raise maxSkew", Costs: []string{"pods may gather"}, Edits: []report.Edit{edit}}
	ways := adviceOfFix(fix, "fix 1").todo(&report.Report{})
	if len(ways) != 3 {
		t.Fatalf("got %q", ways)
	}
	for _, way := range ways {
		if !strings.Contains(way, "caution") {
			t.Errorf("%q has no caution", way)
		}
	}
}
