package render

import (
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// webGroup is a line and all that belongs under it. It is printed on one sheet, so that no command loses its caution.
type webGroup struct {
	// Apart is set after a blank line.
	Apart bool
	// Marker is the number or the bullet of an item in a list.
	Marker string
	Parts  []webPart
}

// webPart has one of its fields set.
type webPart struct {
	Heading string
	Text    *webText
	Command *webCommand
	Table   *webTable
}

type webText struct {
	Label, Text string
	// Tone is a class of the style sheet.
	Tone string
	// Boxed is set for what the reader must not miss.
	Boxed bool
}

type webCommand struct {
	Text     string
	Copyable bool
	// Note says why it cannot be copied, or has no Text.
	Note string
}

type webTable struct {
	Header  []string
	Rows    []webRow
	Columns int
	LeftOut string
}

type webRow struct {
	Cells []webCell
	Under []webGroup
}

type webCell struct {
	// Title repeats the header, for a phone, on which each row is a card.
	Title, Text, Tone string
	// Share is a percentage to draw as a bar.
	Share *int
	// Pods has a class for each mark of a row of pods.
	Pods []string
}

var toneClasses = map[tone]string{strong: "strong", bad: "bad", good: "good", caution: "caution"}

func (w webWriter) groups(blocks []block) (groups []webGroup) {
	apart := false
	for i := 0; i < len(blocks); i++ {
		var parts []webPart
		marker := ""
		continues := false
		switch b := blocks[i].(type) {
		case blank:
			apart = true
		case headline:
			parts = []webPart{{Heading: w.verbatim(string(b))}}
		case item:
			marker, parts = w.item(b)
			continues = marker == "" && strings.HasPrefix(b.label.text, " ")
		case command:
			commands := leadingCommands(blocks[i:])
			i += len(commands) - 1
			parts = []webPart{{Command: w.command(commands)}}
			continues = true
		case table:
			parts = []webPart{{Table: w.table(b)}}
		}
		if len(parts) == 0 {
			continue
		}
		if !continues || apart || len(groups) == 0 {
			groups = append(groups, webGroup{Apart: apart, Marker: marker})
		}
		last := &groups[len(groups)-1]
		last.Parts = append(last.Parts, parts...)
		apart = false
	}
	return groups
}

// item gives a caution a box of its own, as it does harm and doubt.
func (w webWriter) item(b item) (marker string, parts []webPart) {
	label := strings.TrimSpace(Printable(b.label.text))
	if b.listed {
		marker = strings.Replace(label, "-", "•", 1)
		label = ""
	}
	text := w.verbatim(b.text)
	if label+text != "" {
		isFinding := b.hang > 0
		alarming := b.label.tone == bad || b.label.tone == caution
		parts = append(parts, webPart{Text: &webText{
			Label: label, Text: text, Tone: toneClasses[b.label.tone], Boxed: alarming && !isFinding,
		}})
	}
	if b.caution != "" {
		parts = append(parts, webPart{Text: &webText{Label: cautionLabel, Text: w.verbatim(b.caution), Tone: toneClasses[caution], Boxed: true}})
	}
	return marker, parts
}

// command offers, in a simulation, only further questions for copying. Any other command would act on the real
// cluster, where the nodes that were supposed lost are healthy.
func (w webWriter) command(lines []string) *webCommand {
	text := strings.Join(lists.Map(lines, w.verbatim), "\n")
	isQuestion := func(line string) bool { return strings.HasPrefix(line, "kubectl placement ") }
	switch {
	case !w.simulated || lists.Every(lines, isQuestion):
		return &webCommand{Text: text, Copyable: true}
	case deletes(lines):
		return &webCommand{Note: "The command is left out of this simulation, because it would delete real objects."}
	case strings.Contains(text, "kubectl "):
		return &webCommand{Text: text, Note: "This is for the simulated case, but it would act on the real cluster."}
	}
	return &webCommand{Text: text}
}

func (w webWriter) table(b table) *webTable {
	// maxRows bounds a table of the evidence, which grows with the cluster.
	const maxRows = 500
	titles := make([]string, b.columns())
	for i, title := range b.header {
		titles[i] = w.verbatim(title)
	}
	t := &webTable{Columns: len(titles)}
	if len(b.header) > 0 {
		t.Header = titles
	}
	for i, r := range lists.First(b.rows, maxRows) {
		line := webRow{Under: w.groups(b.under[i])}
		for column, c := range r {
			line.Cells = append(line.Cells, w.cell(titles[column], c))
		}
		t.Rows = append(t.Rows, line)
	}
	if hidden := len(b.rows) - maxRows; hidden > 0 {
		t.LeftOut = leftOut(hidden)
	}
	return t
}

func (w webWriter) cell(title string, c cell) webCell {
	drawn := webCell{Title: title, Text: w.verbatim(c.text), Tone: toneClasses[c.tone], Share: c.share}
	if c.pods != nil {
		drawn.Pods = slices.Concat(slices.Repeat([]string{"ready"}, c.pods.ready), slices.Repeat([]string{"unready"}, c.pods.notReady))
	}
	return drawn
}
