package render

import (
	"crypto/sha256"
	_ "embed" // for the page's template, styles and script
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var (
	//go:embed html.tmpl
	pageMarkup string
	//go:embed html.css
	pageStyles string
	//go:embed html.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"printable": Printable}).Parse(pageMarkup))
})

// pageOptions leave names whole, since a browser wraps them.
var pageOptions = Options{Columns: 400, scrolls: true, web: true}

// Origin is what the reader of a page needs to know, and a report does not hold.
type Origin struct {
	// Cluster names what was read, and Version is that of its Kubernetes.
	Cluster, Version string
	// Question is the whole command line.
	Question string
	// Paths are files and folders of the sender. The page shows only the last part of each.
	Paths []string
}

// webPage is what the template is given. Its parts are in the order of the page.
type webPage struct {
	Title     string
	Simulated bool
	Origin    Origin
	// When is the time at which the cluster was read, or both times of a diff.
	When     string
	Headline string
	// Lead is the rest of the answer's first lines.
	Lead     []webGroup
	Down     *downList
	Answer   []webGroup
	Map      *webMap
	Evidence []webGroup

	Styles     template.CSS
	Script     template.JS
	ScriptHash string
}

// HTML writes r as one page that loads nothing: the Services that are down, the answer, a map of the nodes, and the
// evidence folded away.
func HTML(w io.Writer, r *report.Report, origin Origin) error {
	screen := Draw(r, pageOptions)
	writer := webWriter{simulated: r.WhatIf != nil, paths: pathsPattern(origin.Paths)}
	origin.Question = writer.verbatim(origin.Question)
	digest := sha256.Sum256([]byte(pageScript))
	page := webPage{
		Title:      writer.verbatim(r.Headline),
		Simulated:  writer.simulated,
		Origin:     origin,
		When:       whenRead(r),
		Down:       downServices(r, screen.Options, writer),
		Map:        mapOf(r, screen.Options),
		Styles:     template.CSS(pageStyles),
		Script:     template.JS(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(digest[:]),
	}
	blocks := screen.blocks
	if r.Diff != nil {
		blocks = diffPage(r, screen.Options)
	}
	title, lead, rest := splitOpening(blocks)
	page.Headline = writer.verbatim(title)
	if title == "" {
		page.Headline = page.Title
	}
	page.Lead = writer.groups(lead)
	page.Answer = writer.groups(rest)
	page.Evidence = writer.groups(evidenceBlocks(r, screen))
	return pageTemplate().Execute(w, page)
}

// splitOpening takes the headline off a screen, and the sentences that go on from it.
func splitOpening(blocks []block) (title string, lead, rest []block) {
	for len(blocks) > 0 && blocks[0] == block(blank{}) {
		blocks = blocks[1:]
	}
	if len(blocks) == 0 {
		return "", nil, nil
	}
	first, isHeadline := blocks[0].(headline)
	if !isHeadline {
		return "", nil, blocks
	}
	end := 1
	for end < len(blocks) && isSentence(blocks[end]) {
		end++
	}
	return string(first), blocks[1:end], blocks[end:]
}

func isSentence(b block) bool {
	text, isItem := b.(item)
	return isItem && text.label.text == ""
}

// evidenceBlocks returns the wide screen, or nothing if that says no more than the default screen.
func evidenceBlocks(r *report.Report, screen *Page) []block {
	// maxBlocks bounds the evidence, which grows with the cluster.
	const maxBlocks = 2000
	wide := Draw(r, Options{Wide: true, Columns: screen.Columns, web: true})
	if slices.Equal(screen.textLines(), wide.textLines()) {
		return nil
	}
	if hidden := len(wide.blocks) - maxBlocks; hidden > 0 {
		return append(wide.blocks[:maxBlocks], blank{}, item{text: leftOut(hidden)})
	}
	return wide.blocks
}

func leftOut(lines int) string {
	return "This page has no room for " + phrase.Count(lines, "more line") + "."
}

func whenRead(r *report.Report) string {
	if r.Diff != nil {
		return "from " + dated(r.Diff.From) + " to " + dated(r.Diff.To)
	}
	if r.Question.Time.IsZero() {
		return ""
	}
	return "read " + dated(r.Question.Time)
}

func dated(t metav1.Time) string {
	if t.IsZero() {
		return "an unknown time"
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC")
}
