package phrase

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, if any is close:
// letter case aside, one edit away for a short word and up to three for a long one.
func Nearest(word string, candidates []string) (nearest string, found bool) {
	least := min(1+len(word)/6, 3) + 1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < least || found && distance == least && candidate < nearest {
			nearest, least, found = candidate, distance, true
		}
	}
	return nearest, found
}
