package render

import (
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// openingLines is how many lines the answer may take, with what to do about it.
const openingLines = 3

// todo holds some ways to say what to do, the fullest first. Each is safe to follow without the others.
type todo []string

// opening writes the headline, and the fullest to-do that ends in the first lines of a terminal. The headline's lesser
// sentences go after it, so that it is not read as theirs. It returns the to-do that it gave, or "". A to-do is never cut
// short, since its end may be a caution.
func (p *Page) opening(r *report.Report, ways todo) (given string) {
	// gist is how many letters of a to-do tell what it is.
	const gist = 40
	ways = lists.Except(ways, func(way string) bool { return way == "" })
	if len(ways) == 0 || p.scrolls {
		p.headline(r.Headline)
		return ""
	}
	lead, rest := splitHeadline(r)
	for _, way := range ways {
		if p.linesOf(lead, way) > openingLines {
			continue
		}
		if p.linesOf(lead, phrase.Sentences(way, rest)) <= openingLines {
			p.headline(withTodo(lead, phrase.Sentences(way, rest)))
		} else {
			p.headline(withTodo(lead, way))
			p.paragraph(0, rest)
		}
		return way
	}
	shortest := ways[len(ways)-1]
	start := string(lists.First([]rune(shortest), gist))
	if p.linesOf(r.Headline, start) > openingLines || p.linesOf(r.Headline, shortest) > openingLines+1 {
		p.headline(r.Headline)
		return ""
	}
	p.headline(withTodo(r.Headline, shortest))
	return shortest
}

func withTodo(headline, way string) string { return headline + " To do: " + way }

func (p *Page) linesOf(headline, way string) int {
	return len(wrap(p.short(withTodo(headline, way)), max(p.width(), pipeWidth)))
}

// splitHeadline parts what is wrong and why from the sentences that can wait. rest may be "".
func splitHeadline(r *report.Report) (lead, rest string) {
	rest, starts := strings.CutPrefix(r.Headline, r.Lead)
	if r.Lead == "" || !starts {
		return r.Headline, ""
	}
	return r.Lead, strings.TrimSpace(rest)
}

// doesHarm reports whether there is more to some harm, which comes worst first, than restarts.
func doesHarm(harm []report.Harm) bool { return len(harm) > 0 && harm[0].Kind != report.HarmRestarted }

// followsFromPods reports whether a finding is about a Service that is down only because its pods are.
func followsFromPods(f report.Finding) bool {
	return f.Code == report.NoReadyEndpoints && slices.Equal(f.Causes, []report.Cause{{Reason: report.ReasonNoReadyPod}})
}
