package render

import "strings"

const (
	gutter = 3
	// narrowest is the least room that a table's last column wraps into.
	narrowest = 32
	none      = "<none>"
)

type cell struct {
	text string
	tone tone
}

type row []cell

// cells makes a row without colour.
func cells(texts ...string) row {
	r := make(row, len(texts))
	for i, text := range texts {
		r[i].text = text
	}
	return r
}

// table aligns rows under a header, which may be nil, and wraps the last column to the page.
// A tabwriter can do neither that nor colour.
func (p *Page) table(indent int, header []string, rows []row) {
	if header != nil && !p.NoHeaders {
		rows = append([]row{cells(header...)}, rows...)
	}
	var widths []int
	for _, r := range rows {
		for i, c := range r[:len(r)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], columns(Printable(c.text)))
		}
	}
	for _, r := range rows {
		lead, used := strings.Repeat(" ", indent), indent
		for i, c := range r[:len(r)-1] {
			text := Printable(c.text)
			lead += p.paint(c.tone, text) + strings.Repeat(" ", widths[i]+gutter-columns(text))
			used += widths[i] + gutter
		}
		last := r[len(r)-1]
		for _, line := range wrap(last.text, max(width-used, narrowest)) {
			p.text.WriteString(strings.TrimRight(lead+p.paint(last.tone, line), " ") + "\n")
			lead = strings.Repeat(" ", used)
		}
	}
}
