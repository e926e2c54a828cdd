package render

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// WriteText writes the page for a terminal or a pipe.
func (p *Page) WriteText(w io.Writer) error {
	_, err := io.WriteString(w, strings.Join(p.textLines(), "\n")+"\n")
	return err
}

func (p *Page) textLines() []string {
	t := text{Options: p.Options}
	t.write(p.blocks)
	t.lines = lists.Map(t.lines, SafeLine)
	if last := len(t.lines) - 1; last >= 0 && t.lines[last] == "" {
		return t.lines[:last]
	}
	return t.lines
}

// text is the format for a terminal. Nothing that came from a cluster or a file can act on it.
type text struct {
	Options
	lines []string
}

var colours = map[tone]string{strong: "1", bad: "31", good: "32", caution: "33"}

func (t *text) write(blocks []block) {
	for _, b := range blocks {
		switch b := b.(type) {
		case blank:
			if len(t.lines) > 0 && t.lines[len(t.lines)-1] != "" {
				t.lines = append(t.lines, "")
			}
		case headline:
			for _, line := range wrap(string(b), t.width()) {
				t.lines = append(t.lines, t.paint(strong, line))
			}
		case item:
			t.item(b)
		case command:
			t.lines = append(t.lines, strings.Repeat(" ", b.indent)+Printable(b.text))
		case table:
			t.table(b)
		}
	}
}

func (t *text) item(b item) {
	label := Printable(b.label.text)
	lead := t.paint(b.label.tone, label)
	indent := columns(label)
	lines := wrap(b.words(), t.width()-indent)
	if b.hang > 0 {
		indent = b.hang
		lines = wrapAfter(columns(label), b.words(), t.width()-b.hang)
	}
	for _, line := range lines {
		t.lines = append(t.lines, lead+line)
		lead = strings.Repeat(" ", indent)
	}
}

// wrapAfter wraps text that follows a label of so many columns. The label is never broken, however long it is.
func wrapAfter(labelColumns int, text string, limit int) []string {
	placeholder := strings.Repeat("x", labelColumns)
	lines := wrap(placeholder+" "+text, limit)
	lines[0] = strings.TrimPrefix(lines[0], placeholder)
	return lines
}

func (t *text) paint(tone tone, text string) string {
	if !t.Color || tone == plain || text == "" {
		return text
	}
	return "\x1b[" + colours[tone] + "m" + text + "\x1b[0m"
}

func wrap(text string, limit int) []string {
	return strings.Split(wordwrap.WrapString(Printable(text), uint(max(limit, 1))), "\n")
}

var (
	// workflowCommand matches a line that GitHub Actions would run, also once a log has lost its colours.
	workflowCommand = regexp.MustCompile(`^((?:[\s\pZ]|\x1b\[\d+m)*)(::)`)
	// loggingCommand matches the older form, and that of Azure Pipelines. Both count anywhere in a line.
	loggingCommand = regexp.MustCompile(`(##(?:vso)?)\[`)
)

// SafeLine keeps a whole line of output from being taken for a command by a CI system that logs it.
func SafeLine(line string) string {
	line = workflowCommand.ReplaceAllString(line, `$1\$2`)
	return loggingCommand.ReplaceAllString(line, `$1\[`)
}

func columns(text string) int { return utf8.RuneCountInString(text) }

// Printable returns text as one line that cannot act on a terminal. printers.EscapeTerminal would
// let C1 controls, backspaces and bidirectional overrides through.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t':
			out.WriteByte(' ')
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
