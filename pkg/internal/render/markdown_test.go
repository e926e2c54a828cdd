package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"needs 2 cpu; has 1 (zone=a).":  "needs 2 cpu; has 1 (zone=a).",
		"<img src=x> [a](b) **b** a_b_": "`<img` src=x> `[a](b)` `**b**` `a_b_`",
		"ask @oncall about #12 :fire:":  "ask `@oncall` about `#12` `:fire:`",
		"https://a.test WWW.a.test":     "`https://a.test` `WWW.a.test`",
		"a`b ``":                        "`` a`b `` ``` `` ```",
		"1. one\n\n# two":               "`1.` one `#` two",
		"--- \x1b[2J":                   "`---` `\\x1b[2J`",
	} {
		if got := markdownText(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownOfEachBlock(t *testing.T) {
	p := &Page{}
	p.headline("All is lost.")
	p.add(table{header: []string{"A", "B"}, rows: []row{{{text: "  a|b"}, {text: "down", tone: bad}}, cells("c")},
		under: map[int][]block{0: {item{text: "Why."}}}})
	p.numbered(1, "Fix it.", nil)
	p.command(7, "echo '```'")
	p.command(7, "true")
	p.paragraph(0, "Done.")
	var m markdown
	m.write(p.blocks)
	want := []string{
		"### All is lost.", "",
		"| A | B |", "|---|---|", "| &nbsp;&nbsp;`a\\|b` | **down** |", "", "Why.", "",
		"| A | B |", "|---|---|", "| c |", "",
		"1. Fix it.", "", "   ````sh", "   echo '```'", "   true", "   ````", "", "Done.",
	}
	if diff := cmp.Diff(want, m.lines); diff != "" {
		t.Errorf("(-want +got):\n%s\n%s", diff, strings.Join(m.lines, "\n"))
	}
}
