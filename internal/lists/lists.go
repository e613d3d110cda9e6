// Package lists has what package slices lacks. Nothing here changes the slice that it is given.
package lists

import "slices"

// Keep returns the wanted items, in a new slice that is nil only if items is.
func Keep[S ~[]E, E any](items S, wanted func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !wanted(item) })
}

// Count returns how many of the items are wanted.
func Count[E any](items []E, wanted func(E) bool) (count int) {
	for _, item := range items {
		if wanted(item) {
			count++
		}
	}
	return count
}

// Map converts each item. The result is never nil, and so is never null in JSON.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Distinct joins lists, and keeps the first of equal items. The result is never nil.
func Distinct[E comparable](lists ...[]E) []E {
	return DistinctBy(slices.Concat(lists...), func(item E) E { return item })
}

// DistinctBy keeps the first of the items that have one key. The result is never nil.
func DistinctBy[E any, K comparable](items []E, keyOf func(E) K) []E {
	distinct := []E{}
	seen := map[K]bool{}
	for _, item := range items {
		if key := keyOf(item); !seen[key] {
			seen[key] = true
			distinct = append(distinct, item)
		}
	}
	return distinct
}
