package spread

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tally counts equal words: "2 Pending, 1 Terminating".
func tally(words []string) string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	var parts []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
	}
	return strings.Join(parts, ", ")
}
