package render

import (
	"io"
	"regexp"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Markdown writes the default screen of r for a ticket or a pull request, in GitHub's dialect.
func Markdown(w io.Writer, r *report.Report) error {
	var m markdown
	m.write(Draw(r, Options{scrolls: true}).blocks)
	_, err := io.WriteString(w, strings.Join(m.lines, "\n")+"\n")
	return err
}

type markdown struct {
	lines []string
	// margin keeps the indented blocks that follow an item of a list inside it.
	margin string
}

func (m *markdown) write(blocks []block) {
	for i := 0; i < len(blocks); i++ {
		switch b := blocks[i].(type) {
		case blank:
			m.margin = ""
		case headline:
			m.add("", "### "+markdownText(string(b)))
		case item:
			m.item(b)
		case command:
			commands := leadingCommands(blocks[i:])
			fence := fenceFor(strings.Join(commands, "\n"), 3)
			m.add(m.margin, append(append([]string{fence + "sh"}, commands...), fence)...)
			i += len(commands) - 1
		case table:
			m.table(b)
		}
	}
}

// add writes one block of Markdown.
func (m *markdown) add(margin string, lines ...string) {
	m.margin = margin
	if len(m.lines) > 0 {
		m.lines = append(m.lines, "")
	}
	for _, line := range lines {
		m.lines = append(m.lines, SafeLine(margin+line))
	}
}

func (m *markdown) item(b item) {
	label := strings.TrimSpace(b.label.text)
	text := markdownText(b.words())
	switch {
	case b.listed:
		m.add("", label+" "+text)
		m.margin = strings.Repeat(" ", len(label)+1)
	case label != "":
		m.add("", "**"+markdownText(label)+"** "+text)
	case text == "":
	case b.label.text == "":
		m.add("", text)
	default:
		m.add(m.margin, text)
	}
}

// table starts anew after each row that has blocks under it, since a cell cannot hold them.
func (m *markdown) table(b table) {
	header := make(row, b.columns())
	copy(header, cells(b.header...))
	var lines []string
	for i, r := range b.rows {
		if lines == nil {
			lines = []string{markdownRow(header), strings.Repeat("|---", len(header)) + "|"}
		}
		lines = append(lines, markdownRow(r))
		if len(b.under[i]) > 0 || i == len(b.rows)-1 {
			m.add("", lines...)
			m.write(b.under[i])
			lines = nil
		}
	}
}

func markdownRow(r row) string {
	var line strings.Builder
	for _, c := range r {
		text := strings.ReplaceAll(markdownText(c.text), "|", `\|`)
		if text != "" && (c.tone == bad || c.tone == strong) {
			text = "**" + text + "**"
		}
		indent := len(c.text) - len(strings.TrimLeft(c.text, " "))
		line.WriteString("| " + strings.Repeat("&nbsp;", indent) + text + " ")
	}
	return line.String() + "|"
}

var (
	// markup matches a word that would be formatted, or that GitHub would make a link, a mention or an emoji of.
	markup = regexp.MustCompile("(?i)[\\\\`*_<\\[\\]|~&$@#]|://|www\\.|:[\\w+-]+:|gh-\\d")
	// blockStart matches a first word that would begin a list, a rule or a quotation.
	blockStart = regexp.MustCompile(`^([-+=]+|\d+[.)]|>.*)$`)
)

// markdownText keeps text as text. It uses code spans, since a backslash stops no mention and no mail link.
func markdownText(text string) string {
	words := strings.Fields(Printable(text))
	for i, word := range words {
		if !markup.MatchString(word) && (i > 0 || !blockStart.MatchString(word)) {
			continue
		}
		if strings.Contains(word, "`") {
			word = " " + word + " "
		}
		fence := fenceFor(word, 1)
		words[i] = fence + word + fence
	}
	return strings.Join(words, " ")
}

// fenceFor returns at least so many backticks, and more than text has in a row.
func fenceFor(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
