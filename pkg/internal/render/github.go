package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var (
	githubText     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub writes a check's report as workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, r *report.Report) error {
	var out strings.Builder
	annotate := func(level, title, source string, lines ...string) {
		fmt.Fprintf(&out, "::%s title=%s", level, githubProperty.Replace(Printable(title)))
		if file, line := placeOf(source); file != "" && file != "stdin" {
			fmt.Fprintf(&out, ",file=%s,line=%d", githubProperty.Replace(Printable(file)), line)
		}
		for i, line := range lines {
			lines[i] = githubText.Replace(Printable(line))
		}
		fmt.Fprintf(&out, "::%s\n", strings.TrimSuffix(strings.Join(lines, "%0A"), "%0A"))
	}
	for _, f := range r.Findings {
		if f.Severity != report.Info {
			annotate(string(f.Severity), string(f.Code), f.Source, inFull(r, f)...)
		}
	}
	lines := []string{r.Headline, checked(r)}
	if len(r.Accepted) > 0 {
		lines = append(lines, acceptedCount(r.Accepted))
	}
	for _, gap := range r.Gaps {
		lines = append(lines, "Not known: "+gapWords(gap))
	}
	annotate("notice", "kubectl placement check", "", lines...)
	_, err := io.WriteString(w, out.String())
	return err
}
