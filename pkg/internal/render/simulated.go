package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// simulatedNames holds, by name, the objects that a simulation made. A reader would look for them in the cluster.
type simulatedNames map[string]newObject

// newObject is how a screen speaks of one of them: "a new" noun, and then " of deploy/web" or nothing.
type newObject struct{ noun, owner string }

var simulatedNouns = map[string]string{
	"Node": "node", "Pod": "pod", "Job": "Job", "PersistentVolume": "volume", "PersistentVolumeClaim": "claim", "ResourceClaim": "claim",
}

func simulatedIn(r *report.Report) simulatedNames {
	names := simulatedNames{}
	for _, made := range r.Simulated {
		object := newObject{noun: simulatedNouns[made.Object.Kind]}
		if made.Owner != nil {
			object.owner = " of " + phrase.Short(*made.Owner)
		}
		names[made.Object.Name] = object
	}
	return names
}

// reference matches a whole name, with any kind or namespace before it. Its last group is the name.
var reference = regexp.MustCompile(`(?:(?:node|pod|claim|volume) )?(?:[a-z0-9.-]+/)?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)`)

func (s simulatedNames) areIn(text string) bool {
	return len(s) > 0 && slices.ContainsFunc(reference.FindAllStringSubmatch(text, -1), func(match []string) bool {
		_, simulated := s[match[1]]
		return simulated
	})
}

// mention is a place in a text that names one such object, or lists several alike.
type mention struct {
	start, end, count int
	object            newObject
	// endsList is set if its last name came after "and".
	endsList bool
}

func (s simulatedNames) mentionsIn(text string) (mentions []mention) {
	for _, match := range reference.FindAllStringSubmatchIndex(text, -1) {
		object, simulated := s[text[match[2]:match[3]]]
		if !simulated {
			continue
		}
		if len(mentions) > 0 {
			last := &mentions[len(mentions)-1]
			if between := text[last.end:match[0]]; last.object == object && (between == ", " || between == " and ") {
				last.end = match[1]
				last.count++
				last.endsList = between == " and "
				continue
			}
		}
		mentions = append(mentions, mention{start: match[0], end: match[1], count: 1, object: object})
	}
	return mentions
}

// replace puts words in the place of each of the names, and of no other.
func (s simulatedNames) replace(text string) string {
	if len(s) == 0 {
		return text
	}
	var out strings.Builder
	written := 0
	for _, m := range s.mentionsIn(text) {
		before := text[written:m.start]
		if earlier, inList := strings.CutSuffix(before, ", "); inList && m.endsList {
			before = earlier + " and "
		}
		out.WriteString(before)
		out.WriteString(phrase.Agree(m.count, "a new "+m.object.noun, phrase.Count(m.count, "new "+m.object.noun)))
		out.WriteString(m.object.owner)
		written = m.end
	}
	return out.String() + text[written:]
}
