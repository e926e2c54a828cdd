package phrase

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
)

// Count writes "1 pod" or "3 pods".
func Count(n int, noun string) string {
	return fmt.Sprintf("%d %s", n, Agree(n, noun, noun+"s"))
}

// Share writes "2 of 3 pods".
func Share(n, total int, noun string) string { return fmt.Sprintf("%d of %s", n, Count(total, noun)) }

// Agree picks the word that goes with n things.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// And writes "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or writes "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, last string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + last + items[len(items)-1]
}

// Few names three items and counts the rest: "a, b, c and 7 more".
func Few(items []string) string {
	const named = 3
	if len(items) <= named+1 {
		return And(items)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:named], ", "), len(items)-named)
}

// Couple is Few for a headline, which has room for two names: "a and b", or "a and 7 more".
func Couple(items []string) string {
	if len(items) <= 2 {
		return And(items)
	}
	return fmt.Sprintf("%s and %d more", items[0], len(items)-1)
}

// Sentences puts a space between whole sentences, and leaves out the empty ones.
func Sentences(sentences ...string) string {
	return strings.Join(lists.Except(sentences, func(sentence string) bool { return sentence == "" }), " ")
}

// Clauses writes "a; b", and leaves out the empty ones.
func Clauses(parts ...string) string {
	return strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), "; ")
}

// Tally counts equal words, the commonest first: "12 ready, 5 Pending".
func Tally(words []string) string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	return Counts(counts)
}

// Counts is Tally for words that are counted already.
func Counts(counts map[string]int) string {
	words := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(words, func(a, b string) int { return counts[b] - counts[a] })
	return strings.Join(lists.Map(words, func(word string) string { return fmt.Sprint(counts[word], " ", word) }), ", ")
}

// Age writes how long before now something happened, as kubectl does.
func Age(now, then time.Time) string { return duration.HumanDuration(max(now.Sub(then), 0)) }

// Capital starts text with a capital letter. Text that starts with an object's name must not pass here.
func Capital(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Prefixed puts prefix before text, unless that is empty.
func Prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// Lasting writes "for 5m", or nothing where the start is not known or only supposed.
func Lasting(now, since time.Time) string {
	if since.IsZero() || !since.Before(now) {
		return ""
	}
	return "for " + Age(now, since)
}

// BothOrAll is the word for so many things together.
func BothOrAll(count int) string {
	if count == 2 {
		return "both"
	}
	return "all"
}
