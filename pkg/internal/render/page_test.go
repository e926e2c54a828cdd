package render

import (
	"regexp"
	"strings"
	"testing"
)

func TestPrintableLeavesNothingThatActsOnATerminal(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2Jgone":      `\x1b[2Jgone`,
		"a\rb\bc":          `a\rb\bc`,
		"\u009b31m":        `\u009b31m`,
		"\u202eevil":       `\u202eevil`,
		"two\nlines":       "two lines",
		"zóna 東京 'quoted'": "zóna 東京 'quoted'",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestColourDoesNotMoveATablesColumns(t *testing.T) {
	draw := func(color bool) string {
		p := &Page{Options: Options{Color: color}}
		p.table([]string{"A", "B", "C"}, []row{{{text: "one"}, {text: "fails", tone: bad}, {text: strings.Repeat("word ", 40)}}, cells("three", "x", "y")})
		return strings.Join(p.textLines(), "\n")
	}
	plain := draw(false)
	coloured := draw(true)
	if stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, ""); stripped != plain || coloured == plain {
		t.Errorf("coloured:\n%s\nplain:\n%s", coloured, plain)
	}
	for line := range strings.Lines(plain) {
		if columns(line) > pipeWidth+1 {
			t.Errorf("too wide: %s", line)
		}
	}
}
