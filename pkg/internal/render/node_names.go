package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// nodeNamesIn matches a word that is a node's name. One inside a label, a path or an address is no such word.
func nodeNamesIn(domain string) *regexp.Regexp {
	return regexp.MustCompile(`^(\(?(?:node/)?[a-z0-9-]*\d[a-z0-9-]*)\.` + regexp.QuoteMeta(domain) + `([,;:.)]*)$`)
}

// short drops from the names of nodes the domain that they all share. The values of a set, as in `in (a, b)`, keep it.
func (o Options) short(text string) string {
	text = o.simulated.replace(text)
	if o.nodeNames == nil {
		return text
	}
	words := strings.Split(text, " ")
	inSet := false
	for i, word := range words {
		inSet = inSet || i > 0 && strings.HasSuffix(words[i-1], "in") && strings.HasPrefix(word, "(")
		if !inSet {
			words[i] = o.nodeNames.ReplaceAllString(word, "$1$2")
		}
		inSet = inSet && !strings.Contains(word, ")")
	}
	return strings.Join(words, " ")
}

// withShortNames leaves a command as it is.
func (o Options) withShortNames(b block) block {
	switch b := b.(type) {
	case headline:
		return headline(o.short(string(b)))
	case item:
		b.text = o.short(b.text)
		b.caution = o.short(b.caution)
		return b
	case table:
		b.rows = lists.Map(b.rows, o.shortRow)
		return b
	}
	return b
}

func (o Options) shortRow(r row) row {
	r = slices.Clone(r)
	for i := range r {
		r[i].text = o.short(r[i].text)
	}
	return r
}
