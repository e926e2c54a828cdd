package spread

import (
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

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

// Noun is the word for a domain of key.
func Noun(key string) string {
	switch {
	case cluster.IsZone(key):
		return "zone"
	case key == hostKey:
		return "node"
	}
	return key
}
