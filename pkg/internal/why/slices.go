package why

import "slices"

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filtered[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// grouped splits items by key. Groups and their members keep the order in which they first appear.
func grouped[T any, Key comparable](items []T, keyOf func(T) Key) [][]T {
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

func distinct[T comparable](items []T) []T {
	return mapped(grouped(items, func(item T) T { return item }), func(group []T) T { return group[0] })
}

func firstFew[T any](items []T, most int) []T { return items[:min(len(items), most)] }

// orElse returns items, or fallback if there are none.
func orElse[T any](items, fallback []T) []T {
	if len(items) == 0 {
		return fallback
	}
	return items
}
