package render

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	pipeWidth = 100
	none      = "<none>"
)

// Options are the user's choices for text.
type Options struct {
	// Wide shows everything, where the default groups and counts.
	Wide      bool
	NoHeaders bool
	Color     bool
	// Columns is the width of the terminal, or 0 for a pipe.
	Columns int
	// nodeNames is set where those are shortened.
	nodeNames *regexp.Regexp
	// simulated has words for the objects that a simulation made.
	simulated simulatedNames
	// scrolls is set for a document, which may be longer than a screen.
	scrolls bool
	// web is set for a page in a browser.
	web bool
}

// fuller names where the reader finds what is left out. The reader of a page can give no flag.
func (o Options) fuller() string {
	if o.web {
		return "the full evidence below"
	}
	return "-o wide"
}

// fullerHas is a sentence on what the reader finds there.
func (o Options) fullerHas(what string) string {
	return phrase.Capital(o.fuller()) + " has " + what + "."
}

func (o Options) width() int { return max(cmp.Or(o.Columns, pipeWidth), 40) }

// Page collects the blocks of one answer.
type Page struct {
	Options
	blocks  []block
	brevity brevity
	// reserved counts the lines that will follow the screen.
	reserved int
	// evidenceInALine is set where even the shortest table of nodes would not fit.
	evidenceInALine bool
}

// screens draws the report of each command.
var screens = map[string]func(*Page, *report.Report){
	"check":    checkScreen,
	"diff":     diffScreen,
	"nodes":    nodesScreen,
	"spread":   spreadScreen,
	"who-owns": whoOwns,
	"why":      why,
}

// Draw lays a report out. It may have been decoded from JSON.
func Draw(r *report.Report, options Options) *Page {
	restoreGroups(r)
	if domain := r.Question.NodeDomain; domain != "" && !options.Wide {
		options.nodeNames = nodeNamesIn(domain)
	}
	if !options.Wide {
		options.simulated = simulatedIn(r)
	}
	footer := &Page{Options: options}
	footer.accepted(r.Accepted)
	p := &Page{Options: options}
	if len(footer.blocks) > 0 {
		p.reserved = len(footer.textLines()) + 1
	}
	screens[r.Question.Command](p, r)
	p.blocks = append(p.blocks, footer.blocks...)
	if p.Wide {
		p.allHarm(r)
	}
	if p.Wide && len(r.SkippedFiles) > 0 {
		p.blank()
		p.paragraph(0, "These files were skipped, since they hold no Kubernetes objects:")
		for _, name := range r.SkippedFiles {
			p.bullet(name)
		}
	}
	return p
}

func (p *Page) add(blocks ...block) {
	p.blocks = append(p.blocks, lists.Map(blocks, p.withShortNames)...)
}

func (p *Page) headline(text string) { p.add(headline(text)) }

func (p *Page) blank() { p.add(blank{}) }

func (p *Page) paragraph(indent int, text string) {
	p.item(cell{text: strings.Repeat(" ", indent)}, text)
}

func (p *Page) item(label cell, text string) { p.add(item{label: label, text: text}) }

func (p *Page) bullet(text string) { p.add(item{label: cell{text: "  - "}, text: text, listed: true}) }

// numbered writes an item of a numbered list, with any cautions.
func (p *Page) numbered(number int, text string, cautions []string) {
	entry := item{label: cell{text: fmt.Sprintf("%3d. ", number)}, text: text, listed: true}
	if len(cautions) > 0 {
		entry.caution = phrase.Clauses(cautions...) + "."
	}
	p.add(entry)
}

// labelled writes text after a label, with its further lines indented a little.
func (p *Page) labelled(label cell, text string) { p.add(item{label: label, text: text, hang: 2}) }

// command leaves out one that names an object of a simulation, since it could not be pasted.
func (p *Page) command(indent int, text string) {
	if !p.simulated.areIn(text) {
		p.add(command{indent, text})
	}
}

func (p *Page) table(header []string, rows []row) {
	p.add(table{header: header, rows: rows})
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

// listUpTo is list for names that matter enough to give more than a few.
func (p *Page) listUpTo(items []string, most int) string {
	shown := p.limit(len(items), most)
	if shown == len(items) {
		return phrase.And(items)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// clip shortens a name in the middle, since generated names differ at their ends. Wide shows it whole.
func (p *Page) clip(name string, most int) string {
	// However little room is left, both ends of the name show.
	const shortest = 9
	most = max(most, shortest)
	letters := []rune(name)
	if p.Wide || len(letters) <= most {
		return name
	}
	tail := (most - 1) / 2
	return string(letters[:most-1-tail]) + "…" + string(letters[len(letters)-tail:])
}
