// Package lists has what the standard slices package lacks. No function changes its input.
package lists

import "slices"

// Map converts each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns the items to keep, or nil.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Every reports whether holds is true of all items.
func Every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// Group splits items by key. Groups and their members keep the order in which they first appear.
func Group[T any, Key comparable](items []T, keyOf func(T) Key) [][]T {
	var groups [][]T
	places := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := places[key]; !seen {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// DistinctBy keeps the first item of each key.
func DistinctBy[T any, Key comparable](items []T, keyOf func(T) Key) []T {
	return Map(Group(items, keyOf), func(group []T) T { return group[0] })
}

// Distinct keeps the first of equal items.
func Distinct[T comparable](items []T) []T { return DistinctBy(items, func(item T) T { return item }) }

// First returns at most so many items.
func First[T any](items []T, most int) []T { return items[:min(len(items), most)] }

// OrElse returns items, or fallback if there are none.
func OrElse[T any](items, fallback []T) []T {
	if len(items) == 0 {
		return fallback
	}
	return items
}
