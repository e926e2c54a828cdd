package render

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// webWriter turns what a screen draws into the parts of a page.
type webWriter struct {
	simulated bool
	// paths matches the sender's paths. It is nil if there are none.
	paths *regexp.Regexp
}

// pathsPattern matches any of paths at the start of a word.
func pathsPattern(paths []string) *regexp.Regexp {
	paths = lists.Except(paths, func(path string) bool { return filepath.Base(path) == path })
	if len(paths) == 0 {
		return nil
	}
	// One path may begin with another, and the first that matches wins.
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) })
	quoted := lists.Map(paths, func(path string) string { return regexp.QuoteMeta(Printable(path)) })
	return regexp.MustCompile(`(^|[ ('])(` + strings.Join(quoted, "|") + `)`)
}

// verbatim changes only what must not be shown: control characters, and the sender's folders.
func (w webWriter) verbatim(text string) string {
	text = Printable(text)
	if w.paths == nil {
		return text
	}
	return w.paths.ReplaceAllStringFunc(text, func(match string) string {
		parts := w.paths.FindStringSubmatch(match)
		name := filepath.Base(parts[2])
		if strings.HasSuffix(parts[2], "/") {
			name += "/"
		}
		return parts[1] + name
	})
}
