package render

import (
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

// block is a part of a page, in no format yet.
type block interface{ isBlock() }

type (
	// headline is the answer.
	headline string
	// blank parts two blocks. Several in a row count as one.
	blank struct{}
	// item is text after a label, such as "  1. ". Its further lines align under the first, or hang by so much.
	item struct {
		label cell
		text  string
		hang  int
		// listed is set if the label is the number or the bullet of a list.
		listed bool
		// caution is what the reader must know before acting on the text.
		caution string
	}
	// command can be pasted, so it is never wrapped or cut.
	command struct {
		indent int
		text   string
	}
	// table may have no header. under holds the blocks that follow some of its rows.
	table struct {
		header []string
		rows   []row
		under  map[int][]block
	}
)

func (headline) isBlock() {}
func (blank) isBlock()    {}
func (item) isBlock()     {}
func (command) isBlock()  {}
func (table) isBlock()    {}

// tone is what a colour would say. It only repeats the words.
type tone int

const (
	plain tone = iota
	strong
	bad
	good
	caution
)

type cell struct {
	text string
	tone tone
	// share is a percentage, and pods a row of pods, for a page to draw. A terminal has them in the text.
	share *int
	pods  *podMarks
}

// podMarks counts the marks of a row of pods.
type podMarks struct{ ready, notReady int }

type row []cell

const cautionLabel = "Caution:"

// words are an item's text and its caution, for a format that does not set them apart.
func (i item) words() string {
	return i.text + phrase.Prefixed(" "+cautionLabel+" ", i.caution)
}

// cells makes a row without colour.
func cells(texts ...string) row {
	return lists.Map(texts, func(text string) cell { return cell{text: text} })
}

// columns is the length of the table's longest row.
func (t table) columns() int {
	most := len(t.header)
	for _, r := range t.rows {
		most = max(most, len(r))
	}
	return most
}

// leadingCommands returns the commands that blocks begin with, which are copied together.
func leadingCommands(blocks []block) (texts []string) {
	for _, b := range blocks {
		c, isCommand := b.(command)
		if !isCommand {
			break
		}
		texts = append(texts, Printable(c.text))
	}
	return texts
}
