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

// Named writes a domain with its kind, unless its name says that: "zone a", "zone-a", "rack r2".
func Named(key, domain string) string {
	if strings.Contains(domain, Noun(key)) {
		return domain
	}
	return Noun(key) + " " + domain
}

// In writes where something is: "on node n1", "in zone a".
func In(key, domain string) string { return preposition(key) + " " + Named(key, domain) }

func preposition(key string) string {
	if key == hostKey {
		return "on"
	}
	return "in"
}
