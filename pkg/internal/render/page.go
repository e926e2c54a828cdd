// Package render writes answers as text. All text passes through Page, which keeps whatever came
// from a cluster or a file from acting on the terminal.
package render

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
)

const width = 100

// Options are the user's choices for text.
type Options struct {
	// Wide shows everything, where the default groups and counts.
	Wide      bool
	NoHeaders bool
	Color     bool
}

// tone is what a colour would say. It only repeats the words.
type tone string

const (
	plain   tone = ""
	strong  tone = "1"
	bad     tone = "31"
	good    tone = "32"
	caution tone = "33"
)

// Page collects one answer's text.
type Page struct {
	Options
	text bytes.Buffer
}

// WriteTo implements io.WriterTo.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	n, err := fmt.Fprintf(w, "%s\n", bytes.TrimRight(p.text.Bytes(), "\n"))
	return int64(n), err
}

// rowLimits are the most rows in each part of a screen, from ample to bare.
var rowLimits = []int{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}

// onOneScreen has draw write within each of limits in turn, until it all fits.
func onOneScreen[Limit any](p *Page, limits []Limit, draw func(draft *Page, limit Limit)) {
	const screenLines = 40
	for i, limit := range limits {
		draft := &Page{Options: p.Options}
		draw(draft, limit)
		if text := bytes.TrimRight(draft.text.Bytes(), "\n"); p.Wide || i == len(limits)-1 || bytes.Count(text, []byte("\n")) < screenLines {
			p.text.Write(draft.text.Bytes())
			return
		}
	}
}

// headline writes the answer.
func (p *Page) headline(text string) {
	for _, line := range wrap(text, width) {
		p.text.WriteString(p.paint(strong, line) + "\n")
	}
}

// blank starts a new block. Several in a row make one empty line.
func (p *Page) blank() {
	if p.text.Len() > 0 && !bytes.HasSuffix(p.text.Bytes(), []byte("\n\n")) {
		p.text.WriteString("\n")
	}
}

// paragraph writes wrapped text, indented.
func (p *Page) paragraph(indent int, text string) {
	p.item(cell{text: strings.Repeat(" ", indent)}, text)
}

// item writes text after a label, such as "  1. ", and aligns its further lines under the first.
func (p *Page) item(label cell, text string) {
	lead, indent := p.paint(label.tone, Printable(label.text)), columns(Printable(label.text))
	for _, line := range wrap(text, width-indent) {
		p.text.WriteString(lead + line + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

// command writes a command on a line of its own, never wrapped or cut.
func (p *Page) command(indent int, command string) {
	p.text.WriteString(strings.Repeat(" ", indent) + Printable(command) + "\n")
}

// limit is how many of total things to show: all of them if wide, and never all but one.
func (p *Page) limit(total, most int) int {
	if p.Wide || total <= most+1 {
		return total
	}
	return most
}

// list names a few items and counts the rest. Wide names them all.
func (p *Page) list(items []string) string {
	if p.Wide {
		return phrase.And(items)
	}
	return phrase.Few(items)
}

func (p *Page) paint(t tone, text string) string {
	if !p.Color || t == plain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

func wrap(text string, limit int) []string {
	return strings.Split(wordwrap.WrapString(Printable(text), uint(max(limit, 1))), "\n")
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

// clip shortens a name in the middle, since generated names differ at their ends. Wide shows it whole.
func (p *Page) clip(name string, most int) string {
	letters := []rune(name)
	if p.Wide || len(letters) <= most {
		return name
	}
	tail := (most - 1) / 2
	return string(letters[:most-1-tail]) + "…" + string(letters[len(letters)-tail:])
}
