package render

import (
	"regexp"
	"slices"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Notice is a page of one sentence.
func Notice(text string, options Options) *Page {
	p := &Page{Options: options}
	p.paragraph(0, text)
	return p
}

// Status is what stands under a watched answer: the latest changes, and whether it is live.
func Status(r *report.Report, latest []report.Diff, options Options) *Page {
	p := &Page{Options: options}
	const maxChanges = 8
	var rows []row
	for i := range latest {
		rows = append(rows, diffView{p, &latest[i], r.Question.Namespace}.latestRows()...)
	}
	p.table(nil, rows[max(len(rows)-maxChanges, 0):])
	if i := slices.IndexFunc(r.Gaps, func(gap report.Gap) bool { return gap.Subject == report.StaleSubject }); i >= 0 {
		p.item(cell{text: "STALE: ", tone: bad}, "the watch is "+r.Gaps[i].Message)
	} else {
		p.paragraph(0, "Live at "+r.Question.Time.UTC().Format("15:04:05 UTC")+". Ctrl-C ends the watch.")
	}
	return p
}

// Screen returns the lines of an answer and its status, within so many rows of a terminal. With 0 or less, that
// is not known.
func Screen(answer, status *Page, rows int) []string {
	columns := answer.Columns
	top := answer.textLines()
	bottom := append([]string{""}, status.textLines()...)
	if rows <= 0 || Rows(top, columns)+Rows(bottom, columns) <= rows {
		return append(top, bottom...)
	}
	// The answer has the first claim: the changes, which come oldest first, get a third.
	for len(bottom) > 2 && Rows(bottom, columns) > rows/3 {
		bottom = slices.Delete(bottom, 1, 2)
	}
	shown := 0
	for room := rows - Rows(bottom, columns) - 1; shown < len(top); shown++ {
		room -= Rows(top[shown:shown+1], columns)
		if room < 0 {
			return slices.Concat(top[:shown], []string{"… the rest needs a taller terminal."}, bottom)
		}
	}
	return append(top, bottom...)
}

var colourCode = regexp.MustCompile("\x1b\\[\\d+m")

// Rows counts the rows that lines take on a terminal, which wraps the long ones.
func Rows(lines []string, terminalColumns int) int {
	rows := len(lines)
	for _, line := range lines {
		if terminalColumns > 0 {
			rows += max(columns(colourCode.ReplaceAllString(line, ""))-1, 0) / terminalColumns
		}
	}
	return rows
}
